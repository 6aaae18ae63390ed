"""Queries: many slow sources, a large join beside BaseX, the warm path beside Saxon alone, and memory."""

import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from pathlib import Path

import psutil

from benchmarks.harness import Figure, cpu_with_children, seconds, show
from tests.loopback import Site
from tests.workspaces import list_rule, listing
from xqmid import Database
from xqmid.database.workspace import Workspace
from xqmid.engine.saxon import closed_processor
from xqmid.rule.store import save

SOURCES, SITE_SECONDS = 20, 0.2
JOINED = 40_000
JOIN = (
    'sum(for $a in doc("{a}")/*/*, $b in doc("{b}")/*/* where $a/isbn = $b/isbn return xs:integer($b/price))'
)
WARM = {
    "a small query": (100, "{doc}/*/*[price < 5]/title"),
    "a filter of 40,000 records": (JOINED, "{doc}/*/*[price < 5]/title"),
    "all of 40,000 records": (JOINED, "{doc}/*/*"),
}
#: Shapes that a nested loop makes quadratic.
LINEAR = {
    "`[price = max(../*/price)]`": 'count(doc("books")/*/*[price = max(../*/price)])',
    "a join with `or`": 'count(for $a in doc("books")/*/*, $b in doc("books")/*/*'
    " where $a/isbn = $b/isbn or $a/title = $b/title return $b)",
}
TYPED = {
    "a filter": 'doc("books")/*/*[price < 5]/title',
    "a sum": 'sum(doc("books")/*/*/price)',
    "a sort": '(for $i in doc("books")/*/* order by $i/price return $i/title)[1]',
    "a join": JOIN.format(a="books", b="books"),
}
XSD = """<schema xmlns="http://www.w3.org/2001/XMLSchema"><element name="books"><complexType><sequence>
  <element name="item" maxOccurs="unbounded"><complexType><sequence>
    <element name="isbn" type="integer"/><element name="title" type="string"/>
    <element name="price" type="decimal" nillable="true"/>
  </sequence></complexType></element></sequence></complexType></element></schema>"""
QUERIES = 10_000


def wall(job, repeats: int = 3) -> float:
    """Workers and sites are other processes and threads, so these figures are in elapsed time."""
    return seconds(job, repeats, time.perf_counter)


def command(folder: Path, *arguments: str) -> str:
    # An installed package has its bytecode, whatever this checkout and shell do.
    bytecode = {"PYTHONPYCACHEPREFIX": str(folder / "bytecode"), "PYTHONDONTWRITEBYTECODE": ""}
    environment = {**os.environ, **bytecode, "XQMID_CACHE": str(folder / "cache")}
    return subprocess.run(
        arguments, cwd=folder, env=environment, check=True, capture_output=True
    ).stdout.decode()


def query_command(folder: Path, *arguments: str) -> str:
    return command(folder, sys.executable, "-m", "xqmid", "query", *arguments)


def add_books(folder: Path, name: str, count: int) -> str:
    """Adds a source of so many books, in an order of its own, and gives its XML."""
    numbers = random.Random(name).sample(range(count), count)
    books = (
        f"<item><isbn>{n:09}</isbn><title>Book {n}</title><price>{n % 97}</price></item>" for n in numbers
    )
    xml = f"<books>{''.join(books)}</books>"
    (folder / f"{name}.xml").write_text(xml)
    Workspace(folder).put_source(name, pages=[folder / f"{name}.xml"])
    return xml


def slow_sources(folder: Path) -> Iterator[Figure]:
    def answer(_):
        time.sleep(SITE_SECONDS)
        # Each reply differs, so that its rule has to run.
        return listing(*((f"Book {n} of {time.time()}", n) for n in range(20)))

    workspace, names = Workspace(folder), [f"site{number}" for number in range(SOURCES)]
    one, many = (f"""count(({", ".join(f'doc("{n}")' for n in each)})/*/*)""" for each in (names[:1], names))
    with ExitStack() as sites, Database(folder, cache=folder / "cache") as database:
        for name in names:
            save(list_rule(name), workspace.rule_path(name))
            workspace.put_source(name, pages=[sites.enter_context(Site({"/": answer})).url])
        assert database.query(many) == str(20 * SOURCES)
        ways = {
            "`Database.query`": lambda text: database.query(text, refresh=True),
            "`xqmid query`, whole process": lambda text: query_command(folder, text, "--refresh"),
        }
        for way, ask in ways.items():
            few, all_ = (wall(lambda ask=ask, text=text: ask(text), 3) for text in (one, many))
            yield Figure(
                f"{SOURCES} sources of 200 ms each against one, {way}",
                f"{all_:.2f} s against {few:.2f} s: {all_ / few:.2f}x",
                "at most 2x",
                all_ <= 2 * few,
            )


def join(folder: Path) -> Iterator[Figure]:
    times = {}
    for count in (JOINED // 4, JOINED):
        for side in "ab":
            add_books(folder, f"{side}{count}", count)
        text = JOIN.format(a=f"a{count}", b=f"b{count}")
        assert int(query_command(folder, text)) == sum(n % 97 for n in range(count))
        times[count] = wall(lambda text=text: query_command(folder, text))
    ours, growth = times[JOINED], times[JOINED] / times[JOINED // 4]
    yield Figure(
        "join of 40,000 x 40,000 against 10,000 x 10,000", f"{growth:.1f}x", "at most 4x", growth <= 4
    )
    job = "join of 40,000 x 40,000 cached records against `basex`, whole processes"
    if not shutil.which("basex"):
        yield Figure(job, f"{ours:.2f} s; basex is not installed")
        return
    files = JOIN.format(a=f"a{JOINED}.xml", b=f"b{JOINED}.xml")
    assert command(folder, "basex", files).strip() == query_command(folder, text).strip()
    theirs = wall(lambda: command(folder, "basex", files))
    yield Figure(
        job, f"{ours:.2f} s against {theirs:.2f} s: {theirs / ours:.1f}x", "2.5x", theirs >= 2.5 * ours
    )
    jobs = (lambda: query_command(folder, text), lambda: command(folder, "basex", files))
    ours, theirs = (seconds(each, 3, cpu_with_children) for each in jobs)
    yield Figure("the same in CPU time", f"{ours:.2f} s against {theirs:.2f} s: {theirs / ours:.1f}x")


def warm(folder: Path) -> Iterator[Figure]:
    saxon = closed_processor()
    with Database(folder, cache=folder / "cache") as database:
        for job, (count, text) in WARM.items():
            runner = saxon.new_xquery_processor()
            runner.set_context(xdm_item=saxon.parse_xml(xml_text=add_books(folder, "books", count)))
            runner.set_query_content(text.format(doc="."))
            asked = text.format(doc='doc("books")')
            assert runner.run_query_to_string().endswith(database.query(asked).replace("\n", ""))
            alone, ours = (
                wall(runner.run_query_to_string, 5),
                wall(lambda asked=asked: database.query(asked), 5),
            )
            yield Figure(
                f"{job}, warm, against Saxon alone",
                f"{ours * 1000:.2f} ms against {alone * 1000:.2f} ms",
                "at most 2x + 5 ms",
                ours <= 2 * alone + 0.005,
            )


def typed(folder: Path) -> Iterator[Figure]:
    (folder / "schemas").mkdir()
    (folder / "schemas" / "books.xsd").write_text(XSD)
    with Database(folder, cache=folder / "cache") as database:

        def took(text: str, *, strict: bool = False) -> float:
            return wall(lambda: database.query(text, strict=strict), 4)

        for job, text in LINEAR.items():
            few, many = ((add_books(folder, "books", count), took(text))[1] for count in (9000, 36_000))
            measured = f"{few * 1000:.0f} ms; {many / few:.1f}x that on 36,000"
            yield Figure(f"{job} on 9,000 records", measured, "at most 6x", many <= 6 * few)
        add_books(folder, "books", JOINED)
        for job, text in TYPED.items():
            measured = f"{took(text) * 1000:.0f} ms against {took(text, strict=True) * 1000:.0f} ms"
            yield Figure(f"{job} of 40,000 typed records, warm, against `--strict`", measured)


def _processes() -> list[psutil.Process]:
    """This one and its workers of the moment."""
    return [psutil.Process(), *psutil.Process().children()]


def endurance(folder: Path) -> Iterator[Figure]:
    add_books(folder, "books", 100)
    with Database(folder, cache=folder / "cache") as database:

        def usage(numbers: range) -> tuple[float, float]:
            """The most megabytes held during these queries, each one new; and CPU seconds so far."""
            most = 0
            for n in numbers:
                database.query(f'doc("books")/*/*[price = $price]/title, {n}', {"price": n % 97})
                if n % 100 == 0:
                    most = max(most, sum(each.memory_info().rss for each in _processes()))
            return most / 2**20, sum(sum(each.cpu_times()[:4]) for each in _processes())

        database.query('doc("books")')
        # Saxon's heap saws up and down, so peaks are compared, after its first collections.
        early, start = usage(range(QUERIES // 2))
        late, end = usage(range(QUERIES // 2, QUERIES))
    yield Figure(
        "peak memory of all processes, second half of 10,000 queries against the first",
        f"{late:.0f} MB against {early:.0f} MB",
        "flat (within 10%)",
        late <= 1.1 * early,
    )
    yield Figure("small queries, each one new, a second of CPU time", f"{QUERIES / 2 / (end - start):.0f}")


def run(only: Collection[str] = ()) -> Iterator[Figure]:
    for benchmark in (slow_sources, join, warm, typed, endurance):
        if not only or benchmark.__name__ in only:
            with tempfile.TemporaryDirectory() as folder:
                yield from benchmark(Path(folder))


if __name__ == "__main__":
    show(run(sys.argv[1:]))
