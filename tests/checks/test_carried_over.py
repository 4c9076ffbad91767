import pytest

from rubricsmith.domain.instances import Content
from rubricsmith.domain.originals import Original
from rubricsmith.gates.checklists import judge_counts
from rubricsmith.gates.screen.carried_over import check_carried_over
from rubricsmith.scoring.answers import Answer
from rubricsmith.scoring.verifying import check_answer
from tests.checks.subjects import findings_of, make_subject, rubric_with
from tests.factories import make_content

SENTENCE = "The shop closes early on weekdays and stays shut on holidays."


def found(before, after, mode="translate", field="input"):
    blank = {"system_prompt": "", "input": "?", "reference_answer": "."}
    original = Original(id="source", language="en", content=make_content(**blank | {field: before}))
    subject = make_subject(language="ko", localization=mode, **blank | {field: after})
    return [(finding.check, finding.severity) for finding in check_carried_over(original, subject)]


@pytest.mark.parametrize(
    ("before", "same", "changed"),
    [
        ("It costs 35,000.", "3만 5천 원입니다.", "3만 6천 원입니다."),
        ("It has 1.2 billion.", "12억입니다.", "1.2억입니다."),
        ("It has 2.5 million.", "有250万。", "有25万。"),
        ("It is 1,234.56.", "Es sind 1.234,56.", "Es sind 1.243,56."),
        ("It is 12,500.", "Это 12 500.", "Это 12 050."),
        ("It is 47.5.", "إنه ٤٧٫٥.", "إنه ٧٤٫٥."),
        ("It is 1,500,000.", "यह 15 लाख है।", "यह 16 लाख है।"),
        ("It is 318.", "คือ ๓๑๘", "คือ ๓๘๑"),
        ("It is 0 at 9:00.", "9시에 0입니다.", "9시에 4입니다."),
        ("In 2024.", "ในปี 2567", "ในปี 2568"),
        ("At 3:45 PM.", "Um 15:45 Uhr.", "Um 16:45 Uhr."),
        ("On March 17, 2021.", "2021年3月17日。", "2021年3月18日。"),
    ],
)
def test_numbers_are_compared_by_value(before, same, changed):
    assert found(before, same) == []
    assert found(before, changed) == [("changed_number", "error")]
    assert found(before, changed, "adapt") == []


@pytest.mark.parametrize(
    ("check", "before", "same", "changed"),
    [
        ("changed_code", "```py\nx = f(y)  # Add\n```", "```py\nx = f(y)  # 더함\n```", "```py\nx = f(z)  # 더함\n```"),
        ("changed_code", "Call `get_user`.", "`get_user`를 부르세요.", "`사용자_얻기`를 부르세요."),
        ("changed_formula", "Solve $x^a = b$.", "$x^a=b$를 푸세요.", "$x^a = c$를 푸세요."),
        ("lost_placeholder", "Dear {name},", "{name}님께,", "{이름}님께,"),
        ("lost_placeholder", "%s of %d", "%2$d 중 %1$s", "%2$d 중 하나"),
        ("changed_list", "1. Red\n2. Tall\n3. Old", "1) 빨강\n2) 큼\n3) 낡음", "1) 빨강\n2) 큼"),
        ("changed_list", "- Red\n- Tall\n- Old", "① 빨강\n② 큼\n③ 낡음", "① 빨강\n② 큼"),
        ("changed_list", "Be (1) red, (2) tall, (3) old.", "（1）红，（2）高，（3）旧。", "（1）红，（2）高。"),
    ],
)
@pytest.mark.parametrize("mode", ["translate", "adapt"])
def test_what_must_survive_in_either_mode(mode, check, before, same, changed):
    assert found(before, same, mode) == []
    assert found(before, changed, mode) == [(check, "error")]


def test_a_number_that_is_only_missing_or_only_added_may_be_in_words():
    assert found("Walk 85 km.", "팔십오 km를 걸으세요.") == [("changed_number", "warning")]
    assert found("Walk far.", "85km를 걸으세요.") == [("changed_number", "warning")]
    assert found("Give it in hexadecimal.", "16진수로 쓰세요.") == []
    assert found("Walk for 3 days.", "사흘 동안 걸으세요.") == []


def test_quotation_marks_of_the_older_style_enclose_no_code():
    assert found("Use `fg' (or JOB_SPEC) and `bg'.", "`fg'(또는 JOB_SPEC) 및 `bg' 사용") == []


def test_the_arguments_of_a_function_are_no_list():
    assert found("F(n - 1) + F(n - 2), so F(1) and F(2).", "F(0), F(1), F(2) 및 F(n - 1) + F(n - 2)") == []


def test_text_that_was_left_in_the_source_language():
    korean = "가게는 평일에 일찍 문을 닫고 휴일에는 문을 열지 않으니 미리 계획을 세워 두는 편이 좋겠습니다."
    assert found(SENTENCE, SENTENCE, field="reference_answer") == [("untranslated", "error")]
    assert found(f"Plan ahead. {SENTENCE}", f"{korean} {SENTENCE}") == [("untranslated", "warning")]
    assert found("Keys: width, height, depth, colour.", "키: width, height, depth, colour.") == []
    assert found(f'Explain "{SENTENCE}"', f'"{SENTENCE}"를 설명하세요.') == []


@pytest.mark.parametrize(
    ("language", "reference", "counted", "flagged"),
    [
        ("th", "ร้านปิดเร็วในวันธรรมดา", "answer.split()", True),
        ("ja", "店は平日に早く閉まります。", "answer.split()", True),
        ("th", "ร้านปิดเร็วในวันธรรมดา", "answer", False),
        ("ko", "가게는 평일에 일찍 닫습니다.", "answer.split()", False),
    ],
)
def test_words_cannot_be_counted_where_no_spaces_part_them(language, reference, counted, flagged):
    verifier = {"kind": "python", "code": f"def check(answer):\n    return len({counted}) <= 50"}
    findings = findings_of("verifier_needs_spaces", language=language, reference_answer=reference, verifiers=[verifier])
    assert [finding.severity for finding in findings] == ["error"] * flagged


@pytest.mark.parametrize("form", ["Die Antwort ist {},5.", "الجواب هو {}٫٥", "คำตอบคือ {}.๕"])
def test_a_math_verifier_reads_the_digits_and_separators_of_the_language(form):
    content = Content(input="?", verifiers=[{"kind": "math", "value": "12.5"}])
    results = [check_answer(content, Answer(text=form.format(whole)))[0].passed for whole in ("12", "١٢", "๑๒", "13")]
    assert results == [True, True, True, False]


@pytest.mark.parametrize(
    ("level", "counts"),
    [
        ("답변이 100단어를 넘는다.", True),
        ("답변이 300자 이내이다.", True),
        ("回答超过200个字。", True),
        ("คำตอบยาวเกิน ๕๐ คำ", True),
        ("Ответ длиннее 80 слов.", True),
        ("Die Antwort hat über 120 Wörter.", True),
        ("답변이 12자리 번호를 쓴다.", False),
        ("ตอบครบทั้ง 10 คำถาม", False),
        ("Ответ называет 12 словарей.", False),
    ],
)
def test_a_rubric_that_has_the_judge_count_is_seen_in_other_languages(level, counts):
    assert len(list(judge_counts(make_content(score_rubric=rubric_with(level)), imported=False))) == counts
