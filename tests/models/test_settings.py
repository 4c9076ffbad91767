import tomllib
from typing import get_args

import pytest
from pydantic import ValidationError

from rubricsmith.config.models import ModelConfig
from rubricsmith.config.presets import PRESETS, preset_config
from rubricsmith.config.settings import Config
from rubricsmith.domain.records import explain
from rubricsmith.models.prices import tariff_for


@pytest.mark.parametrize("preset", PRESETS)
def test_a_preset_is_a_config_with_every_role_known_prices_and_a_budget_if_paid(preset):
    from anthropic.types import Model
    from openai.types import ChatModel

    name = 'my "bench" \\ {name} 한국어 😀'
    config = Config.model_validate(tomllib.loads(preset_config(preset, name)))
    assert config.benchmark.name == name
    assert all(config.role(role) for role in ("drafters", "critics", "panel", "judges"))
    current = {"openai": get_args(ChatModel), "anthropic": get_args(get_args(Model)[0])}
    for model in config.models.values():
        assert model.runs_here or model.model in current[model.provider]
        assert tariff_for(model).free == model.runs_here == (config.budget.run_usd is None)


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        ({"provider": "compatible"}, "needs a base_url"),
        ({"base_url": "localhost:8000/v1"}, "starts with http"),
        ({"base_url": "http://me:secret@host/v1"}, "no password"),
        ({"api_key_env": "sk-secret-123"}, "never the key itself"),
        ({"api_key_env": "hf_secretAbCdEfGhIjKlMnOpQrStUvWx12"}, "never the key itself"),
        ({"extra": {"n": 4}}, "sets 'n' itself"),
        ({"omit": ["max_tokens"]}, "sets 'max_tokens' itself"),
        ({"headers": {"Authorization": "Bearer secret"}}, "headers_env"),
        ({"headers_env": {"X-Token": "Bearer secret"}}, "never the key itself"),
        ({"provider": "python"}, "module:function"),
        ({"provider": "bedrock"}, "need a region"),
        ({"provider": "bedrock", "region": "eu-west-1", "base_url": "https://proxy.example"}, "needs api_key_env"),
        ({"quantization": "Q4K"}, "for embedded models"),
        ({"serve_args": ["--x"]}, "without a base_url"),
        ({"provider": "anthropic", "base_model": True}, "completions endpoint"),
        ({"price": {"input": float("inf"), "output": 1}}, "finite"),
    ],
)
def test_a_setting_that_cannot_work_is_refused_without_quoting_a_secret(settings, problem):
    with pytest.raises(ValidationError) as raised:
        ModelConfig(**{"provider": "openai", "model": "any"} | settings)
    assert problem in explain(raised.value)
    assert "secret" not in explain(raised.value)


def test_identity_holds_what_decides_the_reply_and_nothing_else():
    table = {"provider": "compatible", "model": "m", "base_url": "http://localhost:1/v1/"}
    identity = ModelConfig(**table).identity()
    assert identity == {"provider": "compatible", "model": "m", "base_url": ["http://127.0.0.1:1/v1"]}
    running = {"api_key_env": "KEY", "concurrency": 2, "timeout": 1, "price": {"input": 1, "output": 1}}
    assert ModelConfig(**table, **running).identity() == identity
    for change in [{"base_url": "http://localhost:2/v1"}, {"base_model": True}, {"omit": ["stop"]}]:
        assert ModelConfig(**table | change).identity() != identity
    for provider, change in [("embedded", {"quantization": "Q4K"}), ("vllm", {"serve_args": ["--dtype", "half"]})]:
        local = {"provider": provider, "model": "org/m"}
        assert ModelConfig(**local | change).identity() != ModelConfig(**local).identity()
