"""Write a file, and read its messages."""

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
