"""Models that estimate from structure. No Django."""
