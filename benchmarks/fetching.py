"""Fetching from loopback sites, beside httpx with no guards, robots.txt or cache."""

import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import httpx

from benchmarks.harness import Figure, seconds, show
from tests.loopback import Site
from xqmid.fetch import Fetcher, Request

HOSTS = 20
PAGES = 300
PAGE = "<li>A record of some length, as in a list of results.</li>" * 1000


def at_once(urls: list[str]) -> None:
    with Fetcher() as fetcher, ThreadPoolExecutor(len(urls)) as pool:
        list(pool.map(fetcher.fetch, map(Request, urls)))


def run() -> Iterator[Figure]:
    with ExitStack() as stack:
        urls = [stack.enter_context(Site({"/": lambda _: time.sleep(0.2) or PAGE})).url for _ in range(HOSTS)]
        one = seconds(lambda: at_once(urls[:1]), clock=time.perf_counter)
        many = seconds(lambda: at_once(urls), clock=time.perf_counter)
    measured = f"{many * 1000:.0f} ms against {one * 1000:.0f} ms"
    yield Figure(f"fetching from {HOSTS} hosts of 200 ms each, against one", measured, "2x", many <= 2 * one)

    with Site({"/": PAGE}) as site, tempfile.TemporaryDirectory() as folder, httpx.Client() as peer:
        with Fetcher() as uncached, Fetcher(Path(folder)) as cached:
            jobs = (lambda: uncached.fetch(Request(site.url)), lambda: cached.fetch(Request(site.url)))
            ours, hit, theirs = (
                seconds(lambda job=job: [job() for _ in range(PAGES)], clock=time.thread_time) / PAGES * 1000
                for job in (*jobs, lambda: peer.get(site.url))
            )
        measured = f"{ours:.2f} ms, or {hit:.2f} ms from the cache; httpx {theirs:.2f} ms"
        yield Figure("CPU time to fetch a page of 58 kB", measured)


if __name__ == "__main__":
    show(run())
