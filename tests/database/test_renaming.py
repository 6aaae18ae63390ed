"""Renaming a source or a view."""

import pytest
from click.testing import CliRunner

from tests.workspaces import listing
from xqmid import Rule
from xqmid.authoring.renaming import rename_source
from xqmid.cli import main
from xqmid.errors import XqmidError


def files_of(desk):
    return {str(path.relative_to(desk.folder)): path.read_bytes() for path in desk.folder.rglob("[!.]*.*")}


def test_a_source_keeps_its_records_its_views_and_its_place_in_the_file(desk):
    desk.saved("shop", ("Otters", 7))
    desk.saved("shop-2", ("Voles", 9))
    desk.workspace.put_view("all", sources=["shop", "shop-2"])
    desk.workspace.add_mappings("all", {"shop": {"title": "title", "price": "cost"}})
    file = desk.workspace.file
    file.write_text(file.read_text().replace("[sources.shop]\n", "[sources.shop]\n# Mine\n"))
    desk.write("queries/cheap.xq", 'doc("shop")/*/*')
    desk.write("queries/other.xq", 'doc("shop-2")/*/*')
    done = CliRunner().invoke(main, ["sources", "rename", "shop", "가게"])
    assert done.stderr.splitlines()[1:] == ["queries/cheap.xq still names shop."]
    assert desk.query('doc("가게")/가게/item/title/string()') == "Otters"
    assert desk.query('doc("all")/*/*[cost = 7]/string(@source)') == "가게"
    assert '[sources."가게"]\n# Mine\n' in file.read_text("utf-8").partition("[sources.shop-2]")[0]
    assert not list(desk.folder.glob("*/shop.*"))
    assert not Rule.load(desk.workspace.rule_path("가게")).edited
    rename_source(desk.workspace, "all", "books")
    assert desk.titles("books") == ["Otters", "Voles"]


def test_a_source_that_is_written_inline_is_renamed(desk):
    desk.write("a.xml", "<a><b><title>Otters</title></b></a>")
    desk.configure('[sources]\nfeed = { pages = ["a.xml"], form = {} }')
    rename_source(desk.workspace, "feed", "news")
    assert (list(desk.workspace.settings.sources), desk.titles("news")) == (["news"], ["Otters"])


def test_secrets_and_edits_follow(desk, serve):
    site = serve({"/?api_key=sesame": listing("Otters")})
    desk.source("shop", site.url + "/?api_key=sesame")
    rule = desk.workspace.rule_path("shop")
    rule.write_text(mine := rule.read_text("utf-8") + "(: Mine :)", "utf-8")
    assert "has your edits" in rename_source(desk.workspace, "shop", "store")[0]
    assert desk.workspace.rule_path("store").read_text("utf-8") == mine
    assert desk.titles("store") == ["Otters"]
    assert "sesame" not in desk.workspace.file.read_text()


def test_the_name_of_a_removed_source_can_be_taken(desk):
    desk.saved("shop", "Otters")
    desk.saved("store", "Voles")
    desk.write("rules/store.detail.xq", "()")
    desk.workspace.remove("store")
    rename_source(desk.workspace, "shop", "store")
    assert desk.titles("store") == ["Otters"]
    assert not desk.workspace.rule_path("store", detail=True).exists()


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("shop", "taken", "already"),
        ("shop", "TAKEN", "cannot share a name"),
        ("shop", "../up", "cannot be a name"),
        ("shpo", "store", "did you mean shop"),
        ("shop", "mine", "a rule that you edited"),
    ],
)
def test_a_refusal_changes_nothing(desk, old, new, words):
    desk.saved("shop", "Otters")
    desk.saved("taken", "Voles")
    desk.write("rules/mine.xq", "<mine/>")
    before = files_of(desk)
    with pytest.raises(XqmidError, match=words):
        rename_source(desk.workspace, old, new)
    assert files_of(desk) == before
