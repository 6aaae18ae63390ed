import gzip
import itertools
import ssl
import threading
import time
import zlib
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.loopback import Answer, Site, redirect
from xqmid import limits
from xqmid.errors import FetchError, LimitError, RobotsError, StatusError
from xqmid.fetch import Fetcher, Request, throttle, transport


def in_turn(*answers):
    remaining = iter(answers)
    return lambda _: next(remaining)


@pytest.fixture
def holds(monkeypatch):
    """The seconds for which hosts are put on hold, without the waiting."""
    asked = []
    monkeypatch.setattr(throttle.Host, "hold", lambda _, seconds, status: asked.append(seconds))
    return asked


def test_a_reply_says_where_it_ended_and_what_it_is(serve, fetcher):
    page = Answer(b"caf\xe9", headers={"Content-Type": 'Text/HTML; Charset="ISO-8859-1"'})
    site = serve({"/a": redirect("b/../c?x=1"), "/c": page})
    reply = fetcher.fetch(Request(site.url + "/a"))
    assert (reply.url, reply.content) == (site.url + "/c?x=1", b"caf\xe9")
    assert (reply.content_type, reply.charset, reply.cached) == ("text/html", "windows-1252", False)
    assert site.visits[0].headers["User-Agent"].startswith("xqmid/")


def test_urls_are_encoded_once(serve, fetcher):
    site = serve({"/caf%C3%A9%20x": "ok"})
    fetcher.fetch(Request(site.url + "/café x?q=a%26b#top", form=(("r", "é &"),)))
    assert site.paths == ["/caf%C3%A9%20x?q=a%26b&r=%C3%A9+%26"]


@pytest.mark.parametrize(("status", "method", "body"), [(303, "GET", b""), (307, "POST", b"q=a%26b")])
def test_a_posted_form_follows_a_redirect_as_in_a_browser(serve, fetcher, status, method, body):
    site = serve({"/": redirect("/found", status), "/found": "ok"})
    fetcher.fetch(Request(site.url, "POST", (("q", "a&b"),)))
    assert [(visit.method, visit.body) for visit in site.visits] == [("POST", b"q=a%26b"), (method, body)]


@pytest.mark.parametrize("status", [202, 204, 206, 304, 403, 404])
def test_anything_but_a_whole_page_is_an_error(serve, fetcher, status):
    site = serve({"/": Answer(status=status)})
    with pytest.raises(StatusError, match=f"{site.url}.*{status}") as raised:
        fetcher.fetch(Request(site.url))
    assert (raised.value.status, len(site.visits)) == (status, 1)


@pytest.mark.parametrize("url", ["http://", "http://a b/", "http://[/", "http://127.0.0.1:x/", "shop.test/a"])
def test_a_faulty_url_is_named(fetcher, names, url):
    with pytest.raises(FetchError, match="not a URL"):
        fetcher.fetch(Request(url))


def test_unreachable_hosts_are_named(fetcher, names):
    with Site() as site:
        pass
    with pytest.raises(FetchError, match="cannot connect"):
        fetcher.fetch(Request(site.url))
    with pytest.raises(FetchError, match=r"cannot find the host gone\.test"):
        fetcher.fetch(Request("http://gone.test/"))


def test_passing_failures_are_tried_three_times(serve, fetcher):
    site = serve({"/a": in_turn(Answer(status=502), Answer(status=503), "ok"), "/b": Answer(status=500)})
    assert fetcher.fetch(Request(site.url + "/a")).content == b"ok"
    with pytest.raises(StatusError, match="500"):
        fetcher.fetch(Request(site.url + "/b"))
    assert site.paths == ["/a"] * 3 + ["/b"] * 3


def test_retry_after_holds_the_host(serve, fetcher, holds):
    site = serve({"/": in_turn(Answer(status=429, headers={"Retry-After": "7"}), "ok")})
    assert fetcher.fetch(Request(site.url)).content == b"ok"
    assert holds == [7]


def test_retry_after_past_the_cap_is_neither_waited_for_nor_cut_short(serve, fetcher):
    site = serve({"/": Answer(status=503, headers={"Retry-After": "3600"})})
    with pytest.raises(StatusError, match="wait 3600 s"):
        fetcher.fetch(Request(site.url))
    assert len(site.visits) == 1


@pytest.mark.parametrize(
    ("value", "seconds"), [(" 5", 5), ("Mon, 01 Jan 2024 00:00:09 GMT", 9), ("soon", 0), ("-1", 0), ("", 0)]
)
def test_retry_after_is_read_against_the_sites_own_clock(value, seconds):
    assert throttle.retry_after(value, "Mon, 01 Jan 2024 00:00:00 GMT") == seconds


def test_a_turn_waits_for_the_delay_and_for_holds(monkeypatch):
    class Clock(threading.Event):
        now = 0

        def wait(self, seconds):
            self.now += seconds

    clock = Clock()
    monkeypatch.setattr(throttle.time, "monotonic", lambda: clock.now)
    host, starts = throttle.Host(clock), []
    for hold in (0, 0, 9, 0):
        host.hold(hold, 429)
        with host.turn(2):
            starts.append(clock.now)
    assert starts == [0, 2, 11, 13]


def test_hosts_are_fetched_at_once(serve, fetcher):
    together = threading.Barrier(6, timeout=20)
    sites = [serve({"/": lambda _: str(together.wait())}) for _ in range(6)]
    with ThreadPoolExecutor(6) as pool:
        replies = pool.map(fetcher.fetch, [Request(site.url) for site in sites])
    assert sorted(int(reply.content) for reply in replies) == list(range(6))


def test_one_host_gets_two_requests_at_most(serve, fetcher):
    busy, seen = [], []

    def page(visit):
        busy.append(visit)
        time.sleep(0.02)
        seen.append(len(busy))
        busy.remove(visit)
        return "ok"

    site = serve({"/": page})
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(fetcher.fetch, [Request(f"{site.url}/?{number}") for number in range(8)]))
    assert len(seen) == 8
    assert max(seen) <= 2


def test_robots_txt_is_read_once_and_obeyed_also_after_a_redirect(serve, fetcher):
    rules = in_turn("\ufeffUser-agent: *\r\nDisallow: /\r\n\r\nUser-agent: xqmid\r\nDisallow: /*secret$\r\n")
    site = serve({"/robots.txt": rules, "/open": "ok", "/a/secret": "ok", "/moved": redirect("/a/secret")})
    fetcher.fetch(Request(site.url + "/open"))
    for path in ("/a/secret", "/moved"):
        with pytest.raises(RobotsError, match="robots = false"):
            fetcher.fetch(Request(site.url + path))
    assert site.paths == ["/open", "/moved"]
    assert fetcher.fetch(Request(site.url + "/a/secret", robots=False)).content == b"ok"


def test_a_failing_robots_txt_allows_nothing(serve, fetcher):
    site = serve({"/robots.txt": Answer(status=503), "/": "ok"})
    with pytest.raises(StatusError, match=r"503.*robots\.txt"):
        fetcher.fetch(Request(site.url))
    assert not site.visits
    del site.pages["/robots.txt"]
    assert fetcher.fetch(Request(site.url)).content == b"ok"


def test_crawl_delay_sets_the_pace_up_to_the_cap(serve, fetcher, monkeypatch):
    delays = []
    monkeypatch.setattr(throttle.Host, "_claim", lambda _, delay: delays.append(delay) or 0)
    for asked in (3, 9999):
        fetcher.fetch(Request(serve({"/robots.txt": f"User-agent: *\nCrawl-delay: {asked}", "/": "ok"}).url))
    assert [delay for delay in delays if delay] == [3, 60]


def test_a_redirect_loop_ends(serve, fetcher):
    site = serve({"/robots.txt": redirect("/robots.txt"), "/a": redirect("/b"), "/b": redirect("/a")})
    with pytest.raises(FetchError, match="more than 10 redirects"):
        fetcher.fetch(Request(site.url + "/a"))


@pytest.mark.parametrize(
    ("encoding", "body"),
    [
        ("gzip", gzip.compress(b"pa") + gzip.compress(b"ge")),
        ("deflate", zlib.compress(b"page")),
        ("deflate", zlib.compress(b"page")[2:-4]),
        ("UTF-8", b"page"),
    ],
    ids=["gzip", "zlib", "bare", "mislabelled"],
)
def test_compressed_replies_are_read(serve, fetcher, encoding, body):
    site = serve({"/": Answer(body, headers={"Content-Encoding": encoding})})
    assert fetcher.fetch(Request(site.url)).content == b"page"


@pytest.mark.parametrize(
    "answer",
    [
        Answer(b"x" * 70_000),
        Answer(itertools.repeat(b"x" * 1000)),
        Answer(gzip.compress(bytes(5_000_000)), headers={"Content-Encoding": "gzip"}),
        Answer(zlib.compress(bytes(5_000_000)), headers={"Content-Encoding": "deflate"}),
        Answer(gzip.compress(gzip.compress(bytes(5_000_000))), headers={"Content-Encoding": "gzip, gzip"}),
    ],
    ids=["large", "endless", "gzip", "deflate", "twice"],
)
def test_a_reply_past_the_limit_is_refused(serve, fetcher, monkeypatch, answer):
    monkeypatch.setattr(limits, "PAGE_BYTES", 65_536)
    site = serve({"/": answer})
    with pytest.raises(LimitError, match=f"{site.url}.*larger than"):
        fetcher.fetch(Request(site.url))


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        (b"half", {"Content-Length": 99}),
        (b"4\r\nhalf\r\n", {"Transfer-Encoding": "chunked"}),
        (gzip.compress(b"page")[:-6], {"Content-Encoding": "gzip"}),
        (zlib.compress(b"page")[:-6], {"Content-Encoding": "deflate"}),
    ],
    ids=["length", "chunks", "gzip", "deflate"],
)
def test_a_truncated_reply_is_never_a_page(serve, fetcher, body, headers):
    site = serve({"/": lambda _: Answer(iter([body]), headers=headers)})
    with pytest.raises(FetchError, match="cut short"):
        fetcher.fetch(Request(site.url))


def drip():
    while True:
        yield b"."
        time.sleep(0.02)


def test_the_timeout_covers_the_whole_reply(serve, fetcher):
    with pytest.raises(FetchError, match=r"timed out after 0\.3 s"):
        fetcher.fetch(Request(serve({"/": Answer(drip())}).url, timeout=0.3))


def test_closing_cancels_a_fetch_under_way(serve):
    fetcher = Fetcher()
    site = serve({"/": lambda _: fetcher.close() or Answer(drip())})
    with pytest.raises(FetchError, match="cancelled"):
        fetcher.fetch(Request(site.url))


def test_certificates_are_checked_against_the_name(serve, names, monkeypatch, tmp_path):
    trustme = pytest.importorskip("trustme")
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("public.test").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    site = serve({"/": "ok"}, tls)
    with Fetcher() as fetcher, pytest.raises(FetchError, match="certificate is not trusted"):
        fetcher.fetch(Request(site.at("public.test")))
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    monkeypatch.setattr(transport, "_tls", transport._tls.__wrapped__)
    with Fetcher() as fetcher:
        assert fetcher.fetch(Request(site.at("public.test"))).content == b"ok"
        with pytest.raises(FetchError, match="certificate is not trusted"):
            fetcher.fetch(Request(site.at("other.test")))


@pytest.mark.parametrize("written", ["http://ann:${WORD}@{}", "ann:${WORD}@{}", "${PROXY}", None])
def test_a_proxy_gets_the_request_and_its_own_password(serve, fetcher, names, monkeypatch, written):
    proxy = serve({"http://far.test/a": "ok"})
    address = proxy.url.removeprefix("http://")
    monkeypatch.setenv("WORD", "p/w@")
    monkeypatch.setenv("PROXY" if written else "http_proxy", f"http://ann:p%2Fw%40@{address}")
    reply = fetcher.fetch(Request("http://far.test/a", proxy=written and written.replace("{}", address)))
    assert reply.content == b"ok"
    assert proxy.visits[0].headers["Proxy-Authorization"] == "Basic YW5uOnAvd0A="
