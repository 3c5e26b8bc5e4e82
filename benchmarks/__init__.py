"""Commands that measure partdb's accuracy and speed beside its peers."""
