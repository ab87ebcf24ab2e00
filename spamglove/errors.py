"""The errors that users are meant to read."""

import importlib
from collections.abc import Sequence
from types import ModuleType


class InputError(ValueError):
    """Bad input. The message is one line that names the place and the remedy."""


class InputTypeError(InputError, TypeError):
    """Input of the wrong type."""


class MissingExtraError(ImportError):
    """An optional dependency is not installed."""


def check_choice(name: str, value: object, choices: Sequence[str]) -> None:
    """Refuse a setting that is none of its choices."""
    if value not in choices:
        raise InputError(f"{name} is {value!r}; choose one of {', '.join(choices)}")


def import_extra(module: str, extra: str) -> ModuleType:
    """Import `module`, or say which extra provides it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f'{error.name} is not installed; in the spamglove folder run: pip install ".[{extra}]"'
        ) from error
