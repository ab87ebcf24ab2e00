"""Read a SQLite file that anyone could have made."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from spamglove.messages.limits import LONGEST_RECORD


class Database:
    """Only stored columns of plain tables are read: a view could compute without end.

    An `immutable` one is read in place, without its log, and nothing is written beside it.
    """

    def __init__(self, path: Path, immutable: bool = False) -> None:
        address = f"{path.resolve().as_uri()}?immutable={int(immutable)}"
        self._connection = sqlite3.connect(address, uri=True, check_same_thread=False)
        self._connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, LONGEST_RECORD)
        self._connection.text_factory = lambda data: data.decode(errors="replace")

    def close(self) -> None:
        """Let go of the file."""
        self._connection.close()

    def columns(self, table: str) -> set[str]:
        """The names of a table's columns, in lower case; none if there is no such table."""
        query = (
            "SELECT lower(c.name) FROM sqlite_master t, pragma_table_info(t.name) c "
            "WHERE t.type = 'table' AND t.rootpage > 0 AND lower(t.name) = lower(?)"
        )
        return {name for (name,) in self._connection.execute(query, [table])}

    def rows(self, table: str, **types: str) -> Iterator[tuple[Any, ...]]:
        """These columns as these SQL types. They vary by version, so a missing one is None."""
        if not (present := self.columns(table)):
            return iter([])
        cells = (
            f'CAST("{name}" AS {kind})' if name.lower() in {*present, "rowid"} else "NULL"
            for name, kind in types.items()
        )
        return self._connection.execute(f'SELECT {", ".join(cells)} FROM "{table}" NOT INDEXED')
