"""OpenAI's Batch API."""

import json
from contextlib import suppress
from typing import Any

from rubricsmith.models.calls import Call
from rubricsmith.models.failures import CallFailed, PassingFault, ReplyInError
from rubricsmith.models.messages import Reply
from rubricsmith.models.providers.batch_api import CLOCK_SKEW_SECONDS
from rubricsmith.models.providers.remote import RemoteBackend
from rubricsmith.store.batches import Batch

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
                if listed.created_at < batch.created_at - CLOCK_SKEW_SECONDS:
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
                causes = [str(error.message) for error in (state.errors and state.errors.data) or []]
                raise CallFailed(self._backend.key.hide_in_error(f"the batch was refused: {' '.join(causes[:1])}"))
            files = []
            for file_id in filter(None, (state.output_file_id, state.error_file_id)):
                with suppress(self._backend.sdk.NotFoundError):
                    files.append(await self._client.files.content(file_id))
            lines = [json.loads(line) for file in files for line in file.content.splitlines() if line]
            return {line["custom_id"]: line for line in lines}

    def read(self, line: Any, choices: tuple[str, ...]) -> Reply:
        if not (response := line.get("response")):
            failure = self._backend.failure(400, line.get("error"))
            if isinstance(failure, ReplyInError):
                raise failure
            raise PassingFault("the batch ended before this call was made")
        if response["status_code"] != 200:
            raise self._backend.failure(response["status_code"], response["body"])
        return self._backend.reply_from(json.dumps(response["body"]), choices)
