"""Where the folders that ship with the package are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel holds them inside the package; a checkout keeps them beside it.
_ROOT = _PACKAGE if (_PACKAGE / "benchmark_data").is_dir() else _PACKAGE.parent

PROMPTS = _ROOT / ("prompt_files" if _ROOT == _PACKAGE else "prompts")
TASKS = _ROOT / "benchmark_data"
