import csv
import io
import shutil
import subprocess
from importlib.util import find_spec
from urllib.parse import unquote

import pytest
from lxml import etree

from tests.servers import basex, saxon
from tests.workspaces import list_rule, listing

XSI = "{http://www.w3.org/2001/XMLSchema-instance}"


@pytest.mark.parametrize("name", ["shop", "books"])
def test_a_document_meets_the_schema_that_it_links_to(shop, name):
    root = etree.fromstring(shop.get(f"/sources/{name}.xml").content)
    link = root.get(f"{XSI}noNamespaceSchemaLocation")
    assert link == f"{shop.url}/sources/{name}.xsd"
    etree.XMLSchema(etree.fromstring(shop.get(link).content)).assertValid(root)
    assert root.findtext("item/title") == "Book 1"


def test_a_namespace_is_paired_with_its_schema(desk, shop):
    desk.source(
        "named", desk.write("n.html", listing(("A", "gone"))), rule=list_rule("named", namespace="urn:n")
    )
    root = etree.fromstring(shop.get("/sources/named").content)
    assert root.get(f"{XSI}schemaLocation") == f"urn:n {shop.url}/sources/named.xsd"


def test_json_and_csv_hold_the_same_records(shop):
    assert shop.get("/sources/library.json").json() == [{"title": "Café <&> 한글", "price": 7}]
    rows = list(csv.DictReader(io.StringIO(shop.get("/sources/books.csv").content.decode("utf-8-sig"))))
    assert [(row["title"], row["source"]) for row in rows[-2:]] == [
        ("Book 12", "shop"),
        ("Café <&> 한글", "library"),
    ]
    assert len(shop.get("/sources/shop.jsonl").text.splitlines()) == 12


def test_without_a_suffix_the_first_accepted_type_decides(shop):
    def kind(accept):
        return shop.get("/sources/shop", headers={"Accept": accept}).headers["content-type"]

    assert kind("application/json, */*") == "application/json; charset=UTF-8"
    assert kind("text/html, image/gif, *; q=.2") == "application/xml; charset=UTF-8"


def test_a_feed_has_records_but_no_rule_or_schema(desk, shop):
    desk.xml("news", "<rss><channel><title>N</title><item><title>One</title></item></channel></rss>")
    assert shop.get("/sources/news.json").json() == [{"title": "One"}]
    assert etree.fromstring(shop.get("/sources/news").content).attrib == {}
    assert [shop.get(f"/sources/news.{each}").status_code for each in ("xq", "xsd", "pdf")] == [404] * 3


def test_the_rule_and_the_catalogue(desk, shop, finder):
    assert shop.get("/sources/shop.xq").text == desk.workspace.rule_path("shop").read_text("utf-8")
    assert etree.fromstring(shop.get("/sources").content).xpath("*/@name") == [
        "shop",
        "library",
        "find",
        "books",
    ]
    listed = shop.get("/sources.json").json()
    assert listed["sources"][2]["parameters"] == [{"name": "q"}]
    assert listed["views"][0]["sources"] == ["shop", "library"]
    assert finder.visits == []


def test_the_query_string_holds_the_parameters(shop, finder):
    assert shop.get("/sources/find.json", params={"q": "a&b=ç +%"}).json()[0]["title"] == "a&b=ç +%"
    for query in ("", "?q=a&q=b", "?q=a&p=b", "?q=%FF"):
        assert shop.get(f"/sources/find{query}").status_code == 400


def test_an_etag_holds_until_the_page_changes(desk, shop):
    known = {"If-None-Match": shop.get("/sources/shop.xml").headers["etag"]}
    assert shop.get("/sources/shop.xml", headers=known).status_code == 304
    assert shop.get("/sources/shop.json", headers=known).status_code == 200
    desk.write("shop.html", listing("New"))
    assert "New" in shop.get("/sources/shop.xml", headers=known).text


def test_edits_need_no_restart_and_a_broken_one_no_more(desk, shop):
    assert shop.get("/sources/한글").status_code == 404
    desk.saved("한글", "Late")
    assert "Late" in shop.get("/sources/한글").text
    good = desk.workspace.file.read_text("utf-8")
    desk.configure("[broken")
    assert "xqmid.toml" in shop.get("/sources/shop").json()["error"]["message"]
    assert shop.get("/health").json()["status"] == "ok"
    desk.write("xqmid.toml", good)
    assert shop.get("/sources/shop").status_code == 200


def test_a_note_is_in_the_head(desk, shop):
    desk.source("part", desk.write("part.html", listing("A", next="https://shop.example/2")))
    assert "not saved beside them" in unquote(shop.get("/sources/part").headers["xqmid-notes"])


def test_openapi_is_valid_and_its_paths_answer(shop, finder, need):
    description = shop.get("/openapi.json").json()
    assert description["paths"]["/sources/find.{format}"]["get"]["parameters"][1]["required"]
    for path in description["paths"].keys() - {"/query", "/sources/find.{format}"}:
        name = "cheap" if "queries" in path else "shop"
        assert shop.get(path.format(name=name, format="csv")).status_code == 200, path
    need(find_spec("openapi_spec_validator"), "openapi-spec-validator")
    from openapi_spec_validator import validate

    validate(description)


def test_a_stock_saxon_stylesheet_reads_a_source(shop, tmp_path):
    stylesheet = f"""<xsl:transform version="3.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
      <xsl:output method="text"/>
      <xsl:template name="xsl:initial-template">
        <xsl:value-of select="doc('{shop.url}/sources/books.xml')/*/*[price = 7]/title" separator="|"/>
      </xsl:template></xsl:transform>"""
    assert saxon("xslt", stylesheet, tmp_path) == "Book 7|Café <&> 한글"


def test_basex_reads_a_source_and_validates_it(shop, tmp_path, need):
    need(shutil.which("basex"), "basex")
    query = f"""let $shop := doc("{shop.url}/sources/shop.xml")
        return (validate:xsd($shop, string($shop/*/@xsi:noNamespaceSchemaLocation)), sum($shop//price))"""
    assert basex(query, tmp_path) == "78"


def test_xmllint_validates_a_source(shop, tmp_path, need):
    need(shutil.which("xmllint"), "xmllint")
    (tmp_path / "books.xml").write_bytes(shop.get("/sources/books.xml").content)

    def status(name):
        (tmp_path / "it.xsd").write_bytes(shop.get(f"/sources/{name}.xsd").content)
        command = ["xmllint", "--noout", "--schema", "it.xsd", "books.xml"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, check=False).returncode

    assert (status("books"), status("shop")) == (0, 3)
