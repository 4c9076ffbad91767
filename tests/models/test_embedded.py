import asyncio
import re
from importlib.util import find_spec

import psutil
import pytest

from rubricsmith.models.failures import ModelUnusable, PromptTooLong
from rubricsmith.models.providers import embedded, engine_process
from tests.models.asking import Grade, ask

TINY = {"provider": "embedded", "model": "HuggingFaceTB/SmolLM2-135M-Instruct", "quantization": "Q8_0"}
needs_mistralrs = pytest.mark.skipif(find_spec("mistralrs") is None, reason="mistralrs has no wheel here")


def helper():
    [process] = [child for child in psutil.Process().children() if "mistral_engine" in child.cmdline()[-1]]
    return process


@needs_mistralrs
@pytest.mark.real_model
@pytest.mark.parametrize("limits", [{"MOST_GROWTH_BYTES": 40e6}, {"LEAST_GROWTH_BYTES": 40e6, "SMALL_MODELS_BYTES": 1}])
async def test_remembered_prompts_do_not_fill_the_memory(connect, monkeypatch, limits):
    monkeypatch.setattr(engine_process, "_footprint", lambda _: 0)
    for name, size in limits.items():
        monkeypatch.setattr(engine_process, name, size)
    sizes = []
    async with connect(TINY) as gateway:
        for number in range(16):
            answer = await gateway.complete("m", ask(f"{number}. What is the capital of France?", 2, temperature=0))
            assert answer.usage.output_tokens
            sizes.append(helper().memory_info().rss)
    # Without restarts, these calls add about 180 MB.
    assert max(sizes) - sizes[0] < 100e6


@needs_mistralrs
@pytest.mark.real_model
async def test_the_real_135m_model_answers_in_every_form(connect, capfd):
    async with connect(TINY, budget=0) as gateway:
        await gateway.preflight(["m"])
        answer = await gateway.complete("m", ask("What is the capital of France?", 12, temperature=0))
        assert "Paris" in answer.text
        assert answer.usage.input_tokens > 10

        verdict = await gateway.complete("m", ask("Is Paris in France? Answer Yes or No.", choices=("Yes", "No")))
        assert sum(verdict.probabilities.values()) == pytest.approx(1)
        assert verdict.probabilities[verdict.text] >= 0.5

        assert re.fullmatch(r"\d{4}", (await gateway.complete("m", ask("Name a year.", pattern=r"[0-9]{4}"))).text)
        for sample in range(4):
            word = await gateway.complete("m", ask("Is Paris in France?", 12, pattern="Zebra|Quark", sample=sample))
            assert word.text in ("Zebra", "Quark")
            assert word.usage.output_tokens <= 6
        Grade.model_validate_json((await gateway.complete("m", ask("Grade it.", temperature=0, schema=Grade))).text)

        stories = [await gateway.complete("m", ask("Tell a story.", 8, temperature=1.5, sample=n)) for n in (0, 1)]
        assert stories[0].text != stories[1].text
        assert stories[0].cut_off

        with pytest.raises(PromptTooLong):
            await gateway.complete("m", ask("word " * 9000))

        # Left to run, this reply would hold the model for many minutes.
        endless = asyncio.create_task(gateway.complete("m", ask("Go on.", 8000, pattern="(la ){5000}")))
        await asyncio.sleep(0.5)
        endless.cancel()
        assert (await asyncio.wait_for(gateway.complete("m", ask("Hello", 2)), 60)).usage.output_tokens

        helper().kill()
        with pytest.raises(ModelUnusable, match="lack of memory"):
            await gateway.complete("m", ask("Still there?"))
    assert capfd.readouterr() == ("", "")


@needs_mistralrs
@pytest.mark.parametrize(
    ("model", "problem"), [("weights", r"has no config\.json"), ("./no/such/folder", "neither a folder nor a model")]
)
async def test_a_folder_that_is_not_a_model_is_named(connect, tmp_path, model, problem):
    (tmp_path / "weights").mkdir()
    async with connect({"provider": "embedded", "model": model}, root=tmp_path) as gateway:
        with pytest.raises(ModelUnusable, match=problem):
            await gateway.preflight(["m"])


async def test_a_machine_without_a_wheel_is_told_what_to_use_instead(connect, monkeypatch):
    monkeypatch.setattr(embedded, "find_spec", lambda name: None)
    async with connect(TINY) as gateway:
        with pytest.raises(ModelUnusable, match="compatible provider"):
            await gateway.preflight(["m"])
