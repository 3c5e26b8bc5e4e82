"""A study: one property, some features and a learner, fitted and validated together. No Django."""
