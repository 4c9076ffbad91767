"""Which of two alike candidates is the copy, and when being alike is no fault."""

from collections.abc import Callable, Sequence

from rubricsmith.checks.levels import plain_levels
from rubricsmith.checks.report import Neighbour, Subject, excerpt
from rubricsmith.checks.settings import ScreenSettings
from rubricsmith.checks.similarity import Input, plain_similarity, similarity
from rubricsmith.findings import Finding
from rubricsmith.instances import Content
from rubricsmith.store.fingerprints import Registered
from rubricsmith.tasks import TaskSpec

_COPIED_LEVELS = 4
_EXAMPLE = "an example in the task's specification"


class Neighbourhood:
    """The inputs around one input: those that it may copy, and those that may show what is only a template."""

    def __init__(self, task: TaskSpec, earlier: Sequence[Registered], later: Sequence[Registered]) -> None:
        self._earlier = [(other, Input(other.content.input, vouched_for=_is_vouched_for(other))) for other in earlier]
        self._examples = [Input(example.input, vouched_for=True) for example in task.examples]
        # Later drafts get no say, or a second screening could differ from the first.
        imported = [other.content.input for other in later if _is_vouched_for(other)]
        requirements = " ".join([task.measures, *task.input_requirements])
        self._witnesses = [
            *(text for _, text in self._earlier),
            *self._examples,
            *(Input(text, vouched_for=True) for text in (*imported, requirements)),
        ]

    def highest_similarity(self, text: str) -> float:
        draft = Input(text)
        others = [*(other for _, other in self._earlier), *self._examples]
        return max((self._similarity(draft, other) for other in others), default=0.0)

    def compare(
        self, subject: Subject, own: Registered, settings: ScreenSettings
    ) -> tuple[Neighbour | None, Finding | None]:
        """The nearest earlier candidate, and a finding if the subject duplicates one."""
        draft, threshold = Input(subject.content.input), settings.duplicate_similarity
        scored = [
            (self._similarity(draft, text), other, text) for other, text in self._earlier if are_rivals(own, other)
        ]
        scored.sort(key=lambda entry: -entry[0])
        nearest = Neighbour(id=scored[0][1].id, similarity=round(scored[0][0], 3)) if scored else None

        def alike(first: Content, second: Content) -> bool:
            return self._similarity(Input(first.input), Input(second.input)) >= threshold

        twins = [entry for entry in scored if entry[0] >= threshold and came_first(entry[1], own, alike)]
        if len(twins) < settings.system_prompt_variants:
            twins = [entry for entry in twins if not is_variant(subject.content, entry[1].content, threshold)]
        matches = [(score, name_of(other), text) for score, other, text in twins]
        if not _is_imported(own):
            matches += [(self._similarity(draft, example), _EXAMPLE, example) for example in self._examples]
        for score, name, text in matches:
            if score >= threshold:
                message = f"The input is a near-duplicate of {name} (similarity {score:.2f})."
                quote = draft.shared_with(text)
                return nearest, Finding(
                    check="duplicate", severity="error", field="input", message=message, quote=quote
                )
        return nearest, None

    def _similarity(self, first: Input, second: Input) -> float:
        return similarity(first, second, self._witnesses)


def copied_rubric(subject: Subject, own: Registered, others: Sequence[Registered]) -> Finding | None:
    if "shared_rubric" in subject.task.intended:
        return None
    sources = [
        name_of(other)
        for other in others
        if are_rivals(own, other)
        and _share_levels(subject.content, other.content)
        and came_first(other, own, _share_levels)
    ]
    if not _is_imported(own):
        sources += [_EXAMPLE for example in subject.task.examples if _share_levels(subject.content, example)]
    if not sources:
        return None
    return Finding(
        check="copied_rubric",
        severity="error",
        field="score_rubric",
        message=f"The rubric's levels are those of {sources[0]}, so they were not written for this input.",
        quote=excerpt(subject.content.score_rubric.score5_description),
    )


def are_rivals(own: Registered, other: Registered) -> bool:
    """Whether the benchmark has room for only one of the two, should they be alike."""
    if own.id == other.id or (own.status == "approved" and other.status in ("filtered", "rejected", "retired")):
        return False
    if own.language == other.language:
        return True
    general, regional = sorted((own.language, other.language), key=len)
    source = own.origin.localized_from if own.origin else None
    return regional.startswith(f"{general}-") and not (source and source.id == other.id)


def came_first(other: Registered, own: Registered, alike: Callable[[Content, Content], bool]) -> bool:
    """Whether `other` was the first to hold the text that they share. A light edit keeps a candidate its place."""

    def since(candidate: Registered, rival: Content) -> int:
        *older, current = candidate.versions
        return next((id for id in older if alike(candidate.versions[id], rival)), current)

    return since(other, own.content) < since(own, other.content)


def is_variant(first: Content, second: Content, threshold: float) -> bool:
    """Whether the system prompt is the point: it is a good part of the prompt, it differs, and so does the answer."""
    longest = max(len(first.system_prompt), len(second.system_prompt))
    return (
        longest * 2 >= len(first.input)
        and plain_similarity(Input(first.system_prompt), Input(second.system_prompt)) < 1
        and plain_similarity(Input(first.reference_answer), Input(second.reference_answer)) < threshold
    )


def name_of(candidate: Registered) -> str:
    return candidate.instance_id or candidate.id


def _share_levels(first: Content, second: Content) -> bool:
    """Good rubrics may word their lower levels alike, but level 5 says what this input's answer must be."""
    pairs = zip(plain_levels(first.score_rubric), plain_levels(second.score_rubric), strict=True)
    same = [one == other for one, other in pairs]
    return same[-1] and sum(same) >= _COPIED_LEVELS


def _is_imported(candidate: Registered) -> bool:
    return candidate.origin is not None and candidate.origin.kind == "imported"


def _is_vouched_for(candidate: Registered) -> bool:
    return _is_imported(candidate) or candidate.status == "approved"
