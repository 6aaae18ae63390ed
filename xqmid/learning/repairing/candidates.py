"""The values of new records that an old field may be: those that mining gives, and other cuts of them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, combinations, cycle

from xqmid.errors import DriftError, RuleError
from xqmid.learning.repairing.labels import part_labels
from xqmid.mine.selectors import has_attribute, has_class
from xqmid.page import Node, Page, visible_text
from xqmid.pattern import Evidence, Field, Pattern, ValueType
from xqmid.rule import Result, Rule
from xqmid.rule.drift.observation import telling
from xqmid.rule.drift.profile import FieldProfile, described
from xqmid.rule.drift.setting import Setting
from xqmid.rule.drift.sketch import sketch
from xqmid.values.shapes import DAY, MONEY, kind_of

_WITHIN = {"money": MONEY, "date": DAY}
#: A number and a name, such as a postcode and its town.
_NUMBERED = re.compile(r"\d+ [^\W\d]{3}")
#: Elements are offered by their class only so far, and only if this share of the records has them.
_MOST_CLASSES, _COMMON = 60, 0.3
_ONE_LOOK = 0.7


@dataclass(frozen=True, eq=False)
class Candidate:
    """A value of the new records."""

    #: Its selector starts from `whole`, or else from the record.
    field: Field
    whole: "Candidate | None" = None
    #: The path of the old field whose own selector this is.
    kept: str = ""
    #: Whether it is only offered in case mining divided the record otherwise than it did before.
    spare: bool = False
    #: That of its detail pages.
    setting: Setting | None = None

    @cached_property
    def profile(self) -> FieldProfile:
        evidence = self.field.evidence
        known = described(
            self.field, sketch(telling(self.field, evidence.texts)), sum(map(bool, self.values))
        )
        if known.label or not (whole := self.whole):
            return known
        if whole.values == self.values:
            return replace(known, label=whole.field.label)
        parts = whole.field.parts
        # A label that does not name each part is that of the first.
        labels = dict(
            zip(
                map(id, parts),
                part_labels(whole.field.label, len(parts)) or [whole.field.label],
                strict=False,
            )
        )
        return replace(known, label=labels.get(id(self.field), ""))

    @cached_property
    def traits(self) -> frozenset[str]:
        """What surrounds it on a detail page."""
        setting = self.setting or (self.whole and self.whole.setting)
        return (
            setting.of(self.values, self.profile.tags.split())
            if setting and self.field.read == "text"
            else frozenset()
        )

    @property
    def values(self) -> tuple[tuple[str, ...], ...]:
        return self.field.evidence.values

    @property
    def rows(self) -> tuple[tuple[str, ...], ...]:
        """What shows how often each record has it. A part is there as often as a repeated whole."""
        return (
            self.whole.rows if self.whole and (self.whole.field.repeated or self.whole.whole) else self.values
        )

    @property
    def is_of_page(self) -> bool:
        """Whether it is one of the very many texts of a detail page."""
        return (self.whole or self).setting is not None

    def is_within(self, other: "Candidate") -> bool:
        return self.whole is not None and (self.whole is other or self.whole.is_within(other))

    def agreement(self, other: "Candidate") -> float:
        """Of the records that have both, the share in which they give the same."""
        if self.field.read != other.field.read or len(self.values) != len(other.values):
            return 0
        same = [one[0] == two[0] for one, two in zip(self.values, other.values, strict=True) if one and two]
        return sum(same) / (len(same) or 1)

    def shows(self, other: "Candidate") -> float:
        """Of the records that have both, the share in which the other's value lies within this one's text."""
        rows = zip(self.values, other.values, strict=False)
        shown = [two[0] in " ".join(one) for one, two in rows if one and two]
        return sum(shown) / (len(shown) or 1)


def candidates(old: Pattern, new: Pattern, records: Sequence[Node], pages: Sequence[Page]) -> list[Candidate]:
    """`records` are the nodes of the new pattern's records, where it is a list's."""
    setting = Setting(pages) if new.kind == "detail" else None
    mined = list(_mined(new.fields, None, setting))
    if labels := tuple(f"{each.field.label}:" for each in mined if each.is_of_page and each.field.label):
        # A fact is offered without its label too.
        mined = [
            each for each in mined if not all(text.startswith(labels) for text in each.field.evidence.texts)
        ]
    seen = {each.values for each in mined}
    for each in chain(_by_class(records), _named(pages, setting) if setting else ()):
        if each.values not in seen:
            seen.add(each.values)
            mined.append(each)
    mined += _either([each for each in mined if not (each.whole or each.spare or each.is_of_page)])
    derived = [Candidate(part, each, spare=True) for each in mined for part in _cuts(each.field, old)]
    derived = [each for each in derived if each.values not in seen and not _is_second_cut(each, mined)]
    if not any(each.field.read == "url" for each in mined):
        derived += [
            Candidate(_link(each.field), each, spare=True) for each in mined if each.field.evidence.links
        ]
    return [*mined, *derived, *_still_working(old, new, pages)]


def _is_second_cut(cut: Candidate, mined: list[Candidate]) -> bool:
    """Whether it is cut from a mere wrapper of a mined value that has it too."""
    whole = cut.whole
    return bool(whole and whole.spare and not whole.is_of_page) and any(
        not each.spare and each.shows(cut) == 1 for each in mined
    )


def shares_terms(old: Pattern, new: Pattern) -> bool:
    """Whether the old fields' selectors can be evaluated in the new pattern."""
    declared = {name for name, _ in old.variables} - {name for name, _ in new.variables}
    used = {name for _, each in old.walk() for name in re.findall(r"\$([\w-]+)", each.select)}
    return declared.isdisjoint(used)


def _mined(fields: Sequence[Field], whole: Candidate | None, setting: Setting | None) -> Iterator[Candidate]:
    for field in fields:
        candidate = Candidate(
            field, whole, spare=not getattr(field.evidence, "wanted", True), setting=setting
        )
        yield candidate
        yield from _mined(field.parts, candidate, setting)


def _by_class(records: Sequence[Node]) -> Iterator[Candidate]:
    """Each class within the records, even a generated one: the old rule may have hung on its predecessor."""
    held: dict[tuple[str, str], dict[int, list[Node]]] = {}
    for at, record in enumerate(records):
        for node in record.walk():
            for token in node.classes if node is not record else ():
                held.setdefault((node.tag, token), {}).setdefault(at, []).append(node)
    common = [key for key in held if len(held[key]) >= _COMMON * len(records) and not key[1].endswith("*")]
    for tag, token in sorted(common, key=lambda key: -len(held[key]))[:_MOST_CLASSES]:
        rows = (held[tag, token].get(at, ()) for at in range(len(records)))
        values = tuple(tuple(filter(None, map(visible_text, row))) for row in rows)
        if any(values):
            evidence = Evidence(values, classes=(token,), tags=(tag,))
            yield Candidate(Field(f".//h:{tag}[{has_class(token).xpath}]", evidence=evidence), spare=True)


def _named(pages: Sequence[Page], setting: Setting) -> Iterator[Candidate]:
    """Each text of its own that an id or a class picks out on every detail page."""
    held: list[dict[str, list[Node]]] = [{} for _ in pages]
    for page, nodes in zip(pages, held, strict=True):
        for node in page.body.walk():
            tests = [has_class(token) for token in node.classes]
            tests += [has_attribute("id", name)] if (name := node.attrs.get("id")) else []
            for test in tests:
                nodes.setdefault(f".//h:{node.tag}[{test.xpath}]", []).append(node)
    for select, (node, *_) in held[0].items():
        if all(len(nodes.get(select, ())) == 1 for nodes in held):
            texts = [visible_text(nodes[select][0]) for nodes in held]
            if all(texts) and len(set(texts)) == len(texts):
                evidence = Evidence(tuple((text,) for text in texts), tags=(node.tag,))
                yield Candidate(Field(select, evidence=evidence), spare=True, setting=setting)


def _either(mined: list[Candidate]) -> Iterator[Candidate]:
    """Two values of one look that no record has both of: one field in two markups."""
    plain = [each for each in mined if each.field.read == "text" and not (each.field.parts or each.field.cut)]
    plain.sort(key=lambda each: -each.profile.filled)
    for one, other in combinations(plain, 2):
        rows = list(zip(one.values, other.values, strict=False))
        if (
            other.profile.filled
            and not any(ours and theirs for ours, theirs in rows)
            and one.profile.label == other.profile.label
            and one.profile.values.looks_like(other.profile.values) >= _ONE_LOOK
        ):
            evidence = replace(one.field.evidence, values=tuple(ours or theirs for ours, theirs in rows))
            select = f"(({one.field.select}), ({other.field.select}))"
            yield Candidate(replace(one.field, select=select, evidence=evidence))


def _link(field: Field) -> Field:
    """Where a text leads, for an old field that was a bare link. Mining keeps only a few of the addresses."""
    links = cycle(field.evidence.links)
    values = tuple((next(links),) if row else () for row in field.evidence.values)
    return Field(
        "(ancestor-or-self::h:a[@href][1], .//h:a[@href])[1]/@href", read="url", evidence=Evidence(values)
    )


def _cuts(field: Field, old: Pattern) -> Iterator[Field]:
    """Parts of a text that mining left whole: what the old rule cut out, and a price or date in it."""
    texts = field.evidence.texts
    if field.read != "text" or field.cut:
        return
    wanted = {each.type.name for _, each in old.walk()}
    cuts = [each.cut for _, each in old.walk() if each.cut]
    cuts += [
        rf"^(?:|.*?[^\d.,])({expression})(?:[^\d].*)?$"
        for kind, expression in _WITHIN.items()
        if kind in wanted
        and not field.parts
        and any(kind_of(text) != kind or ":" in text for text in texts[:5])
    ]
    if any(each.parts for _, each in old.walk()) and not field.parts and all(map(_NUMBERED.match, texts[:5])):
        cuts += [r"^(\d+) .+$", r"^\d+ (.+)$"]
    for cut in dict.fromkeys(cuts):
        match = re.compile(cut).match
        values = tuple(
            tuple(found[1].strip() for text in row if len(text) < 500 and (found := match(text)) and found[1])
            for row in field.evidence.values
        )
        if 2 * sum(map(len, values)) > len(texts):
            evidence = replace(field.evidence, values=values, headline=False)
            yield Field(".", label=field.label, cut=cut, evidence=evidence)


def _still_working(old: Pattern, new: Pattern, pages: Sequence[Page]) -> Iterator[Candidate]:
    """The old fields, as their own selectors read the new records."""
    if not shares_terms(old, new):
        return
    # So that a record in which they find nothing keeps its place.
    always = Field("." if old.kind != "detail" else '"-"', "xqmid-record")
    trial = replace(new, fields=(*map(_untyped, old.fields), always), marks=())
    try:
        results = [Rule.from_pattern(trial).run(page) for page in pages]
    except (RuleError, DriftError):
        return
    yield from _kept(old.fields, "", None, results)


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
