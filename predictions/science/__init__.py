"""Numerical methods on arrays. They know nothing of Django, of records or of snapshots."""
