"""Records that are unlike the rest of their list: replies within a post, featured and sponsored items."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from xqmid.mine.mirror import runs
from xqmid.mine.regions.record_groups import sort_nodes
from xqmid.mine.regions.subtree_stats import DATE, HEADING, PRICE, SubtreeStats, find_common_bits, link_shape
from xqmid.mine.sampling import spread
from xqmid.mine.selectors import content_classes
from xqmid.page import Node

_FEATURED = re.compile(
    r"(?<![a-z])(?:featured?|hero|lead|spotlight|highlight(?:ed)?|pinned|sticky|sponsored|promoted|pick|top|premium)(?![a-z])",
    re.IGNORECASE,
)
# These two must agree with `local:sponsored`.
_SPONSORED_CLASS = re.compile(r"(^| )(is-|[a-z]{4,}--?)?(sponsored|promoted)([ _-]|$)", re.IGNORECASE)
_SPONSORED_BADGE = re.compile(
    r"\W*((sponsored|promoted)( [a-z]+| by .*)?|ad|advertisement|anzeige|gesponsert|sponsorisé|patrocinado"
    r"|sponsorizzato|реклама|광고|広告|广告|スポンサー)\W*",
    re.IGNORECASE,
)
_LONGEST_BADGE = 60
_LONGEST_HEADING = 30
# More featured items than this are a list of their own, and they are looked for so many elements up.
_MOST_FEATURED, _LEVELS = 3, 3
# A record's first so many nodes show what it is like.
_COMPARED = 40


def with_replies(records: Sequence[Node]) -> Sequence[Node]:
    """The records and, within them, the nodes that have their class and are built as they are."""
    first = records[0]
    token = next(iter(content_classes(first)), "")
    opening = [runs.kind(child) for child in first.elements[:1]]
    known = set(records)
    outermost = (record for record in records if record.parent not in known) if token and opening else ()
    inner = [
        node
        for record in outermost
        for node in record.walk()
        if node.tag == first.tag and token in node.classes and node is not record
        if [runs.kind(child) for child in node.elements[:1]] == opening != [runs.kind(node)]
    ]
    usual = _parts(min(records, key=lambda node: node.end - node.index)) if inner else set()
    alike = sum(2 * len(usual & _parts(node)) > len(usual | _parts(node)) for node in spread(inner, 9))
    # A page builder's rows hold rows too, but those are all of what they hold, or are of another build.
    return sort_nodes({*records, *inner}) if 2 * alike > min(9, len(inner)) else records


def _parts(node: Node) -> set[tuple[str, str]]:
    return set(map(runs.kind, islice(node.walk(), _COMPARED)))


def find_featured(records: Sequence[Node], stats: SubtreeStats) -> list[Node]:
    """The few nodes above the records that are named as featured, and that link to a further one of them."""
    tallies = sorted([stats.tallies[node.index] for node in records], key=lambda tally: tally.size)
    usual, links = tallies[len(tallies) // 2], {tally.link for tally in tallies}
    [(shape, count)] = Counter(link_shape(tally.link) for tally in spread(tallies, 9)).most_common(1)
    if not usual.link or 2 * count <= min(9, len(tallies)):
        return []
    needed = find_common_bits([tally.holds for tally in tallies]) & (DATE | PRICE) or usual.holds & HEADING

    def search(node: Node, is_named: bool) -> Iterator[Node]:
        tally = stats.tallies[node.index]
        if (
            tally.holds & needed != needed
            or tally.pieces < 2
            or stats.margins[node.index]
            or node.tag == "aside"
        ):
            return
        is_named = is_named or bool(
            _FEATURED.search(" ".join((*node.classes, node.attrs.get("id", ""), tally.opening[:16])))
        )
        addresses = {each.attrs["href"] for each in node.walk() if each.tag == "a" and "href" in each.attrs}
        leads = {address for address in addresses if link_shape(address) == shape}
        if is_named and len(leads) == 1 and not leads & links and tally.size < 8 * usual.size:
            # Its wrappers belong to the page.
            whole = (each for each in node.walk() if stats.tallies[each.index].size == tally.size)
            yield [*whole][-1]
        elif leads:
            for child in node.elements:
                yield from search(child, is_named)

    line = [records[0], *records[0].ancestors()][: _LEVELS + 1]
    before = [
        each for node in line if node.parent for each in node.parent.elements if each.index < node.index
    ]
    found = [node for each in before[-_COMPARED:] for node in search(each, False)]
    # Whatever its name, so is one that stands right above them, and has a heading beside their date or price.
    start = stats.tallies[records[0].index].start
    for node in before if needed & (DATE | PRICE) and not found else ():
        tally = stats.tallies[node.index]
        if tally.holds & HEADING and start - tally.start - tally.size < _LONGEST_HEADING:
            found += islice(search(node, True), 2)
    return list(sort_nodes(found)) if len(found) <= _MOST_FEATURED else []


def sponsored_mark(records: Sequence[Node]) -> tuple[tuple[str, str], ...]:
    """`Pattern.marks` for a list in which some records are paid for, and not all."""
    classes = (" ".join(record.classes) for record in records)
    texts = (
        [child for node in record.walk() for child in node.children if isinstance(child, str)]
        for record in records
    )
    marked = [
        bool(_SPONSORED_CLASS.search(names))
        or any(_SPONSORED_BADGE.fullmatch(text) for text in own if len(text.strip()) < _LONGEST_BADGE)
        for names, own in zip(classes, texts, strict=True)
    ]
    return (("sponsored", "local:sponsored(.)"),) if any(marked) and not all(marked) else ()
