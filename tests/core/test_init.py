import io
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from rubricsmith import Workspace
from rubricsmith.models import discovery
from rubricsmith_agents import estimate
from rubricsmith_tui.cli import context

OLLAMA = [
    {"name": "qwen3:14b", "size": 9e9, "details": {"family": "qwen3"}},
    {"name": 'odd"name:1b', "size": 1e9, "details": {"family": "llama"}},
    {"name": "all-minilm:latest", "size": 5e7, "details": {"family": "bert"}},
    {"name": "huge:cloud", "size": 300, "remote_host": "https://cloud.invalid"},
]


@pytest.fixture
def served(monkeypatch):
    """What a local server replies, by path."""
    replies = {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(replies.get(self.path, "something else")).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("OLLAMA_HOST", f"0.0.0.0:{server.server_port}")
        monkeypatch.setattr(discovery, "VLLM_URL", f"http://127.0.0.1:{server.server_port}")
        yield replies
        server.shutdown()


@pytest.fixture
def init(cli, tmp_path, monkeypatch, served):
    def run(*options, typed="\n", terminal=True):
        monkeypatch.setattr(context, "interactive", lambda: terminal)
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        result = cli("init", "new", *options, at=tmp_path)
        with Workspace(tmp_path / "new") as workspace:
            assert estimate(workspace, "travel_plan", 1).calls
            return result.err, workspace.config

    return run


@pytest.mark.parametrize(
    ("options", "asked", "provider"),
    [
        ((), {}, "anthropic"),
        ((), {"typed": "embedded\n"}, "embedded"),
        ((), {"terminal": False}, "embedded"),
        (("--preset", "embedded"), {}, "embedded"),
    ],
)
def test_a_key_is_offered_only_in_a_terminal_and_never_shown(init, monkeypatch, options, asked, provider):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "not-a-key")
    said, config = init(*options, **asked)
    assert {model.provider for model in config.models.values()} == {provider}
    assert "not-a-key" not in said


def test_ollamas_own_chat_models_fill_the_roles(init, served):
    served["/api/tags"] = {"models": OLLAMA}
    _, config = init()
    assert [(config.models[name].model, config.models[name].is_small) for name in config.roles.panel] == [
        ('odd"name:1b', True),
        ("qwen3:14b", False),
    ]
    assert {config.models[name].model for name in (*config.roles.drafters, *config.roles.judges)} == {"qwen3:14b"}


def test_a_running_vllm_is_used_where_it_is(init, served):
    served["/v1/models"] = {"data": [{"id": "Qwen/Qwen3-8B", "owned_by": "vllm"}]}
    (model,) = init()[1].models.values()
    assert (model.provider, model.urls) == ("vllm", (f"{discovery.VLLM_URL}/v1",))


def test_with_nothing_found_nothing_is_asked(init):
    said, config = init(typed="")
    assert ("Which" in said, config.models["large"].provider) == (False, "embedded")
