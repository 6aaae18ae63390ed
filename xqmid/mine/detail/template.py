"""From pages of one template to all the fields that they may have, and from those to a pattern."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import median

from xqmid.mine.detail import structured_data
from xqmid.mine.detail.amounts import has_words, read_numbers, value_key
from xqmid.mine.detail.field_candidate import (
    FieldCandidate,
    PageEvidence,
    are_alternatives,
    find_itemprop,
    list_surrounding,
    merge_alternatives,
)
from xqmid.mine.detail.field_model import ANY, judge
from xqmid.mine.detail.labelled_fields import Labels
from xqmid.mine.detail.line_parts import with_cuts
from xqmid.mine.detail.page_context import PageContext, build_contexts
from xqmid.mine.detail.page_paths import Paths
from xqmid.mine.detail.page_text import Leaf, PageText, find_block, fold, has_control, link_around, marks
from xqmid.mine.detail.placed_fields import Places
from xqmid.mine.detail.role_features import COMMON_ROLES
from xqmid.mine.labels import may_label
from xqmid.page import Page, visible_text
from xqmid.pattern import Field, Pattern
from xqmid.roles.assignment import assign
from xqmid.roles.vocabulary import CLUTTER, match_names, roles
from xqmid.values.shapes import TIME, classify, has_content, has_digit
from xqmid.xquery import literal

#: No record has more fields than this.
MOST_FIELDS = 500
LONGEST_SELECTOR = 200
#: The probability that a role needs, by cross-validation: one of which a page has many rival values, another
#: common one, and one that has few examples.
_LEAST_RIVALLED, _LEAST_ROLE, _LEAST_RARE = 0.16, 0.35, 0.5
#: The probability of being a field that a candidate with no role needs: under a label, if it varies
#: from page to page, and otherwise.
_LEAST_FACT, _LEAST_VARYING, _LEAST_FIELD = 0.04, 0.3, 0.6
#: A field that is this sure of a role stands in on the pages that lack the likeliest.
_SURE = 0.7
_SINGLE = ("title", "price", "old-price", "sku")
_PROSE_ROLES = ("description", "text", "features")
#: The footer of an article has no more texts than this.
_FOOTER_TEXTS = 20
#: How many fields show that a page is still of the template. Two of them must be there.
_LANDMARKS = 4


def role_threshold(role: str) -> float:
    """The probability that a field needs to get this role."""
    if role in ("title", "price", "sku"):
        return _LEAST_RIVALLED
    return _LEAST_ROLE if role in COMMON_ROLES else _LEAST_RARE


def propose(contexts: Sequence[PageContext], described: str) -> list[FieldCandidate]:
    """Every value that may be a field of the pages' records, whose JSON-LD type is `described`."""
    layouts = [context.layout for context in contexts]
    pages, paths = [layout.page for layout in layouts], Paths(layouts)
    proposed = (
        *Labels(layouts, paths).candidates(),
        *Places(contexts, paths).candidates(),
        *structured_data.json_candidates(pages, described),
        *structured_data.attribute_candidates(pages),
    )
    return [
        each
        for whole in proposed
        if len(whole.field.select) < LONGEST_SELECTOR
        and any(has_content(text) for values in whole.values for text in values)
        and not (_is_imprint(contexts, whole) or _is_control_label(whole))
        for each in with_cuts(whole)
        if each.pages > 1 or (each.pages and (each.labelled or each.itemprop or len(pages) <= 2))
    ]


def _is_safe(verdict: dict[str, float]) -> bool:
    """A position among varying siblings may read a neighbour, which only a title is safe from."""
    return verdict.get("title", 0) >= _LEAST_ROLE


def _read_caption(layout: PageText, leaf: Leaf, start: int) -> str:
    """The leaf, or its whole heading, if that may name the value which begins at `start`."""
    first, end = layout.spans[block := find_block(leaf)]
    is_heading = block.tag in ("h3", "h4", "h5", "h6", "dt", "th") and end <= start
    text = layout.text(block) if is_heading else leaf.text
    ends_line = not is_heading and end <= start and leaf.number - first == 1
    return text if may_label(text) and text[0] not in "(（" and not ends_line else ""


def _is_control_label(candidate: FieldCandidate) -> bool:
    """Whether the value is only the words that ask for an entry in a form."""
    hit = next(hits[0] for hits in candidate.hits if hits)
    labels = (each for each in (hit.node, *hit.node.elements) if each.tag == "label") if hit.node else ()
    return not has_digit(hit.text) and any(
        visible_text(each) == hit.text and has_control(each.element.itersiblings()) for each in labels
    )


def _is_imprint(contexts: Sequence[PageContext], candidate: FieldCandidate) -> bool:
    """Whether the value is the site's own: in the footer that ends its page, or a contact above its menu."""
    context, (hit, *_) = next(each for each in zip(contexts, candidate.hits, strict=True) if each[1])
    if hit.node and context.is_in_masthead(hit.span[0]) and classify(hit.text) in ("phone", "email"):
        return True
    layout = context.layout
    footers = (node for node in (hit.node, *hit.node.ancestors()) if node.tag == "footer") if hit.node else ()
    return any(node.parent is layout.body or layout.size(node) > _FOOTER_TEXTS for node in footers)


class Template:
    """What some pages of one site have in common. Each page is one record."""

    def __init__(self, pages: Sequence[Page]) -> None:
        self._described = structured_data.described_type(pages)
        self._contexts = build_contexts([PageText(page) for page in pages])
        proposed = propose(self._contexts, self._described)
        pairs = zip(proposed, judge(self._contexts, proposed), strict=True)
        fields = [
            self._build_field(each, verdict) for each, verdict in pairs if not each.loose or _is_safe(verdict)
        ]
        #: Every field that the pages may have, many of them overlapping. Each has `PageEvidence`.
        self.candidates = _assign_roles(_keep_times(fields))

    def _build_field(self, candidate: FieldCandidate, verdict: dict[str, float]) -> Field:
        context, hits = next((a, b) for a, b in zip(self._contexts, candidate.hits, strict=True) if b)
        wrappers = list_surrounding(context.layout, hits)
        is_own = candidate.sole and not context.is_in_masthead(hits[0].span[0])
        links = (link_around(each[0].node) for each in candidate.hits if each and each[0].node)
        seen = PageEvidence(
            values=candidate.values,
            itemprop=candidate.itemprop or find_itemprop(wrappers),
            classes=tuple(mark for node in wrappers for mark in marks(node)),
            tags=tuple(node.tag for node in wrappers),
            links=tuple(link.attrs["href"] for link in links if link),
            beside="" if candidate.field.label or candidate.field.cut else self._find_caption(candidate),
            soundness=verdict.pop(ANY),
            roles=verdict,
            spans=tuple(tuple(hit.span for hit in each if hit.node) for each in candidate.hits),
            piece=candidate.piece,
            labelled=candidate.labelled and (is_own or len(set(candidate.values)) > 1),
            spare=candidate.spare,
            positions=candidate.positions,
        )
        return replace(candidate.field, evidence=seen)

    def _find_caption(self, candidate: FieldCandidate) -> str:
        """The text that stands before the value on most pages, or after it in brackets, as "(Author)"."""
        texts: Counter[str] = Counter()
        for context, hits in zip(self._contexts, candidate.hits, strict=True):
            if hits and hits[0].node:
                leaves, (start, end) = context.layout.leaves, hits[0].span
                after = [
                    leaf.text
                    for leaf in leaves[end : end + 1]
                    if leaf.text[0] in "(（" and len(leaf.text) < 16
                ]
                before = [leaf for leaf in leaves[max(0, start - 3) : start] if has_content(leaf.text)]
                texts.update(
                    after
                    or filter(None, (_read_caption(context.layout, each, start) for each in before[-1:]))
                )
        return next((text for text, count in texts.most_common(1) if 2 * count > candidate.pages), "")

    def pattern(self, candidates: Sequence[Field]) -> Pattern:
        """The pattern of those that have a name or a role, and of the likely ones that add something."""
        kept = [field for field in candidates if field.name]
        said = {_gist(field) for field in kept}
        wanted = (field for field in candidates if not field.name and _is_wanted(field))
        for field in sorted(wanted, key=_precedence):
            is_repeat = _gist(field) in said and not (gather_evidence(field).labelled or field.role == "sku")
            if is_repeat or any(_clashes(field, each) for each in kept):
                continue
            twin = next((at for at, each in enumerate(kept) if _are_twins(each, field)), None)
            if twin is None:
                kept.append(field)
            else:
                kept[twin] = merge_alternatives(kept[twin], field)
            said.add(_gist(field))
            if len(kept) > MOST_FIELDS:
                break
        # A word that merely stands before a value, such as "by", names it worse than its role does.
        kept = [
            replace(each, label="") if each.role and not gather_evidence(each).labelled else each
            for each in kept
        ]
        kept = [_allow_for_sales(each) if each.role == "price" else _omit_missing_sku(each) for each in kept]
        kept.sort(key=_place)
        described = self._described if any(map(_is_stated, kept)) else ""
        container = _container(kept, described)
        variables = structured_data.variables(described) if described else ()
        return Pattern(container, tuple(kept), container, kind="detail", variables=variables)


def gather_evidence(field: Field) -> PageEvidence:
    """The evidence of one of a template's candidates."""
    assert isinstance(field.evidence, PageEvidence)
    return field.evidence


def _keep_times(fields: list[Field]) -> list[Field]:
    """The fields, less those that read a date without the time that stands with it."""
    dated = [each for each in fields if all(classify(text) == "date" for text in each.evidence.texts)]
    timed = [each for each in dated if all(re.search(TIME, text) for text in each.evidence.texts)]
    partial = {
        id(each)
        for each in dated
        if not re.search(TIME, each.evidence.texts[0])
        and any(gather_evidence(each).overlaps(other.evidence) for other in timed)
    }
    return [each for each in fields if id(each) not in partial]


def _choose_roles(fields: Sequence[Field]) -> list[tuple[float, int, str]]:
    """(probability, number of the field, role) for each role that is given."""
    # The readings of one value in one place compete as one, so that it cannot get two roles.
    readings: dict[object, dict[str, tuple[float, int]]] = defaultdict(dict)
    visible = [field for field in fields if any(gather_evidence(field).spans)]
    gists, shown = set(map(_gist, visible)), defaultdict[str, float](float)
    for role, probability in (each for field in visible for each in field.evidence.roles.items()):
        shown[role] = max(shown[role], probability)
    for at, field in enumerate(fields):
        seen = gather_evidence(field)
        key = (_gist(field), *(spans[-1][1] for spans in seen.spans if spans)) if any(seen.spans) else at
        for role, probability in seen.roles.items():
            if probability >= role_threshold(role):
                # What a page only states may be stale, or of another variant or currency.
                doubt = 0 if _gist(field) in gists else shown[role] / 2
                readings[key][role] = max((probability * (1 - doubt), at), readings[key].get(role, (0, 0)))
    rows = list(readings.values())
    # A former price is one only beside the price, which is therefore settled first.
    price, at = max((row["price"] for row in rows if "price" in row), default=(0, -1))
    for row in rows:
        if "old-price" in row and price and not _is_dearer(fields[row["old-price"][1]], fields[at]):
            del row["old-price"]
    assigned = assign([{role: best[0] for role, best in row.items()} for row in rows], 0)
    return [(*row[role], role) for row, role in zip(rows, assigned, strict=True) if role]


def _is_dearer(one: Field, other: Field) -> bool:
    """Whether the first field has the greater amount on some page, or no page has both."""
    pairs = [(a[0], b[0]) for a, b in zip(one.evidence.values, other.evidence.values, strict=True) if a and b]
    return not pairs or any(read_numbers(a)[:1] > read_numbers(b)[:1] for a, b in pairs)


def _assign_roles(fields: list[Field]) -> list[Field]:
    """The fields, with each role on the one that reads its value most dependably."""
    for certainty, likeliest, role in sorted(_choose_roles(fields), reverse=True):
        best = fields[likeliest]
        at = max(
            _find_equals(fields, best, role), key=lambda at: _dependability(fields[at], role), default=None
        )
        if at is None:
            continue
        # Of a label's values, the first alone may look likeliest.
        lists = (n for n, each in enumerate(fields) if each.repeated and each.select == fields[at].select)
        at = next(lists, at) if roles()[role].kind == "text" and role not in ("title", "sku") else at
        field = fields[at]
        for other in sorted(
            _find_stand_ins(fields, role), key=lambda each: _dependability(each, role), reverse=True
        ):
            pages = zip(field.evidence.values, other.evidence.values, strict=True)
            fills = other.evidence.roles[role] > _SURE and any(theirs and not ours for ours, theirs in pages)
            if fills or are_alternatives(field, other):
                field = merge_alternatives(field, other)
        seen = replace(field.evidence, certainty=certainty, headline=role == "title")
        if role in _SINGLE and "local:column(" not in field.select:
            field, seen = (
                replace(field, repeated=False),
                replace(seen, values=tuple(a[:1] for a in seen.values)),
            )
        fields[at] = replace(field, role=role, evidence=seen)
    return fields


def _find_equals(fields: Sequence[Field], best: Field, role: str) -> Iterator[int]:
    """The fields with no role yet that read the same value: in its place, or anywhere if it is not shown."""
    ours, gist = gather_evidence(best), _gist(best)
    for at, field in enumerate(fields):
        theirs = gather_evidence(field)
        if role in theirs.roles and not field.role and _gist(field) == gist:
            is_likely = theirs.roles[role] >= _LEAST_RIVALLED / 3
            if (
                field is best
                or (is_likely and not any(ours.spans))
                or (ours.overlaps(theirs) and (is_likely or theirs.labelled))
            ):
                yield at


def _find_stand_ins(fields: Sequence[Field], role: str) -> Iterator[Field]:
    """The fields that may have the role on the pages of a second layout."""
    for field in fields:
        seen = gather_evidence(field)
        if (
            not all(seen.values)
            and not field.role
            and any(seen.spans)
            and seen.roles.get(role, 0) >= _LEAST_ROLE
        ):
            yield field


def _dependability(field: Field, role: str) -> tuple[object, ...]:
    seen = gather_evidence(field)
    is_labelled = seen.labelled and role != "title"
    is_wordy = roles()[role].kind == "money" and any(map(has_words, seen.texts))
    return (
        any(seen.spans),
        not is_wordy,
        is_labelled,
        field.repeated != (role in (*_SINGLE, "text")),
        not field.cut or is_labelled,
        -seen.positions,
        seen.roles[role],
    )


def _is_wanted(field: Field) -> bool:
    seen = gather_evidence(field)
    if field.role or seen.spare:
        return bool(field.role)
    if field.read == "image":
        return len(set(filter(None, seen.values))) > 1
    if seen.labelled or (_is_stated(field) and _names_rare_role(seen.itemprop)):
        return seen.soundness >= _LEAST_FACT
    if field.label and not field.cut and len(set(seen.texts)) == 1:
        return False  # The caption of a form's control.
    return seen.soundness >= (_LEAST_VARYING if len(set(filter(None, seen.values))) > 1 else _LEAST_FIELD)


def _names_rare_role(name: str) -> bool:
    """A property of a common role that did not get it only repeats or contradicts another field."""
    named = {role for role, firmness in match_names(name).items() if firmness == 1}
    return bool(named) and named.isdisjoint((*COMMON_ROLES, CLUTTER))


def _allow_for_sales(price: Field) -> Field:
    """The field, less the former price that another page may show in the same place."""
    if not any(gather_evidence(price).spans):
        return price
    calls = re.match(r"local:line\(|\(local:items\(|", price.select)
    assert calls
    return replace(price, select=f"{calls[0]}local:unstruck({price.select[calls.end() :]})")


def _omit_missing_sku(field: Field) -> Field:
    """The field, with no value where it is labelled as a sku and says that there is none."""
    if field.cut or set(field.evidence.texts) != {"N/A"} or match_names(field.label).get("sku") != 1:
        return field
    nothing = replace(field.evidence, values=((),) * len(field.evidence.values))
    return replace(field, select=f'({field.select})[local:text(.) != "N/A"]', evidence=nothing)


def _precedence(field: Field) -> tuple[object, ...]:
    seen = gather_evidence(field)
    return not field.role, not seen.labelled, -seen.certainty, -seen.soundness


def _are_twins(one: Field, other: Field) -> bool:
    """Whether two layouts of a site have one fact under the same label."""
    return fold(one.label) == fold(other.label) != "" and are_alternatives(one, other)


def _clashes(field: Field, kept: Field) -> bool:
    """Whether the field adds nothing to one that is kept. A fact or a figure within prose is a field too."""
    ours, theirs = gather_evidence(field), gather_evidence(kept)
    if field.read == kept.read == "image" or field.role == kept.role != "":
        return True
    if ours.itemprop == theirs.itemprop != "" and not any(ours.spans) and not field.role:
        return True
    if _gist(field) == _gist(kept) and (fold(field.label) == fold(kept.label) != "" or ours.overlaps(theirs)):
        return True
    short, long = sorted((field, kept), key=lambda each: len("".join(each.evidence.texts)))
    if long.role in _PROSE_ROLES:
        return ours.overlaps(theirs) and not (
            gather_evidence(short).labelled or short.role not in ("", "subtitle", *_PROSE_ROLES)
        )
    if field.role and kept.role and short.evidence.texts[0] not in long.evidence.texts[0]:
        return False  # One is cut from a line, and the other is another part of that line.
    if field.role and (kept.role or kept.name) and short.cut:
        return (
            ours.overlaps(theirs)
            and not long.cut
            and long.role != "title"
            and not gather_evidence(short).labelled
        )
    return ours.overlaps(theirs)


def _gist(field: Field) -> tuple[str, ...]:
    return tuple(value_key(" ".join(values)) for values in field.evidence.values)


def _place(field: Field) -> tuple[bool, bool, float]:
    starts = [spans[0][0] for spans in gather_evidence(field).spans if spans]
    return field.role != "title", not starts, median(starts or [0])


def _container(fields: Sequence[Field], described: str) -> str:
    """The root element, as long as the steadiest fields of the template still show."""

    def steadiness(field: Field) -> tuple[int, bool, float]:
        seen = gather_evidence(field)
        return (
            sum(map(bool, seen.values)),
            bool(field.label or seen.itemprop or field.role),
            seen.soundness - seen.positions,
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
