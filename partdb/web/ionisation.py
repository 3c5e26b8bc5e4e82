"""A compound's pKa steps and charge states, for a page."""

from dataclasses import dataclass

import numpy as np

from predictions.predictor.speciation import STATE_NAMES, ChargeState, PkaStep, Speciation
from predictions.reports.plots import Guide, Points, plot

PLOTTED_PH = np.linspace(0, 14, 57)
LEAST_PLOTTED_SHARE = 0.05


@dataclass(frozen=True)
class IonisationPanel:
    steps: list[PkaStep]
    ph: float | None
    states: list[ChargeState]
    """At that pH."""
    plot: str


def ionisation_panel(speciation: Speciation | None) -> IonisationPanel | None:
    if speciation is None:
        return None
    ph = None if np.isnan(speciation.ph[0]) else float(speciation.ph[0])
    curves = [
        Points(PLOTTED_PH, 100 * shares, name, joined=True, marked=False)
        for name, shares in zip(STATE_NAMES, speciation.shares(PLOTTED_PH).T, strict=True)
        if shares.max() >= LEAST_PLOTTED_SHARE
    ]
    guides = [] if ph is None else [Guide(x=ph)]
    drawn = plot(
        curves, title="The share of each charge state against pH", x_label="pH", y_label="Share, %", guides=guides
    )
    return IonisationPanel(speciation.steps(0), ph, speciation.states(0), drawn)
