"""A rule worker's side: one page's bytes to XML."""

import codecs
import hashlib
import re
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from lxml import etree

from xqmid.database.errors import suggestion
from xqmid.database.sources.assembly import field_name, records_of
from xqmid.database.sources.page_task import FINGERPRINT, Extract, Task
from xqmid.engine.planner import check_rule
from xqmid.engine.saxon import run_rule
from xqmid.errors import PageError, RuleError, WorkspaceError
from xqmid.fetch.content import Content
from xqmid.mine.paging import unfollowable_pager
from xqmid.page import Page
from xqmid.rule import Result, Rule

KEPT_RULES = 256
_SAID_HTML = re.compile(r"\.(x?html?|mht(ml)?|webarchive)$|text/html|xhtml")
_SAID_XML = re.compile(r"[./+](xml|rss|atom|rdf)$")
_LOOKS_HTML = re.compile(rb"<!doctype\s+html|<html[\s>]", re.IGNORECASE)
_LOOKS_XML = re.compile(rb"\s*<(\?xml|rss[\s>]|feed[\s>])")
_PAGING_CALL = re.compile(r"pag(e|ing)|seite|next|more|postback|\(\W*\d+\W*\)(?<!void\(0\))", re.IGNORECASE)
#: Bytes at the start of a page by which its kind is told.
HEAD = 1024


def extract(task: Task, content: Content) -> Extract:
    """The page through its rule; an XML document with no rule, as it is. Raises `DriftError` and others."""
    rule = _rule(task.rule, task.version) if task.version else None
    document = None if rule and rule.pattern else _as_xml(content)
    if document is not None:
        xml = etree.tostring(document, encoding="unicode")
        if rule is None:
            records = records_of(document)
            return Extract(xml, len(records), as_is=True, links=_links(records, task))
        return _described(Result(run_rule(rule.xquery, xml)), task)
    if rule is None:
        missing = f"rules/{task.rule.name}, which {content.name} needs"
        flag = " --follow" if task.detail else ""
        raise RuleError(f"there is no {missing}; run: xqmid learn {task.source}{flag}")
    page = content.page(rule.pattern.tidier if rule.pattern else task.tidier)
    result = rule.extract(page)
    listed = not (task.detail or result.next or (rule.pattern and rule.pattern.kind == "detail"))
    pager = listed and len(result) > 0 and unfollowable_pager(page)
    return replace(_described(result, task), pager=pager, scripted=pager and _pages_by_script(page))


def _pages_by_script(page: Page) -> bool:
    handlers = page.tree.xpath(
        "//@onclick | //@href[contains(., 'javascript:')] | //*[@type = 'submit']/@name"
    )
    return any(map(_PAGING_CALL.search, handlers))


@lru_cache(maxsize=KEPT_RULES)
def _rule(path: Path, version: str) -> Rule:
    rule = Rule.load(path)
    check_rule(rule.xquery, f"rules/{path.name}")
    return rule


def _as_xml(content: Content) -> etree._Element | None:
    """The root of the page, unless it is HTML."""
    head = content.data[:HEAD].removeprefix(codecs.BOM_UTF8)
    looks_xml = _LOOKS_XML.match(head)
    if _SAID_HTML.search(content.kind) and (_LOOKS_HTML.search(head) or not looks_xml):
        return None
    marked = content.data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        encoding = None if marked else content.encoding
        parser = etree.XMLParser(encoding=encoding, resolve_entities="internal", huge_tree=True)
        # Feeds often have an empty line before their declaration.
        root = etree.fromstring(content.data if marked else content.data.lstrip(), parser)
    except (etree.XMLSyntaxError, LookupError) as error:
        if _LOOKS_HTML.match(head.lstrip()) or not (looks_xml or _SAID_XML.search(content.kind)):
            return None
        reason = getattr(error, "msg", error)
        raise PageError(f"{content.name} is not well-formed XML: {reason}") from error
    return None if etree.QName(root).localname.lower() == "html" else root


def _described(result: Result, task: Task) -> Extract:
    root = result.root
    records = records_of(root)
    following = root.attrib.pop("next", "")
    fingerprints = (
        hashlib.blake2b(etree.tostring(record, with_tail=False), digest_size=FINGERPRINT // 2).hexdigest()
        for record in records
    )
    return Extract(
        etree.tostring(root, encoding="unicode"),
        len(records),
        next=following,
        fingerprints="".join(fingerprints),
        links=_links(records, task),
    )


def _links(records: list[etree._Element], task: Task) -> list[str]:
    if not task.follow:
        return []
    steps = task.follow.split("/")
    links = []
    for record in records:
        fields = [record]
        for step in steps:
            fields = [part for each in fields for part in each.iterchildren("*") if field_name(part) == step]
        links.append(next(filter(None, map(_link, fields)), ""))
    if records and not any(links):
        linked = {
            field_name(each) for record in records for each in record.iterdescendants("*") if _link(each)
        }
        hint = suggestion(task.follow, linked, "fields with links")
        raise WorkspaceError(f"sources.{task.source}.follow: no record has a link in {task.follow}; {hint}")
    return links


def _link(field: etree._Element) -> str:
    text = (field.text or "").strip()
    return field.get("href") or (text if text.startswith(("http://", "https://", "file://")) else "")
