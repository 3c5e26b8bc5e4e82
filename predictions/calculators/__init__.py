"""Calculators built on the predictor. Each takes a question and gives a result, both frozen dataclasses."""
