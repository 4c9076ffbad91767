"""Parquet files, read in batches."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rubricsmith.errors import UserError
from rubricsmith.files.opening import check_size, reading

_BATCH = 500


def read_parquet(path: Path) -> Iterator[dict[str, Any]]:
    import pyarrow
    from pyarrow.parquet import ParquetFile

    with reading(path), path.open("rb") as file:
        try:
            table = ParquetFile(file, pre_buffer=False, buffer_size=1 << 20)
            check_size(path, sum(table.metadata.row_group(n).total_byte_size for n in range(table.num_row_groups)))
            unpacked = 0
            for batch in table.iter_batches(_BATCH):
                # The metadata counts a repeated value once.
                check_size(path, unpacked := unpacked + batch.nbytes)
                yield from batch.to_pylist()
        except (pyarrow.ArrowException, OSError) as error:
            raise UserError(f"{path} is damaged or not a Parquet file.", hint="Get a fresh copy of it.") from error
