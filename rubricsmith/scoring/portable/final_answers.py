"""Finds the final answer in a text that also holds working, and compares it with a text or an option."""

from __future__ import annotations

import re
import unicodedata

LONGEST = 2000
"""How much of a line is read as a final answer."""

_ANSWER_WORDS = (
    "answer|respuesta|resposta|réponse|antwort|antwoord|risposta|odpowiedź|jawaban(?:nya)?|jibu|cevap|đáp án|"
    "ответ|відповідь|απάντηση|الإجابة|الجواب|پاسخ|جواب|התשובה|उत्तर|উত্তর|సమాధానం"
)
_QUALIFIERS = "final|finale|correcta|correta|correcte|corretta|akhir|النهائية|النهائي|الصحيحة|الصحيح"
_IS = r"is|would be|should be|must be|es|é|est|ist|lautet|è|adalah|ni|là|هي|هو|היא"
_MARKER = re.compile(
    rf"(?<!\w)(?:{_ANSWER_WORDS})(?: (?:{_QUALIFIERS}))?[*_ ]{{0,4}}(?:[:：=—]|(?:{_IS})\b(?! not\b)[*_ ]{{0,4}}[:：]?)"
    r"|\b(?:correct|right|best) (?:option|choice)(?: is\b(?! not\b):?|[*_]{0,2}:)"
    r"|(?:答案|答え|正解|정답|(?<!\w)답|(?<!\w)答|คำตอบ)[*_ ]{0,4}(?:[:：]|(?:是|为|為|は|은|คือ)[:：]?)"
    r"|^[#* ]{0,8}(?:final )?answer[* ]{0,4}$"
    # Followed by words, this is a Markdown heading.
    r"|(?<!#)####(?= ?[^\w\s]{0,2}\d[\d.,/ ]{0,30}$| ?\S{1,40}\s{0,9}\Z)",
    re.IGNORECASE | re.MULTILINE,
)
_TAGGED = re.compile(rf"<answer>((?:(?!<answer>).){{1,{LONGEST}}}?)</answer>", re.IGNORECASE | re.DOTALL)
_BOX = re.compile(r"\\(?:boxed|fbox) ?\{")
_DISPLAY = re.compile(r"\$\$.+?\$\$|\\\[.+?\\\]", re.DOTALL)
_BOLD = re.compile(r"(?<![0-9A-Za-z)])\*\*(?=\S)([^*\n]{1,200})(?<![:\s])\*\*(?!:)")
_TEXT_COMMAND = re.compile(r"\\(?:text|textbf|mathrm|mathbf) ?\{([^{}]*)\}")
_WRAPPING = "*_`\"'“”‘’«»「」 "


def boxed(text: str) -> str | None:
    """What the last `\\boxed{}` holds."""
    start = max((box.end() for box in _BOX.finditer(text)), default=None)
    depth = 1
    for place, character in enumerate(text[start : start + LONGEST] if start else ""):
        depth += (character == "{") - (character == "}")
        if start and not depth:
            return text[start : start + place]
    return None


def announced(text: str) -> list[str]:
    """The line after each "The answer is", "答案：" or the like, last first. `<answer>` tags come before these."""
    lines = [tagged.strip() for tagged in _TAGGED.findall(text)[-1:]]
    for marker in reversed(list(_MARKER.finditer(text))[-20:]):
        rest = re.sub(r"\A[*_]+(?=\s)", "", text[marker.end() : marker.end() + LONGEST]).lstrip()
        display = _DISPLAY.match(rest)
        lines.append(" ".join(display[0].split()) if display else rest.partition("\n")[0].strip())
    return [line for line in lines if line]


def lines_from_last(text: str) -> list[str]:
    return [line.strip()[-LONGEST:] for line in reversed(text.splitlines()) if line.strip()]


def in_bold(line: str) -> list[str]:
    return _BOLD.findall(line)


def final_answer(text: str) -> str:
    """What is boxed, or else what is announced as the answer, or else the last line."""
    if (box := boxed(text)) is not None:
        return _TEXT_COMMAND.sub(r"\1", box)
    return next(iter(announced(text) or lines_from_last(text)), "")


def is_text(expected: str, text: str) -> bool:
    """Case, spacing, emphasis, quotation marks and a closing full stop make no difference."""
    final = final_answer(text)
    bold = in_bold(final)
    first_sentence = re.split(r"(?<=\w\w)\. |。", final)[0] if announced(text) else final
    # Korean and Japanese end the sentence after the answer.
    without_copula = re.sub(r"(?:입니다|です)[.。]?$", "", final)
    forms = (text, final, first_sentence, without_copula, *(bold if len(bold) == 1 else ()))
    return _plain(expected) in map(_plain, forms)


def _plain(text: str) -> str:
    text = " ".join(unicodedata.normalize("NFKC", text).replace("−", "-").casefold().split())
    return ascii_digits(text.lstrip(_WRAPPING).rstrip(_WRAPPING + ".!。।") or text)


def ascii_digits(text: str) -> str:
    return text if text.isascii() else re.sub(r"(?![0-9])\d", lambda digit: str(int(digit[0])), text)


_LABEL = r"(?:[A-Z]|[0-9]{1,2})"
_ONE_LABEL = rf"[(\[]?{_LABEL}(?![A-Za-z0-9'’]|[.-]\w)[)\]]?"
# "A" and "I" are also words.
_NOT_A_WORD = r"(?![AI] (?!(?:is|and|or|because|since|as|seems)\b)[a-z])"
_LABELS = re.compile(
    rf"(?i:(?:the )?(?:option|choice|letter)s? |选项)?{_NOT_A_WORD}"
    rf"(?P<labels>{_ONE_LABEL}(?:(?:,? (?:and|or) |, ?| ?[/&、或和] ?){_NOT_A_WORD}{_ONE_LABEL}){{0,25}})"
)
_MENTION = re.compile(rf"(?<![A-Za-z0-9.'’°-])(?<!not )(?<!not \(){_NOT_A_WORD}({_LABEL})(?![A-Za-z0-9'’]|[.-]\w)")
_OPTION_LINE = re.compile(rf"^[- ]{{0,4}}\(?({_LABEL})(?:[.):]|$)(?!\w)", re.MULTILINE)


def is_choice(expected: str, text: str) -> bool:
    """An answer that names several options has not chosen one of them."""
    wanted = _LABELS.fullmatch(_plain(expected).upper())
    if not wanted:
        opening = re.split(r"[,.;:!，。]| [-–—] ", final_answer(text) if announced(text) else text.strip())[0]
        return is_text(expected, text) or _plain(opening) == _plain(expected)
    labels = set(re.findall(_LABEL, re.sub("AND|OR", "", wanted["labels"])))
    return _chosen(text, digits=min(labels).isdigit()) == labels


def _chosen(text: str, *, digits: bool) -> set[str]:
    def alike(labels: list[str]) -> set[str]:
        return {label for label in labels if label.isdigit() == digits}

    def leading(line: str) -> set[str]:
        line = line.strip(_WRAPPING + "$")
        line = re.sub(r"\A\(?[a-z](?:\)|\.?\Z)", lambda label: label[0].upper(), line)
        found = _LABELS.match(line)
        return alike(re.findall(_LABEL, found["labels"])) if found else set()

    text = _TEXT_COMMAND.sub(r"\1", ascii_digits(unicodedata.normalize("NFKC", text))).replace("*", "")
    box = boxed(text)
    for line in [box] if box else announced(text):
        if labels := leading(line) or alike(_MENTION.findall(line)):
            return labels
    lines = lines_from_last(text) or [""]
    listed = alike(_OPTION_LINE.findall(text))
    if len(listed) == 1 and leading(lines[-1]) == listed:
        return listed
    if len(listed) > 1 and _OPTION_LINE.match(lines[0]) and len(lines[0]) > 4:
        return listed  # It went through the options and stopped.
    return alike(_MENTION.findall(lines[0])) or leading(lines[0]) or leading(lines[-1])
