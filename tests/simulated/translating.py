"""A translator that puts a made-up Korean word for each word, and leaves alone what a translation must keep."""

import re
import zlib

from tests.simulated.shapes import asked_for

_KEPT_OR_WORD = re.compile(
    r"""```.*?``` | `[^`\n]+` | \$\$.+?\$\$ | \$\S[^$\n]*\$(?!\d) | \\\[.+?\\\] | \\\(.+?\\\) | \\[A-Za-z]+
    | \{+[\w. ]+\}+ | %\(?\w+ | <[A-Z_]+> | \[[A-Z0-9_]+\] | https?://\S+ | Ticket\ [0-9a-f]{10}\. | \b[ivx]+\b
    | (?P<word>[^\W\d_]{2,})""",
    re.DOTALL | re.VERBOSE,
)
_SYLLABLES = "가나다라마바사아자차카타파하고노도로모보소오초코토포호구누두루무부수우주추"


def translated(text):
    def word(found):
        if not found["word"]:
            return found[0]
        number = zlib.crc32(found[0].lower().encode())
        return "".join(_SYLLABLES[(number >> shift) % len(_SYLLABLES)] for shift in (0, 8, 16))

    return _KEPT_OR_WORD.sub(word, text)


def between(tag, text):
    return [found[-1] for found in re.findall(rf"<({tag}(?:-[0-9a-f]{{8}})?)>\n(.*?)\n</\1>", text, re.DOTALL)]


def localized(call):
    (original,) = between("original_instance", call.last)
    reply = {"reason": "", "outcome": "translated" if '- "translated"' in call.last else "adapted"}
    for field in ("system_prompt", "input", "reference_answer"):
        reply[field] = translated("".join(between(field, original)[:1]))
    roles = re.findall(r"^<earlier_(\w+)_turn", original, re.MULTILINE)
    turns = zip(roles, between(r"earlier_\w+_turn", original), strict=True)
    answers = [*between(r"reference_answer_to_follow_up_\d+", original), *[""] * 9]
    parts = {
        "history": [{"role": role, "content": translated(text), "tool_calls": []} for role, text in turns],
        "follow_ups": [
            {"input": translated(text), "reference_answer": translated(answer)}
            for text, answer in zip(between(r"follow_up_\d+", original), answers, strict=False)
        ],
        **dict.fromkeys(["criteria", *(f"score{score}_description" for score in range(1, 6))], ""),
        "checklist": [],
        "verifiers": None,
    }
    return reply | {name: part for name, part in parts.items() if name in asked_for(call)}
