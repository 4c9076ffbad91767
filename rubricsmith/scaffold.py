"""The files of a new workspace."""

from pathlib import Path

from rubricsmith.config import CONFIG_FILE
from rubricsmith.errors import UserError
from rubricsmith.presets import Preset, preset_config

STARTER_TASK = "starter/short_message"


def write_workspace(root: Path, preset: Preset) -> None:
    if (root / CONFIG_FILE).exists():
        raise UserError(f"{root} is already a workspace.", hint=f"Edit its {CONFIG_FILE}, or choose another folder.")
    config = preset_config(preset, root.name or "benchmark")
    (root / "tasks").mkdir(parents=True, exist_ok=True)
    with (root / ".gitignore").open("a", encoding="utf-8") as ignored:
        ignored.write(("\n" if ignored.tell() else "") + ".rubricsmith/\n")
    (root / CONFIG_FILE).write_text(config, encoding="utf-8")
