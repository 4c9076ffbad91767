"""What a person does with an audit: reads it in order, fixes, dismisses, and reports."""

import shutil

import pytest

from rubricsmith.domain import Query
from rubricsmith_agents.runs import audits
from tests.factories import add_candidates, make_content, make_instance, make_workspace
from tests.releases.helpers import fill

SLIP = make_content(1, reference_answer="Half of the walk is 48 / 2 = 25 minutes, so go to the bank first.")
DAMAGED = make_content(
    2, input="Which errand takes $\x0crac{1}{4}$ of a day?", reference_answer="The bank, at $2 \times 3$ hours."
)
BLANK = make_content(3, reference_answer="Walk to [Insert city] first, and then home.")
SLIP_ID = "planning_travel_plan_0"


def benchmark(workspace, *contents):
    ids = add_candidates(workspace, contents)
    workspace.reviewer("reviewer-a").approve(*ids, force=True)
    return ids


def test_findings_and_the_queue_come_most_certain_and_most_harmful_first(workspace, cli):
    blank, damaged, slip = benchmark(workspace, BLANK, DAMAGED, SLIP)
    found = [(f["check"], f["basis"]) for f in cli("audit", "--offline", "--json").json["findings"]]
    assert found == [("arithmetic", "proved"), *[("latex_damage", "proved")] * 2, ("placeholder", "suspected")]
    assert [entry.id for entry in workspace.review_session("reviewer-a").queue(Query(), 9).entries] == [
        slip,
        damaged,
        blank,
    ]


def test_the_summary_is_short_and_no_line_is_padded_or_cut(workspace, cli):
    benchmark(
        workspace, *(make_content(n, reference_answer=f"{'Then ' * n}we see 48 / 2 = {30 + n}.") for n in range(16))
    )
    lines = cli("audit", "--offline").out.splitlines()
    assert lines[:3] == [f"{SLIP_ID} error (proved) arithmetic", "  The left side comes to 24.", "  “48 / 2 = 30”"]
    assert lines[-3].endswith("planning_travel_plan_12 and 3 more")
    assert lines[-1] == "Audited 16: 16 with errors, 0 with warnings only."
    assert all(line == line.rstrip() and "…" not in line for line in lines)


def test_a_dismissal_keeps_the_audit_green_until_that_text_changes(workspace, cli):
    (id,) = benchmark(workspace, SLIP)
    reviewer = workspace.reviewer("reviewer-a")
    assert cli("audit", "--offline").code == 1
    assert cli("dismiss", SLIP_ID, "--json").json[0]["queued"] is False
    assert cli("audit", "--offline").code == 0
    assert "dismissed by" in cli("show", SLIP_ID).out

    reviewer.approve(reviewer.edit(id, SLIP.model_copy(update={"system_prompt": "Be brief."})), force=True)
    assert cli("audit", "--offline").code == 0
    reviewer.approve(reviewer.edit(id, SLIP.model_copy(update={"reference_answer": "So 48 / 2 = 25."})), force=True)
    assert cli("audit", "--offline").code == 1


def test_a_dismissal_can_be_taken_back(workspace, cli):
    benchmark(workspace, SLIP)
    cli("audit", "--offline")
    cli("dismiss", SLIP_ID, "arithmetic")
    assert cli("dismiss", SLIP_ID, "--undo", "--json").json[0]["queued"] is True
    assert cli("audit", "--offline").code == 1
    assert "It has: arithmetic" in cli("dismiss", SLIP_ID, "duplicate").err


def test_a_clone_knows_what_was_dismissed_even_before_approval(workspace, cli):
    (id,) = add_candidates(workspace, [SLIP])
    workspace.assessor.reassess(workspace.candidate(id))
    assert [cli(*command).code for command in (["dismiss", id], ["approve", id, "--force"], ["release", "create"])] == [
        0
    ] * 3
    workspace.close()
    shutil.rmtree(workspace.root / ".rubricsmith")
    assert cli("audit", "--offline").code == 0
    dismissed = workspace.root / "dismissed.jsonl"
    assert "48 / 2" not in dismissed.read_text()
    dismissed.write_text(f"<<<<<<< HEAD\n{dismissed.read_text()}")
    assert "Line 1 of" in cli("audit", "--offline").err


def test_a_critics_finding_can_be_dismissed_after_its_evidence_has_gone_stale(bench, world, cli):
    world.faults = {"wrong_reference": 1}
    benchmark(workspace := bench(), make_content(1, input=f"{make_content(1).input} Ticket 0000000001."))
    assert cli("audit").code == 1
    assert cli("dismiss", SLIP_ID, "wrong_reference").code == 0
    config = workspace.root / "rubricsmith.toml"
    config.write_text(config.read_text().replace('model = "critic"', 'model = "another"'))
    assert cli("audit", "--json").json["findings"] == []
    assert cli("dismiss", SLIP_ID, "--undo").code == 0
    config.write_text(config.read_text().replace('model = "another"', 'model = "a-third"'))
    assert cli("dismiss", SLIP_ID, "wrong_reference", "--json").json[0]["queued"] is False


def test_one_fix_mends_every_lost_backslash_and_waits_for_approval(workspace, cli):
    (id,) = benchmark(workspace, DAMAGED)
    cli("audit", "--offline")
    assert cli("fix", id).code == 0
    mended = workspace.dossier(id).content
    assert (r"$\frac{1}{4}$" in mended.input, r"$2 \times 3$" in mended.reference_answer) == (True, True)
    assert cli("audit", "--offline").code == 1
    cli("approve", id, "--force")
    assert cli("audit", "--offline").code == 0


def test_the_report_gives_each_checks_precision(workspace, cli):
    slips = [make_content(n, reference_answer=f"It takes 48 / 2 = {30 + n} minutes.") for n in range(5)]
    fixed, retired, dismissed, kept, _ = benchmark(workspace, *slips)
    cli("audit", "--offline")
    (
        cli("fix", fixed),
        cli("retire", retired, "--reason", "Wrong."),
        cli("dismiss", dismissed),
        cli("approve", kept, "--force"),
    )
    (check,) = cli("report", "--json").json["checks"]
    assert check == {"check": "arithmetic", "raised": 5, "upheld": 2, "overruled": 2, "precision": 0.5}
    assert "Precision" in cli("report").out
    outcomes = [finding["outcome"] for finding in cli("report", "--findings", "--json").json["findings"]]
    assert outcomes == ["fixed", "turned_down", "kept", "open"]


def test_the_page_of_findings_holds_text_as_text_and_nothing_private(workspace, cli, tmp_path):
    benchmark(workspace, make_content(1, reference_answer="<script>Go.</script> 48 / 2 = 25"))
    secret = make_content(2, reference_answer="Then 7 * 6 = 41.").model_dump_json()
    (source := tmp_path / "held.jsonl").write_text(secret)
    assert cli("import", source, "--task", "planning/travel_plan", "--as", "benchmark", "--private-split").code == 0
    assert len(cli("audit", "--offline", "--json").json["findings"]) == 2
    assert cli("report", "--findings", "--out", page := tmp_path / "findings.html").code == 0
    assert [part in page.read_text() for part in ("48 / 2 = 24", "<script>", "7 * 6")] == [True, False, False]


def test_a_dry_run_calls_nothing_and_a_limit_carries_on_where_it_stopped(bench, server, cli):
    benchmark(bench("[gates]\nprobe = false\npanel = false\n"), *map(make_content, range(5)))
    expected = cli("audit", "--dry-run", "--json").json
    assert (expected["attempts"], expected["calls"], expected["cost_usd"] > 0, server.calls) == (5, 11, True, [])
    assert cli("audit", "--dry-run", "--limit", 2, "--json").json["attempts"] == 2
    assert [cli("audit", "--limit", 2, "--json").json["calls"] for _ in range(3)] == [4, 4, 2]
    assert cli("audit", "--dry-run", "--json").json["calls"] == 0


@pytest.mark.parametrize("limit", [0, -1])
def test_a_limit_below_one_is_refused(workspace, cli, limit):
    assert "Give 1 or more" in cli("audit", "--offline", f"--limit={limit}").err


def test_a_large_offline_audit_finds_the_same_on_several_cores(tmp_path, monkeypatch):

    instances = [make_instance(number) for number in range(5)]
    instances.append(make_instance(5, input=instances[0].input, reference_answer="It is 48 / 2 = 25 in all."))
    found = []
    for worth in (1000, 3):
        monkeypatch.setattr(audits, "_WORTH_A_PROCESS", worth)
        with make_workspace(tmp_path / str(worth)) as workspace:
            fill(workspace, instances)
            found.append([(each.id, each.check) for each in audits.audit_offline(workspace).findings])
            assert [each.instance_id for each in workspace.candidates() if each.queued] == [instances[5].id]
    assert found[0] == found[1]
    assert (instances[5].id, "duplicate") in found[0]
