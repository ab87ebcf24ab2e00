"""Four corpora of real messages, which the shipped model is trained on but does not ship with."""

from pathlib import Path
from typing import NamedTuple

from spamglove.download import DownloadError, fetch
from spamglove.errors import InputError
from spamglove.files import data_folder


class Corpus(NamedTuple):
    """A published CSV file, pinned by its commit and its SHA-256."""

    place: str
    checksum: str
    text_column: str


HOST = "https://raw.githubusercontent.com"
CORPORA = {
    "smishx": Corpus(
        "yizhu-joy/SmishX/116a8c827741e0572563f678d25ed04306b1e3ff/data/dataset.csv",
        "8d65e373b17477c34e8f1c619e6f59d249e8fca21276cabdd03a55d11a469285",
        "SMS",
    ),
    "india": Corpus(
        "junioralive/india-spam-sms-classification/09137cc677a7d8d24caef0817de41f55a6b3ed44/"
        "dataset/spam_ham_india.csv",
        "e6a28126d1c4ec9d805a10cd89f2de2bb63650532102e9f35ab05c909c3a79f3",
        "Msg",
    ),
    "philippines": Corpus(
        "scottleechua/data/ad50c348c53f738645f78ee8baa8be5082a1de91/"
        "spam-and-marketing-sms/text-messages.csv",
        "a3724dca065ee8ed23eb18fb6382657e2559f2b0c0364aaf9c14277af1974e32",
        "text",
    ),
    "mishra-soni": Corpus(
        "TelecomsXChangeAPi/OpenTextShield/dfdfbe0bc8fb8a1ec9d448ef95742804f3a2a183/"
        "evals/datasets/mishra_soni_5971.csv",
        "649844f1c62a6b27e145eaf17a65f7010c56c390e11a794ea8329993a05ba71e",
        "TEXT",
    ),
}


def downloaded_corpora() -> Path | None:
    """The folder that `download_corpora` fills, if it holds them all."""
    folder = data_folder() / "corpora"
    return folder if all((folder / f"{name}.csv").is_file() for name in CORPORA) else None


def download_corpora() -> Path:
    """Fetch each corpus that is missing or changed, and return their folder."""
    folder = data_folder() / "corpora"
    for name, corpus in CORPORA.items():
        url, target = f"{HOST}/{corpus.place}", folder / f"{name}.csv"
        try:
            fetch(url, corpus.checksum, target)
        except DownloadError as error:
            raise InputError(f"could not download {url} ({error}); save it as {target}") from error
    return folder


def corpus_file(folder: Path, name: str) -> Path:
    """The published file in this folder. Categories go by row number, so no other will do."""
    import pooch

    path, corpus = folder / f"{name}.csv", CORPORA[name]
    if not path.is_file() or pooch.file_hash(str(path)) != corpus.checksum:
        raise InputError(f"{path} is missing or changed; get it from {HOST}/{corpus.place}")
    return path
