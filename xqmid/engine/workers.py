"""Worker processes. Saxon cannot be interrupted, so limits are kept by ending the process it runs in."""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, Generic, TypeVar

from xqmid.engine.errors import MemoryLimitError, QueueLimitError, TimeLimitError, WorkerError

#: Seconds between looks at a busy worker's memory.
WATCH_INTERVAL = 0.05
#: A worker is replaced between jobs once it holds this share of the memory limit, so that one job does
#: not pay for the garbage of those before it.
RETIRING_SHARE = 0.75
#: It is also replaced after so many jobs, since saxonche never frees about a kilobyte of each.
RETIRING_JOBS = 5000
#: Jobs too short to be watched are not charged, except that every so many bring a look.
UNWATCHED_JOBS = 200
_INHERITED = (
    *("PATH", "HOME", "TMP", "TEMP", "TZ", "LANG", "LC_", "LD_", "DYLD_", "PYTHON", "OMP_", "OPENBLAS_"),
    *("SYSTEMROOT", "WINDIR", "USERPROFILE", "LOCALAPPDATA"),
)
#: Saxon holds the GIL, so no thread of a worker could watch its parent. A small process beside it does:
#: its input ends when the parent does, even by `kill -9`.
_GUARD = "import os, sys\ntry: os.read(0, 1)\nfinally: os.kill(int(sys.argv[1]), 9)"
#: The module of a worker for queries.
EVALUATION = "xqmid.engine.evaluation"
_early: dict[tuple[str, ...], tuple[Any, Any]] = {}


@dataclass(frozen=True)
class Budget:
    """What one job may cost."""

    #: None for work whose size is already bounded.
    seconds: float | None
    megabytes: int
    #: What messages call the job.
    job: str = "the query"
    #: Set once nobody waits for the result.
    abandoned: threading.Event | None = None

    def check_wanted(self) -> None:
        """Raises `WorkerError` once the job is abandoned."""
        if self.abandoned and self.abandoned.is_set():
            raise WorkerError(f"{self.job} was stopped, as nobody waits for it")


def start_early(*modules: str) -> None:
    """Starts the process of the next `Worker(*modules)`, so that it loads while its parent does."""
    _early[modules] = _early.get(modules) or _spawn(modules)


def _spawn(modules: tuple[str, ...]) -> tuple[Any, Any]:
    """A worker's process, and its guard."""
    # Secrets in the environment stay in the parent.
    environment = {name: value for name, value in os.environ.items() if name.startswith(_INHERITED)}
    environment["PYTHONPATH"] = os.pathsep.join([str(Path(__file__).parents[2]), *filter(None, sys.path)])
    terms: dict[str, Any] = {"stdin": subprocess.PIPE, "env": environment, "start_new_session": True}
    command = [sys.executable, "-P", "-m", "xqmid.engine.child", *modules]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, **terms)
    terms |= {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return process, subprocess.Popen([sys.executable, "-IS", "-c", _GUARD, str(process.pid)], **terms)


class Worker:
    """One child process, used by one thread at a time. It starts at once, and never outlives its parent."""

    def __init__(self, *modules: str) -> None:
        self.process, self._guard = _early.pop(modules) if modules in _early else _spawn(modules)
        #: The child's replies, the fault that ended them, and chores for the thread that waits for one.
        self._events: SimpleQueue[tuple[Any, Any] | Exception | Callable[[], None]] = SimpleQueue()
        # Windows cannot wait on a pipe with a time limit, so a thread reads it.
        threading.Thread(target=self._read, name="xqmid-worker", daemon=True).start()
        self.usable = True
        #: Known once the child is ready. In a virtual environment on Windows, `process` only launches it.
        self._pid = 0
        self._jobs = self._unwatched = 0

    def call(self, function: str, *arguments: object, budget: Budget) -> Any:
        """The result of the function of that dotted name, called in the child; or its `XqmidError`."""
        # A job that was abandoned while it waited for its turn costs no worker.
        budget.check_wanted()
        # Whatever interrupts the exchange, Ctrl-C included, leaves a child that cannot be used again.
        self.usable = False
        try:
            if not self._pid:
                self._pid = self._wait(replace(budget, seconds=None))[0]
            pickle.dump((function, arguments), self.process.stdin)
            self.process.stdin.flush()
            result, error, held = self._wait(budget)
        except (OSError, EOFError, pickle.UnpicklingError) as fault:
            self.process.kill()
            status = self.process.wait()
            raise WorkerError(f"the worker running {budget.job} died (status {status}); try again") from fault
        self._jobs += 1
        self._unwatched += 1
        if self._unwatched >= UNWATCHED_JOBS:
            held = self._megabytes()
        self.usable = held < RETIRING_SHARE * budget.megabytes and self._jobs < RETIRING_JOBS
        if error:
            raise error
        return result

    def stop(self) -> None:
        """Ends the child, whatever it is doing."""
        for process in (self._guard, self.process):
            process.kill()
            process.wait()
            with suppress(OSError):
                process.stdin.close()

    def _read(self) -> None:
        with self.process.stdout as replies:
            try:
                while True:
                    self._events.put(pickle.load(replies))
            except Exception as fault:
                self._events.put(fault)

    def _wait(self, budget: Budget) -> tuple[Any, Exception | None, float]:
        """The reply's result and error, and the megabytes last seen in use. Chores are not charged."""
        spent = seen_at = held = 0.0
        while True:
            start, event = time.monotonic(), None
            with suppress(Empty):
                event = self._events.get(timeout=WATCH_INTERVAL)
            spent += time.monotonic() - start
            if isinstance(event, tuple):
                return *event, held
            if isinstance(event, Exception):
                raise event
            if event:
                event()
            budget.check_wanted()
            if budget.seconds and spent > budget.seconds:
                raise TimeLimitError(
                    f"{budget.job} was stopped after {budget.seconds:g} s; "
                    "to allow more, raise time under [limits] in xqmid.toml"
                )
            if spent >= seen_at + WATCH_INTERVAL:
                seen_at, held = spent, self._megabytes()
            if held > budget.megabytes:
                raise MemoryLimitError(
                    f"{budget.job} was stopped at {budget.megabytes} MB; "
                    "to allow more, raise memory under [limits] in xqmid.toml"
                )

    def _megabytes(self) -> float:
        import psutil

        self._unwatched = 0
        try:
            return float(psutil.Process(self._pid or self.process.pid).memory_info().rss / 2**20)
        except psutil.NoSuchProcess:
            return 0


_Worker = TypeVar("_Worker", bound=Worker)


class Pool(Generic[_Worker]):
    """Up to `size` workers, started as they are needed.

    The first worker alone serves the first `patience` seconds of a crowd, since a short burst of jobs is
    over before another could start.
    """

    def __init__(self, start: Callable[[], _Worker], size: int, patience: float = 0) -> None:
        self._start, self._size, self._patience = start, size, patience
        self._grows_at: float | None = None
        self._closed = False
        self._adopt()

    def _adopt(self) -> None:
        self._owner = os.getpid()
        self._lock = threading.RLock()
        self._idle: list[_Worker] = []
        self._busy: set[_Worker] = set()
        #: The callers that wait for a worker, in the order in which they came.
        self._line: deque[threading.Condition] = deque()

    @property
    def workers(self) -> list[_Worker]:
        """The workers that are running."""
        with self._lock:
            return [*self._idle, *self._busy]

    def prepare(self) -> None:
        """Starts a worker, if there is none, without waiting for it."""
        with self._locked():
            if not (self._idle or self._busy or self._closed):
                self._idle.append(self._start())

    @contextmanager
    def borrow(self, queue: int | None = None) -> Iterator[_Worker]:
        """A worker, once one is free. Raises `QueueLimitError` if `queue` callers are waiting already."""
        with self._locked():
            self._wait_for_room(queue)
            worker = self._take()
            self._busy.add(worker)
        try:
            yield worker
        except WorkerError as error:
            if self._closed:
                raise WorkerError("the database was closed before the work was done") from error
            raise
        finally:
            with self._lock:
                self._busy.remove(worker)
                if keep := worker.usable and not self._closed:
                    self._idle.append(worker)
                self._call_next()
            if not keep:
                worker.stop()

    def close(self) -> None:
        """Ends every worker. Jobs under way or waiting raise `WorkerError`."""
        with self._locked():
            self._closed = True
            for worker in self._busy:
                worker.process.kill()
            while self._idle:
                self._idle.pop().stop()
            self._call_next()

    def _locked(self) -> "threading.RLock":
        if self._owner != os.getpid():
            # After a fork, the workers are still the first process's.
            self._adopt()
        return self._lock

    def _wait_for_room(self, queue: int | None) -> None:
        if queue is not None and len(self._busy) + len(self._line) >= self._size + queue:
            raise QueueLimitError(
                f"all {self._size} workers are busy and {len(self._line)} queries are waiting; "
                "try again, or raise queue under [limits] in xqmid.toml"
            )
        self._line.append(turn := threading.Condition(self._lock))
        try:
            turn.wait_for(lambda: self._line[0] is turn)
            if self._busy and not self._idle:
                self._grows_at = self._grows_at or time.monotonic() + self._patience
                turn.wait_for(lambda: self._idle or not self._busy, self._grows_at - time.monotonic())
            turn.wait_for(lambda: len(self._busy) < self._size or self._closed)
        finally:
            self._line.remove(turn)
            self._call_next()
        if self._closed:
            raise WorkerError("the database is closed")

    def _call_next(self) -> None:
        if self._line:
            self._line[0].notify()

    def _take(self) -> _Worker:
        # The one used last is the likeliest to hold the documents that are wanted.
        while self._idle:
            worker = self._idle.pop()
            if worker.process.poll() is None:
                return worker
            worker.stop()
        return self._start()
