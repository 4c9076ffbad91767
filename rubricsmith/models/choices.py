"""Reads the probability of each allowed word from the first token of a reply."""

import math
import re
from collections.abc import Iterable, Sequence

TOP_TOKENS = 20
_PUNCTUATION = " \t\r\n*_\"'`.,:!"


def choice_probabilities(
    choices: Sequence[str], top_tokens: Iterable[tuple[str, float]], *, least_mass: float = 0.1
) -> dict[str, float] | None:
    """`top_tokens` are (text, log probability). `Yes`, ` yes` and `Y` all count for `Yes`.

    None if the choices have no more than `least_mass` together, as when the model was starting a sentence, or if
    its likely tokens begin more than one choice.
    """
    mass, undecided = dict.fromkeys(choices, 0.0), 0.0
    for token, log_probability in top_tokens:
        start = token.strip(_PUNCTUATION).casefold()
        begun = [choice for choice in choices if start and choice.casefold().startswith(start)]
        if len(begun) == 1:
            mass[begun[0]] += math.exp(log_probability)
        elif begun:
            undecided += math.exp(log_probability)
    total = sum(mass.values())
    return {choice: share / total for choice, share in mass.items()} if total > max(least_mass, undecided) else None


def choice_pattern(choices: Sequence[str]) -> str:
    # re.escape also escapes spaces and other characters, which Rust's regex syntax does not always allow.
    return "|".join(re.sub(r"([\\.+*?()|\[\]{}^$])", r"\\\1", choice) for choice in choices)
