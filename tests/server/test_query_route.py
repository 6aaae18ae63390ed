import pytest

from tests.loopback import Answer

CHEAP = 'doc("shop")/*/*[price < $most]/title'
XQUERY = {"Content-Type": "application/xquery"}


def test_a_query_may_come_in_any_of_four_ways(shop):
    replies = [
        shop.get("/query", params={"query": CHEAP, "$most": "3"}),
        shop.post("/query", data={"query": CHEAP, "$most": "3"}),
        shop.post("/query", json={"query": CHEAP, "variables": {"most": 3}, "context": None}),
        shop.post("/query?$most=3", content=f"\ufeff{CHEAP}\r\n", headers=XQUERY),
        shop.get("/queries/cheap"),
    ]
    assert {reply.text for reply in replies} == {"<title>Book 1</title>\n<title>Book 2</title>"}
    assert shop.get("/queries").json() == {"queries": ["cheap"]}


def test_formats(shop):
    def ask(query, format):
        return shop.post("/query", json={"query": query, "context": "library", "format": format})

    assert ask("//title", "json").json() == [{"title": "Café <&> 한글"}]
    assert ask("//title", "csv").text == "\ufefftitle\r\nCafé <&> 한글\r\n"
    assert ask("count(//item)", "items").json()["items"] == [{"type": "xs:integer", "text": "1"}]
    own = ask('declare option output:method "json"; [1]', "xml")
    assert (own.json(), own.headers["content-type"]) == ([1], "application/json; charset=UTF-8")


@pytest.mark.parametrize(("step", "media_type"), [("", "application/xml"), ("/text()", "text/plain")])
def test_bare_text_is_not_served_as_xml(shop, step, media_type):
    reply = shop.post("/query", json={"query": f"//title{step}", "context": "library"})
    assert reply.headers["content-type"].startswith(media_type)


def test_an_error_has_its_place(shop):
    error = shop.post("/query", json={"query": "1,\n  $nope"}).json()["error"]
    assert (error["status"], error["code"], error["line"]) == (400, "XPST0008", 2)


@pytest.mark.parametrize(
    "body",
    ["", "{", "[]", "{}", '{"query": 1}', '{"query": "1", "fromat": "csv"}',
     '{"query": "1", "format": "pdf"}',
     '{"query": "1", "variables": []}', '{"query": "1", "variables": {"a b": 1}}', "[" * 100_000,
     '{"query": "\\ud800"}', '{"query": "1", "\\ud800": 1}', '{"query": "1", "variables": {"a": [[1]]}}'],
    ids=lambda body: body[:40],
)  # fmt: skip
def test_a_bad_body_is_refused(shop, body):
    assert shop.post("/query", content=body, headers={"Content-Type": "application/json"}).status_code == 400


def test_a_failed_source_is_named_and_a_partial_result_marked(desk, shop, serve):
    desk.source("down", serve({"/": Answer(status=404)}).url + "/")
    both = 'count(doc("shop")/*/*) + count(doc("down")/*/*)'
    failed = shop.post("/query", json={"query": both})
    assert (failed.status_code, failed.json()["error"]["source"]) == (502, "down")
    partial = shop.post("/query", json={"query": both, "partial": True})
    assert partial.text.startswith("12\n<!-- partial result: source down")
    assert partial.headers["xqmid-partial"] == "true"


def test_strict_ignores_the_xsds(shop):
    query = {"query": 'sort(doc("shop")//price)[last()]/text()'}
    assert [shop.get("/query", params=query | more).text for more in ({}, {"strict": "yes"})] == ["12", "9"]
