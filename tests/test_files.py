"""Crashes, full disks and damage leave the old files or the new, and never pass in silence."""

import os
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests import shops
from tests.workspaces import TITLE, list_rule
from xqmid import Rule
from xqmid.cli import main
from xqmid.rule.store import is_users, save


class Killed(BaseException):
    pass


def run(*arguments):
    return CliRunner().invoke(main, [str(each) for each in arguments], catch_exceptions=False)


@pytest.mark.parametrize("failure", [Killed, OSError])
@pytest.mark.parametrize("step", range(6))
def test_a_rule_its_sidecar_and_its_schema_change_as_one(tmp_path, monkeypatch, step, failure):
    path, old, new = tmp_path / "rules/a.xq", list_rule("a"), list_rule("a", (TITLE,))
    save(old, path)
    steps, replace = count(), Path.replace

    def failing(source, target):
        if next(steps) == step:
            raise failure
        return replace(source, target)

    with monkeypatch.context() as patch, pytest.raises(failure):
        patch.setattr(Path, "replace", failing)
        save(new, path)
    found, wanted = Rule.load(path), old if step < 3 else new
    assert (found.xquery, found.xsd, is_users(found)) == (wanted.xquery, wanted.xsd, False)
    assert not save(old, path).proposed


@pytest.mark.parametrize("command", [["extract", "a.html"], ["query", 'doc("a")']])
def test_a_full_disk_fails_unbuffered_output(desk, command):
    pytest.importorskip("resource")
    desk.source("a", desk.write("a.html", shops.framed(shops.cards(shops.books(1, 400)))))
    run("learn", "a")
    limit = "import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (60000, 60000)); from xqmid.cli import main; main()"
    with Path("out").open("wb") as out:
        done = subprocess.run(
            [sys.executable, "-uBc", limit, *command], stdout=out, stderr=subprocess.PIPE, check=False
        )
    assert (done.returncode, b"Traceback" in done.stderr, b"too large" in done.stderr) == (1, False, True)


def test_a_partial_run_does_not_replace_a_good_file(desk):
    pages = [desk.write(f"{n}.html", shops.framed(shops.cards(shops.books(n)))) for n in (1, 2)]
    run("extract", *pages, "-o", "out.csv")
    good = Path("out.csv").read_text("utf-8")
    pages[1].write_text("")
    assert run("extract", *pages, "-o", "out.csv").exit_code == 1
    assert Path("out.csv").read_text("utf-8") == good
    assert len(Path("out.csv.partial").read_text("utf-8").splitlines()) == 11


def test_learning_again_keeps_the_previous_rule_and_pages(desk):
    run("learn", "a", desk.write("cards.html", shops.framed(shops.cards(shops.books(1)))))
    before = Path("rules/a.xq").read_text("utf-8")
    said = run("learn", "a", desk.write("table.html", shops.framed(shops.table(shops.books(1))))).stderr
    run("learn", "a")
    assert "rules/a.previous.xq" in said
    assert Rule.load("rules/a.previous.xq").xquery == before
    assert "cards.html" in Path("rules/a.previous.toml").read_text("utf-8")


def test_a_damaged_search_index_is_made_again_and_is_private(desk, tmp_path):
    desk.saved("a", "Salt Roads", "Pepper")
    assert "Salt" in desk.database.search("salt")
    (index,) = (tmp_path / "cache").rglob("*.sqlite")
    assert os.name != "posix" or not index.stat().st_mode & 0o077
    index.write_bytes(index.read_bytes().replace(b"salt", b"sold"))
    assert "Roads" in desk.database.search("salt roads")


def test_extract_says_that_a_url_has_further_pages(desk, serve):
    more = '<a rel="next" href="/2">Next</a>'
    site = serve({f"/{n}": shops.framed(shops.cards(shops.books(n)) + more * (n == 1)) for n in (1, 2)})
    assert "further pages" in run("extract", site.url + "/1").stderr
    assert not run("extract", site.url + "/1", site.url + "/2").stderr
    assert not run("extract", desk.write("1.html", site.pages["/1"])).stderr
