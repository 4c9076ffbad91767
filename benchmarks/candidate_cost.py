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


def measure(code: Path, *arguments: object, faulty: float = FAULTY, toml: str = "", quick: bool = True) -> Measured:
    world = LifelikeWorld(**vars(replace(fallible_world(faulty), abilities=ABILITIES)), prompts=code / "prompts")
    with tempfile.TemporaryDirectory() as name, VendorServer(world, latency=0.2) as server:
        folder = Path(name)
        rubricsmith(code, folder, "init", "--preset", "mixed")
        config = folder / "rubricsmith.toml"
        preset = config.read_text() if quick else re.sub(r"quick_judges.*", "", config.read_text())
        config.write_text(f"{server.configure(preset)}\n{toml}")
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


def main(wanted: int = 70, briefs: int = 420) -> int:
    with tempfile.TemporaryDirectory() as folder:
        versions = checkouts(Path(folder)).values()
        print(f"| For each sound candidate in review | {EARLIER} | Now | Share |\n|---|---|---|---|")
        before, now = (measure(code, "planning", "-n", wanted) for code in versions)
        row("`planning`", before.each(), now.each())
        for step, folders in STEPS.items():
            row(f"  {step}", before.each(folders=folders), now.each(folders=folders))
        row("  if nothing were cached", before.each("usd_uncached"), now.each("usd_uncached"))
        row("  if no model reasoned", *(each.each() - each.each("usd_reasoning") for each in (before, now)))
        for what in ("calls", "dear_calls", "input", "output"):
            row(f"  {what}", before.each(what), now.each(what), "{:,.0f}")
        row("  without quick judges", before.each(), measure(ROOT, "planning", "-n", wanted, quick=False).each())
        row("  `--oversample 1.5`", before.each(), measure(ROOT, "planning", "-n", wanted, "--oversample", 1.5).each())
        for task, shape in OTHER_SHAPES.items():
            row(f"`{task}`, now with {shape}", *(measure(code, task, "-n", wanted // 2).each() for code in versions))

        fixed = ("planning", "-n", briefs, "--oversample", 1, "--max-attempts", briefs)
        old, new = (measure(code, *fixed, faulty=0.6).drafts for code in versions)
    print(f"\n| Of {briefs} drafts | {EARLIER} | Now |\n|---|---|---|")
    for part, whole in (("caught", "planted"), ("lost", "sound"), ("flagged", "sound")):
        print(f"| {whole}, {part} | {old[part]} of {old[whole]} | {new[part]} of {new[whole]} |")
    met = now.each() <= before.each() / 2 and new["caught"] >= old["caught"] and new["lost"] <= old["lost"]
    return int(not verdict("half the cost, with no fewer faults caught and no more sound drafts lost", met))


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
