"""CPU per call through the gateway, with everything stored, beside the bare SDK. The server is simulated."""

import asyncio
import statistics
import sys
import tempfile
import time
from pathlib import Path

import openai

from rubricsmith.config.models import ModelConfig
from rubricsmith.domain.messages import Message, Request
from rubricsmith.models.gateway import Gateway
from rubricsmith.prompts.library import PromptLibrary
from rubricsmith.store.database import Database
from tests.loopback import ServerProcess

CALLS = 1000
CONCURRENCY = 64
ROUNDS = 3
PROMPT = "Grade this answer against its rubric. " * 100
MOST_TIMES_THE_SDK = 1.5


def respond(call):
    return "The answer covers most of the rubric. " * 15


async def cpu_per_call(make_call):
    await make_call("warm-up")
    numbers = iter(range(CALLS))

    async def work():
        for number in numbers:
            await make_call(f"{number} {PROMPT}")

    started = time.process_time()
    await asyncio.gather(*(work() for _ in range(CONCURRENCY)))
    return (time.process_time() - started) / CALLS * 1000


async def bare_sdk(url):
    async with openai.AsyncOpenAI(api_key="none", base_url=url, http_client=openai.DefaultAioHttpClient()) as client:
        create = client.chat.completions.create
        return await cpu_per_call(lambda text: create(model="m", messages=[{"role": "user", "content": text}]))


async def through_gateway(url, *, budget=None, passes=1):
    price = {"input": 1, "output": 4} if budget else None
    model = ModelConfig(provider="compatible", model="m", base_url=url, concurrency=CONCURRENCY, price=price)
    with tempfile.TemporaryDirectory() as folder:
        database = Database(Path(folder) / "ledger.db")
        async with Gateway({"m": model}, database, PromptLibrary(), budget=budget, workspace_budget=budget) as gateway:
            for _ in range(passes):
                cpu = await cpu_per_call(
                    lambda text: gateway.complete("m", Request((Message("user", text),), 512, "judge"))
                )
        database.close()
    return cpu


async def main():
    with ServerProcess("benchmarks.gateway_cpu:respond", latency=0.2, latency_sigma=0.5) as server:
        ways = {
            "openai SDK alone": lambda: bare_sdk(server.url),
            "gateway, no price": lambda: through_gateway(server.url),
            "gateway, under both budgets": lambda: through_gateway(server.url, budget=100),
            "gateway, reply already stored": lambda: through_gateway(server.url, passes=2),
        }
        rounds = [{name: await way() for name, way in ways.items()} for _ in range(ROUNDS)]
    medians = {name: statistics.median(each[name] for each in rounds) for name in ways}
    for name, milliseconds in medians.items():
        print(f"{name:32}{milliseconds:5.2f} ms of CPU a call")
    return int(medians["gateway, under both budgets"] > MOST_TIMES_THE_SDK * medians["openai SDK alone"])


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))
