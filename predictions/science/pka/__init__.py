"""Acid constants: each ionisable site is estimated, and the microstates give the macroscopic steps."""
