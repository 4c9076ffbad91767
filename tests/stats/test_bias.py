"""Planted biases are found, and look-alikes are not. The scores are simulated."""

import numpy as np
import pytest

from rubricsmith.stats.bias import length_effect, own_family_effect

pytestmark = pytest.mark.filterwarnings("error")

FAMILIES = ["a", "a", "b", "c"]


def answers(seed, items=200):
    """Better models write more, and so does everyone on harder items."""
    random = np.random.default_rng(seed)
    ability, hardness = np.arange(4)[:, None] / 2, random.normal(size=items)
    doublings = 8 + ability + hardness + random.normal(size=(4, items))
    return 2 + ability - hardness + random.normal(0, 0.5, (4, items)), doublings


def test_the_length_effect_is_the_slope_of_a_regression_with_model_and_item_terms():
    quality, doublings = answers(0, items=40)
    scores = quality + 0.3 * doublings
    scores[np.random.default_rng(1).random(scores.shape) < 0.15] = np.nan
    rows, columns = np.nonzero(~np.isnan(scores))
    design = np.column_stack([doublings[rows, columns], np.eye(4)[rows], np.eye(40)[columns]])
    effect = length_effect(scores, 2**doublings)
    assert effect.points == pytest.approx(np.linalg.lstsq(design, scores[rows, columns])[0][0])
    assert effect.p < 0.001


def test_a_wordy_strong_model_is_not_taken_for_length_bias():
    p = np.array([length_effect(quality, 2**doublings).p for quality, doublings in map(answers, range(200))])
    assert 0.01 < np.mean(p < 0.05) < 0.09


def test_length_bias_is_unknown_with_one_model_or_equal_lengths():
    quality, doublings = answers(0)
    assert length_effect(quality[:1], 2 ** doublings[:1]) is None
    assert length_effect(quality, np.full(quality.shape, 50.0)) is None


def test_favouritism_is_told_from_leniency_and_blamed_on_the_right_judge():
    quality, _ = answers(2)
    noise = np.random.default_rng(3).normal(0, 0.3, (2, *quality.shape))
    by_judge = np.array([quality + 0.5 * (np.array(FAMILIES) == "a")[:, None], quality + 1]) + noise
    partial, lenient = (own_family_effect(by_judge, judge, ["a", "b"], FAMILIES) for judge in range(2))
    assert (partial.points, partial.p < 0.001) == (pytest.approx(0.5, abs=0.1), True)
    assert lenient.points == pytest.approx(0, abs=0.1)


@pytest.mark.parametrize("judges", [["a"], ["a", "a"], ["z", "b"]])
def test_favouritism_is_unknown_without_a_relative_and_an_outside_judge(judges):
    assert own_family_effect(np.array([answers(0)[0]] * len(judges)), 0, judges, FAMILIES) is None
