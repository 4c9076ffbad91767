"""Documents as people save them give the text that their reader sees, or a message that names the cause."""

import textwrap
from email.message import EmailMessage

import openpyxl
import pytest

from rubricsmith.errors import UserError
from rubricsmith.files.documents import read_passages
from rubricsmith.files.opening import files_in
from rubricsmith.importing.material import read_material
from tests.workflow.documents import SCAN, draw_pdf, shown, write_docx

REFUND = "The café’s refund is €20, if you ask within thirty days."
JAPANESE = "①返品は購入から三十日以内に受け付けます。領収書を必ずお持ちください。"
DESK = "The desk opens at nine and closes at five."


def texts(folder):
    return {passage.source: " ".join(passage.text.split()) for passage in read_passages([folder])}


def page(text=REFUND, charset=None):
    return f"<html><head>{f'<meta charset={charset}>' * bool(charset)}</head><h1>Refunds</h1><p>{text}</p></html>"


def run(text, style=""):
    return f'<w:r><w:rPr>{style}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def test_a_web_page_reads_alike_however_it_was_saved(tmp_path):
    archive = EmailMessage()
    archive.add_related(page(), subtype="html", charset="cp1252", cte="quoted-printable")
    pages = {
        "declared.html": page(charset="iso-8859-1").encode("cp1252"),
        "stale.HTM": page(charset="windows-1252").encode(),
        "wide.html": page().encode("utf-16"),
        "exported.doc": page(charset="windows-1252").encode("cp1252"),
        "single.mhtml": bytes(archive),
        "wiki.doc": bytes(archive),
        "form.html": f"<form><h1>Refunds</h1><p>{REFUND}</p></form>".encode(),
        "table.html": f"<table><tr><td><h1>Refunds</h1><p>{REFUND}</p></td></tr></table>".encode(),
        "site.html": (
            '<nav>Home</nav><header><h1><a href="/r">Refunds</a><a href="#r">¶</a></h1></header><script>go()</script>'
            f"<p hidden>Draft</p><p>{REFUND.replace('refund', 're&shy;fund')}</p>"
        ).encode(),
    }
    for name, data in pages.items():
        (tmp_path / name).write_bytes(data)
    (tmp_path / "ja.html").write_bytes(page(JAPANESE, "Shift_JIS").encode("cp932"))
    (tmp_path / "jis.html").write_bytes(page(JAPANESE[1:], "iso-2022-jp").encode("iso2022_jp"))
    (tmp_path / "power.html").write_text(page("10<sup>3</sup>"))
    expected = dict.fromkeys(pages, REFUND) | {"ja.html": JAPANESE, "jis.html": JAPANESE[1:], "power.html": "10^3^"}
    assert texts(tmp_path) == {f"{name}, Refunds": f"# Refunds {text}" for name, text in expected.items()}


def test_a_docx_file_reads_as_if_its_changes_were_accepted(tmp_path):
    paragraph = (
        '<w:pPr><w:pPrChange><w:pPr><w:pStyle w:val="Heading1"/></w:pPr></w:pPrChange></w:pPr>'
        f"{run('Pay ')}<w:del><w:r><w:delText>ten</w:delText></w:r></w:del><w:ins>{run('six')}</w:ins>"
        f"<w:moveFrom>{run(' moved')}</w:moveFrom>{run(' hidden', '<w:vanish/>')}"
        '<w:r><w:commentReference w:id="0"/></w:r><w:r><w:footnoteReference w:id="2"/></w:r>'
        f"{run(' times ')}"
        '<m:oMath xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"><m:r><m:t>x</m:t></m:r></m:oMath>'
        f"<w:moveTo>{run(' today.')}</w:moveTo>"
    )
    write_docx(
        tmp_path / "a.docx",
        {"Desk": DESK},
        f"<w:p>{paragraph}</w:p>",
        footnotes=f'<w:footnote w:id="2"><w:p>{run("Before tax.")}</w:p></w:footnote>',
        comments=f'<w:comment w:id="0"><w:p>{run("Is this right?")}</w:p></w:comment>',
    )
    assert texts(tmp_path) == {"a.docx, Desk": f"# Desk {DESK} Pay six [footnote: Before tax.] times $$x$$ today."}


def test_a_pdf_keeps_its_reading_order_in_columns_and_when_turned(tmp_path):
    prose = " ".join(f"Rule {n} says that the staff must file each refund form promptly." for n in range(12))
    lines = textwrap.wrap(prose, 45)
    # As browsers do, each line is drawn in pieces.
    columns = "".join(
        f"BT /F1 11 Tf {72 + n // 9 * 240} {500 - n % 9 * 14} Td ({line[:20]}) Tj ({line[20:]}) Tj ET "
        for n, line in enumerate(lines)
    )
    turns = ["1 0 0 1 0 0", "0 1 -1 0 612 0", "-1 0 0 -1 612 792", "0 -1 1 0 0 792"]
    for rotation in (0, 90, 180, 270):
        draw_pdf(tmp_path / f"{rotation}.pdf", [f"{turn} cm {columns}" for turn in turns], rotation)
    assert list(texts(tmp_path).values()) == [prose] * 16


def test_a_pdf_keeps_its_words_and_numbers_and_loses_its_running_lines(tmp_path):
    body = shown("A well-") + shown("known refund is a re-", y=486) + shown("fund of 10", y=472)
    body += shown("3", 120, 477, 7) + shown("2", y=400)
    pages = [shown("Handbook", y=760) + body + shown(n, 300, 30) for n in (1, 2, 3)]
    draw_pdf(tmp_path / "a.pdf", pages)
    # With narrow margins, a table's first and last rows stand where headers do.
    rows = [shown("Plan and fee", y=760) + shown(DESK, y=746) + shown(fee, y=30) for fee in (10, 25, 70)]
    draw_pdf(tmp_path / "b.pdf", rows)
    assert list(texts(tmp_path).values()) == ["A well-known refund is a refund of 10³ 2"] * 3 + [
        f"Plan and fee {DESK} {fee}" for fee in (10, 25, 70)
    ]


def test_a_pdf_keeps_its_words_in_arabic_and_hindi(tmp_path):
    def spelt(text, glyphs, x):
        """As a browser writes letters whose glyphs differ from them."""
        drawn = " 6 0 Td ".join(f"({glyph}) Tj" for glyph in glyphs)
        actual = text.encode("utf-16-be").hex()
        return f"BT /F1 11 Tf /Span <</ActualText <FEFF{actual}>>> BDC {x} 500 Td {drawn} EMC ET "

    arabic = "".join(spelt(letter, "n", 72 + 6 * place) for place, letter in enumerate(reversed("يمكنك")))
    hindi = spelt("ती", "ni", 72) + spelt("स", "n", 80.5) + shown(" 30 days", 86.6)
    for name, drawn in {"ar": arabic, "hi": hindi}.items():
        draw_pdf(tmp_path / f"{name}.pdf", [drawn])
    assert list(texts(tmp_path).values()) == ["يمكنك", "तीस 30 days"]


def test_what_is_left_out_is_named(tmp_path, caplog):
    draw_pdf(tmp_path / "part.pdf", [shown(DESK), SCAN, SCAN + " " + shown("Scanned by phone"), ""])
    (tmp_path / "app.html").write_text("<html><script>draw()</script></html>")
    assert texts(tmp_path) == {"part.pdf, page 1": DESK}
    assert caplog.messages == [
        "Warning: 'app.html' holds no text, and is left out.",
        "Warning: 'part.pdf' has scanned pages with no text, which are left out: 2, 3.",
    ]


def write_half_a_pdf(path):
    draw_pdf(path, [shown(DESK)] * 9)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def write_locked_pdf(path):
    keys = f"/O <{'11' * 32}> /U <{'22' * 32}>"
    draw_pdf(path, [shown(DESK)], trailer=f"/ID [<00> <00>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 {keys} >>")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("half.pdf", write_half_a_pdf, "is cut short"),
        ("locked.pdf", write_locked_pdf, "has a password"),
        ("locked.docx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "has a password"),
        ("sign-in.pdf", page().encode(), "is a web page, not a PDF"),
        ("unnamed.html", page().encode("cp1252"), "does not name the encoding"),
    ],
    ids=range(5),
)
def test_a_document_that_cannot_be_read_names_the_cause(tmp_path, name, content, cause):
    if callable(content):
        content(tmp_path / name)
    else:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match=f"{name} cannot be read: .*{cause}"):
        read_passages([tmp_path])


def test_a_folder_gives_each_document_once_under_a_name_of_its_own(tmp_path):
    wanted = ["a/docs/sub/Page.HTML", "b/docs/sub/Page.HTML", "a/docs/shop.html", "a/docs/case_files/one.html"]
    litter = ["shop_files/frame.html", "__MACOSX/shop.html", "._shop.html", "~$shop.html", ".DS_Store", "Thumbs.db"]
    for name in [*wanted, *(f"a/docs/{name}" for name in litter)]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    found = files_in([tmp_path / name for name in ("a/docs", "b/docs", "b/../a/docs/shop.html")], [".html"], "document")
    assert sorted(found.values()) == [*wanted[:2], "case_files/one.html", "shop.html"]


def test_a_second_sheet_of_bare_questions_is_not_passed_over(tmp_path):
    book = openpyxl.Workbook()
    for sheet, rows in (
        (book.active, [["Question", "Answer"], ["When does the desk open?", "At nine."]]),
        (book.create_sheet("Key"), [["Column", "Meaning"], ["Question", "What a customer asks"]]),
        (book.create_sheet("More"), [["Question"], ["Is post free?"]]),
    ):
        for row in rows:
            sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(UserError, match=r"several sheets: Sheet, More\."):
        read_material(tmp_path / "a.xlsx")
