"""Snapshots, retraining and the predictor."""
