"""Finding the request for JSON from which a rendered page drew its records, so that no browser is needed."""

import shlex
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urlsplit

from xqmid.database.sources.page_loader import Sampler
from xqmid.errors import XqmidError
from xqmid.fetch.request import DATA_LINK
from xqmid.learning import learn
from xqmid.page import Page
from xqmid.rule import Result, Rule

#: So many of the page's addresses for JSON are asked again.
_MOST_TRIED = 6


def offer_data_request(name: str, rule: Rule, page: Page, sampler: Sampler) -> list[str]:
    """A note with the address that gives the page's records to a plain request; none if there is none."""
    reply, shown = sampler.origins[page].reply, _texts(rule.extract(page))
    firsts: dict[str, str] = {}
    for url in page.tree.xpath("//*[@rel = $relation]/@href", relation=DATA_LINK):
        firsts.setdefault(urlsplit(url).path, url)
    for url in list(firsts.values())[:_MOST_TRIED] if reply else ():
        with suppress(XqmidError):
            assert reply
            data = sampler.loader.content(replace(reply.follow(url), render=False))[0].page()
            records = _texts(learn(data).extract(data))
            # Values that every record has say nothing of where one came from.
            known = set().union(*shown) - set.intersection(*shown)
            if 2 * sum(not known.isdisjoint(each) for each in records) > len(records):
                return [
                    "The page gets these records as JSON, which needs no browser. To read that instead: "
                    f"xqmid learn {name} {shlex.quote(url)} --no-render --forget"
                ]
    return []


def _texts(result: Result) -> list[set[str]]:
    """Each record's values that are long enough not to be met by chance."""
    return [{text for text in map(str, record.itertext()) if len(text) > 4} for record in result.root] or [
        set()
    ]
