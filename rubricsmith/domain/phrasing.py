"""How counts, money, fields and long text are put into a sentence, wherever it appears."""

_ENTRIES = {
    "checklist": "checklist item",
    "history": "earlier turn",
    "follow_ups": "follow-up",
    "tools": "tool",
    "verifiers": "verifier",
}


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def dollars(amount: float | None) -> str:
    if amount is None:
        return "price unknown"
    return f"${amount:.4f}" if 0 < amount < 0.01 else f"${amount:,.2f}"


def shortened(text: str, length: int = 240) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def field_in_words(field: str) -> str:
    """`checklist.1.question` is "checklist item 2": a dotted name counts from 0, and people count from 1."""
    name, _, rest = field.partition(".")
    place, _, part = rest.partition(".")
    if name in _ENTRIES and place.isdigit():
        entry = f"{_ENTRIES[name]} {int(place) + 1}"
        return f"the reference for {entry}" if part == "reference_answer" else entry
    words = field.removesuffix("_description").replace("score_rubric", "rubric").replace(".score", " level ")
    return f"the {words.replace('_', ' ').replace('.', ' ')}"
