import re
import subprocess
import sys

import pytest

import xqmid
from tests.loopback import Answer, redirect
from xqmid import limits
from xqmid.errors import LimitError, PageError, UsageError
from xqmid.fetch.linked_styles import fetch_linked_sheets

HTML = "<p>café</p>".encode()
CSS = {"Content-Type": "text/css"}


def test_every_kind_of_source_gives_the_same_page(serve, tmp_path):
    (path := tmp_path / "a page.html").write_bytes(HTML)
    sources = [HTML, bytearray(HTML), path, str(path), path.as_uri(), serve({"/": HTML}).url]
    pages = [xqmid.load(source, "https://shop.example/", "utf-8") for source in sources]
    assert [bool(page.fetched) for page in pages] == [False] * 5 + [True]
    [xhtml] = {re.sub(' data-xqmid-fetched=".*?"', "", page.xhtml) for page in pages}
    assert "café" in xhtml


def test_links_are_relative_to_where_the_redirects_ended(serve):
    site = serve({"/": redirect("/shop/"), "/shop/": HTML})
    assert xqmid.load(site.url.replace("//", "//ann:word@")).tree.base == site.url + "/shop/"


@pytest.mark.parametrize(
    ("body", "charset"),
    [
        ("<meta charset=koi8-r><p>café".encode("utf-8-sig"), "iso-8859-1"),
        ("<meta charset=koi8-r><p>café".encode("latin-1"), "iso-8859-1"),
        ("<meta charset=macintosh><p>café".encode("mac-roman"), "nonsense"),
    ],
)
def test_a_bom_beats_the_header_which_beats_meta(serve, body, charset):
    site = serve({"/": Answer(body, headers={"Content-Type": f"text/html; charset={charset}"})})
    assert "café" in xqmid.load(site.url).xhtml


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("missing.html", "missing.html: no such file"),
        (".", "is a folder"),
        ("shop.example/books", "write https://shop.example/books"),
        ("<html><p>text</p></html>", "looks like HTML"),
        ("<html>" + "text " * 9999, "looks like HTML"),
        ("a\0b", "cannot be read"),
    ],
    ids=["missing", "folder", "host", "markup", "long markup", "null"],
)
def test_what_is_no_page_is_explained(source, message):
    with pytest.raises(PageError, match=message):
        xqmid.load(source)


def test_misuse_is_explained():
    with pytest.raises(UsageError, match="not from int"):
        xqmid.load(3)
    with pytest.raises(UsageError, match="rendered"):
        xqmid.load(HTML, render=True)


def test_an_oversized_file_is_refused(tmp_path):
    with (tmp_path / "large.html").open("wb") as file:
        file.truncate(limits.PAGE_BYTES + 1)
    with pytest.raises(LimitError, match=r"large\.html.*64 MiB"):
        xqmid.load(tmp_path / "large.html")


def test_bytes_and_cached_pages_load_no_http_client(serve, fetcher, cache):
    xqmid.load(url := serve({"/": HTML}).url, fetcher=fetcher)
    code = f"""
import pathlib, sys, xqmid, xqmid.fetch
xqmid.load(b"<p>a")
xqmid.load({url!r}, fetcher=xqmid.fetch.Fetcher(pathlib.Path({str(cache)!r})))
print({{"httpx", "httpcore", "playwright"}} & set(sys.modules))"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_linked_sheets_are_fetched_only_for_a_fetched_page(serve, fetcher):
    html = b"""<base href=/css/><link rel=StyleSheet href=a.css><link rel=stylesheet href=gone.css>
        <link rel=stylesheet media=print href=no.css><link rel="alternate stylesheet" href=no.css>
        <link rel=stylesheet href="http://["><link rel=stylesheet media="(min-width: 1px)" href=b.css>"""
    sheets = {
        "/css/a.css": Answer("é {}".encode("utf-8-sig"), headers=CSS),
        "/css/b.css": Answer("b {}", headers=CSS),
    }
    site = serve({"/": html, **sheets})
    assert fetch_linked_sheets(xqmid.load(html, url=site.url), fetcher) == []
    assert not site.visits
    assert fetch_linked_sheets(xqmid.load(site.url), fetcher) == ["é {}", "b {}"]
    assert "/css/no.css" not in site.paths
