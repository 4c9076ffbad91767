"""Ways in which a call ends without a reply. None of them says anything about quality."""

from rubricsmith.errors import UserError


class CallFailed(Exception):
    """This call failed after its retries. Other calls go on, and a later try may work."""


class PromptTooLong(CallFailed):
    """The prompt does not fit the model, so asking again cannot help."""


class ModelUnusable(UserError):
    """A missing or bad key, an unknown model, a spent quota or an unreachable server: the run must stop."""


class BudgetExhausted(UserError):
    """The call's worst case does not fit in what is left of a budget."""

    exit_code = 1
