"""How the gates treat what came from the user: a person's words, a logged conversation, and passages to retrieve."""

from collections.abc import Iterator, Sequence

from rubricsmith.domain.authorship import is_given
from rubricsmith.domain.candidates import GateStatus, Origin, status_from
from rubricsmith.domain.findings import Finding
from rubricsmith.domain.instances import Content
from rubricsmith.domain.tasks import TaskSpec

# Whether such a question is worth keeping is for people to say.
_MATTERS_OF_CHOICE = {"duplicate", "paraphrase", "too_easy", "trivial", "discrimination"}
_SHINGLE = 12
_MOST_SHARED = 0.5


def spare_given_words(finding: Finding, origin: Origin) -> Finding:
    """An error would stop the later gates and call for a rewrite, so a fault in a person's words is only a warning."""
    if finding.severity != "error" or origin.given is None:
        return finding
    is_theirs = finding.check in _MATTERS_OF_CHOICE or is_given(finding.field or "input", origin.given)
    return finding.model_copy(update={"severity": "warning"}) if is_theirs else finding


def status_for(findings: Sequence[Finding], origin: Origin) -> GateStatus:
    """A person's question reaches review even if no model could write a sound rubric for it."""
    status = status_from(findings)
    if status != "filtered" or origin.kind != "imported":
        return status
    errors = {finding.check for finding in findings if finding.severity == "error"}
    return "flagged" if origin.given or errors <= _MATTERS_OF_CHOICE else status


def check_copied_log(content: Content, origin: Origin) -> Iterator[Finding]:
    """A drafter is shown one logged conversation, so that is the only one that it can copy."""
    if not origin.like:
        return
    from rubricsmith.gates.screen.shingles import Folded, among, distinct  # They bring NumPy.

    asked = [text for name, text in content.texts().items() if name.endswith("input") or name.startswith("history")]
    for logged in map(Folded, [origin.like, *(turn.partition(": ")[2] for turn in origin.like.split("\n\n"))]):
        for drafted in map(Folded, asked):
            ours, theirs = drafted.shingles(_SHINGLE), logged.shingles(_SHINGLE)
            if min(len(drafted), len(logged)) < 2 * _SHINGLE and drafted.whole != logged.whole:
                continue
            shared = among(ours, distinct(theirs)).sum()
            if len(drafted) and shared >= _MOST_SHARED * min(len(ours), len(theirs)):
                message = "It repeats the logged conversation that it was modelled on. Write a new case."
                yield Finding(check="copied_log", severity="error", field="input", message=message)
                return


def with_its_passages(content: Content, origin: Origin, task: TaskSpec) -> Content:
    """Metadata is released, so the user's documents go there only if the task asks for it."""
    if not (task.documents and origin.passage):
        return content
    passages = [{"source": passage.source, "text": passage.text} for passage in origin.passage.cited]
    kept = {"passages": passages, "answerable": task.documents.answerable}
    return content.model_copy(update={"metadata": content.metadata | kept})


def with_retrieved_passages(content: Content, origin: Origin, task: TaskSpec) -> Content:
    """No gate has the user's retrieval system, so their models are given what a perfect one would find."""
    if not (task.documents and task.documents.retrieval and origin.passage):
        return content
    if origin.passage.text in content.system_prompt:
        return content
    found = f"<documents>\n{origin.passage.text}\n</documents>"
    return content.model_copy(update={"system_prompt": f"{content.system_prompt}\n\n{found}".lstrip()})
