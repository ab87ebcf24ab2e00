"""How long jobs report their progress."""

from collections.abc import Callable

# Called with the stage's name, the share of it that is done (None if unknown), and a short note.
Progress = Callable[[str, float | None, str], None]


def silent(stage: str, done: float | None, note: str) -> None:
    """Report nothing."""
