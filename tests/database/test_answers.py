import json
import sqlite3
from contextlib import closing
from datetime import date
from decimal import Decimal
from importlib.util import find_spec

import openpyxl
import pytest
from click.testing import CliRunner
from lxml import etree

from xqmid.cli import main
from xqmid.errors import UsageError

XSD = """<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema"><xs:element name="books"><xs:complexType><xs:sequence>
<xs:element name="book" maxOccurs="unbounded"><xs:complexType><xs:sequence>
<xs:element name="title" type="xs:string"/><xs:element name="author" type="xs:string" maxOccurs="unbounded"/>
<xs:element name="price" type="xs:decimal"/><xs:element name="day" type="xs:date"/>
</xs:sequence><xs:attribute name="pages" type="xs:int"/></xs:complexType></xs:element>
</xs:sequence></xs:complexType></xs:element></xs:schema>"""
BOOK = '<book pages="9"><title>{}</title><author>Ann</author><price>5</price><day>2020-01-02</day></book>'
RECORD = {"title": "1984", "author": ["Ann"], "price": Decimal(5), "day": date(2020, 1, 2), "pages": 9}


@pytest.fixture
def books(desk):
    desk.xml("books", f"<books>{BOOK.format('1984')}{BOOK.format('=책')}</books>")
    desk.write("schemas/books.xsd", XSD)
    return desk


def run(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


@pytest.mark.parametrize("terms", [{}, {"itemized": True}, {"serialization": {"indent": "yes"}}])
@pytest.mark.parametrize("path", ["", "/*", "//book", "//book[1]"])
def test_records_are_typed_by_the_xsd(books, path, terms):
    assert repr(books.query(f'doc("books"){path}', **terms).records[0]) == repr(RECORD)


@pytest.mark.parametrize(
    ("query", "records"),
    [
        (
            "//book[1] ! <row>{author, price}<note>7</note></row>",
            [{"author": "Ann", "price": Decimal(5), "note": "7"}],
        ),
        (
            "<row><n>{count(//book)}</n><mean>{ sum(//book[1]/price) div 2 }</mean><last>{max(//book[1]/day)}</last>"
            "<code>0{count(//book)}</code><none>{avg(//book[0]/price)}</none></row>",
            [{"n": 2, "mean": Decimal("2.5"), "last": date(2020, 1, 2), "code": "02", "none": None}],
        ),
        ("//book[1]/(author, day)", [{"author": "Ann"}, {"day": date(2020, 1, 2)}]),
        ('map { "title": count(//book) }', [{"title": 2}]),
        (
            '1, "2", "a&#10;b", true(), data(//book[1]/day)',
            [{"value": each} for each in (1, "2", "a\nb", True, date(2020, 1, 2))],
        ),
        ('"<a>b</a>"', [{"value": "<a>b</a>"}]),
        ("()", []),
    ],
)
def test_what_a_query_builds_is_typed_too(books, query, records):
    assert repr(books.query(query, context="books").records) == repr(records)


def test_a_view_keeps_its_sources_types(books):
    books.workspace.put_view("every", sources=["books"])
    books.workspace.add_mappings("every", {"books": {name: name for name in RECORD if name != "pages"}})
    record = books.query('doc("every")').records[0]
    assert (record["title"], record["author"], record["price"]) == ("1984", ["Ann"], 5)


def test_a_serialised_answer_has_no_records_and_shows_as_text(books):
    answer = books.query("1", serialization={"method": "json"})
    with pytest.raises(UsageError, match="itemized"):
        _ = answer.records
    assert answer._repr_html_() is None


def read_sqlite(path):
    with closing(sqlite3.connect(path)) as database:
        return [title for (title,) in database.execute("SELECT title FROM records")]


def read_parquet(path):
    from pyarrow.parquet import read_table

    return read_table(path)["title"].to_pylist()


TITLES = {
    "csv": lambda path: [
        line.split(",")[0].lstrip("'")
        for line in path.read_text("utf-8").split("\ufefftitle")[1].splitlines()[1:]
    ],
    "json": lambda path: [each["title"] for each in json.loads(path.read_bytes())],
    "jsonl": lambda path: [json.loads(line)["title"] for line in path.read_bytes().splitlines()],
    "xml": lambda path: etree.parse(path).xpath("/*/*/title/text()"),
    "sqlite": read_sqlite,
    "parquet": read_parquet,
    "xlsx": lambda path: [row[0] for row in openpyxl.load_workbook(path).active.values][1:],
}


@pytest.mark.parametrize("ending", TITLES)
def test_both_commands_and_the_server_write_every_format(desk, served, need, ending):
    need(ending != "parquet" or find_spec("pyarrow"), "the arrow extra")
    desk.saved("shop", ("1984", 1), ("=책", 2))
    desk.saved("more", ("Emma", 3))
    out, read, client = desk.folder / f"out.{ending}", TITLES[ending], served()
    assert run("query", 'doc("shop")//item', "--output", out.name).output == ""
    assert read(out) == ["1984", "=책"]
    assert run("extract", "shop.html", "more.html", "--rule", "rules/shop.xq", "-o", out.name).exit_code == 0
    assert read(out) == ["1984", "=책", "Emma"]
    out.write_bytes(client.get(f"/sources/more.{ending}").content)
    assert read(out) == ["Emma"]
    out.write_bytes(client.post("/query", json={"query": 'doc("shop")', "format": ending}).content)
    assert read(out) == ["1984", "=책"]
    assert [each.name for each in desk.folder.glob("out*")] == [out.name]


def test_a_failed_or_partial_query_leaves_the_file_alone(books):
    books.workspace.put_source("gone", pages=["gone.xml"])
    out, both = books.write("out.xlsx", "old"), '(doc("books"), doc("gone"))//book'
    assert run("query", both, "-o", "out.xlsx").exit_code == 1
    assert run("query", both, "-o", "out.xlsx", "--partial").exit_code == 3
    assert out.read_text() == "old"
    assert TITLES["xlsx"]((books.folder / "out.xlsx.partial").replace(out)) == ["1984", "=책"]


@pytest.mark.parametrize("flags", [["-o", "no/a.csv"], ["-o", "."], ["-o", "a.xlsx", "--format", "csv"]])
def test_a_faulty_output_is_refused_before_the_work(desk, flags):
    result = run("query", "error()", *flags)
    assert (result.exit_code, result.stderr[:9]) == (2, "xqmid: --")


def test_another_ending_gets_the_text_as_it_is(desk):
    run("query", "1 to 2", "-o", "a.txt")
    assert (desk.folder / "a.txt").read_text() == "1\n2\n"
