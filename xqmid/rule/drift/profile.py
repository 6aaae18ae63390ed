"""What a rule's output looked like on the pages that it was learnt from."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar

from xqmid.mine.sampling import spread
from xqmid.mine.selectors import stable
from xqmid.page import Node, Page, visible_text
from xqmid.page.outline import squeeze
from xqmid.pattern import Field, Pattern
from xqmid.rule.drift.observation import Observation, telling
from xqmid.rule.drift.ranking import field_of, ranks
from xqmid.rule.drift.setting import Setting
from xqmid.rule.drift.sketch import Sketch, hashed, hashes, sketch
from xqmid.values.shapes import has_digit

if TYPE_CHECKING:
    from xqmid.mine.blocks import Graph

#: A field that this share of the records has is expected of every page.
STEADY = 0.9
#: Fewer records than this say little of what is usual.
FEW = 4
_MOST_UNREAD = 300
_HINTS = 4
_Kind = TypeVar("_Kind")
_PLACE = {"name", "opening", "tags", "side", "neighbours"}


@dataclass(frozen=True)
class FieldProfile:
    """One field over all the learnt records."""

    values: Sketch = field(default_factory=Sketch)
    #: How many records have it.
    filled: int = 0
    #: How many of its values did not fit its type, and how many had a link.
    nils: int = 0
    links: int = 0
    #: How many records showed a text like its values that no field read.
    decoys: int = 0
    #: What the page called it, and what its markup said: for finding it again.
    label: str = ""
    itemprop: str = ""
    classes: str = ""
    tags: str = ""
    headline: bool = False
    #: On detail pages, the traits of its `Setting`.
    setting: str = ""


@dataclass(frozen=True)
class Profile:
    """The default is that of a rule of which nothing is known."""

    records: int = 0
    fields: Mapping[str, FieldProfile] = field(default_factory=dict)
    #: The elements with text that were selected, records or not.
    selected: int = 0
    #: The pieces of text in a record, on average.
    pieces: float = 0
    #: Tag and classes of the elements that were like records and were rightly left out.
    passed_over: Sequence[str] = ()
    #: Hashes of the texts in records that no field read, such as captions.
    unread: str = ""
    #: Hashes of the `marks` of the markup that held the records' texts.
    markup: str = ""
    #: The paths of each two fields of which the first was always the lesser.
    ranks: Sequence[Sequence[str]] = ()
    #: Whether a page had a link to the next.
    paged: bool = False
    #: The symptoms that learnt pages show themselves, which are therefore not drift.
    excused: Sequence[str] = ()
    #: The `address` of each other list on the page with most records, such as menus and sidebars.
    other_lists: str = ""
    #: Hashes of that page's texts that are no record's, those nearest to the records.
    frame: str = ""
    #: The block graph of the page with most records, each block as the attributes of a `Place`.
    blocks: Sequence[Mapping[str, Any]] = ()

    @classmethod
    def read(cls, plain: Mapping[str, Any]) -> "Profile":
        """The profile that `plain` gave. Raises `TypeError`, `KeyError` or `ValueError` for anything else."""
        fields = {
            path: FieldProfile(**{**each, "values": _checked(Sketch, each["values"])})
            for path, each in dict(plain.get("fields", {})).items()
        }
        profile = _checked(cls, {**plain, "fields": fields})
        if any(each.keys() != _PLACE for each in profile.blocks):
            raise KeyError("blocks")
        if any(len(each) != 2 or not fields.keys() >= set(map(field_of, each)) for each in profile.ranks):
            raise KeyError("ranks")
        return profile

    def plain(self) -> dict[str, Any]:
        """As JSON values."""
        return asdict(self)

    @property
    def graph(self) -> "Graph":
        from xqmid.mine.blocks import Place

        return [Place(**each) for each in self.blocks]

    def recalls(self, node: Node) -> bool:
        """Whether the node shows a value that a learnt record had to itself."""
        return any(hashed(text) in self._own_values for text in pieces_of(node))

    def stood_around(self, node: Node) -> bool:
        """Whether most of the node's text stood around the learnt records too. Page numbers count as such."""
        texts = list(pieces_of(node))
        old = [text for text in texts if len(text) < FEW or hashed(text) in self._frame]
        return 2 * sum(map(len, old)) > sum(map(len, texts))

    def showed(self, text: str) -> bool:
        """Whether the learnt page had the text, near the records or as a value."""
        known = hashed(text)
        return known in self._frame or any(known in each.values.known for each in self.fields.values())

    def knows(self, markup: str) -> bool:
        """Whether learnt records had text in such markup."""
        return self._markup.issuperset(marks(markup))

    @cached_property
    def _markup(self) -> frozenset[str]:
        return frozenset(self.markup.split())

    @cached_property
    def _frame(self) -> frozenset[str]:
        return frozenset(self.frame.split())

    @cached_property
    def _own_values(self) -> set[str]:
        varied = (each.values for each in self.fields.values() if each.values.is_varied)
        return {known for values in varied if values.lengths[1] > FEW for known in values.known}

    def is_steady(self, path: str) -> bool:
        """Whether nearly every record had the field."""
        return path in self.fields and self.fields[path].filled >= STEADY * self.records > 0


def profile_of(pattern: Pattern, pages: Sequence[Page], seen: Sequence[Observation]) -> Profile:
    """The profile of what the pattern's rule gave for the pages."""
    unread = [pieces for each in seen if each.count for _, pieces in each.unread]
    common = Counter(piece for pieces in unread for piece in dict.fromkeys(pieces))
    listed = [each for each in seen if each.count]
    page, fullest = max(zip(pages, seen, strict=True), key=lambda pair: pair[1].count)
    texts = [path for path, each in pattern.walk() if each.read == "text"]
    held = spread([text for path in texts for text in fullest.columns[path].texts if len(text) > 3], 30)
    fields = {path: _field(path, each, seen, unread) for path, each in pattern.walk()}
    if pattern.kind == "detail":
        setting = Setting(pages)
        for path in texts:
            traits = setting.of([each.columns[path].texts for each in seen], fields[path].tags.split())
            fields[path] = replace(fields[path], setting=" ".join(sorted(traits)))
    return Profile(
        records=sum(each.count for each in seen),
        fields=fields,
        selected=sum(each.census.selected for each in listed),
        pieces=round(sum(each.census.pieces for each in listed) / (len(listed) or 1), 2),
        passed_over=sorted({name for each in seen for name in each.census.missed}),
        unread=hashes(piece for piece, _ in common.most_common(_MOST_UNREAD)),
        markup=" ".join(
            sorted({mark for each in seen for _, markup in each.census.texts for mark in marks(markup)})
        ),
        ranks=[list(pair) for pair in ranks(pattern, [each.result for each in seen])],
        paged=any(each.result.next for each in seen),
        other_lists="" if pattern.kind in ("detail", "json") else _other_lists(page, held),
        frame="" if pattern.kind in ("detail", "json") else _frame(page, fullest),
        blocks=_blocks(page, held),
    )


def pieces_of(node: Node) -> Iterator[str]:
    """Each stretch of text in and below the node."""
    texts = (child for each in node.walk() for child in each.children if isinstance(child, str))
    return filter(None, map(squeeze, texts))


@lru_cache(maxsize=4096)
def marks(markup: str) -> tuple[str, ...]:
    """The hash of a tag with each of its classes, but for those that are one record's own."""
    tag, *classes = markup.split()
    return tuple(hashed(f"{tag}.{token}") for token in classes if not has_digit(token)) or (hashed(tag),)


def address(record: Node) -> str:
    """What a list's records have in common on every page of their site."""
    nodes = [record, *record.ancestors()]
    return hashed(" ".join(f"{node.tag}.{''.join(stable(node.classes)[:1])}" for node in nodes[:-1]))


def described(each: Field, values: Sketch, filled: int) -> FieldProfile:
    """The profile of a field as far as mining knows it."""
    evidence = each.evidence
    return FieldProfile(
        values,
        filled,
        label=each.label,
        itemprop=evidence.itemprop,
        classes=" ".join(evidence.classes[:_HINTS]),
        tags=" ".join(evidence.tags[:_HINTS]),
        headline=evidence.headline,
    )


def _field(path: str, each: Field, seen: Sequence[Observation], unread: list[list[str]]) -> FieldProfile:
    columns = [one.columns[path] for one in seen]
    texts = [text for column in columns for text in column.texts]
    values = sketch(telling(each, texts))
    return replace(
        described(each, values, sum(len(one.records) for one in columns)),
        nils=sum(len(column.nils) for column in columns),
        links=sum(column.links for column in columns),
        decoys=sum(any(map(values.admits, pieces)) for pieces in unread),
    )


def _other_lists(page: Page, held: list[str]) -> str:
    from xqmid.mine.regions import regions

    def is_ours(records: Sequence[Node]) -> bool:
        text = " ".join(map(visible_text, records))
        return 2 * sum(each in text for each in held) > len(held)

    found = [region.found[0] for region in regions([page])]
    return " ".join(
        sorted({address(each[0]) for each in found} - {address(each[0]) for each in found if is_ours(each)})
    )


def _frame(page: Page, seen: Observation) -> str:
    values = {text for column in seen.columns.values() for text in column.texts}
    read = "\n".join(spread(sorted(values), _MOST_UNREAD * 10))
    pieces = list(pieces_of(page.body))
    inside = [at for at, piece in enumerate(pieces) if piece in values and len(piece) > FEW] or [0]
    first, last = inside[len(inside) // 10], inside[-1 - len(inside) // 10]
    outside = [at for at, piece in enumerate(pieces) if piece not in values]
    nearest = sorted(outside, key=lambda at: min(abs(at - first), abs(at - last)))
    texts = (text for text in dict.fromkeys(pieces[at] for at in nearest) if text not in read)
    return hashes(islice(texts, _MOST_UNREAD))


def _blocks(page: Page, held: list[str]) -> list[dict[str, Any]]:
    from xqmid.mine.blocks import blocks_of, graph_of

    return [asdict(place) for place in graph_of(blocks_of(page.body), held)]


def _checked(kind: type[_Kind], attributes: Mapping[str, Any]) -> _Kind:
    """An instance of `kind`, if each attribute is of the sort that its default is."""
    made, blank = kind(**attributes), kind()
    for name, value in attributes.items():
        sorts = next(
            each for each in (str, int | float, tuple | list, dict) if isinstance(getattr(blank, name), each)
        )
        if not isinstance(value, sorts):
            raise TypeError(f"the profile's {name} cannot be {value!r}")
    return made
