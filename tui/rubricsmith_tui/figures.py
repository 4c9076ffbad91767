"""How statuses, money and time are written, wherever they appear."""

from rubricsmith.domain import Status

STATUS_STYLES: dict[Status, str] = {
    "approved": "bold green",
    "ready": "green",
    "flagged": "yellow",
    "filtered": "red",
    "rejected": "red",
    "retired": "dim",
    "incomplete": "magenta",
    "running": "cyan",
}


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 0):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
