import pytest

from rubricsmith.domain.gate_settings import Gates
from rubricsmith.domain.languages import parse_language
from rubricsmith.gates.screen.language import guess_language
from rubricsmith.gates.screen.screener import screen
from tests.checks.subjects import findings_of, make_subject, make_task, rubric_with
from tests.factories import make_content

NATIVE = {
    "ko": "부모님과 함께 부산으로 이틀 동안 여행을 가려고 합니다. 많이 걷지 않는 일정을 짜 주세요.",
    "sw": "Nataka kusafiri kwenda Mombasa na wazazi wangu kwa siku mbili. Tafadhali nipangie ratiba nzuri.",
    "pt-BR": "Quero viajar para Salvador com meus pais por dois dias. Você pode montar um roteiro tranquilo?",
    "zh-Hant": "我想和父母一起去台南玩兩天，請幫我安排一個不需要走太多路的行程。",
    "nb": "Jeg vil reise til Bergen med foreldrene mine i to dager. Kan du lage en plan uten for mye gåing?",
    "nl": "Ik wil met mijn ouders twee dagen naar Utrecht. Was het niet beter om in de herfst te gaan?",
}
ENGLISH = "Plan two days in Busan for my elderly parents."
MIXED = make_task(intended=("mixed_languages",))


def alarms(language, text, **changes):
    fields = {"system_prompt": "", "input": text, "reference_answer": "42"} | changes
    return [(finding.field, finding.severity) for finding in findings_of("language", language=language, **fields)]


@pytest.mark.parametrize(
    ("typed", "tag"),
    [
        ("pt-BR", "pt-BR"),
        ("PT_br", "pt-BR"),
        ("zh-hant", "zh-Hant"),
        ("KO", "ko"),
        (" Korean ", "ko"),
        ("한국어", "ko"),
        ("swahili", "sw"),
        ("Kiswahili", "sw"),
        ("Thai", "th"),
        ("Portuguese (Brazil)", "pt-BR"),
        ("traditional chinese", "zh-Hant"),
    ],
)
def test_codes_and_names_in_any_case(typed, tag):
    assert parse_language(typed) == tag


@pytest.mark.parametrize("typed", ["", "xx", "Germany", "Polished", "Korean food", "und", "x-elvish", "en-", "a" * 999])
def test_nonsense_is_refused(typed):
    with pytest.raises(ValueError, match="not a language code or name"):
        parse_language(typed)


def test_a_country_code_gets_the_language_code():
    with pytest.raises(ValueError, match="'ja'"):
        parse_language("JP")


@pytest.mark.parametrize("language", NATIVE)
def test_native_text_passes_and_english_does_not(language):
    assert alarms(language, NATIVE[language]) == []
    assert alarms(language, ENGLISH) == [("input", "error")]
    assert alarms(language, NATIVE[language], reference_answer=ENGLISH) == [("reference_answer", "error")]


@pytest.mark.parametrize("language", ["es", "ko"])
@pytest.mark.parametrize(
    "text",
    [
        "Compare Gabriel García Márquez and Pablo Neruda.",
        "LIST THREE MAJOR RIVERS IN SOUTH AMERICA NOW",
        '"Describe a typical Korean wedding ceremony."',
        'It means "all of them can swim, so this one can."',
    ],
)
def test_english_is_caught_among_names_capitals_and_quotation_marks(language, text):
    assert alarms(language, text) == [("input", "error")]


def test_an_instruction_may_quote_english():
    assert (
        alarms("es", 'Explica esta frase: "The early bird gets the worm, but the second mouse gets the cheese."') == []
    )


def test_a_draft_that_slips_into_english_after_a_few_words_is_quoted_where_it_does():
    slip = "On the first day you should take the cable car, and then rest at the hotel until dinner."
    (finding,) = findings_of(
        "language", language="ko", system_prompt="", input=NATIVE["ko"], reference_answer=f"좋은 질문입니다. {slip}"
    )
    assert finding.quote == slip


def test_a_third_language_is_named():
    text = NATIVE["pt-BR"]
    found = findings_of("language", language="sw", system_prompt="", input=text, reference_answer=NATIVE["sw"])
    assert [finding.message for finding in found] == ["The text is in Portuguese, and should be in Swahili."]
    assert alarms("en", text, reference_answer=text) == [("input", "error"), ("reference_answer", "error")]


@pytest.mark.parametrize("language", ["ko", "sw"])
@pytest.mark.parametrize(
    "answer",
    [
        "```python\n# Return the total of all the items in the list\nprint(sum(items))\n```",
        "def total(items):\n    result = 0\n    for item in items:\n        result += item\n    return result",
        "SELECT name, salary FROM employees WHERE salary > 100 ORDER BY name;",
        '{\n  "city": "Busan",\n  "days": 2,\n  "transport": "cable car"\n}',
        r"$\frac{\sin x}{\cos x} = \tan x \text{ for all of the angles}$",
        "f(x) = sin(x) + cos(x) * log(x) - sqrt(x)",
        "Samsung Galaxy",
        "OK",
    ],
)
def test_code_formulas_and_short_text_say_nothing_about_language(language, answer):
    assert alarms(language, NATIVE[language], reference_answer=answer) == []


def test_a_task_that_mixes_languages_fails_only_on_pure_english():
    assert alarms("ko", NATIVE["ko"], reference_answer=ENGLISH, task=MIXED) == []
    assert alarms("ko", "What does 눈치 mean, and when would you say it?", reference_answer=ENGLISH, task=MIXED) == []
    question = 'What does "quem não arrisca não petisca" mean, and when would you say it to a friend of yours?'
    assert alarms("pt", question, reference_answer=ENGLISH, task=MIXED) == []
    assert alarms("ko", ENGLISH, reference_answer="Take the train.", task=MIXED) == [("input", "error")]


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("mi", "Kei te pīrangi au ki te haere ki Rotorua me ōku mātua mō ngā rā e rua."),
        ("hi-Latn", "Mujhe apne mata pita ke saath do din ke liye Jaipur jaana hai, ek yojana bana do."),
    ],
)
def test_an_unknown_language_gets_a_note_and_english_is_still_caught(language, text):
    assert alarms(language, text) == [("input", "note")]
    assert alarms(language, ENGLISH) == [("input", "error"), ("input", "note")]


def test_an_english_system_prompt_warns_unless_the_task_fixes_it():
    prompt = "You are a travel agent who answers briefly."
    assert alarms("ko", NATIVE["ko"], system_prompt=prompt) == [("system_prompt", "warning")]
    assert alarms("ko", NATIVE["ko"], system_prompt=prompt, task=make_task(system_prompt=prompt)) == []


def test_rubrics_are_english_unless_configured():
    korean = rubric_with(*(f"{NATIVE['ko']} {score}" for score in range(5)))
    korean = korean.model_copy(update={"criteria": NATIVE["ko"]})

    def rubric_alarms(rubric, wanted):
        found = screen(make_subject(language="ko", score_rubric=rubric), Gates(), rubric_language=wanted)
        return [finding.severity for finding in found if finding.field == "score_rubric"]

    assert rubric_alarms(korean, "en") == rubric_alarms(rubric_with(), "same") == ["warning"]
    assert rubric_alarms(korean, "same") == rubric_alarms(rubric_with(), "en") == []


@pytest.mark.parametrize(
    ("text", "guess"), [(NATIVE["ko"], "ko"), (NATIVE["sw"], "sw"), (ENGLISH, "en"), ("2 + 2", None), ("Taxi", None)]
)
def test_a_guess_is_confident_or_absent(text, guess):
    assert guess_language(make_content(input=text, reference_answer="4")) == guess
