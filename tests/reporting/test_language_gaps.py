import pytest

from tests.factories import make_instance
from tests.releases.helpers import edit, fill
from tests.reporting.benches import grade

COUNT = 12
ON_SOURCES = [5, 4, 3] * 4


@pytest.fixture
def parallel(workspace):
    sources = [make_instance(index) for index in range(COUNT)]
    versions = [
        make_instance(start + n, language=language, localization=mode, source_id=s.id, source_hash=s.content_hash)
        for start, language, mode in ((COUNT, "ko", "translate"), (2 * COUNT, "th", "adapt"))
        for n, s in enumerate(sources)
    ]
    fill(workspace, sources + versions)
    return workspace


def test_translations_are_paired_with_their_sources(parallel, cli):
    drops, wobbles = [3, 3, 1, 4, 2, 2] * 2, [4, 5, 3, 5, 3, 4] * 2
    scores = {"drops": ON_SOURCES + drops + [1] * COUNT, "holds": ON_SOURCES + wobbles + [1] * COUNT}
    grade(parallel, parallel.releases.create(), scores)
    gaps = {(each.language, each.model): each for each in parallel.report().language_gaps}
    assert gaps.keys() == {("ko", "drops"), ("ko", "holds")}
    lost, held = gaps["ko", "drops"], gaps["ko", "holds"]
    assert (lost.source_score, lost.score, lost.gap, lost.n) == (4, 2.5, -1.5, COUNT)
    assert lost.low < -1.5 < lost.high < 0
    assert held.low < held.gap == 0 < held.high
    assert "−1.50" in cli("report").out


def test_a_pair_needs_both_scores_and_the_text_that_was_translated(parallel):
    edit(parallel, "planning_travel_plan_0", input="Another request altogether.")
    grade(parallel, parallel.releases.create(), {"model": [1, 1] + [4] * 10 + [5, None] + [3] * 22})
    report = parallel.report()
    assert [(each.source_score, each.gap, each.n) for each in report.language_gaps] == [(4, -1, 10)]
    assert any("leave out 1 translation" in warning for warning in report.warnings)
