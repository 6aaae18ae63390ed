"""A source is whole, or it fails."""

import pytest

import xqmid
from tests import shops
from tests.loopback import Answer, redirect
from xqmid.authoring.register import learn_source
from xqmid.errors import IncompleteError, SourceError

BOOKS = shops.books(3, 40)


def shown(records, after="", before=""):
    return shops.framed(before + shops.cards(records) + after)


def link(number):
    return f'<div class="pagination"><a rel="next" href="/list?page={number}">Next</a></div>'


def page(number, last=4, before=""):
    return shown(BOOKS[10 * number - 10 : 10 * number], link(number + 1) * (number < last), before)


def numbered(answer):
    return {"/list": lambda visit: answer(int(visit.parameters.get("page", 1)))}


@pytest.fixture
def shop(desk, serve):
    """shop(answer) learns the source shop from a site whose page N is answer(N)."""

    def start(answer):
        site = serve(numbered(answer))
        learn_source(desk.workspace, "shop", [site.url + "/list"])
        return site

    return start


def count(desk, **terms):
    return int(desk.query('count(doc("shop")/*/*)', **terms))


def notice(words):
    return shown([], before=f"<p>{words}</p>")


CUT = page(3)[: page(3).rindex('"price">$') + 10]
BROKEN = {
    "unavailable": notice("Search is temporarily unavailable."),
    "too many": notice("Too many requests."),
    "expired": notice("Your session has expired."),
    "in Finnish": notice("Palvelu ei ole juuri nyt käytettävissä."),
    "nothing found": notice("No results found."),
    "bare": shown([]),
    "empty with a link": shown([], link(4)),
    "page 2 again": page(2),
    "back to page 1": redirect("/list"),
    "cut": CUT,
    "cut and closed": CUT + "</body></html>",
    "cut before the pager": page(3).partition('<div class="pagination">')[0],
    "fatal": CUT + "<br /><b>Fatal error</b>: Out of memory in list.php on line 4<br />",
}


@pytest.mark.parametrize("kind", BROKEN)
def test_a_broken_page_is_retried_fails_the_source_and_is_not_cached(desk, shop, kind):
    site = shop(lambda number: page(number) if number <= 4 else Answer(status=404))
    site.pages["/list?page=3"] = BROKEN[kind]
    with pytest.raises(SourceError):
        count(desk)
    assert site.paths.count("/list?page=3") >= 3
    del site.pages["/list?page=3"]
    assert count(desk) == 40


def test_a_page_that_is_whole_at_the_second_try_is_taken(desk, shop):
    site, replies = shop(page), iter([BROKEN["too many"], page(3)])
    site.pages["/list?page=3"] = lambda visit: next(replies)
    assert count(desk) == 40


@pytest.mark.parametrize("kind", ["unavailable", "expired", "empty with a link", "cut", "page 2 again"])
def test_a_broken_last_page_fails_the_source(desk, shop, kind):
    site = shop(lambda number: page(number, 3) if number <= 3 else Answer(status=404))
    site.pages["/list?page=3"] = BROKEN[kind]
    with pytest.raises(SourceError):
        count(desk)


def test_a_notice_does_not_replace_the_good_first_page(desk, shop):
    site = shop(page)
    assert count(desk) == 40
    site.pages["/list"] = BROKEN["unavailable"]
    with pytest.raises(SourceError, match="temporarily unavailable"):
        count(desk, refresh=True)
    with xqmid.Database(desk.folder) as later:
        assert later.query('count(doc("shop")/*/*)', offline=True) == "40"


ENDS = {
    "the last page again": lambda n: shown(BOOKS[10 * min(n, 4) - 10 :][:10], link(n + 1)),
    "the last page again, with its own link": lambda n: page(min(n, 4), 99),
    "an empty page": lambda n: page(n, 5),
    "no more results": lambda n: page(n, 99, "<p>No more results to show.</p>" * (n > 4)),
    "a capped search": lambda n: page(n, before="<p>About 1,000,000 results</p>"),
    "its total": lambda n: page(n, before=f"<p>Showing {10 * n - 9}-{10 * n} of 40</p>"),
    "a total of something else": lambda n: page(n, before="<p>75 reviews</p><p>90 products in stock</p>"),
}


@pytest.mark.parametrize("kind", ENDS)
def test_a_list_that_ends_properly_is_whole(desk, shop, kind):
    shop(ENDS[kind])
    assert count(desk) == 40
    with xqmid.Database(desk.folder) as later:
        assert later.query('count(doc("shop")/*/*)', offline=True) == "40"


@pytest.mark.parametrize(
    "words",
    [
        "60 results",
        "Showing 1–20 of 60",
        "Showing 20 of 60 titles",
        "Page 1 of 3",
        "총 60건",
        "60 films found",
    ],
)
def test_a_page_that_states_more_than_it_shows_is_not_the_whole_source(desk, shop, words):
    html = shown(BOOKS[:20], before=f"<p>{words}</p>")
    shop(lambda number: html)
    with pytest.raises(SourceError, match="max-pages = 1"):
        count(desk)
    desk.workspace.put_source("shop", max_pages=1)
    assert count(desk) == 20
    desk.workspace.put_source("shop", pages=[desk.write("saved.html", html)], max_pages=None)
    assert count(desk) == 20


def test_a_lost_link_or_lost_records_are_told_by_the_total(desk, shop):
    total = "<p>40 results</p>"
    site = shop(lambda number: page(number, before=total))
    for broken in (page(3, 3, total), shown(BOOKS[20:24], link(4), total)):
        site.pages["/list?page=3"] = broken
        with pytest.raises(SourceError, match="states 40 records"):
            count(desk, refresh=True)


@pytest.mark.parametrize("kind", ["cut", "cut and closed", "fatal", "too many"])
def test_the_library_refuses_such_a_page_too(kind):
    rule = xqmid.learn([xqmid.load(page(1).encode())])
    with pytest.raises((IncompleteError, xqmid.errors.DriftError)):
        rule.extract(xqmid.load(BROKEN[kind].encode()))


def test_a_page_cut_in_a_record_is_refused_even_by_its_own_rule():
    cut, sloppy = xqmid.load(CUT.encode()), xqmid.load(page(1).removesuffix("</body></html>").encode())
    with pytest.raises(IncompleteError, match="cut off"):
        xqmid.learn([cut]).extract(cut)
    assert len(xqmid.learn([sloppy]).extract(sloppy)) == 10


@pytest.mark.parametrize(("query", "last"), [("api_key=SEKRET12345", 4), ("sort=new", 4), ("q=rare", 1)])
def test_parameters_that_the_links_leave_out_are_added(desk, serve, query, last):
    def answer(visit):
        number = int(visit.parameters.get("page", 1))
        assert query in visit.path
        return page(number) if number <= last else shown([])

    site = serve({"/list": answer})
    learn_source(desk.workspace, "shop", [f"{site.url}/list?{query}"])
    assert count(desk) == 10 * last


def test_a_cut_is_noticed_where_long_scripts_follow_the_footer():
    whole = page(1).replace("</body>", f"<script>{'show(`<div>`);' * 3000}</script></body>")
    whole = whole.replace("<footer", '<div class="legal"').replace("</footer>", "</div>")
    rule = xqmid.learn(xqmid.load(whole.encode()))
    for end in (whole.index("<li", whole.index("<main")), whole.rindex('"price">$') + 10):
        with pytest.raises(IncompleteError):
            rule.extract(xqmid.load(f"{whole[:end]}</body></html>".encode()))


@pytest.mark.parametrize("bare", [2, 4])
def test_a_page_without_its_pager_is_the_last_only_if_nothing_follows(desk, shop, bare):
    def answer(number):
        number = min(number, 4)
        links = (f"<b>{n}</b>" if n == number else f'<a href="/list?page={n}">{n}</a>' for n in range(1, 5))
        pager = f'<div class="pagination">{" ".join(links)}</div>' * (number != bare)
        return shown(BOOKS[10 * number - 10 : 10 * number], pager)

    shop(answer)
    if bare == 4:
        assert count(desk) == 40
    else:
        with pytest.raises(SourceError, match="has no pager, but the list goes on"):
            count(desk)


def test_a_cut_is_noticed_where_the_last_named_tag_stands_before_the_list():
    card = shops.CARD.replace('<li class="book">', "<li><div>").replace("</li>", "</div></li>")
    whole = (
        f'<html><body><div class="shop">{shops.cards(BOOKS[:10], card, "<ul>{}</ul>")}</div></body></html>'
    )
    rule = xqmid.learn(xqmid.load(whole.encode()))
    with pytest.raises(IncompleteError, match="cut off"):
        rule.extract(xqmid.load(f"{whole[: whole.rindex('$') + 2]}</body></html>".encode()))
