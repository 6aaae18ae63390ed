"""Deciding between a list and detail pages."""

import pytest

import xqmid
from tests.pages import TITLES, column, each, extracted, site
from xqmid.learning.detail import judge_detail

FACTS = {"Maker": "Aldera", "Weight": "1.2 kg", "Power": "1800 W", "Colour": "Steel", "Model": "KT-17"}


def page(title, body):
    return xqmid.load(f"<title>{title} - Shop</title><h1>{title}</h1>{body}".encode())


def cards(word):
    card = '<li class="row"><a href="/{0}{1}">{0} number {1}</a> <b>Price:</b> <span>${1}.50</span></li>'
    return "<ul>" + "".join(card.format(word, number) for number in range(8)) + "</ul>"


def decide(*pages, confidence=0.95):
    rows = [[node for node in each.body.walk() if "row" in node.classes] for each in pages]
    return judge_detail(pages, rows, confidence) > 0.5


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


BOOKS = [
    ("Amber Tide", "Ann Lee", "Tor Books", "4 March 2015", "6-5", 205),
    ("Iron Crown", "Bo Chan", "Vintage", "9 June 2011", "7-0", 251),
    ("Lost Signal", "Cy Moss", "Penguin Group", "21 May 2019", "6-11", 230),
]
PROSE = "It tells of {} and of all that followed, at some length and with many turns of the plot. " * 3


def records(body, domain=None, count=3):
    pages = [
        page(book[0], body.format(*book, prose=PROSE.format(*book[:3]), cards=cards(book[2])))
        for book in BOOKS
    ]
    rule = xqmid.learn(pages[:count], domain=domain)
    return rule.extract(pages[0]).records


def test_unlabelled_values_above_a_list_are_a_record():
    body = "<div class=who>{1}</div><div class=house>{2}</div><div class=when>{3}</div><p>{prose}</p>{cards}"
    [record] = records(body)
    assert {"Amber Tide", "Ann Lee", "Tor Books"} <= set(map(str, record.values()))


@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize("heading", ["", "<h2>Most popular</h2>"])
def test_an_introduction_does_not_make_a_list_a_record(count, heading):
    body = "<p class=intro>{prose}</p><p class=date>{3}</p><p class=n>{5} results</p>" + heading + "{cards}"
    assert len(records(body, count=count)) == 8


@pytest.mark.parametrize("count", [1, 3])
def test_labels_that_share_a_text_are_split(count):
    [record] = records("<p>Height: {4} &nbsp; Weight: {5}, Born: {3}</p><p>{prose}</p>", count=count)
    assert [str(record[name]) for name in ("height", "weight", "born")] == ["6-5", "205", "2015-03-04"]


def test_the_imprint_is_not_the_records():
    [record] = records(
        "<p>Author: {1}</p><p>Pages: {5}</p><p>Out: {3}</p><footer>Phone: 555-010-9999</footer>"
    )
    assert "phone" not in record


def test_a_lone_page_keeps_its_price_and_description():
    [record] = records("<p class=price>${5}.50</p><p>Author: {1}</p><p>Out: {3}</p><p>{prose}</p>", count=1)
    assert (str(record["price"]), record["description"][:8]) == ("205.50", "It tells")


def test_a_domain_finds_values_within_a_line():
    [record] = records(
        "<p class=line>Paperback · {3} · {5} pages</p><p>Written by {1}</p><p>{prose}</p>", "book"
    )
    assert (record["author"], str(record["published"])) == ("Ann Lee", "2015-03-04")


def test_a_few_long_posts_are_a_list():
    text = "<p>All that {author} has to say on the matter takes a good many words, and these are but some of them.</p>"
    post = f'<div class="post"><h2><a href="/p/{{n}}">{{title}}</a></h2><span>{{date}}</span><div>{text * 7}</div></div>'
    assert column(extracted(site(*each(post, 3))), "title") == TITLES[:3]
