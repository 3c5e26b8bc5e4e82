"""Fits the pKa model, and cross-validates it by scaffold as it goes."""

from collections.abc import Sequence

import numpy as np

from predictions.science.estimator import FitResult, TooFewRows
from predictions.science.pka.folds import scaffold_folds
from predictions.science.pka.ladders import MOST_CHARGE, assign_steps
from predictions.science.pka.member import pair_inputs, scaled_couplings, site_inputs
from predictions.science.pka.model import PkaModel, typical_of
from predictions.science.pka.observations import Observations, expand
from predictions.science.pka.sites import IS_ACID, TYPICAL, Sites, read_sites
from predictions.science.pka.training import train_member
from predictions.science.validation.statistics import agreement

FEWEST, FOLDS = 100, 5
USABLE = (-4.0, 18.0)


def fit_pka(forms: Sequence[str], charges: np.ndarray, are_acid: np.ndarray, values: np.ndarray) -> FitResult[PkaModel]:
    distinct, compounds = np.unique(np.array(forms, dtype=str), return_inverse=True)
    sites = read_sites(distinct.tolist())
    observed = observations(
        sites, compounds, np.asarray(charges, float), np.asarray(are_acid, bool), np.asarray(values, float)
    )
    if len(observed.values) < FEWEST:
        raise TooFewRows(f"The pKa model needs {FEWEST} measured values of compounds with an ionisable site.")
    folds = scaffold_folds(distinct.tolist(), FOLDS)[observed.compounds]
    centre = site_inputs(sites).mean(axis=0)
    members = [train_member(sites, observed.take(folds != fold), centre, fold) for fold in range(FOLDS)]
    left_out = np.zeros(len(folds))
    for fold, member in enumerate(members):
        pkas = TYPICAL[sites.kinds] + member.of_sites(site_inputs(sites) - centre)
        couplings = scaled_couplings(sites.pairs, member.of_pairs(pair_inputs(sites)))
        left_out[folds == fold] = expand(sites, observed.take(folds == fold), pkas, couplings).values
    model = PkaModel(distinct[observed.compounds].tolist(), observed.values, left_out, folds, centre, members)
    return FitResult(
        model, agreement(observed.values, left_out).figures("cv") | {"n_train": len(folds), "coverage_cv": 0.95}
    )


def observations(
    sites: Sites, compounds: np.ndarray, charges: np.ndarray, are_acid: np.ndarray, values: np.ndarray
) -> Observations:
    """Return the measurements that are within USABLE and for whose step the compound has a site."""
    columns = assign_steps(typical_of(sites), compounds, values, are_acid, charges)
    bases = np.bincount(sites.owners, ~IS_ACID[sites.kinds], len(sites.counts)).astype(int)
    steps = bases[compounds] - (MOST_CHARGE - columns)
    has_site = (columns >= 0) & (steps >= 0) & (steps < sites.counts[compounds])
    return Observations(compounds, steps, values).take(has_site & (values >= USABLE[0]) & (values <= USABLE[1]))
