"""Stream sources through a scorer, on threads or on a cluster, and write the records in order."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice

from spamglove.choices import OUTCOMES
from spamglove.classify.records import Layout, Rendered, input_columns, render
from spamglove.corrections.overrides import CorrectedScorer
from spamglove.messages.read import Batch, check_not_empty, read_batches
from spamglove.messages.source import Notes, ReadOptions
from spamglove.progress import Progress
from spamglove.threads import pipeline

_EXPLAINED_AT_ONCE = 2500  # messages; each takes twenty times its size as JSON
_BYTES_A_JOB = 4_000_000  # each job carries the model, so it must be worth that


def classify_sources(
    inputs: Sequence[str | Batch],
    options: ReadOptions,
    corrected: CorrectedScorer,
    layout: Layout,
    write: Callable[[bytes], object],
    notes: Notes,
    progress: Progress,
    scheduler: str | None = None,
) -> Counter[str]:
    """Returns the number of messages with each outcome, and decided by each rule."""
    batches = chain.from_iterable(
        [item] if isinstance(item, Batch) else read_batches(item, options, notes) for item in inputs
    )
    if layout.explain:
        batches = chain.from_iterable(batch.parts(_EXPLAINED_AT_ONCE) for batch in batches)
    head = list(islice(batches, 1))
    files = [item for item in inputs if isinstance(item, str) and os.path.isfile(item)]
    check_not_empty(inputs, notes)
    if layout.format == "csv":
        # The header needs every file's columns. A pipe cannot be read twice.
        peeks = (
            islice(read_batches(file, options, Notes()), 1) for file in files if len(inputs) > 1
        )
        names = (
            name
            for batch in chain(head, chain.from_iterable(peeks))
            for name in input_columns(batch, layout.keep_columns)
        )
        layout = replace(layout, input_names=tuple(dict.fromkeys(names)))
    write(layout.header)
    size, position, tally = sum(map(os.path.getsize, files)), 0, Counter[str]()

    def consume(result: Rendered) -> None:
        nonlocal position
        write(result.data)
        tally.update(result.tally)
        position += result.bytes_read
        done = sum(tally[outcome] for outcome in OUTCOMES)
        progress("Classifying", position / size if size else None, f"{done:,} messages")

    if scheduler:
        from spamglove.cluster import run_jobs

        jobs = (
            partial(_render_all, corrected, layout, group)
            for group in _groups(chain(head, batches))
        )
        for result in chain.from_iterable(run_jobs(jobs, scheduler)):
            consume(result)
    elif not any(isinstance(item, str) for item in inputs):  # too little to start threads for
        for batch in chain(head, batches):
            consume(render(corrected, layout, batch))
    else:
        pipeline(chain(head, batches), partial(render, corrected, layout), consume)
    return tally


def _groups(batches: Iterable[Batch]) -> Iterator[list[Batch]]:
    group, size = [], 0
    for batch in batches:
        group.append(batch)
        if (size := size + len(batch.texts.data)) > _BYTES_A_JOB:
            yield group
            group, size = [], 0
    yield group


def _render_all(corrected: CorrectedScorer, layout: Layout, batches: list[Batch]) -> list[Rendered]:
    return [render(corrected, layout, batch) for batch in batches]
