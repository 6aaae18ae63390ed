from importlib.util import find_spec

import httpx
import pytest
from lxml import etree

from tests.workspaces import listing
from xqmid.server.exist import sessions

EXIST = "http://exist.sourceforge.net/NS/exist"
DB = "/exist/rest/db"


def ask(server, query, path="/shop", **options):
    return server.get(DB + path, params={"_query": query, **{f"_{name}": v for name, v in options.items()}})


def counts(reply):
    root = etree.fromstring(reply.content)
    return [int(root.attrib[f"{{{EXIST}}}{name}"]) for name in ("hits", "start", "count")]


def test_listings_lead_to_the_document(shop):
    def names(path):
        return etree.fromstring(shop.get(path).content).xpath("//@name")

    assert names(DB) == names("/exist/rest/") == ["/db", "shop", "library", "books", "cheap.xq"]
    assert names(f"{DB}/shop") == ["/db/shop", "shop.xml"]
    assert (
        shop.get(f"{DB}/shop/shop.xml").text
        == shop.get(f"{DB}/shop.xml").text
        == shop.get("/sources/shop").text
    )


def test_paging(shop):
    first = ask(shop, "//title")
    assert 'exist:hits="12" exist:start="1" exist:count="10"' in first.text
    last = ask(shop, "//title", start=11)
    assert (counts(last), etree.fromstring(last.content).xpath("title/text()")) == (
        [12, 11, 2],
        ["Book 11", "Book 12"],
    )
    assert counts(ask(shop, "//title", howmany=0)) == counts(ask(shop, "//title", howmany=-1)) == [12, 1, 12]
    assert counts(ask(shop, "1 to 100000000", start=99999999)) == [100000000, 99999999, 2]
    assert counts(ask(shop, "//title", howmany=10**30)) == [12, 1, 12]
    assert counts(ask(shop, "()")) == [0, 1, 0]


def test_items_of_every_kind_are_well_formed(shop):
    query = '1, //title/string(), //title/text(), attribute a { "<""" }, /, map { "a": "<" }'
    root = etree.fromstring(ask(shop, query, "/library", typed="yes").content)
    assert [(etree.QName(each).localname, each.get(f"{{{EXIST}}}type")) for each in root] == [
        *(("value", "xs:integer"), ("value", "xs:string"), ("text", None), ("attribute", None)),
        *(("document", None), ("value", "map(*)")),
    ]
    assert [each.text for each in root[1:4]] == ["Café <&> 한글", "Café <&> 한글", '<"']


def test_unwrapped_results_are_paged_too(shop):
    assert ask(shop, "//title", wrap="no", start=2, howmany=1).text == "<title>Book 2</title>"
    reply = ask(shop, 'declare option output:method "text"; //title (: end :)', wrap="no", start=12)
    assert (reply.text, reply.headers["content-type"]) == ("Book 12", "text/plain; charset=UTF-8")


@pytest.mark.parametrize(
    "query",
    ["//item", "collection('/db')//item", "collection('/db/books')/*/*", "doc('/db/' || 'books.xml')//item",
     "doc('xmldb:exist:///db/books/books.xml')//item"],
)  # fmt: skip
def test_paths_in_queries(shop, query):
    assert counts(ask(shop, query, ""))[0] == 13


def test_a_posted_query(shop):
    body = f"""<query xmlns="{EXIST}" xmlns:m="urn:m" start="2" max="1">
      <text>declare variable $m:p external;
        for $p in $m:p return &lt;m:r>{{ //item[$p]/title/text() }}&lt;/m:r></text>
      <variables><variable>
        <qname><prefix>m</prefix><localname>p</localname><namespace>urn:m</namespace></qname>
        <sequence xmlns="http://exist-db.org/xquery/types/serialized">
          <value type="xs:integer">3</value><value type="xs:integer">5</value>
        </sequence></variable></variables>
      <properties><property name="indent" value="no"/><property name="pretty-print" value="no"/>
      </properties></query>"""
    reply = shop.post(f"{DB}/shop", content=body)
    assert counts(reply) == [2, 2, 1]
    assert reply.text.endswith('><m:r xmlns:m="urn:m">Book 5</m:r></exist:result>')
    as_json = shop.post(DB, content=f'<query xmlns="{EXIST}" method="json"><text>1, 2</text></query>')
    assert as_json.json() == {"hits": 2, "start": 1, "count": 2, "data": ["1", "2"]}


def test_exist_serialize_is_obeyed_or_refused(shop):
    def serialized(options):
        return ask(shop, f'declare option exist:serialize "{options}"; collection()//title', "/library")

    reply = serialized("method=text media-type=text/x-one")
    assert (reply.text, reply.headers["content-type"]) == ("Café <&> 한글", "text/x-one; charset=UTF-8")
    assert "\n" not in (reply := serialized("indent=no")).text
    assert counts(reply) == [1, 1, 1]
    assert [serialized(each).status_code for each in ("method=json", "jsonp=f", "indent")] == [400] * 3


def test_forms_stored_queries_and_parameters(shop, finder):
    assert counts(shop.post(f"{DB}/shop", data={"_query": "1 to $n cast as xs:integer", "n": "3"}))[0] == 3
    assert shop.get(f"{DB}/cheap.xq?most=1").text.strip() == "<title>Book 1</title>"
    assert "<title>xml</title>" in shop.get(f"{DB}/find?q=xml&_query=//title").text


def test_a_session_keeps_one_state_until_it_is_released(desk, shop):
    session = ask(shop, "//title", cache="yes").headers["x-session-id"]
    desk.write("shop.html", listing("New"))
    assert counts(ask(shop, "//title", session=session, start=11)) == [12, 11, 2]
    assert counts(ask(shop, "//item", session=session))[0] == 1
    assert shop.get(DB, params={"_release": session}).status_code == 200
    assert shop.get(DB, params={"_session": session}).status_code == 400


def test_sessions_are_bounded(monkeypatch):
    monkeypatch.setattr(sessions, "CHARACTERS", 5)
    kept = sessions.Sessions()
    first, second = kept.keep("a", "abc"), kept.keep("b", "def")
    assert (kept.recall(first, None), kept.recall(second, None)) == (None, "def")


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "words"),
    [
        ("GET", "/shap", None, 404, "did you mean shop"),
        ("GET", "/%00<", None, 404, "no source"),
        ("GET", "/nope.xq", None, 404, "no stored query"),
        ("GET", "?_query=1 div", None, 400, "XPST0003"),
        ("GET", "?_query=1&_start=2", None, 400, "out of range"),
        ("GET", "?_query=1&_howmany=x", None, 400, "whole number"),
        ("GET", "?_query=1&_variables=<a", None, 400, "not well-formed"),
        ("GET", "/shop.xml?_xsl=/db/a.xsl", None, 400, "no stylesheet"),
        ("GET", "?_query=update delete //item", None, 403, "read-only"),
        ("PUT", "/a.xml", "<a/>", 405, "read-only"),
        ("DELETE", "/shop", None, 405, "read-only"),
        ("POST", "/shop", '<modifications xmlns="http://www.xmldb.org/xupdate"/>', 403, "read-only"),
        ("POST", "", "<query><text>1</text></query>", 400, "namespace"),
        ("POST", "", f'<query xmlns="{EXIST}"/>', 400, "no query"),
    ],
)
def test_refusals(shop, method, path, body, status, words):
    reply = shop.request(method, DB + path, content=body)
    root = etree.fromstring(reply.content)
    assert (reply.status_code, root.tag) == (status, "exception")
    assert words in root.findtext("message")


@pytest.mark.filterwarnings("ignore")
def test_snakesist(shop, served, need):
    need(find_spec("snakesist"), "snakesist")
    import delb
    import snakesist

    url = f"existdb+http://admin:sesame@127.0.0.1:{httpx.URL(served(token='sesame').url).port}/exist"
    exist = snakesist.ExistClient.from_url(url)
    with exist.http_client:
        assert len(exist.query("//title")) == 13
        exist.root_collection = "/db/shop"
        found = exist.xpath("//item[price > 10]/title")
        assert [(each.node.full_text, each.document_path, each.node_id) for each in found] == [
            ("Book 11", "/db/shop/shop.xml", "1.11.1"),
            ("Book 12", "/db/shop/shop.xml", "1.12.1"),
        ]
        assert len(delb.Document("shop.xml", existdb_client=exist).root) == 12
        with pytest.raises(snakesist.exceptions.SnakesistError):
            found[0].delete()


@pytest.mark.filterwarnings("ignore")
def test_pyexistdb(shop, need):
    need(find_spec("pyexistdb"), "pyexistdb")
    from pyexistdb import db

    exist = db.ExistDB(f"{shop.url}/exist", "admin", "")
    with exist.session:
        first = exist.query('collection("/db/shop")//title', how_many=5, cache=True)
        rest = exist.query(session=first.session, start=11)
        assert (first.hits, first.count, [each.text for each in rest.results]) == (
            12,
            5,
            ["Book 11", "Book 12"],
        )
        assert exist.query(release=first.session)
        assert exist.query("count(//item)").values == ["13"]
        assert "한글" in exist.getDocument("/db/library/library.xml").decode()
        with pytest.raises(db.ExistDBException, match="line 1"):
            exist.query("1 +")
