"""Where the public data sets are. They are read in place and never copied into the project."""

import os
from pathlib import Path

SHARED = Path(os.environ.get("RUBRICSMITH_DATA") or Path(__file__).resolve().parents[2] / "shared" / "data")
