"""Changes that touch only some of a page's records are read rightly, or not in silence."""

import pytest

import xqmid
from tests.shops import CARD, books, cards, entries, page, table
from xqmid import DriftError
from xqmid.errors import RepairError
from xqmid.rule import rule as rule_module
from xqmid.rule.rule import read_profile

OLD, NEW = books(1, 12), books(2, 12)
AUTHOR, PRICE = '<span class="author">{author}</span>', '<span class="price">${price}</span>'


def mixed(other, at, records=NEW):
    written = ((other if n in at else CARD).format(**each) for n, each in enumerate(records))
    return page(f'<ul id="books">{"".join(written)}</ul>')


@pytest.fixture(scope="module")
def rule():
    return xqmid.learn(page(cards(OLD)), "shop")


@pytest.mark.parametrize("at", [[1], [1, 4]])
@pytest.mark.parametrize(
    "other",
    [
        CARD.replace(AUTHOR, '<a class="writer" href="/w">{author}</a>'),
        CARD.replace('"published"', '"preorder"'),
        CARD.replace('h3 class="title"', 'h2 class="big"').replace("/h3", "/h2"),
        CARD.replace('"book"', '"featured"'),
    ],
    ids=["author", "date", "title", "record"],
)
def test_unseen_markup_in_a_record_or_two_is_drift_and_repairs(rule, other, at):
    with pytest.raises(DriftError):
        rule.extract(changed := mixed(other, at))
    assert xqmid.repair(rule, changed).extract(changed).records == rule.extract(mixed(CARD, [])).records


def test_a_record_that_gives_no_field_is_not_dropped_in_silence(rule):
    other = '<li class="book"><b>{title}</b> <i>{author}</i> <u>${price}</u> <tt>{day:%d %B %Y}</tt></li>'
    with pytest.raises(DriftError, match="11 of 12"):
        rule.extract(mixed(other, [1]))


def test_a_second_value_in_new_markup_is_kept_as_other(rule):
    changed = mixed(CARD.replace(AUTHOR, AUTHOR + ' <span class="coauthor">Zed Other</span>'), [1])
    record = rule.extract(changed).root[1]
    assert (record.findtext("author"), record.findtext("other")) == (NEW[1]["author"], "Zed Other")


def test_a_lower_price_beside_the_old_one_is_drift_and_no_repair(rule):
    changed = mixed(CARD.replace(PRICE, '<span class="price">$99.00</span> <b class="now">${price}</b>'), [1])
    with pytest.raises(DriftError, match="price may be wrong"):
        rule.extract(changed)
    with pytest.raises(RepairError):
        xqmid.repair(rule, changed)


def test_an_optional_price_in_unseen_markup():
    rule = xqmid.learn(mixed(CARD.replace(PRICE, ""), [2, 5, 8], OLD))
    assert len(rule.extract(mixed(CARD.replace(PRICE, ""), [1]))) == 12
    with pytest.raises(DriftError, match="price is in 11 of 12"):
        rule.extract(mixed(CARD.replace('"price"', '"deal"'), [1]))


@pytest.mark.parametrize(
    "other",
    [
        CARD.replace(PRICE, PRICE + "<em>Staff Pick</em>"),
        CARD.replace(AUTHOR, '<em class="badge">Staff Pick</em>'),
        CARD.replace(PRICE, PRICE + "<small>+ $3.99 delivery</small>"),
        CARD.replace(PRICE, PRICE + "<del>$99.00</del>"),
        CARD.replace(PRICE, '<b class="out">Sold out</b>'),
        CARD.replace('"book"', '"book featured"').replace("</li>", '<p class="blurb">{blurb}</p></li>'),
    ],
    ids=["note", "badge", "fee", "struck", "sold", "featured"],
)
def test_extras_in_a_record_are_content(rule, other):
    assert len(rule.extract(mixed(other, [1]))) == 12


def test_a_strip_in_the_records_markup_is_drift_and_repairs():
    def shelf(heading):
        return page(f'<ul id="books">{entries(NEW)}<h2>{heading}</h2>{entries(OLD[:4])}</ul>')

    rule = xqmid.learn(page(cards(OLD)))
    assert len(rule.extract(shelf("Poetry"))) == 16
    with pytest.raises(DriftError, match='4 entries under "Recently viewed"'):
        rule.extract(changed := shelf("Recently viewed"))
    assert xqmid.repair(rule, changed).extract(changed).records == rule.extract(page(cards(NEW))).records


def test_an_icon_may_go_from_a_column_that_is_still_read():
    def listed(records, icon):
        return page(table(records, {"Title": icon + '<a href="/b/{id}">{title}</a>', "Price": "${price}"}))

    rule = xqmid.learn(listed(OLD, '<a href="/p/{id}"><img src="/pdf.gif" alt="PDF file"></a> '))
    assert len(rule.extract(listed(NEW, ""))) == 12


def test_a_rare_field_that_is_absent_costs_no_second_run(monkeypatch):
    rule = xqmid.learn(mixed(CARD.replace("</li>", '<p class="blurb">{blurb}</p></li>'), [2, 5], OLD))
    assert 2 in [each.filled for each in read_profile(rule).fields.values()]
    runs, evaluate = [], rule_module.evaluate
    monkeypatch.setattr(rule_module, "evaluate", lambda *given: runs.append(1) or evaluate(*given))
    assert len(rule.extract(page(cards(NEW[:6])))) == 6
    assert len(runs) == 1


def test_more_price_ranges_than_were_learnt_are_content():
    ranged = CARD.replace("${price}", "${price} - $99.00")
    rule = xqmid.learn(mixed(ranged, [1, 4, 7], OLD))
    assert len(rule.extract(mixed(ranged, range(11)))) == 12
