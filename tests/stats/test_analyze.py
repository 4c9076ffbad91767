import gzip

import pytest

from rubricsmith.reporting import score_files as scores_format

pytestmark = pytest.mark.filterwarnings("error")

HEADER = "item,model,judge,score\n"
SCALED = "item,model,judge,score,scale_min,scale_max\n"
CLEAN = HEADER + "q1,big one,a,5\nq1,big one,b,4.5\nq1,small,a,1\nq1,small,b,2\nq2,big one,a,4\nq2,small,a,4\n"


@pytest.fixture
def analyze(cli, tmp_path):
    def run(text, *options, name="scores.csv"):
        path = tmp_path / name
        path.write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
        return cli("analyze", path, *options, at=tmp_path)

    return run


def test_models_items_and_judges_are_summarised_without_a_workspace(analyze):
    result = analyze(CLEAN, "--json").json
    assert [(m["model"], m["mean"], m["n"]) for m in result["models"]] == [("big one", 4.375, 2), ("small", 2.75, 2)]
    assert [(i["item"], i["difficulty"]) for i in result["items"]] == [("q1", 0.46875), ("q2", 0.25)]
    assert result["items"][0]["discrimination"] > result["items"][1]["discrimination"] == 0
    (pair,) = result["judge_pairs"]
    assert (pair["a"], pair["b"], pair["pearson"], pair["n"]) == ("a", "b", pytest.approx(1), 2)
    assert result["warnings"] == []


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeffMy scores\r\n\r\n" + CLEAN.replace(",", ";").replace(".", ",").replace("\n", "\r\n"),
        HEADER + "".join(reversed(CLEAN.splitlines(keepends=True)[1:])),
        CLEAN.replace("big one,a,5", " big\u00a0one ,ａ,５"),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_result(analyze, saved):
    assert analyze(saved, "--json", name="scores.csv.gz").json == analyze(CLEAN, "--json").json


def test_several_scales_are_brought_to_one_and_bad_scores_are_counted(analyze):
    rows = ["q1,m,a,3,1,5", "q2,m,a,10,0,10", "q2,m,a,8,0,10", "q3,m,a,11,0,10", "q4,m,a,,,", "q5,n,a,N/A,1,5"]
    outcome = analyze(SCALED + "\n".join(rows), "--json")
    assert outcome.json["rows"] == {"total": 6, "used": 3, "blank": 2, "out_of_range": 1, "repeated": 1}
    assert outcome.json["scale"] == {"lowest": 0, "highest": 1, "source": "rescaled"}
    assert [model["mean"] for model in outcome.json["models"]] == [pytest.approx(0.7), None]
    assert "Scores outside their scale, left out: 1 of 6." in outcome.err


def test_one_declared_scale_is_kept(analyze):
    result = analyze(SCALED + "q1,m,a,4,1,5\nq2,m,a,4,1,5\n", "--json").json
    assert (result["models"][0]["mean"], result["items"][0]["difficulty"]) == (4, 0.25)


@pytest.mark.parametrize("options", [(), ("--json",)])
def test_a_single_row_gives_no_nan(analyze, options):
    outcome = analyze(HEADER + "q,m,j,3\n", *options)
    assert outcome.code == 0
    assert "nan" not in outcome.out.lower()


@pytest.mark.parametrize(
    ("rows", "warning"),
    [
        ("q1,m,a,5\nq1,n,b,1\n", "scored by different judges"),
        ("q1,m,a,5\nq1,m.,a,1\n", "'m' and 'm.' look alike"),
        ("q1,m,a,5\nq2,m,a,1\nq1,n,a,3\n", "lack some scores: 1 of 2"),
    ],
)
def test_a_doubtful_comparison_gets_a_warning(analyze, rows, warning):
    assert warning in analyze(HEADER + rows).err


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEADER + "q1,m,a,5\nq2,m,a,good\n", "row 3: the score 'good' is not a number"),
        (HEADER + "q1,m,a,1e999\n", "is not a number"),
        (HEADER + 'q1,m,a,"1,234"\n', "could be 1.234 or 1234"),
        (HEADER + 'q1,m,a,"1,5"\nq2,m,a,1.234\n', "row 3: the score '1.234' could be"),
        (HEADER + "q1,m,a,5\nTotal,,,5\n", "row 3 has no judge"),
        (HEADER, "no usable score"),
        ("item,model,score\nq,m,1\n", "no column for judge"),
        (SCALED + "q1,m,a,3,1,5\nq2,m,a,3,,\n", "row 3 needs a scale_min"),
        (SCALED + "q1,m,a,3,5,1\n", "row 2 needs a scale_min"),
        (HEADER + "".join(f"q,m,j{n},1\n" for n in range(201)), "more than 200 judges"),
    ],
    ids=lambda value: value[-30:],
)
def test_bad_input_is_refused_with_its_cause(analyze, text, cause):
    outcome = analyze(text)
    assert (outcome.code, outcome.out) == (2, "")
    assert cause in outcome.err


def test_a_table_too_sparse_to_hold_is_refused(analyze, monkeypatch):
    monkeypatch.setattr(scores_format, "MAX_CELLS", 7)
    assert "more than 7 combinations" in analyze(CLEAN).err


def test_names_stay_text_in_the_terminal(analyze):
    out = analyze(CLEAN.replace("small", "[red]\x1b[2J")).out
    assert "[red]␛[2J" in out
    assert "\x1b" not in out


def test_long_lists_show_their_ends_unless_all_is_asked_for(analyze):
    text = HEADER + "".join(f"item{n:02},m,a,3\n" for n in range(30))
    assert "item15" not in analyze(text).out
    assert "item15" in analyze(text, "--all").out


def test_elitrs_published_correlations_are_reproduced(cli, shared_data, tmp_path):
    pairs = cli("analyze", shared_data / "elitr" / "scores.csv", "--json", at=tmp_path).json["judge_pairs"]
    with_gold = {pair["b"]: round(pair["pearson"], 2) for pair in pairs if pair["a"] == "gold-human"}
    assert (with_gold["gpt-4"], with_gold["prometheus"]) == (0.82, 0.24)


def test_a_model_gains_no_place_by_missing_the_hard_items(cli, tmp_path):
    given = {"steady": [5, 5, 5, 1], "lucky": [4.5, 4.5, 4.5], "few": [5]}
    rows = [f"q{item},{model},j,{score}" for model, own in given.items() for item, score in enumerate(own)]
    (tmp_path / "scores.csv").write_text("\n".join(["item,model,judge,score", *rows]))
    models = cli("analyze", tmp_path / "scores.csv", "--json").json["models"]
    assert [(row["model"], row["mean"], row["ranked"]) for row in models] == [
        ("steady", 4, True),
        ("lucky", 4.5, True),
        ("few", 5, False),
    ]


def test_a_lenient_judge_of_its_own_gains_a_model_nothing(cli, tmp_path):
    given = [("a", "harsh", 3), ("b", "harsh", 3), ("c", "kind", 5)]
    rows = [f"q{item},{model},{judge},{score}" for model, judge, score in given for item in range(10)]
    (tmp_path / "scores.csv").write_text("\n".join(["item,model,judge,score", *rows]))
    result = cli("analyze", tmp_path / "scores.csv", "--json").json
    assert [row["model"] for row in result["models"] if row["ranked"]] == ["a", "b"]
    assert result["separability"] == {"pairs": 1, "separated": 0, "share": 0}
