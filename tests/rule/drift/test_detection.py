"""What is drift, and what is only other content."""

import json
import pickle
from dataclasses import replace

import pytest

import xqmid
from tests.shops import (
    CARD,
    COLUMNS,
    DETAIL,
    OBSTACLES,
    PLAIN_CARD,
    books,
    cards,
    detail,
    entries,
    page,
    table,
)
from xqmid import DriftError, Rule
from xqmid.engine import planner
from xqmid.errors import RuleError
from xqmid.rule import rule as rule_module
from xqmid.rule.rule import read_profile
from xqmid.rule.store import save

OLD, NEW = books(1), books(2)
SWAPPED = CARD.replace("{author}", "{}").replace("{title}", "{author}").replace("{}", "{title}")
RENAMED = CARD.replace('"book"', '"tile"')


@pytest.fixture(scope="module")
def rule():
    return xqmid.learn(page(cards(OLD)), "shop")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (cards(NEW, holder='<ol id="found">{}</ol>'), "region is not on the page"),
        (cards(NEW, RENAMED), "entries that the rule cannot read"),
        (cards(NEW[:1], RENAMED), "entries that the rule cannot read"),
        (cards([]) + cards(NEW, RENAMED, "<div><ol>{}</ol></div>"), "a list stands elsewhere"),
        (
            '<p class="d-gone">No results.</p>' + cards(NEW, RENAMED, "<ol>{}</ol>"),
            "region is not on the page",
        ),
        ('<ul id="books"><li>Loading…</li></ul>', "Loading|JavaScript"),
        (cards(NEW, CARD.replace('"price"', '"cost"')), r'price is in no record.*shows "\$'),
        (cards(NEW[:1], CARD.replace('"price"', '"cost"')), "price is in no record"),
        (cards(NEW, CARD.replace("${price}", "{price} dollars each")), "price no longer reads as money"),
        (cards(NEW, CARD.replace("%d %B %Y", "%m-%d-%y")), "no longer reads as date"),
        (cards(NEW, SWAPPED), "title holds what author held"),
        (cards(NEW, CARD.replace("{author}", "{id}-{pages}")), "author now looks different"),
        (cards(NEW, CARD.replace("{author}", "Writer: {author}")), 'begins with "Writer:"'),
        (f'<ul id="books">{entries(NEW[:5])}{entries(NEW[5:], RENAMED)}</ul>', "misses 5 like them"),
        (f'<ul id="books">{entries(NEW[:5])}<li><ul>{entries(NEW[5:])}</ul></li></ul>', "misses 5 like them"),
        (cards(NEW[:5]) + cards(NEW[5:], holder="<ul>{}</ul>"), "misses 5 like them"),
        (
            f'<ul id="books">{entries(NEW[:5])}{entries(NEW[5:], CARD.replace("price", "cost", 1))}</ul>',
            "price is in 5 of 10",
        ),
        (
            f'<ul id="books">{entries(NEW)}<li class="book"><h3 class="title"><a>Join us</a></h3></ul>',
            "1 of 11 records lack most",
        ),
    ],
    ids=lambda value: value if len(value) < 50 else "",
)
def test_drift_is_named(rule, content, words):
    with pytest.raises(DriftError, match=words):
        rule.extract(page(content))


@pytest.mark.parametrize(
    ("content", "count"),
    [
        (cards(NEW), 10),
        (cards(books(3, 60)), 60),
        (cards(NEW[:1]), 1),
        (cards(NEW, CARD.replace("{author}", "")), 10),
        (cards(NEW[:1], CARD.replace("{author}", "")), 1),
        (cards(NEW, CARD.replace("${price}", "Sold out")), 10),
        (cards([{**each, "author": "Ann Example"} for each in NEW]), 10),
        (cards([{**each, "title": f"Python {each['title']}"} for each in NEW]), 10),
        (cards(NEW, CARD.replace("</li>", "<em>Free delivery</em></li>")), 10),
        (cards(NEW) + "<h2>Also popular</h2>" + cards(OLD[:4], holder="<ul>{}</ul>"), 10),
        (cards([{**NEW[0], "title": "No results"}]), 1),
        (cards([]), 0),
        ('<ul id="books"><li class="none">Sorry, that is not one of ours.</li></ul>', 0),
        ('<ul id="books"><li class="book"><h3 class="title">No results for <b>xyz</b></h3></li></ul>', 0),
        ("<p>Your search did not match any books.</p>", 0),
        ("<p>No books found.</p><h2>You may like</h2>" + cards(OLD[:4], holder="<ul>{}</ul>"), 0),
    ],
    ids=lambda value: "",
)
def test_other_content_is_not_drift(rule, content, count):
    assert len(rule.extract(page(content))) == count


@pytest.mark.parametrize("cause", OBSTACLES)
def test_a_page_in_the_way_is_refused_with_its_cause(rule, cause):
    with pytest.raises(DriftError, match=cause) as caught:
        rule.extract(xqmid.load(OBSTACLES[cause].encode()))
    assert "xqmid repair" not in str(caught.value)


@pytest.mark.parametrize("seed", range(12))
def test_a_rule_from_three_records_reads_the_next_page(seed):
    card = (CARD, PLAIN_CARD)[seed % 2]
    rule = xqmid.learn(page(cards(books(seed, 2 + seed % 3 // 2), card)), kind="list", region="li.book")
    assert len(rule.extract(page(cards(books(seed + 50, 1 + seed), card)))) == 1 + seed


def test_a_rule_from_few_records_still_misses_a_renamed_field():
    rule = xqmid.learn(page(cards(OLD[:3])))
    with pytest.raises(DriftError, match="author is in no record"):
        rule.extract(page(cards(NEW, CARD.replace('"author"', '"writer"'))))


@pytest.mark.parametrize("extra", ["<p>Hardback, {pages} pages</p>", "<p>Moon Press {id}</p>"])
def test_an_unlabelled_field_that_shifts_is_drift(extra):
    rule = xqmid.learn(page(cards(OLD, PLAIN_CARD)))
    with pytest.raises(DriftError):
        rule.extract(page(cards(NEW, PLAIN_CARD.replace("</h3>", "</h3>" + extra))))


def test_a_field_that_was_half_nil_may_stay_so():
    def half_sold(records):
        sold = entries(records[6:], CARD.replace("${price}", "Sold out"))
        return page(f'<ul id="books">{entries(records[:6])}{sold}</ul>')

    records = xqmid.learn(half_sold(OLD)).extract(half_sold(books(2, 14))).records
    assert [each["price"] for each in records].count(None) == 8


def test_a_table_follows_its_heads_and_misses_a_renamed_one():
    rule = xqmid.learn(page(table(OLD)))
    assert (
        rule.extract(page(table(NEW, dict(reversed(COLUMNS.items()))))).records
        == rule.extract(page(table(NEW))).records
    )
    for row in ("", '<tr><td colspan="5">Nothing to see</td></tr>', "<tr><td>No records found</td></tr>"):
        assert not len(rule.extract(page(table([]).replace("<tbody>", "<tbody>" + row))))
    sortable = {
        f'<a href="?by={at}"><i>{head}</i> <i>▲</i></a>': cell
        for at, (head, cell) in enumerate(COLUMNS.items())
    }
    assert not len(rule.extract(page(table([], sortable))))
    with pytest.raises(DriftError, match="due is in no record"):
        rule.extract(page(table(NEW).replace("Due", "Return by")))


@pytest.mark.parametrize("learnt", [1, 3])
def test_a_detail_rule_tells_other_records_from_other_markup(learnt):
    rule = xqmid.learn([detail(each) for each in OLD[:learnt]], kind="detail")
    assert all(len(rule.extract(detail(each))) == 1 for each in NEW)
    assert len(rule.extract(detail(NEW[0], DETAIL.replace("<dt>Pages:</dt><dd>{pages}</dd>", "")))) == 1
    moved = DETAIL.replace("<dt>Pages:</dt><dd>{pages}</dd>", "") + "<p><b>Pages:</b> <i>{pages}</i></p>"
    unclassed = DETAIL.replace('<p class="price">${price}</p>', "<div><b>${price}</b></div>")
    for changed in (moved, "<h2>{title}</h2>", *[unclassed] * (learnt > 1)):
        with pytest.raises(DriftError):
            rule.extract(detail(NEW[0], changed))


def test_a_lost_link_to_the_next_page_is_drift():
    rule = xqmid.learn(page(cards(OLD) + '<p class="pager"><a class="on" href="?page=2">Next</a></p>'))
    assert rule.extract(page(cards(NEW))).next is None
    with pytest.raises(DriftError, match="no longer finds that link"):
        rule.extract(changed := page(cards(NEW) + '<nav><a href="?page=2">Weiter</a></nav>'))
    assert xqmid.repair(rule, changed).extract(changed).next == "https://shop.example/books?page=2"


def test_every_learnt_page_passes_after_saving(tmp_path):
    pages = [page(cards(books(1, 30))), page(cards(NEW[:3], CARD.replace("{author}", ""))), page(cards([]))]
    save(xqmid.learn(pages), tmp_path / "shop.xq")
    assert [len(Rule.load(tmp_path / "shop.xq").extract(each)) for each in pages] == [30, 3, 0]


def test_a_healthy_page_costs_one_run_and_no_tree(rule, monkeypatch):
    assert read_profile(rule).records == 10
    runs, evaluate = [], rule_module.evaluate
    monkeypatch.setattr(rule_module, "evaluate", lambda *given: runs.append(1) or evaluate(*given))
    first, later = page(cards(OLD)), page(cards(NEW))
    xqmid.learn(first).extract(first)
    assert rule.extract(later).xml == rule.run(later).xml
    assert len(runs) == 3
    assert not {"tree", "body", "xhtml"} & vars(later).keys()


def test_a_rule_keeps_its_profile_through_pickling():
    rule = pickle.loads(pickle.dumps(xqmid.learn(page(cards(OLD)))))
    with pytest.raises(DriftError, match="title holds"):
        rule.extract(page(cards(NEW, SWAPPED)))


def test_a_hand_written_rule_that_finds_nothing_is_loud_unless_the_page_says_so():
    rule = Rule('<r>{ //*:li[@class = "book"] ! <i>{ string(*:h3) }</i> }</r>', edited=True)
    assert len(rule.extract(page(cards(NEW)))) == 10
    assert not len(rule.extract(page("<p>No results.</p>")))
    for content in (cards(NEW, RENAMED), cards([])):
        with pytest.raises(DriftError, match="finds no records"):
            rule.extract(page(content))


def test_an_edited_rule_may_drop_a_field_but_not_lose_one(rule):
    edited = replace(rule, xquery=rule.xquery.replace("author>", "writer>"), edited=True)
    assert "writer" in edited.extract(page(cards(NEW))).records[0]
    with pytest.raises(DriftError, match="price is in no record"):
        edited.extract(page(cards(NEW, CARD.replace('"price"', '"cost"'))))


@pytest.mark.parametrize(
    "damage", [{"records": "ten"}, {"fields": {"title": 3}}, {"blocks": [{"x": 1}]}, {"other": 1}]
)
def test_a_damaged_profile_is_one_clear_error(rule, tmp_path, damage):
    save(rule, tmp_path / "shop.xq")
    sidecar = json.loads((tmp_path / "shop.json").read_text("utf-8"))
    (tmp_path / "shop.json").write_text(json.dumps({**sidecar, "profile": sidecar["profile"] | damage}))
    with pytest.raises(RuleError, match="sidecar is damaged"):
        Rule.load(tmp_path / "shop.xq")


@pytest.mark.parametrize("file", ["shop.xq", "shop.json"])
def test_neither_a_rule_nor_its_sidecar_may_call_what_could_read_files(rule, tmp_path, file):
    save(rule, tmp_path / "shop.xq")
    text = (tmp_path / file).read_text("utf-8")
    (tmp_path / file).write_text(text.replace("//h:ul[", "//h:ul[exists(transform#1)]["), "utf-8")
    with pytest.raises(RuleError, match="not allowed"):
        Rule.load(tmp_path / "shop.xq").extract(page(cards(NEW)))


def test_no_refused_function_escapes_the_quick_look():
    assert all(map(rule_module._SUSPECT.search, [*planner._REFUSED, planner.SAXON]))
