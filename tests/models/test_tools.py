import pytest

from rubricsmith.domain.messages import Message, Tool, ToolCall
from rubricsmith.models.failures import ModelUnusable
from tests.loopback import Answer, Fault
from tests.models.asking import ask

HYPOT = Tool("math.hypot", "The length of a vector.", {"type": "object", "properties": {"x": {"type": "number"}}})


@pytest.mark.parametrize(
    ("provider", "model", "batch"),
    [
        *[("openai", "gpt-6.2-sol", batch) for batch in (False, True)],
        *[("anthropic", "claude-sonnet-5-5", batch) for batch in (False, True)],
        ("compatible", "any", False),
        ("vllm", "any", False),
    ],
)
async def test_calls_come_back_under_their_own_names_and_results_go_in(server, connect, provider, model, batch):
    def respond(call):
        return " ".join(call.tool_results) or Answer("", tool_calls=[(call.tools[0], {"x": x}) for x in (3, 4)])

    server.responder = respond
    async with connect(server.model(model, provider), batch=batch) as gateway:
        reply = await gateway.complete("m", ask(tools=(HYPOT,)))
        assert reply.tool_calls == (ToolCall("math.hypot", {"x": 3}), ToolCall("math.hypot", {"x": 4}))
        assert await gateway.complete("m", ask(tools=(HYPOT,))) == reply
        called = Message("assistant", "", tool_calls=reply.tool_calls)
        later = [Message("user", "Hello?"), called, Message("tool", "3.0"), Message("tool", "4.0")]
        assert (await gateway.complete("m", ask(later, tools=(HYPOT,)))).text == "3.0 4.0"
    assert len(server.calls) == 2


@pytest.mark.parametrize("provider", ["openai", "compatible"])
async def test_arguments_that_are_not_json_are_kept_as_written(server, connect, provider):
    server.responder = lambda call: Answer("", tool_calls=[("clock", '{"zone": ')])
    async with connect(server.model(provider=provider)) as gateway:
        reply = await gateway.complete("m", ask(tools=(Tool("clock"),)))
    assert reply.tool_calls == (ToolCall("clock", '{"zone": '),)


async def test_a_model_without_tools_says_so_before_the_run(server, connect, tmp_path):
    for name, template in {
        "bare": "Use no tools. {{ messages }}",
        "able": "{% if tools %}{{ tools }}{% endif %}",
    }.items():
        (tmp_path / name).mkdir()
        for file in ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"):
            (tmp_path / name / file).write_text("{}")
        (tmp_path / name / "chat_template.jinja").write_text(template)
    able = {"provider": "embedded", "model": str(tmp_path / "able")}
    server.responder = lambda call: Fault("no_tools") if call.model == "plain" else "OK"
    lacking = {
        "base model": server.model(base_model=True),
        "chat template": able | {"model": str(tmp_path / "bare")},
        "enable-auto-tool-choice": {"provider": "vllm", "model": "any"},
        "does not support tools": server.model("plain"),
    }
    async with connect(server.model(), lacking | {"able": able}) as gateway:
        await gateway.require_tools(["m", "able"])
        for cause in lacking:
            with pytest.raises(ModelUnusable, match=f"cannot be given tools: .*{cause}"):
                await gateway.require_tools([cause])
