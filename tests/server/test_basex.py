import shutil

import pytest
from lxml import etree

from tests.servers import basex

REST = 'xmlns="http://basex.org/rest"'


def test_listings_lead_to_the_document(shop):
    root = etree.fromstring(shop.get("/rest").content)
    assert (root.tag, [each.text for each in root]) == (
        "{http://basex.org/rest}databases",
        ["shop", "library", "books"],
    )
    [resource] = etree.fromstring(shop.get("/rest/shop/").content)
    assert (resource.text, resource.get("content-type")) == ("shop.xml", "application/xml")
    assert shop.get("/rest/shop/shop.xml").text == shop.get("/sources/shop.xml").text
    assert "\n" in shop.get("/rest/library/library.xml?indent=yes").text.partition("<item>")[2].strip()


@pytest.mark.parametrize(
    ("path", "query", "expected"),
    [
        ("/shop", "//item[price > 10]/title/string()", "Book 11\nBook 12"),
        ("/shop/shop.xml", "count(.)", "1"),
        ("", "count(//item), count(//item[/library])", "13\n1"),
        ("", "count(db:get('shop')//item), count(db:open('shop', 'shop.xml')//item)", "12\n12"),
        ("", "db:list() ! count(collection(.)/*/*)", "12\n1\n13"),
        ("", "count(doc('shop/shop.xml')//item), ('library' || '/library.xml') => doc() => count()", "12\n1"),
        ("/shop", "()", ""),
        (
            "/library",
            "count(collection()//item), count(collection(())//item), uri-collection()",
            "1\n1\nlibrary",
        ),
        ("/library", "//title/text(), //title/string()", "Café &lt;&amp;&gt; 한글\nCafé <&> 한글"),
    ],
)
def test_queries(shop, path, query, expected):
    assert shop.get(f"/rest{path}", params={"query": query}).text == expected


def test_variables_and_stored_queries(shop):
    assert shop.get("/rest?query=declare variable $n as xs:integer* external; sum($n)&$n=1&n=2").text == "3"
    assert shop.post("/rest?query=1").text == "1"
    assert shop.get("/rest?run=cheap.xq&most=1").text == "<title>Book 1</title>"
    assert shop.post("/rest", content="<run><text>cheap</text></run>").text.count("<title>") == 2


def test_a_source_takes_its_parameters_from_the_url(shop, finder):
    assert shop.get("/rest/find?q=a%26b&query=//title/string()").text == "a&b"


@pytest.mark.parametrize("namespace", ["", REST])
def test_a_posted_query(shop, namespace):
    body = f"""<query {namespace}><text><![CDATA[ $n instance of xs:date, //a < 2 ]]></text>
      <variable name="n" value="2020-01-02" type="xs:date"/><parameter name="item-separator" value=";"/>
      <context><r><a>1</a><b c="&quot;&amp;"/></r></context></query>"""
    # As curl sends it when it is not told the type.
    reply = shop.post(
        "/rest/shop", content=body, headers={"Content-Type": "application/x-www-form-urlencoded"}
    )
    assert reply.text == "true;true"


def test_serialisation(shop):
    def ask(query, **options):
        reply = shop.get("/rest/library", params={"query": query, **options})
        return reply.content, reply.headers["content-type"].partition(";")[0]

    assert ask("//title", method="text") == ("Café <&> 한글".encode(), "text/plain")
    assert ask("map { 'a': 1 }", method="json") == (b'{"a":1}', "application/json")
    assert ask("//price", method="csv") == (b"price\r\n7\r\n", "text/csv")
    assert ask("1", **{"media-type": "text/x-one"}) == (b"1", "text/x-one")
    latin, _ = ask("//title", encoding="ISO-8859-1", **{"omit-xml-declaration": "no"})
    assert b"Caf\xe9" in latin
    assert etree.fromstring(latin).text == "Café <&> 한글"


def test_a_query_error_is_placed_in_the_clients_text(shop):
    reply = shop.get("/rest", params={"query": "db:get('shop')//item, $nope"})
    assert reply.status_code == 500
    assert reply.text.startswith("[XPST0008] query, line 1, column 23: ")
    assert "\n  db:get('shop')//item, $nope\n" in reply.text


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "words"),
    [
        ("GET", "/shap", None, 404, "did you mean shop"),
        ("GET", "/shop/other.xml", None, 404, "only shop.xml"),
        ("GET", "?run=../xqmid.toml", None, 404, "no stored query"),
        ("GET", "?query=1&run=cheap", None, 400, "only one"),
        ("GET", "?query=1 div", None, 500, "XPST0003"),
        ("GET", "?query=1&encoding=nope", None, 400, "no encoding"),
        ("GET", "?query='é'&method=text&encoding=ascii", None, 400, "cannot be written"),
        ("GET", "?query=1&media-type=a/b%0d%0aX:1", None, 400, "not a media type"),
        ("GET", "?query=1&json=format=jsonml", None, 400, "serialisation options"),
        ("GET", "?qeury=1", None, 400, "unknown parameter"),
        ("GET", "?command=drop db shop", None, 403, "read-only"),
        ("GET", "/shop?query=delete node //item", None, 403, "read-only"),
        ("GET", "?query=db:drop('shop')", None, 403, "read-only"),
        ("PUT", "/shop", "<a/>", 405, "read-only"),
        ("DELETE", "/shop", None, 405, "read-only"),
        ("POST", "", "<commands><drop-db name='shop'/></commands>", 403, "read-only"),
        ("POST", "", "<query><text>1", 400, "not well-formed"),
        ("POST", "", None, 400, "not well-formed"),
        ("POST", "", "<query/>", 400, "needs a text"),
        ("POST", "", "<ask><text>1</text></ask>", 400, "root must be"),
        ("POST", "", "<query><text>1</text><variable/></query>", 400, "needs a name"),
        ("POST", "", "<query><text>$a</text><variable name='a' value='x' type='xs:int'/></query>", 400, "$a"),
    ],
)
def test_refusals(shop, method, path, body, status, words):
    reply = shop.request(method, f"/rest{path}", content=body)
    assert (reply.status_code, reply.headers["content-type"]) == (status, "text/plain; charset=utf-8")
    assert words in reply.text


def test_basex_itself_as_a_client_with_a_token(shop, served, tmp_path, need):
    need(shutil.which("basex"), "basex")
    query = f"""http:send-request(
        <http:request method="post" username="admin" password="sesame">
          <http:body media-type="application/xml"/></http:request>,
        "{served(token="sesame").url}/rest/shop",
        <query {REST}><text><![CDATA[<n>{{ count(//item) }}</n>]]></text></query>)[2]/string()"""
    assert basex(query, tmp_path) == "12"
