"""Pieces go out to an executor in shards, and their outcomes come back in order, each record once."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from xqmid.database.bulk.inputs import File, Piece, Slice
from xqmid.database.bulk.job import Job, Outcome

if TYPE_CHECKING:
    from xqmid.database.bulk.executor import Executor

#: A shard of files closes at either size: enough that sending it costs little, too little to leave one
#: worker busy alone at the end.
SHARD_FILES = 16
SHARD_BYTES = 1024 * 1024
#: Shards under way or waiting to be written, for each worker. This bounds the memory of a run.
AHEAD = 6


def outcomes(
    executor: "Executor", job: Job, pieces: Iterable[Piece], offset: int | None
) -> Iterator[Outcome]:
    """One for each piece. `offset` is where the piece before them `ended`."""
    for piece, outcome in _in_order(executor, job, pieces):
        if isinstance(piece, Slice) and not piece.exact and offset not in (None, outcome.began):
            # The worker took something inside a record for the start of one, or passed over damage.
            if offset is not None and offset < piece.stop:
                [outcome] = executor.start(job, [replace(piece, start=offset, exact=True)])()
            else:
                outcome = Outcome(ended=offset)
        offset = outcome.ended
        yield outcome


def _in_order(executor: "Executor", job: Job, pieces: Iterable[Piece]) -> Iterator[tuple[Piece, Outcome]]:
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
