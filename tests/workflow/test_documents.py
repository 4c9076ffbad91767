"""Drafting from the user's documents."""

import pytest

from rubricsmith.errors import UserError
from rubricsmith.files.documents import read_passages
from tests.simulated.recognising import template_of
from tests.workflow.documents import write_docx, write_pdf

TASK = "planning/travel_plan"
FERRY = "The last ferry to the island leaves the harbour at nine."
FARES = "A ferry ticket to the island costs twelve euros at the harbour."
LEAVE = "Staff have thirty days of paid leave in every year."
VPN = "Connect to the network before you open any payroll page."


@pytest.fixture
def manuals(tmp_path):
    folder = tmp_path / "manuals"
    (folder / "it").mkdir(parents=True)
    write_pdf(folder / "Travel.PDF", [FERRY, "", FARES])
    write_docx(folder / "staff.docx", {"Leave": LEAVE})
    (folder / "it" / "vpn.html").write_text(f"<html><script>var a=1</script><h1>Remote work</h1><p>{VPN}</p></html>")
    (folder / "~$staff.docx").write_bytes(b"Word's lock file")
    (folder / "logo.png").write_bytes(b"\x89PNG\0")
    return folder


def own_task(workspace, documents):
    spec = f"capability: help\ntask: manual\nmeasures: Answering from the manuals.\ndocuments: {documents}\n"
    (workspace.root / "tasks").mkdir(exist_ok=True)
    (workspace.root / "tasks" / "manual.yaml").write_text(spec)


def test_a_passage_cites_its_file_and_its_page_or_heading(manuals):
    assert {passage.source: passage.text.splitlines()[-1] for passage in read_passages([manuals])} == {
        "Travel.PDF, page 1": FERRY,
        "Travel.PDF, page 3": FARES,
        "it/vpn.html, Remote work": VPN,
        "staff.docx, Leave": LEAVE,
    }


def test_a_page_keeps_its_headings_however_its_accents_are_stored(tmp_path):
    page = f'<html><head><meta charset="utf-8"></head><body><h1>Cafe\u0301</h1><p>{LEAVE}</p></body></html>'
    (tmp_path / "a.html").write_text(page, encoding="utf-8")
    assert [passage.source for passage in read_passages([tmp_path])] == ["a.html, Café"]


def test_a_scan_and_a_broken_file_are_refused_by_name(manuals):
    write_pdf(manuals / "scan.pdf", ["", ""])
    with pytest.raises(UserError, match=r"scan\.pdf is a scanned PDF"):
        read_passages([manuals])
    (manuals / "broken.docx").write_bytes(b"PK\3\4 cut off")
    with pytest.raises(UserError, match=r"broken\.docx cannot be read"):
        read_passages([manuals])


def test_coverage_names_the_passages_left_and_the_next_run_takes_them(bench, cli, manuals):
    workspace = bench()
    assert cli("generate", TASK, "-n", 3, "--source", manuals).code == 0
    first = workspace.candidates()[0]
    assert FERRY in cli("show", first.id).out
    assert "Travel.PDF, page 3" in cli("coverage").out
    documents = cli("coverage", "--source", manuals, "--json").json["documents"]
    assert [name for document in documents for name in document["uncovered"]] == ["Travel.PDF, page 3"]
    cli("generate", TASK, "-n", 1, "--source", manuals)
    assert workspace.candidates()[-1].origin.passage.source == "Travel.PDF, page 3"
    # Only a task that asks for it puts the user's documents into a release.
    assert workspace.dossier(first.id).content.metadata == {}


def test_a_retrieval_question_spans_related_passages_and_keeps_them_out_of_its_prompt(bench, cli, server, manuals):
    workspace = bench()
    own_task(workspace, "{passages: 2, retrieval: true}")
    assert "--source" in cli("generate", "help/manual", "-n", 1).err
    assert cli("generate", "help/manual", "-n", 1, "--source", manuals, "--json").json["counts"] == {"ready": 1}
    assert all(FERRY in call.text and FARES in call.text for call in server.calls if call.model == "weak")
    assert cli("show", workspace.candidates()[0].id, "--json").json["gate_status"] == "ready"
    assert cli("approve", workspace.candidates()[0].id, "--reviewer", "a").code == 0
    (instance,) = workspace.instances()
    assert instance.metadata["passages"] == [
        {"source": "Travel.PDF, page 1", "text": FERRY},
        {"source": "Travel.PDF, page 3", "text": FARES},
    ]
    assert FERRY not in instance.system_prompt + instance.input


def test_an_unanswerable_question_is_checked_against_several_passages(bench, cli, server, manuals):
    workspace = bench()
    own_task(workspace, "{answerable: false, retrieval: true}")
    assert cli("generate", "help/manual", "-n", 1, "--source", manuals).code == 0
    critique = next(call.text for call in server.calls if template_of(call) == "verify/critique")
    assert all(text in critique for text in (FERRY, FARES, LEAVE, VPN))
    assert "a question that cannot be answered" in critique
    assert "none of the source passages answers" in critique
    assert workspace.dossier(workspace.candidates()[0].id).content.metadata["answerable"] is False


def test_tasks_are_proposed_from_documents_alone(bench, cli, server, manuals):
    bench()
    assert cli("tasks", "new", "--source", manuals, "--json").json[0]["path"].endswith(".yaml")
    assert all(text in server.calls[-1].text for text in (FERRY, LEAVE, VPN))
