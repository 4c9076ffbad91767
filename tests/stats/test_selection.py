import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import stats

from benchmarks.selection import measure, simulate, trial
from rubricsmith.stats import item_discrimination, model_abilities, select_items

pytestmark = pytest.mark.filterwarnings("error")

NAN = np.nan
RISING, GENTLE, FLAT, INVERTED, UNSCORED = [1, 2, 4, 5], [3, 3, 4, 5], [5, 5, 5, 5], [4, 4, 3, 2], [NAN] * 4
matrices = arrays(
    float, array_shapes(min_dims=2, max_dims=2, min_side=0, max_side=7), elements=st.sampled_from([1, 2, 3, 5, NAN])
)


def test_items_are_kept_in_order_of_what_they_say_about_ability():
    scores = np.array([UNSCORED, INVERTED, FLAT, GENTLE, RISING]).T
    kept = [select_items(scores, keep).tolist() for keep in range(7)]
    assert kept == [[], [4], [3, 4], [2, 3, 4], [1, 2, 3, 4], [0, 1, 2, 3, 4], [0, 1, 2, 3, 4]]


def test_variance_that_ignores_ability_earns_nothing():
    scores = np.array([[5, 1, 1, 5, 5, 1], *[[2, 2, 3, 3, 4, 4]] * 5]).T
    assert 0 not in select_items(scores, 5)


def test_given_abilities_overrule_the_batch():
    scores = np.array([RISING, RISING, INVERTED]).T
    assert select_items(scores, 1).tolist() == [0]
    assert select_items(scores, 1, abilities=[40, 30, 20, 10]).tolist() == [2]


def test_two_models_are_enough():
    scores = [[1, 3, 5, 4], [5, 4, 5, 2]]
    assert np.argsort(-item_discrimination(scores)).tolist() == [0, 1, 2, 3]
    assert select_items(scores, 2).tolist() == [0, 1]


def test_items_with_opposite_quirks_are_kept_together():
    ability, quirk = np.linspace(-1, 1, 4), np.array([0.5, -0.5, -0.5, 0.5])
    scores = np.array([ability + quirk] * 4 + [ability - quirk] * 4 + [quirk * 0] * 2).T
    assert select_items(scores, 4, ability).tolist() == [0, 1, 4, 5]


@pytest.mark.parametrize("scores", [np.full((3, 4), 0.1), [[1, 2, 3, 4]], [[0.1, 0.7, 0.3, 0.2], [0.7, 0.2, 0.1, 0.3]]])
def test_without_a_difference_in_ability_there_is_no_evidence(scores):
    assert item_discrimination(scores).tolist() == [0, 0, 0, 0]


def test_discrimination_is_the_slope_over_its_standard_error():
    scores = np.random.default_rng(0).normal(size=(9, 1)) + np.arange(9)[:, None]
    line = stats.linregress(np.arange(9), scores[:, 0])
    assert item_discrimination(scores, np.arange(9)) == pytest.approx([line.slope / line.stderr])


@settings(max_examples=80, deadline=None, derandomize=True)
@given(matrices, st.integers(0, 9), st.sampled_from([1e-6, 0.1, 250]))
def test_any_matrix_gives_distinct_indices_whatever_its_scale(scores, keep, unit):
    before = scores.copy()
    kept = select_items(scores, keep)
    assert len(set(kept)) == len(kept) == min(keep, scores.shape[1])
    assert scores[:, kept].shape[1] == len(kept)
    assert np.array_equal(scores, before, equal_nan=True)
    assert item_discrimination((scores - 3) * unit) == pytest.approx(item_discrimination(scores), abs=1e-4)
    assert select_items((scores - 3) * unit, keep).tolist() == kept.tolist()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(([[1, 2]], -1), "negative"), (([1, 2], 1), "two dimensions"), (([[1, 2]], 1, [1, 2]), "each of the 1 models")],
)
def test_a_wrong_argument_is_named(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        select_items(*arguments)


def test_a_model_gains_nothing_by_missing_the_hard_items():
    scores = np.add.outer([1.0, 2.0, 3.0], [-1.0, 0.0, 1.0])
    scores[0, :2] = scores[2, 2] = NAN
    assert model_abilities(np.vstack([scores, [NAN] * 3])) == pytest.approx([1, 2, 3, NAN], nan_ok=True)


def test_abilities_match_least_squares():
    random = np.random.default_rng(1)
    scores = np.where(random.random((5, 30)) < 0.3, NAN, random.integers(1, 6, (5, 30)))
    rows, columns = np.nonzero(~np.isnan(scores))
    fit = np.linalg.lstsq(np.hstack([np.eye(5)[rows], np.eye(30)[columns]]), scores[rows, columns])[0]
    assert model_abilities(scores) == pytest.approx(fit[:5] + fit[5:].mean())


def test_the_chosen_quarter_beats_a_random_one_on_simulated_models():
    at_random, chosen = trial(simulate(3, dead=0.25), [select_items], splits=20).mean(axis=0)
    assert chosen[0] > at_random[0] + 0.05
    assert chosen[1] > at_random[1]


def test_the_benchmark_measures_what_scipy_does():
    unseen, kept = simulate(1)[:12], np.arange(40)
    z = [stats.ttest_rel(a, b).statistic for i, a in enumerate(unseen[:, kept]) for b in unseen[:i, kept]]
    tau = stats.kendalltau(unseen[:, kept].sum(axis=1), unseen.sum(axis=1)).statistic
    assert measure(unseen, kept) == pytest.approx((np.mean(np.abs(z) > 1.96), tau))
