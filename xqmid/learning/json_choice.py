"""Whether a page's records are to be read from its JSON, and from which of its lists."""

from collections.abc import Mapping, Sequence

from xqmid.errors import LearnError, UsageError
from xqmid.mine.json_records import JsonRegion, json_regions
from xqmid.mine.regions import Region, main_list
from xqmid.page import Page, visible_text
from xqmid.pattern import Pattern

#: The merit from which a list in a state may be a page's main list.
_LEAST_MERIT = 6.0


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
    found = json_regions(pages)
    if kind == "detail" or (kind != "auto" and is_data):
        found = [each for each in found if each.is_single == (kind == "detail")]
    if region is not None:
        numbered = {str(number): each for number, each in enumerate(found, len(shown) + 1)}
        named = {each.address: each for each in reversed(found)}
        best = (named | numbered).get(str(region).strip())
        if best is None and is_data:
            known = ", ".join(each.address or "1" for each in found[:8])
            raise UsageError(f"{pages[0].name} has no list {region}; xqmid inspect shows them: {known}")
        return best and best.pattern
    if examples:
        values = [str(value).casefold() for value in examples.values()]
        if not is_data and all(
            any(value in visible_text(page.body).casefold() for page in pages) for value in values
        ):
            return None
        found = [each for each in found if _holds(each, values)]
    if is_data and not found:
        start = " ".join(visible_text(pages[0].body)[:120].split())
        raise LearnError(f"{pages[0].name} holds no records{' with the examples' * bool(examples)}: {start}")
    if found and (is_data or examples or _is_main(found[0], shown)):
        return found[0].pattern
    return None


def _holds(region: JsonRegion, values: list[str]) -> bool:
    texts = [text.casefold() for _, each in region.pattern.walk() for text in each.evidence.texts]
    return all(any(value in text for text in texts) for value in values)


def _is_main(best: JsonRegion, shown: Sequence[Region]) -> bool:
    return best.merit >= _LEAST_MERIT and not main_list(shown)
