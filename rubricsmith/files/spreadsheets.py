"""CSV whose cells stay text in a spreadsheet, and come back exactly on import."""

import csv
import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

ESCAPED_COLUMN = "escaped_cells"
"""Names the cells of its row that were given a leading apostrophe."""

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_PLAIN_NUMBER = re.compile(r"(0|[1-9][0-9]{0,10})")
_CONVERTED = re.compile(r"\s*[$€£(]?[\d.][\d\s.,:/%eE+)-]*(?i:[ap]m)?\s*|(?i:true|false)")


def write_csv(path: Path, rows: Iterable[dict[str, Any]]) -> None:
    # Excel reads UTF-8 only after a byte-order mark. Rows end in LF so that a CRLF in a cell is seen to be the text's.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_ALL, lineterminator="\n")
        for number, row in enumerate(rows):
            cells = _flatten(row)
            escaped = [name for name, text in cells.items() if _would_be_altered(text)]
            cells |= {name: f"'{cells[name]}" for name in escaped} | {ESCAPED_COLUMN: " ".join(escaped)}
            writer.writerows([cells.values()] if number else [cells.keys(), cells.values()])


def unescape(cells: Mapping[str, str]) -> dict[str, str]:
    escaped = cells[ESCAPED_COLUMN].split()
    return {name: text.removeprefix("'") if name in escaped else text for name, text in cells.items()}


def _flatten(row: dict[str, Any]) -> dict[str, str]:
    cells: dict[str, str] = {}
    for name, value in row.items():
        if isinstance(value, dict):
            cells |= value
        elif isinstance(value, list):
            cells[name] = json.dumps(value, ensure_ascii=False) if value else ""
        else:
            cells[name] = "" if value is None else str(value)
    return cells


def _would_be_altered(text: str) -> bool:
    """Run as a formula, or turned into a number or date that is written otherwise, like 007 or 3/4."""
    return bool(
        _FORMULA.match(text) or (len(text) < 40 and _CONVERTED.fullmatch(text) and not _PLAIN_NUMBER.fullmatch(text))
    )
