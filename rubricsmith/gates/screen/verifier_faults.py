"""Verifiers that no right answer can pass: the reference fails one, or a tool does not take the expected call."""

import re
from collections.abc import Iterator

from rubricsmith.checks import Subject
from rubricsmith.domain.findings import Finding, Severity
from rubricsmith.domain.instances import Content
from rubricsmith.domain.languages import language_name
from rubricsmith.domain.messages import Tool
from rubricsmith.domain.phrasing import shortened
from rubricsmith.domain.verifiers import ExpectedCall, PythonVerifier, ToolCallsVerifier
from rubricsmith.scoring.answers import reference_of
from rubricsmith.scoring.verifying import check_answer

# Thai, Lao, Tibetan, Burmese, Khmer, kana and Chinese characters.
_UNSPACED = re.compile("[\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")
_COUNTS_WORDS = re.compile(
    r"""len\([\w.()]{0,60}\.split\((?:" "|' ')?\)\)|len\(re\.(?:findall|split)\(r?["'](?:\\b)?\\[wSs]\+"""
    r"""|\bwords ?= ?(?:[\w.()]{0,60}\.split\(\)|re\.findall\(r?["'](?:\\b)?\\[wS]\+)|\\[Sw]\+\\[sW][+*]\)\{"""
)
_WORD_BOUNDARY = re.compile(rf"\\b[(?:]{{0,3}}{_UNSPACED.pattern}+|{_UNSPACED.pattern}\)?\\b")


def check_verifiers(subject: Subject) -> Iterator[Finding]:
    content = subject.content
    if content.verifiers and content.references[-1].strip():
        yield from _on_the_reference(content)
    yield from _blind_to_the_script(subject)
    tools = {tool.name: tool for tool in content.tools}
    for number, verifier in enumerate(content.verifiers):
        for call in verifier.calls if tools and isinstance(verifier, ToolCallsVerifier) else ():
            for severity, message in _misfits(call, tools[call.name]):
                field, quote = f"verifiers.{number}", shortened(call.model_dump_json())
                yield Finding(check="unfit_call", severity=severity, message=message, quote=quote, field=field)


def _blind_to_the_script(subject: Subject) -> Iterator[Finding]:
    """Where no spaces part the words, a whole sentence counts as one, and a limit on words lets any answer pass."""
    content = subject.content
    answer = content.references[-1] or content.asked
    if not content.verifiers or 2 * len(_UNSPACED.findall(answer)) <= sum(map(str.isalpha, answer)):
        return
    for number, verifier in enumerate(content.verifiers):
        code = verifier.code if isinstance(verifier, PythonVerifier) else getattr(verifier, "pattern", "")
        if found := _COUNTS_WORDS.search(code):
            problem = "counts words by the gaps between them. State the limit in characters, and count those"
        elif found := _WORD_BOUNDARY.search(code):
            problem = "looks for the edge of a word, which it cannot see. Look for the text itself"
        else:
            continue
        language = language_name(subject.language)
        yield Finding(
            check="verifier_needs_spaces",
            severity="error",
            message=f"{language} puts no spaces between words, but verifier {number + 1} {problem}.",
            quote=shortened(found[0]),
            # The request states the limit, so it has to change too.
            field="input" if found.re is _COUNTS_WORDS else f"verifiers.{number}",
        )


def _on_the_reference(content: Content) -> Iterator[Finding]:
    field = f"follow_ups.{len(content.follow_ups) - 1}.reference_answer" if content.follow_ups else "reference_answer"
    for number, check in enumerate(check_answer(content, reference_of(content))):
        if check.passed:
            continue
        verifier, name = content.verifiers[number], f"verifier {number + 1} ({check.kind})"
        crashed = check.passed is None
        yield Finding(
            check="verifier_crashes" if crashed else "reference_fails_verifier",
            severity="error",
            message=f"The reference {'gets no result from' if crashed else 'fails'} {name}: {check.reason}.",
            quote=shortened(content.references[-1]),
            field=f"verifiers.{number}" if crashed else field,
            program=verifier.code if isinstance(verifier, PythonVerifier) else "",
        )


def _misfits(call: ExpectedCall, tool: Tool) -> Iterator[tuple[Severity, str]]:
    properties, required = tool.parameters.get("properties"), tool.parameters.get("required")
    for name in required if isinstance(required, list) else ():
        if isinstance(name, str) and name not in call.arguments:
            yield "error", f"{tool.name} requires {name}, and the verifier refuses a call that gives it."
    if not isinstance(properties, dict):
        return
    for name, allowed in call.arguments.items():
        if "" in allowed or not allowed:
            continue
        if not isinstance(described := properties.get(name), dict | bool):
            yield "error", f"The verifier demands {name}, which is no parameter of {tool.name}."
        elif isinstance(described, dict) and isinstance(options := described.get("enum"), list):
            offered = {str(option).casefold() for option in options}
            if not any(isinstance(value, list) or str(value).casefold() in offered for value in allowed):
                yield "warning", f"No value that the verifier allows for {name} is among those that {tool.name} lists."
