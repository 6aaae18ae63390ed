"""The figures by which candidate regions are ranked."""

import re
from collections.abc import Hashable, Sequence
from itertools import pairwise
from math import log1p, sqrt
from operator import eq
from statistics import median

from xqmid.mine.mirror import runs
from xqmid.mine.regions import kwak_bae
from xqmid.mine.regions import subtree_stats as marks
from xqmid.mine.regions.candidates import LONG_RECORD, Candidate
from xqmid.mine.regions.context import IN_MAIN, IN_MARGIN, OFF_CENTRE, ROLES, roles, roles_of_name
from xqmid.mine.regions.relations import add_relations
from xqmid.mine.regions.subtree_stats import SubtreeStats, compare_shapes, find_common_bits, link_shape
from xqmid.mine.sampling import spread
from xqmid.page import Node
from xqmid.values.shapes import DAY, MONTH, has_digit

_HOLDINGS = {
    "image": marks.IMAGE,
    "heading": marks.HEADING,
    "date": marks.DATE,
    "price": marks.PRICE,
    "digit": marks.DIGIT,
    "link": marks.LINK,
    "control": marks.CONTROL,
}
_RELATIVE = ("size", "weight", "richness", "headlines", "support", "count", "markup")
_FAR = 10.0
# So many records stand for all in what is measured of each.
_MOST_MEASURED = 40
# So many nodes and characters before a list may introduce it.
_LEAD_IN, _LEAD_IN_TEXT = 40, 300
_NUMBER = re.compile(r"\d+")
_TAGS = ("p", "li", "tr", "td", "a", "article", "section")
_DATE = re.compile(rf"{DAY}|^{MONTH} \d{{4}}$|^(?:[^\W\d]+day,? )?(?:{MONTH} \d\d?|\d\d? {MONTH})$")


def describe(candidates: list[Candidate], stats: SubtreeStats) -> list[dict[str, float]]:
    """The features of each candidate: its own, then how it stands among the others."""
    rows = [_own(each) | _place(each, stats) | _lead_in(each, stats) for each in candidates]
    factors = [(row["depth"], row["count"], row["height"]) for row in rows]
    tops = {name: max([row[name] for row in rows], default=0) or 1 for name in _RELATIVE}
    for row, score in zip(rows, kwak_bae.scores(factors), strict=True):
        row["paper"] = score
        for name, top in tops.items():
            row[f"relative_{name}"] = row[name] / top
    _add_tables(candidates, rows)
    add_relations(candidates, rows, stats)
    return rows


def _add_tables(candidates: list[Candidate], rows: list[dict[str, float]]) -> None:
    """Adds whether the records are the rows of what the table model takes for data, or lie within those."""
    leads = [each.nodes[len(each.nodes) // 2] for each in candidates]
    tables = [next((node for node in lead.ancestors() if node.tag == "table"), None) for lead in leads]
    data = {table for lead, table in zip(leads, tables, strict=True) if table and lead.tag == "tr"}
    if data:
        from xqmid.mine.tables import judge_table

        data = {table for table in data if judge_table(table).meaningful}
    for row, lead, table in zip(rows, leads, tables, strict=True):
        row["data_rows"] = table in data and lead.tag == "tr"
        row["data_cells"] = table in data and lead.tag != "tr"


def _own(candidate: Candidate) -> dict[str, float]:
    sample, count, shape = candidate.sample, len(candidate.tallies), candidate.shape
    taken = len(sample)
    sizes = sorted([tally.size for tally in sample])
    middle, total = sizes[(taken - 1) // 2], sum(sizes)
    pieces = sum([tally.pieces for tally in sample])
    longest_link = median([tally.longest_link for tally in sample])
    distinct = len({tally.digest for tally in sample}) / taken
    alike = candidate.likeness
    fields = shape.bit_count()
    sure = distinct * alike * (count - 1)
    tag = "" if candidate.separator else candidate.nodes[0].tag
    row = {
        "count": count,
        "size": candidate.size,
        "middle_size": middle,
        "evenness": middle * taken / total,
        "smallest": sizes[0] / middle,
        "largest_share": sizes[-1] / total,
        "link_share": sum([tally.linked for tally in sample]) / total,
        "longest_link": longest_link,
        "pieces": median([tally.pieces for tally in sample]),
        "piece_size": total / pieces,
        "pieces_per_field": pieces / taken / (fields + 1),
        "fields": fields,
        "likeness": alike,
        "least_likeness": min([compare_shapes(tally.shape, shape) for tally in sample]),
        "last_likeness": compare_shapes(candidate.tallies[-1].shape, shape),
        "distinct": distinct,
        "support": candidate.support,
        "weight": sure * min(middle, LONG_RECORD) * sqrt(min(fields, 12) + 1),
        "richness": sure * fields,
        "headlines": sure * min(longest_link, 80),
        "markup": sure * median([tally.nodes for tally in sample]),
        "height": log1p(max([tally.nodes for tally in sample])),
        "runs_on": candidate.runs_on,
        "separated": bool(candidate.separator),
        "record_tag": tag in kwak_bae.RECORD_TAGS,
        "field_tag": tag in kwak_bae.FIELD_TAGS,
        "region_tag": candidate.container.tag in kwak_bae.REGION_TAGS,
        "bare_links": sum([tally.linked for tally in sample]) > 0.9 * total and pieces < 1.5 * taken,
        "opens_with_heading": tag in marks.HEADINGS or tag == "dt",
        "parents": len({node.parent for node in candidate.nodes}) / count,
    }
    row |= {f"is_{each}": tag == each for each in _TAGS}
    holds = [tally.holds for tally in sample]
    for name, bit in _HOLDINGS.items():
        row[name] = sum([bit & each for each in holds]) / bit / taken
    row["dated_or_priced"] = max(row["date"], row["price"])
    links = [tally.link for tally in sample if tally.link[:1] not in ("", "#")]
    row["distinct_links"] = len(set(links)) / taken
    row["like_links"] = _agreement(list(map(link_shape, links))) * len(links) / taken
    row["numbered_links"] = sum([bool(has_digit(link[-24:])) for link in links]) / taken
    row["link_length"] = sum([len(link.rstrip("/").rpartition("/")[2][:60]) for link in links]) / taken
    row["distinct_openings"] = len({tally.opening for tally in sample}) / taken
    row["first_likeness"] = compare_shapes(candidate.tallies[0].shape, shape)
    tags = find_common_bits([tally.tags for tally in sample])
    row["tag_likeness"] = sum([compare_shapes(tally.tags, tags) for tally in sample]) / taken
    lines = [(tally.shape, tally.pieces) for tally in candidate.tallies[:12]]
    steps = [sum(map(eq, lines, lines[step:])) / max(1, len(lines) - step) for step in (1, 2, 3)]
    row["alternation"] = max(steps) - steps[0]
    row["opens_with_date"] = sum([_is_date(tally.opening) for tally in sample[:5]]) / min(5, taken)
    row["labels"] = 1 - len({tally.opening for tally in candidate.tallies}) / count
    addresses = [tally.link for tally in candidate.tallies if tally.link]
    row["repeated_links"] = (len(addresses) - len(set(addresses))) / count
    row["repeats"] = 1 - len(candidate.content) / count
    row["round_count"] = count % 5 == 0 or count % 12 == 0
    row["identified"] = any(
        has_digit(value) for name, value in candidate.nodes[-1].attrs.items() if name.endswith("id")
    )
    return row


def _is_date(text: str) -> bool:
    """Whether a text is no more than a day or a month, as a heading over its entries is."""
    return len(text) <= 32 and bool(has_digit(text) and _DATE.search(text))


def _agreement(values: Sequence[Hashable]) -> float:
    """The share of the values that are the commonest one."""
    return max(map(values.count, set(values))) / len(values) if values else 0


def _place(candidate: Candidate, stats: SubtreeStats) -> dict[str, float]:
    """Where on the page a candidate lies."""
    container = candidate.container
    page, (start, end) = stats.size, candidate.span
    pager = stats.to_pager(end)
    headline = min([start - at for at in stats.headlines if at <= start], default=None)
    lead = candidate.nodes[len(candidate.nodes) // 2]
    own = roles(lead)
    near = own | roles(lead.parent or lead) | roles(container) | roles(container.parent or container)
    around = stats.context(lead.parent or lead)
    row = {
        "page_share": candidate.size / page,
        "container_share": candidate.size / stats.tallies[container.index].size,
        "density": candidate.size / max(1, end - start),
        "start": start / page,
        "end": end / page,
        "depth": stats.depths[container.index],
        "to_pager": _FAR if pager is None else min(_FAR, log1p(pager)),
        "from_headline": _FAR if headline is None else min(_FAR, log1p(headline)),
        "left_out": _left_out(candidate, stats),
        "holds_headline": sum([start < at <= end for at in stats.headlines]) == 1,
    }
    for bit, role in enumerate(ROLES):
        row[f"near_{role}"] = near >> bit & 1
        row[f"within_{role}"] = around >> bit & 1
    row["named_record"] = own >> ROLES.index("record") & 1
    row["off_centre"] = bool(around & OFF_CENTRE)
    row["in_main"] = bool(around & IN_MAIN)
    row["in_margin"] = bool(around & IN_MARGIN)
    row["outside_main"] = stats.has_main and not around & IN_MAIN
    nodes = spread(candidate.nodes, _MOST_MEASURED)
    row["mixed_contexts"] = 1 - _agreement(
        [stats.context(node.parent or node) & OFF_CENTRE for node in nodes]
    )
    row["mixed_paths"] = 1 - _agreement([stats.paths[node.index] for node in nodes])
    row["mixed_classes"] = 1 - _agreement(list(map(runs.kind, nodes)))
    gap, at = max(
        [(b.start - a.start - a.size, a.start + a.size) for a, b in pairwise(candidate.tallies)],
        default=(0, 0),
    )
    row["widest_gap"] = max(0, gap) / candidate.size
    row["pager_within"] = (pager := stats.to_pager(at)) is not None and pager < gap
    box = container.parent if container.tag == "tbody" and container.parent else container
    row["under_heads"] = lead.tag in ("tr", "td") and bool(stats.tallies[box.index].holds & marks.HEAD_CELL)
    row["mixed_cells"] = lead.tag == "tr" and 1 - _agreement([len(node.elements) for node in nodes])
    return row


def _lead_in(candidate: Candidate, stats: SubtreeStats) -> dict[str, float]:
    """What stands just before the records: their heading, controls to sort or filter, and their number."""
    first, start = candidate.nodes[0], candidate.span[0]
    named = said = 0
    heading: Node | None = None
    numbers: list[str] = []
    for node in reversed(stats.nodes[max(0, first.index - _LEAD_IN) : first.index]):
        tally = stats.tallies[node.index]
        if node.end > first.index or not tally.size:
            continue
        if tally.start + tally.size + _LEAD_IN_TEXT < start:
            break
        if heading is None and node.tag in marks.HEADINGS:
            heading, said = node, roles_of_name(tally.opening[:60])
        if tally.pieces == 1:
            numbers += _NUMBER.findall(tally.opening[:60]) if tally.holds & marks.DIGIT else ()
        else:
            named |= roles(node)
    row: dict[str, float] = {
        f"under_{tag}": bool(heading and heading.tag == tag) for tag in ("h1", "h2", "h3")
    }
    row |= {f"said_{role}": said >> ROLES.index(role) & 1 for role in ("extra", "main", "record", "talk")}
    row |= {f"after_{role}": named >> ROLES.index(role) & 1 for role in ("control", "record", "menu")}
    row["is_counted"] = len(candidate.tallies) > 3 and str(len(candidate.tallies)) in numbers
    return row


def _left_out(candidate: Candidate, stats: SubtreeStats) -> float:
    """Of the siblings with text that have the records' tag and first class, the share that is left out."""
    first = candidate.nodes[0]
    if candidate.separator or not first.parent:
        return 0
    kind, tallies = runs.kind(first), stats.tallies
    alike = [
        node for node in first.parent.elements[:100] if runs.kind(node) == kind and tallies[node.index].size
    ]
    return len(set(alike).difference(candidate.nodes)) / (len(alike) or 1)
