from dataclasses import replace

import numpy as np
import pytest

from benchmarks import accuracy
from benchmarks.holdout import validation_solutes, validation_solvents
from predictions.methods import best
from predictions.methods.best.descriptors import DESCRIPTOR_RECIPE, ESTIMATES, FEATURES
from predictions.methods.systems import SYSTEMS
from predictions.predictor.predictor import Predictor
from predictions.science.estimates import Basis, Level
from predictions.science.lfer.equations import Origin
from predictions.snapshots.building import build
from predictions.snapshots.parts import SnapshotError
from predictions.snapshots.snapshot import Snapshot
from tests import sample

pytestmark = [pytest.mark.django_db, pytest.mark.any_database]


def core(records):
    return build(records, [SYSTEMS, *best.recipes(records)])


def route(predictor, solvent, against="air"):
    return predictor.routes([predictor.phase(solvent)], predictor.phase(against))[0]


def answer(predictor, solute, *phases):
    return predictor.log_k(predictor.describe([predictor.compound(solute)]), route(predictor, *phases))[0]


@pytest.fixture(scope="module")
def predictor(sample_snapshot):
    return Predictor(sample_snapshot)


def test_stored_estimates_are_the_models(sample_snapshot):
    stored = sample_snapshot.model(ESTIMATES.name, ESTIMATES.model)
    fresh = sample_snapshot.model(DESCRIPTOR_RECIPE.name, DESCRIPTOR_RECIPE.model).model.estimate(stored.forms[::-1])
    assert set(stored.forms) == set(sample_snapshot.records["solutes"].form)
    assert stored.estimate(stored.forms[::-1]).values == pytest.approx(fresh.values, abs=1e-6)
    assert stored.estimate(stored.forms[::-1]).covariance == pytest.approx(fresh.covariance, abs=1e-6)


def test_stored_estimates_are_served_after_a_failed_self_check(sample_snapshot):
    manifest = sample_snapshot.manifest
    spoilt = replace(manifest.models[DESCRIPTOR_RECIPE.name], probe=(1.0,))
    models = {**manifest.models, DESCRIPTOR_RECIPE.name: spoilt}
    method = best.Best(Snapshot(1, replace(manifest, models=models), sample_snapshot.store))
    assert method.descriptors(["CCO"]).values[0, 2] == pytest.approx(0.37, abs=0.05)
    with pytest.raises(SnapshotError, match="no new estimates"):
        method.descriptors(["CCO", "ClCCCCBr"])


def test_a_changed_value_stores_nothing_again_that_follows_from_structures(sample_snapshot):
    records = sample_snapshot.records
    sets = records["descriptor_sets"]
    old, new = sample_snapshot.manifest.models, core(records.replace(descriptor_sets=sets.assign(L=sets.L + 0.1)))
    assert new.manifest.models[FEATURES.name].key == old[FEATURES.name].key
    changed = set(new.manifest.models[DESCRIPTOR_RECIPE.name].parts) - set(old[DESCRIPTOR_RECIPE.name].parts)
    assert 0 < len(changed) < len(old[DESCRIPTOR_RECIPE.name].parts) / 2


def test_cycles_close_through_measured_and_estimated_solvents(predictor):
    phases = ["water", "CCCCOCC", "toluene", "CC(C)CC#N", "air", "water"]
    steps = [answer(predictor, "ClCCCCO", *phases[at : at + 2]).value for at in range(len(phases) - 1)]
    assert sum(steps) == pytest.approx(0, abs=1e-9)


def test_a_new_solvent_like_a_measured_one_gets_its_equation_and_a_narrower_interval(predictor):
    like, unlike = (answer(predictor, "CCCCCCCCBr", solvent) for solvent in ("CCCC(C)CC", "CCCN(C)C=O"))
    assert like.value == pytest.approx(answer(predictor, "CCCCCCCCBr", "hexane").value, abs=0.3)
    assert (like.basis, like.error < unlike.error) == (Basis.ESTIMATED, True)


def test_a_solvent_with_a_new_element_is_never_in_domain(predictor):
    assert answer(predictor, "CCCCO", "CCCCCCCCl").level == Level.UNSEEN_ATOM


@pytest.mark.parametrize(("count", "origin"), [(5, Origin.ESTIMATED), (16, Origin.CALIBRATED)])
def test_a_thinly_measured_solvent_is_drawn_to_its_estimate(sample_snapshot, count, origin):
    records = sample_snapshot.records
    rows, toluene = records["measurements"], records.phases.index[records.phases.name == "toluene"][0]
    own = rows.index[rows.solvent_id == toluene]
    thin, none = (Predictor(core(records.replace(measurements=rows.drop(own[kept:])))) for kept in (count, 0))
    equation, estimate = (route(each, "toluene").legs[0].system.equation for each in (thin, none))
    assert (equation.origin, f"({count} solutes)" in equation.notes[0]) == (origin, True)

    solutes, true = sample.descriptors()[list("ESABVL")].to_numpy(), np.array([0, *sample.SOLVENTS["toluene"][1]])
    truth = replace(equation, coefficients=true).log_k(solutes)
    assert np.abs(equation.log_k(solutes) - truth).mean() < np.abs(estimate.log_k(solutes) - truth).mean()


def test_accuracy_and_coverage_on_the_validation_part_of_brown_2022(brown_records):
    """With the workbook alone, so with no log Kow. The descriptors' limits are 3 % above what that gives."""
    # The paper's validation rows include those that restate a descriptor.
    brown_records = brown_records.replace(measurements=brown_records["measurements"].assign(origin=""))
    records = brown_records.without(validation_solutes(brown_records), validation_solvents(brown_records))
    predictor = Predictor(core(records))
    sets, ratios = brown_records.descriptors, accuracy.workbook_ratios(brown_records)
    ratios = accuracy.ratio_misses(predictor, ratios[ratios.new_solute | ratios.new_solvent])
    misses = accuracy.descriptor_misses(predictor, sets[sets.split == "validate"]) | {
        "new solute": ratios[~ratios.new_solvent],
        "new solvent": ratios[~ratios.new_solute],
        "both": ratios[ratios.new_solute & ratios.new_solvent],
    }
    limits = {"E": 0.08, "S": 0.19, "A": 0.091, "B": 0.102, "L": 0.34}
    limits |= {"new solute": 0.3, "new solvent": 0.28, "both": 0.4}
    figures = {name: accuracy.summary(rows) for name, rows in misses.items()}
    assert {name: each["RMSE"] for name, each in figures.items() if each["RMSE"] > limits[name]} == {}
    assert {name: each["covered %"] for name, each in figures.items() if not 92 <= each["covered %"] <= 98} == {}
