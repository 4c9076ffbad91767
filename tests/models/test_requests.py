import asyncio
import math

import pytest

from rubricsmith.config.models import ModelConfig
from rubricsmith.domain.messages import Message
from rubricsmith.models.choices import choice_probabilities
from rubricsmith.models.failures import ModelUnusable, PromptTooLong
from rubricsmith.models.sampling import unsupported_settings
from tests.loopback import Answer
from tests.models.asking import Grade, ask

SAMPLING = {"temperature": 1.0, "top_p": 0.9, "repetition_penalty": 1.03}
DIALECTS = [
    ({"provider": "openai", "model": "gpt-6.2-sol"}, tuple(SAMPLING)),
    ({"provider": "openai", "model": "gpt-6-luna", "reasoning_effort": "none"}, ("repetition_penalty",)),
    ({"provider": "openai", "model": "gpt-5.4"}, tuple(SAMPLING)),
    ({"provider": "openai", "model": "gpt-4.1"}, ("repetition_penalty",)),
    ({"provider": "anthropic", "model": "claude-sonnet-5-5"}, tuple(SAMPLING)),
    ({"provider": "compatible"}, ("repetition_penalty",)),
    ({"provider": "compatible", "omit": ["top_p"]}, ("top_p", "repetition_penalty")),
    ({"provider": "vllm"}, ()),
]


def judge_prompt(answer):
    return [Message("system", "Judge."), Message("user", "Rubric " * 50, cache=True), Message("user", answer)]


@pytest.mark.parametrize(("settings", "dropped"), DIALECTS)
async def test_each_dialect_accepts_a_full_request_and_names_what_it_dropped(server, connect, settings, dropped):
    server.responder = lambda call: "Fine. END More"
    table = server.model(**settings)
    request = ask(judge_prompt("Answer"), schema=Grade, stop=(" END",), **SAMPLING)
    async with connect(table) as gateway:
        assert (await gateway.complete("m", request)).text == "Fine."
        await gateway.complete("m", ask(choices=("Yes", "No")))
    call = server.calls[0]
    assert unsupported_settings(ModelConfig(**table), request) == dropped
    assert tuple(name for name in SAMPLING if name not in call.body) == dropped
    assert call.schema["required"] == ["fine", "score"]
    assert [message["content"] for message in call.messages] == ["Judge.", "Rubric " * 50 + "\n\nAnswer"]


@pytest.mark.parametrize(("provider", "model"), [("openai", "gpt-6.2-sol"), ("anthropic", "claude-sonnet-5-5")])
async def test_shared_text_is_cached_and_all_tokens_are_priced_as_billed(server, connect, provider, model):
    server.responder = lambda call: Answer("4", reasoning="Thinking it over. " * 40)
    async with connect(server.model(model, provider, price=server.price, reasoning_effort="low")) as gateway:
        first, second = [await gateway.complete("m", ask(judge_prompt(answer), 5)) for answer in ("One", "Two")]
    assert first.usage.cache_write_tokens == second.usage.cached_tokens > 80
    assert (second.text, second.stop, second.usage.reasoning_tokens) == ("4", "complete", 180)
    assert second.reasoning.startswith("Thinking")
    assert "low" in (
        server.calls[0].body.get("reasoning", {}).get("effort"),
        server.calls[0].body.get("output_config", {}).get("effort"),
    )
    assert gateway.cost_usd == pytest.approx(server.bill_usd)


async def test_anthropic_gets_no_blank_text_and_at_most_four_breakpoints(server, connect):
    messages = [Message("system", " "), *(Message("user", str(number), cache=True) for number in range(6))]
    async with connect(server.model(provider="anthropic")) as gateway:
        await gateway.complete("m", ask(messages, stop=("\n",)))
    assert server.calls[0].cached_prefix == "0\n\n1\n\n2\n\n3\n\n4\n\n5"


async def test_vllm_enforces_choices_and_patterns_and_takes_extras(server, connect):
    server.responder = lambda call: Answer("Yes", probabilities={"Yes": 0.5, "Y": 0.2, "No": 0.2, "N": 0.1})
    async with connect(server.model(provider="vllm", extra={"top_k": 20})) as gateway:
        reply = await gateway.complete("m", ask(choices=("Yes", "No")))
        await gateway.complete("m", ask(pattern=r"\d"))
    assert reply.probabilities == pytest.approx({"Yes": 0.7, "No": 0.3})
    assert [call.body["structured_outputs"] for call in server.calls] == [{"choice": ["Yes", "No"]}, {"regex": r"\d"}]
    assert server.calls[0].body["top_k"] == 20


@pytest.mark.parametrize(
    ("choices", "tokens", "expected"),
    [
        (("Yes", "No"), {" yes": 0.3, "**No": 0.1, "Nope": 0.5, "": 0.1}, {"Yes": 0.75, "No": 0.25}),
        (("Yes", "No"), {"The": 0.95, "Yes": 0.05}, None),
        (("Answer A", "Answer B"), {"Answer": 1.0}, None),
        (("1", "10"), {"1": 0.6, "10": 0.4}, None),
    ],
)
def test_probabilities_are_given_only_when_the_first_token_decides(choices, tokens, expected):
    found = choice_probabilities(choices, [(token, math.log(share)) for token, share in tokens.items()])
    assert found == (expected and pytest.approx(expected))


async def test_a_refused_setting_stops_the_run_with_a_fix_that_works(server, connect):
    table = server.model("gpt-4.1", "openai", reasoning_effort="low")
    async with connect(table, {"fixed": table | {"omit": ["reasoning_effort"]}}) as gateway:
        with pytest.raises(ModelUnusable, match=r"reasoning_effort.*omit"):
            await gateway.complete("m", ask())
        assert (await gateway.complete("fixed", ask())).text == "OK"


async def test_a_base_model_continues_examples_and_stops_before_inventing_a_request(server, connect):
    server.responder = lambda call: "\nParis.\n\n=== Request ===\nAnd Spain?"
    async with connect(server.model(provider="vllm", base_model=True)) as gateway:
        reply = await gateway.complete(
            "m", ask([Message("system", "Be brief."), Message("user", "Capital of {{ x }}?")])
        )
    [call] = server.calls
    assert (call.endpoint, reply.text.strip()) == ("completions", "Paris.")
    assert call.text.count("=== Response ===") == 4
    assert call.text.endswith("Be brief.\n\n=== Request ===\nCapital of {{ x }}?\n\n=== Response ===")


async def test_embeddings_come_in_order_and_are_paid_for_once(server, connect):
    texts = [f"word{number % 35} other" for number in range(40)] + [""]
    async with connect(server.model(price=server.price), budget=1) as gateway:
        vectors = await gateway.embed("m", texts)
        assert await gateway.embed("m", texts) == vectors
    assert (len(vectors), len(server.calls)) == (41, 2)
    assert vectors[:5] == vectors[35:40] != vectors[1:6]
    assert gateway.cost_usd == pytest.approx(server.bill_usd)


async def test_vllm_answers_a_prompt_that_fits_although_its_limit_does_not(server, connect):
    server.context_tokens = 100
    async with connect(server.model(provider="vllm")) as gateway:
        assert (await gateway.complete("m", ask(max_tokens=2048))).text == "OK"
        with pytest.raises(PromptTooLong):
            await gateway.complete("m", ask("word " * 100))


@pytest.mark.parametrize(("provider", "model"), [("anthropic", "claude-sonnet-5-5"), ("openai", "gpt-6.2-sol")])
async def test_calls_that_share_a_long_start_wait_for_one_of_them_to_cache_it(server, connect, provider, model):
    server.latency = 0.05
    shared = Message("user", "The same long instance. " * 200, cache=True)
    async with connect(server.model(model, provider, price=server.price)) as gateway:
        await asyncio.gather(*(gateway.complete("m", ask([shared, Message("user", str(n))])) for n in range(4)))
    assert [count for _, count in server.timeline[:2]] == [1, 0]
    assert server.peak_in_flight > 1
