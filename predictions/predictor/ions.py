"""What is known of some compounds' ions: their pKa, from measurements first, and their values at a pH."""

from collections import defaultdict
from dataclasses import replace
from functools import cached_property

import numpy as np

from curation.domain.phases import WATER
from predictions.methods.evidence.acidity import MeasuredSteps, relation_of
from predictions.methods.evidence.observables import Observable
from predictions.methods.evidence.reconciling import Reconciled, Support
from predictions.methods.evidence.table import Evidence, Selection
from predictions.predictor.estimates import CompoundEstimates
from predictions.science.estimates import Level
from predictions.science.ions.constants import NEUTRAL, Constants, log_shares, zwitterion_share
from predictions.science.ions.distribution import Distribution, Shifts
from predictions.science.ions.relations import OCTANOL, OCTANOL_KEYS
from predictions.science.pka.ladders import STEPS, Ladders

KOW = Observable("", OCTANOL_KEYS[1], WATER)
BETWEEN_LABORATORIES = 0.3
"""How far a log D and a log Kow from two sources differ for no reason of pKa, as a standard deviation."""
MODEL_TRUST = 0.3
"""The model of log D has read the pKa already, so in its domain it is weighed by this share of its error."""
LEAST_IONISED = 0.03
"""It is asked only about compounds with more than this share of ions at its pH."""


class Ions:
    """Nothing is worked out until an answer needs it, and then once for all the compounds."""

    def __init__(self, estimates: CompoundEstimates) -> None:
        self._estimates, self._everyone = estimates, np.arange(len(estimates))

    @property
    def _evidence(self) -> Evidence:
        return self._estimates.evidence

    @cached_property
    def ladders(self) -> Ladders:
        return self._estimates.ladders_among(self._everyone)

    @cached_property
    def measured(self) -> Constants:
        """The estimated pKa, with the measured ones put in."""
        return self._steps.constants(self._evidence, self.ladders)

    @cached_property
    def refined(self) -> Constants:
        """The same, with the estimated ones moved by what each compound's measured log D says of them."""
        compounds, found = np.unique(self.rows_at_ph(KOW).compounds), self.measured.take(self._everyone)
        if len(compounds):
            some, zeros = found.take(compounds), np.zeros(len(compounds))
            prior = Distribution.of(OCTANOL, some, zeros, self.log_kow.errors[compounds], zeros, is_observed=True)
            shifts = self.measured_shifts(KOW, compounds)
            noises = np.hypot(shifts.errors, BETWEEN_LABORATORIES)
            posterior = prior.given(replace(shifts, noises=noises, errors=noises))
            errors = np.fmin(some.errors, np.linalg.norm(posterior.roots[:, :STEPS], axis=2))
            moved = replace(some, values=np.where(some.is_known, some.values, posterior.means[:, :STEPS]))
            found.values[compounds] = moved.in_order().values
            found.errors[compounds] = np.where(some.is_known, some.errors, errors)
        return found

    @cached_property
    def log_kow(self) -> Reconciled:
        return self._estimates.of_the_state(self._everyone, KOW)

    def supports(self, compound: int, column: int) -> tuple[Support, ...]:
        """Return the measurements of one step. The undisputed ones share the weight."""
        evidence, rows = self._evidence, self._rows_of_steps.get((compound, column), [])
        share = 1 / max(sum(row not in evidence.disputes for row in rows), 1)
        return tuple(
            Support(int(evidence.ids[row]), "", 0 if dispute else share, float(evidence.values[row]), dispute)
            for row in rows
            for dispute in [evidence.disputes.get(row)]
        )

    def rows_at_ph(self, quantity: Observable, disputed: bool = False) -> Selection:
        """Return the compounds' values of this quantity that ions share in, at whichever pH and temperature."""
        evidence, selection = self._evidence, self._estimates.selection
        is_of_it = np.array([each.ph and each.neutral_at_25 == quantity for each in evidence.observables], bool)
        return selection.where(
            is_of_it[evidence.codes[selection.rows]] & (disputed | ~evidence.is_disputed[selection.rows])
        )

    def measured_shifts(self, quantity: Observable, compounds: np.ndarray) -> Shifts:
        """Return how far those values lie from the neutral form's, for each of the compounds."""
        own, evidence = self.rows_at_ph(quantity), self._evidence
        own = own.where(np.argsort(own.compounds, kind="stable"))
        places = np.arange(len(own.rows)) - own.compounds.searchsorted(own.compounds)
        table = np.full((4, own.count, places.max(initial=0) + 1), np.nan)
        if len(own.rows):
            shifts = relation_of(quantity)[1] * (evidence.values[own.rows] - self._estimates.of_neutral_forms(own))
            errors = evidence.table.error.to_numpy()[own.rows]
            table[:, own.compounds, places] = evidence.ph[own.rows], shifts, evidence.noises[own.rows], errors
        return Shifts(*table[:, compounds])

    @cached_property
    def modelled_shifts(self) -> Shifts:
        """What the model of log D gives less log Kow, where that is only estimated and no log D is measured."""
        unseen, table = self._estimates.unseen, np.full((4, len(self._everyone), 1), np.nan)
        if (model := unseen.log_d_model) is not None:
            ph, constants = np.full(len(self._everyone), model.ph), self.measured
            uncharged = 10 ** log_shares(constants.values, ph)[:, NEUTRAL] * (
                1 - zwitterion_share(constants.zwitterion)
            )
            is_estimated = (
                ~(self.log_kow.is_measured | self.log_kow.is_informed) & self._estimates.reader.state.has_descriptors
            )
            is_estimated[self.rows_at_ph(KOW).compounds] = False
            rows = np.flatnonzero((uncharged < 1 - LEAST_IONISED) & is_estimated)
            if found := unseen.log_d(rows, self.ladders.take(rows)):
                shifts, errors = found.values[:, 0] - self.log_kow.values[rows], found.errors[:, 0]
                noises = errors * np.where(found.levels[:, 0] < Level.OUT_OF_DOMAIN, MODEL_TRUST, 1)
                table[:, rows, 0] = ph[rows], shifts, noises, errors
        return Shifts(*table)

    @cached_property
    def _steps(self) -> MeasuredSteps:
        return MeasuredSteps.of(self._evidence, self._estimates.selection, self.ladders)

    @cached_property
    def _rows_of_steps(self) -> dict[tuple[int, int], list[int]]:
        found, steps = defaultdict(list), self._steps
        for compound, column, row in zip(
            *(each.tolist() for each in (steps.compounds, steps.columns, steps.rows)), strict=True
        ):
            found[compound, column].append(row)
        return found
