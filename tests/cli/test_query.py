import csv
import json

import pytest
from click.testing import CliRunner

from xqmid.cli import main


def run(*arguments, **more):
    return CliRunner().invoke(main, arguments, catch_exceptions=False, **more)


@pytest.fixture
def shop(desk):
    desk.saved("shop", ("=Cheap", 9), ("Dear", 100))
    return desk


def test_the_ways_to_give_a_query(shop):
    text = 'declare variable $most external;\r\ndoc("shop")/*/*[price < $most]/title'
    shop.write("queries/cheap.xq", text.encode("utf-8-sig"))
    for way in ([text], ["-f", "queries/cheap.xq"], ["--run", "cheap"], ["-f", "-"]):
        result = run("query", *way, "--var", "most=20", input=text)
        assert (result.exit_code, result.stdout, result.stderr) == (0, "<title>=Cheap</title>\n", "")
    assert "did you mean cheap" in run("query", "--run", "chaep").stderr
    assert run("query").exit_code == run("query", "1", "--run", "cheap").exit_code == 2


def test_a_repeated_variable_is_a_sequence(shop):
    assert run("query", "count($a)", "--var", "a=1", "--var", "a=").stdout == "2\n"


@pytest.mark.parametrize(
    ("text", "records"),
    [
        ('doc("shop")', [{"title": "=Cheap", "price": 9}, {"title": "Dear", "price": 100}]),
        ('doc("shop")/*/*[2]', [{"title": "Dear", "price": 100}]),
        ('<all>{ doc("shop")/*/*[2] }</all>', [{"title": "Dear", "price": 100}]),
        ('doc("shop")//price', [{"price": 9}, {"price": 100}]),
        ('doc("shop")//title[. = "Dear"]/string()', [{"value": "Dear"}]),
        ('map { "a b": "c" }', [{"a_b": "c"}]),
        ('count(doc("shop")/*/*)', [{"value": 2}]),
        ("<all/>", []),
        ("()", []),
    ],
)
def test_items_as_records(shop, text, records):
    assert json.loads(run("query", text, "--format", "json").stdout) == records


def test_csv_holds_no_formula(shop):
    rows = csv.reader(run("query", 'doc("shop")//title', "--format", "csv").stdout.splitlines())
    assert list(rows) == [["title"], ["'=Cheap"], ["Dear"]]


@pytest.mark.parametrize("format", ["xml", "json", "jsonl", "csv", "table"])
def test_a_partial_result_says_so_in_every_format(shop, format):
    shop.source("gone", "gone.html")
    query = ("query", '(doc("shop"), doc("gone"))/*/*', "--format", format)
    failed, partial = run(*query), run(*query, "--partial")
    assert (failed.exit_code, failed.stdout) == (1, "")
    assert "source gone" in failed.stderr
    assert partial.exit_code == 3
    assert all(word in partial.stdout for word in ("Dear", "partial", "gone"))
    if format == "json":
        assert len(json.loads(partial.stdout)["records"]) == 2


def test_explaining_goes_to_stderr(shop):
    result = run("query", "count(//item)", "--context", "shop", "--explain")
    assert result.stdout == "2\n"
    assert result.stderr.startswith("shop: 2 records, 1 page")


def test_managing_sources(shop, serve):
    site = serve({"/": '<?xml version="1.0"?><news><item/></news>'})
    assert run("sources", "add", "news", site.url, "--lifetime", "10m").exit_code == 0
    assert "already" in run("sources", "add", "news", "other.xml").stderr
    assert run("sources", "view", "all", "shop", "news").exit_code == 0
    assert run("sources").stdout.splitlines()[:4] == [
        "shop: shop.html",
        "  fields: title (string), price (integer)",
        f"news: {site.url}",
        "all: view of shop, news",
    ]
    for _ in range(2):
        assert "news: 1 records, 1 page, 1 downloaded" in run("sources", "refresh").stdout
    site.pages.clear()
    assert run("sources", "refresh", "news").exit_code == 1
    assert [run("sources", "remove", name).exit_code for name in ("news", "all", "news")] == [1, 0, 0]
    assert list(shop.workspace.settings.sources) == ["shop"]


def test_a_beginners_slips_are_named(shop):
    shop.write("report.xq", "1")
    assert "-f report.xq" in run("query", "report.xq").stderr
    assert 'doc("NAME")' in run("query", "//title").stderr
    assert 'doc("NAME")' in run("query", "doc(shop)").stderr


def test_an_ending_that_promises_another_format_is_refused(shop):
    result = run("query", 'doc("shop")', "-o", "out.xls")
    assert (result.exit_code, ".xlsx" in result.stderr, (shop.folder / "out.xls").exists()) == (
        2,
        True,
        False,
    )
    assert run("query", 'doc("shop")', "-o", "out.xls", "--format", "csv").exit_code == 0
