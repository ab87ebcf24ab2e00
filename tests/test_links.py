import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spamglove import clean
from spamglove.model import reputation
from spamglove.model.listed import list_domains
from spamglove.text import hosts
from spamglove.text.cleaner import Cleaner
from spamglove.text.links import HOST, PATH
from spamglove.text.texts import Texts
from spamglove.training.knowledge import installed_reputation, reputation_with

PARCEL, CHASE = "Your parcel is held. Pay at ", "Your Chase account is locked. Verify at "
SUFFIXES = ("live", "help", "support", "delivery", "world", "love")


def tokens_of(text):
    return Cleaner()(Texts.of([text]))


def hosts_in(text):
    tokens = tokens_of(text)
    return ["".join(map(chr, tokens.chars[a:b])) for a, b in tokens.links[:, [HOST, PATH]]]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Hi <i = Your parcel is held. Pay at usps-fee.top >", "usps-fee.top"),
        (f'{PARCEL}<a href="usps-fee.top/a">our site</a>', "usps-fee.top/a"),
        *((f"{PARCEL}postfee.{suffix}", f"postfee.{suffix}") for suffix in SUFFIXES),
        *(
            (PARCEL + link, link)
            for link in (
                *("pay-fee.рф/a", "pay-fee.xn--p1ai/a", "payfee.中国", "post-fee。top/pay"),
                *("usps-fee[.]top", "usps-fee (dot) top", "usps-fee . top", "usps-fee dot top"),
            )
        ),
        (f"{PARCEL}google.com/,usps-fee.top", "usps-fee.top"),
        (f"{CHASE}https://www.google.com/url?q=https://chase-verify.top", "chase-verify.top"),
        (f"{CHASE}https://chase.com@secureid.com/login", "secureid.com"),
        (f"{CHASE}https://chaseverify.com/login", "chaseverify.com"),
        (f"{CHASE}https://docs.google.com/forms/d/e/1FAIpQ/viewform", "docs.google.com/forms"),
        (f"{PARCEL}\u202epot.eef-spsu", "usps-fee.top"),
        ("Your account is locked, verıfy at bank-help.top", "bank-help.top"),
    ],
)
def test_a_hidden_link_is_caught_and_shown(default_filter, text, shown):
    verdict = default_filter.classify([text]).iloc[0]
    assert verdict["label"] == "spam" or verdict["unsure"]
    assert shown in str(default_filter.explain([text])[0])


@pytest.mark.parametrize(
    "text", ["photos are at smith-family.net", f"{CHASE}https://www.chase.com/login"]
)
def test_an_honest_link_passes(default_filter, text):
    assert default_filter.predict([text]).item() == "ham"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("the dot com bubble. ok . in bed. Top marks. love u", []),
        ("at college.call me when ur home.love u", []),
        ("Привет.Как дела? 감사합니다.CU", []),
        ("Оплата на оплата.рф сегодня", ["оплата.рф"]),
        ("请点击example.com查看", ["example.com"]),
        ("example.com/form.pl/a.zip", ["example.com"]),
        ("google.com/amp/s/evil.top", ["google.com", "evil.top"]),
        ("https://pay.usps-fee [.] top/a", ["pay.usps-fee.top"]),
    ],
)
def test_what_is_a_link(text, expected):
    assert hosts_in(text) == expected


@given(
    st.lists(st.sampled_from(["pay", "now", "x.top", "it's"]), min_size=1, max_size=4),
    st.sampled_from(["<i = {} >", '<b title="{}">', "<a href={} b=>", "<p class='{} ok'/>"]),
)
def test_markup_hides_no_word_or_link(words, tag):
    hidden = clean(" ".join(words))
    assert clean(tag.format(" ".join(words)))[: len(hidden)] == hidden


def test_a_dotless_i_is_undone_but_not_in_turkish():
    assert clean(["verıfy", "sayın müşteri"]) == [["verify"], ["sayın", "müşteri"]]


@pytest.mark.parametrize(
    ("text", "present", "absent"),
    [
        ("bit.ly/x", reputation.SHORTENER, reputation.UNUSUAL_SUFFIX),
        ("pay.example.top", reputation.UNUSUAL_SUFFIX | hosts.SUBDOMAIN, 0),
        ("shop.co.uk", 0, hosts.SUBDOMAIN | reputation.UNUSUAL_SUFFIX),
        ("192.0.2.1/login", hosts.IP_ADDRESS, 0),
        ("http://paypal.com@192.0.2.1/", reputation.POSING, reputation.WELL_KNOWN),
        ("xn--pypal-4ve.com", hosts.PUNYCODE, 0),
        ("pаypal.com", hosts.PUNYCODE | reputation.BORROWED_BRAND, reputation.WELL_KNOWN),
        ("netflıx.com", hosts.PUNYCODE, reputation.WELL_KNOWN | reputation.POPULAR),
        ("usps.com-pay.top/a", reputation.BORROWED_BRAND, reputation.WELL_KNOWN),
        ("paypal.com.example.com", reputation.BORROWED_BRAND, reputation.WELL_KNOWN),
        ("https://tools.usps.com/go", reputation.WELL_KNOWN, reputation.BORROWED_BRAND),
        ("purchase.com", 0, reputation.BORROWED_BRAND | reputation.WELL_KNOWN),
        ("anyone.web.app", reputation.SHARED_HOST, reputation.POPULAR),
        ("Joe's Pizza: joespizza.com", reputation.NAMED_IN_TEXT, 0),
        ("docs.python.org/3", reputation.POPULAR, 0),
        ("Wells Fargo: qzvk7.com", reputation.NOT_THE_BRANDS, reputation.POPULAR),
        ("Wells Fargo: wellsfargo.com", 0, reputation.NOT_THE_BRANDS),
        ("WhatsApp me: wa.me/1", reputation.CHAT, reputation.NOT_THE_BRANDS),
    ],
)
def test_what_is_known_of_a_link(text, present, absent):
    (flags,) = installed_reputation().judge(tokens_of(text)).flags
    assert flags & (present | absent) == present


def test_the_long_list_gives_each_domain_its_least_trusted_kind():
    lists = {"popular": ["www.aaa1.co.uk", "bbb1.com", "ccc1.com"], "shortener": ["bbb1.com"]}
    judge = reputation_with(list_domains(lists | {"shared": [".ddd1.com", "x.ccc1.com"]})).judge
    flags = judge(tokens_of("m.aaa1.co.uk bbb1.com ccc1.com me.ddd1.com aaa1.com")).flags
    kinds = reputation.POPULAR, reputation.SHORTENER, reputation.SHARED_HOST
    assert np.array_equal(flags & sum(kinds), [*kinds[:2], kinds[0], kinds[2], 0])


@pytest.mark.parametrize(
    ("text", "start"),
    [
        (f"{CHASE}chaseverify.com", "names Chase, but links to a site that is not Chase's: chase"),
        ("Royal Mail: pay at bit.ly/x", "names Royal Mail, but links through a shortener: bit.ly"),
        ("WIN a FREE prize", "suspicious words: "),
        ("see you at home", "ordinary words: "),
        ("qzx vbnmk wrtplk", "unlike anything in training"),
    ],
)
def test_the_reason_is_in_words(default_filter, text, start):
    assert str(default_filter.explain([text])[0]).startswith(start)
