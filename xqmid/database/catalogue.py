"""The built-in document that lists the sources and views. Making it fetches nothing."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from lxml import etree

from xqmid.database.schemas import fields_of, source_schema, type_of
from xqmid.database.settings import Settings, Source
from xqmid.database.snapshot import Document, ReadReport, digest
from xqmid.database.source_uri import CATALOGUE, list_members
from xqmid.database.views.view_schema import view_schema
from xqmid.database.workspace import Workspace, stamp
from xqmid.rule.schema import UNREAD_ROLE, role_of
from xqmid.xquery import XS

LISTED_PAGES = 3
_PARTS = f"{{{XS}}}complexType/*/{{{XS}}}element[@name]"


def build_catalogue(workspace: Workspace, settings: Settings) -> Document:
    """What `doc("xqmid:catalogue")` gives."""
    report, root = ReadReport(), etree.Element("catalogue")
    for source in settings.sources.values():
        for detail in (False, True):
            report.watch(stamp, str(workspace.schema_path(source.name, detail=detail)))
        report.watch(stamp, str(workspace.keywords_path(source.name)))
        entry = etree.SubElement(root, "source", name=source.name)
        if source.max_pages:
            entry.set("max-pages", str(source.max_pages))
        _describe(workspace, entry, [source], source.domain, source_schema(workspace, source))
    for view in settings.views.values():
        entry = etree.SubElement(root, "view", name=view.name)
        if view.key:
            entry.set("key", " ".join(view.key))
        for name in view.sources:
            etree.SubElement(entry, "member", name=name)
        _describe(
            workspace, entry, list_members(view.name, settings), view.domain, view_schema(workspace, view)
        )
    xml = etree.tostring(root, encoding="unicode")
    return Document(CATALOGUE, CATALOGUE, digest(xml), xml, report=report)


def print_catalogue(catalogue: Document, settings: Settings) -> str:
    """The catalogue for a person, with each source's pages."""
    lines = []
    for entry in etree.fromstring(catalogue.xml):
        name = entry.attrib["name"]
        if entry.tag == "view":
            view = settings.views[name]
            merged = f", merged on {' and '.join(view.key)}" if view.key else ""
            lines.append(f"{name}: view of {', '.join(view.sources)}{merged}")
        else:
            pages = [re.sub(r"(?<=://)[^/?#]*@", "", page) for page in settings.sources[name].pages]
            more = f" and {len(pages) - LISTED_PAGES} more" if len(pages) > LISTED_PAGES else ""
            lines.append(f"{name}: {', '.join(pages[:LISTED_PAGES])}{more}")
        for kind in ("parameter", "field", "keyword"):
            if shown := [_shown(each) for each in entry.iterchildren(kind)]:
                lines.append(f"  {kind}s: {', '.join(shown)}")
    return "\n".join(lines)


def _shown(element: etree._Element) -> str:
    name = element.get("name", element.text or "") + "*" * ("repeated" in element.attrib)
    if element.tag == "field":
        kind = ", ".join(map(_shown, element)) or element.attrib["type"].removeprefix("xs:")
        return f"{name} ({kind})"
    return f"{name}={element.get('default')!r}" if "default" in element.attrib else name


def _describe(
    workspace: Workspace,
    entry: etree._Element,
    sources: Sequence[Source],
    domain: str | None,
    schema: etree._Element | None,
) -> None:
    if domain:
        entry.set("domain", domain)
    for name in dict.fromkeys(name for source in sources for name in source.takes):
        defaults = [source.parameters.get(name) for source in sources if name in source.takes]
        parameter = etree.SubElement(entry, "parameter", name=name)
        if None not in defaults:
            parameter.set("default", str(defaults[0]))
    _list_fields(entry, fields_of(schema))
    for word, _ in Counter(word for source in sources for word in workspace.keywords(source)).most_common():
        etree.SubElement(entry, "keyword").text = word


def _list_fields(parent: etree._Element, declarations: Mapping[str, etree._Element]) -> None:
    for name, declaration in declarations.items():
        if (role := role_of(declaration)) == UNREAD_ROLE:
            continue
        field = etree.SubElement(parent, "field", name=name, type=type_of(declaration) or "xs:string")
        if declaration.get("maxOccurs") == "unbounded":
            field.set("repeated", "true")
        if role:
            field.set("role", role)
        _list_fields(field, {part.attrib["name"]: part for part in declaration.iterfind(_PARTS)})
