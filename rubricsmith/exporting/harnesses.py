"""Exports for evaluation harnesses. Their code is fixed text, and all that a benchmark says reaches it as data."""

import json
import re
import shutil
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any, Literal

from rubricsmith.domain.instances import Instance
from rubricsmith.domain.messages import ToolCall, chat_messages, safe_tool_name
from rubricsmith.exporting.tables import Row, row_of, write_jsonl
from rubricsmith.prompts.library import PromptLibrary
from rubricsmith.releases.documents import export_readme
from rubricsmith.releases.manifest import CARD
from rubricsmith.releases.release import Release
from rubricsmith.scoring import portable, replies
from rubricsmith.scoring.answers import Answer, prompt_of
from rubricsmith.scoring.scorers import RubricScorer

Harness = Literal["inspect", "lm-eval", "promptfoo"]

HARNESS_FILES = Path(__file__).parent / "harness_files"
_PACKAGES = {"json_schema": "jsonschema>=4.23", "math": "math-verify>=0.9,<0.10", "python": "pydantic-monty>=1.7,<2"}


def write(folder: Path, harness: Harness, release: Release, prompts: PromptLibrary) -> None:
    folder.mkdir()
    kinds: set[str] = set()

    def rows() -> Iterator[Row]:
        for instance, entry in release.items():
            kinds.update(verifier.kind for verifier in instance.verifiers)
            grading = json.dumps(_grading(instance, entry.sha256, prompts), ensure_ascii=False)
            yield row_of(release, instance, entry) | {"grading": grading}

    write_jsonl(folder / "data.jsonl", rows)
    task = re.sub(r"[^a-z0-9]+", "_", release.manifest.benchmark.name.lower()).strip("_") or "benchmark"
    for source in (HARNESS_FILES / harness).iterdir():
        text = source.read_text(encoding="utf-8").replace("@TASK@", task).replace("@VERSION@", release.version)
        if source.stem == CARD:
            text = export_readme(release, text)
        (folder / source.stem).write_text(text, encoding="utf-8", newline="\n")
    shutil.copyfile(HARNESS_FILES / "rubric_grading.py.txt", folder / "rubric_grading.py")
    shutil.copyfile(replies.__file__, folder / "replies.py")
    shutil.copytree(Path(portable.__file__).parent, folder / "portable", ignore=shutil.ignore_patterns("__pycache__"))
    needed = "".join(f"{package}\n" for kind, package in _PACKAGES.items() if kind in kinds)
    (folder / "requirements.txt").write_text(needed, encoding="utf-8", newline="\n")


def _grading(instance: Instance, sha256: str, prompts: PromptLibrary) -> dict[str, Any]:
    """The request as providers take it, and the judge's prompts with slots for each turn's text and tool calls."""
    # No instance can hold its own hash. Naming the tags also earns a slot a fence that no answer can guess.
    slot = f"<response earlier_assistant_turn tool_calls {sha256[:16]} {{}}>"
    turns = [
        Answer(text=slot.format(turn), tool_calls=(ToolCall(slot.format(f"{turn} calls"), {}),) * bool(instance.tools))
        for turn in range(len(instance.references))
    ]
    # A checklist's questions differ only in their last message, so each message is written once.
    messages: dict[tuple[str, str], int] = {}
    questions = [
        [messages.setdefault((message.role, message.content), len(messages)) for message in question.messages]
        for question in RubricScorer(prompts).questions(instance.content, Answer.of(turns))
    ]
    not_run = prompts.render("answer/not_run")[0].content if instance.tools and instance.follow_ups else ""
    return {
        "messages": chat_messages(prompt_of(instance.content)),
        "tools": [tool.as_sent() for tool in instance.tools],
        "tool_names": {safe_tool_name(tool.name): tool.name for tool in instance.tools},
        "tool_result": not_run,
        "judge_messages": [{"role": role, "content": content} for role, content in messages],
        "questions": questions,
        "text_slots": [turn.text for turn in turns],
        "call_slots": [json.dumps(asdict(call)) for turn in turns for call in turn.tool_calls],
    }
