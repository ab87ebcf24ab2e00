"""Labelled messages, with what training needs to know of each."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from scipy import sparse

from spamglove.errors import InputError
from spamglove.messages.templates import find_templates
from spamglove.model.seen import Seen
from spamglove.text.cleaner import Cleaner
from spamglove.text.texts import Texts
from spamglove.text.tokens import Tokens
from spamglove.training.labels import categories_of, spam_mask

_MOST_COPIES = 20  # of one template; more add nothing to a fit but time


@dataclass
class Dataset:
    """Each array has an entry for each message.

    Near-duplicates share a number in `templates`. Messages that share a number in `groups` always
    fall on the same side of a split. If `calibrates` marks any, their sources are left out in turn
    to calibrate a model, in place of random folds. `shipped` marks those that came with spamglove.
    `stands_for` counts a message and the copies that `for_fitting` dropped for it.
    """

    texts: np.ndarray
    spam: np.ndarray
    categories: np.ndarray  # empty for plain spam or ham
    weights: np.ndarray
    sources: np.ndarray
    templates: np.ndarray
    groups: np.ndarray
    calibrates: np.ndarray
    shipped: np.ndarray
    stands_for: np.ndarray
    _lexed: Tokens | None = field(default=None, repr=False)

    @classmethod
    def of(
        cls,
        texts: Iterable[str] | Texts,
        labels: Iterable[object],
        weights: Iterable[float] | None = None,
        groups: Iterable[object] | None = None,
    ) -> "Dataset":
        """Messages from one source. By default each weighs 1, and each template is a group."""
        packed = Texts.of(texts)
        checked_weights = _checked_weights(weights, len(packed))
        lexed = Cleaner().lex_all(packed)
        numbers = templates = find_templates(lexed)
        if groups is not None:
            numbers = pd.factorize(pd.Series(list(groups)), use_na_sentinel=False)[0]
        if len(numbers) != len(packed):
            raise InputError(f"there are {len(packed)} messages and {len(numbers)} groups")
        return cls(
            texts=np.array(list(packed), object),
            spam=spam_mask(labels),
            categories=categories_of(labels),
            weights=checked_weights,
            sources=np.full(len(packed), "", object),
            templates=templates,
            groups=numbers,
            calibrates=np.zeros(len(packed), bool),
            shipped=np.zeros(len(packed), bool),
            stands_for=np.ones(len(packed)),
            _lexed=lexed,
        )

    @classmethod
    def of_table(cls, messages: pd.DataFrame) -> "Dataset":
        """The columns `text` and `label` are used.

        So are any of `category`, `sample_weight`, `source`, `pair`, `calibrates` and `shipped`.
        """
        check_texts(messages)
        weights = messages["sample_weight"].fillna(1) if "sample_weight" in messages else None
        dataset = cls.of(messages["text"], messages["label"], weights)
        if "category" in messages:
            dataset.categories = categories_of(messages["label"], messages["category"])
        if "source" in messages:
            dataset.sources = messages["source"].fillna("").to_numpy(object)
        if "pair" in messages:
            dataset = dataset.joined_by(messages["pair"])
        for mark in {"calibrates", "shipped"}.intersection(messages):
            setattr(dataset, mark, messages[mark].eq(True).to_numpy())
        if not dataset.own.all():  # thresholds are then set on folds with the user's messages
            dataset.calibrates = np.zeros(len(dataset), bool)
        return dataset

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, rows: np.ndarray) -> "Dataset":
        return Dataset(**{name: a[rows] for name, a in vars(self).items() if name != "_lexed"})

    @property
    def copies(self) -> np.ndarray:
        """A number that messages share if they have one template and are on one side."""
        return np.asarray(2 * self.templates + self.spam)

    @property
    def own(self) -> np.ndarray:
        """Whether each message is the user's; or all of them, if none is."""
        return np.asarray(~self.shipped | self.shipped.all())

    def joined_by(self, pairs: Iterable[object]) -> "Dataset":
        """With a source's rows that share a value of `pairs`, if not an empty one, in one group."""
        names = pd.Series(list(pairs), dtype=object).fillna("").to_numpy(object)
        return replace(self, groups=_joined_by_pairs(self.templates, self.sources, names))

    def take_tokens(self) -> Tokens:
        """The texts, lexed. A fit changes its tokens, so the ones at hand are given out once."""
        lexed, self._lexed = self._lexed, None
        return Cleaner().lex_all(Texts.of(self.texts)) if lexed is None else lexed

    def take_for_fitting(self) -> tuple["Dataset", Tokens, Seen]:
        """What `for_fitting` keeps, with its tokens; and a record of all that has a weight."""
        lexed, used = self.take_tokens(), np.flatnonzero(self.weights > 0)
        counting = lexed if len(used) == len(self) else lexed.select(used)
        seen = Seen.of(Texts.of(self.texts[used]), counting)
        rows, dataset = self.for_fitting()
        return dataset, lexed.select(rows), seen

    def for_fitting(self) -> tuple[np.ndarray, "Dataset"]:
        """The rows to fit on, and their dataset, in which each template weighs as one message.

        A log holds thousands of copies of a few templates, which would outvote everything else.
        """
        rows = np.flatnonzero(self.weights > 0)
        copies = self.copies[rows]
        kept = at_most(_MOST_COPIES, copies)
        sizes = np.bincount(copies)
        mean_weights = np.bincount(copies, self.weights[rows])[copies] / sizes[copies]
        rows, copies = rows[kept], copies[kept]
        stands_for = sizes[copies] / np.bincount(copies)[copies]
        shares = self.weights[rows] / np.bincount(copies, self.weights[rows])[copies]
        return rows, replace(self[rows], weights=shares * mean_weights[kept], stands_for=stands_for)


def check_texts(messages: pd.DataFrame) -> None:
    """Refuse a table that lacks a column, or with a file whose texts are all empty."""
    if not isinstance(messages, pd.DataFrame) or not {"text", "label"} <= set(messages.columns):
        raise InputError("the messages must be a DataFrame with the columns 'text' and 'label'")
    empty = pd.Series([not text.strip() for text in Texts.of(messages["text"])], dtype=bool)
    sources = messages["source"] if "source" in messages else np.full(len(empty), "the table")
    for source, all_empty in empty.groupby(np.asarray(sources)).all().items():
        if all_empty:
            raise InputError(f"{source}: the text column is empty; name another with --text-column")


def at_most(limit: int, numbers: np.ndarray) -> np.ndarray:
    """A mask that keeps up to `limit` entries of each number, spread evenly over them."""
    order = np.argsort(numbers, kind="stable")
    ranks = np.empty(len(numbers), np.int64)
    ranks[order] = np.arange(len(numbers)) - np.searchsorted(numbers[order], numbers[order])
    return np.asarray(ranks * limit % np.bincount(numbers)[numbers] < limit)


def _checked_weights(weights: Iterable[float] | None, count: int) -> np.ndarray:
    if weights is None:
        return np.ones(count)
    values = np.asarray(pd.to_numeric(list(weights), errors="coerce"), float)
    if len(values) != count or not (np.isfinite(values) & (values >= 0)).all():
        raise InputError(f"sample_weight needs a number of 0 or more for each of {count} messages")
    return values


def _joined_by_pairs(templates: np.ndarray, sources: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Groups that also hold each pair together. A pair's name is local to its source."""
    rows = np.flatnonzero(pairs != "")
    paired = pd.Series(templates[rows])
    firsts = paired.groupby([sources[rows], pairs[rows]]).transform("first")
    size = len(templates)
    joins = sparse.coo_array((np.ones(len(rows)), (paired, firsts)), (size, size))
    return np.asarray(sparse.csgraph.connected_components(joins, directed=False)[1][templates])
