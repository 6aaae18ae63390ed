import csv
import io
import json
import pickle
import tracemalloc
from decimal import Decimal
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from xqmid.errors import UsageError
from xqmid.pattern import Field, Pattern, ValueType
from xqmid.rule.formats import join, render, write
from xqmid.rule.result import Result
from xqmid.rule.writer import open_stream

FORMATS = ("xml", "json", "jsonl", "csv", "table")
XSI = 'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"'
PATTERN = Pattern(
    ".",
    (
        Field(".", "title"),
        Field(".", "tag", repeated=True),
        Field(".", "price", type=ValueType("money")),
        Field(".", "byline", parts=(Field(".", "date", type=ValueType("date")),)),
    ),
)
PAGES = [
    Result(
        '<shop next="p2"><item><title>책, "A"</title><tag>a, b</tag><tag>c</tag>'
        '<price currency="USD" text="x">-1234567890123456.10</price>'
        '<byline text="on 4 May"><date text="4 May">2015-05-04</date></byline></item></shop>',
        PATTERN,
    ),
    Result('<shop next="p3"/>', PATTERN),
    Result(f'<shop next="p4"><item><price {XSI} xsi:nil="true" text="Sold out"/></item></shop>', PATTERN),
]


def written(results, format):
    out = io.BytesIO()
    write(results, format, out)
    return out.getvalue().decode()


def rows(results):
    return list(csv.DictReader(io.StringIO(written(results, "csv"), newline="")))


def titled(*titles):
    items = "".join(f"<i><title>{escape(title, {chr(13): '&#13;'})}</title></i>" for title in titles)
    return Result(f"<r>{items}</r>")


def test_xml_is_one_indented_document_with_a_next_link_only_for_one_page():
    text = written(PAGES, "xml")
    assert "<shop>\n  <item>\n    <title>책" in text
    assert Result(text, PATTERN).records == [record for page in PAGES for record in page.records]
    assert Result(written(PAGES[:1], "xml")).next == "p2"


def test_xml_takes_in_a_prefix_that_comes_late():
    late = Result(f'<r {XSI}><i><title xsi:nil="true"/></i></r>')
    assert Result(written([titled("a"), late], "xml")).records == [{"title": "a"}, {"title": None}]


@pytest.mark.parametrize("format", ["xml", "json", "jsonl"])
def test_a_page_is_out_before_the_next_comes(format):
    out = io.BytesIO()
    with open_stream(format, out) as document:
        document.add(render(PAGES[0], format))
        assert "책" in out.getvalue().decode()


def test_xml_keeps_namespaces_and_mixed_content():
    page = Result(f'<r xmlns="urn:a" {XSI}><i><p>a<b>b</b></p><n xsi:nil="true"/></i></r>')
    root = etree.fromstring(written([page, page], "xml").encode())
    assert ["".join(p.itertext()) for p in root.iter("{urn:a}p")] == ["ab", "ab"]
    with pytest.raises(UsageError, match="namespaces"):
        written([page, titled("a")], "xml")


def test_json_numbers_are_exact():
    records = json.loads(written(PAGES, "json"), parse_float=Decimal)
    assert str(records[0]["price"]) == "-1234567890123456.10"
    assert records[0]["byline"] == {"text": "on 4 May", "date": "2015-05-04"}
    assert records[1] == {"price": None, "price_text": "Sold out"}
    assert [json.loads(line, parse_float=Decimal) for line in written(PAGES, "jsonl").splitlines()] == records


def test_csv_has_readable_cells_and_no_dead_columns():
    assert written(PAGES, "csv").split("\r\n") == [
        "title,tag,price,price_currency,byline,byline/date,price_text",
        '"책, ""A""","a, b; c",-1234567890123456.10,USD,on 4 May,2015-05-04,',
        ",,,,,,Sold out",
        "",
    ]
    assert rows([Result("<r><i><a>=b;</a><a>c</a></i></r>")]) == [{"a": "'=b;\nc"}]


def test_csv_takes_in_a_column_that_comes_late():
    late = Result('<r><i source="s"><year>1</year><title>b</title></i></r>')
    assert rows([titled("a"), late]) == [
        {"title": "a", "year": "", "source": ""},
        {"title": "b", "year": "1", "source": "s"},
    ]


def test_csv_without_a_pattern_has_a_text_column_only_for_a_nil():
    assert list(rows([Result(PAGES[0].xml)])[0])[2:5] == ["price", "price_currency", "byline"]
    assert rows([Result(PAGES[2].xml)]) == [{"price": "", "price_text": "Sold out"}]


def test_text_never_becomes_a_formula():
    cells = [row["title"] for row in rows([titled("=1+1", "+1", "-1+1", "@a", " =1", "'=1", "-5", "it's")])]
    assert cells == ["'=1+1", "'+1", "'-1+1", "'@a", "' =1", "''=1", "-5", "it's"]


@given(st.text(st.sampled_from("=-'\",\n\r\u2028\x85") | st.characters(categories=["L", "P", "S", "Zs"])))
def test_any_text_comes_back(title):
    page = titled(title)
    assert [json.loads(line) for line in written([page], "jsonl").splitlines()] == [{"title": title}]
    assert Result(written([page], "xml")).records == [{"title": title}]
    assert rows([page])[0]["title"] in (title, f"'{title}")


def test_a_table_shows_text_as_it_is_and_steers_no_terminal():
    text = written([titled("[bold]a[/bold] :smile:", "b\x9b31m\u202e")], "table")
    assert "[bold]a[/bold] :smile:" in text
    assert not {"\x1b", "\x9b", "\u202e"} & set(text)


def test_a_table_too_wide_for_the_terminal_shows_a_block_for_each_record(monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    lines = written(PAGES, "table").splitlines()
    assert ["price", "-1234567890123456.10"] in [line.split() for line in lines]
    assert max(map(len, lines)) <= 40


def test_no_results_are_an_empty_document():
    texts = [written([], format) for format in FORMATS]
    assert texts == ['<?xml version="1.0" encoding="UTF-8"?>\n<records></records>\n', "[]\n", "", "", ""]


@pytest.mark.parametrize("format", FORMATS)
def test_chunks_rendered_elsewhere_join_to_the_same_document(format):
    out = io.BytesIO()
    join([pickle.loads(pickle.dumps(render(page, format))) for page in PAGES], format, out)
    assert out.getvalue().decode() == written(PAGES, format)


@pytest.mark.parametrize("format", ["xml", "json", "jsonl", "csv"])
def test_memory_does_not_grow_with_the_results(format, tmp_path):
    with (tmp_path / "out").open("wb") as out:
        tracemalloc.start()
        write((titled("x" * 100_000) for _ in range(200)), format, out)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < out.tell() / 2


def test_an_unknown_format_is_refused():
    with pytest.raises(UsageError, match="jsonl"):
        written([], "yaml")
