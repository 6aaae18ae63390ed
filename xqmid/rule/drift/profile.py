"""What a rule's output looked like on the pages that it was learnt from, as its sidecar stores it."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, TypeVar

from xqmid.mine.selectors import stable
from xqmid.page import Node
from xqmid.rule.drift.observation import list_texts
from xqmid.rule.drift.similarity import FieldProfile
from xqmid.rule.drift.sketch import Sketch, hash_all, hash_text
from xqmid.values.shapes import has_digit

if TYPE_CHECKING:
    from xqmid.mine.blocks import Graph

VERSION = 2
#: A field that this share of the records has is expected of every page.
STEADY = 0.9
#: Fewer records than this say little of what is usual.
FEW = 4
_Kind = TypeVar("_Kind")
_PLACE = {"name", "opening", "tags", "side", "neighbours"}


@dataclass(frozen=True)
class Profile:
    """The default is that of a rule of which nothing is known."""

    version: int = VERSION
    records: int = 0
    fields: Mapping[str, FieldProfile] = field(default_factory=dict)
    #: The pieces of text, the images and the links in a record, on average.
    pieces: float = 0
    images: float = 0
    links: float = 0
    #: Tag and classes of the elements that were like records and were rightly left out.
    passed_over: Sequence[str] = ()
    #: Hashes of the texts in records that no field read, such as captions.
    unread: str = ""
    #: What `hash_markup` gave for the markup that held the records' texts.
    markup: str = ""
    #: The paths of each two fields of one look; and of each two of which the first was always the lesser.
    twins: Sequence[Sequence[str]] = ()
    ranks: Sequence[Sequence[str]] = ()
    #: Whether a page had a link to the next.
    paged: bool = False
    #: The keys of the symptoms that learnt pages show themselves, which are therefore not drift.
    excused: Sequence[str] = ()
    #: What `hash_address` gave for each other list on the page with most records, such as a menu.
    other_lists: str = ""
    #: Hashes of that page's texts that are no record's, those nearest to the records.
    frame: str = ""
    #: The block graph of that page, each block as the attributes of a `StoredBlock`.
    blocks: Sequence[Mapping[str, Any]] = ()

    @classmethod
    def read(cls, plain: Mapping[str, Any]) -> "Profile":
        """The profile that `plain` gave. Raises `TypeError`, `KeyError` or `ValueError` for anything else."""
        if plain and "version" not in plain:
            plain = _upgrade(plain)
        fields = {
            path: _build(FieldProfile, {**each, "values": _build(Sketch, each["values"])})
            for path, each in dict(plain.get("fields", {})).items()
        }
        profile = _build(cls, {**plain, "fields": fields})
        if profile.version != VERSION or any(each.keys() != _PLACE for each in profile.blocks):
            raise ValueError("the profile is of another version")
        for one, other in (*profile.ranks, *profile.twins):
            if not {strip_positions(one), strip_positions(other)} <= fields.keys():
                raise KeyError(f"{one} or {other}")
        return profile

    def plain(self) -> dict[str, Any]:
        """As JSON values."""
        return asdict(self)

    @property
    def graph(self) -> "Graph":
        from xqmid.mine.blocks import StoredBlock

        return [StoredBlock(**each) for each in self.blocks]

    def is_steady(self, path: str) -> bool:
        """Whether nearly every record had the field."""
        return path in self.fields and self.fields[path].filled >= STEADY * self.records > 0

    def recalls(self, node: Node) -> bool:
        """Whether the node shows a value that a learnt record had to itself."""
        return any(hash_text(text) in self._own_values for text in list_texts(node))

    def stood_around(self, node: Node) -> bool:
        """Whether most of the node's text stood around the learnt records too. Page numbers count as such."""
        texts = list_texts(node)
        old = [text for text in texts if len(text) < FEW or hash_text(text) in self._hashes["frame"]]
        return 2 * sum(map(len, old)) > sum(map(len, texts))

    def showed(self, text: str) -> bool:
        """Whether the learnt page had the text, near the records or as a value."""
        known = hash_text(text)
        return known in self._hashes["frame"] or any(
            known in each.values.known for each in self.fields.values()
        )

    def left_unread(self, text: str) -> bool:
        """Whether learnt records had the text, and no field read it."""
        return hash_text(text) in self._hashes["unread"]

    def knows(self, markup: str) -> bool:
        """Whether learnt records had text in such markup, or nothing is known of theirs."""
        return not self.markup or self._hashes["markup"].issuperset(hash_markup(markup))

    @cached_property
    def _hashes(self) -> dict[str, frozenset[str]]:
        return {name: frozenset(getattr(self, name).split()) for name in ("frame", "unread", "markup")}

    @cached_property
    def _own_values(self) -> set[str]:
        varied = (each.values for each in self.fields.values() if each.values.repetition < 0.5)
        return {known for values in varied if values.lengths[1] > FEW for known in values.known}


def strip_positions(path: str) -> str:
    """The field that a ranked path, such as `price[2]`, leads to."""
    return path.replace("[1]", "").replace("[2]", "")


@lru_cache(maxsize=4096)
def hash_markup(markup: str) -> tuple[str, ...]:
    """The hash of a tag with each of its classes, but for those that are one record's own."""
    tag, *classes = markup.split()
    return tuple(hash_text(f"{tag}.{token}") for token in classes if not has_digit(token)) or (
        hash_text(tag),
    )


def hash_address(record: Node) -> str:
    """What a list's records have in common on every page of their site."""
    nodes = [record, *record.ancestors()]
    return hash_text(" ".join(f"{node.tag}.{''.join(stable(node.classes)[:1])}" for node in nodes[:-1]))


def _upgrade(plain: Mapping[str, Any]) -> dict[str, Any]:
    """A profile of release 0.1.0, which held words as text and had no twins."""
    from xqmid.mine.blocks import hash_opening
    from xqmid.rule.drift.profiling import find_twins

    fields = {}
    for path, each in plain["fields"].items():
        values = dict(each["values"])
        values |= {"example": "".join(values.pop("examples")[:1]), "words": hash_all(values["words"].split())}
        fields[path] = {name: each[name] for name in each.keys() - {"setting"}} | {"values": values}
    looks = {path: _build(Sketch, each["values"]) for path, each in fields.items()}
    return {name: plain[name] for name in plain.keys() - {"selected"}} | {
        "fields": fields,
        "twins": find_twins(looks),
        "blocks": [{**each, "opening": hash_opening(each["opening"])} for each in plain["blocks"]],
    }


def _build(kind: type[_Kind], attributes: Mapping[str, Any]) -> _Kind:
    """An instance of `kind`, if each attribute is of the sort that its default is."""
    made, blank = kind(**attributes), kind()
    for name, value in attributes.items():
        for sort in (str, int | float, tuple | list, dict):
            if isinstance(getattr(blank, name), sort) != isinstance(value, sort):
                raise TypeError(f"the profile's {name} cannot be {value!r}")
    return made
