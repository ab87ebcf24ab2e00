"""Keep message text from driving a terminal."""

import re
from collections.abc import Iterable

_UNSAFE_ON_TERMINALS = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Text with anything that could drive a terminal spelled out, as JSON would spell it."""
    return _UNSAFE_ON_TERMINALS.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def printable_lines(lines: Iterable[str]) -> bytes:
    """Each line as one line of a terminal, with a sign for any line break inside it."""
    shown = "".join(printable(line.replace("\n", " ⏎ ")) + "\n" for line in lines)
    return shown.encode(errors="replace")
