"""Scrapers for twelve corpus pages, written as a user of parsel would write them."""

import re
from datetime import datetime
from typing import NamedTuple
from urllib.parse import urljoin

from lxml import etree
from parsel import Selector


class Wanted(NamedTuple):
    """One field: "text", "link" (text and href), "image", "number", or the format of a date."""

    css: str
    kind: str = "text"


class Scraper(NamedTuple):
    """CSS for the records, the next link and the fields."""

    records: str
    next: str
    fields: tuple[Wanted, ...]

    def scrape(self, data: bytes, encoding: str, url: str) -> str:
        """Bytes to XML."""
        page = Selector(data.decode(encoding, "replace"))
        root = etree.Element("records")
        if link := page.css(self.next).attrib.get("href"):
            root.set("next", urljoin(url, link))
        for record in page.css(self.records):
            item = etree.SubElement(root, "item")
            for number, (css, kind) in enumerate(self.fields):
                if found := record.css(css):
                    _fill(etree.SubElement(item, f"field{number}"), found[0], kind, url)
        return etree.tostring(root, encoding="unicode")


def _fill(element: etree._Element, node: Selector, kind: str, url: str) -> None:
    if kind == "image":
        element.text = urljoin(url, node.attrib.get("data-src") or node.attrib.get("src", ""))
        return
    element.text = text = " ".join(node.xpath("string()").get("").split())
    if kind == "link":
        element.set("href", urljoin(url, node.attrib.get("href", "")))
    elif kind != "text":
        element.set("text", text)
        try:
            is_number = kind == "number"
            element.text = (
                re.sub(r"[^\d.]", "", text) if is_number else str(datetime.strptime(text, kind).date())
            )
        except ValueError:
            element.text = None


def _scraper(records: str, next: str, *fields: str | tuple[str, str]) -> Scraper:
    return Scraper(
        records, next, tuple(Wanted(each) if isinstance(each, str) else Wanted(*each) for each in fields)
    )


SCRAPERS = {
    "autopager-aussiev8-com-au": _scraper(
        "li.threadbit",
        "a[rel=next]",
        ("a.title", "link"),
        "span.prefix",
        "span.label",
        ("ul.threadstats a.understate", "number"),
        ("div.popupmenu a.username", "link"),
    ),
    "autopager-fbo-gov": _scraper(
        "table.list tr.lst-rw",
        "a[title='next page']",
        "td:nth-child(3)",
        ("td:nth-child(4)", "%b %d, %Y"),
    ),
    "autopager-taylormorriseyewear-com": _scraper(
        "div.main div.item",
        "a.next",
        ("div.front img", "image"),
        ("div.product-img-additional img", "image"),
        ("h3.product-name a", "link"),
        ("span.price", "number"),
    ),
    "formasaurus-kupongkode-com": _scraper(
        "section.couponList article.coupon",
        "a[rel=next]",
        ("div.codeDiscount img", "image"),
        ("div.shopName a", "link"),
        ("span.couponWorkCount", "number"),
        "p.dateFormat",
        "h3",
        "div.description p",
    ),
    "juriscraper-cit-uscourts-gov": _scraper(
        "table[cellpadding='6'] tr",
        "a[rel=next]",
        ("td:nth-child(1) a", "link"),
        ("td:nth-child(3)", "%m/%d/%Y"),
        "td:nth-child(4)",
        "td:nth-child(5)",
        "td:nth-child(6)",
    ),
    "juriscraper-fisc-uscourts-gov": _scraper(
        "table tbody tr",
        "li.pager__item--next a",
        ("td:nth-child(1)", "%A, %B %d, %Y"),
        ("td:nth-child(2)", "%A, %B %d, %Y"),
        ("td:nth-child(3) a", "link"),
        "td:nth-child(4)",
    ),
    "pagination-booklife-com-tw": _scraper(
        "div.listbox > div.floatBox",
        "a[rel=next]",
        ("div.pic img", "image"),
        ("div.title-h3 a", "link"),
        "p.word",
    ),
    "pagination-rismedia-com": _scraper(
        "div.post-holder > div.homepost",
        "link[rel=next]",
        ("h2 a", "link"),
        ("ul.post-categories a", "link"),
        ("span.comments-link a", "link"),
        ("img.attachment-smallthumb-left", "image"),
        "div.content-area > p",
    ),
    "smurf-submarino-com-br": _scraper(
        "ul.productList > li",
        "ul.pageList a.proxima",
        ("img.image", "image"),
        "span.name",
        "span.brand",
        "span.description",
        ("span.for strong", "number"),
    ),
    "wcxb-georgjensen-com": _scraper(
        "#search-result-items > li",
        "link[rel=next]",
        "div.name-link",
        "div.product-material > div",
        ("span.product-sales-price", "number"),
    ),
    "wcxb-slashdot-org": _scraper(
        "#firehoselist > article.fhitem-story",
        "#fh-paginate a.prevnextbutact",
        ("span.topic img", "image"),
        ("span.story-title > a", "link"),
        ("span.comment-bubble", "number"),
        "div.p",
    ),
    "webdext-qq-com": _scraper("ul.titMode > li", "a[rel=next]", "a > strong", "span.txt", "span.time"),
}
