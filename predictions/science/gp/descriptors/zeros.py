"""The descriptors that are zero by definition, or for want of any atom that could make them otherwise."""

import numpy as np

from predictions.science.features.graph.features import Features

NEVER_NEGATIVE = ("A", "B")


def bounded(descriptor: str, values: np.ndarray, features: Features) -> np.ndarray:
    return np.where(is_zero(descriptor, features), 0.0, values.clip(0) if descriptor in NEVER_NEGATIVE else values)


def is_zero(descriptor: str, features: Features) -> np.ndarray:
    """The scales of E, S and B start at the open-chain alkanes. A needs a hydrogen that is at least a little acidic.

    Dihalogens, mercury halides and N-oxides have none, yet some have a published A, so the rule leaves them alone.
    """
    if descriptor == "A":
        sources = ("donors", "acidic CH", "alkyne C", "charges", "other", "gas atom")
        return (sum(features[name] for name in sources) == 0) & (features["heteroatom share"] < 1)
    if descriptor not in ("E", "S", "B"):
        return np.zeros(len(features), bool)
    return features["heteroatoms"] + features["halogens"] + features["conjugated bonds"] + features["rings"] == 0
