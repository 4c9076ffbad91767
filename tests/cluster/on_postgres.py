"""A pytest plugin, `-p tests.cluster.on_postgres`: every test, and every process that one starts, uses PostgreSQL."""

import os

import pytest

from tests.cluster.postgres_server import postgres_server
from tests.cluster.redirect import SERVER_VARIABLE, redirect
from tests.simulated import commands

_NOT_ON_POSTGRES = {
    "test_a_migration_that_fails_changes_nothing": "it reads the SQLite file; test_postgres.py has its counterpart",
    "test_a_full_disk_stops_the_spending_and_the_run_resumes": "it fills the disk by limiting the SQLite file's pages",
    "test_a_database_that_was_cut_short_is_not_taken_for_a_new_one": "it damages the SQLite file",
    "test_invalid_content_that_is_stored_already_can_be_read_and_repaired": "it writes to the SQLite file",
    "test_the_write_ahead_log_is_not_used_on_a_network_file_system": "the log is SQLite's",
    "test_help_imports_nothing_heavy": "this plugin imports the store into every process",
}


def pytest_collection_modifyitems(items):
    for item in items:
        if reason := _NOT_ON_POSTGRES.get(item.originalname):
            item.add_marker(pytest.mark.skip(reason=reason))


@pytest.fixture(scope="session", autouse=True)
def _databases_on_postgres(tmp_path_factory, pytestconfig):
    folder = tmp_path_factory.mktemp("site")
    (folder / "sitecustomize.py").write_text("from tests.cluster.redirect import redirect\nredirect()\n")
    with postgres_server("fsync=off", "max_connections=400") as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv(SERVER_VARIABLE, server.url())
        patch.setenv(
            "PYTHONPATH",
            os.pathsep.join([str(folder), str(pytestconfig.rootpath), *filter(None, [os.getenv("PYTHONPATH")])]),
        )
        patch.setattr(commands, "PASSED_ON", (*commands.PASSED_ON, SERVER_VARIABLE, "PGPASSWORD"))
        redirect()
        yield
