"""The keys under which format 1 filed evidence. They name no server, so evidence found by one is filed anew."""

import json
from collections.abc import Collection, Iterator, Sequence

from rubricsmith.config.models import ModelConfig
from rubricsmith.domain.hashing import digest
from rubricsmith.domain.instances import Content
from rubricsmith.prompts.library import PromptLibrary
from rubricsmith.scoring.answers import Answer, Outcome
from rubricsmith.scoring.judge import shown_to_judge

# Of the built-in templates' source at that time.
_FINGERPRINTS = {
    "judge/yes_no": "fbcefcd6dac32c56eb911a98d5777d20",
    "panel/answer": "d242c20ea68f4cf757e1efcab570dd9b",
    "probe/damaged": "ab2a2a22a3d5f8388f94fdd37771bab8",
    "probe/empty": "c291d5f888d8675924253a50a5442846",
    "probe/reworded": "ee2d9e381d4b428fb3d1928aada1b93e",
    "probe/small_damaged": "a1eab256bdaa27250c3d729a53468133",
    "probe/small_reworded": "cec6aad69093fc2f1c29f92a29f21cd3",
    "probe/validate": "e3340bee31875d8a93c6cf0799adb0dc",
    "verify/critique": "cc38146687d12771345f19c62362bd75",
    "verify/solve": "bbdc96fc7c6876a1301cde3064345354",
}


def reply_keys(prompts: PromptLibrary, model: ModelConfig, prompt: str, values: object) -> Iterator[str]:
    """`values` is what the template was given then."""
    if prompt in _FINGERPRINTS:
        fingerprint = prompts.fingerprint(prompt) if prompts.is_replaced(prompt) else _FINGERPRINTS[prompt]
        yield from _either(model, digest(fingerprint, model.label, model.reasoning_effort, model.extra, values))


def verdict_keys(
    prompts: PromptLibrary, model: ModelConfig, content: Content, answer: Answer, sample: int
) -> Iterator[str]:
    """They hash the weight and the messages of each question, so they hold while the judges' prompts do."""
    if content.scoring != "rubric":
        return
    if model.judge_style == "rubric":
        content = content.model_copy(update={"checklist": ()})  # It was not shown then.
    shown = shown_to_judge(prompts, model, content, answer)
    yield from _either(model, digest(model.label, model.reasoning_effort, model.extra, shown, sample))


def faults_sought(faults: Sequence[str], intended: Collection[str]) -> list[str]:
    """The list that a critique is filed under. Two more oddities excused an unsolvable input then."""
    excused = "contradiction" in intended or "false_premise" in intended
    return [fault for fault in faults if not (excused and fault == "unsolvable_input")]


def as_answer(written: str) -> str:
    """A panel model's answer was stored like a critic's reply."""
    old = json.loads(written)
    outcome: Outcome = "failed" if old.get("failure") else "cut_off" if old.get("cut_off") else "complete"
    return Answer(text=old.get("text", ""), outcome=outcome, reason=old.get("failure", "")).model_dump_json()


def _either(model: ModelConfig, key: str) -> Iterator[str]:
    """The key of a usable reply, and that of one which was cut off."""
    yield key
    yield digest(key, model.max_tokens)
