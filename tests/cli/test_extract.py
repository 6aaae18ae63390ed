"""xqmid extract"""

import csv
import io
import json

import pytest
from lxml import etree

import xqmid
from tests.crawls import archive, extract, record, rule_in
from xqmid import limits
from xqmid.rule.store import save

TITLE = "The Lighthouse Keeper's Ledger"


@pytest.fixture
def shop(samples):
    return samples / "shop/page1.html"


@pytest.fixture
def rule(shop, tmp_path):
    return save(xqmid.learn([xqmid.load(shop)], "shop"), tmp_path / "rules/shop.xq").rule


def records(*arguments, stdin=None):
    result = extract(*arguments, "--format", "json", stdin=stdin)
    assert (result.exit_code, result.stderr) == (0, "")
    return json.loads(result.stdout)


def test_a_file_a_pipe_and_a_url_give_the_same_records(shop, serve):
    site = serve({"/list": shop.read_bytes()})
    url = f"{site.url}/list"
    result = extract(url, "--format", "json")
    assert result.exit_code == 0 and "has further pages" in result.stderr
    fetched = json.loads(result.stdout)
    assert fetched[0]["title"] == TITLE
    assert fetched[0]["title_href"].startswith(f"{site.url}/books/")
    piped = extract("-", "--url", url, "--format", "json", stdin=shop.read_bytes())
    assert records(shop, "--url", url) == json.loads(piped.stdout) == fetched
    assert site.paths == ["/list"]


@pytest.mark.parametrize(
    ("format", "first_title"),
    [
        ("xml", lambda text: etree.fromstring(text.encode()).findtext("item/title")),
        ("json", lambda text: json.loads(text)[0]["title"]),
        ("jsonl", lambda text: json.loads(text.splitlines()[0])["title"]),
        ("csv", lambda text: next(csv.DictReader(io.StringIO(text)))["title"]),
        ("table", lambda text: next(line for line in text.splitlines() if "title" in line).split(None, 1)[1]),
    ],
)
def test_formats(shop, rule, format, first_title):
    assert first_title(extract(shop, "--rule", rule, "--format", format).stdout) == TITLE


def test_several_pages_make_one_valid_document_and_one_page_keeps_its_next_link(shop, rule, tmp_path):
    one, both = (etree.fromstring(extract(page, "--rule", rule).stdout_bytes) for page in (shop, shop.parent))
    etree.XMLSchema(file=tmp_path / "schemas/shop.xsd").assertValid(both)
    assert len(both) > len(one)
    assert (one.get("next"), both.get("next")) == (shop.with_name("page2.html").as_uri(), None)


def test_a_page_of_another_site_fails_by_name_and_the_rest_are_written(shop, rule, samples):
    result = extract(samples / "news/index.html", shop, "--rule", rule, "--format", "json")
    assert (result.exit_code, json.loads(result.stdout)) == (1, records(shop))
    assert "news/index.html" in result.stderr


def test_without_a_rule_many_pages_are_read_by_one_learnt_from_the_first(shop, tmp_path):
    urls = [f"https://shop.example/{n}" for n in range(12)]
    crawl = archive(tmp_path / "a.warc.gz", [record(url, shop.read_bytes()) for url in urls])
    result = extract(crawl, "--with-page", "--format", "csv")
    rows = list(csv.DictReader(io.StringIO(result.stdout)))
    assert [row["page"] for row in rows if row["title"] == TITLE] == urls
    assert "first 10 pages" in result.stderr


def test_an_archive_in_a_pipe_is_not_taken_for_one_page(shop):
    result = extract("-", stdin=record("https://shop.example/", shop.read_bytes()) * 2)
    assert (result.exit_code, result.stdout) == (1, "")
    assert "WARC" in result.stderr


def test_the_page_never_replaces_an_attribute_of_the_rule(shop, tmp_path):
    own = rule_in(tmp_path, '<r><i page="7"><n>1</n></i></r>')
    assert records(shop, "--rule", own, "--with-page") == [{"n": "1", "page": "7", "page-": str(shop)}]


def test_steering(shop, rule):
    first = records(shop, "--rename", "title=name", "--drop", "image", "--example", "binding=Paperback")[0]
    assert (first["name"], first["binding"], "image" in first) == (TITLE, "Paperback", False)
    assert "Fiction" in records(shop, "--region", "aside li")[0].values()
    assert '<records xmlns="urn:shop"' in extract(shop, "--namespace", "urn:shop").stdout
    refused = extract(shop, "--rule", rule, "--drop", "image")
    assert refused.exit_code == 2
    assert "--drop steers learning" in refused.stderr


def test_a_rule_learnt_on_the_fly_is_not_offered_for_repair(samples, tmp_path):
    for number in range(10):
        (tmp_path / f"{number}.html").write_bytes((samples / "shop/page2.html").read_bytes())
    result = extract(tmp_path, samples / "news/index.html")
    assert result.exit_code == 1
    assert "extract it by itself" in result.stderr
    assert "xqmid repair" not in result.stderr


@pytest.mark.parametrize("with_rule", [False, True])
@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "is empty"),
        (bytes(range(256)) * 8, "binary data"),
        (b"<title>Note</title><p>Back in five minutes.</p>", "bad.html"),
        (b'<title>App</title><div id="root"></div><script src="app.js"></script>', "JavaScript"),
        (None, "no such file"),
        (limits.PAGE_BYTES + 1, "64 MiB"),
    ],
    ids=["empty", "binary", "list-free", "shell", "missing", "oversized"],
)
def test_what_gives_no_records_gets_one_message(tmp_path, request, with_rule, content, words):
    path = tmp_path / "bad.html"
    if content is not None:
        with path.open("wb") as file:
            file.truncate(content) if isinstance(content, int) else file.write(content)
    result = extract(path, *(["--rule", request.getfixturevalue("rule")] if with_rule else []))
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert "bad.html" in result.stderr
    assert words in result.stderr


def test_a_syntax_error_names_the_rules_file(shop, rule):
    rule.write_text("<a>\n{ 1 + }</a>")
    assert f"{rule}, line 2, column 7: expected" in extract(shop, "--rule", rule).stderr


@pytest.mark.parametrize(
    ("name", "flags", "start"),
    [("a.CSV", [], "image,"), ("a.csv", ["--format", "xml"], "<"), ("a.txt", [], "<")],
)
def test_a_files_ending_names_the_format_unless_one_is_given(shop, rule, tmp_path, name, flags, start):
    assert extract(shop, "--rule", rule, "-o", tmp_path / name, *flags).exit_code == 0
    assert (tmp_path / name).read_text("utf-8-sig").startswith(start)


@pytest.mark.parametrize(
    "opening",
    [
        '<body><div class="line-gutter-backdrop"></div><table>',
        '<body><div class="webkit-line-gutter-backdrop"></div><table>',
        '<body id="viewsource" class="highlight"><table>',
    ],
)
def test_a_saved_view_source_listing_is_named(opening):
    lines = "".join(f'<tr><td class="line-content">&lt;li&gt;Book {n}&lt;/li&gt;' for n in range(20))
    result = extract("-", stdin=f"<html><head></head>{opening}{lines}".encode())
    assert (result.exit_code, result.stdout) == (1, "")
    assert "view-source:" in result.stderr
