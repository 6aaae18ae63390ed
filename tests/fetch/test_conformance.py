"""Where a site can tell xqmid from a browser, it should not be able to."""

import socketserver
import threading

import brotli
import pytest

from tests.loopback import Answer, redirect
from xqmid.errors import FetchError, RobotsError, StatusError
from xqmid.fetch import Request


def test_cookies_outside_ascii_come_back_as_they_were_set(serve, fetcher, tmp_path):
    jar = tmp_path / "cookies.txt"
    jar.write_text("127.0.0.1\tFALSE\t/\tFALSE\t0\tfile\t한\n", encoding="utf-8")
    raw = ("voilà".encode() + "한".encode("euc-kr") + "à".encode()).decode("latin-1")
    site = serve(
        {"/": Answer(status=302, headers={"Location": "/in", "Set-Cookie": f"who={raw}"}), "/in": "ok"}
    )
    fetcher.fetch(Request(site.url, cookies=jar))
    assert site.visits[-1].headers["Cookie"] == f"file={'한'.encode().decode('latin-1')}; who={raw}"


def test_after_a_long_retry_after_nothing_more_is_sent(serve, fetcher):
    site = serve({"/0": Answer(status=429, headers={"Retry-After": "120"}), "/1": "ok", "/2": "ok"})
    for number in range(3):
        with pytest.raises(StatusError, match="429 and asks us to wait 1"):
            fetcher.fetch(Request(f"{site.url}/{number}"))
    assert site.paths == ["/0"]


@pytest.mark.parametrize(
    "head",
    [
        b"HTTP/1.1 200 OK\r\nCache Control: no-cache\r\nContent-Length: 4\r\n\r\n",
        b"HTTP/1.1 200 OK\r\nContent-Length : 4\r\nno colon\r\nX-Folded: a\r\n b\r\n\r\n",
        b"HTTP/1.1 103 Early Hints\r\nLink : </a>\r\n\r\nHTTP/1.1 200 OK\nContent-Length : 4\n\n",
    ],
)
def test_heads_that_browsers_read_are_read(fetcher, head):
    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            while self.rfile.readline().strip():
                pass
            for piece in (head[:3], head[3:30], head[30:] + b"a :b and more"):
                self.wfile.write(piece)

    with socketserver.TCPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.handle_request).start()
        assert (
            fetcher.fetch(Request(f"http://127.0.0.1:{server.server_address[1]}/", robots=False)).content
            == b"a :b"
        )


def test_brotli_is_read_and_what_cannot_be_read_is_not_asked_for(serve, fetcher):
    packed = brotli.compress(b"<p>books" * 50)
    site = serve(
        {
            "/": Answer(packed, headers={"Content-Encoding": "br"}),
            "/cut": Answer(packed[:-3], headers={"Content-Encoding": "br"}),
        }
    )
    reply = fetcher.fetch(Request(site.url, headers=(("Accept-Encoding", "gzip, br, zstd"),)))
    assert (reply.content, site.visits[0].headers["Accept-Encoding"]) == (b"<p>books" * 50, "gzip, br")
    with pytest.raises(FetchError, match="damaged"):
        fetcher.fetch(Request(site.url + "/cut"))


@pytest.mark.parametrize(
    ("agent", "status", "is_ours"),
    [
        ("x", 200, False),
        ("xqmid-news", 200, False),
        ("XQmid/0.1", 200, True),
        ("xqmid", 203, True),
        ("* # all", 200, True),
    ],
)
def test_robots_txt_knows_us_by_our_whole_name(serve, fetcher, agent, status, is_ours):
    site = serve({"/": "ok", "/robots.txt": Answer(f"User-agent: {agent}\r\nDisallow: /\r\n", status)})
    if is_ours:
        with pytest.raises(RobotsError):
            fetcher.fetch(Request(site.url))
    else:
        assert fetcher.fetch(Request(site.url)).content == b"ok"


@pytest.mark.parametrize(
    ("ranges", "expected"), [("a.test, 127.0.0.0/8", b"direct"), ("10.0.0.0/8", b"proxied")]
)
def test_no_proxy_takes_ranges(serve, fetcher, monkeypatch, ranges, expected):
    site = serve({"/": "direct"})
    monkeypatch.setenv("http_proxy", serve({f"{site.url}/": "proxied"}).url)
    monkeypatch.setenv("no_proxy", ranges)
    assert fetcher.fetch(Request(site.url + "/", robots=False)).content == expected


@pytest.mark.parametrize(
    ("link", "path"),
    [("a//b", "/d/a//b"), ("..\\e?q=a b", "/e?q=a%20b"), ("?q=\xc3\xa5\xff", "/d/c?q=%C3%A5%FF")],
)
def test_a_redirect_leads_where_it_leads_a_browser(serve, fetcher, link, path):
    site = serve({"/d/c": redirect(link), path: "ok"})
    assert fetcher.fetch(Request(site.url + "/d/c")).url == site.url + path


def test_syllables_beyond_euc_kr_are_sent_as_cp949(serve, fetcher):
    site = serve({"/": "ok"})
    fetcher.fetch(Request(site.url, form=(("q", "똠"),), form_encoding="euc-kr"))
    assert site.paths == ["/?q=%8Cc"]
