"""From pages to a rule: mine, name, type, print."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from math import log
from os import PathLike
from typing import TYPE_CHECKING

from xqmid import lazy
from xqmid.declaration import Declarations
from xqmid.errors import LearnError, LimitError, UsageError
from xqmid.fetch.loading import PageSource, as_pages
from xqmid.learning import steering
from xqmid.learning.columns import Reading
from xqmid.learning.detail import (
    choose_threshold,
    detail_pattern,
    has_facts,
    judge_detail,
    with_domain,
    with_doubt,
)
from xqmid.learning.examples import Examples, with_examples
from xqmid.learning.finishing import rule_for, with_user_schema
from xqmid.learning.json_choice import choose_json
from xqmid.learning.kept_names import keep_names
from xqmid.learning.wishes import fulfil_wishes, read_wishes
from xqmid.meaning.names import is_name, name_fields
from xqmid.mine.lists import list_pattern, table_pattern_of
from xqmid.mine.paging import next_link
from xqmid.mine.regions import Region, find_doubts, main_list, regions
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
#: So many further lists are tried for declared fields. Each must show this many more of them for each
#: step by which it is less likely, in log odds.
_RIVALS, _HANDICAP = 3, 0.2


@lazy.pause_collector()
def learn(
    pages: "PageSource | Iterable[PageSource]",
    name: str = "records",
    domain: "Domain | str | None" = None,
    region: int | str | None = None,
    examples: Mapping[str, str | Sequence[str]] | None = None,
    kind: str = "auto",
    *,
    fields: Declarations | None = None,
    schema: str | PathLike[str] | None = None,
    pins: Iterable[str] = (),
    table: int | None = None,
    totals: bool = False,
    rename: Mapping[str, str] | None = None,
    drop: Iterable[str] = (),
    namespace: str = "",
    previous: Rule | None = None,
) -> Rule:
    """A rule for the records of `pages`, which are of one site. The same input always gives the same rule.

    The records have just the `fields`, or the shape of the XSD `schema`, if either is given. Each of `pins`
    adds or corrects one field. Fields keep the names that they have in the `previous` rule, which also helps
    to find a pinned one whose selector no longer does.
    `region` is a number from `xqmid inspect`, an XPath or a CSS selector; `table` is a number from
    `xqmid tables`; `examples` maps a field's name to values that it has on the pages. `rename` and `drop`
    take the names that the fields would otherwise get. `totals` keeps a table's totals as marked records.
    Raises `LearnError` if there are no records.
    """
    wishes = read_wishes(fields, schema, pins, examples or {}, rename or {}, drop, previous)
    if schema and namespace:
        raise UsageError("the schema sets the namespace, so no other can be given")
    pages = as_pages(pages)
    _check(pages, name, kind)
    pages = [page.retidied(pages[0].tidier) for page in pages]
    if isinstance(domain, str):
        from xqmid.meaning.domain import Domain

        domain = Domain.load(domain)
    readings = find_readings(pages, domain, region, table, wishes.examples, kind)
    if previous and not wishes.declared:
        readings = (
            replace(
                each, pattern=keep_names(each.pattern, previous, pages, domain, wishes.rename, wishes.drop)
            )
            for each in readings
        )
    pattern = fulfil_wishes(readings, wishes, pages)
    if totals:
        from xqmid.mine.tables import with_totals

        pattern = with_totals(pattern)
    pattern = replace(pattern, name=name, namespace=steering.namespace(namespace))
    rule = rule_for(_paged(pattern, pages), pages, has_drops=bool(drop))
    return with_user_schema(rule, wishes.schema, pages) if wishes.schema else rule


def find_readings(
    pages: list[Page],
    domain: "Domain | None" = None,
    region: int | str | None = None,
    table: int | None = None,
    examples: Examples | None = None,
    kind: str = "auto",
) -> Iterator[Reading]:
    """The ways to take the pages' records, with named fields. The likeliest comes first."""
    if kind == "table" and table is None and region is None and not pages[0].is_data:
        from xqmid.learning.table_records import find_main_table

        table = find_main_table(pages[0])
    if table is not None:
        if region is not None:
            raise UsageError("a region and a table were both chosen; give one of them")
        readings = iter([Reading(table_pattern_of(pages, table))])
    else:
        readings = _list_readings(pages, domain, region, examples or {}, kind)
    return (replace(each, pattern=_named(each.pattern, pages, domain)) for each in readings)


def described(pattern: Pattern, pages: Sequence[Page], domain: "Domain | None" = None) -> Pattern:
    """A mined pattern with its names, its types and its link to the next page."""
    return _paged(type_pattern(_named(pattern, pages, domain), pages), pages)


def _named(pattern: Pattern, pages: Sequence[Page], domain: "Domain | None") -> Pattern:
    fields = assign_roles(pattern.fields) if pattern.kind == "table" else pattern.fields
    if domain and pattern.kind != "detail":
        from xqmid.meaning.domain import recognise

        fields = recognise(fields, domain)
    return replace(pattern, fields=name_fields(fields, by_heads=pattern.kind == "table" or pages[0].is_csv))


def _paged(pattern: Pattern, pages: Sequence[Page]) -> Pattern:
    link = "" if pattern.kind == "detail" or pages[0].is_data else next_link(pages)
    return replace(pattern, next=link, tidier=pages[0].tidier)


def _check(pages: list[Page], name: str, kind: str) -> None:
    if not pages:
        raise UsageError("learn takes one or more pages, paths or URLs")
    if not is_name(name):
        raise UsageError(
            f"{name!r} cannot name an XML element; use letters, digits, - and _, starting with a letter"
        )
    if kind not in KINDS:
        raise UsageError(f"there is no kind {kind!r}; use one of {', '.join(KINDS)}")


def _list_readings(
    pages: list[Page], domain: "Domain | None", region: int | str | None, examples: Examples, kind: str
) -> Iterator[Reading]:
    """The likeliest reading; and then, unless the user has chosen, those of the next few lists."""
    for page in pages:
        # An HTML parser hides a feed's titles, and leaves enough else to pass for records.
        if any(node.tag in ("rss", "feed") for node in page.body.elements):
            raise no_records(page, has_regions=False)
    found = [] if kind == "detail" or pages[0].is_data else regions(pages)
    yield (first := _mine(pages, found, domain, region, examples, kind))
    if region is None and not examples:
        for rival in [each for each in found if each is not first.region and main_list([each])][:_RIVALS]:
            odds = (first.region.score if first.region else 1) / max(rival.score, 1e-6)
            with suppress(LearnError, LimitError):
                yield Reading(list_pattern(rival), rival, _HANDICAP * (2 + log(max(odds, 1))))


def _mine(
    pages: list[Page],
    found: list[Region],
    domain: "Domain | None",
    region: int | str | None,
    examples: Examples,
    kind: str,
) -> Reading:
    if pattern := choose_json(pages, found, region, {name: each[0] for name, each in examples.items()}, kind):
        return Reading(pattern)
    if kind == "detail":
        return Reading(detail_pattern(pages, domain))
    if region is not None:
        chosen = steering.choose_region(found, pages, region)
        return Reading(list_pattern(chosen), chosen, is_chosen=True)
    best = with_examples(found, examples) if examples else next(iter(found), None)
    is_open = kind == "auto" and not (examples and best)
    belief = (
        judge_detail(pages, best.records if best else [], best.probability if best else 0.0) if is_open else 0
    )
    belief = with_domain(belief, pages, domain)
    if belief > choose_threshold(main_list(found)):
        with suppress(LearnError):  # Pages that show no record may still hold a list.
            pattern = detail_pattern(pages, domain)
            if belief > 0.5 or has_facts(pattern):
                return Reading(with_doubt(pattern, belief))
    if best is None and examples:
        raise LearnError(
            f"no list on {pages[0].name} holds all the examples; give them as the page shows them"
        )
    best = best if examples else main_list(found)
    if best is None or (max(map(len, best.records)) < _FEW and not examples and detect_block_page(pages[0])):
        raise no_records(pages[0], has_regions=bool(found))
    pattern = with_doubt(list_pattern(best), belief)
    doubts = () if examples else find_doubts(best, found)
    return Reading(replace(pattern, doubts=(*doubts, *pattern.doubts)), best, is_chosen=bool(examples))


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
