"""Least squares on every cross-validation fold at once, kept up to date as terms come and go.

Adding or removing a term changes each fold's fit along one direction: the part of that term's column that the
other terms cannot explain. So a step costs one pass over the candidates, and prices every next step exactly.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

INDEPENDENT = 1e-7
"""The least share of a column's sum of squares that the terms must leave unexplained, in every fold."""


@dataclass(frozen=True)
class _Direction:
    """A column against the present p terms, in each of k folds."""

    explained: np.ndarray  # (k, p), its coefficients on the terms
    rest: np.ndarray  # (n, k), what is left of it
    size: np.ndarray  # (k,), the sum of squares of that over the fitted rows, with its penalty
    slope: np.ndarray  # (k,), the coefficient that it would get


class FoldedRegression:
    """Fits `values` on a changing choice of `columns`, leaving out each fold in turn."""

    def __init__(self, columns: csr_array, values: np.ndarray, folds: np.ndarray, ridge: float) -> None:
        """`columns` is (columns, n), and `folds` numbers each of the n rows from 0. `ridge` times the sum of
        the squared coefficients is added to what each fit minimises."""
        self.columns = columns
        self.terms: list[int] = []
        self._values, self._folds, self._ridge = values, folds, ridge
        self._held = (folds[:, None] == np.arange(folds.max() + 1)).astype(float)
        self._fitted = 1 - self._held
        k = self._held.shape[1]
        self.coefficients = np.zeros((k, 0))
        self._inverse = np.zeros((k, 0, 0))
        self._sway = np.zeros((k, 0))  # the squared length of each column of (held-out rows × inverse)
        self._refresh()
        self.offer(np.zeros(0, dtype=np.intp))

    @property
    def errors(self) -> np.ndarray:
        """Each row's error under the fit that left it out."""
        return self._own_fold(self._residuals)

    @property
    def press(self) -> float:
        return float(self.errors @ self.errors)

    def column(self, index: int) -> np.ndarray:
        entries = slice(*self.columns.indptr[index : index + 2])
        return np.bincount(self.columns.indices[entries], self.columns.data[entries], len(self._folds))

    def offer(self, candidates: np.ndarray) -> None:
        """Choose the columns that `press_if_added` prices."""
        self.candidates = candidates
        self._offered = offered = self.columns[candidates]
        squares = offered.power(2)
        # Of each candidate's unexplained part: its squares and its products with the residuals, fitted and held out.
        self._size, self._held_size = squares @ self._fitted + self._ridge, squares @ self._held
        self._least_size = INDEPENDENT * self._size
        self._pull = offered @ (self._residuals * self._fitted)
        held = self._residuals * self._held
        self._held_pull = offered @ (held - self._fitted * self._spread(self._solve(held)))
        for fold, inverse in enumerate(self._inverse):
            rows = self._folds == fold
            inside, terms = offered[:, rows], self._chosen[:, rows]
            held_products = (inside @ terms.T).toarray()
            products = (offered[:, ~rows] @ self._chosen[:, ~rows].T).toarray()
            explained = products @ inverse
            self._size[:, fold] -= (explained * products).sum(axis=1)
            overlap = explained @ (terms @ terms.T).toarray() - 2 * held_products
            self._held_size[:, fold] += (explained * overlap).sum(axis=1)

    def press_if_added(self) -> np.ndarray:
        """The PRESS with each candidate added; infinite for a term, or where some fold cannot fix it."""
        usable = self._size > self._least_size
        slope = self._pull / np.where(usable, self._size, 1)
        change = np.einsum("ck,ck->c", slope, slope * self._held_size - 2 * self._held_pull)
        return np.where(usable.all(axis=1) & ~np.isin(self.candidates, self.terms), self.press + change, np.inf)

    def press_if_removed(self) -> np.ndarray:
        """The PRESS with each of the terms removed."""
        shift = self.coefficients / np.einsum("kii->ki", self._inverse)
        pull = self._solve(self._residuals * self._held)
        return self.press + (shift * (shift * self._sway + 2 * pull)).sum(axis=0)

    def press_if_replaced(self, term: int, column: int) -> float:
        """The PRESS with `column`, which could be added, in the place of `term`."""
        at, new = self.terms.index(term), self._direction(column)
        share = new.explained[:, at]
        shift = (self.coefficients[:, at] - share * new.slope) / (self._inverse[:, at, at] + share**2 / new.size)
        lever = self._spread(self._inverse[:, at]) - new.rest * share / new.size
        errors = self._own_fold(self._residuals - new.rest * new.slope + lever * shift)
        return float(errors @ errors)

    def add(self, column: int) -> None:
        new = self._direction(column)
        held_size, sway_change = self._reprice(new, 1)
        p, edge = len(self.terms), -new.explained / new.size[:, None]
        inverse = np.empty((len(edge), p + 1, p + 1))
        np.einsum("ki,kj->kij", edge, -new.explained, out=inverse[:, :p, :p])
        inverse[:, :p, :p] += self._inverse
        inverse[:, p, :p], inverse[:, :p, p], inverse[:, p, p] = edge, edge, 1 / new.size
        self._inverse = inverse
        self._sway = np.column_stack([self._sway + sway_change, held_size / new.size**2])
        self.coefficients = np.column_stack([self.coefficients - new.explained * new.slope[:, None], new.slope])
        self.terms.append(column)
        self._refresh()

    def remove(self, term: int) -> None:
        at = self.terms.index(term)
        edge = np.delete(self._inverse[:, at], at, axis=1)
        scaled = edge / self._inverse[:, at, [at]]
        self._inverse = np.delete(np.delete(self._inverse, at, axis=1), at, axis=2)
        self._inverse -= np.einsum("ki,kj->kij", edge, scaled)
        self.coefficients = np.delete(self.coefficients, at, axis=1) - scaled * self.coefficients[:, [at]]
        del self.terms[at]
        self._refresh()
        _, sway_change = self._reprice(self._direction(term), -1)
        self._sway = np.delete(self._sway, at, axis=1) - sway_change

    def _refresh(self) -> None:
        self._chosen = self.columns[np.array(self.terms, dtype=np.intp)]
        self._residuals = self._values[:, None] - self._spread(self.coefficients)

    def _spread(self, coefficients: np.ndarray) -> np.ndarray:
        """(k, p) coefficients to the (n, k) values that they give."""
        return self._chosen.T @ coefficients.T

    def _solve(self, targets: np.ndarray) -> np.ndarray:
        """(n, k) vectors to (k, p): each fold's inverse Gram matrix times its vector's products with the terms."""
        products = np.ascontiguousarray((self._chosen @ targets).T)
        return (self._inverse @ products[:, :, None])[:, :, 0]

    def _own_fold(self, by_fold: np.ndarray) -> np.ndarray:
        return by_fold[np.arange(len(self._folds)), self._folds]

    def _direction(self, column: int) -> _Direction:
        dense = self.column(column)[:, None]
        explained = self._solve(dense * self._fitted)
        rest = dense - self._spread(explained)
        fitted = dense * self._fitted
        size = np.einsum("nk,nk->k", fitted, rest) + self._ridge
        return _Direction(explained, rest, size, np.einsum("nk,nk->k", fitted, self._residuals) / size)

    def _reprice(self, new: _Direction, sign: int) -> tuple[np.ndarray, np.ndarray]:
        """Move the candidates' sums to the model with (+1) or without (−1) a column that the terms now lack.

        Returns the direction's held-out sum of squares, and what adding it does to `_sway`.
        """
        held = new.rest * self._held
        held_size, held_pull = np.einsum("nk,nk->k", held, held), np.einsum("nk,nk->k", held, self._residuals)
        echo = self._solve(held)
        share = self._offered @ (new.rest * self._fitted / new.size)
        overlap = self._offered @ (held - self._fitted * self._spread(echo))
        self._size -= share**2 * (sign * new.size)
        self._pull -= share * (sign * new.slope * new.size)
        self._held_size += share * (share * (sign * held_size) - overlap * (2 * sign))
        self._held_pull += share * (sign * (new.slope * held_size - held_pull)) - overlap * (sign * new.slope)
        edge = new.explained / new.size[:, None]
        return held_size, edge * (edge * held_size[:, None] - 2 * echo)
