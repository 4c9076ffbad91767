"""An instance as the texts of a form, and back. A field that was not touched keeps its exact characters."""

import re
from collections.abc import Mapping

from pydantic import ValidationError

from rubricsmith.domain import Content
from rubricsmith.errors import UserError
from rubricsmith_tui.text import visible

TITLES = {
    "system_prompt": "System prompt",
    "input": "Input",
    "reference_answer": "Reference answer",
    "criteria": "Criteria",
    **{f"score{score}_description": f"Score {score}" for score in range(1, 6)},
    "checklist": "Checklist",
}
_WEIGHTED = re.compile(r"(?:\[(-?\d+(?:[.,]\d+)?(?:e[+-]?\d+)?)\] +)?(.*)")


class FieldError(UserError):
    def __init__(self, message: str, field: str = "") -> None:
        super().__init__(message)
        self.field = field


def texts_of(content: Content) -> dict[str, str]:
    questions = []
    for item in content.checklist:
        question = " ".join(item.question.splitlines())
        weighted = item.weight != 1 or question.startswith("[")
        questions.append(f"[{item.weight:g}] {question}" if weighted else question)
    texts = content.model_dump() | dict(content.score_rubric or ()) | {"checklist": "\n".join(questions)}
    return {name: visible(texts.get(name, "")) for name in TITLES}


def with_changes(content: Content, changes: Mapping[str, str]) -> Content:
    """`changes` holds the form's text of each field that differs from `texts_of(content)`."""
    values = content.model_dump()
    for name, text in changes.items():
        place = values if name in values else values["score_rubric"]
        place[name] = _checklist(text) if name == "checklist" else _restored(text, place[name])
    try:
        return Content.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        name = next(str(part) for part in first["loc"] if part in TITLES)
        problem = "needs weights above 0" if "weight" in first["loc"] else first["msg"].removeprefix("Value error, ")
        raise FieldError(f"{TITLES[name]} {problem}.", name) from error


def _checklist(text: str) -> list[dict[str, str]]:
    lines = (_WEIGHTED.match(line.strip()) for line in text.split("\n") if line.strip())
    return [{"weight": (line[1] or "1").replace(",", "."), "question": line[2]} for line in lines if line]


def _restored(typed: str, original: str) -> str:
    """Turns the pictures of the original's control characters back into them, and keeps its line ends."""
    for character in set(original.replace("\r\n", "\n")):
        if (picture := visible(character)) not in original:
            typed = typed.replace(picture, character)
    return typed.replace("\n", "\r\n") if 0 < original.count("\r\n") == original.count("\n") else typed
