"""What models read of a molecule."""
