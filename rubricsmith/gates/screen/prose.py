"""Telling prose from code, formulas and quotations, which say nothing about an instance's language."""

import re

CODE_BLOCK = re.compile(r"```.*?```", re.DOTALL)

_NOT_PROSE = re.compile(
    r"""```.*?(?:```|\Z) | `[^`\n]+` | \$\$.{1,500}?\$\$ | \$(?![\d\ ])[^$\n]{1,200}\$
        | \\\(.{1,500}?\\\) | \\\[.{1,500}?\\\] | \\[A-Za-z]+ | https?://\S+ | </?[a-z][^<>\n]{0,200}>""",
    re.DOTALL | re.VERBOSE,
)
_CODE_LINE = re.compile(
    r"""^\s*(?: (?:def|class|function|fn|func)\ \w+\ ?[(:{] | import\ [\w.]+(?:\ as\ \w+|;)?\s*$
              | from\ [\w.]+\ import\s | \#include | // | \$\ | >>>
              | [\w.\[\]]+\ [-+*]?=\ | [\w.]+\(.*\);?\s*$ | "[^"]+":\s
              | (?:SELECT|FROM|WHERE|(?:INNER\ |LEFT\ )?JOIN|GROUP\ BY|ORDER\ BY|INSERT\ INTO|CREATE\ TABLE)\ .*[a-z*]
              | (?:const|let|var)\ \w+\ = | (?:for|while|if|elif|with)\ .*[(=<>_.\[].*:\s*$
              | (?:sudo|git|pip|npm|docker|ls|grep|curl|cd|echo)\  )
        | ^\s+(?:return|raise|yield|for|while|if|else|elif)\b | [{}]\s*$ | \);\s*$""",
    re.VERBOSE,
)
QUOTATION = re.compile(r'"[^"\n]{1,300}"|“[^”\n]{1,300}”|«[^»\n]{1,300}»|„[^“\n]{1,300}“|「[^」\n]{1,300}」')
SENTENCE_END = re.compile(r"(?<=[.!?:])\s+|(?<=[。！？।؟\n])")
_SYMBOLIC = re.compile(r"[\d_=^{}<>|\\*+/@#]|\w[(.]\w")
_ENOUGH = 6000


def is_code(line: str) -> bool:
    return bool(_CODE_LINE.search(line))


def sentences(text: str, *, whole: bool = False) -> list[str]:
    """The sentences of the prose, by default only at its start, without tokens that belong to code or formulas."""
    lines = [line for line in _NOT_PROSE.sub(" ", text if whole else text[:_ENOUGH]).splitlines() if not is_code(line)]
    found = []
    for line in lines:
        for sentence in SENTENCE_END.split(line.replace("**", "")):
            # A script without spaces makes one token of a whole clause, digits and all.
            words = [word for word in sentence.split() if not (word.isascii() and _SYMBOLIC.search(word))]
            if any(sum(map(str.isalpha, word)) > 2 or (word.isalpha() and not word.isascii()) for word in words):
                found.append(" ".join(words))
    return found
