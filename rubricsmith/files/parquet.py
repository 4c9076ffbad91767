"""Parquet files, read and written in batches."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from rubricsmith.domain.instances import Rubric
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


def write_parquet(path: Path, rows: Iterable[dict[str, Any]]) -> None:
    """Writes exported rows under one stated schema, which the first rows, with their empty lists, could not imply."""
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter

    text = pa.string()
    schema = pa.schema(
        {
            **dict.fromkeys(("id", "capability", "task"), text),
            "instance_idx": pa.int64(),
            **dict.fromkeys(("system_prompt", "input", "reference_answer"), text),
            "score_rubric": pa.struct(dict.fromkeys(Rubric.model_fields, text)),
            "language": text,
            "checklist": pa.list_(pa.struct({"question": text, "weight": pa.float64()})),
            **dict.fromkeys(("source", "license", "canary"), text),
        }
    )
    remaining = iter(rows)
    with ParquetWriter(path, schema) as writer:
        while batch := list(islice(remaining, 4 * _BATCH)):
            writer.write_table(pa.Table.from_pylist(batch, schema))
