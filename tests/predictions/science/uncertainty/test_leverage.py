import numpy as np
import pytest

from predictions.science.estimates import Level
from predictions.science.uncertainty.leverage import Leverage

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(93, 3)) * [1, 100, 0.01] + 7


def test_it_is_the_textbook_formula():
    design, new = np.column_stack([np.ones(93), X]), np.column_stack([np.ones(5), 2 * X[:5]])
    assert Leverage.of(X)(new[:, 1:]) == pytest.approx(np.diag(new @ np.linalg.inv(design.T @ design) @ new.T))


def test_the_warning_leverage_is_that_of_the_soil_paper():
    assert round(Leverage.of(X).warning, 2) == 0.13


def test_levels_rise_away_from_the_centre():
    steps = X.mean(axis=0) + np.outer([0, 2.7, 5, 20], [1, 0, 0]) * X.std(axis=0)
    assert list(Leverage.of(X).levels(steps)) == [0, 1, 2, 3]


def test_a_structure_that_breaks_a_relation_between_descriptors_is_outside():
    x = np.column_stack([X, X[:, 0]])
    domain, broken = Leverage.of(x), x.mean(axis=0, keepdims=True) + np.array([1, 0, 0, -1])
    assert domain(broken) < domain.warning
    assert domain.levels(broken) == Level.EXTRAPOLATED


def test_latent_variables_set_the_number_of_terms():
    latent = np.array([[1.0], [0.01], [0]])
    assert Leverage.of(X, latent)(X) == pytest.approx(Leverage.of(X @ latent)(X @ latent))


def test_a_wide_table_still_has_a_warning_leverage_below_one():
    x = RANDOM.normal(size=(50, 400))
    domain = Leverage.of(x)
    assert domain.warning < 1
    assert domain(x).sum() == pytest.approx(domain.terms)
    assert (domain.levels(10 * RANDOM.normal(size=(5, 400))) == Level.EXTRAPOLATED).all()
