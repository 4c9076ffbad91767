from concurrent.futures import ThreadPoolExecutor

import pytest

from rubricsmith import ConflictError, OverrideNeeded, UserError, Workspace
from tests.factories import add_candidates, make_content, make_workspace


@pytest.fixture
def ids(workspace):
    return add_candidates(workspace, [make_content(seed) for seed in range(3)])


def team(tmp_path, toml, language="en"):
    workspace = make_workspace(tmp_path / "team", toml)
    (id,) = add_candidates(workspace, [make_content()], language=language)

    def vote(name, approve=True):
        reviewer = workspace.reviewer(name)
        return (reviewer.approve(id, force=True) if approve else reviewer.reject(id, reason="Wrong."))[0]

    return workspace, vote


def test_approving_without_evidence_needs_force_and_is_recorded(workspace, ids):
    with pytest.raises(OverrideNeeded, match="unchecked"):
        workspace.reviewer("reviewer-a").approve(ids[0])
    workspace.reviewer("reviewer-a").approve(ids[0], force=True)
    (decision,) = workspace.dossier("planning_travel_plan_0").decisions
    assert (decision.reviewer, decision.overrode) == ("reviewer-a", ("unchecked",))


def test_an_id_survives_undo_and_is_never_reused(workspace, ids):
    reviewer = workspace.reviewer("reviewer-a")
    reviewer.approve(ids[0], force=True)
    (undone,) = reviewer.undo(ids[0])
    assert (undone.status, undone.queued, list(workspace.instances())) == ("flagged", True, [])
    assert [c.instance_idx for c in reviewer.approve(ids[1], ids[0], force=True)] == [1, 0]
    reviewer.retire(ids[1], reason="Leaked.")
    assert reviewer.approve(ids[2], force=True)[0].instance_id == "planning_travel_plan_2"
    assert [decision.action for decision in workspace.dossier(ids[0]).decisions] == ["approve", "undo", "approve"]


def test_tasks_whose_names_run_together_get_different_ids(workspace):
    first = add_candidates(workspace, [make_content(1)], capability="a_b", task="c")
    second = add_candidates(workspace, [make_content(2)], capability="a", task="b_c")
    approved = workspace.reviewer("reviewer-a").approve(*first, *second, force=True)
    assert [candidate.instance_id for candidate in approved] == ["a_b_c_0", "a_b_c_1"]


def test_a_decision_on_what_has_moved_fails_and_changes_none_of_its_batch(workspace, ids):
    seen = workspace.candidates()
    workspace.reviewer("reviewer-b").edit(ids[1], make_content("edited"))
    with pytest.raises(ConflictError, match="revised"):
        workspace.reviewer("reviewer-a").approve(*seen, force=True)
    assert workspace.candidates("approved") == []
    workspace.reviewer("reviewer-b").reject(ids[0], reason="Dull.")
    with pytest.raises(ConflictError, match="decided"):
        workspace.reviewer("reviewer-a").approve(seen[0], force=True)


def test_only_ones_own_decision_can_be_undone(workspace, ids):
    workspace.reviewer("reviewer-a").reject(ids[0], reason="Dull.")
    with pytest.raises(UserError, match="reviewer-a"):
        workspace.reviewer("reviewer-b").undo(ids[0])


def test_an_edit_enters_the_benchmark_only_when_it_is_approved(workspace, ids):
    reviewer, edited = workspace.reviewer("reviewer-a"), make_content("edited", reference_answer=" Spaces\r\n kept \0")
    reviewer.approve(ids[0], force=True)
    assert reviewer.edit(ids[0], edited).queued
    assert [instance.content for instance in workspace.instances()] == [make_content(0)]
    assert not reviewer.approve(ids[0], force=True)[0].queued
    assert [(instance.id, instance.content) for instance in workspace.instances()] == [
        ("planning_travel_plan_0", edited)
    ]


def test_two_approvals_need_two_people(tmp_path):
    _, vote = team(tmp_path, "[review]\napprovals = 2\n")
    assert [vote(name).status for name in ("reviewer-a", "Reviewer-A", "reviewer-b")] == [
        "flagged",
        "flagged",
        "approved",
    ]


def test_one_approver_must_read_the_language(tmp_path):
    toml = '[review]\napprovals_by_language = { Korean = 2 }\n[reviewers.reviewer-k]\nlanguages = ["ko"]\n'
    _, vote = team(tmp_path, toml, language="ko")
    assert [vote(name).status for name in ("reviewer-a", "reviewer-b", "reviewer-k")] == [
        "flagged",
        "flagged",
        "approved",
    ]


@pytest.mark.parametrize(
    ("settler", "approves", "status"),
    [
        ("reviewer-b", True, "approved"),
        ("reviewer-a", False, "rejected"),
        ("reviewer-c", True, "approved"),
        ("reviewer-c", False, "rejected"),
    ],
)
def test_a_disagreement_keeps_a_candidate_out_until_it_is_settled(tmp_path, settler, approves, status):
    workspace, vote = team(tmp_path, "[review]\napprovals = 2\n")
    vote("reviewer-a")
    disputed = vote("reviewer-b", approve=False)
    assert (disputed.disputed, disputed.queued, list(workspace.instances())) == (True, True, [])
    assert vote(settler, approves).status == status


def test_reviewers_at_once_get_distinct_ids(workspace):
    ids = add_candidates(workspace, [make_content(seed) for seed in range(24)])

    def approve(share):
        with Workspace(workspace.root) as own:
            for id in ids[share::4]:
                own.reviewer(f"reviewer-{share}").approve(id, force=True)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(approve, range(4)))
    assert sorted(instance.instance_idx for instance in workspace.instances()) == list(range(24))


def test_the_commands_take_either_kind_of_id_and_explain_a_wrong_move(workspace, ids, cli):
    assert "--force" in cli("approve", ids[0]).err
    assert cli("approve", ids[0], "no-such-id", "--force").code == 2
    assert workspace.candidates("approved") == []
    assert "planning_travel_plan_0" in cli("approve", ids[0], "--force").out
    assert "retire" in cli("reject", "planning_travel_plan_0", "--reason", "Wrong.").err
    assert cli("retire", "planning_travel_plan_0", "--reason", " ").code == 2
    assert cli("retire", "planning_travel_plan_0", "--reason", "Wrong.", "--json").json[0]["status"] == "retired"
    assert cli("undo", ids[0], "--json").json[0]["status"] == "approved"
    assert [cli(command).code for command in ("approve", "undo")] == [2, 2]
