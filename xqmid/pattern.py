"""The one intermediate form. The XQuery rule and the XSD are two printings of a `Pattern`.

Selectors are XQuery expressions. They name XHTML elements with the prefix `h`, and may call any
function of `rule/library/`, which the rule then carries with it. They are given and stored as text,
and read as the trees of `selector.py`.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from xqmid.selector import Selector, parse

TypeName = Literal["text", "integer", "decimal", "money", "date", "dateTime", "uri", "boolean"]
Kind = Literal["list", "table", "detail", "json"]
#: The selector of a declared field that the site lacks.
ABSENT = "()"
#: The variable for all the records, where some lie within others as replies do.
POSTS = "posts"


@dataclass(frozen=True)
class ValueType:
    """What a field's values are, and how this site spells them."""

    name: TypeName = "text"
    #: What the conversion needs to know, such as the decimal mark. Plain JSON values.
    spelling: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Evidence:
    """What mining saw of a field, for the stages that name and type it. It is not stored."""

    #: For each record in turn, the field's values as the rule will read them; none where it is absent.
    values: tuple[tuple[str, ...], ...] = ()
    #: Its microdata property, or a like statement of meaning in the markup.
    itemprop: str = ""
    #: Class tokens and ids of its element, then of its wrappers inside the record.
    classes: tuple[str, ...] = ()
    #: Tag of its element, then of its wrappers inside the record.
    tags: tuple[str, ...] = ()
    #: Where it links to, for a few records.
    links: tuple[str, ...] = ()
    #: Whether it is the record's headline.
    headline: bool = False
    #: Words that always stand beside it without being a label, such as "by" or "replies".
    beside: str = ""
    #: Class tokens and ids of the further wrappers, which hold other values too; the nearest first.
    around: tuple[str, ...] = ()
    #: What tooltips, icons and the names of attributes on or beside its element say of it.
    hints: tuple[str, ...] = ()
    #: Whether it is struck out.
    struck: bool = False
    #: How likely it is to be exactly one field, and then to have its role.
    soundness: float = 1.0
    certainty: float = 0.0
    #: The probability of each role that is plausible for it.
    roles: Mapping[str, float] = field(default_factory=dict)
    #: Why it has its name, in words for the user.
    reason: str = ""

    @property
    def texts(self) -> list[str]:
        """All the values, whatever their record."""
        return [value for values in self.values for value in values]


@dataclass(frozen=True)
class Field:
    """One value of a record, or a whole that holds further fields."""

    #: Gives a node (or string) for each value. Its context item is the record, or the enclosing field's node.
    select: str
    #: The element name: empty until `meaning` gives one, and unique among its siblings.
    name: str = ""
    #: "text" reads the node's visible text; "url" reads it as a link; "image" finds the image's URL.
    read: Literal["text", "url", "image"] = "text"
    #: A regular expression, valid in XQuery and Python, whose first group is the value within the text.
    #: It must match the whole text; where it does not, the field is absent.
    cut: str = ""
    #: Whether `@href` tells where the node, a link around it or the first link in it leads.
    linked: bool = False
    #: Whether every selected node is a value. Otherwise the first one that has any is.
    repeated: bool = False
    type: ValueType = ValueType()
    #: The constant label or column head that the page gives it.
    label: str = ""
    #: What it means, whatever its name, such as `price` or `old-price`; empty where that is unsure.
    role: str = ""
    #: Whether a record that lacks it is an error.
    required: bool = False
    #: The user's words for a field that they pinned. Repair may have changed `select` and `cut` since.
    pin: str = ""
    #: A field with parts holds them as elements and keeps its own text in `@text`.
    parts: tuple["Field", ...] = ()
    evidence: Evidence = field(default=Evidence(), compare=False, repr=False)
    #: The start of one of its values, which the rule shows in a comment.
    sample: str = field(default="", compare=False)

    @property
    def selector(self) -> Selector:
        """`select`, as a tree."""
        return parse(self.select)


@dataclass(frozen=True)
class Pattern:
    """How to select a page's records, and the fields of each."""

    #: Gives one node for each record, in order. Its context item is the page's document node.
    records: str
    fields: tuple[Field, ...]
    #: Gives something as long as the region stands on the page, even with no records in it.
    container: str = ""
    #: Gives the next page's link as the page spells it, or nothing. Its context item is the document node.
    next: str = ""
    kind: Kind = "list"
    name: str = "records"
    record: str = "item"
    namespace: str = ""
    tidier: str = "html5"
    #: (name, expression) pairs, evaluated once a page against the document node, for selectors to use.
    variables: tuple[tuple[str, str], ...] = ()
    #: (name, expression) pairs: attributes of each record, left out where the expression gives nothing.
    marks: tuple[tuple[str, str], ...] = ()
    #: What a person should look at, in plain sentences. Each stage of learning adds its own. Not stored.
    doubts: tuple[str, ...] = field(default=(), compare=False)
    #: A regular expression. A lone record with such words says that nothing was found, and is left out.
    notice: str = ""
    #: Whether records hold the fields and never `other`: so it is where the user declared the fields.
    closed: bool = False
    #: Text in records that is no value: captions, and places of dropped fields such as `<span.tools>`. Where
    #: it is `None`, unread text is not looked for.
    known: tuple[str, ...] | None = None
    #: Markup that a page has unless it was cut off, such as its footer's start tag.
    ending: tuple[str, ...] = ()
    #: Where the user gave an XSD: what makes the output of the root `$records`, and that output's schema.
    shape: str = ""
    schema: str = ""

    @property
    def other(self) -> str:
        """The name of the element for unread text that is not `known`; empty if no such text is kept."""
        if self.known is None or self.closed or self.kind == "detail":
            return ""
        taken = {each.name for each in self.fields}
        return next(name for count in range(len(taken) + 1) if (name := "other" + "_" * count) not in taken)

    def walk(self) -> Iterator[tuple[str, Field]]:
        """Every field with its path, such as `byline/date`, wholes before their parts."""
        todo = [(each.name, each) for each in reversed(self.fields)]
        while todo:
            path, each = todo.pop()
            yield path, each
            todo += [(f"{path}/{part.name}", part) for part in reversed(each.parts)]
