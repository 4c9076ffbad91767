"""A script: reads a JSON list of paths, and writes a line of JSON for each with its pages as Markdown, or an error."""

import asyncio
import json
import os
import re
import sys
import unicodedata
from pathlib import Path

import xberg

_SECONDS_A_FILE = 300
_IMAGE = re.compile(r"!\[([^\]\n]{0,500})\]\([^)\n]*\)")


async def _pages(path: Path) -> list[str]:
    config = xberg.ExtractionConfig(
        # Its cache would keep a copy of the user's text, and OCR would download models.
        use_cache=False,
        disable_ocr=True,
        output_format="markdown",
        escape_markdown=False,
        pages=xberg.PageConfig(extract_pages=True),
        html_options=xberg.ConversionOptions(extract_metadata=False, skip_images=True),
        extraction_timeout_secs=_SECONDS_A_FILE,
    )
    # As bytes, so that nothing in a name is taken for an address.
    data = await asyncio.to_thread(path.read_bytes)
    if "htm" in path.suffix.lower():
        # It loses the headings of a page whose accents are separate characters, as macOS may write them.
        data = unicodedata.normalize("NFC", data.decode()).encode()
    source = xberg.ExtractInput(kind="bytes", bytes=data, filename=f"document{path.suffix.lower()}")
    (document,) = (await xberg.extract(source, config)).results
    numbered = {page.page_number: page.content for page in document.pages or ()} or {1: document.content}
    return [_IMAGE.sub("", numbered.get(number, "")) for number in range(1, max(numbered) + 1)]


async def _main(paths: list[str]) -> None:
    for path in paths:
        try:
            print(json.dumps({"pages": await _pages(Path(path))}), flush=True)
        except Exception as error:  # xberg's errors share no narrower base.
            print(json.dumps({"error": str(error)}), flush=True)
            break
    # Its threads abort the process if they outlive the interpreter's own shutdown.
    os._exit(0)


if __name__ == "__main__":
    asyncio.run(_main(json.load(sys.stdin)))
