"""Deciding between a list and detail pages."""

import pytest

import xqmid
from xqmid.learning.detail import is_detail

FACTS = {"Maker": "Aldera", "Weight": "1.2 kg", "Power": "1800 W", "Colour": "Steel", "Model": "KT-17"}


def page(title, body):
    return xqmid.load(f"<title>{title} - Shop</title><h1>{title}</h1>{body}".encode())


def cards(word):
    card = '<li class="row"><a href="/{0}{1}">{0} number {1}</a> <b>Price:</b> <span>${1}.50</span></li>'
    return "<ul>" + "".join(card.format(word, number) for number in range(8)) + "</ul>"


def decide(*pages, confidence=0.95):
    rows = [[node for node in each.body.walk() if "row" in node.classes] for each in pages]
    return is_detail(pages, rows, confidence)


def test_a_related_list_is_not_the_record():
    facts = "<p><b>Maker:</b> Aldera</p><p><b>Price:</b> $20.00</p>"
    assert decide(page("Kettle", f"{facts}<h2>You may also like</h2>{cards('Toaster')}"))


def test_a_specification_is_not_a_list():
    rows = "".join(f"<tr class=row><th>{label}</th><td>{value}</td></tr>" for label, value in FACTS.items())
    assert decide(page("Kettle", f"<table>{rows}</table>"))


def test_a_table_of_like_values_is_a_list():
    capitals = {"France": "Paris", "Peru": "Lima", "Ghana": "Accra", "Nepal": "Kathmandu", "Fiji": "Suva"}
    rows = "".join(
        f"<tr class=row><th>{label}</th><td>{value}</td></tr>" for label, value in capitals.items()
    )
    assert not decide(page("Capitals", f"<table>{rows}</table>"))


@pytest.mark.parametrize("confidence", [0.15, 0.4, 0.95])
def test_lists_of_different_things_stay_lists(confidence):
    def listing(word):
        return page(word, f"<p><b>Sort by:</b> name</p><p><b>Results:</b> {len(word)}</p>{cards(word)}")

    assert not decide(listing("Kettles"), confidence=confidence)
    assert not decide(listing("Kettles"), listing("Toasters"), listing("Irons"), confidence=confidence)


def test_prose_is_no_record():
    assert not decide(page("Notes", "<p>It rained all week.</p><p>Then it cleared.</p>"), confidence=0)


@pytest.mark.parametrize("count", [1, 2, 4])
def test_learn_decides(samples, count):
    films = sorted((samples / "films/marquee/film").glob("*.html"))[:count]
    assert xqmid.learn([xqmid.load(path) for path in films]).pattern.kind == "detail"
    assert (
        xqmid.learn(
            [xqmid.load(path) for path in sorted(samples.glob("shop/page*.html"))[:count]]
        ).pattern.kind
        == "list"
    )
