import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from spamglove import InputError
from spamglove.training.dataset import Dataset
from spamglove.training.splits import grouped_folds, leave_sources_out


def table(texts, **columns):
    return Dataset.of_table(pd.DataFrame({"text": texts, "label": "ham", **columns}))


def test_copies_and_named_pairs_share_a_group():
    texts = ["Your code is 1234, keep it safe", "YOUR code is 9876, keep it safe!", "lunch?"]
    dataset = table([*texts, "ok", "ok", "fine"], pair=["", "", "p", "", "", "p"])
    assert dataset.templates.tolist() == [0, 0, 1, 2, 2, 3]
    assert dataset.groups.tolist() == [0, 0, 1, 2, 2, 1]


def test_a_pair_is_local_to_its_file():
    dataset = table(["lunch?", "fine", "see you", "ok"], pair="1", source=["a", "a", "b", "b"])
    assert dataset.groups.tolist() == [0, 0, 1, 1]


def test_a_template_is_known_whatever_its_link():
    hosts = ["qwertyuiop.top/asdf", "https://zxcvbnm.example.com/lkjhgf"]
    assert table([*(f"Pay at {host}" for host in hosts), "Pay at once"]).templates.tolist() == [
        0,
        0,
        1,
    ]


def test_templates_agree_with_exact_cosines(uci):
    texts = uci["text"][(uci["text"].str.len() > 40) & ~uci["text"].str.contains(r"&|\w\.\w\w")]
    grams = normalize(
        CountVectorizer(analyzer="char", ngram_range=(4, 4), binary=True).fit_transform(texts)
    )
    first, second = (grams @ grams.T >= 0.75).nonzero()
    templates = table(texts).templates
    assert np.mean(templates[first] == templates[second], where=first < second) > 0.99
    assert templates.max() > 0.8 * len(texts)


def test_copies_share_the_weight_of_one_message():
    texts = ["lunch?", "fine", *["Your code is 1234"] * 500]
    rows, fitted = table(texts, sample_weight=[3, 0, *[2] * 500]).for_fitting()
    assert rows[0] == 0 and 1 not in rows and len(rows) == 21
    assert [fitted.weights[0], fitted.weights[1:].sum()] == pytest.approx([3, 2])


@pytest.mark.parametrize("weights", [[1], [1, -1], [1, np.nan], [1, "heavy"]])
def test_bad_weights_are_refused(weights):
    with pytest.raises(InputError, match="sample_weight needs"):
        Dataset.of(["a", "b"], ["spam", "ham"], weights)


def test_folds_keep_groups_whole_and_classes_even():
    groups = np.arange(300) // 3
    splits = grouped_folds(Dataset.of([""] * 300, groups < 20, groups=groups), 5, seed=1)
    assert sorted(np.concatenate([split.held_out for split in splits])) == list(range(300))
    for training, held_out in splits:
        assert not set(groups[training]) & set(groups[held_out])
        assert (len(training), np.count_nonzero(groups[held_out] < 20)) == (240, 12)


def test_a_source_is_left_out_with_its_copies():
    dataset = table(["lunch?", "see you", "see you", "fine"], source=["a", "a", "b", "b"])
    splits = leave_sources_out(dataset, "ab")
    assert [[side.tolist() for side in split] for split in splits] == [[[3], [0, 1]], [[0], [2, 3]]]


def test_too_few_messages_for_the_folds():
    with pytest.raises(InputError, match=r"5 folds need 5 spam messages.*there are 2"):
        grouped_folds(Dataset.of([""] * 20, np.arange(20) < 2, groups=range(20)), 5, seed=0)
