import shutil
import tarfile
import zipfile

import pytest
from click.testing import CliRunner
from lxml import etree

import xqmid
from tests.servers import basex, saxon
from xqmid.cli import main
from xqmid.errors import UsageError, WorkspaceError
from xqmid.export import export
from xqmid.rule.store import save

IMPORT = 'import module namespace xqmid = "urn:xqmid" at "out/xqmid.xqm";'
TABLE = """<table><tr><th rowspan=2>Town</th><th colspan=2>People</th></tr><tr><th>2000</th><th>2020</th></tr>
  <tr><td>Ayr<td>1,200<td>1,300<tr><td>Bath<td>2,200<td>2,300<tr><td>Cork<td>3,200<td>3,300</table>"""
BY_HAND = """declare namespace h = "http://www.w3.org/1999/xhtml"; declare namespace my = "urn:my";
declare option output:indent "no";
declare function my:first() { my:label($cells[1]) };
(: ; :) declare variable $count as xs:integer (: $ :) := count($cells) (: ; :) ;
declare variable $cells := //h:td;
declare %private function my:label($cell as element()) as xs:string { $cell || "/" || $count };
declare function local:own($cells) { let $count := 0 return $cells + $count };
<hand><a>{ my:first(), my:first#0(), $cells[2] => my:label(),
  for-each($cells[3], my:label#1), local:own(4) }</a></hand>"""


@pytest.fixture
def cases(desk, samples, tmp_path):
    """Rules of every kind, exported; with a query that runs them all, and what they should give."""
    pages = {
        "shop": xqmid.load(samples / "shop/page1.html"),
        "한빛": xqmid.load(samples / "hanbit/index.html"),
        "film": xqmid.load(min((samples / "films/marquee/film").iterdir())),
        "library": xqmid.load(samples / "library/index.html"),
        "towns": xqmid.load(TABLE.encode()),
    }
    for name, page in pages.items():
        rule = xqmid.learn([page], name=name, kind="detail" if name == "film" else "auto")
        save(rule, desk.workspace.rule_path(name))
    desk.write("rules/hand.xq", "\ufeff" + BY_HAND.replace("\n", "\r\n"))
    pages["hand"], calls, expected = pages["towns"], [], []
    for number, (name, page) in enumerate(pages.items()):
        desk.workspace.put_source(name, pages=["https://site.example/"])
        (tmp_path / f"{number}.xhtml").write_text(page.xhtml, "utf-8")
        calls.append(f'xqmid:extract("{name}", doc("{number}.xhtml"))')
        expected.append(xqmid.Rule.load(desk.workspace.rule_path(name)).run(page).xml)
    assert export(desk.database, tmp_path / "out") == []
    return f"{IMPORT} <all>{{ {', '.join(calls)} }}</all>", canonical(f"<all>{''.join(expected)}</all>")


def canonical(xml):
    return etree.canonicalize(xml, strip_text=True)


def test_the_library_gives_what_the_rules_give(cases, tmp_path, need):
    query, expected = cases
    assert "Ayr/9 Ayr/9 1,200/9 1,300/9 4" in expected
    assert canonical(saxon("xquery", query, tmp_path)) == expected
    need(shutil.which("basex"), "basex")
    assert canonical(basex(query, tmp_path, "-sindent=no")) == expected


def test_the_catalog_leads_to_files_and_to_the_server(desk, shop, finder, tmp_path):
    desk.saved("한빛", "A")
    [note] = export(desk.database, tmp_path / "out", data=True, server=shop.url)
    assert "find needs a parameter" in note
    (desk.folder / "shop.html").unlink()
    query = """import module namespace xqmid = "urn:xqmid" at "urn:xqmid";
      count(doc("xqmid:/shop")//item), count(xqmid:doc("books")//item), name(doc("urn:xqmid:schema:books")/*),
      string(doc("xqmid:/find?q=a")//title), string(xqmid:doc("find?q=b")//title),
      count(xqmid:catalogue()/*/*),
      count((doc(iri-to-uri("xqmid:/한빛")), xqmid:doc("한빛"), xqmid:schema("한빛")))"""
    assert saxon("xquery", query, tmp_path, str(tmp_path / "out/catalog.xml")) == "12 13 xs:schema a b 5 3"


def test_by_default_nothing_is_fetched_and_no_secret_leaves(desk, finder, tmp_path):
    desk.workspace.put_source("find", parameters={"q": "a"}, headers={"Authorization": "s3cret"})
    assert CliRunner().invoke(main, ["export", str(tmp_path / "out")]).exit_code == 0
    assert finder.visits == []
    assert not any(b"s3cret" in path.read_bytes() for path in (tmp_path / "out").rglob("*.*"))


def test_archives_hold_what_the_folder_holds_and_can_be_made_again(desk, tmp_path):
    desk.saved("shop", "A")
    for name in ("out", "out.zip", "out.tar.gz") * 2:
        export(desk.database, tmp_path / name)
    files = {str(path.relative_to(tmp_path / "out")) for path in (tmp_path / "out").rglob("*.*")}
    with zipfile.ZipFile(tmp_path / "out.zip") as archive, tarfile.open(tmp_path / "out.tar.gz") as tar:
        assert set(archive.namelist()) == set(tar.getnames()) == files > {"rules/shop.xq", "schemas/shop.xsd"}


def test_a_new_export_drops_old_files_but_never_a_persons(desk, tmp_path):
    desk.saved("shop", "A")
    export(desk.database, out := tmp_path / "out", data=True)
    (out / "mine.txt").write_text("mine")
    export(desk.database, out)
    assert ((out / "data/shop.xml").exists(), (out / "mine.txt").exists()) == (False, True)
    (out / "rules/shop.xq").write_text("<mine/>")
    for target in (
        out,
        desk.folder,
        desk.write("other.zip", "mine"),
        desk.folder / "shop.html",
        tmp_path / "a.7z",
    ):
        with pytest.raises(UsageError):
            export(desk.database, target)
    assert (out / "rules/shop.xq").read_text() == "<mine/>"


@pytest.mark.parametrize(
    "rule",
    [
        "1 +",
        "declare variable $a external; $a",
        "declare variable $a := 1; declare function local:f() { $a }; let $a := 2 return local:f()",
    ],
)
def test_a_rule_that_cannot_be_a_module_is_left_out_with_a_note(desk, tmp_path, rule):
    desk.saved("shop", "A")
    desk.write("rules/shop.xq", rule)
    [note] = export(desk.database, tmp_path / "out")
    assert "not in the library" in note
    assert not (tmp_path / "out/modules").exists()


def test_an_empty_workspace_is_refused(desk, tmp_path):
    with pytest.raises(WorkspaceError, match="xqmid learn"):
        export(desk.database, tmp_path / "out")
