"""Candidate regions with known answers: each labelled page as it is, and in altered forms.

The alterations stand in for what the corpus has too little of: short lists, sites whose class names
mean nothing or mislead, lists in sections, bare pages, and one site's list amid another's menus.
"""

import copy
import hashlib
import json
import random
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

from lxml import etree

import xqmid
from training.labelled import LABELS, Labelled, labelled, pool
from training.made_pages import Maker
from xqmid.mine.regions.candidates import Candidate, find_candidates, find_groups, screening_features
from xqmid.mine.regions.features import describe
from xqmid.mine.regions.record_groups import complete_group
from xqmid.mine.regions.subtree_stats import SubtreeStats
from xqmid.page import XHTML, Node, Page, visible_text
from xqmid.page.outline import outline

Truth = list[list[str]]
_MADE_PAGES = 1000
#: Each page is altered in a few ways, so many times over.
_TURNS = 2
#: The pages of each kind of case, and the keys under which its truth has their records.
_FILES = {
    "recent": {"page.html": "records", "second.html": "second"},
    "lists": {"page.html": "records"},
    "drift": {"before.html": "before", "after.html": "after"},
}
#: A selector that leaves its record, for the heading of a section.
_OUTSIDE = re.compile(r"\.\./|ancestor|preceding")
_ASIDES = [("aside", ""), ("div", ""), ("div", "sidebar"), ("div", "related"), ("section", "recommended")]
_VARIANTS = "odd alt featured premium large past closed no-image".split()
_MISLEADING = "modal sidebar carousel featured widget filter menu tabs recent comments".split()


@dataclass
class Case:
    """A page, and the folded values of each of its records."""

    name: str
    site: str
    #: The corpus's folder for a page as it is, or else the way in which it was altered or made.
    form: str
    body: Node
    records: Truth


@dataclass
class Example:
    """One page's candidates."""

    name: str
    site: str
    form: str
    rows: list[dict[str, float]]
    #: Each candidate's record F1.
    agreement: list[float]
    #: The site of the page around the list, if that is another.
    host: str = ""


@dataclass
class _Solved:
    """A list page, and the candidate that is its main list."""

    case: Case
    region: Candidate


def fold(text: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())


def real_cases(corpus: Path) -> Iterator[Case]:
    """The corpus's list pages, and those of the pool's training sites."""
    for kind, files in _FILES.items():
        for file in sorted(corpus.glob(f"{kind}/*/truth.json")):
            truth = json.loads(file.read_bytes())
            for name, key in files.items():
                if truth.get(key):
                    body = _load(file.with_name(name), truth).body
                    values = [list(record.values()) for record in truth[key]]
                    yield _case(file.parent.name, truth["site"], kind, body, values)
    known = {page.id: page for page in labelled(blind=False, kind="list")}
    yield from map(pool_case, known.values())
    # A label serves for its site's other pages too. Of those with a pager, some sites have dozens.
    labels = {page.site: page.label for page in known.values()}
    for page_id, entry in pool().items():
        is_open = entry["type"] not in ("paged", "json") and not (LABELS / f"{page_id}.json").exists()
        if is_open and entry["site"] in labels:
            page = Labelled(page_id, labels[entry["site"]])
            yield from [replace(pool_case(page), form="same-site")] if page.records[1:] else ()


def pool_case(page: Labelled) -> Case:
    inside = {field["name"] for field in page.fields if not _OUTSIDE.search(field["select"])}
    values = [[value for name in row.keys() & inside for value in row[name]] for row in page.values]
    return _case(page.id, page.site, "pool", page.page.body, values)


def _case(name: str, site: str, form: str, body: Node, records: list[list[str]]) -> Case:
    """Values that the page keeps in attributes are left out."""
    text = fold(visible_text(body))
    shown = ([value for value in map(fold, values) if value and value in text] for values in records)
    return Case(name, site.removeprefix("www."), form, body, list(filter(None, shown)))


def examples(cases: list[Case], corpus: Path) -> Iterator[Example]:
    """The list pages in several forms, pages that are one table, listless articles, and made pages."""
    solved = []
    for case in cases:
        example, found = _example(case)
        yield example
        yield example_of(replace(case, form="unnamed", body=_unnamed(case.body)))
        if max(example.agreement, default=0) >= 0.9:
            pairs = zip(example.agreement, found, strict=True)
            solved.append(_Solved(case, max(pairs, key=lambda pair: (pair[0], pair[1].size))[1]))
    movable = [each for each in solved if _box(each.region) is not each.case.body]
    for page, turn in product(movable, range(_TURNS)):
        chance = random.Random(f"{page.case.name} {turn}")
        for alter in (
            chance.choice([_cut, _cut, _emptied]),
            chance.choice([_grouped, _misnamed]),
            chance.choice([_moved, _rivalled]),
            chance.choice([_varied, _varied, _echoed, _led]),
            chance.choice([_commented, _linked]),
        ):
            other = chance.choice(movable)
            if case := alter(page, other, chance):
                yield replace(example_of(case), host=other.case.site * (alter in (_moved, _rivalled)))
    for file in sorted(corpus.glob("tables/*/truth.json")):
        yield from _table_page(file.parent, json.loads(file.read_bytes()))
    for file in sorted(corpus.glob("keywords/*/truth.json")):
        truth = json.loads(file.read_bytes())
        body = _load(file.with_name("page.html"), truth).body
        yield example_of(Case(file.parent.name, truth["site"], "listless", body, []))
    yield from map(example_of, made_cases())


def made_cases(count: int = _MADE_PAGES) -> Iterator[Case]:
    """Pages of our own making: three in five hold a list."""
    for seed in range(count):
        maker, name = Maker(seed), f"made-{seed}"
        html, records = maker.list_page() if seed % 5 > 1 else (maker.listless_page(), [])
        yield _case(name, name, "made" if records else "listless", xqmid.load(html).body, records)


def screening_rows(case: Case) -> tuple[list[list[float]], list[bool]]:
    """The screening features of each of a page's groups, and whether it leads to the records."""
    stats = SubtreeStats(case.body)
    groups, sizes = find_groups(stats)
    near = (complete_group(group, stats) if _is_near(len(group), case) else () for group in groups)
    right = [bool(nodes) and agreement(nodes, case.records) >= 0.8 for nodes in near]
    return screening_features(groups, sizes, stats), right


def _is_near(count: int, case: Case) -> bool:
    return 0.6 * len(case.records) < count < 1.7 * len(case.records)


def _load(file: Path, truth: dict) -> Page:
    return xqmid.load(file.read_bytes(), encoding=truth.get("encoding"))


def _emptied(page: _Solved, _: _Solved, __: random.Random) -> Case | None:
    """The page without its list."""
    root, twins = _copied(page.case.body)
    _shorten(page.region, 0, twins)
    return (
        None if page.region.separator else replace(page.case, form="emptied", body=outline(root), records=[])
    )


def _moved(page: _Solved, host: _Solved, _: random.Random) -> Case:
    """The list in the place of another page's."""
    root, twins = _copied(host.case.body)
    hole, box = twins[_box(host.region).element], copy.deepcopy(_box(page.region).element)
    box.tail = hole.tail
    hole.getparent().replace(hole, box)
    return replace(page.case, form="moved", body=outline(root))


def _rivalled(page: _Solved, rival: _Solved, chance: random.Random) -> Case:
    """The page with some records of another site beside its list, marked as an aside."""
    root, twins = _copied(page.case.body)
    box = twins[_box(page.region).element]
    others = _copied(rival.case.body)[1]
    _shorten(rival.region, chance.randint(4, 12), others)
    tag, name = chance.choice(_ASIDES)
    aside = etree.Element(f"{{{XHTML}}}{tag}", {"class": name})
    aside.append(others[_box(rival.region).element])
    box.addnext(aside)
    if not name and tag == "div":
        main = etree.Element(f"{{{XHTML}}}main")
        aside.addprevious(main)
        main.append(box)
    return replace(page.case, form="rivalled", body=outline(root))


def _varied(page: _Solved, _: _Solved, chance: random.Random) -> Case | None:
    """The page with some of its records in another dress: stripes, or a featured or later part."""
    region, count = page.region, len(page.region.nodes)
    if count < 5 or region.runs_on or region.separator:
        return None
    root, twins = _copied(page.case.body)
    cut = chance.randint(2, count - 2)
    chosen = chance.choice([region.nodes[::2], region.nodes[:cut], region.nodes[cut:]])
    is_wrapped, name = chance.random() < 0.5 and chosen[0].tag != "tr", chance.choice(_VARIANTS)
    for node in chosen:
        record = twins[node.element]
        record.set("class", " ".join([name, *node.classes[chance.random() < 0.1 :]]))
        for picture in record.iterfind(f".//{{{XHTML}}}img") if cut % 2 else ():
            picture.tag = f"{{{XHTML}}}span"
        if is_wrapped:
            wrapper = etree.Element(f"{{{XHTML}}}div")
            record.addprevious(wrapper)
            wrapper.append(record)
    return replace(page.case, form="varied", body=outline(root))


def _echoed(page: _Solved, _: _Solved, chance: random.Random) -> Case | None:
    """The page with its last records moved to a strip of recommendations, in the same markup."""
    region, count = page.region, len(page.region.nodes)
    if count < 10 or count != len(page.case.records) or region.runs_on or region.nodes[0].tag in ("tr", "td"):
        return None
    root, twins = _copied(page.case.body)
    moved, (tag, name) = chance.randint(3, count // 3), chance.choice(_ASIDES)
    strip = etree.Element(f"{{{XHTML}}}{tag}", {"class": name})
    etree.SubElement(strip, f"{{{XHTML}}}h2").text = chance.choice(["Popular", "Related", "Recently viewed"])
    etree.SubElement(strip, f"{{{XHTML}}}div").extend(twins[node.element] for node in region.nodes[-moved:])
    twins[_box(region).element].addnext(strip)
    return replace(page.case, form="echoed", body=outline(root), records=page.case.records[:-moved])


def _led(page: _Solved, _: _Solved, chance: random.Random) -> Case | None:
    """The page with its first record in a box of its own above the list, as a thread's first post is."""
    region = page.region
    if len(region.nodes) < 4 or region.runs_on or region.separator or region.nodes[0].tag in ("tr", "td"):
        return None
    root, twins = _copied(page.case.body)
    case = _shortened(page, chance.randint(3, 9), twins)
    box = etree.Element(f"{{{XHTML}}}div", {"class": chance.choice(["", "first", "lead", "topic"])})
    box.append(twins[region.nodes[0].element])
    twins[_box(region).element].addprevious(box)
    return replace(case, form="led", body=outline(root))


def _commented(page: _Solved, _: _Solved, chance: random.Random) -> Case | None:
    """A short list in which some records have a list of their own, as answers have comments."""
    region, maker = page.region, Maker(chance.getrandbits(32))
    if region.runs_on or region.separator or region.nodes[0].tag in ("tr", "a", "p") or region.size < 2000:
        return None
    root, twins = _copied(page.case.body)
    case = _shortened(page, keep := chance.randint(2, 10), twins)
    for node in region.nodes[:keep]:
        twins[node.element].append(etree.fromstring(f'<div xmlns="{XHTML}">{maker.comments()}</div>'))
    return replace(case, form="commented", body=outline(root))


def _linked(page: _Solved, _: _Solved, __: random.Random) -> Case | None:
    """The page with nearly all the text of a table's rows in links, as an encyclopedia has it."""
    if page.region.nodes[0].tag != "tr" or page.region.runs_on:
        return None
    root, twins = _copied(page.case.body)
    for cell in (twins[cell.element] for row in page.region.nodes for cell in row.elements):
        if cell.find(f".//{{{XHTML}}}a") is None and (text := fold("".join(cell.itertext()))).isalpha():
            link = etree.Element(f"{{{XHTML}}}a", href=f"/wiki/{text[:20]}")
            link.text, link[:] = cell.text, list(cell)
            cell.text, cell[:] = None, [link]
    return replace(page.case, form="linked", body=outline(root))


def _shortened(page: _Solved, keep: int, twins: dict[etree._Element, etree._Element]) -> Case:
    """Shortens the list in a copy of its page, and gives the case with the records that are left."""
    _shorten(page.region, keep, twins)
    texts = [fold(visible_text(record)) for record in page.region.records()[:keep]]
    kept = [
        next((each for each in page.case.records if all(value in text for value in each)), [text])
        for text in texts
    ]
    return replace(page.case, records=kept)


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


def _misnamed(page: _Solved, _: _Solved, chance: random.Random) -> Case:
    """The page with a class on one of the region's wrappers that mostly stands for something else."""
    (root, twins), region = _copied(page.case.body), page.region
    wrapper = twins[chance.choice([region.container, *region.container.ancestors()][:4]).element]
    wrapper.set("class", f"{chance.choice(_MISLEADING)} {wrapper.get('class', '')}")
    return replace(page.case, form="misnamed", body=outline(root))


def _table_page(case: Path, truth: dict) -> Iterator[Example]:
    """A page that is mostly one data table with a head, whose rows are then its records."""
    data = [table for table in truth["tables"] if table["meaningful"]]
    if len(data) != 1 or not data[0].get("head_rows"):
        return
    page = _load(case / "page.html", truth)
    element = list(page.tree.iter(f"{{{XHTML}}}table"))[data[0]["index"]]
    for table in (node for node in page.body.walk() if node.element is element):
        rows = [row for group in table.elements for row in group.elements if row.tag == "tr"]
        texts = [text for row in rows if (text := fold(visible_text(row)))][data[0]["head_rows"] :]
        if len(texts) > 3 and len(visible_text(table)) > 0.3 * len(visible_text(page.body)):
            example = example_of(
                Case(case.name, truth["site"], "table", page.body, [[text] for text in texts])
            )
            # The table's reader takes the heads and titles out of a candidate that has them.
            best = max([0.7, *example.agreement])
            yield replace(example, agreement=[1.0 if each == best else each for each in example.agreement])


def example_of(case: Case) -> Example:
    return _example(case)[0]


def _example(case: Case) -> tuple[Example, list[Candidate]]:
    stats = SubtreeStats(case.body)
    found = find_candidates(stats)
    scores = [
        agreement(each.records(), case.records) if _is_near(len(each.tallies), case) else 0 for each in found
    ]
    return Example(case.name, case.site, case.form, describe(found, stats), scores), found


def agreement(found: Sequence[Node], records: Truth) -> float:
    """Record F1: a true record is found when one of the nodes holds all its values."""
    free = [text for node in found if (text := fold(visible_text(node)))]
    count = len(free)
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


def _grouped(page: _Solved, _: _Solved, chance: random.Random) -> Case | None:
    """The page with the region's records in sections of uneven length, each under a heading."""
    region = page.region
    if len(region.nodes) < 8 or region.runs_on or len({node.parent for node in region.nodes}) > 1:
        return None
    root, twins = _copied(page.case.body)
    records = [twins[node.element] for node in region.nodes]
    parent = records[0].getparent()
    shell = parent.getparent() if parent.tag.endswith("tbody") else parent
    place = etree.Element(f"{{{XHTML}}}div")
    if shell is not root:
        shell.addnext(place)
    wrapped, usual = chance.random() < 0.5, chance.choice([2, 4, len(records) // 2])
    heading = chance.choice(["{} March 2024", "Monday, May {}", "Part {}", "Room {}"])
    while records:
        section = etree.SubElement(place, f"{{{XHTML}}}section") if wrapped else place
        etree.SubElement(section, f"{{{XHTML}}}h2").text = heading.format(len(records) % 28 + 1)
        holder = etree.SubElement(section, shell.tag, {"class": shell.get("class", "")})
        if shell is not parent:
            holder = etree.SubElement(holder, parent.tag)
        count = chance.randint(1, 2 * usual)
        holder.extend(records[:count])
        del records[:count]
    if shell is root:
        root.append(place)
    return replace(page.case, form="grouped", body=outline(root))


def _cut(page: _Solved, _: _Solved, chance: random.Random) -> Case | None:
    """The page with only the first records of the region; now and then, with nothing around it either."""
    region, is_bare = page.region, chance.random() < 0.25
    keep = chance.randint(2, 6) if is_bare else chance.randint(3, 9)
    if len(region.nodes) <= keep:
        return None
    root, twins = _copied(page.case.body)
    case = _shortened(page, keep, twins)
    if is_bare:
        container = twins[region.container.element]
        container.tail = None
        root = etree.Element(root.tag)
        root.append(container)
    return replace(case, form="bare" if is_bare else "short", body=outline(root))
