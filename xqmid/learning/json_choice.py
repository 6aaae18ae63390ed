"""Whether a page's records are to be read from its JSON, and from which of its lists."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from xqmid.errors import LearnError, UsageError
from xqmid.learning.detail import judge_detail
from xqmid.mine.json_fields import columns_of
from xqmid.mine.json_records import JsonRegion, json_regions
from xqmid.mine.regions import Region, main_list
from xqmid.page import Page, visible_text
from xqmid.pattern import Pattern

#: The merit that a list in a state needs: on a page with no more text than `_SHELL`; on any other, under a
#: key that main lists have; and under another key.
LEAST_MERIT, _GOOD_MERIT, _UNNAMED_MERIT = 4.0, 5.5, 8.0
_SHELL = 1000
#: The merit that it needs on a page that looks like a detail page, or shows another list.
_SURE_MERIT = 10.0
#: The probability from which a list that the page shows is a rival; and one that is shorter than a list
#: under a key that main lists have.
_LIKELY, _LIKELY_IF_SHORTER = 0.5, 2 / 3
#: The probability of a detail page from which even a sure list is only what lies beside its subject.
_SURELY_DETAIL = 0.9
#: Shorter lists in the state of a page with text of its own are teasers.
_FEW = 5
#: So many records are looked for in the page's text.
_SOUGHT = 8
_SUBJECT = re.compile(r"(?:Product|ProductGroup|Article|Posting|Recipe|Movie|Book|QAPage)\b")


def choose_json(
    pages: Sequence[Page],
    shown: Sequence[Region],
    region: int | str | None,
    examples: Mapping[str, str],
    kind: str,
) -> Pattern | None:
    """The pattern of the list in JSON to learn; `None` to learn what the pages show.

    Lists in JSON are numbered on from the regions that are `shown`. Raises `LearnError` or `UsageError`.
    """
    is_data = pages[0].is_data
    if odd := next((page for page in pages if page.is_data != is_data), None):
        raise LearnError(f"{pages[0].name} and {odd.name} are not both HTML or both data; learn them apart")
    if kind == "detail" and not is_data:
        return None
    found = json_regions(pages)
    if region is not None:
        numbered = {str(number): each for number, each in enumerate(found, len(shown) + 1)}
        named = {each.address: each for each in reversed(found)}
        best = (named | numbered).get(str(region).strip())
        if best is None and is_data:
            known = ", ".join(each.address or "1" for each in found[:8])
            raise UsageError(f"{pages[0].name} has no list {region}; xqmid inspect shows them: {known}")
        return best.pattern if best else None
    if kind != "auto":
        found = [each for each in found if each.is_single == (kind == "detail")]
    if examples:
        values = [str(value).casefold() for value in examples.values()]
        if not is_data and all(
            any(value in visible_text(page.body).casefold() for page in pages) for value in values
        ):
            return None
        found = [each for each in found if _holds(each, values)]
    if is_data and not found:
        start = "" if pages[0].is_csv else ": " + " ".join(visible_text(pages[0].body)[:120].split())
        raise LearnError(f"{pages[0].name} holds no records{' with the examples' * bool(examples)}{start}")
    if found and (is_data or examples or _is_main(found[0], shown)):
        return found[0].pattern
    return None


def _holds(region: JsonRegion, values: list[str]) -> bool:
    texts = [text.casefold() for _, each in region.pattern.walk() for text in each.evidence.texts]
    return all(any(value in text for text in texts) for value in values)


def _is_main(best: JsonRegion, shown: Sequence[Region]) -> bool:
    """Whether a list in a state is what the page is there for, although the page does not show it."""
    page, count = best.pages[0], max(map(len, best.records))
    if count < 2 or best.merit < LEAST_MERIT:
        return False
    text, is_sure = visible_text(page.body), best.merit >= _SURE_MERIT
    if _is_shown(best, text) or _states_one_subject(page):
        return False
    if (rival := main_list(shown)) and not (is_sure and count >= 2 * len(rival.records[0])):
        is_shorter = best.is_named_main and len(rival.records[0]) < count
        if rival.probability > (_LIKELY_IF_SHORTER if is_shorter else _LIKELY):
            return False
    if len(text) <= _SHELL:
        return True
    if best.merit < (_GOOD_MERIT if best.is_named_main else _UNNAMED_MERIT) or count < _FEW:
        return False
    records, probability = (shown[0].records, shown[0].probability) if shown else ([], 0.0)
    most = _SURELY_DETAIL if is_sure and best.is_named_main else _LIKELY
    return judge_detail(best.pages, records, probability) <= most


def _is_shown(region: JsonRegion, text: str) -> bool:
    """Whether the page's text has most of the first records' titles, or else a phrase of each."""
    # The variants of one thing may follow each other under one title, so each value counts once.
    first = columns_of(max(region.records, key=len)[: _SOUGHT * 5])
    wordy = [
        (each.suggests("title"), values)
        for each in first.leaves(lists=True)
        if 2 * len(values := [*dict.fromkeys(each.texts)][:_SOUGHT]) > min(len(first.cells), _SOUGHT)
        if any(" " in value for value in values)
    ]
    return any(
        2 * sum(value[:30] in text for value in values) > len(values)
        for _, values in [each for each in wordy if each[0]][:1] or wordy
    )


def _states_one_subject(page: Page) -> bool:
    """Whether the page's metadata says that it is about one product, article or the like."""
    kinds = page.tree.xpath("//*[@property = 'og:type']/@content")
    nodes = [value for name, value in page.states if name == "ld+json"]
    for node in nodes:
        nodes += node if isinstance(node, list) else node.get("@graph", ()) if isinstance(node, dict) else ()
    stated = Counter(str(node.get("@type")) for node in nodes if isinstance(node, dict))
    return "product" in str(kinds) or any(
        _SUBJECT.search(kind) for kind, count in stated.items() if count < 3
    )
