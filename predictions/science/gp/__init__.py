"""Gaussian processes: the numerics that all share, and those of descriptors, properties and solvents."""
