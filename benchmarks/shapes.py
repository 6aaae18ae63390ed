"""Unusual shapes of input, each at two sizes: wide records, wide tables, many tables and deep threads."""

import random
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from click.testing import CliRunner

import xqmid
from benchmarks.harness import Figure, seconds, show
from xqmid.cli import main

RECORDS = 20
_chance = random.Random(0)
WORDS = ["".join(_chance.choices("abcdefghiklmnoprstu", k=6)).title() for _ in range(5000)]


def phrase() -> str:
    return " ".join(_chance.sample(WORDS, 2))


def extract(html: str, count: int) -> None:
    """Learns from a page and extracts it, which must give so many records."""
    page = xqmid.load(html.encode())
    if (found := len(xqmid.learn(page).extract(page))) != count:
        raise AssertionError(f"{found:,} records in place of {count:,}")


def cards(cell: Callable[[int], str], size: int) -> Callable[[], None]:
    records = (
        f'<div class="card"><h3><a href="/{at}">{phrase()}</a></h3>{"".join(map(cell, range(size)))}</div>'
        for at in range(RECORDS)
    )
    return partial(extract, f"<h1>Parts</h1><main>{''.join(records)}</main>", RECORDS)


def table(columns: int, rows: int) -> str:
    heads = "".join(f"<th>{word}" for word in WORDS[:columns])
    cells = (
        f"<tr><td>{phrase()}" + "".join(f"<td>{_chance.randrange(900)}" for _ in range(columns - 1))
        for _ in range(rows)
    )
    return f"<table><tr>{heads}{''.join(cells)}</table>"


def wide_table(size: int) -> Callable[[], None]:
    return partial(extract, table(size, RECORDS), RECORDS)


def many_tables(size: int) -> Callable[[], None]:
    html = "".join(f"<h2>{phrase()}</h2>{table(3, 4)}" for _ in range(size))

    def job() -> None:
        with tempfile.TemporaryDirectory() as folder:
            (page := Path(folder, "page.html")).write_text(html)
            done = CliRunner().invoke(main, ["tables", str(page), "--format", "jsonl"])
        if len(done.stdout.splitlines()) != 4 * size:
            raise AssertionError(done.stderr or "rows were lost")

    return job


def thread(size: int) -> Callable[[], None]:
    posts = (
        f'<div class="comment"><a class="user" href="/u/{at}">{phrase()}</a><p>{phrase()} {phrase()}.</p>'
        for at in range(size)
    )
    return partial(extract, f"<h1>Thread</h1>{''.join(posts)}{'</div>' * size}", size)


#: What makes the job of each size, and the two sizes.
SHAPES = {
    "20 records of {} fields": (
        partial(cards, lambda at: f'<p class="{WORDS[at]}">{phrase()}</p>'),
        100,
        300,
    ),
    "20 records of {} labelled fields": (
        partial(cards, lambda at: f"<p><b>{WORDS[at]}:</b> {phrase()}</p>"),
        33,
        100,
    ),
    "a table of {} columns": (wide_table, 100, 500),
    "{} tables, by `xqmid tables`": (many_tables, 100, 1000),
    "a thread {} deep": (thread, 100, 400),
}


def run() -> Iterator[Figure]:
    extract(table(3, 4), 4)
    for shape, (make, small, large) in SHAPES.items():
        job, most = f"Learning and extracting {shape.format(large)} against {small}", 1.5 * large / small
        try:
            few, many = seconds(make(small), 1), seconds(make(large), 1)
        except (AssertionError, xqmid.XqmidError) as error:
            yield Figure(job, str(error), "the right records", False)
        else:
            measured = f"{many:.1f} s against {few:.1f} s: {many / few:.1f}x"
            yield Figure(job, measured, f"at most {most:.1f}x", many <= most * few)


if __name__ == "__main__":
    show(run())
