from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from rdkit import Chem

from curation.chemistry.structures import standardise
from curation.domain.abraham import DESCRIPTORS
from curation.domain.phases import AIR
from curation.domain.records import Records
from predictions.methods import systems
from predictions.methods.brown2022 import Brown2022, names, training
from predictions.methods.brown2022.solvents import ExpandedSystems, own_solvent_ratios
from predictions.methods.brown2022.starter import starter_of
from predictions.methods.method import DescriptorTable
from predictions.predictor.predictor import Predictor
from predictions.science.brown2022.model import FragmentModel, VolumeScaling
from predictions.science.brown2022.splits import TrainValidationSplit
from predictions.science.estimates import Estimates, Level
from predictions.science.lfer.correlations import PARAMETERS, PUBLISHED
from predictions.science.lfer.cycles import Leg, System
from predictions.science.lfer.equations import MODELLED, Equation, Origin
from predictions.snapshots.building import build
from predictions.snapshots.parts import MemoryStore
from predictions.snapshots.snapshot import STARTER_FILE, starter
from tests import sample

COLUMNS = list(DESCRIPTORS)


@pytest.fixture(scope="module")
def records():
    """The made-up solutes, all melting at −50 °C. Every fifth is a solvent with a published equation."""
    table = sample.descriptors()
    forms, ids = [standardise(smiles).form for smiles in table.smiles], np.arange(len(table)) + 1
    solvents = ids[::5]
    parameters = PUBLISHED.parameters(table[COLUMNS].to_numpy()[::5])
    return Records.of(
        solutes=pd.DataFrame({"id": ids, "smiles": table.smiles, "form": forms}),
        descriptor_sets=table[COLUMNS].assign(id=ids, solute_id=ids, preferred=True),
        solvents=pd.DataFrame(
            {"id": [*solvents, 999], "compound_id": [*solvents, 0], "kind": ["liquid"] * len(solvents) + ["air"]}
        ),
        systems=pd.DataFrame(parameters, columns=list(PARAMETERS)).assign(
            id=solvents, solvent_id=solvents, against_id=999, form="SABVL", rmse=0.1, temperature=298.15
        ),
        measurements=pd.concat(
            pd.DataFrame({"id": ids, "solute_id": ids, "property": key, "value": value, "temperature": 298.15})
            for key, value in (("mp", np.where(ids == 2, 80, -50)), ("bp", 150))
        ),
    )


@pytest.fixture(scope="module")
def train():
    store, outcomes = MemoryStore(), {}

    def train(records, scaling=VolumeScaling.NONE):
        return build(records, [*systems.recipes(records), *training.recipes(records, scaling)], store, outcomes)

    return train


@pytest.fixture(scope="module")
def snapshot(records, train):
    return train(records)


def refitted(before, after):
    return {name for name, entry in after.manifest.models.items() if entry.key != before.manifest.models[name].key}


def edited(records, solute_id, **values):
    sets = records["descriptor_sets"].copy()
    sets.loc[sets.solute_id == solute_id, list(values)] = list(values.values())
    return records.replace(descriptor_sets=sets)


def described(forms, values, levels=0, error=0.1, measured=False):
    values = np.array(values, dtype=float)
    covariance = np.tile(np.diag([error**2] * 4 + [0, error**2]), (len(values), 1, 1))
    is_measured = np.full(values.shape, measured) | (np.array(DESCRIPTORS) == "V")
    return DescriptorTable(
        forms, Estimates(values, covariance, np.full(values.shape, levels, dtype=np.int8)), is_measured
    )


def test_all_eleven_models_learn_additive_values(snapshot, records):
    assert all(name in snapshot for name in names.ESTIMATING)
    sets = records.descriptors
    sets = sets[snapshot.model(names.SIDES, TrainValidationSplit).of(sets.form)]
    misses = Brown2022(snapshot).descriptors(sets.form.tolist()).values - sets[list(MODELLED)].to_numpy()
    assert (np.sqrt(np.mean(misses**2, axis=0)) < 0.3 * sets[list(MODELLED)].std()).all()


def test_alkanes_stay_at_zero_and_an_unseen_element_or_an_inorganic_is_flagged(snapshot):
    found = Brown2022(snapshot).descriptors(["CCCCCCCCCCCC", "CCCCI", "[H][H]", "ClCl"])
    assert found.values[0, :4].tolist() == [0, 0, 0, 0]
    assert (found.levels[0, :4] == Level.NO_FRAGMENTS).all()
    assert (found.levels[1:] == Level.UNSEEN_ATOM).all()
    assert (found.errors[1] > found.errors[0]).all()


def test_the_error_keeps_growing_with_the_extrapolation(snapshot):
    found = Brown2022(snapshot).descriptors(["C" + "C(O)" * n + "C" for n in (20, 80)])
    assert found.errors[1, 4] > 2 * found.errors[0, 4]


def test_a_negative_estimate_is_lifted_to_its_bound_and_keeps_its_error(snapshot):
    model = snapshot.model(names.DESCRIPTOR_MODELS["B"], FragmentModel)
    turned = replace(model, fragments=tuple(replace(each, coefficient=-1.0) for each in model.fragments))
    plain, bounded = (each.assess(["C"], model.domain.counts[:1], np.array([False])) for each in (model, turned))
    assert (bounded.values.item(), bounded.levels.item()) == (0, Level.AT_BOUND)
    assert bounded.errors == plain.errors


def test_one_changed_value_refits_only_what_reads_it(snapshot, records, train):
    assert refitted(snapshot, train(edited(records, 2, S=0.9))) == {names.DESCRIPTOR_MODELS["S"]}
    of_a_liquid = {names.DESCRIPTOR_MODELS["S"], names.EXPANDED, *names.PARAMETER_MODELS.values()}
    assert refitted(snapshot, train(edited(records, 3, S=0.9))) == of_a_liquid


def test_a_validation_value_moves_the_errors_and_nothing_else(snapshot, records, train):
    sets, name = records.descriptors, names.DESCRIPTOR_MODELS["L"]
    held_out = sets.solute_id[snapshot.model(names.SIDES, TrainValidationSplit).of(sets.form)].iloc[-1]
    before, after = (each.model(name, FragmentModel) for each in (snapshot, train(edited(records, held_out, L=40.0))))
    assert after.fragments == before.fragments
    assert after.errors.max() > before.errors.max()


def test_imported_sides_are_kept_unless_they_leave_nothing_to_validate_on(records):
    def held_out(splits):
        marked = records.replace(descriptor_sets=records["descriptor_sets"].assign(split=splits))
        return (
            build(marked, training.recipes(marked)[:2])
            .model(names.SIDES, TrainValidationSplit)
            .of(records.descriptors.form)
        )

    even = records["descriptor_sets"].id.to_numpy() % 2 == 0
    assert (held_out(np.where(even, "validate", "train")) == even).all()
    assert 0.2 < held_out("train").mean() < 0.45


@pytest.mark.parametrize("count", [0, 150])
def test_a_small_site_goes_without(records, train, count):
    sets = records["descriptor_sets"][:count]
    assert not Brown2022.is_in(train(records.replace(descriptor_sets=sets)))


@pytest.mark.parametrize("scaling", VolumeScaling)
def test_an_explanation_sums_to_the_estimate_and_marks_the_matched_atoms(records, train, scaling):
    method, form = Brown2022(train(records, scaling)), "OCc1ccccc1CC#N"
    values = np.r_[method.descriptors([form]).values[0], method.parameters([form]).values[0]]
    explanation = method.explain(form)
    sums = [sum(each.contribution for each in explanation[name]) for name in (*MODELLED, *PARAMETERS)]
    assert sums == pytest.approx(values)
    for each in (each for parts in explanation.values() for each in parts if each.smarts):
        matches = Chem.MolFromSmiles(form).GetSubstructMatches(Chem.MolFromSmarts(each.smarts))
        assert (len(matches), {atom for match in matches for atom in match}) == (each.count, set(each.atoms))


def test_neighbours_are_training_structures_nearest_first(snapshot):
    (found,) = Brown2022(snapshot).neighbours(["CCCCCCCCCCCCO"], 3)
    assert found[0].form.strip("C") == "O"
    assert found[0].similarity >= found[1].similarity >= found[2].similarity
    assert not snapshot.model(names.SIDES, TrainValidationSplit).of(each.form for each in found).any()


def test_the_expanded_table_holds_estimates_for_liquids_with_no_equation(snapshot, records):
    expanded = snapshot.model(names.EXPANDED, ExpandedSystems).systems
    assert {(each.against, each.equation.origin, each.equation.level) for each in expanded} == {(AIR, "estimated", 0)}
    solid = records.neutral_solutes.form[2]
    assert not {each.solvent for each in expanded} & {solid, *records.phases.form}


def test_the_decision_tree(snapshot):
    method, hexanol = Brown2022(snapshot), [[0.21, 0.42, 0.37, 0.48, 1.0127, 3.61]]
    known = Equation(np.ones(7), np.zeros((7, 7)), 0.1, Origin.CALIBRATED)
    (by_fragments,) = method.by_fragments(["CCCCCCO"])
    by_correlations = method.correlations.parameters(np.array(hexanol))[0]

    def chosen(calibrated=None, **how):
        return method.solvents(described(["CCCCCCO"], hexanol, **how), [calibrated])[0].coefficients[1:]

    assert by_fragments.level < 3
    assert chosen(known, levels=3) == pytest.approx(1)
    assert chosen(measured=True) == pytest.approx(by_correlations)
    assert chosen(levels=by_fragments.level) == pytest.approx(by_correlations)
    assert chosen(levels=by_fragments.level + 1) == pytest.approx(by_fragments.coefficients[1:])


def test_errors_add_without_covariance(snapshot):
    covariance = np.full((7, 7), 0.0001)
    equation = Equation(np.array([0, 1, 2, 0, 0.5, 1, 0]), covariance, 0.2, Origin.CALIBRATED)
    solutes = described(["C"], [[0, 1, 1, 1, 1, 2]], levels=1)
    found = Brown2022(snapshot).log_k([Leg(System("C", AIR, equation))], solutes)
    assert (found.values.item(), found.levels.item()) == (5.5, 1)
    assert found.covariance.item() == pytest.approx(6 * 0.1**2 + 0.2**2 + 9 * 0.0001)


def test_a_liquid_as_its_own_solvent():
    records = Records.of(
        solutes=pd.DataFrame({"id": [1], "form": "c1ccccc1", "cas": "71-43-2"}),
        descriptor_sets=pd.DataFrame([[0.61, 0.52, 0, 0.14, 0.7164, 2.786]], columns=COLUMNS).assign(
            solute_id=1, preferred=True
        ),
        measurements=pd.DataFrame({"property": ["mp", "log_vp", "log_s"], "value": [5.5, 4.104, -1.64]}).assign(
            solute_id=1, temperature=298.15
        ),
    )
    assert own_solvent_ratios(records).value.tolist() == pytest.approx([3.34, 2.69], abs=0.01)


@pytest.mark.parametrize("shipped", [True, False])
def test_the_starter_holds_no_records_of_others(snapshot, shipped):
    found = starter() if shipped else starter_of(snapshot)
    assert set(found.manifest.models) == {*names.ESTIMATING, systems.SYSTEMS.name}
    assert all(found.records[name].empty for name in ("descriptor_sets", "measurements", "citations"))
    assert set(found.records["systems"].source) <= {"builtin"}
    assert set(found.records["solutes"].id) <= set(found.records["solvents"].compound_id)
    for system in found.model(systems.SYSTEMS.name, systems.Systems).systems:
        assert system.equation.origin is Origin.CALIBRATED or system.record_id in found.records["systems"].id.array


def test_the_shipped_starter_is_small_and_of_this_revision():
    assert STARTER_FILE.stat().st_size < 5e6
    assert {starter().manifest.models[name].settings["revision"] for name in names.ESTIMATING} == {training.REVISION}


def test_the_starter_answers_for_any_pair_and_says_so():
    predictor = Predictor(starter())
    solutes = predictor.describe([predictor.compound("Cc1ccccc1")])
    solvents = [predictor.phase(text) for text in ("hexadecane", "CCCCCCC(C)C#N", "c1ccc2cc3ccccc3cc2c1")]
    routes = predictor.routes(solvents, predictor.phase("air"))
    calibrated, estimated, solid = (predictor.log_k(solutes, route)[0] for route in routes)
    assert "starter" in predictor.notes[0]
    assert calibrated.low < 3.325 < calibrated.high  # toluene's L
    assert calibrated.error < estimated.error < solid.error
    assert "not a liquid" in routes[2].notes[-1]
