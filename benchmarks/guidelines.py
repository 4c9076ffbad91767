"""What guidelines do for the approval rate, in a simulation, and whether a real model can distil them.

python -m benchmarks.guidelines
python -m benchmarks.guidelines --suggest-with URL MODEL
"""

import argparse
import asyncio
import tempfile
from pathlib import Path

import yaml

import rubricsmith_agents as agents
from tests.factories import add_candidates, make_content, make_workspace
from tests.loopback import LoopbackServer
from tests.simulated.setup import simulated_workspace
from tests.simulated.tastes import LANGUAGES, SETTINGS, TASKS, HabitWorld, review, strays


async def simulate(folder: Path, seed: int, size: int, *, adopt: bool) -> bool:
    world = HabitWorld(seed=seed, critic_recall=0.9, mend_rate=0.9)
    with LoopbackServer(world) as server, simulated_workspace(folder, server.url, SETTINGS) as workspace:
        first = await agents.generate(workspace, TASKS, size, languages=LANGUAGES)
        before = review(workspace, first.run)
        for each in await agents.suggest_guidelines(workspace) if adopt else ():
            workspace.add_guideline(each.text, task=each.task, language=each.language)
        calls = len(server.calls)
        second = await agents.generate(workspace, TASKS, size, languages=LANGUAGES)
        after, out_of_scope = review(workspace, second.run), len(strays(workspace, server.calls[calls:]))
        print(
            f"seed {seed}, {len(workspace.guidelines.all())} guidelines: approved {before:.0%}, then {after:.0%}; "
            f"calls {first.calls}, then {second.calls}; {out_of_scope} out of scope",
            flush=True,
        )
        return before < 0.6 and after >= 0.9 and not out_of_scope


async def distil(folder: Path, url: str, model: str) -> None:
    table = f'[models.m]\nprovider = "compatible"\nmodel = "{model}"\nbase_url = "{url}"\ntimeout = 1800\n'
    decisions = yaml.safe_load(Path(__file__).with_name("guidelines_decisions.yaml").read_bytes())
    with make_workspace(folder, f'{table}[roles]\ndrafters = ["m"]') as workspace:
        reviewer, rules = workspace.reviewer("model-written"), {}
        for number, each in enumerate(decisions):
            capability, task = each["task"].split("/")
            content = make_content(number, input=each["input"], reference_answer=each.get("reference", "Not shown."))
            (id,) = add_candidates(workspace, [content], capability=capability, task=task, language=each["language"])
            rules[id] = each.get("rule", "none")
            if "reject" in each:
                reviewer.reject(id, reason=each["reject"])
            else:
                change = {"reference_answer": each["edit"]} if "edit" in each else {"input": each["edit_input"]}
                reviewer.edit(id, content.model_copy(update=change))
        for found in await agents.suggest_guidelines(workspace):
            print(f"{found.text}\n  for {found.scope}; rests on {[rules[each.id] for each in found.support]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suggest-with", nargs=2, metavar=("URL", "MODEL"), help="an OpenAI-compatible server")
    parser.add_argument("--size", type=int, default=60)
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        if options.suggest_with:
            asyncio.run(distil(Path(name), *options.suggest_with))
            return
        asyncio.run(simulate(Path(name) / "baseline", 0, options.size, adopt=False))
        met = [asyncio.run(simulate(Path(name) / str(n), n, options.size, adopt=True)) for n in range(options.seeds)]
    raise SystemExit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
