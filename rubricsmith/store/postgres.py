"""What is particular to PostgreSQL: its URL, its sessions, and the lock that makes writes serial."""

from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError

from rubricsmith.errors import StorageError, UserError

CONNECTIONS_PER_PROCESS = 8

_FORM = "Write it as postgresql://USER@HOST/NAME."
_PASSWORD = "Put the password in ~/.pgpass or in PGPASSWORD."
_WRITE_LOCK = 0x72756272  # Any number will do, as long as every process uses the same.
# Neither a machine that vanishes nor a process stopped with Ctrl-Z may keep the write lock from everyone else.
_SESSION = "SET tcp_keepalives_idle = 15; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3"
_BEGIN_WRITING = (
    f"SELECT set_config('idle_in_transaction_session_timeout', '2min', true), pg_advisory_xact_lock({_WRITE_LOCK})"
)
_NO_PRIVILEGE, _TOO_LONG_TO_INDEX = "42501", "54000"


def connect(url: str) -> Engine:
    try:
        engine = create_engine(
            _parse(url).set(drivername="postgresql+psycopg"),
            # Under a stricter default, a write would see the data as it was before it waited for the lock.
            isolation_level="READ COMMITTED",
            pool_size=CONNECTIONS_PER_PROCESS,
            max_overflow=0,
            pool_timeout=600,
            pool_use_lifo=True,
            pool_pre_ping=True,
            connect_args={"connect_timeout": 10, "client_encoding": "utf8"},
        )
    except ImportError as error:
        raise UserError("PostgreSQL needs a driver.", hint="Install rubricsmith with its `postgres` extra.") from error
    event.listen(engine, "connect", _start_session)
    return engine


def begin_writing(connection: Connection) -> None:
    connection.exec_driver_sql(_BEGIN_WRITING)


def diagnose(error: DBAPIError) -> UserError | None:
    """The error with its own next step, if it comes from the server's set-up or from a name that it cannot hold."""
    cause, state = str(error.orig).strip().partition("\n")[0], getattr(error.orig, "sqlstate", None)
    if state == _TOO_LONG_TO_INDEX or "cannot contain NUL" in cause:
        return UserError(
            "PostgreSQL cannot store a name that holds a NUL character or runs to thousands of characters.",
            hint="Check the ids, and the names of models, tasks and reviewers.",
        )
    refusal = cause.rpartition("FATAL:")[2].removeprefix("connection failed:").strip().rstrip(".")
    if state == _NO_PRIVILEGE:
        hint = "Make the user in database_url the owner of the database, or a member of the role that owns it."
    elif error.statement is not None:
        return None
    elif "password" in refusal:
        hint = _PASSWORD
    elif refusal.endswith("does not exist"):
        hint = "Create it, or correct the URL."
    elif "too many" in refusal or "connection slots" in refusal:
        hint = f"Raise max_connections on the server: each process takes up to {CONNECTIONS_PER_PROCESS}."
    else:
        return None
    return StorageError(f"PostgreSQL refused: {refusal}.", hint=hint)


def _parse(url: str) -> URL:
    # No message quotes the URL, which may hold a password.
    try:
        address = make_url(url.strip())
    except (ArgumentError, ValueError):
        raise UserError("database_url is not a URL.", hint=_FORM) from None
    if address.get_backend_name() not in ("postgresql", "postgres"):
        raise UserError("database_url must name PostgreSQL.", hint=_FORM)
    if address.password or any("password" in key for key in address.query):
        raise UserError("database_url must not hold a password, since the workspace goes into git.", hint=_PASSWORD)
    return address


def _start_session(connection: Any, _record: object) -> None:
    if (encoding := connection.info.parameter_status("server_encoding")) != "UTF8":
        connection.close()
        raise UserError(
            f"The PostgreSQL database is encoded in {encoding}, which cannot hold every language.",
            hint="Make one with `createdb --encoding UTF8 --template template0 NAME`.",
        )
    connection.execute(_SESSION)
    connection.commit()
