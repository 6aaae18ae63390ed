"""Shards run in worker processes, which a page may crash or hang at no cost to the others."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any, Protocol

from xqmid.database.bulk.inputs import Failure, Piece
from xqmid.database.bulk.job import Job, Outcome
from xqmid.database.bulk.shard_worker import Extracted, Item, outcome_of
from xqmid.engine.errors import MemoryLimitError, TimeLimitError, WorkerError
from xqmid.engine.workers import Budget, Pool, Worker

#: What one worker may hold.
MEGABYTES = 4096
_TASKS = "xqmid.database.bulk.shard_worker"


class Executor(Protocol):
    """Whatever runs shards."""

    @property
    def size(self) -> int:
        """How many it runs at once."""

    def start(self, job: Job, shard: Sequence[Piece]) -> Callable[[], list[Outcome]]:
        """Queues a shard. The function waits for its outcomes."""


class _LocalCrew:
    def __init__(self, size: int) -> None:
        self.size, self.pool, self.threads = size, worker_pool(size), ThreadPoolExecutor(size)

    def start(self, job: Job, shard: Sequence[Piece]) -> Callable[[], list[Outcome]]:
        return self.threads.submit(supervise, self.pool, job, shard).result


@contextmanager
def local_executor(size: int | None) -> Iterator[Executor]:
    """Workers on this machine: by default, one for each core that this process may use."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    executor = _LocalCrew(size or cores or 1)
    try:
        yield executor
    finally:
        executor.pool.close()
        executor.threads.shutdown(cancel_futures=True)


def worker_pool(size: int) -> Pool[Worker]:
    """Its workers start as they are needed."""
    return Pool(partial(Worker, _TASKS), size)


def supervise(pool: Pool[Worker], job: Job, shard: Sequence[Piece]) -> list[Outcome]:
    """An outcome for each piece. A shard that ends its worker is run again page by page."""

    def call(task: str, argument: object) -> Any:
        with pool.borrow() as worker:
            return worker.call(f"{_TASKS}.{task}", job, argument, budget=Budget(job.timeout, MEGABYTES))

    def alone(item: Item) -> Extracted:
        if isinstance(item, Failure):
            return item
        try:
            extracted: Extracted = call("extract_alone", item)
        except TimeLimitError:
            return Failure(f"{item.name}: stopped after {job.timeout:g} s; to allow more, raise --timeout")
        except MemoryLimitError:
            return Failure(f"{item.name}: stopped at {MEGABYTES} MB of memory; split the page up")
        except WorkerError:
            return Failure(f"{item.name}: the worker that read it crashed; try the page by itself")
        return extracted

    try:
        return list(call("extract_shard", shard))
    except (TimeLimitError, MemoryLimitError, WorkerError):
        return [outcome_of(piece, job.settings, alone) for piece in shard]
