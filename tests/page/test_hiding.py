"""What is hidden on a desktop screen, and what only seems to be."""

import pytest

from xqmid.page import HIDDEN, parse, visible_text
from xqmid.page.stylesheets import media_applies

LINK = "<link rel=stylesheet href=site.css>"


def is_shown(head, element='<b id=i class="x y">SECRET</b>'):
    html = f"<!doctype html>{head}<body><p>The page's own, longer text.<div class=box>{element}"
    return "SECRET" in visible_text(parse(html.encode()).body)


@pytest.mark.parametrize(
    ("css", "shown"),
    [
        (".x { display: none }", False),
        ("a, .box > b { DISPLAY : None }", False),
        (".x { visibility: hidden }", False),
        (".x { position: absolute; clip: rect(1px, 1px, 1px, 1px) }", False),
        (".x { position: absolute; left: -9999px }", False),
        (".x { margin-left: -9999px }", True),
        (".x { display: none } .y { display: inline }", True),
        (".y { display: inline } .x { display: none }", False),
        (".box .x { display: inline } .x { display: none }", True),
        ("#i { display: inline } .x { display: none !important }", False),
        (".x { display: none; display: block }", True),
        (".x { display: none } .box:hover .x { display: block }", False),
        (".x:hover, .x::after, .x:before { display: none }", True),
        (".x:not(.z) { display: none }", False),
        (".no-such .x { display: none }", True),
        ("/* .x { display: none } */", True),
        ('a { content: "}" } a:broken( { display: none } .x { display: none }', False),
        ("<!-- .x { display: none } -->", False),
        ("@import url(a.css); a {} .x { display: none }", False),
        ("@media print { a {} .x { display: none } }", True),
        ("@media print { a { color: red } } .x { display: none }", False),
        ("@media (max-width: 600px) { .x { display: none } }", True),
        (".x { display: none } @media (min-width: 48em) { .x { display: block } }", True),
        ("@supports (display: grid) { @media screen { .x { display: none } } }", False),
        ("@keyframes b { b { display: none } }", True),
        (".x { display: inline } @layer base { #i { display: none } }", True),
        (".box { color: red; .x { display: none } }", False),
        (".x { @media print { display: none } }", True),
    ],
)
def test_the_cascade(css, shown):
    assert is_shown(f"<style>{css}</style>") is shown


@pytest.mark.parametrize(
    ("head", "element", "shown"),
    [
        ("", "<b hidden>SECRET", False),
        ("", "<b aria-hidden=true>SECRET", True),
        ("", "<dialog>SECRET", False),
        ("", "<dialog open>SECRET", True),
        ("", '<b style="color: red;DISPLAY:\n none">SECRET', False),
        ("", '<b style="--display: none">SECRET', True),
        ("", '<b style="visibility: hidden"><i style="visibility: visible">SECRET', True),
        ("", '<b style="visibility: hidden"><u>SECRET</u><i style="visibility: visible">', False),
        ("<style>b { display: none }</style>", '<b style="display: inline">SECRET', True),
        ("<style>b { display: none !important }</style>", '<b style="display: inline">SECRET', False),
        ("<style>b { display: none }</style><style>b { display: inline }</style>", "<b>SECRET", True),
        ("<style media=print>b { display: none }</style>", "<b>SECRET", True),
        ("<noscript><style>b { display: none }</style></noscript>", "<b>SECRET", True),
        (r"<style>.md\:x { display: none }</style>", "<b class=md:x>SECRET", False),
        ("", "<b class=sr-only>SECRET", False),
        ("", "<b class=hidden>SECRET", True),
        (LINK, "<b class=hidden>SECRET", False),
        (LINK, '<b class="hidden md:block">SECRET', True),
        (LINK, '<b class="d-none d-md-block d-lg-none">SECRET', False),
        (LINK + "<style>b { display: inline }</style>", "<b class=hide>SECRET", True),
        (LINK, '<b class="hidden desktop:flex">SECRET', True),
        ("<html data-xqmid-style=''>", "<b class=sr-only>SECRET", True),
    ],
)
def test_attributes_sheets_and_class_names(head, element, shown):
    assert is_shown(head, element) is shown


@pytest.mark.parametrize(
    ("query", "applies"),
    [
        ("", True),
        ("print, only screen and (min-width: 1280px)", True),
        ("screen and (min-width: 1281px)", False),
        ("not print", True),
        ("not all and (min-width: 640px)", False),
        ("(600px <= width < 90rem)", True),
        ("(max-width: 500px) or (hover: hover)", True),
        ("(prefers-color-scheme: dark)", False),
        ("(min-width: wide)", False),
    ],
)
def test_media_queries(query, applies):
    assert media_applies(query) is applies


def test_a_page_that_waits_for_its_script_is_not_hidden():
    html = "<body hidden>Menu<div style='display: none'><p>A long list of many records<i hidden>no</i></div>"
    assert visible_text(parse(html.encode()).body) == "Menu A long list of many records"


def test_a_rule_for_each_element():
    css = "".join(f"p .c{n}, #i{n} {{ display: none }}" for n in range(0, 300, 2))
    html = f"<style>{css}</style>" + "".join(f"<p><b class=c{n}>{n}</b><i id=i{n}>.</i>" for n in range(300))
    assert visible_text(parse(html.encode()).body).split() == [f"{n}." for n in range(1, 300, 2)]


def test_a_lazy_image_is_not_hidden():
    assert HIDDEN not in parse(b"<p>Text<img style='display: none' data-src=a.png>").xhtml


def test_an_unseen_cell_keeps_its_place():
    html = "<table><tr><th class=sr-only>Cover<th>Title<tr><td style='visibility: hidden'>no<td>A long title"
    cells = [visible_text(node) for node in parse(html.encode()).body.walk() if node.tag in ("td", "th")]
    assert cells == ["Cover", "Title", "", "A long title"]
