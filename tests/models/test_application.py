import asyncio

import pytest

from rubricsmith.domain.messages import Tool, ToolCall
from rubricsmith.models.failures import CallFailed, ModelUnusable
from tests.models.asking import ask

APP = """
import asyncio, os, sys, time

def plain(messages):
    print("Looking it up.")
    match messages[-1]["content"]:
        case "raise": raise KeyError("no such page")
        case "hang": time.sleep(600)
        case "exit": sys.exit(3)
        case "crash": os._exit(1)
        case "nothing": return None
    return " ".join(message["content"] for message in messages)

async def awaited(messages):
    await asyncio.sleep(0.01)
    return {"role": "assistant", "content": plain(messages)}

def agent(messages, tools=()):
    return {"content": None, "tool_calls": [{"function": {"name": tools[0]["function"]["name"], "arguments": "{}"}}]}
"""


@pytest.fixture
def app(tmp_path, connect):
    (tmp_path / "app.py").write_text(APP)
    return lambda function, run=None, **settings: connect(
        {"provider": "python", "model": function, **settings}, root=tmp_path, run=run, budget=0
    )


@pytest.mark.parametrize("function", ["app:plain", "app:awaited"])
@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("raise", r"KeyError: 'no such page' \(.*app.py, line 7"),
        ("hang", "no reply in 1 s"),
        ("exit", "3"),
        ("crash", "ended its process"),
        ("nothing", "returned"),
    ],
)
async def test_a_fault_in_the_application_fails_its_own_call_alone(app, capfd, function, fault, cause):
    async with app(function, timeout=1, system_prompt="Be kind.") as gateway:
        before, failing, after = (asyncio.create_task(gateway.complete("m", ask(t))) for t in ("a", fault, "b"))
        with pytest.raises(CallFailed, match=cause):
            await failing
        assert [(await before).text, (await after).text] == ["Be kind. a", "Be kind. b"]
    assert capfd.readouterr().out == ""


async def test_a_new_run_asks_the_changed_code_and_a_resumed_one_does_not(app, tmp_path):
    texts = []
    for version, run in enumerate(["first", "first", "second"]):
        (tmp_path / "app.py").write_text(f"def answer(messages): return 'version {version}'")
        async with app("app:answer", run) as gateway:
            texts.append((await gateway.complete("m", ask())).text)
    assert texts == ["version 0", "version 0", "version 2"]


@pytest.mark.parametrize(("function", "cause"), [("absent:plain", "No module named"), ("app:absent", "no attribute")])
async def test_a_function_that_cannot_be_loaded_is_found_before_the_run(app, function, cause):
    async with app(function) as gateway:
        with pytest.raises(ModelUnusable, match=cause):
            await gateway.preflight(["m"])


async def test_tools_go_to_a_function_that_takes_them(app):
    async with app("app:agent") as agent, app("app:plain") as plain:
        assert (await agent.complete("m", ask(tools=(Tool("a.b"),)))).tool_calls == (ToolCall("a.b", {}),)
        with pytest.raises(ModelUnusable, match="no `tools` parameter"):
            await plain.require_tools(["m"])
