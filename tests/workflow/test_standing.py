"""What audits, edits and changed settings may and may not do to a candidate's standing."""

import pytest

from rubricsmith import UserError, Workspace
from rubricsmith_agents import audit, generate, recheck, resume, revise
from tests.factories import add_candidates, make_content
from tests.loopback import Fault

TASK = "planning/travel_plan"
DAMAGED = make_content(1, reference_answer="It takes $\x0crac{1}{4}$ of a day.")


async def drafted(workspace, approve=False):
    result = await generate(workspace, TASK, 1, max_attempts=1)
    (candidate,) = workspace.candidates(run=result.run)
    return workspace.reviewer("reviewer-a").approve(candidate)[0] if approve else candidate


def with_critic(bench, model):
    config = bench().root / "rubricsmith.toml"
    config.write_text(config.read_text().replace('model = "critic"', f'model = "{model}"'))
    return Workspace(config.parent)


async def test_an_audit_without_fresh_evidence_keeps_the_provenance_and_the_suspects(bench, world):
    workspace = bench()
    id = (await drafted(workspace, approve=True)).id
    world.faults = {"wrong_reference": 1}
    with with_critic(bench, "sharp-critic") as sharper:
        assert [finding.check for finding in (await audit(sharper)).findings] == ["wrong_reference"]
    with with_critic(bench, "another-critic") as changed:
        await audit(changed, offline=True)
        (entry,) = changed.releases.create().entries()
        assert (changed.candidate(id).queued, changed.candidate(id).reason) == (True, "wrong_reference")
    assert (entry.gates["verify"], entry.gates["panel"]) == ("failed", "passed")
    assert len(entry.models["panel"]) == 3
    assert "another-critic" not in str(entry.models)


@pytest.mark.parametrize("reply", [Fault("too_long"), "I have no view."])
async def test_what_could_not_be_checked_is_reported_and_is_no_suspect(bench, world, server, reply):
    workspace = bench()
    kept, _ = add_candidates(workspace, [make_content(1), make_content(2)])
    workspace.reviewer("reviewer-a").approve(kept, force=True)
    server.responder = lambda call: reply if call.model == "critic" else world(call)
    audited, rechecked = await audit(workspace), await recheck(workspace)
    assert all("1 of 1 could not be checked" in result.shortfall for result in (audited, rechecked))
    assert (audited.findings, workspace.run_to_resume()) == ((), None)
    assert [(c.status, c.queued) for c in workspace.candidates()] == [("approved", False), ("flagged", True)]


@pytest.mark.parametrize("offline", [True, False])
async def test_an_audit_checks_the_text_that_is_in_the_benchmark(bench, offline):
    workspace = bench()
    (id,) = add_candidates(workspace, [DAMAGED])
    workspace.reviewer("reviewer-a").approve(id, force=True)
    workspace.reviewer("reviewer-a").edit(id, make_content(1))
    assert [finding.check for finding in (await audit(workspace, offline=offline)).findings] == ["latex_damage"]


def test_an_edit_lifts_no_ruling_and_a_bad_one_can_be_turned_down(workspace):
    rejected, retired, approved = add_candidates(workspace, [make_content(seed) for seed in range(3)])
    reviewer = workspace.reviewer("reviewer-a")
    reviewer.approve(retired, approved, force=True)
    reviewer.reject(rejected, reason="Dull.")
    reviewer.retire(retired, reason="Leaked.")
    edited = [reviewer.edit(id, make_content(id)) for id in (rejected, retired, approved)]
    assert [(c.status, c.queued) for c in edited] == [("rejected", False), ("retired", False), ("approved", True)]
    (kept,) = reviewer.reject(approved, reason="It was better before.")
    assert (kept.status, kept.queued, workspace.dossier(approved).content) == ("approved", False, make_content(2))
    assert [entry.reviewers for entry in workspace.releases.create().entries()] == [("reviewer-a",)]


async def test_a_stopped_revision_is_dropped_once_someone_decides(bench):
    workspace = bench()
    id = (await drafted(workspace)).id
    with pytest.raises(UserError, match="budget"):
        await revise(workspace, id, "Mention the deadline.", budget=0)
    workspace.reviewer("reviewer-a").reject(id, reason="Dull.")
    await resume(workspace, budget=1)
    assert (workspace.candidate(id).status, workspace.candidate(id).revision) == ("rejected", 1)


async def test_a_filtered_candidate_gets_another_chance_only_when_its_gate_lets_it_through(bench, world):
    world.faults = {"wrong_reference": 1}
    id = (await drafted(bench("[gates]\nmax_revisions = 0\n"))).id

    def status_in(workspace):
        workspace.apply_settings()
        return workspace.candidate(id).status

    with with_critic(bench, "another-critic") as changed:
        assert status_in(changed) == "filtered"
    assert status_in(bench('[gates]\nignore = ["wrong_reference"]\n')) == "incomplete"
    assert status_in(bench()) == "filtered"


async def test_correcting_the_panels_order_clears_an_inversion(bench, world):
    world.faults = {"inverted": 1}
    candidate = await drafted(bench())
    assert candidate.reason == "inverted"
    corrected = bench(panel=["strong", "middle", "weak"])
    corrected.apply_settings()
    assert corrected.candidate(candidate.id).reason != "inverted"


async def test_a_run_never_filters_what_a_person_has_edited(bench):
    workspace, edited = bench("[gates]\nverify = false\nprobe = false\n"), []

    def edit_the_first(progress):
        if progress.finished and not edited:
            edited.append(workspace.reviewer("reviewer-a").edit(progress.finished.id, make_content("mine")).id)

    await generate(workspace, TASK, 1, oversample=4, on_progress=edit_the_first)
    assert [candidate.id for candidate in workspace.candidates() if candidate.queued] == edited
