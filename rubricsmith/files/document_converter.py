"""A script: reads a JSON list of paths, and writes a line of JSON for each with its pages' text, or an error.

A page that is a picture with no text of its own is null.
"""

import asyncio
import email
import email.policy
import io
import json
import math
import os
import re
import sys
import unicodedata
import zipfile
from collections import Counter
from pathlib import Path
from typing import Any

import pypdfium2
import webencodings
import xberg
from lxml import etree, html

_SECONDS_A_FILE = 300
_MAX_XML_BYTES = 200_000_000
_IMAGE = re.compile(r"!\[([^\]\n]{0,500})\]\([^)\n]*\)")
_WEB_PAGE = re.compile(rb"(?i)(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?(<!doctype html|<html|<head|<meta|<body)")
_WEB_ARCHIVE = re.compile(rb"(?im)^content-type: multipart/related")
_CHARSET = re.compile(rb"""(?i)<(?:meta\s[^>]{0,500}charset|\?xml[^>]{0,100}encoding)\s*=\s*["']?([\w-]+)""")
_HEADINGS = "*[self::h1 or self::h2 or self::h3 or self::h4 or self::h5 or self::h6]"
_WORD_PREFIXES = {"w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main"}
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_PASSWORD = ("it has a password", "Save a copy without one")
_SUPERSCRIPTS = dict(zip("0123456789-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻", strict=True))
_RIGHT_TO_LEFT_WORD = re.compile(r"[\u05d0-\u05ea\u0621-\u065f\u066e-\u06d3]{2,}")
_INDIC = re.compile(r"[\u0900-\u0dff]")
# The share of a page's height, at its top and bottom, in which running headers and footers stand.
_MARGIN = 0.085
_LEAST_RUNNING = 3
# A scanner's stamp or a page number is shorter than this.
_LEAST_BESIDE_A_SCAN = 50


class _Refusal(Exception):
    def __init__(self, reason: str, remedy: str = "Get or save a fresh copy") -> None:
        self.reason, self.remedy = reason, remedy


async def _pages(path: Path) -> list[str | None]:
    """By what the file holds, since exports and downloads often have another format's suffix."""
    data, suffix = await asyncio.to_thread(path.read_bytes), path.suffix.lower()
    if not data:
        return [""]
    if suffix == ".pdf":
        pages = _pdf_pages(data)
        text = "".join(filter(None, pages))
        # PDFium takes the gap under an Indic vowel sign for a space, so these scripts are left to xberg.
        if len(_INDIC.findall(text)) <= len(text) / 10:
            return pages
    if data.startswith(_OLD_OFFICE) and "EncryptedPackage".encode("utf-16-le") in data:
        raise _Refusal(*_PASSWORD)
    if data.startswith(b"PK"):
        data = _as_word_shows(data) if suffix in (".doc", ".docx") else data
    elif _WEB_ARCHIVE.search(data[:2000]):
        body: Any = email.message_from_bytes(data, policy=email.policy.default).get_body(("html",))
        if body is None:
            raise _Refusal("it is a web archive with no page in it")
        data, suffix = _tidy_page(body.get_payload(decode=True), body.get_content_charset()), ".html"
    elif "htm" in suffix or _WEB_PAGE.match(data):
        data, suffix = _tidy_page(data), ".html"
    config = xberg.ExtractionConfig(
        # Its cache would keep a copy of the user's text, and OCR would download models.
        use_cache=False,
        disable_ocr=True,
        output_format="markdown",
        escape_markdown=False,
        pages=xberg.PageConfig(extract_pages=True),
        html_options=xberg.ConversionOptions(extract_metadata=False, skip_images=True, sup_symbol="^"),
        extraction_timeout_secs=_SECONDS_A_FILE,
    )
    # As bytes, so that nothing in a name is taken for an address.
    source = xberg.ExtractInput(kind="bytes", bytes=data, filename=f"document{suffix}")
    (document,) = (await xberg.extract(source, config)).results
    numbered = {page.page_number: page.content for page in document.pages or ()} or {1: document.content}
    return [_IMAGE.sub("", numbered.get(n, "")).replace("\xad", "") for n in range(1, max(numbered) + 1)]


def _tidy_page(data: bytes, charset: str | None = None) -> bytes:
    """A web page in UTF-8, without the markup under which xberg loses text or headings."""
    text = _decode_page(data, charset)
    parser = html.HTMLParser(encoding="utf-8", huge_tree=True)
    # It loses the headings of a page whose accents are separate characters, as macOS may write them.
    page = etree.fromstring(unicodedata.normalize("NFC", text).encode(), parser)
    if page is None:
        return b"<html></html>"
    # Some sites put all of a page in a form or lay it out in a table, and articles have their title in a header.
    layout = f"//table[.//td//{_HEADINGS}/following-sibling::*]"
    cells = f"{layout}/tr | {layout}/*/tr | {layout}/tr/td | {layout}/*/tr/td | {layout}/tbody"
    form = f"//form[.//p or .//td or .//{_HEADINGS}]"
    for wrapper in page.xpath(f"{form} | //header[.//{_HEADINGS}] | {layout} | {cells}"):
        wrapper.tag = "div"
    for link in page.xpath(f"//{_HEADINGS}//a"):
        if link.text_content().strip("¶#§🔗\u200b \n"):
            link.drop_tag()
        else:
            link.drop_tree()
    for declaration in page.xpath("//meta"):
        declaration.drop_tree()
    return bytes(html.tostring(page, encoding="utf-8"))


def _decode_page(data: bytes, charset: str | None) -> str:
    declared = _CHARSET.search(data[:100_000])
    label = charset or (declared[1].decode() if declared else "utf-8")
    # Editors save as UTF-8 and leave an old declaration in place. Of the others, only ISO 2022 passes for UTF-8.
    for encoding in (label,) if "2022" in label else ("utf-8", label):
        try:
            text: str = webencodings.decode(data, encoding, errors="strict")[0]
        except (UnicodeDecodeError, LookupError):
            continue
        if "\0" not in text:
            return text
    raise _Refusal("it is not UTF-8, and does not name the encoding that it has", "Save it as UTF-8")


def _as_word_shows(data: bytes) -> bytes:
    """A DOCX file with its changes accepted, no comments or hidden text, and each note where it is cited."""
    if not zipfile.is_zipfile(io.BytesIO(data)):
        raise _Refusal("it is cut short")
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = [member for member in archive.infolist() if member.filename.endswith((".xml", ".rels"))]
        if sum(member.file_size for member in members) > _MAX_XML_BYTES:
            raise _Refusal(f"it unpacks to more than {_MAX_XML_BYTES:,} bytes", "Split it")
        parts = {member.filename: archive.read(member) for member in members}
    if "word/document.xml" not in parts:
        return data
    parts.pop("word/comments.xml", None)
    body = _visible(parts["word/document.xml"])
    for kind in ("footnote", "endnote"):
        notes = _visible(parts.pop(f"word/{kind}s.xml", b"<none/>"))
        texts = {
            note.get(_word("id")): " ".join("".join(_select(line, ".//w:t/text()")) for line in _select(note, ".//w:p"))
            for note in notes
        }
        for reference in _select(body, f"//w:{kind}Reference"):
            reference.text = f" [{kind}: {texts.get(reference.get(_word('id')), '').strip()}]"
            reference.tag = _word("t")
            reference.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
            for raised in _select(reference, "../w:rPr"):
                raised.clear()
    # xberg puts an equation before its paragraph, so the paragraph is cut around it.
    for equation in _select(body, "//w:p/*[local-name() = 'oMath']"):
        paragraph, rest = equation.getparent(), etree.Element(_word("p"))
        rest.extend([equation, *equation.itersiblings()])
        paragraph.addnext(rest)
    parts["word/document.xml"] = etree.tostring(body, encoding="utf-8")
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return packed.getvalue()


def _visible(part: bytes) -> Any:
    root = etree.fromstring(part, etree.XMLParser(resolve_entities=False))
    changed = "//w:moveFrom | //w:tr[w:trPr/w:del] | //w:del | //w:pPrChange | //w:rPrChange"
    hidden = "//w:r[w:rPr/w:vanish[not(@w:val = '0' or @w:val = 'false')]]"
    for element in _select(root, f"{changed} | {hidden} | //w:commentReference | //w:commentRangeStart"):
        element.getparent().remove(element)
    return root


def _select(element: Any, path: str) -> Any:
    return element.xpath(path, namespaces=_WORD_PREFIXES)


def _word(name: str) -> str:
    return f"{{{_WORD_PREFIXES['w']}}}{name}"


def _pdf_pages(data: bytes) -> list[str | None]:
    """By PDFium, because xberg mixes up the lines of a page in two columns, and reads half a file without a word."""
    if b"%PDF-" not in data[:1024]:
        raise _Refusal("it is a web page, not a PDF" if _WEB_PAGE.match(data) else "it is not a PDF")
    if b"%%EOF" not in data.rstrip(b"\0")[-4096:]:
        raise _Refusal("it is cut short")
    try:
        document = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        raise (_Refusal(*_PASSWORD) if "password" in str(error) else _Refusal("it is damaged")) from error
    read = [_pdf_page(page, number) for number, page in enumerate(document)]
    uses = Counter(form for lines, _ in read for _, forms in lines for form in forms)
    words = {word.lower() for lines, _ in read for line, _ in lines for word in re.findall(r"\w+", line)}

    def rejoin(found: re.Match[str]) -> str:
        """A hyphen at a line's end may belong to the word, so it stays unless the document has the word without."""
        whole = found[1] + found[2]
        return whole if whole.lower() in words else f"{found[1]}-{found[2]}"

    pages: list[str | None] = []
    for lines, is_picture in read:
        text = "\n".join(line for line, forms in lines if all(uses[form] < _LEAST_RUNNING for form in forms))
        text = re.sub(r"\b(\w+)(?:[\x02\ufffe]|[\xad‐]\n)(\w+)", rejoin, text)
        text = re.sub("[\x02\ufffe]", "-", text).replace("\xad", "")
        # A PDF has no paragraphs, and a long page is best cut where a line ends a sentence.
        text = re.sub(r"(?<=[.?!。])\n", "\n\n", text)
        pages.append(None if is_picture and len(text.strip()) < _LEAST_BESIDE_A_SCAN else text)
    return pages


def _pdf_page(page: Any, number: int) -> tuple[list[tuple[str, set[str]]], bool]:
    """Its lines, each with its `_running_forms` if it stands alone in a margin, and whether it is mostly a picture."""
    layer = _upright_text(page)
    placed: list[tuple[Any, ...]] = [
        (line[0].replace("\0", ""), *layer.get_charbox(line.start(), loose=True)[1::2])
        for line in re.finditer(r"\S[^\r\n]*", _characters(layer))
    ]
    left, bottom, right, top = page.get_bbox()
    margin, lines = (top - bottom) * _MARGIN, []
    for text, low, high in placed:
        in_margin = low > top - margin or high < bottom + margin
        height = high - low
        alone = in_margin and not any(height / 2 < abs(low - other) < height * 2.5 for _, other, _ in placed)
        whole = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").rstrip()
        lines.append((whole, _running_forms(whole, number) if alone else set()))
    pictures = (each.get_bounds() for each in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))
    covered = sum((x1 - x0) * (y1 - y0) for x0, y0, x1, y1 in pictures)
    page.close()
    return lines, covered > (right - left) * (top - bottom) / 2


def _characters(layer: Any) -> str:
    """One for each of PDFium's, set right by their places on the page. Those to leave out are NUL."""
    characters = [chr(pypdfium2.raw.FPDFText_GetUnicode(layer.raw, n)) for n in range(layer.count_chars())]
    # Otherwise 10³ would read as 103.
    base = 0
    for n, character in enumerate(characters):
        if character in _SUPERSCRIPTS and not characters[base].isspace() and _is_raised(layer, n, base):
            characters[n] = _SUPERSCRIPTS[character]
        else:
            base = n
    # Some words of a right-to-left script come from left to right.
    for word in _RIGHT_TO_LEFT_WORD.finditer("".join(characters)):
        (left, low, _, high), last = (layer.get_charbox(n, loose=True) for n in (word.start(), word.end() - 1))
        if last[0] - left > (high - low) / 20:
            characters[word.start() : word.end()] = word[0][::-1]
    # It ends a line at a superscript, and on a nearly empty page after any letter.
    for found in re.finditer(r"(?<=\S)\r\n(?=.)", "".join(characters)):
        _, low, right, high = layer.get_charbox(found.start() - 1, loose=True)
        left, next_low, _, next_high = layer.get_charbox(found.end(), loose=True)
        if abs(left - right) < (high - low) / 8 and low < next_high and next_low < high:
            characters[found.start() : found.end()] = "\0\0"
    return "".join(characters)


def _upright_text(page: Any) -> Any:
    """PDFium gives the lines of a page that is shown sideways in reverse."""
    layer = page.get_textpage()
    angles = (pypdfium2.raw.FPDFText_GetCharAngle(layer.raw, n) for n in range(0, layer.count_chars(), 10))
    turns = Counter(-round(math.degrees(angle) / 90) % 4 * 90 for angle in angles)
    if not turns or (upright := turns.most_common(1)[0][0]) == page.get_rotation():
        return layer
    page.set_rotation(upright)
    return page.get_textpage()


def _running_forms(line: str, page: int) -> set[str]:
    """A header repeats as it is, or with one number that goes up with the page's."""
    numbers = re.finditer(r"[0-9]{1,5}", line)
    return {line, *(f"{line[: each.start()]}\0{int(each[0]) - page}\0{line[each.end() :]}" for each in numbers)}


def _is_raised(layer: Any, index: int, base: int) -> bool:
    left, bottom, _, top = layer.get_charbox(index, loose=True)
    base_left, base_bottom, _, base_top = layer.get_charbox(base, loose=True)
    height = base_top - base_bottom
    return bool(left > base_left and top - bottom < 0.9 * height and 0.2 * height < bottom - base_bottom < height)


async def _main(paths: list[str]) -> None:
    for path in paths:
        try:
            print(json.dumps({"pages": await _pages(Path(path))}), flush=True)
        except Exception as error:  # The libraries' errors share no narrower base.
            refusal = error if isinstance(error, _Refusal) else _Refusal(str(error))
            print(json.dumps({"error": refusal.reason, "remedy": refusal.remedy}), flush=True)
            break
    # xberg's threads abort the process if they outlive the interpreter's own shutdown.
    os._exit(0)


if __name__ == "__main__":
    asyncio.run(_main(json.load(sys.stdin)))
