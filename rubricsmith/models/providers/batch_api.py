"""What the gateway needs from a vendor's batch API. Each method raises what `Backend.send` raises."""

from typing import Any, Protocol

from rubricsmith.models.calls import Call
from rubricsmith.models.messages import Reply
from rubricsmith.store.batches import Batch

CLOCK_SKEW_SECONDS = 600


class BatchApi(Protocol):
    async def submit(self, batch: Batch, calls: dict[str, Call]) -> str:
        """Returns the provider's id for the batch."""

    async def look_for(self, batch: Batch) -> list[str]:
        """The provider's ids of batches that may be this one, whose submission was never confirmed."""

    async def results(self, receipt: str) -> dict[str, Any] | None:
        """Each call's line of output, by the call's id; None until the batch has ended, and empty if it is gone."""

    def read(self, line: Any, choices: tuple[str, ...]) -> Reply: ...
