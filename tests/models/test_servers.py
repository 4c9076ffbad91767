"""The habits of particular vendors, gateways and servers."""

import tomllib

import pytest

from rubricsmith.config.presets import preset_config
from rubricsmith.models.failures import ModelUnusable, PromptTooLong
from rubricsmith.models.providers import clouds
from tests.loopback import Answer, Fault
from tests.models.asking import ask, ask_many

HOSTED = [m for preset in ("openai", "anthropic") for m in tomllib.loads(preset_config(preset, "x"))["models"].values()]


@pytest.mark.parametrize("table", HOSTED, ids=lambda table: table["model"])
async def test_every_hosted_preset_model_takes_an_effort_of_none(server, connect, table):
    async with connect(server.model(**table | {"reasoning_effort": "none"})) as gateway:
        assert (await gateway.complete("m", ask(temperature=0))).text == "OK"
    [call] = server.calls
    assert (call.max_tokens > 50) == (table["model"] in ("gpt-6.2-sol", "claude-opus-5-5"))


async def test_openai_is_asked_through_responses_and_keeps_nothing(server, connect):
    server.responder = lambda call: Answer("Yes", probabilities={"Yes": 0.6, "No": 0.2})
    async with connect(server.model("gpt-4.1", "openai")) as gateway:
        reply = await gateway.complete("m", ask(max_tokens=8, choices=("Yes", "No")))
    assert reply.probabilities == pytest.approx({"Yes": 0.75, "No": 0.25})
    assert (server.calls[0].endpoint, server.calls[0].body["store"]) == ("responses", False)


async def test_a_proxy_without_responses_is_asked_through_chat_completions(server, connect):
    server.endpoints.remove("responses")
    async with connect(server.model("gpt-6.2-sol", "openai")) as gateway:
        assert [reply.text for reply in await ask_many(gateway, 3)] == ["OK"] * 3


async def test_a_reasoning_model_behind_a_gateway_gets_the_fields_that_it_takes(server, connect):
    notices = []
    async with connect(server.model("gpt-6.2-sol"), on_status=notices.append) as gateway:
        assert (await gateway.complete("m", ask(temperature=0, choices=("OK", "No"), stop=("x",)))).text == "OK"
    assert server.calls[0].body["max_completion_tokens"] == 50
    assert "m: the model does not take temperature, so it is left out" in notices


@pytest.mark.parametrize("provider", ["compatible", "openai"])
async def test_a_name_that_is_served_but_not_listed_is_accepted(server, connect, provider):
    server.models, server.unlisted = ["base-model"], ["our-deployment"]
    async with connect(server.model("our-deployment", provider)) as gateway:
        await gateway.preflight(["m"])
    assert server.calls == []


@pytest.mark.parametrize("status", [400, 422, 429])
async def test_a_gateways_spent_budget_stops_the_run(server, connect, status):
    server.script.append(Fault("gateway_budget", status=status))
    async with connect(server.model()) as gateway:
        with pytest.raises(ModelUnusable, match="quota"):
            await gateway.complete("m", ask())


@pytest.mark.parametrize(
    ("fingerprint", "text"), [("fp_ollama", "字" * 3000), (None, "word " * 5000)], ids=["ollama", "other"]
)
async def test_a_prompt_that_the_server_silently_cut_is_too_long(server, connect, fingerprint, text):
    def cut(call, body):
        kept = min(body["usage"]["prompt_tokens"], 2050)
        return body | {"system_fingerprint": fingerprint, "usage": {"prompt_tokens": kept, "completion_tokens": 1}}

    server.rewrite = cut
    async with connect(server.model()) as gateway:
        assert (await gateway.complete("m", ask(text[:1500]))).text == "OK"
        with pytest.raises(PromptTooLong, match="OLLAMA_CONTEXT_LENGTH"):
            await gateway.complete("m", ask(text))


async def test_vllm_is_left_no_sampling_to_take_from_the_models_own_config(server, connect):
    async with connect(server.model(provider="vllm")) as gateway:
        await gateway.complete("m", ask(temperature=0.5))
    sent = [server.calls[0].body[name] for name in ("temperature", "top_p", "top_k", "min_p", "repetition_penalty")]
    assert sent == [0.5, 1, -1, 0, 1]


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
@pytest.mark.parametrize("secret_header", ["X-Gateway-Token", "authorization"])
async def test_headers_are_sent_and_secret_ones_are_hidden(server, connect, monkeypatch, provider, secret_header):
    monkeypatch.setenv("TOKEN", "Bearer made-up-token-0123")
    server.responder = lambda call: f"{call.headers['X-Team']} {call.headers.getall(secret_header)}"
    table = server.model(provider=provider, headers={"X-Team": "evals"}, headers_env={secret_header: "TOKEN"})
    async with connect(table) as gateway:
        assert (await gateway.complete("m", ask())).text == "evals ['Bearer [key]']"


@pytest.mark.parametrize("table", [{"provider": "bedrock"}, {"provider": "vertex", "project": "p"}], ids=str)
def test_a_cloud_without_a_key_or_its_extra_names_both(connect, monkeypatch, table):
    monkeypatch.setattr(clouds, "find_spec", lambda name: None)
    with pytest.raises(ModelUnusable, match=rf"no api_key_env.*anthropic\[{table['provider']}\]"):
        connect(table | {"model": "any", "region": "eu"})._backends["m"]
