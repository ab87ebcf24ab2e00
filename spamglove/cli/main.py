"""The entry point: find the verb, and turn errors into one line and an exit status."""

import gc
import io
import logging
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

import click

from spamglove.cli.console import say
from spamglove.errors import InputError, MissingExtraError

_OBJECTS_BETWEEN_COLLECTIONS = 300_000
_SECONDS_A_TURN = 0.0005  # so that a reader in Python does not keep the kernels' threads waiting
_MODULES = {
    "classify": "classify",
    "campaigns": "campaigns",
    "train": "train",
    "evaluate": "evaluate",
    "compare": "compare",
    "learn": "corrections",
    "forget": "corrections",
    "corrections": "corrections",
    "senders": "corrections",
    "vectors": "vectors",
    "serve": "serve",
}


class _Verbs(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        return getattr(import_module(f"spamglove.cli.{_MODULES[cmd_name]}"), cmd_name)


@click.group(
    cls=_Verbs,
    context_settings={
        "help_option_names": ["-h", "--help"],
        "show_default": True,
        "max_content_width": 100,
    },
)
@click.version_option(package_name="spamglove")
def spamglove() -> None:
    """A fast SMS spam filter on GloVe features.

    \b
    Example:
      spamglove classify --text "Your parcel is held. Pay the fee at usps-redeliver.top"
    """


def main(arguments: Sequence[str]) -> int:
    """Run a command, and return its exit status."""
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: say(f"Note: {message}")
            with spamglove.make_context("spamglove", list(arguments)) as context:
                spamglove.invoke(context)
        sys.stdout.flush()
        return 0
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except KeyboardInterrupt:
        say("Interrupted.")
        return 130
    except BrokenPipeError:  # the reader, such as head, has all it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (InputError, MissingExtraError) as error:
        say(f"Error: {error}")
    except OSError as error:
        say(f"Error: {f'{error.filename}: ' if error.filename else ''}{error.strerror or error}")
    except MemoryError:
        say("Error: out of memory; give less input at a time, or close other programs")
    return 1


def run() -> NoReturn:
    """The `spamglove` command."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    for name in ("SIGTERM", "SIGHUP", "SIGQUIT"):  # as Ctrl-C, so that partial files are removed
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) != signal.SIG_IGN:  # which nohup asks for
            signal.signal(number, signal.default_int_handler)
    logger = logging.getLogger("spamglove")
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.INFO)
    # Numba's start makes many objects and little garbage; searching them takes a fifth of a run.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    sys.setswitchinterval(_SECONDS_A_TURN)
    status = main(sys.argv[1:])
    gc.freeze()
    sys.exit(status)
