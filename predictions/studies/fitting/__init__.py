"""Fitting and validating a study."""
