import socket
import threading

import pytest

from tests.loopback.server import LoopbackServer
from tests.releases.hub_stand_in import TOKEN, Hub


@pytest.fixture
def server():
    with LoopbackServer() as running:
        yield running


@pytest.fixture
def hub(monkeypatch, tmp_path):
    from huggingface_hub import constants

    resolve = socket.getaddrinfo

    def loopback_only(host, *arguments, **options):
        assert host == "127.0.0.1", f"a test tried to reach {host}"
        return resolve(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    with Hub() as server:
        settings = {"ENDPOINT": server.url, "HF_TOKEN_PATH": str(tmp_path / "no-token"), "HF_HUB_OFFLINE": False}
        settings["HUGGINGFACE_CO_URL_TEMPLATE"] = server.url + "/{repo_id}/resolve/{revision}/{filename}"
        for name, value in (settings | {"HF_HUB_DISABLE_XET": True, "HF_HUB_DISABLE_TELEMETRY": True}).items():
            monkeypatch.setattr(constants, name, value)
        monkeypatch.setenv("HF_TOKEN", TOKEN)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
