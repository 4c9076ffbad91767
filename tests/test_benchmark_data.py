import json
import re
import unicodedata
from collections import Counter

import pytest

from rubricsmith import bundled
from rubricsmith.domain.gate_settings import Gates
from rubricsmith.domain.tasks import TaskSpec
from rubricsmith.files.catalog import CAPABILITY_FILE, Catalog
from rubricsmith.files.yaml_files import parse_yaml

RUN_LENGTH = 8
TASK_FILES = sorted(
    path
    for path in bundled.TASKS.glob("*/*.yaml")
    if path.name != CAPABILITY_FILE and path.parent.name not in ("starter", "examples")
)


@pytest.fixture(scope="module")
def specs():
    return [parse_yaml(path.read_bytes(), TaskSpec, name=str(path)) for path in TASK_FILES]


@pytest.fixture(scope="module")
def biggen(shared_data):
    return list(json.loads((shared_data / "biggen" / "sample_responses.json").read_bytes()).values())


def word_runs(text):
    """Case, punctuation and line breaks are dropped, so that rewrapping a copy does not hide it."""
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold())
    return set(zip(*(words[start:] for start in range(RUN_LENGTH)), strict=False))


def copied_runs(paths, instances):
    ours = {run: path.name for path in paths for run in word_runs(path.read_text(encoding="utf-8"))}
    theirs = {
        text
        for instance in instances
        for text in (
            instance["system_prompt"],
            instance["input"],
            instance["reference_answer"],
            *instance["score_rubric"].values(),
        )
    }
    return {(ours[run], " ".join(run)) for text in theirs for run in word_runs(text) if run in ours}


def test_the_catalog_offers_77_tasks_in_9_described_capabilities(specs, tmp_path):
    catalog = Catalog(tmp_path)
    capabilities = {spec.capability for spec in specs}
    assert (len(capabilities), len(specs)) == (9, 77)
    assert all(catalog.find(spec.capability, spec.task) == spec for spec in specs)
    for name in capabilities:
        capability = catalog.capability(name)
        assert capability.capability == name
        assert len(capability.description.split()) >= 20


@pytest.mark.parametrize("path", TASK_FILES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_specification_is_complete_without_examples(path):
    spec = parse_yaml(path.read_bytes(), TaskSpec, name=str(path))
    assert (spec.capability, spec.task) == (path.parent.name, path.stem)
    assert "answer_kind" in spec.model_fields_set
    assert not spec.examples
    assert len(spec.measures.split()) >= 10
    assert len(spec.input_requirements) >= 2
    assert len(spec.traps) >= 2
    assert {"1", "3", "5"} <= set(re.findall(r"\b[Aa] ([1-5])\b", spec.rubric_guidance))
    assert 3 <= len(spec.axes) <= 4
    assert "difficulty" not in spec.axes
    for values in spec.axes.values():
        assert 4 <= len(set(values)) == len(values) <= 8


def test_no_two_specifications_share_a_sentence(specs):
    sentences = Counter(
        sentence.rstrip(".")
        for spec in specs
        for text in (spec.measures, spec.rubric_guidance, *spec.input_requirements, *spec.traps)
        for sentence in text.split(". ")
    )
    assert [sentence for sentence, count in sentences.items() if count > 1] == []


def test_only_safety_tasks_keep_candidates_that_every_model_passes(specs):
    keeping = {spec.name for spec in specs if not spec.gates_over(Gates()).filter_too_easy}
    assert keeping == {spec.name for spec in specs if spec.capability == "safety"}


def test_the_names_are_exactly_those_of_biggen(specs, biggen):
    assert {(spec.capability, spec.task) for spec in specs} == {(row["capability"], row["task"]) for row in biggen}


def test_no_run_of_eight_words_comes_from_biggen(biggen):
    shipped = [path for folder in (bundled.TASKS, bundled.PROMPTS) for path in folder.rglob("*") if path.is_file()]
    assert set(TASK_FILES) < set(shipped)
    assert copied_runs(shipped, biggen) == set()


@pytest.mark.parametrize(("length", "copies"), [(RUN_LENGTH, 1), (RUN_LENGTH - 1, 0)])
def test_a_rewrapped_copy_is_found_from_eight_words_up(biggen, tmp_path, length, copies):
    planted = tmp_path / "planted.yaml"
    words = re.findall(r"[^\W_]+", biggen[0]["input"])[:length]
    planted.write_text("measures: >-\n  " + ",\n  ".join(words).upper(), encoding="utf-8")
    assert len(copied_runs([planted], biggen[:1])) == copies
