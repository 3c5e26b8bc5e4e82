"""The fits here are to made-up values that follow Hammett's and Taft's rules."""

from itertools import combinations, combinations_with_replacement, product

import numpy as np
import pytest
from rdkit import Chem

from predictions.science.estimates import Level
from predictions.science.estimator import TooFewRows
from predictions.science.pka.fitting import fit_pka
from predictions.science.pka.folds import scaffold_folds
from predictions.science.pka.hueckel import pi_electrons
from predictions.science.pka.kinds import IS_ACID
from predictions.science.pka.ladders import MOST_CHARGE, STEPS, assign_steps
from predictions.science.pka.microstates import solve_steps
from predictions.science.pka.model import PkaModel, typical_ladders
from predictions.science.pka.molecules import Molecules
from predictions.science.pka.sites import read_sites
from predictions.snapshots import artefacts
from predictions.snapshots.parts import MemoryStore

GLYCINE, LYSINE, HEXANE = "NCC(=O)O", "NCCCCC(N)C(=O)O", "CCCCCC"
CATION, NEUTRAL = MOST_CHARGE - 1, MOST_CHARGE
"""The columns of the steps +1/0 and 0/-1."""
SIGMAS = {"[H]": 0.0, "C": -0.07, "CC": -0.07, "OC": 0.12, "F": 0.34, "Cl": 0.37, "Br": 0.39, "C#N": 0.56}
SERIES = [
    ("OC(=O)c1cc({})cc({})c1", 0, 4.2, 1.0),
    ("Oc1cc({})cc({})c1", 0, 10.0, 2.2),
    ("Nc1cc({})cc({})c1", 1, 4.6, 2.9),
    ("n1cc({})cc({})c1", 1, 5.2, 5.0),
]
AWKWARD = [
    "N",
    "[He]",
    "[H][H]",
    "CC[Sn](CC)(CC)O",
    "O=C(O)c1ccc([Hg]Cl)cc1",
    "C[N+](C)(C)CC(=O)[O-]",
    "N" + "C(CCCCN)C(=O)NC(CC(=O)O)C(=O)N" * 15 + "CC(=O)O",
    "C" + "C(C(=O)O)C" * 30,
    "N" + "CCN" * 30,
]


@pytest.fixture(scope="module")
def measurements():
    rows = [
        (Chem.CanonSmiles(frame.format(a, b)), charge, charge == 0, parent - rho * (SIGMAS[a] + SIGMAS[b]))
        for (frame, charge, parent, rho), (a, b) in product(SERIES, combinations_with_replacement(SIGMAS, 2))
    ]
    forms, *columns = zip(*rows, strict=True)
    return list(forms), *map(np.array, columns)


@pytest.fixture(scope="module")
def fit(measurements):
    return fit_pka(*measurements)


@pytest.fixture(params=["model", "typical"])
def ladders_of(request, fit):
    return fit.model.ladders if request.param == "model" else typical_ladders


def steps_of(form, pkas, couplings):
    (steps,) = solve_steps(read_sites([form]), np.array(pkas, dtype=float), np.array(couplings, dtype=float))
    return steps


def test_two_independent_equal_sites_differ_by_the_statistical_factor():
    assert steps_of("O=C(O)CCCCC(=O)O", [5, 5], [0]).values[0] == pytest.approx(5 + np.log10([0.5, 2]))


def test_steps_and_zwitterions_agree_with_a_sum_over_microstates():
    pkas, couplings, is_acid = [4.1, 10.2, 7.6], [0.5, 2.0, 0.7], IS_ACID[read_sites([LYSINE]).kinds]
    totals, uncharged = np.zeros(4), 0.0
    for protons in product((0, 1), repeat=3):
        charges = np.array(protons) - is_acid
        weight = 10 ** (np.dot(protons, pkas) - np.dot(couplings, [a * b for a, b in combinations(charges, 2)]))
        totals[sum(protons)] += weight
        uncharged += weight * (not charges.any())
    steps = steps_of(LYSINE, pkas, couplings)
    assert steps.values[0] == pytest.approx(np.diff(np.log10(totals))[::-1])
    assert steps.charges.tolist() == [[2, 1, 0]]
    assert steps.zwitterion[0] == pytest.approx(np.log10(totals[1] / uncharged - 1))


def test_slopes_agree_with_finite_differences():
    point = np.array([6.0, 7.0, 6.5, 0.5, 1.0, 0.7])
    steps = steps_of(LYSINE, point[:3], point[3:])
    moved = np.array([steps_of(LYSINE, *np.split(point + nudge, 2)).values[0] for nudge in 1e-6 * np.eye(6)])
    slopes = np.hstack([steps.by_site[0], steps.by_pair[0]])
    assert pytest.approx(slopes, abs=1e-4) == (moved - steps.values).T / 1e-6


def test_an_amino_group_gives_pi_electrons_to_the_ortho_and_para_atoms():
    pi = pi_electrons(Molecules.of([Chem.MolFromSmiles("Nc1ccccc1")]), np.array([0]), np.array([0]))
    nitrogen, _, ortho, meta, para, *_ = pi.charges[0]
    assert nitrogen > 0 > para
    assert max(ortho, para) < meta
    assert pi.charges.sum() == pytest.approx(0, abs=0.01)
    assert pi.responses.sum() == pytest.approx(0, abs=0.01)


def test_glycine_is_a_zwitterion_and_imidazole_is_not():
    ladders = typical_ladders([GLYCINE, "c1c[nH]cn1", HEXANE])
    assert ladders.most_acidic().tolist() == [CATION, NEUTRAL, -1]
    assert ladders.most_basic().tolist() == [NEUTRAL, CATION, -1]
    assert ladders.zwitterion[0] > 3
    assert np.isneginf(ladders.zwitterion[1:]).all()


@pytest.mark.parametrize("form", ["O=[N+]([O-])NC1=NCCN1C", "CN=C(NC)NC#N"])
def test_a_nitro_or_cyanoguanidine_is_uncharged_in_neutral_water(form):
    as_base, as_acid = typical_ladders([form]).values[0, NEUTRAL - 1 : NEUTRAL + 1]
    assert as_base < 3 < 11 < as_acid


def test_only_acids_across_a_double_bond_need_their_geometry():
    forms = ["O=C(O)C=CC(=O)O", "O=C(O)CCC(=O)O", "O=C(O)c1ccccc1C(=O)O"]
    assert read_sites(forms).need_geometry.tolist() == [True] * 2 + [False] * 4


def test_one_charge_holds_back_the_next():
    salicylic, phosphonic = typical_ladders(["O=C(O)c1ccccc1O", "CP(=O)(O)O"]).values[:, NEUTRAL : NEUTRAL + 2]
    assert salicylic[0] < 4.5 < 9.5 < salicylic[1]
    assert phosphonic == pytest.approx([2.2, 7.2], abs=0.8)


def test_a_measurement_goes_by_its_charge_or_else_to_the_nearest_step_of_its_kind():
    ladders, nan = typical_ladders([LYSINE, HEXANE]), np.nan
    rows = [(0, 2.0, True, 0), (0, 9.0, True, nan), (0, 12.0, False, nan), (1, 5.0, True, nan), (0, 5.0, True, -9)]
    columns = assign_steps(ladders, *map(np.array, zip(*rows, strict=True)))
    assert columns.tolist() == [NEUTRAL, CATION - 1, NEUTRAL, -1, -1]


def test_no_forms_give_no_ladders(ladders_of):
    assert ladders_of([]).values.shape == (0, STEPS)
    assert len(ladders_of([]).most_basic()) == 0
    assert np.isnan(ladders_of([HEXANE]).values).all()


def test_any_form_gets_an_ascending_ladder_about_charge_zero(ladders_of):
    ladders = ladders_of(AWKWARD)
    present = np.isfinite(ladders.values)
    assert (present == (ladders.kinds >= 0)).all()
    assert (ladders.errors[present] > 0).all()
    assert not (np.diff(ladders.values) < 0).any()
    for side in (present[:, NEUTRAL:], present[:, CATION::-1]):
        assert (np.diff(side.astype(int)) <= 0).all()
    assert ladders.levels[4, NEUTRAL] == Level.UNSEEN_ATOM
    assert (ladders.levels[-3:][present[-3:]] >= Level.EXTRAPOLATED).all()


def test_an_answer_does_not_depend_on_its_batch(ladders_of, measurements):
    forms = [*AWKWARD[:6], GLYCINE, "NCCCN", "c1cnccn1", *measurements[0][::20]]
    together = ladders_of(forms)
    for row, form in enumerate(forms):
        alone = ladders_of([form])
        np.testing.assert_allclose(alone.values[0], together.values[row], atol=1e-9)
        np.testing.assert_allclose(alone.errors[0], together.errors[row], atol=1e-6)
        assert (alone.kinds[0] == together.kinds[row]).all()


def test_substituent_effects_are_learnt(fit):
    assert fit.figures["n_train"] == 144
    assert fit.figures["rmse_cv"] < 0.3
    assert 0.9 <= fit.figures["coverage_cv"] <= 0.98


def test_a_training_compound_gets_the_answer_of_a_fit_that_has_not_seen_it(fit, measurements):
    model = fit.model
    assert np.nanmax(model.ladders(model.forms).values, axis=1) == pytest.approx(model.left_out)

    forms, charges, are_acid, values = measurements
    misprinted = fit_pka(forms, charges, are_acid, values + 6 * (np.arange(len(values)) == 0))
    np.testing.assert_array_equal(misprinted.model.ladders(forms[:1]).values, model.ladders(forms[:1]).values)
    assert misprinted.figures["mae_cv"] < fit.figures["mae_cv"] + 0.1


def test_a_kind_with_no_measurements_keeps_its_typical_value(fit):
    ladders = fit.model.ladders(["CS(=O)(=O)O"])
    assert ladders.values[0, NEUTRAL] == typical_ladders(["CS(=O)(=O)O"]).values[0, NEUTRAL]
    assert ladders.levels[0, NEUTRAL] >= Level.OUT_OF_DOMAIN


def test_neither_the_order_of_the_rows_nor_unknown_charges_change_the_fit(fit, measurements):
    forms, charges, are_acid, values = (column[::-1] for column in measurements)
    again = fit_pka(forms, np.full(len(charges), np.nan), are_acid, values)
    np.testing.assert_array_equal(again.model.probe(), fit.model.probe())


@pytest.mark.parametrize("forms", [[], [HEXANE] * 200, ["CC(=O)O"] * 200])
def test_too_few_usable_values_give_no_model(forms):
    with pytest.raises(TooFewRows, match="100 measured values"):
        fit_pka(forms, np.zeros(len(forms)), np.ones(len(forms), bool), np.full(len(forms), 4.8))


def test_a_stored_model_answers_the_same(fit):
    store = MemoryStore()
    loaded = artefacts.load(PkaModel, artefacts.save(fit.model, store)[0], store)
    np.testing.assert_array_equal(loaded.probe(), fit.model.probe())


def test_neighbours_are_the_most_alike_training_compounds(fit):
    (found,) = fit.model.neighbours(["Oc1cccc(Cl)c1"], 2)
    assert (found[0].form, found[0].similarity) == ("Oc1cccc(Cl)c1", 1)
    assert found[1].similarity < 1
    assert fit.model.neighbours([], 2) == []


def test_a_scaffold_stays_in_one_fold_unless_it_is_common():
    folds = scaffold_folds(["Cc1ccncc1", "Oc1cccnc1", *("C" * length + "N" for length in range(1, 119))], 5)
    assert folds[0] == folds[1]
    assert np.bincount(folds).tolist() == [24] * 5
