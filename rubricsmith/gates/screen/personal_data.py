"""Finds e-mail addresses, phone, card and account numbers and keys in text, without a model."""

import ipaddress
import re
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

import phonenumbers
from stdnum import iban, luhn
from stdnum.us import ssn

from rubricsmith.checks import Subject
from rubricsmith.domain.findings import Finding

Kind = Literal["key", "email", "iban", "card", "national_id", "account", "ip_address", "phone"]

NOUNS: dict[Kind, str] = {
    "key": "key or password",
    "email": "e-mail address",
    "iban": "IBAN",
    "card": "card number",
    "national_id": "national id",
    "account": "account number",
    "ip_address": "IP address",
    "phone": "phone number",
}

# Each looks like its kind, so that a question still reads naturally, and can belong to nobody.
_STAND_INS: dict[Kind, str] = {
    "key": "secret-{:06d}",
    "email": "person{}@example.com",
    "iban": "XX00 0000 0000 {:06d}",
    "card": "0000 0000 00 {:06d}",
    "national_id": "000-00-{:04d}",
    "account": "000-ACCT-{:04d}",
    "ip_address": "2001:db8::{:x}",
    "phone": "+1 555 000 {:04d}",
}
_A_STAND_IN = re.compile(
    "|".join(
        r"[\da-f]{1,7}".join(map(re.escape, re.split(r"\{.*\}", form))) + r"(?![\da-f])" for form in _STAND_INS.values()
    )
)


class Found(NamedTuple):
    kind: Kind
    start: int
    end: int


def stand_in(kind: Kind, number: int) -> str:
    return _STAND_INS[kind].format(number)


def find_personal_data(text: str) -> list[Found]:
    """In order, and never overlapping. A stand-in is not personal data."""
    text = text if text.isascii() else text.translate(_PLAIN)
    possible = _possible_kinds(text)
    if not possible:
        return []
    taken = bytearray(len(text))
    for match in _A_STAND_IN.finditer(text):
        if not (match.start() and _IN_AN_ADDRESS.match(text, match.start() - 1)):
            taken[match.start() : match.end()] = b"\1" * len(match[0])
    found = []
    for kind, pattern, is_real in _RULES:
        for match in pattern.finditer(text) if kind in possible else ():
            start, end = match.span("value" if "value" in pattern.groupindex else 0)
            value, before = text[start:end], text[max(start - _LEAD, 0) : start]
            if kind in ("phone", "card") and _is_maths(value, before, text[end : end + _LEAD]):
                continue
            if not any(taken[start:end]) and (length := is_real(value, before)):
                end = end if length is True else start + length
                taken[start:end] = b"\1" * (end - start)
                found.append(Found(kind, start, end))
    return sorted(found, key=lambda each: each.start)


def _possible_kinds(text: str) -> set[Kind]:
    """Most text holds no sign of any, and looking for the signs is ten times quicker than trying the rules."""
    kinds: set[Kind] = set()
    lower = text.lower()
    if any(sign in text for sign in ("@", "%40", "at]", "at)")):
        kinds.add("email")
    if _SIX_DIGITS.search(text):
        kinds |= {"iban", "card", "national_id", "account", "ip_address", "phone"}
    elif _COUNTRY_AND_CHECK_DIGITS.search(text):
        kinds.add("iban")
    named = any(word in lower for word in ("pass", "pwd", "secret", "token", "key", "bearer", "://"))
    if named or any(len(word) > 18 for word in text.split()):
        kinds.add("key")
    return kinds


def check_personal_data(subject: Subject) -> Iterator[Finding]:
    """Only a warning: no check can tell an invented address from a real one."""
    seen: set[str] = set()
    for field, text in subject.content.texts().items():
        for kind, start, end in find_personal_data(text):
            if (value := text[start:end]) not in seen and len(seen) < _MOST_FINDINGS:
                seen.add(value)
                message = f"This {NOUNS[kind]} may be a real one."
                yield Finding(check="personal_data", severity="warning", field=field, message=message, quote=value)


_MOST_FINDINGS = 5
_SIX_DIGITS = re.compile(r"\d(?:[ ./()-]{0,3}\d){5}")
_COUNTRY_AND_CHECK_DIGITS = re.compile(r"\d\d(?<=[A-Za-z]{2}\d\d)")
# How far before a number the word that names it may stand.
_LEAD = 48
# One character for one, so that positions hold: the spaces and dashes of word processors, and full-width forms.
_PLAIN = (
    dict.fromkeys(map(ord, "\u00a0\u2009\u202f"), " ")
    | dict.fromkeys(range(0x2010, 0x2014), "-")
    | {code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}
    | {zero + digit: str(digit) for zero in (0x660, 0x6F0, 0x966, 0xE50) for digit in range(10)}
)
_IN_AN_ADDRESS = re.compile(r"[A-Za-z0-9._%+-]")
# `\b` would not do: Chinese and Korean put a number right against a word.
_START, _END = r"(?<![A-Za-z0-9_])(?<!\d[.,])", r"(?![A-Za-z0-9_])(?![.,]\d)"


def _named(words: str) -> Callable[[str], bool]:
    """Whether one of the words stands shortly before a value, with no other number between."""
    pattern = re.compile(rf"(?<![a-z])(?:{words})\D{{0,30}}$", re.IGNORECASE)
    return lambda before: bool(pattern.search(before))


_as_phone = _named(
    r"(?:tele|cell|i)?phone|tel\b|t[eé]l[eé](?:fon|phone)|mobile?\b|m[oó]vil|cell\b|celular|handy|fax|dial"
    r"|call|ring\b(?! (?:has|of|with)\b)"
    r"|reach(?!(?:e[sd]|ing)?(?: about| over| exactly)? $)"
    r"|text (?:me|us)|whatsapp|sms|contact|my number|전화|연락|电话|電話|手机|телефон|هاتف"
)
_as_card = _named(r"card|visa|amex|mastercard|carte|karte|tarjeta|카드|卡号|カード")
_as_account = _named(
    r"account\b(?! (?:has|holds|balance|with))|acct|a/c|routing|sort code|iban"
    r"|(?:member|customer|policy) (?:id|n[ou]|#)|konto|compte|cuenta|conta\b|계좌|账号|账户|口座|сч[её]т"
)
_as_national_id = _named(r"ssn|social security|passport|national (?:id|insurance)|tax id|driver'?s licen[cs]e|身份证")
_as_version = _named(r"version|v$|section|release|build")
_AS_A_REFERENCE = re.compile(
    r"(?i)(?:ticket|order|invoice|tracking|isbn|serial|sku|timestamp)(?: n[a-z]*| id)?[ .:#]*$"
)
_IN_A_SUM = re.compile(r"(?:[=*/^×÷$€£¥<>]|\d ?[-+]) ?$")
_MATHS_BEFORE = re.compile(
    r"(?i)(?:\b(?:compute|calculate|evaluate|simplify|factor(?:i[sz]e)?|divide[sd]?|multiply|subtract|mod(?:ulo)?|gcd"
    r"|lcm|integers?|binary|(?:divided|divisible|multiplied) by|(?:answer|result|sum|remainder|quotient) is|answer:"
    r"|(?:factors?|factori[sz]ation|divisors?|multiples?|root|sum|product|square|cube) of)(?: the number)?"
    r"|####|\\[a-z]+\{)[ (]*(?:\d+(?:,| and| by| from) )*$"
)
_MATHS_AFTER = re.compile(
    r"(?i) ?[*^×÷+=] ?\(?\d| [-/x] \d+ ?[=?]| (?:is )?(?:a |an )?(?:prime|divisible|divided by|multiplied by|squared"
    r"|mod(?:ulo)? \d|(?:in|to|into) (?:binary|decimal|base|hex|scientific)|perfect (?:square|cube|number))"
)
# A number without a country code is tried in these. Between them they have the usual lengths and prefixes.
_TRUNK_ZERO_REGIONS = ("GB", "DE", "FR", "IT", "NL", "AU", "IN", "JP", "KR", "TH", "ID", "KE", "ZA", "BR", "TR")
_NORTH_AMERICAN = re.compile(r"(?:1[ .-]?)?(?:\(\d{3}\) ?\d{3}[ .-]?|\d{3}([.-])\d{3}\1|[2-9]\d\d [2-9]\d\d )\d{4}")
_DATE = re.compile(r"\d{1,2}([./-])\d{1,2}\1\d{4}\b|\d{4}([./-])\d\d\2\d\d\b")


def _digits(value: str) -> str:
    return re.sub(r"\D", "", value)


def _always(value: str, before: str) -> bool:
    return True


def _is_secret(value: str, before: str) -> bool:
    """Not a word of a sentence, nor code that fetches the secret."""
    is_code = re.search(r"(?i)^[$<{%]|^[a-z_.]+\d?[(\[]|your|x{4}|\*{3}", value)
    return not is_code and bool(re.search(r"\d", value) and re.search(r"[A-Za-z]", value))


def _looks_random(value: str, before: str) -> bool:
    """A hash has one case, and a long name in code has few capitals."""
    return all(re.search(kind, value) for kind in ("[a-z]", "[A-Z]", r"\d.*\d")) and len(re.findall("[A-Z]", value)) > 8


def _leading(is_real: Callable[[str, str], bool]) -> Callable[[str, str], int]:
    """Groups are set apart by spaces, so a match may run on into a date or a word. This gives the real length."""

    def length(value: str, before: str) -> int:
        ends = [len(value), *(index for index in range(len(value) - 1, 0, -1) if value[index] == " ")]
        return next((end for end in ends if is_real(value[:end], before)), 0)

    return length


def _is_iban(value: str, before: str) -> bool:
    return bool(iban.is_valid(value, check_country=False))


def _is_card(value: str, before: str) -> bool:
    digits = _digits(value)
    usual_groups = re.fullmatch(r"\d{4}([ -])(?:\d{4}\1\d{4}\1\d{4}|\d{6}\1\d{4,5})", value)
    if not 13 <= len(digits) <= 19 or not (usual_groups or re.fullmatch(r"\d+|(?:\d{4}[ -])+\d{1,4}", value)):
        return False
    # People mistype their numbers, and a mistyped one is as private.
    return (digits[0] in "23456" and luhn.is_valid(digits)) or _as_card(before)


def _is_ip_address(value: str, before: str) -> bool:
    try:
        return ipaddress.ip_address(value).is_global and len(_digits(value)) > 5 and not _as_version(before)
    except ValueError:
        return False


def _is_phone(value: str, before: str) -> bool:
    digits = _digits(value)
    if (
        not 7 <= len(digits) <= 17
        or _DATE.match(value)
        or re.fullmatch(r"\d+\.\d+|\d{4} ?- ?\d{4}(?<=[12][09]\d\d)", value)
    ):
        return False
    if _NORTH_AMERICAN.fullmatch(value):
        return True
    if _AS_A_REFERENCE.search(before):
        return False
    if _as_phone(before):
        return True
    if value.lstrip("(").startswith(("+", "00")):
        return phonenumbers.is_possible_number_string("+" + digits.removeprefix("00"), "ZZ")
    if len(digits) < 9 or _IN_A_SUM.search(before) or len(re.findall(r"\d+", value)) > 5:
        return False
    if digits[0] == "0":
        return any(_is_valid_in(region, digits) for region in _TRUNK_ZERO_REGIONS)
    shapes = {"US": r"(?:1 )?\d{3}[ -]?\d{3}[ -]?\d{4}", "IN": r"[6-9]\d{4}[ -]?\d{5}", "CN": r"1\d\d(?:[ -]?\d{4}){2}"}
    return not digits.endswith("00000") and any(
        re.fullmatch(shape, value) and _is_valid_in(region, digits) for region, shape in shapes.items()
    )


def _is_maths(value: str, before: str, after: str) -> bool:
    """Many long numbers happen to be valid as phone or card numbers. A word that names one as such still counts."""
    in_maths = value.isdigit() and (_MATHS_BEFORE.search(before) or _MATHS_AFTER.match(after))
    return bool(in_maths) and not (_as_phone(before) or _as_card(before))


def _is_valid_in(region: str, digits: str) -> bool:
    return phonenumbers.is_valid_number(phonenumbers.parse(digits, region))


_ISSUED_KEY = r"""(?x) (?<![A-Za-z0-9_-]) (?:
      (?:sk|pk|rk|gsk|xai|pplx|whsec|glpat|npm|pypi|hf|r8|gh[pousr]|github_pat|xox[abeprs]|shpat)[-_]
      (?=[A-Za-z0-9_-]{0,200}(?:[A-Z0-9]|[a-z]{20}))[A-Za-z0-9_-]{16,}
    | (?:AKIA|ASIA)[A-Z0-9]{16} | AIza[A-Za-z0-9_-]{30,}
    | (?:SG\.|ya29\.|eyJ)[A-Za-z0-9_-]{10,}[A-Za-z0-9_.-]{10,}[A-Za-z0-9_-]
)"""
_PRIVATE_KEY = r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----" + (
    r"(?:[\sA-Za-z0-9+/=\\]*-----END [A-Z ]{0,20}PRIVATE KEY-----|[A-Za-z0-9+/=\r\n]*)"
)
_NAMED_SECRET = r"""(?ix) (?:pass(?:word|wd|code|phrase|wort)|pwd|secret|token
        |(?:api|access|licen[cs]e|private)[ _-]?key|bearer)
    ["']? (?:\ ?[:=]\ ?|\ is:?\ |\ ) ["'`]? (?P<value>[^\s"'`,;]{5,400}[^\s"'`,;.)?])"""
_LOCAL_PART = r"[A-Za-z0-9\u00c0-\u024f._%+-]"
_LABEL = r"[A-Za-z0-9\u00c0-\u024f-]{1,63}"
_LONG_NUMBER = rf"{_START}(?:[A-Z]{{1,4}}-?)?\d(?:[ -]?\d){{5,25}}[A-Z]?{_END}"

# Where two could claim the same characters, the earlier has them. A check gives True, or the length that is real.
_RULES: list[tuple[Kind, re.Pattern[str], Callable[[str, str], int]]] = [
    ("key", re.compile(_PRIVATE_KEY), _always),
    ("key", re.compile(_ISSUED_KEY), _always),
    ("key", re.compile(r"://[^\s:/@]{1,64}:(?P<value>[^\s/@]{3,200})@"), _always),
    (
        "email",
        re.compile(
            rf"(?<!{_LOCAL_PART}){_LOCAL_PART}{{1,64}}(?:'{_LOCAL_PART}{{1,64}})?(?:@|%40| ?[\[(]at[\])] ?)"
            rf"(?:{_LABEL}(?:\.| ?[\[(]dot[\])] ?)){{1,8}}[A-Za-z]{{2,24}}"
        ),
        _always,
    ),
    ("key", re.compile(_NAMED_SECRET), _is_secret),
    ("key", re.compile(r"(?i)key\W{1,4}(?:is\W{1,3})?(?P<value>[a-z0-9_-]{20,200})"), _is_secret),
    ("key", re.compile(r"(?<![\w+/-])[A-Za-z0-9]{32,64}(?![\w+/=-])", re.ASCII), _looks_random),
    ("iban", re.compile(rf"{_START}[A-Za-z]{{2}}\d\d(?:[ -]?[A-Za-z0-9]){{11,30}}"), _leading(_is_iban)),
    ("iban", re.compile(rf"{_START}[A-Z]{{2}}\d\d(?: ?[A-Z0-9]{{4}})(?: ?\d){{8,26}}{_END}"), _always),
    ("card", re.compile(rf"{_START}(?<!\+)\d{{4}}(?:[ -]?\d){{9,19}}{_END}"), _leading(_is_card)),
    ("national_id", re.compile(rf"{_START}\d{{3}}-\d\d-\d{{4}}{_END}"), lambda value, _: bool(ssn.is_valid(value))),
    ("national_id", re.compile(_LONG_NUMBER), lambda _, before: _as_national_id(before)),
    (
        "account",
        re.compile(_LONG_NUMBER),
        lambda value, before: _as_account(before) and not (_DATE.match(value) or re.search("[$€£¥] ?$", before)),
    ),
    ("ip_address", re.compile(rf"{_START}\d{{1,3}}(?:\.\d{{1,3}}){{3}}{_END}"), _is_ip_address),
    (
        "phone",
        re.compile(rf"{_START}\(?\+?\d(?:(?:[ ./-]|\) ?-?| ?\()?\d){{6,24}}(?:{_END}|(?=x\d))"),
        _leading(_is_phone),
    ),
]
