"""Keywords against YAKE, what style adds, and search against a `contains()` scan."""

import random
import tempfile
import time
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path

import yake

import xqmid
from benchmarks.harness import Figure, seconds, show
from training.keywords import Article, articles, cross_validate, recalls
from xqmid.page import cascade, visible_text

RECORDS = 100_000
SEARCH = "count(xqmid:search($word))"
SCAN = 'count(doc("books")/*/*[contains(lower-case(.), $word)])'


def run() -> Iterator[Figure]:
    cases = articles()
    yield from _against_yake(cases)
    yield from _style(cases)
    yield from _search()


def _against_yake(cases: Sequence[Article]) -> Iterator[Figure]:
    extractor = yake.KeywordExtractor(top=10)

    def ours() -> list[list[str]]:
        # No round may profit from the style sheets that the last one read.
        cascade._index_sheet.cache_clear()
        return [[keyword.text for keyword in xqmid.keywords(case.page())] for case in cases]

    def theirs() -> list[list[str]]:
        texts = (visible_text(case.page().body) for case in cases)
        return [[text for text, _ in extractor.extract_keywords(each)] for each in texts]

    (recall, unlinked), (their_recall, _) = recalls(cases, ours()), recalls(cases, theirs())
    yield Figure(
        f"Keywords: recall in the top ten, on the {len(cases)} articles that the weights were fitted to",
        f"{recall:.2f}, unlinked {unlinked:.2f}; YAKE at its defaults {their_recall:.2f}",
        "0.46, unlinked 0.30",
        recall >= 0.46 and unlinked >= 0.30,
    )
    our_time, their_time = (seconds(job, repeats=2) / len(cases) for job in (ours, theirs))
    yield Figure(
        "Keywords: time for a page, parsing included",
        f"{our_time * 1000:.0f} ms, YAKE {their_time * 1000:.0f} ms: {their_time / our_time:.1f}x",
        "2x",
        their_time >= 2 * our_time,
    )


def _style(cases: Sequence[Article]) -> Iterator[Figure]:
    (recall, unlinked), _ = cross_validate(cases, style=True)
    yield Figure(
        "Keywords: recall with each site left out of the fitting",
        f"{recall:.3f}, unlinked {unlinked:.3f}",
        "0.36, unlinked 0.30",
        recall >= 0.36 and unlinked >= 0.30,
    )
    (recall, unlinked), _ = cross_validate(cases, style=False)
    yield Figure("Keywords: the same with style switched off", f"{recall:.3f}, unlinked {unlinked:.3f}")


def _search() -> Iterator[Figure]:
    """Elapsed time, since queries run in a worker. Each asks for a new word, so no answer is remembered."""
    vocabulary, xml = _books()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "books.xml").write_text(xml)
        (folder / "xqmid.toml").write_text('version = 1\n[sources.books]\npages = ["books.xml"]\n')
        with xqmid.Database(folder, cache=folder / "cache") as database:

            def ask(query: str, words: Sequence[str]) -> tuple[float, list[str]]:
                start = time.perf_counter()
                counts = [str(database.query(query, {"word": word})) for word in words]
                return (time.perf_counter() - start) / len(words), counts

            ask(SCAN, vocabulary[-1:])
            first, _ = ask(SEARCH, vocabulary[-1:])
            yield Figure(f"Search: the first, which indexes {RECORDS:,} records", f"{first:.1f} s")
            for kind, words in (("rare", vocabulary[5000:5005]), ("common", vocabulary[100:105])):
                (searched, found), (scanned, expected) = ask(SEARCH, words), ask(SCAN, words)
                assert found == expected
                ratio = scanned / searched
                yield Figure(
                    f"Search: a {kind} word ({found[0]} of {RECORDS:,} records) in a query",
                    f"{searched * 1000:.1f} ms, contains() {scanned * 1000:.0f} ms: {ratio:.0f}x",
                    "10x",
                    ratio >= 10,
                )


def _books() -> tuple[list[str], str]:
    """Made-up words, commonest first, and records that use them as Zipf's law has it."""
    chance = random.Random(1)
    # No word is a part or an inflection of another, so the search and the scan find the same records.
    vocabulary = list(
        dict.fromkeys("".join(chance.choices("bdfgkmnoprtuv", k=7)) + "x" for _ in range(30_000))
    )
    shares = list(accumulate(1 / rank for rank in range(1, len(vocabulary) + 1)))

    def words(count: int) -> str:
        return " ".join(chance.choices(vocabulary, cum_weights=shares, k=count))

    records = (
        f"<item><title>{words(4)}</title><author>{words(2)}</author><summary>{words(12)}</summary></item>"
        for _ in range(RECORDS)
    )
    return vocabulary, f'<?xml version="1.0"?><books>{"".join(records)}</books>'


if __name__ == "__main__":
    show(run())
