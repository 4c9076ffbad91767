"""Talks to mistralrs. A Runner is not thread-safe, so all of this runs on one thread."""

import importlib
import json
import os
import random
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rubricsmith.models.calls import Call, json_schema
from rubricsmith.models.choices import choice_pattern, choice_probabilities
from rubricsmith.models.messages import Reply, StopReason, Usage, plain_turns
from rubricsmith.models.sampling import reasons, sampling_fields

# Left free to write white space between JSON tokens, a small model can do so until it runs out.
_COMPACT_JSON = {"x-guidance": {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}}
_TOP_TOKENS = 100
_MOST_DRAWS_SKIPPED = 48


@dataclass(frozen=True)
class Weights:
    folder: Path
    quantised: tuple[Path, ...]


def import_mistralrs() -> Any:
    os.environ.setdefault("RUST_LOG", "off")
    # By default idle workers spin, which is no faster on idle cores and over ten times slower on busy ones.
    os.environ.setdefault("CANDLE_BARRIER_POOL_SPIN_LIMIT", "100")
    return importlib.import_module("mistralrs")


class Engine:
    def __init__(self, weights: Weights) -> None:
        self._mistralrs = mistralrs = import_mistralrs()
        self._is_seeded = False
        which = mistralrs.Which.Plain(model_id=str(weights.folder), from_uqff=list(map(str, weights.quantised)) or None)
        self._runner = mistralrs.Runner(which, token_source="none")

    def _seed(self, key: str) -> None:
        """On a CPU mistralrs cannot be seeded and every process draws the same numbers, so this skips some."""
        draws = 1 + int(key, 16) % _MOST_DRAWS_SKIPPED
        request = self._mistralrs.CompletionRequest("1", "default", max_tokens=draws, temperature=1.0, ignore_eos=True)
        self._runner.send_completion_request(request)
        self._is_seeded = True

    def answer(self, call: Call, abandoned: threading.Event) -> Reply:
        if (
            call.request.choices
            and call.endpoint == "chat"
            and not reasons(call.model)
            and (reply := self._choose(call))
        ):
            return reply
        if call.request.temperature != 0 and not self._is_seeded:
            self._seed(call.key)
        if call.endpoint == "completion":
            request = self._mistralrs.CompletionRequest(prompt=call.request.messages[0].content, **_fields(call))
            response = self._runner.send_completion_request(request)
            choice = response.choices[0]
            return _reply(choice.text.lstrip(), "", choice.finish_reason, response.usage)
        text, reasoning = [], []
        # Streamed, because dropping the stream is the only way to stop the engine in the middle of a reply.
        for chunk in self._chat(call, **_fields(call), stream=True):
            choice = chunk.choices[0]
            text.append(choice.delta.content or "")
            reasoning.append(choice.delta.reasoning_content or "")
            if abandoned.is_set():
                break
        ending = "stop" if "".join(text) in call.request.choices else choice.finish_reason
        return _reply("".join(text), "".join(reasoning), ending, chunk.usage)

    def _choose(self, call: Call) -> Reply | None:
        """One token's probabilities settle it, unless no likely token begins a choice."""
        response = self._chat(call, model="default", max_tokens=1, logprobs=True, top_logprobs=_TOP_TOKENS)
        first = response.choices[0].logprobs.content
        top = [(entry.bytes or "", entry.logprob) for entry in first[0].top_logprobs] if first else []
        if not (probabilities := choice_probabilities(call.request.choices, top, least_mass=0)):
            return None
        word = max(probabilities, key=probabilities.__getitem__)
        if temperature := call.request.temperature:
            weights = [(share / probabilities[word]) ** (1 / temperature) for share in probabilities.values()]
            [word] = random.Random(call.key).choices(list(probabilities), weights)
        return Reply(word, probabilities=probabilities, usage=Usage(response.usage.prompt_tokens, 1))

    def _chat(self, call: Call, **fields: Any) -> Any:
        # Unless told otherwise, a model that can think does, and spends a short reply's tokens on it.
        effort = call.model.reasoning_effort
        thinking = {"reasoning_effort": effort} if effort else {"enable_thinking": False}
        request = self._mistralrs.ChatCompletionRequest(plain_turns(call.request.messages), **thinking | fields)
        return self._runner.send_chat_completion_request(request)


def _fields(call: Call) -> dict[str, Any]:
    request = call.request
    fields: dict[str, Any] = {"model": "default", "max_tokens": call.max_tokens, "temperature": 1.0}
    fields |= sampling_fields(call.model, request) | {"stop_seqs": list(request.stop) or None}
    if request.choices:
        fields |= {"grammar_type": "regex", "grammar": choice_pattern(request.choices)}
    elif request.schema:
        fields |= {
            "grammar_type": "json_schema",
            "grammar": json.dumps(_closed(json_schema(request.schema)) | _COMPACT_JSON),
        }
    elif request.pattern:
        fields |= {"grammar_type": "regex", "grammar": request.pattern}
    return fields | call.model.extra


def _closed(schema: Any) -> Any:
    """The schema without room for keys of the model's own invention."""
    if isinstance(schema, list):
        return [_closed(part) for part in schema]
    if not isinstance(schema, dict):
        return schema
    closing = {"additionalProperties": False} if schema.get("type") == "object" else {}
    return closing | {name: _closed(part) for name, part in schema.items()}


def _reply(text: str, reasoning: str, finish_reason: str | None, usage: Any) -> Reply:
    if finish_reason not in ("stop", "length"):
        raise ValueError(f"the reply ended with {finish_reason!r}")
    stop: StopReason = "cut_off" if finish_reason == "length" else "complete"
    return Reply(text, stop, reasoning=reasoning, usage=Usage(usage.prompt_tokens, usage.completion_tokens))
