import re
from pathlib import Path

import numpy as np
import pytest
from spamglove.models.rebuild import build

from spamglove import Scorer
from spamglove.text.cleaner import Cleaner
from spamglove.text.texts import Texts
from spamglove.text.tokens import PHONE
from spamglove.training.knowledge import installed_reputation

ROOT = Path(__file__).parent.parent


def test_the_model_was_trained_on_the_shipped_data(default_filter, shipped):
    model = default_filter.model_
    assert model.seen.includes(Texts.of(shipped["text"]), model.encoder.cleaner).all(), "make model"
    assert (ROOT / "models" / "default.npz").stat().st_size <= 10_000_000


def test_the_model_matches_its_data_and_the_code(default_filter, shipped, real_corpora):
    rebuilt, stored = Scorer(build(real_corpora, installed_reputation())), default_filter.scorer_
    assert np.array_equal(rebuilt.model.seen.fingerprints, stored.model.seen.fingerprints)
    # Another processor, or a newer suffix list, moves scores a little.
    texts = [text[: len(text) // 2] for text in shipped["text"]]
    gaps = np.abs(rebuilt.classify(texts).scores - stored.classify(texts).scores)
    assert gaps.mean() < 0.003, "run: make model"


def test_the_data_is_whole(shipped, uci):
    assert uci["label"].value_counts().to_dict() == {"ham": 4827, "spam": 747}
    written = shipped[shipped["model_written"]]
    pairs = written[written["pair"] != ""].groupby("pair")["label"]
    assert set(pairs.agg(lambda labels: "+".join(sorted(labels)))) == {"ham+spam"}
    sizes = written.groupby(["language", "category"]).size().unstack()
    languages = "ar bn de en es fr hi id it ja ko pt ru tr ur vi zh".split()
    assert sizes.shape[1] == 4 and (sizes.loc[languages] >= 30).all(axis=None)
    assert (written["kind"] != "").all()


def test_written_messages_name_no_real_phone_number(shipped):
    tokens = Cleaner()(Texts.of(shipped.loc[shipped["model_written"], "text"]))
    chars = "".join(map(chr, tokens.chars))
    numbers = [re.sub(r"\D", "", chars[a:b]) for a, b in tokens.char_spans[tokens.kinds == PHONE]]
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


@pytest.mark.parametrize(
    "text",
    [
        "",
        "qzx vbnmk wrtplk jjhgf",
        "გამარჯობა, როგორ ხარ დღეს?",
        "Ahoj mami, to je moje nové číslo, pošli mi prosím peníze",
        "Salut, ajung acasa in zece minute, vrei ceva de la magazin",
    ],
)
def test_a_text_unlike_training_is_unsure(default_filter, text):
    assert default_filter.classify([text])["unsure"].item()


@pytest.mark.parametrize(
    "text",
    [
        "Ola, manda o dinheiro da casa para esta conta 840000000, vem em nome de Rui",
        "Ваша карта заблокирована, срочно позвоните нам",
        "您的包裹已被扣留，请点击链接缴费",
    ],
)
def test_a_scam_in_another_language_does_not_pass_unremarked(default_filter, text):
    verdict = default_filter.classify([text]).iloc[0]
    assert verdict["label"] == "spam" or verdict["unsure"]
