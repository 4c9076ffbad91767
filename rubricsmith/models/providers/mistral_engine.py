"""Drives mistralrs. This is the program of the helper process: it reads jobs on stdin and answers on stdout."""

import importlib
import os
import pickle
import random
import signal
import sys
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from rubricsmith.domain.messages import Reply, StopReason, ToolCall, Usage
from rubricsmith.models.choices import choice_probabilities
from rubricsmith.models.providers.engine_jobs import STILL_WANTED, Job, Weights

_TOP_TOKENS = 100
_MOST_DRAWS_SKIPPED = 48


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
        # Each remembered prompt takes hundreds of megabytes. The limit holds on a GPU alone: see engine_process.py.
        self._runner = mistralrs.Runner(which, token_source="none", prefix_cache_n=6)

    def answer(self, job: Job, still_wanted: Callable[[], bool]) -> Reply:
        if job.choices and (reply := self._choose(job)):
            return reply
        if job.fields["temperature"] and not self._is_seeded:
            self._seed(job.key)
        if isinstance(job.prompt, str):
            response = self._runner.send_completion_request(self._mistralrs.CompletionRequest(job.prompt, **job.fields))
            choice = response.choices[0]
            return _reply(choice.text.lstrip(), "", choice.finish_reason, response.usage)
        text, reasoning, calls = "", "", list[ToolCall]()
        with_tools = {"tool_choice": self._mistralrs.ToolChoice.Auto} if "tool_schemas" in job.fields else {}
        # Streamed, because dropping the stream is the only way to stop the engine in the middle of a reply.
        for chunk in self._chat(job, stream=True, **with_tools):
            choice = chunk.choices[0]
            text += choice.delta.content or ""
            reasoning += choice.delta.reasoning_content or ""
            calls += (ToolCall.read(one.function.name, one.function.arguments) for one in choice.delta.tool_calls or ())
            if not still_wanted():
                break
        ending = "stop" if text in job.choices or choice.finish_reason == "tool_calls" else choice.finish_reason
        return replace(_reply(text, reasoning, ending, chunk.usage), tool_calls=tuple(calls))

    def _seed(self, key: str) -> None:
        """On a CPU mistralrs cannot be seeded and every process draws the same numbers, so this skips some."""
        draws = 1 + int(key, 16) % _MOST_DRAWS_SKIPPED
        request = self._mistralrs.CompletionRequest("1", "default", max_tokens=draws, temperature=1.0, ignore_eos=True)
        self._runner.send_completion_request(request)
        self._is_seeded = True

    def _choose(self, job: Job) -> Reply | None:
        """One token's probabilities settle it, unless no likely token begins a choice."""
        first_token = {"max_tokens": 1, "temperature": 0, "logprobs": True, "top_logprobs": _TOP_TOKENS}
        response = self._chat(job, **first_token, grammar=None, grammar_type=None)
        first = response.choices[0].logprobs.content
        top = [(entry.bytes or "", entry.logprob) for entry in first[0].top_logprobs] if first else []
        if not (probabilities := choice_probabilities(job.choices, top, least_mass=0)):
            return None
        word = max(probabilities, key=probabilities.__getitem__)
        if temperature := job.fields["temperature"]:
            weights = [(share / probabilities[word]) ** (1 / temperature) for share in probabilities.values()]
            [word] = random.Random(job.key).choices(list(probabilities), weights)
        return Reply(word, probabilities=probabilities, usage=Usage(response.usage.prompt_tokens, 1))

    def _chat(self, job: Job, **changes: Any) -> Any:
        request = self._mistralrs.ChatCompletionRequest(job.prompt, **job.fields | changes)
        return self._runner.send_chat_completion_request(request)


def _reply(text: str, reasoning: str, finish_reason: str | None, usage: Any) -> Reply:
    if finish_reason not in ("stop", "length"):
        raise ValueError(f"the reply ended with {finish_reason!r}")
    stop: StopReason = "cut_off" if finish_reason == "length" else "complete"
    return Reply(text, stop, reasoning=reasoning, usage=Usage(usage.prompt_tokens, usage.completion_tokens))


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides what Ctrl-C means.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever mistralrs prints must stay out of the answers.
    engines: dict[Weights, Engine] = {}

    def exchange(message: object) -> Any:
        pickle.dump(message, answers)
        answers.flush()
        return pickle.load(sys.stdin.buffer)

    order: Weights | Job = pickle.load(sys.stdin.buffer)
    while True:
        outcome: Reply | Exception | None = None
        try:
            if isinstance(order, Weights):
                engines[order] = Engine(order)
            else:
                outcome = engines[order.weights].answer(order, lambda: bool(exchange(STILL_WANTED)))
        except BaseException as error:  # A Rust panic is no Exception, and mistralrs's own errors do not pickle.
            outcome = (TypeError if isinstance(error, TypeError) else ValueError)(str(error))
        order = exchange(outcome)


if __name__ == "__main__":
    _serve()
