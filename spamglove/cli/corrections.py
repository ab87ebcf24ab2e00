"""spamglove learn, forget, corrections and senders"""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from spamglove.cli import options
from spamglove.cli.console import say, say_notes, writing
from spamglove.corrections.senders import checked_key
from spamglove.errors import InputError
from spamglove.files import check_output
from spamglove.messages.terminal import printable

if TYPE_CHECKING:
    from spamglove.corrections.store import CorrectionStore

_messages = options.combined(
    click.argument("files", nargs=-1, metavar="[FILE]..."),
    click.option("--text", "texts", multiple=True, help="A message. May be repeated."),
    options.reader_options,
)


@click.command()
@click.option("--spam", is_flag=True, help="The messages are spam.")
@click.option("--ham", is_flag=True, help="The messages are wanted.")
@_messages
def learn(
    spam: bool, ham: bool, files: Sequence[str], texts: Sequence[str], **reading: Any
) -> None:
    """Correct the verdict on messages and on their near-copies.

    \b
    Example:
      spamglove learn --ham --text "Your table at Luigi's is ready: luigis.top/t/12"
    """
    if spam == ham:
        raise click.UsageError("give either --spam or --ham")
    label = "spam" if spam else "ham"
    say(f"Learned as {label}: {_store().learn(_texts(files, texts, reading), label):,}")


@click.command()
@_messages
def forget(files: Sequence[str], texts: Sequence[str], **reading: Any) -> None:
    """Undo corrections.

    \b
    Example:
      spamglove forget --text "Your table at Luigi's is ready: luigis.top/t/12"
    """
    count = _store().forget(_texts(files, texts, reading))
    hint = "" if count else " (give a text exactly as `spamglove corrections list` shows it)"
    say(f"Forgotten: {count:,}{hint}")


@click.group()
def corrections() -> None:
    """List or export the corrections.

    \b
    Example:
      spamglove corrections export -o corrections.csv
    """


@corrections.command("list")
def list_corrections() -> None:
    """Show the corrections and the sender rules.

    \b
    Example:
      spamglove corrections list
    """
    store = _store()
    lines = [f"{item.date}  {item.label:<4}  {item.text}" for item in store.corrections()]
    lines += [f"{rule} {sender}" for sender, rule in store.sender_rules().items()]
    for line in lines:
        print(printable(line))
    if not lines:
        say("There are no corrections or sender rules.")


@corrections.command()
@click.option(
    "-o",
    "--output",
    metavar="OUT",
    help="A .csv or .jsonl file.  [default: CSV on standard output]",
)
def export(output: str | None) -> None:
    """Write the corrections as labelled messages, to train on.

    \b
    Example:
      spamglove corrections export -o corrections.csv
      spamglove train corrections.csv --with-shipped -o mine.npz
    """
    from spamglove.classify.output import csv_header, format_for, to_csv, to_json_lines

    store, format = _store(), format_for(output or "")
    if output:
        check_output(output, [store.path])
    stored = store.corrections()
    columns = {name: [getattr(item, name) for item in stored] for name in ("label", "text", "date")}
    with writing(output, mode=0o600) as write:
        write(
            csv_header(list(columns)) + to_csv(columns)
            if format == "csv"
            else to_json_lines(columns)
        )


@click.command()
@click.argument("action", type=click.Choice(["allow", "block", "remove"]))
@click.argument("sender")
def senders(action: str, sender: str) -> None:
    """Allow or block a sender, or remove its rule.

    SENDER is a phone number, a short code or a name. `spamglove corrections list` shows the rules.

    \b
    Example:
      spamglove senders allow "+44 7700 900123"
    """
    if not _store().set_sender_rule(checked_key(sender), None if action == "remove" else action):
        raise InputError(f"there is no rule for {sender}; see: spamglove corrections list")
    done = {"allow": "Allowed", "block": "Blocked", "remove": "Removed the rule for"}[action]
    say(f"{done} {sender}")


def _store() -> "CorrectionStore":
    from spamglove.corrections.store import CorrectionStore

    return CorrectionStore()


def _texts(files: Sequence[str], texts: Sequence[str], reading: dict[str, Any]) -> list[str]:
    if not (files := options.input_files(files, texts)):
        return list(texts)
    from spamglove.messages.columns import ReadOptions
    from spamglove.messages.read import list_sources, read_batches

    notes: Counter[str] = Counter()
    batches = (
        b
        for source in list_sources(files, notes)
        for b in read_batches(source, ReadOptions(**reading), notes)
    )
    found = [*texts, *(text for batch in batches for text in batch.texts)]
    say_notes(notes)
    return found
