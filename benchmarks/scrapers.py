"""Real pages, each with a rule and a parsel scraper that read and type the same fields.

A pool page's scraper has its label's selectors. A page of corpus/recent has no such label, so its scraper
has the rule's own selectors, as far as XPath 1.0 can say them.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import urljoin

import turbohtml
from dateutil import parser as dates
from lxml import etree
from parsel import Selector
from price_parser import Price

import xqmid
from benchmarks.harness import CORPUS
from training.labelled import _compiled, labelled
from xqmid.learning.finishing import rule_for
from xqmid.page import Page, parse
from xqmid.pattern import Field

#: A field of the rule is one of the scraper's when this share of its values are the same.
SAME = 0.7
FEWEST_FIELDS = 2


class Wanted(NamedTuple):
    """One field of a scraper: an XPath, a regular expression or nothing, and how the rule reads it."""

    path: str
    cut: str = ""
    field: Field = Field(".", "value")


class Scraper(NamedTuple):
    """What a user of parsel, price-parser and dateutil would write."""

    records: str
    fields: tuple[Wanted, ...]

    def scrape(self, data: bytes, encoding: str, url: str) -> str:
        """Bytes to XML."""
        page = Selector(data.decode(encoding, "replace"))
        root = etree.Element("records")
        if link := page.css('[rel~="next"]').attrib.get("href"):
            root.set("next", urljoin(url, link))
        for record in page.xpath(self.records):
            item = etree.SubElement(root, "item")
            for wanted in self.fields:
                for node in record.xpath(wanted.path)[: None if wanted.field.repeated else 1]:
                    _fill(item, wanted, node, url)
        return etree.tostring(root, encoding="unicode")


def _fill(item: etree._Element, wanted: Wanted, node: Selector, url: str) -> None:
    field, is_text = wanted.field, isinstance(node.root, str)
    if field.read == "text":
        text = " ".join((node.get() if is_text else node.xpath("string()").get("")).split())
    else:
        link = node.get() if is_text else node.attrib.get("data-src") or node.xpath("@src | @href").get("")
        text = link and urljoin(url, link)
    if wanted.cut:
        text = found[1] or "" if (found := re.search(wanted.cut, text)) else ""
    if not text:
        return
    element = etree.SubElement(item, field.name)
    element.text = text
    if field.linked and not is_text and (link := node.xpath("(ancestor-or-self::a | .//a)/@href").get()):
        element.set("href", urljoin(url, link))
    if field.read == "text" and field.type.name not in ("text", "uri"):
        element.set("text", text)
        element.text = None
        if field.type.name in ("date", "dateTime"):
            with suppress(ValueError, OverflowError):
                element.text = dates.parse(text, fuzzy=True, ignoretz=True).isoformat()
        else:
            element.text = str(Price.fromstring(text).amount)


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


def recent_pages(every: int) -> Iterator[Page]:
    """Every nth page of corpus/recent."""
    for file in sorted(CORPUS.glob("recent/*/page.html"))[::every]:
        truth = json.loads(file.with_name("truth.json").read_bytes())
        yield parse(
            file.read_bytes(), url=truth["url"] or "https://site.example/", encoding=truth["encoding"]
        )


def recent_cases(every: int) -> Iterator[Case]:
    for page in recent_pages(every):
        with suppress(xqmid.XqmidError, ValueError):
            if pattern := xqmid.learn(page, kind="list").pattern:
                fields = [Wanted(_as_xpath1(each.select), each.cut) for each in pattern.fields]
                yield from _pair(page, _as_xpath1(pattern.records), fields)


def pool_cases(every: int) -> Iterator[Case]:
    """Of every nth labelled list that is not blind."""
    for each in list(labelled(blind=False, kind="list"))[::every]:
        fields = [Wanted(_compiled(field["select"]).path, field.get("cut", "")) for field in each.fields]
        with suppress(xqmid.XqmidError, ValueError):
            yield from _pair(each.page, _compiled(each.label["records"]).path, fields)


def _as_xpath1(select: str) -> str:
    select = re.sub(r"local:(as-one|unstruck)|\[local:shown\(\.\)\]|\[not\(tokenize[^]]*\]|\bh:", "", select)
    return re.sub(r'contains-token\(@class, ("[^"]*")\)', r"has-class(\1)", select)


def _pair(page: Page, records: str, offered: list[Wanted]) -> Iterator[Case]:
    """The learnt rule and the scraper, each cut down to the fields on which they agree."""
    encoding = turbohtml.parse(page.data, encoding=page.encoding, detect_encoding=True).encoding or "utf-8"
    rule = xqmid.learn(page, kind="list")
    assert rule.pattern is not None
    read, pairs = rule.run(page).root, {}
    for field in (replace(each, parts=()) for each in rule.pattern.fields):
        own = _values(read, field.name)
        for wanted in (each._replace(field=field) for each in offered):
            with suppress(ValueError):
                scraped = Scraper(records, (wanted,)).scrape(page.data, encoding, page.url or "")
                values = _values(etree.fromstring(scraped), field.name)
                if len(own & values) > SAME * max(len(own), len(values)):
                    pairs[field.name] = wanted
                    break
    if len(pairs) >= FEWEST_FIELDS:
        fields = tuple(each.field for each in pairs.values())
        rule = rule_for(replace(rule.pattern, fields=fields, marks=()), [page])
        yield Case(page, encoding, Scraper(records, (*pairs.values(),)), rule)


def _values(root: etree._Element, name: str) -> set[str]:
    texts = (each.get("text", each.text) for record in root for each in record.findall(name)[:1])
    return {"".join(text.split()) for text in texts if text}
