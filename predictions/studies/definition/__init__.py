"""What a curator decides about a study."""
