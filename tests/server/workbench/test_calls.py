"""The workbench's calls, without a browser."""

import base64
import gzip
import json
import shutil
from dataclasses import replace
from importlib.util import find_spec

import pytest

from tests.workspaces import PRICE, TITLE, list_rule, listing
from xqmid.database.source_uri import CATALOGUE
from xqmid.server.workbench.wording import reword

SHOP = "saved/page1.html"
ELSEWHERE = {"X-Forwarded-For": "203.0.113.9", "Authorization": "Bearer sesame"}


@pytest.fixture
def server(served, desk, samples):
    shutil.copytree(samples / "shop", desk.folder / "saved")
    client = served()
    client.get(client.address)
    return client


def drafted(server, **body):
    reply = server.post("/workbench/drafts", json=body)
    assert reply.status_code == 200, reply.text
    return f"/workbench/drafts/{reply.json()['key']}"


def upload(name, content):
    return {"name": name, "content": base64.b64encode(content).decode()}


def files_of(desk):
    return {path: path.read_bytes().strip() for path in desk.folder.rglob("[!.]*.*")}


def keys_of(server, draft, **wishes):
    """Each field's key, by its path."""
    fields = server.post(f"{draft}/trial", json={"wishes": wishes}).json()["fields"]
    return {each["path"]: each["key"] for each in fields}


def by_column(table):
    return {
        name: [[text for text, _ in row[at]] for row in table["rows"]]
        for at, name in enumerate(table["columns"])
    }


def test_what_is_saved_is_what_was_previewed_even_with_names_swapped(server, desk, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    draft = drafted(server, address="saved/page*.html")
    keys = keys_of(server, draft)
    names = {"title": "author", "author": "title", "old-price": "price"}
    edits = {keys[path]: {"name": name} for path, name in names.items()} | {keys["price"]: {"drop": True}}
    previewed = by_column(server.post(f"{draft}/trial", json={"wishes": {"edits": edits}}).json()["table"])
    assert (previewed["price"][0], previewed["title"][0]) == (["18.99 USD"], ["Ann Example"])
    assert server.post(f"{draft}/save", json={"name": "shop", "wishes": {"edits": edits}}).status_code == 200
    assert desk.workspace.source("shop").pages == ("saved/page*.html",)
    assert (
        by_column(server.post("/workbench/query", json={"query": 'doc("shop")'}).json()["table"]) == previewed
    )

    # Editing the source starts from the same edits.
    again = server.post("/workbench/drafts", json={"source": "shop"}).json()
    tried = server.post(f"/workbench/drafts/{again['key']}/trial", json={"wishes": again["wishes"]})
    assert by_column(tried.json()["table"]) == previewed


def test_an_edited_source_keeps_the_names_of_a_rule_that_found_its_fields_in_other_ways(server, desk):
    fields = (replace(TITLE, select="*[1]", name="book"), replace(PRICE, select="*[2]", name="cost"))
    books = [(f"The Glass Harbour, volume {at}", 7 * at) for at in range(1, 7)]
    desk.saved("shop", *books, rule=list_rule("shop", fields))
    draft = server.post("/workbench/drafts", json={"source": "shop"}).json()
    tried = server.post(f"/workbench/drafts/{draft['key']}/trial", json={"wishes": draft["wishes"]}).json()
    assert tried["table"]["columns"] == ["book", "cost"]


def test_a_part_is_typed_and_outlasts_its_whole_also_when_the_source_is_edited(server, desk):
    teas = [{"name": f"Tea {at}", "maker": {"town": f"Town {at}", "code": f"{at}1"}} for at in range(1, 6)]
    desk.write("teas.json", json.dumps(teas))
    draft = drafted(server, address="teas.json")
    keys = keys_of(server, draft)
    edits = {keys["maker"]: {"drop": True}, keys["maker/code"]: {"type": "decimal"}}
    reply = server.post(f"{draft}/save", json={"name": "teas", "wishes": {"edits": edits}})
    assert reply.status_code == 200, reply.text
    again = server.post("/workbench/drafts", json={"source": "teas"}).json()
    reply = server.post(
        f"/workbench/drafts/{again['key']}/save", json={"name": "teas", "wishes": again["wishes"]}
    )
    assert reply.status_code == 200, reply.text
    fields = server.get("/workbench/workspace").json()["entries"][0]["fields"]
    assert [(each["path"], each["type"]) for each in fields[1:]] == [("town", "string"), ("code", "decimal")]


def test_an_upload_is_kept_as_it_came_and_overwrites_nothing(server, desk, samples):
    mine = desk.write("pages/books/1.html", "mine")
    content = gzip.compress((samples / "shop/page1.html").read_bytes())
    draft = drafted(server, files=[upload("../../xqmid.toml", content)], url="https://books.example/")
    assert server.post(f"{draft}/save", json={"name": "books"}).status_code == 200
    assert (desk.folder / "pages/books-2/1.html").read_bytes() == content
    assert mine.read_text() == "mine"
    assert desk.query('doc("books")/*/*[1]/title/string(@href)').startswith("https://books.example/")


def test_a_url_with_a_parameter_becomes_a_source_that_takes_it(server, desk, serve, samples):
    site = serve({"/s?q=otter": (samples / "news/index.html").read_text("utf-8")})
    draft = drafted(server, address=site.url + "/s?q={q}", samples={"q": "otter"})
    assert server.post(f"{draft}/reach", json={}).json()["records"] == 9
    assert server.post(f"{draft}/save", json={"name": "news"}).status_code == 200
    assert server.get("/workbench/workspace").json()["entries"][0]["parameters"] == [{"name": "q"}]


def test_a_page_that_changed_since_its_preview_is_not_saved(server, desk, samples):
    draft = drafted(server, address=SHOP)
    shutil.copy(samples / "news/index.html", desk.folder / SHOP)
    before = files_of(desk)
    reply = server.post(f"{draft}/save", json={"name": "shop"})
    assert (reply.status_code, "has changed" in reply.text) == (422, True)
    assert files_of(desk) == before


def test_bad_names_and_steering_change_nothing(server, desk, samples):
    desk.saved("taken", "A", "B")
    draft = drafted(server, files=[upload("a.html", (samples / "news/index.html").read_bytes())])
    before = files_of(desk)
    names = ["taken", "TAKEN", "../up", "", None, "a\ud800"]
    steerings = [{"drop": 7}, {"region": 999}, {"cookies": "x"}, {"kind": "x"}, {"domain": "../own.toml"}, 7]
    edits = [{"name": "<b>"}, {"type": "colour"}, {"pin": "title=["}, []]
    title = keys_of(server, draft)["title"]
    for body in [
        *({"name": each} for each in names),
        *({"name": "new", "wishes": {"steering": each}} for each in steerings),
        *({"name": "new", "wishes": {"edits": {title: each}}} for each in edits),
    ]:
        reply = server.post(
            f"{draft}/save", content=json.dumps(body), headers={"Content-Type": "application/json"}
        )
        assert reply.status_code == 400, body
    assert files_of(desk) == before


def test_only_pages_inside_the_workspace_are_read(server, desk, samples):
    outside = shutil.copy(samples / "news/index.html", desk.folder.parent / "outside.html")
    (desk.folder / "link.html").symlink_to(outside)
    for address in (
        "../outside.html",
        "../absent.html",
        str(outside),
        "../*.html",
        "link.html",
        "li*",
        "~/a",
    ):
        reply = server.post("/workbench/drafts", json={"address": address})
        assert (reply.status_code, "out of the workspace" in reply.text) == (400, True), address
    assert server.post("/workbench/drafts", json={"address": outside.as_uri()}).status_code == 400


def test_bad_pages_get_a_message_without_a_path(server, desk, serve):
    site = serve({})
    desk.write("prose.html", "<p>Hello")
    cases = [
        ({}, "give a page"),
        ({"address": "absent.html"}, "absent.html: no such file"),
        ({"address": "prose.html"}, "prose.html"),
        ({"address": site.url + "/gone"}, "404"),
        ({"address": site.url + "/${HOME}"}, "environment variable"),
        ({"address": SHOP, "url": 7}, "url must be text"),
        ({"files": [upload("a.pdf", b"%PDF-1.7")]}, "a.pdf is a PDF"),
        ({"files": [{"name": "a.html", "content": "<p>"}]}, "base64"),
        ({"files": [upload("a.html", b"<p>a")] * 51}, "at most 50 pages"),
    ]
    for body, words in cases:
        reply = server.post("/workbench/drafts", json=body)
        assert words in reply.json()["error"]["message"]
        assert str(desk.folder) not in reply.text
    assert server.post("/workbench/drafts/forgotten/trial", json={}).status_code == 410


def test_learning_is_stopped_at_the_time_limit(server, desk):
    desk.configure("[limits]\ntime = 0.01")
    desk.write("long.html", listing(*((f"Book {at}", at) for at in range(20_000))))
    assert server.post("/workbench/drafts", json={"address": "long.html"}).status_code == 504


def test_only_the_local_user_adds_sources_or_sees_their_pages(served, desk, samples):
    desk.source("news", shutil.copy(samples / "news/index.html", desk.folder / "news.html"))
    server = served(token="sesame")
    server.headers["Authorization"] = ELSEWHERE["Authorization"]
    draft = drafted(server, address="news.html")
    assert server.get("/workbench/workspace").json()["entries"][0]["pages"] == ["news.html"]
    server.headers.update(ELSEWHERE)
    changing = [f"sources/news/{each}" for each in ("changes", "repair", "rename", "remove")]
    paths = [
        f"/workbench/{each}" for each in ("drafts", "sources/more", "views/all", "queries/mine", *changing)
    ]
    for path in paths + [f"{draft}/{each}" for each in ("trial", "point", "reach", "save")]:
        assert server.post(path, json={"address": "news.html", "name": "more"}).status_code == 403
    assert server.get(f"{draft}/view").status_code == 403
    listed = server.get("/workbench/workspace").json()
    assert (listed["local"], listed["entries"][0]["pages"]) == (False, [])


def test_another_sites_page_cannot_use_the_calls(server):
    for path in ("drafts", "query", "sources/shop/check"):
        reply = server.post(
            f"/workbench/{path}", json={"address": SHOP}, headers={"Origin": "http://other.test"}
        )
        assert reply.status_code == 403


def test_an_answer_as_a_table(server):
    tables = {
        "1, 'a'": {"value": [["1"], ["a"]]},
        "<p>a <b>b</b> c</p>, <p>d <i>e</i></p>": {"p": [["a b c"], ["d e"]]},
        "<r id='1'><a>x</a><a>y</a><b><c>z</c></b></r>": {"a": [["x", "y"]], "b/c": [["z"]], "@id": [["1"]]},
        "<r><a text='Sold out' xsi:nil='true'/><b currency='EUR'>2</b></r>": {
            "a": [["Sold out"]],
            "b": [["2 EUR"]],
        },
        "(1, 2) ! (<t>t{.}</t>, <p>{.}</p>)": {"t": [["t1"], ["t2"]], "p": [["1"], ["2"]]},
        # Nothing says which price belongs to which title.
        "<t>a</t>, <t>b</t>, <p>1</p>": {"field": [["t"], ["t"], ["p"]], "value": [["a"], ["b"], ["1"]]},
        "(1, 2) ! <r id='{.}' n='x'/>": {"@id": [["1"], ["2"]], "@n": [["x"], ["x"]]},
        "<item><image>https://a.example/1</image><title>A</title></item>": {
            "title": [["A"]],
            "image": [["https://a.example/1"]],
        },
        "()": {},
    }
    for query, columns in tables.items():
        table = server.post("/workbench/query", json={"query": query}).json()["table"]
        assert list(by_column(table).items()) == list(columns.items()), query


def test_the_catalogue_as_a_table(server, desk):
    desk.saved("shop", ("Otters", 7))
    table = by_column(server.post("/workbench/query", json={"query": f'doc("{CATALOGUE}")'}).json()["table"])
    assert next(iter(table.items())) == ("@name", [["shop"]])
    assert ['name="title"' in table["field"][0][0], 'name="price"' in table["field"][0][1]] == [True, True]


def test_a_views_card_has_the_fields_that_exist_and_marks_repeated_ones(server, desk):
    rule = list_rule("shop", (replace(TITLE, repeated=True), PRICE))
    desk.saved("shop", ("Otters", 7), ("Voles", 30), rule=rule)
    body = {"sources": ["shop"], "fields": "title:text repeated, price:integer, isbn"}
    notes = server.post("/workbench/views/books", json=body).json()["notes"]
    assert "press Edit on the card of shop" in " ".join(notes)
    view = server.get("/workbench/workspace").json()["entries"][-1]
    assert [(each["path"], each["repeated"]) for each in view["fields"]] == [
        ("title", True),
        ("price", False),
    ]
    assert {each["path"]: each["from"] for each in view["supplies"]}["isbn"] == {}
    assert server.post("/workbench/views/books", json=body).status_code == 400


def test_health_follows_what_queries_find(server, desk):
    def state_after_query():
        server.post("/workbench/query", json={"query": 'doc("books")'})
        return server.get("/workbench/workspace").json()["entries"][0]["health"]["state"]

    desk.saved("shop", ("Otters", 7), ("Voles", 30))
    desk.workspace.put_view("books", sources=["shop"])
    assert state_after_query() == "ok"
    desk.write("shop.html", listing("Otters", "Voles").replace("hits", "results"))
    assert state_after_query() == "drift"
    (desk.folder / "shop.html").unlink()
    assert state_after_query() == "failed"


def test_a_feed_is_added_as_it_is_and_nothing_else_is(server, desk):
    desk.write(
        "news.rss", "<rss><channel><item><title>A</title></item><item><title>B</title></item></channel></rss>"
    )
    assert "Add XML or a feed" in server.post("/workbench/drafts", json={"address": "news.rss"}).text
    before = files_of(desk)
    refusals = {SHOP: "needs a rule", "absent.xml": "no such file", "../a.xml": "out of the workspace"}
    for address, words in refusals.items():
        assert words in server.post("/workbench/sources/news", json={"address": address}).text
    assert files_of(desk) == before
    assert server.post("/workbench/sources/news", json={"address": "news.rss"}).json() == {"records": 2}
    assert desk.query('doc("news")//title/string()').split() == ["A", "B"]


def test_a_doubt_stands_at_its_field_and_names_no_flag(server):
    wishes = {"steering": {"fields": "title, isbn"}}
    tried = server.post(f"{drafted(server, address=SHOP)}/trial", json={"wishes": wishes}).json()
    title, (isbn,) = (each["doubts"] for each in tried["fields"])
    assert (title, isbn.endswith("and click its value."), isbn in tried["doubts"]) == (
        [],
        True,
        False,
    )


def test_a_stored_query_is_replaced_only_on_request_and_must_parse(server, desk):
    def store(query, **more):
        return server.post("/workbench/queries/sum", json={"query": query, **more}).status_code

    assert [store("1"), store("2"), store("3 +", replace=True)] == [200, 400, 400]
    assert desk.workspace.stored_query("sum") == "1\n"
    assert store("2", replace=True) == 200
    assert desk.workspace.stored_query("sum") == "2\n"


def test_a_download_is_the_whole_answer_in_each_format(server):
    def download(format):
        return server.post(
            "/workbench/download", json={"query": "(1 to 600) ! <r><n>{.}</n></r>", "format": format}
        )

    for format in server.get("/workbench/workspace").json()["formats"]:
        if format == "parquet" and not find_spec("pyarrow"):
            assert "xqmid[arrow]" in download(format).text
        else:
            assert download(format).status_code == 200, format
    assert download("csv").text.split()[-1] == "600"
    assert download("exe").status_code == 400


def test_a_long_answer_is_cut_and_says_so(server):
    answer = server.post("/workbench/query", json={"query": "(1 to 20000) ! <r><n>{.}</n></r>"}).json()
    assert (answer["table"]["count"], len(answer["table"]["rows"]), answer["xml"]["cut"]) == (
        20000,
        500,
        True,
    )


def test_a_value_that_does_not_fit_its_type_is_marked(server, desk):
    desk.saved("shop", ("A", 5), ("B", "Sold out"))
    table = server.post("/workbench/query", json={"query": 'doc("shop")'}).json()["table"]
    assert [row[table["columns"].index("price")] for row in table["rows"]] == [
        [["5", ""]],
        [["Sold out", "nil"]],
    ]


def test_a_partial_answer_names_what_is_missing(server, desk):
    desk.saved("here", "A")
    desk.source("gone", "absent.html")
    answer = server.post("/workbench/query", json={"query": 'doc("here"), doc("gone")', "partial": True})
    assert "source gone" in answer.json()["notes"][0]
    assert str(desk.folder) not in answer.text


@pytest.mark.parametrize(
    ("advice", "shown"),
    [
        ("correct it with --field 'note=SELECTOR', or use --drop a/note.", "click its value, or untick it."),
        ("use --rename note=NAME.", "type another name in its row."),
        ("add a field with --field 'NAME=SELECTOR'.", "click one on the page."),
        ("give it with --field 'day:date dmy'", "give it with the type date dmy"),
        ("xqmid inspect shows others, and --region picks one.", "pick a region."),
    ],
)
def test_a_doubt_names_a_control_and_no_option(desk, advice, shown):
    assert reword(advice, desk.database).endswith(shown)
