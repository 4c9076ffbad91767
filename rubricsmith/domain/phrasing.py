"""How counts, money and long text are put into a sentence, wherever it appears."""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def dollars(amount: float | None) -> str:
    if amount is None:
        return "price unknown"
    return f"${amount:.4f}" if 0 < amount < 0.01 else f"${amount:,.2f}"


def shortened(text: str, length: int = 240) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"
