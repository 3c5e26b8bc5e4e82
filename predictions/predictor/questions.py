"""What is asked of a table's rows: by its own columns, or by options that hold for all of them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from predictions.predictor.answers import PredictionError


@dataclass(frozen=True)
class Question:
    """With a solvent, log K is asked for; with a property's key, that property; with neither, the descriptors."""

    solvents: tuple[str, ...] = ()
    """With several, each row is answered once for each."""
    against: str = ""
    wet: bool | None = None
    temperature: float | None = None
    """In kelvin."""
    property: str = ""
    estimate: bool = False


@dataclass(frozen=True)
class Conditions:
    """The part of a question that can differ from row to row."""

    solvent: str
    against: str
    wet: bool | None
    temperature: float | None


class AskedTable:
    """A table of text, read as questions."""

    def __init__(self, frame: pd.DataFrame, question: Question) -> None:
        self.frame, self.question = frame.reset_index(drop=True), question
        self._headers = {str(header).casefold(): header for header in frame.columns}
        if not self._headers.keys() & {"smiles", "cas", "name"}:
            raise PredictionError("No column holds structures. Head one `smiles`, `cas` or `name`.")

    @property
    def asks_log_k(self) -> bool:
        return bool(self.question.solvents) or ("solvent" in self._headers and not self.question.property)

    def structures(self) -> pd.Series:
        texts = self._cells("smiles")
        for role in ("cas", "name"):
            texts = texts.mask(texts == "", self._cells(role))
        return texts

    def conditions(self) -> tuple[np.ndarray, list[Conditions | PredictionError]]:
        q = self.question
        cells = pd.DataFrame({role: self._cells(role) for role in ("solvent", "against")})
        codes = cells.groupby(list(cells), sort=False).ngroup().to_numpy()
        return codes, [
            Conditions(s or (q.solvents[0] if q.solvents else ""), a or q.against, q.wet, q.temperature)
            for s, a in cells.drop_duplicates().itertuples(index=False)
        ]

    def _cells(self, role: str) -> pd.Series:
        if role not in self._headers:
            return pd.Series("", index=self.frame.index, dtype="str")
        return self.frame[self._headers[role]].astype("str").fillna("")
