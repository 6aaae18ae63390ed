"""Any bytes become well-formed XHTML with the browser's tree, or are refused with the cause."""

import ctypes.util
import gzip
import pickle
import plistlib
import random
import re
import shutil
import subprocess
from datetime import datetime
from email.message import EmailMessage

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from lxml import etree
from selectolax.lexbor import LexborHTMLParser

from xqmid import limits
from xqmid.engine.saxon import run_rule
from xqmid.errors import LimitError, PageError, UsageError
from xqmid.page import XHTML, find_encoding, html_tidy, parse, visible_text
from xqmid.page.document import FETCHED
from xqmid.page.excerpt import excerpt

AWKWARD = (
    '<html xmlns="urn:x" xmlns:o="" xml:lang=ko xml:space=odd xml:base=x><!-- a--b --><?pi <!-- ?>'
    '<p @click=x :a=y a，b=1 a_b=2 xml:id="1 2" xmlns:1=z title="&#1;<>">'
    'a<o:p>b</o:p><a"b>c</a"b><aé>d</aé>]]>'
    "<svg xmlns:xlink=bad><a xlink:href=u xml:base=v><foreignObject><i>e</i></foreignObject></a></svg>"
    f"<math><mi>f</mi></math><template><x:y>g</x:y></template><{'n' * 1200} {'m' * 1200}=1>\ufffe\x01"
)
PIECES = [
    *re.findall("<[^<]*", AWKWARD),
    *["<table>", "<tr>", "<td>", "</table>", "<b>", "</b>", "</p>", "<li>", "<select>", "<frameset>"],
    *[
        "<plaintext>",
        "<script>",
        "<!--",
        "<![CDATA[",
        "<base href='//[:@'>",
        "<td style='clip:rect(0 0 0 0)'>",
    ],
    *["<", ">", "&", '"', "\x00", "\f", "\r", "&#0;", "&#xD800;", "&#xFFFF;", "한"],
    *["<style>", "</style>", "p{display:none}", "@media (", "{", "}", "\\", ":is("],
]


def text(html, **options):
    return visible_text(parse(html if isinstance(html, bytes) else html.encode(), **options).body)


def shape(element):
    return [etree.QName(element).localname.lower(), *map(shape, element)]


def browser_shape(node):
    children = [child for child in node.iter() if child.is_element_node]
    return [node.tag.lower().replace(":", "_"), *map(browser_shape, children)]


@pytest.fixture
def libtidy(need):
    need(ctypes.util.find_library("tidy"), "libtidy")


@settings(max_examples=300)
@given(
    st.binary()
    | st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map(lambda each: "".join(each).encode())
)
@example(AWKWARD.encode())
def test_any_bytes_tidy_to_well_formed_xhtml_or_are_refused(data):
    try:
        page = parse(data)
    except PageError:
        return
    elements = list(page.tree.iter())
    assert all(etree.QName(element).namespace == XHTML for element in elements)
    assert run_rule("count(//*)", page.xhtml) == str(len(elements))


def test_basex_reads_it_with_its_spaces(need, tmp_path):
    need(shutil.which("basex"), "basex")
    file = tmp_path / "page.xml"
    file.write_text(parse(f"<h1><b>one</b> <b>two</b></h1>{AWKWARD}".encode()).xhtml, encoding="utf-8")
    done = subprocess.run(["basex", "-i", file, "string(//*:h1)"], capture_output=True, text=True, check=True)
    assert done.stdout == "one two"


@pytest.mark.parametrize(
    "html",
    [
        "<ul><li>one<li>two<ul><li>three</ul></ul><p>a<p>b<div>c",
        "<table><b>stray</b><tr><td>1<td>2<tr><td><table><td>3</table></table>",
        "<b>1<p>2</b>3</p><a href=x><div>4<a href=y>5</div>",
        "<my-card><o:p>x</o:p></my-card><svg><clipPath/><foreignObject><p>y</p></foreignObject></svg>",
        "<dl><dt>a<dd>b<dt>c</dl><select><option>1<option>2</select><noscript><img src=x></noscript>",
    ],
)
def test_the_tree_is_a_browsers(html):
    assert shape(parse(html.encode()).tree) == browser_shape(LexborHTMLParser(html).root)


def test_the_samples_have_a_browsers_tree(samples):
    for file in [*samples.glob("shop/*.html"), samples / "library/index.html", samples / "news/index.html"]:
        html = file.read_bytes()
        assert shape(parse(html).tree) == browser_shape(LexborHTMLParser(html.decode()).root), file


def test_an_unclosed_record_does_not_swallow_the_next():
    tree = parse(b"<table><tr><td>1<tr><td>2</table>").tree
    assert shape(tree[1]) == ["body", ["table", ["tbody", ["tr", ["td"]], ["tr", ["td"]]]]]


def test_forbidden_characters_lose_no_text():
    assert text("<p>a\x00b\x01c one\ftwo\vthree</p><p>rest") == "abc one two three rest"


def test_a_huge_text_node_and_deep_nesting_lose_nothing():
    assert text("<p>" + "x" * 11_000_000 + "<p>end").endswith("x end")
    assert text("<div>" * 5000 + "deep") == "deep"


def test_many_references_are_numeric_for_the_sake_of_javas_limit():
    page = parse(b"<p>" + b"&amp;lt;&lt;" * 30_000)
    assert "&amp;" not in page.xhtml
    assert visible_text(page.body) == "&lt;<" * 30_000


@pytest.mark.parametrize(
    ("html", "url", "base"),
    [
        ("<p>x", "https://ann:secret@shop.example/a?q=1&r=2", "https://shop.example/a?q=1&r=2"),
        ("<p>" + "x" * 9000 + "<base href=/late/>", "https://shop.example/a", "https://shop.example/late/"),
        ("<!-- <base href=/old/> --><p>x", "https://shop.example/a", "https://shop.example/a"),
        ("<base href=' //u:secret@cdn.example/b/ '>", "https://shop.example/a", "https://cdn.example/b/"),
        ("<base href='javascript:x'>", "https://shop.example/a", "https://shop.example/a"),
        ("<html xml:base='https://other.example/'>", None, ""),
    ],
)
def test_the_base(html, url, base):
    page = parse(html.encode(), url=url)
    assert page.base == base
    assert "secret" not in f"{page!r} {page.tree.attrib}"


@pytest.mark.parametrize(
    ("data", "label"),
    [
        ("<meta charset=euc-kr><p>똠방 한글".encode("cp949"), None),
        ("<meta charset=utf-8><p>똠방 한글".encode("cp949"), "EUC-KR"),
        ("<meta charset=euc-kr><p>똠방 한글".encode("utf-8-sig"), "windows-1252"),
        ("<p>똠방 한글".encode("utf-16"), None),
        ("<p>똠방 한글".encode("utf-16-be"), "utf-16be"),
        ("<p>똠방 한글".encode(), None),
    ],
)
def test_the_byte_order_mark_then_the_label_then_meta_decide_the_encoding(data, label):
    assert text(data, encoding=label) == "똠방 한글"


@pytest.mark.parametrize(
    ("label", "advice"), [("cp949", "write euc-kr"), ("latin-1", "write windows-1252"), ("junk", "such as")]
)
def test_an_unknown_label_is_an_error_from_a_user_and_none_from_a_server(label, advice):
    assert find_encoding(label) is None
    with pytest.raises(UsageError, match=advice):
        parse(b"<p>x", encoding=label)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf \r\n", "empty"),
        (gzip.compress(b""), "empty"),
        (b"%PDF-1.7\n<p>", "PDF"),
        (b"WARC/1.1\r\nWARC-Type: response\r\n\r\n<p>x", "WARC"),
        (b"\x89PNG\r\n\x1a\n", "PNG"),
        (b"PK\x03\x04<html>", "ZIP"),
        (random.Random(1).randbytes(2000), "binary"),
        (gzip.compress(b"<p>x" * 99)[:-12], "damaged gzip"),
        (b"bplist00junk", "web archive"),
        ("<p>x".encode("utf-16-le"), "utf-16le"),
        ("<p>x".encode("utf-32"), "UTF-32"),
    ],
)
def test_what_is_no_page_is_named(data, cause):
    with pytest.raises(PageError, match=f"^given.html is .*{cause}"):
        parse(data, name="given.html")


def test_the_size_limit_holds_before_and_after_unpacking(monkeypatch):
    monkeypatch.setattr(limits, "PAGE_BYTES", 1000)
    for data in (b"x" * 1001, gzip.compress(b"x" * 1001)):
        with pytest.raises(LimitError, match="limit"):
            parse(data)


def test_saved_pages_are_read_out_of_their_containers():
    html, url = "<p>한글 = text".encode("euc-kr"), "https://shop.example/list"
    mhtml = EmailMessage()
    mhtml["Subject"] = "A saved page"
    mhtml.add_related(
        html, "text", "html", params={"charset": "euc-kr"}, headers=[f"Content-Location: {url}"]
    )
    resource = {"WebResourceData": html, "WebResourceURL": url, "WebResourceTextEncodingName": "EUC-KR"}
    webarchive = plistlib.dumps({"WebMainResource": resource}, fmt=plistlib.FMT_BINARY)
    for data in (bytes(mhtml), webarchive, gzip.compress(webarchive)):
        page = parse(data, url="file:///saved")
        assert (visible_text(page.body), page.base) == ("한글 = text", url)


def test_tidied_xhtml_reads_back_the_same(samples):
    for data in ((samples / "hanbit/index.html").read_bytes(), b"<script src=a></script><a></a><p hidden>x"):
        xhtml = parse(data, url="https://shop.example/").xhtml
        assert parse(xhtml.encode(), url="file:///saved").xhtml == xhtml
    with pytest.raises(PageError, match="damaged"):
        _ = parse(xhtml.encode()[:-9]).xhtml


@pytest.mark.parametrize(
    ("html", "language"),
    [
        ("<html lang=EN_gb><p>Hello", "en-GB"),
        ("<meta http-equiv=Content-Language content=kr>", "ko"),
        ("<html lang=en><p>이 주의 베스트셀러를 소개합니다", "ko"),
        ("<p>Dies ist ein kleiner Text über die Bücher, die wir in dieser Woche gelesen haben." * 4, "de"),
        ("<p>films, actors, otters", ""),
    ],
)
def test_the_language(html, language):
    assert parse(html.encode()).language == language


def test_the_title_is_not_an_icons():
    assert parse(b"<svg><title>Icon</title></svg><title> A\n page </title>").title == "A page"


def test_a_page_pickles_after_use():
    page = parse(b"<p>x", url="https://shop.example/")
    assert page.body.children
    assert pickle.loads(pickle.dumps(page)).xhtml == page.xhtml


def test_html_tidy_keeps_korean_text_and_marks_hidden_elements(libtidy, samples):
    page = parse((samples / "hanbit/index.html").read_bytes())
    other = page.retidied("tidy")
    assert (other.tidier, other.base) == ("tidy", page.base)
    assert other.xhtml != page.xhtml == other.retidied("html5").xhtml
    assert visible_text(other.body) == visible_text(page.body)
    html = "<style>.x{display:none}</style><my-card>a\x00b <i class=x>c</i></my-card><x한><p>the rest"
    assert text(html.encode("utf-16"), tidier="tidy") == "ab the rest"


def test_html_tidy_lists_faults_and_refuses_what_would_overflow_it(libtidy):
    assert (2, 4, "missing </b> before </p>") in parse(
        b"<title>x</title>\n<p><b>x</p><i a\xc3\xa9=1>"
    ).faults()
    with pytest.raises(LimitError, match="deep"):
        parse(b"<div>" * 100_000).faults()


def test_without_libtidy_only_that_tidier_fails(monkeypatch):
    monkeypatch.setattr(ctypes.util, "find_library", lambda name: "no-such-library")
    html_tidy.load_libtidy.cache_clear()
    with pytest.raises(UsageError, match="apt install"):
        parse(b"<p>x", tidier="tidy")
    assert text("<p>x") == "x"


def test_the_root_has_the_time_of_the_fetch_only_where_it_is_known():
    page = parse(b"<p>Text", fetched=1_800_000_000.5)
    assert datetime.fromisoformat(page.tree.get(FETCHED)).timestamp() == 1_800_000_000
    assert parse(page.xhtml.encode()).xhtml == page.xhtml
    assert FETCHED not in parse(f"<html {FETCHED}=soon><p>Text".encode()).xhtml


def test_a_saved_page_has_the_address_in_its_comment():
    html = b"<!DOCTYPE html>\n<!-- saved from url=(0024)https://shop.example/a/b -->\n<p>Text"
    assert parse(html, url="file:///b.html").base == "https://shop.example/a/b"
    assert parse(html, url="https://other.example/").base == "https://other.example/"
    assert parse(b"<!-- saved from url=(0014)about:internet --><p>Text").base == ""


def test_a_page_that_comes_as_xml_is_read_as_xml():
    xhtml = """<?xml version="1.0" encoding="ISO-8859-1"?>
        <!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.1//EN" "xhtml11.dtd">
        <html xmlns="http://www.w3.org/1999/xhtml" xml:lang="fr"><head><script src="a.js"/><base href="/b/"/>
        <style>.x { display: none }</style></head>
        <body><a id="top"/><p class="a">Café&nbsp;&amp; thé<b class="x">no</b> <![CDATA[1 < 2]]></p></body></html>"""
    page = parse(xhtml.encode("latin-1"), url="https://a.example/", content_type="application/xhtml+xml")
    assert visible_text(page.body) == "Café & thé 1 < 2"
    assert [node.tag for node in page.body.elements] == ["a", "p"]
    assert (page.language, page.base) == ("fr", "https://a.example/b/")
    assert "Café" in excerpt(page, ["p.a"])
    assert visible_text(parse(b"<p>Not well-formed", content_type=".xhtml").body) == "Not well-formed"


@pytest.mark.parametrize(("label", "text"), [("euc-kr", "한빛 서점"), ("windows-1252", "Köln – 5 €")])
def test_a_page_that_was_saved_again_as_utf_8_is_read_so(label, text):
    html = f'<meta http-equiv="Content-Type" content="text/html; charset={label}"><p>{text}'
    assert visible_text(parse(html.encode()).body) == visible_text(parse(html.encode(label)).body) == text
