import numpy as np

from predictions.science.validation.splits import at_random, by_rank, by_skeleton, rank_folds


def test_three_to_one_takes_every_fourth_from_the_top():
    values = np.array([3, 8, 1, 6, 9, 2, 7, 5, 4])
    assert sorted(values[by_rank(values, 0.25)]) == [2, 6]
    assert by_rank(np.arange(121), 0.25).sum() == 30


def test_a_fold_is_every_tenth_in_rising_order():
    values = np.random.default_rng(0).permutation(57)
    assert list(rank_folds(values, 10)) == list(values % 10)
    assert list(rank_folds(values, 0)) == list(values)


def test_a_random_split_has_its_share_and_follows_its_seed():
    assert at_random(50, 0.2, seed=1).sum() == 10
    assert (at_random(50, 0.2, seed=1) == at_random(50, 0.2, seed=1)).all()
    assert (at_random(50, 0.2, seed=1) != at_random(50, 0.2, seed=2)).any()


def test_a_skeleton_keeps_its_side_whatever_else_is_present():
    forms = ["C" * carbons + group for carbons in range(1, 41) for group in ("O", "N", "Cl", "Br", "S")]
    held = by_skeleton(forms, 0.2)
    assert 25 <= held.sum() <= 55
    assert list(by_skeleton(forms[::3], 0.2)) == list(held[::3])
    assert all(len(set(by_skeleton(["Cl/C=C/Cl", r"Cl/C=C\Cl", "ClC=CCl"], 0.5, seed))) == 1 for seed in range(10))
