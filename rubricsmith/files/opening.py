"""Opening the files that users bring, within limits that are checked before anything is parsed."""

import csv
import gzip
import re
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from rubricsmith.errors import UserError

MAX_FILE_BYTES = 4_000_000_000
"""Also after unpacking."""
MAX_RECORD_CHARACTERS = 5_000_000
"""One row, line or instance."""

# Browsers and Word name it after the page, with "files" in the user's language.
_PAGE_RESOURCES = re.compile(
    r"(.+)[-_.](files?|fld|Dateien|fichiers|archivos|arquivos|ficheiros|bestanden|pliki|soubory|filer|dosyalar)"
)

csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARACTERS))


def extension(path: Path) -> str:
    """The extension in lower case, looking past `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def files_in(paths: Sequence[str | Path], extensions: Sequence[str], noun: str) -> dict[Path, str]:
    """The files that are named, and those of these kinds in the folders that are, each with a name to cite."""
    found: dict[Path, str] = {}
    for path in (Path(path).expanduser() for path in paths):
        if not path.is_dir():
            found[path] = path.name
            continue
        inside = {
            file: file.relative_to(path).as_posix()
            for file in sorted(path.rglob("*"))
            if extension(file) in extensions and file.is_file()
            # Hidden files, Office's lock files, and what macOS adds to an archive.
            if not any(part.startswith((".", "~$", "__MACOSX")) for part in file.relative_to(path).parts)
            and not any(_holds_a_pages_resources(path / folder) for folder in file.relative_to(path).parents[:-1])
        }
        if not inside:
            raise UserError(f"{path} holds no {noun}.", hint=f"A {noun}'s name ends in {', '.join(extensions)}.")
        found |= inside
    return {path: name.encode(errors="replace").decode() for path, name in _told_apart(found).items()}


def _holds_a_pages_resources(folder: Path) -> bool:
    """The folder that "Save page as" fills with a page's frames and advertisements."""
    named = _PAGE_RESOURCES.fullmatch(folder.name)
    return bool(named and any(folder.with_name(named[1] + suffix).is_file() for suffix in (".html", ".htm")))


def _told_apart(names: dict[Path, str]) -> dict[Path, str]:
    """Each file once, and with as many of its folders as it takes to give it a name of its own."""
    paths = {path.parent.resolve() / path.name: path for path in names}
    own = {whole: names[path] for whole, path in paths.items()}
    while len(uses := Counter(own.values())) < len(own):
        for whole, name in own.items():
            if uses[name] > 1:
                own[whole] = Path(*whole.parts[-len(Path(name).parts) - 1 :]).as_posix()
    return {paths[whole]: name for whole, name in own.items()}


def check_size(path: Path, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise UserError(f"{path} holds more than {MAX_FILE_BYTES:,} bytes.", hint="Split it into several files.")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turns what can go wrong with any file into a sentence."""
    try:
        check_size(path, path.stat().st_size)
        yield
    except FileNotFoundError as error:
        raise UserError(f"There is no file {path}.", hint="Check the path.") from error
    except UnicodeDecodeError as error:
        raise UserError(f"{path} is not UTF-8 text.", hint='Save it as UTF-8 (in Excel, as "CSV UTF-8").') from error
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise UserError(f"{path} is damaged or not gzipped.", hint="Get a fresh copy of it.") from error
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror or error}.", hint="Check the path.") from error


def open_text(path: Path, *, newline: str | None = None) -> IO[str]:
    if path.suffix.lower() == ".gz":
        return gzip.open(path, "rt", encoding="utf-8-sig", newline=newline)
    return path.open(encoding="utf-8-sig", newline=newline)


def bounded_lines(path: Path, file: IO[str]) -> Iterator[str]:
    """The file's lines, never holding more than one record's worth in memory."""
    total = 0
    for number, line in enumerate(iter(lambda: file.readline(MAX_RECORD_CHARACTERS + 1), ""), 1):
        if len(line) > MAX_RECORD_CHARACTERS:
            raise too_long(f"{path}, line {number}")
        check_size(path, total := total + len(line))
        yield line


def too_long(place: str) -> UserError:
    return UserError(f"{place} is longer than {MAX_RECORD_CHARACTERS:,} characters.", hint="Shorten or remove it.")
