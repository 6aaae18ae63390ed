"""Applying a saved rule, bytes to XML and checked for drift: beside parsel and BaseX, at size, and cold."""

import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import chdir, suppress
from functools import partial
from pathlib import Path
from statistics import median
from xml.etree.ElementTree import canonicalize

import xqmid
from benchmarks.harness import ROOT, Figure, seconds, show
from benchmarks.scrapers import Case, pool_cases, recent_cases, recent_pages
from xqmid.engine.saxon import run_rule
from xqmid.learning.finishing import rule_for
from xqmid.pattern import Field, Pattern
from xqmid.rule.selector_printer import print_selector

REPEATS = 5
#: Every nth page is taken. Give another number as an argument; and names of parts, to run only those.
EVERY = next((int(each) for each in sys.argv[1:] if each.isdigit()), 4)
PARTS = [each for each in sys.argv[1:] if not each.isdigit()]
#: An installed package has its byte code.
INSTALLED = {"PYTHONDONTWRITEBYTECODE": ""}
#: Each turn parses every page and runs its rule. The shortest is taken, so the first ones are the warm-up.
BASEX = """
declare variable $count external;
let $turns :=
  for $turn in 1 to 15, $case in 0 to xs:integer($count) - 1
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
#: Runs each rule on its page's XHTML.
BASEX_OUTPUTS = """
declare variable $count external;
for $case in 0 to xs:integer($count) - 1
let $output := try { xquery:eval(file:read-text($case || ".xq"), map { "": doc($case || ".xml") }) }
  catch * { <error>{ $err:description }</error> }
return file:write($case || ".out", $output, map { "indent": "no" })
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


def run() -> Iterator[Figure]:
    """Times and ratios are medians over the pages."""
    for part in (_beside_peers, _on_real_pages, _beside_first_release, _wide, _at_size, _cold):
        if not PARTS or part.__name__[1:] in PARTS:
            with tempfile.TemporaryDirectory() as folder, chdir(folder):
                yield from part()


def _beside_peers() -> Iterator[Figure]:
    cases: list[Case] = []
    ours: list[float] = []
    for name, found in (("corpus/recent", recent_cases(EVERY)), ("the pool", pool_cases(4 * EVERY))):
        times = []
        for case in found:
            times.append((seconds(case.apply, REPEATS), seconds(case.scrape, REPEATS)))
            cases.append(case)
            ours.append(times[-1][0])
        yield _beside(f"a parsel scraper for the same typed fields, on {name}", times, 2)
    yield _beside_basex(cases[::2], ours[::2], Path.cwd())


def _beside(peer: str, times: list[tuple[float, float]], goal: int) -> Figure:
    ours, theirs = (median(each) * 1000 for each in zip(*times, strict=True))
    ratio = median(other / own for own, other in times)
    measured = f"{ours:.1f} ms against {theirs:.1f} ms on {len(times)} pages: {ratio:.1f}x"
    return Figure(f"Applying a rule, against {peer}", measured, f"{goal}x", ratio >= goal)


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
        (own, float(taken) / 1000)
        for case, own, (taken, records) in zip(cases, ours, map(str.split, lines), strict=True)
        if int(records) == len(case.apply())
    ]
    return _beside("warm BaseX with `html:parse` and the same rule", times, 4)


def _on_real_pages() -> Iterator[Figure]:
    learnt = []
    for page in recent_pages(EVERY):
        with suppress(xqmid.XqmidError):
            learnt.append((xqmid.learn(page), page))
    texts = [rule.xquery for rule, _ in learnt]
    lines = median(text.count("\n") for text in texts)
    start = median(text.partition("let $item")[0].count("\n") + 1 for text in texts)
    yield Figure(
        f"Lines of a rule, over {len(texts)} recent pages", f"{lines:g}", "at most 150", lines <= 150
    )
    yield Figure("The line on which its record starts", f"{start:g}", "at most 25", start <= 25)
    patterns = [rule.pattern for rule, _ in learnt]
    selectors = [each.records for each in patterns] + [f.select for each in patterns for _, f in each.walk()]
    lengths = [len(" ".join(print_selector(each, "$record").split())) for each in selectors]
    measured = f"{sum(each > 200 for each in lengths)} of {len(lengths)}; the longest has {max(lengths)}"
    yield Figure("Selectors of over 200 characters", measured, "none", max(lengths) <= 200)
    if shutil.which("basex"):
        same = _count_same_in_basex(learnt, Path.cwd())
        yield Figure(
            "Rules that give the same XML in BaseX", f"{same} of {len(texts)}", "all", same == len(texts)
        )


def _count_same_in_basex(learnt: list[tuple[xqmid.Rule, xqmid.Page]], folder: Path) -> int:
    for number, (rule, page) in enumerate(learnt):
        (folder / f"{number}.xq").write_text(rule.xquery, encoding="utf-8")
        (folder / f"{number}.xml").write_text(page.xhtml, encoding="utf-8")
    _output(["basex", f"-bcount={len(learnt)}", "-q", BASEX_OUTPUTS], folder, HOME=str(folder))
    canonical = partial(canonicalize, rewrite_prefixes=True)
    return sum(
        canonical(from_file=folder / f"{number}.out") == canonical(rule.run(page).xml)
        for number, (rule, page) in enumerate(learnt)
    )


def _beside_first_release() -> Iterator[Figure]:
    """Saxon alone, compiling and running the sample shop's rule on a page of 300 records."""
    sample = xqmid.load(ROOT / "samples/shop/page1.html")
    cards = re.sub(rb"(?s)<article.*</article>", lambda found: found[0] * 30, sample.data)
    xhtml = xqmid.load(cards, url="https://shop.example/").xhtml
    rules = xqmid.learn(sample), xqmid.Rule.load(ROOT / "tests/release-0.1.0/rules/shop.xq")
    parsing = seconds(partial(run_rule, "1", xhtml), REPEATS)
    ours, first = (seconds(partial(run_rule, each.xquery, xhtml), REPEATS) - parsing for each in rules)
    measured = f"{ours * 1000:.0f} ms against {first * 1000:.0f} ms: {ours / first:.2f}"
    yield Figure("Saxon's time for a rule, against that of 0.1.0", measured, "a third", 3 * ours <= first)


def _wide() -> Iterator[Figure]:
    def learn(count: int, data: bytes) -> xqmid.Rule:
        fields = (Field(f'h:b[contains-token(@class, "c{n}")]', f"f{n}") for n in range(count))
        # Under a new name, a rule is compiled anew.
        return rule_for(Pattern("//h:li", tuple(fields), name=f"r{next(serials)}"), [xqmid.load(data)])

    times, firsts, serials = [], [], iter(range(100))
    for count in (100, 300):
        data = ("<li>" + "".join(f"<b class=c{n}>value {n}</b>" for n in range(count))).encode() * 20
        firsts.append(seconds(partial(learn, count, data)))
        times.append(seconds(partial(learn(count, data).extract, data)))
    for job, (few, many) in {"Printing, compiling and trying": firsts, "Applying": times}.items():
        measured = f"{many:.3f} s against {few:.3f} s: {many / few:.1f}x"
        yield Figure(f"{job} a rule of 300 fields against 100", measured, "at most 4x", many <= 4 * few)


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


def _cold() -> Iterator[Figure]:
    """Whole processes, in CPU time, on the sample with tables. `extract` learns its rule too."""
    page = str(ROOT / "samples" / "tables" / "index.html")
    one_liner = f"import pandas; print(pandas.read_html({page!r})[0].to_csv())"
    ours, theirs = (
        seconds(partial(_output, [sys.executable, *command], ROOT, **INSTALLED), 5, _children_time)
        for command in (["-m", "xqmid", "extract", page, "--format", "csv"], ["-c", one_liner])
    )
    job = "Cold `xqmid extract`, against a cold `pandas.read_html`"
    yield Figure(job, f"{ours:.2f} s against {theirs:.2f} s", "faster", ours < theirs)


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
