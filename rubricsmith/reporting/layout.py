"""Sections and tables of ready-made text, so that the terminal and the page say the same thing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

MISSING = "–"


@dataclass(frozen=True)
class Cell:
    text: str = ""
    note: str = ""
    """Smaller text that goes with it."""
    tags: Sequence[str] = ()
    strong: bool = False
    heat: float | None = None
    """A shade, from 0 to 1."""
    bar: float | None = None
    """A bar's length, from 0 to 1."""
    interval: tuple[float, float, float] | None = None
    """The low end, the estimate and the high end, each from 0 to 1."""
    answers: Mapping[str, Sequence[str]] | None = None
    """Which answers lie behind it: for each of `model`, `id`, `task`, `judge` and so on, the values that qualify."""


@dataclass(frozen=True)
class Column:
    title: str
    """Empty for a column of bars or intervals."""
    numeric: bool = True
    ticks: Sequence[str] = ()
    """Labels spread evenly along the axis of a column of intervals."""


@dataclass(frozen=True)
class Table:
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    title: str = ""
    note: str = ""
    grid: bool = False
    """Whether its columns of figures are alike, and so of one width."""


@dataclass(frozen=True)
class Section:
    title: str
    summary: str
    tables: Sequence[Table] = ()


def columns(label: str, *figures: str) -> list[Column]:
    """A column of names, and then columns of numbers."""
    return [Column(label, numeric=False), *map(Column, figures)]


def cells(*texts: str) -> list[Cell]:
    return [Cell(text) for text in texts]


def figure(value: float | None, spec: str = ".2f") -> str:
    # The z option keeps -0.001 from printing as -0.00.
    return MISSING if value is None else format(value, spec.replace(".", "z.")).replace("-", "−")


def span(low: float | None, high: float | None, spec: str = ".2f") -> str:
    return MISSING if low is None else f"{figure(low, spec)} to {figure(high, spec)}"


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"
