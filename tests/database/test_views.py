"""Views, followed links and the catalogue: what is put together from several rules."""

import pytest
from lxml import etree

from tests.workspaces import TITLE, list_rule, listing
from xqmid import Rule
from xqmid.database.errors import SourceError
from xqmid.errors import WorkspaceError
from xqmid.pattern import Field, Pattern
from xqmid.rule.store import save

DETAIL = Pattern("//h:main", (Field("h:h1", "title"), Field("h:p", "author", repeated=True)), kind="detail")


def assert_valid(desk, name):
    xml = desk.database.document(name).xml
    etree.XMLSchema(etree.fromstring(desk.database.schema(name).encode())).assertValid(etree.fromstring(xml))


@pytest.fixture
def books(desk):
    desk.saved("shop", ("Quiet Rivers", 10, "r.html"), ("Salt Roads", 12), ("Glass Hours", "Sold out"))
    fields = (Field("h:a", "name", linked=True), Field("h:b", "price"))
    other = list_rule("other", fields, namespace="urn:other")
    desk.saved("other", ("Salt Roads", "cheap", "s.html"), ("Quiet rivers", "10", "q.html"), rule=other)
    desk.configure('[views.books]\nsources = ["shop", "other"]\nfields.other.name = "title"')
    return desk


def test_a_view_maps_fields_and_says_where_each_record_is_from(books):
    assert books.titles("books") == [
        "Quiet Rivers",
        "Salt Roads",
        "Glass Hours",
        "Salt Roads",
        "Quiet rivers",
    ]
    last = books.query('doc("books")/books/item[last()]/(@source || " " || @url)')
    assert last == f"other {(books.folder / 'other.html').as_uri()}"
    assert_valid(books, "books")
    assert (books.folder / "schemas/books.xsd").read_text() == books.database.schema("books")
    assert books.workspace.settings.views["books"].fields["other"]["price"] == "price"


def test_a_view_follows_its_sources_and_its_mappings(books):
    version = books.database.document("books").version
    assert books.database.document("books").version == version
    books.write("shop.html", listing("New"))
    assert books.titles("books")[0] == "New"
    assert books.database.document("books").version != version
    books.write("xqmid.toml", books.workspace.file.read_text().replace('name = "title"', 'name = "label"'))
    assert books.titles("books") == ["New"]


def test_a_view_with_a_key_merges(books):
    books.workspace.put_view("books", key=["title"])
    assert books.query('doc("books")/*/*/string(@source)') == "shop other\nshop other\nshop"
    assert_valid(books, "books")


def test_a_misspelt_mapping_is_refused(books):
    books.write("xqmid.toml", books.workspace.file.read_text().replace("other.name", "other.nmae"))
    with pytest.raises(WorkspaceError, match=r"fields\.other\.nmae.*did you mean name"):
        books.titles("books")


def test_one_failed_source_does_not_empty_a_partial_view(books):
    (books.folder / "other.html").unlink()
    with pytest.raises(SourceError, match="source other"):
        books.titles("books")
    answer = books.query('count(doc("books")/*/*)', partial=True)
    assert (answer.splitlines()[0], [each.source for each in answer.failures]) == ("3", ["other"])


def test_a_view_of_a_search_and_a_feed(desk, serve):
    site = serve({"/": lambda visit: listing(visit.parameters["q"])})
    desk.source("shop", site.url + "/?q={q}")
    desk.xml(
        "news", '<feed xmlns="http://www.w3.org/2005/Atom"><id/><entry><title>Atom</title></entry></feed>'
    )
    desk.workspace.put_view("all", sources=["shop", "news"])
    assert desk.titles("all?q=xml") == ["xml", "Atom"]
    schema = etree.XMLSchema(etree.fromstring(desk.database.schema("all").encode()))
    schema.assertValid(etree.fromstring(desk.database.document("all?q=xml").xml))


@pytest.fixture
def followed(desk, serve):
    site = serve({f"/{n}": f"<main><h1>Book {n}</h1><p>Ann {n}</p><p>Bo</p></main>" for n in "ab"})
    site.pages["/"] = listing(("A", 1, "a"), ("No link", 2), ("B", 3, "b"), ("A again", 4, "a"))
    desk.source("shop", site.url, follow="title", rule=list_rule("shop", record="book"))
    save(Rule.from_pattern(DETAIL), desk.workspace.rule_path("shop", detail=True))
    return site


def test_each_record_is_joined_with_its_detail_page(desk, followed):
    rows = desk.query('doc("shop")/*/* ! string-join((title, detail-title, author), "|")').splitlines()
    assert rows == ["A|Book a|Ann a|Bo", "No link", "B|Book b|Ann b|Bo", "A again|Book a|Ann a|Bo"]
    assert sorted(followed.paths) == ["/", "/a", "/b"]
    assert_valid(desk, "shop")


def test_a_failed_detail_page_is_a_failure(desk, followed):
    del followed.pages["/b"]
    with pytest.raises(SourceError, match=r"source shop: .*/b.*404"):
        desk.titles("shop")
    answer = desk.query('count(doc("shop")/*/*), count(doc("shop")/*/*[author])', partial=True)
    assert (answer.splitlines()[:2], answer.partial) == (["4", "2"], True)


def test_following_a_field_with_no_links(desk, followed):
    desk.workspace.put_source("shop", follow="titel")
    with pytest.raises(SourceError, match="did you mean title"):
        desk.titles("shop")


def test_the_catalogue_lists_sources_and_fetches_nothing(desk, serve):
    site = serve()
    desk.source("shop", site.url + "/?q={q}", keywords=["books"])
    desk.saved("plain", "a", rule=list_rule("plain", (TITLE,)))
    desk.workspace.put_view("all", sources=["shop", "plain"])
    assert desk.query('doc("xqmid:catalogue")/*/source[keyword = "books"]') == (
        '<source name="shop"><parameter name="q"/><field name="title" type="xs:string"/>'
        '<field name="price" type="xs:integer"/><keyword>books</keyword></source>'
    )
    assert desk.query('doc("xqmid:catalogue")/*/view/field/@name/string()') == "title\nprice"
    assert desk.query("collection()/*/name()") == "plain"
    assert not site.visits


def test_search_in_a_query(books):
    assert books.query('xqmid:search("salt")/string(@source) => sort()') == "other\nshop"
    assert books.query('xqmid:search("salt", "shop", 1)/*:title/text()') == "Salt Roads"
    books.write("shop.html", listing("Pepper"))
    assert len(etree.fromstring(books.database.search("salt", ["shop"]))) == 0
