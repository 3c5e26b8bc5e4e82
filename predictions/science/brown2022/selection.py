"""Forward selection, replacement and backward removal, pool by pool (section 2.2.4)."""

from collections.abc import Sequence

import numpy as np

from predictions.science.brown2022.regression import FoldedRegression

COINCIDENT = 0.995
"""Two fragments coincide when the cosine between their counts is above this. The paper gives no threshold."""

REPLACEMENTS_TRIED = 3
"""At each step, the coincident fragments that would help most if added are tried as replacements."""

TIE = 1e-5
"""Scores closer than this are equal and the first fragment wins, so that rounding never decides."""


def aicc(press: np.ndarray | float, terms: int, n: int) -> np.ndarray:
    """Akaike's criterion corrected for size, with the PRESS for the sum of squares. Lower is better."""
    penalty = 2 * terms * n / (n - terms - 1) if terms < n - 1 else np.inf
    return n * np.log(np.maximum(press / n, 1e-10)) + penalty


def select(regression: FoldedRegression, pools: Sequence[np.ndarray]) -> None:
    """Draw on each pool of columns in turn, until no step lowers the AICc."""
    for pool in pools:
        if len(pool):
            search = _Search(regression, pool)
            while search.step_forward():
                while search.step_back():
                    pass


def _first_best(scores: np.ndarray) -> int:
    return int(np.argmax(scores <= scores.min() + TIE))


class _Search:
    def __init__(self, regression: FoldedRegression, pool: np.ndarray) -> None:
        regression.offer(pool)
        self.regression, self.pool = regression, pool
        self._offered = regression.columns[pool]
        self._lengths = np.sqrt(self._offered.power(2).sum(axis=1))
        # For each candidate: how many terms it coincides with, and the sum of their numbers, which names a lone one.
        self._clashes = np.zeros(len(pool), dtype=int)
        self._rival = np.zeros(len(pool), dtype=int)
        for term in regression.terms:
            self._note(term, 1)

    def step_forward(self) -> bool:
        """Make the best addition or replacement, if any is an improvement."""
        fit = self.regression
        press = fit.press_if_added()
        added = np.where(self._clashes == 0, self._score(press, 1), np.inf)
        choice, best = _first_best(added), min(added.min(), float(self._score(fit.press))) - TIE
        improved, leaving = added[choice] < self._score(fit.press) - 2 * TIE, None

        hopes = np.where(self._clashes == 1, self._score(press), np.inf)
        for _ in range(REPLACEMENTS_TRIED):
            candidate = _first_best(hopes)
            if hopes[candidate] >= best:
                break
            hopes[candidate] = np.inf
            rival = int(self._rival[candidate])
            score = float(self._score(fit.press_if_replaced(rival, self.pool[candidate])))
            if score < best:
                choice, best, improved, leaving = candidate, score - TIE, True, rival

        if improved:
            fit.add(int(self.pool[choice]))
            self._note(int(self.pool[choice]), 1)
            if leaving is not None:
                self._remove(leaving)
        return bool(improved)

    def step_back(self) -> bool:
        """Remove the term of this pool that is best gone, if any is."""
        fit = self.regression
        scores = np.where(np.isin(fit.terms, self.pool), self._score(fit.press_if_removed(), -1), np.inf)
        improved = scores.min(initial=np.inf) < self._score(fit.press) - 2 * TIE
        if improved:
            self._remove(fit.terms[_first_best(scores)])
        return bool(improved)

    def _score(self, press: np.ndarray | float, more_terms: int = 0) -> np.ndarray:
        return aicc(press, len(self.regression.terms) + more_terms, self.regression.columns.shape[1])

    def _remove(self, term: int) -> None:
        self.regression.remove(term)
        self._note(term, -1)

    def _note(self, term: int, sign: int) -> None:
        column = self.regression.column(term)
        coincides = self._offered @ column > COINCIDENT * self._lengths * np.linalg.norm(column)
        self._clashes += sign * coincides
        self._rival += sign * term * coincides
