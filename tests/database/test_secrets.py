"""Credentials stay with their origin, in a private file, and out of all output."""

import os
import stat

import pytest
from click.testing import CliRunner

from tests import shops
from tests.loopback import Answer
from xqmid.cli import main

KEY, PASSWORD, TOKEN = "k3y-in+the/query", "pa55@word-of-ann", "t0ken-in-a-header"
POSIX = pytest.mark.skipif(os.name != "posix", reason="needs file modes")


def run(*arguments):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def guarded(visit):
    if (visit.parameters.get("api_key"), visit.headers["X-Auth"]) != (KEY, f"Bearer {TOKEN}"):
        return Answer(status=401)
    assert visit.headers["Authorization"] == "Basic YW5uOnBhNTVAd29yZC1vZi1hbm4="
    return shops.framed(shops.cards(shops.books(1)))


def address(site):
    return site.url.replace("//", "//ann:pa55%40word-of-ann@") + "/?key=title&api_key=k3y-in%2Bthe%2Fquery"


def leaks(text):
    return [part for part in ("k3y-in", "pa55", "t0ken") if part in text]


@POSIX
def test_literal_credentials_go_to_a_private_file(desk, serve):
    said = run("learn", "a", address(serve({"/": guarded})), "--header", f"X-Auth: Bearer {TOKEN}")
    run("sources", "view", "all", "a")
    said += run("learn", "a") + run("sources") + run("query", 'doc("all")', "--refresh") + run("check")
    assert "key=title" in said
    assert not leaks(said)
    holders = [path for path in desk.folder.rglob("*") if path.is_file() and leaks(path.read_text("utf-8"))]
    assert holders == [desk.folder / ".xqmid/secrets.json"]
    assert (desk.folder / ".xqmid/.gitignore").read_text() == "*\n"
    for path in (*holders, *(desk.folder / "rules").iterdir()):
        assert stat.S_IMODE(path.stat().st_mode) == 0o600, path
    run("sources", "remove", "all")
    run("sources", "remove", "a")
    assert not leaks(holders[0].read_text())


def test_credentials_written_by_hand_are_used_and_not_shown(desk, serve):
    page = address(serve({"/": guarded}))
    desk.configure(f'[sources.a]\npages = ["{page}"]\nheaders = {{ X-Auth = "Bearer {TOKEN}" }}')
    assert not leaks(run("sources") + run("learn", "a") + desk.workspace.file.read_text())
    assert desk.query('count(doc("a")/*/*)', refresh=True) == "10"


@pytest.mark.parametrize("header", ["X-Key: ${K}", f"X-Key: {TOKEN}", f"X-Member: {TOKEN}"])
def test_credentials_stay_with_their_origin(desk, serve, monkeypatch, header):
    monkeypatch.setenv("K", TOKEN)
    pages = {"/": shops.framed(shops.cards(shops.books(1)))}
    one, other = serve(pages), serve(pages)
    run("learn", "a", one.url + "/", "--header", header, "--header", "Accept-Language: ko")
    run("learn", "a", one.url + "/?again")
    assert TOKEN in str(one.visits[-1].headers)
    assert "no longer sent" in run("learn", "a", other.url + "/")
    desk.query('doc("a")', refresh=True)
    assert not leaks("".join(str(visit.headers) for visit in other.visits))
    assert other.visits[-1].headers["Accept-Language"] == "ko"


def test_a_stored_secret_does_not_follow_an_edit_to_another_origin(desk, serve):
    one, other = serve({"/": shops.framed(shops.cards(shops.books(1)))}), serve()
    run("learn", "a", one.url + "/", "--header", f"X-Key: {TOKEN}")
    desk.write("xqmid.toml", desk.workspace.file.read_text().replace(one.url, other.url))
    assert "XQMID_A_X_KEY" in CliRunner().invoke(main, ["query", 'doc("a")']).output
    assert not other.visits


def test_the_server_needs_its_key_for_logged_in_sources_and_for_changes(desk, serve, served):
    from tests.workspaces import listing

    desk.source("mine", serve({"/": listing("private")}).url + "/", headers={"Cookie": "id=1234567890"})
    desk.saved("open", "public")
    desk.workspace.put_view("both", sources=["mine", "open"])
    client = served()
    paths = ["/sources/mine.xml", "/sources/both.xml", "/rest/mine/mine.xml", "/exist/rest/db/mine/mine.xml"]
    queries = ['doc("mine")', 'doc("mi" || "ne")', "collection()", 'xqmid:search("private")']
    paths += [f"/query?query={query}" for query in queries]
    for path in paths:
        assert "private" in client.get(path, headers={"Authorization": f"Bearer {client.key}"}).text
        assert client.get(path).status_code == 403, path
    assert {client.get(f"/sources/mine.{kind}").status_code for kind in ("xq", "xsd", "csv")} == {403}
    assert client.post("/workbench/query", json={"query": queries[0]}).status_code == 403
    assert client.post("/workbench/drafts", json={"address": "open.html"}).status_code == 403
    assert client.get("/sources/mine.xml?key=wrong").status_code >= 400
    assert "public" in client.get("/sources/open.xml").text
    assert "private" in client.get(f"/sources/mine.xml?key={client.key}").text
    assert "private" in client.get("/sources/mine.xml").text
