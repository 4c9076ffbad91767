"""Takes a model's evaluations out of the workspace."""

from collections.abc import Sequence

from rubricsmith.domain.records import Record, suggest
from rubricsmith.errors import UserError
from rubricsmith.store import Connection, evaluated, scores
from rubricsmith.store.database import Database
from rubricsmith.store.scores import StoredScore


class Removal(Record):
    model: str
    releases: list[str | None]
    """None stands for responses outside any release."""
    answers: int


def remove_evaluations(
    database: Database, models: Sequence[str], release: str | None = None, *, dry_run: bool = False
) -> list[Removal]:
    """Removes their scores, answers and later tries. People's scores stay, and so do the ledger's replies."""

    def remove(connection: Connection) -> list[Removal]:
        stored = scores.listing(connection)
        chosen = {model: _scores_of(stored, model, release) for model in models}
        if not dry_run:
            evaluated.remove(connection, [score for own in chosen.values() for score in own])
        return [
            Removal(
                model=model,
                releases=[label or None for label in dict.fromkeys(score.release for score in own)],
                answers=len({(one.release, one.protocol, one.instance_id, one.model, one.attempt) for one in own}),
            )
            for model, own in chosen.items()
        ]

    return database.read(remove) if dry_run else database.write(remove)


def _scores_of(stored: Sequence[StoredScore], model: str, release: str | None) -> list[StoredScore]:
    own = [score for score in stored if score.model == model]
    if not own and (several := sorted({score.model for score in stored if score.name == model})):
        raise UserError(f"{model!r} has stood for several models.", hint=f"Name one of them: {'; '.join(several)}.")
    if not own:
        raise UserError(f"{model!r} has no stored scores.", hint=suggest(model, {score.model for score in stored}))
    versions = [score.release.removesuffix("+private") or "none" for score in own]
    if release is not None and release not in versions:
        hint = f"It has some in: {', '.join(dict.fromkeys(versions))}."
        raise UserError(f"{model!r} has no scores in release {release}.", hint=hint)
    return [score for score, version in zip(own, versions, strict=True) if release in (None, version)]
