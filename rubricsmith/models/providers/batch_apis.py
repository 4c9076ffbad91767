"""OpenAI's Batch API and Anthropic's Message Batches API."""

import json
from contextlib import suppress
from typing import Any

import httpx2

from rubricsmith.domain.messages import Reply
from rubricsmith.models.calls import Call, Reading
from rubricsmith.models.failures import BatchQueueFull, CallFailed, PassingFault, ReplyInError
from rubricsmith.models.providers.remote import RemoteBackend
from rubricsmith.store.batches import Batch

_CLOCK_SKEW_SECONDS = 600
_STATUSES = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
}
_ENDED = ("completed", "failed", "expired", "cancelled")
_LABEL = "rubricsmith_batch"


class OpenAIBatches:
    def __init__(self, backend: RemoteBackend) -> None:
        self._backend = backend
        self._client = backend.replicas[0].client

    async def submit(self, batch: Batch, calls: dict[str, Call]) -> str:
        url = f"/v1{self._backend.path(next(iter(calls.values())))}"
        lines = (
            json.dumps({"custom_id": call_id, "method": "POST", "url": url, "body": self._backend.body(call)})
            for call_id, call in calls.items()
        )
        async with self._backend.exchange():
            file = await self._client.files.create(
                file=(f"{batch.id}.jsonl", "\n".join(lines).encode()), purpose="batch"
            )
            created = await self._client.batches.create(
                input_file_id=file.id, endpoint=url, completion_window="24h", metadata={_LABEL: batch.id}
            )
            return str(created.id)

    async def look_for(self, batch: Batch) -> list[str]:
        async with self._backend.exchange():
            async for listed in self._client.batches.list(limit=100):
                if (listed.metadata or {}).get(_LABEL) == batch.id:
                    return [listed.id]
                if listed.created_at < batch.created_at - _CLOCK_SKEW_SECONDS:
                    break
        return []

    async def results(self, receipt: str) -> dict[str, Any] | None:
        async with self._backend.exchange():
            try:
                state = await self._client.batches.retrieve(receipt)
            except self._backend.sdk.NotFoundError:
                return {}
            if state.status not in _ENDED:
                return None
            if state.status == "failed":
                errors = (state.errors and state.errors.data) or []
                if any(error.code == "token_limit_exceeded" for error in errors):
                    raise BatchQueueFull("the provider's batch queue is full")
                cause = " ".join(str(error.message) for error in errors[:1])
                raise CallFailed(self._backend.key.hide_in_error(f"the batch was refused: {cause}"))
            files = []
            for file_id in filter(None, (state.output_file_id, state.error_file_id)):
                with suppress(self._backend.sdk.NotFoundError):
                    files.append(await self._client.files.content(file_id))
            lines = [json.loads(line) for file in files for line in file.content.splitlines() if line]
            return {line["custom_id"]: line for line in lines}

    def read(self, line: Any, reading: Reading, max_tokens: int) -> Reply:
        if not (response := line.get("response")):
            failure = self._backend.failure(400, line.get("error"))
            if isinstance(failure, ReplyInError):
                raise failure
            raise PassingFault("the batch ended before this call was made")
        if response["status_code"] != 200:
            raise self._backend.failure(response["status_code"], response["body"])
        return self._backend.reply_from(json.dumps(response["body"]), reading, max_tokens)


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
                if age < -_CLOCK_SKEW_SECONDS:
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

    def read(self, line: Any, reading: Reading, max_tokens: int) -> Reply:
        if line["type"] == "succeeded":
            return self._backend.reply_from(json.dumps(line["message"]), reading, max_tokens)
        if line["type"] == "errored":
            raise self._backend.failure(_STATUSES.get(line["error"]["error"]["type"], 500), line["error"])
        raise PassingFault("the batch ended before this call was made")
