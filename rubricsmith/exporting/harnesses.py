"""Exports for evaluation harnesses. Their code is fixed text, and all that a benchmark says reaches it as data."""

import re
import shutil
from pathlib import Path
from typing import Any, Literal

from rubricsmith.domain.instances import Instance
from rubricsmith.prompts.library import PromptLibrary
from rubricsmith.releases.documents import export_readme
from rubricsmith.releases.manifest import CARD, json_line
from rubricsmith.releases.release import Release
from rubricsmith.scoring import replies
from rubricsmith.scoring.scorers import RubricScorer

Harness = Literal["inspect", "lm-eval", "promptfoo"]

HARNESS_FILES = Path(__file__).parent / "harness_files"


def write(folder: Path, harness: Harness, release: Release, prompts: PromptLibrary) -> None:
    folder.mkdir()
    with (folder / "data.jsonl").open("w", encoding="utf-8", newline="\n") as file:
        for instance, entry in release.items():
            file.write(json_line(_row(instance, entry.sha256, prompts) | {"canary": release.manifest.benchmark.canary}))
    task = re.sub(r"[^a-z0-9]+", "_", release.manifest.benchmark.name.lower()).strip("_") or "benchmark"
    for source in (HARNESS_FILES / harness).iterdir():
        text = source.read_text(encoding="utf-8").replace("@TASK@", task).replace("@VERSION@", release.version)
        if source.stem == CARD:
            text = export_readme(release, text)
        (folder / source.stem).write_text(text, encoding="utf-8", newline="\n")
    shutil.copyfile(HARNESS_FILES / "rubric_grading.py.txt", folder / "rubric_grading.py")
    shutil.copyfile(replies.__file__, folder / "replies.py")


def _row(instance: Instance, sha256: str, prompts: PromptLibrary) -> dict[str, Any]:
    # No instance can hold its own hash. Looking like a tag also earns the slot a fence that no answer can guess.
    slot = f"<response {sha256[:16]}>"
    (question,) = RubricScorer(prompts).questions(instance.content, slot)
    shown = {"id", "capability", "task", "language", "system_prompt", "input", "reference_answer", "score_rubric"}
    return instance.model_dump(include=shown) | {
        "judge_messages": [{"role": message.role, "content": message.content} for message in question.messages],
        "answer_slot": slot,
    }
