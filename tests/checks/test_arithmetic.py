import random

import pytest

from benchmarks.screen_arithmetic import gsm8k, measure
from rubricsmith.domain.findings import fixed
from rubricsmith.gates.screen.arithmetic import slips
from tests.checks.subjects import findings_of, make_subject, make_task


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("So 48 / 2 = 25 clips.\nThe answer is 25.", "So 48 / 2 = 24 clips.\nThe answer is 24."),
        (r"$\frac{48}{2} \times 3 = \boxed{75}$", r"$\frac{48}{2} \times 3 = \boxed{72}$"),
        ("It is $1,200 + $300 = **$1,600**.", "It is $1,200 + $300 = **$1,500**."),
        ("Das sind 2,5 + 1,25 = 3,85 Liter.", "Das sind 2,5 + 1,25 = 3,75 Liter."),
        ("4 vases x $12/vase = $<<4*12=46>>46", "4 vases x $12/vase = $<<4*12=48>>48"),
        ("She has 4*12 = <<4*12=48>>46 left.", "She has 4*12 = <<4*12=48>>48 left."),
        ("> Doubling => 2 * 21 = 44 > 40", "> Doubling => 2 * 21 = 42 > 40"),
        ("20% of 50 = 11", "20% of 50 = 10"),
        ("7/20 = 45%", "7/20 = 35%"),
        ("10 / 3 = 3.43", "10 / 3 = 3.33"),
        ("2^{10} = 1000", "2^{10} = 1024"),
        ("사과는 3개 + 4개 = 8개입니다.", "사과는 3개 + 4개 = 7개입니다."),
        ("- Step 1: x = 2 + 3 * 4 = 20", "- Step 1: x = 2 + 3 * 4 = 14"),
    ],
)
def test_a_slip_is_proved_and_its_fix_mends_it(wrong, right):
    (finding,) = findings_of("arithmetic", reference_answer=wrong)
    assert (finding.severity, finding.basis, finding.quote in wrong) == ("error", "proved", True)
    assert fixed(make_subject(reference_answer=wrong).content, finding.fix).reference_answer == right
    assert findings_of("arithmetic", reference_answer=right) == []


@pytest.mark.parametrize(
    "text",
    [
        "10 / 3 = 4 buses, and 17 / 5 = 3 remainder 2",
        "0.33 * 300 = 100 and 3.14 * 25 = 78.54 and 100 / 3 ≈ 33",
        "1.200 + 300 = 1.500 and 1 000 + 500 = 1 500 and 1,00,000 * 2 = 2,00,000",
        "80 + 10% = 88; 7 / 20 * 100 = 35%; 100% - 20% = 80%",
        "2 hours + 30 minutes = 150 minutes; 4 × 25 cents = $1; 1.5 million * 2 = 3,000,000",
        "15 gallons = 120 pints, and 2/3 = 40 pupils",
        "3 * 2 = 6 + 4 = 10",
        "12 / 1/3 = 36; 1 1/2 + 2½ = 4; (1/4)24 = 6",
        "x + 4 - 4 = 28; 2 * 3 = 2y; half of 10 + 3 = 8; log 100 + 1 = 3; 2 + 3! = 8; |2 - 5| = 3",
        "11:30 + 2 = 1:30 and 11 am + 3 hours = 2 pm",
        "7 + 8 = 3 (mod 12)",
        "The claim that 2 + 2 = 5 is wrong.",
        "```python\nassert 1 + 1 = 3\n```\nand 1 + 1 == 3, and 1 + 1 != 3",
        "9^9^9^9 = 1 and 1 / 0 = 5",
        "(−3)·3⁵ = −729 and 2⁴ + 1 = 17 and 2 * 5 = 1010₂",
    ],
)
def test_fair_ways_of_writing_pass(text):
    assert findings_of("arithmetic", reference_answer=text) == []


def test_errors_that_are_the_point_pass():
    assert findings_of("arithmetic", reference_answer="2 + 2 = 5", task=make_task(intended=["flawed_input"])) == []
    assert findings_of("arithmetic", reference_answer="3 + 3 = 7", input="Here 2 + 2 = 5. What is 3 + 3?") == []


def test_a_follow_ups_reference_is_checked():
    (finding,) = findings_of("arithmetic", follow_ups=[{"input": "And twice that?", "reference_answer": "6 * 2 = 14"}])
    assert finding.field == "follow_ups.0.reference_answer"


def test_random_sums_pass_only_with_their_own_result():
    dice = random.Random(0)
    for _ in range(300):
        a, b, c = (dice.randint(2, 999) for _ in range(3))
        written, value = dice.choice(
            [
                (f"{a} + {b} × {c}", a + b * c),
                (f"({a} - {b}) * {c}", (a - b) * c),
                (rf"\frac{{{a * b}}}{{{b}}} \cdot {c}", a * c),
                (f"{a} boxes * {b} pens/box + {c} pens", a * b + c),
            ]
        )
        assert list(slips(f"That makes {written} = {value:,} in all.")) == []
        assert [slip.actual for slip in slips(f"That makes {written} = {value + dice.choice([-1, 1, 7])}.")] == [value]


def test_any_text_can_be_checked():
    dice = random.Random(0)
    pieces = [*"0123456789+-*/^=()%{}.,x ½√$", r"\frac", r"\sqrt[", " hours ", "<<", ">>", "≈", "9" * 400, "1.2.3"]
    for _ in range(1500):
        text = "So " + "".join(dice.choices(pieces, k=dice.randint(3, 14))) + dice.choice(["=5", "=0", ""])
        assert all(0 <= slip.start < slip.end <= len(text) for slip in slips(text))


def test_gsm8k_has_one_slip_and_altered_results_are_caught(shared_data):
    found, caught, altered = measure(gsm8k()[450:550])
    assert list(found) == [502 - 450]
    assert caught >= 0.9 * altered
