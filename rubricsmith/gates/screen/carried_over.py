"""What code can tell of a localized instance beside its original: what had to survive, and what had to change."""

import re
import unicodedata
from collections.abc import Iterator

from rubricsmith.checks import Subject
from rubricsmith.domain.findings import Finding, Severity
from rubricsmith.domain.instances import Content
from rubricsmith.domain.languages import language_name, same_language
from rubricsmith.domain.originals import Original, spoken, uses
from rubricsmith.domain.phrasing import counted, shortened
from rubricsmith.gates.screen.numbers import appears_in, differences
from rubricsmith.gates.screen.prose import QUOTATION, is_code, sentences

_BLOCK = re.compile(r"```[^\n`]*\n(.*?)(?:```|\Z)", re.DOTALL)
# In `this' older style of quoting, a backtick opens and never closes.
_INLINE_CODE = re.compile(r"(?<!`)`(?![^\s`']{1,80}'[\s.,;:])([^`\n]{1,200})`(?!`)")
_COMMENT_OR_STRING = re.compile(
    r'''""".{0,4000}?"""|/\*.{0,4000}?\*/|<!--.{0,4000}?-->|"[^"\n]{0,500}"|'[^'\n]{0,500}'
        |(?:\#(?!include|define)|(?<!:)//|(?<!\S)--\ )[^\n]*''',
    re.DOTALL | re.VERBOSE,
)
_FORMULA = re.compile(
    r"\$\$(.{1,1000}?)\$\$|\\\[(.{1,1000}?)\\\]|\\\((.{1,1000}?)\\\)|(?<![\\\d])\$(?=\S)([^$\n]{1,300}?)(?<=[^\s\\])\$(?!\d)",
    re.DOTALL,
)
_WORDS_IN_A_FORMULA = re.compile(r"\\(?:text\w{0,2}|mathrm|mbox) ?\{[^{}]*\}|\\[,;:! ]|\\(?:left|right|quad)|[\s{}.,]")
_PLACEHOLDER = re.compile(
    r"\{\{ ?[A-Za-z_][\w.]{0,40} ?\}\}|(?<![\w}^_\\{])\$?\{[A-Za-z_][A-Za-z0-9_.]{1,40}\}|%\([a-z_]{1,40}\)[sd]"
    r"|(?<![\w%])%[sd]\b|<[A-Z][A-Z_]{2,40}>|\[[A-Z]{1,20}_[A-Z0-9_]{1,40}\]"
)
_ADDRESS = re.compile(r"https?://[!#-&*-;=?-Z_a-z~]*[A-Za-z0-9/]")
_LABEL = r"\d{1,2}|[^\W\d_]|[ivx]{2,4}|[一二三四五六七八九十]{2}|هـ"
_ITEM = re.compile(
    rf"""^[\ \t>\u200e\u200f]{{0,12}}(?:\*\*)?(?:[-*+–—]\ |[•・·●▪‣]|[①-⑳]|[(（](?:{_LABEL})[)）]
        |\d{{1,2}}(?:[.．](?!\d)|[)）、।]|\ ?[-–]\ )|(?:{_LABEL})(?:[.．](?!\w\.)\ |[)）])
        |[A-H][.．、](?![A-Za-z]\.)|[一二三四五六七八九十]{{1,2}}、)""",
    re.MULTILINE | re.VERBOSE,
)
_INLINE_ITEM = re.compile(r"(?<![A-Za-z0-9(（])[(（]?(\d)[)）]|([①-⑨])")
_OPENS_AN_INLINE_LIST = re.compile(r"^(?= {0,12}(?:[(（]?1[)）]|①).{1,500}?(?:[^\w\n]2[)）]|②))", re.MULTILINE)
# The digit in F(n - 1) closes a bracket, and numbers nothing.
_BRACKETED = re.compile(r"[(（](?!\d[)）])[^()（）\n]{1,200}[)）]")
_SHORTEST_PASSAGE = 24
_MOSTLY = 0.6


def check_carried_over(original: Original, subject: Subject) -> Iterator[Finding]:
    content = subject.content
    is_parallel, ours = content.localization == "translate", spoken(content)
    yield from _shape(original.content, content, is_parallel=is_parallel)
    # English to British English changes little, and a task that mixes languages keeps some text on purpose.
    must_change = (
        not same_language(original.language, subject.language) and "mixed_languages" not in subject.task.intended
    )
    for field, before in spoken(original.content).items():
        if field not in ours or (field == "system_prompt" and subject.task.system_prompt is not None):
            continue
        after = ours[field]
        # An adapted request may have another answer, with other working.
        if is_parallel or not field.endswith("reference_answer"):
            yield from _verbatim(field, before, after, is_parallel=is_parallel)
            yield from _items(field, before, after)
        if is_parallel:
            yield from _numbers(field, before, after)
        if must_change:
            yield from _untranslated(field, before, after, subject.language)
    yield from _terms(original, ours)


def _finding(check: str, field: str, message: str, quote: str = "", severity: Severity = "error") -> Finding:
    return Finding(check=check, severity=severity, field=field, message=message, quote=shortened(quote.strip()))


def _shape(before: Content, after: Content, *, is_parallel: bool) -> Iterator[Finding]:
    for part in ("history", "follow_ups", "tools", *(("checklist", "verifiers") if is_parallel else ())):
        had, has = len(getattr(before, part)), len(getattr(after, part))
        if had != has:
            yield _finding("changed_shape", part, f"The original has {had} under {part}, and this has {has}.")
    for field, text in spoken(before).items():
        if text.strip() and not spoken(after).get(field, "kept").strip():
            yield _finding("changed_shape", field, "It is empty, and the original's is not.")
    for number, (old, new) in enumerate(zip(before.verifiers, after.verifiers, strict=False)):
        if is_parallel and old.kind == "math" and old != new:
            message = f"The original's verifier expects {old.value}, and a translation has the same answer."
            yield _finding("changed_number", f"verifiers.{number}", message)


def _verbatim(field: str, before: str, after: str, *, is_parallel: bool) -> Iterator[Finding]:
    blocks = _BLOCK.findall(after)
    kept = _bare_code(after) + "".join(map(_bare_code, blocks)) + "".join(after.split())
    for block in _BLOCK.findall(before):
        lines = _COMMENT_OR_STRING.sub("", block).splitlines()
        # A block can also hold a letter or a table, which is to be translated.
        if lost := [line for line in lines if is_code(line) and "".join(line.split()) not in kept]:
            yield _finding("changed_code", field, "This line of the original's code is missing or changed.", lost[0])
    prose = _BLOCK.sub(" ", before)
    names = [code for code in _INLINE_CODE.findall(prose) if " " not in code or re.search(r"[=(_<>]", code)]
    if lost := [code for code in names if _bare_code(code) not in kept and code not in after]:
        yield _finding("changed_code", field, "This code of the original's is missing or changed.", lost[0])
    prose = _INLINE_CODE.sub(" ", prose)
    written = _WORDS_IN_A_FORMULA.sub("", after)
    if lost := [formula for formula in _formulas(prose) if _WORDS_IN_A_FORMULA.sub("", formula) not in written]:
        yield _finding("changed_formula", field, "This formula of the original's is missing or changed.", lost[0])
    slots = [*_PLACEHOLDER.findall(_FORMULA.sub(" ", prose)), *(_ADDRESS.findall(prose) if is_parallel else ())]
    # A language that needs another order numbers them: %2$s.
    unnumbered = re.sub(r"%\d\$", "%", after)
    if lost := [slot for slot in slots if slot not in after and slot not in unnumbered]:
        yield _finding("lost_placeholder", field, "The original has this, and it must stay as it is.", lost[0])


def _bare_code(code: str) -> str:
    return "".join(_COMMENT_OR_STRING.sub("", code).split())


def _formulas(text: str) -> Iterator[str]:
    for match in _FORMULA.finditer(text):
        formula = match[match.lastindex or 0]
        # What stands between two prices is prose.
        is_prose = re.search(r"(?<![\\A-Za-z])[^\W\d_]{3,} [^\W\d_]{2}", re.sub(r"\\text\w* ?\{[^{}]*\}", "", formula))
        if re.search(r"[\\^_=+<>/]", formula) and not is_prose:
            yield formula


def _items(field: str, before: str, after: str) -> Iterator[Finding]:
    had, has = _count_items(before), _count_items(after)
    if had >= 2 and had != has:
        message = f"The original lists {counted(had, 'item')}, and this lists {has}."
        yield _finding("changed_list", field, message)


def _count_items(text: str) -> int:
    text = _FORMULA.sub(" ", _BLOCK.sub(" ", text))
    rest, on_own_lines = _ITEM.subn("", _OPENS_AN_INLINE_LIST.sub("; ", text))
    rest = _BRACKETED.sub(" ", rest)
    inline = [int(unicodedata.digit(digit or circled)) for digit, circled in _INLINE_ITEM.findall(rest)]
    # "(1) … (2) …" within a sentence is a list, and "three (3) days" is not.
    return on_own_lines + (len(set(inline)) if inline[:2] == [1, 2] else 0)


def _numbers(field: str, before: str, after: str) -> Iterator[Finding]:
    lost, new = differences(_ITEM.sub(" ", before), _ITEM.sub(" ", after))
    if lost and new:
        old, now = (", ".join(dict.fromkeys(number.text for number in each[:5])) for each in (lost, new))
        yield _finding("changed_number", field, f"The original has {old}, and this has {now} instead.", new[0].text)
    elif gone := [number for number in lost if not number.is_often_spelt and not appears_in(number, after)]:
        message = f"The original has {gone[0].text}, which is missing here unless it is written in words."
        yield _finding("changed_number", field, message, severity="warning")
    elif added := [number for number in new if not number.is_often_spelt and not appears_in(number, before)]:
        message = f"This has {added[0].text}, which the original lacks unless it is written in words."
        yield _finding("changed_number", field, message, added[0].text, "warning")


def _untranslated(field: str, before: str, after: str, language: str) -> Iterator[Finding]:
    # Quoted words may be the subject of the request, and a title or a name keeps its language.
    prose = [sentence for sentence in sentences(QUOTATION.sub(" ", before), whole=True) if _is_a_passage(sentence)]
    ours = " ".join(sentences(QUOTATION.sub(" ", after), whole=True))
    left = [sentence for sentence in prose if sentence in ours]
    if not left:
        return
    is_mostly = sum(map(len, left)) >= _MOSTLY * len(ours)
    if is_mostly and field.endswith("reference_answer"):
        yield _finding(
            "untranslated", field, f"This is the original's reference, not one in {language_name(language)}.", left[0]
        )
    else:
        message = f"This is still in the original's words, and not in {language_name(language)}."
        yield _finding("untranslated", field, message, max(left, key=len), "error" if is_mostly else "warning")


def _is_a_passage(sentence: str) -> bool:
    words = [word for word in sentence.split() if word[0].isalpha()]
    # Words with a comma after each are a list of names.
    if len(words) > 2 and all(word.endswith(",") for word in words[:-1]):
        return False
    plain = sum(not word[0].isupper() for word in words)
    is_unspaced = len(words) < 4 and sum(map(str.isalpha, sentence)) >= 10 and not sentence.isascii() and plain
    return len(sentence.encode()) >= _SHORTEST_PASSAGE and bool(is_unspaced or plain >= max(4, len(words) / 2))


def _terms(original: Original, ours: dict[str, str]) -> Iterator[Finding]:
    """A form may be inflected beyond recognition, and an adaptation may drop the thing itself, so this only warns."""
    for term, forms in original.terms.items():
        for field, before in spoken(original.content).items():
            after = ours.get(field, before)
            if after != before and uses(before, term) and not any(_has_stems(after, form) for form in forms):
                message = f"The glossary gives {' or '.join(forms)} for {term!r}, and it is not used here."
                yield _finding("glossary", field, message, severity="warning")
                break


def _has_stems(text: str, form: str) -> bool:
    """Chinese, Japanese and Korean add to a word; the alphabets change its last letters."""
    text, form = (unicodedata.normalize("NFKC", each).casefold() for each in (text, form))
    stems = [word[: max(4, len(word) - 2)] if word[-1] < "\u0e00" else word for word in form.split()]
    return all(stem in text for stem in stems)
