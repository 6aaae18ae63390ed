import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import feedparser
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import xqmid
from tests.loopback import Answer
from tests.shops import CARD
from tests.workspaces import PRICE, TITLE, list_rule, listing
from xqmid.cli import main
from xqmid.database.changes import recording
from xqmid.errors import WorkspaceError, XqmidError
from xqmid.pattern import Field
from xqmid.rule.store import save

A, B, C, D = ((name, price, f"/b/{name}") for name, price in zip("ABCD", (30, 10, 40, 20), strict=True))


def run(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def told(changes):
    return [(each["change"], each["title"], *filter(None, [each.get("old")])) for each in changes.records]


@pytest.fixture
def shown(desk, serve):
    """shown(*records) puts them on the site of the source shop, and gives the changes."""
    site = serve({})
    desk.source("shop", f"{site.url}/", delay=0)

    def show(*records, since=None, **more):
        site.pages["/"] = listing(*records, **more)
        return desk.database.changes("shop", since)

    show.site = site
    return show


@pytest.fixture
def compared(desk):
    """compared(old, new) gives the changes between two lists of records in XML."""

    def compare(old, new, **keys):
        desk.workspace.history_path("list").unlink(missing_ok=True)
        for records in (old, new):
            desk.xml("list", f"<list>{''.join(f'<item>{each}</item>' for each in records)}</list>")
            desk.workspace.put_source("list", **keys)
            changes = desk.database.changes("list")
        return changes

    return compare


def test_the_command_lists_what_was_added_changed_and_removed(desk):
    desk.saved("shop", A, B, C, url="https://shop.example/")
    first = run("changes", "shop", "--format", "json", "--exit-code")
    assert (first.exit_code, first.stdout) == (0, "[]\n")
    assert "took the baseline; records are told apart by title_href" in first.stderr
    desk.write("shop.html", listing(D, C, ("A", 25, "/b/A")))
    assert run("changes", "shop", "--since", "1h").stdout.splitlines() == [
        "added   D  https://shop.example/b/D",
        "changed A  price: 30 → 25",
        "removed B  https://shop.example/b/B",
    ]
    second = run("changes", "shop", "--format", "json", "--exit-code")
    added, changed, removed = json.loads(second.stdout)
    assert (second.exit_code, added["change"], removed["change"], removed["price"]) == (
        4,
        "added",
        "removed",
        10,
    )
    assert datetime.now(UTC) - datetime.fromisoformat(changed.pop("when")) < timedelta(minutes=5)
    assert changed == {
        "title": "A",
        "title_href": "https://shop.example/b/A",
        "price": 25,
        "old": {"price": 30},
        "change": "changed",
    }
    third = run("changes", "shop", "--exit-code")
    assert (third.exit_code, third.output) == (0, "")
    assert len(run("changes", "shop", "--since", "7d").stdout.splitlines()) == 3
    assert "such as 30m" in run("changes", "shop", "--since", "lately").stderr
    assert "did you mean shop" in run("changes", "shpo").stderr


@settings(max_examples=15)
@given(
    st.lists(
        st.lists(st.tuples(st.sampled_from("abcdef"), st.sampled_from("xy")), unique_by=lambda each: each[0]),
        min_size=2,
        max_size=2,
    )
)
def test_the_changes_are_the_difference_whatever_the_order(compared, reads):
    changes = compared(
        *([f"<title>{key}</title><state>{state}</state>" for key, state in each] for each in reads)
    )
    old, new = map(dict, reads)
    assert sorted(each[:2] for each in told(changes)) == sorted(
        ("removed" if key not in new else "changed" if key in old else "added", key)
        for key in old | new
        if old.get(key) != new.get(key)
    )


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            "<link>https://a.example/{}?utm_source=x&amp;p=1</link>",
            "<link>https://a.example/{}?p=1&amp;fbclid=9</link>",
        ),
        ("<link>https://a.example/{}?visit=1</link>", "<link>https://a.example/{}?visit=2</link>"),
        ("<by>Posted 59 minutes ago by Ann</by>", "<by>Posted an hour ago by Ann</by>"),
        ("<day>2시간 전</day>", "<day>어제</day>"),
        ("<day>vor 6 Tagen</day>", "<day>4. März</day>"),
        ('<price text="$5">5</price>', '<price text="5.00 $">5.00</price>'),
        ("<tag>a</tag><tag>b</tag>", "<tag>b</tag><tag>a</tag>"),
        (
            '<by text="Ann, 1.2k"><n text="1.2k">1200</n></by>',
            '<by text="Ann, 1,200"><n text="1,200">1200</n></by>',
        ),
    ],
)
def test_what_is_no_change(compared, old, new):
    assert not compared(
        *([f"<title>{each}</title>{field.format(each)}" for each in "abc"] for field in (old, new))
    ).records


@pytest.mark.parametrize(
    ("old", "new", "former"),
    [
        ("", "<badge>Sale</badge>", {"badge": None}),
        ("<by>2 hours ago by Ann</by>", "<by>3 hours ago by Bo</by>", {"by": "2 hours ago by Ann"}),
        ("<ships>today</ships>", "<ships>never</ships>", {"ships": "today"}),
        ('<p currency="USD">5</p>', '<p currency="EUR">5</p>', {"p": Decimal(5), "p_currency": "USD"}),
        ('<a source="x">1</a>', '<a source="y">2</a>', {"a": "1", "a_source": "x"}),
        (
            '<by text="Ann said"><n>Ann</n></by>',
            '<by text="Ann asked"><n>Ann</n></by>',
            {"by": {"text": "Ann said", "n": "Ann"}},
        ),
        (
            '<at text="4 May" approximate="true">2020-05-04T00:00:00</at>',
            '<at text="5 May" approximate="true">2020-05-05T00:00:00</at>',
            {"at": datetime(2020, 5, 4), "at_text": "4 May", "at_approximate": True},
        ),
    ],
)
def test_what_is_a_change(compared, old, new, former):
    assert told(compared([f"<title>a</title>{old}"], [f"<title>a</title>{new}"])) == [
        ("changed", "a", former)
    ]


@pytest.mark.parametrize(
    ("field", "numbers", "count"), [("n", (1, 2, 3), 0), ("rank", (4, 4, 9), 0), ("stock", (2, 3, 4), 2)]
)
def test_a_rank_that_moves_with_the_order_is_no_change(compared, field, numbers, count):
    reads = (
        [f"<{field}>{n}</{field}><title>{t}</title>" for n, t in zip(numbers, each, strict=True)]
        for each in ("abc", "cba")
    )
    assert len(compared(*reads)) == count


def test_identity_is_the_key_or_else_a_link_an_id_or_a_title(compared):
    old, new = (
        ["<link>https://a.example/1</link><id>7</id><title>a</title>"],
        ["<link>https://a.example/1</link><id>8</id><title>b</title>"],
    )
    changes = compared(old, new)
    assert (changes.key, changes.lines) == (("link",), ["changed b  id: 7 → 8; title: a → b"])
    assert told(compared(old, new, key=["id"])) == [("added", "b"), ("removed", "a")]
    with pytest.raises(WorkspaceError, match="did you mean title"):
        compared(old, new, key=["titel"])
    assert compared([], ["<id>7</id><title>a</title>"], key=[]).key == ("id",)


def test_records_that_share_a_key_are_paired_by_what_they_say(compared):
    reads = ([f"<title>a</title><n>{each}</n>" for each in read] for read in ("xyz", "zwx"))
    assert told(compared(*reads, key=["title"])) == [("changed", "a", {"n": "y"})]


def test_a_field_called_change_or_old_is_kept(compared):
    (record,) = compared(
        *([f"<title>a</title><change>{each}</change><old>x</old>"] for each in ("up", "down"))
    ).records
    assert (record["change"], record["@change"], record["old"], record["old_"]) == (
        "down",
        "changed",
        "x",
        {"change": "up"},
    )


def test_a_relative_date_changes_only_when_it_lies_after_the_last_read(desk, serve, monkeypatch):
    site = serve({})

    def page(*ages):
        rows = (
            f'<li><a href="/t/{n}">Topic number {n}</a> <time class="date">{age} ago</time></li>'
            for n, age in enumerate(ages)
        )
        site.pages["/"] = f'<html lang="en"><ul id="topics">{"".join(rows)}</ul>'

    page("2 hours", "5 hours", "50 minutes", "3 days", "4 days")
    desk.source("forum", site.url + "/", rule=xqmid.learn([site.url + "/"], name="forum"), delay=0)
    assert 'approximate="true"' in desk.query('doc("forum")')
    with monkeypatch.context() as earlier:
        earlier.setattr(recording, "format_time", lambda now=recording.format_time: now(3600))
        desk.database.changes("forum")
    page("3 hours", "6 hours", "1 hour", "3 days", "2 minutes")
    assert [each.title for each in desk.database.changes("forum").entries] == ["Topic number 4"]


def test_a_new_rule_is_no_change_and_hides_none(shown, desk):
    shown(A, B, C)
    save(list_rule("shop", (TITLE, PRICE, Field("h:a", "note"))), desk.workspace.rule_path("shop"))
    changes = shown(A, B, ("C", 5, "/b/C"))
    assert told(changes) == [("changed", "C", {"price": 40})]
    assert "reads note otherwise" in changes.notes[0]
    save(list_rule("shop", (Field("h:a", "heading"),)), desk.workspace.rule_path("shop"))
    assert shown(A, B).is_baseline
    assert not shown(A, B).records


def test_an_automatic_repair_is_no_change(desk):
    def page(card):
        books = (
            card.format(
                id=n,
                title=f"The {word} book",
                author=f"Ann {word.title()}",
                price=f"{n * 7 % 30}.50",
                day=datetime(2020, 3, n),
            )
            for n, word in enumerate("river garden winter stone letter harbour shadow orchard".split(), 13)
        )
        return desk.write(
            "shop.html", f'<html lang="en"><h1>Books</h1><ul class="books">{"".join(books)}</ul>'
        )

    path = page(CARD)
    desk.source("shop", path, rule=xqmid.learn([path], name="shop"), auto_repair=True)
    desk.database.changes("shop")
    page(CARD.replace('class="', 'class="x-').replace("span", "em"))
    changes = desk.database.changes("shop")
    assert "repaired automatically" in changes.notes[0]
    assert not changes.records


def test_a_failed_or_partial_read_records_nothing(shown, desk):
    shown(A, B, C)
    before = desk.workspace.history_path("shop").read_bytes()
    shown.site.pages["/2"] = Answer(status=403)
    with pytest.raises(XqmidError, match="403"):
        shown(D, next="/2")
    assert desk.workspace.history_path("shop").read_bytes() == before


def test_a_record_past_max_pages_is_neither_removed_nor_added_again(shown, desk):
    desk.workspace.put_source("shop", max_pages=1)
    shown(A, B, next="/2")
    changes = shown(C, A, next="/2")
    assert (told(changes), "max-pages" in changes.notes[0]) == ([("added", "C")], True)
    assert told(shown(A, B, next="/2")) == []
    assert told(shown(A, B)) == [("removed", "C")]


def test_views_and_parameters_have_histories_of_their_own(desk, serve):
    site = serve({"/?q=a": listing(A), "/?q=b": listing(B)})
    desk.source("shop", f"{site.url}/?q={{q}}", delay=0)
    desk.workspace.put_view("books", sources=["shop"], key=["title"])
    assert all(desk.database.changes(each).is_baseline for each in ("shop?q=a", "shop?q=b", "books?q=a"))
    site.pages["/?q=a"] = listing(("A", 1, "/moved"))
    assert desk.database.changes("books?q=a").entries[0].change == "changed"
    assert not desk.database.changes("shop?q=b").records
    assert (
        desk.query(
            'doc("xqmid:history/books?q=a")//price/data(), doc("xqmid:history/shop?q=" || "b")//price/data()'
        )
        == "30\n1\n10"
    )


def test_history_is_a_typed_document(shown, desk):
    assert desk.query('count(doc("xqmid:history/shop")/*/*)') == "0"
    for records in ([A, B], [("A", 9, "/b/A")], [("A", 100, "/b/A"), B]):
        shown(*records)
    states = desk.query('doc("xqmid:history/shop")').records
    assert [(each["record"], each["change"], each["price"]) for each in states] == [
        (1, "baseline", 30), (2, "baseline", 10), (1, "changed", 9), (2, "removed", 10), (1, "changed", 100), (2, "added", 10),
    ]  # fmt: skip
    assert states[0]["when"] == states[-1]["first-seen"] <= states[-1]["last-seen"]
    recent = '/*/*[title = "A"][@when > current-dateTime() - xs:dayTimeDuration("P1D")]'
    assert desk.query(f'max(doc("xqmid:history/shop"){recent}/price)') == "100"


def test_history_grows_with_changes_and_can_be_pruned(shown, desk):
    count = 'count(doc("xqmid:history/shop")/*/*)'
    for records in ([A, B, C], [C, B, A], [B, A, C]):
        shown(*records)
    assert desk.query(count) == "3"
    shown(("A", 1, "/b/A"), B)
    assert "forgot 0 " in run("changes", "shop", "--prune", "1d").stderr
    assert "forgot 3 " in run("changes", "shop", "--prune", "0s").stderr
    assert (desk.query(count), told(shown(("A", 1, "/b/A"), B, D))) == ("2", [("added", "D")])


def test_the_feed_has_stable_ids_and_keeps_text_text(shown, served, desk):
    client = served()

    def read(name):
        reply = client.get(f"/sources/{name}.atom")
        feed = feedparser.parse(reply.content, response_headers=dict(reply.headers))
        assert (feed.bozo, feed.version) == (False, "atom10")
        return feed.entries

    assert read("shop") == []
    shown(A, B)
    shown(("A", 5, "/b/A"), B)
    (first,) = read("shop")
    assert (first.title, first.link, first.summary) == (
        "Changed: A",
        f"{shown.site.url}/b/A",
        "price: 30 → 5",
    )
    shown(("A", 5, "/b/A"), B, ("&lt;b>책", 1, "javascript:x"))
    run("sources", "rename", "shop", "store")
    newest, again = read("store")
    assert (newest.title, newest.title_detail.type) == ("Added: <b>책", "text/plain")
    assert again.id == first.id != newest.id
    assert not desk.database.changes("store").records


def test_history_is_private_where_its_source_is(shown, served, desk):
    desk.workspace.put_source("shop", headers={"Authorization": "Bearer abc123def456"})
    shown(A)
    assert os.name != "posix" or desk.workspace.history_path("shop").stat().st_mode & 0o077 == 0
    client = served()
    assert client.get("/sources/shop.atom").status_code == 403
    assert client.get("/query", params={"query": 'doc("xqmid:history/shop")'}).status_code == 403
    desk.workspace.remove("shop")
    desk.saved("shop", B)
    assert desk.query('doc("xqmid:history/shop")') == "<shop/>"
    assert (desk.folder / "history/shop.previous.sqlite").exists()


def test_saved_pages_have_the_same_links_for_the_server_and_the_command(desk, served, tmp_path):
    (outside := tmp_path / "elsewhere.html").write_text(listing(("C", 1, "c.html")))
    desk.source("shop", desk.write("shop.html", listing(("A", 1, "a.html"))), outside)
    desk.database.changes("shop")
    client = served()
    assert not desk.database.changes("shop").records
    assert str(tmp_path) not in client.get("/query", params={"query": 'doc("xqmid:history/shop")'}).text


def test_a_damaged_or_later_history_is_left_alone(shown, desk):
    shown(A)
    with closing(sqlite3.connect(path := desk.workspace.history_path("shop"))) as history:
        history.execute("PRAGMA user_version = 2")
    with pytest.raises(WorkspaceError, match="later xqmid"):
        shown(B)
    path.write_text("no database" * 20)
    with pytest.raises(WorkspaceError, match=r"history/shop\.sqlite.*backup"):
        shown(B)
    assert path.read_text() == "no database" * 20


#: Stops for good at the end of a step. The records are too many for SQLite to keep them in memory.
HANGING = """
import sys, time, xqmid
from xqmid.database.changes.recording import Recording
def hang(*_):
    print("ready", flush=True)
    time.sleep(100)
if sys.argv[1] == "writing":
    Recording.record = lambda self, xml, record=Recording.record: hang(record(self, xml))
xqmid.Database(".").changes("list", deliver=hang)
"""


@pytest.mark.parametrize("step", ["writing", "telling"])
def test_kill_9_loses_no_change(compared, desk, step):
    compared([], [])
    desk.xml(
        "list",
        f"<list>{''.join(f'<i><id>{n}</id><text>{str(n) * 1000}</text></i>' for n in range(1000))}</list>",
    )
    with subprocess.Popen([sys.executable, "-c", HANGING, step], stdout=subprocess.PIPE) as child:
        assert child.stdout.readline().strip() == b"ready"
        child.kill()
    assert (desk.folder / "history/list.sqlite-journal").exists() == (step == "writing")
    desk.workspace.move_history("list", "other")
    desk.workspace.move_history("other", "list")
    assert [len(desk.database.changes("list")) for _ in range(2)] == [1000, 0]


def test_two_processes_tell_each_change_once(compared, desk):
    compared([], [])
    desk.xml("list", "<list><i><title>a</title></i></list>")
    command = [sys.executable, "-m", "xqmid", "changes", "list"]
    children = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    assert sorted(each.communicate()[0] for each in children) == ["", "added   a\n"]
    assert [each.returncode for each in children] == [0, 0]
