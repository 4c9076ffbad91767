"""Checks that a run can go to a Ray cluster, and connects to it."""

import asyncio
import importlib.util
import logging
import os
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

from rubricsmith.errors import UserError
from rubricsmith.models.providers.interface import OnStatus
from rubricsmith.store.runs import Run
from rubricsmith.workspace import Workspace
from rubricsmith_agents.worker import Workers

_CONNECT_SECONDS = 5
_WHERE = "Run this on the head node, with `auto` or the HOST:PORT that `ray start --head` printed."
_TOKEN = "Put the cluster's token in ~/.ray/auth_token or in RAY_AUTH_TOKEN."
_RAY_DEFAULTS = {
    # Under `uv run`, Ray would upload the whole current folder, with its private split and any `.env` file.
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    # This is also the number of tries to connect. The default of 20 takes minutes to give up on a stopped cluster.
    "RAY_gcs_server_port_wait_time_s": "1",
}


@asynccontextmanager
async def open_cluster(
    workspace: Workspace, run: Run, address: str, models: list[str], on_status: OnStatus
) -> AsyncIterator[Workers]:
    _require_fit(workspace, models)
    async with _connected(address.strip()):
        from rubricsmith_agents.cluster.pool import open_pool

        async with open_pool(workspace, run, models, on_status) as pool:
            yield pool


def _require_fit(workspace: Workspace, models: list[str]) -> None:
    for name in models:
        if workspace.config.models[name].runs_here:
            raise UserError(
                f"Model {name!r} runs on this machine alone, so Ray workers cannot share it.",
                hint=f"Serve it, as with `vllm serve`, and set provider and base_url under [models.{name}].",
            )
    if not workspace.config.database_url:
        raise UserError(
            "Ray workers share their state through PostgreSQL, and this workspace is on SQLite.",
            hint="Run `rubricsmith database move URL` first.",
        )
    if importlib.util.find_spec("ray") is None:
        raise UserError("--ray needs Ray.", hint="Install rubricsmith with its `ray` extra, here and on every node.")


@asynccontextmanager
async def _connected(address: str) -> AsyncIterator[None]:
    for name, value in _RAY_DEFAULTS.items():
        os.environ.setdefault(name, value)
    import ray

    if ray.is_initialized():  # The caller's own connection, which is theirs to close.
        yield
        return
    if address != "auto":
        await asyncio.to_thread(_require_listener, address)
    try:
        _join(address)
        yield
    finally:
        ray.shutdown()


def _join(address: str) -> None:
    import ray

    try:
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (ConnectionError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
        cause = str(error).strip().partition("\n")[0].partition(". ")[0].rstrip(".")
        hint = _TOKEN if isinstance(error, ray.exceptions.AuthenticationError) else _WHERE
        raise UserError(f"The Ray cluster at {address} cannot be joined: {cause}.", hint=hint) from error


def _require_listener(address: str) -> None:
    """Ray itself would take long to say so, in pages of log."""
    try:
        parts = urlsplit(f"//{address}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if not host or not port or "/" in address:
        raise UserError(f"{address!r} is not the address of a Ray cluster's head.", hint=_WHERE)
    try:
        socket.create_connection((host, port), _CONNECT_SECONDS).close()
    except (OSError, UnicodeError) as error:
        raise UserError(f"No Ray cluster answers at {address}.", hint=_WHERE) from error
