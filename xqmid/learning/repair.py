"""Finds a rule's records and fields again after its site has changed, and makes fields of unread text."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from xqmid.errors import DriftError, IncompleteError, RepairError, UsageError
from xqmid.fetch.loading import PageSource, as_pages
from xqmid.learning.finishing import rule_for
from xqmid.learning.repairing.matching import Matching
from xqmid.learning.repairing.new_columns import find_candidates
from xqmid.learning.repairing.new_fields import add_fields, name_apart
from xqmid.learning.repairing.offers import find_offers
from xqmid.learning.repairing.remap import leave_out, remap
from xqmid.learning.repairing.user_edits import Edits, place_corrections, read_edits
from xqmid.learning.repairing.verification import find_faults, find_inversions
from xqmid.mine import blocks
from xqmid.mine.paging import next_link
from xqmid.page import Page
from xqmid.page.block_page import detect_block_page
from xqmid.pattern import Field, Pattern
from xqmid.rule import Rule
from xqmid.rule.drift.detection import find_symptoms
from xqmid.rule.drift.notice import exclude_recommendations, find_recommendations
from xqmid.rule.drift.profile import Profile
from xqmid.rule.drift.similarity import Clue, FieldProfile
from xqmid.rule.rule import observe, read_profile, source_name, with_profile, with_shape, without_shape

#: A second list that fits this nearly as well as the best leaves the choice unsure.
_RIVAL = 0.95
_MOST_BADGES = 8


@dataclass(frozen=True)
class FieldChange:
    """What became of one field."""

    path: str
    #: A value that it had, and one that it has; empty where there is none.
    before: str
    after: str
    #: By what it was recognised; empty if it is gone or new.
    reason: str


@dataclass(frozen=True)
class Repair:
    """A verified rule, and how it differs from the old one."""

    rule: Rule
    #: What was amiss with the old rule; empty if nothing was, and `rule` is the old one.
    drift: str = ""
    fields: tuple[FieldChange, ...] = ()
    #: What the records show now that no field holds, each as `label: value`.
    new: tuple[str, ...] = ()
    #: How the page's block graph has moved, in words.
    moves: tuple[str, ...] = ()
    records: int = 0
    #: The fields that had values and were not found, and those of them that nearly every record had.
    gone: tuple[str, ...] = ()
    lost: tuple[str, ...] = ()
    #: Whether the old rule has edits that the new one lacks.
    drops_edits: bool = False


def repair(rule: Rule, page: "PageSource | Iterable[PageSource]") -> Rule:
    """A rule with the same names and types that reads the page, or pages, as they are now.

    If `rule` still works, its `other` text becomes further fields; with none, `rule` itself is returned.
    Otherwise the XSD stays the same. Raises `RepairError` unless a repair can be verified.
    """
    return plan_repair(rule, as_pages(page)).rule


def plan_repair(rule: Rule, pages: Sequence[Page], earlier: Sequence[Page] = ()) -> Repair:
    """As `repair`, with an account of what changed. `earlier` pages show what an edited rule used to give."""
    if not (isinstance(rule, Rule) and pages and all(isinstance(page, Page) for page in pages)):
        raise UsageError("repair takes a rule and one or more pages; xqmid.learn and xqmid.load make them")
    if rule.pattern and rule.pattern.shape:
        found, shaping = (
            plan_repair(without_shape(rule), pages, earlier),
            (rule.pattern.shape, rule.pattern.schema),
        )
        return replace(
            found, rule=rule if found.rule is without_shape(rule) else with_shape(found.rule, *shaping)
        )
    drifted = {page: signs for page in pages if (signs := _find_drift(rule, page))}
    for page in drifted:
        if cause := detect_block_page(page):
            raise RepairError(f"{rule.name} cannot be repaired from {page.name}: {cause}")
    if rule.pattern is None:
        if not drifted:
            return Repair(rule)
        raise RepairError(
            f"{rule.name} was written by hand, so nothing says what its fields look like; "
            f"edit it, or get a proposal with: xqmid learn {source_name(rule)}"
        )
    pages = [page.retidied(rule.pattern.tidier) for page in dict.fromkeys((*drifted, *pages))]
    edits = Edits(rule.pattern, read_profile(rule))
    if rule.edited:
        edits = read_edits(rule, rule.pattern, [*earlier, *pages])
    try:
        found = (_shut_out(edits, pages) or _repair(edits, pages)) if drifted else _widen(rule, edits, pages)
    except RepairError as error:
        raise RepairError(
            f"{rule.name} cannot be repaired from {pages[0].name}: {error}. The old rule stands; "
            f"if the page is the right one, start afresh with: xqmid learn {source_name(rule)}"
        ) from error
    if found.rule is rule:
        return found
    drift = found.drift or f"{rule.name} on {pages[0].name}: {next(iter(drifted.values()))}"
    return replace(
        found, rule=replace(found.rule, name=rule.name), drift=drift, drops_edits=not edits.is_complete
    )


def measure_movement(rule: Rule, page: Page) -> tuple[float | None, tuple[str, ...]]:
    """How far the page's block graph is from the learnt one, if that is known, and what moved, in words."""
    old, found = read_profile(rule).graph, blocks.segment_page(page.body)
    hot = blocks.find_hot_block(old, found)
    if hot is None:
        return None, ()
    new = blocks.build_graph_around(found, found.index(hot))
    return round(blocks.measure_distance(old, new), 2), tuple(blocks.changes(old, new))


def _find_drift(rule: Rule, page: Page) -> str:
    try:
        rule.extract(page)
    except IncompleteError as error:
        raise RepairError(f"{rule.name} cannot be repaired: {error}") from error
    except DriftError as error:
        return "; ".join(error.signs) or str(error)
    return ""


def _shut_out(edits: Edits, pages: Sequence[Page]) -> Repair | None:
    """The repair of a rule whose only fault is that badges have got into its fields. They become `other`."""
    old, profile = edits.pattern, edits.profile
    marks: dict[str, dict[str, None]] = {}
    for _ in range(_MOST_BADGES):
        fields = tuple(leave_out(each, [*marks.get(each.name, ())]) for each in old.fields)
        pattern = replace(old, fields=fields, records=old.records + edits.condition)
        rule = replace(Rule.from_pattern(pattern), profile=profile.plain())
        try:
            seen = [observe(rule, page) for page in pages]
        except DriftError:
            break
        found = [symptom for each in seen for symptom in find_symptoms(each, profile)]
        if marks and not found:
            examples = {path: profile.fields[path].values.example for path in marks}
            changes = (FieldChange(path, text, text, Clue.MARKUP.value) for path, text in examples.items())
            new = (f"badge: {next(iter(each))}" for each in marks.values())
            return Repair(rule, fields=(*changes,), new=(*new,), records=sum(each.count for each in seen))
        if not (found and all(each.marks for each in found)):
            break
        for each in found:
            marks.setdefault(each.path, {}).update(dict.fromkeys(each.marks))
    return None


def _repair(edits: Edits, pages: Sequence[Page]) -> Repair:
    old, profile = edits.pattern, edits.profile
    best = _choose_matching(old, profile, pages)
    place_corrections(edits, best)

    def build(*, recommended: bool = True) -> Rule:
        pattern = remap(old, best, pages)
        following = next_link(pages) if pattern.kind in ("list", "table") else ""
        pattern = replace(pattern, next=following, records=pattern.records + edits.condition)
        return _build_rule(pattern if recommended else exclude_recommendations(pattern), best, pages)

    rule = build()
    if (rank := next(find_inversions(rule, profile, pages), None)) and best.trade(*rank):
        rule = build()
    if strays := sum(len(find_recommendations(observe(rule, page), profile)) for page in pages):
        rule = build(recommended=False)
    assert rule.pattern
    count = 0 if edits.condition else best.offer.count - strays
    if reason := next(find_faults(rule, rule.pattern, profile, best, pages, count), ""):
        raise RepairError(reason)
    fresh = read_profile(rule)
    fields, changes = dict(fresh.fields), []
    for path, now in fresh.fields.items():
        was, pair = profile.fields.get(path, FieldProfile()), best.pairs.get(path)
        reason = (
            ", ".join(clue.value for clue in pair.clues or [Clue.LOOK])
            if pair
            else "its parts" * bool(now.filled)
        )
        changes.append(FieldChange(path, was.values.example, now.values.example, reason))
        # What the page now calls a field is remembered, and so is what a missing one looked like.
        label = pair.candidate.profile.label if pair else ""
        fields[path] = replace(now, label=label or was.label) if now.filled else replace(was, filled=0)
    gone = [
        path
        for path, was in profile.fields.items()
        if was.filled and path in fields and not fields[path].filled
    ]
    return Repair(
        replace(rule, profile=replace(fresh, fields=fields).plain()),
        fields=tuple(changes),
        new=tuple(_describe_new(best, rule, pages[0])),
        moves=tuple(blocks.changes(profile.graph, fresh.graph)),
        records=fresh.records,
        gone=tuple(gone),
        lost=tuple(filter(profile.is_steady, gone)),
    )


def _choose_matching(old: Pattern, profile: Profile, pages: Sequence[Page]) -> Matching:
    found: list[Matching] = []
    for offer in find_offers(old, profile, pages):
        # Passed over is an offer that could not come near the best even if it had every field.
        if not found or (2 + offer.prominence) / 3 > 0.8 * max(each.fit for each in found):
            found.append(Matching(old, profile, offer, find_candidates(old, offer, pages)))
    found = [each for each in found if not any(other.outdoes(each) for other in found)]
    if not found:
        raise RepairError("it holds no records")
    best, *others = sorted(found, key=lambda each: -each.fit)
    if best.doubt:
        raise RepairError(best.doubt)
    if any(each.fit > _RIVAL * best.fit and best.offer.is_apart_from(each.offer) for each in others):
        raise RepairError("two of its lists are equally like the old one")
    return best


def _describe_new(matching: Matching, rule: Rule, page: Page) -> Iterator[str]:
    """Each column that no field reads, with a value. One that no label names has the words around it."""
    unread = [*observe(rule, page).unread.values()] if rule.pattern and rule.pattern.other else []
    if not matching.unused:
        yield from [f"other: {text}" for texts in unread for text in texts][:1]
    for each in matching.unused:
        value = each.profile.values.example
        wholes = (text for texts in unread for text in texts if value in text.split())
        yield f"{each.field.label or each.field.name}: {value if each.field.label else next(wholes, value)}"


def _build_rule(pattern: Pattern, matching: Matching, pages: Sequence[Page]) -> Rule:
    """New values are read in the trial, so that the rule keeps them as `other` and takes none for clutter."""
    extra: Sequence[Field] = [each.field for each in matching.unused] if pattern.other else ()
    rule = rule_for(replace(pattern, fields=(*pattern.fields, *name_apart(extra, pattern))), pages)
    if not (extra and rule.pattern):
        return rule
    own = replace(rule.pattern, fields=rule.pattern.fields[: len(pattern.fields)])
    return with_profile(Rule.from_pattern(own), pages)


def _widen(rule: Rule, edits: Edits, pages: Sequence[Page]) -> Repair:
    """The repair of a rule that works: fields for the text that it keeps as `other`."""
    seen = [observe(rule, page) for page in pages] if edits.pattern.other else []
    texts = [text for each in seen for texts in each.unread.values() for text in texts]
    if not texts:
        return Repair(rule)
    widened = add_fields(edits, seen)
    if not (widened and widened.pattern):
        return Repair(rule, new=(f"other: {texts[0]}",))
    fresh = read_profile(widened)
    added = [path for path in fresh.fields if path not in edits.profile.fields]
    # What more pages have shown of the old fields is not given up for what these few do.
    fields = {path: edits.profile.fields.get(path, each) for path, each in fresh.fields.items()}
    for path in added:
        filled = max(1, round(fields[path].filled * edits.profile.records / fresh.records))
        fields[path] = replace(fields[path], filled=filled)
    profile = replace(edits.profile, fields=fields, markup=f"{edits.profile.markup} {fresh.markup}")
    return Repair(
        replace(widened, profile=profile.plain()),
        f'{rule.name} on {pages[0].name}: no field reads "{texts[0][:40]}"',
        tuple(FieldChange(path, "", fields[path].values.example, "") for path in added),
        records=fresh.records,
    )
