"""How wide an interval must be, and whether a compound lies in a model's domain."""
