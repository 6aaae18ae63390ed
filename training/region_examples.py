"""Candidate regions with known answers: each corpus page as it is, and in altered forms.

The alterations stand in for what the corpus has too little of: short lists, sites whose class names
mean nothing or mislead, lists in sections, bare pages, and one site's list amid another's furniture.
"""

import copy
import hashlib
import json
import random
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from lxml import etree

import xqmid
from training.made_pages import Maker
from xqmid.mine.regions.candidates import Candidate, candidates
from xqmid.mine.regions.features import describe
from xqmid.mine.regions.subtree_stats import SubtreeStats
from xqmid.page import XHTML, Node, visible_text
from xqmid.page.outline import outline

Truth = list[list[str]]
_MADE_PAGES = 500
_ASIDES = [("aside", ""), ("div", ""), ("div", "sidebar"), ("div", "related"), ("section", "recommended")]
_MISLEADING = "modal sidebar carousel featured widget filter menu tabs recent comments".split()


@dataclass
class Example:
    """One page's candidates."""

    case: str
    site: str
    #: "" for the page as it is.
    form: str
    rows: list[dict[str, float]]
    #: Each candidate's record F1.
    agreement: list[float]
    #: The site of the page around the list, if that is another.
    host: str = ""


@dataclass
class _Solved:
    """A list page, and the candidate that is its main list."""

    case: Path
    truth: dict
    body: Node
    records: Truth
    region: Candidate


def fold(text: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())


def examples(corpus: Path) -> Iterator[Example]:
    """The list pages in all their forms, pages that are one table, listless articles, and made pages."""
    solved = []
    for file in sorted(corpus.glob("lists/*/truth.json")):
        case, truth = file.parent, json.loads(file.read_bytes())
        body = _body(case, truth)
        records = [[fold(value) for value in record.values()] for record in truth["records"]]
        example, found = _example(case, truth, "", body, records)
        yield example
        yield _example(case, truth, "unnamed", _unnamed(body), records)[0]
        if max(example.agreement, default=0) >= 0.9:
            pairs = zip(example.agreement, found, strict=True)
            right = max(pairs, key=lambda pair: (pair[0], pair[1].size))[1]
            solved.append(_Solved(case, truth, body, records, right))
            yield from _altered(solved[-1])
    yield from _moved([each for each in solved if _box(each.region) is not each.body])
    for file in sorted(corpus.glob("tables/*/truth.json")):
        yield from _table_page(file.parent, json.loads(file.read_bytes()))
    for file in sorted(corpus.glob("keywords/*/truth.json")):
        truth = json.loads(file.read_bytes())
        yield _example(file.parent, truth, "listless", _body(file.parent, truth), [])[0]
    yield from made_examples(_MADE_PAGES)


def made_examples(count: int) -> Iterator[Example]:
    """Pages of our own making: three in four hold a list."""
    for seed in range(count):
        maker, name = Maker(seed), f"made-{seed}"
        html, records = maker.list_page() if seed % 4 else (maker.listless_page(), [])
        folded = [[fold(value) for value in values] for values in records]
        yield _example(
            Path(name), {"site": name}, "made" if records else "listless", xqmid.load(html).body, folded
        )[0]


def _body(case: Path, truth: dict) -> Node:
    return xqmid.load((case / "page.html").read_bytes(), encoding=truth.get("encoding")).body


def _altered(page: _Solved) -> Iterator[Example]:
    case, truth, body, records, right = page.case, page.truth, page.body, page.records, page.region
    chance = random.Random(case.name)
    if (
        len(right.tallies) > 7
        and not (right.separator or right.runs_on)
        and len({node.parent for node in right.nodes}) == 1
    ):
        yield _example(case, truth, "grouped", _grouped(body, right, chance), records)[0]
    for form, keep in (
        ("short", chance.randint(5, 9)),
        ("shorter", chance.randint(3, 5)),
        ("bare", chance.randint(2, 6)),
    ):
        if len(right.tallies) > keep and not right.separator:
            texts = [fold(visible_text(record)) for record in right.records()[:keep]]
            kept = [[text] for text in texts]
            cut = _cut(body, right, keep, bare=form == "bare")
            yield _example(
                case,
                truth,
                form,
                cut,
                [_true_of(text, records) or own for text, own in zip(texts, kept, strict=True)],
            )[0]
    yield _example(case, truth, "misnamed", _misnamed(body, right, chance), records)[0]


def _moved(pages: list[_Solved]) -> Iterator[Example]:
    """Each list in the place of the lists of some other pages, and with one of theirs beside it."""
    chance = random.Random(0)
    for page in pages:
        for host in chance.sample(pages, 3):
            root, twins = _copied(host.body)
            hole, box = twins[_box(host.region).element], copy.deepcopy(_box(page.region).element)
            box.tail = hole.tail
            hole.getparent().replace(hole, box)
            example = _example(page.case, page.truth, "moved", outline(root), page.records)[0]
            yield replace(example, host=host.truth["site"])
        rival = chance.choice(pages)
        body = _rivalled(page, rival, chance)
        yield replace(
            _example(page.case, page.truth, "rivalled", body, page.records)[0], host=rival.truth["site"]
        )


def _rivalled(page: _Solved, rival: _Solved, chance: random.Random) -> Node:
    """The page with some records of another site beside its list, marked as an aside."""
    root, twins = _copied(page.body)
    box = twins[_box(page.region).element]
    others = _copied(rival.body)[1]
    _shorten(rival.region, chance.randint(4, 12), others)
    tag, name = chance.choice(_ASIDES)
    aside = etree.Element(f"{{{XHTML}}}{tag}", {"class": name})
    aside.append(others[_box(rival.region).element])
    box.addnext(aside)
    if not name and tag == "div":
        main = etree.Element(f"{{{XHTML}}}main")
        aside.addprevious(main)
        main.append(box)
    return outline(root)


def _shorten(region: Candidate, keep: int, twins: dict[etree._Element, etree._Element]) -> None:
    """Takes all but the region's first records out of a copy of its page."""
    for record in [] if region.separator else region.records()[keep:]:
        for node in record.elements if region.runs_on else [record]:
            twins[node.element].getparent().remove(twins[node.element])


def _box(region: Candidate) -> Node:
    """The lowest element around the records that can stand anywhere."""
    around = (region.container, *region.container.ancestors())
    return next(node for node in around if node.tag not in ("tbody", "tr", "td", "li"))


def _copied(body: Node) -> tuple[etree._Element, dict[etree._Element, etree._Element]]:
    """A copy of the body, and each element's twin in it."""
    root = copy.deepcopy(body.element)
    return root, dict(zip(body.element.iter(), root.iter(), strict=True))


def _misnamed(body: Node, region: Candidate, chance: random.Random) -> Node:
    """The page with a class on one of the region's wrappers that mostly stands for something else."""
    root, twins = _copied(body)
    wrapper = twins[chance.choice([region.container, *region.container.ancestors()][:4]).element]
    wrapper.set("class", f"{chance.choice(_MISLEADING)} {wrapper.get('class', '')}")
    return outline(root)


def _table_page(case: Path, truth: dict) -> Iterator[Example]:
    """A page that is mostly one data table with a head, whose rows are then its records."""
    data = [table for table in truth["tables"] if table["meaningful"]]
    if len(data) != 1 or not data[0].get("head_rows"):
        return
    page = xqmid.load((case / "page.html").read_bytes(), encoding=truth.get("encoding"))
    element = list(page.tree.iter(f"{{{XHTML}}}table"))[data[0]["index"]]
    for table in (node for node in page.body.walk() if node.element is element):
        rows = [row for group in table.elements for row in group.elements if row.tag == "tr"]
        texts = [text for row in rows if (text := fold(visible_text(row)))][data[0]["head_rows"] :]
        if len(texts) > 3 and len(visible_text(table)) > 0.3 * len(visible_text(page.body)):
            yield _example(case, truth, "table", page.body, [[text] for text in texts])[0]


def _true_of(text: str, records: Truth) -> list[str] | None:
    return next((values for values in records if all(value in text for value in values)), None)


def _example(
    case: Path, truth: dict, form: str, body: Node, records: Truth
) -> tuple[Example, list[Candidate]]:
    stats = SubtreeStats(body)
    found = candidates(stats)
    agreement = [_agreement(each, records) for each in found]
    return Example(case.name, truth["site"], form, describe(found, stats), agreement), found


def _agreement(candidate: Candidate, records: Truth) -> float:
    """Record F1: a true record is found when one of the candidate's holds all its values."""
    count = len(candidate.tallies)
    if not len(records) / 3 < count < 3 * len(records):
        return 0.0
    free = [fold(visible_text(record)) for record in candidate.records()]
    for values in records:
        holder = next((text for text in free if all(value in text for value in values)), None)
        if holder is not None:
            free.remove(holder)
    return 2 * (count - len(free)) / (count + len(records))


def _unnamed(body: Node) -> Node:
    """The page with its class names and ids hashed."""
    root = copy.deepcopy(body.element)
    for element in root.iter():
        for name in {"class", "id"} & set(element.keys()):
            hashes = (hashlib.sha256(token.encode()).digest()[:6] for token in element.get(name).split())
            element.set(name, " ".join("".join("qxzjkvw"[byte % 7] for byte in each) for each in hashes))
    return outline(root)


def _grouped(body: Node, region: Candidate, chance: random.Random) -> Node:
    """The page with the region's records in sections of uneven length, each under a heading."""
    root, twins = _copied(body)
    records = [twins[node.element] for node in region.nodes]
    parent = records[0].getparent()
    shell = parent.getparent() if parent.tag.endswith("tbody") else parent
    place = etree.Element(f"{{{XHTML}}}div")
    if shell is not root:
        shell.addnext(place)
    wrapped, usual = chance.random() < 0.5, chance.choice([2, 4, len(records) // 2])
    while records:
        section = etree.SubElement(place, f"{{{XHTML}}}section") if wrapped else place
        etree.SubElement(
            section, f"{{{XHTML}}}h2"
        ).text = f"{chance.choice(['March', 'Part', 'Room'])} {len(records)}"
        holder = etree.SubElement(section, shell.tag, {"class": shell.get("class", "")})
        if shell is not parent:
            holder = etree.SubElement(holder, parent.tag)
        count = chance.randint(1, 2 * usual)
        holder.extend(records[:count])
        del records[:count]
    if shell is root:
        root.append(place)
    return outline(root)


def _cut(body: Node, region: Candidate, keep: int, *, bare: bool) -> Node:
    """The page with only the first records of the region; if `bare`, with nothing around it either."""
    root, twins = _copied(body)
    _shorten(region, keep, twins)
    if bare and region.container is not body:
        container = twins[region.container.element]
        container.tail = None
        root = etree.Element(root.tag)
        root.append(container)
    return outline(root)
