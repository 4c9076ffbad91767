"""CSV whose cells stay text in a spreadsheet, and come back exactly on import."""

import re
from collections.abc import Mapping

ESCAPED_COLUMN = "escaped_cells"
"""Names the cells of its row that were given a leading apostrophe."""

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_PLAIN_NUMBER = re.compile(r"(0|[1-9][0-9]{0,10})")
_CONVERTED = re.compile(r"\s*[$€£(]?[\d.][\d\s.,:/%eE+)-]*(?i:[ap]m)?\s*|(?i:true|false)")


def escape(cells: Mapping[str, str]) -> dict[str, str]:
    escaped = [name for name, text in cells.items() if _would_be_altered(text)]
    return {**cells, **{name: f"'{cells[name]}" for name in escaped}, ESCAPED_COLUMN: " ".join(escaped)}


def unescape(cells: Mapping[str, str]) -> dict[str, str]:
    escaped = cells[ESCAPED_COLUMN].split()
    return {name: text.removeprefix("'") if name in escaped else text for name, text in cells.items()}


def _would_be_altered(text: str) -> bool:
    """Run as a formula, or turned into a number or date that is written otherwise, like 007 or 3/4."""
    return bool(
        _FORMULA.match(text) or (len(text) < 40 and _CONVERTED.fullmatch(text) and not _PLAIN_NUMBER.fullmatch(text))
    )
