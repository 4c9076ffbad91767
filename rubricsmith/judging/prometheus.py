"""The `prometheus` style: the prompt that Prometheus 2 was trained on, read from its authors' package."""

import re
import runpy
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from rubricsmith.errors import UserError
from rubricsmith.instances import Content
from rubricsmith.models.messages import Message

# The format has no closing delimiters, only headings, so an answer must not be able to write one.
_HEADING = re.compile(
    r"#{2,}(?=\W{0,8}(?:task description|the instruction|response to|reference answer|score rubric|feedback))",
    re.IGNORECASE,
)
_TURN_MARK = re.compile(r"\[(/?INST)\]|<(/?s)>")


def prometheus_messages(content: Content, answer: str) -> tuple[Message, ...]:
    templates = load_templates()
    prompt = templates["ABSOLUTE_PROMPT"].format(
        instruction="\n\n".join(filter(None, (content.system_prompt, content.input))),
        response=_TURN_MARK.sub(r"(\1\2)", _HEADING.sub("", answer)),
        reference_answer=content.reference_answer,
        rubric=templates["SCORE_RUBRIC_TEMPLATE"].format(**content.score_rubric.model_dump()),
    )
    # Its Mistral chat template has no system turn.
    return (Message("user", f"{templates['ABS_SYSTEM_PROMPT']}\n\n{prompt}"),)


@cache
def load_templates() -> dict[str, Any]:
    package = find_spec("prometheus_eval")
    if package is None or package.origin is None:
        raise UserError(
            "The prometheus judge style takes its prompt from the prometheus-eval package, which is not installed.",
            hint="Run: pip install 'rubricsmith[prometheus]'",
        )
    # Importing the package would import its inference stack too; this one file holds only strings.
    return runpy.run_path(str(Path(package.origin).with_name("prompts.py")))
