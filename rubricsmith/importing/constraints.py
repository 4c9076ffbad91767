"""Verifiable instructions in IFEval's layout (`instruction_id_list` and `kwargs`) as verifiers."""

import json
import re
from typing import Any

from rubricsmith.domain.languages import language_name
from rubricsmith.importing.cells import Cells, decoded, without_nulls

_RELATIONS = {"less than": "<", "at least": ">="}
_PARTS = 'parts = [part.strip() for part in answer.split("{}")]\nfilled = [part for part in parts if part]\n'

# The body of each `check`. Names in capitals are the instruction's arguments, and relations are operators.
_CHECKS = {
    "keywords:existence": "return all(word.lower() in answer.lower() for word in KEYWORDS)",
    "keywords:frequency": "return answer.lower().count(KEYWORD.strip().lower()) RELATION FREQUENCY",
    "keywords:forbidden_words": (
        'return not any(re.search(r"\\b" + re.escape(word.lower()) + r"\\b", answer.lower())'
        " for word in FORBIDDEN_WORDS)"
    ),
    "keywords:letter_frequency": "return answer.lower().count(LETTER.lower()) LET_RELATION LET_FREQUENCY",
    "length_constraints:number_words": 'return len(re.findall(r"\\w+", answer)) RELATION NUM_WORDS',
    "length_constraints:number_sentences": (
        'sentences = [part for part in re.split(r"[.!?]+[\\"\')]*\\s+", answer) if part.strip()]\n'
        "return len(sentences) RELATION NUM_SENTENCES"
    ),
    "length_constraints:number_paragraphs": (
        _PARTS.format("***") + "return all(parts[1:-1]) and len(filled) == NUM_PARAGRAPHS"
    ),
    "length_constraints:nth_paragraph_first_word": (
        _PARTS.format("\\n\\n") + "if len(filled) != NUM_PARAGRAPHS or len(filled) < NTH_PARAGRAPH:\n"
        "    return False\n"
        'word = filled[NTH_PARAGRAPH - 1].split()[0].lstrip("\'\\"")\n'
        'return re.split(r"[.,?!\'\\"]", word)[0].lower() == FIRST_WORD.lower()'
    ),
    "detectable_content:number_placeholders": 'return len(re.findall(r"\\[.*?\\]", answer)) >= NUM_PLACEHOLDERS',
    "detectable_content:postscript": (
        'return POSTSCRIPT_MARKER.lower().replace(". ", ".") in answer.lower().replace(". ", ".")'
    ),
    "detectable_format:number_bullet_lists": (
        'return sum(1 for line in answer.split("\\n") if re.match(r"\\s*(-|\\*[^*])", line)) == NUM_BULLETS'
    ),
    "detectable_format:constrained_response": (
        'return any(f"My answer is {word}." in answer for word in ("yes", "no", "maybe"))'
    ),
    "detectable_format:number_highlighted_sections": (
        'return sum(1 for text in re.findall(r"\\*([^\\n*]+)\\*", answer) if text.strip()) >= NUM_HIGHLIGHTS'
    ),
    "detectable_format:multiple_sections": (
        'return len(re.findall(re.escape(SECTION_SPLITER.strip()) + r"\\s?\\d+", answer)) >= NUM_SECTIONS'
    ),
    "detectable_format:title": 'return any(title.strip("<> ") for title in re.findall(r"<<(.+)>>", answer))',
    "combination:two_responses": (
        _PARTS.format("******") + "return all(parts[1:-1]) and len(filled) == 2 and filled[0] != filled[1]"
    ),
    "combination:repeat_prompt": "return answer.strip().lower().startswith(PROMPT_TO_REPEAT.strip().lower())",
    "startend:end_checker": "return answer.strip().strip('\"').lower().endswith(END_PHRASE.strip().lower())",
    "startend:quotation": "text = answer.strip()\nreturn len(text) > 1 and text[0] == '\"' and text[-1] == '\"'",
    "change_case:capital_word_frequency": (
        'words = re.findall(r"[\\w-]+", answer)\n'
        "return sum(1 for word in words if word.isupper()) CAPITAL_RELATION CAPITAL_FREQUENCY"
    ),
    "change_case:english_capital": "return answer.isupper()",
    "change_case:english_lowercase": "return answer.islower()",
    "punctuation:no_comma": 'return "," not in answer',
}


def read_constraints(cells: Cells) -> tuple[list[Any], list[Any]]:
    """The language of an answer is left to a judge. If one instruction is unknown, none is carried over."""
    if not cells.first("instruction_id_list"):
        return [], []
    names, arguments = (decoded(cells.peek(column)) for column in ("instruction_id_list", "kwargs"))
    if not (isinstance(names, list) and isinstance(arguments, list) and len(names) == len(arguments)):
        raise ValueError("kwargs: it must be a list with an object for each entry of instruction_id_list")
    verifiers: list[Any] = []
    checklist = []
    for name, given in zip(map(str, names), map(without_nulls, arguments), strict=True):
        if not isinstance(given, dict):
            raise ValueError(f"kwargs: the entry for {name[:60]} must be an object")
        if name == "language:response_language" and "language" in given:
            checklist.append({"question": f"Is the whole response in {language_name(str(given['language']))}?"})
        elif name == "detectable_format:json_format":
            verifiers.append({"kind": "json_schema", "schema": {}})
        elif name in _CHECKS:
            verifiers.append({"kind": "python", "code": _program(name, given)})
        else:
            cells.notes.append(f"The instruction {name[:60]} has no verifier here, so it is kept in metadata")
            return [], []
    cells.structure("instruction_id_list", list)
    cells.take("kwargs")
    cells.notes.append("IFEval's instructions became verifiers, which count words and sentences by their own rules")
    return verifiers, checklist


def _program(name: str, arguments: dict[str, Any]) -> str:
    def literal(found: re.Match[str]) -> str:
        key = found[0].lower()
        value = _RELATIONS.get(str(arguments.get(key))) if key.endswith("relation") else arguments.get(key)
        if value is None:
            raise ValueError(f"kwargs: {name} needs a valid {key}")
        if key.endswith("relation"):
            return str(value)
        # Parquet stores whole numbers as floats in a column that has gaps.
        return repr(int(value) if isinstance(value, float) and value.is_integer() else json.loads(json.dumps(value)))

    body = re.sub(r"\b[A-Z][A-Z_]{4,}\b", literal, _CHECKS[name])
    lines = "".join(f"    {line}\n" for line in [f"# {name}", *body.split("\n")])
    return "import re\n\n\n" * ("re." in _CHECKS[name]) + f"def check(answer: str) -> bool:\n{lines}"
