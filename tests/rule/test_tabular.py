import io
import sqlite3
import sys
from contextlib import closing
from datetime import UTC, date, datetime
from decimal import Decimal
from importlib.util import find_spec
from xml.sax.saxutils import escape

import openpyxl
import pytest
from lxml import html

from tests.rule.test_formats import PATTERN, XSI, titled
from xqmid.errors import LimitError, UsageError
from xqmid.rule.formats import write
from xqmid.rule.result import Result

SHOP = Result(
    f'<shop {XSI}><item><title>책</title><tag>a</tag><tag>b</tag><price currency="USD" text="$5.10">5.10</price>'
    '<byline text="on 4 May"><date text="4 May">2015-05-04</date></byline><n text="7">7</n></item>'
    '<item><title>=1+1</title><price xsi:nil="true" text="Sold out"/></item></shop>',
    PATTERN,
)
HEADS = ["title", "tag", "price", "price_currency", "price_text", "byline", "byline/date", "n"]


@pytest.fixture
def arrow(need):
    need(all(map(find_spec, ("pyarrow", "pandas", "polars", "duckdb"))), "the benchmarks extra")
    import pyarrow.parquet

    return pyarrow


def converted(*texts):
    return Result("<r>" + "".join(f'<i><v text="">{escape(text)}</v></i>' for text in texts) + "</r>")


def sheet_of(result):
    result.write("xlsx", out := io.BytesIO())
    return openpyxl.load_workbook(out).active


def test_parquet_has_real_types(arrow, tmp_path):
    SHOP.save(tmp_path / "shop.parquet")
    table = arrow.parquet.read_table(tmp_path / "shop.parquet")
    assert [list(row.values()) for row in table.to_pylist()] == [
        ["책", ["a", "b"], Decimal("5.10"), "USD", None, "on 4 May", date(2015, 5, 4), 7],
        ["=1+1", [], None, None, "Sold out", None, None, None],
    ]
    assert table.column_names == HEADS


def test_each_library_takes_the_records_in_one_call(arrow):
    frame = SHOP.to_pandas()
    assert (frame.price.sum(), frame.n.dtype, frame["byline/date"].dt.year[0]) == (5.1, "Int64", 2015)
    assert SHOP.to_polars()["price"].sum() == Decimal("5.10")
    assert SHOP.to_duckdb().aggregate("sum(price * 100), max(tag[2])").fetchall() == [(510, "b")]
    assert arrow.table(SHOP) == SHOP.to_arrow()


@pytest.mark.parametrize(
    ("texts", "values"),
    [
        (["1", "2.50"], [Decimal(1), Decimal("2.5")]),
        (["1", "many"], ["1", "many"]),
        (["9" * 30], ["9" * 30]),
        (["0." + "1" * 90], ["0." + "1" * 90]),
        (["true", "false"], [True, False]),
        (["2020-01-01T09:00:00+09:00"], [datetime(2020, 1, 1, tzinfo=UTC)]),
        (
            ["2020-01-01T09:00:00+09:00", "2020-01-01T00:00:00"],
            ["2020-01-01T09:00:00+09:00", "2020-01-01T00:00:00"],
        ),
    ],
)
def test_a_column_is_text_rather_than_wrong(arrow, texts, values):
    assert converted(*texts).to_arrow()["v"].to_pylist() == values


def test_a_rule_types_its_columns_even_with_no_records(arrow):
    schema = Result("<shop/>", PATTERN).to_arrow().schema
    assert arrow.types.is_decimal(schema.field("price").type)
    assert schema.field("byline/date").type == arrow.date32()


def test_a_missing_library_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(UsageError, match=r"xqmid\[arrow\]"):
        SHOP.to_arrow()


@pytest.mark.parametrize("pages", [1, 2])
def test_sqlite_has_real_types(pages):
    write([SHOP] * pages, "sqlite", out := io.BytesIO())
    with closing(sqlite3.connect(":memory:")) as database:
        database.deserialize(out.getvalue())
        asked = """SELECT price, n, "byline/date", json_extract(tag, '$[1]') FROM records"""
        assert database.execute(asked).fetchall() == [(5.1, 7, "2015-05-04", "b"), (None,) * 4] * pages


def test_sqlite_takes_names_that_differ_only_in_case(tmp_path):
    Result("<r><i><a>1</a><A>2</A></i></r>").save(tmp_path / "a.sqlite")
    with closing(sqlite3.connect(tmp_path / "a.sqlite")) as database:
        assert database.execute("SELECT a, A_ FROM records").fetchall() == [("1", "2")]


def test_a_workbook_has_real_types():
    heads, first, _ = sheet_of(SHOP).values
    assert (list(heads), first) == (
        HEADS,
        ("책", "a; b", 5.1, "USD", None, "on 4 May", datetime(2015, 5, 4), 7),
    )


def test_text_stays_text_in_a_workbook():
    texts = ["=1+1", "{=A1}", "00501", "1e5", "https://a.example/", "<r><t>a & b</t></r>", "<r>", "#N/A"]
    cells = [row[0] for row in sheet_of(titled(*texts)).iter_rows(min_row=2)]
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in cells] == [
        (text, "s", None) for text in texts
    ]


def test_what_excel_would_change_is_text_or_refused(tmp_path):
    texts = ["1234567890123456789", "1851-10-18"]
    assert [row[0] for row in sheet_of(converted(*texts)).values][1:] == texts
    (tmp_path / "a.xlsx").write_text("old")
    with pytest.raises(LimitError, match="title of record 2"):
        titled("a", "b" * 40_000).save(tmp_path / "a.xlsx")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_a_notebook_shows_the_first_records_as_text():
    page = html.fromstring(titled(*["<script>x</script>"] * 1000)._repr_html_())
    assert page.xpath("//td/text()") == ["<script>x</script>"] * 25
    assert page.xpath("string(//p)") == "25 of 1,000 records"
