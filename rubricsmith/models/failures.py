"""Ways in which a call ends without a reply. None of them says anything about quality."""

from rubricsmith.config.models import ModelConfig
from rubricsmith.domain.messages import Reply, Usage
from rubricsmith.errors import UserError


class CallFailed(Exception):
    """This call failed after its retries. Other calls go on, and a later try may work."""


class CallRefused(CallFailed):
    """The server will not take this request, so asking again cannot help."""


class PromptTooLong(CallFailed):
    """The prompt does not fit the model, so asking again cannot help."""

    def __init__(self, cause: str, *, billed: bool = False) -> None:
        super().__init__(cause)
        self.billed = billed
        """The server answered the part that fitted, and may have charged for it."""


class ModelUnusable(UserError):
    """A missing or bad key, an unknown model, a spent quota or an unreachable server: the run must stop."""


class SettingRefused(ModelUnusable):
    """The server will not take one of the request's fields."""


class UnknownModel(ModelUnusable):
    """The server has no model of this name."""


class NoSuchEndpoint(ModelUnusable):
    """The address does not speak this API."""


class BudgetExhausted(UserError):
    """The call's worst case does not fit in what is left of a budget."""

    exit_code = 1


class ReplyInError(Exception):
    """An error response that stands for a reply, as when a policy blocks the prompt. It never leaves the gateway."""

    def __init__(self, reply: Reply) -> None:
        super().__init__(reply.stop_details)
        self.reply = reply


class PassingFault(Exception):
    """One try failed in a way that another may not. It never leaves the gateway."""

    def __init__(
        self,
        cause: str,
        *,
        billed: Usage | bool = False,
        overloaded: bool = False,
        unreachable: bool = False,
        retry_after: float = 0,
    ) -> None:
        super().__init__(cause)
        self.billed = billed
        """What the server said that it charged, or True if it may have charged without saying."""
        self.overloaded = overloaded
        self.unreachable = unreachable
        self.retry_after = retry_after


class BatchQueueFull(PassingFault):
    """The batch, with those already waiting, has more tokens than the provider queues for one model."""


def no_tools(name: str, cause: str) -> ModelUnusable:
    return ModelUnusable(
        f"Model {name!r} cannot be given tools: {cause}.",
        hint="Use another model, or leave out the instances that have tools.",
    )


def unreachable(name: str, model: ModelConfig) -> ModelUnusable:
    where = f" at {', '.join(model.urls)}" if model.urls else ""
    return ModelUnusable(
        f"The server of model {name!r} cannot be reached{where}.",
        hint=f"Start it or check the network, or correct base_url under [models.{name}].",
    )
