"""Substructure fingerprints: the MACCS keys, and counts of unfolded Morgan fragments of radius 0 to 2."""

from collections.abc import Sequence

import pandas as pd
from rdkit import Chem, rdBase
from rdkit.Chem import MACCSkeys, rdFingerprintGenerator

from predictions.science.features.sets import FeatureSet
from predictions.science.features.sets.counts import count_table

MORGAN = rdFingerprintGenerator.GetMorganGenerator(radius=2)


def fragments(form: str) -> dict[str, int]:
    molecule = Chem.MolFromSmiles(form)
    keys = {f"MACCS{key}": 1 for key in MACCSkeys.GenMACCSKeys(molecule).GetOnBits()}
    circles = MORGAN.GetSparseCountFingerprint(molecule).GetNonzeroElements()
    return keys | {f"Morgan{code}": count for code, count in circles.items()}


def compute(forms: Sequence[str], columns: Sequence[str] | None) -> pd.DataFrame:
    return count_table([fragments(form) for form in forms], columns, rarest=max(1, len(forms) // 100))


FEATURES = FeatureSet("MACCS keys and Morgan fragments", compute, version=lambda: f"RDKit {rdBase.rdkitVersion}")
