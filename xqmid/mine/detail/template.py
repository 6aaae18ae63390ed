"""From pages of one template to all the fields that they may have, and from those to a pattern."""

from collections.abc import Iterator, Sequence
from statistics import median

from xqmid.mine.detail import structured_data
from xqmid.mine.detail.field_candidate import Candidate, PageEvidence, are_alternatives, either
from xqmid.mine.detail.headlines import CLEAR_HEADLINE
from xqmid.mine.detail.labelled_fields import Labels
from xqmid.mine.detail.line_parts import with_cuts
from xqmid.mine.detail.page_paths import Paths
from xqmid.mine.detail.page_text import Layout, fold, is_wordy
from xqmid.mine.detail.placed_fields import Places
from xqmid.mine.detail.standing import Standing
from xqmid.page import Page
from xqmid.pattern import Field, Pattern
from xqmid.xquery import literal

#: No record has more fields than this.
MOST_FIELDS = 500
#: How many fields show that a page is still of the template. Two of them must be there.
_LANDMARKS = 4


class Template:
    """What some pages of one site have in common. Each page is one record."""

    def __init__(self, pages: Sequence[Page]) -> None:
        self._pages = pages
        #: The JSON-LD type that the pages give their records, if any.
        self.described = structured_data.described_type(pages)
        self.layouts = layouts = [Layout(page) for page in pages]
        candidates = [
            each
            for found in self._candidates(layouts)
            if any(is_wordy(text) for values in found.values for text in values)
            for each in with_cuts(found)
            if each.pages > 1 or (each.pages and (each.labelled or each.itemprop or len(pages) <= 2))
        ]
        standing = Standing(layouts, candidates) if candidates else None
        #: Every field that the pages may have, many of them overlapping. Each has `PageEvidence`.
        self.candidates: list[Field] = standing.fields() if standing else []
        #: Whether the headline is beyond doubt.
        self.titled = standing is not None and standing.top >= CLEAR_HEADLINE

    def _candidates(self, layouts: Sequence[Layout]) -> Iterator[Candidate]:
        paths = Paths(layouts)
        yield from Labels(layouts, paths).candidates()
        yield from Places(layouts, paths).candidates()
        yield from structured_data.json_candidates(self._pages, self.described)
        yield from structured_data.meta_candidates(self._pages)

    def pattern(self, candidates: Sequence[Field]) -> Pattern:
        """The pattern of those that have a name, and of the wanted ones that add something to them."""
        kept = [field for field in candidates if field.name]
        said = {_gist(field) for field in kept}
        for field in sorted((each for each in candidates if not each.name), key=_precedence):
            seen = evidence(field)
            if not seen.wanted or (_gist(field) in said and not field.label):
                continue
            if not field.label and _is_covered(field, kept):
                continue
            if field.read == "image" and any(each.read == "image" for each in kept):
                continue
            if not any(seen.overlaps(each.evidence) or _restates(field, each) for each in kept):
                twins = (n for n, each in enumerate(kept) if _are_twins(each, field))
                if (twin := next(twins, None)) is None:
                    kept.append(field)
                else:
                    kept[twin] = either(kept[twin], field)
                said.add(_gist(field))
            if len(kept) > MOST_FIELDS:
                break
        kept.sort(key=_place)
        stated = any(map(_is_stated, kept))
        container = _container(kept, self.described if stated else "")
        variables = structured_data.variables(self.described) if stated else ()
        return Pattern(container, tuple(kept), container, kind="detail", variables=variables)


def evidence(field: Field) -> PageEvidence:
    """The evidence of one of a template's candidates."""
    assert isinstance(field.evidence, PageEvidence)
    return field.evidence


def _are_twins(one: Field, other: Field) -> bool:
    """Whether two layouts of a site have one fact under the same label."""
    return fold(one.label) == fold(other.label) != "" and are_alternatives(one, other)


def _is_covered(field: Field, others: Sequence[Field]) -> bool:
    """Whether on most pages it reads what one of the others does, be it a different one each time."""
    covered = [
        any(start <= spans[0][0] < end for other in others for start, end in evidence(other).spans[page])
        for page, spans in enumerate(evidence(field).spans)
        if spans and field.read == "text" and not evidence(field).piece
    ]
    return 2 * sum(covered) > len(covered)


def _restates(field: Field, shown: Field) -> bool:
    """Whether it is a fact that the pages give twice, or state for machines in another spelling."""
    if fold(field.label) == fold(shown.label) != "" and _gist(field) == _gist(shown):
        return True
    ours, theirs = evidence(field), evidence(shown)
    return ours.itemprop == theirs.itemprop != "" and any(theirs.spans) and not any(ours.spans)


def _gist(field: Field) -> tuple[str, ...]:
    return tuple(fold("".join(values)) for values in field.evidence.values)


def _precedence(field: Field) -> tuple[object, ...]:
    seen = evidence(field)
    return not seen.headline, not field.label, not seen.itemprop, not field.repeated, -seen.prominence


def _place(field: Field) -> tuple[bool, float]:
    starts = [spans[0][0] for spans in evidence(field).spans if spans]
    return not starts, median(starts or [0])


def _container(fields: Sequence[Field], described: str) -> str:
    """The root element, as long as the steadiest fields of the template still show."""

    def steadiness(field: Field) -> tuple[int, bool, float]:
        seen = evidence(field)
        return (
            sum(map(bool, seen.values)),
            bool(field.label or seen.itemprop or seen.headline),
            seen.prominence,
        )

    readable = [field for field in fields if field.read == "text" and not _is_stated(field)]
    ranked = sorted(readable, key=steadiness, reverse=True)
    chosen = [each for each in ranked[:_LANDMARKS] if steadiness(each)[0] == steadiness(ranked[0])[0]]
    needed = min(len(chosen), 2)
    # The pages of a second layout need landmarks of their own.
    for page in range(len(fields[0].evidence.values) if fields else 0):
        shown = [each for each in ranked if each.evidence.values[page]]
        if shown and sum(each in chosen for each in shown) < needed:
            chosen += [each for each in shown[:_LANDMARKS] if each not in chosen]
            needed = min(needed, len(shown))
    marks = [f"{each.select}[local:text(.)]" for each in chosen]
    if described:
        # The script counts even where it is not JSON, which must not fail the page.
        marks.append(f'.//h:script[contains(@type, "ld+json")][contains(., {literal(described)})]')
        needed = min(needed + 1, 2)
    tests = ",\n".join(f"  head({mark})" for mark in marks)
    return f"h:html[count((\n{tests}\n)) >= {needed}]"


def _is_stated(field: Field) -> bool:
    return f"${structured_data.VARIABLE}" in field.select
