"""Moves a workspace from its SQLite file to PostgreSQL."""

import codecs
import json
import os
from pathlib import Path

from rubricsmith.config.settings import read_config
from rubricsmith.domain.folders import CONFIG_FILE
from rubricsmith.errors import UserError
from rubricsmith.store.copying import moving
from rubricsmith.store.database import Database


def move_to_postgres(root: Path, database: Database, url: str) -> dict[str, int]:
    """Copies every table, sets `database_url`, and returns each table's number of rows. Open the workspace anew."""
    if read_config(root / CONFIG_FILE).database_url:
        raise UserError("This workspace is on PostgreSQL already.", hint="Use pg_dump to change servers.")
    config = (root / CONFIG_FILE).resolve()
    if not (os.access(config, os.W_OK) and os.access(config.parent, os.W_OK)):
        raise UserError(f"{config} cannot be written.", hint="Allow that, since the move adds database_url to it.")
    with moving(database, url) as counts:
        staged = config.with_name(f".{CONFIG_FILE}.moving")
        staged.write_bytes(_with_url(config.read_bytes(), url.strip()))
        staged.chmod(config.stat().st_mode)
        staged.replace(config)
    return counts


def _with_url(config: bytes, url: str) -> bytes:
    """The line comes first, because a key after a table's heading would belong to that table."""
    mark = codecs.BOM_UTF8 if config.startswith(codecs.BOM_UTF8) else b""
    line = f"database_url = {json.dumps(url, ensure_ascii=False)}".encode()
    return mark + line + 2 * (b"\r\n" if b"\r\n" in config else b"\n") + config.removeprefix(mark)
