"""The default theme, the user's choice of another, and ANSI colours that match."""

from contextlib import suppress
from pathlib import Path

from platformdirs import user_config_path
from rich.terminal_theme import TerminalTheme
from textual.color import Color
from textual.theme import Theme

FORGE = Theme(
    name="forge",
    primary="#7fb0f5",
    secondary="#6fcfc9",
    accent="#f2a35e",
    success="#8fd18a",
    warning="#ecc668",
    error="#f27983",
    foreground="#dde1ea",
    background="#14171e",
    surface="#1b1f29",
    panel="#262c3a",
)


def remembered_theme() -> str:
    try:
        return _choice_file().read_text(encoding="utf-8", errors="replace").strip()
    except OSError:
        return FORGE.name


def remember_theme(name: str) -> None:
    # A read-only home is no reason to interrupt a review.
    with suppress(OSError):
        _choice_file().parent.mkdir(parents=True, exist_ok=True)
        _choice_file().write_text(name, encoding="utf-8")


def ansi_colours(theme: Theme) -> TerminalTheme:
    """The views name ANSI colours, as they are printed by commands too; here those names get the theme's values."""
    variables = theme.to_color_system().generate()
    background, foreground = (Color.parse(variables[name]) for name in ("background", "foreground"))
    roles = ("error", "success", "warning", "primary", "accent", "secondary")
    colours = [Color.parse(variables[role if theme is FORGE else f"text-{role}"]) for role in roles]
    normal = [background.blend(foreground, 0.5), *colours, foreground]
    return TerminalTheme(background.rgb, foreground.rgb, [colour.rgb for colour in normal])


def _choice_file() -> Path:
    return user_config_path("rubricsmith") / "theme"
