"""Arguments as people type them."""

import math
from collections.abc import Sequence

from rubricsmith.domain.languages import parse_language
from rubricsmith.errors import UserError


def checked_budget(budget: float | None) -> float | None:
    if budget is not None and not (math.isfinite(budget) and budget >= 0):
        raise UserError(f"A budget of {budget} makes no sense.", hint="Give US dollars, such as --budget 5.")
    return budget


def listed(values: str | Sequence[str]) -> list[str]:
    return [values] if isinstance(values, str) else list(values)


def comma_separated(values: str | Sequence[str]) -> list[str]:
    return [part.strip() for value in listed(values) for part in value.split(",") if part.strip()]


def parse_languages(values: str | Sequence[str]) -> list[str]:
    """BCP 47 tags, each once."""
    try:
        return list(dict.fromkeys(map(parse_language, comma_separated(values))))
    except ValueError as error:
        raise UserError(
            f"{str(error).rstrip('.')}.", hint="Use a code or a name, such as ko, pt-BR or Swahili."
        ) from error
