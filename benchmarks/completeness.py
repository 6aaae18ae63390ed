"""Broken paging made from real pages, served on loopback; and false alarms on real last pages.

python -m benchmarks.completeness [SITES] [--blind]
"""

import random
import re
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from pathlib import Path

from lxml import etree

import xqmid
from benchmarks.harness import Figure, show
from tests.loopback import Answer, Site, redirect
from training.labelled import Labelled, is_blind, labelled, load_page, pool
from xqmid.authoring.register import learn_source
from xqmid.database.sources import page_reader
from xqmid.database.workspace import Workspace
from xqmid.errors import DriftError, IncompleteError
from xqmid.mine.paging import unfollowable_pager
from xqmid.mine.paging.next_link_finder import find_paging
from xqmid.mine.paging.totals import read_claims

PAGES = 4
NOTICES = (
    "Search is temporarily unavailable.",
    "Too many requests. Please slow down.",
    "Your session has expired.",
    "Palvelu ei ole juuri nyt käytettävissä.",
)
FATAL = "<br /><b>Fatal error</b>: Allowed memory size exhausted in list.php on line 41<br />"
_MARK = "\ue123"


def render(each: Labelled, number: int | None, link: int | None, notice: str = "") -> str:
    """The real page with quarter `number` of its records, and no link but ours to a next page."""
    root = deepcopy(each.root)
    twins = dict(zip(each.root.iter(), root.iter(), strict=True))
    records = [twins[element] for element in each.elements]
    holder = records[0].getparent()
    if notice:
        holder.addprevious(said := etree.Element("p"))
        said.text = notice
    for at, record in enumerate(records):
        if at * PAGES // len(records) + 1 != number:
            record.getparent().remove(record)
        else:
            record.set("data-at", _MARK)
    for element in root.xpath("//base | //meta[@charset or @http-equiv] | //*[contains(@rel, 'next')]"):
        element.getparent().remove(element)
    etree.strip_attributes(root, "{*}base", "{*}space")
    if link:
        holder.addnext(
            etree.fromstring(f'<p class="pager"><a rel="next" href="/list?page={link}">Next page</a></p>')
        )
    return re.sub(' xmlns="[^"]*xhtml"', "", etree.tostring(root, method="html", encoding="unicode"), count=1)


def breakages(each: Labelled, pages: list[str], chance: random.Random) -> Iterator[tuple[str, int, object]]:
    """(kind, page number, what stands in its place)."""
    number = chance.choice([2, 3])
    html = pages[number - 1]
    cut = html[: chance.randrange(html.index(_MARK), html.rindex(_MARK) + 20)]
    yield "notice", chance.choice([2, 3, 4]), render(each, None, None, chance.choice(NOTICES))
    yield "notice on page 1", 1, render(each, None, None, chance.choice(NOTICES[:3]))
    yield "empty with a link", number, render(each, None, number + 1)
    yield "repeated", number + 1, html
    yield "redirected", number + 1, redirect("/list")
    yield "cut", number, cut
    yield "cut and closed", number, cut + "</body></html>"
    yield "fatal error", number, cut + FATAL


def trial(each: Labelled, folder: Path, chance: random.Random) -> Iterator[tuple[str, bool]]:
    """For each change, whether the answer was right or an error. None if the unbroken site is not read."""
    pages = [render(each, number, number + 1 if number < PAGES else None) for number in range(1, PAGES + 1)]
    served = {"/list": pages[0], **{f"/list?page={at}": html for at, html in enumerate(pages, 1)}}
    served |= {f"/list?page={PAGES + more}": Answer(status=404) for more in (1, 2)}
    with Site(served) as site, xqmid.Database(folder, cache=folder / "cache") as database:

        def read() -> str | None:
            try:
                return database.document("list", refresh=True).xml
            except xqmid.XqmidError:
                return None

        try:
            urls = [f"{site.url}/list?page={number}" for number in range(1, PAGES + 1)]
            learn_source(Workspace(folder), "list", urls)
        except xqmid.XqmidError:
            return
        database.workspace.put_source("list", pages=[f"{site.url}/list"])
        whole = read()
        if whole is None or len(etree.fromstring(whole)) != len(each.elements):
            return
        for kind, number, broken in breakages(each, pages, chance):
            site.pages = served | {"/list" if number == 1 else f"/list?page={number}": broken}
            yield kind, read() in (None, whole)


def refused_pairs(most: int, *, blind: bool) -> tuple[int, int]:
    """Of the later pages of the pool's paged sites, how many are refused, and how many there are."""
    by_site = defaultdict(list)
    for page_id, entry in pool().items():
        if entry["type"] == "paged" and is_blind(entry["site"]) == blind:
            by_site[entry["site"]].append(page_id)
    refused = tried = 0
    for first, *others in [ids for ids in by_site.values() if len(ids) > 1][:most]:
        with suppress(xqmid.XqmidError):
            rule = xqmid.learn([load_page(first)])
            for other in others:
                tried += 1
                try:
                    rule.extract(load_page(other))
                except IncompleteError as error:
                    refused += 1
                    print(f"refused: {other}: {error}" * (not blind), file=sys.stderr)
                except DriftError:
                    continue
    return refused, tried


def run(sites: int = 12, *, blind: bool = False) -> Iterator[Figure]:
    page_reader.RETRY_PAUSES = ()  # type: ignore[assignment]
    chance = random.Random(16)
    lists = list(labelled(blind=blind, kind="list"))
    chance.shuffle(lists)
    last, alarms = [], []
    outcomes: Counter[tuple[str, bool]] = Counter()
    for each in lists[: 12 * sites]:
        if find_paging(each.page).next or unfollowable_pager(each.page):
            continue
        last.append(each)
        claims = read_claims(each.page, len(each.elements))
        if claims.more or claims.total > max(claims.last, len(each.elements)):
            alarms.append(each.id)
        elif len(each.elements) >= 3 * PAGES and outcomes["cut", True] + outcomes["cut", False] < sites:
            with tempfile.TemporaryDirectory() as folder:
                for kind, is_sound in trial(each, Path(folder), chance):
                    outcomes[kind, is_sound] += 1
                    if not (is_sound or blind):
                        print(f"silent: {each.id}, {kind}", file=sys.stderr)
    silent = sum(count for (_, is_sound), count in outcomes.items() if not is_sound)
    yield Figure("Broken paging that passes in silence", f"{silent} of {outcomes.total()}", "0", not silent)
    named = "" if blind else f" ({', '.join(alarms)})"
    yield Figure(
        "Real pages with no next page that claim more records", f"{len(alarms)} of {len(last)}{named}"
    )
    refused, tried = refused_pairs(2 * sites, blind=blind)
    yield Figure(
        "Real later pages taken for incomplete", f"{refused} of {tried}", "3%", refused <= 0.03 * tried
    )


if __name__ == "__main__":
    show(run(*(int(each) for each in sys.argv[1:] if each.isdecimal()), blind="--blind" in sys.argv))
