"""Each statistic against an independent implementation."""

import krippendorff
import numpy as np
import pytest
from scipy import stats

from benchmarks.intervals import DESIGNS, coverage, false_alarms
from rubricsmith.stats import krippendorff_alpha
from rubricsmith.stats.agreement import measure_agreement
from rubricsmith.stats.comparisons import compare_models, holm, paired_test
from rubricsmith.stats.means import bootstrap_intervals, estimate_means, estimate_with_intervals

pytestmark = pytest.mark.filterwarnings("error")


def ratings(seed, raters, units, missing=0.2):
    random = np.random.default_rng(seed)
    values = (random.integers(1, 6, units) + random.integers(-1, 3, (raters, units))).clip(1, 5)
    return np.where(random.random(values.shape) < missing, np.nan, values)


@pytest.mark.parametrize("seed", range(5))
def test_alpha_matches_the_krippendorff_package(seed):
    matrix = ratings(seed, 2 + seed, 30)
    assert krippendorff_alpha(matrix) == pytest.approx(krippendorff.alpha(matrix, level_of_measurement="interval"))


@pytest.mark.parametrize("matrix", [[], [[1, 2, 3]], [[1, None], [None, 2]], [[5, 5], [5, 5]]])
def test_alpha_is_unknown_without_overlap_or_variation(matrix):
    assert krippendorff_alpha(matrix) is None


def test_pearson_matches_scipy_on_shared_answers():
    first, second = ratings(0, 2, 50)
    both = ~np.isnan(first + second)
    agreement = measure_agreement(first, second)
    assert agreement.pearson == pytest.approx(stats.pearsonr(first[both], second[both]).statistic)
    assert agreement.n == both.sum()


def test_a_constant_judge_has_no_correlation_but_has_a_distance():
    agreement = measure_agreement(np.array([5.0, 5, 5]), np.array([1.0, 5, 3]))
    assert (agreement.pearson, agreement.mean_difference, agreement.mean_distance) == (None, 2, 2)


@pytest.mark.parametrize("items", [30, 200, 20_000])
def test_paired_tests_match_scipy(items):
    scores = ratings(1, 4, items) + np.array([[0], [0.01], [0.02], [0.05]])
    tests = compare_models(scores)
    expected = [
        stats.ttest_rel(scores[a], scores[b], nan_policy="omit") for a, b in zip(tests.first, tests.second, strict=True)
    ]
    assert len(expected) == 6
    assert tests.p == pytest.approx([result.pvalue for result in expected], rel=1e-5)
    assert tests.shared.tolist() == [result.df + 1 for result in expected]


@pytest.mark.parametrize("size", [2, 3, 8])
def test_a_test_over_two_capabilities_is_welchs(size):
    random = np.random.default_rng(2)
    small, large = random.normal(1, 3, size), random.normal(0, 1, 25)
    difference, p = paired_test(np.hstack([small, large])[None], ["a"] * size + ["b"] * 25)
    assert difference == pytest.approx([(small.mean() + large.mean()) / 2])
    assert p == pytest.approx([stats.ttest_ind(small, -large, equal_var=False).pvalue], rel=1e-4)


def test_a_few_equal_wins_prove_no_more_than_a_sign_test():
    _, p = paired_test(np.array([[1.0, 1, 1], [0, 0, 0]]))
    assert p == pytest.approx([stats.binomtest(3, 3).pvalue, 1])


def test_models_with_nothing_in_common_are_not_compared():
    tests = compare_models(np.array([[1, 2, np.nan, np.nan], [np.nan, np.nan, 4, 5], [np.nan] * 4]))
    assert dict(tests.separability) == {"pairs": 0, "separated": 0, "share": None}


def test_holm_steps_down():
    assert holm(np.array([0.04, 0.005, 0.6, 0.03, 0.7])) == pytest.approx([0.12, 0.025, 1, 0.12, 1])


def test_a_large_sample_gets_scipys_bootstrap_interval():
    scores = ratings(3, 1, 1200, missing=0)
    expected = stats.bootstrap(scores, np.mean, n_resamples=3000, method="percentile", random_state=0)
    interval = bootstrap_intervals(estimate_means(scores), (1, 5))[0]
    assert interval == pytest.approx(list(expected.confidence_interval), abs=0.012)


def test_twenty_lowest_scores_get_the_jeffreys_interval():
    low, high = bootstrap_intervals(estimate_means(np.ones((1, 20))), (1, 5))[0]
    assert (low, high) == (1, pytest.approx(1 + 4 * stats.beta(0.5, 20.5).ppf(0.975), abs=0.04))


def test_one_score_has_no_interval():
    assert np.isnan(bootstrap_intervals(estimate_means(np.array([[3, np.nan], [np.nan, np.nan]])), (1, 5))).all()


@pytest.mark.parametrize("design", ["20 instances", "20 in 9 capabilities", "20 as 12, 5, 2 and 1"])
@pytest.mark.parametrize("shape", ["even", "near the floor"])
def test_intervals_cover_and_tests_keep_their_level_in_simulation(design, shape):
    assert coverage(shape, DESIGNS[design], trials=400, seed=0) >= 0.94
    assert false_alarms(shape, DESIGNS[design], trials=2000, seed=0) <= 0.06


def test_copies_of_an_item_leave_the_interval_and_the_test_as_they_were():
    scores = np.random.default_rng(0).integers(1, 6, (2, 30)).astype(float)
    copies, sources = np.repeat(scores, 4, axis=1), np.repeat(np.arange(30), 4)
    for alone, copied in zip(
        estimate_with_intervals(scores, (1, 5)), estimate_with_intervals(copies, (1, 5), sources=sources), strict=True
    ):
        assert (copied.low, copied.high) == pytest.approx((alone.low, alone.high))
    assert compare_models(copies, sources=sources).p == pytest.approx(compare_models(scores).p)


def test_intervals_cover_the_mean_when_sources_have_unequal_numbers_of_translations():
    random = np.random.default_rng(0)
    sources = np.repeat(np.arange(30), random.choice([1, 1, 8], 30))
    scores = random.integers(2, 5, (400, 30))[:, sources] + random.uniform(-0.5, 0.5, (400, len(sources)))
    estimates = estimate_with_intervals(scores, (1, 5), sources=sources)
    assert 0.93 <= np.mean([estimate.low <= 3 <= estimate.high for estimate in estimates]) <= 0.99
