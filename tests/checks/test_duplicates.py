import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from rubricsmith.domain.candidates import UNCHECKED, Origin, Source
from rubricsmith.domain.gate_settings import Gates
from rubricsmith.gates.screen.screener import Screener
from rubricsmith.gates.screen.shingles import Folded, of_each_window
from rubricsmith.store import candidates, fingerprints, revisions
from tests.checks.subjects import make_subject, make_task
from tests.factories import add_candidates, make_content, words

TRIP = (
    "My parents and I will spend two days in Busan in October. My father cannot walk far, my mother wants to see the "
    "fish market, and we have to catch the six o'clock train on Sunday. Plan both days for us."
)
REWRITE = TRIP.replace("October", "April").replace("father", "uncle").replace("six", "five")
TEMPLATE = (
    "You can call three tools. Search takes a phrase and gives ten links. Open takes a link and gives the text of its "
    "page. Calculate takes an expression and gives a number. Call one tool a step, wait for what it returns, and never "
    "invent a result. When you know the answer, state it and list the pages on which it rests. Write each call on a "
    "line of its own, as the name of the tool followed by its argument in brackets. The request is: "
)
REQUESTS = [
    "How much taller is the highest volcano in Chile than its counterpart in Japan?",
    "Find which Beatles album stayed longest atop British charts, and by how many weeks.",
    "Would a year of daily espresso in Milan cost more than a return flight to Sydney?",
    "Work out whether Canada or Brazil has more kilometres of railway per inhabitant.",
]


@pytest.fixture
def copies(workspace):
    """Screens a draft, and gives the messages of one check."""
    screener = Screener(workspace.config, workspace.root, workspace.database)

    def screen(id, text=None, check="duplicate", **changes):
        subject = make_subject(id, **changes, **({"input": text} if text else {}))
        return [finding.message for finding in screener.screen(subject, Gates()).findings if finding.check == check]

    return screen


def store(workspace, content, *, language="en", origin=None, **standing):
    origin = origin or Origin(kind="drafted")
    new = candidates.NewCandidate("planning", "travel_plan", language, origin, None, content, UNCHECKED, **standing)
    return workspace.database.write(lambda connection: candidates.add(connection, [new]))[0]


@pytest.mark.parametrize(
    ("language", "text", "rewrite"),
    [
        ("en", TRIP, REWRITE),
        ("en", "How can I improve my writing skills?", "How can I sharpen my writing skills?"),
        ("ko", "어린 아이들에게 우정이란 무엇인가요?", "어린 아이들에게 할머니는 무엇인가요?"),
        ("en", "Name a bird.", "NAME  A BIRD!"),
        ("en", "... --- ... / -.-. --.-", "... --- ... / -.-. --.-"),
        (
            "zh",
            "我想和父母一起去台南玩两天，请帮我安排一个不需要走太多路的行程。",
            "我想和朋友一起去台南玩三天，请帮我安排一个不需要走太多路的行程。",
        ),
        ("th", "ช่วยวางแผนเที่ยวเชียงใหม่สองวันกับพ่อแม่ที่เดินไกลไม่ได้", "ช่วยวางแผนเที่ยวเชียงใหม่สามวันกับพ่อแม่ที่เดินไกลไม่ได้"),
    ],
)
def test_a_light_rewrite_is_a_duplicate_of_the_first(workspace, language, text, rewrite):
    screener = Screener(workspace.config, workspace.root, workspace.database)
    assert screener.screen(make_subject("first", input=text, language=language), Gates()).nearest is None
    report = screener.screen(make_subject("second", input=rewrite, language=language), Gates())
    (finding,) = (finding for finding in report.findings if finding.check == "duplicate")
    assert (report.nearest.id, finding.severity, finding.field) == ("first", "error", "input")
    assert finding.quote
    assert finding.quote in rewrite or language == "zh"


def test_the_threshold_is_a_setting(workspace, copies):
    copies("first", TRIP)
    report = Screener(workspace.config, workspace.root, workspace.database).screen(
        make_subject("second", input=REWRITE), Gates(duplicate_similarity=0.95)
    )
    assert report.findings == ()
    assert 0.7 < report.nearest.similarity < 0.95


def test_screening_again_gives_the_same_report_whatever_came_since(workspace):
    texts = [TEMPLATE + words(seed, 30) for seed in range(6)] + [TRIP, REWRITE, TRIP]
    subjects = [make_subject(f"draft{number}", input=text) for number, text in enumerate(texts)]
    before = [
        Screener(workspace.config, workspace.root, workspace.database).screen(subject, Gates()) for subject in subjects
    ]
    assert [
        Screener(workspace.config, workspace.root, workspace.database).screen(subject, Gates()) for subject in subjects
    ] == before
    assert [bool(report.findings) for report in before[-3:]] == [False, True, True]


def test_a_light_edit_keeps_its_place_and_a_new_text_does_not(copies):
    copies("first", TRIP)
    copies("second", TRIP)
    copies("third", REQUESTS[0])
    assert not copies("first", REWRITE)
    assert "first" in copies("second", TRIP)[0]
    assert "third" in copies("first", REQUESTS[0])[0]
    assert not copies("third", REQUESTS[0])
    assert not copies("second", TRIP)


def test_of_copies_in_flight_exactly_one_wins(copies):
    with ThreadPoolExecutor(8) as pool:
        verdicts = list(pool.map(lambda number: copies(f"draft{number}", f"{TRIP} ({number})"), range(16)))
    assert verdicts.count([]) == 1


WORKER = """
import sys
from rubricsmith.gates.screen.duplicates import DuplicateIndex
from rubricsmith.domain.gate_settings import Gates
from rubricsmith.workspace import Workspace
from tests.checks.subjects import make_subject
from tests.factories import words
index = DuplicateIndex(Workspace(sys.argv[1]).database)
print(flush=True), input()
for seed in range(20):
    if not index.check(make_subject(f"{sys.argv[2]}{seed}", input=words(seed, 30)), Gates()).findings:
        print(seed)
"""


def test_of_copies_in_two_processes_exactly_one_wins(workspace, pytestconfig):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "cwd": pytestconfig.rootpath}
    assert workspace.candidates() == []
    workers = [subprocess.Popen([sys.executable, "-c", WORKER, workspace.root, name], **pipes) for name in "ab"]
    for worker in workers:
        worker.stdout.readline()
    for worker in workers:
        print(file=worker.stdin, flush=True)
    winners = [int(seed) for worker in workers for seed in worker.communicate(timeout=60)[0].split()]
    assert sorted(winners) == list(range(20))


@pytest.mark.parametrize(
    "vary",
    [
        lambda number: TRIP,
        lambda number: f"{TRIP} {words(number, 7)}.",
        lambda number: " ".join(
            words((number, place), 1) if place % 10 == number % 10 else word
            for place, word in enumerate((TEMPLATE + TRIP).split())
        ),
    ],
    ids=["the same", "another last sentence", "a tenth of the words changed"],
)
def test_a_drafter_cannot_repeat_its_text_into_a_template(copies, vary):
    assert [number for number in range(25) if not copies(f"draft{number}", vary(number))] == [0]


@pytest.mark.parametrize("source", ["imports", "examples"])
def test_a_template_is_set_aside_and_what_fills_it_is_not(workspace, copies, source):
    known = [make_content(request, input=TEMPLATE + request) for request in REQUESTS[:2]]
    task = make_task(examples=known if source == "examples" else ())
    if source == "imports":
        add_candidates(workspace, known)
    assert not copies("first", TEMPLATE + REQUESTS[2], task=task)
    assert not copies("second", TEMPLATE + REQUESTS[3], task=task)
    assert "second" in copies("third", TEMPLATE + REQUESTS[3].replace("Canada", "Peru"), task=task)[0]


def test_drafts_with_enough_of_their_own_establish_a_template(copies):
    verdicts = [bool(copies(f"draft{seed}", TEMPLATE + words(seed, 25))) for seed in range(12)]
    assert verdicts == [False, True] + [False] * 10


def test_a_draft_that_copies_an_example_is_caught(copies):
    example = make_content("example", input=TRIP)
    task = make_task(examples=[example])
    assert "an example" in copies("draft", REWRITE, task=task)[0]
    assert "an example" in copies("draft", task=task, check="copied_rubric", score_rubric=example.score_rubric)[0]


def test_what_was_stored_without_screening_counts_even_if_rejected(workspace, copies):
    copies("unrelated")
    rejected = store(workspace, make_content(input=TRIP), ruling="rejected")
    assert rejected in copies("draft", REWRITE)[0]


def test_an_unscreened_revision_counts_in_the_next_run(workspace, copies):
    stored = workspace.candidate(store(workspace, make_content()))
    copies("unrelated")
    edit = make_content(input=TRIP)
    workspace.database.write(lambda c: revisions.append(c, stored, edit, UNCHECKED, author="someone", note=""))
    assert (
        Screener(workspace.config, workspace.root, workspace.database)
        .screen(make_subject(input=REWRITE), Gates())
        .nearest.id
        == stored.id
    )


def test_an_approved_instance_is_not_blamed_for_its_rejected_twin(workspace, copies):
    store(workspace, make_content(1, input=TRIP), ruling="rejected")
    kept = store(workspace, make_content(2, input=TRIP), ruling="approved", instance_id="kept_0", instance_idx=0)
    assert not copies(kept, TRIP)


def test_a_localised_instance_is_no_copy_of_its_source(workspace):
    content = make_content(input=TRIP)
    source = store(workspace, content)
    localised = Origin(kind="localized", localized_from=Source(id=source, revision=1))

    def checks(language, origin=None):
        id = store(workspace, content, language=language, origin=origin)
        report = Screener(workspace.config, workspace.root, workspace.database).screen(
            replace(make_subject(id, language=language), content=content), Gates()
        )
        return {finding.check for finding in report.findings} - {"language"}

    assert checks("ko", localised) == checks("en-GB", localised) == set()
    assert checks("en-US") == {"duplicate", "copied_rubric"}


def test_a_few_instances_may_share_an_input_under_different_system_prompts(copies):
    def variant(id, persona):
        return copies(id, "Who are you?", system_prompt=f"Be {words(persona, 9)}.", reference_answer=words(id, 12))

    assert not variant("first", 1)
    assert variant("same persona", 1)
    assert not variant("second", 2)
    assert variant("one too many", 3)


def test_another_system_prompt_does_not_excuse_the_same_answer(copies):
    copies("first", "Name a bird.", system_prompt="You are helpful.", reference_answer="The robin.")
    assert copies("second", "Name a bird.", system_prompt="You are an expert.", reference_answer="The robin.")


def test_a_copied_rubric_is_blamed_on_the_later_candidate(copies):
    rubric = make_content("first").score_rubric
    touched_up = rubric.model_copy(update={"criteria": "Is it good?", "score2_description": "It is rather weak."})
    tailored = rubric.model_copy(update={"score5_description": "It takes the early train."})
    assert not copies("first", check="copied_rubric")
    assert "first" in copies("second", check="copied_rubric", score_rubric=touched_up)[0]
    assert not copies("first", TRIP, check="copied_rubric")
    assert not copies("third", check="copied_rubric", score_rubric=tailored)
    assert not copies("fourth", check="copied_rubric", score_rubric=rubric, task=make_task(intended=("shared_rubric",)))


def test_asking_for_a_similarity_registers_nothing(workspace, copies):
    screener = Screener(workspace.config, workspace.root, workspace.database)
    assert screener.similarity(make_task(), TRIP) == screener.similarity(make_task(), "") == 0
    assert not copies("first", TRIP)
    assert screener.similarity(make_task(), TRIP) == 1 > screener.similarity(make_task(), REWRITE) > 0.7


def test_stored_hashes_never_change():
    assert Folded("Ünïcode, 한글!").shingles(12).tolist() == [-6013549034664881215]


ARABIC = "ذهب الولد الى المدرسة في الصباح فماذا فعل هناك؟"
VOWELLED = "ذَهَبَ الوَلَدُ إِلَى المَدْرَسَةِ فِي الصَّبَاحِ فَمَاذَا فَعَلَ هُنَاكَ؟"


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("Compute 8 - 2.", "Compute 8 / 2.", False),
        ("Compute 8-2.", "Compute 8+2.", False),
        ("What is the cube of -5?", "What is the cube of 5?", False),
        ("Compute 2³.", "Compute 23.", False),
        ("Compute (8 - 2) * 3.", "Compute 8 - 2 * 3.", False),
        ("Is x < y here?", "Is x > y here?", False),
        ("请计算8-2的结果。", "请计算8×2的结果。", False),
        (f"{TRIP} Solve 3x - 4 = 11.", f"{TRIP} Solve 3x + 4 = 11.", False),
        ("Compute 1.5 * 4.", "Compute 15 * 4.", False),
        ("What is 5! exactly?", "What is 5 exactly?", False),
        ("Add 50% to 8.", "Add 50 to 8.", False),
        ("Find f'(2) for f(x) = x^3.", "Find f(2) for f(x) = x^3.", False),
        ("What is a delegate in C#?", "What is a delegate in C?", False),
        ("Add 1.5% to 1,000.", "Add 1,5 % to 1000.", True),
        ("پایتخت کشور ایران کدام شهر است؟", "پايتخت كشور ايران كدام شهر است؟", True),
        ("Compute 8 - 2.", "compute 8−2", True),
        ("Compute 8 * 2.", "Compute 8 × 2!", True),
        (f"{TRIP} We have 3-5 hours on 2024-01-05.", f"{TRIP} We have 3 to 5 hours on 2024/01/05.", True),
        (ARABIC, VOWELLED, True),
        ("בראשית ברא אלהים", "בְּרֵאשִׁית בָּרָא אֱלֹהִים", True),
    ],
)
def test_operators_and_signs_matter_and_optional_vowel_marks_do_not(copies, first, second, same):
    assert copies("first", first) == []
    assert bool(copies("second", second)) == same


def test_fingerprints_of_an_earlier_method_are_filed_again(workspace, copies):
    subject = make_subject("old", input=VOWELLED)
    old = fingerprints.Fingerprint("old", subject.task.name, "en", "digest", subject.content, [1, 2], [3])
    workspace.database.write(lambda connection: fingerprints.register(connection, [old]))
    workspace.database.write(lambda connection: connection.execute(fingerprints.fingerprints.update().values(method=1)))
    assert "near-duplicate of old" in copies("new", ARABIC)[0]
    assert workspace.database.read(lambda connection: fingerprints.outdated(connection, limit=1)) == []


def chat(*turns):
    return [{"role": ("user", "assistant")[number % 2], "content": turn} for number, turn in enumerate(turns)]


def test_a_conversation_is_compared_by_all_that_its_user_says(copies):
    assert copies("first", "Are you sure?", history=chat(TRIP, "Take a taxi.")) == []
    assert copies("other", "Are you sure?", history=chat(REQUESTS[0], "By 3,000 metres.")) == []
    assert copies("later", "Are you sure?", follow_ups=[{"input": REQUESTS[1]}]) == []
    assert "of first" in copies("copy", "Are you sure?", history=chat(REWRITE, "Take the bus."))[0]


def test_another_last_turn_or_other_tools_make_another_instance(copies):
    assert copies("first", "Where do we eat?", history=chat(TRIP, "Gladly.")) == []
    assert copies("second", "What if it rains?", history=chat(TRIP, "Gladly."), reference_answer="See a museum.") == []
    assert copies("search", REQUESTS[0], tools=[{"name": "search"}]) == []
    assert copies("atlas", REQUESTS[0], tools=[{"name": "atlas"}]) == []
    assert "of atlas" in copies("again", REQUESTS[0], tools=[{"name": "atlas"}])[0]


@pytest.mark.parametrize("window", [1, 2, 7, 24, 32])
def test_each_window_gives_what_a_plain_loop_does(window):
    values = np.random.default_rng(window).integers(-1000, 1000, 90)
    lowest = [min(values[start : start + window]) for start in range(len(values) - window + 1)]
    assert of_each_window(np.minimum, values, window).tolist() == lowest


def test_an_anchor_keeps_its_first_holders_however_they_are_batched(workspace):
    arrivals = [
        fingerprints.Fingerprint(f"c{n}", "t", "en", str(n), make_content(n), [-5, 100 + n], [-5]) for n in range(9)
    ]
    for batch in (arrivals[:2], arrivals[1:]):
        workspace.database.write(partial(fingerprints.register, arrivals=batch))
    held = workspace.database.read(partial(fingerprints.holders, wanted=[-5, 108]))
    assert sorted(held) == [*((-5, holder) for holder in range(1, fingerprints.MOST_HOLDERS + 1)), (108, 9)]
