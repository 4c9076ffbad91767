"""Telling prose from code, formulas and quotations, which say nothing about an instance's language."""

import re
from collections.abc import Iterator
from itertools import filterfalse

CODE_BLOCK = re.compile(r"```.*?```", re.DOTALL)

_NOT_PROSE = re.compile(
    r"""```.*?(?:```|\Z) | `[^`\n]+` | \$\$.{1,500}?\$\$ | \$(?![\d\ ])[^$\n]{1,200}\$
        | \\\(.{1,500}?\\\) | \\\[.{1,500}?\\\] | \\[A-Za-z]+ | https?://\S+ | </?[a-z][^<>\n]{0,200}>""",
    re.DOTALL | re.VERBOSE,
)
_CODE_LINE = re.compile(
    r"""\s*(?: (?:def|class|function|fn|func)\ \w+\ ?[(:{] | import\ [\w.]+(?:\ as\ \w+|;)?\s*$
              | from\ [\w.]+\ import\s | \#include | // | \$\ | >>>
              | [\w.\[\]]+\ [-+*]?=\ | [\w.]+\(.*\);?\s*$ | "[^"]+":\s
              | (?:SELECT|FROM|WHERE|(?:INNER\ |LEFT\ )?JOIN|GROUP\ BY|ORDER\ BY|INSERT\ INTO|CREATE\ TABLE)\ .*[a-z*]
              | (?:const|let|var)\ \w+\ = | (?:for|while|if|elif|with)\ .*[(=<>_.\[].*:\s*$
              | (?:sudo|git|pip|npm|docker|ls|grep|curl|cd|echo)\  )
        | \s+(?:return|raise|yield|for|while|if|else|elif)\b""",
    re.VERBOSE,
)
QUOTATION = re.compile(r'"[^"\n]{1,300}"|“[^”\n]{1,300}”|«[^»\n]{1,300}»|„[^“\n]{1,300}“|「[^」\n]{1,300}」')
_SENTENCE_END = re.compile(r"[.!?:。！？।؟\n](?:(?<=[.!?:])\s+|(?<![.!?:]))")
_SYMBOLIC = re.compile(r"[\d_=^{}<>|\\*+/@#]|\w[(.]\w")
_ENOUGH = 6000


def is_code(line: str) -> bool:
    return line.rstrip().endswith(("{", "}", ");")) or bool(_CODE_LINE.match(line))


def split_sentences(text: str) -> Iterator[str]:
    start = 0
    for end in _SENTENCE_END.finditer(text):
        yield text[start : end.start() + 1]
        start = end.end()
    yield text[start:]


def sentences(text: str, *, whole: bool = False) -> list[str]:
    """The sentences of the prose, by default only at its start, without tokens that belong to code or formulas."""
    return list(_sentences(text if whole else text[:_ENOUGH]))


def opening(text: str, length: int) -> str:
    """So many characters of its prose."""
    prose = ""
    for sentence in _sentences(text):
        if len(prose := f"{prose} {sentence}".lstrip()) >= length:
            break
    return prose[:length]


def _sentences(text: str) -> Iterator[str]:
    for line in filterfalse(is_code, _NOT_PROSE.sub(" ", text).splitlines()):
        for sentence in split_sentences(line.replace("**", "")):
            # A script without spaces makes one token of a whole clause, digits and all.
            words = [w for w in sentence.split() if w.isalpha() or not (w.isascii() and _SYMBOLIC.search(w))]
            if any(sum(map(str.isalpha, word)) > 2 or (word.isalpha() and not word.isascii()) for word in words):
                yield " ".join(words)
