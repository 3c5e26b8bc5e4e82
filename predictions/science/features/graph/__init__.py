"""The profile and the fragment counts that the Gaussian processes read, from one pass over each graph."""
