import re
from base64 import b64encode
from hashlib import sha256
from html.parser import HTMLParser

import pytest

from tests.factories import make_workspace
from tests.reporting.benches import draft, grade

HOSTILE = '<script>alert(1)</script>"><img src=//host.invalid/x>{{ 7*7 }}[red]'
TAGS = "html head meta title link style body header nav main section footer aside figure figcaption div span p bdi"
TAGS += " h1 h2 h3 ol ul li a dl dt dd table thead tbody tr th td small code button dialog form script"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.html, self.tags, self.attributes, self.texts = html, set(), [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.texts.append(data)


@pytest.fixture
def page(tmp_path, cli):
    with make_workspace(tmp_path / "bench", f"description = '{HOSTILE}'\n") as workspace:
        draft(workspace, range(4), drafter=f"x:drafter{HOSTILE}", capability=f"capability{HOSTILE}", task=HOSTILE)
        draft(workspace, range(4, 8), language="ja")
        release = workspace.releases.create()
        grade(workspace, release, {"plain": [5, 1, 1, 1, 4], f"model{HOSTILE}": [5, 4, 4, 4, 1]}, judge=f"j{HOSTILE}")
        grade(workspace, release, {"plain": [5, 2, 1, 1, 5]}, judge=f"absent{HOSTILE}")
    path = tmp_path / "new folder" / "report.html"
    assert cli("report", "--out", path).code == 0
    return Page(path.read_text(encoding="utf-8"))


def test_markup_in_any_text_stays_text(page):
    assert page.tags <= set(TAGS.split())
    assert page.html.count("<script") == page.html.count("</script") == 2
    for kind in ("", "x:drafter", "capability", "model", "j", "absent"):
        assert kind + HOSTILE in page.texts


def test_the_page_refers_to_nothing_outside_itself(page):
    references = {value for name, value in page.attributes if name in ("href", "src", "srcset", "action", "poster")}
    anchors = {f"#{value}" for name, value in page.attributes if name == "id"}
    assert references == anchors - {"#answers", "#answer-data"} | {"data:,"}
    assert not re.search(r"url\(|@import|image-set", page.html)
    script = b64encode(sha256(re.search(r"<script>(.*)</script>", page.html, re.DOTALL)[1].encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src 'sha256-{script}'"
    assert ("content", policy) in page.attributes


def test_the_page_does_not_say_what_was_spent(page):
    assert "Cost" not in page.html
