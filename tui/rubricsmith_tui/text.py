"""Text from users and models, made safe to put on a terminal."""

from rich.text import Text

_VISIBLE = (
    {code: chr(0x2400 + code) for code in range(32) if chr(code) not in "\n\t"}
    | {0x7F: "␡"}
    # C1 controls can start an escape sequence, and direction overrides can make text read as something else.
    | {code: f"\\u{code:04x}" for code in (*range(0x80, 0xA0), 0x202D, 0x202E, 0x2028, 0x2029, *range(0xD800, 0xE000))}
)


def visible(text: str) -> str:
    """`text` with each control character replaced by a picture of it."""
    return text.replace("\r\n", "\n").translate(_VISIBLE)


def plain(text: object, style: str = "") -> Text:
    """Rich text in which nothing is read as markup or as an escape code."""
    return Text(visible(str(text)), style=style)
