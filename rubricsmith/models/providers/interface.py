"""What the gateway needs from a provider."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from typing import Any, Protocol

from rubricsmith.domain.messages import Reply
from rubricsmith.models.calls import Call, Reading
from rubricsmith.store.batches import Batch

OnStatus = Callable[[str], None]


class Backend(ABC):
    @abstractmethod
    async def check(self) -> None:
        """Raises ModelUnusable for what can be found out without paying."""

    @abstractmethod
    async def send(self, call: Call) -> Reply:
        """One try. Raises PassingFault, CallFailed or ModelUnusable."""

    @abstractmethod
    async def close(self) -> None: ...

    def turn(self) -> AbstractAsyncContextManager[None]:
        """Held around a call, by a model that shares a device with others."""
        return nullcontext()

    async def check_tools(self) -> None:  # noqa: B027 (most providers have nothing to add)
        """Raises ModelUnusable if the provider knows, without a call, that the model takes no tools."""


class BatchApi(Protocol):
    """A vendor's batch API. Each method raises what `Backend.send` raises."""

    async def submit(self, batch: Batch, calls: dict[str, Call]) -> str:
        """Returns the provider's id for the batch."""

    async def look_for(self, batch: Batch) -> list[str]:
        """The provider's ids of batches that may be this one, whose submission was never confirmed."""

    async def results(self, receipt: str) -> dict[str, Any] | None:
        """Each call's line of output, by the call's id; None until the batch has ended, and empty if it is gone."""

    def read(self, line: Any, reading: Reading, max_tokens: int) -> Reply: ...
