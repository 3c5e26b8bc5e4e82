"""The default method: Gaussian processes for solutes and solvents, with errors carried through to log K."""

from predictions.methods.best.method import Best, recipes

__all__ = ["Best", "recipes"]
