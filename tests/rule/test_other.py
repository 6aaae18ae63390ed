"""Text that no field reads, and that is no caption, is kept as `other`."""

from dataclasses import replace

import pytest

import xqmid
from xqmid.engine.saxon import run_rule
from xqmid.learning.finishing import rule_for
from xqmid.pattern import Field, Pattern

NAMES = ["New York", "Old Harbour", "Salt and Pepper", "Moss", "Paper Boats", "Night Tram"]
CARD = (
    "<li><h3><a href=/{n}>{name}</a></h3><p>By {name}son on day 2{n}</p><b>$1{n}<sup>99</sup></b>"
    "<button>Add to cart</button><span class=tools>secret-{n}{n}</span><i hidden>unseen {n}</i>{more}</li>"
)
FIELDS = (
    Field("h:h3", "title", linked=True),
    Field("h:p", "author", cut="^By (.+) on .*$"),
    Field("h:p", "day", cut="^By .+ on day ([0-9]+).*$"),
    Field("h:b", "price"),
)
PATTERN = Pattern("//h:ul/h:li", FIELDS, "//h:ul")


def page(first=CARD, start=0, more=""):
    cards = (
        (CARD if n else first).format(n=n + start, name=name, more="" if n else more)
        for n, name in enumerate(NAMES)
    )
    return xqmid.load(f"<meta charset=utf-8><ul>{''.join(cards)}</ul>".encode(), url="https://shop.example/")


@pytest.fixture(scope="module")
def rule():
    return rule_for(PATTERN, [page()], has_drops=True)


def others(rule, later):
    result = rule.run(later)
    rule.validate(result)
    assert result.xml == run_rule(rule.xquery, later.xhtml)
    return [record.get("other") for record in result.records if "other" in record]


def test_values_that_learning_missed_are_kept():
    assert others(rule_for(PATTERN, [page()]), page()) == [[f"secret-{n}{n}"] for n in range(6)]


def test_what_a_few_learnt_records_say_is_no_caption():
    rare = "<strong>Offline</strong><a href=/map>Map</a>"
    cards = (CARD.format(n=n, name=name, more=rare * (n < 2)) for n, name in enumerate(NAMES))
    learnt = xqmid.load(f"<ul>{''.join(cards)}</ul>".encode())
    kept = others(rule_for(PATTERN, [learnt]), learnt)
    assert [texts[1:] for texts in kept] == [["Offline"]] * 2 + [[]] * 4


@pytest.mark.parametrize("text", ["In stock", "WA", "07月02日"])
def test_a_state_a_code_or_a_day_that_all_records_share_is_no_caption(text):
    cards = (CARD.format(n=n, name=name, more=f"<em>{text}</em>") for n, name in enumerate(NAMES))
    learnt = xqmid.load(f"<meta charset=utf-8><ul>{''.join(cards)}</ul>".encode())
    assert [texts[1:] for texts in others(rule_for(PATTERN, [learnt]), learnt)] == [[text]] * 6


def test_captions_and_dropped_fields_are_known(rule):
    assert others(rule, page()) == others(rule, page(start=3)) == []
    assert "Add to cart" in rule.xquery and "secret" not in rule.xquery


@pytest.mark.parametrize(
    ("old", "new", "kept"),
    [
        ("{more}", "<em>Bestseller</em> 2 left", ["Bestseller", "2 left"]),
        ("{more}", "<em>New</em>", ["New"]),
        ("{more}", "<em>2</em>", ["2"]),
        ("Add to cart", "Sold out", ["Sold out"]),
        ("By {name}son on day 2{n}", "Anonymous", ["Anonymous"]),
        ("day 2{n}", "day 2{n}, revised", ["By New Yorkson on day 20, revised"]),
    ],
)
def test_new_text_is_kept(rule, old, new, kept):
    assert others(rule, page(CARD.replace(old, new))) == [kept]


@pytest.mark.parametrize(
    "card",
    [
        CARD.replace(">{name}<", "><mark>N</mark>ew&nbsp;<mark>York</mark><"),
        CARD.replace("{more}", " · <script>x = 1</script><svg><title>Icon</title></svg><em hidden>Soon</em>"),
    ],
)
def test_highlighting_separators_and_unseen_text_are_not(rule, card):
    assert others(rule, page(card)) == []


@pytest.mark.parametrize("change", [{"closed": True}, {"kind": "detail"}])
def test_declared_fields_and_detail_pages_have_no_other(change):
    closed = rule_for(replace(PATTERN, **change), [page()])
    assert others(closed, page(more="<em>Bestseller</em>")) == []
    assert "other" not in closed.xsd


def test_a_field_may_be_called_other():
    named = rule_for(replace(PATTERN, fields=(*FIELDS[:3], Field("h:b", "other"))), [page()], has_drops=True)
    result = named.run(page(more="<em>Bestseller</em>"))
    named.validate(result)
    assert (result.records[0]["other"], result.records[0]["other_"]) == ("$10⁹⁹", ["Bestseller"])


@pytest.mark.parametrize("sample", ["shop/page1", "hanbit/index", "library/index", "news/index"])
def test_what_learning_remembers_is_what_the_rule_gives(samples, sample):
    learnt = xqmid.load(samples / f"{sample}.html")
    assert others(xqmid.learn(learnt), learnt) == []
