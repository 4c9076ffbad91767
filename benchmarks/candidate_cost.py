"""Dollars for each sound candidate that reaches review, with the `mixed` preset, beside the last release.

Both versions run their own commands, prompts and preset against the same simulated models.
"""

import re
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.earlier import EARLIER, ROOT, checkouts
from benchmarks.simulation import fallible_world, verdict
from rubricsmith.store import revisions
from rubricsmith.workspace import Workspace
from tests.simulated.commands import bare_environment
from tests.simulated.lifelike import ABILITIES, LifelikeWorld, VendorServer
from tests.simulated.world import FAULTS

FAULTY = 0.3
OTHER_SHAPES = {
    "reasoning/high_school_mwp": "verifiers",
    "tool_usage/api_documentation": "tools",
    "instruction_following/semantic_constraint": "a checklist",
    "refinement/essay_revision": "two turns",
}
STEPS = {"Drafting": "plan draft", "Revising": "revise", "Verify": "verify", "Probe answers": "probe"}
STEPS |= {"Panel answers": "panel", "Judging": "judge"}


@dataclass
class Measured:
    spent: dict[str, Counter[str]]
    """By template."""
    drafts: Counter[str]

    def each(self, what: str = "usd", folders: str = "") -> float:
        """For each sound candidate that reached review."""
        chosen = (t for name, t in self.spent.items() if not folders or name.partition("/")[0] in folders.split())
        return sum(tally[what] for tally in chosen) / self.drafts["sound in review"]


def rubricsmith(code: Path, folder: Path, *arguments: object) -> None:
    environment = bare_environment() | {"PYTHONPATH": f"{code}:{code / 'agents'}:{code / 'tui'}"}
    program = [sys.executable, "-c", "from rubricsmith_tui.cli.app import main; main()", "--json"]
    ran = subprocess.run([*program, *map(str, arguments)], cwd=folder, env=environment, capture_output=True, text=True)
    if not ran.stdout or '"error"' in ran.stdout[:20]:
        raise RuntimeError(ran.stdout + ran.stderr)


def measure(code: Path, *arguments: object, faulty: float = FAULTY, quick: bool = True) -> Measured:
    world = LifelikeWorld(**vars(replace(fallible_world(faulty), abilities=ABILITIES)), prompts=code / "prompts")
    with tempfile.TemporaryDirectory() as name, VendorServer(world, latency=0.2) as server:
        folder = Path(name)
        rubricsmith(code, folder, "init", "--preset", "mixed")
        config = folder / "rubricsmith.toml"
        preset = config.read_text() if quick else re.sub(r"quick_judges.*", "", config.read_text())
        config.write_text(server.configure(preset))
        rubricsmith(code, folder, "generate", *arguments)
        with Workspace(folder) as workspace:
            return Measured(server.by_template, fates(workspace, world))


def fates(workspace: Workspace, world: LifelikeWorld) -> Counter[str]:
    drafts: Counter[str] = Counter()
    with workspace.database.snapshot() as connection:
        for candidate in workspace.candidates():
            history = revisions.history(connection, candidate.id)
            first, last = (world.fault_of(each.content.model_dump_json()) for each in (history[0], history[-1]))
            surplus = candidate.reason == "discrimination"
            stopped = any(fault.check != "discrimination" for fault in history[0].assessment.faults)
            drafts["sound in review"] += candidate.status in ("ready", "flagged") and not last
            drafts["surplus"] += surplus
            if first:
                drafts.update({"planted": 1, "caught": stopped, f"planted {first}": 1, f"caught {first}": stopped})
            else:
                lost = candidate.status in ("filtered", "incomplete") and not surplus
                drafts.update(sound=1, lost=lost, flagged=candidate.status == "flagged")
    return drafts


def row(label: str, before: float, now: float, form: str = "${:.4f}") -> None:
    print(f"| {label} | {form.format(before)} | {form.format(now)} | {now / (before or 1):.0%} |", flush=True)


def defaults(old: Path, wanted: int = 60) -> bool:
    print(f"| For each sound candidate in review | {EARLIER} | Now | Share |\n|---|---|---|---|")
    before, now = (measure(code, "planning", "-n", wanted) for code in (old, ROOT))
    row("Each version's defaults", before.each(), now.each())
    for step, folders in STEPS.items():
        row(f"  {step}", before.each(folders=folders), now.each(folders=folders))
    row("  if nothing were cached", before.each("usd_uncached"), now.each("usd_uncached"))
    row("  if no model reasoned", *(each.each() - each.each("usd_reasoning") for each in (before, now)))
    for what in ("calls", "dear_calls", "input", "output"):
        row(f"  {what}", before.each(what), now.each(what), "{:,.0f}")
    return verdict("at most half the cost", now.each() <= before.each() / 2)


def causes(old: Path, wanted: int = 60) -> bool:
    print(f"| With `--oversample 1` in both | {EARLIER} | Now | Share |\n|---|---|---|---|")
    command = ("planning", "-n", wanted, "--oversample", 1)
    before, now = (measure(code, *command).each() for code in (old, ROOT))
    row("`planning`", before, now)
    row("  without quick judges", before, measure(ROOT, *command, quick=False).each())
    return verdict("cheaper at the same oversampling", now < before)


def shapes(old: Path, wanted: int = 16) -> bool:
    print(f"| Each version's defaults | {EARLIER} | Now | Share |\n|---|---|---|---|")
    cheaper = []
    for task, shape in OTHER_SHAPES.items():
        before, now = (measure(code, task, "-n", wanted).each() for code in (old, ROOT))
        row(f"`{task}`, now with {shape}", before, now)
        cheaper.append(now < before)
    return verdict("cheaper in every shape", all(cheaper))


def faults(old: Path, briefs: int = 280) -> bool:
    command = ("planning", "-n", briefs, "--oversample", 1, "--max-attempts", briefs)
    before, now = (measure(code, *command, faulty=0.6).drafts for code in (old, ROOT))
    print(f"| Of {briefs} drafts | {EARLIER} | Now |\n|---|---|---|")
    counts = [("caught", "planted"), ("lost", "sound"), ("flagged", "sound")]
    for part, whole in (*counts, *((f"caught {fault}", f"planted {fault}") for fault in FAULTS)):
        print(f"| {part} | {before[part]} of {before[whole]} | {now[part]} of {now[whole]} |")
    met = now["caught"] >= before["caught"] and now["lost"] <= before["lost"]
    return verdict("no fewer faults caught, and no more sound drafts lost", met)


def main(*names: str) -> int:
    parts = {part.__name__: part for part in (defaults, causes, shapes, faults)}
    with tempfile.TemporaryDirectory() as folder:
        old = checkouts(Path(folder))[EARLIER]
        met = [parts[name](old) for name in names or parts]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
