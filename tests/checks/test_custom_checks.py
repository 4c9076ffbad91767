import re
import sys
from pathlib import Path

import pytest

from rubricsmith.domain.gate_settings import Gates
from rubricsmith.errors import UserError
from rubricsmith.gates.screen.screener import Screener
from tests.checks.subjects import make_subject
from tests.factories import make_workspace


@pytest.fixture
def run_check(tmp_path_factory, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))

    def run(source, name="house_rules:check", **changes):
        with make_workspace(tmp_path_factory.mktemp("bench"), f'[screening]\nchecks = ["{name}"]') as workspace:
            (workspace.root / "house_rules.py").write_text(source)
            return (
                Screener(workspace.config, workspace.root, workspace.database)
                .screen(make_subject(**changes), Gates())
                .findings
            )

    return run


def test_the_manual_s_example_works(run_check):
    page = (Path(__file__).parents[2] / "docs" / "screen.md").read_text(encoding="utf-8")
    (source,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    found = run_check(source, "house_rules:no_email_addresses", input="Write to kim@example.org about it.")
    (finding,) = (each for each in found if each.check != "personal_data")
    assert (finding.check, finding.field, finding.quote) == ("email_address", "input", "kim@example.org")
    assert run_check(source, "house_rules:no_email_addresses") == ()


@pytest.mark.parametrize(("result", "count"), [("None", 0), ("found", 1), ("[found, found]", 2)])
def test_a_check_may_return_nothing_one_finding_or_several(run_check, result, count):
    source = (
        "from rubricsmith.checks import Finding\n"
        "found = Finding(check='mine', severity='note', message='Seen.')\n"
        f"def check(subject): return {result}"
    )
    assert len(run_check(source)) == count


@pytest.mark.parametrize(
    ("source", "name", "problem"),
    [
        ("", "house_rules.py", "not of the form module:function"),
        ("", "no_such_rules:check", "No module named 'no_such_rules'"),
        ("def check(:", "house_rules:check", "SyntaxError.*line 1"),
        ("def checks(subject): ...", "house_rules:check", "Did you mean 'checks'"),
        ("async def check(subject): ...", "house_rules:check", "is async"),
        ("def check(subject): yield 1 / 0", "house_rules:check", "failed on draft: ZeroDivisionError"),
        ("def check(subject): return 'bad'", "house_rules:check", "gave a str"),
    ],
)
def test_a_broken_check_is_explained(run_check, source, name, problem):
    with pytest.raises(UserError, match=problem):
        run_check(source, name)
