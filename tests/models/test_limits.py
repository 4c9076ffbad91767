import asyncio
import time

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sqlalchemy import delete

from rubricsmith.store import paces
from tests.models.asking import ask_many, until


@pytest.mark.parametrize(("share", "peak"), [(1, 6), (3, 2), (10, 1)])
async def test_workers_divide_the_concurrency(server, connect, share, peak):
    server.latency = 0.2 if share == 1 else 0.03
    async with connect(server.model(concurrency=6), share=share) as gateway:
        await ask_many(gateway, 10)
    assert server.peak_in_flight == peak


async def test_gateways_on_one_database_share_a_per_minute_limit(server, connect):
    limit = {"requests_per_minute": 1200}
    server.responder = lambda call: "word " * 100
    started = time.time()
    async with connect(server.model(**limit)) as first, connect(server.model(**limit)) as second:
        await asyncio.gather(ask_many(first, 16), ask_many(second, 16, prefix="Another"))
    # Twenty a second, after a burst of one second's worth; each gateway alone would have fitted in the burst.
    assert server.calls[-1].received - started >= 0.5


async def test_calls_in_flight_cannot_take_a_minute_past_its_tokens(server, connect, database):
    server.responder, server.latency = (lambda call: "word " * 2000), 0.05
    table = server.model(tokens_per_minute=5000, max_tokens=2000)
    async with connect(table) as first, connect(table) as second:
        asking = asyncio.gather(ask_many(first, 8), ask_many(second, 8, prefix="Another"))
        await until(lambda: first.calls + second.calls == 2)
        await asyncio.sleep(0.4)
        asking.cancel()
        await asyncio.gather(asking, return_exceptions=True)
    assert len(server.calls) == 2


async def test_tokens_that_a_call_did_not_use_are_given_back(server, connect):
    async with connect(server.model(tokens_per_minute=60_000, max_tokens=50_000)) as gateway:
        replies = await asyncio.wait_for(ask_many(gateway, 2), 20)
    assert [reply.text for reply in replies] == ["OK", "OK"]


@settings(max_examples=10, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(limit=st.integers(1, 90), idle=st.lists(st.floats(0, 90), max_size=4))
def test_no_minute_holds_more_than_the_limit(database, monkeypatch, limit, idle):
    class Clock:
        now = 1000.0

        def time(self):
            return self.now

    clock, sent = Clock(), []
    monkeypatch.setattr(paces, "time", clock)

    def send_eagerly(connection):
        connection.execute(delete(paces.paces))
        for pause in [0, *idle]:
            clock.now += pause
            for _ in range(limit + 1):
                while wait := paces.take(connection, paces.Claim("c", "m", 0), limit, None):
                    clock.now += wait
                sent.append(clock.now)

    database.write(send_eagerly)
    assert all(later - earlier >= 60 - 1e-6 for earlier, later in zip(sent, sent[limit:], strict=False))
    assert sent[limit] - sent[0] < 62
