"""The researcher's site."""
