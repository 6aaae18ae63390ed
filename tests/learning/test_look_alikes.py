"""Fields of one look that trade places or run together are read rightly, or not at all."""

import re

import pytest

import xqmid
from tests.shops import books, cards, detail, page
from xqmid import DriftError
from xqmid.errors import RepairError

PRESSES = ["Harbour Press", "Lantern Books", "Orchard House", "Signal Editions"]
PARTS = {"author": "{author}", "publisher": "{press}", "price": "${price}", "old-price": "${old}"}
TITLE = '<h3><a href="/b/{id}">{title}</a></h3>'


def offers(seed):
    return [
        each | {"press": PRESSES[at % 4], "old": f"{float(each['price']) + 3 + at:.2f}"}
        for at, each in enumerate(books(seed))
    ]


def listed(records, parts):
    spans = " ".join(f'<span class="{name}">{text}</span>' for name, text in parts.items())
    return cards(records, f'<li class="book">{TITLE}{spans}</li>')


OLD, NEW = offers(1), offers(2)


@pytest.fixture(scope="module")
def rule():
    return xqmid.learn(page(listed(OLD, PARTS)), "shop")


@pytest.mark.parametrize("step", [1, -1])
def test_price_and_old_price_are_told_apart_by_size(rule, step):
    changed = page(listed(NEW, dict(zip("abcd", list(PARTS.values())[::step], strict=True))))
    assert xqmid.repair(rule, changed).extract(changed).records == rule.run(page(listed(NEW, PARTS))).records


def test_prices_that_belie_their_classes_are_drift_and_no_repair(rule):
    changed = page(listed(NEW, PARTS | {"price": "${old}", "old-price": "${price}"}))
    with pytest.raises(DriftError, match="always below old-price"):
        rule.extract(changed)
    with pytest.raises(RepairError, match="always below old-price"):
        xqmid.repair(rule, changed)


def test_author_and_publisher_trade_places(rule):
    changed = page(listed(NEW, PARTS | {"author": "{press}", "publisher": "{author}"}))
    with pytest.raises(DriftError, match="author holds what publisher held"):
        rule.extract(changed)
    with pytest.raises(RepairError, match="author could be"):
        xqmid.repair(rule, changed)


def test_a_field_does_not_take_in_another(rule):
    changed = page(listed(NEW, {"a": "{author} ({press})", "c": "${price}", "d": "${old}"}))
    assert xqmid.repair(rule, changed).extract(changed).records == rule.run(page(listed(NEW, PARTS))).records


def test_one_price_in_unseen_markup_is_not_lost_in_silence():
    parts = {"price": "${price}"}
    rule = xqmid.learn(page(listed(OLD, parts)))
    sale = '<span class="price-old">$199.00</span> <span class="price-new">'
    changed = page(listed(NEW, parts).replace('<span class="price">', sale, 1))
    with pytest.raises(DriftError, match="price is in 9 of 10"):
        rule.extract(changed)
    repaired = xqmid.repair(rule, changed).extract(changed).records
    assert [str(each["price"]) for each in repaired] == [each["price"] for each in NEW]


def test_another_currency_in_some_records_is_content(rule):
    assert len(rule.extract(page(listed(NEW, PARTS).replace('"price">$', '"price">£', 3)))) == 10


@pytest.mark.parametrize(("notice", "count"), [("<p>No results for zzz.</p>", 0), ("", 10)])
def test_suggestions_after_a_notice_are_no_records(rule, notice, count):
    assert len(rule.extract(page(f"{notice}<h2>You may also like</h2>{listed(NEW, PARTS)}"))) == count


def test_a_detail_page_that_keeps_only_its_labelled_fields():
    template = (
        "<h1>{title}</h1><dl><dt>Pages:</dt><dd>{pages}</dd><dt>Number:</dt><dd>{id}</dd></dl>"
        '<p class="author">{author}</p><p class="blurb">{blurb}</p>'
    )
    rule = xqmid.learn([detail(each, template) for each in OLD[:3]], kind="detail")
    with pytest.raises(DriftError):
        rule.extract(detail(NEW[0], re.sub('class="', 'class="x', template)))
