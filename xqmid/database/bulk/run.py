"""A run from start to end."""

import pickle
import re
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from xqmid.database.bulk.input_pages import load_input, read_first_pages, read_pipes
from xqmid.database.bulk.inputs import URL, File, Inputs, Piece
from xqmid.database.bulk.job import TIMEOUT, Job, Outcome, Output, Settings, Sharing, Tally
from xqmid.database.bulk.shard_worker import extract_page, extract_piece
from xqmid.errors import PageError, UsageError
from xqmid.fetch import Fetcher
from xqmid.page import Page
from xqmid.page.encodings import require_encoding
from xqmid.rule import Rule
from xqmid.rule.records import slot_of
from xqmid.rule.writer import open_stream

#: So many pages are read sooner than a worker starts. A rule is learnt from no more.
FEW_PAGES = 10

Learner = Callable[[Sequence[Page]], Rule]
Report = Callable[[str], None]


def extract_all(
    pages: Iterable[str],
    rule: Rule | Learner,
    out: BinaryIO | Path,
    *,
    report: Report,
    settings: Settings | None = None,
    sharing: Sharing | None = None,
    progress: Callable[[Tally, int], None] | None = None,
) -> Tally:
    """Writes the records of `pages` (files, folders, globs, archives, URLs or `-`) in order, as they come.

    `rule` may be a function that learns one from the first pages. A run to a `Path` can be resumed. A page
    that fails is counted and goes to `report`, as do notes; if all fail, nothing is written. `progress` is
    told the tally and how many pieces there are in all.
    """
    inputs, settings, sharing = Inputs(pages), settings or Settings(), sharing or Sharing()
    _check(inputs, settings, out)
    few = not inputs.has_archive and len(inputs) <= FEW_PAGES
    onward: dict[str, str] = {}
    urls = [item for item in inputs.items if isinstance(item, str) and URL.match(item)]
    with Fetcher() as fetcher:
        read_pipes(inputs, settings)
        if isinstance(rule, Rule):
            _check_text(rule)
        elif sample := read_first_pages(inputs, FEW_PAGES, settings, fetcher):
            rule = rule(sample)
            if not few and len(sample) == FEW_PAGES:
                report(
                    f"the rule is learnt from the first {FEW_PAGES} pages; xqmid learn lets you choose them"
                )
        else:
            raise _no_page(settings)
        with _opened(out, rule, inputs, settings, report) as output:
            tally, total = output.tally, len(inputs)
            left = islice(inputs, tally.pieces, None)
            pieces = (load_input(each, settings, fetcher) if isinstance(each, str) else each for each in left)
            if few and sharing == Sharing():
                outcomes = (
                    extract_piece(each, settings, partial(extract_page, rule, settings)) for each in pieces
                )
            else:
                outcomes = _shared_out(rule, settings, sharing, pieces, tally.offset)
            with closing(outcomes):
                for outcome in outcomes:
                    for failure in outcome.failures:
                        report(failure)
                    output.add(outcome)
                    onward |= outcome.onward
                    if progress:
                        progress(tally, total)
    tally.skipped += inputs.skipped
    if not (tally.pages or tally.failed):
        raise _no_page(settings)
    unread = [
        url
        for url, after in onward.items()
        if after not in urls and (after or len(urls) < 2 or url == urls[-1])
    ]
    if unread:
        report(
            f"{unread[-1]} has further pages, which extract does not read; to read the whole list, "
            "make it a source with xqmid learn NAME URL, and then run: xqmid query 'doc(\"NAME\")'"
        )
    if tally.skipped or not few or (tally.failed and total > 1):
        report(str(tally))
    return tally


def _check(inputs: Inputs, settings: Settings, out: BinaryIO | Path) -> None:
    """Refuses once what would otherwise fail on every page."""
    if settings.encoding:
        require_encoding(settings.encoding)
    if any(isinstance(item, str) and re.search(r"\{\d+\.\.", item) for item in inputs.items):
        raise UsageError("a counter such as {1..} is for sources; give this URL to: xqmid learn NAME URL")
    if settings.sites and not inputs.has_archive:
        raise UsageError("--site picks pages from WARC archives, and none was given")
    if settings.render and any(isinstance(item, File) for item in inputs.items):
        raise UsageError("--render is for pages at URLs; serve the files, as with `python -m http.server`")
    if isinstance(out, Path):
        from xqmid.database.bulk.checkpoints import check_target

        check_target(out, inputs)


def _check_text(rule: Rule) -> None:
    if rule.edited:
        from xqmid.engine.planner import check_rule

        check_rule(rule.xquery, rule.path or f"rule {rule.name}")


def _no_page(settings: Settings) -> PageError:
    if settings.sites:
        return PageError(f"no archived page is on {' or '.join(settings.sites)}; warcio index lists the URLs")
    return PageError("no archived response is a whole HTML page; warcio index lists what is there")


@contextmanager
def _opened(
    out: BinaryIO | Path, rule: Rule, inputs: Inputs, settings: Settings, report: Report
) -> Iterator[Output]:
    single = len(inputs) == 1 and not inputs.has_archive
    slot = slot_of(rule.pattern) if rule.pattern and not rule.edited else None
    if isinstance(out, Path):
        from xqmid.database.bulk.checkpoints import identify_run, open_resumable

        with open_resumable(out, settings.format, slot, report, single=single) as output:
            output.take_up(identify_run(rule, inputs, settings), report)
            try:
                yield output
            except KeyboardInterrupt:
                report(f"stopped after {output.tally}; the same command resumes")
                raise
    else:
        with open_stream(settings.format, out, slot, single=single) as writer:
            yield Output(writer)


def _shared_out(
    rule: Rule, settings: Settings, sharing: Sharing, pieces: Iterable[Piece], offset: int | None
) -> Generator[Outcome, None, None]:
    from xqmid.database.bulk.cluster import connect_cluster
    from xqmid.database.bulk.executor import run_in_order, start_local_executor

    with (
        connect_cluster(sharing.scheduler)
        if sharing.scheduler
        else start_local_executor(sharing.jobs) as executor
    ):
        yield from run_in_order(
            executor, Job(pickle.dumps(rule), settings, sharing.timeout or TIMEOUT), pieces, offset
        )
