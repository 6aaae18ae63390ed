import json

import pytest
from click.testing import CliRunner
from lxml import etree

import xqmid
from tests.loopback import Answer
from xqmid.cli import main

RULE = "<items>{ //*:li ! <item><title>{ string() }</title></item> }</items>"
SOURCES = {
    "teas": ["Green tea", "Tea in a tin", "Cups for tea"],
    "tools": ["Garden spade", "Spade and tin", "A spade"],
}


def write_page(folder, name, titles):
    (folder / f"{name}.html").write_text("".join(f"<li>{title}" for title in titles), encoding="utf-8")


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    (tmp_path / "rules").mkdir()
    settings = 'version = 1\n[views.all]\nsources = ["teas", "tools"]\n'
    for name, titles in SOURCES.items():
        write_page(tmp_path, name, titles)
        (tmp_path / "rules" / f"{name}.xq").write_text(RULE)
        settings += f'[sources.{name}]\npages = ["{name}.html"]\n'
    (tmp_path / "xqmid.toml").write_text(settings)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XQMID_CACHE", str(tmp_path / "cache"))
    return tmp_path


def run(*arguments, status=0):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def keywords(*arguments):
    return [line.split("\t")[1].lower() for line in run("keywords", *arguments).stdout.splitlines()]


def test_keywords_of_pages_a_source_and_a_view(workspace):
    assert keywords("teas.html", "--top", "1") == keywords("--source", "teas", "--top", "1") == ["tea"]
    assert set(keywords("teas.html", "tools.html", "--top", "2")) == {"tea", "spade"}
    assert keywords("--source", "all") == keywords("--source", "teas", "--source", "tools") == ["tin"]


def test_explain_names_the_style_from_a_linked_sheet(workspace, serve):
    html = (
        "<link rel=stylesheet href=/a.css><p>It is an otter, an otter, and then it is a <span>heron</span>."
    )

    site = serve({"/": html, "/a.css": Answer("span { color: red }", headers={"Content-Type": "text/css"})})
    lines = run("keywords", site.url + "/", "--explain").stdout.splitlines()
    assert lines[0].endswith("\theron")
    assert "lifted by: color: #ff0000 (+3.3)" in lines[2]
    (first, _) = json.loads(run("keywords", site.url + "/", "--explain", "--format", "json").stdout)
    assert first["styles"] == {"color: #ff0000": 3.32}

    assert xqmid.keywords(xqmid.load(html.encode(), url=site.url + "/other/"))[0].text == "otter"


def test_a_query_chooses_its_source_by_saved_keywords(workspace):
    assert "tools: saved 2 keywords" in run("keywords", "--source", "all", "--save", "--top", "2").stderr
    query = 'doc("xqmid:catalogue")//source[keyword ! lower-case(.) = "spade"] ! count(doc(@name)/*/*)'
    assert run("query", query).stdout == "3\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "either pages or --source"),
        (["teas.html", "--save"], "name one with --source"),
        (["--source", "teas", "--render"], "do not apply"),
    ],
)
def test_keywords_refuses_what_it_would_ignore(workspace, arguments, message):
    assert message in run("keywords", *arguments, status=2).stderr


def test_search_ranks_across_sources_and_follows_their_pages(workspace):
    def found(*arguments):
        records = etree.fromstring(run("search", *arguments).stdout_bytes)
        return [(record.get("source"), record.findtext("title")) for record in records]

    assert found("tins") == [("tools", "Spade and tin"), ("teas", "Tea in a tin")]
    assert found("tin", "--source", "teas") == found("tin", "tea") == [("teas", "Tea in a tin")]
    assert found("tin", "--top", "1", "--source", "all") == [("tools", "Spade and tin")]
    write_page(workspace, "teas", ["Tin of mate"])
    assert found("tin", "--source", "teas") == [("teas", "Tin of mate")]


def test_search_in_a_query(workspace):
    with xqmid.Database(workspace) as database:
        assert database.query("count(xqmid:search($words))", {"words": '"spade" & (*'}) == "3"
        assert database.query('xqmid:search("tin", ("teas", "tools"), 1)/string(@source)') == "tools"
