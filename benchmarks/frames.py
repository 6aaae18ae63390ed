"""Records from XML to a DataFrame, beside pandas.read_xml; and to each kind of file."""

import io
from collections.abc import Iterator

import pandas

from benchmarks.harness import Figure, seconds, show
from xqmid import Result

COUNT = 100_000


def record(n: int) -> str:
    return (
        f'<item><title href="https://shop.example/b/{n}">Book number {n}</title>'
        f"<author>Ann {n % 977}</author>"
        + "<badge>Sale</badge>"
        * (n % 5 == 0)
        + f'<published text="{n % 28 + 1} March 2021">2021-03-{n % 28 + 1:02}</published>'
        f'<rating text="4.{n % 10}">4.{n % 10}</rating>'
        f'<reviews text="({n % 3000} reviews)">{n % 3000}</reviews>'
        f'<price currency="USD" text="${n % 5000}.99">{n % 5000}.99</price></item>'
    )


def run() -> Iterator[Figure]:
    xml = f"<shop>{''.join(map(record, range(COUNT)))}</shop>"
    ours, theirs = (lambda: Result(xml).to_pandas()), (lambda: pandas.read_xml(io.StringIO(xml)))
    assert ours().price.sum() == theirs().price.sum()
    own, peer = seconds(ours, 5), seconds(theirs, 5)
    measured = f"{own:.2f} s; pandas.read_xml {peer:.2f} s; {peer / own:.1f}x"
    yield Figure(f"{COUNT:,} records to a DataFrame", measured, "2x", peer >= 2 * own)
    for format in ("csv", "json", "sqlite", "parquet", "xlsx"):
        taken = seconds(lambda format=format: Result(xml).write(format, io.BytesIO()), repeats=1)
        yield Figure(f"{COUNT:,} records to {format}", f"{taken:.2f} s")


if __name__ == "__main__":
    show(run())
