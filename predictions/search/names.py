"""Finds names whatever their case and punctuation, and forgives a typo or two."""

import re

import numpy as np
import pandas as pd
from rapidfuzz import process
from rapidfuzz.distance import OSA

LETTERS_PER_TYPO = 4
MAX_TYPOS = 3
_PUNCTUATION = r"[\s,.;:'’′\"()\[\]{}_‐–−-]+"


class FuzzyNames:
    def __init__(self, solutes: pd.DataFrame) -> None:
        """Takes the columns name and synonyms, and answers with positions in that table."""
        table = solutes.reset_index(drop=True)
        synonyms = table.synonyms[table.synonyms != ""].str.split("\n").explode().astype("str")
        names = pd.concat([table.name, synonyms]).str.lower().str.replace(_PUNCTUATION, "", regex=True)
        lengths = names.str.len().to_numpy()
        order = np.argsort(lengths, kind="stable")
        self._names, self._lengths, self._rows = names.iloc[order], lengths[order], names.index.to_numpy()[order]
        self._listed = self._names.tolist()

    def find(self, text: str) -> tuple[np.ndarray, np.ndarray]:
        """The rows with this name, and then the others that may be meant.

        Those are names that begin with the text, names that hold it, and names a few typos away, shortest first.
        """
        wanted = re.sub(_PUNCTUATION, "", text.lower())
        if not wanted:
            return self._rows[:0], self._rows[:0]
        holding = np.flatnonzero(self._names.str.contains(wanted, regex=False))
        begins = self._names.iloc[holding].str.startswith(wanted).to_numpy(bool)
        same = self._lengths[holding] == len(wanted)
        others = np.concatenate([holding[begins & ~same], holding[~begins], self._near(wanted)])
        return self._rows[holding[same]], self._rows[others]

    def _near(self, wanted: str) -> np.ndarray:
        typos = min(len(wanted) // LETTERS_PER_TYPO, MAX_TYPOS)
        start, end = np.searchsorted(self._lengths, [len(wanted) - typos, len(wanted) + typos + 1])
        found = process.extract(wanted, self._listed[start:end], scorer=OSA.distance, score_cutoff=typos, limit=50)
        # Isomers lie a typo or two apart, so only the nearest names are worth showing.
        return np.array([start + place for _, distance, place in found if distance == found[0][1]], dtype=int)
