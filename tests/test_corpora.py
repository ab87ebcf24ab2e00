import hashlib
from pathlib import Path

import pytest

from spamglove import InputError, shipped_messages
from spamglove.messages import corpora

CONTENT = b"text\nhello\n"


@pytest.fixture
def published(local_server, monkeypatch):
    Path("owner").mkdir()
    Path("owner/data.csv").write_bytes(CONTENT)
    corpus = corpora.Corpus("owner/data.csv", hashlib.sha256(CONTENT).hexdigest(), "text")
    monkeypatch.setattr(corpora, "HOST", local_server)
    monkeypatch.setattr(corpora, "CORPORA", {"inbox": corpus})
    return Path("owner/data.csv")


def test_corpora_are_downloaded_once(published):
    assert corpora.downloaded_corpora() is None
    folder = corpora.download_corpora()
    published.unlink()
    assert corpora.download_corpora() == corpora.downloaded_corpora() == folder
    assert corpora.corpus_file(folder, "inbox").read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("change", "reason"),
    [(lambda path: path.write_text("other"), "checksum"), (Path.unlink, "404")],
)
def test_a_failed_download_keeps_nothing_and_names_the_cause(published, change, reason):
    change(published)
    with pytest.raises(InputError, match=f"could not download .*{reason}.*save it as .*inbox.csv"):
        corpora.download_corpora()
    assert not list(Path("home/corpora").iterdir())


def test_a_folder_must_hold_the_published_files():
    Path("smishx.csv").write_text("SMS\nanother file\n")
    with pytest.raises(InputError, match=r"smishx\.csv is missing or changed; get it from https"):
        shipped_messages(".")


def test_the_real_corpora_have_their_categories(real_corpora):
    messages = shipped_messages(real_corpora)
    counts = messages.loc[messages["calibrates"], "category"].value_counts().to_dict()
    assert counts == {"fraud": 1173, "marketing": 1450, "notice": 332, "personal": 797}
    first = messages[messages["source"] == "smishx"].iloc[0]
    assert first["category"] == "notice" and first["text"].startswith("Shipped: Your Amazon")
