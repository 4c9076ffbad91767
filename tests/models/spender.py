"""A second process on a test's database: `python -m tests.models.spender DATABASE URL PREFIX WORKSPACE_CAP`."""

import asyncio
import sys
from pathlib import Path

from rubricsmith.config.models import ModelConfig
from rubricsmith.models.gateway import Gateway
from rubricsmith.prompts.library import PromptLibrary
from rubricsmith.store.database import Database
from tests.loopback import LoopbackServer
from tests.models.asking import ask_many


async def main(path, url, prefix, cap):
    model = ModelConfig(
        provider="compatible", model="theirs", base_url=url, price=LoopbackServer().price, concurrency=2
    )
    async with Gateway({"m": model}, Database(Path(path)), PromptLibrary(), workspace_budget=float(cap)) as gateway:
        await ask_many(gateway, 60, prefix=prefix)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
