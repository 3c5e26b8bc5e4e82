"""Studies: models that a curator defines, from a subset of the records, a split, features and a learner."""
