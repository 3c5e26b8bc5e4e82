import itertools

import numpy as np
import pytest

from curation.domain.phases import AIR
from predictions.science.lfer.cycles import PhaseTree, System, net_coefficients
from predictions.science.lfer.equations import Equation, Origin


def system(solvent, against, coefficients):
    return System(solvent, against, Equation(np.zeros(7) + coefficients, np.zeros((7, 7)), 0.1, Origin.LITERATURE))


def test_a_ratio_against_water_is_the_difference_of_two_against_air():
    tree = PhaseTree([system("toluene", AIR, 3), system(AIR, "water", -1)])
    assert net_coefficients(tree.path("toluene", "water")) == pytest.approx([2] * 7)
    assert net_coefficients(tree.path("water", "toluene")) == pytest.approx([-2] * 7)


def test_an_equation_that_both_phases_rest_on_drops_out():
    lipid = system("lipid", "water", 5)
    tree = PhaseTree([system("water", AIR, 1), lipid])
    assert [leg.system for leg in tree.path("lipid", "water")] == [lipid]


def test_the_preferred_equation_wins_and_unjoined_phases_have_no_path():
    tree = PhaseTree([system("a", AIR, 1), system("a", AIR, 9), system("b", "c", 2)])
    assert net_coefficients(tree.path("a", AIR))[0] == 1
    assert net_coefficients(tree.path("c", "b"))[0] == -2
    assert tree.path("a", "b") is None
    assert tree.path("a", "unknown") is None


@pytest.mark.parametrize("seed", range(10))
def test_every_cycle_closes_even_when_the_equations_contradict_each_other(seed):
    rng, phases = np.random.default_rng(seed), [AIR, *"abcde"]
    pairs = rng.permutation(list(itertools.permutations(phases, 2)))
    tree = PhaseTree(system(*map(str, pair), rng.normal(size=7)) for pair in pairs)
    for one, two, three in itertools.combinations(phases, 3):
        around = (*tree.path(one, two), *tree.path(two, three), *tree.path(three, one))
        assert net_coefficients(around) == pytest.approx(np.zeros(7))
