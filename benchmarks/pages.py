"""Tidying, and finding the next link, on the list pages of the corpus."""

import json
from collections.abc import Iterator
from functools import partial
from statistics import median
from urllib.parse import unquote, urldefrag, urljoin
from xml.sax.saxutils import unescape

from lxml import etree, html

from benchmarks.harness import CORPUS, Figure, seconds, show
from xqmid.engine.saxon import run_rule
from xqmid.mine.paging import next_link
from xqmid.page import Page, parse
from xqmid.pattern import Pattern
from xqmid.rule.printer import print_query


def run() -> Iterator[Figure]:
    """Times are medians over the pages."""
    cases = []
    for file in sorted(CORPUS.glob("lists/*/truth.json")):
        truth = json.loads(file.read_text(encoding="utf-8"))
        url = truth["url"] or "https://site.example/list/"
        cases.append(
            (parse(file.with_name("page.html").read_bytes(), url=url, encoding=truth["encoding"]), truth)
        )
    pages = [page for page, _ in cases]

    ours = [seconds(partial(_tidy, page)) for page in pages]
    theirs = [seconds(partial(_tidy_with_lxml, page)) for page in pages]
    ratio = median(other / own for own, other in zip(ours, theirs, strict=True))
    measured = f"{median(ours) * 1000:.2f} ms, {ratio:.1f}x the speed of lxml's HTML parser and XML writer"
    yield Figure("Bytes to XHTML, hidden elements marked", measured)

    right = [_finds_next(page, truth["next"]) for page, truth in cases if "next" in truth]
    share = sum(right) / len(right)
    yield Figure("Next link right", f"{sum(right)} of {len(right)} pages", "0.92", share >= 0.92)
    learning = median(seconds(partial(next_link, [page])) for page in pages)
    yield Figure("Learning the next link", f"{learning * 1000:.1f} ms")


def _tidy(page: Page) -> str:
    return parse(page.data, encoding=page.encoding).xhtml


def _tidy_with_lxml(page: Page) -> str:
    return etree.tostring(html.document_fromstring(page.data), encoding="unicode")


def _finds_next(page: Page, href: str | None) -> bool:
    query = print_query(Pattern("", ()), f"string(({next_link([page])})[1] ! local:url(.))")
    found = unescape(run_rule(query, page.xhtml))
    wanted = urljoin(page.base, href.strip()) if href else ""
    return unquote(urldefrag(found).url) == unquote(urldefrag(wanted).url)


if __name__ == "__main__":
    show(run())
