import pytest

from rubricsmith.domain.gate_settings import Gates
from rubricsmith.gates.panel_rules import close_calls, contradicted, doubted


@pytest.mark.parametrize(
    ("scores", "close"),
    [
        ([[2, 2], [4], [5]], set()),
        ([[5, 5], [5], [5]], set()),
        ([[1, 3], [4], [5]], {0, 1, 2}),
        ([[1, 1], [2], [3]], {1, 2}),
        ([[4, 5], [5], [5]], {0}),
        ([[4], [3, 3], [4]], {0, 2}),
        ([[4, 4], [3, 3], [4, 3]], {2}),
    ],
)
def test_another_juror_is_asked_only_where_one_might_change_the_decision(scores, close):
    assert close_calls(scores, Gates()) == close


@pytest.mark.parametrize(
    ("looks", "jurors"),
    [
        ([[1, 2], [3, 3], [4, 5], [5, 5]], {}),
        ([[1, 3], [3, 3], [4, 5], [5, 5]], {}),
        ([[1, 3], [2, 4], [4, 5], [5, 5]], {0: 2, 1: 2}),
        ([[1, 3], [4, 5], [5, 5]], {0: 2}),
        ([[1, 4], [3, 3], [4, 5], [5, 5]], {0: 2}),
        ([[4, 4], [3, 4], [5, 5]], {0: 1, 1: 1}),
        ([[1, 1], [1, 2], [3, 3]], {2: 1}),
        ([[3], [2], [5]], {1: 2}),
    ],
)
def test_the_jury_follows_a_first_look_that_is_often_split_or_close(looks, jurors):
    assert doubted(looks, Gates()) == jurors


@pytest.mark.parametrize(("asked", "disputed"), [({0: [3]}, False), ({0: [4]}, True), ({1: [3, 5]}, True), ({}, False)])
def test_a_first_look_is_disputed_by_jurors_who_differ_from_it_or_from_each_other(asked, disputed):
    assert contradicted([[2, 2], [4, 4], [5, 5]], asked, Gates()) is disputed
