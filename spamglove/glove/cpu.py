"""Epochs on CPU threads, with the same result for any number of them."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from spamglove.glove.block_step import train_block
from spamglove.glove.blocks import Blocks
from spamglove.glove.parameters import CONTEXTS, WORDS, Parameters
from spamglove.glove.rows import WIDTH_STEP
from spamglove.glove.settings import Settings
from spamglove.glove.update import weight_table

_PAIRS_A_THREAD = 20_000  # in a round; with fewer, waking a thread costs more than it saves


class CpuEpochs:
    """In round `r` the blocks `(g, g + r)` share no row, so they can run in any order."""

    def __init__(self, blocks: Blocks, parameters: Parameters, settings: Settings, threads: int):
        self._blocks, self._parameters = blocks, parameters
        self._helpers = (
            min(threads, blocks.groups, blocks.pairs // blocks.groups // _PAIRS_A_THREAD) - 1
        )
        self._constants: tuple[Any, ...] = (
            weight_table(settings.x_max, settings.alpha),
            np.float32(settings.learning_rate),
            np.float32(1 / settings.dim),
            (0,) * (parameters.vectors.shape[-1] // WIDTH_STEP),
        )

    def run(self, rounds: np.ndarray) -> float:
        """Train on the rounds in this order, and return the summed loss."""
        groups = self._blocks.groups
        losses = np.zeros((groups, groups))
        with ThreadPoolExecutor(max(1, self._helpers)) as pool:
            for shift in rounds.tolist():
                work = iter(range(groups)), shift, losses
                helpers = [pool.submit(self._train, *work) for _ in range(self._helpers)]
                self._train(*work)
                for helper in helpers:
                    helper.result()
        return float(losses.sum())

    def _train(self, waiting: Iterator[int], shift: int, losses: np.ndarray) -> None:
        vectors, states = self._parameters.vectors, self._parameters.states
        for group in waiting:
            other = (group + shift) % self._blocks.groups
            losses[group, other] = train_block(
                self._blocks.get(group, other),
                vectors[WORDS, group],
                states[WORDS, group],
                vectors[CONTEXTS, other],
                states[CONTEXTS, other],
                *self._constants,
            )
