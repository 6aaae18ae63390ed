"""The next link, learnt on one page and run in Saxon on the others."""

import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

import xqmid
from xqmid.engine.saxon import run_rule
from xqmid.mine.paging import next_link, pager_parts, unfollowable_pager
from xqmid.mine.paging.next_link_finder import find_paging
from xqmid.mine.paging.totals import read_claims
from xqmid.page import parse
from xqmid.page.excerpt import excerpt
from xqmid.pattern import Pattern
from xqmid.rule.printer import print_query

SITE = "https://shop.example/list"
RECORDS = "".join(f"<li>{n} <a href=/b/{n}>Rocky {n + 1}</a> <a href=/b/{n}>»</a></li>" for n in range(1, 9))


def page(pager, number=1):
    return parse(f"<h1>Books</h1><ol>{RECORDS}</ol><div>{pager}</div>".encode(), url=f"{SITE}?page={number}")


def query(expression):
    return print_query(Pattern("", ()), f"string(({expression or '()'})[1] ! local:url(.))")


def found(expression, on):
    """The link that the expression gives, which an excerpt must give too."""
    link = run_rule(query(expression), on.xhtml)
    if (parts := pager_parts(expression)) is not None:
        assert run_rule(query(expression), excerpt(on, parts)) == link
    return link.removeprefix(SITE)


def row(number, last, current="<b>{}</b>", link="<a href=?page={0}>{0}</a>", first=1):
    return " ".join((current if n == number else link).format(n) for n in range(first, last + 1))


def stepping(forward, back="<a href=?page={}>Previous</a>", end=""):
    return lambda n: (back.format(n - 1) if n > 1 else "") + (forward.format(n + 1) if n < 3 else end)


PAGERS = {
    "rel": stepping("<a rel='nofollow next' href=?page={}>onwards</a>"),
    "head link": stepping("<link rel=next href=?page={}>"),
    "word": stepping("<a href=' ?page={}'>Next&nbsp;›</a>", end="<a href=#>Next&nbsp;›</a>"),
    "count": stepping("<a href=?page={0}>Next {0}0 results</a>"),
    "korean": stepping("<a href=?page={}>[다음]</a>"),
    "russian": stepping("<a href=?page={}>Следующая страница</a>"),
    "older": stepping(
        "<p class=nav-previous><a href=?page={}>← Older posts</a>", "<a href=?page={}>Newer posts</a>"
    ),
    "alt": stepping("<a href=?page={}><img src=r.gif alt=Weiter></a>"),
    "image": stepping("<a href=?page={}><img src=/i/btn_next.gif></a>"),
    "icon": stepping("<p class=pager><a href=?page={}><i class='fa fa-chevron-right'></i></a>"),
    "shared class": stepping(
        "<a class=prevnext href=?page={}>Suivant</a>", "<a class=prevnext href=?page={}>Retour</a>"
    ),
    "greyed": stepping(
        "<li><a class=next href=?page={}></a>", end="<li class=disabled><a class=next href=?page=4></a>"
    ),
    "hidden": stepping("<a class=next href=?page={}>›</a>", end="<a class=next hidden href=?page=4>›</a>"),
    "to itself": stepping("<a href=?page={}>Next</a>", end="<a href=?page=3>Next</a>"),
    "numbers": lambda n: f"Pages: {row(n, 3)}",
    "bracketed": lambda n: row(n, 3, "[{}]", "<a href=?page={0}>[{0}]</a>"),
    "marked": lambda n: row(
        n, 3, "<li class=active><a href=?at={0}>{0}</a>", "<li><a href=?page={0}>{0}</a>"
    ),
    "arrow to last": lambda n: f"<p class=pager>{row(n, 3)} <a href=?page=3>»</a>",
}


@pytest.mark.parametrize("style", PAGERS)
@pytest.mark.parametrize("learnt", [[1], [2], [3, 1]])
def test_a_site_is_followed_to_its_last_page(style, learnt):
    pages = {number: page(PAGERS[style](number), number) for number in (1, 2, 3)}
    expression = next_link([pages[number] for number in learnt])
    assert [found(expression, each) for each in pages.values()] == ["?page=2", "?page=3", ""]


def test_next_that_skips_ten_pages_is_taken_only_where_the_numbers_end():
    def korean(number):
        return page(f"<div class=paging>{row(number, 10)} <a href=?page=11>다음</a></div>", number)

    expression = next_link([korean(1)])
    assert [found(expression, korean(number)) for number in (1, 9, 10)] == ["?page=2", "?page=10", "?page=11"]


@pytest.mark.parametrize("style", ["rel", "word", "arrow to last"])
def test_a_pager_that_the_learnt_page_lacked_is_found(style):
    assert found(next_link([page("")]), page(PAGERS[style](1))) == "?page=2"


def test_numbers_learnt_on_the_last_page_serve_the_first():
    assert found(next_link([page(row(3, 3), 3)]), page(row(1, 3))) == "?page=2"


@pytest.mark.parametrize(
    "decoy",
    [
        "",
        "<div class=carousel><a class=next href=/slides/2>Next</a></div>",
        "<a rel=next href=/2024/a-walk-along-the-old-canal/>A walk along the old canal</a>",
        "<a class=next href=/news/18>Next article</a>",
        "<a href=/events?month=4>Next</a>",
        "<table><tr>" + row(1, 30, "<td>{}", "<td><a href=/day/{0}>{0}</a>") + "</table>",
        "<a href=https://portal.example/>다음</a>",
        "<a href='javascript:go(2)'>Next</a>",
        "<a href=/about>More</a>",
        f"<p class=pager>{row(3, 3)} <a href=#>Next</a>",
    ],
)
def test_no_link_is_invented(decoy):
    assert found(next_link([page(decoy, 3)]), page(decoy, 3)) == ""


@given(st.text(st.characters(exclude_categories=["Cc", "Cs", "Cn"]), max_size=12))
def test_any_printable_label_leaves_the_expression_working(label):
    label = label.replace("<", "&lt;").replace("'", "&#39;")
    learnt = page(f"<a href=?page=2 title='Next page {label}'>{label}</a>")
    assert found(next_link([learnt]), learnt) in ("?page=2", "")


def test_basex_agrees(need, tmp_path):
    need(shutil.which("basex"), "basex")
    learnt = page(PAGERS["arrow to last"](1))
    (tmp_path / "page.xml").write_text(learnt.xhtml, encoding="utf-8")
    (tmp_path / "rule.xq").write_text(
        query(f"{next_link([page('')])} intersect {next_link([learnt])}"), "utf-8"
    )
    command = ["basex", "-i", tmp_path / "page.xml", tmp_path / "rule.xq"]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == f"{SITE}?page=2"


@pytest.mark.parametrize(
    ("pager", "remains"),
    [
        ("<a href='javascript:go(2)'>Next</a>", True),
        ("<form method=post><input type=submit value='Next page'></form>", True),
        ("<button class=load-more>Load more</button>", True),
        (row(1, 3, link="<a href=\"javascript:__doPostBack('g','Page${0}')\">{0}</a>"), True),
        (row(3, 3, link="<a href='javascript:goPage({0})'>{0}</a>") + "<a href=javascript:;>Next</a>", False),
        (f"{row(3, 3)} <a href=#>Next</a>", False),
        ("<button disabled>Next</button>", False),
        ("<div class=carousel><button>Next</button></div>", False),
        ("<a href=?page=2>Next</a> <button>Load more</button>", False),
        ("<button>Read more</button>", False),
    ],
)
def test_a_pager_that_cannot_be_followed_is_noticed(pager, remains):
    assert unfollowable_pager(page(pager)) is remains


@pytest.mark.parametrize(
    ("html", "total"),
    [
        ("<p>We found <b>1,260</b> results for “tea”</p>", 1260),
        ("<div><span>60 Results</span> <a href='?s=1'>Sort</a></div>", 60),
        ("<h1>Search results (60)</h1>", 60),
        ("<p>60 results, sorted by price</p>", 60),
        ("<p>20 of 60 products</p>", 60),
        ("<p>Results 1 - 20 of about 60</p>", 60),
        ("<p>Showing 1 to 20 of 60 entries</p>", 60),
        ("<p>1.260 Treffer</p>", 1260),
        ("<main><header><p>60 jobs</p></header></main>", 60),
        ("<p>Page 20 of 60</p>", 0),
        ("<p>50 results per page</p>", 0),
        ("<p><b>1,250 products</b> in stock</p>", 0),
        ("<p>Reviews 1-5 of 90</p>", 0),
        ("<div class='mini-cart'>33 items</div><p>a</p><p>b</p>", 0),
        ("<ul><li>40 items<li>75 items</ul>", 0),
        ("<footer>9,000 products</footer>", 0),
    ],
)
def test_the_total_that_a_page_of_twenty_records_states(html, total):
    assert read_claims(xqmid.load(html.encode()), 20).total == total


def test_a_record_called_next_is_no_link_to_the_next_page():
    html = b'<p><a href="https://other.example/next">Next</a><p><a href="/?p=2">More</a>'
    target = find_paging(xqmid.load(html, url="https://links.example/")).next
    assert target.url == "https://links.example/?p=2"
