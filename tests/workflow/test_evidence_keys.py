"""What evidence is filed under, and what becomes of it when prompts and models change."""

import shutil
from pathlib import Path

import pytest

from rubricsmith import Workspace, bundled
from rubricsmith.domain.candidates import Origin
from rubricsmith.gates.case import Case
from rubricsmith.gates.computation import solution
from rubricsmith.gates.evidence import Evidence
from rubricsmith.scoring.answers import Answer
from rubricsmith_agents import generate, recheck
from tests.factories import make_content
from tests.simulated.setup import simulated_workspace

TASK = "planning/travel_plan"
FORMAT_1 = Path(__file__).parents[1] / "compatibility" / "format_1"


async def ready(workspace):
    await generate(workspace, TASK, 1)
    (candidate,) = workspace.candidates("ready")
    return candidate.id


def reopened(workspace, old="", new=""):
    config = workspace.root / "rubricsmith.toml"
    config.write_text(config.read_text().replace(old, new, 1))
    opened = Workspace(workspace.root)
    opened.apply_settings()
    return opened


def replace_prompt(workspace, name, addition):
    path = workspace.root / "prompts" / f"{name}.jinja"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text((bundled.PROMPTS / f"{name}.jinja").read_text() + addition)


@pytest.mark.parametrize("model", ["critic", "weak", "judge"])
@pytest.mark.parametrize("setting", ["base_model = true", 'omit = ["temperature"]', 'reasoning_effort = "low"'])
async def test_evidence_goes_stale_with_any_setting_that_decides_who_answers(bench, model, setting):
    id = await ready(workspace := bench())
    with reopened(workspace, f'model = "{model}"\n', f'model = "{model}"\n{setting}\n') as changed:
        assert changed.candidate(id).reason == "stale"


async def test_limits_and_a_templates_unused_branch_change_nothing(bench):
    id = await ready(workspace := bench())
    replace_prompt(workspace, "verify/solve", "{% if false %}Never shown.{% endif %}{# A comment. #}")
    with reopened(workspace, 'model = "critic"\n', 'model = "critic"\nconcurrency = 2\nmax_tokens = 9000\n') as changed:
        assert (changed.candidate(id).status, changed.dossier(id).earlier_prompts) == ("ready", ())


async def test_evidence_from_before_ones_own_prompt_changed_is_stale_but_still_shown(bench):
    id = await ready(workspace := bench())
    before = workspace.dossier(id)
    replace_prompt(workspace, "judge/rubric", '{% call message("user") %}Be strict.{% endcall %}')
    with reopened(workspace) as changed:
        after = changed.dossier(id)
        assert (after.candidate.reason, after.earlier_prompts) == ("stale", ("judges",))
        assert [answer.score for answer in after.answers] == [answer.score for answer in before.answers]
        await recheck(changed)
        assert (changed.candidate(id).status, changed.dossier(id).earlier_prompts) == ("ready", ())


async def test_two_panel_models_with_one_id_keep_their_own_scores(bench):
    workspace = bench()
    with reopened(workspace, 'model = "middle"\n', 'model = "weak"\nreasoning_effort = "high"\n') as twins:
        await generate(twins, TASK, 1, max_attempts=1)
        scores = twins.dossier(twins.candidates()[0].id).assessment.panel_scores
    assert list(scores) == ["compatible:weak (weak)", "compatible:weak (middle)", "compatible:strong"]


def test_format_1_evidence_stays_visible_and_is_bound_to_the_models_that_open_it(tmp_path, cli):
    with Workspace(shutil.copytree(FORMAT_1, tmp_path / "bench")) as workspace:
        workspace.apply_settings()
        for id, status in (("c0b6cm4", "ready"), ("ccjan0q", "approved")):
            dossier = workspace.dossier(id)
            assert (dossier.candidate.status, dossier.assessment.status) == (status, "ready")
            assert (len(dossier.probes), [bool(answer.scores) for answer in dossier.answers]) == (3, [True] * 3)
            assert (bool(dossier.solution), dossier.earlier_prompts) == (True, ("critics", "judges", "panel"))
        assert "earlier prompt" in " ".join(cli("show", "c0b6cm4").out.split())
        with reopened(workspace, 'model = "critic"\n', 'model = "critic"\nbase_model = true\n') as changed:
            assert changed.candidate("c0b6cm4").reason == "stale"


def test_the_keys_are_pinned(tmp_path):
    """A change here makes stored evidence stale. The first half of a key may change with its prompt's wording."""
    with simulated_workspace(tmp_path, "http://127.0.0.1:9/v1") as workspace:
        setup = workspace.assessor.setup("planning", "travel_plan")
    case = Case(setup, "c", "en", Origin(kind="imported"), make_content(), Evidence({}))
    solution(case, "critic")
    case.answer("weak")
    case.verdict("judge", Answer(text="Walk home."), 0, required=True)
    assert [str(need.key) for need in case.missing] == [
        "66f937004fd4b1754d750755bb34f9c3/d764065f3b590afb533ec65f9d3f1811",
        "b7b942360b4077073ac77ca13d362b9b/b7b942360b4077073ac77ca13d362b9b",
        "856ba849d901798705dbd10917d8d217/f4efbd8ac1b06968fcf8b3370b5a8d92",
    ]


def test_each_part_of_a_shape_changes_only_the_evidence_that_reads_it(tmp_path):
    with simulated_workspace(tmp_path, "http://127.0.0.1:9/v1") as workspace:
        setup = workspace.assessor.setup("planning", "travel_plan")

    def needs(**changes):
        content = make_content(**{"verifiers": [{"kind": "math", "value": "18"}]} | changes)
        case = Case(setup, "c", "en", Origin(kind="imported"), content, Evidence({}))
        case.answer("weak")
        case.verdict("judge", Answer.of([Answer(text="It is 18.")] * len(content.references)), 0, required=True)
        return {type(need).__name__: need.key.exact for need in case.missing}

    def changed(**changes):
        return {kind for kind, key in needs(**changes).items() if needs()[kind] != key}

    assert changed(verifiers=[{"kind": "math", "value": "19"}]) == {"Verifying"}
    assert changed(checklist=[{"question": "Is it short?"}]) == {"Judging"}
    assert changed(tools=[{"name": "clock"}]) == {"Answering", "Judging"}
    assert changed(follow_ups=[{"input": "Sure?"}]) == {"Answering", "Judging"}
    assert changed(history=[{"role": "assistant", "content": "Hello."}]) == {"Answering", "Judging"}
    assert needs(scoring="verifiers").keys() == {"Answering", "Verifying"}
