"""Small pages that the list-or-detail, field and role models must get right, with no corpus at hand."""

import json

import pytest

import xqmid
from xqmid.learning.detail import with_doubt
from xqmid.mine.detail import page_type
from xqmid.pattern import Pattern

PROSE = "<p>" + "It boils a full litre in three minutes and keeps it warm for an hour. " * 3 + "</p>"
MENU = "<nav><a href=/>Home</a> <a href=/kitchen>Kitchen</a> <a href=/garden>Garden</a></nav>"
THINGS = ["Copper Pan", "Bread Knife", "Salad Bowl", "Egg Timer", "Oak Board", "Tea Towel", "Pepper Mill"]


def page(title, body, head=""):
    html = (
        f"<meta charset=utf-8><title>{title} | Hearth</title>{head}{MENU}<main><h1>{title}</h1>{body}</main>"
    )
    return xqmid.load(html.encode(), url="https://hearth.example/a")


def cards(count):
    card = (
        '<div class="c1"><a href="/o/{0}"><img src="/{0}.jpg">{1}</a><span class="c2">${0}9.50</span></div>'
    )
    return f"<div>{''.join(card.format(n + 1, THINGS[n % 7]) for n in range(count))}</div>"


def extract(loaded):
    return xqmid.learn([loaded]).extract(loaded).records


def product(offer, head=""):
    body = f"{offer}<button>Add to cart</button>{PROSE}<h2>You may also like</h2>{cards(7)}"
    [record] = extract(page("Steel Kettle", body, head))
    return record


@pytest.mark.parametrize(
    "offer",
    [
        '<div class="x1">$39.90</div>',
        "<div><s>$59.90</s> <b>$39.90</b></div>",
        "<div><b>$39.90</b> <del>$59.90</del> <small>Save $20.00</small></div>",
        "<p>List price: $59.90</p><p>Our price: $39.90</p>",
        '<p class="old-price"><span class="price">$59.90</span></p><p><span class="price">$39.90</span></p>',
        "<div>39,90 €</div><p>Versand: 4,95 €</p>",
        "<div>R$ 39,90</div><p>ou 3 x R$ 13,30</p>",
        "<div><span>59,90 €</span> <span>39,90 €</span> <span>-33%</span></div>",
        "<div>RRP: £59.90<br>Now: £39.90<br>Save: £20.00</div>",
        "<div><em>De: <b>R$ 59,90</b></em> <em>Por: <b>R$ 39,90</b></em></div>",
        "<div>39,90 € / 300,63 kn</div>",
        "<div>39,90 € TTC <s>59,90 €</s> -33%</div>",
        "<div>39<sup>€90</sup></div>",
        "<div><b>39</b> <i>,90</i> <i>€</i></div>",
        "<div><i>$</i> <b>39</b> <sup>90</sup></div>",
        "<div><b>39</b> <span>90</span> <i>zł</i></div>",
        '<div class="price"><sup>$</sup>39<sup>.90</sup></div>',
    ],
)
def test_the_price_is_what_the_thing_costs_now(offer):
    record = product(offer)
    assert (record["title"], float(record["price"])) == ("Steel Kettle", 39.9)


@pytest.mark.parametrize(
    "line",
    ["<p>SKU: {}</p>", "<p>Artikelnummer: {}</p>", "<p>Item #{}</p>", '<span class="product-sku">{}</span>'],
)
@pytest.mark.parametrize("sku", ["KT-2041", "0048213", "USD1026"])
def test_the_sku_is_text_under_its_own_name(line, sku):
    assert product(f"{line.format(sku)}<div>$39.90</div>")["sku"] == sku


def test_a_shown_price_beats_a_stale_stated_one():
    stated = {"@type": "Product", "name": "Steel Kettle", "sku": "KT-2041", "offers": {"price": "59.90"}}
    head = f'<script type="application/ld+json">{json.dumps(stated)}</script>'
    record = product("<div><del>$59.90</del> <b>$39.90</b></div>", head)
    assert (float(record["price"]), float(record["old-price"]), record["sku"]) == (39.9, 59.9, "KT-2041")


def test_a_product_with_no_price_borrows_none():
    record = product("<p>Brand: Aldera</p><p>Weight: 1.2 kg</p>")
    assert record.keys() >= {"title", "brand", "weight", "description"}
    assert not any("price" in name for name in record)


def test_an_article_has_its_author_date_and_text():
    body = f"<p>By Ann Lee</p><time>4 March 2021</time><div>{PROSE * 6}</div>"
    [record] = extract(page("Why kettles sing", body))
    assert (record["author"], str(record["date"])) == ("Ann Lee", "2021-03-04")
    assert record["text"].count("It boils") == 18


def test_an_article_outweighs_the_cards_below_it():
    body = f"<p>By Ann Lee</p><div>{PROSE * 8}</div>{cards(7)}"
    assert [record["title"] for record in extract(page("Why kettles sing", body))] == ["Why kettles sing"]


def test_what_a_page_states_settles_a_close_call():
    stated = {"@type": "Product", "name": "Steel Kettle", "offers": {"price": "39.90"}}
    head = f'<meta property="og:type" content="product"><script type="application/ld+json">{json.dumps(stated)}</script>'
    assert len(extract(page("Steel Kettle", cards(4), head))) == 1
    assert len(extract(page("Steel Kettle", cards(4)))) == 4


@pytest.mark.parametrize("count", [2, 3, 4, 24])
def test_a_few_records_are_a_list(count):
    assert len(extract(page("Kitchen", cards(count)))) == count


def test_three_records_with_labels_are_a_list():
    job = "<div class=job><h3><a href=/j/{0}>{1} maker</a></h3><p>Town: {1}ton</p><p>Pay: ${0}0,000</p></div>"
    assert len(extract(page("Jobs", "".join(job.format(n + 3, THINGS[n]) for n in range(3))))) == 3


@pytest.mark.parametrize("head", ["", "<tr><th>Item</th><th>Price</th></tr>"])
def test_a_price_list_is_a_list(head):
    rows = "".join(f"<tr><td>{thing}</td><td>£{n + 1}.20</td></tr>" for n, thing in enumerate(THINGS))
    assert len(extract(page("Our prices", f"<table>{head}{rows}</table>"))) == len(THINGS)


def test_a_page_of_several_tables_is_a_list(samples):
    assert xqmid.learn(samples / "tables" / "index.html").pattern.kind != "detail"


def test_a_thread_is_a_list_of_posts():
    post = '<div class="post"><a class="user" href="/u/{0}">cook{0}</a> <time>{0} May 2021</time>{1}</div>'
    posts = "".join(post.format(n + 1, PROSE.replace("litre", THINGS[n])) for n in range(5))
    assert len(extract(page("Why does my kettle sing?", posts))) == 5


def test_a_plain_list_is_settled_without_reading_its_text(monkeypatch):
    monkeypatch.delattr(page_type, "describe_pages")
    assert len(extract(page("Kitchen", cards(40), '<link rel="next" href="?page=2">'))) == 40


@pytest.mark.parametrize(
    ("kind", "probability", "option"),
    [
        ("detail", 0.6, "--kind list"),
        ("list", 0.4, "--kind detail"),
        ("detail", 0.95, ""),
        ("list", 0.05, ""),
    ],
)
def test_a_close_call_names_the_option_that_settles_it(kind, probability, option):
    doubts = with_doubt(Pattern(".", (), ".", kind=kind), probability).doubts
    assert [option in doubt for doubt in doubts] == [True] * bool(option)
