"""The `rubricsmith.toml` files that a new workspace can start from."""

import json
from pathlib import Path
from typing import Literal, get_args

from rubricsmith.errors import UserError
from rubricsmith.records import suggest

Preset = Literal["embedded", "openai", "anthropic", "mixed", "vllm"]
PRESETS: tuple[Preset, ...] = get_args(Preset)

_FILES = Path(__file__).parent / "preset_files"


def preset_config(preset: str, benchmark_name: str) -> str:
    if preset not in PRESETS:
        raise UserError(f"There is no preset {preset!r}.", hint=suggest(preset, PRESETS))
    # A JSON string is a TOML string, but for the one control character that JSON leaves as it is.
    name = json.dumps(benchmark_name, ensure_ascii=False).replace("\x7f", "\\u007f")
    return (_FILES / f"{preset}.toml").read_text(encoding="utf-8").replace("{name}", name, 1)
