"""Write a file, and read its messages."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet

from spamglove import read_messages


def write(name, content):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def rows_of(name, content=None, **options):
    table = read_messages(name if content is None else write(name, content), **options)
    return list(zip(table["label"], table["text"], strict=True))


def texts_of(name, content, **options):
    return list(read_messages(write(name, content), labelled=False, **options)["text"])


def repeating_parquet():
    """A few hundred bytes that hold one text of a megabyte 5,000 times."""
    texts = pa.DictionaryArray.from_arrays(pa.array([0] * 5000, pa.int32()), ["a" * 1_000_000])
    pa.parquet.write_table(pa.table({"text": texts}), "a.parquet", compression="zstd")
    return Path("a.parquet")


def database(path, **tables):
    """A SQLite file with a table for each list of objects."""
    with closing(sqlite3.connect(path)) as connection, connection:
        for name, rows in tables.items():
            connection.execute(f"CREATE TABLE {name} ({', '.join(rows[0])})")
            places = ", ".join(f":{column}" for column in rows[0])
            connection.executemany(f"INSERT INTO {name} VALUES ({places})", rows)
    return path


def apple_store(path, *messages):
    usual = dict.fromkeys(("subject", "text", "attributedBody", "associated_message_type"))
    usual |= {"handle_id": 1, "date": 0, "is_from_me": 0, "item_type": 0}
    handles = [{"id": "+447700900123"}, {"id": "+14155550100"}]
    return database(path, message=[usual | message for message in messages], handle=handles)
