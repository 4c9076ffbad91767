import asyncio

import pytest

from rubricsmith.domain.messages import Reply
from rubricsmith.models.failures import BudgetExhausted, PromptTooLong
from rubricsmith.store import batches, spending
from tests.loopback import Fault
from tests.models.asking import ask_many, until

ECHOES = [f"Question {number}" for number in range(6)]


@pytest.fixture(params=["openai", "anthropic"])
def vendor(server, request):
    server.responder = lambda call: call.last
    return server.model(provider=request.param, price=server.price, concurrency=1)


async def interrupt(gateway, when):
    async def work():
        async with gateway:
            await ask_many(gateway, 6)

    task = asyncio.create_task(work())
    await until(when)
    task.cancel()
    await asyncio.wait([task])


async def test_pending_calls_go_as_one_batch_at_half_price(server, connect, vendor, database):
    async with connect(vendor, batch=True) as gateway:
        assert [reply.text for reply in await ask_many(gateway, 6)] == ECHOES
    assert [batch.size for batch in server.batches.submitted.values()] == [6]
    assert gateway.cost_usd == pytest.approx(server.bill_usd)
    assert database.read(batches.unfinished) == []


async def test_a_failed_line_fails_alone_or_joins_the_next_batch(server, connect, vendor):
    server.script.extend([Fault("too_long"), Fault("server_error"), Fault("null_content")])
    async with connect(vendor, batch=True) as gateway:
        outcomes = await ask_many(gateway, 6)
    assert sorted(type(outcome).__name__ for outcome in outcomes) == [PromptTooLong.__name__] + ["Reply"] * 5
    assert [batch.size for batch in server.batches.submitted.values()] == [6, 2]
    assert gateway.cost_usd == pytest.approx(server.bill_usd)


@pytest.mark.parametrize("confirmed", [True, False])
async def test_a_restart_finds_its_batch_and_pays_once(server, connect, vendor, database, confirmed):
    server.batches.held, server.batches.drop_next_receipt = True, not confirmed
    await interrupt(connect(vendor, run="r", batch=True), lambda: server.batches.submitted)
    server.batches.held = False
    async with connect(vendor, run="r", batch=confirmed) as gateway:
        assert [reply.text for reply in await ask_many(gateway, 6)] == ECHOES
    assert (len(server.batches.submitted), len(server.calls)) == (1, 6)
    assert database.read(spending.total).cost_usd == pytest.approx(server.bill_usd)


async def test_a_tight_budget_makes_smaller_batches_and_survives_a_restart(server, connect, vendor):
    server.batches.held = True
    await interrupt(connect(vendor, run="r", budget=0.0005, batch=True), lambda: server.batches.submitted)
    server.batches.held = False
    async with connect(vendor, run="r", budget=0.0005, batch=True) as gateway:
        assert [reply.text for reply in await ask_many(gateway, 6)] == ECHOES
        server.responder = lambda call: "word " * 100
        assert {type(outcome) for outcome in await ask_many(gateway, 6, prefix="Long")} == {Reply, BudgetExhausted}
    assert max(batch.size for batch in server.batches.submitted.values()) == 2
    assert server.bill_usd <= 0.0005


async def test_calls_that_were_never_submitted_cost_nothing(server, connect, vendor, database):
    await interrupt(connect(vendor, batch=True), lambda: database.read(spending.total).lost_calls)
    assert database.read(spending.total).lost_calls == len(server.calls)


async def test_a_provider_without_batches_is_called_directly(server, connect):
    async with connect(server.model(), batch=True) as gateway:
        await ask_many(gateway, 2)
    assert [call.batched for call in server.calls] == [False, False]


async def test_a_batch_that_the_provider_has_deleted_stays_counted_and_is_made_again(server, connect, vendor, database):
    server.batches.held = True
    await interrupt(connect(vendor, batch=True), lambda: any(b.receipt for b in database.read(batches.unfinished)))
    server.batches.held = False
    server.batches.submitted.clear()
    async with connect(vendor, batch=True) as gateway:
        assert [reply.text for reply in await ask_many(gateway, 6)] == ECHOES
    total = database.read(spending.total)
    assert (total.calls, total.lost_calls) == (6, 6)
    assert total.cost_usd >= server.bill_usd


async def test_a_second_gateway_waits_for_the_first_ones_batch(server, connect, vendor):
    server.batches.held = True
    async with connect(vendor, batch=True) as first, connect(vendor, batch=True) as second:
        theirs = asyncio.create_task(ask_many(first, 6))
        await until(lambda: server.batches.submitted)
        ours = asyncio.create_task(ask_many(second, 6))
        await asyncio.sleep(0.1)
        server.batches.held = False
        assert await ours == await theirs
    assert (len(server.calls), first.calls, second.calls) == (6, 6, 0)


async def test_a_batch_past_the_providers_queue_goes_in_smaller_ones_in_turn(server, connect):
    server.responder, server.batches.queue_limit = (lambda call: call.last), 2
    async with connect(server.model(provider="openai", price=server.price, retries=0), batch=True) as gateway:
        assert [reply.text for reply in await ask_many(gateway, 6)] == ECHOES
        assert [batch.size for batch in server.batches.submitted.values() if batch.over_limit] == [6, 3]
        server.batches.queue_limit = 0
        assert "no room" in str((await ask_many(gateway, 1, prefix="Later"))[0])
    assert gateway.cost_usd == pytest.approx(server.bill_usd)
