"""A rule worker's side: one page's bytes to XML."""

import codecs
import hashlib
import re
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import webencodings
from lxml import etree

from xqmid.database.errors import suggest_name
from xqmid.database.sources.page_task import FINGERPRINT, Extract, Loaded, Task
from xqmid.database.sources.source_xml import field_name, records_of, serialize_document
from xqmid.engine.planner import check_rule
from xqmid.engine.saxon import run_rule
from xqmid.errors import IncompleteError, PageError, RuleError, WorkspaceError
from xqmid.fetch.content import Content
from xqmid.mine.paging import unfollowable_pager
from xqmid.mine.paging.fragments import insert_fragment
from xqmid.mine.paging.json_paging import envelope_of, follow_way, read_json_claims, stated_ways
from xqmid.mine.paging.replay import NextRequest, form_encoding, replay
from xqmid.mine.paging.totals import own_texts, read_claims
from xqmid.page import Page
from xqmid.rule import Result, Rule
from xqmid.rule.completeness import check_notice, ends_open
from xqmid.rule.drift.notice import NOTHING_FOUND

KEPT_RULES = 256
_DECLARED_ENCODING = re.compile(rb"""\s*<\?xml[^>]*encoding\s*=\s*["']([\w.:-]+)""")
_SAID_HTML = re.compile(r"\.(x?html?|mht(ml)?|webarchive)$|text/html|xhtml")
_SAID_XML = re.compile(r"[./+](xml|rss|atom|rdf)$")
_LOOKS_HTML = re.compile(rb"<!doctype\s+html|<html[\s>]", re.IGNORECASE)
_LOOKS_XML = re.compile(rb"\s*<(\?xml|rss[\s>]|feed[\s>])")
_PAGING_CALL = re.compile(r"pag(e|ing)|seite|next|more|postback|\(\W*\d+\W*\)(?<!void\(0\))", re.IGNORECASE)
_ROWS = re.compile(rb"\s*(?:<!--.*?-->\s*)*<(?:tr|tbody)[\s>]", re.IGNORECASE | re.DOTALL)
_ENDED = re.compile(
    r"\bno (?:more|further|\w+ (?:here|yet|to))\b|\bend of\b|that.s all|keine weiteren|없습니다",
    re.IGNORECASE,
)
#: A text with more bytes of letters than this is a sentence, and not a caption such as "Previous page".
_SENTENCE = 18
#: Bytes at the start of a page by which its kind is told.
HEAD = 1024


def extract(task: Task, loaded: Loaded) -> Extract:
    """The page through its rule; an XML document with no rule, as it is. Raises `DriftError` and others."""
    return extract_with(_rule(task.rule, task.version) if task.version else None, task, loaded)


def extract_with(rule: Rule | None, task: Task, loaded: Loaded) -> Extract:
    """As `extract`, with a rule that need not be saved yet."""
    content = loaded.content
    is_whole = _LOOKS_HTML.search(content.data[:HEAD]) and not content.data.lstrip().startswith(b"{")
    if rule and loaded.frame and not is_whole:
        return _extract_fragment(rule, task, content, loaded.frame)
    document = None if rule and rule.pattern else _as_xml(content)
    if document is not None:
        xml = serialize_document(document)
        if rule is None:
            records = records_of(document)
            return Extract(xml, len(records), as_is=True, links=_links(records, task))
        return _described(Result(run_rule(rule.xquery, xml)), task)
    if rule is None:
        missing = f"rules/{task.rule.name}, which {content.name} needs"
        flag = " --follow" if task.detail else ""
        raise RuleError(f"there is no {missing}; run: xqmid learn {task.source}{flag}")
    page = content.page(rule.pattern.tidier if rule.pattern else task.tidier)
    # This parses all of a page's JSON, so it is done before the records take their share of memory.
    envelope = envelope_of(page, rule.pattern)
    result = rule.extract(page)
    described = _described(result, task)
    if task.detail or (rule.pattern and rule.pattern.kind == "detail"):
        return described
    header, count = loaded.link_header, described.count
    if header is not None:
        claims = read_claims(page, count) if envelope is None else read_json_claims(envelope, count)
        claims = claims._replace(total=claims.total or loaded.total)
        # A person's rule may leave records out on purpose.
        described = replace(described, **(claims._replace(total=0) if rule.edited else claims)._asdict())
    if result.next:
        return described
    if task.paging and header is not None:
        step = follow_way(task.paging, envelope or {}, content.url, header, count)
        if step := step or (replay(page, task.paging) if envelope is None else None):
            return _with_step(described, step)
    if envelope is not None:
        pager = (
            not task.paging and described.more is not False and any(stated_ways(envelope, "", header or ""))
        )
        return replace(described, pager=pager, scripted=pager)
    pager = count > 0 and unfollowable_pager(page)
    return replace(described, pager=pager, scripted=pager and _pages_by_script(page))


def find_notice(empty: Content, before: Content) -> str | None:
    """The sentence that a page with no records has and the page before it lacks.

    It is empty if there is none, and None if the page says that the list has ended.
    """
    if not empty.data.strip():
        return ""
    if (envelope := envelope_of(page := empty.page())) is not None:
        return next((str(value) for path, value in envelope.items() if value and "error" in path.lower()), "")
    known = set(own_texts(before.page(), frame=True))
    texts = [text for text in own_texts(page) if text not in known]
    if any(NOTHING_FOUND.search(text) or _ENDED.search(text) for text in texts):
        return None
    return next((text for text in texts if len(re.sub(r"[\W\d]", "", text).encode()) > _SENTENCE), "")


def _extract_fragment(rule: Rule, task: Task, content: Content, frame: Content) -> Extract:
    envelope = (envelope_of(content.page()) if content.data.lstrip().startswith(b"{") else None) or {}
    if envelope:
        markup = max(
            (each for each in envelope.values() if isinstance(each, str) and "<" in each), key=len, default=""
        )
        content = replace(content, data=markup.encode(errors="replace"), kind="", encoding="utf-8")
    nothing = Extract(f"<{task.source}/>", 0)
    if not content.data.strip():
        return nothing
    first = frame.page(task.tidier)
    data = b"<table>%s</table>" % content.data if _ROWS.match(content.data) else content.data
    # A fragment declares no encoding, and its links start from the page that it is put into.
    fragment = replace(
        content, data=data, url=first.base, encoding=content.encoding or form_encoding(first)
    ).page()
    if ends_open(fragment) or (not content.data.rstrip().endswith(b">") and b"<" in content.data):
        raise IncompleteError(f"{content.name} is cut off: it ends inside an element; fetch it again")
    if (page := insert_fragment(first, fragment)) is None:
        check_notice(fragment, lambda _: False)
    described = _described(rule.extract(page), task) if page else nothing
    ways = (way for way in stated_ways(envelope, "", "") if way["by"] == "url")
    step = replay(fragment, task.paging) or next(
        (follow_way(way, envelope, content.url, "", 0) for way in ways), None
    )
    described = replace(described, next="", more=read_json_claims(envelope, 0).more)
    return _with_step(described, step._replace(fragment=True)) if step else described


def _with_step(described: Extract, step: NextRequest) -> Extract:
    rest = step._asdict()
    return replace(described, next=rest.pop("url"), **rest)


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
    declared = _DECLARED_ENCODING.match(head)
    label = content.encoding or (declared[1].decode() if declared else "utf-8")
    try:
        # A label means what it does to a browser, so that EUC-KR takes in CP949.
        text = webencodings.decode(content.data, label, errors="strict")[0]
        parser = etree.XMLParser(encoding="utf-8", resolve_entities="internal", huge_tree=True)
        # Feeds often have an empty line before their declaration.
        root = etree.fromstring(text.lstrip().encode(), parser)
    except (etree.XMLSyntaxError, LookupError, UnicodeError) as error:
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
        hint = suggest_name(task.follow, linked, "fields with links")
        raise WorkspaceError(f"sources.{task.source}.follow: no record has a link in {task.follow}; {hint}")
    return links


def _link(field: etree._Element) -> str:
    text = (field.text or "").strip()
    return field.get("href") or (text if text.startswith(("http://", "https://", "file://")) else "")
