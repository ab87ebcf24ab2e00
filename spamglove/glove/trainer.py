"""From text to GloVe vectors."""

import hashlib
import math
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
from spamglove.glove.parameters import Parameters, padded_width
from spamglove.glove.settings import Resources, Settings
from spamglove.glove.store import Store
from spamglove.glove.vocabulary import NumberedCorpus, read_corpus
from spamglove.progress import Progress, silent
from spamglove.text.cleaner import Cleaner, corpus_cleaner
from spamglove.vectors.word_vectors import WordVectors

if TYPE_CHECKING:
    from spamglove.glove.gpu import GpuEpochs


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
    A `checkpoint` is written after every epoch, and `resume` continues from it.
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
        budget.check_model(len(text.words) + len(init or ()), padded_width(settings.dim))
        blocks = _count(text, settings, store, budget, progress)
        parameters = Parameters.initial(text.words, blocks.groups, settings, init)
        run = _describe_run(text, blocks, settings)
        if checkpoint and resume:
            parameters.restore(checkpoint, run)
        if parameters.epochs_done > settings.epochs:
            raise InputError(f"{checkpoint} is at epoch {parameters.epochs_done}; ask for no fewer")
        epochs, losses = epochs_class(blocks, parameters, settings, resources.threads), []
        for epoch in range(parameters.epochs_done, settings.epochs):
            rounds = np.random.default_rng([settings.seed, epoch]).permutation(blocks.groups)
            losses.append(epochs.run(rounds) / blocks.pairs)
            if not math.isfinite(losses[-1] + parameters.vectors.sum()):
                raise InputError(f"the loss diverged in epoch {epoch + 1}; lower the learning rate")
            parameters.finish_epoch()
            if checkpoint:
                parameters.save(checkpoint, run)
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
        choose_groups(words, padded_width(settings.dim)),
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
