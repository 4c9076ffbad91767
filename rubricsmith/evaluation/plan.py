"""Turns an evaluation's settings into the work to do. Everything that can be refused is refused here, unpaid."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rubricsmith.config.models import ModelConfig
from rubricsmith.config.settings import Config
from rubricsmith.domain.arguments import comma_separated, parse_languages
from rubricsmith.domain.hashing import digest
from rubricsmith.domain.instances import Instance
from rubricsmith.domain.languages import base_language
from rubricsmith.domain.phrasing import counted
from rubricsmith.domain.records import suggest
from rubricsmith.errors import UserError
from rubricsmith.evaluation.responses import Response, read_responses
from rubricsmith.evaluation.settings import PROTOCOLS, EvaluationSettings, Protocol
from rubricsmith.prompts.library import PromptLibrary
from rubricsmith.releases.collection import Releases
from rubricsmith.releases.manifest import BIGGEN_FIELDS
from rubricsmith.releases.release import Release
from rubricsmith.scoring.answers import reference_of
from rubricsmith.scoring.jury import family_of, family_of_id
from rubricsmith.scoring.scorers import Scorer, scorer_for


@dataclass(frozen=True, eq=False, repr=False)
class Entrant:
    """A model whose answers are graded."""

    name: str
    model_id: str
    identity: str
    setup: str
    """What tells it from another model of that identity."""
    family: str
    instances: list[Instance]
    answers: Mapping[str, Response] | None = None
    """By instance id, when they come from a file."""

    @property
    def needs_tools(self) -> bool:
        return self.answers is None and any(instance.uses_tools for instance in self.instances)


@dataclass(frozen=True)
class Plan:
    settings: EvaluationSettings
    """With the release and the judges filled in, so that a later release or role does not change a resumed run."""
    release: Release | None
    """None for a responses file whose instances are in no release."""
    entrants: list[Entrant]
    models: Mapping[str, ModelConfig]
    """Every model that is called, judges included."""
    scorers: Mapping[str, Scorer]
    """By judge."""
    root: Path
    """The workspace's folder."""

    @property
    def protocol(self) -> Protocol:
        return PROTOCOLS[self.settings.protocol]

    @property
    def release_label(self) -> str:
        """What scores are stored under."""
        return self.release.version + "+private" * self.settings.private if self.release else ""

    @property
    def size(self) -> int:
        return sum(len(entrant.instances) for entrant in self.entrants)


def setup_of(model: ModelConfig) -> str:
    """A short hash of all that decides a model's answers."""
    return digest({name: value for name, value in model.identity().items() if name != "judge_style"})[:8]


def make_plan(
    root: Path, config: Config, prompts: PromptLibrary, releases: Releases, settings: EvaluationSettings
) -> Plan:
    if bool(settings.models) == bool(settings.responses):
        raise UserError("Name either models or a responses file.", hint="Use --model NAME or --responses FILE.")
    names = tuple(dict.fromkeys(comma_separated(settings.models)))
    judges = tuple(dict.fromkeys(comma_separated(settings.judges)))
    configured = {name: _configured(config, name) for name in (*names, *judges)}
    release: Release | None
    if settings.responses:
        release, entrants = _from_responses(releases, read_responses(settings.responses, root), settings)
    else:
        release = releases.verified(settings.release, private=settings.private)
        instances = narrow(list(release.instances()), settings)
        entrants = [
            Entrant(name, model.model, model.label, setup_of(model), family_of(model), instances)
            for name, model in configured.items()
            if name in names
        ]
    judged = {_shape(instance): instance for one in entrants for instance in one.instances if instance.needs_judge}
    judges = (judges or tuple(dict.fromkeys(config.role("judges")))) if judged else ()
    models = {name: _configured(config, name) for name in (*names, *judges)}
    scorers = {judge: scorer_for(models[judge], prompts) for judge in judges}
    for scorer in scorers.values():  # A prompt that cannot be made must not wait until answers are paid for.
        for instance in judged.values():
            scorer.questions(instance, reference_of(instance))
    filled = {
        "models": names,
        "judges": judges,
        "release": release.version if release else None,
        "responses": settings.responses and settings.responses.resolve(),
        "out": settings.out and settings.out.resolve(),
    }
    return Plan(settings.model_copy(update=filled), release, entrants, models, scorers, root)


def _shape(instance: Instance) -> tuple[object, ...]:
    return instance.scoring, *map(bool, (instance.history, instance.follow_ups, instance.tools, instance.checklist))


def _configured(config: Config, name: str) -> ModelConfig:
    if name not in config.models:
        raise UserError(f"{name!r} is not under [models].", hint=suggest(name, config.models))
    return config.models[name]


def _from_responses(
    releases: Releases, responses: list[Response], settings: EvaluationSettings
) -> tuple[Release | None, list[Entrant]]:
    """Responses to a release's instances count towards it. Others are graded by the instances that they carry."""
    needs_release = bool(settings.release) or settings.private or not all(response.instance for response in responses)
    release = None
    if needs_release or releases.latest():
        release = releases.verified(settings.release, private=settings.private)
        released = {instance.id: instance for instance in release.instances()}
        stranger = next((response for response in responses if not _answers(response, released)), None)
        if stranger is None:
            responses = [replace(response, instance=released[response.id]) for response in responses]
        elif needs_release:
            raise UserError(
                f"{stranger.place}: {stranger.id!r} is not in release {release.version}, or reads differently there.",
                hint="Name the release that was answered, or give each record its instance and leave --release out.",
            )
        else:
            release = None
    kept = set(map(id, narrow([response.instance for response in responses if response.instance], settings)))
    instances: dict[str, list[Instance]] = defaultdict(list)
    answers: dict[str, dict[str, Response]] = defaultdict(dict)
    for response in responses:
        if response.instance and id(response.instance) in kept:
            if (given := len(response.turns)) != (wanted := len(response.instance.references)):
                raise UserError(
                    f"{response.place} answers {counted(given, 'turn')}, and {response.id} has {wanted}.",
                    hint="Under `response`, give a list with one text for the input and one for each follow-up.",
                )
            instances[response.model].append(response.instance)
            answers[response.model][response.id] = response
    return release, [
        Entrant(name, name, f"responses:{name}", responses[0].file, family_of_id(name), instances[name], answers[name])
        for name in answers
    ]


def _answers(response: Response, released: Mapping[str, Instance]) -> bool:
    if response.id not in released:
        return False
    carried, instance = response.instance, released[response.id]
    if carried is None:
        return True
    stated = carried.model_fields_set & {"history", "follow_ups", "verifiers"}
    return all(getattr(carried, name) == getattr(instance, name) for name in (*BIGGEN_FIELDS, *stated))


def narrow(instances: Sequence[Instance], settings: EvaluationSettings) -> list[Instance]:
    """Those that pass every kind of filter. A name that matches nothing is an error, as it is probably misspelt."""
    filters = (
        ("capability", comma_separated(settings.capabilities), _capability_names),
        ("task", comma_separated(settings.tasks), _task_names),
        ("language", parse_languages(settings.languages), _language_names),
    )
    kept = list(instances)
    for kind, wanted, names_of in filters:
        if not wanted:
            continue
        known = {name.casefold() for instance in instances for name in names_of(instance)}
        for name in wanted:
            if name.casefold() not in known:
                raise UserError(f"No instance has the {kind} {name!r}.", hint=suggest(name, known))
        kept = [
            instance for instance in kept if {n.casefold() for n in wanted} & {n.casefold() for n in names_of(instance)}
        ]
    if not kept:
        raise UserError("No instance passes all of those filters.", hint="Leave one out.")
    return kept


def _capability_names(instance: Instance) -> set[str]:
    return {instance.capability}


def _task_names(instance: Instance) -> set[str]:
    return {instance.capability, instance.task, f"{instance.capability}/{instance.task}"}


def _language_names(instance: Instance) -> set[str]:
    return {instance.language, base_language(instance.language)}
