"""xqmid check, xqmid repair and auto-repair, over a loopback site."""

import json

import pytest
from click.testing import CliRunner

from tests.shops import CARD, DETAIL, OBSTACLES, books, cards, framed
from xqmid import DriftError
from xqmid.cli import main
from xqmid.database.errors import SourceError

OLD, NEW = books(1, 6), books(2, 7)
TILE = CARD.replace('"book"', '"tile"').replace('"price"', '"cost"')
CHANGED = framed(cards(NEW, TILE, '<ol class="tiles">{}</ol>'))


def run(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def written(desk):
    return {path.name: path.read_bytes() for path in desk.folder.glob("[rs]*/*")}


@pytest.fixture
def site(desk, serve):
    site = serve({"/books": framed(cards(OLD))})
    assert run("learn", "shop", f"{site.url}/books").exit_code == 0
    return site


def test_check_tells_each_state_by_its_status(desk, site):
    assert (run("check").exit_code, run("check").stdout) == (0, "shop: ok, 6 records on 1 page\n")
    before = written(desk)
    site.pages["/books"] = CHANGED
    drifted = run("check", "shop", "--format", "json")
    [health] = json.loads(drifted.stdout)["sources"]
    assert (drifted.exit_code, health["state"]) == (3, "drift")
    assert "the main block was li.book and is now li.tile" in health["moves"]
    site.pages["/books"] = OBSTACLES["login page"]
    blocked = run("check")
    assert (blocked.exit_code, "shop: blocked" in blocked.stdout, "login page" in blocked.stdout) == (
        4,
        True,
        True,
    )
    del site.pages["/books"]
    assert (run("check").exit_code, run("check", "nothing").exit_code) == (4, 1)
    assert written(desk) == before


def test_repair_shows_its_work_and_keeps_the_previous_rule(desk, site):
    assert "needs no repair" in run("repair", "shop").stderr
    before = written(desk)
    site.pages["/books"] = CHANGED
    dry = run("repair", "shop", "--dry-run")
    assert f'"${OLD[0]["price"]}" -> "${NEW[0]["price"]}"' in dry.stdout
    assert written(desk) == before
    assert run("repair", "shop").exit_code == 0
    after = written(desk)
    assert (after["shop.previous.xq"], after["shop.xsd"]) == (before["shop.xq"], before["shop.xsd"])
    assert desk.titles("shop", refresh=True) == [each["title"] for each in NEW]


def test_a_login_page_leaves_rule_and_cache_as_they_were(desk, site):
    desk.workspace.put_source("shop", auto_repair=True)
    before = written(desk)
    site.pages["/books"] = OBSTACLES["login page"]
    refused = run("repair", "shop")
    assert (refused.exit_code, "login page" in refused.stderr) == (1, True)
    with pytest.raises(SourceError, match="login page"):
        desk.titles("shop", refresh=True)
    assert written(desk) == before
    assert desk.titles("shop", offline=True) == [each["title"] for each in OLD]


def test_edits_are_never_overwritten(desk, site):
    desk.workspace.put_source("shop", auto_repair=True)
    edited = desk.write("rules/shop.xq", written(desk)["shop.xq"] + b"(: mine :)\n").read_bytes()
    site.pages["/books"] = CHANGED
    with pytest.raises(SourceError, match="your edits"):
        desk.titles("shop", refresh=True)
    proposed = run("repair", "shop")
    assert (proposed.exit_code, "-(: mine :)" in proposed.stdout) == (3, True)
    assert written(desk)["shop.xq"] == edited
    assert "shop.proposed.xq" in written(desk)


def test_auto_repair_is_off_by_default_and_recorded_when_on(desk, site):
    site.pages["/books"] = CHANGED
    with pytest.raises(SourceError) as caught:
        desk.titles("shop", refresh=True)
    assert isinstance(caught.value.cause, DriftError)
    desk.workspace.put_source("shop", auto_repair=True)
    assert run("check").exit_code == 3
    answer = desk.query('count(doc("shop")/*/*/price)', refresh=True)
    assert (answer.strip(), "repaired automatically" in answer.notes[0]) == ("7", True)
    assert json.loads(written(desk)["shop.repairs.jsonl"])["automatic"]
    assert "last repaired automatically" in run("check").stdout


def test_auto_repair_does_not_give_up_a_field(desk, site):
    desk.workspace.put_source("shop", auto_repair=True)
    site.pages["/books"] = framed(cards(NEW, TILE.replace("{author}", "")))
    with pytest.raises(SourceError, match="would lose author"):
        desk.titles("shop", refresh=True)


def test_the_rule_of_followed_pages_repairs_too(desk, serve):
    def details(template):
        return {f"/b/{each['id']}": framed(template.format(**each), heading="") for each in OLD}

    site = serve({"/books": framed(cards(OLD)), **details(DETAIL)})
    assert run("learn", "shop", f"{site.url}/books", "--follow").exit_code == 0
    site.pages.update(
        details(
            DETAIL.replace("dl>", "div>").replace("dt>", "b>").replace("dd>", "i>").replace("product", "item")
        )
    )
    assert run("check").exit_code == 3
    assert "shop.detail.xq" in run("repair", "shop").stderr
    assert desk.query('sum(doc("shop")//pages)', refresh=True).strip() == str(
        sum(each["pages"] for each in OLD)
    )


def test_check_counts_nils_and_other_text_and_repair_makes_a_field(desk, site):
    extra = cards(NEW[2:], CARD.replace("</li>", '<p class="blurb">{blurb}</p></li>'))
    site.pages["/books"] = framed(extra.replace(f"${NEW[2]['price']}", "Sold out"))
    checked = run("check", "--json")
    [health] = json.loads(checked.stdout)["sources"]
    assert (checked.exit_code, health["nils"], health["other"]) == (0, 1, 5)
    assert "xqmid repair shop" in run("check").stdout
    assert "a new field" in run("repair", "shop").stdout
    assert json.loads(run("check", "--json").stdout)["sources"][0]["other"] == 0
    assert "needs no repair" in run("repair", "shop").stderr
