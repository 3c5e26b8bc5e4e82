"""The pKa model, and the ladders that the table of site kinds gives without one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from predictions.science.estimates import Level
from predictions.science.estimator import PROBES
from predictions.science.neighbours import Neighbour
from predictions.science.pka.ladders import Ladders
from predictions.science.pka.member import Member, pair_inputs, scaled_couplings, site_inputs
from predictions.science.pka.microstates import typical_couplings
from predictions.science.pka.sites import SPREADS, TYPICAL, Sites, read_sites
from predictions.science.pka.steps import SiteEstimates, ladders_of

BATCH = 2000


@dataclass(frozen=True)
class PkaModel:
    forms: list[str]
    values: np.ndarray
    left_out: np.ndarray
    folds: np.ndarray
    centre: np.ndarray
    members: list[Member]

    def ladders(self, forms: Sequence[str]) -> Ladders:
        def of_batch(batch: Sequence[str]) -> Ladders:
            sites = read_sites(batch)
            folds = np.array([self._folds.get(form, -1) for form in batch])
            weights = np.where(folds < 0, 1 / len(self.members), np.arange(len(self.members))[:, None] == folds)
            x, z = site_inputs(sites) - self.centre, pair_inputs(sites)
            shifts = (weights[:, sites.owners] * [member.of_sites(x) for member in self.members]).sum(axis=0)
            factors = (np.repeat(weights, sites.pair_counts, 1) * [member.of_pairs(z) for member in self.members]).sum(
                axis=0
            )
            return ladders_of(
                sites,
                SiteEstimates(
                    TYPICAL[sites.kinds] + shifts,
                    0.7 * SPREADS[sites.kinds],
                    0 * sites.kinds,
                    scaled_couplings(sites.pairs, factors),
                ),
            )

        return _in_batches(of_batch, forms)

    def neighbours(self, forms: Sequence[str], count: int) -> list[list[Neighbour]]:
        return [[] for _ in forms]

    def probe(self) -> np.ndarray:
        return np.nan_to_num(self.ladders(PROBES).values).ravel()

    @cached_property
    def _folds(self) -> dict[str, int]:
        return dict(zip(self.forms, self.folds.tolist(), strict=True))


def typical_ladders(forms: Sequence[str]) -> Ladders:
    return _in_batches(lambda batch: typical_of(read_sites(batch)), forms)


def typical_of(sites: Sites) -> Ladders:
    levels = np.full(len(sites.kinds), Level.OUT_OF_DOMAIN)
    return ladders_of(
        sites, SiteEstimates(TYPICAL[sites.kinds], 1.3 * SPREADS[sites.kinds], levels, typical_couplings(sites.pairs))
    )


def _in_batches(work: Callable[[Sequence[str]], Ladders], forms: Sequence[str]) -> Ladders:
    return Ladders.joined([work(forms[start : start + BATCH]) for start in range(0, len(forms), BATCH)])
