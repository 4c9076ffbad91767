"""Adopting a guideline, which only a person does."""

from rubricsmith.domain.guidelines import Guideline
from rubricsmith.files.guidelines import GuidelineFile
from rubricsmith.releases.remarks import refuse_telling
from rubricsmith.store.database import Database


def adopt(database: Database, file: GuidelineFile, guideline: Guideline) -> None:
    database.require_writable()
    refuse_telling(database, guideline.text, "guideline")
    file.add(guideline)
