"""The models whose answers are graded, and where those answers come from: a call, a file or an earlier evaluation."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from rubricsmith.config.models import ModelConfig
from rubricsmith.domain.hashing import digest
from rubricsmith.domain.instances import Instance
from rubricsmith.domain.phrasing import counted
from rubricsmith.errors import UserError
from rubricsmith.evaluation.responses import Response
from rubricsmith.evaluation.settings import MAX_ANSWER_SAMPLES
from rubricsmith.evaluation.stored import read_answers
from rubricsmith.scoring.answers import Answer
from rubricsmith.scoring.jury import family_of, family_of_id
from rubricsmith.store.database import Database
from rubricsmith.store.scores import StoredScore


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
    answers: Mapping[str, Sequence[Answer]] | None = None
    """By instance id, unless the model is to be asked."""
    responses: Mapping[str, Sequence[Response]] = field(default_factory=dict)
    """The same answers as a file gave them."""
    samples: int = 1
    """How many times the model is asked about each instance."""

    @property
    def needs_tools(self) -> bool:
        return self.answers is None and any(instance.uses_tools for instance in self.instances)

    def attempts(self, instance: Instance) -> int:
        return self.samples if self.answers is None else len(self.answers[instance.id])

    def work(self) -> list[tuple[Instance, int]]:
        return [(instance, attempt) for instance in self.instances for attempt in range(self.attempts(instance))]


def setup_of(model: ModelConfig) -> str:
    """A short hash of all that decides a model's answers."""
    return digest({name: value for name, value in model.identity().items() if name != "judge_style"})[:8]


def configured_entrant(name: str, model: ModelConfig, instances: list[Instance], samples: int) -> Entrant:
    return Entrant(name, model.model, model.label, setup_of(model), family_of(model), instances, samples=samples)


def file_entrants(responses: Sequence[Response]) -> list[Entrant]:
    """Each response must have its instance. Several to one instance are samples."""
    instances: dict[str, dict[str, Instance]] = defaultdict(dict)
    given: dict[str, dict[str, list[Response]]] = defaultdict(lambda: defaultdict(list))
    for response in responses:
        assert response.instance
        if (turns := len(response.turns)) != (wanted := len(response.instance.references)):
            raise UserError(
                f"{response.place} answers {counted(turns, 'turn')}, and {response.id} has {wanted}.",
                hint="Under `response`, give a list with one text for the input and one for each follow-up.",
            )
        if instances[response.model].setdefault(response.id, response.instance) != response.instance:
            raise UserError(f"{response.place} gives {response.id} to a second instance.", hint="Give each its own id.")
        given[response.model][response.id].append(response)
        if len(given[response.model][response.id]) > MAX_ANSWER_SAMPLES:
            problem = f"{response.model} has over {MAX_ANSWER_SAMPLES} responses to {response.id}"
            raise UserError(f"{response.place}: {problem}.", hint="Keep fewer, or name each response's model.")
    return [
        Entrant(
            name,
            name,
            f"responses:{name}",
            responses[0].file,
            family_of_id(name),
            list(instances[name].values()),
            {id: [response.answer(instances[name][id]) for response in several] for id, several in own.items()},
            dict(own),
        )
        for name, own in given.items()
    ]


def stored_entrant(database: Database, stored: Sequence[StoredScore], instances: list[Instance] | None) -> Entrant:
    """From one model's scores, oldest first: its latest answers to `instances`, or to those outside any release."""
    last = stored[-1]
    stored = [score for score in stored if instances is not None or not score.release]
    latest = {score.content_hash: (score.release, score.instance_id) for score in stored}
    found = read_answers(
        database, [one for one in stored if (one.release, one.instance_id) == latest[one.content_hash]]
    )
    answers = defaultdict(list)
    for one in sorted(found, key=lambda one: one.place.attempt):
        if one.answer:
            answers[one.place.content_hash].append(one.answer)
    if instances is None:
        instances = list({one.instance.id: one.instance for one in found if one.instance}.values())
    own = {instance.id: given for instance in instances if (given := answers.get(instance.content_hash))}
    if not own:
        raise UserError(f"No answers of {last.model} to these instances are stored.", hint="Evaluate it on them first.")
    answered = [instance for instance in instances if instance.id in own]
    model_id = last.model_identity.partition(":")[2]
    return Entrant(last.name, model_id, last.model_identity, last.model_setup, last.model_family, answered, own)
