"""Typing a page's fields, converting values in Saxon, and writing results, beside the usual parsers."""

import io
import random
import statistics
import time
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta

from benchmarks.harness import Figure, seconds, show
from xqmid.engine.saxon import run_rule
from xqmid.pattern import Evidence, Field, Pattern
from xqmid.rule import formats
from xqmid.rule.conversions import element
from xqmid.rule.printer import print_query
from xqmid.rule.result import Result
from xqmid.values import infer_type, type_fields

VALUES = 10_000
PAGES = 50
WORDS = ("red", "oak", "desk", "lamp", "with", "shade", "and", "cable", "for", "small", "study", "room")


def _words(rng: random.Random, count: int) -> str:
    return " ".join(rng.choices(WORDS, k=count))


def _moment(rng: random.Random) -> datetime:
    return datetime(2015, 1, 1) + timedelta(minutes=rng.randrange(4_000_000))


MAKERS: dict[str, Callable[[random.Random], str]] = {
    "title": lambda rng: f"{_words(rng, 4)} {rng.randrange(500)} cm",
    "summary": lambda rng: _words(rng, 25),
    "author": lambda rng: _words(rng, 2),
    "category": lambda rng: _words(rng, 1),
    "place": lambda rng: _words(rng, 2),
    "status": lambda rng: rng.choice(["In stock", "Sold out"]),
    "link": lambda rng: f"https://shop.example/p/{rng.randrange(10**6)}",
    "reference": lambda rng: f"AB-{rng.randrange(10**5)}",
    "price": lambda rng: f"${rng.randrange(300_000) / 100:,.2f}",
    "shipping": lambda rng: f"${rng.randrange(2_000) / 100:,.2f}",
    "rating": lambda rng: f"{rng.randrange(50) / 10}",
    "views": lambda rng: f"{rng.randrange(50_000):,}",
    "replies": lambda rng: f"{rng.randrange(2, 90)} replies",
    "date": lambda rng: f"{_moment(rng):%B %d, %Y}",
    "updated": lambda rng: f"{_moment(rng):%Y-%m-%d %H:%M}",
}


def _texts(name: str, count: int, rng: random.Random) -> list[str]:
    return [MAKERS[name](rng) for _ in range(count)]


def _inference(rng: random.Random) -> Figure:
    times = []
    for _ in range(PAGES):
        fields = [Field(".", name, evidence=Evidence((tuple(_texts(name, 30, rng)),))) for name in MAKERS]
        start = time.process_time()
        type_fields(fields, "en")
        times.append((time.process_time() - start) * 1000)
    measured = f"{statistics.median(times):.1f} ms (a process's first page: {times[0]:.1f} ms)"
    return Figure("Typing a new page's 15 fields of 30 values", measured)


def _conversion(name: str, texts: list[str]) -> tuple[float, Result]:
    """The seconds for inferring the type and converting the texts, XML in and out included."""
    page = "<a>" + "".join(f"<b>{text}</b>" for text in texts) + "</a>"

    def convert() -> Result:
        built = element(name, infer_type(texts, language="en"))
        body = f"<r>{{ for $text in /a/b/string() return <item>{{ {built} }}</item> }}</r>"
        return Result(run_rule(print_query(Pattern(".", ()), body), page))

    return seconds(convert), convert()


def _peer(parse: Callable[[str], object], texts: list[str]) -> float:
    return seconds(lambda: [parse(text) for text in texts])


def run() -> Iterator[Figure]:
    from dateutil.parser import parse
    from price_parser import Price

    rng = random.Random(1)
    yield _inference(rng)
    peers = {
        "price": ("price-parser", Price.fromstring),
        "date": ("dateutil", parse),
        "updated": ("dateutil", parse),
    }
    for name in ("views", "date", "updated", "price"):
        texts = _texts(name, VALUES, rng)
        ours, result = _conversion(name, texts)
        measured = f"{ours / VALUES * 1e6:.0f} µs a value"
        if name in peers:
            measured += f"; {peers[name][0]} {_peer(peers[name][1], texts) / VALUES * 1e6:.0f} µs"
        yield Figure(f"Typing and converting values like `{texts[0]}`", measured)
    for format in ("xml", "jsonl", "csv"):
        taken = seconds(lambda format=format: formats.write([Result(result.xml)], format, io.BytesIO()))
        yield Figure(f"Writing prices as {format}", f"{taken / VALUES * 1e6:.1f} µs a record")


if __name__ == "__main__":
    show(run())
