"""Corrections and sender rules, in a SQLite file that only its owner can read."""

import os
import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from spamglove.corrections.senders import check_rule, checked_region, rule_key
from spamglove.errors import InputError
from spamglove.files import StrPath, corrections_path
from spamglove.messages.labels import is_spam
from spamglove.messages.limits import LONGEST_MESSAGE
from spamglove.text.texts import Texts

SCHEMA_VERSION = 1
_SCHEMA = (
    """CREATE TABLE corrections (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        text TEXT NOT NULL UNIQUE,
        label TEXT NOT NULL CHECK (label IN ('spam', 'ham')),
        date TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ', 'now')))""",
    """CREATE TABLE senders (
        sender TEXT PRIMARY KEY,
        rule TEXT NOT NULL CHECK (rule IN ('allow', 'block')))""",
    f"PRAGMA user_version = {SCHEMA_VERSION}",
)
_SETTINGS = "CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)"
_WAIT_SECONDS = 60


class Correction(NamedTuple):
    """A text and the label that the user gave it."""

    text: str
    label: str
    date: str
    id: int


class CorrectionStore:
    """A write is on disk when its call returns. Any number of processes may share the file."""

    def __init__(self, path: StrPath | None = None) -> None:
        self.path = Path(path) if path else corrections_path()

    def learn(self, texts: Iterable[str], labels: Iterable[object]) -> int:
        """Record each text's label, replacing any earlier one. Returns the number of texts."""
        pairs = zip(Texts.of(texts), map(_side, labels), strict=False)
        stored = {text.strip(): label for text, label in pairs if text.strip()}
        if not stored or max(len(text.encode()) for text in stored) > LONGEST_MESSAGE:
            raise InputError(f"a correction needs a text of 1 to {LONGEST_MESSAGE:,} bytes")
        with self._transaction(write=True) as database:
            database.executemany(
                "INSERT OR REPLACE INTO corrections (text, label) VALUES (?, ?)", stored.items()
            )
        return len(stored)

    def forget(self, texts: Iterable[str] = (), ids: Iterable[int] = ()) -> int:
        """Remove the corrections with these texts or numbers. Returns how many there were."""
        given, numbers = set(map(_as_files_hold_it, Texts.of(texts))), set(ids)
        with self._transaction(write=True) as database:
            stored = database.execute("SELECT id, text FROM corrections").fetchall()
            rows = [(n,) for n, text in stored if n in numbers or _as_files_hold_it(text) in given]
            database.executemany("DELETE FROM corrections WHERE id = ?", rows)
        return len(rows)

    def corrections(self) -> list[Correction]:
        """Every correction, oldest first."""
        rows = self._select("corrections", "text, label, date, id", "ORDER BY id")
        return list(map(Correction._make, rows))

    def sender_rules(self) -> dict[str, str]:
        """`allow` or `block`, by sender."""
        return dict(self._select("senders", "sender, rule", "ORDER BY sender"))

    def region(self) -> str | None:
        """The country of numbers that are written without a country code."""
        return dict(self._select("settings", "name, value")).get("region")

    def set_region(self, region: str) -> None:
        """Keep a region. Rules gain its country code now, so that a later one cannot move them."""
        checked = checked_region(region)
        with self._transaction(write=True) as database:
            database.execute(_SETTINGS)
            database.execute("INSERT OR REPLACE INTO settings VALUES ('region', ?)", [checked])
            # Where two spellings of one sender disagree, allow comes last and stays.
            rules = database.execute("SELECT * FROM senders ORDER BY rule DESC").fetchall()
            database.execute("DELETE FROM senders")
            rows = ((rule_key(sender, checked), rule) for sender, rule in rules)
            database.executemany("INSERT OR REPLACE INTO senders VALUES (?, ?)", rows)

    def set_sender_rule(self, sender: str, rule: str | None, region: str | None) -> str | None:
        """Store a sender's rule, or remove it. Returns its spelling here, if anything changed."""
        if rule:
            check_rule(sender)
        if region:
            self.set_region(region)
        region = self.region()
        key = rule_key(str(sender), region)
        with self._transaction(write=True) as database:
            stored = database.execute("SELECT sender FROM senders").fetchall()
            same = [row for row in stored if rule_key(row[0], region) == key]
            database.executemany("DELETE FROM senders WHERE sender = ?", same)
            if rule:
                database.execute("INSERT INTO senders VALUES (?, ?)", (key, rule))
        return key if rule or same else None

    def stamp(self) -> tuple[int, ...]:
        """A value that changes when the file does."""
        try:
            status = self.path.stat()
        except OSError:
            return ()
        return status.st_mtime_ns, status.st_size, status.st_ino

    def _select(self, table: str, columns: str, order: str = "") -> list[tuple]:
        if not self.stamp():
            return []
        with self._transaction(write=False) as database:
            found = database.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [table])
            query = f"SELECT {columns} FROM {table} {order}"
            return database.execute(query).fetchall() if found.fetchone() else []

    @contextmanager
    def _transaction(self, write: bool) -> Iterator[sqlite3.Connection]:
        if write and not self.stamp():
            self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
            os.close(os.open(self.path, os.O_CREAT | os.O_WRONLY, 0o600))
        try:
            with closing(
                sqlite3.connect(self.path, timeout=_WAIT_SECONDS, isolation_level=None)
            ) as database:
                database.execute("PRAGMA secure_delete = ON")  # forgotten text leaves the file
                database.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                version = database.execute("PRAGMA user_version").fetchone()[0]
                if version > SCHEMA_VERSION:
                    raise InputError(f"{self.path} is from a newer spamglove; upgrade to use it")
                if write and version == 0:
                    for statement in _SCHEMA:
                        database.execute(statement)
                yield database
                database.execute("COMMIT")
        except sqlite3.Error as error:
            raise InputError(
                f"cannot use {self.path} ({error}); "
                "mend or move it, or classify with --no-corrections"
            ) from error


def _side(label: object) -> str:
    if (spam := is_spam(label)) is None:
        raise InputError(f"{label!r} is not a label; use spam or ham")
    return "spam" if spam else "ham"


def _as_files_hold_it(text: str) -> str:
    """Reading a file turns every line ending into a line feed."""
    return re.sub("\r\n?", "\n", text.strip())
