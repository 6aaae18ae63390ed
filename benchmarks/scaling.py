"""Each feature at its usual size and ten times it, by library, command and server: `[FEATURE...]`."""

import json
import os
import random
import sys
import tempfile
import threading
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import urlopen

from benchmarks.harness import Figure, cpu_with_children, seconds, show
from benchmarks.queries import command
from tests.loopback import Site
from xqmid import Database
from xqmid.authoring.register import learn_source
from xqmid.server.serving import Server

USUAL, PAGE = 1000, 50
#: The records of each source in a view of many.
SHELF = 33
_words = random.Random(0)
WORDS = ["".join(_words.choices("abcdefghiklmnoprstu", k=6)).title() for _ in range(5000)]


@dataclass(frozen=True)
class Feature:
    query: str = ""
    format: str = "xml"


FEATURES = {
    "JSON": Feature('count(doc("shop")/*/*)'),
    "CSV": Feature('count(doc("list")/*/*)'),
    "paging": Feature('count(doc("api")/*/*)'),
    "sort": Feature('for $i in doc("shop")/*/* order by $i/price return $i/title'),
    "join": Feature('doc("shop")/*/*[title = doc("list")/*/*/title]/price'),
    "merge": Feature('count(doc("merged")/*/*)'),
    "view": Feature('count(doc("many")/*/*)'),
    "search": Feature(f'xqmid:search("{WORDS[0]}", "shop")'),
    **{each: Feature('doc("shop")', each) for each in ("csv", "json", "sqlite", "parquet", "xlsx")},
    "changes": Feature(),
}


class Bench:
    """A workspace whose sources get new prices before each run, so that no cache answers it."""

    def __init__(self, folder: Path, size: int, site: Site) -> None:
        self.folder, self._site, self._editions = folder, site, count()
        chance = random.Random(size)
        self._books = [
            {"id": n, "title": " ".join(chance.sample(WORDS, 3)), "author": " ".join(chance.sample(WORDS, 2))}
            for n in range(size)
        ]
        self.database = Database(folder, cache=folder / "cache")
        workspace, self._shelves = self.database.workspace, [f"shelf{n}" for n in range(size // SHELF)]
        self.publish()
        for name, page in (("shop", folder / "shop.json"), ("list", folder / "list.csv"), ("api", site.url)):
            learn_source(workspace, name, [str(page)])
        shelves = "".join(f'\n[sources.{name}]\npages = ["{name}.xml"]\n' for name in self._shelves)
        workspace.file.write_text(f"{workspace.file.read_text()}\n{shelves}")
        workspace.put_source("api", lifetime="0s")
        workspace.put_view("merged", sources=["shop", "list"], key=["title", "author"])
        workspace.put_view("many", sources=self._shelves)

    def publish(self) -> None:
        edition = next(self._editions)
        books = [
            each | {"price": each["id"] % 89 + edition * (each["id"] % SHELF == 0)} for each in self._books
        ]

        def page(visit) -> str:
            start = int(visit.parameters.get("offset", 0))
            return json.dumps({"total": len(books), "offset": start, "items": books[start : start + PAGE]})

        self._site.pages["/"] = page
        (self.folder / "shop.json").write_text(json.dumps({"items": books}))
        rows = (f"{each['title']},{each['author']},{each['price']}\n" for each in books)
        (self.folder / "list.csv").write_text("title,author,price\n" + "".join(rows))
        for at, name in enumerate(self._shelves):
            own = books[at * SHELF : (at + 1) * SHELF]
            items = (f"<i><title>{each['title']}</title><price>{each['price']}</price></i>" for each in own)
            (self.folder / f"{name}.xml").write_text(f"<shelf>{''.join(items)}</shelf>")

    def ways(self, feature: Feature, url: str) -> list[Callable[[], object]]:
        """The feature by library, by command and by server."""
        xqmid, output = (self.folder, sys.executable, "-m", "xqmid"), self.folder / f"out.{feature.format}"
        if not feature.query:
            return [
                lambda: self.database.changes("shop"),
                lambda: command(*xqmid, "changes", "shop"),
                lambda: urlopen(f"{url}/sources/shop.atom").read(),
            ]
        return [
            lambda: self.database.query(feature.query).save(output),
            lambda: command(*xqmid, "query", feature.query, "--output", str(output)),
            lambda: urlopen(f"{url}/query?{urlencode(vars(feature))}").read(),
        ]


def measure(size: int, names: Collection[str]) -> dict[str, list[float]]:
    """For each feature, the CPU seconds of each way."""
    times: dict[str, list[float]] = {}
    with tempfile.TemporaryDirectory() as folder, Site() as site:
        os.environ["XQMID_CACHE"] = str(Path(folder, "cache"))
        bench = Bench(Path(folder), size, site)
        server = Server(Database(folder))
        (serving := threading.Thread(target=server.serve_forever)).start()
        try:
            # Workers start, and bytecode is written.
            for way in bench.ways(FEATURES["JSON"], server.url):
                bench.publish()
                way()
            for name in names:
                for way in bench.ways(FEATURES[name], server.url):
                    bench.publish()
                    times.setdefault(name, []).append(seconds(way, 1, cpu_with_children))
        finally:
            server.stop()
            serving.join()
            bench.database.close()
    return times


def run(only: Collection[str] = ()) -> Iterator[Figure]:
    usual, large = (measure(size, only or FEATURES) for size in (USUAL, 10 * USUAL))
    for name in usual:
        pairs = list(zip(usual[name], large[name], strict=True))
        measured = "; ".join(f"{few:.2f} and {many:.2f} s" for few, many in pairs)
        job = f"{name}, read anew, at {USUAL:,} and {10 * USUAL:,} records: library; command; server"
        yield Figure(job, measured, "at most 15x", all(many <= 15 * max(few, 0.05) for few, many in pairs))


if __name__ == "__main__":
    show(run(sys.argv[1:]))
