"""The folder that Finder or iTunes makes of an iPhone, in which a file's name is a hash."""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing, suppress
from functools import cache, partial
from pathlib import Path

from spamglove.errors import InputError
from spamglove.messages.database import Database

# SHA-1 of "HomeDomain-Library/" and SMS/sms.db, its -wal, and AddressBook/AddressBook.sqlitedb.
STORE_NAME = "3d0d7e5fb2ce288813306e4d4636395e047a3d28"
LOG_NAME = "cd47480f213dba9bc38ee792775d17e3f5a73a59"
CONTACTS_NAME = "31bb7ba8914766d4ba40d6dfb6113c8b614be442"
_MANIFEST = "Manifest.plist"
_ADVICE = 'back up again, with "Encrypt local backup" turned off'
_PHONE, _EMAIL = 3, 4
_TAIL = 7  # digits that every way to write a number ends with


def is_backup(folder: Path) -> bool:
    """Whether a folder is a backup."""
    in_place = folder / STORE_NAME[:2] / STORE_NAME
    return (folder / _MANIFEST).is_file() or in_place.is_file()


def store_in(backup: Path) -> Path:
    """The backup's messages."""
    if store := _file_in(backup, STORE_NAME):
        return store
    raise InputError(
        f"{backup} is an iPhone backup that is encrypted, unfinished or without messages; {_ADVICE}"
    )


def check_not_encrypted(name: str, format: str | None) -> None:
    """An encrypted backup keeps its files' names, but they no longer start as what they are."""
    if Path(name).name == STORE_NAME and format != "sqlite":
        raise InputError(f"{name} is from an encrypted iPhone backup; {_ADVICE}")


def logs_beside(store: Path) -> dict[str, Path]:
    """The write-ahead log of a store that lies in a backup, if that has one, by its ending."""
    log = _beside(store, LOG_NAME)
    return {"-wal": log} if log else {}


def contacts_beside(store: Path | None) -> Callable[[str], str] | None:
    """What gives a sender's name, if the store lies in a backup with an address book."""
    if store and (path := _beside(store, CONTACTS_NAME)):
        with suppress(sqlite3.Error), closing(Database(path, immutable=True)) as database:
            return cache(partial(_contact_of, _address_book(database)))
    return None


def _beside(store: Path, name: str) -> Path | None:
    if store.name != STORE_NAME:
        return None
    return _file_in(store.parents[store.parent.name == STORE_NAME[:2]], name)


def _file_in(backup: Path, name: str) -> Path | None:
    """Before iOS 10, all the files lay at the top."""
    return next(filter(Path.is_file, [backup / name[:2] / name, backup / name]), None)


def _address_book(database: Database) -> dict[str, dict[str, str]]:
    """Names by address, under each address's tail."""
    people = database.rows(
        "ABPerson", rowid="INTEGER", First="TEXT", Last="TEXT", Organization="TEXT"
    )
    names = {n: f"{first or ''} {last or ''}".strip() or firm for n, first, last, firm in people}
    book: dict[str, dict[str, str]] = defaultdict(dict)
    values = database.rows("ABMultiValue", record_id="INTEGER", property="INTEGER", value="TEXT")
    for person, kind, value in values:
        if kind in (_PHONE, _EMAIL) and (address := _plain(value or "")):
            book[address[-_TAIL:]][address] = names.get(person) or ""
    return book


def _contact_of(book: dict[str, dict[str, str]], sender: str) -> str:
    """A number may be kept without its country code."""
    plain = _plain(sender)
    for address, name in book.get(plain[-_TAIL:], {}).items():
        if plain == address or (address.isdecimal() and plain.endswith(address)):
            return name
    return ""


def _plain(address: str) -> str:
    has_letters = any(map(str.isalpha, address))
    return address.casefold() if has_letters else re.sub(r"[^\d+]", "", address).lstrip("0")
