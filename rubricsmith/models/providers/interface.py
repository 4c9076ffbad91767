"""What the gateway needs from a provider."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext

from rubricsmith.models.calls import Call
from rubricsmith.models.messages import Reply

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
