"""The columns of new records that an old field may be: those of mining, and of the old selectors."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from xqmid.errors import DriftError, RuleError
from xqmid.learning.repairing.offers import Offer
from xqmid.mine.fields import candidate_fields
from xqmid.mine.selectors import has_class
from xqmid.page import Node, Page
from xqmid.pattern import Evidence, Field, Pattern, ValueType
from xqmid.rule import Rule
from xqmid.rule.drift.observation import Column, read_columns, strip_urls
from xqmid.rule.drift.similarity import FieldProfile
from xqmid.rule.drift.sketch import sketch
from xqmid.values.shapes import DAY, MONEY
from xqmid.xquery import regex

#: Columns that agree in this share of the records are one value, read in two ways.
SAME = 0.8
_WITHIN = {"money": MONEY, "date": DAY}
_MOST_MARKUPS = 60
_LINK = "(ancestor-or-self::h:a[@href][1], .//h:a[@href])[1]/@href"


@dataclass(frozen=True, eq=False)
class Candidate:
    """A column of the new records."""

    #: Its selector starts from `whole`, or else from the record.
    field: Field
    whole: "Candidate | None" = None
    #: The path of the old field whose own selector gives these values.
    kept: str = ""
    #: Whether learning would pass it over.
    spare: bool = False

    @cached_property
    def profile(self) -> FieldProfile:
        values = sketch(strip_urls(self.field, self.field.evidence.texts))
        known = FieldProfile.of(self.field, values, sum(map(bool, self.values)))
        is_all = self.whole and not known.label and self.whole.values == self.values
        return replace(known, label=self.whole.profile.label) if self.whole and is_all else known

    @property
    def values(self) -> tuple[tuple[str, ...], ...]:
        return self.field.evidence.values

    def is_within(self, other: "Candidate") -> bool:
        return self.whole is not None and (self.whole is other or self.whole.is_within(other))

    def is_part_of(self, other: "Candidate") -> bool:
        """Whether the other has the same values in all the records that have any, and in few more."""
        rows = [*zip(self.values, other.values, strict=False)]
        is_near = 2 * self.profile.filled > other.profile.filled
        return all(one == two for one, two in rows if one) and is_near

    def shows(self, other: "Candidate") -> bool:
        """Whether, in most records that have both, the other's value lies within this one's text."""
        ours = self.values
        if len(ours) != len(other.values):
            # A part of a repeated field has a row for each value of its whole, and not for each record.
            ours = (tuple(self.field.evidence.texts[:400]),) * 40
        rows = zip(ours[:40], other.values, strict=False)
        shown = [_holds(" ".join(one), two[0]) for one, two in rows if one and two]
        return self.field.read == other.field.read and sum(shown) >= SAME * len(shown) > 0

    def overlaps(self, other: "Candidate") -> bool:
        """Whether they are, or are cut from, one text. What learning chose as two fields is two."""
        if self is other or self.is_within(other) or other.is_within(self):
            return True
        return (self.spare or other.spare) and (self.shows(other) or other.shows(self))


def find_candidates(old: Pattern, offer: Offer, pages: Sequence[Page]) -> list[Candidate]:
    """The offer's own fields come first. No two of the others have the same values."""
    mined = [*_flatten(offer.pattern.fields, None, spare=False)]
    found = [*mined]
    spares = candidate_fields(offer.nodes) if offer.pattern.kind == "list" else offer.spares
    extra = [*_flatten(spares, None, spare=True)]
    tried = _try_selectors(old, offer, pages)
    extra += tried
    extra += [cut for each in (*found, *extra) if not each.kept for cut in _cut(each, old)]
    by_values = {each.values: each for each in reversed(found)}
    for each in extra:
        if (twin := by_values.setdefault(each.values, each)) is each or each.whole is twin:
            found.append(each)
        # A newly mined selector is the sturdier, and takes the credit of an old one that gives no more.
        for heir in filter(each.is_part_of, [twin, *mined]) if each.kept else ():
            object.__setattr__(heir, "kept", heir.kept or each.kept)
    return found


def shares_terms(old: Pattern, new: Pattern) -> bool:
    """Whether the old fields' selectors can be evaluated in the new pattern."""
    lacking = {f"${name}" for name, _ in old.variables} - {f"${name}" for name, _ in new.variables}
    return lacking.isdisjoint(step.head for _, each in old.walk() for step in each.selector.steps())


def _holds(text: str, value: str) -> bool:
    """A short value must stand apart, as it lies within longer words and numbers by chance."""
    return value in text and (len(value) > 3 or bool(re.search(rf"(?<!\w){re.escape(value)}(?!\w)", text)))


def _flatten(fields: Sequence[Field], whole: Candidate | None, *, spare: bool) -> Iterator[Candidate]:
    for field in fields:
        yield (candidate := Candidate(_strip_label(field), whole, spare=spare))
        yield from _flatten(field.parts, candidate, spare=spare)


def _strip_label(field: Field) -> Field:
    """A table for narrow screens repeats a column's head in each of its cells."""
    texts, start = field.evidence.texts, re.compile(rf"{regex(field.label)}[:：]? ?")
    if field.cut or not (field.label and texts and all(map(start.match, texts))):
        return field
    rows = (filter(None, (start.sub("", text, count=1) for text in row)) for row in field.evidence.values)
    evidence = replace(field.evidence, values=tuple(map(tuple, rows)))
    return replace(field, cut=f"^{start.pattern}([^:： ].*)$", evidence=evidence)


def _name_markups(records: Sequence[Node]) -> Iterator[Field]:
    """Each tag and class that holds text, even a rare or generated one: mining offers only what recurs."""
    held = Counter(
        (node.tag, token)
        for record in records[:200]
        for node in record.walk()
        if node is not record and any(isinstance(each, str) and each.strip() for each in node.children)
        for token in [*node.classes][:2] or [""]
        if not token.endswith("*")
    )
    for (tag, token), _ in held.most_common(_MOST_MARKUPS):
        test = has_class(token).xpath if token else "not(@class)"
        yield Field(f".//h:{tag}[{test}]", evidence=Evidence(classes=(token,) * bool(token), tags=(tag,)))


def _try_selectors(old: Pattern, offer: Offer, pages: Sequence[Page]) -> list[Candidate]:
    """What the old fields' selectors and some plain ones give, in one run of Saxon on the new records."""
    new = offer.pattern
    plain = [*_name_markups(offer.nodes)]
    if any(each.read == "url" for _, each in old.walk()):
        linked = (each for each in new.fields if each.linked)
        plain += [Field(f"({each.select}) ! {_LINK}", read="url", label=each.label) for each in linked]
    plain = [replace(each, name=f"xqmid-{at}") for at, each in enumerate(plain)]
    own = [*map(_strip_types, old.fields)] if shares_terms(old, new) else []
    # So that a record in which they find nothing keeps its place.
    always = Field('"-"' if new.kind in ("detail", "json") else ".", "xqmid-record")
    trial = Rule.from_pattern(replace(new, fields=(*own, *plain, always), marks=(), known=None, next=""))
    try:
        results = [(read_columns(result), len(result)) for result in map(trial.run, pages)]
    except (RuleError, DriftError):
        return []
    found = [*_read_trial(own, "", None, results)]
    return [*found, *(replace(each, kept="") for each in _read_trial(plain, "", None, results))]


def _strip_types(field: Field) -> Field:
    parts = tuple(map(_strip_types, field.parts))
    return replace(field, type=ValueType(), role="", parts=parts, evidence=Evidence())


def _read_trial(
    fields: Sequence[Field], above: str, whole: Candidate | None, results: list[tuple[dict[str, Column], int]]
) -> Iterator[Candidate]:
    for field in fields:
        path = above + field.name
        rows = [(*columns[path].rows.get(at, ()),) for columns, count in results for at in range(count)]
        if any(rows):
            evidence = replace(field.evidence, values=tuple(rows))
            yield (found := Candidate(replace(field, name="", evidence=evidence), whole, path, spare=True))
            yield from _read_trial(field.parts, f"{path}/", found, results)


def _cut(whole: Candidate, old: Pattern) -> Iterator[Candidate]:
    """Parts of a text that mining left whole: what the old rule cut out, and a price or date in it."""
    field = whole.field
    if field.read != "text" or field.cut or (whole.spare and field.parts):
        return
    wanted = {each.type.name for _, each in old.walk()}
    cuts = [each.cut for _, each in old.walk() if each.cut]
    cuts += [rf"^(?:|.*?[^\d.,])({each})(?:[^\d].*)?$" for kind, each in _WITHIN.items() if kind in wanted]
    for cut in dict.fromkeys(cuts):
        match = re.compile(cut).match
        values = tuple(
            tuple(found[1].strip() for text in row if len(text) < 300 and (found := match(text)) and found[1])
            for row in whole.values
        )
        if 2 * sum(map(len, values)) > len(field.evidence.texts) and values != whole.values:
            evidence = replace(field.evidence, values=values, headline=False)
            yield Candidate(Field(".", label=field.label, cut=cut, evidence=evidence), whole, spare=True)
