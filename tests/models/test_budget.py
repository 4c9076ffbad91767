import asyncio
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

import pytest

from rubricsmith.config.models import ModelConfig
from rubricsmith.domain.messages import Reply, Usage
from rubricsmith.errors import StorageError, UserError
from rubricsmith.models import prices
from rubricsmith.models.failures import BudgetExhausted, ModelUnusable
from rubricsmith.models.prices import estimate_cost
from rubricsmith.store import ledger, spending
from tests.models.asking import ask, ask_many, until

WORST_CASE = 0.0004
"""About what one of `ask_many`'s calls reserves at the server's price."""


@pytest.fixture
def paid(server):
    server.responder = lambda call: "word " * 100
    return server.model(price=server.price, concurrency=64)


@pytest.fixture
def spender(server, tmp_path):
    """Starts another process that makes calls on the same database."""
    started = []

    def start(prefix, cap):
        command = [sys.executable, "-m", "tests.models.spender", tmp_path / "ledger.db", server.url, prefix, str(cap)]
        started.append(subprocess.Popen(command, cwd=Path(__file__).parents[2]))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


async def test_the_bill_stays_under_the_budget_with_faults_at_high_concurrency(server, connect, paid):
    server.fault_rate, server.latency = 0.2, 0.01
    async with connect(paid, run="r", budget=0.01) as gateway:
        outcomes = await ask_many(gateway, 100)
        assert await gateway.remaining_usd() == pytest.approx(0.01 - gateway.cost_usd)
    assert {type(outcome) for outcome in outcomes} == {Reply, BudgetExhausted}
    assert server.bill_usd <= gateway.cost_usd <= 0.01
    assert gateway.cost_usd > 0.01 - WORST_CASE


async def test_calls_wait_for_reservations_that_will_settle_for_less(server, connect, paid):
    server.responder, server.latency = (lambda call: "OK"), 0.01
    async with connect(paid, budget=2 * WORST_CASE) as gateway:
        assert {reply.text for reply in await ask_many(gateway, 20)} == {"OK"}
    assert server.peak_in_flight <= 2


async def test_a_run_resumes_under_a_larger_budget_and_counts_what_it_spent(server, connect, paid):
    for budget in (0.001, 0.001, 0.002):
        async with connect(paid, run="r", budget=budget) as gateway:
            outcomes = await ask_many(gateway, 20)
        assert budget - WORST_CASE < server.bill_usd <= budget
    assert sum(isinstance(outcome, Reply) for outcome in outcomes) == len(server.calls)


async def test_the_workspace_cap_holds_across_processes(server, connect, paid, spender):
    server.latency = 0.05
    other = spender("Theirs", 0.01)
    await until(lambda: server.calls)
    async with connect(paid, workspace_budget=0.01) as gateway:
        outcomes = await ask_many(gateway, 60)
    assert await asyncio.to_thread(other.wait) == 0
    assert gateway.calls > 0
    assert 0.01 - WORST_CASE < server.bill_usd <= 0.01
    assert "workspace_usd" in outcomes[-1].hint


async def test_a_killed_process_leaves_its_calls_counted_and_nobody_waiting(server, connect, paid, spender, database):
    server.latency = 30
    other = spender("Theirs", 2 * WORST_CASE)
    await until(lambda: server.in_flight == 2)
    async with connect(paid, workspace_budget=2 * WORST_CASE) as gateway:
        waiting = asyncio.create_task(gateway.complete("m", ask()))
        assert not (await asyncio.wait([waiting], timeout=0.3))[0]
        other.kill()
        with pytest.raises(BudgetExhausted):
            await asyncio.wait_for(waiting, 10)
    lost = database.read(spending.total)
    assert (lost.lost_calls, lost.cost_usd) == (2, pytest.approx(2 * WORST_CASE, rel=0.05))


async def test_ctrl_c_does_not_wait_for_calls_but_keeps_them_counted(server, connect, paid, database):
    server.latency = 30

    async def work():
        async with connect(paid | {"concurrency": 3}) as gateway:
            await ask_many(gateway, 10)

    task = asyncio.create_task(work())
    await until(lambda: server.in_flight == 3)
    task.cancel()
    assert (await asyncio.wait([task], timeout=10))[0]
    assert database.read(spending.total).lost_calls == 3


async def test_nothing_more_is_bought_once_a_reply_cannot_be_stored(server, connect, monkeypatch):
    def full_disk(*_):
        raise StorageError("The database failed: database or disk is full.")

    monkeypatch.setattr(ledger, "settle", full_disk)
    server.latency = 0.05
    async with connect(server.model(concurrency=1)) as gateway:
        assert {type(outcome) for outcome in await ask_many(gateway, 10)} == {StorageError}
    assert len(server.calls) <= 3


@pytest.mark.parametrize("cap", ["budget", "workspace_budget"])
async def test_an_unknown_price_refuses_a_budget_but_a_free_model_fits_any(server, connect, cap):
    free = server.model("free", price={"input": 0, "output": 0})
    async with connect(server.model(), {"free": free}, **{cap: 0}) as gateway:
        for action in (gateway.preflight(["m"]), gateway.complete("m", ask())):
            with pytest.raises(ModelUnusable, match="price of model 'm' is unknown"):
                await action
        await gateway.complete("free", ask())
    assert [call.model for call in server.calls] == ["free"]


@pytest.mark.parametrize("budget", [-1, float("nan"), float("inf")])
def test_a_budget_must_be_an_amount(connect, paid, budget):
    with pytest.raises(UserError, match="makes no sense"):
        connect(paid, budget=budget)


@pytest.mark.parametrize("batch", [False, True])
@pytest.mark.parametrize("prompt", [5_000, 400_000])
@pytest.mark.parametrize(("provider", "model"), [("openai", "gpt-6.2-sol"), ("anthropic", "claude-haiku-5-5")])
def test_listed_prices_agree_with_the_price_library(provider, model, prompt, batch):
    import genai_prices

    counts = {"input_tokens": prompt, "output_tokens": 700, "cache_write_tokens": 1000}
    expected = genai_prices.calc_price(
        genai_prices.Usage(**counts, cache_read_tokens=3000),
        model,
        provider_id=provider,
        price_context={"processing": "batch"} if batch else None,
    )
    usage = Usage(**counts, cached_tokens=3000, reasoning_tokens=500)
    cost = estimate_cost(ModelConfig(provider=provider, model=model), usage, batch=batch)
    assert cost == pytest.approx(float(expected.total_price))


@pytest.mark.parametrize(
    ("table", "cost"),
    [
        ({"provider": "embedded"}, 0),
        ({"provider": "vllm"}, 0),
        ({"provider": "vllm", "base_url": "http://127.0.0.1:1/v1"}, None),
        ({"provider": "openai", "model": "no-such-model"}, None),
        ({"provider": "openai", "base_url": "https://proxy.example/v1"}, None),
        ({"provider": "openai", "price": {"input": 2, "output": 10}}, 12),
    ],
)
def test_only_models_that_run_here_are_free(table, cost):
    assert estimate_cost(ModelConfig(**{"model": "gpt-6.2-sol"} | table), Usage(10**6, 10**6)) == cost


@pytest.mark.parametrize(
    "usage",
    [
        None,
        {"prompt_tokens": 7},
        {"prompt_tokens": 7, "total_tokens": 7},
        {"prompt_tokens": 7, "completion_tokens": 0},
        {"prompt_tokens": 7, "completion_tokens": 1},
        {"prompt_tokens": 7, "completion_tokens": -50},
        {"prompt_tokens": 7, "completion_tokens": "many"},
        {"prompt_tokens": 10**15, "completion_tokens": 50},
        {"prompt_tokens": 7, "completion_tokens": 50, "prompt_tokens_details": {"cached_tokens": 900}},
    ],
    ids=str,
)
async def test_counts_that_are_missing_or_absurd_cost_the_worst_case(server, connect, paid, usage):
    server.rewrite = lambda call, body: body | {"usage": usage}
    async with connect(paid, budget=0.002) as gateway:
        await ask_many(gateway, 20)
    assert server.bill_usd <= gateway.cost_usd <= 0.002
    assert gateway.cost_usd == pytest.approx(gateway.calls * WORST_CASE, rel=0.05)
    assert gateway.calls == len(server.calls) > 0


def test_a_price_that_changes_by_the_hour_is_its_highest(monkeypatch):
    import genai_prices

    model = ModelConfig(provider="compatible", model="deepseek-chat", base_url="https://api.deepseek.com/v1")
    hours = [datetime(2026, 1, 5, hour, tzinfo=UTC) for hour in range(24)]
    usage = genai_prices.Usage(input_tokens=1000, output_tokens=1000)
    listed = [
        float(
            genai_prices.calc_price(usage, model.model, provider_id="deepseek", genai_request_timestamp=h).total_price
        )
        for h in hours
    ]
    assert min(listed) < max(listed)
    monkeypatch.setattr(prices, "datetime", SimpleNamespace(now=lambda _: hours[listed.index(min(listed))]))
    prices._listed.cache_clear()
    assert estimate_cost(model, Usage(1000, 1000)) == pytest.approx(max(listed))
