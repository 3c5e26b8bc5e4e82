"""One estimate of a compound's state from all its evidence, and which values that evidence speaks against."""
