"""Declared fields, pins and examples."""

import json
from datetime import date
from decimal import Decimal

import pytest

import xqmid
from tests.pages import AUTHORS, PRICES, TITLES, cards, column, each, extracted, names, site
from xqmid.errors import DriftError, LearnError, UsageError
from xqmid.page import parse

BOOKS = cards(
    '<p class="by">by {author}</p><span class="price">${price}</span><p>Glaze: tint {n}</p>'
    '<i class="counter" data-of="7{n}">{n}1 photos</i><a class="tag">new</a><a class="tag">shelf {n}</a>'
    '<time>{date}</time><img src="/i/{n}.jpg">'
)


def records(page=BOOKS, **steering):
    rule = xqmid.learn([page], **steering)
    extracted(page, rule)
    return rule.extract(page).records


def values(name, page=BOOKS, **steering):
    return [record.get(name) for record in records(page, **steering)]


@pytest.fixture
def flats(samples):
    return lambda name: xqmid.load(samples / f"flats/{name}.html")


def test_records_have_just_the_declared_fields_in_their_order():
    rule = xqmid.learn([BOOKS], fields={"cost": "money", "book_title": "text", "Author": "text"})
    root = extracted(BOOKS, rule)
    assert [each.tag for each in root[0]] == ["cost", "book_title", "Author"]
    assert [column(root, name) for name in ("cost", "book_title", "Author")] == [
        PRICES[:6],
        TITLES[:6],
        AUTHORS[:6],
    ]


def test_a_field_that_the_site_lacks_is_absent_and_reported():
    rule = xqmid.learn([BOOKS], fields="title, phone, rating:decimal, old-price:money")
    assert names(extracted(BOOKS, rule)) == {"title"}
    assert [doubt.split()[2] for doubt in rule.doubts if "not found" in doubt] == [
        "phone",
        "rating",
        "old-price",
    ]
    assert 'name="rating"' in rule.xsd


def test_a_name_in_no_vocabulary_is_found_by_its_label():
    assert values("glaze", fields="title, glaze")[:2] == ["tint 0", "tint 1"]


def test_parts_of_a_line_are_found_and_their_unit_converted(flats):
    first = records(flats("keyhole"), fields="rooms:integer, area:decimal m², rent:money")[0]
    assert (first["rooms"], round(first["area"], 1), first["area_unit"], first["rent"]) == (
        2,
        Decimal("66.9"),
        "m²",
        1450,
    )


def test_translations_find_fields_in_labels_and_heads(flats):
    assert values("rooms", flats("heimwerk"), fields="title, rooms:integer")[:3] == [3, 2, 4]
    assert values("area", flats("toitdoux"), fields="title, area:decimal")[:2] == [24, 71]


def test_the_declared_order_settles_dates():
    page = cards("<time>1/1{n}/2024</time>", count=3)
    assert values("date", page, fields="title, date:date dmy")[0] == date(2024, 10, 1)
    assert values("date", page, fields="title, date:date mdy")[0] == date(2024, 1, 10)


def test_several_values_are_repeated_or_joined():
    tags = '<p class="tags"><a href="/t/1">maps</a> <a href="/t/2">sea</a></p>'
    page = cards(tags, tags.replace("maps", "poems").replace("</p>", ' <a href="/t/3">north</a></p>'))
    assert values("tags", page, fields="title, tags:text repeated")[1] == ["poems", "sea", "north"]
    assert values("tags", page, fields="title, tags")[1] == "poems, sea, north"


def test_links_and_images():
    first = records(fields="url:uri, image:uri, logo:uri")[0]
    assert first == {"url": "https://shop.example/b/0", "image": "https://shop.example/i/0.jpg"}


def test_a_record_with_none_of_the_fields_is_still_a_record():
    page = cards(
        '<span class="price">${price}</span>', '<span class="price">${price}</span>', "<p>Ask us</p>"
    )
    assert [each is None for each in values("price", page, fields="price:money")] == [False, False, True] * 2


def test_the_declaration_chooses_the_region():
    staff = each(
        '<li><b class="name">{author}</b> <span class="phone">Phone: 555-010{n}</span> <a class="email">m{n}@shop.example</a></li>',
        5,
    )
    books = each(
        '<div class="book"><h3><a href="/b/{n}">{title}</a></h3><p>A tale in {n}0 parts</p><b>${price}</b></div>',
        8,
    )
    page = site("<div>", *books, '</div><ul id="staff">', *staff, "</ul>")
    assert values("title", page) == TITLES
    assert values("name", page, fields="name, phone, email") == AUTHORS[:5]


def test_a_required_field_is_refused_or_stops_the_rule():
    with pytest.raises(LearnError, match="phone is required"):
        xqmid.learn([BOOKS], fields="title, phone required")
    priced = '<span class="price">${price}</span>'
    rule = xqmid.learn([cards(priced)], fields="title, price:money required")
    assert 'name="price" minOccurs="1"' in rule.xsd
    with pytest.raises(DriftError, match="the required price cannot be filled in the record 'The Quiet"):
        rule.extract(cards(*[priced] * 5, ""))


def test_declared_fields_of_json():
    rows = [
        {"name": title, "offer": {"price": float(price)}, "id": n}
        for n, (title, price) in enumerate(zip(TITLES, PRICES, strict=True))
    ]
    page = xqmid.load(json.dumps({"items": rows}).encode())
    first = records(page, fields="title, price:decimal, phone")[0]
    assert (first["title"], first["price"], "phone" in first) == (TITLES[0], Decimal("12.5"), False)


@pytest.mark.parametrize(
    ("pin", "second"),
    [
        ("x:integer=.counter", 11),
        ("x:integer=li.book > i", 11),
        (r"x:text=> i =~ \d+ ph", "11 ph"),
        (r"x:integer=//i[contains(@class, 'count') and not(@id)] =~ ^(\d)", 1),
        ("x:integer=.counter::attr(data-of)", 71),
        ("x:integer=h:i/@data-of", 71),
        ("x=p:nth-of-type(2)", "Glaze: tint 1"),
        ("x=substring-after(p[2], 'Glaze: ')", "tint 1"),
        ("x=concat(h3, ' &amp; \"', count(*) div 8)", 'Winter in Glass &amp; "1.125'),
        ("x:text repeated=.tag", ["new", "shelf 1"]),
        ("x:uri=h3 a", "https://shop.example/b/1"),
        ("x=h3/a/@href", "https://shop.example/b/1"),
        ("x=img", "https://shop.example/i/1.jpg"),
    ],
)
def test_a_pin_adds_a_field(pin, second):
    assert values("x", pins=[pin])[1] == second


def test_a_pin_corrects_or_types_a_field_and_leaves_the_others():
    assert values("title", pins=["title=.by"])[0] == "by Ann Example"
    assert values("price", pins=["price:text"])[0] == "$12.50"
    assert values("cost", pins=["cost=.counter"], rename={"price": "cost"})[0] != Decimal("12.50")
    assert records(pins=["x=.counter"])[0].keys() >= records()[0].keys()
    assert values("price", fields="title, price:integer", pins=["price=.counter"])[1] == 11


@pytest.mark.parametrize(
    ("pin", "error", "message"),
    [
        ("x=.none", LearnError, "'x=.none', the selector gives nothing"),
        ("x=.counter =~ zebra", LearnError, "matches no text, such as '01 photos'"),
        ("x=a[", UsageError, "'x=a\\[', the selector cannot be read"),
        ("x=i =~ (", UsageError, "the regular expression is faulty"),
        (r"x=i =~ (?<=1) \w+", UsageError, "in the field"),
        ("x=unparsed-text('notes.txt')", UsageError, "unparsed-text cannot be used"),
        ("x=$record", UsageError, "a variable cannot be used"),
    ],
)
def test_a_faulty_pin_is_named(pin, error, message):
    with pytest.raises(error, match=message):
        xqmid.learn([BOOKS], pins=[pin])


def test_an_example_that_fits_two_columns_shows_both(flats):
    with pytest.raises(LearnError, match=r"(?s)rooms=2 fits two columns.*12 \| 3 \| 9") as refusal:
        xqmid.learn([flats("heimwerk")], examples={"rooms": "2"})
    assert "3 | 2 | 4" in str(refusal.value)
    assert values("n", flats("heimwerk"), examples={"n": ["2", "5"]}) == [3, 2, 4, 1, 3, 2, 5, 2]


def test_an_example_without_its_unit_finds_the_whole_column(flats):
    assert None not in values("size", flats("heimwerk"), examples={"size": "89"})
    assert values("size", flats("keyhole"), examples={"size:integer": "720"})[:3] == [720, 1010, 340]


def lines(language, kind, *texts):
    items = (
        f'<li><h3><a href="/{n}">{TITLES[n]}</a></h3><div class="{kind}">{text}</div></li>'
        for n, text in enumerate((texts * 6)[:6])
    )
    return parse(f'<html lang="{language}"><meta charset="utf-8"><ul>{"".join(items)}</ul>'.encode())


@pytest.mark.parametrize(
    ("page", "declared", "expected"),
    [
        (
            lines("ru", "price", "39 руб. 90 коп.", "120 руб. 50 коп.", "45 руб."),
            "price:money",
            "39.90 120.50 45",
        ),
        (lines("ru", "floor", "3/9 этаж", "5/12 этаж", "1/5 этаж"), "floor:integer", "3 5 1"),
        (lines("en", "area", "1,200 sq ft", "89.5 m²", "45 m²"), "area:integer m²", "111 90 45"),
        (
            lines("en", "mileage", "45k miles", "12,000 miles", "1k miles"),
            "mileage:integer km",
            "72420 19312 1609",
        ),
        (
            lines("en", "r", *(f'<p class="star-rating {each}"></p>' for each in ("Three", "One", "Five"))),
            "rating:integer",
            "3 1 5",
        ),
        (lines("en", "price", "-$5.00", "$12.00", "-$3.50"), "price:money", "-5.00 12.00 -3.50"),
        (lines("en", "price", "KD 12.500", "KD 3.250", "KD 120.000"), "price:money", "12.500 3.250 120.000"),
        (
            lines("ko", "meta", "조회 1.2만 · 댓글 5", "조회 3천 · 댓글 12", "조회 870 · 댓글 1"),
            "views:integer",
            "12000 3000 870",
        ),
    ],
)
def test_a_declared_number_has_its_whole_value(page, declared, expected):
    found = values(declared.partition(":")[0], page, fields=f"title, {declared}")
    assert list(map(str, found[:3])) == expected.split()


def test_a_declared_number_does_not_take_the_quantity_beside_it():
    page = lines(
        "de",
        "facts",
        *(f'<div title="Zimmer">{n}</div><div title="Wohnfläche">{n}8m²</div>' for n in (3, 2, 4)),
    )
    assert values("rooms", page, fields="title, rooms:decimal, area:decimal m²")[:3] == [3, 2, 4]


def test_the_second_amount_of_a_line_is_read_as_it_was_mined():
    page = lines("en", "price", "Was $20, now only $15", "Was $30, now only $25", "Was $9, now only $7")
    assert values("price", page)[:3] == [15, 25, 7]


def test_a_declared_date_in_no_known_order_asks_for_the_order():
    page = lines("en", "date", "03/04/2025", "05/06/2025", "01/02/2025")
    assert any("date dmy" in doubt for doubt in xqmid.learn([page], fields="title, date:date").doubts)


def test_a_name_may_give_the_unit():
    page = lines("en", "weight", "2.5 kg", "800 g", "12 kg")
    assert values("weight_g", page, fields="title, weight_g:integer")[:3] == [2500, 800, 12000]


def test_a_repeated_field_has_each_item_of_a_list():
    tags = [["garden", "wood"], ["home"], ["kitchen", "steel", "sale"]]
    page = lines("en", "tags", *(f"<ul><li>{'</li><li>'.join(each)}</li></ul>" for each in tags))
    assert values("tag", page, fields="title, tag repeated")[:3] == tags


def test_a_pin_that_leaves_values_out_says_so():
    assert any("first of several" in doubt for doubt in xqmid.learn([BOOKS], pins=["n=.tag"]).doubts)
    assert not any("first of several" in doubt for doubt in xqmid.learn([BOOKS], pins=["n=.by"]).doubts)


def test_an_anchor_binds_one_alternative_of_a_pin():
    page = lines("en", "stock", "In stock", "Pre-order", "Sold out")
    assert values("n", page, pins=["n=.stock =~ ^In|order$"])[:3] == ["In", "order", None]


def test_paragraphs_are_joined_as_sentences():
    page = lines(
        "en",
        "desc",
        "<p>Solid oak from old woods.</p><p>Oiled by hand.</p>",
        "<p>Pure wool from the hills.</p><p>Woven in Wales.</p><p>Wash cold.</p>",
    )
    assert (
        values("description", page, fields="title, description")[0]
        == "Solid oak from old woods. Oiled by hand."
    )


def test_a_word_after_an_amount_does_not_scale_it():
    texts = (f'<p>${n}5</p><p><span class="member-price">${n}1.75</span>Members</p>' for n in (6, 5, 7))
    found = values("member_price", lines("en", "prices", *texts), fields="price:money, member_price:money")
    assert found[0] == Decimal("61.75")
