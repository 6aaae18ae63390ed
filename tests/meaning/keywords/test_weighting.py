"""The paper's equations against figures worked out on paper."""

from pytest import approx

from xqmid.meaning.keywords.weighting import (
    domain_weight,
    fit_normaliser,
    occurrence_weight,
    site_weight,
    style_weights,
)
from xqmid.page.style import Style

PLAIN, LARGE, RED = Style(), Style(font_size=26), Style(color="#ff0000")


def test_equation_1_scores_a_size_by_its_value():
    # Nine words at 16 and one at 26: the mean is 17, the deviation is √((9·1 + 81) / 10) = 3.
    assert style_weights({PLAIN: 9, LARGE: 1})["font_size"] == approx({16: -1 / 3, 26: 3})
    assert style_weights({PLAIN: 1, LARGE: 9})["font_size"] == approx({16: -3, 26: 1 / 3})


def test_equation_2_scores_a_colour_by_its_rarity():
    # Shares 0.8 and 0.2: the mean is 0.68, the deviation is √(0.8·0.0144 + 0.2·0.2304) = 0.24.
    assert style_weights({PLAIN: 8, RED: 2})["color"] == approx({"#000000": -0.5, "#ff0000": 2})
    assert style_weights({PLAIN: 2, RED: 8})["color"] == approx({"#000000": 2, "#ff0000": -0.5})


def test_styles_that_set_nothing_apart_score_nothing():
    assert style_weights({PLAIN: 5, RED: 5})["color"] == {"#000000": 0, "#ff0000": 0}
    assert occurrence_weight(LARGE, style_weights({LARGE: 7})) == 1


def test_equation_3_adds_the_seven_weights_to_one():
    both = Style(font_size=26, color="#ff0000")
    weights = style_weights({PLAIN: 9, both: 1})
    assert occurrence_weight(both, weights) == approx(1 + 3 + 3)
    assert occurrence_weight(PLAIN, weights) == approx(1 - 1 / 3 - 1 / 3)


def test_small_print_still_counts_for_something():
    assert occurrence_weight(PLAIN, style_weights({PLAIN: 1, LARGE: 9})) == 0.25


def test_equation_5_is_the_normal_distribution():
    # The mean is 5 and the deviation is 2.
    normalised = fit_normaliser([2, 4, 4, 4, 5, 5, 7, 9])
    assert [normalised(value) for value in (3, 5, 9)] == approx([0.1587, 0.5, 0.9772], abs=1e-4)
    assert fit_normaliser([3, 3])(3) == 0.5


def test_equations_6_and_7():
    assert (site_weight(6, 2), site_weight(6, 6)) == (3, 1)
    assert domain_weight([3, 1], sites=5) == 0.8
