import pytest

from tests.loopback import redirect
from tests.workspaces import listing
from xqmid.database.errors import SourceError


def endless(visit):
    number = int(visit.parameters.get("page", 1))
    return listing(f"t{number}", next=f"?page={number + 1}")


def test_paging_goes_to_the_end(desk, serve):
    site = serve({"/1": listing("a", next="2"), "/2": listing("b", "a", next="3"), "/3": listing("c")})
    desk.source("shop", site.url + "/1")
    assert desk.titles("shop") == ["a", "b", "a", "c"]
    assert desk.query('exists(doc("shop")/*/@next)') == "false"


@pytest.mark.parametrize("again", ["/1", "/1#top", "/2", "/copy", "/shuffled", "/moved", "/empty"])
def test_paging_stops_at_a_url_or_records_already_seen(desk, serve, again):
    pages = {"/1": listing("a", "b", next="/2"), "/2": listing("c", next=again), "/moved": redirect("/1")}
    pages |= {"/copy": listing("c", next="/x"), "/shuffled": listing("c", "a"), "/empty": listing(next="/x")}
    desk.source("shop", serve(pages).url + "/1")
    assert desk.titles("shop") == ["a", "b", "c"]


def test_listed_pages_that_link_to_each_other_are_read_once(desk, serve):
    site = serve({"/1": listing("a", next="/2?x=1"), "/2": listing("b", next="/3"), "/3": listing("c")})
    desk.source("shop", site.url + "/1", site.url + "/2")
    assert desk.titles("shop") == ["a", "b", "c"]


def test_a_limit_defines_the_source_but_the_safety_limit_is_an_error(desk, serve):
    site = serve({"/": endless})
    desk.source("shop", site.url)
    desk.configure("[limits]\npages = 3")
    with pytest.raises(SourceError, match=r"after 3; set max-pages"):
        desk.titles("shop")
    assert desk.titles("shop", partial=True) == ["t1", "t2", "t3"]
    assert desk.query('doc("shop")', partial=True).partial
    desk.workspace.put_source("shop", max_pages=4)
    assert (desk.titles("shop"), len(site.visits)) == (["t1", "t2", "t3", "t4"], 4)
    assert "4 pages, 1 downloaded, 3 already extracted in the cache, ended by max-pages" in (
        desk.database.document("shop").summary()
    )


def test_a_failed_later_page_is_a_failure(desk, serve):
    desk.source("shop", serve({"/1": listing("a", next="2")}).url + "/1")
    with pytest.raises(SourceError, match="404"):
        desk.titles("shop")
    assert desk.titles("shop", partial=True) == ["a"]


@pytest.mark.parametrize("start", ["/s?q=xml", "/s?q={q}"])
@pytest.mark.parametrize(
    ("pages", "titles"),
    [
        ({"/s?q=xml": listing("a", next="/s?page=2")}, ["a"]),
        (
            {"/s?q=xml": listing("a", next="?q=xml&amp;page=2"), "/s?q=xml&page=2": redirect("/s?page=2")},
            ["a"],
        ),
        (
            {"/s?q=xml": listing("a", next="?q=xml&amp;p=2"), "/s?q=xml&p=2": listing("b", next="?p=3")},
            ["a", "b"],
        ),
    ],
)
def test_paging_stops_where_the_search_is_dropped(desk, serve, start, pages, titles):
    desk.source("shop", serve({"/s": listing("everything"), **pages}).url + start)
    uri = "shop?q=xml" if "{" in start else "shop"
    assert desk.titles(uri) == titles
    assert "drops q from the search" in desk.query(f'doc("{uri}")').notes[0]


@pytest.mark.parametrize(
    ("start", "link"),
    [
        ("/s?q=xml", "/s/xml/2"),
        ("/s?q=xml", "/s?keyword=XML&amp;page=2"),
        ("/s?q=xml", "/s?cursor=AbC123xyZ"),
        ("/s?q=xml&button=go", "/s?q=xml&amp;page=2"),
        ("/s?page=1", "/s/2"),
        ("/s?utm_source=mail", "/s?page=2"),
    ],
)
def test_other_ways_to_carry_a_search_are_followed(desk, serve, start, link):
    desk.source(
        "shop", serve({start: listing("a", next=link), link.replace("amp;", ""): listing("b")}).url + start
    )
    assert desk.titles("shop") == ["a", "b"]


def test_pages_behind_a_form_are_reported(desk, serve):
    links = "".join(f"<a href=\"javascript:__doPostBack('g','Page${n}')\">{n}</a> " for n in (2, 3, "Next"))
    pager = f'<div class="pager"><span>1</span> {links}</div>'
    desk.source("shop", serve({"/": listing("a", "b", more=pager)}).url)
    with pytest.raises(SourceError, match=r"pages remain unread.*max-pages = 1"):
        desk.titles("shop")
    desk.workspace.put_source("shop", max_pages=1)
    assert desk.titles("shop") == ["a", "b"]


def test_saved_pages_lead_only_to_files_in_their_folder(desk, serve):
    site = serve({"/": listing("live")})
    desk.write("outside.html", listing("outside"))
    desk.source("shop", desk.write("saved/1.html", listing("a", next="둘%20b.html")))
    (desk.folder / "saved/link.html").symlink_to(desk.folder / "outside.html")
    for link in (
        "../outside.html",
        "%2E%2E%2Foutside.html",
        "link.html",
        site.url,
        "1.html?page=3",
        "3.html",
    ):
        desk.write("saved/둘 b.html", listing("b", next=link))
        assert desk.titles("shop") == ["a", "b"]
        assert "not saved" in desk.query('doc("shop")').notes[0]
    assert not site.visits
    desk.write("saved/3.html", listing("c"))
    assert (desk.titles("shop"), desk.query('doc("shop")').notes) == (["a", "b", "c"], ())


def test_saved_pages_of_a_known_url_lead_to_each_other(desk):
    desk.write("2.html", listing("b"))
    desk.source(
        "shop", desk.write("1.html", listing("a", next="/l/2.html")), url="https://shop.example/l/1.html"
    )
    assert desk.titles("shop") == ["a", "b"]


def scripted_pager(current, last, dead=""):
    parts = [
        f"<span>{n}</span>" if n == current else f'<a href="javascript:goPage({n})">{n}</a>'
        for n in range(1, last + 1)
    ]
    return f'<div class="pager">{" ".join(parts)} {dead}</div>'


@pytest.mark.parametrize(
    "pager",
    [
        scripted_pager(2, 2),
        scripted_pager(2, 2, '<a href="javascript:void(0)">Next</a>'),
        '<nav class="pagination"><a href="/1">Previous</a> <button disabled>Next</button></nav>',
        '<ul class="pagination"><li><a href="/1">1</a><li class="disabled"><a href="#">Next</a></ul>',
        '<div class="pager"><a href="/1">Previous</a> <a href="#" aria-disabled="true">Next</a></div>',
        '<div class="pager"><a href="/1">1</a> <b>2</b> <a href="#">Next</a></div>',
        '<div class="pager"><a href="/1">Previous</a> <a href="#">Next</a></div>',
        '<button class="load-more" style="display:none">Load more</button>',
    ],
)
def test_a_last_page_with_a_dead_pager_is_the_end(desk, serve, pager):
    desk.source("shop", serve({"/1": listing("a", next="2"), "/2": listing("b", more=pager)}).url + "/1")
    assert (desk.titles("shop"), desk.query('doc("shop")').notes) == (["a", "b"], ())


def test_a_script_pager_after_linked_pages_is_reported(desk, serve):
    pages = {"/1": listing("a", next="2"), "/2": listing("b", more=scripted_pager(2, 3))}
    desk.source("shop", serve(pages).url + "/1")
    with pytest.raises(SourceError, match="max-pages = 2"):
        desk.titles("shop")


def test_pages_behind_a_script_may_be_listed_but_must_all_be(desk, serve):
    paths = ["/list", "/list?page=2", "/list?page=3"]
    pages = {path: listing(f"t{n}", more=scripted_pager(n, 3)) for n, path in enumerate(paths, 1)}
    site = serve({**pages, "/list/other": listing("o")})
    desk.source("shop", *(site.url + path for path in paths))
    assert desk.titles("shop") == ["t1", "t2", "t3"]
    for short in (paths[:2], ["/list", "/list/other"]):
        desk.source("shop", *(site.url + path for path in short))
        with pytest.raises(SourceError, match="pages remain unread"):
            desk.titles("shop")


def test_saved_pages_that_end_early_are_logged_once(desk, caplog):
    for n in (1, 2):
        desk.write(f"saved/p{n}.html", listing(f"t{n}", next=f"/list?page={n + 1}"))
    desk.source("shop", desk.folder / "saved/*.html")
    assert desk.titles("shop") == desk.titles("shop") == ["t1", "t2"]
    assert ["not saved" in message for message in caplog.messages] == [True]
    desk.write("saved/p3.html", listing("t3"))
    assert desk.query('doc("shop")').notes == ()
