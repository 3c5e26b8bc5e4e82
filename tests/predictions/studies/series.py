"""Homologous series whose property is a known function of two descriptors."""

from functools import cache

import numpy as np
from rdkit import Chem
from rdkit.Chem import Descriptors

from predictions.studies.definition.method import StudyDefinition
from predictions.studies.definition.options import Selection

HEADS = ("O", "N", "Cl", "OC", "C(=O)O", "C#N", "c1ccccc1", "C(C)=O")
PINNED = StudyDefinition(learner="linear", selection=Selection.PINNED, pins=("MolLogP", "TPSA"), folds=5)


@cache
def forms():
    return [Chem.CanonSmiles("C" * length + head) for length in range(1, 9) for head in HEADS]


def truth(structures):
    molecules = [Chem.MolFromSmiles(form) for form in structures]
    return np.array([1 + 0.5 * Descriptors.MolLogP(one) - 0.03 * Descriptors.TPSA(one) for one in molecules])


def values(seed=0, noise=0.1):
    return truth(forms()) + noise * np.random.default_rng(seed).normal(size=len(forms()))
