"""Feature layout 2: n-grams that stay inside a word, and links by what is known of them.

A word brings its own features once a message, so their weights add up to one row for each word.
Models store a weight for each slot, so nothing here may change what a text hashes to.
"""

import unicodedata
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from spamglove.hashing import mixed
from spamglove.jit import helper, kernel
from spamglove.lanes import LANES, first_bit, matches_before
from spamglove.model import reputation
from spamglove.model import slots as slot
from spamglove.model.reputation import link_class
from spamglove.model.slots import FIRST_NGRAM, Slots, chained, emit, top_bits
from spamglove.text import hosts, links, tokens
from spamglove.text.keys import MISSING, SEED
from spamglove.text.tokens import EMAIL, LINK, PHONE, SYMBOL, WORD, Tokens

# Of a message's letters, for it to be familiar. Languages share many short words by chance.
LEAST_KNOWN_SHARE, MOST_LETTERS_COUNTED = 0.45, 8

_BITS = {
    "characters": 18,  # a word's 2- to 5-grams, without accents and with every digit read as 0
    "words": 17,  # words, markers and symbols
    "pairs": 21,  # with fewer, most unseen pairs of words would get the weight of a seen one
    "channels": 17,  # each word together with the way that its message can be answered
    "shapes": 15,  # 2- and 3-grams of case, punctuation and markers
}
*_FIRSTS, SLOTS = accumulate((1 << bits for bits in _BITS.values()), initial=FIRST_NGRAM)
FAMILIES = {"structure": 0, **dict(zip(_BITS, _FIRSTS, strict=True))}  # each one's first slot
_CHARACTERS, _WORDS, _PAIRS, _CHANNELS, _SHAPES = zip(_FIRSTS, _BITS.values(), strict=True)

# A message's channel, from the most trusted to the least. A fraud needs a way back to its sender.
_NO_CHANNEL, _KNOWN_LINK, _PHONE_OR_MAIL, _SHORTENER, _OTHER_LINK = range(5)
_FLAG_SLOTS, _KIND_SLOTS, _CLASS_SLOTS, _CHANNEL_SLOTS, _DISGUISE_SLOT = range(0, 160, 32)
_REMEMBERED = 1 << 12  # slots, to know repeats by
_WAYS_TO_ANSWER = (LINK, EMAIL), (PHONE, PHONE)
_LINK_FLAGS = len(reputation.FLAG_NAMES)
_UNTELLING = hosts.HYPHEN  # honest names have one about as often as fraudulent ones
_NGRAMS_A_CHAR, _MOST_A_TOKEN, _MOST_A_LINK = 4, 12, 2 * _LINK_FLAGS + 8
_LONGEST_SUMMED = 40  # letters
_CASE = tokens.CAPITALISED | tokens.SHOUTED
_BLANK = ord(" ")


def _without_accents() -> np.ndarray:
    """Senders drop accents to keep a text short, so "é" must count as "e"."""
    table = np.arange(0x1F00, dtype=np.int32)
    for code in (*range(0xC0, 0x250), *range(0x1E00, 0x1F00)):
        table[code] = ord(unicodedata.normalize("NFD", chr(code))[0])
    table[list(map(ord, "ıłđøß"))] = list(b"ildos")
    return table


_WITHOUT_ACCENT = _without_accents()


def hash_features(batch: Tokens, link_flags: np.ndarray, word_rows: np.ndarray) -> Slots:
    """The features of every token.

    A word with a row gets the one slot SLOTS + row in place of its own and its n-grams'.
    """
    count = len(batch.kinds)
    most = _NGRAMS_A_CHAR * len(batch.chars) + _MOST_A_TOKEN * count
    slots = np.empty(most + _MOST_A_LINK * len(batch.links), np.uint32)
    offsets, counts = np.zeros(count + 1, np.int64), np.empty(len(batch), np.int64)
    arrays = batch.offsets, batch.kinds, batch.flags, batch.keys, batch.char_spans, batch.chars
    seen = np.full(_REMEMBERED, -1, np.int64)
    _hash_features(*arrays, batch.links, link_flags, word_rows, seen, slots, offsets, counts)
    return Slots(slots[: offsets[-1]], offsets, batch.offsets, counts)


def word_sums(words: Sequence[str], weights: np.ndarray) -> np.ndarray:
    """For each word, the summed rows of its own slot and its n-grams', which precede the pairs'."""
    spelled = [word[:_LONGEST_SUMMED] for word in words]
    chars = np.frombuffer("".join(spelled).encode("utf-32-le"), np.int32).copy()
    sums = np.zeros((len(words), weights.shape[1]))
    _word_sums(chars, np.cumsum([0, *map(len, spelled)]), weights, sums)
    return sums


@helper
def _slot(family: tuple[int, int], key: np.uint64) -> np.int64:
    return family[0] + top_bits(key, family[1])


@helper
def _emit_once(slots: np.ndarray, n: int, found: int, seen: np.ndarray, message: int) -> int:
    """Append a slot unless this message has it already, as far as `seen` remembers."""
    place, entry = np.uint64(found & _REMEMBERED - 1), message << 32 | found
    is_new, seen[place] = seen[place] != entry, entry
    slots[np.uint64(n)] = found
    return n + is_new


@helper
def _plain(char: int) -> int:
    return _WITHOUT_ACCENT[np.uint32(char)] if char < len(_WITHOUT_ACCENT) else char


@helper
def _word_key(chars: np.ndarray, start: int, end: int) -> np.uint64:
    """The key that the cleaner would give this word if it had no accents."""
    key = SEED
    for i in range(start, end):
        key = mixed(key, _plain(chars[np.uint64(i)]))
    return key


@helper
def _emit_ngrams(slots: np.ndarray, n: int, chars: np.ndarray, start: int, end: int) -> int:
    """Append the n-grams of a word with a blank on each side."""
    window, shift = slot.first_window(), np.uint64(64 - _CHARACTERS[1])
    for i in range(start, end + 1):
        window, ngrams = slot.slide(window, _plain(chars[np.uint64(i)]) if i < end else _BLANK)
        for k in range(_NGRAMS_A_CHAR):
            slots[np.uint64(n + k)] = np.uint64(_CHARACTERS[0]) + (ngrams[k] >> shift)
        n += min(i + 1 - start, _NGRAMS_A_CHAR)  # the longer ones would start before the word
    return n


@helper
def _ngram_count(letters: int) -> int:
    """How many slots `_emit_ngrams` gives a word."""
    return 3 if letters == 1 else _NGRAMS_A_CHAR * letters - 2


@kernel
def _word_sums(
    chars: np.ndarray, bounds: np.ndarray, weights: np.ndarray, sums: np.ndarray
) -> None:
    """Add each word's rows of `weights` to its row of `sums`."""
    slots = np.empty(_NGRAMS_A_CHAR * (_LONGEST_SUMMED + 2), np.uint32)
    for word in range(len(sums)):
        start, end = bounds[word], bounds[word + 1]
        slots[0] = _slot(_WORDS, _word_key(chars, start, end))
        for found in slots[: _emit_ngrams(slots, 1, chars, start, end)]:
            for column in range(weights.shape[1]):
                sums[word, column] += weights[found, column]


@helper
def _channel(
    kinds: np.ndarray, first: int, stop: int, link_flags: np.ndarray, link: int
) -> tuple[int, int]:
    """The least trusted way to answer a message, and the token that offers it, or -1."""
    channel, offered_by = _NO_CHANNEL, -1
    for block in range(first, stop, LANES):
        mask = matches_before(kinds, block, stop, _WAYS_TO_ANSWER)
        while mask:
            token, mask = block + first_bit(mask), mask & mask - 1
            way = _PHONE_OR_MAIL
            if kinds[token] == LINK:
                found = link_class(link_flags[link])
                way = _SHORTENER if found == reputation.IS_SHORTENER else _OTHER_LINK
                way = _KNOWN_LINK if found <= reputation.IS_POPULAR else way
            link += kinds[token] != PHONE
            if way > channel:
                channel, offered_by = way, token
    return channel, offered_by


@helper
def _link_outline(row: np.ndarray) -> int:
    """The rough lengths of a link's name, suffix and path, which tell an unlisted shortener."""
    name = row[links.SUFFIX] - 1 - row[links.NAME]
    suffix, path = row[links.PATH] - row[links.SUFFIX], row[links.STOP] - row[links.PATH]
    name_size = (name > 4) + (name > 7) + (name > 12)
    return 16 * name_size + 4 * (suffix > 2) + (path > 1) + (path > 12)


@helper
def _emit_link(
    slots: np.ndarray,
    n: int,
    chars: np.ndarray,
    row: np.ndarray,
    flags: int,
    seen: np.ndarray,
    message: int,
) -> int:
    """Append a link's class, its flags with that class, its outline, its suffix and its domain."""
    kind = len(reputation.CLASS_NAMES) if flags & hosts.EMAIL else link_class(flags)
    n = _emit_once(slots, n, _CLASS_SLOTS + kind, seen, message)
    class_key = np.uint64(1 + kind)
    for bit in range(_LINK_FLAGS):
        if (flags & ~_UNTELLING) >> bit & 1:
            n = _emit_once(slots, n, _FLAG_SLOTS + bit, seen, message)
            n = _emit_once(slots, n, slot.combination_slot(chained(class_key, bit)), seen, message)
    outline = chained(class_key, _LINK_FLAGS + _link_outline(row))
    n = _emit_once(slots, n, slot.combination_slot(outline), seen, message)
    for part in (row[links.SUFFIX], row[links.NAME]):
        key = slot.domain_key(chars, part, row[links.PATH])
        n = _emit_once(slots, n, _slot(_WORDS, key), seen, message)
    return n


@kernel
def _hash_features(
    message_offsets: np.ndarray,
    kinds: np.ndarray,
    flags: np.ndarray,
    keys: np.ndarray,
    char_spans: np.ndarray,
    chars: np.ndarray,
    link_rows: np.ndarray,
    link_flags: np.ndarray,
    word_rows: np.ndarray,
    seen: np.ndarray,
    slots: np.ndarray,
    offsets: np.ndarray,
    counts: np.ndarray,
) -> None:
    """Fill `slots` with each token's own features, and those it makes with earlier ones."""
    n, link, ends = 0, 0, offsets[1:]
    for message in range(len(message_offsets) - 1):
        first, stop = message_offsets[message], message_offsets[message + 1]
        counts[message] = -n
        channel, offered_by = _channel(kinds, first, stop, link_flags, link)
        last_word, last_shape, last_shapes = np.uint64(0), np.uint64(0), np.uint64(0)
        for token in range(np.uint64(first), np.uint64(stop)):
            start, end, kind = char_spans[token, 0], char_spans[token, 1], kinds[token]
            key = keys[token]
            if kind == WORD and not flags[token] & tokens.ASCII:
                key = _word_key(chars, start, end)
            if kind in (LINK, EMAIL):
                n = _emit_link(slots, n, chars, link_rows[link], link_flags[link], seen, message)
                key, link = chained(key, link_class(link_flags[link])), link + 1
            before = n
            n = _emit_once(slots, n, _slot(_WORDS, key), seen, message)
            if n > before and kind == WORD:
                n = emit(slots, n, _slot(_CHANNELS, chained(key, channel)))
                # A contraction's row may be that of its first part alone.
                whole = word_rows[token] != MISSING and not flags[token] & tokens.HAS_APOSTROPHE
                if whole and end - start <= _LONGEST_SUMMED:
                    slots[np.uint64(before)] = SLOTS + word_rows[token]
                    counts[message] += _ngram_count(end - start)
                else:
                    n = _emit_ngrams(slots, n, chars, start, end)
            if kind != SYMBOL:
                n = _emit_once(slots, n, _slot(_PAIRS, chained(last_word, 1) ^ key), seen, message)
                last_word = key
            shape = np.uint64(1 + (flags[token] & _CASE)) if kind == WORD else keys[token]
            n = _emit_once(slots, n, _slot(_SHAPES, chained(last_shape, shape)), seen, message)
            n = _emit_once(slots, n, _slot(_SHAPES, chained(last_shapes, shape)), seen, message)
            last_shape, last_shapes = shape, chained(last_shape, shape)
            if kind > SYMBOL:
                n = _emit_once(slots, n, _KIND_SLOTS + kind, seen, message)
            if flags[token] & tokens.DISGUISED:
                n = _emit_once(slots, n, _DISGUISE_SLOT, seen, message)
            if np.int64(token) == offered_by:
                n = emit(slots, n, _CHANNEL_SLOTS + channel)
            ends[token] = n
        counts[message] += n
