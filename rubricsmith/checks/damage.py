"""Text that was harmed on its way here: by a JSON decoder, or by the wrong encoding."""

import re
from collections.abc import Iterator

import ftfy

from rubricsmith.checks.prose import CODE_BLOCK
from rubricsmith.checks.report import Subject, excerpt
from rubricsmith.findings import Finding

# Decoding "\frac" as JSON or as a Python string gives a form feed and "rac".
_ESCAPES = {"\a": "a", "\b": "b", "\f": "f", "\n": "n", "\r": "r", "\t": "t", "\v": "v"}
_SURELY_LATEX = re.compile(
    r"""(?: \a (?:lpha|pprox|ngle|rc(?:sin|cos|tan)|st|leph)
          | \x08 (?:inom|eta|egin|ar|oxed|old\w*|ig\w*|mod|ullet|ot|ecause|ackslash|f)
          | \f (?:rac|orall|lat|box)
          | \v (?:ec|ar(?:phi|epsilon|theta|nothing)|dots|ee|ert)
          | \t (?:imes|heta|herefore|riangle\w*|frac)
          | \r (?:ight\w*|ho|angle|floor|ceil|vert|m)
          | \n (?:abla|otin|subseteq|exists)
        ) (?![A-Za-z])
        | \t (?:ext(?:bf|it|rm|tt|sf)?|ilde|ag|binom) \{""",
    re.VERBOSE,
)
# After an honest tab or line break these are words or variables, so they count only inside a formula.
_MAYBE_LATEX = re.compile(r"(?:\t(?:anh?|au|op?)|\n(?:eq?|eg|u|i|ot|mid|leq|geq))(?![A-Za-z])")
_FORMULA = re.compile(
    r"\\\(.{1,300}?\\\)|\\\[.{1,300}?\\\]|\$\$[^$]{1,300}\$\$|(?<![\w$])\$(?! )[^$]{1,120}(?<!\s)\$(?![\w({])",
    re.DOTALL,
)
_BARE_LATEX = re.compile(r"(?<=[\w)}] )(?:\neq(?= [^=\s])|\tan(?=[(^]| ?\\))")

_TERMINAL_COLOUR = r"\x1b\[[\d;]*[A-Za-z]"
_CONTROL = re.compile(rf"(?!{_TERMINAL_COLOUR})[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]")
# UTF-8 that was read as Latin-1 or Windows-1252 always shows such a pair.
_MOJIBAKE = re.compile(r"[\xc2-\xf4][\x80-\xbf\u0152-\u02dc\u2013-\u2122]")


def check_damage(subject: Subject) -> Iterator[Finding]:
    """At most one finding a field: the most specific."""
    for field, text in subject.content.texts().items():
        finding = _lost_backslash(field, text)
        if not (field == "input" and "flawed_input" in subject.task.intended):
            finding = finding or _wrong_encoding(field, text) or _control_character(field, text)
        if finding:
            yield finding


def _lost_backslash(field: str, text: str) -> Finding | None:
    found = list(_SURELY_LATEX.finditer(text)) + list(_BARE_LATEX.finditer(text))
    if _MAYBE_LATEX.search(text):
        for formula in _FORMULA.finditer(text):
            found += (
                match for match in _MAYBE_LATEX.finditer(text, *formula.span()) if not _starts_a_row(formula, match)
            )
    code = [range(*block.span()) for block in CODE_BLOCK.finditer(text)] if found else []
    found = [match for match in found if not _is_layout(text, match, code)]
    if not found:
        return None
    first = min(found, key=lambda match: match.start())
    command = f"\\{_ESCAPES[first[0][0]]}{first[0][1:].rstrip('{')}"
    others = f", as did {len(found) - 1} more" if len(found) > 1 else ""
    message = f"The LaTeX command {command} lost its backslash to the control character U+{ord(first[0][0]):04X}"
    return _error("latex_damage", field, f"{message}{others}.", excerpt(text, *first.span()))


def _starts_a_row(formula: re.Match[str], match: re.Match[str]) -> bool:
    """A displayed formula has real line breaks, and its rows may begin with `e`, `u` or `i`."""
    return formula[0].startswith(("$$", "\\[")) and match[0] in ("\ne", "\nu", "\ni")


def _is_layout(text: str, match: re.Match[str], code: list[range]) -> bool:
    """Whether this is indentation in a code block, where any name may follow."""
    start = match.start()
    indents = match[0][0] == "\n" or (match[0][0] == "\t" and text[start - 1 : start] in ("\n", "\t"))
    return indents and any(start in block for block in code)


def _wrong_encoding(field: str, text: str) -> Finding | None:
    if (place := text.find("\ufffd")) >= 0:
        return _error("encoding", field, "A character was lost and replaced by U+FFFD.", excerpt(text, place, place))
    for match in _MOJIBAKE.finditer(text):
        quote = excerpt(text, *match.span())
        if (repaired := ftfy.fix_encoding(quote)) != quote:
            return _error("encoding", field, f"UTF-8 was read in another encoding; it said {repaired!r}.", quote)
    return None


def _control_character(field: str, text: str) -> Finding | None:
    if match := _CONTROL.search(text):
        message = f"The text holds the stray control character U+{ord(match[0]):04X}."
        # Half of a surrogate pair cannot be stored or printed.
        quote = excerpt(text, *match.span()).encode(errors="replace").decode()
        return _error("control_character", field, message, quote)
    return None


def _error(check: str, field: str, message: str, quote: str) -> Finding:
    return Finding(check=check, severity="error", field=field, message=message, quote=quote)
