"""Errors that are shown to a person as a sentence and a next step."""

from typing import Any


class UserError(Exception):
    """Something the user can put right; `hint` says how."""

    exit_code = 2

    def __init__(self, message: str, *, hint: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return f"{self.message} {self.hint}".strip()

    def __reduce__(self) -> tuple[Any, ...]:
        # Errors cross process boundaries on a cluster, and the default would drop the hint.
        return type(self), (self.message,), self.__dict__


class NoWorkspace(UserError):
    """The folder is not a workspace, nor inside one."""


class ConflictError(UserError):
    """Someone else changed or holds the candidate."""

    exit_code = 1


class OverrideNeeded(UserError):
    """The approval would pass over a failed gate or missing evidence, and needs `force`."""


class StorageError(UserError):
    """The database could not be read or written."""

    exit_code = 1
