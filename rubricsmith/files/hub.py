"""Errors of the Hugging Face Hub. The token and the address are those of `huggingface_hub`'s own settings."""

from collections.abc import Iterator
from contextlib import contextmanager

from huggingface_hub.errors import HFValidationError, RepositoryNotFoundError, RevisionNotFoundError
from huggingface_hub.utils import httpx  # type: ignore[attr-defined]

from rubricsmith.errors import UserError


class HubError(UserError):
    exit_code = 1


@contextmanager
def explained(repository: str) -> Iterator[None]:
    log_in = "Check the name, and log in with `hf auth login` or HF_TOKEN."
    try:
        yield
    except HFValidationError as error:
        raise UserError(f"{repository!r} is not a name that the Hub allows.", hint="Write it as OWNER/NAME.") from error
    except RevisionNotFoundError as error:
        raise UserError(f"{repository} has no such revision.", hint="Check what follows the @.") from error
    except RepositoryNotFoundError as error:
        raise UserError(f"The Hub has no data set {repository} that you may use.", hint=log_in) from error
    except (httpx.HTTPError, ConnectionError, RuntimeError) as error:
        if getattr(getattr(error, "response", None), "status_code", None) in (401, 403):
            raise UserError(f"The Hub refused access to {repository}.", hint=log_in) from error
        cause = str(error).strip().partition("\n")[0]
        raise HubError(f"The Hub could not be reached or failed: {cause}", hint="Try again later.") from error
