import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from spamglove import InputError
from spamglove.messages.folds import assign_folds, near_duplicate_groups


def test_copies_and_named_pairs_share_a_group():
    texts = [
        "Your code is 1234, keep it safe",
        "YOUR code is 9876, keep it safe!",
        "lunch?",
        "ok",
        "ok",
        "fine",
    ]
    assert near_duplicate_groups(texts, ["", "", "p", "", "", "p"]).tolist() == [0, 0, 1, 2, 2, 1]


def test_groups_agree_with_exact_cosines(uci):
    texts = uci["text"][uci["text"].str.len() > 40]
    grams = normalize(
        CountVectorizer(analyzer="char", ngram_range=(4, 4), binary=True).fit_transform(texts)
    )
    first, second = (grams @ grams.T >= 0.75).nonzero()
    groups = near_duplicate_groups(texts)
    assert np.mean(groups[first] == groups[second], where=first < second) > 0.99
    assert groups.max() > 0.8 * len(texts)


def test_folds_keep_groups_whole_and_classes_even():
    groups = np.arange(300) // 3
    spam = groups < 20
    fold_of = assign_folds(spam, groups, 5, seed=1)
    assert (fold_of.reshape(-1, 3) == fold_of[::3, None]).all()
    assert np.bincount(fold_of[spam]).tolist() == [12] * 5


def test_too_few_messages_for_the_folds():
    with pytest.raises(InputError, match=r"5 folds need 5 spam messages.*there are 2"):
        assign_folds(np.arange(20) < 2, np.arange(20), 5, seed=0)
