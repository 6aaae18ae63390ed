"""Finding how a site pages where it has no link. A way counts only once it has given the second page."""

from dataclasses import replace
from pathlib import Path

from xqmid.database.sources.page_loader import Origin, PageLoader
from xqmid.database.sources.page_task import Task
from xqmid.database.sources.page_worker import extract_with
from xqmid.errors import DriftError, FetchError, PageError
from xqmid.fetch.content import Content
from xqmid.mine.paging import json_paging, replay
from xqmid.mine.paging.replay import Way
from xqmid.rule import Rule

#: No more requests than this are spent on guesses.
MOST_TRIALS = 24


def discover_paging(loader: PageLoader, rule: Rule, origin: Origin) -> tuple[Way | None, bool]:
    """The way from a site's page to the next, if no link leads there; and whether the page speaks of more."""
    assert origin.reply
    if json_paging.is_one_record(rule.pattern):
        return None, False
    source = loader.source
    loaded = origin.with_content(origin.reply.as_content(encoding=source.encoding))
    task = Task(source.name, Path(rule.name), "", source.tidier)
    first = extract_with(rule, task, loaded)
    has_more = bool(first.pager or first.more or first.total > max(first.count, first.last))
    if first.next or source.render or (page := loaded.content.page()).is_csv:
        return None, has_more and not first.next
    envelope = json_paging.envelope_of(page, rule.pattern)
    ways = [source.paging] * bool(source.paging)
    ways += json_paging.stated_ways(envelope or {}, loaded.content.url, loaded.link_header or "")
    ways += [] if page.is_data else replay.candidate_ways(page)
    # An API may say nothing of its further pages.
    if has_more or (page.is_data and first.more is None and not first.total):
        fields = [*source.form, *page.tree.xpath("//*[@type = 'hidden']/@name")]
        names = {**dict.fromkeys(fields), **(envelope or {})}
        ways += json_paging.counting_ways(names, loaded.content.url, has_more=has_more)
    tried: set[object] = set()
    for way in ways[: 4 * MOST_TRIALS]:
        trial = replace(task, paging=way)
        step = extract_with(rule, trial, loaded)
        led = loader.next_place(origin, step)
        if led is None or led in tried or len(tried) == MOST_TRIALS:
            continue
        tried.add(led)
        try:
            content, second = loader.content(*led)
            frame: Content | None = loaded.content if step.fragment else None
            records = extract_with(rule, trial, second.with_content(content, frame)).records()
        except (FetchError, PageError, DriftError):
            continue
        # Pinned records come again on every page, but none does after a right offset.
        again = len(records & first.records())
        if len(records) > again and (not again if way["by"] == "offset" else again <= first.count / 2):
            return way, True
    return None, has_more
