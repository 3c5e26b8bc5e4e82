"""Predictions for a pasted list or an uploaded file, run by workers."""
