"""CORAL's structural attributes of the hydrogen-filled graph (Aranda et al. 2016, tables 2 and 3).

EC0   an atom's element and number of neighbours
NNC   its element and 100·neighbours + 10·neighbours of the same element + other neighbours
NOSP  which of nitrogen, oxygen, sulfur and phosphorus the structure holds
"""

from collections import Counter
from collections.abc import Sequence

import pandas as pd
from rdkit import Chem

from predictions.science.features.sets import FeatureSet
from predictions.science.features.sets.counts import count_table


def attributes(form: str) -> Counter[str]:
    atoms = list(Chem.AddHs(Chem.MolFromSmiles(form)).GetAtoms())
    found: Counter[str] = Counter()
    for atom in atoms:
        neighbours = atom.GetDegree()
        alike = sum(neighbour.GetSymbol() == atom.GetSymbol() for neighbour in atom.GetNeighbors())
        found[f"EC0-{atom.GetSymbol()}-{neighbours}"] += 1
        found[f"NNC-{atom.GetSymbol()}-{100 * neighbours + 10 * alike + neighbours - alike}"] += 1
    elements = {atom.GetSymbol() for atom in atoms}
    found["NOSP" + "".join(str(int(element in elements)) for element in "NOSP")] = 1
    return found


def compute(forms: Sequence[str], columns: Sequence[str] | None) -> pd.DataFrame:
    return count_table([attributes(form) for form in forms], columns)


FEATURES = FeatureSet("CORAL's attributes: neighbour codes, connectivity and NOSP", compute, version=lambda: "1")
