"""Shards run on a Dask cluster. Each task supervises a process of its own, as a local thread would.

So no page can take a Dask worker down, and Saxon, which holds the GIL, never stops its heartbeat.
"""

import logging
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from importlib import import_module
from itertools import count
from typing import Any

from xqmid.database.bulk.executor import Executor, make_worker_pool, supervise
from xqmid.database.bulk.inputs import Piece
from xqmid.database.bulk.job import Job, Outcome
from xqmid.errors import ClusterError, UsageError, XqmidError

#: Seconds to wait for the scheduler to answer.
CONNECT_SECONDS = 10
#: Seconds to wait for a worker while the cluster has none.
DESERTED_SECONDS = 60
#: The cluster is counted again after so long a wait for a shard, and after so many shards.
_LOOK_SECONDS = 2
_LOOK_SHARDS = 200
#: On a Dask worker, whose threads bound how many processes it has.
_pool = make_worker_pool(sys.maxsize)


class _Cluster:
    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self.size = 0
        self._started = count()

    def start(self, job: Job, shard: Sequence[Piece]) -> Callable[[], list[Outcome]]:
        with self._faults():
            if next(self._started) % _LOOK_SHARDS == 0:
                self._muster()
            # As one callable, the arguments are not searched for Dask's own collections.
            return partial(self._result, self._client.submit(partial(_run, job, shard), pure=False))

    def _result(self, future: Any) -> list[Outcome]:
        with self._faults():
            while True:
                with suppress(TimeoutError):
                    return list(future.result(_LOOK_SECONDS))
                self._muster()

    def _muster(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=DESERTED_SECONDS)
        except TimeoutError as error:
            raise ClusterError(
                f"the cluster at {self._address} has had no worker for {DESERTED_SECONDS} s; "
                f"start one with: dask worker {self._address}"
            ) from error
        self.size = sum(self._client.nthreads().values()) or 1

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except XqmidError:
            raise
        # Dask hands on whatever a worker or the scheduler raised.
        except Exception as error:
            cause = f"{type(error).__name__}: {' '.join(str(error).split())[:200]}"
            raise ClusterError(
                f"the cluster at {self._address} failed ({cause}); "
                "check that it is up, and that its scheduler and workers have this version of xqmid"
            ) from error


@contextmanager
def connect_cluster(address: str) -> Iterator[Executor]:
    """The workers of the Dask scheduler at `address`. Raises `ClusterError`."""
    try:
        distributed = import_module("distributed")
    except ImportError as error:
        raise UsageError("--scheduler needs Dask; run: pip install 'xqmid[dask]'") from error
    try:
        # A client that is given a malformed address cannot be closed.
        distributed.comm.resolve_address(address)
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise ClusterError(
            f"no Dask scheduler answers at {address} ({error}); give its address, as in tcp://host:8786"
        ) from error
    # Dask logs a traceback for each fault that it also raises.
    log = logging.getLogger("distributed.client")
    was_disabled, log.disabled = log.disabled, True
    try:
        yield _Cluster(client, address)
    finally:
        client.close()
        log.disabled = was_disabled


def _run(job: Job, shard: Sequence[Piece]) -> list[Outcome]:
    return supervise(_pool, job, shard)
