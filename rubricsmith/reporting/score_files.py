"""A table of scores: `item,model,judge,score`, and optionally `scale_min,scale_max` and `human_score`."""

import math
import re
import unicodedata
from array import array
from collections.abc import Collection
from pathlib import Path

import numpy as np

from rubricsmith.domain.records import suggest
from rubricsmith.errors import UserError
from rubricsmith.evaluation.responses import BLANKS, HUMAN_COLUMNS
from rubricsmith.files.tables import Row, column_key, read_rows
from rubricsmith.stats.analysis import RowCounts, Scale, ScoreTable
from rubricsmith.stats.calibration import Ratings
from rubricsmith.stats.matrices import Floats, Indices, divide

MAX_NAMES = {"judge": 200, "model": 2_000, "item": 1_000_000}
MAX_CELLS = 50_000_000

_NUMBERS = ("score", "scale_min", "scale_max")
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?")
_MIGHT_BE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_LARGEST = 1e100


def read_ratings(path: Path, people: Collection[str] = ()) -> Ratings:
    """`people` names the judges, or the columns, that hold human scores; by default the usual names do."""
    wanted = {column_key(name): name for name in people or (*HUMAN_COLUMNS, "human")}
    table = read_scores(path, wanted)
    judges = dict(zip(table.judges, table.scores, strict=True))
    human = table.people | {name: judges.pop(name) for name in table.judges if column_key(name) in wanted}
    missing = [name for name in people if column_key(name) not in map(column_key, human)]
    if missing or not human:
        raise UserError(
            f"{path} has no judge or column of scores named {(missing or HUMAN_COLUMNS)[0]!r}.",
            hint=f"Name the people with --human. {suggest((missing or ['human'])[0], table.judges)}",
        )
    if not judges:
        raise UserError(f"{path} holds no judge besides the people.", hint="Add a judge's scores of the same answers.")
    models, items = scored = np.nonzero(~np.isnan(list(human.values())).all(axis=0))
    return Ratings(
        items=[table.items[item] for item in items],
        models=[table.models[model] for model in models],
        judges={name: scores[scored] for name, scores in judges.items()},
        people={name: scores[scored] for name, scores in human.items()},
    )


def read_scores(path: Path, human_columns: Collection[str] = HUMAN_COLUMNS[:1]) -> ScoreTable:
    """Names are sorted, so the order of the rows changes nothing."""
    human_columns = [name for name in human_columns if name not in (*MAX_NAMES, *_NUMBERS)]
    numbers = (*_NUMBERS, *human_columns)
    columns = {name: _Column(path, name) for name in (*MAX_NAMES, *numbers)}
    for row in read_rows(path, ("item", "model", "judge", "score"), optional=numbers, numbers=numbers):
        for column in columns.values():
            column.add(row)
    scores, lowest, highest = (columns[name].numbers() for name in _NUMBERS)
    human = {name: given for name in human_columns if not np.isnan(given := columns[name].numbers()).all()}
    for name, given in human.items():
        if (outside := (given < lowest) | (given > highest)).any():
            place = f"{path}, row {columns[name].rows[outside.argmax()]}"
            raise UserError(f"{place}: the {name} is outside the row's scale.", hint="Correct it, or leave it blank.")
    blank = np.isnan(scores)
    out_of_range = (scores < lowest) | (scores > highest)
    used = ~blank & ~out_of_range
    declared = not np.isnan([lowest, highest]).all()
    if declared and (unscaled := ~blank & ~(lowest < highest)).any():
        raise UserError(
            f"{path}, row {columns['score'].rows[unscaled.argmax()]} needs a scale_min that is below its scale_max.",
            hint="Give both on every row, or on none.",
        )
    if not used.any():
        raise UserError(f"{path} holds no usable score.", hint="Give each row a score within its scale.")
    if not declared:
        scale = Scale(lowest=scores[used].min(), highest=scores[used].max(), source="observed")
    elif np.ptp(lowest[used]) or np.ptp(highest[used]):
        scores, scale = divide(scores - lowest, highest - lowest), Scale(lowest=0, highest=1, source="rescaled")
        human = {name: divide(given - lowest, highest - lowest) for name, given in human.items()}
    else:
        scale = Scale(lowest=lowest[used][0], highest=highest[used][0], source="declared")

    (judges, judge), (models, model), (items, item) = (columns[name].names(any_case=True) for name in MAX_NAMES)
    # Generated ids may differ only by case. One judge scoring one model on both spellings shows that they do.
    spellings, spelling = columns["item"].names(any_case=False)
    if len(spellings) > len(items):
        pair = (judge * len(models) + model) * len(spellings)
        if len(np.unique(pair + spelling)) > len(np.unique(pair + item)):
            items, item = spellings, spelling
    places = judge, model, item
    shape = len(judges), len(models), len(items)
    if math.prod(shape) > MAX_CELLS:
        raise UserError(
            f"{path} has more than {MAX_CELLS:,} combinations of judge, model and item.",
            hint="Check that an item has the same name for every model, or split the file.",
        )
    means = _means(places, np.where(used, scores, np.nan), shape)
    rows = RowCounts(
        total=len(scores),
        used=int(used.sum()),
        blank=int(blank.sum()),
        out_of_range=int(out_of_range.sum()),
        repeated=int(used.sum() - np.sum(~np.isnan(means))),
    )
    people = {name: _means(places[1:], given, shape[1:]) for name, given in human.items()}
    return ScoreTable(judges, models, items, means, scale, rows, people)


def _means(places: tuple[Indices, ...], scores: Floats, shape: tuple[int, ...]) -> Floats:
    given = ~np.isnan(scores)
    cells = np.ravel_multi_index(places, shape)[given]
    counts = np.bincount(cells, minlength=math.prod(shape))
    return divide(np.bincount(cells, scores[given], len(counts)), counts).reshape(shape)


class _Column:
    """A column's cells, with each distinct text kept, and later parsed, once."""

    def __init__(self, path: Path, name: str) -> None:
        self._path, self._name = path, name
        self._codes: dict[str, int] = {}
        self._cells = array("i")
        self.rows = array("i")

    def add(self, row: Row) -> None:
        code = self._codes.setdefault(row.cells.get(self._name, ""), len(self._codes))
        if code == MAX_NAMES.get(self._name):
            raise UserError(f"{self._path} has more than {code:,} {self._name}s.", hint="Split the file.")
        self._cells.append(code)
        self.rows.append(row.number)

    def names(self, *, any_case: bool) -> tuple[list[str], Indices]:
        """The sorted names, and each row's place among them. With `any_case`, the commonest spelling stands for all."""
        cleaned = [" ".join(unicodedata.normalize("NFKC", text).split()) for text in self._codes]
        for text, name in zip(self._codes, cleaned, strict=True):
            if not name:
                raise UserError(f"{self._place(text)} has no {self._name}.", hint="Fill it in, or delete the row.")
        if any_case:
            uses = zip(np.bincount(self._cells).tolist(), cleaned, strict=True)
            usual = {name.casefold(): name for _, name in sorted(uses)}
            cleaned = [usual[name.casefold()] for name in cleaned]
        places = {name: place for place, name in enumerate(sorted(set(cleaned)))}
        return list(places), np.array([places[name] for name in cleaned])[self._cells]

    def numbers(self) -> Floats:
        cleaned = {text: unicodedata.normalize("NFKC", text).strip().lower().replace("−", "-") for text in self._codes}
        proven = {mark for text in cleaned.values() if not _MIGHT_BE_THOUSANDS.fullmatch(text) for mark in text}
        values = [self._number(text, clean, decimal_comma="," in proven) for text, clean in cleaned.items()]
        return np.array(values, dtype=np.float64)[np.array(self._cells, dtype=np.intp)]

    def _number(self, text: str, clean: str, *, decimal_comma: bool) -> float:
        if clean in BLANKS:
            return math.nan
        if not _NUMBER.fullmatch(clean) or abs(value := float(clean.replace(",", "."))) > _LARGEST:
            raise UserError(
                f"{self._place(text)}: the {self._name} {text[:40]!r} is not a number.",
                hint="Write a plain number, or leave the cell blank.",
            )
        if _MIGHT_BE_THOUSANDS.fullmatch(clean) and ("," in clean) != decimal_comma:
            raise UserError(
                f"{self._place(text)}: the {self._name} {text!r} could be {value:g} or {value * 1000:.0f}.",
                hint="Write numbers with a decimal point and no thousands separator.",
            )
        return value

    def _place(self, text: str) -> str:
        return f"{self._path}, row {self.rows[self._cells.index(self._codes[text])]}"
