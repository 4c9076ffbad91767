import csv
import gzip
import io
import json
import textwrap

import pyarrow as pa
import pytest
from pyarrow import parquet

from rubricsmith.domain.gate_settings import Gates
from rubricsmith.errors import UserError
from rubricsmith.gates.screen.screener import Screener
from tests.checks.subjects import make_subject
from tests.factories import make_workspace, words

LONG = (
    'Zoë sells pears at the "Old Market" for three euros a kilo, and plums for five.\nOn Monday she sold twice as many '
    "kilos of pears as of plums and took 110 euros in all. How many kilos of plums did she sell?"
)
SHORT = "Who painted the Night Watch?"
KOREAN = "철수는 사과를 다섯 개 가지고 있었는데 동생에게 두 개를 주었습니다. 남은 사과는 몇 개입니까?"
ROWS = [{"id": number, "question": text} for number, text in enumerate([words(1, 30), LONG, SHORT, KOREAN])]
LINES = "".join(json.dumps(row) + "\n" for row in ROWS)


def table(delimiter):
    csv.writer(out := io.StringIO(), delimiter=delimiter).writerows(row.values() for row in ROWS)
    return out.getvalue().encode("utf-8-sig")


def as_parquet():
    parquet.write_table(pa.Table.from_pylist(ROWS), out := io.BytesIO())
    return out.getvalue()


FILES = {
    "seen.txt": "\r\n\r\n".join(textwrap.fill(row["question"], 50) for row in ROWS).encode(),
    "seen.jsonl": LINES.encode("utf-8-sig"),
    "seen.jsonl.gz": gzip.compress(LINES.encode()),
    "lines.json": LINES.encode(),
    "nested.json": json.dumps({"splits": {"test": ROWS}}, indent=2).encode(),
    "seen.csv": table(","),
    "semicolons.CSV": table(";"),
    "seen.tsv": table("\t"),
    "seen.parquet": as_parquet(),
}


@pytest.fixture
def overlap(tmp_path):
    (tmp_path / "seen").mkdir()
    with make_workspace(tmp_path, '[screening]\ncontamination = ["seen/**/*"]') as workspace:

        def screen(**changes):
            findings = (
                Screener(workspace.config, workspace.root, workspace.database)
                .screen(make_subject(**changes), Gates())
                .findings
            )
            return [finding for finding in findings if finding.check == "contamination"]

        yield screen


@pytest.mark.parametrize("name", FILES)
def test_every_kind_of_file_gives_the_same_result(tmp_path, overlap, name):
    (tmp_path / "seen" / name).write_bytes(FILES[name])
    for text in (LONG.replace("Monday", "Friday").upper(), SHORT, KOREAN):
        (finding,) = overlap(input=text)
        assert (finding.severity, finding.field) == ("error", "input")
        assert name in finding.message
        assert finding.quote in text
    assert overlap(input="Who painted the ceiling of the chapel, and how many kilos of paint did it take?") == []


def test_a_known_passage_in_a_longer_input_or_in_the_reference_only_warns(tmp_path, overlap):
    (tmp_path / "seen" / "seen.jsonl").write_text(LINES)
    found = overlap(input=f"{words(2, 60)} {LONG}", reference_answer=LONG)
    assert [(f.field, f.severity) for f in found] == [("input", "warning"), ("reference_answer", "warning")]


@pytest.mark.parametrize(
    ("name", "data", "problem"),
    [
        ("../elsewhere.txt", b"text", "no file matches"),
        ("cut.jsonl", LINES.encode()[:-9], "line 4 is not valid JSON"),
        ("wide.txt", LONG.encode("utf-16"), "not UTF-8"),
        ("bare.txt", SHORT.encode("utf-16-le"), "NUL bytes"),
        ("fake.parquet", b"text", "cannot be read"),
        ("fake.txt.gz", b"text", "cannot be read"),
    ],
)
def test_a_file_that_cannot_be_read_stops_the_screen(tmp_path, overlap, name, data, problem):
    (tmp_path / "seen" / name).write_bytes(data)
    with pytest.raises(UserError, match=problem):
        overlap()
