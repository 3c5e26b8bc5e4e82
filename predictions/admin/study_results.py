"""What the page of a study shows: how it stands, its figures, its plots and its tree."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import msgspec
import pandas as pd
from django.urls import reverse
from django.utils.safestring import SafeString

from curation.domain.records import Records
from predictions.methods.endpoints import PROPERTY_PREFIX, STUDY_PREFIX, weakness
from predictions.models import Run, Study
from predictions.reports.figures import PARTS, STATISTICS, number
from predictions.reports.plots import Guide, Points, plot
from predictions.snapshots.snapshot import Snapshot
from predictions.studies.definition.specification import StudySpec, frozen_studies
from predictions.studies.fitted.description import TreeNode
from predictions.studies.fitted.estimator import Member, StudyModel
from predictions.studies.fitting.compounds import FEWEST
from predictions.studies.site.checking import as_frozen

OUTLYING = 3.0
"""Standardised residuals beyond this are outliers."""
PARITY = "Each compound as predicted without it"
MOST_LISTED = 40
NODE_WIDTH, LEVEL_HEIGHT = 150, 78


@dataclass(frozen=True)
class Standing:
    state: str
    detail: str = ""
    is_training: bool = False


def standing(study: Study, snapshot: Snapshot, explain: bool = True) -> Standing:
    """How the study, as it is now defined, stands in that snapshot."""
    name, plan = STUDY_PREFIX + study.key, as_frozen(study).plan
    entry, frozen = snapshot.manifest.models.get(name), frozen_studies(snapshot.records).get(study.key)
    earlier = " The results below are of an earlier fit." if entry else ""
    if not study.enabled:
        return Standing("switched off", "Switch it on to have it trained.")
    failure = snapshot.manifest.failures.get(name)
    if frozen and frozen.plan == plan and plan and (reason := plan.target.why_withdrawn(snapshot.records)):
        return Standing("no model", f"{reason}{earlier}")
    if entry and not failure and plan == msgspec.convert(entry.settings["plan"], StudySpec):
        return Standing("fitted", weakness(entry.figures))
    if Run.objects.filter(state__in=[Run.State.QUEUED, Run.State.RUNNING]).exists():
        return Standing("training", f"A worker trains it; without one, run partdb train.{earlier}", is_training=True)
    if not frozen or frozen.plan != plan:
        return Standing("not live", f"Snapshot {snapshot.number} does not hold the study as now defined.{earlier}")
    if failure or not plan:
        return Standing("failed", f"{failure}{earlier}")
    return Standing("no model", _what_is_missing(name, plan, snapshot) if explain else "")


def _what_is_missing(model_name: str, plan: StudySpec, snapshot: Snapshot) -> str:
    properties = set(snapshot.records["properties"].key)
    needed = [PROPERTY_PREFIX + key for key in plan.method.predicted if key in properties]
    if missing := [name for name in (*needed, *(STUDY_PREFIX + key for key in plan.members)) if name not in snapshot]:
        return f"It needs the model {missing[0]}, which has not been fitted."
    count = plan.rows(snapshot.records).form.nunique()
    if count >= FEWEST and (reason := snapshot.manifest.absences.get(model_name)):
        return reason
    return f"Its subset has approved values of {count} structures, and it needs {FEWEST} to train on that differ."


@dataclass(frozen=True)
class DrawnNode:
    x: float
    y: int
    label: str
    compounds: int
    equation: str
    """Only a leaf has this."""
    branches: tuple[tuple[str, float, float], ...]
    """"yes" or "no", with the child's x and the x half way there."""


@dataclass(frozen=True)
class DrawnTree:
    nodes: list[DrawnNode]
    width: int
    height: int

    @classmethod
    def of(cls, tree: tuple[TreeNode, ...]) -> "DrawnTree":
        """The leaves stand side by side, and each test over the middle of its two branches."""
        nodes: list[DrawnNode] = []

        def leaves() -> int:
            return sum(not node.branches for node in nodes)

        def place(node: TreeNode) -> float:
            below, y = [place(tree[child]) for child in node.children], node.depth * LEVEL_HEIGHT + 4
            if below:
                x = sum(below) / 2
                branches = tuple((word, end, (x + end) / 2) for word, end in zip(("yes", "no"), below, strict=True))
                nodes.append(DrawnNode(x, y, node.text.partition(":")[2], node.compounds, "", branches))
            else:
                x = (leaves() + 0.5) * NODE_WIDTH
                nodes.append(DrawnNode(x, y, f"Equation {leaves() + 1}", node.compounds, node.text, ()))
            return x

        place(tree[0])
        return cls(nodes, leaves() * NODE_WIDTH, max(node.y for node in nodes) + 46)


class Results:
    def __init__(self, model: StudyModel, records: Records) -> None:
        self.model, self.figures, self._records = model, model.fitted.figures, records
        self.member: Member | None = None if model.plan.members else model.members[0]
        self.quantity = model.plan.target.name_and_unit(records)[0]

    @property
    def parts(self) -> dict[str, str]:
        return {part: title for part, title in PARTS.items() if f"n_{part}" in self.figures}

    @property
    def statistics(self) -> list[tuple[str, list[str]]]:
        def figure(name: str, part: str) -> str:
            value = self.figures.get(f"{'r2' if (name, part) == ('q2', 'train') else name}_{part}")
            return "–" if value is None else number(round(value, 12))

        return [(label, [figure(name, part) for part in self.parts]) for name, label in STATISTICS.items()]

    @property
    def cost(self) -> float | None:
        """What the pins and bans add to the cross-validated RMSE."""
        return self.figures["rmse_cv"] - self.figures["rmse_cv_free"] if "rmse_cv_free" in self.figures else None

    @property
    def plots(self) -> dict[str, SafeString]:
        """By caption."""
        parity = plot(
            self._series("value", "out_of_fold"),
            title=PARITY,
            x_label="Measured",
            y_label="Predicted",
            parity=True,
        )
        if not self.member:
            return {PARITY: parity}
        limits = [Guide(y=OUTLYING), Guide(y=-OUTLYING), Guide(x=self.figures["warning_leverage"])]
        williams = plot(
            self._series("leverage", "standardised"),
            title="Williams plot",
            x_label="Leverage",
            y_label="Standardised residual",
            guides=limits,
        )
        training = self._compounds[~self._compounds.held_out]
        pulls = training.cook > 4 / len(training)
        groups = {"Cook's distance up to 4/n": training[~pulls], "above 4/n": training[pulls]}
        influence = plot(
            [self._points(rows, "leverage", "studentised", name) for name, rows in groups.items()],
            title="Influence plot",
            x_label="Leverage",
            y_label="Studentised residual",
            guides=limits,
        )
        return {PARITY: parity, "Williams plot": williams, "Influence plot": influence}

    @property
    def doubtful(self) -> list[Any]:
        """The outliers, the compounds past the warning leverage and the most influential ones, worst first."""
        rows = self._compounds
        marked = (rows.standardised.abs() > OUTLYING) | (rows.leverage > self.figures["warning_leverage"])
        rows = rows[marked | (rows.cook > 4 / (~rows.held_out).sum())]
        return _listed(rows.sort_values("standardised", key=abs, ascending=False))

    @property
    def tables(self) -> dict[str, list[Any]]:
        study = self.member and self.member.study
        return {name: _listed(getattr(study, name)) for name in ("criteria", "descriptors", "votes")} if study else {}

    @property
    def tree(self) -> DrawnTree | None:
        return DrawnTree.of(tree) if self.member and (tree := self.member.study.tree) else None

    def _series(self, x: str, y: str) -> list[Points]:
        sides = self._compounds.groupby("held_out")
        return [self._points(rows, x, y, "Test set" if held_out else "Training set") for held_out, rows in sides]

    def _points(self, rows: pd.DataFrame, x: str, y: str, name: str) -> Points:
        return Points(rows[x], rows[y], name, rows.name.tolist(), rows.link.tolist())

    @cached_property
    def _compounds(self) -> pd.DataFrame:
        """Each with its name, and a link to a measurement of it."""
        rows = self.model.plan.target.rows(self._records).drop_duplicates("form").set_index("form")
        compounds = self.model.fitted.compounds.join(rows[["name", "id"]], on="form")
        links = [
            "" if pd.isna(key) else reverse("admin:curation_measurement_change", args=[int(key)])
            for key in compounds.id
        ]
        return compounds.assign(link=links, name=compounds.name.replace("", None).fillna(compounds.form))


def _listed(table: pd.DataFrame) -> list[Any]:
    return table[:MOST_LISTED].astype(object).where(table.notna(), None).to_dict("records")
