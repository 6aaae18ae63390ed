"""What a changed page has to offer: its lists, tables or template, each with every value that could be a field."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from xqmid.errors import DriftError, LearnError, RuleError
from xqmid.meaning.names import name_fields
from xqmid.mine.blocks import blocks_of, hot_again
from xqmid.mine.lists import list_pattern, table_pattern_of
from xqmid.mine.regions import Region, regions
from xqmid.mine.shapes import DAY, MONEY, kind_of
from xqmid.page import Node, Page
from xqmid.pattern import Evidence, Field, Pattern, ValueType
from xqmid.rule import Result, Rule
from xqmid.rule.drift.notice import bare_records
from xqmid.rule.drift.observation import telling
from xqmid.rule.drift.profile import FieldProfile, Profile, described
from xqmid.rule.drift.sketch import hashed, sketch

#: So many of the best regions are tried, and so many more that show learnt values or stand in the old place.
_REGIONS, _FAMILIAR_REGIONS = 5, 3
_TABLES = 12
_WITHIN = {"money": MONEY, "date": DAY}


@dataclass(frozen=True, eq=False)
class Candidate:
    """A value of the new records that an old field may be."""

    #: Its selector starts from the record, or from `whole`.
    field: Field
    whole: "Candidate | None" = None
    #: The path of the old field whose own selector this is.
    kept: str = ""

    @cached_property
    def profile(self) -> FieldProfile:
        evidence = self.field.evidence
        values = sketch(telling(self.field, evidence.texts))
        known = described(self.field, values, sum(map(bool, evidence.values)))
        return replace(known, label=known.label or (self.whole.field.label if self.is_all_of_whole else ""))

    @property
    def is_all_of_whole(self) -> bool:
        return bool(self.whole and self.whole.field.evidence.values == self.field.evidence.values)

    def is_within(self, other: "Candidate") -> bool:
        return self.whole is not None and (self.whole is other or self.whole.is_within(other))

    def agreement(self, other: "Candidate") -> float:
        """The share of records in which the two give the same."""
        ours, theirs = self.field.evidence.values, other.field.evidence.values
        if self.field.read != other.field.read or len(ours) != len(theirs):
            return 0
        same = [one[:1] == two[:1] for one, two in zip(ours, theirs, strict=True) if one or two]
        return sum(same) / (len(same) or 1)


@dataclass(frozen=True)
class Offer:
    """One way of finding records on the changed pages."""

    pattern: Pattern
    candidates: Sequence[Candidate]
    #: From 0 to 1, how far the page's own look and its block graph speak for it.
    standing: float
    nodes: frozenset[Node] = frozenset()

    @property
    def count(self) -> int:
        """How many records it has."""
        return max((len(each.field.evidence.values) for each in self.candidates), default=0)

    def is_apart_from(self, other: "Offer") -> bool:
        """Whether the two are different lists, and not two readings of one."""

        def reaches(inner: frozenset[Node], outer: frozenset[Node]) -> bool:
            return any(node in outer or not outer.isdisjoint(node.ancestors()) for node in inner)

        return bool(self.nodes and other.nodes) and not (
            reaches(self.nodes, other.nodes) or reaches(other.nodes, self.nodes)
        )


def offers(old: Pattern, profile: Profile, pages: Sequence[Page]) -> Iterator[Offer]:
    """Each reading of the pages that could be the old rule's."""
    if old.kind == "detail":
        readings = _template(pages)
    else:
        readings = [*_lists(profile, pages), *(_tables(pages) if old.kind == "table" else ())]
    seen = set()
    for pattern, standing, nodes in readings:
        if (key := (pattern.records, pattern.variables)) not in seen:
            seen.add(key)
            fields = name_fields(pattern.fields)
            candidates = [*_candidates(fields, None, old), *_still_working(old, pattern, pages)]
            yield Offer(pattern, candidates, standing, nodes)


_Reading = tuple[Pattern, float, frozenset[Node]]


def _template(pages: Sequence[Page]) -> list[_Reading]:
    from xqmid.mine.detail import Template

    template = Template(pages)
    if not template.candidates:
        return []
    return [
        (replace(template.pattern(template.candidates), fields=tuple(template.candidates)), 1, frozenset())
    ]


def _lists(profile: Profile, pages: Sequence[Page]) -> Iterator[_Reading]:
    found = regions(pages)
    hot = hot_again(profile.graph, blocks_of(pages[0].body))
    inside = {each for node in hot.nodes for each in node.walk()} if hot else set()
    known = {
        each for field in profile.fields.values() if field.values.is_varied for each in field.values.known
    }

    def is_hot(region: Region) -> bool:
        return 2 * len(inside.intersection(region.found[0])) >= len(region.found[0])

    def familiarity(region: Region) -> tuple[int, bool]:
        texts = (
            {
                " ".join(child.split())
                for node in record.walk()
                for child in node.children
                if isinstance(child, str)
            }
            for record in region.found[0][:20]
        )
        return sum(not known.isdisjoint(map(hashed, each)) for each in texts), is_hot(region)

    further = sorted(found[_REGIONS:], key=familiarity, reverse=True)[:_FAMILIAR_REGIONS]
    for region in (*found[:_REGIONS], *further):
        with suppress(LearnError):
            standing = 0.7 * (region.score / found[0].score) ** 0.5 + 0.3 * is_hot(region)
            nodes = frozenset(node for each in region.found for node in each)
            yield list_pattern(region), standing, nodes


def _tables(pages: Sequence[Page]) -> Iterator[_Reading]:
    """Tables that are read otherwise than by rows are no regions."""
    from xqmid.mine.tables import tables

    for table in [each for each in tables(pages[0]) if each.meaningful][:_TABLES]:
        with suppress(LearnError):
            nodes = frozenset(node for node in pages[0].body.walk() if node.element is table.node.element)
            yield table_pattern_of(pages[:1], table.index), 0.5, nodes


def _candidates(fields: Sequence[Field], whole: Candidate | None, old: Pattern) -> Iterator[Candidate]:
    for field in fields:
        yield (candidate := Candidate(field, whole))
        yield from _candidates(field.parts, candidate, old)
        if field.read == "text" and not (field.parts or field.cut):
            yield from (Candidate(part, candidate) for part in _cuts(field, old))
        if field.linked and any(each.read == "url" for _, each in old.walk()):
            links = tuple((link,) for link in field.evidence.links[:1] * len(field.evidence.texts))
            evidence = Evidence(
                tuple((each,) for each in field.evidence.links) + links[len(field.evidence.links) :]
            )
            yield Candidate(Field("local:href(.)", read="url", evidence=evidence), candidate)


def _cuts(field: Field, old: Pattern) -> Iterator[Field]:
    """Parts of a text that mining left whole: those that the old rule cut out, and a price or date within it."""
    texts = field.evidence.texts
    wanted = {each.type.name for _, each in old.walk()}
    cuts = [each.cut for _, each in old.walk() if each.cut and each.select == "."]
    cuts += [
        rf"^(?:.*?[^\d.,])??({expression})(?:[^\d].*)?$"
        for kind, expression in _WITHIN.items()
        if kind in wanted and any(kind_of(text) != kind or ":" in text for text in texts[:5])
    ]
    for cut in dict.fromkeys(cuts):
        match = re.compile(cut).match
        values = tuple(
            tuple(found[1].strip() for text in row if (found := match(text)) and found[1])
            for row in field.evidence.values
        )
        if 2 * sum(map(len, values)) > len(texts) and values != field.evidence.values:
            yield Field(
                ".",
                label=field.label,
                cut=cut,
                evidence=replace(field.evidence, values=values, headline=False),
            )


def _still_working(old: Pattern, new: Pattern, pages: Sequence[Page]) -> Iterator[Candidate]:
    """The old fields, as their own selectors read the new records."""
    if not shares_terms(old, new):
        return
    always = Field('"-"', "xqmid-record")
    trial = replace(new, records=bare_records(new), fields=(*map(_untyped, old.fields), always), marks=())
    try:
        results = [Rule.from_pattern(trial).run(page) for page in pages]
    except (RuleError, DriftError):
        return
    yield from _kept(old.fields, "", None, results)


def shares_terms(old: Pattern, new: Pattern) -> bool:
    """Whether the old fields' selectors can be evaluated in the new pattern."""
    declared = {name for name, _ in old.variables} - {name for name, _ in new.variables}
    used = {name for _, each in old.walk() for name in re.findall(r"\$([\w-]+)", each.select)}
    return declared.isdisjoint(used)


def _untyped(field: Field) -> Field:
    return replace(field, type=ValueType(), parts=tuple(map(_untyped, field.parts)))


def _kept(
    fields: Sequence[Field], above: str, whole: Candidate | None, results: list[Result]
) -> Iterator[Candidate]:
    for field in fields:
        path = above + field.name
        values = tuple(
            tuple(each.get("text") or each.text or "" for each in record.iterfind(path))
            for result in results
            for record in result.root
        )
        if any(values):
            candidate = Candidate(replace(field, label="", name="", evidence=Evidence(values)), whole, path)
            yield candidate
            yield from _kept(field.parts, f"{path}/", candidate, results)
