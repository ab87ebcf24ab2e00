"""Get Stanford's glove.6B vectors by name."""

from pathlib import Path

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
    import pooch

    pooch.get_logger().setLevel("WARNING")
    for url, checksum in MIRRORS.items():
        try:
            return Path(pooch.retrieve(url, checksum, ARCHIVE, data_folder(), progressbar=True))
        except OSError as error:
            reason = type(error).__name__
        except ValueError:
            reason = "wrong checksum"
    raise InputError(
        f"could not download {name} ({reason}); get {url} and put it, or {name}.txt from it, "
        f"in {data_folder()}"
    )
