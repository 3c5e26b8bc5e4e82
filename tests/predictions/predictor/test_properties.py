import numpy as np
import pandas as pd
import pytest

from predictions.predictor.predicted import PredictionError
from predictions.predictor.predictor import Predictor
from predictions.predictor.properties import predict_property, property_choices, property_neighbours, quantity
from predictions.predictor.question import Question
from predictions.predictor.tables import predict_table
from predictions.science.estimates import Basis, Level
from predictions.snapshots.snapshot import starter
from tests import sample
from tests.predictions import made_up
from tests.predictions.made_up import with_records

SOLID = "NC(=O)c1cccc2ccccc12"


@pytest.fixture(scope="module")
def predictor(studied):
    return Predictor(studied)


def ask(predictor, key, *texts, estimate=False):
    return predict_property(
        predictor, predictor.describe(quantity(predictor, key).find_all(predictor, texts), estimate), key
    )


@pytest.mark.parametrize("key", made_up.RULES)
def test_a_model_on_any_scale_is_accurate_and_its_intervals_hold(predictor, key):
    unseen = made_up.values(key)[1::2]
    answers = ask(predictor, key, *unseen.smiles)
    assert np.sqrt(np.mean((answers.values - unseen.value) ** 2)) < 0.25 * unseen.value.std()
    assert np.mean((answers.low < unseen.value) & (unseen.value < answers.high)) >= 0.88
    # No solubility is surer than laboratories are, and the made-up ones do not obey Henry's law.
    assert np.median(answers.errors) < (0.6 if key == "log_s" else 3 * made_up.RULES[key][1])


def test_a_measurement_comes_first_unless_the_models_alone_are_asked(predictor):
    smiles, value = made_up.values("tiny").iloc[20]
    answer = ask(predictor, "tiny", smiles)[0]
    assert (answer.measured, answer.basis, len(answer.measurement_ids)) == (value, Basis.MEASURED, 1)
    assert answer.value == pytest.approx(value, rel=0.01)
    assert answer.error == pytest.approx(0.1 * made_up.values("tiny").value[::2].std(), rel=0.25)
    assert ask(predictor, "tiny", smiles, estimate=True)[0].basis is Basis.ESTIMATED


def test_a_disagreement_is_shown_on_the_propertys_own_scale(studied):
    right, wrong = made_up.values("tiny").iloc[[21]], made_up.values("tiny").iloc[[23]]
    rows = pd.concat([right, wrong.assign(value=wrong.value + 4e-7)])
    answers = ask(with_records(studied, made_up.measured(studied.records, "tiny", rows)), "tiny", *rows.smiles)
    assert ["have not seen this compound" in answers[row].note for row in (0, 1)] == [False, True]
    assert "e-07" in answers[1].note


def test_what_training_lacks_is_never_in_domain(predictor):
    answers = ask(predictor, "mp", "CCCCCCCCC#N", "CCCC[Si](C)(C)C", "C" * 40, estimate=True)
    assert answers.levels[0] <= Level.BORDERLINE
    assert answers.levels[1:].tolist() == [Level.UNSEEN_ATOM, Level.EXTRAPOLATED]
    assert (answers.errors[1:] > 2 * answers.errors[0]).all()


def test_a_training_compounds_estimate_is_no_surer_than_a_new_ones(predictor):
    errors = ask(predictor, "mp", *made_up.values("mp").smiles, estimate=True).errors
    assert errors[::2].min() > 0.8 * errors[1::2].min()


def test_an_answer_does_not_depend_on_its_batch(predictor):
    smiles = made_up.values("mp").smiles.tolist()
    assert ask(predictor, "mp", *smiles, estimate=True).values[-1] == pytest.approx(
        ask(predictor, "mp", smiles[-1], estimate=True).values[0], abs=1e-6
    )


@pytest.mark.parametrize("key", ["log_s", "log_vp", "mp", "bp", "tiny", "plain"])
def test_a_salt_never_gets_its_parents_value(predictor, key):
    answers = ask(predictor, key, "CCCC(=O)[O-].[Na+]")
    assert np.isnan(answers.values[0])
    assert "ask for CCCC(=O)O" in answers.refusals[0]


def test_a_salt_partitions_as_its_neutral_form(predictor):
    salt, acid = ask(predictor, "log_kaw", "CCCC(=O)[O-].[Na+]", "CCCC(=O)O").values
    assert salt == acid


def test_solubility_names_its_state(predictor):
    answers = ask(predictor, "log_s", SOLID, "CCCCCCC")
    assert "Of the solid, not" in answers[0].note
    assert "Of the liquid." in answers[1].note


def test_a_subcooled_liquids_value_is_never_given_as_the_solids(sample_snapshot):
    solid = made_up.values("mp")[1::2].nlargest(1, "value")
    records = made_up.measured(sample_snapshot.records, "mp", solid)
    records = made_up.measured(records, "log_vp", solid.assign(value=-1.25), state="liquid")
    pressure = ask(with_records(sample_snapshot, records), "log_vp", *solid.smiles)[0]
    cost_of_melting = 0.0099 * (solid.value.item() - 25)
    assert (pressure.measured, pressure.basis) == (None, Basis.CALCULATED)
    assert pressure.value == pytest.approx(-1.25 - cost_of_melting, abs=0.4)
    assert "Of the solid" in pressure.note


@pytest.mark.parametrize(
    ("key", "solvent", "against"),
    [("log_kow", "wet 1-octanol", "water"), ("log_koa", "dry 1-octanol", "air"), ("log_kaw", "air", "water")],
)
def test_a_ratio_without_a_model_is_its_log_k(key, solvent, against):
    predictor = Predictor(starter())
    (route,) = predictor.routes([predictor.phase(solvent)], predictor.phase(against))
    expected = predictor.log_k(predictor.describe([predictor.compound("CCCCCO")]), route)[0]
    answer = ask(predictor, key, "CCCCCO")[0]
    assert (answer.value, answer.error) == (expected.value, expected.error)


def test_a_ratio_measured_the_other_way_round_changes_sign(predictor):
    ratios = sample.ratios()
    row = ratios[ratios.solvent == "water"].iloc[5]
    assert ask(predictor, "log_kaw", row.smiles)[0].measured == -row.log_k


def test_a_new_property_keeps_to_the_temperature_of_its_measurements(predictor):
    table = pd.DataFrame({"smiles": "CCCCCCCCCCCCO", "temperature": ["37 °C", "25 °C", ""]})
    answers = predict_table(predictor, table, Question(properties=("warm",)))
    assert answers.warm.notna().tolist() == [True, False, True]
    assert "At 310.15 K." in answers.note[2]
    assert "modelled at 310.15 K" in answers.error[1]


def test_too_few_values_answer_only_where_they_are(predictor):
    answers = ask(predictor, "scarce", made_up.values("warm").smiles[0], "CCCCCCCCCCCCO")
    assert answers[0].error > 0
    assert "model needs 10 compounds" in answers.refusals[1]
    assert [each.has_model for each in property_choices(predictor) if each.key in ("scarce", "tiny")] == [True, False]


def test_an_unknown_key_lists_the_choices(predictor):
    with pytest.raises(PredictionError, match=r"no property or study “kow”.*log_kow.*tiny.*plain"):
        ask(predictor, "kow", "CCO")


@pytest.mark.parametrize("key", ["log_s", "plain"])
def test_neighbours_are_training_compounds_nearest_first(predictor, key):
    (nearest,) = property_neighbours(predictor, key, ["CCCCCCCCCCCCBr"], 3)
    known = made_up.values("log_s")[::2].set_index("smiles").value
    assert {each.form for each in nearest} <= set(known.index)
    assert nearest[0].similarity >= nearest[2].similarity > 0.4


def test_a_study_answers_only_inside_its_subset(predictor):
    answers = ask(predictor, "chains", "CCCCCCCCCCCCO", "Cc1ccccc1Cl")
    assert answers[0].basis is Basis.ESTIMATED
    assert "covers only structures that match [CH2][CH2][CH2]" in answers.refusals[1]


def test_a_weak_model_says_so(predictor):
    notes = [ask(predictor, key, "CCCCCCCCCCCCO")[0].note for key in ("weak", "plain")]
    assert ["model is weak" in note for note in notes] == [True, False]


def test_a_consensus_is_the_mean_of_its_members(predictor):
    plain, tree, both = (ask(predictor, key, "CCCCCCCCCCCCO")[0].value for key in ("plain", "tree", "both"))
    assert both == pytest.approx((plain + tree) / 2)


def test_a_study_of_one_solute_is_asked_about_liquids(predictor):
    nonyl = "CCCCCCCCC[n+]1ccccc1"
    texts = ["liquid 3", nonyl, f"{made_up.ANION}.{nonyl}", f"{nonyl}.[Cl-]", "CCO", "[Cl-]"]
    answers = predict_table(predictor, pd.DataFrame({"smiles": texts}), Question(properties=("in_liquids",)))
    assert answers.in_liquids_basis[:3].tolist() == ["measured", "estimated", "estimated"]
    assert answers.in_liquids[:3].tolist() == pytest.approx([0.8, 1.4, 1.4], abs=0.15)
    assert answers.error[3:].str.contains("ionic liquids of").all()


@pytest.mark.parametrize("key", ["mp", "log_s", "log_kow", "both", "in_liquids"])
def test_no_compounds_give_no_answers(predictor, key):
    assert len(ask(predictor, key).values) == 0
