"""Anthropic's Message Batches API."""

import json
from typing import Any

import httpx2

from rubricsmith.models.calls import Call
from rubricsmith.models.failures import PassingFault
from rubricsmith.models.messages import Reply
from rubricsmith.models.providers.batch_api import CLOCK_SKEW_SECONDS
from rubricsmith.models.providers.remote import RemoteBackend
from rubricsmith.store.batches import Batch

_STATUSES = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
}


class AnthropicBatches:
    def __init__(self, backend: RemoteBackend) -> None:
        self._backend = backend
        self._client = backend.replicas[0].client

    async def submit(self, batch: Batch, calls: dict[str, Call]) -> str:
        requests = [{"custom_id": call_id, "params": self._backend.body(call)} for call_id, call in calls.items()]
        content = json.dumps({"requests": requests}).encode()
        async with self._backend.exchange():
            response = await self._client.post("/v1/messages/batches", cast_to=httpx2.Response, content=content)
            return str(response.json()["id"])

    async def look_for(self, batch: Batch) -> list[str]:
        """A batch cannot be labelled here, so any of the right size and age may be ours."""
        found = []
        async with self._backend.exchange():
            async for listed in self._client.messages.batches.list(limit=100):
                age = listed.created_at.timestamp() - batch.created_at
                if age < -CLOCK_SKEW_SECONDS:
                    break
                if sum(listed.request_counts.to_dict().values()) == batch.size:
                    found.append((abs(age), listed.id))
        return [receipt for _, receipt in sorted(found)]

    async def results(self, receipt: str) -> dict[str, Any] | None:
        async with self._backend.exchange():
            try:
                state = await self._client.messages.batches.retrieve(receipt)
                if state.processing_status != "ended":
                    return None
                # Not the address in `results_url`: the key goes only to the server that the config names.
                response = await self._client.get(f"/v1/messages/batches/{receipt}/results", cast_to=httpx2.Response)
            except self._backend.sdk.NotFoundError:
                return {}
            lines = [json.loads(line) for line in response.content.splitlines() if line]
            return {line["custom_id"]: line["result"] for line in lines}

    def read(self, line: Any, choices: tuple[str, ...]) -> Reply:
        if line["type"] == "succeeded":
            return self._backend.reply_from(json.dumps(line["message"]), choices)
        if line["type"] == "errored":
            raise self._backend.failure(_STATUSES.get(line["error"]["error"]["type"], 500), line["error"])
        raise PassingFault("the batch ended before this call was made")
