"""RDKit's 2D descriptors."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from rdkit import Chem, rdBase
from rdkit.Chem import Descriptors

from predictions.science.features.sets import FeatureSet

# Ipc grows exponentially with size, and AvgIpc carries the same information.
FUNCTIONS = {name: function for name, function in Descriptors.descList if name != "Ipc"}


def compute(forms: Sequence[str], columns: Sequence[str] | None) -> pd.DataFrame:
    columns = list(FUNCTIONS if columns is None else columns)
    with rdBase.BlockLogs():
        rows = [[_value(name, molecule) for name in columns] for molecule in map(Chem.MolFromSmiles, forms)]
    return pd.DataFrame(np.array(rows, dtype=float), columns=columns)


def _value(name: str, molecule: Chem.Mol) -> float:
    try:
        return FUNCTIONS[name](molecule)
    except (ArithmeticError, RuntimeError, ValueError):
        return np.nan


FEATURES = FeatureSet(
    "RDKit's 2D descriptors",
    compute,
    version=lambda: f"RDKit {rdBase.rdkitVersion}",
    names=lambda: list(FUNCTIONS),
    slow=True,
)
