"""Makes Rich measure Indic text as terminals do."""

import unicodedata
from functools import cache

from rich import cells

_RICH_MEASURE = cells.get_character_cell_size


def count_spacing_marks() -> None:
    """Rich gives a vowel sign such as Bengali's া no width, but `wcwidth`, and so tmux and xterm, give it a cell.

    Lines then run over their pane's edge and lose their ends. Rich has no setting for this.
    """
    cells.get_character_cell_size = _measure
    cells.cached_cell_len.cache_clear()


@cache
def _measure(character: str, unicode_version: str = "auto") -> int:
    return _RICH_MEASURE(character, unicode_version) or int(unicodedata.category(character) == "Mc")
