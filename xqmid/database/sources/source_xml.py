"""Pages put together as one document, each record joined with its detail page."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from copy import deepcopy

from lxml import etree

from xqmid.database.sources.page_task import Extract
from xqmid.page.outline import local_name

#: Marks a document whose root only holds XML documents together; `collection()` gives each by itself.
DOCUMENTS = "xqmid-documents"
_FEED_RECORDS = {"rss": "channel/item", "feed": "{*}entry", "RDF": "{*}item"}


def parse_xml(xml: str) -> etree._Element:
    """The root of XML that xqmid wrote."""
    return etree.fromstring(xml, etree.XMLParser(resolve_entities=False, huge_tree=True))


def serialize_document(root: etree._Element) -> str:
    """A document with the comments and processing instructions around its root, but without its DTD."""
    nodes = [*reversed(list(root.itersiblings(preceding=True))), root, *root.itersiblings()]
    return "".join(etree.tostring(each, encoding="unicode") for each in nodes)


def field_name(element: etree._Element) -> str:
    """An element's name, less any namespace."""
    return local_name(str(element.tag))


def records_of(root: etree._Element) -> list[etree._Element]:
    """A document's records: its root's children, or a feed's entries."""
    if getattr(root.getprevious(), "target", "") == DOCUMENTS:
        return [record for each in root for record in records_of(each)]
    entries = _FEED_RECORDS.get(etree.QName(root).localname)
    is_feed = entries and (root.tag == "rss" or "/Atom}" in str(root.tag) or "rdf-syntax" in str(root.tag))
    return root.findall(entries) if entries and is_feed else list(root.iterchildren("*"))


def detail_name(name: str, taken: Collection[str]) -> str:
    """What a detail page's field is called in the joined record."""
    return detail_name(f"detail-{name}", taken) if name in taken else name


def assemble(
    name: str, pages: Sequence[Extract], details: Mapping[str, Extract], declared: Collection[str]
) -> str:
    """One document of all the pages' records. `details` are by link; `declared` are the rule's fields."""
    roots = [parse_xml(page.xml) for page in pages]
    if details:
        records = [record for root in roots for record in records_of(root)]
        _join_details(records, [link for page in pages for link in page.links], details, declared)
    if len(roots) > 1 and any(page.as_is for page in pages) and not _are_one_list(roots):
        holder = etree.Element(name)
        holder.extend(roots)
        return f"<?{DOCUMENTS}?>" + etree.tostring(holder, encoding="unicode")
    for root in roots[1:]:
        roots[0].extend(list(root))
    return serialize_document(roots[0])


def _are_one_list(roots: Sequence[etree._Element]) -> bool:
    """Whether XML documents are parts of one list, so that nothing is lost by putting them under one root."""
    shapes = {(root.tag, tuple(root.attrib.items())) for root in roots}
    kinds = {child.tag for root in roots for child in root.iterchildren("*")}
    worded = any((root.text or "").strip() for root in roots)
    return len(shapes) == 1 and len(kinds) <= 1 and not worded and roots[0].tag != "rss"


def _join_details(
    records: Sequence[etree._Element],
    links: Iterable[str],
    details: Mapping[str, Extract],
    declared: Collection[str],
) -> None:
    taken = {
        *declared,
        *(field_name(field) for each in records for field in each.iterchildren("*")),
    }
    roots = {link: parse_xml(detail.xml) for link, detail in details.items()}
    for record, link in zip(records, links, strict=True):
        fields = roots[link].findall("*/*") if link in roots else []
        listed, detailed = _values(record.iterchildren("*")), _values(fields)
        for field in fields:
            name = field_name(field)
            if listed.get(name) == detailed[name]:
                continue
            joined = deepcopy(field)
            joined.tag, joined.tail = detail_name(name, taken), None
            for element in joined.iter("*"):
                element.tag = etree.QName(etree.QName(record).namespace, field_name(element)).text
            record.append(joined)


def _values(fields: Iterable[etree._Element]) -> dict[str, list[tuple[str | None, ...]]]:
    """What the fields of each name say, however they spell it."""
    values: dict[str, list[tuple[str | None, ...]]] = {}
    for field in fields:
        text = etree.tostring(field, method="text", encoding="unicode", with_tail=False) or field.get("text")
        values.setdefault(field_name(field), []).append((text, field.get("currency")))
    return values
