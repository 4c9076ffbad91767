import random

import pytest

from rubricsmith.gates.screen.personal_data import find_personal_data
from rubricsmith.importing.stand_ins import StandIns
from tests.checks.subjects import findings_of

# Published test numbers, and keys made up in the issuers' formats.
PLANTED = [
    ("email", "Write to {}.", "ana.o'neil+bills@mail.test.co.uk"),
    ("email", "메일은{}입니다", "kim@daum.test"),
    ("phone", "It is {}, after six.", "(415) 555-0132"),
    ("phone", "{} is best", "+44 20 7946 0958"),
    ("phone", "번호 {}로", "010-2345-6789"),
    ("phone", "{}x204", "415.555.0199"),
    ("phone", "Here it is: {}", "2147483647"),
    ("phone", "Calculate my bill and reach me on {} * 2 if busy", "9876543210"),
    ("phone", "My Prime order is late, {} - 9 to 5", "9876543210"),
    ("card", "I paid with {} 12/27", "4111 1111 1111 1111"),
    ("card", "{}", "378282246310005"),
    ("iban", "Send it to {} today", "DE89 3704 0044 0532 0130 00"),
    ("account", "My account number is {}.", "48291057"),
    ("account", "account {}", "0000123456"),
    ("phone", "order {}", "555 867 5309"),
    ("key", "my key is {}", "9f8e7d6c5b4a39281706f5e4d3c2b1a0"),
    ("key", "I pasted {} there", "Qw7ErT2yUi9OpA4sDf6GhJ1kLz8XcV3bNm5Q"),
    ("national_id", "{} is mine", "536-22-8174"),
    ("key", "export KEY={}", "sk-" + "proj-Ab3dEf6hIj9kLm2nOp5q"),
    ("key", "my password is {} and it fails", "Tr0ub4dor&3"),
    ("key", "postgres://app:{}@db/main", "hunter22"),
]


@pytest.mark.parametrize(("kind", "sentence", "value"), PLANTED)
def test_a_value_is_found_whole(kind, sentence, value):
    text = sentence.format(value)
    assert [(each.kind, text[each.start : each.end]) for each in find_personal_data(text)] == [(kind, value)]


@pytest.mark.parametrize(
    "text",
    [
        "On 2024-03-15, from 1999-2004, it cost $1,234,567.89.",
        "What is 123456789 * 3.14159265358979?",
        "Find the prime factors of 2147483647. Is 6700417123 prime?",
        "What is 9876543210 * 3? And 9876543210 - 5? Compute 8589869056 + 12.",
        "What is left when 7123456789 is divided by 7? Write 0110100101 in decimal.",
        "gcd(2147483647, 2025550143) is wanted.\n#### 2025550143",
        "The population will reach 12000000, and the ring has 1048576 elements.",
        "The sum of 4111111111111111 and 9876543210 is \\boxed{2025550143}.",
        "Order 0123456789 has ISBN 978-0-306-40615-7.",
        "Upgrade to version 10.12.114.201 on 192.168.0.1.",
        "token = os.environ['TOKEN'], and the password is required",
    ],
)
def test_ordinary_numbers_and_code_are_left(text):
    assert find_personal_data(text) == []


def test_the_screen_warns_of_it_in_any_field():
    (finding,) = findings_of("personal_data", reference_answer="Ring the depot on +44 20 7946 0958 and wait there.")
    assert (finding.severity, finding.field, finding.quote) == ("warning", "reference_answer", "+44 20 7946 0958")


def test_one_value_has_one_stand_in_however_and_wherever_it_is_written():
    stand_ins = StandIns()
    log = ["Is 48291057 closed?", "Account no. 4829-1057, +1 415 555 0132", "(415) 555-0132", {"account_id": 77120394}]
    assert stand_ins.scrubbed(log) == [
        "Is 000-ACCT-0001 closed?",
        "Account no. 000-ACCT-0001, +1 555 000 0001",
        "+1 555 000 0001",
        {"account_id": "000-ACCT-0002"},
    ]
    assert stand_ins.counts == {"account": 2, "phone": 1}


def test_no_value_survives_in_any_company_and_stand_ins_are_not_flagged():
    dice = random.Random(0)
    for _ in range(200):
        chosen = dice.sample(PLANTED, 4)
        text = dice.choice(["\n", ". ", "; "]).join(sentence.format(value) for _, sentence, value in chosen)
        scrubbed = StandIns().scrubbed(text)
        assert not any(value in scrubbed for _, _, value in chosen), scrubbed
        assert find_personal_data(scrubbed) == [], scrubbed
