"""The workbench's calls, without a browser."""

import base64
import gzip
import json
import shutil

import pytest

from tests.workspaces import listing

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
    return f"/workbench/drafts/{reply.json()['draft']}"


def upload(name, content):
    return {"name": name, "content": base64.b64encode(content).decode()}


def files_of(desk):
    return {path: path.read_bytes().strip() for path in desk.folder.rglob("[!.]*.*")}


def test_what_is_saved_is_what_was_previewed_even_with_names_swapped(server, desk, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    draft = drafted(server, address="saved/page*.html")
    steering = {"rename": {"title": "format", "format": "title", "old-price": "price"}, "drop": ["price"]}
    table = server.post(f"{draft}/trial", json={"steering": steering}).json()["table"]
    assert dict(zip(table["columns"], table["rows"][0], strict=True))["price"] == ["18.99 USD"]
    assert server.post(f"{draft}/save", json={"name": "shop", "steering": steering}).json()["records"] == 18
    assert desk.workspace.source("shop").pages == ("saved/page*.html",)
    answer = server.post("/workbench/query", json={"query": 'doc("shop")'}).json()["table"]
    for column in ("title", "format", "price"):
        assert [row[answer["columns"].index(column)] for row in answer["rows"]] == [
            row[table["columns"].index(column)] for row in table["rows"]
        ]
    assert desk.titles("shop")[0] == "Paperback"


def test_an_upload_is_kept_as_it_came_and_overwrites_nothing(server, desk, samples):
    mine = desk.write("pages/books/1.html", "mine")
    content = gzip.compress((samples / "shop/page1.html").read_bytes())
    draft = drafted(server, files=[upload("../../xqmid.toml", content)], url="https://books.example/")
    assert server.post(f"{draft}/save", json={"name": "books"}).status_code == 201
    assert (desk.folder / "pages/books-2/1.html").read_bytes() == content
    assert mine.read_text() == "mine"
    assert desk.query('doc("books")/*/*[1]/title/string(@href)').startswith("https://books.example/")


def test_a_url_with_a_parameter_becomes_a_source_that_takes_it(server, desk, serve, samples):
    site = serve({"/s?q=otter": (samples / "news/index.html").read_text("utf-8")})
    draft = drafted(server, address=site.url + "/s?q={q}", samples={"q": "otter"})
    assert server.post(f"{draft}/save", json={"name": "news"}).json()["records"] == 9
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
    steerings = [
        {"rename": {"title": "<b>"}},
        {"drop": 7},
        {"region": 999},
        {"cookies": "x"},
        {"kind": "x"},
        [],
    ]
    for body in [
        *({"name": each} for each in names),
        *({"name": "new", "steering": each} for each in steerings),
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
        ({"address": SHOP, "domain": "../own.toml"}, "cannot be a name"),
        ({"address": SHOP, "url": 7}, "url must be text"),
        ({"files": [upload("a.pdf", b"%PDF-1.7")]}, "a.pdf is a PDF"),
        ({"files": [{"name": "a.html", "content": "<p>"}]}, "base64"),
        ({"files": [upload("a.html", b"<p>a")] * 51}, "at most 50 pages"),
    ]
    for body, words in cases:
        reply = server.post("/workbench/drafts", json=body)
        assert words in reply.json()["error"]["message"]
        assert str(desk.folder) not in reply.text
    assert server.post("/workbench/drafts/forgotten/trial", json={}).status_code == 404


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
    for path in ("/workbench/drafts", f"{draft}/trial", f"{draft}/save"):
        assert server.post(path, json={"address": "news.html", "name": "more"}).status_code == 403
    assert server.get(f"{draft}/view").status_code == 403
    listed = server.get("/workbench/workspace").json()
    assert (listed["local"], listed["entries"][0]["pages"]) == (False, [])


def test_another_sites_page_cannot_use_the_calls(server):
    for path in ("drafts", "query", "health/shop"):
        reply = server.post(
            f"/workbench/{path}", json={"address": SHOP}, headers={"Origin": "http://other.test"}
        )
        assert reply.status_code == 403


@pytest.mark.parametrize(
    ("query", "columns", "rows"),
    [
        ("1, 'a'", ["value"], [[["1"]], [["a"]]]),
        ("<p>a <b>b</b> c</p>, <p>d <i>e</i></p>", ["p"], [[["a b c"]], [["d e"]]]),
        ("<r id='1'><a>x</a><a>y</a><b><c>z</c></b></r>", ["a", "b/c", "@id"], [[["x", "y"], ["z"], ["1"]]]),
        (
            "<r><a text='Sold out' xsi:nil='true'/><b currency='EUR'>2</b></r>",
            ["a", "b"],
            [[["Sold out"], ["2 EUR"]]],
        ),
        ("()", [], []),
    ],
)
def test_an_answer_as_a_table(server, query, columns, rows):
    table = server.post("/workbench/query", json={"query": query}).json()["table"]
    assert (table["columns"], table["rows"]) == (columns, rows)


def test_a_long_answer_is_cut_and_says_so(server):
    answer = server.post("/workbench/query", json={"query": "(1 to 20000) ! <r><n>{.}</n></r>"}).json()
    assert (answer["table"]["count"], len(answer["table"]["rows"]), answer["xml"]["cut"]) == (
        20000,
        500,
        True,
    )


def test_a_partial_answer_names_what_is_missing(server, desk):
    desk.saved("here", "A")
    desk.source("gone", "absent.html")
    answer = server.post("/workbench/query", json={"query": 'doc("here"), doc("gone")', "partial": True})
    assert "source gone" in answer.json()["notes"][0]
    assert str(desk.folder) not in answer.text
