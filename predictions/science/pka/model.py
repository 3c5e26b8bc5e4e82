"""The pKa model, and the ladders that the table of site kinds gives without one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from rdkit import Chem, DataStructs
from rdkit.Chem import rdFingerprintGenerator

from predictions.science.estimates import Level
from predictions.science.estimator import PROBES
from predictions.science.neighbours import Neighbour, nearest
from predictions.science.pka.domain import Domain
from predictions.science.pka.kinds import SPREADS, TYPICAL
from predictions.science.pka.ladders import Ladders
from predictions.science.pka.member import NEW, Member, consult, site_inputs
from predictions.science.pka.microstates import typical_couplings
from predictions.science.pka.sites import Sites, read_sites
from predictions.science.pka.steps import SiteEstimates, ladders_of
from predictions.science.uncertainty.calibration import IntervalScaler

BATCH = 2500
"""Forms at a time, which bounds the memory."""

_ACIDS_AND_BASES = ("NCC(=O)O", "O=C(O)c1ccccc1O", "CN1CCCC1c1cccnc1", "Nc1ccc(S(=O)(=O)Nc2ncccn2)cc1")
_TYPICAL_SCALER = IntervalScaler(np.array([0.7, 0.3]), 0.35)
"""A typical value's standard error is 1.4·spread^0.7·(1 + the shift by other charges)^0.3."""


@dataclass(frozen=True)
class PkaModel:
    """Networks for the sites and their couplings, each trained without one fold of the scaffolds."""

    forms: list[str]
    """The compound of each training value. The next three have one entry for each too."""
    values: np.ndarray
    left_out: np.ndarray
    """The estimate of the member that had not seen the compound."""
    folds: np.ndarray
    centre: np.ndarray
    """The mean of the sites' inputs."""
    members: list[Member]
    domain: Domain
    scaler: IntervalScaler

    def ladders(self, forms: Sequence[str]) -> Ladders:
        """Return each modelling form's steps. Those of a training compound are from a fit that has not seen it."""
        return _in_batches(self._ladders, forms)

    def neighbours(self, forms: Sequence[str], count: int) -> list[list[Neighbour]]:
        """Return the training compounds that are most like each form, by Tanimoto's index of Morgan counts."""
        similarities = (np.array(DataStructs.BulkTanimotoSimilarity(own, self._prints)) for own in _fingerprints(forms))
        return nearest(similarities, list(self._fold_of), count)

    def probe(self) -> np.ndarray:
        """Return a few predictions, which must come out the same when the model is loaded."""
        ladders = self.ladders([*PROBES, *_ACIDS_AND_BASES])
        return np.nan_to_num([ladders.values, ladders.errors]).ravel()

    def _ladders(self, forms: Sequence[str]) -> Ladders:
        sites, folds = read_sites(forms), np.array([self._fold_of.get(form, NEW) for form in forms])
        x = site_inputs(sites)
        x -= self.centre
        pkas, couplings = consult(self.members, sites, x, folds)
        gaps = self.domain.gaps(x, sites.kinds, folds[sites.owners])
        gaps = np.maximum(gaps, self.domain.limits[-1] * sites.need_geometry)
        difficulty, levels = self.domain.difficulty(sites, gaps, pkas), self.domain.levels(gaps, sites.kinds)
        return ladders_of(sites, SiteEstimates(pkas, couplings, difficulty, levels), self.scaler)

    @cached_property
    def _fold_of(self) -> dict[str, int]:
        return dict(zip(self.forms, self.folds.tolist(), strict=True))

    @cached_property
    def _prints(self) -> list[DataStructs.ULongSparseIntVect]:
        return _fingerprints(list(self._fold_of))


def typical_ladders(forms: Sequence[str]) -> Ladders:
    """Return each modelling form's steps from the typical values of its kinds of site, for where there is no model."""
    return _in_batches(lambda batch: typical_ladders_of(read_sites(batch)), forms)


def typical_ladders_of(sites: Sites) -> Ladders:
    estimates = SiteEstimates(
        TYPICAL[sites.kinds],
        typical_couplings(sites.pairs),
        np.log(SPREADS[sites.kinds, None]),
        np.full(len(sites.kinds), Level.OUT_OF_DOMAIN),
    )
    return ladders_of(sites, estimates, _TYPICAL_SCALER)


def _in_batches(work: Callable[[Sequence[str]], Ladders], forms: Sequence[str]) -> Ladders:
    return Ladders.joined([work(forms[start : start + BATCH]) for start in range(0, len(forms), BATCH)])


def _fingerprints(forms: Sequence[str]) -> list[DataStructs.ULongSparseIntVect]:
    generator = rdFingerprintGenerator.GetMorganGenerator(radius=2)
    return [generator.GetSparseCountFingerprint(Chem.MolFromSmiles(form)) for form in forms]
