"""Small workspaces for tests: the `desk` fixture, and list pages with their rule."""

import textwrap

import pytest

from xqmid import Database, Rule
from xqmid.database import session
from xqmid.engine.runner import QueryWorker
from xqmid.engine.workers import Pool, Worker
from xqmid.pattern import Field, Pattern, ValueType
from xqmid.rule.store import save

TITLE = Field("h:a", "title", linked=True)
PRICE = Field("h:b", "price", type=ValueType("integer"))


def listing(*records, next=None, more=""):
    """A list page. A record is a title, or (title, price), or (title, price, link)."""
    rows = []
    for record in records:
        title, price, link = (*((record,) if isinstance(record, str) else record), None, None)[:3]
        href = f' href="{link}"' if link else ""
        rows.append(f"<li><a{href}>{title}</a> {'' if price is None else f'<b>{price}</b>'}</li>")
    pager = f'<a rel="next" href="{next}">Next</a>' if next else ""
    return f'<!doctype html><meta charset="utf-8"><ul id="hits">{"".join(rows)}</ul>{pager}{more}'


def list_rule(name, fields=(TITLE, PRICE), **more):
    """The rule for pages that `listing` makes."""
    region = '//h:ul[@id = "hits"]'
    return Rule.from_pattern(
        Pattern(f"{region}/h:li", fields, region, '(//h:a[@rel = "next"]/@href)[1]', name=name, **more)
    )


class Desk:
    """A workspace, and a database on it."""

    def __init__(self, folder):
        self.folder = folder
        self.write("xqmid.toml", "version = 1\n")
        self.database = Database(folder)
        self.workspace = self.database.workspace
        self.query = self.database.query

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def configure(self, text):
        """Adds to xqmid.toml."""
        self.write("xqmid.toml", self.workspace.file.read_text("utf-8") + textwrap.dedent(text) + "\n")

    def source(self, name, *pages, rule=None, **keys):
        """A source of list pages."""
        save(rule or list_rule(name), self.workspace.rule_path(name))
        self.workspace.put_source(name, pages=pages, **keys)

    def saved(self, name, *records, **keys):
        """A source of one saved list page."""
        self.source(name, self.write(f"{name}.html", listing(*records)), **keys)

    def xml(self, name, content):
        """A source of one XML file."""
        self.workspace.put_source(name, pages=[self.write(f"{name}.xml", content)])

    def titles(self, uri, **terms):
        answer = self.query(f'doc("{uri}")/*/*/title/string()', itemized=True, **terms)
        return [item.text for item in answer.items]


class _Shared(Pool):
    def close(self):
        """Outlasts each test's database, since starting workers is most of what a test costs."""


@pytest.fixture(scope="session")
def shared_workers():
    pools = {
        True: _Shared(QueryWorker, 4),
        False: _Shared(lambda: Worker("xqmid.database.sources.page_worker"), 2),
    }
    yield pools
    for pool in pools.values():
        Pool.close(pool)


@pytest.fixture
def desk(tmp_path, monkeypatch, shared_workers):
    """An empty workspace as the current folder, with a cache of its own."""
    monkeypatch.setenv("XQMID_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(session, "Pool", lambda start, *_: shared_workers[start is QueryWorker])
    made = Desk(tmp_path / "desk")
    monkeypatch.chdir(made.folder)
    with made.database:
        yield made
