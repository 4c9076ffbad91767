"""Both vendors' batch endpoints."""

import itertools
import json
import re
import time
from dataclasses import dataclass
from datetime import UTC, datetime

from aiohttp import web

from tests.loopback import anthropic_protocol, openai_protocol
from tests.loopback.faults import Refused


@dataclass
class Batch:
    id: str
    size: int
    created: float
    metadata: dict | None
    succeeded: list[dict]
    failed: list[dict]
    over_limit: bool = False
    collected: bool = False


class Batches:
    def __init__(self, server):
        self.submitted = {}
        self.held = False
        """While set, every batch reports that it is still in progress."""
        self.drop_next_receipt = False
        """Accept the next batch, then drop the connection before saying so."""
        self.queue_limit = None
        """OpenAI fails a batch that would take the calls of all unfinished ones past this."""
        self._server = server
        self._files = {}
        self._numbers = itertools.count()

    def routes(self):
        return [
            web.post("/v1/files", self._upload),
            web.get("/v1/files/{id}/content", self._download),
            web.post("/v1/batches", self._create_openai),
            web.get("/v1/batches", self._list),
            web.get("/v1/batches/{id}", self._show),
            web.post("/v1/messages/batches", self._create_anthropic),
            web.get("/v1/messages/batches", self._list),
            web.get("/v1/messages/batches/{id}", self._show),
            web.get("/v1/messages/batches/{id}/results", self._results),
        ]

    async def _upload(self, request):
        form = await request.post()
        if form["purpose"] != "batch" or not form["file"].filename.endswith(".jsonl"):
            raise Refused(400, "A batch file is .jsonl, with the purpose batch.")
        name = f"file-{len(self._files)}"
        self._files[name] = form["file"].file.read().decode()
        return web.json_response({"id": name, "object": "file", "purpose": "batch"})

    async def _download(self, request):
        self.submitted[request.match_info["id"].partition("-")[0]].collected = True
        return web.Response(text=self._files[request.match_info["id"]])

    async def _create_openai(self, request):
        body = await request.json()
        lines = [json.loads(line) for line in self._files[body["input_file_id"]].splitlines()]
        if body["completion_window"] != "24h" or {line["url"] for line in lines} != {body["endpoint"]}:
            raise Refused(400, "The window is 24h, and every line must use the batch's endpoint.")
        batch = self._open(lines, body.get("metadata"))
        queued = sum(each.size for each in self.submitted.values() if not each.over_limit and not each.collected)
        if self.queue_limit is not None and queued > self.queue_limit:
            batch.over_limit = True
            return self._receipt(request, batch)
        endpoint = body["endpoint"].split("/")[2]
        for line in lines:
            try:
                _, result = await self._server.answer(endpoint, line["body"], request.headers, batched=True)
                status, outcomes = 200, batch.succeeded
            except Refused as refused:
                result, status, outcomes = openai_protocol.write_error(refused), refused.status, batch.failed
            response = {"status_code": status, "body": result}
            outcomes.insert(0, {"custom_id": line["custom_id"], "response": response, "error": None})
        self._files |= {f"{batch.id}-out": _jsonl(batch.succeeded), f"{batch.id}-errors": _jsonl(batch.failed)}
        return self._receipt(request, batch)

    async def _create_anthropic(self, request):
        lines = (await request.json())["requests"]
        batch = self._open(lines, None)
        for line in lines:
            try:
                _, message = await self._server.answer("messages", line["params"], request.headers, batched=True)
                result, outcomes = {"type": "succeeded", "message": message}, batch.succeeded
            except Refused as refused:
                result, outcomes = {"type": "errored", "error": anthropic_protocol.write_error(refused)}, batch.failed
            outcomes.insert(0, {"custom_id": line["custom_id"], "result": result})
        return self._receipt(request, batch)

    def _open(self, lines, metadata):
        ids = {line["custom_id"] for line in lines}
        if not lines or len(ids) < len(lines) or not all(re.fullmatch(r"[\w-]{1,64}", each) for each in ids):
            raise Refused(400, "A batch needs requests, each with a custom_id of its own.")
        batch = Batch(f"batch_{next(self._numbers)}", len(lines), time.time(), metadata, [], [])
        self.submitted[batch.id] = batch
        return batch

    def _receipt(self, request, batch):
        if self.drop_next_receipt:
            self.drop_next_receipt = False
            request.transport.abort()
        return web.json_response(self._describe(request, batch, ended=False))

    async def _list(self, request):
        data = [self._describe(request, batch, not self.held) for batch in reversed(self.submitted.values())]
        return web.json_response({"data": data, "has_more": False, "first_id": None, "last_id": None})

    async def _show(self, request):
        if request.match_info["id"] not in self.submitted:
            raise Refused(404, "No such batch.")
        return web.json_response(self._describe(request, self.submitted[request.match_info["id"]], not self.held))

    async def _results(self, request):
        batch = self.submitted[request.match_info["id"]]
        return web.Response(text=_jsonl(batch.failed + batch.succeeded), content_type="application/binary")

    def _describe(self, request, batch, ended):
        good, bad = (len(batch.succeeded), len(batch.failed)) if ended else (0, 0)
        if "anthropic-version" in request.headers:
            counts = {"processing": batch.size - good - bad, "succeeded": good, "errored": bad}
            return {
                "id": batch.id,
                "type": "message_batch",
                "created_at": datetime.fromtimestamp(batch.created, UTC).isoformat(),
                "processing_status": "ended" if ended else "in_progress",
                "request_counts": {**counts, "canceled": 0, "expired": 0},
                "results_url": f"{self._server.url}/messages/batches/{batch.id}/results" if ended else None,
            }
        return {
            "id": batch.id,
            "object": "batch",
            "created_at": int(batch.created),
            "metadata": batch.metadata,
            "status": "in_progress" if not ended else "failed" if batch.over_limit else "completed",
            "errors": {"data": [{"code": "token_limit_exceeded"}]} if batch.over_limit else None,
            "request_counts": {"total": batch.size, "completed": good, "failed": bad},
            "output_file_id": f"{batch.id}-out" if good else None,
            "error_file_id": f"{batch.id}-errors" if bad else None,
        }


def _jsonl(lines):
    return "".join(json.dumps(line) + "\n" for line in lines)
