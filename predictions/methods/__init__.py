"""The ways to estimate descriptors and solvents, each with the recipes that fit it. No Django."""
