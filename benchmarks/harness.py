"""What the benchmarks share. Each module beside this one has `run()`, which yields its figures."""

import importlib.util
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
CORPUS = ROOT.parent / "shared" / "corpus"


@dataclass(frozen=True)
class Figure:
    """One measurement, as a row of a table."""

    job: str
    measured: str
    target: str = ""
    met: bool | None = None


def cpu_with_children() -> float:
    """A clock of CPU time that counts workers and commands, whether they still run or not."""
    import psutil

    processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
    return sum(sum(each.cpu_times()[:4]) for each in processes)


def seconds(
    job: Callable[[], object], repeats: int = 3, clock: Callable[[], float] = time.process_time
) -> float:
    """The shortest of `repeats` runs, in CPU time unless another clock is given."""
    times = []
    for _ in range(repeats):
        start = clock()
        job()
        times.append(clock() - start)
    return min(times)


def show(figures: Iterable[Figure]) -> None:
    """Prints figures as rows of a Markdown table, each as soon as it is measured."""
    for figure in figures:
        verdict = {True: "met", False: "missed", None: ""}[figure.met]
        print(f"| {figure.job} | {figure.measured} | {figure.target} | {verdict} |", flush=True)


@cache
def load_scorer() -> Any:
    """The corpus's own scorer."""
    spec = importlib.util.spec_from_file_location("score", CORPUS.parent / "score.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
