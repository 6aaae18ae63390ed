"""Fields that attributes state: a date in full, a shortened title, a rating that is only drawn."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from xqmid.mine.fields import steps
from xqmid.mine.fields.cuts import apply_cut
from xqmid.mine.fields.markup import names_of
from xqmid.mine.fields.predicates import Predicate, markup_predicates
from xqmid.mine.fields.variants import Reading
from xqmid.mine.sampling import spread
from xqmid.page import Node, visible_text
from xqmid.page.outline import squeeze
from xqmid.pattern import Evidence, Field
from xqmid.roles.vocabulary import match_names
from xqmid.values.shapes import A_DAY, has_content

_STARS = r"[0-5](?:[.,]\d\d?)?"
#: Where a drawn rating's number may stand, each with the cut that finds it.
_RATINGS = (
    *(
        (name, rf"^({_STARS})\d*$")
        for name in ("data-rating", "data-score", "data-average", "data-value", "content")
    ),
    *((name, rf"^[^\d]*({_STARS})(?:[^\d%].*)?$") for name in ("aria-label", "title", "alt")),
    ("class", r"^(?:.* |.*\D[_-])?([Oo]ne|[Tt]wo|[Tt]hree|[Ff]our|[Ff]ive|[0-5](?:[_-]?[05])?)(?: .*)?$"),
    ("class", r"^.*[a-z]([0-5](?:[_-]?[05])?)(?: .*)?$"),
)
_DATA = re.compile(
    r"data-((?:(?:product|item|post|job|listing|article|event)[-_]?)?(?:id|sku|isbn|code|name|title|price|currency"
    r"|brand|category|author|rating|score|date|year|stock|status|lat|lng|lon|latitude|longitude|value))"
)
_PLAIN_VALUE = re.compile(r"[^{}\[\]<>]{1,60}")
_MOST_MARKS = 6


def find_stated(readings: list[Reading], records: Sequence[Node]) -> list[Field]:
    """The fields that attributes add to those that the text gives."""
    roles = {each.field.role for each in readings}
    found = [field for each in readings for field in _in_full(each, records)]
    if roles.isdisjoint(("title", "author", "address")):
        found += _captions(records)
    if "rating" not in roles:
        found += _drawn_ratings(records)
    return found


def _attribute(path: list[steps.Step], name: str, records: Sequence[Node], cut: str = "") -> Field:
    """The field for the first such attribute on or in what the path selects."""
    rows = ([each for node in steps.follow(path, record) for each in node.walk()] for record in records)
    texts = (next((squeeze(node.attrs[name]) for node in row if name in node.attrs), "") for row in rows)
    values = tuple((value,) if (value := apply_cut(cut, text)) else () for text in texts)
    return Field(f"{steps.join(path)}/descendant-or-self::*/@{name}", cut=cut, evidence=Evidence(values))


def _in_full(reading: Reading, records: Sequence[Node]) -> Iterator[Field]:
    """What an attribute says in full: the moment behind "2 days ago", or a title that was cut short."""
    field, nodes = reading.field, [cell.node for cell in reading.column.cells]
    if field.repeated or field.cut:
        return

    def all_have(name: str, test: Callable[[str, Node], object]) -> bool:
        return all(any(test(each.attrs.get(name, ""), node) for each in node.walk()) for node in nodes)

    path, texts = reading.column.group.path, field.evidence.texts
    if field.role == "title" and any(text.endswith(("…", "...")) for text in texts):
        if all_have("title", lambda full, node: full.startswith(visible_text(node).rstrip("…. "))):
            yield replace(_attribute(path, "title", records), name="full-title")
    elif all_have("datetime", lambda stamp, _: A_DAY.match(stamp)) and not all(map(A_DAY.search, texts)):
        stamp = _attribute(path, "datetime", records)
        yield replace(stamp, evidence=replace(stamp.evidence, itemprop="datetime"))


def _captions(records: Sequence[Node]) -> Iterator[Field]:
    """For records with no title in their text: the `alt` of their image, if that names each of them."""
    field = _attribute([steps.descendants("img")], "alt", records)
    if len(set(filter(has_content, field.evidence.texts))) > 0.8 * len(records):
        shown = (visible_text(record) for record in records)
        if 2 * sum(
            bool(row) and row[0] in text for row, text in zip(field.evidence.values, shown, strict=True)
        ) < len(records):
            yield replace(field, role="title", evidence=replace(field.evidence, headline=True, certainty=1))


def _drawn_ratings(records: Sequence[Node]) -> Iterator[Field]:
    """A rating that the markup of an element with stars states."""
    tried: set[Predicate] = set()
    for node in (node for record in spread(list(records), 4) for node in steps.below(record)):
        for predicate in (
            markup_predicates(node) if any("rating" in match_names(name) for name in names_of(node)) else ()
        ):
            if predicate in tried or len(tried) > 8:
                continue
            tried.add(predicate)
            for name, cut in _RATINGS:
                if any(
                    apply_cut(cut, each.attrs.get(name, ""))
                    for each in [*node.walk()][: 1 if name == "class" else 3]
                ):
                    field = _attribute([steps.descendants(node.tag, predicate.test)], name, records, cut)
                    if len(set(field.evidence.texts)) > 1 and 3 * len(field.evidence.texts) > len(records):
                        yield replace(field, role="rating", evidence=replace(field.evidence, certainty=1))
                        return


def marks_of(records: Sequence[Node]) -> tuple[tuple[str, str], ...]:
    """`Pattern.marks` for the short `data-` attributes that all the records have, and that vary."""
    marks = []
    for attribute in records[0].attrs:
        if name := _DATA.fullmatch(attribute):
            values = {record.attrs.get(attribute, "") for record in records}
            if len(values) > 1 and all(map(_PLAIN_VALUE.fullmatch, values)):
                marks.append((name[1], f"@{attribute}"))
    return tuple(marks[:_MOST_MARKS])
