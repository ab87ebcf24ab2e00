"""How the memory budget is shared out."""

from dataclasses import dataclass

from spamglove.errors import InputError
from spamglove.glove.settings import Resources

_MB = 10**6
_PROGRAM = 220 * _MB  # Python, NumPy and Numba, with room to compile
_LEAST_WORK = 80 * _MB
_READING_THREAD = 30 * _MB
_BYTES_A_DISTINCT_WORD = 80  # its key, slot, count and spelling, while the tables double
_BYTES_A_KEPT_WORD = 120
_BYTES_A_TOKEN = 12  # in a segment: the token twice while it is gathered, and its position
_BYTES_A_CELL = 40  # in a stripe: merged in, counted out, and packed
_LARGEST_SEGMENT = 1 << 30  # positions are 32-bit
_LARGEST_STRIPE = 16_000_000


@dataclass(frozen=True)
class Budget:
    """Stored arrays take a share of the memory; the stage that is running takes the rest."""

    resources: Resources

    def __post_init__(self) -> None:
        self._require(_LEAST_WORK, "the program itself")

    @property
    def store_room(self) -> int:
        """Bytes of tokens and pairs that stay in memory. A small budget keeps none."""
        return max(0, (self.resources.memory - _PROGRAM - 300 * _MB) // 2)

    @property
    def reading_threads(self) -> int:
        """Threads that clean text."""
        return self._threads(self._work // 4, _READING_THREAD)

    @property
    def segment_tokens(self) -> int:
        """Tokens that are counted together."""
        return min(self._work // 3 // _BYTES_A_TOKEN, _LARGEST_SEGMENT)

    def counting_threads(self, words: int) -> int:
        """Threads that count, each with a scratch row as wide as the vocabulary."""
        return self._threads(self._work // 3, 20 * _MB + _BYTES_A_CELL * words)

    def stripe_cells(self, words: int) -> int:
        """The most cells that one thread should hold."""
        return min(
            self._work // 2 // self.counting_threads(words) // _BYTES_A_CELL, _LARGEST_STRIPE
        )

    def check_distinct_words(self, words: int) -> None:
        """Refuse a corpus whose words alone outgrow the budget."""
        self._require(words * _BYTES_A_DISTINCT_WORD * 4 // 3, f"{words:,} distinct words")

    def check_model(self, words: int, dim: int, width: int) -> None:
        """Refuse vectors that outgrow the budget: two tables, their sum, and a copy to save."""
        needed = words * (4 * (2 * width + 2 * dim) + _BYTES_A_KEPT_WORD) + 30 * _MB
        self._require(needed, f"the vectors of {words:,} words")

    @property
    def _work(self) -> int:
        return self.resources.memory - _PROGRAM - self.store_room

    def _threads(self, room: int, each: int) -> int:
        return max(1, min(self.resources.threads, room // each))

    def _require(self, needed: int, what: str) -> None:
        if needed > self._work:
            memory = _PROGRAM + needed + max(0, needed - 300 * _MB)
            raise InputError(
                f"{self.resources.memory // _MB} MB of memory is too little for {what}; "
                f"allow at least {memory // _MB + 1} MB"
            )
