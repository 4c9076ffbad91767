import random

import pytest

from rubricsmith.domain.candidates import Assessment
from rubricsmith.domain.findings import Finding, Replacement, fixed
from rubricsmith.domain.phrasing import field_in_words
from rubricsmith.errors import UserError
from tests.factories import add_candidates, make_content


def finding(check, severity="error", **fields):
    return Finding(check=check, severity=severity, message="", **fields)


def test_faults_come_most_certain_and_most_harmful_first():
    ranked = [
        finding("arithmetic"),
        finding("encoding"),
        finding("wrong_reference", basis="confirmed"),
        finding("rubric_overreach", basis="confirmed"),
        finding("unsolvable_input", "warning"),
        finding("placeholder", "warning"),
        finding("stale", "warning"),
    ]
    assert Assessment(status="filtered", findings=ranked[::-1]).faults == ranked


def test_findings_of_format_1_get_the_basis_that_they_had():
    stored = [("latex_damage", "error"), ("probe_empty", "error"), ("off_task", "error"), ("too_hard", "warning")]
    findings = [{"check": check, "severity": severity, "message": ""} for check, severity in stored]
    read = Assessment.model_validate({"status": "filtered", "findings": findings})
    assert [each.basis for each in read.findings] == ["proved", "confirmed", "suspected", "suspected"]


@pytest.mark.parametrize("field", ["reference_answer", "score_rubric.score5_description", "checklist.0"])
def test_a_replacement_turns_any_text_into_any_other(field):
    dice, content = random.Random(field), make_content(checklist=[{"question": "Is it home by noon?"}])
    others = {name: text for name, text in content.texts().items() if name != field}
    for _ in range(200):
        before = content.texts()[field]
        start = dice.randrange(len(before))
        after = "a" + before[1:start] + dice.choice(["a", "ab", " "]) * dice.randrange(60) + before[start + 30 :]
        content = fixed(content, [Replacement.between(field, before, after)])
        assert content.texts() == others | {field: after}


def test_a_reviewer_applies_a_fix_only_while_it_fits(workspace):
    (id,) = add_candidates(workspace, [make_content(reference_answer="It takes 25 hours.")])
    wrong = finding("arithmetic", fix=[Replacement(field="reference_answer", old="25", new="24")])
    workspace.reviewer("reviewer-a").fix(id, wrong)
    assert workspace.dossier(id).content.reference_answer == "It takes 24 hours."
    with pytest.raises(UserError, match="no longer fits"):
        workspace.reviewer("reviewer-a").fix(id, wrong)


@pytest.mark.parametrize(
    ("field", "words"),
    [
        ("checklist.1", "checklist item 2"),
        ("history.0.content", "earlier turn 1"),
        ("follow_ups.0.reference_answer", "the reference for follow-up 1"),
        ("score_rubric.score3_description", "the rubric level 3"),
    ],
)
def test_a_finding_numbers_its_place_as_the_instance_is_shown(field, words):
    assert field_in_words(field) == words
