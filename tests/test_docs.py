"""The manual: its examples run, its links resolve, and what it repeats of the code is current."""

import doctest
import os
import pkgutil
import re
import shlex
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import click
import pytest

import xqmid
from docs import commands
from xqmid.cli import main

ROOT = Path(__file__).parent.parent
DOCS = ROOT / "docs"
PAGES = sorted([*DOCS.glob("*.md"), *ROOT.glob("*.md")])
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)
UNITS = {"": 1, "s": 1, "KiB": 2**10, "MiB": 2**20, "GiB": 2**30}
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def read(page):
    return page.read_text(encoding="utf-8")


def blocks(page, *languages):
    return [text for language, text in FENCE.findall(read(page)) if language in languages]


def session(page):
    """Each `$ command` of a page, with its indented further lines if a quote is open, and its output."""
    for block in blocks(page, "console"):
        for step in re.split(r"^\$ ", block, flags=re.M)[1:]:
            yield re.fullmatch(r"((?:'[^']*'|[^'\n])*)\n(.*)", step, re.S).groups()


@pytest.fixture
def folder(samples, tmp_path, monkeypatch):
    """An empty folder with a copy of the samples, as the current one."""
    shutil.copytree(samples, tmp_path / "work/samples")
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("XQMID_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)


def follow(page):
    steps = list(session(page))
    assert steps
    for command, shown in steps:
        done = subprocess.run(
            command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
        )
        assert done.returncode == 0, f"$ {command}\n{done.stdout}"
        expected = ".*".join(map(re.escape, re.split(r"\.\.\.\n?", shown)))
        assert re.fullmatch(expected, done.stdout, re.S), f"$ {command}\n{done.stdout}"


@pytest.mark.parametrize("page", [ROOT / "README.md", DOCS / "tutorial.md"], ids=lambda page: page.name)
def test_a_walk_through_gives_what_it_shows(folder, page):
    follow(page)


def test_the_guide_to_schemas_gives_what_it_shows(folder, need):
    need(shutil.which("xmllint"), "xmllint")
    follow(DOCS / "schemas.md")


@pytest.mark.parametrize("name", ["library.md", "merging.md"])
def test_python_examples_give_what_they_show(folder, name):
    failed, attempted = doctest.testfile(str(DOCS / name), module_relative=False, encoding="utf-8")
    assert attempted and not failed


def test_the_reference_of_commands_is_current():
    assert read(commands.PAGE) == commands.text(), "run `python -m docs.commands`"


def test_each_command_has_an_example():
    assert [
        each.command_path for each in commands.contexts() if each.command_path not in each.command.help
    ] == []


def test_the_reference_of_the_library_has_each_public_name():
    text = read(DOCS / "library.md")
    assert [name for name in xqmid.__all__ if not re.search(rf"`(xqmid\.)?{name}\b", text)] == []


@each_page
def test_commands_have_the_options_that_a_page_gives_them(page):
    for block in blocks(page, "sh", "console", "text", ""):
        for line in re.findall(r"^(?:\$ | *)xqmid ([a-z](?:'[^']*'|[^'\n])*)", block, re.M):
            words = shlex.split(line, comments=True)
            command = main
            while isinstance(command, click.Group) and words:
                command = command.get_command(None, words.pop(0))
            assert command, line
            known = {name for each in command.params for name in (*each.opts, *each.secondary_opts)}
            assert {word for word in words if word.startswith("--")} <= known, line


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", read(page)), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def links(page):
    prose = re.sub(r"`[^`\n]*`", "", FENCE.sub("", read(page)))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        yield (page.parent / path).resolve() if path else page, anchor


@each_page
def test_links_resolve(page):
    broken = [
        f"{target.name}#{anchor}"
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_another_page_links_to_each():
    linked = {target for page in PAGES for target, _ in links(page) if target != page}
    assert [page.name for page in DOCS.glob("*.md") if page.resolve() not in linked] == []


def test_the_limits_are_those_of_the_code():
    rows = re.findall(r"\| ([\d,]+) ?(\w*) \|[^|]*\| `([\w.]+)` \|$", read(DOCS / "limits.md"), re.M)
    assert len(rows) == len(re.findall(r"` \|$", read(DOCS / "limits.md"), re.M)) > 0
    stated = {name: int(number.replace(",", "")) * UNITS[unit] for number, unit, name in rows}
    for name, value in stated.items():
        try:
            assert (name, pkgutil.resolve_name(f"xqmid.{name}")) == (name, value)
        except AttributeError:
            # A module that needs an extra cannot be imported without it, so its limit is read from its text.
            module, _, constant = name.rpartition(".")
            assert f"\n{constant} = {value}\n" in read(Path(find_spec(f"xqmid.{module}").origin))
