import pytest

from rubricsmith.domain.queue import EVERYTHING, Query
from rubricsmith.errors import ConflictError, UserError
from rubricsmith.review import session as sessions
from rubricsmith.review.blind import agreement_with_people
from rubricsmith.review.choices import commonest
from rubricsmith.review.dashboard import read_dashboard
from rubricsmith.store import blind_scores, revisions
from rubricsmith.store.blind_scores import BlindScore
from rubricsmith.workspace import Workspace
from tests.factories import add_candidates, make_content, make_workspace


def queue(session, typed=""):
    return [entry.id for entry in session.queue(Query().with_search(typed), 100).entries]


def test_the_most_useful_come_first_and_a_long_queue_is_counted_whole(workspace, ids):
    workspace.database.write(lambda connection: revisions.set_priorities(connection, {ids[2]: 5, ids[0]: -1}))
    session = workspace.review_session("ada")
    assert queue(session) == [ids[2], ids[1], ids[3], ids[0]]
    first_two = session.queue(Query(), 2)
    assert (len(first_two.entries), first_two.total) == (2, 4)


def test_a_skip_is_personal_and_outlives_the_session(workspace, ids):
    workspace.review_session("Ada").skip(workspace.candidate(ids[0]))
    assert queue(workspace.review_session("ada")) == [*ids[1:], ids[0]]
    assert queue(workspace.review_session("ada"), "status:skipped") == [ids[0]]
    assert queue(workspace.review_session("bo")) == ids


def test_leases_keep_reviewers_apart_until_one_lets_go(workspace, ids):
    ada, bo = workspace.review_session("ada"), workspace.review_session("bo")
    assert [each.open(ids, Query()).candidate.id for each in (ada, bo)] == ids[:2]
    assert bo.open(ids[:1], Query()) is None
    assert [candidate.id for candidate in bo.everything_in(Query())] == ids[1:]
    ada.release()
    assert bo.open(ids[:1], Query()).candidate.id == ids[0]


def test_a_candidate_decided_since_the_queue_was_read_is_passed_over(workspace, ids):
    workspace.reviewer("bo").reject(ids[0], reason="No")
    assert workspace.review_session("ada").open(ids, Query()).candidate.id == ids[1]


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("ÉCOLE", True),
        ("e\u0301cole", True),
        ("여행", True),
        ('"quoted" C:\\temp', True),
        ("100%", True),
        ("second LINE", True),
        ("école missing", False),
        ("nsecond", False),
        ("reference_answer", False),
        ("1_0", False),
    ],
)
def test_search_reads_the_text_and_not_its_encoding(workspace, ids, typed, found):
    added = add_candidates(workspace, [make_content(9, input='école 여행 "quoted" C:\\temp 100%\nsecond line')])
    assert queue(workspace.review_session("ada"), typed) == (added if found else [])


def test_an_id_is_found_by_its_start_and_never_by_chance(workspace):
    [id] = add_candidates(workspace, [make_content()])
    session = workspace.review_session("ada")
    assert [queue(session, typed) for typed in (id, id[:4].upper(), id[1:])] == [[id], [id], []]


def test_filters_combine_and_ids_are_searched(workspace, ids):
    korean = add_candidates(workspace, [make_content(5)], capability="reasoning", task="deductive", language="ko-KR")
    session = workspace.review_session("ada")
    (approved,) = session.approve([workspace.candidate(ids[0])], force=True)
    for typed in ("language:Korean", "task:reasoning", "task:deductive", "Task:Reasoning/deductive status:FLAGGED"):
        assert queue(session, typed) == korean
    assert queue(session, "language:ko task:planning") == []
    assert queue(session, f"status:all {approved.instance_id}") == queue(session, "status:approved") == [ids[0]]
    with pytest.raises(UserError, match="Did you mean 'flagged'"):
        Query().with_search("status:flaged")


def test_a_reviewers_languages_set_their_queue(tmp_path):
    with make_workspace(tmp_path, '[reviewers.Min]\nlanguages = ["ko"]') as workspace:
        english = add_candidates(workspace, [make_content(0)])
        korean = add_candidates(workspace, [make_content(1)], language="ko-KR")
        assert queue(workspace.review_session("min")) == korean
        assert queue(workspace.review_session("min"), "language:en") == english
        assert queue(workspace.review_session("ada")) == english + korean


def test_with_two_approvals_a_vote_leaves_only_the_voters_queue(tmp_path):
    with make_workspace(tmp_path, "[review]\napprovals = 2") as workspace:
        (id,) = add_candidates(workspace, [make_content()])
        emile, bo, cy = (workspace.review_session(name) for name in ("Émile", "bo", "cy"))
        emile.approve([workspace.candidate(id)], force=True)
        assert (queue(workspace.review_session("éMILE")), queue(emile, "status:voted"), queue(bo)) == ([], [id], [id])
        emile.undo(None)
        assert queue(emile) == [id]

        emile.approve([workspace.candidate(id)], force=True)
        bo.reject([workspace.candidate(id)], "Wrong reference")
        assert (queue(bo), queue(bo, "status:disputed"), queue(cy), list(workspace.instances())) == ([], [id], [id], [])
        cy.edit(workspace.dossier(id), make_content(reference_answer="Walk."))
        assert queue(emile) == queue(bo) == [id]


def test_undo_unwinds_several_steps_on_one_candidate(workspace, ids):
    session = workspace.review_session("ada")
    session.edit(workspace.dossier(ids[0]), make_content(input="First change."))
    session.edit(workspace.dossier(ids[0]), make_content(input="Second change."))
    session.approve([workspace.candidate(ids[0])], force=True)
    assert [session.undo(None).action for _ in range(3)] == ["approval", "edit", "edit"]
    assert workspace.dossier(ids[0]).content == make_content(0)
    with pytest.raises(UserError, match="nothing to undo"):
        session.undo(workspace.dossier(ids[0]))


def test_undo_never_takes_back_someone_elses_work(workspace, ids):
    session, theirs = workspace.review_session("ada"), make_content(input="Bo's change.")
    session.edit(workspace.dossier(ids[0]), make_content(input="First change."))
    workspace.reviewer("bo").edit(ids[0], theirs)
    session.edit(workspace.dossier(ids[0]), make_content(input="Second change."))
    session.undo(None)
    with pytest.raises(ConflictError):
        session.undo(None)
    assert workspace.dossier(ids[0]).content == theirs


def test_a_decision_from_an_earlier_session_can_be_undone_where_it_is_shown(workspace, ids):
    workspace.reviewer("ada").reject(ids[0], reason="No")
    with pytest.raises(UserError, match="ada's"):
        workspace.review_session("bo").undo(workspace.dossier(ids[0]))
    assert workspace.review_session("ada").undo(workspace.dossier(ids[0])).action == "rejection"
    assert workspace.candidate(ids[0]).queued


def test_a_bulk_action_past_the_limit_is_refused(workspace, ids, monkeypatch):
    monkeypatch.setattr(sessions, "LARGEST_BULK", 3)
    with pytest.raises(UserError, match="at most 3"):
        workspace.review_session("ada").everything_in(EVERYTHING)


def test_no_score_is_blind_once_the_judges_were_shown(tested):
    session = tested.review_session("ada")
    dossier = tested.dossier(queue(session)[0])
    first, second, _ = session.blind.scorecard(dossier).remaining
    session.blind.score(dossier, first, 4)
    session.blind.reveal(dossier.candidate.id)
    with pytest.raises(UserError, match="cannot be scored blind"):
        session.blind.score(dossier, second, 2)
    (stored,) = tested.database.read(blind_scores.listing)
    assert (stored.model, stored.score) == (first.identity, 4)
    assert stored.judges == {verdict.judge_identity: verdict.score for verdict in first.verdicts}


def test_agreement_counts_an_answer_once_at_peoples_mean():
    def given(model, reviewer, score, **judges):
        place = {"candidate": "c", "revision": 1, "created_at": 0}
        return BlindScore(**place, model=model, reviewer=reviewer, score=score, judges=judges)

    scores = [given("a", "ada", 1, kind=3), given("a", "bo", 3, kind=3), given("b", "ada", 4, kind=5, rare=1)]
    agreement = agreement_with_people(scores)
    assert (agreement["kind"].n, agreement["kind"].mean_difference) == (2, 1)
    assert agreement["kind"].pearson == pytest.approx(1)
    assert (agreement["rare"].pearson, agreement["rare"].mean_difference) == (None, -3)


def test_the_dashboard_counts_gates_cost_and_standing_reasons(tested):
    session = tested.review_session("ada")
    for candidate, reason in zip(tested.candidates("ready"), ("Too easy", "too  easy.", "Undone"), strict=True):
        session.reject([candidate], reason)
    session.undo(None)
    figures = read_dashboard(tested.database, [])
    assert [number for _, number in figures.rejected_for] == [2]
    assert [(stage.gate, stage.passed) for stage in figures.funnel] == [
        (gate, 3) for gate in ("screen", "verify", "probe", "panel")
    ]
    assert figures.cost.cost_usd == pytest.approx(sum(each.cost_usd for each in figures.cost_by_model.values()))
    assert figures.cost.cost_usd > 0
    assert commonest(["a", "B", "b."]) == [("B", 2), ("a", 1)]


def test_every_kind_of_step_can_be_undone_after_a_restart(tested):
    session = tested.review_session("ada")
    order = queue(session)
    dossier = tested.dossier(order[0])
    session.score(dossier, session.blind.scorecard(dossier).remaining[0], 4)
    session.skip(dossier.candidate)
    session.edit(dossier, make_content(input="A change."))
    session.approve([tested.candidate(id) for id in order], force=True)
    tested.close()
    with Workspace(tested.root) as reopened:
        again = reopened.review_session("ADA")
        assert [again.undo(None).action for _ in range(4)] == ["approval", "edit", "skip", "score"]
        assert (list(reopened.instances()), reopened.dossier(order[0]).content) == ([], dossier.content)
        assert (queue(again, "status:skipped"), reopened.database.read(blind_scores.listing)) == ([], [])


def test_a_revealed_candidate_is_never_blind_again(tested, cli):
    on_screen, shown, unseen = queue(session := tested.review_session("ada"))
    session.blind.reveal(on_screen)
    assert cli("show", shown, "--reviewer", "Ada", at=tested.root).code == 0
    tested.close()
    with Workspace(tested.root) as reopened:
        assert reopened.review_session("ada").first_to_score([on_screen, shown, unseen]) == unseen
        assert reopened.review_session("bo").first_to_score([on_screen]) == on_screen
