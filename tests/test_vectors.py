import errno
import gzip
import hashlib
import http.server
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spamglove import InputError, WordVectors, evaluate_vectors, load_vectors
from spamglove.vectors import download, parse
from spamglove.vectors.combine import joined, lower_cased

ROYALS = "king 1 1 0\nqueen 1 0 1\nman 0 1 0\nwoman 0 0 1\napple -1 0.1 0.1\n"


def load(content, name="v.txt", **options):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return load_vectors(name, **options)


@pytest.mark.parametrize(
    "word", [". . .", "at name@example.com", "\x85", "a\xa0b", "null", "nan", "n/a", '"', "#", "1"]
)
@pytest.mark.parametrize("ending", ["\n", " \n", "\r\n"])
@pytest.mark.parametrize("header", ["", "4 2\n"])
def test_odd_tokens_are_words(word, ending, header):
    vectors = load(header + ending.join(["at 1 2", ". 3 4", f"{word} 5e-1 -6", "z 7 8", ""]))
    assert vectors.words == ["at", ".", word, "z"]
    assert vectors.matrix.tolist() == [[1, 2], [3, 4], [0.5, -6], [7, 8]]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("v.txt", "up\t0.5 -1\nroute 66\t0.25 2\n"),
        ("v.tsv", "up\t0.5\t-1\nroute 66\t0.25\t2\n"),
        ("v.txt", "up 0.5 -1\nroute 66 0.25 2\n"),
        ("v.txt", "up        0.5   -1\nroute 66  0.25   2\n"),
        ("v.txt", gzip.compress(b"up 0.5 -1\nroute 66 0.25 2\n", mtime=0)),
        ("v.bin", "2 2\nup 0.5 -1\nroute 66 0.25 2\n"),
        ("v.txt", "2 2 900\nB64:dXA= 0.5 -1\nB64:cm91dGUgNjY= 0.25 2\n"),
    ],
)
def test_other_programs_files_are_known_by_their_content(name, content):
    vectors = load(content, name)
    assert (vectors.words, vectors.matrix.tolist()) == (["up", "route 66"], [[0.5, -1], [0.25, 2]])


def test_binary_vectors_open_under_any_name_and_may_start_with_a_newline_byte():
    row = np.frombuffer(b"\n\x99\x99\x3e" * 2, "<f4")
    assert load(b"1 2\nup " + row.tobytes(), "v.txt")["up"].tolist() == row.tolist()


def test_a_missing_last_newline_is_reported_on_every_load():
    content = "".join(f"w{i} 0.125 0.875\n" for i in range(70_000))
    Path("v.txt").write_text(content[:-2])
    for _ in range(2):
        with pytest.warns(UserWarning, match="line 70000 has no newline.*cut off"):
            load_vectors("v.txt")
    assert list(Path("home/cache/vectors").iterdir())


def test_a_repeated_word_keeps_its_first_vector():
    with pytest.warns(UserWarning, match="dropped 1 repeated"):
        assert load("a 1 2\nb 3 4\na 5 6\n").matrix.tolist() == [[1, 2], [3, 4]]


def test_compressed_files_archives_and_limits():
    with zipfile.ZipFile("v.zip", "w") as archive:
        archive.writestr("a.txt", ROYALS)
        archive.writestr("b.txt", "x 1\n")
    assert load(gzip.compress(ROYALS.encode()), "v.txt.gz", limit=2).words == ["king", "queen"]
    assert (len(load_vectors("v.zip/a.txt")), load_vectors("v.zip/b.txt").dim) == (5, 1)
    with pytest.raises(InputError, match=r"holds a\.txt, b\.txt; name one"):
        load_vectors("v.zip")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "v.txt",
            "a 1 2 3\nb 1 2 3\nc 1 2",
            r"v\.txt, line 3: found 2 numbers after 'c', but rows have 3",
        ),
        ("v.txt", "a 1 2\nb 1 2 3\n", "line 2: found 3 numbers.*a word ends in a number"),
        ("v.txt", "a 1 2\nb nan 2\n", "'b' is not finite"),
        ("v.txt", "", "line 1"),
        ("v.txt", "<html><body>Not found</body>", "line 1"),
        ("v.vec", "3 2\na 1 2\n", "1 vectors of the 3"),
        ("v.zip", "<html>Not found</html>", r"v\.zip is cut off.*not a zip file"),
        ("v.bin", b"1 2\na \0\0\0", "ends inside a vector"),
    ],
)
def test_damaged_files_are_refused(name, content, message):
    with pytest.raises(InputError, match=message):
        load(content, name)


def test_the_cache_is_mapped_follows_its_source_and_holds_no_partial_load(monkeypatch):
    rows = "".join(f"word{i} {i} 0.123456789\n" for i in range(50_000))
    with pytest.raises(InputError, match="line 50001"):
        load(rows + "cut 1")
    assert not list(Path().glob("home/cache/*/*"))
    load(rows)
    with monkeypatch.context() as patched:
        patched.delattr(parse, "parse_vectors")
        assert load_vectors("v.txt")["word7"][0] == 7
    assert load(rows.replace("word7 7", "word7 8"))["word7"][0] == 8


@pytest.mark.parametrize("name", ["v.txt", "v.vec", "v.bin", "v.vec.gz"])
def test_saved_vectors_read_back_exactly_here_and_in_gensim(name):
    KeyedVectors = pytest.importorskip("gensim.models").KeyedVectors
    vectors = WordVectors(
        ["é", '"', "c"], np.random.default_rng(0).normal(size=(3, 4)) * [1, 1e-8, 1e8, 1]
    )
    vectors.save(name)
    theirs = KeyedVectors.load_word2vec_format(
        name, binary=name == "v.bin", no_header=name == "v.txt"
    )
    theirs.save_word2vec_format("theirs.bin", binary=True)
    for copy in (load_vectors(name), load_vectors("theirs.bin")):
        assert copy.words == vectors.words
        assert np.array_equal(copy.matrix, vectors.matrix)


@given(
    st.one_of(st.binary(), st.text("a1 .\n\r-e", max_size=30)),
    st.sampled_from(["v.txt", "v.bin", "v.gz", "v.xz", "v.bz2"]),
)
@pytest.mark.filterwarnings("ignore:.*repeated")
def test_any_bytes_give_vectors_or_a_clear_error(content, name):
    try:
        vectors = load(content, name)
    except InputError as error:
        assert name in str(error)
    else:
        assert len(vectors) > 0 and np.isfinite(vectors.matrix).all()


def test_queries():
    vectors = load(ROYALS)
    assert vectors.analogy("man", "king", "woman")[0][0] == "queen"
    assert vectors.similar("man", 1) == [("king", pytest.approx(0.5**0.5))]
    with pytest.raises(KeyError, match="did you mean 'queen'"):
        vectors["qeen"]


def test_joining_respects_each_sets_spelling():
    pretrained = WordVectors(["Paris", "do", "n't", "Do"], [[1], [2], [4], [9]])
    assert lower_cased(pretrained).matrix.tolist() == [[1], [2], [4]]
    both = joined([WordVectors(["don't", "lol"], [[5], [6]]), pretrained])
    assert [both[word].tolist() for word in ("don't", "lol", "paris")] == [[5, 3], [6, 0], [0, 1]]


def test_scores_agree_with_gensim():
    KeyedVectors = pytest.importorskip("gensim.models").KeyedVectors
    datapath = pytest.importorskip("gensim.test.utils").datapath
    questions = Path(datapath("questions-words.txt")).read_text().splitlines()
    words = list(
        dict.fromkeys(" ".join(line for line in questions[:5000] if line[0] != ":").split())
    )
    words += dict.fromkeys(
        w
        for w in Path(datapath("wordsim353.tsv")).read_text().split()
        if w.isalpha() and w not in words
    )
    random = np.random.default_rng(0)
    matrix = random.normal(size=(len(words), 20))
    matrix[1::2] = (
        matrix[:-1:2][: len(matrix) // 2] + 1 + random.normal(size=(len(matrix) // 2, 20))
    )
    theirs = KeyedVectors(20)
    theirs.add_vectors(words, matrix)
    ours = evaluate_vectors(WordVectors(words, matrix))
    assert (
        0.05
        < ours["analogies"].value
        == pytest.approx(
            theirs.evaluate_word_analogies(datapath("questions-words.txt"))[0], abs=1e-3
        )
    )
    assert ours["wordsim353"].value == pytest.approx(
        theirs.evaluate_word_pairs(datapath("wordsim353.tsv"))[1][0], abs=1e-4
    )


@pytest.fixture
def mirror(local_server):
    with zipfile.ZipFile("glove.6B.zip", "w") as archive:
        archive.writestr("glove.6B.100d.txt", ROYALS)
    return local_server, hashlib.sha256(Path("glove.6B.zip").read_bytes()).hexdigest()


def test_a_name_downloads_once_from_the_first_mirror_that_works(mirror, monkeypatch):
    address, checksum = mirror
    monkeypatch.setattr(
        download, "MIRRORS", {f"{address}/gone": checksum, f"{address}/glove.6B.zip": checksum}
    )
    assert "queen" in load_vectors("glove.6B.100d")
    Path("glove.6B.zip").unlink()
    assert load_vectors("glove.6B.100d").name == "glove.6B.100d"


def test_a_failed_download_keeps_nothing_and_says_where_to_put_the_file(mirror, monkeypatch):
    monkeypatch.setattr(download, "MIRRORS", {f"{mirror[0]}/glove.6B.zip": "0" * 64})
    with pytest.raises(InputError, match=r"wrong checksum.*put it.*home"):
        load_vectors("glove.6B.100d")
    assert not list(Path("home").iterdir())


def test_a_dropped_download_is_tried_again(mirror, monkeypatch):
    address, checksum = mirror
    whole, served = http.server.SimpleHTTPRequestHandler.copyfile, []

    def drop_the_first(handler, source, target):
        served.append(whole(handler, source, target) if served else target.write(source.read(40)))

    monkeypatch.setattr(http.server.SimpleHTTPRequestHandler, "copyfile", drop_the_first)
    monkeypatch.setattr(download, "MIRRORS", {f"{address}/glove.6B.zip": checksum})
    assert "queen" in load_vectors("glove.6B.100d") and len(served) == 2


def test_a_full_disk_is_named(mirror, monkeypatch, cli):
    def fill_the_disk(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("pooch.HTTPDownloader.__call__", fill_the_disk)
    monkeypatch.setattr(download, "MIRRORS", {f"{mirror[0]}/glove.6B.zip": mirror[1]})
    error = cli("vectors", "download").err
    assert "glove.6B.zip: cannot save the download (No space left on device)" in error


def test_the_real_glove_file(real_glove):
    vectors = load_vectors(real_glove)
    assert (len(vectors), vectors.dim, vectors["the"][0]) == (400_000, 50, np.float32(0.418))
    assert {"null", "nan", '"'} <= set(vectors)
    assert vectors.analogy("man", "king", "woman")[0][0] == "queen"
