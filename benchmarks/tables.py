"""Tables: speed against `pandas.read_html`, and time and memory on a very long table."""

import io
import json
import resource
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from multiprocessing import get_context

import pandas

import xqmid
from benchmarks.harness import CORPUS, Figure, seconds, show
from xqmid.mine.tables import judge_table

#: Every so many pages of the corpus are timed.
STRIDE = 4
LONG = 100_000
SMALL = b"<table><tr><td>Name<td>Qty<td>Price<tr><td>Lamp<td>1<td>$5<tr><td>Desk<td>2<td>$70</table>"


def run() -> Iterator[Figure]:
    yield _against_pandas()
    node = xqmid.tables(xqmid.load(SMALL))[0].node
    took = seconds(lambda: [judge_table(node) for _ in range(200)]) / 200
    yield Figure("Verdict and heads of a 3 × 3 table without header cells", f"{took * 1e3:.2f} ms")
    for spanned in (False, True):
        yield _long_table(spanned)


def _against_pandas() -> Figure:
    cases = sorted((CORPUS / "tables").glob("*/truth.json"))[::STRIDE]
    pages = [
        (case.with_name("page.html").read_bytes(), json.loads(case.read_bytes())["encoding"])
        for case in cases
    ]

    def ours() -> None:
        for data, encoding in pages:
            xqmid.tables(xqmid.load(data, encoding=encoding))

    def theirs() -> None:
        for data, encoding in pages:
            # pandas gives up on some pages; the time it took to do so counts.
            with suppress(ValueError, IndexError, SyntaxError):
                pandas.read_html(io.BytesIO(data), encoding=encoding, flavor="lxml")

    # They take turns, so that a busy spell of the machine slows both.
    turns = [(seconds(ours, 1), seconds(theirs, 1)) for _ in range(3)]
    mine, peer = (min(times) / len(pages) for times in zip(*turns, strict=True))
    return Figure(
        f"Bytes to every table's verdict and heads, {len(pages)} pages",
        f"{mine * 1e3:.1f} ms a page; pandas.read_html {peer * 1e3:.1f} ms ({peer / mine:.1f}×)",
        "2× pandas",
        peer >= 2 * mine,
    )


def _long_table(spanned: bool) -> Figure:
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
        fresh.submit(_extract, 100, spanned).result()
        tenth, _ = fresh.submit(_extract, LONG // 10, spanned).result()
        whole, peak = fresh.submit(_extract, LONG, spanned).result()
    return Figure(
        f"Learn and extract a table of {LONG:,} rows{' with rowspans' if spanned else ''}",
        f"{whole:.1f} s, {whole / tenth:.1f}× the time of a tenth of it; {peak / 1e9:.2f} GB",
        "linear (under 15×); under 2 GB",
        whole < 15 * tenth and peak < 2e9,
    )


def _extract(count: int, spanned: bool) -> tuple[float, int]:
    """CPU seconds, and the process's peak memory in bytes."""
    teams = (
        f"<td rowspan=4>Team {at}" * (at % 4 == 0) if spanned else f"<td>Team {at}" for at in range(count)
    )
    rows = "".join(f"<tr>{team}<td>Item{at}<td>{at % 97}<td>${at}.50" for at, team in enumerate(teams))
    data = f"<table><tr><th>Team<th>Name<th>Qty<th>Price{rows}</table>".encode()
    start = time.process_time()
    page = xqmid.load(data)
    if len(xqmid.learn([page], table=0).extract(page)) != count:
        raise AssertionError("rows were lost")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return time.process_time() - start, peak


if __name__ == "__main__":
    show(run())
