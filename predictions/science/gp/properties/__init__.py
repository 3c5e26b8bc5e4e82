"""The default model of any property: a Gaussian process and extra trees, on estimated descriptors and structure."""
