import pytest
from django.utils.html import strip_tags

from partdb.templatetags.pages import figure, interval, percent, value
from predictions.calculators.results import Interval


@pytest.mark.parametrize(
    ("numbers", "written"),
    [
        ((-0.3149, -0.751, 0.121), "−0.31 −0.75 to 0.12"),
        ((-0.001, -0.2, 0.2), "0.00 −0.20 to 0.20"),
        ((176.42, 131.1, 221.7), "176 131 to 222"),
        ((0.01234, 0.01111, 0.01357), "0.0123 0.0111 to 0.0136"),
        ((2.5e-7, 1e-7, 4e-7), "2.50 × 10⁻⁷ 1.00 × 10⁻⁷ to 4.00 × 10⁻⁷"),
        ((1.36321, 1.36321, 1.36321), "1.363 exact"),
    ],
)
def test_a_number_has_the_digits_that_its_interval_supports(numbers, written):
    assert strip_tags(f"{value(Interval(*numbers))} {interval(Interval(*numbers))}") == written


def test_figures():
    assert [figure(each, 2) for each in (9332.5, -0.012345, 0, 3.2e8, float("nan"))] == [
        "9300",
        "−0.012",
        "0",
        "3.2 × 10⁸",
        "–",
    ]


def test_a_share_never_rounds_to_all_or_nothing():
    assert [percent(each) for each in (0.999999, 0.9996, 0.5, 0.00002)] == ["> 99.99 %", "99.96 %", "50.0 %", "0.002 %"]
