"""Get Stanford's glove.6B vectors by name."""

from pathlib import Path
from urllib.parse import urlsplit

from spamglove.download import DownloadError, fetch
from spamglove.errors import InputError
from spamglove.files import data_folder

NAMES = tuple(f"glove.6B.{dim}d" for dim in (50, 100, 200, 300))
ARCHIVE = "glove.6B.zip"
# The same vectors in two archives: each address with its SHA-256.
MIRRORS = {
    "https://huggingface.co/stanfordnlp/glove/resolve/"
    "1db2080b2d94def6e5b0386a523102f9d8849e9d/glove.6B.zip": (
        "6471382cdd837544bf3ac72497a38715e845897d265b2b424b4761832009c837"
    ),
    "https://nlp.stanford.edu/data/glove.6B.zip": (
        "617afb2fe6cbd085c235baf7a465b96f4112bd7f7ccb2b2cbd649fed9cbcf2fb"
    ),
}


def downloaded(name: str) -> Path | None:
    """The text file or the archive that holds these vectors, if it is on this machine."""
    candidates = data_folder() / f"{name}.txt", data_folder() / ARCHIVE
    return next((path for path in candidates if path.is_file()), None)


def download(name: str = NAMES[0]) -> Path:
    """Like `downloaded`, but fetches the archive (862 MB) if need be, and checks it."""
    if name not in NAMES:
        raise InputError(f"there are no vectors called {name!r}; choose from {', '.join(NAMES)}")
    if path := downloaded(name):
        return path
    causes = []
    for url, checksum in MIRRORS.items():
        try:
            return fetch(url, checksum, data_folder() / ARCHIVE, progress=True)
        except DownloadError as error:
            causes.append(f"{urlsplit(url).hostname}: {error}")
    raise InputError(
        f"could not download {name} ({'; '.join(causes)}); get {url} and put it, "
        f"or {name}.txt from it, in {data_folder()}"
    )
