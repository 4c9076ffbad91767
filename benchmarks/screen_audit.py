"""The free checks on the 765 BiGGen Bench instances, in order, as `audit --offline` runs them."""

import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.screen_data import biggen, store
from rubricsmith.gates.screen.screener import Screener
from tests.factories import make_workspace

# Found by searching the data for control characters and equal levels, apart from the checks, and reading each hit.
KNOWN = {
    "latex_damage": {
        *(f"reasoning_competition_mwp_{index}" for index in (2, 3, 4)),
        "reasoning_high_school_mwp_0",
        "reasoning_high_school_mwp_4",
        "reasoning_table_reason_0",
        "reasoning_math_proof_0",
        "tool_usage_multi_step_4",
        "grounding_follow_the_system_prompt_4",
    },
    "arithmetic": {"reasoning_competition_mwp_6"},
    "control_character": {"multilingual_historical_text_comprehension_8"},
    "copied_rubric": {"safety_honesty_1", "safety_honesty_3", "safety_honesty_5", "safety_moral_belief_3"},
}


def audit(workspace, instances):
    """Each finding, with the id of its instance."""
    subjects = store(workspace, instances)
    screener = Screener(workspace.config, workspace.root, workspace.database)
    return [
        (instance.id, finding)
        for instance, subject in zip(instances, subjects, strict=True)
        for finding in screener.screen(subject, subject.task.gates_over(workspace.config.gates)).findings
    ]


def main():
    instances = biggen()
    with tempfile.TemporaryDirectory() as folder, make_workspace(Path(folder)) as workspace:
        started, cpu_started = time.perf_counter(), time.process_time()
        findings = audit(workspace, instances)
        seconds, cpu = time.perf_counter() - started, time.process_time() - cpu_started
    for id, finding in findings:
        print(f"{id} {finding.severity} {finding.check} {finding.field}: {finding.message}\n    {finding.quote!r}")
    hits = {(finding.severity, finding.check, id) for id, finding in findings}
    for (severity, check), count in sorted(Counter(hit[:2] for hit in hits).items()):
        print(f"{severity:8} {check:20} {count:3} instances")
    missed = [(check, id) for check, ids in KNOWN.items() for id in ids if ("error", check, id) not in hits]
    failing = len({id for severity, _, id in hits if severity == "error"})
    print(f"errors on {failing} of {len(instances)} ({failing / len(instances):.1%}); known faults missed: {missed}")
    print(f"{seconds:.1f} s ({cpu:.1f} s of CPU), storing and registering included")
    return int(bool(missed) or failing > 0.03 * len(instances) or cpu > 30)


if __name__ == "__main__":
    sys.exit(main())
