import numpy as np

from predictions.science.brown2022.splits import assign_sides, folds_by_rank_sum, is_modelled

TINS = ["C[Sn](C)(C)C", "CC[Sn](C)(C)C", "C[Sn](C)(C)c1ccccc1"]


def test_inorganic_structures_are_not_modelled():
    kept = ["C", "C=O", "ClC(Cl)(Cl)Cl", "C[Si](C)(C)C"]
    dropped = ["O", "O=C=O", "N#CCl", "FS(F)(F)(F)(F)F", "OB(O)c1ccccc1"]
    assert is_modelled(kept + dropped).tolist() == [True] * 4 + [False] * 5


def test_a_metal_needs_three_compounds_with_two_kinds_of_carbon():
    assert is_modelled([*TINS, "C[Sn](C)(C)Cl", "C[SnH](C)C"]).tolist() == [True] * 3 + [False] * 2
    assert not is_modelled(TINS[1:]).any()
    assert not is_modelled([*TINS[:2], "CCC[Sn](C)(C)C"]).any()


def test_the_filter_keeps_the_papers_4974_solutes(brown_records):
    sets = brown_records.descriptors
    modelled = is_modelled(sets.form.tolist())
    assert modelled[sets.split != ""].sum() == 4974
    # Of the 33 that the paper leaves out, none of its stated rules excludes the dye Sudan I.
    assert sets.form[modelled & (sets.split == "")].tolist() == ["Oc1ccc2ccccc2c1N=Nc1ccccc1"]


def test_given_sides_stay_and_a_new_atom_type_goes_to_training_before_validation():
    types, given = [[1], [2], [2], [2], [1], [1]], ["", "", "", "", "validate", "train"]
    assert assign_sides(list("abcdef"), given, types, [0] * 6).tolist() == [False, False, False, True, True, False]


def test_newcomers_move_nobody_and_a_third_is_held_out():
    rng = np.random.default_rng(0)
    forms, types = [f"C{n}" for n in range(900)], rng.integers(40, size=(900, 3)).tolist()
    early, late = (assign_sides(forms[:n], [""] * n, types[:n], [1 / 3] * n) for n in (500, 900))
    assert (late[:500] == early).all()
    assert 0.28 < late.mean() < 0.39


def test_folds_are_even_and_each_gets_some_of_the_rare_non_zeros():
    values = np.random.default_rng(0).permutation(np.r_[np.zeros(90), np.arange(1, 11)])
    folds = folds_by_rank_sum(np.column_stack([values, values**2]))
    assert np.bincount(folds).tolist() == [10] * 10
    assert sorted(folds[values > 0]) == list(range(10))
