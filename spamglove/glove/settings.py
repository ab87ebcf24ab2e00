"""What decides the vectors, and what only decides how they are computed."""

import math
import re
from dataclasses import dataclass, field

from spamglove.choices import DEVICES
from spamglove.errors import InputError, check_choice
from spamglove.threads import available_threads


@dataclass(frozen=True)
class Settings:
    """With the corpus, these decide every byte of the vectors."""

    dim: int = 50
    window: int = 15
    min_count: int = 5
    x_max: float = 10.0
    alpha: float = 0.75
    epochs: int = 15
    learning_rate: float = 0.05
    seed: int = 0

    def __post_init__(self) -> None:
        for name, (low, high) in _RANGES.items():
            if not low <= (value := getattr(self, name)) <= high:
                limits = f"at least {low}" if high == math.inf else f"from {low} to {high}"
                raise InputError(f"{name} is {value}; it must be {limits}")


_RANGES = {
    "dim": (1, 2000),
    "window": (1, 1000),
    "min_count": (1, math.inf),
    "x_max": (1e-3, 1e12),
    "alpha": (0, 10),
    "epochs": (1, math.inf),
    "learning_rate": (1e-9, math.inf),
    "seed": (0, 2**32 - 1),
}


@dataclass(frozen=True)
class Resources:
    """Neither `threads` nor `memory` (the whole process's, in bytes) changes the vectors."""

    threads: int = field(default_factory=available_threads)
    memory: int = 2 * 10**9
    device: str = "cpu"

    def __post_init__(self) -> None:
        check_choice("device", self.device, DEVICES)
        if self.threads < 1:
            raise InputError(f"threads is {self.threads}; it must be at least 1")


def parse_size(size: str) -> int:
    """The bytes in a size such as `500MB` or `2 GiB`."""
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?([kmgt])(i?)b?", size.strip().lower())
    if not match:
        raise InputError(f"{size!r} is not a size; write it like 500MB or 4GB")
    return int(float(match[1]) * (1024 if match[3] else 1000) ** ("kmgt".index(match[2]) + 1))
