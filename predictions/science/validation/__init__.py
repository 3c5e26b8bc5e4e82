"""Splits, statistics and diagnostics, for any model of one property."""
