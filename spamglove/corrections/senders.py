"""Match senders however their name or number is written."""

import re
from collections.abc import Mapping

from spamglove.errors import InputError

_NUMBER = re.compile(r"(\+|00)?([\d\s().-]+)")
_SHORTEST_NATIONAL_NUMBER = 8


def sender_key(sender: str) -> str:
    """A name without case, or a number without spaces, punctuation and leading zeros."""
    sender = sender.strip().casefold()
    number = _NUMBER.fullmatch(sender)
    digits = re.sub(r"\D", "", number[2]).lstrip("0") if number else ""
    return ("+" if number[1] else "") + digits if number and digits else sender


def checked_key(sender: str) -> str:
    """The key of a sender that a rule is being made for."""
    if not (key := sender_key(sender)):
        raise InputError("the sender is empty; give a name, a number or a short code")
    return key


class SenderRules:
    """A number with a country code also matches the same number without one. Allow wins."""

    def __init__(self, rules: Mapping[str, str]) -> None:
        self._exact = dict(rules)
        self._national: dict[str, set[str]] = {}
        for key, rule in rules.items():
            for form in _without_country(key):
                self._national.setdefault(form, set()).add(rule)

    def __bool__(self) -> bool:
        return bool(self._exact)

    def rule_for(self, sender: str) -> str | None:
        """`allow`, `block` or None."""
        key = sender_key(sender)
        found = {self._exact.get(form) for form in (key, *_without_country(key))}
        found |= self._national.get(key, set())
        return next((rule for rule in ("allow", "block") if rule in found), None)


def _without_country(key: str) -> list[str]:
    forms = (key[1 + code_digits :] for code_digits in range(4)) if key.startswith("+") else ()
    return [form for form in forms if len(form) >= _SHORTEST_NATIONAL_NUMBER]
