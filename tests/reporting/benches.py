"""Workspaces with made-up candidates, scores and costs."""

import itertools
import uuid

from rubricsmith.domain.candidates import Assessment, Origin, Source
from rubricsmith.domain.messages import Reply, Usage
from rubricsmith.store import candidates, ledger, scores
from tests.factories import make_content

_CLOCK = itertools.count()
PASSED = dict.fromkeys(("screen", "verify", "probe", "panel"), "passed")


def draft(workspace, seeds, *, drafter="x:writer", gates=PASSED, models=None, approve=True, source=None, **place):
    """Adds a candidate for each seed, and returns their ids."""
    place = {"capability": "planning", "task": "travel_plan", "language": "en"} | place
    status = "filtered" if "failed" in gates.values() else "ready"
    assessment = Assessment(status=status, gates=gates, models=models or {})
    origin = Origin(
        kind="localized" if source else "drafted",
        drafter=drafter,
        localized_from=source and Source(id=source, revision=1),
    )
    new = [
        candidates.NewCandidate(**place, origin=origin, content=make_content(s), assessment=assessment) for s in seeds
    ]
    ids = workspace.database.write(lambda connection: candidates.add(connection, new))
    if approve:
        workspace.reviewer("reviewer").approve(*ids, force=True)
    return ids


def grade(workspace, release, by_model, *, judge="judge", protocol="default", lengths=None, label=None):
    """Stores each model's scores, in the order of the release. A name's family is the part before its first dash."""
    run = uuid.uuid4().hex
    instances = list(release.instances())
    verdicts = [
        scores.StoredScore(
            release=release.version if label is None else label,
            protocol=protocol,
            instance_id=instance.id,
            content_hash=instance.content_hash,
            capability=instance.capability,
            task=instance.task,
            language=instance.language,
            model=model,
            model_identity=f"x:{model}",
            model_setup="",
            model_family=model.partition("-")[0],
            judge=judge,
            judge_identity=f"x:{judge}",
            judge_family=judge.partition("-")[0],
            judge_setup=judge,
            outcome="complete",
            sample=0,
            score=score,
            answer_hash="answer",
            answer_length=lengths[model][place] if lengths else 100,
            run=run,
            created_at=next(_CLOCK),
        )
        for model, own in by_model.items()
        for place, (instance, score) in enumerate(zip(instances, own, strict=False))
    ]
    workspace.database.write(lambda connection: scores.save(connection, [(verdict, 1) for verdict in verdicts]))


def spend(workspace, ids, purpose, dollars, run="drafting"):
    """Records one call for each candidate; `dollars` is None for a model with no price."""
    cost = None if dollars is None else round(dollars * ledger.NANO)

    def record(connection):
        for id in ids:
            entry = ledger.Entry(uuid.uuid4().hex, "key", "x:model", run, id, purpose, 100, "")
            ledger.settle(connection, entry, Reply("text"), Usage(900, 100), cost)

    workspace.database.write(record)
