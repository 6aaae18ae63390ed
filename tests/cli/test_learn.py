import json
import shutil
from urllib.parse import quote

import pytest
from click.testing import CliRunner
from lxml import etree

from tests.loopback import Answer
from xqmid.cli import main

FILMS = ["Quiet Rivers", "Salt Roads", "Glass Hours", "Night Ferry", "Paper Moons", "Long Winter"]
PEOPLE = ["Ann Birch", "Bo Lind", "Cy Moran", "Di Okafor", "Ed Varga", "Flo Ito"]


def run(*arguments):
    return CliRunner().invoke(main, [str(each) for each in arguments], catch_exceptions=False)


def films(word=""):
    cards = (
        f'<li class="film"><h3><a href="film{n}.html">{title} {word}</a></h3>'
        f"<p>Genre: {['Drama', 'Comedy'][n % 2]}</p>"
        f"<p>Running time: {90 + n} min</p><p>Cast: {PEOPLE[-n]}</p></li>"
        for n, title in enumerate(FILMS)
    )
    return (
        f'<!doctype html><title>Films</title><main><h1>Films</h1><ul id="films">{"".join(cards)}</ul></main>'
    )


def film(n):
    return (
        f"<!doctype html><title>{FILMS[n]}</title><main><h1>{FILMS[n]}</h1><dl><dt>Director</dt>"
        f"<dd>{PEOPLE[n]}</dd><dt>Producer</dt><dd>{PEOPLE[n - 2]}</dd></dl></main>"
    )


@pytest.fixture
def shop(desk, samples):
    shutil.copytree(samples / "shop", desk.folder / "saved")
    return desk


@pytest.mark.parametrize(
    "pages", [["saved/page1.html", "saved/page2.html"], ["saved/*.html"], ["saved/page1.html"]]
)
def test_learning_starts_a_workspace_that_holds_each_record_once(shop, pages):
    shop.workspace.file.unlink()
    assert run("learn", "가게", *pages).exit_code == 0
    assert run("query", 'count(doc("가게")/*/*)').stdout == "18\n"
    assert shop.workspace.source("가게").pages == tuple(pages)
    assert shop.workspace.keywords(shop.workspace.source("가게"))
    assert "keywords" not in shop.workspace.file.read_text("utf-8")


def test_steering_is_remembered_and_can_be_forgotten(shop):
    run("learn", "shop", "saved/page1.html", "--rename", "title=name")
    run("learn", "shop", "--rename", "name=label", "--drop", "price")
    first = json.loads(run("query", 'doc("shop")', "--format", "json").stdout)[0]
    assert {"title", "name", "label", "price"} & first.keys() == {"label"}
    run("learn", "shop", "--forget")
    assert shop.query('exists(doc("shop")/*/*[title][price])') == "true"


def test_two_fields_can_swap_names(shop):
    run("learn", "shop", "saved/page1.html", "--rename", "title=price", "--rename", "price=title")
    assert shop.workspace.source("shop").rename == {"title": "price", "price": "title"}


def test_an_edited_rule_stands(shop):
    run("learn", "shop", "saved/page1.html")
    rule = shop.workspace.rule_path("shop")
    rule.write_text(edited := rule.read_text() + "(: mine :)\n")
    assert "-(: mine :)" in run("learn", "shop").stdout
    assert rule.read_text() == edited


@pytest.mark.parametrize(
    "arguments", [["../shop", "saved/page1.html"], ["shop"], ["shop", "-"], ["shop", "none.html"]]
)
def test_a_failure_writes_nothing(shop, arguments):
    before = sorted(shop.folder.parent.rglob("*"))
    assert run("learn", *arguments).exit_code in (1, 2)
    assert sorted(shop.folder.parent.rglob("*")) == before


def test_learning_a_search_behind_a_login(desk, serve, monkeypatch):
    def search(visit):
        return (
            films(visit.parameters["words"]) if visit.headers["Key"] == "s3cret-key" else Answer(status=403)
        )

    site = serve({"/": search})
    monkeypatch.setenv("KEY", "s3cret-key")
    learning = ("learn", "films", site.url, "--form", "words={q}", "--header", "Key=${KEY}")
    assert "--param q=VALUE" in run(*learning).stderr
    assert run(*learning, "--param", "q=one").exit_code == 0
    assert desk.titles("films?q=one")[0] == "Quiet Rivers one"
    assert len(site.visits) == 1
    assert desk.titles("films?q=two")[0] == "Quiet Rivers two"
    assert "needs the parameter q" in run("query", 'doc("films")').stderr
    assert run("learn", "films").exit_code == 0
    assert not any(b"s3cret" in path.read_bytes() for path in desk.folder.rglob("*.*"))


def test_a_domain_is_suggested_and_grows(desk):
    assert "--domain film" in run("learn", "films", desk.write("films.html", films())).stderr
    assert "--domain" not in run("learn", "films", "--domain", "film").stderr
    assert desk.query('count(doc("films")/*/*/runtime)') == "6"
    assert any("films" in path.read_text() for path in (desk.folder / "domains").glob("film.*"))


@pytest.mark.parametrize("live", [True, False])
def test_following_links(desk, serve, live):
    pages = {"/index.html": films(), **{f"/film{n}.html": film(n) for n in range(len(FILMS))}}
    for path, html in pages.items():
        desk.write(f"saved{path}", html)
    start = f"{serve(pages).url if live else 'saved'}/index.html"
    assert "Following title adds" in run("learn", "films", start, "--follow").stderr
    assert desk.query('doc("films")/*/*/director/text()').splitlines() == PEOPLE
    schema = etree.XMLSchema(etree.fromstring(desk.database.schema("films").encode()))
    schema.assertValid(etree.fromstring(desk.database.document("films").xml))
    run("learn", "films", "--no-follow")
    assert desk.query('exists(doc("films")//director)') == "false"


def test_a_page_that_fills_the_template_does_not_replace_it(desk, serve):
    site = serve({"/s?q=a": films(), "/s?q=b": films()})
    assert run("learn", "films", site.url + "/s?q={q}", "--param", "q=a").exit_code == 0
    assert run("learn", "films", site.url + "/s?q=b").exit_code == 0
    assert desk.query('count(doc("films?q=a")/*/*)') == "6"


def test_following_from_more_records_than_are_tried(desk, serve):
    cards = (
        f'<li><h3><a href="/{n}">{FILMS[n % 6]} {n}</a></h3><p>by {PEOPLE[n % 5]}</p><b>${n}.50</b></li>'
        for n in range(30)
    )
    details = {
        f"/{n}": f"<title>Book</title><main><h1>{FILMS[n % 6]} {n}</h1><dl><dt>Author<dd>{PEOPLE[n % 5]}"
        f"<dt>Pages<dd>{100 + n}<dt>ISBN<dd>978-0-00-{n:06}-1</dl></main>"
        for n in range(30)
    }
    site = serve({"/": f"<title>Books</title><main><ul>{''.join(cards)}</ul></main>", **details})
    assert run("learn", "books", site.url, "--follow").exit_code == 0
    assert desk.query('count(doc("books")/*/*/isbn)') == "30"


@pytest.mark.parametrize("flags", [["/s?q={q}"], ["/s", "--form", "q={q}"]])
@pytest.mark.parametrize(
    ("meta", "header", "sample", "sent"),
    [
        ("<meta charset=euc-kr>", "", "a", "euc-kr"),
        ('<meta http-equiv=Content-Type content="text/html; charset=ks_c_5601-1987">', "", "a", "euc-kr"),
        ("", "; charset=euc-kr", "a", "euc-kr"),
        ("<meta charset=euc-kr>", "; charset=utf-8", "a", "utf-8"),
        ("", "", "a", "utf-8"),
        ("<meta charset=euc-kr>", "", "강", "utf-8"),
    ],
)
def test_search_words_are_sent_as_a_browser_on_the_site_would(desk, serve, flags, meta, header, sample, sent):
    site = serve({"/s": Answer((meta + films()).encode(), headers={"Content-Type": f"text/html{header}"})})
    assert run("learn", "films", site.url + flags[0], *flags[1:], "--param", f"q={sample}").exit_code == 0
    desk.titles("films?q=책")
    last = site.visits[-1]
    assert (last.path + last.body.decode()).endswith("q=" + quote("책", encoding=sent))


def test_a_header_may_be_written_as_for_curl(desk, serve):
    site = serve({"/": films()})
    assert run("learn", "films", site.url, "--header", "Cookie: a=b", "--header", "Key=c: d").exit_code == 0
    assert (site.visits[0].headers["Cookie"], site.visits[0].headers["Key"]) == ("a=b", "c: d")


def test_a_forgotten_name_is_asked_for(shop):
    assert "xqmid learn NAME saved/page1.html" in run("learn", "saved/page1.html").stderr
