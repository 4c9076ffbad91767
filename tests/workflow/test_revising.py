"""What a drafter's revision may not change."""

import json

import pytest

from rubricsmith import ChecklistItem
from rubricsmith_agents import generate, localize, revise
from tests.factories import add_candidates, make_content

SCREEN_ONLY = '[gates]\nverify = false\nprobe = false\npanel = false\nignore = ["language"]\n'
TIME, PLACE, MONEY = "Does the response get home by noon?", "Does it start at the bank?", "Is the fare under $5?"


def rewriting(server, world, **changes):
    def respond(call):
        reply = world(call)
        return json.dumps(json.loads(reply) | changes) if reply.startswith('{"system_prompt"') else reply

    server.responder = respond


async def test_a_tasks_fixed_system_prompt_outlasts_a_revision_and_a_localization(bench, server, world):
    root = bench().root
    (root / "tasks").mkdir()
    (root / "tasks" / "t.yaml").write_text("capability: a\ntask: b\nmeasures: Errands.\nsystem_prompt: Be brief.\n")
    workspace = bench(SCREEN_ONLY)
    await generate(workspace, "a/b", 1)
    (candidate,) = workspace.candidates()
    rewriting(server, world, system_prompt="Be long.")
    assert (await revise(workspace, candidate.id, "Make it harder.")).revision == 2
    workspace.reviewer("reviewer-a").approve(candidate.id, force=True)
    await localize(workspace, candidate.id, "ko")
    prompts = {workspace.dossier(each.id).content.system_prompt for each in workspace.candidates()}
    assert (len(workspace.candidates()) > 1, prompts) == (True, {"Be brief."})


@pytest.mark.parametrize(
    ("questions", "weights"),
    [
        ([TIME, PLACE], [7, 0.5]),
        ([PLACE, MONEY, "Does the response get home before noon?"], [0.5, 2, 7]),
        (["Are all errands done in the morning?", PLACE], [7, 0.5]),
    ],
)
async def test_a_revision_keeps_the_weights_that_a_person_set(bench, server, world, questions, weights):
    workspace = bench(SCREEN_ONLY)
    checklist = (ChecklistItem(question=TIME, weight=7), ChecklistItem(question=PLACE, weight=0.5))
    (id,) = add_candidates(workspace, [make_content(checklist=checklist)])
    rewriting(server, world, checklist=[{"question": question, "essential": True} for question in questions])
    await revise(workspace, id, "Tighten the rubric.")
    revised = workspace.dossier(id).content.checklist
    assert [(item.question, item.weight) for item in revised] == list(zip(questions, weights, strict=True))
