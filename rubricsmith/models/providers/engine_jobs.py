"""What passes between rubricsmith and the helper process that runs embedded models."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

STILL_WANTED = "still wanted?"
"""The helper asks this after each token, and is told True or False."""


@dataclass(frozen=True)
class Weights:
    """Sent alone, an order to load them."""

    folder: Path
    quantised: tuple[Path, ...]


@dataclass(frozen=True)
class Job:
    weights: Weights
    key: str
    prompt: str | list[dict[str, str]]
    """Text for a base model to continue, or chat turns."""
    fields: dict[str, Any]
    """Arguments of mistralrs's request."""
    choices: tuple[str, ...]
    """Words to choose between by the first token's probabilities."""
