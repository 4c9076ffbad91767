"""How a model is sampled."""

from dataclasses import dataclass

ATTEMPTS = 3
"""How often a judge is asked before it abstains."""


@dataclass(frozen=True)
class Sampling:
    max_tokens: int
    temperature: float
    top_p: float | None = None
    repetition_penalty: float | None = None


def temperature_for(sample: int, attempt: int) -> float:
    """The first verdict is the likeliest one. Asking again at that temperature would only repeat it."""
    return 0.0 if sample == attempt == 0 else 0.7
