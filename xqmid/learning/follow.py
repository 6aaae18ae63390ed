"""Finding which link of a list's records leads to their detail pages."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING
from urllib.parse import urldefrag

from lxml import etree

from xqmid.errors import LearnError, XqmidError
from xqmid.learning.detail import detail_pattern
from xqmid.learning.finishing import rule_for
from xqmid.learning.kept_names import keep_names
from xqmid.learning.pipeline import described
from xqmid.mine.detail.page_text import fold
from xqmid.page import Page
from xqmid.pattern import Field, Pattern
from xqmid.rule import Result, Rule

if TYPE_CHECKING:
    from xqmid.meaning.domain import Domain

#: Each link is tried on this many records, and the one that is kept is learnt from this many.
TRIED_RECORDS = 3
LEARNT_RECORDS = 8
#: No more links than this are tried.
MOST_LINKS = 6
#: A link that records share, such as to a category, leads to no one record's page.
_OWN_LINKS = 0.7
#: What a new field is worth when no domain knows it: with a label or property, and with neither.
_STATED, _PLAIN = 0.5, 0.1
#: How much less a page counts whose headline is not what the record is called, such as its author's page.
_OTHER_SUBJECT = 0.2


@dataclass(frozen=True)
class Followed:
    """The link to follow, and the rule for the pages that it leads to."""

    #: The path of the field whose `@href`, or whose own value, is the link.
    path: str
    rule: Rule


@dataclass(frozen=True)
class _Visit:
    record: etree._Element
    page: Page


def follow(
    rule: Rule,
    result: Result,
    load: Callable[[str], Page],
    domain: "Domain | None" = None,
    previous: Rule | None = None,
) -> Followed:
    """Tries each link of the records in `result`, and keeps the one that yields the most new entities.

    Fields keep the names that they have in the `previous` rule for those pages.
    Raises `LearnError`, with what went wrong for each link, if none leads to pages that add anything.
    """
    if rule.pattern is None:
        raise LearnError(
            f"{rule.name} was written by hand, so its links are unknown; learn it to follow them"
        )
    pages: dict[str, Page | XqmidError | OSError] = {}

    def visit(links: Sequence[tuple[etree._Element, str]]) -> list[_Visit]:
        for _, url in links:
            if url not in pages:
                try:
                    pages[url] = load(url)
                except (XqmidError, OSError) as error:
                    pages[url] = error
        visits = [_Visit(record, page) for record, url in links if isinstance(page := pages[url], Page)]
        if 2 * len(visits) <= len(links):
            raise LearnError(next(str(pages[url]) for _, url in links if not isinstance(pages[url], Page)))
        return visits

    links = dict(_links(rule.pattern, result))
    gains, faults = {}, []
    for path, found in list(links.items())[:MOST_LINKS]:
        try:
            gains[path] = _gain(rule.pattern, visit(_spread(found)[:TRIED_RECORDS]), domain)
        except LearnError as error:
            faults.append(f"{path}: {error}")
    if not gains:
        causes = "; ".join(faults) or "the records have no links of their own"
        raise LearnError(f"{rule.name}: no link leads to detail pages ({causes}); learn it without --follow")
    path = max(gains, key=gains.__getitem__)
    sample = [each.page for each in visit(_spread(links[path]))]
    pattern = replace(
        detail_pattern(sample, domain), name=rule.pattern.name, namespace=rule.pattern.namespace
    )
    pattern = described(pattern, sample, domain)
    if previous:
        pattern = keep_names(pattern, previous, sample, domain)
    return Followed(path, rule_for(pattern, sample))


def _links(pattern: Pattern, result: Result) -> Iterator[tuple[str, list[tuple[etree._Element, str]]]]:
    """Each field with links of the records' own, the headline first. The same links count once."""
    seen = []
    for path, field in sorted(pattern.walk(), key=lambda each: not each[1].evidence.headline):
        if field.read == "image" or not (field.linked or field.read == "url" or field.type.name == "uri"):
            continue
        urls: dict[str, etree._Element] = {}
        steps = "/".join(f"{{*}}{step}" for step in path.split("/"))
        elements = [(record, each) for record in result.root if (each := record.find(steps)) is not None]
        for record, element in elements:
            url = urldefrag(element.get("href") or ("" if field.linked else element.text or "")).url
            if url.startswith(("http://", "https://", "file:")):
                urls.setdefault(url, record)
        if urls and len(urls) >= _OWN_LINKS * len(elements) and urls.keys() not in seen:
            seen.append(urls.keys())
            yield path, [(record, url) for url, record in urls.items()]


def _spread(links: Sequence[tuple[etree._Element, str]]) -> Sequence[tuple[etree._Element, str]]:
    """Links from all over the list."""
    return links[:: max(1, len(links) // LEARNT_RECORDS)][:LEARNT_RECORDS]


def _gain(listed: Pattern, visits: Sequence[_Visit], domain: "Domain | None") -> float:
    """What the pages add to their records. Raises `LearnError` if that is nothing."""
    fields = detail_pattern([each.page for each in visits], domain).fields
    known = [_values(each.record) for each in visits]
    names = {field.name for _, field in listed.walk()}

    def repeats(field: Field) -> bool:
        said = [
            fold("".join(values)) in held
            for values, held in zip(field.evidence.values, known, strict=True)
            if values
        ]
        return 2 * sum(said) > len(said)

    new = [field for field in fields if field.name not in names and not repeats(field)]
    if not new:
        raise LearnError("its pages tell nothing that the list does not")
    gain = sum(
        1 if field.name else _STATED if field.label or field.evidence.itemprop else _PLAIN for field in new
    )
    headline = next((field for field in fields if field.evidence.headline), None)
    return gain * (1 if headline and _is_about(headline, listed, visits) else _OTHER_SUBJECT)


def _values(record: etree._Element) -> set[str]:
    return {fold(each.get("text") or each.text or "") for each in record.iterdescendants()}


def _is_about(headline: Field, listed: Pattern, visits: Sequence[_Visit]) -> bool:
    """Whether most of the pages are headed by what the list calls their records."""
    name = next((field.name for field in listed.fields if field.evidence.headline), listed.fields[0].name)
    agreeing = 0
    for values, each in zip(headline.evidence.values, visits, strict=True):
        ours, theirs = fold("".join(values)), fold(each.record.findtext(f"{{*}}{name}") or "")
        agreeing += bool(ours and theirs) and (ours in theirs or theirs in ours)
    return 2 * agreeing > len(visits)
