"""A throwaway PostgreSQL server on loopback, with a password."""

import itertools
import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

# PostgreSQL refuses to run as root, which a container often is.
_ACCOUNT = {"user": "nobody", "extra_groups": []} if hasattr(os, "geteuid") and os.geteuid() == 0 else {}
_SECONDS_TO_START = 60


class PostgresServer:
    def __init__(self, port):
        self.port, self._numbers = port, itertools.count()

    def url(self, database="postgres", user="lab"):
        return f"postgresql://{user}@127.0.0.1:{self.port}/{database}"

    def new_database(self, options=""):
        name = f"bench{next(self._numbers)}"
        sql(self.url(), f"CREATE DATABASE {name} {options}")
        return self.url(name)


def sql(url, statement):
    """Runs a statement, and returns its rows if it has any."""
    import psycopg

    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else None


@contextmanager
def postgres_server(*settings):
    """`settings` are `name=value`. While it runs, PGPASSWORD holds the password and no other PG variable is set."""
    programs, password = _programs(), secrets.token_hex(12)
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PG")}
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, environment, clear=True):
        os.environ["PGPASSWORD"] = password
        Path(folder, "password").write_text(password)
        if _ACCOUNT:
            for path in (folder, Path(folder, "password")):
                shutil.chown(path, _ACCOUNT["user"])
        create = "--pgdata data --username lab --pwfile password --auth scram-sha-256 -E UTF8 --locale C --no-sync"
        subprocess.run(
            [programs / "initdb", *create.split()], cwd=folder, check=True, stdout=subprocess.DEVNULL, **_ACCOUNT
        )
        with socket.create_server(("127.0.0.1", 0)) as probe:
            server = PostgresServer(probe.getsockname()[1])
        settings = (f"port={server.port}", "listen_addresses=127.0.0.1", "unix_socket_directories=", *settings)
        command = [programs / "postgres", "-D", "data", *(f"--{setting}" for setting in settings)]
        log = Path(folder, "log")
        with log.open("w") as output, subprocess.Popen(command, cwd=folder, stderr=output, **_ACCOUNT) as process:
            try:
                _until_ready(programs, server, process, log)
                yield server
            finally:
                process.send_signal(signal.SIGQUIT)


def _programs():
    """Debian keeps the server's programs off the PATH."""
    debian = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True)
    if found := shutil.which("initdb", path=os.pathsep.join([os.environ["PATH"], *debian])):
        return Path(found).resolve().parent
    raise RuntimeError("There is no initdb. Install `postgresql` from your system's packages or from conda-forge.")


def _until_ready(programs, server, process, log):
    deadline = time.monotonic() + _SECONDS_TO_START
    while subprocess.run([programs / "pg_isready", "--quiet", "--dbname", server.url()]).returncode:
        if process.poll() is not None or time.monotonic() > deadline:
            raise RuntimeError(f"PostgreSQL did not start:\n{log.read_text()}")
        time.sleep(0.1)
