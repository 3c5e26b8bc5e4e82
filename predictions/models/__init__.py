"""Database rows of the predictions app."""
