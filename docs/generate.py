"""Writes the reference pages from the code. `make docs` runs it, and a test checks that they are up to date."""

import io
import json
import re
from pathlib import Path

from pydantic import BaseModel
from rich.console import Console

from rubricsmith.config.models import ModelConfig
from rubricsmith.config.settings import (
    BenchmarkSettings,
    Budget,
    Config,
    Drafting,
    Review,
    Reviewer,
    Roles,
    Screening,
    Targets,
)
from rubricsmith.domain.gate_settings import Gates
from rubricsmith.domain.tasks import TaskSpec
from rubricsmith_tui.cli.app import app

REFERENCE = Path(__file__).parent / "reference"
NOTICE = "<!-- Written by docs/generate.py. Change the code, then run `make docs`. -->"
TABLES = {
    "[benchmark]": BenchmarkSettings,
    "[models.NAME]": ModelConfig,
    "[roles]": Roles,
    "[drafting]": Drafting,
    "[gates]": Gates,
    "[screening]": Screening,
    "[budget]": Budget,
    "[review]": Review,
    "[reviewers.NAME]": Reviewer,
    "[targets]": Targets,
}


def commands_page():
    parts = [
        NOTICE,
        "# Commands",
        "`rubricsmith [-C DIR] [--json] [--debug] COMMAND`. Those three options may stand anywhere on the line. "
        "[JSON and exit codes](json.md) says what each command prints for a script.",
    ]
    for words in command_lines(app):
        parts += [f"## {' '.join(words)}", f"```text\n{help_of(words)}\n```"]
    return "\n\n".join(parts) + "\n"


def command_lines(parent, words=()):
    for name in parent:
        if not name.startswith("-"):
            children = list(command_lines(parent[name], (*words, name)))
            yield from children or [(*words, name)]


def help_of(words):
    page = io.StringIO()
    app.help_print(words, console=Console(file=page, width=116, color_system=None))
    text = re.sub(r"(?m)^│ +(--directory|--json|--debug) .*\n", "", page.getvalue())
    text = re.sub(r"(?m)^╭.*\n╰.*\n|^╰.*\n", "", text)
    text = re.sub(r"(?m)^╭─ (\w+) ─.*", r"\1:", text).replace("│", " ")
    return "\n".join(line.rstrip() for line in text.strip().splitlines())


def config_page():
    parts = [
        NOTICE,
        "# Configuration",
        "## rubricsmith.toml",
        "Only `benchmark.name` is required, and a command needs only the roles that it uses. An unknown key is an "
        "error. The file never holds a key or a password. One key stands above all tables:",
        table_of(Config, only=["database_url"]),
    ]
    for title, model in TABLES.items():
        parts += [f"### {title}", table_of(model)]
    parts += [
        "## Task specifications",
        "One YAML file for each task, anywhere under `tasks/`. It replaces a built-in task of the same name; "
        "`rubricsmith tasks show TASK` prints one to start from. `tasks/CAPABILITY/_capability.yaml` may hold a "
        "`capability` and its `description`.",
        table_of(TaskSpec),
        "[How the gates work](../gates.md#tasks-that-are-odd-on-purpose) lists the values of `intended`.",
    ]
    return "\n\n".join(parts) + "\n"


def table_of(model: type[BaseModel], only=None):
    model.model_rebuild()
    rows = ["| Key | Default | Meaning |", "|---|---|---|"]
    for name, field in model.model_fields.items():
        if only is None or name in only:
            default = field.get_default(call_default_factory=True)
            shown = (
                "required"
                if field.is_required()
                else ""
                if default in (None, "", (), {})
                else f"`{json.dumps(default)}`"
            )
            rows.append(f"| `{name}` | {shown} | {' '.join(field.description.split())} |")
    return "\n".join(rows)


PAGES = {REFERENCE / "commands.md": commands_page, REFERENCE / "config.md": config_page}

if __name__ == "__main__":
    for path, page in PAGES.items():
        path.write_text(page(), encoding="utf-8")
