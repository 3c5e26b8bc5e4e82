import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from predictions.science.estimates import Level
from predictions.science.estimator import TooFewRows
from predictions.science.learners import learners
from predictions.science.validation.statistics import coverage
from predictions.snapshots import artefacts
from predictions.snapshots.parts import MemoryStore
from predictions.studies.definition.method import DefinitionError, StudyDefinition
from predictions.studies.definition.options import Selection, SplitMethod
from predictions.studies.fitted.study import FittedStudy
from predictions.studies.fitting.validating import fit_study
from tests.predictions.least_squares import by_refitting
from tests.predictions.studies.series import PINNED, forms, truth, values

SEARCH = StudyDefinition(settings={"most_terms": 3, "restarts": 0}, folds=4)
EVERY_FIFTH = np.arange(64) % 5 == 0


@pytest.fixture(scope="module")
def study(features):
    return fit_study(PINNED, forms(), values(), cache=features)


def test_a_linear_study_equals_refitting(study):
    training = ~study.compounds.held_out
    rows = study.compounds[training]
    peer = by_refitting(study.descriptor_values[training], rows.value)
    slopes = dict(zip(study.descriptor_values, peer.slopes, strict=True))
    assert study.descriptors.set_index("name").coefficient.to_dict() == pytest.approx(slopes)
    assert study.figures["r2_train"] == pytest.approx(peer.r2)
    assert study.figures["rmse_loo"] == pytest.approx(np.sqrt(np.mean(peer.left_out**2)))
    assert rows.leverage.to_numpy() == pytest.approx(peer.leverage)
    assert rows.cook.to_numpy() == pytest.approx(peer.cook)
    assert f"+ {peer.slopes[0]:.4g}·rdkit:MolLogP − {-peer.slopes[1]:.4g}·rdkit:TPSA" in study.description
    assert study.criteria.met.all()
    assert study.figures["rmse_scrambled"] > 5 * study.figures["rmse_train"]


def test_a_stored_study_gives_the_same_estimates(study):
    store = MemoryStore()
    stored = artefacts.load(FittedStudy, artefacts.save(study, store)[0], store)
    assert stored.definition == PINNED
    assert stored.estimate(list(study.compounds.form)).values[:, 0] == pytest.approx(study.compounds.fitted)
    assert stored.estimate([]).values.shape == (0, 1)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", learners())
def test_every_learner_makes_a_storable_study_of_the_fewest_compounds(name, features):
    quick = {"svr": {"grid": 0}, "networks": {"epochs": 5}, "random_forest": {"trees": 5}}.get(name, {})
    sets = ("coral",) if name == "optimal_descriptor" else ("rdkit",)
    selection = Selection.VOTE if name in ("linear", "networks") else Selection.ALL
    definition = StudyDefinition(sets, learner=name, settings=quick, folds=2, selection=selection)
    study, store = fit_study(definition, forms()[::7], values()[::7], cache=features), MemoryStore()
    found = artefacts.load(FittedStudy, artefacts.save(study, store)[0], store).estimate(list(study.compounds.form))
    assert study.figures["n_train"] == 8
    assert found.values[:, 0] == pytest.approx(study.compounds.fitted)
    assert (found.errors > 0).all()


def test_opening_a_study_imports_no_learner():
    code = "import sys, predictions.studies.fitted.consensus; print({'sklearn', 'mordred', 'scipy'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


def test_levels_and_errors_grow_outside_the_domain(study):
    found = study.estimate(["CCCCC(C)O", "C" * 40, "CCCC[Si](C)(C)O", "CCCCC[NH3+]", "CCCCO.CO"])
    assert list(found.levels[:, 0]) == [Level.IN_DOMAIN, Level.EXTRAPOLATED, *[Level.UNSEEN_ATOM] * 3]
    assert (found.errors[1:] > 1.4 * found.errors[0]).all()


def test_intervals_cover_new_compounds():
    random, covered = np.random.default_rng(0), []
    definition = StudyDefinition((), ("a", "b"), learner="linear", split=SplitMethod.NONE, folds=4)
    for _ in range(12):
        extra = pd.DataFrame(random.normal(size=(128, 2)), columns=["a", "b"])
        y = (extra.a - extra.b + random.standard_t(5, 128)).to_numpy()
        found = fit_study(definition, forms(), y[:64], extra=extra[:64]).estimate(forms(), extra[64:])
        covered.append(coverage(y[64:] - found.values[:, 0], found.errors[:, 0]))
    assert 0.93 <= np.mean(covered) <= 0.985


def test_the_test_set_decides_nothing(features):
    definition = replace(SEARCH, features=("rdkit", "fingerprints"), split=SplitMethod.GIVEN, selection=Selection.VOTE)
    others = np.where(EVERY_FIFTH, [f"{'C' * (row + 1)}S" for row in range(64)], forms()).tolist()
    first = fit_study(definition, forms(), values(), EVERY_FIFTH, cache=features)
    second = fit_study(definition, others, values() + 50 * EVERY_FIFTH, EVERY_FIFTH, cache=features)
    assert (first.description, first.estimator.error) == (second.description, second.estimator.error)
    assert first.votes.votes.max() == 5


def test_noise_fits_well_but_fails_nested_validation():
    random = np.random.default_rng(0)
    extra = pd.DataFrame(random.normal(size=(30, 300))).add_prefix("x")
    definition = replace(
        SEARCH, features=(), predicted=tuple(extra), settings={"terms": 4}, split=SplitMethod.NONE, scrambles=3
    )
    figures = fit_study(definition, forms()[:30], random.normal(size=30), extra=extra).figures
    assert min(figures["q2_loo"], figures["r2_scrambled_search"]) > 0.55
    assert figures["q2_cv"] < 0


def test_a_ban_holds_and_its_cost_is_shown(features):
    study = fit_study(replace(SEARCH, bans=("MolLogP", "TPSA")), forms(), values(noise=0.01), cache=features)
    assert not {"rdkit:MolLogP", "rdkit:TPSA"} & set(study.descriptors.name)
    assert study.figures["rmse_cv"] > 2 * study.figures["rmse_cv_free"]


def test_repeats_merge_and_never_straddle_the_split(features):
    repeated, held_out = [*forms(), forms()[0], forms()[0]], np.arange(66) >= 65
    study = fit_study(replace(PINNED, split=SplitMethod.GIVEN), repeated, [*values(), 7, 100], held_out, cache=features)
    assert study.compounds[study.compounds.form == forms()[0]][["value", "held_out"]].to_numpy().tolist() == [[7, True]]
    assert (study.figures["n_train"], len(study.criteria)) == (63, 0)


def test_a_missing_prediction_leaves_a_compound_out_of_training_and_out_of_the_domain():
    extra = pd.DataFrame({"log_kow": truth(forms()), "unused": np.arange(64) % 3}, index=range(100, 164))
    extra.iloc[0, 0] = np.nan
    definition = StudyDefinition((), ("log_kow", "unused"), split=SplitMethod.NONE, folds=3)
    study = fit_study(definition, forms(), values(), extra=extra)
    assert (study.left_out, study.predicted) == ((forms()[0],), ("log_kow",))
    found = study.estimate(forms()[:1], extra[["log_kow"]][:1])
    assert found.levels[0, 0] == Level.EXTRAPOLATED
    assert found.errors[0, 0] > 0.9 * values().std()
    with pytest.raises(ValueError, match="needs predictions of log_kow"):
        study.estimate(forms()[:1])


def test_the_optimal_descriptor_is_refitted_in_each_fold():
    definition = StudyDefinition((), optimal_descriptor=True, learner="linear", folds=2)
    study = fit_study(definition, forms(), values())
    assert study.model.descriptors == ("optimal:DCW",)
    assert study.estimate(["CCCCCCCCCO"]).values[0] == pytest.approx(truth(["CCCCCCCCCO"]), abs=0.3)
    noise = fit_study(definition, forms(), np.random.default_rng(0).normal(size=64))
    assert noise.figures["q2_cv"] < 0 < noise.figures["r2_train"]


def test_a_model_tree_is_drawn():
    x = np.arange(40.0)
    definition = StudyDefinition(
        (), ("x",), learner="model_tree", settings={"smoothing": 0}, split=SplitMethod.NONE, folds=2
    )
    study = fit_study(definition, forms()[:40], np.where(x < 20, x + 1, 200 - 2 * x), extra=pd.DataFrame({"x": x}))
    assert study.description.splitlines()[1:] == [
        "predicted:x ≤ 19.5  (40 compounds)",
        "├─ yes: y = 1 + 1·predicted:x  (20 compounds)",
        "└─ no: y = 200 − 2·predicted:x  (20 compounds)",
    ]
    assert [(node.depth, node.children) for node in study.tree] == [(0, (1, 2)), (1, ()), (1, ())]


def test_another_anion_is_never_in_the_domain():
    salts = [f"{'C' * length}[NH3+].[O-]Cl" for length in range(1, 11)]
    definition = replace(PINNED, features=("cation",), pins=("nAtom",), split=SplitMethod.NONE, folds=2)
    study = fit_study(definition, salts, np.arange(10.0) + np.arange(10) % 2)
    assert list(study.estimate([salts[4], "CCCCC[NH3+].[Cl-]"]).levels[:, 0]) == [Level.IN_DOMAIN, Level.UNSEEN_ATOM]


@pytest.mark.parametrize(
    ("definition", "y", "error", "message"),
    [
        (PINNED, values()[:7], TooFewRows, "needs 8 training compounds"),
        (PINNED, np.ones(64), TooFewRows, "nothing to learn"),
        (PINNED, np.append(values()[:20], np.nan), ValueError, "is not a number"),
        (replace(PINNED, split=SplitMethod.GIVEN), values(), DefinitionError, "no split of their own"),
        (replace(PINNED, pins=("TPSA", "fr_sulfone")), values(), DefinitionError, "fr_sulfone is the same for every"),
        (StudyDefinition(learner="linear"), values(), DefinitionError, "cannot fix"),
    ],
)
def test_what_cannot_be_fitted_says_why(definition, y, error, message, features):
    with pytest.raises(error, match=message):
        fit_study(definition, forms()[: len(y)], y, cache=features)
