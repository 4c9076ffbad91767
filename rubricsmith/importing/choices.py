"""Multiple-choice rows: their options, and which of them is right."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Any, Literal

from rubricsmith.domain.hashing import digest
from rubricsmith.importing.cells import Cells, decoded, is_blank

Numbering = Literal["from 0", "from 1", "text", "unclear"]
"""What a number in the answer's column stands for."""
# Where a file's numbers fit both ways of counting, these names settle it.
_COUNTING: dict[str, Numbering] = {
    **dict.fromkeys(("answer_index", "answer_idx", "label", "cop"), "from 0"),
    "answer_number": "from 1",
}

_LISTS = ("choices", "options", "answer_choices", "endings", "mc1_targets", "target_scores")
_COLUMN = re.compile(r"(?:(?:option|choice|answer|op|ending)_?)?([a-j])|(?:option|choice|ending)_?(\d{1,2})")
_WRONG = re.compile(r"(?:incorrect_answer|wrong_answer|distractor)_?\d")
_KEYS = (
    *("answerkey", "answer_key", "answer_letter", "correct_option", "correct_choice", "answer", "correct_answer"),
    *("answer_index", "answer_idx", "answer_number", "target", "label", "cop", "gold", "correct", "ideal"),
    *("ground_truth", "reference_answer"),
)
_LETTERS = re.compile(r"\(?([A-Za-z])[.)]?")


@dataclass
class Choices:
    options: list[str]
    labels: list[str]
    """The file's own, if it has any."""
    column: str
    """That of the answer."""
    answer: Any

    def listed(self) -> str:
        return "\n".join(map(self.option, range(len(self.options))))

    def option(self, number: int) -> str:
        letter, text = ascii_uppercase[number], self.options[number]
        return text if re.match(rf"\(?{letter}[.)] ", text) and self._lettered else f"{letter}. {text}"

    @property
    def _lettered(self) -> bool:
        return all(re.match(rf"\(?{a}[.)] ", text) for a, text in zip(ascii_uppercase, self.options, strict=False))

    @property
    def is_numbered(self) -> bool:
        return not self.labels and bool(re.fullmatch(r"\d{1,2}(\.0)?", str(self.answer).strip()))

    def right(self, numbering: Numbering) -> list[int]:
        """The places of the right options, or none if the answer names no option."""
        if numbering == "unclear" and (numbering := _COUNTING.get(self.column, numbering)) == "unclear":
            raise ValueError(
                f"{self.column}: the file does not show whether 1 means the first option or the second. "
                f"Add --map {self.column}=answer_number for the first, or --map {self.column}=answer_index"
            )
        several = decoded(self.answer)
        if isinstance(several, str) and re.fullmatch(r"[A-Z](, ?[A-Z])+", several) and several not in self.options:
            several = several.split(",")
        places = [self._place(str(each).strip(), numbering) for each in (several if isinstance(several, list) else ())]
        places = places or [self._place(str(self.answer).strip(), numbering)]
        return sorted(set(places)) if all(0 <= place < len(self.options) for place in places) else []

    def _place(self, answer: str, numbering: Numbering) -> int:
        if answer in self.labels:
            return self.labels.index(answer)
        if re.fullmatch(r"\d{1,2}(\.0)?", answer) and numbering != "text" and not self.labels:
            return int(float(answer)) - (numbering == "from 1")
        if (letter := _LETTERS.fullmatch(answer)) and ord(letter[1].upper()) - ord("A") < len(self.options):
            return ord(letter[1].upper()) - ord("A")
        for spellings in (self.options, map(self.option, range(len(self.options)))):
            if answer in (texts := [text.strip() for text in spellings]):
                return texts.index(answer)
        return -1


def read_choices(cells: Cells) -> Choices | None:
    column = cells.first(*_KEYS)
    found = _from_list(cells, column) or _from_wrong_answers(cells) or _from_columns(cells, column)
    if found and len(found.options) > len(ascii_uppercase):
        raise ValueError(f"choices: there are more than {len(ascii_uppercase)}")
    return found


def numbering_of(rows: Iterable[Choices]) -> Numbering:
    """One row cannot say whether its answer 1 is the first option, the second, or the text "1". A whole file can."""
    fits = Counter[Numbering]({"from 0": 0, "from 1": 0, "text": 0})
    numbered = 0
    for row in rows:
        numbered += 1
        fits.update(each for each in list(fits) if row.right(each))
    if numbered > 3 and fits["text"] == numbered:
        return "text"
    return "unclear" if fits["from 0"] == fits["from 1"] >= fits["text"] else fits.most_common(1)[0][0]


def _from_list(cells: Cells, answer_column: str) -> Choices | None:
    column = cells.first(*_LISTS)
    given = decoded(cells.peek(column) if column in cells else cells.take(column))
    if not column or is_blank(given):
        cells.take(column)
        return None
    if (
        column == "options"
        and isinstance(given, dict)
        and not all(len(key) < 3 or key in ("text", "label") for key in given)
    ):
        return None  # They are settings.
    if not isinstance(given, list | dict):
        cells.take(column)
        lines = [line.strip() for line in re.split(r"\n" if "\n" in str(given) else r"\|", str(given)) if line.strip()]
        if len(lines) < 2 or lines[0].startswith(("[", "{")):
            raise ValueError(f"{column}: it must be a JSON list, or have an option a line (see --map {column}=)")
        given = lines
    cells.take(column)
    answer, labels = cells.peek(answer_column), []
    if isinstance(given, dict) and isinstance(given.get("text"), list):
        given, labels = given["text"], list(given.get("label") or ())
    elif isinstance(given, dict) and column in ("target_scores", "mc1_targets"):
        marks = dict(zip(given["choices"], given["labels"], strict=False)) if "labels" in given else given
        return _shuffled([text for text in marks if marks[text]], [text for text in marks if not marks[text]], column)
    elif isinstance(given, dict):
        labels = [label for label in given if given[label] is not None]
        given = [given[label] for label in labels]
    elif all(isinstance(option, dict) and "text" in option for option in given):
        given, labels = [option["text"] for option in given], [each["label"] for each in given if "label" in each]
    if any(isinstance(option, dict | list) or option is None for option in given):
        raise ValueError(f"{column}: each option must be text")
    return Choices(list(map(str, given)), list(map(str, labels)), answer_column, answer)


def _from_columns(cells: Cells, answer_column: str) -> Choices | None:
    columns = {found[1] or found[2]: name for name in cells if (found := _COLUMN.fullmatch(name))}
    labels = sorted(columns, key=lambda label: (len(label), label))
    if labels[:2] not in (["a", "b"], ["0", "1"], ["1", "2"]) or (len(columns[labels[0]]) == 1 and len(labels) < 3):
        return None
    options = {label.upper(): cells.take(columns[label]) for label in labels}
    options = {label: str(text) for label, text in options.items() if not is_blank(text)}
    if not options:
        return None
    # Lettered columns may still come with a numbered answer.
    answer = cells.peek(answer_column)
    is_index = labels[0] == "a" and str(answer).strip().isdigit()
    return Choices(list(options.values()), [] if is_index else list(options), answer_column, answer)


def _from_wrong_answers(cells: Cells) -> Choices | None:
    wrong = [name for name in cells if _WRONG.fullmatch(name) and cells.first(name)]
    if not (wrong and (column := cells.first("correct_answer", "answer"))):
        return None
    return _shuffled([cells.text(column).strip()], [cells.text(name).strip() for name in wrong], column)


def _shuffled(right: list[str], wrong: list[str], column: str) -> Choices:
    """Such files put the right option first. The order here depends only on the texts."""
    options = sorted(map(str, [*right, *wrong]), key=lambda text: digest(text, right))[: len(ascii_uppercase) + 1]
    letters = [letter for letter, text in zip(ascii_uppercase, options, strict=False) if text in right]
    return Choices(options, [], column, letters)
