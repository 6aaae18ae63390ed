"""Reads a user's XSD of a root with repeated records, as a tree of places to fill."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, NoReturn

from lxml import etree

from xqmid.declaration import MOST_FIELDS, QUANTITIES, Declared, find_named_unit
from xqmid.errors import UsageError
from xqmid.page.outline import local_name
from xqmid.pattern import TypeName
from xqmid.roles.vocabulary import match_names, roles, split_words
from xqmid.values import find_unit

#: Attributes of a value's element that come from the value's own, by their names.
_OWN = {"currency": "currency", "unit": "unit", "text": "text", "href": "href", "url": "href", "link": "href"}
_TYPES: dict[str, TypeName] = {
    **dict.fromkeys(("decimal", "double", "float"), "decimal"),
    **dict.fromkeys(("integer", "gYear"), "integer"),
    "date": "date",
    "dateTime": "dateTime",
    "anyURI": "uri",
}
_UNSUPPORTED_TYPES = ("QName", "NOTATION", "IDREF", "ENTITY", "hexBinary", "base64Binary")
#: The names that say too little without that of the element around them.
_VAGUE = ("name", "value", "amount", "text", "count", "id", "url", "href", "link", "src")


@dataclass(frozen=True)
class Place:
    """An element or attribute of the output."""

    name: str
    namespace: str
    is_attribute: bool
    least: int
    most: int | None
    #: The built-in type of its value; empty if it holds elements.
    base: str = ""
    #: For each step that restricts that type, the values of each facet.
    facets: tuple[dict[str, list[str]], ...] = ()
    nillable: bool = False
    fixed: str | None = None
    #: The field that gives its value, or `field/@name`; `@name` is an attribute of its element's field.
    field: str = ""
    parts: tuple["Place", ...] = ()

    def walk(self) -> Iterator["Place"]:
        yield self
        for part in self.parts:
            yield from part.walk()


@dataclass(frozen=True)
class UserSchema:
    """The root, whose last part is the record, and the fields that fill a record."""

    path: Path
    root: Place
    fields: tuple[Declared, ...]
    _schema: Any

    def list_faults(self, root: etree._Element) -> list[str]:
        """Where a document does not meet the file, and why."""
        return [f"{each.path}: {each.reason}" for each in self._schema.iter_errors(root)]


def read_user_schema(path: str | PathLike[str]) -> UserSchema:
    """Raises `UsageError` for a faulty file, or for a construct that cannot be filled."""
    path = Path(path)
    schema = _load(path)
    reader = _Reader(path)
    inner = {each.name for element in schema.elements.values() for each in element.iterchildren()}
    roots = [each for each in schema.elements.values() if each.name not in inner and _find_records(each)]
    if len(roots) != 1:
        found = f"it has {' and '.join(each.local_name for each in roots)}" if roots else "it has none"
        raise UsageError(
            f"{path}: one root element is needed, whose children are the records, with "
            f'maxOccurs="unbounded"; {found}'
        )
    root = reader.read_root(roots[0])
    if not reader.fields:
        raise UsageError(f"{path}: {root.parts[-1].name} has no elements or attributes to fill")
    return UserSchema(path, root, tuple(reader.fields.values()), schema)


def _load(path: Path) -> Any:
    import xmlschema

    try:
        # libxml2 reads every encoding, and words the faults of XML better.
        parser = etree.XMLParser(resolve_entities=False)
        text = etree.tostring(etree.fromstring(path.read_bytes(), parser), encoding="unicode")
        with warnings.catch_warnings():
            warnings.simplefilter("error", xmlschema.XMLSchemaImportWarning)
            warnings.simplefilter("error", xmlschema.XMLSchemaIncludeWarning)
            folder = path.resolve().parent.as_uri() + "/"
            return xmlschema.XMLSchema10(text, base_url=folder, allow="sandbox", defuse="always")
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror or error}") from error
    except etree.XMLSyntaxError as error:
        raise UsageError(f"{path} is not well-formed XML: {error.msg}") from error
    except (xmlschema.XMLSchemaException, Warning, SyntaxError, RecursionError) as error:
        cause = str(getattr(error, "message", error)).splitlines()[0].rstrip(":.")
        place = f", at {error.path}" if getattr(error, "path", None) else ""  # type: ignore[union-attr]
        note = "; imports are read from the schema's own folder only" * (
            "block" in cause or "remote" in cause
        )
        raise UsageError(f"{path} is no usable XSD 1.0{place}: {cause}{note}") from error


def _find_records(root: Any) -> list[Any]:
    """The children that may repeat, on their own or with their group."""
    if not root.type.has_complex_content():
        return []
    group = root.type.content
    return [each for each in group.iter_elements() if each.max_occurs != 1 or group.max_occurs != 1]


class _Reader:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.fields: dict[str, Declared] = {}

    def read_root(self, root: Any) -> Place:
        above = (root.local_name,)
        members = list(self._members(root.type.content, above, 1, 1))
        records = [each for each in members if each[2] != 1]
        if len(records) != 1 or root.identities:
            self._refuse(
                above, "xs:key or xs:unique" if root.identities else "a root with several kinds of record"
            )
        attributes = [each for name, each in root.attributes.items() if name and each.use == "required"]
        unfilled = [each for each, least, most in members if least and most == 1]
        if unfilled := unfilled + [each for each in attributes if each.fixed is None]:
            raise UsageError(
                f"{self._path}: {root.local_name}/{unfilled[0].local_name} is required, but cannot be "
                "filled, since it is no part of a record; make it optional"
            )
        element, least, most = records[0]
        record = replace(self._element(element, above, 1, 1, required=True), least=least, most=most)
        amounts = [name for name, each in self.fields.items() if each.type == "money"]
        # A currency that stands apart is that of the amount which its name tells, or else of the first.
        for name in [name for name in self.fields if amounts and split_words(name)[-1:] == ("currency",)]:
            amount = next((each for each in amounts if name.startswith(each)), amounts[0])
            record = _redirect(record, self.fields.pop(name).name, f"{amount}/@currency")
        fixed = (self._attribute(each, above, required=True) for each in attributes)
        return _place(root, False, 1, 1, parts=(*fixed, record))

    def _members(
        self, group: Any, path: tuple[str, ...], least: int, most: int | None
    ) -> Iterator[tuple[Any, int, int | None]]:
        """A group's elements, with how often each must and may occur."""
        least, most = least * group.min_occurs, _times(most, group.max_occurs)
        if len(group) > 1 and group.model == "choice" and most is not None:
            self._refuse(path, "xs:choice")
        if len(group) > 1 and group.model != "choice" and most != 1:
            self._refuse(path, "a repeated sequence of several elements")
        least = 0 if len(group) > 1 and group.model == "choice" else least
        for each in group:
            if hasattr(each, "model"):
                yield from self._members(each, path, least, most)
            elif each.name and _times(most, each.max_occurs) != 0:
                yield each, least * each.min_occurs, _times(most, each.max_occurs)
            elif not each.name and least and each.min_occurs:
                self._refuse(path, "a required xs:any")

    def _element(
        self, element: Any, above: tuple[str, ...], least: int, most: int | None, *, required: bool
    ) -> Place:
        path, kind = (*above, element.local_name), element.type
        if len(path) > 12 or len(self.fields) > MOST_FIELDS:
            self._refuse(path[:4], f"recursion, or more than {MOST_FIELDS} fields,")
        if element.abstract or getattr(kind, "abstract", False) or element.identities:
            self._refuse(path, "xs:key or xs:unique" if element.identities else "an abstract declaration")
        required = required and least > 0
        place = _place(element, False, least, most, nillable=element.nillable, fixed=element.fixed)
        is_untyped = local_name(kind.name or "") == "anyType"
        attributes = [each for name, each in element.attributes.items() if name and each.use != "prohibited"]
        if is_untyped or kind.has_simple_content():
            own = [self._attribute(each, path, required=required, of_value=True) for each in attributes]
            simple = None if is_untyped else kind if kind.is_simple() else kind.content
            place = self._value(
                replace(place, parts=tuple(own)), simple, path, required and not place.nillable
            )
        else:
            members = self._members(kind.content, path, 1, 1)
            own = [self._attribute(each, path, required=required) for each in attributes]
            own += [self._element(each, path, low, high, required=required) for each, low, high in members]
            place = replace(place, parts=tuple(own))
        if most != 1:
            names = [each.field for each in place.walk() if each.field in self.fields]
            if len(names) > 1:
                self._refuse(path, "a repeated element with several values")
            self.fields |= {name: replace(self.fields[name], repeated=True) for name in names}
        return place

    def _attribute(
        self, attribute: Any, above: tuple[str, ...], *, required: bool, of_value: bool = False
    ) -> Place:
        is_required = attribute.use == "required"
        place = _place(attribute, True, int(is_required), 1, fixed=attribute.fixed)
        if of_value and place.name in _OWN:
            place = replace(place, field=f"@{_OWN[place.name]}")
        return self._value(place, attribute.type, (*above, place.name), required and is_required)

    def _value(self, place: Place, kind: Any, path: tuple[str, ...], required: bool) -> Place:
        """The place with its type, and with a new field unless its value is given."""
        facets, names = [], []
        while kind is not None:
            if kind.is_list() or kind.is_union():
                self._refuse(path, "xs:list" if kind.is_list() else "xs:union")
            if (kind.name or "").startswith("{http://www.w3.org/2001/XMLSchema}"):
                names.append(kind.local_name)
            else:
                facets.append(_read_facets(kind.elem))
            kind = kind.base_type if kind.is_simple() else kind.content
        base = names[0] if (names and not names[0].startswith("any")) or names[:1] == ["anyURI"] else "string"
        if base in _UNSUPPORTED_TYPES:
            self._refuse(path, f"the type xs:{base}")
        place = replace(place, base=base, facets=tuple(facets))
        if place.field or place.fixed is not None:
            return place
        inner = path[2:] or path[1:]
        name = "-".join(inner[-2:]) if inner[-1] in _VAGUE or inner[-1] in self.fields else inner[-1]
        name = next(
            each for each in (name, "-".join(inner), f"{name}-{len(self.fields)}") if each not in self.fields
        )
        own = {each.field: each.fixed for each in place.parts}
        wanted: TypeName = next((_TYPES[each] for each in names if each in _TYPES), "text")
        is_money = any(
            roles()[role].kind == "money" for role, weight in match_names(name).items() if weight > 0.7
        )
        unit = find_unit(own.get("@unit") or find_named_unit(name)) if wanted in QUANTITIES else None
        if wanted == "decimal" and not unit and (is_money or "@currency" in own):
            wanted = "money"
        choices = next((each["enumeration"] for each in facets if "enumeration" in each), [])
        choices = ["true", "false", "yes", "no"] if base == "boolean" else choices
        self.fields[name] = Declared(
            name,
            wanted,
            False,
            required,
            unit.symbol if unit else "",
            choices=tuple(choices) * (wanted == "text"),
        )
        return replace(place, field=name)

    def _refuse(self, path: tuple[str, ...], construct: str) -> NoReturn:
        raise UsageError(f"{self._path}: in {'/'.join(path)}, {construct} is not supported")


def _place(declaration: Any, is_attribute: bool, least: int, most: int | None, **more: Any) -> Place:
    name = etree.QName(declaration.name)
    return Place(name.localname, name.namespace or "", is_attribute, least, most, **more)


def _redirect(place: Place, old: str, new: str) -> Place:
    parts = tuple(_redirect(each, old, new) for each in place.parts)
    return replace(place, field=new if place.field == old else place.field, parts=parts)


def _read_facets(restriction: Any) -> dict[str, list[str]]:
    facets: dict[str, list[str]] = {}
    for child in restriction:
        if "value" in child.attrib:
            facets.setdefault(local_name(child.tag), []).append(child.attrib["value"])
    return facets


def _times(one: int | None, other: int | None) -> int | None:
    return 0 if 0 in (one, other) else None if one is None or other is None else one * other
