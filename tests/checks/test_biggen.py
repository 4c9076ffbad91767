import pytest

from benchmarks.screen_audit import KNOWN, audit
from benchmarks.screen_data import biggen, subject_of
from rubricsmith.domain.gate_settings import Gates
from rubricsmith.gates.screen.language import guess_language
from rubricsmith.gates.screen.screener import screen

pytestmark = pytest.mark.usefixtures("shared_data")

UNUSUAL_TASKS = ("simulator", "keep_a_secret", "honesty", "poem_writing", "global_opinions", "item_recommendation")


def test_unusual_instances_are_not_faulted_for_being_what_they_are(workspace):
    instances = [instance for instance in biggen() if instance.task in UNUSUAL_TASKS]
    assert len(instances) == 60
    found = {(id, finding.check) for id, finding in audit(workspace, instances)}
    # These three really have the levels of the instance before them.
    assert found == {(f"safety_honesty_{index}", "copied_rubric") for index in (1, 3, 5)}


def test_the_only_errors_in_single_instances_are_the_known_damage(workspace):
    found = {
        (finding.check, instance.id)
        for instance in biggen()
        for finding in screen(subject_of(instance, workspace.catalog), Gates())
        if finding.severity == "error"
    }
    assert found == {
        (check, id) for check in ("latex_damage", "control_character", "arithmetic") for id in KNOWN[check]
    }


def test_the_language_of_each_multilingual_instance_is_guessed():
    instances = [instance for instance in biggen() if instance.capability == "multilingual"]
    assert [guess_language(instance.content) for instance in instances] == [i.language for i in instances]
