import re
import tomllib
from pathlib import Path

import numpy as np
import pytest
from spamglove.models.rebuild import build

from spamglove import Scorer
from spamglove.text.cleaner import Cleaner
from spamglove.text.texts import Texts
from spamglove.text.tokens import PHONE

ROOT = Path(__file__).parent.parent


def test_the_model_matches_the_shipped_data_and_code(default_filter, shipped):
    rebuilt, stored = Scorer(build()), default_filter.scorer_
    assert np.array_equal(rebuilt.model.seen.fingerprints, stored.model.seen.fingerprints), (
        "run: make model"
    )
    # Another processor, or a newer suffix list, moves scores a little.
    texts = [text[: len(text) // 2] for text in shipped["text"]]
    gaps = np.abs(rebuilt.classify(texts).scores - stored.classify(texts).scores)
    assert gaps.mean() < 0.003, "run: make model"
    assert (ROOT / "models" / "default.npz").stat().st_size <= 5_000_000


def test_the_data_is_whole_and_every_file_reaches_the_wheel(shipped, uci):
    assert uci["label"].value_counts().to_dict() == {"ham": 4827, "spam": 747}
    written = shipped[shipped["model_written"]]
    assert written["text"].nunique() >= 6000 and (written["kind"] != "").all()
    assert set(
        written[written["pair"] != ""]
        .groupby("pair")["label"]
        .agg(lambda labels: "+".join(sorted(labels)))
    ) == {"ham+spam"}
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"][
        "package-data"
    ]
    assert set(shipped["source"]) <= set(listed["spamglove.data"])


def test_written_spam_names_no_real_phone_number(shipped):
    spam = shipped[shipped["model_written"] & (shipped["label"] == "spam")]
    tokens = Cleaner()(Texts.of(spam["text"]))
    chars = "".join(map(chr, tokens.chars))
    # Tracking and reference numbers look the same, so the words before a number decide.
    numbers = [
        re.sub(r"\D", "", chars[start:end])
        for start, end in tokens.char_spans[tokens.kinds == PHONE]
        if re.search(r"\+|call|ring|dial|text|whatsapp|contact", chars[start - 25 : start + 1])
    ]
    assert len(numbers) > 300
    assert [
        n for n in numbers if len(n) > 8 and not re.search("55501|7700900|79460|1570|0000", n)
    ] == []


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("Your verification code is 739204. Do not share it with anyone.", "ham"),
        (
            "Rs.2,150.00 debited from A/c XX4410 on 03-02-26 to a UPI payee. Avl bal Rs.8,120.55",
            "ham",
        ),
        ("running late, can you send me the £20 for the tickets? i'm on 07700 900456", "ham"),
        (
            "We could not deliver your parcel. Confirm your address in 12 hours: usps-help.top/a",
            "spam",
        ),
        ("Congratulations! You have won a $500 gift card. Claim now at bit.ly/3xQp", "spam"),
    ],
)
def test_plain_cases(default_filter, text, label):
    assert default_filter.predict([text]).item() == label


@pytest.mark.parametrize("text", ["", "qzx vbnmk wrtplk jjhgf", "გამარჯობა, როგორ ხარ დღეს?"])
def test_a_text_unlike_training_is_unsure(default_filter, text):
    assert default_filter.classify([text])["unsure"].item()
