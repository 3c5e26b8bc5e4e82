"""Files to rows. No Django."""
