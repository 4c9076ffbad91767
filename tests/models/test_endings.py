"""How a reply ends: complete, cut off, refused, or in a way that says nothing."""

import pytest

from rubricsmith.models.failures import BudgetExhausted, CallFailed
from tests.loopback import Answer, Fault
from tests.loopback.faults import Refused
from tests.models.asking import ask

POLICY_CODES = ["content_filter", "content_policy_violation", "cyber_policy", "bio_policy", "invalid_prompt"]
POLICY_CODES += ["moderation_blocked", "data_inspection_failed", "content exists risk", "不安全或敏感内容"]
every_protocol = pytest.mark.parametrize("provider", ["openai", "compatible", "anthropic"])


@pytest.mark.parametrize(("provider", "batch"), [("compatible", False), ("openai", False), ("openai", True)])
async def test_a_policy_error_is_a_stored_refusal_that_costs_nothing(server, connect, provider, batch):
    server.responder = lambda call: Fault("filtered", code=call.last)
    async with connect(server.model(provider=provider, price=server.price), batch=batch) as gateway:
        for code in POLICY_CODES * 2:
            reply = await gateway.complete("m", ask(code))
            assert (reply.stop, reply.text) == ("refusal", "")
            assert code in reply.stop_details
    assert (len(server.calls), gateway.cost_usd) == (len(POLICY_CODES), 0)


@every_protocol
async def test_a_refusal_without_words_is_a_refusal(server, connect, provider):
    server.responder = lambda call: Answer("", "refusal")
    async with connect(server.model(provider=provider)) as gateway:
        reply = await gateway.complete("m", ask())
    details = "reasoning_extraction" if provider == "anthropic" else "content_filter"
    assert (reply.stop, reply.text, reply.stop_details) == ("refusal", "", details)


@pytest.mark.parametrize(
    ("finish", "message", "stop"),
    [
        *((finish, {}, "refusal") for finish in ("PROHIBITED_CONTENT", "BLOCKLIST", "RECITATION", "content_filtered")),
        ("stop", {"reasoning_content": "Hm."}, "complete"),
    ],
)
async def test_null_content_with_a_cause_is_the_models_own_reply(server, connect, finish, message, stop):
    choice = {"finish_reason": finish, "message": {"content": None, **message}}
    server.rewrite = lambda call, body: body | {"choices": [choice]}
    async with connect(server.model(retries=0)) as gateway:
        reply = await gateway.complete("m", ask())
    assert (reply.stop, reply.text) == (stop, "")


@every_protocol
@pytest.mark.parametrize("reason", ["insufficient_system_resource", "pause_turn", None])
async def test_an_unknown_ending_is_neither_returned_nor_stored(server, connect, provider, reason):
    server.responder = lambda call: Answer("The answer is", reason)
    async with connect(server.model(provider=provider, retries=1, price=server.price)) as gateway:
        with pytest.raises(CallFailed, match=str(reason)):
            await gateway.complete("m", ask())
        server.responder = lambda call: "The answer is 4."
        assert (await gateway.complete("m", ask())).text == "The answer is 4."
    assert gateway.cost_usd == pytest.approx(server.bill_usd)


@every_protocol
async def test_our_own_limit_is_raised_after_a_cut_off_and_the_longer_reply_is_stored(server, connect, provider):
    server.responder = lambda call: Answer("Done.", reasoning="hmm " * 500)
    async with connect(server.model(provider=provider)) as gateway:
        for _ in range(2):
            assert (await gateway.complete("m", ask(fixed_limit=False))).text == "Done."
    assert [call.max_tokens for call in server.calls] == [50, 200, 800]


async def test_a_limit_that_the_user_or_a_protocol_set_is_kept(server, connect):
    server.responder = lambda call: "word " * 100
    async with connect(server.model(), {"capped": server.model(max_tokens=20)}) as gateway:
        assert (await gateway.complete("capped", ask(fixed_limit=False))).cut_off
        assert (await gateway.complete("m", ask(fixed_limit=True))).cut_off
    assert [call.max_tokens for call in server.calls] == [20, 50]


async def test_a_raised_limit_must_fit_the_budget(server, connect):
    server.responder = lambda call: "word " * 100
    async with connect(server.model(price=server.price), budget=0.0005) as gateway:
        with pytest.raises(BudgetExhausted):
            await gateway.complete("m", ask(fixed_limit=False))
    assert len(server.calls) == 1


async def test_a_raised_limit_that_the_model_refuses_leaves_the_cut_off_reply(server, connect):
    def respond(call):
        if call.max_tokens > 100:
            raise Refused(400, "max_tokens is too large. This model supports at most 100 completion tokens.")
        return "word " * 100

    server.responder = respond
    async with connect(server.model()) as gateway:
        for text in ("first", "second"):
            assert (await gateway.complete("m", ask(text, fixed_limit=False))).max_tokens == 50


async def test_a_cut_off_that_is_reported_as_an_error_is_a_cut_off(server, connect):
    server.script.append(Fault("output_limit"))
    async with connect(server.model(provider="openai", price=server.price)) as gateway:
        assert (await gateway.complete("m", ask(fixed_limit=False))).text == "OK"
    assert [call.max_tokens for call in server.calls] == [50, 200]
    assert gateway.cost_usd > server.bill_usd
