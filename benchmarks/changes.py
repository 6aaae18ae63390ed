"""Finding the changes in a source, beside reading that source."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import xqmid
from benchmarks.harness import Figure, cpu_with_children, seconds, show
from xqmid.rule.store import save

PAGE = 1000
CARD = (
    '<li class="book"><span class="rank">{rank}</span> <h3><a href="/b/{n}">Book number {n}</a></h3>'
    '<span class="author">Ann Example</span> <span class="price">${price}.50</span></li>'
)


def timed(job: Callable[[], object]) -> float:
    return seconds(job, 1, cpu_with_children)


def publish(folder: Path, count: int, first: int, edition: int) -> None:
    """Each edition has another price for one book in a hundred. With `first`, every rank moves."""
    cards = [
        CARD.format(rank=rank, n=n, price=n % 89 + edition * (n % 100 == 0))
        for rank, n in enumerate(range(first, first + count), 1)
    ]
    for start in range(0, count, PAGE):
        page = f'<html lang="en"><ul class="books">{"".join(cards[start : start + PAGE])}</ul>'
        (folder / f"page{start}.html").write_text(page)


def measure(count: int) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as name:
        publish(folder := Path(name), 20, 0, 0)
        rule = xqmid.learn([folder / "page0.html"], name="shop")
        with xqmid.Database(folder, cache=folder / "cache") as database:
            save(rule, database.workspace.rule_path("shop"))
            database.workspace.put_source("shop", pages=[folder / "page*.html"])
            database.document("shop")
            publish(folder, count, 0, 0)
            reading = timed(partial(database.document, "shop"))
            yield Figure(f"Reading a source of {count:,} records", f"{reading:.2f} s")
            runs = [("the baseline", 0, 1, 0), ("1% changed", 0, 2, count // 100)]
            for what, first, edition, expected in [*runs, ("every rank moved", 1, 2, 2)]:
                publish(folder, count, first, edition)
                taken = timed(partial(database.changes, "shop", deliver=(found := []).append))
                assert len(found[0]) == expected, found[0].lines[:5]
                measured = f"{taken:.2f} s, {taken / reading:.2f}x the reading"
                yield Figure(f"Its changes: {what}", measured, "1.5x", taken <= 1.5 * reading)


def run() -> Iterator[Figure]:
    for count in (10_000, 100_000):
        yield from measure(count)


if __name__ == "__main__":
    show(run())
