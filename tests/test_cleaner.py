import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spamglove import clean
from spamglove.text import links
from spamglove.text.cleaner import Cleaner
from spamglove.text.keys import KeyIndex, word_keys
from spamglove.text.texts import Texts
from spamglove.text.tokens import DISGUISED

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


@pytest.mark.parametrize(
    ("text", "present", "absent"),
    [
        ("bit.ly/x", links.SHORTENER, links.UNUSUAL_SUFFIX),
        ("pay.example.top", links.UNUSUAL_SUFFIX | links.SUBDOMAIN, 0),
        ("shop.co.uk", 0, links.SUBDOMAIN | links.UNUSUAL_SUFFIX),
        ("192.0.2.1/login", links.IP_ADDRESS, 0),
        ("http://paypal.com@192.0.2.1/", links.IP_ADDRESS, links.WELL_KNOWN),
        ("xn--pypal-4ve.com", links.PUNYCODE, 0),
        ("pаypal.com", links.PUNYCODE | links.BORROWED_BRAND, links.WELL_KNOWN),
        ("usps.com-pay.top/a", links.BORROWED_BRAND, links.WELL_KNOWN),
        ("paypal.com.example.com", links.BORROWED_BRAND, links.WELL_KNOWN),
        ("https://tools.usps.com/go", links.WELL_KNOWN | links.HTTPS, links.BORROWED_BRAND),
        ("purchase.com", 0, links.BORROWED_BRAND | links.WELL_KNOWN),
        ("anyone.web.app", links.SHARED_HOST, 0),
        ("Joe's Pizza: joespizza.com", links.NAMED_IN_TEXT, 0),
    ],
)
def test_link_structure(text, present, absent):
    (flags,) = tokens_of(text).links[:, links.FLAGS]
    assert flags & (present | absent) == present


def test_spans_point_into_the_original_bytes():
    text = "É &pound;5 F R E E <i>x</i>".encode()
    assert [text[a:b].decode() for a, b in tokens_of(text.decode()).spans] == [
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
    edges = tokens_of(text).spans.ravel().tolist()
    assert edges == sorted(edges)
    assert all(0 <= edge <= len(text.encode()) for edge in edges)


@pytest.mark.parametrize(
    "unit", ["a.", "<a ", "&#", "1 ", "1,", "a@", "a ", "://", "a.co ", "-", "a1", "(", "a.a/"]
)
def test_long_repetitive_input_is_cleaned_whole(unit):
    # Two million characters: a quadratic pattern would never finish.
    text = unit * (2_000_000 // len(unit)) + " the end"
    assert clean(text)[-2:] == ["the", "end"]
