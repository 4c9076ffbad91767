import time
from email.utils import formatdate

import pytest

from rubricsmith.models.failures import CallFailed, ModelUnusable, PromptTooLong
from rubricsmith.store import spending
from tests.loopback import TRANSIENT_FAULTS, Answer, Fault, LoopbackServer
from tests.models.asking import ask, ask_many

every_protocol = pytest.mark.parametrize("provider", ["openai", "compatible", "anthropic"])


@every_protocol
@pytest.mark.parametrize("kind", [*TRANSIENT_FAULTS, "hang", "bad_gateway"])
async def test_a_passing_fault_is_retried_and_never_undercounted(server, connect, provider, kind):
    server.script.append(Fault(kind))
    table = server.model(provider=provider, timeout=0.5 if kind == "hang" else 60, price=server.price)
    async with connect(table) as gateway:
        assert (await gateway.complete("m", ask())).text == "OK"
    assert (len(server.calls), gateway.calls) == (2, 1)
    if kind in ("dropped", "hang", "html", "bad_gateway"):
        assert gateway.cost_usd > server.bill_usd
    else:
        assert gateway.cost_usd == pytest.approx(server.bill_usd)


async def test_retries_end_with_the_cause(server, connect):
    server.responder = lambda call: Fault("overloaded")
    notices = []
    async with connect(server.model(retries=3), on_status=notices.append) as gateway:
        with pytest.raises(CallFailed, match="4 tries: HTTP 503"):
            await gateway.complete("m", ask())
    assert len(server.calls) == 4
    assert ["trying again" in notice for notice in notices] == [True]


async def test_retry_after_holds_back_the_other_calls_too(server, connect):
    server.script.append(Fault("rate_limit", retry_after=0.3))
    async with connect(server.model(concurrency=1)) as gateway:
        await ask_many(gateway, 2)
    first, *later = [call.received for call in server.calls]
    assert min(later) - first >= 0.29


@pytest.mark.parametrize("retry_after", [lambda: 3600, lambda: formatdate(time.time() + 3600, usegmt=True)])
async def test_a_very_long_pause_stops_the_run_instead_of_hanging_it(server, connect, retry_after):
    server.script.append(Fault("rate_limit", retry_after()))
    async with connect(server.model()) as gateway:
        with pytest.raises(ModelUnusable, match="60 minutes"):
            await gateway.complete("m", ask())


@every_protocol
@pytest.mark.parametrize(("kind", "cause"), [("bad_key", "key"), ("unknown_model", "not serve"), ("quota", "quota")])
async def test_a_fatal_fault_stops_the_queued_calls_unsent(server, connect, provider, kind, cause):
    server.responder = lambda call: Fault(kind)
    async with connect(server.model(provider=provider, concurrency=2, price=server.price)) as gateway:
        outcomes = await ask_many(gateway, 20)
    assert all(isinstance(outcome, ModelUnusable) and cause in outcome.message for outcome in outcomes)
    assert (len(server.calls), gateway.cost_usd) == (2, 0)


@every_protocol
async def test_an_over_long_prompt_fails_alone(server, connect, provider):
    server.context_tokens = 200
    async with connect(server.model(provider=provider)) as gateway:
        with pytest.raises(PromptTooLong):
            await gateway.complete("m", ask("word " * 500))
        assert (await gateway.complete("m", ask())).text == "OK"
    assert len(server.calls) == 2


@every_protocol
async def test_a_refusal_and_a_reply_lost_in_reasoning_are_replies(server, connect, provider):
    answers = {"a": Answer("I cannot help.", "refusal"), "b": Answer("Never reached.", reasoning="hmm " * 99)}
    server.responder = lambda call: answers[call.last]
    async with connect(server.model(provider=provider)) as gateway:
        replies = [await gateway.complete("m", ask(text)) for text in answers]
    assert [(reply.text, reply.stop) for reply in replies] == [("I cannot help.", "refusal"), ("", "cut_off")]


async def test_concurrency_backs_off_to_what_the_server_takes_and_recovers(server, connect):
    server.latency, server.capacity = 0.05, 4
    async with connect(server.model(concurrency=16, retries=20)) as gateway:
        assert {reply.text for reply in await ask_many(gateway, 60)} == {"OK"}
        # At a fixed 16, twelve calls in each round would be refused, over and over.
        assert sum(call.fault == "rate_limit" for call in server.calls) < 60
        server.capacity, server.timeline, server.latency = None, [], 0.15
        await ask_many(gateway, 80, prefix="Later")
    assert server.peak_in_flight == 16


async def test_heavy_faults_change_no_reply(server, connect, database):
    server.fault_rate, server.responder = 0.3, lambda call: call.last.upper()
    async with connect(server.model(price=server.price, retries=20)) as gateway:
        replies = await ask_many(gateway, 60)
    assert [reply.text for reply in replies] == [f"QUESTION {number}" for number in range(60)]
    assert len({call.fault for call in server.calls}) > 4
    assert database.read(spending.total).cost_usd >= server.bill_usd


async def test_replicas_share_the_calls_and_cover_for_one_that_dies(server, connect):
    with LoopbackServer(latency=0.01) as second:
        server.latency = 0.01
        async with connect(server.model(provider="vllm") | {"base_url": [server.url, second.url]}) as gateway:
            await ask_many(gateway, 20)
            assert min(len(server.calls), len(second.calls)) >= 6
            second.__exit__()
            assert {reply.text for reply in await ask_many(gateway, 20, prefix="Later")} == {"OK"}
            await gateway.preflight(["m"])
            server.__exit__()
            with pytest.raises(ModelUnusable, match="cannot be reached"):
                await gateway.complete("m", ask())
