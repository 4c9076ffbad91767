"""How a reply ends: complete, cut off, refused, or in a way that says nothing."""

import pytest

from rubricsmith.models.failures import CallFailed
from tests.loopback import Answer, Fault
from tests.models.asking import ask

POLICY_CODES = ["content_filter", "content_policy_violation", "cyber_policy", "bio_policy", "invalid_prompt"]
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
