"""One piece of the input through the rule, in whichever process this runs."""

import pickle
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import TypeAlias

from lxml import etree

from xqmid.database.bulk.input_pages import open_stretch, read_page
from xqmid.database.bulk.inputs import URL, FailedInput, File, Piece, Slice
from xqmid.database.bulk.job import Job, Outcome, Settings
from xqmid.errors import DriftError, XqmidError
from xqmid.fetch.archives import Capture
from xqmid.mine.paging.json_paging import speaks_of_more
from xqmid.page import Page
from xqmid.rule import Result, Rule, formats
from xqmid.rule.writer import Chunk

Item: TypeAlias = File | Capture | Page | FailedInput
#: A page's records, how many they are and its part of `Outcome.onward`; or why there are none.
Extracted: TypeAlias = tuple[Chunk, int, dict[str, str]] | FailedInput

#: What a file's name or a URL may hold, but neither XML nor a terminal should.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_RELEARN = "it is not built like the pages that the rule was learnt from, so extract it by itself"


def extract_shard(job: Job, shard: Sequence[Piece]) -> list[Outcome]:
    """The outcome of each piece of a shard."""
    return [extract_piece(piece, job.settings, partial(extract_alone, job)) for piece in shard]


def extract_alone(job: Job, item: Item) -> Extracted:
    """Extracts one page, as is done for each once its shard has failed as a whole."""
    return extract_page(_unpickled(job.rule), job.settings, item)


def extract_piece(piece: Piece, settings: Settings, extract: Callable[[Item], Extracted]) -> Outcome:
    """What `extract` gives for each page of the piece."""
    outcome = Outcome()

    def add(extracted: Extracted) -> None:
        if isinstance(extracted, FailedInput):
            outcome.failures.append(_printable(extracted.message))
        else:
            outcome.chunks.append(extracted[0])
            outcome.records += extracted[1]
            outcome.onward |= extracted[2]

    if not isinstance(piece, Slice):
        add(extract(piece))
        return outcome
    stretch = open_stretch(piece, settings)
    try:
        for capture in stretch:
            add(extract(capture))
    except OSError as error:
        add(FailedInput(f"{piece.archive.path}, byte {piece.start}: cannot be read: {error.strerror}"))
    return replace(outcome, skipped=stretch.skipped, began=stretch.began, ended=stretch.ended)


def extract_page(rule: Rule, settings: Settings, item: Item) -> Extracted:
    """The page's records, or why there are none. It never raises, so that the other pages are read."""
    if isinstance(item, FailedInput):
        return item
    try:
        page = read_page(item, settings)
        result = rule.extract(page)
        is_listed = (
            isinstance(item, Page)
            and URL.match(item.name)
            and not (rule.pattern and rule.pattern.kind == "detail")
        )
        goes_on = is_listed and (result.next or speaks_of_more(page, rule.pattern, len(result)))
        onward = {page.name: result.next or ""} if goes_on else {}
        if settings.with_page:
            result = _marked(result, page.url if isinstance(item, Capture) else page.name)
        return formats.render(result, settings.format), len(result), onward
    except DriftError as error:
        if rule.path or not error.signs:
            return FailedInput(str(error))
        # A rule learnt for this run is in no workspace, so there is nothing to repair.
        return FailedInput(f"{rule.name} on {item.name}: {'; '.join([*error.signs, _RELEARN])}")
    except XqmidError as error:
        return FailedInput(str(error))
    except Exception as error:
        return FailedInput(f"{item.name}: xqmid failed on this page ({error!r}); please report it")


@lru_cache(maxsize=4)
def _unpickled(rule: bytes) -> Rule:
    unpickled: Rule = pickle.loads(rule)
    return unpickled


def _marked(result: Result, origin: str | None) -> Result:
    """The result with `@page` on each record; `@page-` if the rule has its own use for that name."""
    pattern, records = result.pattern, list(result.root.iterchildren("*"))
    taken = dict(pattern.marks) if pattern else {name for record in records for name in record.attrib}
    name = "page"
    while name in taken:
        name += "-"
    for record in records:
        record.set(name, _printable(origin or ""))
    marked = pattern and replace(pattern, marks=(*pattern.marks, (name, "")))
    return Result(etree.tostring(result.root, encoding="unicode"), marked)


def _printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)
