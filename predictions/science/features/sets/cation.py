"""Mordred's descriptors of an ionic liquid's cation (Toots et al. 2022). A form is `cation.anion`, or the cation."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd
from rdkit import Chem

from predictions.science.features.sets import mordred


def cation_of(form: str) -> str | None:
    """None unless there is exactly one kind of cation."""
    ions = {Chem.CanonSmiles(ion) for ion in form.split(".") if Chem.GetFormalCharge(Chem.MolFromSmiles(ion)) > 0}
    return ions.pop() if len(ions) == 1 else None


def compute(forms: Sequence[str], columns: Sequence[str] | None) -> pd.DataFrame:
    cations = [cation_of(form) for form in forms]
    distinct = [cation for cation in dict.fromkeys(cations) if cation]
    return mordred.compute(distinct, columns).set_axis(distinct).reindex(cations).reset_index(drop=True)


FEATURES = replace(mordred.FEATURES, title="Mordred's 2D descriptors of the cation", compute=compute)
