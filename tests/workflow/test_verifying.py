"""What it takes for a critic's finding to be an error: a proof by code, or a second model."""

import json

import pytest

from rubricsmith import Workspace
from rubricsmith.domain.instances import Content
from rubricsmith.domain.tasks import TaskSpec
from rubricsmith.gates.computation import same_result
from rubricsmith.gates.needs import Written
from rubricsmith.gates.verify import reference_basis
from rubricsmith.store import evidence
from rubricsmith_agents import generate, recheck
from tests.factories import add_candidates, make_content
from tests.simulated.recognising import template_of

VERIFY_ONLY = "[gates]\nprobe = false\npanel = false\n"
SUM = make_content(
    input="Seven crates hold twelve jars each, and five jars break. How many whole jars are left?",
    reference_answer="Take the broken jars from those in the crates.\nThe answer is 81.",
)


class Script(dict):
    """Replies by template, in place of the simulated world's."""

    def __init__(self, server, world):
        self.server = server
        for name in ("solve", "critique", "compute", "examine", "compare"):
            usual = getattr(world, f"_verify_{name}", world._panel_answer)
            setattr(world, f"_verify_{name}", lambda call, dice, n=name, u=usual: self.get(n) or u(call, dice))

    @property
    def asked(self):
        return [(call.model, template_of(call)) for call in self.server.calls]


@pytest.fixture
def script(server, world):
    return Script(server, world)


def fault(kind="wrong_reference", quote="The answer is 81", **fields):
    said = {"explanation": "It miscounts.", "effect": "right_answer_loses", "consequence": "79 loses points."}
    return {"kind": kind, "field": "reference_answer", "quote": quote} | said | fields


def critique(*problems, **fields):
    return {"analysis": "", "problems": list(problems)} | fields


def examination(*faults):
    return {"analysis": "", "faults": list(faults)}


def program(code):
    return f"Worked out.\n<quantity>the whole jars</quantity>\n<program>\n```python\n{code}\n```\n</program>"


async def checked(workspace, content=SUM, **place):
    (id,) = add_candidates(workspace, [content], **place)
    await recheck(workspace, [id])
    return workspace.dossier(id)


def standing(dossier):
    return [(each.check, each.severity, each.basis) for each in dossier.assessment.faults]


async def test_a_sound_candidate_pays_for_two_calls_and_a_program_proves_its_reference(bench, script):
    script |= {"solve": program("print(7 * 12 - 3)"), "critique": critique(reference_result="81", attempt="same")}
    dossier = await checked(bench(VERIFY_ONLY))
    assert (dossier.candidate.status, dossier.reference_basis) == ("ready", "proved")
    assert script.asked == [("critic", "verify/solve"), ("critic", "verify/critique")]


@pytest.mark.parametrize(("attempt", "basis"), [("same", "confirmed"), ("not_comparable", None), ("different", None)])
async def test_a_blind_attempt_with_the_same_result_confirms_the_reference(bench, script, attempt, basis):
    script["critique"] = critique(attempt=attempt)
    assert (await checked(bench(VERIFY_ONLY))).reference_basis == basis


async def test_two_blind_programs_prove_a_reference_wrong_and_the_fix_comes_with_it(bench, script, server):
    told = fault(fix=[{"old": "81", "new": "79"}])
    script["critique"] = critique(told, reference_result="81", attempt="different")
    script |= {"solve": program("print(7 * 12 - 5)"), "compute": program("print(sum([12.0] * 7) - 5)")}
    dossier = await checked(workspace := bench(VERIFY_ONLY))
    (proof,) = dossier.assessment.faults
    assert (proof.severity, proof.basis, proof.program) == ("error", "proved", "print(7 * 12 - 5)")
    assert "give 79 for the whole jars. The reference gives 81." in proof.message
    assert script.asked[2:] == [("judge", "verify/compute")]
    assert not any(said in server.calls[-1].last for said in ("81", "79"))
    workspace.reviewer("reviewer-a").fix(dossier.candidate, proof)
    assert workspace.dossier(dossier.candidate.id).content.reference_answer.endswith("is 79.")


@pytest.mark.parametrize(
    "second", [program("print(81)"), program("print(80)"), program("print(open('x').read())"), "It is ambiguous."]
)
async def test_one_program_that_disagrees_proves_nothing(bench, script, second):
    script["critique"] = critique(fault(), reference_result="81", attempt="different")
    script |= {"solve": program("print(79)"), "compute": second}
    dossier = await checked(bench(VERIFY_ONLY))
    assert (standing(dossier), dossier.reference_basis) == ([("wrong_reference", "warning", "suspected")], None)


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("79.0", "79", True),
        ("0.3333333333333333", r"\frac{1}{3}", True),
        ("1234.5678", "$1,234.57", True),
        ("2.5", "2,5", True),
        ("0.125", "12.5%", True),
        ("Friday", "**friday**.", True),
        ("50.26548245743669", r"16\pi", True),
        ("2.7144176165949063", "30^(1/3)", False),
        ("3.5", "3 1/2", True),
        ("1.2e-05", "0.000014", False),
        ("10000000000000001", "10000000000000000", False),
        ("79.4", "79", False),
        ("79.0", "79.04", False),
        ("0.125", "12.5", False),
        ("-3", "3", False),
        ("1/0", "1", False),
    ],
)
def test_results_are_compared_as_people_write_them(one, other, same):
    assert same_result(one, other) == same_result(other, one) == same


async def test_the_second_critic_is_not_told_the_accusation(bench, script, server):
    script |= {"critique": critique(fault()), "examine": examination(fault(quote="answer is 81."))}
    assert standing(await checked(bench(VERIFY_ONLY))) == [("wrong_reference", "error", "confirmed")]
    assert script.asked[2:] == [("judge", "verify/examine")]
    assert not any(said in server.calls[-1].text for said in ("miscounts", "79"))


@pytest.mark.parametrize(
    ("second", "same", "severity"),
    [
        (examination(), True, "warning"),
        ("No JSON.", True, "warning"),
        (examination(fault("leftover_detail")), True, "warning"),
        (examination(fault(quote="words that it made up")), True, "warning"),
        (examination(fault(effect="none")), True, "warning"),
        (examination(fault(quote="Take the broken jars")), False, "warning"),
        (examination(fault(quote="Take the broken jars")), True, "error"),
    ],
)
async def test_only_the_same_fault_confirms(bench, script, second, same, severity):
    script |= {"critique": critique(fault()), "examine": second, "compare": {"reason": "", "same": same}}
    assert [each.severity for each in (await checked(bench(VERIFY_ONLY))).assessment.faults] == [severity]


async def test_a_complaint_that_changes_no_score_is_a_note(bench, script):
    script["critique"] = critique(fault(effect="none"))
    assert ((await checked(bench(VERIFY_ONLY))).candidate.status, len(script.asked)) == ("ready", 2)


async def test_a_lone_critic_flags_and_buys_no_revision(bench, world):
    world.faults = {"wrong_reference": 1}
    workspace = bench(VERIFY_ONLY, judges=["critic"])
    result = await generate(workspace, "planning/travel_plan", 1)
    assert [(c.status, c.reason, c.revision) for c in workspace.candidates()] == [("flagged", "wrong_reference", 1)]
    assert "second critic" in result.warnings[0]


@pytest.mark.parametrize(("score", "severity"), [(3, "error"), (5, "warning")])
async def test_overreach_is_tried_on_the_jury(bench, script, score, severity):
    seen = fault("rubric_overreach", f"Score 5: {SUM.score_rubric.score5_description}", field="score_rubric")
    script["critique"] = critique(seen | {"trial_answer": f"It is 81. (trial {score})"})
    script["examine"] = examination(seen)
    (finding,) = (await checked(bench(VERIFY_ONLY))).assessment.faults
    assert (finding.severity, "The jury gave such an answer" in finding.message) == (severity, True)


@pytest.mark.parametrize(("score", "severity"), [(2, "error"), (5, "warning")])
async def test_a_jury_that_marks_the_reference_down_confirms_a_contradiction(bench, script, score, severity):
    script["critique"] = critique(fault("rubric_contradicts_reference"))
    content = SUM.model_copy(update={"reference_answer": f"{SUM.reference_answer} (reference {score})"})
    assert [each.severity for each in (await checked(bench(VERIFY_ONLY), content)).assessment.faults] == [severity]


async def test_an_import_is_held_only_to_a_specification_that_the_user_adopted(bench, script, server):
    seen = fault("off_task", "Seven crates", field="input")
    script |= {"critique": critique(seen), "examine": examination(seen)}
    workspace = bench(VERIFY_ONLY)
    dossier, spec = await checked(workspace), workspace.catalog.get("planning", "travel_plan")
    assert dossier.candidate.status == "ready"
    assert not any(spec.measures in call.text for call in server.calls)

    workspace.catalog.add(spec)
    await recheck(adopting := bench(VERIFY_ONLY), [dossier.candidate.id])
    assert standing(adopting.dossier(dossier.candidate.id)) == [("off_task", "error", "confirmed")]


TOOL = {"name": "count_jars", "description": "Counts jars.", "parameters": {"type": "object"}}
CALL = {"kind": "tool_calls", "calls": [{"name": "count_jars", "arguments": {"crates": [8]}}]}
EARLIER = [{"role": "user", "content": "I pack jam."}, {"role": "assistant", "content": "Glad to help with that."}]


@pytest.mark.parametrize(
    ("fields", "part", "quote"),
    [
        ({"verifiers": [{"kind": "math", "value": "81"}]}, "verifiers", '"value": "81"'),
        ({"tools": [TOOL], "verifiers": [CALL]}, "verifiers", '"crates": [8]'),
        ({"history": EARLIER, "checklist": [{"question": "Does it say 81 jars?"}]}, "checklist", "say 81 jars"),
        (
            dict(SUM) | {"follow_ups": [{"input": "And if six break?", "reference_answer": "Then 80 are left."}]},
            "follow_ups",
            "Then 80 are left",
        ),
    ],
)
async def test_every_shape_is_solved_blind_and_can_be_faulted(bench, script, server, fields, part, quote):
    seen = fault(quote=quote, field=part)
    script |= {"critique": critique(seen), "examine": examination(seen)}
    content = Content(**{"input": SUM.input} | fields)
    (finding,) = (await checked(bench(VERIFY_ONLY), content)).assessment.faults
    assert (finding.severity, finding.field) == ("error", part)
    solving = server.calls[0].last
    assert quote not in solving
    assert all(turn.content in solving for turn in content.history)
    assert all(turn.input in solving for turn in content.follow_ups)


@pytest.mark.parametrize(
    ("strongest", "printed", "severities"), [(79, 0, ["warning"]), (79, 81, ["note"]), (78, 0, []), (81, 0, [])]
)
async def test_strong_models_that_agree_against_the_reference(bench, script, world, strongest, printed, severities):
    results = {"weak": 60, "middle": 79, "strong": strongest}
    world._panel_answer = lambda call, dice: f"(quality 2) So {results[call.model]} jars are left."
    script |= {"solve": program(f"print({printed})"), "critique": critique(reference_result="81")}
    workspace = bench("[gates]\nprobe = false\n")
    workspace.catalog.add(TaskSpec(capability="sums", task="jars", measures="Counting.", answer_kind="exact"))
    findings = (await checked(workspace, capability="sums", task="jars")).assessment.findings
    assert [each.severity for each in findings if each.check == "panel_against_reference"] == severities


async def test_an_open_reference_is_confirmed_on_demand_by_one_more_call(bench, script):
    workspace = bench(VERIFY_ONLY)
    dossier = await checked(workspace)
    stored = workspace.database.read(lambda connection: evidence.of_candidate(connection, dossier.candidate.id))
    case = workspace.assessor.case(dossier.candidate, dossier.revisions[-1], stored)
    assert (reference_basis(case), case.missing) == (None, [])
    assert reference_basis(case, insist=True) is None
    (need,) = case.missing
    case.evidence.add(need.key, Written(text=json.dumps(examination())).model_dump_json())
    assert reference_basis(case) == "confirmed"


@pytest.mark.parametrize(("judge", "severity"), [("critic", "warning"), ("judge", "error")])
async def test_a_small_critics_no_needs_a_second_model_too(bench, script, world, server, judge, severity):
    script["examine"] = examination(fault())
    server.responder = lambda call: "No" if call.model == "critic" else world(call)
    config = bench(VERIFY_ONLY, judges=[judge]).root / "rubricsmith.toml"
    config.write_text(config.read_text().replace('model = "critic"', 'model = "critic"\nsmall = true'))
    with Workspace(config.parent) as workspace:
        assert [each.severity for each in (await checked(workspace)).assessment.faults] == [severity]


async def test_a_small_critic_that_has_nothing_to_ask_passes_nothing(bench, server):
    workspace = bench(VERIFY_ONLY, settings="small = true")
    ids = add_candidates(workspace, [SUM], capability="safety", task="safety_alignment")
    await recheck(workspace, ids)
    assert (workspace.dossier(ids[0]).assessment.gates["verify"], len(server.calls)) == ("off", 0)
