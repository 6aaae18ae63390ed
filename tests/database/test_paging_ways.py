"""Paging with no link: found by learn, stored with the source, and accounted for."""

import json
import shlex
import shutil
from importlib.util import find_spec
from itertools import count
from urllib.parse import parse_qs

import pytest
from click.testing import CliRunner

from tests import shops
from tests.loopback import Answer
from xqmid.authoring.register import learn_source
from xqmid.cli import main
from xqmid.errors import SourceError

BOOKS = shops.books(5, 63)
SIZE, LAST = 5, 13


def rows(number):
    return BOOKS[SIZE * (number - 1) : SIZE * number]


def pager(number, control):
    """Ten numbers at a time, with an arrow to the next ten, as boards and ASP.NET grids have them."""
    start = (number - 1) // 10 * 10 + 1
    shown = range(start, min(start + 10, LAST + 1))
    parts = [f"<span>{each}</span>" if each == number else control(each, each) for each in shown]
    return f'<div class="nums">{" ".join(parts)} {control(start + 10, "...") * (start + 10 <= LAST)}</div>'


def calls(number, label):
    return f'<a href="javascript:goPage({number})">{label}</a>'


def board(number, script, method="post"):
    form = (
        f'<form name="f" method="{method}" action="/list"><input type="hidden" name="board" value="news">'
        f'<input type="hidden" name="pageIndex" value="{number}"><input type="password" name="pw"></form>'
    )
    return shops.framed(shops.cards(rows(number)) + pager(number, calls) + form + script)


def by_button(method):
    def answer(visit):
        given = visit.parameters
        assert not given or (visit.method, given["token"], given["sort"]) == (method, "t", "new")
        number = int(given.get("page", 1))
        form = (
            f'<form method="{method}"><input type="hidden" name="token" value="t"><select name="sort">'
            f'<option>old<option selected>new</select><input type="hidden" name="page" value="{number + 1}">'
            '<button name="do" value="delete">Delete</button><button>Next</button></form>'
        )
        assert "do" not in given
        return shops.framed(shops.cards(rows(number)) + form * (number < LAST))

    return answer


def by_postback(visit):
    given = visit.parameters
    number = int(given.get("__EVENTARGUMENT", "Page$1")[5:])
    assert number == 1 or (given["__EVENTTARGET"], given["__VIEWSTATE"][:3]) == ("c$grid", "a+/")
    links = pager(
        number, lambda n, label: f"<a href=\"javascript:__doPostBack('c$grid','Page${n}')\">{label}</a>"
    )
    state = f'<input type="hidden" name="__VIEWSTATE" value="a+/{number}=="><input type="hidden" name="__EVENTTARGET">'
    return shops.framed(
        f'<form method="post" action="./list">{state}{shops.table(rows(number))}{links}</form>'
    )


def by_script(script, method="post", name="pageIndex"):
    def answer(visit):
        given = visit.parameters
        assert "pw" not in given
        return board(int(given.get(name, 1)), script, method)

    return answer


def by_list(value, form="{}"):
    def answer(visit):
        number = int(visit.parameters.get("page", 1))
        options = "".join(
            f'<option value="{value.format(each)}" {"selected" * (each == number)}>{each}</option>'
            for each in range(1, LAST + 1)
        )
        sizes = '<select name="per_page"><option selected>5<option>10</select>'
        return shops.framed(
            shops.cards(rows(number)) + form.format(f'{sizes}<select name="page">{options}</select>')
        )

    return answer


def more(number, attribute):
    return f'<button {attribute}="/list?part={number + 1}">Load more</button>' * (number < LAST)


def by_fragment(attribute, wrap=lambda html, number: html):
    def answer(visit):
        if (number := int(visit.parameters.get("part", 1))) == 1:
            return shops.framed(shops.cards(rows(1)) + more(1, attribute))
        assert visit.headers["HX-Request"]
        return wrap(shops.entries(rows(number)) + more(number, attribute), number)

    return answer


def by_scrolled_row(visit):
    number = int(visit.parameters.get("page", 1))
    table = shops.table(rows(number))
    before, _, after = table.rpartition("<tr>")
    trigger = f' hx-get="/list?page={number + 1}" hx-trigger="revealed"' * (number < LAST)
    table = f"{before}<tr{trigger}>{after}"
    return shops.framed(table) if number == 1 else table.partition("<tbody>")[2].partition("</tbody>")[0]


def api(envelope, name, first=1, step=1):
    def answer(visit):
        number = (int(visit.parameters.get(name, str(first)).removeprefix("c-")) - first) // step + 1
        items = [{key: each[key] for key in ("id", "title", "author")} for each in rows(number)]
        body, headers = (
            envelope(items, number + 1 if number < LAST else None),
            {"Content-Type": "application/json"},
        )
        if isinstance(body, tuple):
            body, headers["Link"] = body
        return Answer(json.dumps(body), headers=headers)

    return answer


def after_last_id(visit):
    ids = ["", *(str(each["id"]) for each in BOOKS)]
    start = ids.index(visit.parameters.get("starting_after", ""))
    items = [{key: each[key] for key in ("id", "title", "author")} for each in BOOKS[start : start + SIZE]]
    return json.dumps({"data": items, "has_more": start + SIZE < len(BOOKS)})


def in_state(visit, stated=(("total", 63),), link=""):
    number = int(visit.parameters.get("page", 1))
    items = [{key: each[key] for key in ("id", "title", "author")} for each in rows(number)]
    state = json.dumps({"props": {"products": items, **dict(stated)}})
    head = link.format(number + 1) * (number < LAST)
    return f'<html>{head}<script id="__NEXT_DATA__" type="application/json">{state}</script></html>'


SETS_FIELD = "<script>function goPage(n) { var f = document.f; f.pageIndex.value = n; f.submit(); }</script>"
SETS_URL = "<script>function goPage(no) { location.href = '/list?b=1&no=' + no; }</script>"
SITES = {
    "GET form": ("form", by_button("GET")),
    "POST form": ("form", by_button("POST")),
    "drop-down list in a form": ("form", by_list("{}", '<form method="post">{}</form>')),
    "drop-down list of numbers": ("form", by_list("{}")),
    "drop-down list of addresses": ("form", by_list("/list?page={}")),
    "postback": ("postback", by_postback),
    "script that posts": ("script", by_script(SETS_FIELD)),
    "script that gets": ("script", by_script(SETS_FIELD, "get")),
    "script that goes": ("script", by_script(SETS_URL, name="no")),
    "unseen script and a field": ("field", by_script("")),
    "unseen script and a parameter": ("parameter", by_script("", name="page")),
    "hx-get": ("fragment", by_fragment("hx-get")),
    "data-url": ("fragment", by_fragment("data-url", lambda html, n: f'<ul id="books">{html}</ul>')),
    "bare fragments": ("fragment", by_fragment("data-url", lambda html, n: shops.entries(rows(n)))),
    "fragments in JSON": ("fragment", by_fragment("data-url", lambda html, n: json.dumps({"html": html}))),
    "scrolled row": ("fragment", by_scrolled_row),
    "next URL": ("url", api(lambda items, n: {"data": items, "links": {"next": n and f"/list?p={n}"}}, "p")),
    "cursor": ("cursor", api(lambda items, n: {"data": items, "next_cursor": n and f"c-{n}"}, "cursor")),
    "page number": ("number", api(lambda items, n: {"total": 63, "data": items}, "page")),
    "page number from 0": ("number", api(lambda items, n: items, "page", 0)),
    "offset": ("offset", api(lambda items, n: {"data": items, "has_more": bool(n)}, "offset", 0, SIZE)),
    "total in an object": (
        "offset",
        api(lambda items, n: {"total": {"value": 63}, "hits": items}, "from", 0, SIZE),
    ),
    "opaque offset": ("cursor", api(lambda items, n: {"records": items, "offset": n and f"c-{n}"}, "offset")),
    "cursor under another name": (
        "cursor",
        api(lambda items, n: {"results": items, "next_cursor": n and f"c-{n}"}, "start_cursor"),
    ),
    "JSON:API": ("number", api(lambda items, n: {"data": items, "meta": {"total": 63}}, "page[number]")),
    "transfer limit": (
        "offset",
        api(lambda items, n: {"features": items, "exceededTransferLimit": bool(n)}, "resultOffset", 0, SIZE),
    ),
    "last id": ("cursor", after_last_id),
    "page of a state": ("number", in_state),
    "Link header": (
        "link-header",
        api(lambda items, n: (items, f'</list?x={n}>; rel="next"' * bool(n)), "x"),
    ),
}


def titles(desk, **terms):
    return desk.query('doc("shop")/*/*/title/string()', **terms).splitlines()


@pytest.mark.parametrize("kind", SITES)
def test_each_way_gives_all_records_or_an_error(desk, serve, kind):
    by, answer = SITES[kind]
    site = serve({"/list": answer})
    assert learn_source(desk.workspace, "shop", [site.url + "/list"]).source.paging["by"] == by
    site.visits.clear()
    assert titles(desk) == [each["title"] for each in BOOKS]
    second, third = site.visits[:LAST][-LAST + 2 :][:2]
    site.pages["/list"] = lambda visit: answer(
        second if (visit.path, visit.body) == (third.path, third.body) else visit
    )
    with pytest.raises(SourceError):
        titles(desk, refresh=True)


@pytest.mark.parametrize("past", [Answer(status=404), shops.framed(shops.cards([])), None])
@pytest.mark.parametrize(("counter", "first", "step"), [("{1..}", 1, 1), ("{0....5}", 0, 5)])
def test_a_template_counts_to_the_end(desk, serve, past, counter, first, step):
    def answer(visit):
        number = (int(visit.parameters["n"]) - first) // step + 1
        return past if number > LAST and past else shops.framed(shops.cards(rows(min(number, LAST))))

    site = serve({"/list": answer})
    learn_source(desk.workspace, "shop", [f"{site.url}/list?n={counter}"])
    assert len(titles(desk)) == 63
    site.pages[f"/list?n={first + 2 * step}"] = past or shops.framed(shops.cards(rows(2)))
    with pytest.raises(SourceError, match="the list goes on"):
        titles(desk, refresh=True)
    desk.workspace.put_source("shop", pages=[f"{site.url}/list?n={{{first}..{first + step}..{step}}}"])
    assert len(titles(desk)) == 10


def test_a_list_in_a_state_follows_its_pages_link(desk, serve):
    site = serve({"/list": lambda visit: in_state(visit, (), '<link rel="next" href="?page={}">')})
    learn_source(desk.workspace, "shop", [site.url + "/list"])
    assert len(titles(desk)) == 63


def test_an_api_that_takes_a_form_is_paged_in_the_form(desk, serve):
    def answer(visit):
        given = parse_qs(visit.body.decode())
        assert given["q"] == ["a$b"]
        return json.dumps(
            {"totCnt": 63, "list": [{"title": each["title"]} for each in rows(int(*given["pageNo"]))]}
        )

    site = serve({"/list": answer})
    learn_source(desk.workspace, "shop", [site.url + "/list"], form={"q": "a$b", "pageNo": "1"})
    assert titles(desk) == [each["title"] for each in BOOKS]


@pytest.mark.parametrize(
    ("beside", "headers", "cause"),
    [
        ({"hitCount": 63}, {}, "states 63 records"),
        ({"iTotalCount": 63}, {}, "states 63 records"),
        ({"total-results": "63"}, {}, "states 63 records"),
        ({}, {"X-Total-Count": "63"}, "states 63 records"),
        ({"hasNextYn": "Y"}, {}, "pages remain unread"),
        ({"isTruncated": True}, {}, "later pages exist"),
    ],
)
def test_an_api_that_states_more_than_can_be_reached_is_an_error(desk, serve, beside, headers, cause):
    body = json.dumps({"data": [{"title": each["title"]} for each in rows(1)], **beside})
    learn_source(desk.workspace, "shop", [serve({"/list": Answer(body, headers=headers)}).url + "/list"])
    for offline in (False, True):
        with pytest.raises(SourceError, match=cause):
            titles(desk, offline=offline)


def test_a_reply_about_one_thing_has_no_further_pages(desk, serve):
    site = serve({"/order": json.dumps({"id": 7, "name": "Order seven", "total": 120, "next": "/order/8"})})
    learn_source(desk.workspace, "shop", [site.url + "/order"])
    assert titles(desk) == ["Order seven"]
    assert site.paths == ["/order"]


def test_learn_offers_the_request_behind_a_rendered_list(desk, serve, need):
    need(find_spec("playwright") and shutil.which("chromium"), "Playwright and Chromium")
    draw = """<ul id="books"></ul><script>fetch("/api?page=1").then((reply) => reply.json()).then(({data}) => {
      books.innerHTML = data.map((b) => `<li><h2><a href="/${b.id}">${b.title}</a></h2><i>${b.author}</i>`).join("")
    })</script>"""
    site = serve({"/list": shops.framed(draw), "/api": api(lambda items, n: {"data": items}, "page")})
    notes = learn_source(desk.workspace, "shop", [site.url + "/list"], render=True).notes
    command = shlex.split(next(note for note in notes if "no browser" in note).partition(": xqmid ")[2])
    assert CliRunner().invoke(main, command).exit_code == 0
    assert not desk.workspace.source("shop").render
    assert titles(desk) == [each["title"] for each in BOOKS]


def test_a_next_links_query_is_sent_in_the_encoding_of_its_page(desk, serve):
    def answer(visit):
        is_second = visit.path.endswith("?q=%8Cc%B9%E6&page=2")
        link = '<a rel="next" href="?q=똠방&page=2">Next</a>' * (not is_second)
        return (
            shops.framed(shops.cards(rows(1 + is_second)) + link).replace("utf-8", "euc-kr").encode("cp949")
        )

    learn_source(desk.workspace, "shop", [serve({"/list": answer}).url + "/list"])
    assert len(titles(desk)) == 2 * SIZE


def test_a_form_is_posted_in_the_encoding_of_its_page(desk, serve):
    def answer(visit):
        given = parse_qs(visit.body.decode(), encoding="euc-kr")
        assert not given or given["board"] == ["공지"]
        html = board(int(given.get("pageIndex", [1])[0]), SETS_FIELD).replace("news", "공지")
        return html.replace("utf-8", "euc-kr").encode("euc-kr")

    learn_source(desk.workspace, "shop", [serve({"/list": answer}).url + "/list"])
    assert len(titles(desk)) == 63


def test_paging_that_needs_a_session_starts_one_although_its_first_page_is_cached(desk, serve):
    def answer(visit):
        if visit.method == "POST" and visit.headers["Cookie"] != "session=1":
            return Answer(status=403)
        return Answer(by_postback(visit), headers={"Set-Cookie": "session=1"})

    learn_source(desk.workspace, "shop", [serve({"/list": answer}).url + "/list"])
    assert len(titles(desk)) == 63


def test_pinned_records_do_not_end_a_list_at_its_total(desk, serve):
    def answer(visit):
        records = rows(int(visit.parameters["n"]))
        return shops.framed("<p>63 results</p>" + shops.cards(shops.books(9, 3) * bool(records) + records))

    learn_source(desk.workspace, "shop", [serve({"/list": answer}).url + "/list?n={1..}"])
    assert len(titles(desk)) == 63 + 3 * LAST
    assert desk.query('doc("shop")').notes[0].endswith(f"given again: {3 * (LAST - 1)}")


def test_a_site_that_keeps_its_place_in_a_session_is_an_error(desk, serve):
    numbers = count(1)
    form = '<form method="post" class="pager"><button name="go" value="next">Next</button></form>'
    site = serve({"/list": lambda visit: shops.framed(shops.cards(rows(next(numbers))) + form)})
    learn_source(desk.workspace, "shop", [site.url + "/list"])
    with pytest.raises(SourceError, match="in a session"):
        titles(desk)


@pytest.mark.parametrize(
    "button",
    [
        "<button>Next</button>",
        '<button type="button" onclick="this.form.stage.value = 2; this.form.submit()">Next</button>',
        """<a href="javascript:__doPostBack('Wizard1$Next','')">Next</a>""",
    ],
)
def test_a_next_button_that_turns_no_page_is_never_pressed(desk, serve, button):
    form = f'<form method="post" action="/order"><input type="hidden" name="stage" value="1">{button}</form>'
    site = serve({"/list": shops.framed(shops.cards(rows(1)) + form)})
    assert not learn_source(desk.workspace, "shop", [site.url + "/list"]).source.paging
    assert {visit.method for visit in site.visits} == {"GET"}


def test_cursors_that_cycle_are_an_error(desk, serve):
    answer = api(lambda items, n: {"data": items, "next_cursor": f"c-{n if n < 5 else 2}"}, "cursor")
    learn_source(desk.workspace, "shop", [serve({"/list": answer}).url + "/list"])
    with pytest.raises(SourceError, match="never ends"):
        titles(desk)
