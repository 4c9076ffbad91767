"""`python -m tests.loopback MODULE:FUNCTION [SETTINGS_JSON]` prints its address and serves until stdin closes."""

import asyncio
import json
import pkgutil
import sys

from aiohttp import web

from tests.loopback.server import LoopbackServer


async def main(responder, settings="{}"):
    settings = json.loads(settings)
    server = LoopbackServer(pkgutil.resolve_name(responder), seed=settings.pop("seed", 0))
    for name, value in settings.items():
        getattr(server, name)  # A misspelt setting must fail.
        setattr(server, name, value)

    async def stats(request):
        calls = [
            {"model": call.model, "fingerprint": call.fingerprint, "fault": call.fault, "received": call.received}
            for call in server.calls
        ]
        return web.json_response({"calls": calls, "bill_usd": server.bill_usd, "timeline": server.timeline})

    await server.start(routes=[web.get("/stats", stats)])
    print(server.root_url, flush=True)
    await asyncio.to_thread(sys.stdin.read)


asyncio.run(main(*sys.argv[1:]))
