"""Who judges an answer, and how their verdicts become one score."""

import re
import statistics
from collections.abc import Iterable, Mapping, Sequence

from rubricsmith.config.models import ModelConfig
from rubricsmith.domain.records import Record

_FAMILIES = {
    "openai": ("gpt", "chatgpt", "codex"),
    "anthropic": ("claude",),
    "google": ("gemini", "gemma", "codegemma"),
    "llama": ("llama", "codellama"),
    "mistral": ("mistral", "mixtral", "ministral", "magistral", "codestral", "devstral", "pixtral"),
    "qwen": ("qwen", "qwq"),
    "deepseek": ("deepseek",),
    "phi": ("phi",),
    "prometheus": ("prometheus",),
}
_FAMILY_BY_WORD = {word: family for family, words in _FAMILIES.items() for word in words}


class Check(Record):
    """What one verifier found."""

    kind: str
    passed: bool | None
    """None if it crashed or reached a limit."""
    reason: str = ""


class Verdict(Record):
    score: float | None = None
    """From 1 to 5, or None when the judge abstained."""
    feedback: str = ""
    abstention: str = ""
    """Why there is no score."""
    fraction: float | None = None
    """The share of a checklist's points, or of the verifiers, before it is clipped or capped. A rubric has none."""
    met: tuple[bool, ...] = ()
    """For each item of the checklist, if they were asked one by one."""
    checks: tuple[Check, ...] = ()


def family_of(model: ModelConfig) -> str:
    """The line of models that this one belongs to. Judges tend to favour their own."""
    if model.family:
        return model.family.casefold()
    return family_of_id(model.model)


def family_of_id(model_id: str) -> str:
    name = model_id.casefold().rstrip("/").rpartition("/")[2]
    if re.match(r"o\d", name):
        return "openai"
    words: list[str] = re.findall(r"[^\W\d_]+", name)
    return next((_FAMILY_BY_WORD[word] for word in words if word in _FAMILY_BY_WORD), words[0] if words else name)


def choose_jury(models: Mapping[str, ModelConfig], judges: Sequence[str], answerer_name: str) -> tuple[str, ...]:
    """The judges in the order to ask them: other families first, and the answering model itself last."""
    answerer = models[answerer_name]
    family = family_of(answerer)
    return tuple(
        sorted(judges, key=lambda name: (family_of(models[name]) == family, models[name].model == answerer.model))
    )


def combine(verdicts: Iterable[Verdict]) -> float | None:
    """The median score, or None when every judge abstained."""
    scores = [verdict.score for verdict in verdicts if verdict.score is not None]
    return statistics.median(scores) if scores else None
