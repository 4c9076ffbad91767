"""Workspaces whose models are on the loopback server."""

import json
import re

from tests.factories import make_instance, make_workspace

INSTANCES = [
    make_instance(0),
    make_instance(1),
    make_instance(2, language="pt-BR"),
    make_instance(0, capability="reasoning", task="llm_judge_absolute"),
]
IDS = [instance.id for instance in INSTANCES]


def respond(call):
    """`strong-1` earns 5s and any other model 2s, from judges that read the worth off the answer."""
    if call.model.startswith("judge"):
        return grade(int(re.search(r"worth (\d)", call.last)[1]))
    return f"An answer worth {5 if call.model == 'strong-1' else 2}."


def judging(score_of):
    """As `respond`, with judges that give `score_of(call)`."""
    return lambda call: grade(score_of(call)) if call.model.startswith("judge") else respond(call)


def grade(score):
    return json.dumps({"feedback": f"It deserves {score}.", "score": score})


def configure(folder, server, judges=("judge",), **changes):
    """Each keyword adds a model, or changes its settings."""
    toml = f"[roles]\njudges = {json.dumps(judges)}\n"
    for name in dict.fromkeys(("strong", "weak", *judges, *changes)):
        settings = server.model(**{"model": f"{name}-1", "retries": 0} | changes.get(name, {}))
        toml += f"[models.{name}]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in settings.items())
        toml += "".join(f"price.{name} = {rate}\n" for name, rate in server.price.items())
    return make_workspace(folder, toml)


def release(workspace, instances):
    source = workspace.root / "instances.jsonl"
    source.write_text("".join(instance.model_dump_json() + "\n" for instance in instances), encoding="utf-8")
    workspace.import_instances(str(source), license="MIT")
    return workspace.releases.create()
