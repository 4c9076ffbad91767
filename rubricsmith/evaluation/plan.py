"""Turns an evaluation's settings into the work to do. Everything that can be refused is refused here, unpaid."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

from rubricsmith.config.models import ModelConfig
from rubricsmith.config.settings import Config
from rubricsmith.domain.arguments import comma_separated, parse_languages
from rubricsmith.domain.candidates import Candidate
from rubricsmith.domain.instances import Content, Instance
from rubricsmith.domain.languages import base_language
from rubricsmith.domain.records import suggest
from rubricsmith.errors import UserError
from rubricsmith.evaluation.entrants import Entrant, configured_entrant, file_entrants, stored_entrant
from rubricsmith.evaluation.lineage import originals
from rubricsmith.evaluation.responses import Response, read_responses
from rubricsmith.evaluation.settings import PROTOCOLS, EvaluationSettings, Protocol
from rubricsmith.prompts.library import PromptLibrary
from rubricsmith.releases.collection import Releases
from rubricsmith.releases.manifest import BIGGEN_FIELDS
from rubricsmith.releases.release import Release
from rubricsmith.scoring.answers import reference_of
from rubricsmith.scoring.scorers import Scorer, scorer_for
from rubricsmith.store import scores
from rubricsmith.store.candidates import Filter, matching
from rubricsmith.store.database import Database
from rubricsmith.store.scores import StoredScore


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
    instances: list[Instance]
    """All that count, whether or not a file answers them."""
    baseline: Entrant | None = None
    read_candidates: Callable[[], Sequence[Candidate]] = tuple

    def draws(self, instances: Sequence[Instance]) -> list[str]:
        """A label for each instance, which it shares with those that were made from the same original."""
        first = originals(self.release, self.read_candidates())
        return [first.get(instance.id, instance.id) for instance in instances]

    @property
    def protocol(self) -> Protocol:
        return PROTOCOLS[self.settings.protocol]

    @property
    def release_label(self) -> str:
        """What scores are stored under."""
        return self.release.version + "+private" * self.settings.private if self.release else ""

    @cached_property
    def size(self) -> int:
        return sum(entrant.attempts(instance) for entrant in self.entrants for instance in entrant.instances)


def make_plan(
    root: Path,
    config: Config,
    prompts: PromptLibrary,
    releases: Releases,
    database: Database,
    settings: EvaluationSettings,
) -> Plan:
    if bool(settings.models) == bool(settings.responses):
        raise UserError("Name either models or a responses file.", hint="Use --model NAME or --responses FILE.")
    if settings.guided and not settings.refine:
        raise UserError("--guided is for later tries.", hint="Add --refine TURNS.")
    named = tuple(dict.fromkeys(comma_separated(settings.models)))
    judges = tuple(dict.fromkeys(comma_separated(settings.judges)))
    for judge in judges:
        _configured(config, judge)
    release, instances, entrants, baseline = _entrants(root, config, releases, database, settings, named)
    names = [entrant.name for entrant in entrants if entrant.answers is None]
    given = [entrant.name for entrant in entrants if entrant.answers is not None and entrant is not baseline]
    if given and (settings.refine or settings.answer_samples > 1):
        raise UserError(
            f"--refine and --samples ask the model, and {given[0]} is known only by its answers.",
            hint="Name a model under [models]. A responses file gives samples by repeating an id.",
        )
    judged = {_shape(instance): instance for one in entrants for instance in one.instances if instance.needs_judge}
    judges = (judges or tuple(dict.fromkeys(config.role("judges")))) if judged else ()
    models = {name: _configured(config, name) for name in (*names, *judges)}
    scorers = {judge: scorer_for(models[judge], prompts) for judge in judges}
    for scorer in scorers.values():  # A prompt that cannot be made must not wait until answers are paid for.
        for instance in judged.values():
            scorer.questions(instance, reference_of(instance))
    filled = {
        "models": named,
        "judges": judges,
        "release": release.version if release else None,
        "responses": settings.responses and settings.responses.resolve(),
        "out": settings.out and settings.out.resolve(),
    }
    settings = settings.model_copy(update=filled)
    read_candidates = partial(database.read, lambda connection: matching(connection, Filter()))
    return Plan(settings, release, entrants, models, scorers, root, instances, baseline, read_candidates)


def _entrants(
    root: Path,
    config: Config,
    releases: Releases,
    database: Database,
    settings: EvaluationSettings,
    named: tuple[str, ...],
) -> tuple[Release | None, list[Instance], list[Entrant], Entrant | None]:
    """The release, its instances that count, the entrants, and the baseline among them."""
    release, entrants = None, list[Entrant]()
    if settings.responses:
        release, entrants = _from_responses(releases, read_responses(settings.responses, root), settings)
    in_file = {entrant.name.casefold(): entrant for entrant in entrants}
    baseline = in_file.get((settings.baseline or "").casefold())
    wanted = list(dict.fromkeys((*named, *filter(None, [None if baseline else settings.baseline]))))
    stored = _stored_scores(config, database, settings, wanted)
    outside = len(stored) == len(wanted) and not any(score.release for own in stored.values() for score in own)
    if not settings.responses and (settings.release or settings.private or not outside):
        release = releases.verified(settings.release, private=settings.private)
    instances = narrow(list(release.instances()), settings) if release else None
    for name in wanted:
        if name in stored:
            entrant = stored_entrant(database, stored[name], instances)
            entrants.append(replace(entrant, instances=narrow(entrant.instances, settings)))
        else:
            own = instances or _all_instances(entrants)
            entrants.append(configured_entrant(name, config.models[name], own, settings.answer_samples))
        baseline = entrants[-1] if name == settings.baseline else baseline
    if len({entrant.name for entrant in entrants}) < len(entrants) or entrants == [baseline]:
        raise UserError(
            "The models to set against each other have one name.",
            hint="Evaluate the new version under a name of its own, so that it does not replace the old one's scores.",
        )
    return release, instances or _all_instances(entrants), entrants, baseline


def _stored_scores(
    config: Config, database: Database, settings: EvaluationSettings, names: list[str]
) -> dict[str, list[StoredScore]]:
    """For each name that is not under [models], the scores of the model that was evaluated under it."""
    found: dict[str, list[StoredScore]] = {name: [] for name in names if name not in config.models}
    stored = [one for one in (database.read(scores.listing) if found else ()) if one.protocol == settings.protocol]
    for name in found:
        found[name] = [score for score in stored if score.model.casefold() == name.casefold()]
        if not found[name]:
            known = {*config.models, *(score.model for score in stored)}
            raise UserError(f"{name!r} is not under [models], and has not been evaluated.", hint=suggest(name, known))
    return found


def _all_instances(entrants: list[Entrant]) -> list[Instance]:
    return list({(one.id, one.input): one for entrant in entrants for one in entrant.instances}.values())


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
        strangers = [response for response in responses if not _answers(response, released)]
        if strangers and not settings.private:
            _refuse_private(releases, strangers)
        stranger = next(iter(strangers), None)
        if settings.fail_under or settings.baseline:
            # Or one foreign record would excuse the file from the release's other instances.
            needs_release = needs_release or any(_answers(response, released) for response in responses)
        if stranger is None:
            responses = [replace(response, instance=released[response.id]) for response in responses]
        elif needs_release:
            raise UserError(
                f"{stranger.place}: {stranger.id!r} is not in release {release.version}, or reads differently there.",
                hint="Name the release that was answered, or give each record its instance and leave --release out.",
            )
        else:
            release = None
    else:
        _refuse_private(releases, responses)
    kept = set(map(id, narrow([response.instance for response in responses if response.instance], settings)))
    return release, file_entrants([response for response in responses if id(response.instance) in kept])


def _refuse_private(releases: Releases, responses: list[Response]) -> None:
    """Outside the private split, their text would go into grades, reports and judges' examples that git can see."""
    ids, requests = set(), set()
    for content in releases.private_texts():
        requests.add(_request(content))
        ids |= {content.id} if isinstance(content, Instance) else set()
    for response in responses:
        if _request(response.instance) in requests if response.instance else response.id in ids:
            raise UserError(
                f"{response.place}: {response.id!r} is a private instance.",
                hint="Put the answers to released private instances in a file of their own, and add --private-split.",
            )


def _request(content: Content) -> tuple[str, ...]:
    return *(message.content for message in content.history), content.input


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
