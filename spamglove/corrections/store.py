"""Corrections and sender rules, in a SQLite file that only its owner can read."""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from spamglove.errors import InputError
from spamglove.files import StrPath, data_folder
from spamglove.messages import labels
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
_WAIT_SECONDS = 60


class Correction(NamedTuple):
    """A text and the label that the user gave it."""

    text: str
    label: str
    date: str


class CorrectionStore:
    """A write is on disk when its call returns. Any number of processes may share the file."""

    def __init__(self, path: StrPath | None = None) -> None:
        self.path = Path(path) if path else data_folder() / "corrections.sqlite"

    def learn(self, texts: Iterable[str], label: str) -> int:
        """Record the texts' label, replacing any earlier one. Returns how many texts there were."""
        if (spam := labels.is_spam(label)) is None:
            raise InputError(f"{label!r} is not a label; use spam or ham")
        stored = _stripped(texts)
        if not stored or max(len(text.encode()) for text in stored) > LONGEST_MESSAGE:
            raise InputError(f"a correction needs a text of 1 to {LONGEST_MESSAGE:,} bytes")
        with self._transaction(write=True) as database:
            rows = ((text, "spam" if spam else "ham") for text in stored)
            database.executemany(
                "INSERT OR REPLACE INTO corrections (text, label) VALUES (?, ?)", rows
            )
        return len(stored)

    def forget(self, texts: Iterable[str]) -> int:
        """Remove the corrections of exactly these texts. Returns how many there were."""
        rows = [(text,) for text in _stripped(texts)]
        with self._transaction(write=True) as database:
            return database.executemany("DELETE FROM corrections WHERE text = ?", rows).rowcount

    def corrections(self) -> list[Correction]:
        """Every correction, oldest first."""
        return list(
            map(Correction._make, self._select("text, label, date FROM corrections ORDER BY id"))
        )

    def sender_rules(self) -> dict[str, str]:
        """`allow` or `block`, by sender."""
        return dict(self._select("sender, rule FROM senders ORDER BY sender"))

    def set_sender_rule(self, sender: str, rule: str | None) -> bool:
        """Store a rule under this exact spelling, or remove it. Returns whether a row changed."""
        with self._transaction(write=True) as database:
            if rule:
                done = database.execute(
                    "INSERT OR REPLACE INTO senders VALUES (?, ?)", (sender, rule)
                )
            else:
                done = database.execute("DELETE FROM senders WHERE sender = ?", (sender,))
            return done.rowcount > 0

    def stamp(self) -> tuple[int, ...]:
        """A value that changes when the file does."""
        try:
            status = self.path.stat()
        except OSError:
            return ()
        return status.st_mtime_ns, status.st_size, status.st_ino

    def _select(self, query: str) -> list[tuple]:
        if not self.stamp():
            return []
        with self._transaction(write=False) as database:
            is_new = database.execute("PRAGMA user_version").fetchone()[0] == 0
            return [] if is_new else database.execute(f"SELECT {query}").fetchall()

    @contextmanager
    def _transaction(self, write: bool) -> Iterator[sqlite3.Connection]:
        if write and not self.stamp():
            self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
            os.close(os.open(self.path, os.O_CREAT | os.O_WRONLY, 0o600))
        try:
            with closing(
                sqlite3.connect(self.path, _WAIT_SECONDS, isolation_level=None)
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


def _stripped(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(stripped for text in Texts.of(texts) if (stripped := text.strip())))
