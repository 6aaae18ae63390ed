"""A record's images and links, which have no text for the column model to judge."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from xqmid.mine.fields import steps
from xqmid.mine.fields.markup import link_of, names_of
from xqmid.mine.fields.predicates import COSTS, markup_predicates
from xqmid.mine.fields.steps import Step
from xqmid.mine.fields.variants import Reading
from xqmid.mine.labels import may_label
from xqmid.mine.sampling import spread
from xqmid.mine.selectors import Test, has_attribute
from xqmid.page import Node, visible_text
from xqmid.pattern import Evidence, Field
from xqmid.xquery import literal

_SOURCES = (
    "data-src",
    "data-original",
    "data-lazy-src",
    "data-lazy",
    "data-cfsrc",
    "data-srcset",
    "src",
    "srcset",
    "data-bg",
)
_PICTURE = re.compile(r"^\s*[^\s{]+\.(?:jpe?g|png|webp|avif)(?:\?\S*)?\s*$", re.IGNORECASE)
_DOCUMENT = re.compile(r"\.(?:pdf|docx?|xlsx?|pptx?|csv|zip|mp[34]|hwpx?)\b|download", re.IGNORECASE)
_ACTION = re.compile(
    r"share|facebook|twitter|pinterest|whatsapp|cart|basket|compare|wish|favou?rit|login|report|reply|quote|vote|^#",
    re.IGNORECASE,
)
#: Classes that say how one picture is shown, and so differ from page to page.
_LAYOUT = re.compile(r'"(?:size-|align|lazyloaded|loaded|portrait|landscape)')
_IS_BACKDROP = Test('contains(@style, "url(")', lambda node: "url(" in node.attrs.get("style", ""))
_SAMPLE = 24
Records = Sequence[Node | None]


def find_images(records: Records) -> list[Field]:
    """A field for the records' own pictures, and one for a second kind, such as avatars; none for icons."""
    sample = spread([record for record in records if record], _SAMPLE)
    found = [
        {node: _source(node) for node in steps.below(record) if node.tag == "img" or _IS_BACKDROP.holds(node)}
        for record in sample
    ]
    counts = Counter(source for row in found for source in set(row.values()))
    most = max(1, len(sample) / 3) if len(counts) < len(sample) else max(2, len(sample) / 2)
    wanted = {node for row in found for node, source in row.items() if source and counts[source] <= most}
    fields: list[Field] = []
    while (
        len(fields) < 2
        and len(wanted) > len(fields) * len(sample) / 2
        and (path := _best_path(wanted, sample))
    ):
        wanted -= {node for record in sample for node in steps.follow(path, record)}
        rows = [steps.follow(path, record) for record in records]
        values = tuple(tuple(filter(None, map(_source, row))) for row in rows)
        first = next(row[0] for row in rows if row)
        evidence = Evidence(values, classes=names_of(first), tags=(first.tag,))
        field = Field(
            steps.join(path), read="image", repeated=any(row[1:] for row in values), evidence=evidence
        )
        if lazy := _lazy_attribute([node for row in rows for node in row]):
            field = replace(field, select=f"{field.select}/(@{lazy}, @src)[1]", read="url")
        fields.append(replace(field, role="" if fields else "image"))
    return fields


def _source(node: Node) -> str:
    attrs = node.attrs
    found = (attrs.get(name, "") for name in _SOURCES if node.tag == "img")
    usual = next((each for each in found if each and not each.startswith("data:")), "")
    return attrs.get(_lazy_attribute([node]), "") or usual or attrs.get("style", "").partition("url(")[2]


def _lazy_attribute(images: list[Node]) -> str:
    """An attribute of the site's own in which images that show a placeholder keep their address."""
    for image in images:
        if not _PICTURE.match(image.attrs.get("src", "")) and not any(
            name in image.attrs for name in _SOURCES[:6]
        ):
            for name, value in image.attrs.items():
                if name not in (*_SOURCES, "alt", "title") and _PICTURE.match(value):
                    return name
    return ""


def _best_path(wanted: set[Node], sample: list[Node]) -> list[Step]:
    """The cheapest path that selects most of the wanted nodes and few others."""
    paths: dict[str, tuple[float, list[Step]]] = {}
    for node in spread(sorted(wanted, key=lambda each: each.index), 4):
        for cost, path in _paths_to(node, set(sample)):
            paths.setdefault(steps.join(path), (cost, path))

    def merit(option: tuple[float, list[Step]]) -> tuple[float, float]:
        rows = [set(steps.follow(option[1], record)) for record in sample]
        hits, given = sum(len(row & wanted) for row in rows), sum(map(len, rows))
        return round(sum(bool(row & wanted) for row in rows) + 0.1 * hits - 0.6 * (given - hits), 1), -option[
            0
        ]

    return max(paths.values(), key=merit, default=(0, []))[1]


def _paths_to(node: Node, records: set[Node]) -> Iterator[tuple[float, list[Step]]]:
    own = {"img": None, "a": has_attribute("href")}.get(node.tag, _IS_BACKDROP)
    plain = steps.descendants(node.tag, own)
    yield COSTS["tag"], [plain]
    yield COSTS["position"] + 1, [plain.at("1", slice(1), shown=True)]
    for predicate in [each for each in markup_predicates(node) if not _LAYOUT.search(each.test.xpath)][:3]:
        yield COSTS[predicate.way], [steps.descendants(node.tag, predicate.test)]
    for depth, wrapper in enumerate(list(node.ancestors())[:3]):
        if wrapper in records:
            break
        for predicate in markup_predicates(wrapper)[:1]:
            yield (
                COSTS[predicate.way] + 1 + depth / 10,
                [steps.descendants(wrapper.tag, predicate.test), plain],
            )


def read_links(fields: Sequence[Field], paths: Sequence[list[Step]], records: Records) -> set[str]:
    """The addresses that linked fields give."""
    linked = [(field, path) for field, path in zip(fields, paths, strict=True) if field.linked]
    rows = (
        steps.follow(path, record)[: None if field.repeated else 1]
        for field, path in linked
        for record in records
    )
    return {link_of(node).partition("#")[0] for row in rows for node in row}


def link_records(readings: list[Reading], records: Sequence[Node]) -> list[Field]:
    """Gives the title its record's own link. Returns fields for the links that no field gives."""
    title = next((each for each in readings if each.field.role == "title"), None)
    if title and 2 * sum(bool(link_of(cell.node)) for cell in title.column.cells) >= len(title.column.cells):
        title.field = replace(title.field, linked=True)
    sample = spread(list(records), _SAMPLE)
    read = read_links(
        [each.field for each in readings], [each.column.group.path for each in readings], records
    )
    found = []
    if not (title and title.field.linked) and (path := _own_link(sample, read)) is not None:
        rows = [tuple(filter(None, map(link_of, steps.follow(path, record)[:1]))) for record in records]
        read |= {link.partition("#")[0] for row in rows for link in row}
        if title and not title.field.repeated:
            select = f"local:run(({steps.join(path)}, .)[1], ({title.field.select})[1])"
            evidence = replace(title.field.evidence, links=tuple(row[0] for row in rows[:5] if row))
            title.field, title.is_joined = (
                replace(title.field, select=select, linked=True, evidence=evidence),
                True,
            )
        else:
            found.append(Field(steps.join(path), read="url", role="url", evidence=Evidence(tuple(rows))))
    return found + find_links(records, read, documents_only=True)


def _own_link(sample: list[Node], read: set[str]) -> list[Step] | None:
    """The path to the link that leads to each record's own page: the first that no other record has."""
    if all(link_of(record) and record.tag == "a" for record in sample):
        return []
    rows = [_links(record) for record in sample]
    counts = Counter(link for row in rows for link in set(row.values()))
    own = (
        [node for node, link in row.items() if counts[link] == 1 and link.partition("#")[0] not in read]
        for row in rows
    )
    wanted = {row[0] for row in own if row}
    return _best_path(wanted, sample) if 2 * len(wanted) > len(sample) else None


def _links(record: Node) -> dict[Node, str]:
    """The record's links, less those that only act on the page."""
    links = {node: link_of(node) for node in record.walk() if node.tag == "a" and "href" in node.attrs}
    return {
        node: link
        for node, link in links.items()
        if link and (_DOCUMENT.search(link) or not _ACTION.search(" ".join([link, *node.classes])))
    }


def find_links(records: Records, read: set[str], *, documents_only: bool = False) -> list[Field]:
    """Fields for the links that are not yet `read`: one for each recurring wording, or one for all."""
    rows = [
        {node: link for node, link in _links(record).items() if link.partition("#")[0] not in read}
        if record
        else {}
        for record in records
    ]
    rows = [
        {node: link for node, link in row.items() if not documents_only or _DOCUMENT.search(link)}
        for row in rows
    ]
    wordings = Counter(visible_text(node) for row in rows for node in row)
    if 2 * len({link for row in rows for link in row.values()}) <= wordings.total() or not wordings:
        return []
    step = steps.descendants("a", has_attribute("href"))
    is_worded = len(wordings) <= 4 and all(
        may_label(words) and count > 1 for words, count in wordings.items()
    )
    fields = []
    for words in wordings if is_worded else [""]:
        wanted = {node for row in rows for node in row}
        path = (
            [step.where(_says(words))]
            if words
            else _best_path(wanted, [each for each in records if each][: _SAMPLE * 4])
        )
        values = tuple(tuple(filter(None, map(link_of, steps.follow(path, record)))) for record in records)
        evidence = Evidence(values, beside=words)
        fields.append(
            Field(steps.join(path), read="url", repeated=any(row[1:] for row in values), evidence=evidence)
        )
    return fields


def _says(words: str) -> Test:
    return Test(f"local:text(.) = {literal(words)}", lambda node: visible_text(node) == words)
