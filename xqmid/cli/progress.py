"""Progress bars. They show only on a terminal, and only once the work proves long."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from xqmid.database.bulk import Tally
    from xqmid.database.session import Progress

#: Seconds of work before the bars appear.
PATIENCE = 1.0


class _Bars:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        #: For each bar, how much there is to do, how much is done, and that in words.
        self._states: dict[str, tuple[int, int, str]] = {}
        self._tasks: dict[str, Any] = {}
        self._shown: Any = None

    def report(self, source: str, known: int, read: int) -> None:
        with self._lock:
            total, done, _ = self._states.get(source, (0, 0, ""))
            self._set(source, total + known, done + read, f"{done + read}/{total + known} pages")

    def tell(self, tally: "Tally", pieces: int) -> None:
        with self._lock:
            self._set("", pieces, tally.pieces, str(tally).partition("; skipped")[0])

    def show(self, *, remaining: bool) -> None:
        from rich import progress
        from rich.console import Console

        columns = (
            progress.TextColumn("{task.description}"),
            progress.BarColumn(),
            progress.TextColumn("{task.fields[words]}"),
            progress.TimeRemainingColumn() if remaining else progress.TimeElapsedColumn(),
        )
        with self._lock:
            console = Console(stderr=True, soft_wrap=True)
            self._shown = progress.Progress(*columns, console=console, transient=True, redirect_stdout=False)
            self._shown.start()
            for name, state in self._states.items():
                self._set(name, *state)

    def hide(self) -> None:
        with self._lock:
            if self._shown is not None:
                self._shown.stop()

    def _set(self, name: str, total: int, done: int, words: str) -> None:
        self._states[name] = total, done, words
        if self._shown is not None:
            if name not in self._tasks:
                self._tasks[name] = self._shown.add_task(name, completed=done, total=total, words=words)
            self._shown.update(self._tasks[name], total=total, completed=done, words=words)


@contextmanager
def source_bars() -> Iterator["Progress | None"]:
    """Shows a bar for each source. Gives what to pass to a `Database` as `progress`."""
    with _bars(sys.stderr.isatty(), remaining=False) as bars:
        yield bars.report if bars else None


@contextmanager
def page_bar(*, to_stdout: bool) -> Iterator[Callable[["Tally", int], None] | None]:
    """What to pass to `extract_all` as `progress`. Records that scroll past on the terminal need no bar."""
    with _bars(sys.stderr.isatty() and not (to_stdout and sys.stdout.isatty()), remaining=True) as bars:
        yield bars.tell if bars else None


@contextmanager
def _bars(wanted: bool, *, remaining: bool) -> Iterator[_Bars | None]:
    if not wanted:
        yield None
        return
    bars = _Bars()
    timer = threading.Timer(PATIENCE, bars.show, kwargs={"remaining": remaining})
    timer.start()
    try:
        yield bars
    finally:
        timer.cancel()
        timer.join()
        bars.hide()
