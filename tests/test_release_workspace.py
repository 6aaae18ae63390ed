"""A workspace as release 0.1.0 wrote it. `answers/` holds what that release gave for each document.

Nothing under release-0.1.0/ is ever regenerated: a change that fails here needs a migration.
"""

import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from lxml import etree

import xqmid
from xqmid.cli import main
from xqmid.rule.store import is_users

RELEASE = Path(__file__).with_name("release-0.1.0")
DOCUMENTS = sorted(path.stem for path in (RELEASE / "answers").iterdir())


@pytest.fixture
def old(desk, samples):
    shutil.copytree(RELEASE, desk.folder, dirs_exist_ok=True)
    shutil.copytree(samples, desk.folder / "samples")
    return desk


def run(*arguments):
    done = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.output


def content(xml):
    return [
        (each.tag, (each.text or "").strip(), dict(each.attrib))
        for each in etree.fromstring(xml.encode()).iter()
    ]


def answers_as_before(old, name):
    expected = (RELEASE / "answers" / f"{name}.xml").read_text("utf-8")
    given = old.query(f'doc("{name}")').replace(old.folder.resolve().as_uri(), "file:///workspace")
    assert content(given) == content(expected)


def test_it_answers_and_checks_as_it_did(old):
    for name in DOCUMENTS:
        answers_as_before(old, name)
    assert run("check").count(": ok") == 8


def test_only_the_edited_rule_is_taken_for_edited():
    rules = [xqmid.Rule.load(path) for path in (RELEASE / "rules").glob("*.xq")]
    assert len(rules) == 10
    assert [rule.name for rule in rules if is_users(rule)] == ["news"]


def test_an_edited_schema_is_noticed(old):
    old.write(
        "schemas/shop.xsd", (RELEASE / "schemas/shop.xsd").read_text("utf-8").replace("xs:date", "xs:string")
    )
    assert is_users(xqmid.Rule.load("rules/shop.xq"))


def test_it_repairs_under_the_same_names(old):
    before = old.query('doc("moved")/*/*/*/name()')
    page = old.folder / "pages/moved.html"
    page.write_bytes(page.read_bytes().replace(b"card-name", b"heading").replace(b"shelf", b"results"))
    run("repair", "moved")
    assert old.query('doc("moved")/*/*/*/name()') == before
    assert not list(Path("rules").glob("*.proposed.*"))
    assert len(Path("rules/moved.repairs.jsonl").read_text("utf-8").splitlines()) == 2


def test_its_trained_domain_still_names_fields(old):
    domain = xqmid.Domain.load("film", old.folder)
    assert domain.learnt
    record = (
        xqmid.learn("samples/films/reelbin/index.html", domain=domain)
        .extract("samples/films/reelbin/index.html")
        .records[0]
    )
    assert {"title", "director"} <= set(record)


def test_reprinted_rules_are_shorter_and_give_the_same(old):
    assert "news.xq is edited" in run("reprint")
    assert Path("rules/news.xq").read_bytes() == (RELEASE / "rules/news.xq").read_bytes()
    assert Path("rules/shop.previous.xq").read_bytes() == (RELEASE / "rules/shop.xq").read_bytes()
    for name in ("shop", "ferries", "marquee.detail"):
        rule, first = (xqmid.Rule.load(folder / f"rules/{name}.xq") for folder in (old.folder, RELEASE))
        assert not is_users(rule) and rule.pattern == first.pattern and len(rule.xquery) < len(first.xquery)
        assert json.loads(Path(f"rules/{name}.json").read_bytes())["version"] == 2
    assert "(: The Lighthouse Keeper's Ledger :)" in Path("rules/shop.xq").read_text("utf-8")
    for name in DOCUMENTS:
        answers_as_before(old, name)
    assert "reprinted" not in run("reprint")


@pytest.mark.parametrize("name", ["shop", "library", "hanbit", "news", "ferries", "reelbin", "marquee"])
def test_a_source_that_is_learnt_again_keeps_its_names(old, name):
    def list_names():
        return set(old.query(f'string-join(doc("{name}")/*/*/*/name(), " ")').split())

    before = list_names()
    run("learn", name)
    assert before <= list_names()


def test_names_are_kept_under_a_rename_and_given_anew_on_forgetting(old):
    run("learn", "shop", "--rename", "published=out")
    run("learn", "shop")
    assert old.query('(doc("shop")/*/*/out)[1]/string()').strip() == "2021-03-04"
    run("learn", "shop", "--forget")
    assert old.query('(doc("shop")/*/*/date)[1]/string()').strip() == "2021-03-04"
