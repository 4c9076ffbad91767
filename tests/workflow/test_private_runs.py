import json

from rubricsmith.store import runs
from tests.factories import make_instance
from tests.releases.helpers import edit, fill

SCREEN_ONLY = "[gates]\nverify = false\nprobe = false\npanel = false\n"


def test_a_stored_run_neither_keeps_nor_sends_what_became_private(bench, cli, server):
    workspace = bench(SCREEN_ONLY)
    secret = make_instance(0, input="Zanzibar ferries leave at dawn; plan my crossing with two goats.")
    fill(workspace, [secret, make_instance(1, input="Plan a weekend of museums in Lisbon for a wheelchair user.")])
    edit(workspace, secret.id, input="Zanzibar ferries leave at dusk; plan my crossing with three goats.")
    cli("generate", "planning/travel_plan", "-n", 2, "--budget", 0.000001)

    def stored():
        return json.dumps([run.settings for run in workspace.database.read(runs.listing)])

    assert "Zanzibar" in stored()
    fill(workspace, [secret], private=True)
    assert ("Zanzibar" in stored(), "Lisbon" in stored()) == (False, True)
    before = len(server.calls)
    assert cli("resume", "--budget", 5).code == 0
    sent = repr(server.calls[before:])
    assert ("Zanzibar" in sent, "Lisbon" in sent) == (False, True)
