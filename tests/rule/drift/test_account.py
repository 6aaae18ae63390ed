"""Every value of a later page is in its own field, is kept as `other`, or causes an error."""

import json
import random
from contextlib import suppress
from pathlib import Path

import pytest

import xqmid
from tests.shops import CARD, PLAIN_CARD, books, cards, entries, page, table
from xqmid import DriftError, Rule
from xqmid.rule import rule as rule_module
from xqmid.rule.drift.similarity import judge_values
from xqmid.rule.drift.sketch import sketch

OLD, NEW = books(1, 12), books(2, 12)
SHOP = sorted((Path(__file__).parents[3] / "samples" / "shop").glob("*.html"))
BARE = '<li><h3><a href="/b/{id}">{title}</a></h3><p>{author}</p><p>${price}</p><p>{day:%d %B %Y}</p></li>'


def mixed(usual, other, at):
    return page(
        f'<ul id="books">{entries(NEW[:at], usual)}{entries([NEW[at]], other)}{entries(NEW[at + 1 :], usual)}</ul>'
    )


def values(rule, later, name):
    """A field's texts, or None if the rule refuses the page."""
    try:
        return [
            None if (each := record.find(name)) is None else each.get("text", each.text)
            for record in rule.extract(later).root
        ]
    except DriftError:
        return None


@pytest.mark.parametrize(("name", "field"), [("list-price", "old-price"), ("badge", "badge")])
def test_an_optional_field_whose_class_is_renamed_is_lost_and_repairs(name, field):
    html = next(text for each in SHOP if f'class="{name}' in (text := each.read_text("utf-8")))
    rule = xqmid.learn(before := xqmid.load(html.encode()))
    changed = xqmid.load(
        html.replace(f'class="{name}', 'class="zz').replace("<del", "<i").replace("</del", "</i").encode()
    )
    with pytest.raises(DriftError, match=f"{field} is in no record"):
        rule.extract(changed)
    assert xqmid.repair(rule, changed).extract(changed).records == rule.extract(before).records


@pytest.mark.parametrize("shown", ['<img src="/c/{id}.jpg">', '<span class="rating">{stars} stars</span>'])
def test_a_field_that_a_page_does_not_show_is_not_drift(shown):
    rated = [each | {"stars": 1 + each["id"] % 5} for each in OLD]
    rule = xqmid.learn(page(cards(rated, CARD.replace("</li>", f"{shown}</li>"))))
    assert len(rule.pattern.fields) == 5
    assert len(rule.extract(page(cards(NEW)))) == 12


@pytest.mark.parametrize("badge", ["<p>Staff Pick</p>", '<p class="ribbon">Nur heute</p>'])
def test_a_badge_does_not_take_a_missing_authors_place(badge):
    rule = xqmid.learn(page(cards(OLD, BARE)))
    name = next(each.name for each in rule.pattern.fields if each.sample == OLD[0]["author"])
    authors = [None if at == 3 else each["author"] for at, each in enumerate(NEW)]
    assert values(rule, mixed(BARE, BARE.replace("<p>{author}</p>", badge), 3), name) in (None, authors)


@pytest.mark.parametrize("badge", ["Bestseller", "Nur heute"])
def test_a_badge_does_not_join_a_tables_title(badge):
    columns = {"Title": '<a href="/b/{id}">{title}</a>{badge}', "Price": "${price}"}
    rule = xqmid.learn(page(table([each | {"badge": ""} for each in OLD], columns)))
    later = page(
        table([each | {"badge": f" <em>{badge}</em>" * (at == 3)} for at, each in enumerate(NEW)], columns)
    )
    assert values(rule, later, "title") in (None, [each["title"] for each in NEW])


def test_a_cells_second_number_is_no_badge():
    columns = {"Title": "{title}", "Case": "{case}", "Price": "${price}"}
    old, new = ([each | {"case": f"19-{each['id']:05}"} for each in some] for some in (OLD, NEW))
    new[3]["case"] += "<p>19-00203</p>"
    assert values(xqmid.learn(page(table(old, columns))), page(table(new, columns)), "case")[3].endswith(
        "203"
    )


def test_a_new_figure_before_one_that_is_read_by_position_is_not_taken_for_it():
    card = CARD.replace("</li>", "<div><b>{pages}</b> <b>{id}</b></div></li>")
    rule = xqmid.learn(page(cards(OLD, card)))
    before = rule.extract(page(cards(NEW, card))).records
    later = page(cards(NEW, card.replace("<div><b>", "<div><b>{id}</b> <b>")))
    with suppress(DriftError):
        assert [each | {"other": None} for each in rule.extract(later).records] == [
            each | {"other": None} for each in before
        ]


def test_an_image_that_a_later_page_loads_late_is_read():
    card = CARD.replace("</li>", '<img src="/c/{id}.jpg"></li>')
    later = page(cards(NEW, card.replace("src=", "data-cfsrc=")))
    assert values(xqmid.learn(page(cards(OLD, card))), later, "image")[0].endswith(f"/c/{NEW[0]['id']}.jpg")


@pytest.mark.parametrize("towns", [("München", "Dachau"), ("/ Leipzig", "/ Taucha")])
def test_the_town_that_all_learnt_records_have_is_part_of_the_value(towns):
    card = CARD.replace("</li>", '<div class="line">8{pages:04} {town}</div></li>')
    rule = xqmid.learn(page(cards([each | {"town": towns[0]} for each in OLD], card)))
    later = [each | {"town": towns[at % 2]} for at, each in enumerate(NEW)]
    for record, each in zip(rule.extract(page(cards(later, card))).records, later, strict=True):
        assert f"8{each['pages']:04} {each['town']}" in record.values()


@pytest.mark.parametrize("seed", range(10))
def test_a_line_more_or_less_in_one_record_shifts_no_value(seed):
    chance, rule = random.Random(seed), xqmid.learn(page(cards(OLD, PLAIN_CARD)))
    line = chance.choice(["<p>{author}</p>", "<p>{blurb}</p>"])
    later = mixed(
        PLAIN_CARD, PLAIN_CARD.replace(line, chance.choice(["", "<p>Ref. {id}-{pages}</p>" + line])), seed
    )
    for each in rule.pattern.fields:
        right, given = values(rule, page(cards(NEW, PLAIN_CARD)), each.name), values(rule, later, each.name)
        assert given is None or given[seed] in (None, right[seed])


@pytest.mark.parametrize("pair", [("{author}", "{town}"), ("{replies}", "{views}")])
def test_look_alike_fields_that_trade_places_are_drift(pair):
    towns = ["Little Marsh", "Upper Heath", "North Haven", "Stone Bridge", "Long Meadow"]

    def listed(records, one, other):
        rows = [
            each | {"town": towns[each["pages"] % 5], "replies": each["id"] % 17, "views": each["pages"]}
            for each in records
        ]
        return page(
            cards(rows, f'<li><h3><a href="/{{id}}">{{title}}</a></h3><p>{one}</p><p>{other}</p></li>')
        )

    rule = xqmid.learn(listed(OLD, *pair))
    right = rule.extract(listed(NEW, *pair)).records
    with pytest.raises(DriftError, match=r"holds what|always below"):
        rule.extract(traded := listed(NEW, *pair[::-1]))
    assert xqmid.repair(rule, traded).extract(traded).records == right


def test_links_that_are_still_there_are_lost_and_repair():
    card = CARD.replace("</li>", '<a class="pdf" href="/pdf/{id}.pdf"><i class="icon"></i></a></li>')
    rule = xqmid.learn(page(cards(OLD, card)))
    right = rule.extract(page(cards(NEW, card))).records
    assert ".pdf" in str(right[0])
    changed = page(
        cards(
            NEW,
            card.replace('<a class="pdf"', '<p><a class="file"').replace(
                '<i class="icon"></i></a>', "Download</a></p>"
            ),
        )
    )
    assert xqmid.repair(rule, changed).extract(changed).records == right


def test_a_json_key_that_is_renamed_is_lost_and_repairs():
    def reply(records, key, holder="items"):
        rows = [{"id": each["id"], "title": each["title"], key: each["author"]} for each in records]
        return xqmid.load(json.dumps({holder: rows}).encode())

    rule = xqmid.learn(reply(OLD, "author"))
    for changed in (reply(NEW, "writtenBy"), reply(NEW, "author", "results")):
        with pytest.raises(DriftError):
            rule.extract(changed)
        assert (
            xqmid.repair(rule, changed).extract(changed).records == rule.extract(reply(NEW, "author")).records
        )


def test_missing_fields_and_other_text_cost_no_second_run(monkeypatch):
    rule = xqmid.learn(page(cards(OLD)))
    assert rule.profile["records"] == 12
    runs, evaluate = [], rule_module.evaluate
    monkeypatch.setattr(rule_module, "evaluate", lambda *given: runs.append(1) or evaluate(*given))
    later = page(
        cards(NEW, CARD.replace('<span class="author">{author}</span>', "<b>Ships in {pages} days</b>"))
    )
    assert len(rule.extract(later)) == 12
    assert len(runs) == 1


def test_a_profile_holds_one_value_of_each_field_and_no_other_text(tmp_path):
    profile = json.dumps(dict(Rule.load(xqmid.learn(page(cards(OLD))).save(tmp_path / "shop.xq")).profile))
    assert OLD[0]["author"] in profile
    assert not [
        word
        for word in ("Moon", "Nowhere", OLD[5]["title"], "lantern")
        if word in profile.replace(OLD[0]["title"], "")
    ]


def test_the_model_tells_each_field_from_the_others():
    names = ("title", "author", "price", "day", "blurb", "pages")
    old, new = (
        {name: sketch([str(each[name]) for each in records]) for name in names} for records in (OLD, NEW)
    )
    for name in names:
        assert [other for other in names if judge_values(old[name], new[other]) > 0] == [name]


@pytest.mark.parametrize("order", ["0123", "3021", "1230", "2031"])
def test_a_line_that_lacks_one_part_keeps_the_others(order):
    parts = [("{author}", "${price}", "{pages}", "{day:%d/%m/%Y}")[int(at)] for at in order]

    def card(parts):
        return (
            f'<li><h3><a href="/b/{{id}}">{{title}}</a></h3><div class="meta">{" · ".join(parts)}</div></li>'
        )

    def read(later):
        leaves = (each for each in rule.extract(later).root[3].iter() if not len(each))
        return {each.tag: each.get("text", each.text) for each in leaves}

    rule = xqmid.learn(page(cards(OLD, card(parts))))
    whole = read(mixed(card(parts), card(parts), 3))
    assert len(whole) == 5
    for gone in parts:
        later = mixed(card(parts), card([each for each in parts if each != gone]), 3)
        assert read(later) == {name: text for name, text in whole.items() if text != gone.format(**NEW[3])}


def test_a_badge_is_known_by_any_text_in_its_markup():
    card = CARD.replace('<a href="/b/{id}">{title}</a>', "{title}{badge}")
    rule = xqmid.learn(page(cards([each | {"badge": ""} for each in OLD], card)))
    badges = {2: " <em>Nur heute</em>", 5: " <em>Bestseller</em>"}
    later = page(cards([each | {"badge": badges.get(at, "")} for at, each in enumerate(NEW)], card))
    with pytest.raises(DriftError, match="seems to be a badge"):
        rule.extract(later)
    assert values(xqmid.repair(rule, later), later, "title") == [each["title"] for each in NEW]


def test_two_fields_that_trade_values_in_one_record_are_noticed():
    card = CARD.replace("</li>", ' <span class="format">{form}</span></li>')
    old, new = (
        [each | {"form": ("Paperback", "Hardcover")[each["id"] % 2]} for each in some] for some in (OLD, NEW)
    )
    rule = xqmid.learn(page(cards(old, card)))
    new[5]["form"] = "Audio CD"
    assert len(rule.extract(page(cards(new, card)))) == 12
    new[3] |= {"title": new[3]["form"], "form": new[3]["title"]}
    with pytest.raises(DriftError, match='"Hardcover", as title'):
        rule.extract(page(cards(new, card)))


def test_a_banner_is_no_record_for_standing_under_a_heading():
    def shelves(records, banner=""):
        card = CARD.replace(' class="book"', "")
        return page(
            f"<h2>Novels</h2><ul>{banner}{entries(records[:6], card)}</ul>"
            f"<h2>Poems</h2><ul>{entries(records[6:], card)}</ul>"
        )

    rule = xqmid.learn(shelves(OLD))
    records = rule.extract(shelves(NEW, "<li><b>Save on your first order</b></li>")).records
    assert [each["section"] for each in records] == ["Novels"] * 6 + ["Poems"] * 6
