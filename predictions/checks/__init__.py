"""The checks that need a model, and the run of all checks."""
