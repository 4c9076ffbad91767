import logging
import traceback

import pytest

from rubricsmith.config.models import ModelConfig
from rubricsmith.errors import UserError
from rubricsmith.models.failures import CallFailed, ModelUnusable
from rubricsmith.models.providers.credentials import find_credentials
from tests.loopback import Fault
from tests.models.asking import ask

KEY = "made-up-key-0123456789"


@pytest.mark.parametrize("provider", ["openai", "anthropic", "compatible", "vllm"])
async def test_vendor_variables_never_reach_another_address(server, connect, monkeypatch, provider):
    for name in ("API_KEY", "ADMIN_KEY", "AUTH_TOKEN", "ORG_ID", "PROJECT_ID", "CUSTOM_HEADERS"):
        for vendor in ("OPENAI", "ANTHROPIC"):
            monkeypatch.setenv(f"{vendor}_{name}", f"X-Secret: {KEY}")
    async with connect(server.model(provider=provider)) as gateway:
        await gateway.complete("m", ask())
    assert KEY not in str(list(server.calls[0].headers.items()))


@pytest.mark.parametrize("base_url", [None, "https://api.openai.com/v1/"])
def test_the_vendor_gets_its_own_variable(monkeypatch, base_url):
    model = ModelConfig(provider="openai", model="any", base_url=base_url)
    with pytest.raises(ModelUnusable, match="OPENAI_API_KEY is not set"):
        find_credentials("m", model)
    monkeypatch.setenv("OPENAI_API_KEY", f" {KEY}\n")
    assert find_credentials("m", model).value == KEY


@pytest.mark.parametrize("provider", ["compatible", "anthropic"])
async def test_an_echoed_key_is_in_no_reply_row_notice_log_or_error(
    server, connect, monkeypatch, tmp_path, caplog, provider
):
    monkeypatch.setenv("TEST_KEY", KEY)
    caplog.set_level(logging.DEBUG)
    server.api_key, server.responder = KEY, lambda call: f"Your key is {KEY}."
    seen = []
    table = server.model(provider=provider, api_key_env="TEST_KEY", retries=1)
    async with connect(table, on_status=seen.append) as gateway:
        assert (await gateway.complete("m", ask())).text == "Your key is [key]."
        server.script.extend([Fault("server_error"), Fault("server_error"), Fault("bad_key")])
        for failure in (CallFailed, ModelUnusable):
            with pytest.raises(failure) as raised:
                await gateway.complete("m", ask("Again"))
            seen += traceback.format_exception(raised.value)
    assert "[key]" in seen[0]
    assert KEY not in "".join(seen) + caplog.text
    assert not any(KEY.encode() in file.read_bytes() for file in tmp_path.glob("ledger.db*"))


@pytest.mark.parametrize("provider", ["compatible", "anthropic"])
async def test_preflight_names_each_problem_and_pays_for_nothing(server, connect, monkeypatch, provider):
    monkeypatch.setenv("GOOD", KEY)
    monkeypatch.setenv("BAD", "something-else")
    server.api_key, server.models = KEY, ["org/small"]
    problems = {
        "unset": ({"api_key_env": "UNSET"}, "export UNSET="),
        "none": ({"api_key_env": None}, "api_key_env"),
        "bad": ({"api_key_env": "BAD"}, "refused the key in BAD"),
        "misspelt": ({"model": "org/smal"}, "Did you mean 'org/small'"),
    }
    good = server.model("org/small", provider, api_key_env="GOOD")
    async with connect(good, {name: good | change for name, (change, _) in problems.items()}) as gateway:
        await gateway.preflight(["m"])
        for name, (_, advice) in problems.items():
            with pytest.raises(ModelUnusable, match=advice):
                await gateway.preflight(["m", name])
        with pytest.raises(UserError, match="No model is named 'absent'"):
            await gateway.complete("absent", ask())
        server.__exit__()
        with pytest.raises(ModelUnusable, match="cannot be reached"):
            await gateway.preflight(["m"])
    assert server.calls == []


async def test_preflight_notices_an_address_without_v1(server, connect):
    server.models = ["test-model"]
    async with connect(server.model() | {"base_url": server.root_url}) as gateway:
        with pytest.raises(ModelUnusable, match=f"{server.url}"):
            await gateway.preflight(["m"])
