"""From a definition and measured values to a validated study."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from predictions.science.estimates import Estimates, Level
from predictions.science.uncertainty.calibration import error_scale
from predictions.science.validation.influence import cooks_distance, studentised
from predictions.science.validation.randomisation import scrambled_r2
from predictions.science.validation.splits import fold_masks, rank_folds
from predictions.science.validation.statistics import agreement, coverage, golbraikh_tropsha
from predictions.studies.definition.method import DefinitionError, StudyDefinition
from predictions.studies.definition.options import Selection, SplitMethod
from predictions.studies.fitted.description import description_of
from predictions.studies.fitted.model import Model, constituents, input_table
from predictions.studies.fitted.study import FittedStudy, ModelWithErrors
from predictions.studies.fitting.compounds import DESCRIBED, MOST_LEFT_OUT, Compounds
from predictions.studies.fitting.training import FoldFit, Trainer

FEWEST_FOR_CRITERIA = 3


@dataclass(frozen=True)
class CrossValidation:
    """Nested: each fold's model has its own cleaning, selection, scaling and tuning."""

    folds: np.ndarray
    models: list[Model]
    predicted: np.ndarray
    widening: np.ndarray
    mean_only: np.ndarray

    @classmethod
    def of(cls, trainer: Trainer, table: pd.DataFrame, y: np.ndarray) -> "CrossValidation":
        folds, models = rank_folds(y, trainer.definition.folds), []
        if folds.max() >= MOST_LEFT_OUT:
            raise DefinitionError("folds", f"Leave-one-out takes up to {MOST_LEFT_OUT} compounds. Use 10 folds.")
        predicted, widening, mean_only = np.empty((3, len(y)))
        for held in fold_masks(folds):
            model = trainer.fit(table[~held], y[~held]).model
            x = model.values_of(table[held])
            predicted[held], widening[held], mean_only[held] = model.predict(x), model.widening(x), y[~held].mean()
            models.append(model)
        return cls(folds, models, predicted, widening, mean_only)


def fit_study(
    definition: StudyDefinition,
    forms: Sequence[str],
    values: Sequence[float] | np.ndarray,
    held_out: Sequence[bool] | np.ndarray | None = None,
    extra: pd.DataFrame | None = None,
    cache: Path | None = None,
) -> FittedStudy:
    """`held_out` marks the test set of Split.GIVEN, and `extra` has the columns named in `definition.predicted`.

    Slow features are kept in the folder `cache`. The test set decides nothing: it is predicted once, at the end.
    Raises DefinitionError, or TooFewRows.
    """
    definition.validate()
    if definition.split == SplitMethod.GIVEN and held_out is None:
        raise DefinitionError("split", "These values come with no split of their own. Choose another kind of split.")
    everything = Compounds.merged(definition, forms, values, held_out, extra)
    is_test = everything.held_out(definition)
    offered, test = everything[~is_test], everything[is_test]
    offered.require_enough()

    trainer = Trainer(definition)
    table = trainer.table(list(offered.forms), offered.extra, cache)
    complete = trainer.can_learn_from(table)
    training, table = offered[complete], table[complete]
    training.require_enough(DESCRIBED)
    y = training.values

    fit = trainer.fit(table, y)
    model = fit.model
    if lost := [pin for pin in trainer.pins if pin not in fit.offered]:
        raise DefinitionError("pins", f"{lost[0]} is the same for every training compound. Remove the pin.")
    folds = CrossValidation.of(trainer, table, y)
    seen = tuple(sorted(set().union(*map(constituents, training.forms))))
    estimator = ModelWithErrors(model, error_scale((y - folds.predicted) / folds.widening), float(y.std()), seen)

    x = model.values_of(table)
    x_test = model.values_of(input_table(model.inputs, list(test.forms), test.extra, cache))
    tested = estimator.estimate(list(test.forms), x_test)
    figures = _training_figures(fit, folds, x, y) | _chance_figures(trainer, model, table, y)
    figures |= _cost_of_choices(definition, table, y) | _test_figures(test.values, tested, y.mean())
    criteria = pd.DataFrame(columns=["criterion", "value", "requirement", "met"])
    if len(test.values) >= FEWEST_FOR_CRITERIA:
        criteria = golbraikh_tropsha(test.values, tested.values[:, 0], figures["q2_cv"])
    return FittedStudy(
        definition=definition,
        estimator=estimator,
        figures={name: float(value) for name, value in figures.items() if np.isfinite(value)},
        criteria=criteria,
        compounds=_diagnostics(estimator, folds, training, test, np.vstack([x, x_test])),
        descriptors=_descriptors(fit, folds, y),
        descriptor_values=pd.DataFrame(np.vstack([x, x_test]), columns=list(model.descriptors)),
        votes=fit.votes.sort_values(ascending=False, kind="stable").rename_axis("name").reset_index(name="votes"),
        description=description_of(model, fit.learner.title, fit.learner.remarks(list(fit.offered.columns))),
        left_out=tuple(offered.forms[~complete]),
    )


def _training_figures(fit: FoldFit, folds: CrossValidation, x: np.ndarray, y: np.ndarray) -> dict[str, float]:
    figures = agreement(y, fit.model.predict(x)).figures("train") | agreement(y, folds.predicted).figures("cv")
    one_by_one = len(folds.models) == len(y)
    left_out = folds.predicted if one_by_one else fit.learner.leave_one_out(fit.offered.to_numpy(), y)
    if left_out is not None:
        figures |= agreement(y, left_out).figures("loo")
    return figures | {
        "rmse_cv_mean_only": agreement(y, folds.mean_only).rmse,
        "descriptors": len(fit.model.descriptors),
        "descriptors_offered": fit.offered.shape[1],
        "warning_leverage": fit.model.leverage.warning,
    }


def _chance_figures(trainer: Trainer, model: Model, table: pd.DataFrame, y: np.ndarray) -> dict[str, float]:
    """Y-randomisation: many times on the chosen descriptors and, if asked, a few times from the start."""
    r2 = scrambled_r2(model.leverage.scores(model.values_of(table)), y, seed=trainer.definition.seed)
    figures = {
        "r2_scrambled": r2.mean(),
        "r2_scrambled_best": r2.max(),
        "rmse_scrambled": float(np.mean(y.std() * np.sqrt((1 - r2).clip(0)))),
    }
    random, searched = np.random.default_rng(trainer.definition.seed), []
    for _ in range(trainer.definition.scrambles):
        shuffled = random.permutation(y)
        chance = trainer.fit(table, shuffled).model
        searched.append(agreement(shuffled, chance.predict(chance.values_of(table))).r2)
    return figures | ({"r2_scrambled_search": float(np.mean(searched))} if searched else {})


def _cost_of_choices(definition: StudyDefinition, table: pd.DataFrame, y: np.ndarray) -> dict[str, float]:
    """The same folds with nothing pinned or banned. Where only pins were used, a vote chooses instead."""
    if not (definition.pins or definition.bans):
        return {}
    selection = Selection.VOTE if definition.selection == Selection.PINNED else definition.selection
    try:
        free = CrossValidation.of(Trainer(replace(definition, pins=(), bans=(), selection=selection)), table, y)
    except DefinitionError:  # Only the bans made the pool small enough for this learner.
        return {}
    result = agreement(y, free.predicted)
    return {"rmse_cv_free": result.rmse, "q2_cv_free": result.r2}


def _test_figures(y: np.ndarray, estimates: Estimates, training_mean: float) -> dict[str, float]:
    if not len(y):
        return {}
    predicted, inside = estimates.values[:, 0], estimates.levels[:, 0] <= Level.BORDERLINE
    return agreement(y, predicted).figures("test") | {
        "rmse_test_mean_only": agreement(y, np.full(len(y), training_mean)).rmse,
        "rmse_test_in_domain": agreement(y[inside], predicted[inside]).rmse if inside.any() else np.nan,
        "in_domain_test": float(inside.mean()),
        "coverage_test": coverage(y - predicted, estimates.errors[:, 0]),
    }


def _diagnostics(
    estimator: ModelWithErrors, folds: CrossValidation, training: Compounds, test: Compounds, x: np.ndarray
) -> pd.DataFrame:
    model, n, gaps = estimator.model, len(training.values), np.full(len(test.values), np.nan)
    forms, y = [*training.forms, *test.forms], np.append(training.values, test.values)
    estimates, leverage = estimator.estimate(forms, x), model.leverage(model.filled(x))
    fitted = estimates.values[:, 0]
    unseen = np.append(folds.predicted, fitted[n:])
    influence = ((y - fitted)[:n], leverage[:n], model.leverage.terms)
    return pd.DataFrame(
        {
            "form": forms,
            "value": y,
            "held_out": np.arange(len(y)) >= n,
            "fold": np.append(folds.folds, np.full(len(gaps), -1)),
            "fitted": fitted,
            "out_of_fold": unseen,
            "residual": y - fitted,
            "standardised": (y - unseen) / (agreement(training.values, folds.predicted).rmse or 1),
            "studentised": np.append(studentised(*influence), gaps),
            "leverage": leverage,
            "cook": np.append(cooks_distance(*influence), gaps),
            "level": estimates.levels[:, 0],
        }
    )


def _descriptors(fit: FoldFit, folds: CrossValidation, y: np.ndarray) -> pd.DataFrame:
    model, names = fit.model, list(fit.model.descriptors)
    slopes = model.formula.slopes if model.formula.is_linear else np.nan
    table = pd.DataFrame(
        {
            "name": names,
            "coefficient": slopes,
            "standardised": slopes * model.leverage.scale,
            "importance": fit.learner.importances(fit.offered.to_numpy(), y),
            "stability": np.mean([pd.Index(names).isin(other.descriptors) for other in folds.models], axis=0),
            "votes": fit.votes.reindex(names).to_numpy(float),
        }
    )
    return table.sort_values("importance", ascending=False, kind="stable", ignore_index=True)
