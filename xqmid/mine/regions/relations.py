"""The figures that set a candidate region against those that overlap it.

One candidate may have `more` or `fewer` of the same records than another. Or its records may be `coarser`
and hold the `finer` ones of another, as days hold events and as cards hold their lines.
"""

from bisect import bisect_right
from collections import Counter
from itertools import permutations

from xqmid.mine.mirror import runs
from xqmid.mine.regions.candidates import Candidate
from xqmid.mine.regions.context import OFF_CENTRE
from xqmid.mine.regions.subtree_stats import (
    HEAD_CELL,
    HEADING,
    SubtreeStats,
    compare_shapes,
    find_common_bits,
    link_shape,
)
from xqmid.mine.sampling import spread
from xqmid.page import Node

Row = dict[str, float]

_RESPECTS = ("shape", "holdings", "parent", "path", "context", "link", "novelty", "class", "size")
_DIFFERENCES = ("share", *(f"{how}_{respect}" for how in ("like", "unlike") for respect in _RESPECTS))
#: The features of the inner candidate and of the outer that tell sections from records.
_OF_INNER = ("likeness", "link", "pieces", "image", "dated_or_priced", "labels", "distinct", "is_p")
_OF_OUTER = ("opens_with_date", "count")
_NESTING = ("share", "ratio", "uneven", "own_pieces", "own_links", "heading", "heads", *_OF_INNER, *_OF_OUTER)
_UNRELATED = {
    f"{side}_{name}": 0.0
    for sides, names in ((("more", "fewer"), _DIFFERENCES), (("coarser", "finer"), _NESTING))
    for side in sides
    for name in names
}


def add_relations(candidates: list[Candidate], rows: list[Row], stats: SubtreeStats) -> None:
    """Adds to each candidate's row how it differs from its closest relative of each kind."""
    members = [
        dict(zip([(tally.start, tally.size) for tally in each.tallies], each.nodes, strict=False))
        for each in candidates
    ]
    closest: dict[tuple[int, str], tuple[float, int, int]] = {}
    for small, large in permutations(range(len(candidates)), 2):
        few, many = candidates[small], candidates[large]
        if (
            len(few.tallies) >= len(many.tallies)
            or few.span[0] >= many.span[1]
            or many.span[0] >= few.span[1]
        ):
            continue
        if len(members[small].keys() & members[large].keys()) >= 0.9 * len(few.tallies):
            sides, closeness = ("fewer", "more"), len(few.tallies) / len(many.tallies)
        else:
            sides, closeness = ("coarser", "finer"), min(few.size, many.size) / max(few.size, many.size)
            closeness *= many.likeness * rows[large]["pieces"] ** 0.2
        for key in zip((small, large), sides, strict=True):
            closest[key] = max(closest.get(key, (0, 0, 0)), (closeness, small, large))
    for row in rows:
        row |= _UNRELATED
    known: dict[tuple[int, int], Row] = {}
    for (at, side), (_, small, large) in closest.items():
        if (small, large) not in known:
            few, many = candidates[small], candidates[large]
            if side in ("more", "fewer"):
                extras = [node for key, node in members[large].items() if key not in members[small]]
                figures = _difference(few, spread(extras, 8), stats)
                figures["share"] = 1 - len(few.tallies) / len(many.tallies)
            else:
                figures = _nesting(few, many) | {name: rows[large][name] for name in _OF_INNER}
                figures |= {name: rows[small][name] for name in _OF_OUTER}
            known[small, large] = figures
        rows[at] |= {f"{side}_{name}": value for name, value in known[small, large].items()}


def _nesting(outer: Candidate, inner: Candidate) -> Row:
    """How the inner records fill the outer ones, and what those have of their own."""
    starts, count = [tally.start for tally in outer.tallies], len(outer.tallies)
    held = Counter([bisect_right(starts, tally.start) for tally in inner.tallies])
    pieces = sum([each.pieces for each in outer.tallies]) - sum([each.pieces for each in inner.tallies])
    linked = sum([each.linked for each in outer.tallies]) - sum([each.linked for each in inner.tallies])
    added = outer.sample[0].holds & ~inner.sample[0].holds
    return {
        "share": min(outer.size, inner.size) / max(outer.size, inner.size),
        "ratio": len(inner.tallies) / count,
        "uneven": 1 - max(Counter(held.values()).values()) / len(held),
        "own_pieces": max(0, pieces) / count,
        "own_links": max(0, linked) / count,
        "heading": bool(added & HEADING),
        "heads": bool(added & HEAD_CELL),
    }


def _difference(core: Candidate, extras: list[Node], stats: SubtreeStats) -> Row:
    """The shares of some further nodes that are like the core's records, and unlike them, in each respect."""
    lead = core.nodes[len(core.nodes) // 2]
    usual, context = stats.tallies[lead.index], stats.context(lead.parent or lead)
    holds, parents = (
        find_common_bits([tally.holds for tally in core.sample]),
        {node.parent for node in core.nodes},
    )
    alike = [0.0] * len(_RESPECTS)
    for node in extras:
        tally = stats.tallies[node.index]
        respects = (
            compare_shapes(tally.shape, core.shape),
            compare_shapes(tally.holds, holds),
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
