"""Small files that are costly to read. Each must get a result or a refusal within 5 s and 500 MB."""

import csv
import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import openpyxl

from tests.factories import make_instance, make_workspace
from tests.releases.helpers import rows_of

ROW = {name: str(value) for name, value in rows_of([make_instance(0)])[0].items()} | {"checklist": ""}


def workbook(path, more_rows):
    book = openpyxl.Workbook()
    book.active.append(list(ROW))
    book.active.append(list(ROW.values()))
    book.save(plain := path.with_name("plain.xlsx"))
    with zipfile.ZipFile(plain) as old, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"</sheetData>", more_rows + b"</sheetData>"))
    return path


def files(folder):
    yield "an ordinary workbook (baseline)", workbook(folder / "a.xlsx", b"")
    yield "10 million empty cells", workbook(folder / "b.xlsx", (b"<row>" + b"<c/>" * 10_000 + b"</row>") * 1000)
    far = b"".join(b'<row r="%d"><c r="XFD%d"/></row>' % (number, number) for number in range(3, 3003))
    yield "3,000 empty rows that reach column XFD", workbook(folder / "c.xlsx", far)
    with (folder / "d.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([ROW, (ROW | {"checklist": "[" + "''," * 1_600_000 + "]"}).values()])
    yield "a 4.8 MB Python list in a cell", folder / "d.csv"


def main():
    missed = False
    with tempfile.TemporaryDirectory() as folder, make_workspace(Path(folder) / "bench") as workspace:
        for name, path in files(Path(folder)):
            program = "from rubricsmith_tui.cli.app import main; main()"
            process = subprocess.Popen([sys.executable, "-c", program, "import", str(path)], cwd=workspace.root)
            _, status, usage = os.wait4(process.pid, 0)
            seconds = usage.ru_utime + usage.ru_stime
            megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
            code = os.waitstatus_to_exitcode(status)
            print(f"{name}: exit code {code}, {seconds:.1f} s of CPU, {megabytes:.0f} MB", flush=True)
            missed |= code not in (0, 2) or seconds > 5 or megabytes > 500
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
