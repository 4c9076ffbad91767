"""How fast the embedded preset's models load, read and write. Run it on idle cores."""

import asyncio
import tempfile
import time
import tomllib
from pathlib import Path

from rubricsmith.config.presets import preset_config
from rubricsmith.config.settings import Config
from rubricsmith.domain.messages import Message, Request
from rubricsmith.models.gateway import Gateway
from rubricsmith.prompts.library import PromptLibrary
from rubricsmith.store.database import Database

SHARED_TEXT = " ".join(f"Tree {number} in the old garden bears red apples." for number in range(24))


async def timed(gateway, name, text, max_tokens):
    started = time.perf_counter()
    reply = await gateway.complete(name, Request((Message("user", text),), max_tokens, "answer", temperature=0))
    return time.perf_counter() - started, reply.usage


async def main():
    models = Config.model_validate(tomllib.loads(preset_config("embedded", "speed"))).models
    with tempfile.TemporaryDirectory() as folder:
        database = Database(Path(folder) / "ledger.db")
        async with Gateway(models, database, PromptLibrary()) as gateway:
            await gateway.preflight(models)
            for name, model in models.items():
                load, _ = await timed(gateway, name, "Hello.", 1)
                cold, prompt = await timed(gateway, name, f"{SHARED_TEXT} Count them.", 1)
                cached, _ = await timed(gateway, name, f"{SHARED_TEXT} Name one.", 1)
                writing, story = await timed(gateway, name, f"{SHARED_TEXT} Write a story.", 41)
                print(
                    f"{model.model} {model.quantization}: first reply in {load:.1f} s; "
                    f"reads {prompt.input_tokens / cold:.0f} tokens/s; "
                    f"writes {(story.output_tokens - 1) / (writing - cached):.0f} tokens/s; "
                    f"{prompt.input_tokens} tokens take {cold:.1f} s, or {cached:.1f} s with the prefix cached"
                )
        database.close()


if __name__ == "__main__":
    asyncio.run(main())
