"""The program of the process in which a user's function runs: a JSON line in for each call, and one out for its result.

It is run by its path and imports only the standard library, so that it starts quickly.
"""

import asyncio
import importlib
import inspect
import json
import os
import sys
import threading
import traceback
from functools import reduce
from typing import Any


def _describe(error: BaseException) -> str:
    frames = [frame for frame in traceback.extract_tb(error.__traceback__)[1:] if not frame.filename.startswith("<")]
    where = f" ({frames[-1].filename}, line {frames[-1].lineno})" if frames else ""
    return f"{type(error).__name__}: {error}{where}"


def _as_message(result: Any) -> dict[str, Any]:
    if isinstance(result, str):
        return {"content": result}
    message = result.model_dump(mode="json") if hasattr(result, "model_dump") else result
    if not isinstance(message, dict) or not message.keys() & {"content", "tool_calls", "refusal"}:
        raise TypeError(f"the function returned {type(result).__name__}, not text or a message with `content`")
    return {name: message.get(name) for name in ("content", "tool_calls", "refusal")}


def _serve(target: str, search_path: list[str]) -> None:
    # The application's own prints and prompts must stay out of the exchange, and out of a command's --json.
    calls, results = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    writing = threading.Lock()

    def tell(**fields: Any) -> None:
        line = json.dumps(fields).encode() + b"\n"
        with writing:
            results.write(line)
            results.flush()

    sys.path[:] = search_path
    # One loop for all calls, since an async client that a module keeps is tied to the loop that first used it.
    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    try:
        module, _, name = target.partition(":")
        function: Any = reduce(getattr, name.split("."), importlib.import_module(module))
        parameters = inspect.signature(function).parameters.values()
    except BaseException as error:
        tell(id=0, error=_describe(error))
        return
    threading.Thread(target=loop.run_forever, daemon=True).start()
    takes_tools = any(each.name == "tools" or each.kind is each.VAR_KEYWORD for each in parameters)
    tell(id=0, takes_tools=takes_tools, is_async=inspect.iscoroutinefunction(function))

    async def awaited(result: Any) -> Any:
        try:
            return await result
        except SystemExit as error:  # It would end the loop for every call.
            raise RuntimeError(f"the function called exit({error.code})") from None

    def answer(id: int, messages: list[Any], **tools: Any) -> None:
        try:
            result = function(messages, **tools)
            if inspect.isawaitable(result):
                result = asyncio.run_coroutine_threadsafe(awaited(result), loop).result()
            tell(id=id, message=_as_message(result))
        except BaseException as error:
            tell(id=id, error=_describe(error))

    for line in calls:
        threading.Thread(target=answer, kwargs=json.loads(line), daemon=True).start()


if __name__ == "__main__":
    try:
        _serve(sys.argv[1], sys.argv[2:])
    finally:
        sys.stdout.flush()
        os._exit(0)  # The application's threads may never end.
