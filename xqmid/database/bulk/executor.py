"""Pieces go to worker processes in shards, and their outcomes come back in order, each record once.

A page may crash or hang its worker at no cost to the other pages.
"""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any, Protocol

from xqmid.database.bulk.inputs import FailedInput, File, Piece, Slice
from xqmid.database.bulk.job import Job, Outcome
from xqmid.database.bulk.shard_worker import Extracted, Item, extract_piece
from xqmid.engine.errors import MemoryLimitError, TimeLimitError, WorkerError
from xqmid.engine.workers import Budget, Pool, Worker

#: What one worker may hold.
MEGABYTES = 4096
#: A shard of files closes at either size: enough that sending it costs little, too little to leave one
#: worker busy alone at the end.
SHARD_FILES = 16
SHARD_BYTES = 1024 * 1024
#: Shards under way or waiting to be written, for each worker. This bounds the memory of a run.
AHEAD = 6
_TASKS = "xqmid.database.bulk.shard_worker"


class Executor(Protocol):
    """Whatever runs shards."""

    @property
    def size(self) -> int:
        """How many it runs at once."""

    def start(self, job: Job, shard: Sequence[Piece]) -> Callable[[], list[Outcome]]:
        """Queues a shard. The function waits for its outcomes."""


class _LocalExecutor:
    def __init__(self, size: int) -> None:
        self.size, self.pool, self.threads = size, make_worker_pool(size), ThreadPoolExecutor(size)

    def start(self, job: Job, shard: Sequence[Piece]) -> Callable[[], list[Outcome]]:
        return self.threads.submit(supervise, self.pool, job, shard).result


@contextmanager
def start_local_executor(size: int | None) -> Iterator[Executor]:
    """Workers on this machine: by default, one for each core that this process may use."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    executor = _LocalExecutor(size or cores or 1)
    try:
        yield executor
    finally:
        executor.pool.close()
        executor.threads.shutdown(cancel_futures=True)


def make_worker_pool(size: int) -> Pool[Worker]:
    """A pool of shard workers, which start as they are needed."""
    return Pool(partial(Worker, _TASKS), size)


def supervise(pool: Pool[Worker], job: Job, shard: Sequence[Piece]) -> list[Outcome]:
    """An outcome for each piece. A shard that ends its worker is run again page by page."""

    def call(task: str, argument: object) -> Any:
        with pool.borrow() as worker:
            return worker.call(f"{_TASKS}.{task}", job, argument, budget=Budget(job.timeout, MEGABYTES))

    def alone(item: Item) -> Extracted:
        if isinstance(item, FailedInput):
            return item
        try:
            extracted: Extracted = call("extract_alone", item)
        except TimeLimitError:
            return FailedInput(
                f"{item.name}: stopped after {job.timeout:g} s; to allow more, raise --timeout"
            )
        except MemoryLimitError:
            return FailedInput(f"{item.name}: stopped at {MEGABYTES} MB of memory; split the page up")
        except WorkerError:
            return FailedInput(f"{item.name}: the worker that read it crashed; try the page by itself")
        return extracted

    try:
        return list(call("extract_shard", shard))
    except (TimeLimitError, MemoryLimitError, WorkerError):
        return [extract_piece(piece, job.settings, alone) for piece in shard]


def run_in_order(
    executor: Executor, job: Job, pieces: Iterable[Piece], offset: int | None
) -> Iterator[Outcome]:
    """The outcome of each piece, in order. `offset` is where the piece before them `ended`."""
    for piece, outcome in _in_order(executor, job, pieces):
        if isinstance(piece, Slice) and not piece.exact and offset not in (None, outcome.began):
            # The worker took something inside a record for the start of one, or passed over damage.
            if offset is not None and offset < piece.stop:
                [outcome] = executor.start(job, [replace(piece, start=offset, exact=True)])()
            else:
                outcome = Outcome(ended=offset)
        offset = outcome.ended
        yield outcome


def _in_order(executor: Executor, job: Job, pieces: Iterable[Piece]) -> Iterator[tuple[Piece, Outcome]]:
    started: deque[tuple[list[Piece], Callable[[], list[Outcome]]]] = deque()

    def oldest() -> Iterator[tuple[Piece, Outcome]]:
        shard, wait = started.popleft()
        return zip(shard, wait(), strict=True)

    for shard in _shards(pieces):
        started.append((shard, executor.start(job, shard)))
        if len(started) >= AHEAD * executor.size:
            yield from oldest()
    while started:
        yield from oldest()


def _shards(pieces: Iterable[Piece]) -> Iterator[list[Piece]]:
    shard: list[Piece] = []
    size = 0
    for piece in pieces:
        shard.append(piece)
        size += piece.size if isinstance(piece, File) else SHARD_BYTES
        if size >= SHARD_BYTES or len(shard) >= SHARD_FILES:
            yield shard
            shard, size = [], 0
    if shard:
        yield shard
