"""What a real vLLM 0.32 did, played back by the loopback server."""

import asyncio
import math

import pytest

from rubricsmith.models.choices import choice_probabilities
from rubricsmith.models.failures import ModelUnusable, PromptTooLong
from tests.models.asking import ask

every_way_in = pytest.mark.parametrize("provider", ["vllm", "compatible", "anthropic"])


@every_way_in
async def test_a_limit_above_the_whole_context_is_lowered_to_it(server, connect, provider):
    server.max_model_len = 100
    async with connect(server.model(provider=provider)) as gateway:
        assert (await gateway.complete("m", ask(max_tokens=8192))).text == "OK"
        assert [call.max_tokens for call in server.calls] == [8192, 100]
        with pytest.raises(PromptTooLong, match="maximum context length"):
            await gateway.complete("m", ask("word " * 100, max_tokens=8192))


@every_way_in
async def test_a_misspelt_model_is_found_before_any_call(server, connect, provider):
    server.models = ["org/model-360M"]
    async with connect(server.model("org/model-306M", provider)) as gateway:
        with pytest.raises(ModelUnusable, match="org/model-360M"):
            await gateway.preflight(["m"])
    assert server.calls == []


async def test_a_connection_is_reused_but_not_when_vllm_is_about_to_close_it(server, connect):
    async with connect(server.model(provider="vllm")) as gateway:
        for text in ("first", "second"):
            await gateway.complete("m", ask(text))
        assert len(server.connections) == 1
        await asyncio.sleep(4.5)
        await gateway.complete("m", ask("third"))
    assert len(server.connections) == 2


def test_a_choice_is_spread_over_its_beginnings_and_forbidden_tokens_are_listed():
    top = {"No": -0.7094, "Yes": -0.7297, "N": -3.8283, "Y": -5.4588, "Ye": -10.8519, "<repo_name>": -9999.0}
    yes = math.exp(-0.7297) + math.exp(-5.4588) + math.exp(-10.8519)
    assert choice_probabilities(("Yes", "No"), top.items()) == pytest.approx({"Yes": yes, "No": 1 - yes}, abs=1e-4)
