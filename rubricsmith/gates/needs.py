"""The kinds of evidence that a gate can ask for. Each need's key is a hash of all that its evidence is made from."""

from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from rubricsmith.hashing import digest
from rubricsmith.models.config import ModelConfig
from rubricsmith.records import Record


class Written(Record):
    """A model's reply to a prompt."""

    text: str = ""
    cut_off: bool = False
    failure: str = ""
    """Why there is no usable text."""


@dataclass(frozen=True)
class Screening:
    key: str
    paraphrases: bool = False


@dataclass(frozen=True)
class Writing:
    key: str
    model: str
    prompt: str
    values: dict[str, Any]
    max_tokens: int
    schema: type[BaseModel] | None = None


@dataclass(frozen=True)
class Question:
    key: str
    model: str
    text: str
    question: str


@dataclass(frozen=True)
class Judging:
    key: str
    model: str
    answer: str
    sample: int


Need = Screening | Writing | Question | Judging


def provisional(key: str, model: ModelConfig) -> str:
    """The key for a reply that was cut off or unusable: raising `max_tokens` makes it stale."""
    return digest(key, model.max_tokens)
