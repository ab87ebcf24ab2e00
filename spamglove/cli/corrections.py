"""spamglove learn, forget, corrections and senders"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import TYPE_CHECKING, Any

import click

from spamglove.cli import options
from spamglove.cli.console import say, telling_notes, writing
from spamglove.cli.outputs import guard_outputs
from spamglove.errors import InputError
from spamglove.messages import labels
from spamglove.messages.source import ReadOptions
from spamglove.messages.terminal import printable

if TYPE_CHECKING:
    from spamglove.corrections.store import CorrectionStore
    from spamglove.messages.read import Batch

_messages = options.combined(
    click.argument("files", nargs=-1, metavar="[FILE]..."),
    click.option("--text", "texts", multiple=True, help="A message. May be repeated."),
)


@click.command()
@click.option("--spam", is_flag=True, help="The messages are spam.")
@click.option("--ham", is_flag=True, help="The messages are wanted.")
@_messages
@options.labelled_options
def learn(
    spam: bool, ham: bool, files: Sequence[str], texts: Sequence[str], **reading: Any
) -> None:
    """Correct the verdict on messages and on their near-copies.

    A file with labels needs neither --spam nor --ham.

    \b
    Example:
      spamglove learn --ham --text "Your table at Luigi's is ready: luigis.top/t/12"
    """
    if spam and ham:
        raise click.UsageError("give either --spam or --ham")
    flag = "spam" if spam else "ham" if ham else None
    sides: dict[str, str] = {}
    for batch in _batches(files, texts, ReadOptions(labels="optional", **reading)):
        sides |= zip(map(str.strip, batch.texts), _sides(batch, flag), strict=True)
    sides.pop("", None)
    _store().learn(sides.keys(), sides.values())
    for side, count in Counter(sides.values()).items():
        say(f"Learned as {side}: {count:,}")


@click.command()
@_messages
@click.option(
    "--id",
    "ids",
    type=click.IntRange(1),
    multiple=True,
    metavar="N",
    help="A correction's number, as `decided_by` and `corrections list` give it. May be repeated.",
)
@options.reader_options
def forget(files: Sequence[str], texts: Sequence[str], ids: Sequence[int], **reading: Any) -> None:
    """Undo corrections.

    \b
    Examples:
      spamglove forget --text "Your table at Luigi's is ready: luigis.top/t/12"
      spamglove forget --id 12
    """
    batches = _batches(files, texts, ReadOptions(**reading)) if files or texts or not ids else ()
    count = _store().forget([text for batch in batches for text in batch.texts], ids)
    hint = "" if count else " (give a text or an --id as `spamglove corrections list` shows it)"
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
    lines = [f"#{c.id:<4} {c.date}  {c.label:<4}  {c.text}" for c in store.corrections()]
    lines += [f"{rule} {sender}" for sender, rule in store.sender_rules().items()]
    if region := store.region():
        lines.append(f"region {region}")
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
    from spamglove.messages.formulas import CORRECTION_NAMES

    store, format = _store(), format_for(output or "")
    guard_outputs([output], [str(store.path)])
    stored = store.corrections()
    columns = {name: [getattr(item, name) for item in stored] for name in CORRECTION_NAMES}
    with writing(output) as write:
        write(
            csv_header(list(columns)) + to_csv(columns)
            if format == "csv"
            else to_json_lines(columns)
        )


@click.command()
@click.argument("action", type=click.Choice(["allow", "block", "remove", "region"]))
@click.argument("sender")
@options.region_option
def senders(action: str, sender: str, region: str | None) -> None:
    """Allow or block a sender, or remove its rule.

    SENDER is a phone number, a short code or a name, in which * stands for any characters.
    A region is kept with the rules; `senders region GB` sets it alone. `spamglove corrections list`
    shows the rules.

    \b
    Examples:
      spamglove senders allow "07700 900123" --region GB
      spamglove senders block "*-PROMO-*"
    """
    from spamglove.corrections.senders import lacks_country

    if action == "region":
        _store().set_region(sender)
        say(f"Numbers without a country code are now read as in {sender.upper()}")
        return
    key = _store().set_sender_rule(sender, None if action == "remove" else action, region)
    if not key:
        raise InputError(f"there is no rule for {sender}; see: spamglove corrections list")
    done = {"allow": "Allowed", "block": "Blocked", "remove": "Removed the rule for"}[action]
    say(f"{done} {sender}")
    if action == "allow" and lacks_country(key):
        say("Note: this matches only senders without a country code; give --region, or a +")


def _store() -> "CorrectionStore":
    from spamglove.corrections.store import CorrectionStore

    return CorrectionStore()


def _batches(files: Sequence[str], texts: Sequence[str], how: ReadOptions) -> Iterator["Batch"]:
    files = options.input_files(files, texts)
    from spamglove.messages.folders import list_sources
    from spamglove.messages.read import Batch, read_batches

    if texts:
        yield Batch.of(texts, "--text")
    with telling_notes() as notes:
        for source in list_sources(files, notes):
            yield from read_batches(source, how, notes)


def _sides(batch: "Batch", flag: str | None) -> Iterator[str]:
    """Each message's own label, or else the flag's."""
    if "label" not in batch.fields and not flag:
        raise click.UsageError(f"{batch.source} has no labels; give either --spam or --ham")
    for row, label in zip(batch.rows, batch.fields.get("label", repeat("")), strict=False):
        spam = labels.is_spam(label.strip() or flag)
        side, place = "spam" if spam else "ham", f"{batch.source}, row {row:,}"
        if spam is None:
            raise InputError(f"{place}: {label[:40]!r} is not a label; {labels.ADVICE}")
        if flag and side != flag:
            raise InputError(
                f"{place} is labelled {label}, which contradicts --{flag}; leave the flag out to "
                "use the file's labels, or remove their column"
            )
        yield side
