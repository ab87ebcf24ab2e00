"""From text to GloVe vectors."""

import hashlib
import math
import time
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from spamglove.errors import InputError
from spamglove.glove.blocks import Blocks, choose_groups, pack_blocks
from spamglove.glove.budget import Budget
from spamglove.glove.cooccurrence import count_within_budget
from spamglove.glove.corpus import Piece
from spamglove.glove.cpu import CpuEpochs
from spamglove.glove.parameters import Parameters, padded_width, stored_width
from spamglove.glove.settings import Resources, Settings
from spamglove.glove.store import Store
from spamglove.glove.vocabulary import NumberedCorpus, read_corpus
from spamglove.progress import Progress, silent
from spamglove.text.cleaner import Cleaner, corpus_cleaner
from spamglove.vectors.word_vectors import WordVectors

if TYPE_CHECKING:
    from spamglove.glove.gpu import GpuEpochs

_SAVED_EVERY_EPOCH = 10_000_000  # bytes
_SHARE_FOR_SAVING = 0.03  # of the time; one save of more can take half as long as an epoch


def train_glove(
    corpus: Iterable[Piece],
    settings: Settings,
    resources: Resources | None = None,
    *,
    cleaner: Cleaner | None = None,
    init: WordVectors | None = None,
    checkpoint: Path | None = None,
    resume: bool = False,
    progress: Progress = silent,
) -> tuple[WordVectors, list[float]]:
    """The vectors, and the mean loss of each epoch that ran.

    With `init`, training adapts those vectors; its words that the corpus lacks stay as they were.
    A `checkpoint` is written as training goes on, and `resume` continues from it.
    """
    resources = resources or Resources()
    epochs_class = _epochs_class(resources.device)
    if init and init.dim != settings.dim:
        raise InputError(f"{init.name} has {init.dim} dimensions, so dim cannot be {settings.dim}")
    if resume and not (checkpoint and checkpoint.is_file()):
        raise InputError(f"there is no checkpoint {checkpoint} to resume from; start afresh")
    budget = Budget(resources)
    with Store(budget.store_room) as store:
        text = read_corpus(
            corpus, cleaner or corpus_cleaner(), settings.min_count, store, budget, progress
        )
        all_words = len(text.words) + len(init or ())
        budget.check_model(all_words, settings.dim, padded_width(settings.dim))
        blocks = _count(text, settings, store, budget, progress)
        parameters = Parameters.initial(text.words, blocks.groups, settings, init)
        run = _describe_run(text, blocks, settings)
        if checkpoint and resume:
            parameters.restore(checkpoint, run)
        if parameters.epochs_done > settings.epochs:
            raise InputError(f"{checkpoint} is at epoch {parameters.epochs_done}; ask for no fewer")
        epochs, losses = epochs_class(blocks, parameters, settings, resources.threads), []
        next_save = 0.0
        for epoch in range(parameters.epochs_done, settings.epochs):
            rounds = np.random.default_rng([settings.seed, epoch]).permutation(blocks.groups)
            losses.append(epochs.run(rounds) / blocks.pairs)
            parameters.finish_epoch(resources.threads)
            if not (math.isfinite(losses[-1]) and parameters.are_finite):
                raise InputError(f"the loss diverged in epoch {epoch + 1}; lower the learning rate")
            now = time.monotonic()
            if checkpoint and (now >= next_save or epoch + 1 == settings.epochs):
                parameters.save(checkpoint, run)
                if parameters.vectors.nbytes > _SAVED_EVERY_EPOCH:
                    next_save = now + (time.monotonic() - now) / _SHARE_FOR_SAVING
            progress("Training", (epoch + 1) / settings.epochs, f"loss {losses[-1]:.4f}")
    words, matrix = text.words, parameters.result.reshape(-1, settings.dim)[: len(text.words)]
    if init:
        trained = set(words)
        rest = [row for row, word in enumerate(init) if word not in trained]
        words, matrix = (
            words + [init.words[row] for row in rest],
            np.vstack([matrix, init.matrix[rest]]),
        )
    return WordVectors(words, matrix, "custom"), losses


def _epochs_class(device: str) -> "type[CpuEpochs | GpuEpochs]":
    if device == "cpu":
        return CpuEpochs
    from spamglove.glove.gpu import GpuEpochs, require_gpu

    require_gpu()
    return GpuEpochs


def _count(
    text: NumberedCorpus, settings: Settings, store: Store, budget: Budget, progress: Progress
) -> Blocks:
    words = len(text.words)
    groups, threads = (
        choose_groups(words, stored_width(settings.dim)),
        budget.counting_threads(words),
    )
    progress("Counting", 0, "")
    counts = count_within_budget(text, settings.window, groups, store, budget)
    blocks = pack_blocks(counts, groups, settings.seed, store, threads, progress)
    if not blocks.pairs:
        raise InputError(
            f"no two words that occur {settings.min_count} times share a line, among "
            f"{text.counts.sum():,} tokens; lower the minimum count or give longer lines"
        )
    return blocks


def _describe_run(text: NumberedCorpus, blocks: Blocks, settings: Settings) -> dict[str, Any]:
    corpus = hashlib.sha256(" ".join(text.words).encode() + text.counts.tobytes()).hexdigest()
    run = {**asdict(settings), "corpus": f"{corpus}-{blocks.pairs}"}
    del run["epochs"]
    return run
