import asyncio
import json
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from rubricsmith.models.failures import ModelUnusable
from rubricsmith.models.providers import stop_with_parent
from tests.models.asking import ask, until

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="vLLM does not run on Windows")


@pytest.fixture
def starts(tmp_path, monkeypatch):
    """Puts the stand-in on the PATH as `vllm`, and gives what it has noted."""
    command, notes = tmp_path / "vllm", tmp_path / "starts"
    command.write_text(f'#!/bin/sh\nexec "{sys.executable}" "{Path(__file__).with_name("vllm_stand_in.py")}" "$@"\n')
    command.chmod(0o755)
    notes.touch()
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("STARTS", str(notes))
    return lambda: [json.loads(line) for line in notes.read_text().splitlines()]


def served(model, **settings):
    return {"provider": "vllm", "model": model, **settings}


def running(starts):
    return [start["model"] for start in starts() if psutil.pid_exists(start["pid"])]


async def test_the_server_starts_on_a_private_socket_with_its_arguments_and_stops_on_exit(connect, starts, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "made-up")
    table = served("org/a", serve_args=["--max-model-len", "99"], devices=[2, 3])
    async with connect(table, budget=0) as gateway:
        await gateway.preflight(["m"])
        assert starts() == []
        assert (await gateway.complete("m", ask())).text == "org/a"
        [start] = starts()
        folder = Path(start["uds"]).parent
        assert folder.stat().st_mode & 0o077 == 0
    assert not folder.exists()
    assert [start[name] for name in ("generation_config", "max_model_len", "gpus")] == ["vllm", "99", "2,3"]
    assert "OPENAI_API_KEY" not in start["env"]
    assert (running(starts), gateway.cost_usd) == ([], 0)


async def test_models_on_one_gpu_take_turns_and_each_loads_once(connect, starts):
    async def candidate(gateway, number):
        for step, name in enumerate(["m", "same", "b", "b"]):
            reply = await gateway.complete(name, ask(f"{number} {step}"))
            assert reply.text == gateway.models[name].model
            assert not {"a", "b"} <= set(running(starts))

    others = {"same": served("a", judge_style="checklist"), "b": served("b"), "apart": served("c", devices=[1])}
    async with connect(served("a", concurrency=2), others) as gateway:
        await gateway.complete("apart", ask())
        await asyncio.gather(*(candidate(gateway, number) for number in range(6)))
        assert running(starts) == ["c", "b"]
    assert [start["model"] for start in starts()] == ["c", "a", "b"]


async def test_a_server_that_fails_to_start_or_dies_shows_its_log(connect, starts):
    async with connect(served("too-big"), {"frail": served("frail")}) as gateway:
        for _ in range(2):
            with pytest.raises(ModelUnusable, match="CUDA out of memory"):
                await gateway.complete("m", ask())
        with pytest.raises(ModelUnusable, match="EngineDeadError"):
            await gateway.complete("frail", ask("crash"))
    assert [start["model"] for start in starts()] == ["too-big", "frail"]


async def test_a_restarted_server_keeps_its_replies_unless_its_arguments_change(connect, starts):
    for arguments in ([], [], ["--max-model-len", "99"]):
        async with connect(served("a", serve_args=arguments)) as gateway:
            await gateway.complete("m", ask())
    assert [start["max_model_len"] for start in starts()] == [None, "99"]


async def test_the_server_does_not_outlive_a_killed_parent(starts, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    command = [sys.executable, "-I", stop_with_parent.__file__, "vllm", "serve", "a", "--uds", "socket"]
    code = f"import subprocess as s, time; held = s.Popen({command!r}, stdin=s.PIPE); time.sleep(60)"
    with subprocess.Popen([sys.executable, "-c", code]) as parent:  # noqa: ASYNC220
        await until(starts)
        assert running(starts) == ["a"]
        parent.kill()
    await until(lambda: not running(starts))


async def test_a_missing_command_or_several_workers_are_found_before_any_call(connect, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(sys, "executable", str(tmp_path / "python"))
    for share, advice in [(1, "`vllm` extra"), (2, "Start it yourself")]:
        async with connect(served("a"), share=share) as gateway:
            with pytest.raises(ModelUnusable, match=advice):
                await gateway.preflight(["m"])
