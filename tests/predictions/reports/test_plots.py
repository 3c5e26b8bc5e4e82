import re

import numpy as np
import pytest
from lxml import etree

from predictions.reports.plots import HEIGHT, WIDTH, Guide, Points, plot

SVG = {"svg": "http://www.w3.org/2000/svg"}


def drawn(*series, **options):
    return etree.fromstring(plot(series, **{"title": "t", "x_label": "x", "y_label": "y"} | options))


def places(picture):
    paths = picture.xpath("//svg:g[@fill-opacity]//svg:path/@d", namespaces=SVG)
    return np.array([re.match(r"M(\S+) ([\d.-]+)", path).groups() for path in paths], float).reshape(-1, 2)


def test_a_point_lies_at_its_ticks():
    picture = drawn(Points([0, 2, 4], [10, 30, 20]))
    ticks = {text.text: text for text in picture.iterfind(".//svg:text", SVG)}
    assert places(picture)[1].tolist() == [float(ticks["2"].get("x")), float(ticks["30"].get("y")) - 4]


def test_text_stays_text():
    hostile = '"><script>&'
    picture = drawn(Points([1], [1], hostile, [hostile], [f"/?{hostile}"]), title=hostile, x_label=hostile)
    assert picture.get("aria-label") == picture.findtext(".//svg:a/svg:title", namespaces=SVG) == hostile
    assert picture.find(".//svg:a", SVG).get("href") == f"/?{hostile}"
    assert picture.find(".//svg:script", SVG) is None


@pytest.mark.parametrize(
    "values", [[], [np.nan], [0], [5, 5], [1e-9, 3e-9], [-4e12, 7e12], [1e20, 1e20], [1, np.inf, 2]]
)
def test_any_values_stay_inside_the_picture(values):
    points = places(drawn(Points(values, values), parity=True, guides=[Guide(y=1), Guide(x=0)]))
    assert bool(len(points)) == np.isfinite(values).any()
    assert ((points >= 0) & (points <= [WIDTH, HEIGHT])).all()


def test_hidden_points_are_dropped_and_outliers_kept():
    x, y = np.random.default_rng(0).normal(size=(2, 100_000))
    picture = drawn(Points([*x, 9], [*y, 9], labels=[*[""] * len(x), "far"]))
    assert len(places(picture)) < 5000
    assert picture.xpath("//svg:title[.='far']", namespaces=SVG)
