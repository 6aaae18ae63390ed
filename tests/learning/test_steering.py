import pytest

import xqmid
from tests.pages import AUTHORS, PRICES, TITLES, column, each, extracted, names, site

CARD = '<div class="book"><h3><a href="/b/{n}">{title}</a></h3><p>Edition {n}7 of the year</p><b>${price}</b></div>'
PAGE = site(
    f'<div id="books">{"".join(each(CARD))}</div>',
    f'<ul id="people">{"".join(each("<li><i>{author}</i> <span>{date}</span></li>", 3))}</ul>',
)


def learnt(**steering):
    return extracted(PAGE, xqmid.learn([PAGE], **steering))


@pytest.mark.parametrize(
    "region", ["#people", "#people li", "//ul[@id='people']", "//h:ul[@id='people']/h:li"]
)
def test_a_selector_picks_the_records_or_what_holds_them(region):
    assert column(learnt(region=region), "author") == AUTHORS[:3]


def test_a_number_picks_a_region():
    assert column(learnt(region=1), "title") == TITLES[:6]
    assert AUTHORS[:3] in [column(learnt(region=number), "author") for number in (2, 3, 4)]


def test_an_example_picks_the_region_and_names_the_field():
    assert column(learnt(examples={"person": "Bo Sample"}), "person") == AUTHORS[:3]
    assert column(learnt(examples={"cost": "$12.50"}), "cost") == PRICES[:6]


def test_an_example_within_a_text_is_cut_out():
    assert column(learnt(examples={"edition": "27"}), "edition")[1:3] == ["17", "27"]


def test_rename_and_drop():
    root = learnt(rename={"price": "가격"}, drop=["title"])
    assert column(root, "가격") == PRICES[:6]
    assert "title" not in names(root)


def test_a_dropped_name_is_free_for_another_field():
    assert column(learnt(rename={"price": "title"}, drop=["title"]), "title") == PRICES[:6]


def test_a_namespace():
    root = learnt(name="shop", namespace="urn:example:shop")
    assert root.tag == "{urn:example:shop}shop"
    assert column(root, "{urn:example:shop}price") == PRICES[:6]


@pytest.mark.parametrize(
    ("steering", "message"),
    [
        ({"region": 99}, "no region 99"),
        ({"region": "#nowhere"}, "selects no visible text"),
        ({"region": "li:::"}, "neither a number"),
        ({"region": "//li["}, "neither a number"),
        ({"examples": {"price": "$77777"}}, "examples"),
        ({"rename": {"prise": "cost"}}, "no field prise; the fields are title"),
        ({"rename": {"price": "title"}}, "two fields"),
        ({"rename": {"price": "a b"}}, "cannot name a field"),
        ({"drop": ["nothing"]}, "no field nothing"),
        ({"name": "1st"}, "cannot name"),
        ({"kind": "grid"}, "no kind"),
        ({"namespace": "not a uri"}, "cannot be the namespace"),
    ],
)
def test_mistakes_are_named(steering, message):
    with pytest.raises(xqmid.XqmidError, match=message):
        xqmid.learn([PAGE], **steering)
