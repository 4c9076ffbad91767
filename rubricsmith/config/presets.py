"""The files that a new workspace starts from."""

import json
from pathlib import Path
from typing import Literal, get_args

from rubricsmith.domain.folders import CONFIG_FILE
from rubricsmith.domain.records import suggest
from rubricsmith.errors import UserError

Preset = Literal["embedded", "openai", "anthropic", "mixed", "vllm"]
PRESETS: tuple[Preset, ...] = get_args(Preset)

_FILES = Path(__file__).parent / "preset_files"


def preset_config(preset: str, benchmark_name: str) -> str:
    if preset not in PRESETS:
        raise UserError(f"There is no preset {preset!r}.", hint=suggest(preset, PRESETS))
    # A JSON string is a TOML string, but for the one control character that JSON leaves as it is.
    name = json.dumps(benchmark_name, ensure_ascii=False).replace("\x7f", "\\u007f")
    return (_FILES / f"{preset}.toml").read_text(encoding="utf-8").replace("{name}", name, 1)


STARTER_TASK = "starter/short_message"


def write_workspace(root: Path, preset: Preset) -> None:
    if (root / CONFIG_FILE).exists():
        raise UserError(f"{root} is already a workspace.", hint=f"Edit its {CONFIG_FILE}, or choose another folder.")
    config = preset_config(preset, root.name or "benchmark")
    (root / "tasks").mkdir(parents=True, exist_ok=True)
    with (root / ".gitignore").open("a", encoding="utf-8") as ignored:
        ignored.write(("\n" if ignored.tell() else "") + ".rubricsmith/\n")
    (root / CONFIG_FILE).write_text(config, encoding="utf-8")
