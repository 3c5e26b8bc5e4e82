"""A fitted model: a sum of fragment counts times coefficients (equations 13, 14, 16 and 17)."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, cached_property

import numpy as np
from rdkit import Chem

from curation.chemistry.mcgowan import mcgowan_volume
from predictions.science.brown2022.domain import FragmentDomain
from predictions.science.brown2022.fragments import ATOM_TYPES, BATCH, FAMILIES, Matches, find
from predictions.science.brown2022.splits import is_inorganic
from predictions.science.estimates import Estimates, Level
from predictions.science.estimator import PROBES

ZERO_WITHOUT_FRAGMENTS = frozenset("ESABsab")
"""These have no intercept, so that level 4 means a true zero and counts as in domain."""
NEVER_NEGATIVE = frozenset("ABsab")

_ATOM_TYPES = FAMILIES.index(ATOM_TYPES)


class VolumeScaling(StrEnum):
    """How McGowan's volume enters."""

    NONE = "none"
    COUNTS = "counts"
    """Equation 16: the value is fitted on counts over volume."""
    VALUES = "values"
    """Equation 17: the value times volume is fitted on counts."""


@dataclass(frozen=True)
class Fragment:
    smarts: str
    key: str
    """In hexadecimal."""
    family: int
    coefficient: float


@dataclass(frozen=True)
class FragmentShare:
    """What one fragment adds to an estimate. The constant and a correction to the bound have no SMARTS."""

    smarts: str
    count: int
    amount: float
    atoms: tuple[int, ...]


@dataclass(frozen=True)
class FragmentModel:
    quantity: str
    fragments: tuple[Fragment, ...]
    intercept: float
    domain: FragmentDomain
    errors: np.ndarray
    """The standard error at levels 0–5."""
    scaling: VolumeScaling = VolumeScaling.NONE

    @cached_property
    def keys(self) -> np.ndarray:
        return np.array([int(fragment.key, 16) for fragment in self.fragments], dtype=np.uint64)

    def assess(self, forms: Sequence[str], counts: np.ndarray, is_foreign: np.ndarray) -> Estimates:
        """For structures with these (n, p) counts. A foreign one is inorganic, or has an atom that training lacks."""
        per_count, constant = self._scale(forms)
        values = counts @ np.array([each.coefficient for each in self.fragments]) * per_count + constant
        levels = np.where(is_foreign, Level.UNSEEN_ATOM, self.domain.levels(counts)).astype(np.int8)
        errors = self.errors[levels]
        # One error cannot hold for every extrapolation, however far, so it has the regression's own as a floor.
        far = np.flatnonzero(np.isin(levels, (Level.EXTRAPOLATED, Level.UNSEEN_ATOM)))
        floor = self.errors[Level.BORDERLINE] * np.sqrt(1 + self.domain.leverage(counts[far]))
        errors[far] = np.maximum(errors[far], floor)
        if self.quantity in NEVER_NEGATIVE:
            levels[(values < -1e-9) & ~is_foreign] = Level.AT_BOUND
            values = values.clip(0)
        return Estimates(values[:, None], errors[:, None, None] ** 2, levels[:, None])

    def shares(self, form: str, matches: Sequence[Matches]) -> list[FragmentShare]:
        """The parts that sum to the estimate, largest first, from the `matches` in that one form."""
        (per_count,), (constant,) = self._scale([form])
        by_family = {found.family: found for found in matches}
        shares = []
        for fragment, key in zip(self.fragments, self.keys, strict=True):
            found = by_family.get(fragment.family)
            if found and (rows := np.flatnonzero(found.keys == key).tolist()):
                atoms = tuple(sorted({atom for row in rows for atom in found.atoms(row)}))
                amount = float(len(rows) * fragment.coefficient * per_count)
                shares.append(FragmentShare(fragment.smarts, len(rows), amount, atoms))
        shares.sort(key=lambda share: -abs(share.amount))
        total = sum(share.amount for share in shares) + constant
        rest = constant - total if self.quantity in NEVER_NEGATIVE and total < 0 else constant
        return [*shares, FragmentShare("", 1, float(rest), ())] if rest else shares

    def probe(self) -> np.ndarray:
        return _probes().estimate(self).values

    def _scale(self, forms: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """For each form, the factor on its counts and its constant."""
        ones = np.ones(len(forms))
        per_count = ones if self.scaling is VolumeScaling.NONE else 1 / mcgowan_volume(forms)
        return per_count, self.intercept * (per_count if self.scaling is VolumeScaling.VALUES else ones)


class _Census:
    """The fragments of some families in one batch of structures, for any number of models to read."""

    def __init__(self, forms: Sequence[str], families: Iterable[int]) -> None:
        self._forms = forms
        matches = list(find(forms, sorted({_ATOM_TYPES, *families})))
        (self._atoms,) = (found for found in matches if found.family == _ATOM_TYPES)
        keys = np.concatenate([found.keys for found in matches])
        order = np.argsort(keys)
        self._keys, self._molecules = keys[order], np.concatenate([found.molecules for found in matches])[order]
        self._inorganic = np.array([is_inorganic(Chem.MolFromSmiles(form)) for form in forms])

    def estimate(self, model: FragmentModel) -> Estimates:
        is_foreign = self._inorganic.copy()
        is_foreign[self._atoms.molecules[~np.isin(self._atoms.keys, model.domain.atom_types)]] = True
        return model.assess(self._forms, self._counts(model.keys), is_foreign)

    def _counts(self, wanted: np.ndarray) -> np.ndarray:
        first, last = np.searchsorted(self._keys, wanted), np.searchsorted(self._keys, wanted, side="right")
        fragment = np.repeat(np.arange(len(wanted)), last - first)
        matches = np.arange(len(fragment)) + (last - (last - first).cumsum())[fragment]
        shape = len(self._forms), len(wanted)
        return np.bincount(self._molecules[matches] * len(wanted) + fragment, minlength=np.prod(shape)).reshape(shape)


@cache
def _probes() -> _Census:
    return _Census(PROBES, range(len(FAMILIES)))


def estimate(models: Sequence[FragmentModel], forms: Sequence[str]) -> Estimates:
    """One quantity for each model, from one walk over the structures. The errors are taken as independent."""
    values, variances = np.zeros((2, len(forms), len(models)))
    levels = np.zeros(values.shape, dtype=np.int8)
    families = {fragment.family for model in models for fragment in model.fragments}
    for start in range(0, len(forms), BATCH):
        rows = slice(start, start + BATCH)
        census = _Census(forms[rows], families)
        for column, found in enumerate(map(census.estimate, models)):
            values[rows, column], levels[rows, column] = found.values[:, 0], found.levels[:, 0]
            variances[rows, column] = found.covariance[:, 0, 0]
    return Estimates(values, variances[:, :, None] * np.eye(len(models)), levels)
