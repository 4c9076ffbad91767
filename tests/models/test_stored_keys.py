"""`ledger_keys_v1.json` was written by release 0.1.0. If a key here changes, users pay for their replies again."""

import json
from pathlib import Path
from typing import Literal

import pytest
from pydantic import BaseModel, ConfigDict, Field, create_model

from rubricsmith.config.models import ModelConfig
from rubricsmith.domain.messages import Message, Request, Tool
from rubricsmith.models import ledger_keys
from rubricsmith.models.calls import Call

GOLDEN = json.loads(Path(__file__).with_name("ledger_keys_v1.json").read_text(encoding="utf-8"))
MESSAGES = (Message("system", "Be brief.", True), Message("user", '안녕 "x"\n'))
SOL = GOLDEN["calls"][0]["model"]


def key(model=SOL, endpoint=None, **request):
    endpoint = endpoint or ("completion" if model.get("base_model") else "chat")
    return Call(ModelConfig(**model), Request(MESSAGES, 50, "answer", **request), endpoint).key


def test_calls_keep_their_keys():
    assert [key(call["model"], **call["request"]) for call in GOLDEN["calls"]] == [c["key"] for c in GOLDEN["calls"]]
    assert key({"provider": "openai", "model": "gpt-4.1"}, "embedding") == GOLDEN["embedding"]


@pytest.mark.parametrize("text", ledger_keys._version_1_texts().values(), ids=lambda text: json.loads(text)["title"])
def test_the_first_releases_schemas_keep_their_keys(text):
    class AsReleased(BaseModel):
        @classmethod
        def model_json_schema(cls):
            return json.loads(text)

    assert key(schema=AsReleased) == GOLDEN["schemas"][json.loads(text)["title"]]


def test_a_schemas_class_names_and_docstrings_are_no_part_of_a_key():
    class Renamed(BaseModel):
        """Reworded."""

        model_config = ConfigDict(extra="forbid")
        feedback: str
        score: Literal[1, 2, 3, 4, 5]

    def nested(name, doc, **fields):
        return key(schema=create_model(name, parts=list[create_model(f"{name}Part", __doc__=doc, **fields)]))

    assert key(schema=Renamed) == GOLDEN["schemas"]["Grade"]
    first = nested("A", "One.", title=str, description=str)
    assert first == nested("B", "Two.", title=str, description=str)
    assert first != nested("A", "One.", description=str, title=str)
    assert first != nested("A", "One.", title=int, description=str)
    assert first != nested("A", "One.", title=(str, Field(description="In French.")), description=str)


def test_what_came_later_is_in_a_key_once_it_is_used():
    assert len({key(), key(tools=(Tool("clock"),)), key(SOL | {"headers": {"X-Route": "tuned"}})}) == 3
    assert key(SOL | {"headers_env": {"X-Token": "TOKEN"}}, fixed_limit=True) == key()
