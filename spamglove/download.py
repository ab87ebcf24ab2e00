"""Fetch a published file, and check it."""

import errno
from pathlib import Path

_RETRIES = 3


class DownloadError(Exception):
    """A host did not give the file. The message is the cause."""


def fetch(url: str, checksum: str, target: Path, progress: bool = False) -> Path:
    """Download to `target` unless it is there with this SHA-256, trying again if that fails."""
    import pooch
    import requests

    pooch.get_logger().setLevel("WARNING")
    files = pooch.create(
        target.parent,
        "",
        registry={target.name: checksum},
        urls={target.name: url},
        retry_if_failed=_RETRIES,
    )
    try:
        return Path(files.fetch(target.name, progressbar=progress))
    except requests.RequestException as error:
        cause: BaseException = error
        while earlier := cause.__cause__ or cause.__context__:
            cause = earlier
        raise DownloadError(str(cause)) from error
    except ValueError as error:
        raise DownloadError("wrong checksum") from error
    except OSError as error:  # no other host would do better
        code = error.errno or errno.EIO
        raise OSError(
            code, f"cannot save the download ({error.strerror or error})", target
        ) from error
