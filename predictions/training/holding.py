"""Judges a new snapshot's core models against the live ones, by what each recipe says it guards."""

import logging
from collections.abc import Iterator

from curation.domain.records import Records
from predictions.snapshots.guards import risen_figures
from predictions.snapshots.parts import SnapshotError
from predictions.snapshots.recipes import Recipe, Stage
from predictions.snapshots.snapshot import Snapshot
from predictions.training.recipes import all_recipes

logger = logging.getLogger(__name__)

MOST_REASONS = 5
"""So many are given for each model. A wrecked equation for water takes every other one with it."""


def reasons_to_hold(live: Snapshot, new: Snapshot) -> list[str]:
    """Return a sentence for each way in which a core model of `new` is clearly worse than that of `live`."""
    reasons = []
    # The core's guarded recipes are the same whatever the records.
    for recipe in all_recipes(Records.of(), up_to=Stage.CORE):
        found = list(_regressions(recipe, live, new))
        if len(found) > MOST_REASONS:
            found[MOST_REASONS:] = [f"There are {len(found) - MOST_REASONS} more such changes."]
        reasons += [f"{recipe.name}: {reason}" for reason in found]
    return reasons


def _regressions(recipe: Recipe, live: Snapshot, new: Snapshot) -> Iterator[str]:
    before, after = (snapshot.manifest.models.get(recipe.name) for snapshot in (live, new))
    if before is None or before == after:
        return
    if after is None:
        yield f"The model is gone. {new.manifest.why_absent(recipe.name)}"
        return
    yield from risen_figures(recipe.guards, before.figures, after.figures)
    if recipe.regressions:
        try:
            models = live.unchecked_model(recipe.name, recipe.model), new.unchecked_model(recipe.name, recipe.model)
            yield from recipe.regressions(*models, new.records)
        except SnapshotError as error:
            # A live model that cannot be read must not keep its replacement from going live.
            logger.warning("Could not compare %r with the live one: %s", recipe.name, error)
