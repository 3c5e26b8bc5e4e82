import numpy as np
import pytest

from predictions.science.gp.solvents import Liquids, Prior, SolventProcess, reduce_measurements

# Made-up liquids: E, S, A, B, V, L.
ALKANE, ETHER, ALCOHOL = [0, 0, 0, 0, 1.0, 2.8], [0.04, 0.25, 0, 0.45, 0.9, 2.5], [0.23, 0.42, 0.37, 0.48, 0.7, 2.6]
AROMATIC = [0.6, 0.5, 0, 0.14, 0.9, 3.3]
TRUE = np.array(
    [[0, 0, 0, 0.5, 0.85, 0.1], [1, 3, 0, 1, 0.7, 0], [0.9, 3.7, 1, 0.7, 0.7, -0.2], [1.2, 0.6, 0, 1, 0.75, -0.2]]
)


def liquids(*descriptors):
    return Liquids(np.array(descriptors, dtype=float), np.zeros((len(descriptors), 1)))


def fitted(counts):
    random = np.random.default_rng(0)
    factors = [np.column_stack([random.uniform(0, (1.5, 0.7, 1, 2, 8), (n, 5)), np.ones(n)]) for n in counts]
    reduced = [reduce_measurements(each, each @ true) for each, true in zip(factors, TRUE, strict=True)]
    return SolventProcess(
        Prior(), liquids(ALKANE, ETHER, ALCOHOL, AROMATIC), *map(np.array, zip(*reduced, strict=True))
    )


def test_many_measurements_decide_and_two_only_narrow_the_estimate():
    found = [fitted([100, 100, count, 100]).predict(liquids(ALCOHOL), np.array([2])) for count in (0, 2, 2000)]
    assert found[2][0][0] == pytest.approx(TRUE[2], abs=0.02)
    none, two, many = (np.trace(covariance[0]) for _, covariance in found)
    assert none > two > 100 * many


def test_leaving_a_solvent_out_equals_a_fit_without_its_measurements():
    parameters, covariance = fitted([30, 30, 30, 30]).left_out()
    expected, spread = fitted([30, 30, 30, 0]).predict(liquids(AROMATIC))
    assert parameters[3] == pytest.approx(expected[0], abs=1e-7)
    assert covariance[3] == pytest.approx(spread[0], abs=1e-7)


def test_the_quick_mean_is_the_full_one():
    process, new = fitted([30, 3, 30, 30]), liquids([0.3, 0.7, 0.1, 0.5, 0.8, 3], ETHER)
    assert process.mean(new) == pytest.approx(process.predict(new)[0])


def test_parameters_fall_to_exact_zeros_without_a_cliff():
    path = fitted([30] * 4).mean(liquids(*np.linspace(ALKANE, ALCOHOL, 1000)))
    assert path[0, :3].tolist() == [0, 0, 0]
    assert np.abs(np.diff(path, axis=0)).max() < 0.03
