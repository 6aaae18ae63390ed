"""Progress bars for reading sources. They show only on a terminal, and only once the work proves long."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

#: Seconds of work before the bars appear.
PATIENCE = 1.0


class _Bars:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._counts: dict[str, tuple[int, int]] = {}
        self._tasks: dict[str, Any] = {}
        self._shown: Any = None

    def report(self, source: str, known: int, read: int) -> None:
        with self._lock:
            total, done = self._counts.get(source, (0, 0))
            self._counts[source] = total + known, done + read
            if self._shown is not None:
                self._draw(source)

    def show(self) -> None:
        from rich import progress
        from rich.console import Console

        name, pages = progress.TextColumn("{task.description}"), progress.TextColumn("pages")
        columns = (
            name,
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            pages,
            progress.TimeElapsedColumn(),
        )
        with self._lock:
            self._shown = progress.Progress(*columns, console=Console(stderr=True), transient=True)
            self._shown.start()
            for source in self._counts:
                self._draw(source)

    def hide(self) -> None:
        with self._lock:
            if self._shown is not None:
                self._shown.stop()

    def _draw(self, source: str) -> None:
        if source not in self._tasks:
            self._tasks[source] = self._shown.add_task(source)
        total, done = self._counts[source]
        self._shown.update(self._tasks[source], total=total, completed=done)


@contextmanager
def source_bars() -> Iterator[Callable[[str, int, int], None] | None]:
    """What to pass to a `Database` as `progress`."""
    if not sys.stderr.isatty():
        yield None
        return
    bars = _Bars()
    timer = threading.Timer(PATIENCE, bars.show)
    timer.start()
    try:
        yield bars.report
    finally:
        timer.cancel()
        timer.join()
        bars.hide()
