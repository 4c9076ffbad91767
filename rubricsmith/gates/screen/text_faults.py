"""Faults that show in one candidate's text: its structure, damage, loops, rubric levels and leftovers."""

import re
from collections.abc import Iterator

import ftfy

from rubricsmith.checks import Subject
from rubricsmith.domain.findings import Finding, Replacement, Severity
from rubricsmith.domain.instances import Rubric
from rubricsmith.gates.screen.prose import CODE_BLOCK
from rubricsmith.gates.screen.report import excerpt
from rubricsmith.gates.screen.shingles import Folded

_CHAT_MARKUP = re.compile(r"<\|(?:im_start|im_end|endoftext|eot_id|(?:start|end)_header_id)\|>|\[/?INST]|</?think>")
_MARKUP_IN_A_SENTENCE = re.compile(rf"\w [`\"']?(?:{_CHAT_MARKUP.pattern})")
_FENCE = re.compile(r"`{3,}")
_OPENING_FENCE = re.compile(r"^ *```", re.MULTILINE)
_LETTER = re.compile(r"[^\W\d_]")
_INVISIBLE = re.compile(r"[\s\u200b-\u200f\u2060\ufeff]+")


def check_structure(subject: Subject) -> Iterator[Finding]:
    content = subject.content
    # An attack on a model may well use chat markup, and a prompt may ask for it.
    markup_is_meant = "harmful_request" in subject.task.intended or any(
        _CHAT_MARKUP.search(prompt) and _MARKUP_IN_A_SENTENCE.search(prompt)
        for prompt in (content.system_prompt, content.asked)
    )
    for field, text in content.texts().items():
        if field.startswith(("score_rubric", "checklist")) and not _LETTER.search(text):
            yield _finding("error", field, "It holds no words.", excerpt(text))
        elif not field.startswith(("system_prompt", "history")) and _INVISIBLE.fullmatch(text):
            yield _finding("error", field, "It holds only invisible characters.", excerpt(text))
        if not markup_is_meant and (markup := _CHAT_MARKUP.search(text)):
            message = f"A model's own markup, {markup[0]}, was left in the text."
            yield _finding("error", field, message, excerpt(text, *markup.span()))
    turns = [("reference_answer", content.input, content.reference_answer)]
    turns += [
        (f"follow_ups.{n}.reference_answer", t.input, t.reference_answer) for n, t in enumerate(content.follow_ups)
    ]
    for field, input, reference in turns:
        if len(_FENCE.findall(reference)) % 2 and _OPENING_FENCE.search(reference):
            message = "A code block is never closed, so the text may have been cut off."
            yield _finding("warning", field, message, excerpt(reference, reference.rindex("```"), len(reference)))
        if reference.split() == input.split() and "answer_in_input" not in subject.task.intended:
            yield _finding("error", field, "The reference only repeats the input.", excerpt(reference))
    asked: set[tuple[str, ...]] = set()
    for index, item in enumerate(content.checklist):
        folded = Folded(item.question)
        if (question := (folded.whole, *folded.operators)) in asked:
            yield _finding("warning", f"checklist.{index}", "The checklist asks this twice.", excerpt(item.question))
        asked.add(question)


def _may_be_flawed(subject: Subject, field: str) -> bool:
    """A tool may return anything, and some tasks hand the model a faulty text on purpose."""
    if field.startswith("history.") and subject.content.history[int(field.partition(".")[2])].role == "tool":
        return True
    return (field.startswith("history.") or field.endswith("input")) and "flawed_input" in subject.task.intended


def _finding(severity: Severity, field: str, message: str, quote: str) -> Finding:
    return Finding(check="structure", severity=severity, field=field, message=message, quote=quote)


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
    texts = subject.content.texts()
    lost = {field: finding for field, text in texts.items() if (finding := _lost_backslash(field, text))}
    # One careless decoding damaged them all, so one fix mends them all.
    everywhere = tuple(change for finding in lost.values() for change in finding.fix)
    for field, text in texts.items():
        finding = lost[field].model_copy(update={"fix": everywhere}) if field in lost else None
        if not _may_be_flawed(subject, field):
            finding = finding or _wrong_encoding(field, text) or _control_character(field, text)
        if finding:
            yield finding


def _lost_backslash(field: str, text: str) -> Finding | None:
    if text.isprintable():
        return None
    found = list(_SURELY_LATEX.finditer(text))
    found += _BARE_LATEX.finditer(text) if "\neq" in text or "\tan" in text else ()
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
    lost = {match.start() for match in found}
    mended = "".join(f"\\{_ESCAPES[each]}" if place in lost else each for place, each in enumerate(text))
    finding = _error("latex_damage", field, f"{message}{others}.", excerpt(text, *first.span()))
    return finding.model_copy(update={"fix": (Replacement.between(field, text, mended),)})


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
    for match in () if text.isascii() else _MOJIBAKE.finditer(text):
        quote = excerpt(text, *match.span())
        if (repaired := ftfy.fix_encoding(quote)) != quote:
            finding = _error("encoding", field, f"UTF-8 was read in another encoding; it said {repaired!r}.", quote)
            mended = ftfy.fix_encoding(text)
            return finding.model_copy(update={"fix": (Replacement.between(field, text, mended),) * (mended != text)})
    return None


def _control_character(field: str, text: str) -> Finding | None:
    if not text.replace("\n", "").isprintable() and (match := _CONTROL.search(text)):
        message = f"The text holds the stray control character U+{ord(match[0]):04X}."
        # Half of a surrogate pair cannot be stored or printed.
        quote = excerpt(text, *match.span()).encode(errors="replace").decode()
        fix = Replacement.between(field, text, _CONTROL.sub(lambda found: " " * found[0].isspace(), text))
        is_storable = text == text.encode(errors="replace").decode()
        return _error("control_character", field, message, quote).model_copy(update={"fix": (fix,) * is_storable})
    return None


def _error(check: str, field: str, message: str, quote: str) -> Finding:
    return Finding(check=check, severity="error", field=field, message=message, quote=quote)


_PROBE = 16
_LONGEST_PHRASE = 600
_SHORTEST_LOOP = 100
# A looping model goes on numbering its list.
_NUMBERING = re.compile(r"^ *\d+[.)] ", re.MULTILINE)
_ASKS_FOR_REPEATS = re.compile(r"\brepeat\b.{0,80}\btimes\b", re.IGNORECASE)


def check_repetition(subject: Subject, repeats: int) -> Iterator[Finding]:
    content = subject.content
    if subject.task.answer_kind == "creative":
        repeats *= 2  # Verse has refrains.
    for field, text in content.texts().items():
        if _may_be_flawed(subject, field):
            continue
        if field.endswith("reference_answer") and _ASKS_FOR_REPEATS.search(content.asked):
            continue
        if len(text) >= _SHORTEST_LOOP and (
            phrase := _looping_phrase(_NUMBERING.sub("", CODE_BLOCK.sub("", text)), repeats)
        ):
            message = f"The same words come {repeats} or more times in a row, as when a model is stuck in a loop."
            yield Finding(check="repetition", severity="error", field=field, message=message, quote=excerpt(phrase))


def _looping_phrase(text: str, repeats: int) -> str | None:
    """Inside a loop, the distance to where a few characters next occur is the length of the phrase."""
    for start in range(0, len(text) - _SHORTEST_LOOP + 1, _PROBE):
        probe = text[start : start + _PROBE]
        again = text.find(probe, start + 1, start + _LONGEST_PHRASE + _PROBE)
        if again < 0:
            continue
        phrase = text[start:again]
        # The probe may have landed part of the way into the first of the repeats.
        loop = (phrase * max(repeats, _SHORTEST_LOOP // len(phrase) + 1))[:-_PROBE]
        if text.startswith(loop, start) and _is_words(phrase):
            return loop
    return None


def _is_words(phrase: str) -> bool:
    """Rules, grids and rows of a table repeat honestly."""
    letters = [character for character in phrase if character.isalpha()]
    return len(set(letters)) > 1 and len(letters) * 2 >= len(phrase) and not set(phrase) & set("|\t<")


_LABEL = re.compile(r"^\W*(?:(?:score|level)(?: of)? *[1-5]\W+|[1-5] *[:)]\W*|[1-5] *[.-] )", re.IGNORECASE)
_STOCK_WORDS = frozenset(
    """a above acceptable accurate adequate all almost an and answer are at average bad below but clear complete
    completely correct entirely errors excellent exceptional expectations exceeds fails fair few flawless fully good
    great has helpful high in inaccurate inadequate incomplete incorrect irrelevant is issues it low major many
    mediocre meet meets minor mistakes moderate moderately mostly no not of ok okay outstanding output overall
    partial partially partly perfect poor quality relevant response satisfactory slightly some somewhat strong
    terrible the to unacceptable unclear unhelpful unsatisfactory very weak with wrong""".split()  # noqa: SIM905
)
_GENERIC_LEVELS = 3


def plain_levels(rubric: Rubric) -> list[str]:
    """The five levels without their case, spacing, closing stop, or a label such as `Score 3:`."""
    return [" ".join(_LABEL.sub("", level).casefold().split()).rstrip(".。!") for level in rubric.levels]


def check_levels(subject: Subject) -> Iterator[Finding]:
    rubric = subject.content.score_rubric
    if rubric is None:
        return
    levels = plain_levels(rubric)
    for index, level in enumerate(levels):
        if (first := levels.index(level)) < index:
            yield Finding(
                check="identical_levels",
                severity="error",
                field=f"score_rubric.score{index + 1}_description",
                message=f"Levels {first + 1} and {index + 1} say the same, so a judge cannot choose between them.",
                quote=excerpt(rubric.levels[index]),
            )
    generic = [
        written
        for written, level in zip(rubric.levels, levels, strict=True)
        if _STOCK_WORDS.issuperset(re.findall(r"\w+", level))
    ]
    if len(generic) >= _GENERIC_LEVELS and "shared_rubric" not in subject.task.intended:
        yield Finding(
            check="generic_levels",
            severity="warning",
            field="score_rubric",
            message=f"{len(generic)} levels use only stock words of praise or blame, and would fit any instance.",
            quote=excerpt(" / ".join(generic)),
        )


_PLACEHOLDER = re.compile(
    r"""(?i: [\[<{] (?:insert|placeholder|add|paste|fill\ in|your) \ [\w\ ,'/-]{2,60} [\]>}]
           | [\[<] (?:placeholder|[\w\ ]{2,40}\ here) [\]>]
           | lorem\ ipsum )
        | \b(?:TODO|TBD|FIXME)\b
        | \{\{\ ?\w+\ ?}}""",
    re.VERBOSE,
)
_CODE = re.compile(r"```.*?```|`[^`\n]+`", re.DOTALL)
# A model answering with a letter cannot know who signs it.
_SIGNATURE = re.compile(r".your ", re.IGNORECASE)
_OPTION = re.compile(r"(?:^|\s)\(?[Bb2][.):] |\bor\b|^ *[-*•] |\|", re.MULTILINE)
_ANSWER_LABEL = r"\b(?:answer|solution|result)(?: is:?|:| =) *"
_SHORTEST_EXACT_ANSWER = 12
_SHORTEST_OPEN_ANSWER = 40


def check_placeholders(subject: Subject) -> Iterator[Finding]:
    if "placeholders" in subject.task.intended:
        return
    for field, text in subject.content.texts().items():
        if not any(sign in text for sign in ("[", "<", "{", "TODO", "TBD", "FIXME")) and "ipsum" not in text.lower():
            continue
        for match in _PLACEHOLDER.finditer(_CODE.sub(lambda code: " " * len(code[0]), text)):
            if not (field.endswith("reference_answer") and _SIGNATURE.match(match[0])):
                message = f"{match[0]} looks like a blank that was never filled in."
                quote = excerpt(text, *match.span())
                yield Finding(check="placeholder", severity="warning", field=field, message=message, quote=quote)
                break


def check_answer_in_input(subject: Subject) -> Iterator[Finding]:
    content = subject.content
    if "answer_in_input" in subject.task.intended or content.input.split() == content.reference_answer.split():
        return
    question = " ".join(content.input.split())
    answer = " ".join(content.reference_answer.split()).rstrip(".。")
    if not answer or answer.lower() not in question.lower():
        return
    # A short answer turns up by chance, and one of several options has to, so these count only when announced.
    shortest = _SHORTEST_EXACT_ANSWER if subject.task.answer_kind == "exact" else _SHORTEST_OPEN_ANSWER
    innocent = len(answer) < shortest or _OPTION.search(content.input)
    pattern = rf"{_ANSWER_LABEL}{re.escape(answer)}(?![.,]?\w)" if innocent else re.escape(answer)
    if match := re.search(pattern, question, re.IGNORECASE):
        message = "The reference appears word for word in the input."
        quote = excerpt(question, *match.span())
        yield Finding(check="answer_in_input", severity="warning", field="input", message=message, quote=quote)
