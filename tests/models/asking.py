import asyncio
from typing import Literal

from pydantic import BaseModel

from rubricsmith.domain.messages import Message, Request


class Grade(BaseModel):
    fine: bool
    score: Literal[1, 2, 3, 4, 5]


def ask(text="Hello?", max_tokens=50, purpose="answer", fixed_limit=True, **fields):
    messages = (Message("user", text),) if isinstance(text, str) else tuple(text)
    return Request(messages, max_tokens, purpose, fixed_limit=fixed_limit, **fields)


async def ask_many(gateway, count, name="m", prefix="Question"):
    """The reply or the failure of each of `count` different calls, made at once."""
    calls = (gateway.complete(name, ask(f"{prefix} {number}")) for number in range(count))
    return await asyncio.gather(*calls, return_exceptions=True)


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.005)
