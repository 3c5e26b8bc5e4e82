"""Fits the pKa model. Its members are the folds of a cross-validation by scaffold, which also sets its intervals."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from predictions.science.estimates import Z95
from predictions.science.estimator import FitResult, TooFewRows
from predictions.science.pka.domain import Domain
from predictions.science.pka.folds import scaffold_folds
from predictions.science.pka.kinds import IS_ACID, SPREADS, TYPICAL
from predictions.science.pka.ladders import MOST_CHARGE, assign_steps
from predictions.science.pka.member import NEW, consult, site_inputs
from predictions.science.pka.microstates import typical_couplings
from predictions.science.pka.model import PkaModel, typical_ladders_of
from predictions.science.pka.observations import Observations, expand
from predictions.science.pka.sites import Sites, read_sites
from predictions.science.pka.steps import HIGHEST, LOWEST, step_difficulty
from predictions.science.pka.training import train_member
from predictions.science.uncertainty.calibration import COVERAGE, IntervalScaler
from predictions.science.validation.statistics import agreement

FEWEST_VALUES, FEWEST_COMPOUNDS = 100, 25
FOLDS = 5
DRUG_SIZE, HETEROCYCLE_SIZE = 20, 14
"""The heavy atoms from which a compound counts as drug-like: any compound, and one with two aromatic nitrogens."""
MISPLACED = 2.5
"""Spreads. A step that is typically below pH 0 is seldom measured, so a value this far above it is of another step."""


def fit_pka(forms: Sequence[str], charges: np.ndarray, are_acid: np.ndarray, values: np.ndarray) -> FitResult[PkaModel]:
    """Fit the model to measurements, each with its modelling form and whether an acidic group makes the step.

    `charges` holds the net charge on the acid side of each step, or NaN where that is not known.
    """
    values = np.asarray(values, dtype=float)
    order = sorted(range(len(forms)), key=lambda row: (forms[row], values[row]))
    distinct, compounds = np.unique(np.array(forms, dtype=str)[order], return_inverse=True)
    sites = read_sites(distinct.tolist())
    observed = _usable(sites, compounds, np.asarray(charges)[order], np.asarray(are_acid)[order], values[order])
    used = np.unique(observed.compounds)
    if len(observed.values) < FEWEST_VALUES or len(used) < FEWEST_COMPOUNDS:
        raise TooFewRows(
            f"The pKa model needs {FEWEST_VALUES} measured values, of {FEWEST_COMPOUNDS} compounds or more "
            "that have an ionisable site."
        )
    form_folds = np.full(len(distinct), NEW, np.int8)
    form_folds[used] = scaffold_folds(distinct[used].tolist(), FOLDS)
    folds = form_folds[observed.compounds]

    x = site_inputs(sites)
    centre = x.mean(axis=0)
    x -= centre
    members = [train_member(sites, x.astype(np.float32), observed.take(folds != fold), fold) for fold in range(FOLDS)]

    pkas, couplings = consult(members, sites, x, form_folds)
    left_out = expand(sites, observed, pkas, couplings)
    residuals, chief = left_out.values - observed.values, left_out.by_site.argmax(axis=1)
    domain = Domain.fit(x[chief], sites.kinds[chief], folds, residuals)
    of_sites = domain.difficulty(sites, domain.gaps(x, sites.kinds, form_folds[sites.owners]), pkas)
    difficulty = step_difficulty(left_out.averaged(of_sites), abs(left_out.by_pair) @ couplings)
    scaler = _calibrate(difficulty, residuals, _are_drug_like(distinct, sites.sizes)[observed.compounds])

    trained = distinct[observed.compounds].tolist()
    model = PkaModel(trained, observed.values, left_out.values, folds, centre, members, domain, scaler)
    covered = float(np.mean(np.abs(residuals) <= Z95 * scaler(difficulty)))
    figures = agreement(observed.values, left_out.values).figures("cv")
    return FitResult(model, figures | {"n_train": len(trained), "coverage_cv": covered})


def _usable(
    sites: Sites, compounds: np.ndarray, charges: np.ndarray, are_acid: np.ndarray, values: np.ndarray
) -> Observations:
    """Return the measurements that are on the scale of the ladders, and whose step some site can make."""
    columns = assign_steps(typical_ladders_of(sites), compounds, values, are_acid, charges)
    bases = np.bincount(sites.owners, ~IS_ACID[sites.kinds], len(sites.counts)).astype(int)
    steps = bases[compounds] - (MOST_CHARGE - columns)
    has_site = (columns >= 0) & (steps >= 0) & (steps < sites.counts[compounds])
    observed = Observations(compounds, steps, values).take(has_site & (values >= LOWEST) & (values <= HIGHEST))
    if not len(observed.values):
        return observed
    typical = expand(sites, observed, TYPICAL[sites.kinds], typical_couplings(sites.pairs))
    spreads = typical.averaged(SPREADS[sites.kinds, None])[:, 0]
    return observed.take((typical.values >= 0) | (observed.values - typical.values <= MISPLACED * spreads))


def _are_drug_like(forms: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    return sizes >= np.where(np.strings.count(forms, "n") >= 2, HETEROCYCLE_SIZE, DRUG_SIZE)


def _calibrate(difficulty: np.ndarray, residuals: np.ndarray, is_drug_like: np.ndarray) -> IntervalScaler:
    """Return standard errors whose intervals cover the held-out values, and those of the drug-like compounds apart."""
    scaler = IntervalScaler.fit(np.ones(len(residuals)), difficulty, residuals)
    if is_drug_like.sum() < FEWEST_VALUES:
        return scaler
    needed = np.quantile(np.abs(residuals / scaler(difficulty))[is_drug_like], COVERAGE) / Z95
    return replace(scaler, intercept=scaler.intercept + float(np.log(max(needed, 1))))
