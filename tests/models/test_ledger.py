import asyncio

import pytest
from sqlalchemy import update

from rubricsmith.models.failures import CallFailed
from rubricsmith.store import ledger, spending
from tests.loopback import Answer, Fault, LoopbackServer
from tests.models.asking import Grade, ask, until


async def test_a_finished_call_is_not_repeated_under_another_name_spelling_or_run(server, connect):
    server.responder = lambda call: Answer("Yes\0 \ud83d", reasoning="", probabilities={"Yes": 0.6, "No": 0.2})
    async with connect(server.model(), run="one") as gateway:
        first = await gateway.complete("m", ask(choices=("Yes", "No")))
    moved = server.model() | {"base_url": server.url.replace("127.0.0.1", "localhost")}
    async with connect(server.model(), {"renamed": moved}, run="two") as gateway:
        again = await gateway.complete("renamed", ask(choices=("Yes", "No"), purpose="judge", candidate="c1"))
    assert (again, len(server.calls), gateway.calls, gateway.cost_usd) == (first, 1, 0, 0)
    assert first.text == "Yes\0 ?"
    assert first.probabilities == pytest.approx({"Yes": 0.75, "No": 0.25})


async def test_two_servers_of_one_model_id_share_no_replies_but_replicas_do(server, connect):
    with LoopbackServer(lambda call: "Tuned") as tuned:
        others = {"tuned": tuned.model(), "both": server.model(base_url=[server.url, "http://127.0.0.1:9/v1"])}
        async with connect(server.model(), others) as gateway:
            replies = await asyncio.gather(*(gateway.complete(name, ask()) for name in ("m", "tuned")))
            replies.append(await gateway.complete("both", ask()))
    assert ([reply.text for reply in replies], len(server.calls)) == (["OK", "Tuned", "OK"], 1)


@pytest.mark.parametrize("ambiguous", [False, True])
async def test_a_reply_from_before_servers_were_recorded_goes_to_one_server(server, connect, database, ambiguous):
    async with connect(server.model()) as gateway:
        await gateway.complete("m", ask())
    database.write(lambda connection: connection.execute(update(ledger.calls).values(sources=None)))
    with LoopbackServer(lambda call: "Tuned") as tuned:
        async with connect(server.model(), {"tuned": tuned.model()} if ambiguous else {}) as gateway:
            await gateway.complete("m", ask())
        async with connect(tuned.model()) as gateway:
            assert (await gateway.complete("m", ask())).text == "Tuned"
    assert len(server.calls) == 1 + ambiguous


async def test_anything_that_can_change_the_reply_makes_a_new_call(server, connect):
    changes = [{}, {"sample": 1}, {"attempt": 1}, {"scope": "run2"}, {"temperature": 0.5}, {"top_p": 0.5}]
    changes += [{"schema": Grade}, {"stop": ("x",)}, {"choices": ("a", "b")}, {"pattern": "a"}, {"text": "Hi?"}]
    others = {
        "other": server.model("other"),
        "effort": server.model(reasoning_effort="low"),
        "prompted": server.model(system_prompt="Be terse."),
        "extra": server.model(extra={"top_k": 5}),
    }
    async with connect(server.model(), others) as gateway:
        for change in changes:
            await gateway.complete("m", ask(**change))
        for name in others:
            await gateway.complete(name, ask())
    assert len(server.calls) == len(changes) + len(others)


async def test_raising_the_limit_repeats_only_cut_off_replies(server, connect):
    server.responder = lambda call: "word " * (40 if call.last == "long" else 1)
    async with connect(server.model()) as gateway:
        replies = [await gateway.complete("m", ask(text, 10)) for text in ("short", "long", "long")]
    assert [reply.stop for reply in replies] == ["complete", "cut_off", "cut_off"]
    async with connect(server.model(max_tokens=100)) as gateway:
        replies = [await gateway.complete("m", ask(text, 10)) for text in ("short", "long")]
    assert [(reply.stop, reply.max_tokens) for reply in replies] == [("complete", 10), ("complete", 100)]
    assert [call.last for call in server.calls] == ["short", "long", "long"]


async def test_an_error_is_never_stored(server, connect):
    server.script.append(Fault("server_error"))
    async with connect(server.model(retries=0)) as gateway:
        with pytest.raises(CallFailed):
            await gateway.complete("m", ask())
        assert (await gateway.complete("m", ask())).text == "OK"


async def test_identical_calls_in_flight_are_made_once_even_if_the_first_caller_leaves(server, connect):
    server.latency = 0.1
    async with connect(server.model()) as gateway:
        first, *rest = [asyncio.create_task(gateway.complete("m", ask())) for _ in range(5)]
        await until(lambda: server.calls)
        first.cancel()
        assert [reply.text for reply in await asyncio.gather(*rest)] == ["OK"] * 4
    assert len(server.calls) == 1


async def test_a_call_on_the_wire_is_stored_although_its_caller_gave_up(server, connect, database):
    server.latency = 0.1
    async with connect(server.model(concurrency=1)) as gateway:
        tasks = [asyncio.create_task(gateway.complete("m", ask(text))) for text in "ab"]
        await until(lambda: server.calls)
        for task in tasks:
            task.cancel()
    assert (len(server.calls), database.read(spending.total).calls) == (1, 1)


async def test_spending_is_summed_by_run_candidate_model_and_purpose(server, connect, database):
    async with connect(server.model(price=server.price), {"unpriced": server.model("other")}, run="r") as gateway:
        await gateway.complete("m", ask("a", purpose="draft", candidate="c1"))
        await gateway.complete("m", ask("b", purpose="judge", candidate="c1"))
        await gateway.complete("m", ask("c", purpose="judge", candidate="c2"))
        bill = server.bill_usd
        assert gateway.cost_usd == pytest.approx(bill)
        await gateway.complete("unpriced", ask())
        assert gateway.cost_usd is None
    whole = database.read(lambda connection: spending.total(connection, run="r"))
    assert (whole.calls, whole.unpriced_calls, whole.cost_usd) == (4, 1, None)
    assert (whole.known_cost_usd, whole.usage.output_tokens) == (pytest.approx(bill), 4)
    judging = database.read(lambda connection: spending.grouped(connection, "candidate", "model", purpose="judge"))
    assert {key: part.cost_usd for key, part in judging.items()} == {
        ("c1", "compatible:test-model"): pytest.approx(bill / 3),
        ("c2", "compatible:test-model"): pytest.approx(bill / 3),
    }
