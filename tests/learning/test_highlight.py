import re

import pytest
import turbohtml
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import xqmid
from xqmid.cli import main
from xqmid.learning.highlight import render_framed, render_standalone
from xqmid.learning.highlight.sanitizer import own_styles, sanitize_body
from xqmid.learning.overview import overview
from xqmid.page import visible_text

ACTIVE = "script, iframe, object, embed, svg, math, link, base, video, noscript, xmp, plaintext"
PIECES = [
    *("<script>", "</script>", "<style>", "</style>", "<svg>", "<math>", "<mtext>", "<table>", "<td>"),
    *("<xmp>", "<noscript>", "<template>", "<plaintext>", "<form>", "<select>", "<x-y>", "<!--", "-->"),
    *("&lt;script&gt;", "&lt;/style&gt;", "&quot;", "word", '<object data="/o">', '<base href="/">'),
    '<a href="javascript:go()" ping="/p">',
    '<img src="/i.png" srcset="/j.png 2x" onerror="go()" alt="&quot; onload=go()">',
    '<input type="image" src="/i.png" autofocus onfocus="go()">',
    '<meta http-equiv="refresh" content="0;url=/away">',
    '<link rel="stylesheet" href="/s.css">',
    '<iframe srcdoc="x"></iframe>',
    '<body background="/b.png" onload="go()">',
    '<b style="background: URL(/b.png)" data-xqmid-regions="1">',
    "<svg><style>&lt;/style&gt;&lt;script&gt;go()&lt;/script&gt;</style></svg>",
]


def marked(view, number):
    found = turbohtml.parse(view).select(f'[data-xqmid-regions~="{number}"]')
    return [" ".join(each.text.split()) for each in found]


def inspect(*arguments):
    return CliRunner().invoke(main, ["inspect", *map(str, arguments)])


def test_each_region_is_marked_under_the_number_that_learn_takes(samples):
    page = xqmid.load(samples / "shop/page1.html")
    found = overview([page], top=2, elsewhere=True)
    view = render_framed(found)
    assert len(marked(view, 1)) == 10
    aside = next(each for each in found.choices if each.samples(1) == ["The Glass Harbour"])
    records = xqmid.learn(page, region=aside.number).extract(page).records
    assert marked(view, aside.number) == [record["title"] for record in records]


def test_a_post_and_its_reply_are_both_marked():
    post = '<li class="post"><b class="author">Ann {0}</b><p>Words on topic number {0}.</p>{1}</li>'
    posts = "".join(post.format(n, f"<ol>{post.format(n + 4, '')}</ol>") for n in range(4))
    view = render_framed(overview([xqmid.load(f"<ol>{posts}</ol>".encode())], top=1))
    assert len(marked(view, 1)) == 8


def test_records_with_no_element_of_their_own_are_marked_piece_by_piece():
    names = ["Ann", "Bo", "Cy", "Dee", "Eli", "Fay"]
    lines = "".join(f"<b>{name} Example</b> sells otters at stall {at}<hr>" for at, name in enumerate(names))
    view = render_framed(overview([xqmid.load(f"<div>{lines}</div>".encode())]))
    assert marked(view, 1)[:3] == ["Ann Example", "sells otters at stall 0", "Bo Example"]


def test_the_copy_shows_the_same_text(samples):
    page = xqmid.load(samples / "hanbit/index.html")
    copy = xqmid.load(render_framed(overview([page])).encode())
    assert visible_text(copy.body) == visible_text(page.body)


@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=12))
def test_nothing_that_runs_or_loads_is_copied(pieces):
    page = xqmid.load(("<p>text" + "".join(pieces)).encode())
    copy = turbohtml.parse(own_styles(page) + sanitize_body(page, {}, {}))
    assert not copy.select(f"{ACTIVE}, meta, template")
    for element in copy.select("*"):
        names = set(element.attrs)
        assert not {name for name in names if name.startswith("on")}
        assert names.isdisjoint({"href", "ping", "srcset", "background", "autofocus", "data-xqmid-regions"})
        assert (element.attr("src") or "data:").startswith("data:")
        assert "url(" not in (element.attr("style") or "").lower()


def test_page_text_stays_text_in_the_legend():
    rows = "".join(
        f"<li><a href=/{at}>&lt;script&gt;go({at})&lt;/script&gt; otter</a> <i>Label &lt;xmp&gt;:</i> {at}"
        for at in range(8)
    )
    view = render_standalone(
        overview([xqmid.load(f"<title>&lt;/title&gt;&lt;script&gt;</title><ul>{rows}".encode())])
    )
    assert "&lt;script&gt;go(0)" in view.partition("</xqmid-legend>")[0]
    assert not re.search("<(script|xmp)", view)


def test_inspect_writes_the_view_and_lists_its_regions(samples, tmp_path):
    done = inspect(samples / "shop/page1.html", "--html", tmp_path / "regions.html")
    view = (tmp_path / "regions.html").read_text("utf-8")
    assert re.findall(r"^Region (\d+)", done.stdout, re.MULTILINE) == re.findall(r"--region (\d+)", view)
    assert done.stdout.startswith("Region 1: 10 records")
    assert inspect(samples / "shop/page1.html", "--html", "-").stdout == view


def test_inspect_never_overwrites_the_page(samples, tmp_path):
    original = (samples / "shop/page1.html").read_bytes()
    (page := tmp_path / "page.html").write_bytes(original)
    assert inspect(page, "--html", page).exit_code == 2
    assert page.read_bytes() == original


def test_inspect_says_when_learn_takes_the_pages_for_detail_pages(samples, tmp_path):
    pages = sorted((samples / "films/marquee/film").glob("*.html"))[:3]
    done = inspect(*pages, "--html", tmp_path / "view.html")
    first = done.stdout.partition("\n\n")[0]
    assert first.startswith("One record a page: 3 records\n  learn takes each page for a detail page")
    for path, field in xqmid.learn(list(map(xqmid.load, pages))).pattern.walk():
        assert re.search(rf"^  {path} .* {re.escape(field.evidence.reason[:30])}", first, re.MULTILINE)
    assert "\nRegion 1: " in done.stdout
    assert "Lee Gasang" in marked((tmp_path / "view.html").read_text("utf-8"), 0)


@pytest.mark.parametrize("more", [[], ["--html", "-"]])
def test_inspect_of_a_page_where_nothing_repeats_fails(tmp_path, more):
    (page := tmp_path / "page.html").write_text("<p>Hello")
    done = inspect(page, *more)
    assert (done.exit_code, done.stdout) == (1, "")
    assert "page.html" in done.stderr
