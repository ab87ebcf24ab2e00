"""Whether planted campaigns come back whole, and how long grouping takes."""

import csv
import random
from collections.abc import Iterator, Sequence
from string import ascii_lowercase

import numpy as np
import pandas as pd

from benchmarks.generate import messages, real_messages
from benchmarks.harness import SPAMGLOVE, Inputs, run, table
from spamglove import Campaigns, read_messages

_NAMES = """Aisha Ben Carlos Dana Emeka Fatima George Hana Ivan Julia Kofi Li Maria Noah Olga Priya
Quentin Rosa Sam Tomas Uma Victor Wei Ximena Yusuf Zoe""".split()
_SUFFIXES = ("com", "top", "xyz", "info", "co.uk")
_CAMPAIGNS, _COPIES, _LEAST_WORDS = 200, (3, 10, 100), 8


def campaigns(inputs: Inputs) -> None:
    """Real spam and notices, planted in UCI's chat with parts that vary; then large logs."""
    chat = read_messages(inputs.uci).query("label == 'ham'")["text"].tolist()
    bulk = real_messages(inputs.need("corpora")).query("category != 'personal'")["text"]
    bulk = bulk[bulk.str.split().str.len() >= _LEAST_WORDS]
    # One text of each real campaign, so that no two planted ones are the same.
    distinct = bulk.groupby(Campaigns(bulk).groups).head(1).tolist()
    templates = random.Random(0).sample(distinct, _CAMPAIGNS)
    table(
        ["Copies", "Words that vary", "Whole", "Least whole", "Chat in them", "Largest chat group"],
        (_planted_row(chat, templates, n, varying) for n in _COPIES for varying in (1, 3)),
    )
    logs = {
        "2,000 campaigns": lambda count: _varied(distinct[:2000], count, 1),
        "Nearly all different": lambda count: (text for _, text in messages(count)),
    }
    path, output = inputs.scratch / "log.csv", inputs.scratch / "campaigns.csv"
    run([*SPAMGLOVE, "campaigns", inputs.uci, "-o", output])  # compiles

    def timed(name: str, count: int) -> list[str]:
        with path.open("w", encoding="utf-8", newline="") as out:
            csv.writer(out).writerows([("sender", "date", "text"), *_rows(logs[name](count))])
        done = run([*SPAMGLOVE, "campaigns", path, "--region", "GB", "-o", output])
        groups = len(pd.read_csv(output, usecols=["messages"]))
        return [name, f"{count:,}", f"{groups:,}", f"{done.seconds:.1f}", f"{done.megabytes:.0f}"]

    table(
        ["Log", "Messages", "Groups", "Seconds", "Peak MB"],
        (timed(name, count) for name in logs for count in (100_000, 1_000_000)),
    )


def _planted_row(chat: list[str], templates: list[str], copies: int, varying: int) -> list[object]:
    """A campaign's wholeness is the share of its messages that are in its largest group."""
    planted = list(_varied(templates, copies * len(templates), varying))
    order = np.random.default_rng(0).permutation(len(planted) + len(chat))
    groups = Campaigns(np.array(planted + chat, object)[order]).groups[np.argsort(order)]
    found = pd.DataFrame(groups[: len(planted)].reshape(copies, -1))
    homes, of_chat = found.mode().iloc[0], groups[len(planted) :]
    whole, strays = (found == homes).mean(), np.isin(of_chat, homes).sum()
    different = pd.Series(chat).groupby(of_chat).nunique().max()
    return [copies, varying, f"{whole.mean():.1%}", f"{whole.min():.0%}", strays, different]


def _varied(templates: Sequence[str], count: int, varying: int) -> Iterator[str]:
    """The templates in turn, with names in some places, and a code and a host of their own."""
    chance = random.Random(0)
    worded = [text.split() for text in templates]
    places = [chance.sample(range(len(words)), varying) for words in worded]
    for number in range(count):
        words = worded[number % len(worded)].copy()
        for place in places[number % len(worded)]:
            words[place] = chance.choice(_NAMES)
        host = "".join(chance.choices(ascii_lowercase, k=7))
        yield f"{' '.join(words)} {chance.randrange(10**6)} {host}.{chance.choice(_SUFFIXES)}/x"


def _rows(texts: Iterator[str]) -> Iterator[tuple[str, str, str]]:
    """Each message has a sender and a time of its own."""
    chance = random.Random(0)
    for number, text in enumerate(texts):
        date = np.datetime64("2026-01-01T00:00:00") + number
        yield f"07{chance.randrange(10**9):09}", str(date), text
