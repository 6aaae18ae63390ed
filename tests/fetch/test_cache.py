import os
import subprocess
import sys

import pytest

from tests.loopback import Answer
from xqmid.errors import FetchError
from xqmid.fetch import Fetcher, Reply, Request
from xqmid.fetch import httpcache as module


def entries(cache):
    return {path.name: path.read_bytes() for path in cache.glob("pages/*")}


def test_lifetime_refresh_and_offline(serve, fetcher, cache):
    site = serve({"/": "old"})
    fresh, stale = Request(site.url), Request(site.url, lifetime=0)
    with pytest.raises(FetchError, match="not in the cache"):
        fetcher.fetch(fresh, offline=True)
    fetcher.fetch(fresh)
    site.pages["/"] = "new"
    with Fetcher(cache) as later:
        again = later.fetch(fresh)
        assert (again.content, again.cached, again.charset) == (
            b"old",
            True,
            "utf-8",
        )
        assert later.fetch(stale, offline=True).content == b"old"
        assert len(site.visits) == 1
        assert later.fetch(fresh, refresh=True).content == b"new"
        site.pages["/"] = "newer"
        assert later.fetch(stale).content == b"newer"


@pytest.mark.parametrize(
    ("given", "asked", "value"),
    [
        ("ETag", "If-None-Match", '"v1"'),
        ("Last-Modified", "If-Modified-Since", "Mon, 01 Jan 2024 00:00:00 GMT"),
    ],
)
def test_a_stale_page_is_confirmed_and_then_fresh_again(serve, fetcher, given, asked, value):
    page = Answer("page", headers={given: value})
    site = serve({"/": lambda visit: Answer(status=304) if visit.headers[asked] == value else page})
    first = fetcher.fetch(Request(site.url))
    second = fetcher.fetch(Request(site.url, lifetime=0))
    assert (second.content, second.cached, len(site.visits)) == (b"page", True, 2)
    assert fetcher.fetch(Request(site.url)).fetched == second.fetched > first.fetched


def test_error_pages_and_those_held_back_leave_the_cache_as_it_was(serve, fetcher, cache):
    site = serve({"/": "records"})
    fetcher.fetch(request := Request(site.url, lifetime=0))
    before = entries(cache)
    site.pages["/"] = Answer(status=403)
    with pytest.raises(FetchError):
        fetcher.fetch(request)
    site.pages["/"] = "Please log in"
    reply = fetcher.fetch(request, keep=False)
    assert entries(cache) == before
    fetcher.keep(reply)
    assert fetcher.fetch(request, offline=True).content == b"Please log in"


def test_only_the_owner_can_read_the_cache(serve, fetcher, cache):
    fetcher.fetch(Request(serve({"/": "page"}).url))
    assert [path.stat().st_mode & 0o777 for path in (cache, *cache.rglob("*"))] == [0o700, 0o700, 0o600]


@pytest.mark.parametrize(
    "damage",
    [lambda data: data[:-1], lambda _: b"", lambda _: b"[]\n", lambda data: data.replace(b'n": 1', b'n": 2')],
)
def test_a_damaged_or_foreign_entry_is_fetched_again(serve, fetcher, cache, damage):
    fetcher.fetch(request := Request(serve({"/": "page"}).url))
    [path] = cache.glob("pages/*")
    path.write_bytes(damage(path.read_bytes()))
    reply = fetcher.fetch(request)
    assert (reply.content, reply.cached) == (b"page", False)


def test_an_unwritable_cache_costs_a_warning(serve, fetcher, cache, caplog):
    cache.write_text("a file")
    assert fetcher.fetch(Request(serve({"/": "page"}).url)).content == b"page"
    assert "was not cached" in caplog.text


def test_old_entries_and_abandoned_drafts_are_pruned(cache, monkeypatch):
    monkeypatch.setattr(module, "CACHE_BYTES", 3000)
    store = module.Cache(cache)
    (cache / "pages").mkdir(parents=True)
    (cache / "pages/x.tmp").touch()
    for age, key in enumerate(["x.tmp", *"abcd"]):
        if age:
            store.write(key, Reply(Request(""), "", bytes(1000)))
        os.utime(cache / "pages" / key, (age, age))
    assert sorted(entries(cache)) == ["c", "d"]


WRITER = """
import itertools, pathlib, sys
from xqmid.fetch import Reply, Request, httpcache
store = httpcache.Cache(pathlib.Path(sys.argv[1]))
for turn in itertools.count():
    store.write("key", Reply(Request(""), "", bytes([turn % 256]) * 300_000))
    turn or print(flush=True)
"""


def test_writers_that_race_and_are_killed_leave_a_whole_entry(cache):
    command = [sys.executable, "-c", WRITER, cache]
    store = module.Cache(cache)
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE) as one,
        subprocess.Popen(command, stdout=subprocess.PIPE) as two,
    ):
        try:
            one.stdout.readline(), two.stdout.readline()
            assert all(store.read("key", Request("")) for _ in range(100))
        finally:
            one.kill(), two.kill()
    assert len(store.read("key", Request("")).content) == 300_000
