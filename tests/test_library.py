"""The library as a program uses it."""

import re
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import pytest
from lxml import etree

import xqmid
from tests.workspaces import PRICE, TITLE, list_rule
from xqmid import errors
from xqmid.rule.schema import read_roles


def test_every_error_is_in_one_module():
    root = Path(xqmid.__file__).parent.parent
    for file in root.glob("xqmid/**/*.py"):
        if re.search(r"(?m)^class \w+\(\w+Error\)", file.read_text("utf-8")):
            import_module(".".join(file.relative_to(root).with_suffix("").parts))
    kinds = [errors.XqmidError]
    for kind in kinds:
        kinds += kind.__subclasses__()
        assert kind.__name__.startswith("_") or getattr(errors, kind.__name__) is kind
    assert errors.SourceError in kinds


@pytest.mark.parametrize("form", [str, Path, Path.as_uri])
def test_a_path_or_url_stands_for_a_page(samples, form):
    first, second = (form(samples / f"shop/page{number}.html") for number in (1, 2))
    rule = xqmid.learn(first)
    assert rule == xqmid.learn([xqmid.load(first)])
    assert len(rule.extract(second)) == len(rule.run(second)) == 8
    assert xqmid.repair(rule, second) is rule
    assert xqmid.keywords(first) == xqmid.keywords(xqmid.load(first))
    assert len(xqmid.tables(form(samples / "tables/index.html"))) == 5
    film = form(samples / "films/marquee/film/moss.html")
    assert xqmid.Domain.train("shorts", [(film, {"title": ["Moss"]})]).learnt


def test_what_is_no_page_is_refused():
    with pytest.raises(errors.UsageError, match="not from int"):
        xqmid.learn(7)


def test_a_saved_rule_loads_whole_and_an_edit_is_never_overwritten(samples, tmp_path):
    rule, path = xqmid.learn(samples / "news/index.html"), tmp_path / "records.xq"
    assert rule.save(str(path)) == path
    assert xqmid.Rule.load(path) == rule
    path.write_text(rule.xquery + "(: mine :)", "utf-8")
    assert rule.save(path).name == "records.proposed.xq"
    assert path.read_text("utf-8").endswith("(: mine :)")


def test_a_rule_has_no_further_public_members():
    methods = {name for name in dir(xqmid.Rule) if not name.startswith("_")} - {
        *xqmid.Rule.__dataclass_fields__
    }
    assert methods == {"doubts", "extract", "from_pattern", "load", "run", "save", "validate"}


def test_doubts_are_those_of_the_pattern():
    assert list_rule("a").doubts == ()
    assert list_rule("a", doubts=("Look.", "Look.")).doubts == ("Look.",)


def test_kind_table_learns_the_main_table(samples):
    assert xqmid.learn(samples / "tables/index.html", kind="table").pattern.kind == "table"
    with pytest.raises(errors.LearnError, match="no table of data"):
        xqmid.learn(b"<p>Only words.", kind="table")


def test_a_role_is_in_the_sidecar_the_schema_and_the_catalogue(desk):
    whole = replace(TITLE, parts=(replace(PRICE, name="조회", role="views"),))
    desk.saved("a", "One", rule=list_rule("a", (whole, replace(PRICE, role="price"))))
    rule = xqmid.Rule.load("rules/a.xq")
    roles = {"title/조회": "views", "price": "price"}
    assert (
        read_roles(rule.xsd) == {path: each.role for path, each in rule.pattern.walk() if each.role} == roles
    )
    catalogue = etree.fromstring(desk.database.document("xqmid:catalogue").xml)
    assert catalogue.xpath("//field/@role") == ["views", "price"]


@pytest.mark.parametrize(
    "names",
    [
        "database.bulk Settings Sharing extract_all",
        "database.errors FetchLimitError SourceError UnknownSourceError",
        "engine.errors EvaluationError MemoryLimitError QuerySyntaxError QueueLimitError TimeLimitError WorkerError",
        "engine.variables Typed",
        "fetch Fetcher Request cache_folder",
        "meaning.keywords domain_keywords site_keywords",
        "rule.formats write",
        "rule.store save",
        "server.access Access",
        "server.app make_app",
    ],
)
def test_the_imports_that_the_first_manual_shows_work(names):
    module, *wanted = names.split()
    assert all(callable(getattr(import_module(f"xqmid.{module}"), name)) for name in wanted)
