"""Match senders however their name or number is written."""

import fnmatch
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress

import phonenumbers
from phonenumbers import PhoneNumber, PhoneNumberFormat, ValidationResult

from spamglove.errors import InputError

_DIRECTION_MARKS = re.compile("[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_NUMBER = re.compile(
    r"(?:(?:whatsapp|tel|sms|rcs):\s*|')?\(?(\+|00)?([\d\s()./*\u2010-\u2015\u2212-]+)"
)
# Also the optional zero of "+44 (0)20", and the end of a number that was held as a float.
_NO_DIGIT = re.compile(r"(?<=[\d ])\(0\)|(?<=\d{5})\.0\Z|[^\d*]")
_SHORTEST_NUMBER = 7  # digits; a shorter one is a short code
_USUAL_NATIONAL_NUMBER = 10
_TELLING_DIGITS = 5  # at the start: a trunk prefix or a country code, and a network
_TAIL = 6  # digits that every way to write a number ends with


def checked_region(region: str | None) -> str | None:
    """A country's two letters, in capitals."""
    if region is not None and str(region).upper() not in phonenumbers.SUPPORTED_REGIONS:
        raise InputError(f"{region!r} is not a region; give a country's two letters, such as GB")
    return region and region.upper()


def rule_key(sender: str, region: str | None) -> str:
    """The one spelling that a rule is kept under: a number in E.164 wherever that can be known."""
    plain = _plain(sender)
    if "*" in plain or not _is_number(plain):
        return plain
    if plain.startswith("+") or region:
        plain = _e164(_best_reading(plain, region)) or plain
    return plain.lstrip("0") or plain


class SenderKeys:
    """`rule_key` for a million senders, of which parsing each would take minutes.

    Numbers of one length that start alike get the same country code, so only the first is parsed.
    """

    def __init__(self, region: str | None) -> None:
        self._region = region
        self._starts: dict[tuple[str, int], str] = {}

    def __call__(self, sender: str) -> str:
        plain = _plain(sender)
        if len(plain) < _SHORTEST_NUMBER or not plain.removeprefix("+").isdecimal():
            return plain
        kind, rest = (plain[:_TELLING_DIGITS], len(plain)), plain[_TELLING_DIGITS:]
        if kind not in self._starts:
            if not (key := rule_key(plain, self._region)).endswith(rest):
                return key
            self._starts[kind] = key.removesuffix(rest)
        return self._starts[kind] + rest


def check_rule(sender: object) -> None:
    """Refuse a rule that names no sender, or all of them."""
    if not isinstance(sender, str | int) or not (plain := _plain(str(sender))):
        raise InputError("the sender is empty; give a name, a number or a short code")
    if _matches_all(plain):
        raise InputError(f"{sender!r} would match every sender; add part of a name or a number")


def lacks_country(key: str) -> bool:
    """Whether a rule is for a phone number of no known country."""
    return key.isdecimal() and len(key) >= _SHORTEST_NUMBER


class SenderRules:
    """A rule for a whole sender beats a pattern, and among either kind allow beats block."""

    def __init__(
        self, rules: Mapping[str, str], kept_region: str | None, region: str | None
    ) -> None:
        """Rules are read in the region kept with them, and senders in `region` if it is given."""
        self._region = region or kept_region
        self._whole: dict[str, set[str]] = defaultdict(set)
        self._national: dict[str, set[str]] = defaultdict(set)
        patterns: dict[str, list[str]] = defaultdict(list)
        for sender, rule in rules.items():
            key = rule_key(sender, kept_region or region)
            if "*" in key and not _matches_all(key):
                patterns[rule].append(fnmatch.translate(re.sub(r"[?[]", r"[\g<0>]", key)))
                continue
            self._whole[key].add(rule)
            if key.startswith("+") and not self._region:
                self._national[_national_part(key)].add(rule)
        self._patterns = {rule: re.compile("|".join(each)) for rule, each in patterns.items()}
        self._tails = {key[-_TAIL:] for key in self._whole}
        self._any_number = any(_is_number(key) and "*" in key for key in map(_plain, rules))

    def rule_for(self, sender: str) -> str | None:
        """`allow`, `block` or None."""
        plain = _plain(sender)
        forms, found = [plain], set(self._whole.get(plain, ()))
        # Parsing is slow, so it is spared where no rule can match.
        if _is_number(plain) and (self._any_number or plain.lstrip("0")[-_TAIL:] in self._tails):
            number = _best_reading(plain, self._region)
            forms += self._spellings(number)
            found |= self._rules_of_number(plain, number)
        if not found:
            found = {rule for rule, regex in self._patterns.items() if any(map(regex.match, forms))}
        return "allow" if "allow" in found else "block" if found else None

    def _rules_of_number(self, plain: str, number: PhoneNumber | None) -> set[str]:
        found = set(self._whole.get(_e164(number), ()))
        if not plain.startswith("+"):
            national = plain.lstrip("0")
            found |= self._whole.get(national, set()) | self._national.get(national, set())
        if number and not self._region:
            # With no country known, blocking may be generous. Allowing may not.
            for digits in (_national_part(_e164(number)), _e164(number)[1:]):
                found |= self._whole.get(digits, set()) & {"block"}
        return found

    def _spellings(self, number: PhoneNumber | None) -> Iterator[str]:
        if not number:
            return
        yield _e164(number)
        if self._region and number.country_code == phonenumbers.country_code_for_region(
            self._region
        ):
            yield _e164(number)[1:]
            yield _plain(phonenumbers.format_number(number, PhoneNumberFormat.NATIONAL))


def _plain(sender: str) -> str:
    """A name without case, or a number as a plus and digits."""
    sender = _DIRECTION_MARKS.sub("", sender).strip().casefold()
    number = _NUMBER.fullmatch(unicodedata.normalize("NFKC", sender))
    digits = _NO_DIGIT.sub("", number[2]) if number else ""
    return ("+" if number[1] else "") + digits if number and digits.strip("*") else sender


def _is_number(plain: str) -> bool:
    return plain.removeprefix("+").replace("*", "").isdecimal()


def _matches_all(plain: str) -> bool:
    return "*" in plain and not any(map(str.isalnum, plain))


def _best_reading(plain: str, region: str | None) -> PhoneNumber | None:
    """As a number of the region, or as one whose plus was left out: a real one before any other."""
    if len(plain) < _SHORTEST_NUMBER:
        return None
    spellings = [plain]
    if plain[0] not in "+0":  # rules are kept without their zeros, and so are spreadsheets' numbers
        spellings += [f"0{plain}", f"+{plain}"]
        own_code = str(phonenumbers.country_code_for_region(region)) if region else "+"
        if plain.startswith(own_code) and len(plain) > _USUAL_NATIONAL_NUMBER:
            spellings.reverse()
    readings = []
    for spelling in spellings:
        with suppress(phonenumbers.NumberParseException):
            number = phonenumbers.parse(spelling, region)
            if phonenumbers.is_possible_number_with_reason(number) == ValidationResult.IS_POSSIBLE:
                readings.append(number)
    return max(readings, key=phonenumbers.is_valid_number, default=None)


def _e164(number: PhoneNumber | None) -> str:
    return phonenumbers.format_number(number, PhoneNumberFormat.E164) if number else ""


def _national_part(e164: str) -> str:
    number = _best_reading(e164, None)
    return str(number.national_number) if number else e164
