"""A compound's pKa steps, and the share of each charge state at a pH."""

from dataclasses import dataclass

import numpy as np

from curation.chemistry.ionisation import SITE_KINDS, step_label
from predictions.science.estimates import Z95, Basis
from predictions.science.ions.constants import CHARGES, NEUTRAL, Constants, log_shares, zwitterion_share

STATE_NAMES = (
    *(f"cation ({charge:+d})" for charge in CHARGES[:NEUTRAL]),
    *("uncharged", "zwitterion"),
    *(f"anion ({charge:+d})" for charge in CHARGES[NEUTRAL + 1 :]),
)
LEAST_SHARE = 0.0005
"""A rarer charge state is not listed."""


@dataclass(frozen=True)
class PkaStep:
    charges: str
    """The net charges before and after the proton is lost, such as "0/-1"."""
    group: str
    value: float
    low: float
    high: float
    level: int
    basis: Basis | None
    """None for the user's own value."""


@dataclass(frozen=True)
class ChargeState:
    name: str
    share: float


@dataclass(frozen=True)
class Speciation:
    """n compounds, each at its own pH or at none, which is NaN."""

    constants: Constants
    ph: np.ndarray

    def steps(self, row: int) -> list[PkaStep]:
        found, constants = [], self.constants
        for column in np.flatnonzero(constants.has_step[row]).tolist():
            cell = row, column
            value, error, kind = float(constants.values[cell]), float(constants.errors[cell]), constants.kinds[cell]
            group = SITE_KINDS[kind].name if kind >= 0 else "an acid" if constants.is_acid[cell] else "a base"
            basis = None if not error else Basis.MEASURED if constants.is_known[cell] else Basis.ESTIMATED
            ends = value - Z95 * error, value + Z95 * error
            found.append(PkaStep(step_label(CHARGES[column]), group, value, *ends, int(constants.levels[cell]), basis))
        return found

    def shares(self, ph: np.ndarray | None = None) -> np.ndarray:
        """Return the (n, STATE_NAMES) shares. With one compound, `ph` may hold any number of values for it."""
        shares = 10 ** log_shares(self.constants.values, np.nan_to_num(self.ph) if ph is None else ph)
        zwitterions = shares[:, NEUTRAL] * zwitterion_share(self.constants.zwitterion)
        shares[:, NEUTRAL] -= zwitterions
        return np.insert(shares, NEUTRAL + 1, zwitterions, axis=1)

    def states(self, row: int) -> list[ChargeState]:
        shares = zip(STATE_NAMES, self.shares()[row].tolist(), strict=True)
        return [] if np.isnan(self.ph[row]) else [ChargeState(*each) for each in shares if each[1] >= LEAST_SHARE]

    def step_texts(self) -> list[str]:
        """Return for each compound a text such as "2.97 (0/-1); 13.60 (-1/-2)"."""
        labels = list(map(step_label, CHARGES.tolist()))
        return [
            "; ".join(f"{value:.2f} ({label})" for value, label in zip(own, labels, strict=False) if value == value)
            for own in self.constants.values.tolist()
        ]

    def state_texts(self) -> list[str]:
        """Return for each compound a text such as "1.6 % uncharged; 98.4 % anion (-1)"."""
        return [
            "; ".join(
                f"{100 * share:.1f} % {name}"
                for name, share in zip(STATE_NAMES, own, strict=True)
                if share >= LEAST_SHARE
            )
            if ph == ph
            else ""
            for own, ph in zip(self.shares().tolist(), self.ph.tolist(), strict=True)
        ]
