"""What is done many elements at a time, against the same done one at a time."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spamglove.lanes import places
from spamglove.model.listed import list_domains
from spamglove.model.reputation import POPULAR, Reputation
from spamglove.text.cleaner import Cleaner
from spamglove.text.keys import MISSING, KeyIndex, word_keys
from spamglove.text.texts import Texts
from spamglove.text.tokens import ASCII
from spamglove.threads import ordered_map


@pytest.mark.parametrize("dtype", [np.uint8, np.int32])
@pytest.mark.parametrize("size", [0, 1, 31, 32, 33, 1000])
def test_places(dtype, size):
    array = np.random.default_rng(0).integers(0, 256, size).astype(dtype)
    expected = [i for i, value in enumerate(array.tolist()) if value <= 40 or value >= 200]
    assert places(array, ((0, 40), (200, 255))).tolist() == expected


@given(st.lists(st.text("abzéāж", min_size=2, max_size=70), max_size=20))
def test_a_word_has_one_key_whatever_its_length_and_place(words):
    tokens = Cleaner(wary=False)(Texts.of([" ".join(words)]))
    spelled = tokens.spell(slice(None))
    assert list(map(len, spelled)) == list(map(len, words))
    assert tokens.keys.tolist() == word_keys(spelled).tolist()
    assert (tokens.flags & ASCII > 0).tolist() == [word.isascii() for word in spelled]


@pytest.mark.parametrize("size", [0, 1, 2, 1000])
def test_an_index_finds_keys_that_share_a_slot(size):
    keys = np.arange(2 * size + 1, dtype=np.uint64) << np.uint64(8)
    assert KeyIndex(keys[:size]).find(keys).tolist() == [*range(size), *[MISSING] * (size + 1)]


def test_results_before_a_failed_read_are_not_lost():
    def items():
        yield from "abc"
        raise OSError

    results = []
    with pytest.raises(OSError):
        results.extend(ordered_map(str.upper, items(), threads=2))
    assert results == ["A", "B", "C"]


@pytest.mark.parametrize("count", [1, 3, 5000])
def test_every_listed_domain_is_found_and_no_other(count):
    names = [f"shop{number}.com" for number in range(2 * count)]
    reputation = Reputation([], [], list_domains({"popular": names[:count]}))
    flags = reputation.judge(Cleaner()(Texts.of(names))).flags
    assert (flags & POPULAR > 0).tolist() == [True] * count + [False] * count
