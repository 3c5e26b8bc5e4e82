"""The result of one fit, to all the training compounds or to those of a fold."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from rdkit import Chem

from predictions.science.estimates import Level
from predictions.science.features.columns import usable
from predictions.science.features.sets import describe_only
from predictions.science.formulas import Formula
from predictions.science.uncertainty.leverage import FAR_OFF, Leverage
from predictions.studies.definition.method import OPTIMAL, PREDICTED


@dataclass(frozen=True)
class Model:
    descriptors: tuple[str, ...]
    formula: Formula
    leverage: Leverage
    optimal: "Model | None" = None
    """What gives the descriptor OPTIMAL, if that is among them."""

    @property
    def inputs(self) -> list[str]:
        """The columns that a prediction needs."""
        attributes = self.optimal.descriptors if self.optimal else ()
        return [name for name in dict.fromkeys(self.descriptors + attributes) if name != OPTIMAL]

    def values_of(self, table: pd.DataFrame) -> np.ndarray:
        """(n, descriptors), NaN where one could not be computed."""
        if self.optimal:
            table = table[self.inputs].copy().assign(**{OPTIMAL: self.optimal.predict(self.optimal.values_of(table))})
        x = table[list(self.descriptors)].to_numpy(float)
        return np.where(usable(x), x, np.nan)

    def filled(self, x: np.ndarray) -> np.ndarray:
        """With the training mean in each gap."""
        return np.where(np.isnan(x), self.leverage.centre, x)

    def predict(self, x: np.ndarray) -> np.ndarray:
        return self.formula.predict(self.filled(x))

    def widening(self, x: np.ndarray) -> np.ndarray:
        """How an error grows away from the centre of the training set: √(1 + h)."""
        return np.sqrt(1 + self.leverage(self.filled(x)))

    def is_blind(self, x: np.ndarray) -> np.ndarray:
        """Whether leverage says nothing of the error: a descriptor is missing, or far off the model's plane."""
        return np.isnan(x).any(axis=1) | (self.leverage.distance(self.filled(x)) > FAR_OFF)

    def levels(self, x: np.ndarray) -> np.ndarray:
        return np.where(self.is_blind(x), Level.EXTRAPOLATED, self.leverage.levels(self.filled(x)))


def predicted_columns(names: Sequence[str], extra: pd.DataFrame | None, rows: int) -> pd.DataFrame:
    """Other models' predictions, under the names that a study gives them."""
    if not names:
        return pd.DataFrame(index=range(rows))
    if extra is None or len(extra) != rows or not set(names) <= set(extra.columns):
        raise ValueError(f"This study needs predictions of {', '.join(names)}: one row for each structure.")
    return extra[list(names)].astype(float).reset_index(drop=True).add_prefix(PREDICTED)


def input_table(
    columns: Sequence[str], forms: Sequence[str], extra: pd.DataFrame | None, cache: Path | None
) -> pd.DataFrame:
    predicted = [name.removeprefix(PREDICTED) for name in columns if name.startswith(PREDICTED)]
    given = predicted_columns(predicted, extra, len(forms))
    return given.join(describe_only(forms, [name for name in columns if name not in given], cache))


def constituents(form: str) -> set[str]:
    """What no descriptor can be trusted to notice: the elements, each part's charge, and a salt's anions."""
    parts = Chem.GetMolFrags(Chem.MolFromSmiles(form), asMols=True)
    found = {atom.GetSymbol() for part in parts for atom in part.GetAtoms()}
    found |= {f"charge {Chem.GetFormalCharge(part)}" for part in parts}
    if len(parts) > 1:
        found |= {"several parts", *(Chem.MolToSmiles(part) for part in parts if Chem.GetFormalCharge(part) < 0)}
    return found
