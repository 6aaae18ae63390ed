"""Applying a saved rule, bytes to XML and checked for drift: beside parsel and BaseX, at size, and cold."""

import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

import turbohtml
from lxml import etree

import xqmid
from benchmarks.harness import CORPUS, ROOT, Figure, seconds, show
from benchmarks.scrapers import SCRAPERS, Scraper
from xqmid.learning.finishing import rule_for
from xqmid.page import Page, parse

REPEATS = 9
#: An installed package has its byte code.
INSTALLED = {"PYTHONDONTWRITEBYTECODE": ""}
#: A field of the rule is one of the scraper's when this share of its values are the same.
SAME = 0.7
#: Each turn parses every page and runs its rule. The shortest is taken, so the first ones are the warm-up.
BASEX = """
declare variable $count external;
let $turns :=
  for $turn in 1 to 40, $case in 0 to xs:integer($count) - 1
  let $rule := file:read-text($case || ".xq")
  let $html := convert:string-to-base64(file:read-text($case || ".html"))
  let $run := prof:track(serialize(
    xquery:eval($rule, map { "": html:parse($html, map { "nons": false(), "encoding": "UTF-8" }) })
  ), map { "memory": false() })
  return [$case, $run?time, count(tokenize($run?value, "</item>")) - 1]
for $turn in $turns
group by $case := $turn?1
order by $case
return min($turn?2) || " " || head($turn)?3
"""
SIZED = """
import resource, sys, xqmid
from benchmarks.applying import listing
from benchmarks.harness import seconds
rule = xqmid.learn([xqmid.load(listing(20))])
for count in (1_000, 10_000):
    data = listing(count)
    assert len(rule.extract(xqmid.load(data))) == count
    print(seconds(lambda: rule.extract(xqmid.load(data)).xml))
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
"""


class Case(NamedTuple):
    """A page, with a scraper and a rule for the same fields."""

    page: Page
    encoding: str
    scraper: Scraper
    rule: xqmid.Rule

    def apply(self) -> xqmid.Result:
        return self.rule.extract(parse(self.page.data, url=self.page.url, encoding=self.page.encoding))

    def scrape(self) -> str:
        return self.scraper.scrape(self.page.data, self.encoding, self.page.url or "")


def run() -> Iterator[Figure]:
    """Times and ratios are medians over the pages."""
    cases = [case for name, scraper in SCRAPERS.items() if (case := _case(name, scraper))]
    ours = [seconds(case.apply, REPEATS) for case in cases]
    theirs = [seconds(case.scrape, REPEATS) for case in cases]
    yield _beside("a parsel scraper for the same fields", list(zip(ours, theirs, strict=True)))
    with tempfile.TemporaryDirectory() as folder:
        yield _beside_basex(cases, ours, Path(folder))
        yield from _at_size()
        yield _cold(Path(folder))


def _case(name: str, scraper: Scraper) -> Case | None:
    """The learnt rule and the scraper, each cut down to the fields on which they agree."""
    folder = CORPUS / "lists" / name
    truth = json.loads((folder / "truth.json").read_text(encoding="utf-8"))
    url = truth["url"] or "https://site.example/list/"
    page = parse((folder / "page.html").read_bytes(), url=url, encoding=truth["encoding"])
    encoding = turbohtml.parse(page.data, encoding=page.encoding, detect_encoding=True).encoding or "utf-8"
    case = Case(page, encoding, scraper, xqmid.learn([page]))
    pattern, scraped, read = case.rule.pattern, etree.fromstring(case.scrape()), case.apply().root
    assert pattern is not None
    pairs = {}
    for number, wanted in enumerate(scraper.fields):
        values = _values(scraped, f"field{number}")
        for field in pattern.fields:
            own = _values(read, field.name)
            if len(own & values) > SAME * max(len(own), len(values)):
                pairs[field.name] = wanted, replace(field, parts=(), linked=wanted.kind == "link")
                break
    if not pairs:
        return None
    wanted_fields, fields = zip(*pairs.values(), strict=True)
    rule = rule_for(replace(pattern, fields=fields, marks=()), [page])
    return Case(page, encoding, scraper._replace(fields=wanted_fields), rule)


def _values(root: etree._Element, name: str) -> set[str]:
    texts = (each.get("text", each.text) for record in root for each in record.findall(name)[:1])
    return {"".join(text.split()) for text in texts if text}


def _beside(peer: str, times: list[tuple[float, float]]) -> Figure:
    ours, theirs = (median(each) * 1000 for each in zip(*times, strict=True))
    ratio = median(other / own for own, other in times)
    measured = f"{ours:.1f} ms against {theirs:.1f} ms on {len(times)} pages: {ratio:.1f}x"
    return Figure(f"Applying a rule, against {peer}", measured, "2x", ratio >= 2)


def _beside_basex(cases: list[Case], ours: list[float], folder: Path) -> Figure:
    """Pages count only where BaseX's tree of the page gives the rule as many records."""
    if not shutil.which("basex") or _output(["basex", "-q", "html:parser()"], folder, HOME=str(folder)) == "":
        return Figure("Applying a rule, against BaseX", "needs basex with TagSoup")
    for number, case in enumerate(cases):
        (folder / f"{number}.xq").write_text(case.rule.xquery, encoding="utf-8")
        (folder / f"{number}.html").write_text(
            case.page.data.decode(case.encoding, "replace"), encoding="utf-8"
        )
    lines = _output(["basex", f"-bcount={len(cases)}", "-q", BASEX], folder, HOME=str(folder)).splitlines()
    times = [
        (own, float(time) / 1000)
        for case, own, (time, records) in zip(cases, ours, map(str.split, lines), strict=True)
        if int(records) == len(case.apply())
    ]
    return _beside("warm BaseX with `html:parse` and the same rule", times)


def listing(count: int) -> bytes:
    """A page of so many books, each with an image, a link, an author, a price and a date."""
    books = (
        f'<li class="book"><img src="/{n}.jpg"><h3><a href="/books/{n}">Volume {n} of the series</a></h3>'
        f'<p class="author">Author {"ABCDEFG"[n % 7]}</p><p class="price">${n % 90 + 5}.{n % 97:02}</p>'
        f'<p class="date">{n % 28 + 1} March 20{n % 25:02}</p></li>'
        for n in range(count)
    )
    return (
        f'<base href="https://shop.example/"><h1>Books</h1><ul class="books">{"".join(books)}</ul>'.encode()
    )


def _at_size() -> Iterator[Figure]:
    small, large, megabytes = map(float, _output([sys.executable, "-c", SIZED], ROOT).split())
    measured = f"{large:.2f} s against {small:.3f} s: {large / small:.1f}x"
    yield Figure(
        "Applying a rule to 10,000 records against 1,000", measured, "at most 12x", large <= 12 * small
    )
    yield Figure("Peak memory of that process", f"{megabytes:.0f} MB", "under 500 MB", megabytes < 500)


def _cold(folder: Path) -> Figure:
    """Whole processes, in CPU time, on the sample with tables. `extract` learns its rule too."""
    page = str(ROOT / "samples" / "tables" / "index.html")
    one_liner = f"import pandas; print(pandas.read_html({page!r})[0].to_csv())"
    ours, theirs = (
        seconds(partial(_output, [sys.executable, *command], folder, **INSTALLED), 5, _children_time)
        for command in (["-m", "xqmid", "extract", page, "--format", "csv"], ["-c", one_liner])
    )
    job = "Cold `xqmid extract`, against a cold `pandas.read_html`"
    return Figure(job, f"{ours:.2f} s against {theirs:.2f} s", "no slower", ours <= theirs)


def _children_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _output(command: list[str], folder: Path, **variables: str) -> str:
    environment = os.environ | variables
    return subprocess.run(
        command, cwd=folder, env=environment, check=True, capture_output=True, text=True
    ).stdout


if __name__ == "__main__":
    show(run())
