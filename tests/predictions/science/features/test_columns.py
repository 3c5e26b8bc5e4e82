import numpy as np

from predictions.science.features.columns import elected, informative, votes


def test_constant_nearly_constant_gappy_and_collinear_columns_go():
    a, b = np.random.default_rng(0).normal(size=(2, 40))
    rounding = 0.1 + 1e-17 * (a > 0) + 1e-16 * a
    columns = [np.ones(40), a, 1 - 2 * a, np.eye(40)[0], np.where(a > 1, np.nan, b), b, b * 1e40, rounding]
    assert list(informative(np.column_stack(columns))) == [1, 5]


def test_a_pin_outlasts_its_twin_and_may_be_rare():
    a = np.random.default_rng(0).normal(size=40)
    assert list(informative(np.column_stack([a, -a, np.eye(40)[0], np.ones(40)]), pinned=[1, 2, 3])) == [1, 2]


def test_removal_in_blocks_equals_the_plain_loop():
    random = np.random.default_rng(0)
    x = random.normal(size=(30, 200))[:, random.integers(200, size=600)] + 0.1 * random.normal(size=(30, 600))
    correlation, kept = np.abs(np.corrcoef(x.T)), []
    for column in range(600):
        if (correlation[column, kept] < 0.99).all():
            kept.append(column)
    assert list(informative(x)) == kept


def test_folds_agree_on_real_descriptors_and_pins_draw_no_votes():
    random = np.random.default_rng(0)
    x = random.normal(size=(80, 100))
    y = x[:, [5, 50, 70]] @ [2, 1, -1] + 0.3 * random.normal(size=80)
    assert list(elected(votes(x, y, [], 3), [])) == [5, 50, 70]
    assert votes(x, y, [5], 2)[[5, 50, 70]].tolist() == [0, 5, 5]


def test_without_a_majority_the_leader_or_the_pins_remain():
    assert list(elected(np.array([1, 2, 0, 2]), [])) == [1]
    assert list(elected(np.array([1, 2, 0, 2]), [2])) == [2]
