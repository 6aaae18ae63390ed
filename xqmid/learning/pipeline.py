"""From pages to a rule: mine, name, type, print."""

import gc
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from xqmid.errors import LearnError, UsageError
from xqmid.fetch.loading import PageSource, as_pages
from xqmid.learning import steering
from xqmid.learning.detail import UNOPPOSED, detail_pattern, judge_detail, with_domain, with_doubt
from xqmid.learning.finishing import rule_for
from xqmid.learning.json_choice import choose_json
from xqmid.meaning.names import is_name, name_fields
from xqmid.mine.lists import list_pattern, table_pattern_of
from xqmid.mine.paging import next_link
from xqmid.mine.regions import find_doubts, main_list, regions
from xqmid.page import Page
from xqmid.page.block_page import detect_block_page
from xqmid.pattern import Pattern
from xqmid.roles.assignment import assign_roles
from xqmid.rule import Rule
from xqmid.values import type_pattern

if TYPE_CHECKING:
    from xqmid.meaning.domain import Domain

KINDS = ("auto", "list", "table", "detail")
# Fewer records than this may be the lines of an error or login page.
_FEW = 5


@contextmanager
def _uncollected() -> Iterator[None]:
    """Holds the cycle collector off.

    It would walk each page's tree over and over, and find nothing to free.
    """
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_uncollected()
def learn(
    pages: "PageSource | Iterable[PageSource]",
    name: str = "records",
    domain: "Domain | str | None" = None,
    region: int | str | None = None,
    examples: Mapping[str, str] | None = None,
    kind: str = "auto",
    *,
    table: int | None = None,
    totals: bool = False,
    rename: Mapping[str, str] | None = None,
    drop: Iterable[str] = (),
    namespace: str = "",
) -> Rule:
    """A rule for the records of `pages`, which are of one site. The same input always gives the same rule.

    `region` is a number from `xqmid inspect`, an XPath or a CSS selector; `table` is a number from
    `xqmid tables`; `examples` maps a field's name to a value that it has on the pages. `rename` and `drop`
    take the names that the fields would otherwise get. `totals` keeps a table's totals as marked records.
    Raises `LearnError` if there are no records.
    """
    pages = as_pages(pages)
    _check(pages, name, kind)
    pages = [page.retidied(pages[0].tidier) for page in pages]
    if isinstance(domain, str):
        from xqmid.meaning.domain import Domain

        domain = Domain.load(domain)
    if kind == "table" and table is None and region is None and not pages[0].is_data:
        from xqmid.learning.tables import find_main_table

        table = find_main_table(pages[0])
    if table is not None:
        if region is not None:
            raise UsageError("a region and a table were both chosen; give one of them")
        pattern = table_pattern_of(pages, table)
    else:
        pattern = _mine(pages, domain, region, examples or {}, kind)
    if totals:
        from xqmid.mine.tables import with_totals

        pattern = with_totals(pattern)
    pattern = replace(pattern, name=name, namespace=steering.namespace(namespace))
    pattern = replace(pattern, fields=steering.named_by_examples(pattern.fields, examples or {}))
    return rule_for(described(pattern, pages, domain, rename or {}, drop), pages)


def described(
    pattern: Pattern,
    pages: Sequence[Page],
    domain: "Domain | None" = None,
    rename: Mapping[str, str] | None = None,
    drop: Iterable[str] = (),
) -> Pattern:
    """A mined pattern with its names, its types and its link to the next page."""
    fields = assign_roles(pattern.fields) if pattern.kind == "table" else pattern.fields
    if domain and pattern.kind != "detail":
        from xqmid.meaning.domain import recognise

        fields = recognise(fields, domain)
    fields = name_fields(fields, by_heads=pattern.kind == "table" or pages[0].is_csv)
    pattern = type_pattern(replace(pattern, fields=fields), pages)
    return replace(
        pattern,
        fields=steering.edited(pattern.fields, rename or {}, drop),
        next="" if pattern.kind == "detail" or pages[0].is_data else next_link(pages),
        tidier=pages[0].tidier,
    )


def _check(pages: list[Page], name: str, kind: str) -> None:
    if not pages:
        raise UsageError("learn takes one or more pages, paths or URLs")
    if not is_name(name):
        raise UsageError(
            f"{name!r} cannot name an XML element; use letters, digits, - and _, starting with a letter"
        )
    if kind not in KINDS:
        raise UsageError(f"there is no kind {kind!r}; use one of {', '.join(KINDS)}")


def _mine(
    pages: list[Page],
    domain: "Domain | None",
    region: int | str | None,
    examples: Mapping[str, str],
    kind: str,
) -> Pattern:
    for page in pages:
        # An HTML parser hides a feed's titles, and leaves enough else to pass for records.
        if any(node.tag in ("rss", "feed") for node in page.body.elements):
            raise no_records(page, has_regions=False)
    found = [] if kind == "detail" or pages[0].is_data else regions(pages)
    if pattern := choose_json(pages, found, region, examples, kind):
        return pattern
    if kind == "detail":
        return detail_pattern(pages, domain)
    if region is not None:
        return list_pattern(steering.chosen(found, pages, region))
    best = steering.with_examples(found, examples) if examples else next(iter(found), None)
    is_open = kind == "auto" and not (examples and best)
    belief = (
        judge_detail(pages, best.records if best else [], best.probability if best else 0.0) if is_open else 0
    )
    belief = with_domain(belief, pages, domain)
    if belief > (0.5 if main_list(found) else UNOPPOSED):
        with suppress(LearnError):  # Pages that show no record may still hold a list.
            return with_doubt(detail_pattern(pages, domain), belief)
    if best is None and examples:
        raise LearnError(
            f"no list on {pages[0].name} holds all the examples; give them as the page shows them"
        )
    best = best if examples else main_list(found)
    if best is None or (max(map(len, best.records)) < _FEW and not examples and detect_block_page(pages[0])):
        raise no_records(pages[0], has_regions=bool(found))
    pattern = with_doubt(list_pattern(best), belief)
    return pattern if examples else replace(pattern, doubts=(*find_doubts(best, found), *pattern.doubts))


def no_records(page: Page, *, has_regions: bool) -> LearnError:
    """The error for a page that holds no list, with the cause if the page shows one."""
    if cause := detect_block_page(page):
        return LearnError(f"{page.name} holds no records: {cause}")
    advice = (
        "xqmid inspect shows what does repeat, and --region picks it"
        if has_regions
        else "nothing on it repeats"
    )
    return LearnError(f"{page.name} holds no list of records; {advice}")
