import subprocess
import sys
import tomllib
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from xqmid.database.errors import UnknownSourceError
from xqmid.database.settings import check_name
from xqmid.database.workspace import Workspace
from xqmid.errors import WorkspaceError

SHOP = '[sources.shop]\npages = ["a.html"]\n'


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Workspace(tmp_path)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("version = 2", "version is 2"),
        ("[source.shop]", "unknown key source; did you mean sources?"),
        ('[sources.shop]\npage = ["a"]', "unknown key sources.shop.page; did you mean pages?"),
        (SHOP + "max_pages = 3", "did you mean max-pages?"),
        (SHOP + "max-pages = 0", "sources.shop.max-pages must be a whole number above 0, not 0"),
        (SHOP + 'render = "yes"', "sources.shop.render must be true or false"),
        (SHOP + 'lifetime = "soon"', "sources.shop.lifetime must be seconds"),
        (SHOP + "lifetime = nan", "sources.shop.lifetime must be seconds"),
        (SHOP + 'parameters = {q = "x"}', "sources.shop.parameters.q"),
        (SHOP + 'form = {q = "x"}', "must all be URLs"),
        ("[sources.shop]", "sources.shop needs pages"),
        ("[sources.shop]\npages = []", "at least one"),
        ('[sources.shop]\npages = ["https://{host}/"]', "fixed host"),
        ('[sources.shop]\npages = ["https://a.example{path}"]', "fixed host"),
        ('[sources.shop]\npages = ["ftp://a.example/"]', "ftp:// is not read"),
        ('[sources."../x"]\npages = ["a"]', "cannot be a name"),
        (
            SHOP + '[views.all]\nsources = ["shp"]',
            "views.all.sources: there is no source shp; did you mean shop?",
        ),
        (SHOP + '[views.Shop]\nsources = ["shop"]', "source shop and view Shop"),
        (SHOP + '[views.v]\nsources = ["shop"]\nfields.shop.a = "b c"', "views.v.fields.shop.a"),
        ("[limits]\ntimes = 3", "did you mean time?"),
        ("version =\xa01", "column 10); that is a no-break space"),
        ("[sources.a]\r\npages = [“a”]", "left double quotation mark"),
        ("sources = 3", "sources must be a table"),
        ("version = 1\n[sources", "xqmid.toml: "),
    ],
)
def test_a_mistake_names_its_key(workspace, text, said):
    workspace.file.write_text(text, "utf-8")
    with pytest.raises(WorkspaceError) as raised:
        _ = workspace.settings
    assert said in str(raised.value)


def test_a_faulty_secret_is_not_shown(workspace):
    workspace.file.write_text(SHOP + "headers = {Key = 987654}")
    with pytest.raises(WorkspaceError, match=r"headers\.Key") as raised:
        _ = workspace.settings
    assert "987654" not in str(raised.value)


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_edits_keep_comments_other_keys_and_line_ends(workspace, end):
    old = "# Ours\nversion = 1\n" + SHOP + 'drop = ["ad"]  # noise\n'
    workspace.file.write_bytes(b"\xef\xbb\xbf" + old.replace("\n", end).encode())
    workspace.put_source("shop", region=2, rename={"a": "b"})
    workspace.put_source("서점", pages=["b.html"], table=0)
    new = workspace.file.read_bytes().decode()
    assert new.startswith(old.replace("\n", end))
    assert new.count("\n") == new.count(end)
    shop = workspace.source("shop")
    assert (shop.drop, shop.region, shop.rename, workspace.source("서점").table) == (
        ("ad",),
        2,
        {"a": "b"},
        0,
    )


@pytest.mark.parametrize(
    "old",
    ['sources = {shop = {pages = ["a"]}}\n', 'sources.shop.pages = ["a"]\n', SHOP + "[limits]\ntime = 2"],
)
def test_any_toml_spelling_can_be_edited(workspace, old):
    workspace.file.write_text(old)
    workspace.put_source("other", pages=["b"], examples={"a": "b"})
    workspace.put_source("shop", region=1)
    assert (workspace.source("shop").region, workspace.source("other").examples) == (1, {"a": "b"})


def test_a_faulty_edit_changes_nothing(workspace):
    workspace.file.write_text(SHOP)
    with pytest.raises(WorkspaceError, match="kind"):
        workspace.put_source("shop", kind="grid")
    assert workspace.file.read_text() == SHOP


def test_paths_are_stored_from_the_workspace(workspace, monkeypatch):
    workspace.put_source("a", pages=["https://a.example/?q={q}"])
    (workspace.folder / "deep").mkdir()
    monkeypatch.chdir("deep")
    source = Workspace.find().put_source("b", pages=["p*.html", workspace.folder / "top.html"])
    assert source.pages == ("deep/p*.html", "top.html")
    assert workspace.source("a").takes == ("q",)


def test_removing(workspace):
    workspace.put_source("shop", pages=["a"])
    workspace.put_view("all", sources=["shop"])
    with pytest.raises(WorkspaceError, match="is in view all"):
        workspace.remove("shop")
    workspace.remove("all")
    workspace.remove("shop")
    with pytest.raises(UnknownSourceError):
        workspace.remove("shop")
    assert not workspace.settings.sources


@pytest.mark.parametrize(
    "name", ["", "..", "a/b", "a\\b", "/etc", "a.detail", "1st", "a b", "a:b", "x" * 61, "a\n"]
)
def test_refused_names(workspace, name):
    with pytest.raises(WorkspaceError, match="cannot be a name"):
        workspace.rule_path(name)


@given(st.text(st.characters(categories=["L", "N", "M", "P"]), max_size=3))
def test_an_accepted_name_is_an_element_name(name):
    with suppress(WorkspaceError):
        assert etree.fromstring(f"<{check_name(name)}/>").tag == name


def test_two_processes_lose_no_edit(workspace):
    script = (
        "import sys; from xqmid.database.workspace import Workspace\n"
        "for n in range(8): Workspace('.').put_source(f'{sys.argv[1]}{n}', pages=['a'])"
    )
    writers = [subprocess.Popen([sys.executable, "-c", script, name]) for name in "ab"]
    assert [writer.wait() for writer in writers] == [0, 0]
    assert len(tomllib.loads(workspace.file.read_text())["sources"]) == 16
