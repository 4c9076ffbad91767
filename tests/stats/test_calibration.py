import numpy as np
import pytest
from scipy import stats

from benchmarks.correction import simulated, trial
from benchmarks.data import SHARED
from rubricsmith.stats import calibrate, corrected_mean
from rubricsmith.stats.calibration import Ratings, correlate

pytestmark = pytest.mark.filterwarnings("error")
ELITR = SHARED / "elitr" / "scores.csv"
needs_elitr = pytest.mark.skipif(not ELITR.exists(), reason="needs the ELITR-Bench scores")


def ratings(n, noise, seed=0, **more):
    random = np.random.default_rng(seed)
    human = random.integers(1, 6, n).astype(float)
    judges = {name: human + random.normal(0, spread, n) for name, spread in noise.items()}
    return Ratings([f"q{item}" for item in range(n)], ["m"] * n, judges, {"ana": human}, **more)


@needs_elitr
def test_gpt_4_ranks_above_prometheus_and_is_too_generous(cli, tmp_path):
    result = cli("calibrate", ELITR, "--human", "Gold-Human", "--json", at=tmp_path).json
    judges = {judge["name"]: judge for judge in result["judges"]}
    assert list(judges) == ["silver-human", "gpt-4", "prometheus"]
    gpt = judges["gpt-4"]
    assert (gpt["pearson"], gpt["bias"], gpt["n"]) == (
        pytest.approx(0.82, abs=0.005),
        pytest.approx(0.64, abs=0.005),
        390,
    )
    assert 0 < gpt["bias_low"] < 0.64 < gpt["bias_high"]
    both = cli("calibrate", ELITR, "--human", "gold-human", "silver-human", "--json", at=tmp_path).json
    assert both["ceiling"]["pearson"] == pytest.approx(judges["silver-human"]["pearson"])
    assert both["recommended"]["judges"] == ["gpt-4"]


def test_a_column_of_human_scores_is_used_and_two_answers_are_too_few(cli, tmp_path):
    path = tmp_path / "scores.csv"
    path.write_text("Item;Model;Judge;Score;Human score\nq1;m;a;5;4,5\nq2;m;a;2;1\nq3;m;a;3;\nq1;m;b;1;4,5\n")
    result = cli("calibrate", path, "--json", at=tmp_path).json
    assert [(j["name"], j["pearson"], j["bias"], j["n"]) for j in result["judges"]] == [
        ("a", None, 0.75, 2),
        ("b", None, -3.5, 1),
    ]
    assert (result["enough"], result["needed"], result["recommended"]) == (False, 100, None)
    assert "Too few human scores" in result["warnings"][0]
    assert "calibrate" in cli("analyze", path, "--json", at=tmp_path).json["warnings"][-1]


def test_the_cheapest_jury_that_is_as_good_is_recommended_and_no_price_is_not_free():
    noise = {"dear": 0.3, "cheap": 0.32, "unpriced": 0.3, "poor": 2}
    found = calibrate(ratings(400, noise, costs={"dear": 0.02, "cheap": 0.001, "poor": 0.0001}))
    assert found.judges[-1].name == "poor"
    assert (found.recommended.judges, found.recommended.cost_per_1000_usd) == (["cheap"], 1)
    assert len(calibrate(ratings(400, dict.fromkeys("abc", 1.5))).recommended.judges) > 1


def test_a_judge_at_chance_is_not_recommended():
    found = calibrate(ratings(400, {"coin": 1000}))
    assert (found.enough, found.recommended) == (True, None)
    assert "beyond chance" in found.warnings[0]


def test_a_judge_that_met_few_answers_does_not_lead_by_luck():
    given = ratings(200, {"lucky": 0.01, "steady": 0.6})
    given.judges["lucky"][5:] = np.nan
    found = calibrate(given)
    assert [judge.name for judge in found.judges] == ["steady", "lucky"]
    assert "lucky (5)" in found.warnings[0]


def test_a_correlation_matches_scipy_and_repeats_of_an_item_do_not_narrow_it():
    random = np.random.default_rng(3)
    first = random.normal(size=300)
    second = first + random.normal(size=300)
    once, expected = correlate(first, second, np.arange(300)), stats.pearsonr(first, second)
    assert (once.pearson, once.low, once.high) == pytest.approx(
        (expected[0], *expected.confidence_interval()), abs=0.01
    )
    repeated = correlate(np.tile(first, 9), np.tile(second, 9), np.tile(np.arange(300), 9))
    assert repeated.high - repeated.low == pytest.approx(once.high - once.low, rel=0.15)


@pytest.mark.parametrize("case", simulated())
def test_the_corrected_interval_covers_the_human_mean(case):
    covered, width = trial(*simulated()[case], scored=50, draws=1000)
    assert covered >= 0.91
    assert width < (1.25 if "chance" in case else 0.8)


def test_the_corrected_mean_ignores_the_judges_scale_and_survives_its_abstentions():
    given = ratings(500, {"judge": 0.5})
    judge, human = given.judges["judge"], np.where(np.arange(500) < 40, given.people["ana"], np.nan)
    assert corrected_mean(10 * judge + 3, human) == pytest.approx(corrected_mean(judge, human))
    assert corrected_mean(np.full(500, np.nan), human)[0] == pytest.approx(np.nanmean(human))
    assert corrected_mean(judge, given.people["ana"])[0] == pytest.approx(given.people["ana"].mean())


def test_agreeing_on_a_few_answers_proves_nothing_exactly():
    estimate, low, high = corrected_mean([5] * 100, [5] * 10 + [np.nan] * 90, scale=(1, 5))
    assert (estimate, high) == (5, 5)
    assert low < 4.2
    assert np.isnan(corrected_mean([1, 2], [3, np.nan])[1:]).all()
    for judge, human in (([1, 2], [1]), ([1], [np.nan])):
        with pytest.raises(ValueError, match="human"):
            corrected_mean(judge, human)
