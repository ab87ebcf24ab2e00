import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spamglove import clean
from spamglove.text.cleaner import Cleaner
from spamglove.text.keys import KeyIndex, word_keys
from spamglove.text.links import HOST, PATH
from spamglove.text.texts import Texts
from spamglove.text.tokens import DISGUISED, Tokens

PIECES = [
    *"<>&;#./:@-+()'$ \n\0é\u0301\u200bае你𝐟½İ",
    "http://",
    "www.",
    "com",
    "bit.ly",
    "amp",
    "b",
    "a href=",
    "F R",
    "07700",
    "3",
    "Rs",
    *("[.]", " dot ", "top", "рф", "ı", "\u202e", "。"),
]
texts = st.one_of(st.text(), st.lists(st.sampled_from(PIECES), max_size=30).map("".join))


def tokens_of(text):
    return Cleaner()(Texts.of([text]))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", ""),
        ("Hello, WORLD!! Don’t go...", "hello world don't go"),
        ("<b>Win</b> caf&eacute; &amp;amp; t&#101;a<br/>now", "win café tea now"),
        ("I <3 u if a < b and c > d", "i <digits1> u if a b and c d"),
        ("<win cash> <b and c>", "win cash b and c"),
        ('<a href="http://evil.top/x?a=1" class=big>here</a>', "<link> here"),
        ("at &lt;#&gt; or &lt;DECIMAL&gt; pm", "at or pm"),
        ("see https://a.example/x?y=1, www.foo.org. or bit.ly/3x!", "see <link> <link> or <link>"),
        ("ok.call me...so late.in bed", "ok call me so late in bed"),
        ("see example.com.Thanks, mail me@example.org", "see <link> thanks mail <email>"),
        ("£1,250.00 Rs.500 20 EUR 150p", "<amount> <amount> <amount> <amount>"),
        ("+44 7700 900123 or (415) 555-0123 or 07700900123", "<phone> or <phone> or <phone>"),
        ("on 12-05-2024 code 482913", "on <digits2> <digits2> <digits4> code <digits6>"),
        ("b4 2day 10am", "b4 2day <digits2> am"),
        ("u r a star", "u r a star"),
        ("Привет, как дела?", "привет как дела"),
        ("नमस्ते दुनिया ४२", "नमस्ते दुनिया <digits2>"),
        ("你好，世界", "你 好 世 界"),
        ("สวัสดี", "ส วั ส ดี"),
    ],
)
def test_known_texts(text, expected):
    assert clean(text) == expected.split()


def test_plain_cleaning_leaves_no_markers():
    assert clean("Win £5 at bit.ly/x, call 07700900123 by 5", "plain") == [
        "win",
        "at",
        "call",
        "by",
    ]


@pytest.mark.parametrize(
    "word",
    [
        "frее",
        "FRЕЕ",
        "ｆｒｅｅ",
        "𝐟𝐫𝐞𝐞",
        "ꜰʀᴇᴇ",
        "🅵🆁🅴🅴",
        "fr\u200bee",
        "F R E E",
        "f.r.e.e",
        "f-r-e-e",
        "fr33",
    ],
)
def test_a_disguise_is_folded_and_kept_as_evidence(word):
    tokens = tokens_of(f"get {word} gifts")
    assert tokens.words() == [["get", "free", "gifts"]]
    assert [bool(flags & DISGUISED) for flags in tokens.flags] == [False, True, False]


@pytest.mark.parametrize(
    "text",
    [
        "Café naïve señor nº",
        "сор и роса, а хор",
        "Καλημέρα σας, το νέο",
        "купи iPhone",
        "می\u200cخواهم",
        "5 μg",
        "👨\u200d👩\u200d👧 U.S.A",
    ],
)
def test_ordinary_text_is_no_disguise(text):
    assert not (tokens_of(text).flags & DISGUISED).any()


def test_misspellings_are_repaired_towards_known_words():
    cleaner = Cleaner(known_words=KeyIndex(word_keys(["prize", "cash", "form", "from", "all"])))
    assert cleaner(Texts.of(["pirze ca$h 4ll form b4 mp3"])).words() == [
        ["prize", "cash", "all", "form", "b4", "mp3"]
    ]


def test_decomposed_accents_equal_composed_ones():
    text = "Việt Nam, déjà vu, Йога"
    assert (
        clean(unicodedata.normalize("NFD", text))
        == clean(text)
        == ["việt", "nam", "déjà", "vu", "йога"]
    )


def test_spans_point_into_the_original_bytes():
    text = "É &pound;5 F R E E <i>x</i>".encode()
    assert [text[a:b].decode() for a, b in tokens_of(text.decode()).byte_spans] == [
        "É",
        "&pound;5",
        "F R E E",
        "x",
    ]


@given(st.lists(texts, max_size=6))
def test_a_message_does_not_depend_on_its_batch(batch):
    assert clean(batch) == [clean(text) for text in batch]


@given(texts)
def test_spans_are_ordered_and_inside_the_text(text):
    edges = tokens_of(text).byte_spans.ravel().tolist()
    assert edges == sorted(edges)
    assert all(0 <= edge <= len(text.encode()) for edge in edges)


@pytest.mark.parametrize(
    "unit",
    [
        "a.",
        "<a ",
        "&#",
        "1 ",
        "1,",
        "a@",
        "a ",
        "://",
        "a.co ",
        "-",
        "a1",
        "(",
        "a.a/",
        "a.co/",
        "a-b[.]co",
        "ı",
        "<i class=",
    ],
)
def test_long_repetitive_input_is_cleaned_whole(unit):
    # Two million characters: a quadratic pattern would never finish.
    text = unit * (2_000_000 // len(unit)) + " the end"
    assert clean(text)[-2:] == ["the", "end"]


@given(st.lists(texts, min_size=1, max_size=6), st.data())
def test_selected_tokens_equal_those_of_the_selected_texts(batch, data):
    rows = data.draw(st.lists(st.integers(0, len(batch) - 1), max_size=6))
    joined = Tokens.joined([tokens_of(text) for text in batch])
    selected = joined.select(np.array(rows, np.int64))
    expected = Cleaner()(Texts.of([batch[row] for row in rows]))

    def link_hosts(tokens):
        return [tokens.chars[start:end].tolist() for start, end in tokens.links[:, [HOST, PATH]]]

    assert selected.words() == expected.words() and link_hosts(selected) == link_hosts(expected)
