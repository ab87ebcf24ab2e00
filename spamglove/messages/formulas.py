"""The apostrophe that keeps a spreadsheet from running a text: put on in CSV, and taken off."""

import re
from collections.abc import Sequence
from itertools import compress, pairwise, repeat

import numpy as np

from spamglove.text.texts import Texts

# The first columns of what `classify` writes, and those of `corrections export` and `--to-label`.
VERDICT_NAMES = ("source", "row", "text", "label", "score", "unsure", "decided_by")
CORRECTION_NAMES = ("label", "text", "date")
TO_LABEL_NAMES = ("label", "text", "copies", "guess")

# A formula behind apostrophes gets one more, so that taking one off always gives the text back.
_FORMULA = re.compile(rb"(?!\+[\d ()-]+\Z)'*[=+@\t\r-]")
_MAY_START_FORMULA = b"'=+-@\t\r"


def defused(texts: Texts) -> Texts:
    """The texts, with an apostrophe before each formula. A phone number is none."""
    suspects = texts.rows_starting_with(_MAY_START_FORMULA)
    starts, ends = texts.offsets[suspects].tolist(), texts.offsets[suspects + 1].tolist()
    found = map(_FORMULA.match, repeat(texts.data), starts, ends)
    risky = list(compress(suspects.tolist(), found))
    if not risky:
        return texts
    cuts = [0, *texts.offsets[risky].tolist(), len(texts.data)]
    data = b"'".join(texts.data[start:end] for start, end in pairwise(cuts))
    return Texts(data, texts.offsets + np.searchsorted(risky, np.arange(len(texts) + 1)))


def restored(cell: str) -> str:
    """The text that `defused` made this cell of."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell.encode(), 1) else cell


def is_own_table(names: Sequence[str]) -> bool:
    """Whether spamglove wrote a table with these columns."""
    firsts = tuple(names[: len(VERDICT_NAMES)])
    return firsts in (VERDICT_NAMES, CORRECTION_NAMES) or is_to_label(names)


def is_to_label(names: Sequence[str]) -> bool:
    """Whether this is a table to label, even after a column has been moved or deleted."""
    known = {name.lower() for name in names}.intersection(TO_LABEL_NAMES)
    return {"label", "text"} < known
