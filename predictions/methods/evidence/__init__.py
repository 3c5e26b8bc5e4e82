"""A compound's evidence as the records give it, the verdict on each value, and the one estimate from the rest."""
