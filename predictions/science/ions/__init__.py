"""Acids and bases at a given pH: their charge states, and how each partitions."""
