"""The files that a new workspace starts from."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from rubricsmith.domain.folders import CONFIG_FILE
from rubricsmith.domain.records import suggest
from rubricsmith.errors import UserError

Preset = Literal["embedded", "openai", "anthropic", "mixed", "vllm"]
PRESETS: tuple[Preset, ...] = get_args(Preset)

_FILES = Path(__file__).parent / "preset_files"


@dataclass(frozen=True)
class LocalServer:
    """A preset for the models that a running server has."""

    provider: Literal["compatible", "vllm"]
    url: str
    models: tuple[str, ...]
    """Weakest first."""
    small: tuple[str, ...] = ()


def preset_config(preset: str | LocalServer, benchmark_name: str) -> str:
    if isinstance(preset, LocalServer):
        return f"[benchmark]\nname = {_toml(benchmark_name)}\n\n{_server_config(preset)}"
    if preset not in PRESETS:
        raise UserError(f"There is no preset {preset!r}.", hint=suggest(preset, PRESETS))
    return (_FILES / f"{preset}.toml").read_text(encoding="utf-8").replace("{name}", _toml(benchmark_name), 1)


def _server_config(server: LocalServer) -> str:
    models = {
        re.sub(r"[^a-z0-9]+", "-", model.rpartition("/")[2].lower()).strip("-") or "local": model
        for model in server.models
    }
    tables = [
        f'[models.{name}]\nprovider = "{server.provider}"\nmodel = {_toml(model)}\nbase_url = {_toml(server.url)}\n'
        "price = { input = 0, output = 0 }\n"
        + "concurrency = 2\ntimeout = 600\n" * (server.provider == "compatible")
        + 'judge_style = "checklist"  # too small to score from 1 to 5\n' * (model in server.small)
        for name, model in models.items()
    ]
    names = list(models)
    # A second capable model can confirm what the critic finds.
    critic = names[-2] if len(names) > 1 and models[names[-2]] not in server.small else names[-1]
    roles = {"drafters": names[-1:], "critics": [critic], "judges": names[-1:], "panel": names}
    return (
        "\n".join([*tables, "[roles]", *(f"{role} = {_toml(own)}" for role, own in roles.items())])
        + "  # weakest first\n"
    )


def _toml(value: str | list[str]) -> str:
    # A JSON string is a TOML string, but for the one control character that JSON leaves as it is.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


STARTER_TASK = "starter/short_message"


def write_workspace(root: Path, preset: Preset | LocalServer) -> None:
    if (root / CONFIG_FILE).exists():
        raise UserError(f"{root} is already a workspace.", hint=f"Edit its {CONFIG_FILE}, or choose another folder.")
    config = preset_config(preset, root.name or "benchmark")
    (root / "tasks").mkdir(parents=True, exist_ok=True)
    with (root / ".gitignore").open("a", encoding="utf-8") as ignored:
        ignored.write(("\n" if ignored.tell() else "") + ".rubricsmith/\n")
    (root / CONFIG_FILE).write_text(config, encoding="utf-8")
