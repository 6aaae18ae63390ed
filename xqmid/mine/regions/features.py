"""The figures by which candidate regions are ranked."""

from collections import Counter
from itertools import pairwise, permutations
from math import log1p, sqrt
from operator import eq
from statistics import median

from xqmid.mine.mirror import runs
from xqmid.mine.regions import kwak_bae, nesting
from xqmid.mine.regions import subtree_stats as marks
from xqmid.mine.regions.candidates import LONG_RECORD, Candidate
from xqmid.mine.regions.context import IN_MAIN, IN_MARGIN, OFF_CENTRE, ROLES, roles
from xqmid.mine.regions.subtree_stats import SubtreeStats, common, likeness, link_shape
from xqmid.mine.sampling import spread
from xqmid.page import Node
from xqmid.values.shapes import has_digit

_HOLDINGS = {
    "image": marks.IMAGE,
    "heading": marks.HEADING,
    "date": marks.DATE,
    "price": marks.PRICE,
    "digit": marks.DIGIT,
    "link": marks.LINK,
    "control": marks.CONTROL,
}
# Only a table with heads can be likelier than this to hold data.
_HEADED_TABLE = 0.5
_RELATIVE = ("size", "weight", "richness", "headlines", "support", "count", "markup")
_FAR = 10.0
_MOST_RIVALS = 16
_COMPARISONS = [
    (f"{name}_over_{relation}", name, relation)
    for relation in ("elsewhere", "finer", "coarser", "equal")
    for name in ("strength", "size", "likeness")
]
_RESPECTS = ("shape", "holdings", "parent", "path", "context", "link", "novelty", "class", "size")
_DIFFERENCES = [
    f"{side}_{name}"
    for side in ("more", "fewer")
    for name in ("share", *(f"{how}_{respect}" for how in ("like", "unlike") for respect in _RESPECTS))
]
# So many records stand for all in what is measured of each.
_MOST_MEASURED = 40


def describe(candidates: list[Candidate], stats: SubtreeStats) -> list[dict[str, float]]:
    """The features of each candidate: its own, then how it stands among the others."""
    context = _Context(stats)
    rows = [_own(each) | context.place(each) for each in candidates]
    factors = [(row["depth"], row["count"], row["height"]) for row in rows]
    tops = {name: max([row[name] for row in rows], default=0) or 1 for name in _RELATIVE}
    for row, score in zip(rows, kwak_bae.scores(factors), strict=True):
        row["paper"] = score
        for name, top in tops.items():
            row[f"relative_{name}"] = row[name] / top
    _rivals(candidates, rows)
    _sections(candidates, rows)
    _overlaps(candidates, rows, stats)
    return rows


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
        "least_likeness": min([likeness(tally.shape, shape) for tally in sample]),
        "last_likeness": likeness(candidate.tallies[-1].shape, shape),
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
        "paragraphs": tag == "p",
        "list_items": tag == "li",
        "bare_links": sum([tally.linked for tally in sample]) > 0.9 * total and pieces < 1.5 * taken,
        "mixed_roles": len({roles(node) for node in candidate.nodes[:8]}) > 1 and count < 6,
        "rows": tag == "tr",
        "articles": tag == "article",
        "opens_with_heading": tag in marks.HEADINGS or tag == "dt",
        "parents": len({node.parent for node in candidate.nodes}) / count,
    }
    holds = [tally.holds for tally in sample]
    for name, bit in _HOLDINGS.items():
        row[name] = sum([bit & each for each in holds]) / bit / taken
    row["dated_or_priced"] = max(row["date"], row["price"])
    links = [tally.link for tally in sample if tally.link[:1] not in ("", "#")]
    row["distinct_links"] = len(set(links)) / taken
    row["like_links"] = max(Counter(map(link_shape, links)).values(), default=0) / taken
    row["numbered_links"] = sum([bool(has_digit(link[-24:])) for link in links]) / taken
    row["link_length"] = sum([len(link.rstrip("/").rpartition("/")[2][:60]) for link in links]) / taken
    row["distinct_openings"] = len({tally.opening for tally in sample}) / taken
    row["first_likeness"] = likeness(candidate.tallies[0].shape, shape)
    tags = common([tally.tags for tally in sample])
    row["tag_likeness"] = sum([likeness(tally.tags, tags) for tally in sample]) / taken
    lines = [(tally.shape, tally.pieces) for tally in candidate.tallies[:12]]
    steps = [sum(map(eq, lines, lines[step:])) / max(1, len(lines) - step) for step in (1, 2, 3)]
    row["alternation"] = max(steps) - steps[0]
    row["opens_with_date"] = sum([bool(nesting.is_date(tally.opening)) for tally in sample[:5]]) / min(
        5, taken
    )
    row["repeats"] = 1 - len(candidate.content) / count
    row["round_count"] = count % 5 == 0 or count % 12 == 0
    row["identified"] = any(
        has_digit(value) for name, value in candidate.nodes[-1].attrs.items() if name.endswith("id")
    )
    return row


class _Context:
    """Where on the page a candidate lies."""

    def __init__(self, stats: SubtreeStats) -> None:
        self._stats = stats
        self._tables: dict[Node, float] = {}

    def place(self, candidate: Candidate) -> dict[str, float]:
        stats, container = self._stats, candidate.container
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
            "strays": _strays(candidate, stats),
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
        contexts = Counter([stats.context(node.parent or node) & OFF_CENTRE for node in nodes])
        row["mixed_contexts"] = 1 - max(contexts.values()) / len(nodes)
        row["mixed_paths"] = 1 - max(Counter([stats.paths[node.index] for node in nodes]).values()) / len(
            nodes
        )
        row["mixed_classes"] = 1 - max(Counter(map(runs.kind, nodes)).values()) / len(nodes)
        gap, at = max(
            [(b.start - a.start - a.size, a.start + a.size) for a, b in pairwise(candidate.tallies)],
            default=(0, 0),
        )
        row["widest_gap"] = max(0, gap) / candidate.size
        row["pager_within"] = (pager := stats.to_pager(at)) is not None and pager < gap
        row["data_table"] = self._data_table(lead) if lead.tag == "tr" and not candidate.runs_on else 0
        row["data_cells"] = lead.tag == "td" and self._data_table(lead) > _HEADED_TABLE
        return row

    def _data_table(self, row: Node) -> float:
        """How likely the row's table is to hold data, and not to lay the page out."""
        from xqmid.mine.tables import table_of

        node = next((each for each in row.ancestors() if each.tag == "table"), None)
        if node and node not in self._tables:
            table = table_of(node)
            self._tables[node] = table.probability * (1 if table.head_rows else 0.5)
        return self._tables[node] if node else 0


def _strays(candidate: Candidate, stats: SubtreeStats) -> float:
    """How many of the records, up to a few, stand or are named apart from a large majority."""
    nodes = candidate.nodes
    places = Counter((stats.paths[node.index], node.parent and node.parent.classes[:1]) for node in nodes)
    strays = len(nodes) - max(places.values())
    return min(strays, 3) if 4 * strays < len(nodes) else 0


def _left_out(candidate: Candidate, stats: SubtreeStats) -> float:
    """Of the linked siblings that have the records' tag and first class, the share that is left out."""
    first = candidate.nodes[0]
    if candidate.separator or not first.parent:
        return 0
    kind, tallies = runs.kind(first), stats.tallies
    alike = [
        node for node in first.parent.elements[:100] if runs.kind(node) == kind and tallies[node.index].linked
    ]
    return len(set(alike).difference(candidate.nodes)) / (len(alike) or 1)


def _overlaps(candidates: list[Candidate], rows: list[dict[str, float]], stats: SubtreeStats) -> None:
    """Adds what the records are like that a candidate has `more` or `fewer` of than its nearest rival."""
    members = [
        dict(zip([(t.start, t.size) for t in each.tallies], each.nodes, strict=False)) for each in candidates
    ]
    for row in rows:
        row |= dict.fromkeys(_DIFFERENCES, 0)
    nearest: dict[tuple[int, str], float] = {}
    for (small, few), (large, many) in permutations(enumerate(members), 2):
        if 1 < len(few) < len(many) and len(shared := few.keys() & many.keys()) >= 0.9 * len(few):
            share = len(few) / len(many)
            sides = [
                (at, side)
                for at, side in ((small, "fewer"), (large, "more"))
                if share > nearest.get((at, side), 0)
            ]
            if sides:
                extras = [node for key, node in many.items() if key not in shared]
                difference = _difference(candidates[small], spread(extras, 8), stats) | {"share": 1 - share}
                for at, side in sides:
                    nearest[at, side] = share
                    rows[at] |= {f"{side}_{name}": value for name, value in difference.items()}


def _difference(core: Candidate, extras: list[Node], stats: SubtreeStats) -> dict[str, float]:
    """The shares of some further nodes that are like the core's records, and unlike them, in each respect."""
    lead = core.nodes[len(core.nodes) // 2]
    usual, context = stats.tallies[lead.index], stats.context(lead.parent or lead)
    holds, parents = common([tally.holds for tally in core.sample]), {node.parent for node in core.nodes}
    alike = [0.0] * len(_RESPECTS)
    for node in extras:
        tally = stats.tallies[node.index]
        respects = (
            likeness(tally.shape, core.shape),
            likeness(tally.holds, holds),
            node.parent in parents,
            stats.paths[node.index] == stats.paths[lead.index],
            not stats.context(node.parent or node) & OFF_CENTRE & ~context,
            link_shape(tally.link) == link_shape(usual.link),
            tally.digest not in core.content,
            runs.kind(node) == runs.kind(lead),
            min(tally.size, usual.size) / max(tally.size, usual.size, 1),
        )
        alike = [total + each / len(extras) for total, each in zip(alike, respects, strict=True)]
    found = {f"like_{name}": share for name, share in zip(_RESPECTS, alike, strict=True)}
    return found | {f"unlike_{name}": max(0, 1 - share) for name, share in zip(_RESPECTS, alike, strict=True)}


def _sections(candidates: list[Candidate], rows: list[dict[str, float]]) -> None:
    """Adds whether a candidate's records are sections of a longer list, and whether it is such a list."""
    row_of = {id(candidate): row for candidate, row in zip(candidates, rows, strict=True)}
    for row in rows:
        row["is_sections"] = row["in_sections"] = row["only_sections"] = 0
    for outer, inner, is_sure in nesting.sectioned(candidates):
        around, within, share = row_of[id(outer)], row_of[id(inner)], inner.size / outer.size
        around["is_sections"] = max(around["is_sections"], share)
        within["in_sections"] = max(within["in_sections"], share)
        around["only_sections"] = max(around["only_sections"], is_sure)


def _rivals(candidates: list[Candidate], rows: list[dict[str, float]]) -> None:
    """Adds how each candidate compares with the strongest that is finer, coarser, its equal, or elsewhere."""
    spans = [(*each.span, len(each.tallies), row) for each, row in zip(candidates, rows, strict=True)]
    for row in rows:
        row["strength"] = (row["weight"] + 1) * (0.25 if row["off_centre"] else 1)
    strongest = sorted(spans, key=lambda span: -span[3]["strength"])[:_MOST_RIVALS]
    for start, end, count, row in spans:
        rivals: dict[str, dict[str, float]] = {}
        for other_start, other_end, other_count, other in reversed(strongest):
            if other is row:
                continue
            if (
                other_end <= start
                or end <= other_start
                or 2 * (min(end, other_end) - max(start, other_start))
                < min(end - start, other_end - other_start)
            ):
                rivals["elsewhere"] = other
            elif other_count > 1.3 * count:
                rivals["finer"] = other
            else:
                rivals["coarser" if count > 1.3 * other_count else "equal"] = other
        for feature, name, relation in _COMPARISONS:
            rival = rivals.get(relation)
            row[feature] = row[name] / (row[name] + rival[name] + 1e-9) if rival else 1
        row["strength_over_all"] = row["strength"] / strongest[0][3]["strength"]
