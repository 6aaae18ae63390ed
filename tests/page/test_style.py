import shutil
from importlib.util import find_spec

import pytest
from hypothesis import given
from hypothesis import strategies as st

import xqmid
from xqmid.page import parse
from xqmid.page.style import Style, computed_styles


def style_of_x(html, linked=()):
    page = parse(f"<!doctype html>{html}".encode())
    styles = computed_styles(page, linked)
    (node,) = [node for node in page.body.walk() if "x" in node.children]
    return styles[node.index]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<p>x", {}),
        ("<h1><i>x", {"font_size": 32, "font_weight": 700, "font_style": "italic"}),
        ("<h2><b>x", {"font_size": 24, "font_weight": 900}),
        ("<a href=/>x", {"color": "#0000ee", "text_decoration": "underline"}),
        ("<a name=top>x", {}),
        ("<center><tt>x", {"text_align": "center", "font_family": "monospace"}),
        (
            '<font size=+2 color=FF0000 face="Gulim, Arial">x',
            {"font_size": 24, "color": "#ff0000", "font_family": "gulim"},
        ),
        ("<font size=99>x", {"font_size": 48}),
        ("<body text=navy><p align=RIGHT>x", {"color": "#000080", "text_align": "right"}),
        ("<table align=center><td>x", {}),
        ("<u><s style='text-decoration: none'>x", {"text_decoration": "underline"}),
    ],
)
def test_browser_defaults_and_presentational_markup(html, expected):
    assert style_of_x(html) == Style(**expected)


@pytest.mark.parametrize(
    ("css", "expected"),
    [
        ("div { font-size: 12pt } p { font-size: 150% }", {"font_size": 24}),
        ("html { font-size: 62.5% } div { font-size: 40px } p { font-size: 2rem }", {"font_size": 20}),
        ("div, p { font-size: 2em }", {"font_size": 64}),
        ("p { font-size: clamp(1rem, 1rem + 5vw, 30px) }", {"font_size": 30}),
        (
            "p { font: italic 600 20px/1.5 'Open Sans', serif }",
            {"font_style": "italic", "font_weight": 600, "font_size": 20, "font_family": "open sans"},
        ),
        ("div { font-weight: bold } p { font: 16px serif }", {}),
        ("p { color: rgb(255 0 0 / 50%) }", {"color": "#ff0000"}),
        (":root { --ink: red } div { --Own: var(--ink) } p { color: var(--Own) }", {"color": "#ff0000"}),
        ("p { color: var(--missing, lime) }", {"color": "#00ff00"}),
        ("p { --a: var(--a) var(--a); color: var(--a) }", {}),
        ("#i { color: red } div p.c { color: blue }", {"color": "#ff0000"}),
        ("p { color: red } p { color: blue }", {"color": "#0000ff"}),
        ("p { color: red !important } #i { color: blue }", {"color": "#ff0000"}),
        ("p { color: red } p { color: nonsense }", {"color": "#ff0000"}),
        ("div { color: red } p { color: blue } #i { color: inherit }", {"color": "#ff0000"}),
        ("DIV P { COLOR: RED }", {"color": "#ff0000"}),
        ("@media screen { p { color: red } } @media print { p { color: blue } }", {"color": "#ff0000"}),
        ("p:hover, p::first-line, .absent p { color: red } p { background-color: red }", {}),
        ("p[ { color: blue } p { font-size: ; text-align: center", {"text_align": "center"}),
    ],
)
def test_the_cascade(css, expected):
    assert style_of_x(f"<style>{css}</style><div><p id=i class=c>x") == Style(**expected)


def test_inline_style_beats_sheets_and_sheets_beat_attributes():
    sheet = "<style>#i{color:red; font-size:20px; font-weight:300 !important} a:link{color:lime}</style>"
    found = style_of_x(f"{sheet}<font id=i size=1 style='color: blue; font-weight: bold'>x")
    assert found == Style(color="#0000ff", font_size=20, font_weight=300)
    assert style_of_x(f"{sheet}<a href=/>x").color == "#00ff00"


def test_linked_sheets_come_before_the_pages_own():
    found = style_of_x("<style>p { color: red }</style><p>x", ["p { color: blue; font-size: 9px }"])
    assert found == Style(color="#ff0000", font_size=9)


def test_a_rendered_page_has_the_browsers_values_and_no_others():
    html = (
        '<html data-xqmid-style="font-size: 18px; color: rgb(1, 2, 3)"><style>h1 { color: red }</style>'
        '<h1 data-xqmid-style="font-style: italic">x'
    )
    assert style_of_x(html) == Style(font_size=18, color="#010203", font_style="italic")


def test_the_values_are_those_that_chromium_computes(need, serve, tmp_path, monkeypatch):
    need(find_spec("playwright") and shutil.which("chromium"), "Playwright and Chromium")
    monkeypatch.setenv("XQMID_CACHE", str(tmp_path))
    html = """<!doctype html><style>
        html { font: 62.5% Arial; --ink: teal } body { font-size: 1.6rem }
        .a { font: italic bold 2em Times }
        @media (min-width: 600px) { li + li { color: var(--ink); text-align: right } }
        </style><h1>a <i>b</i></h1><h3><b>c</b></h3><p class=a>d <a href=/>e <s>f</s></a>
        <ul><li>g<li style="font-size: 9pt">h</ul><center><font size=5 color=red>i</font></center>"""
    url = serve({"/": html}).url + "/"
    assert computed_styles(parse(html.encode())) == computed_styles(xqmid.load(url, render=True))


PIECES = "p * { } ; : , ( ) [ ] \\ / ' @media !important var(--a) --a font color calc( rgb( 1e999 9 em # &"


@given(st.lists(st.sampled_from([*PIECES.split(), " ", "p{color:", "p{font:", "p{font-size:"]), max_size=25))
def test_broken_css_never_fails_a_page(pieces):
    css = "".join(pieces)
    found = style_of_x(f'<style>{css}</style><p style="{css}"><u>x', [css])
    assert found.text_decoration == "underline"
    assert 0 <= found.font_size <= 10_000
