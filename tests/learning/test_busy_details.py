"""Detail pages among other records, in old layouts and in two layouts at once, read with a domain."""

import pytest
from lxml import etree

import xqmid

TITLES = ["Salt Road", "The Undertow", "Paper Moons", "A Winter Orchard"]
PEOPLE = ["Ann Lee", "Bo Chan", "Cy Okafor", "Di Moreno"]
PRICES = ["$24.99", "$8.50", "$112.00", "$61.25"]
PROSE = "<p>" + "It is light enough to carry all day and strong enough for the hardest work. " * 3 + "</p>"


def page(title, body):
    html = f"<meta charset=utf-8><title>{title} | Sitely</title><nav>Home</nav>{body}"
    return xqmid.load(html.encode(), url="https://sitely.example/a/")


def site(body):
    return [page(title, body(n).replace("<>", f"<h1>{title}</h1>")) for n, title in enumerate(TITLES)]


def column(pages, name, domain=None, kind="detail"):
    rule = xqmid.learn(pages, domain=domain, kind=kind)
    found = (etree.fromstring(rule.extract(each).xml.encode()).iterfind(f"*/{name}") for each in pages)
    return ["|".join(each.get("text") or each.text for each in elements) for elements in found]


def trained(name, **fields):
    def example(n):
        facts = "".join(f"<p><b>{key}:</b> {values[n]}</p>" for key, values in fields.items())
        known = {"name": TITLES[n], **{key: values[n] for key, values in fields.items()}}
        return page(TITLES[n], f"<h1>{TITLES[n]}</h1>{facts}"), known

    return xqmid.Domain.train(name, map(example, range(2)))


def teasers(n, count):
    item = '<div><a href="/p/{0}">Other thing {0}</a> Price: <b class="price">${0}.10</b></div>'
    return "<div>" + "".join(item.format(10 * n + each) for each in range(count)) + "</div>"


def test_a_teasers_labelled_price_is_not_the_records():
    pages = site(lambda n: f"<><div>{PRICES[n]}</div>{PROSE}{teasers(n, 4)}")
    assert column(pages, "price", "product") == PRICES


def test_a_sale_price_stands_in_for_the_usual_one():
    def body(n):
        sale = f"<p>Was: <s>$200.00</s></p><p>Sale price: <b>{PRICES[n]}</b></p>"
        return "<>" + (sale if n % 2 else f"<p>Price: <i>{PRICES[n]}</i></p>") + PROSE

    assert column(site(body), "price", "product") == PRICES


def test_a_list_price_is_the_price_only_where_there_is_no_other():
    alone = site(lambda n: f"<><p>List price: {PRICES[n]}</p>")
    assert column(alone, "price", "product") == PRICES
    both = site(lambda n: f"<><p>List price: ${(30, 12, 140, 75)[n]}.00</p><div>{PRICES[n]}</div>")
    assert column(both, "price", "product") == PRICES


@pytest.mark.parametrize("domain", [None, "film"])
def test_two_layouts_give_one_record(domain):
    def body(n):
        if n % 2:
            return f"<><dl><dt>Director</dt><dd>{PEOPLE[n]}</dd></dl>"
        return f'<div class="name">{TITLES[n]}</div><p><b>Director:</b> {PEOPLE[n]}</p>'

    assert column(site(body), "title", domain) == TITLES
    assert column(site(body), "director", domain) == PEOPLE


def test_a_line_is_found_by_its_form_where_lines_come_and_go():
    phones = [f"(212) 555-01{n}0" for n in range(4)]
    pages = site(
        lambda n: f"<p>Call: 800-555-0199</p><><p>{n}4 Mill Lane<br>{'Rear<br>' * (n % 2)}{phones[n]}</p>"
    )
    assert column(pages, "phone", trained("inn", phone=phones)) == phones


def test_cells_that_only_make_room_are_passed_over():
    row = "<tr><td><b>{}</b></td><td></td><td><b>{}</b></td></tr>"
    pages = site(
        lambda n: (
            f"<><table>{row.format('Maker', PEOPLE[n])}{row.format('Cost', PRICES[n]) * (n > 0)}</table>"
        )
    )
    assert column(pages, "maker") == PEOPLE


@pytest.mark.parametrize("line", ["Published by {} on {}", "Published {1} by {0}"])
def test_a_sentence_gives_its_name_and_its_date(line):
    houses = ["Lantern Press", "Corvid Books", "Harrow & Finch", "Alder House"]
    dates = [f"March {n + 1}, 2015" for n in range(4)]
    pages = site(lambda n: f"<><p>{line.format(houses[n], dates[n])}</p>")
    assert column(pages, "publisher", "book") == houses
    assert column(pages, "published", "book") == dates


def test_a_date_within_a_value_is_read_but_no_part_of_an_isbn():
    pages = site(lambda n: f"<><p>Publisher: Corvid (May {n + 1}, 2010)</p>")
    assert column(pages, "published", "book") == [f"May {n + 1}, 2010" for n in range(4)]
    pages = site(lambda n: f"<><p>ISBN: 978-5-44{n}-24393-3</p>")
    assert column(pages, "published", "book") == [""] * 4


def test_one_label_for_two_values():
    domain = trained("player", height=["6-5", "6-9"], weight=["205", "240"])
    pages = site(lambda n: f"<><p>Height/Weight: 6-{n}/21{n}</p>")
    assert column(pages, "height", domain) == [f"6-{n}" for n in range(4)]
    assert column(pages, "weight", domain) == [f"21{n}" for n in range(4)]


def test_inches_are_no_preposition():
    pages = site(lambda n: f"<><p>Height: 6 ft {n} in</p>")
    assert column(pages, "height") == [f"6 ft {n} in" for n in range(4)]


def test_a_column_of_variants_and_a_role_after_its_name():
    def variants(n):
        rows = "".join(f"<tr><td>Trim {k}</td><td>{k}.{n}L V6</td><td>{n + k}</td></tr>" for k in (2, 3))
        return f"<><table><tr><th>Style</th><th>Engine</th><th>Doors</th></tr>{rows}</table>"

    domain = trained("car", engine=["2.4L V6", "3.0L V8"])
    assert column(site(variants), "engine", domain) == [f"2.{n}L V6|3.{n}L V6" for n in range(4)]
    row = '<tr><td><a href="/who">{}</a></td><td>{}</td></tr>'
    pages = site(
        lambda n: f"<><table>{row.format('Ed Ray', 'Actor') * n}{row.format(PEOPLE[n], 'Director')}</table>"
    )
    assert column(pages, "director", "film") == PEOPLE


def test_a_heading_with_a_link_in_it_is_one_label():
    fact = '<><div><h4>Director (<a href="/help">credited</a>)</h4> {} <a href="/all">See all</a></div>'
    assert column(site(lambda n: fact.format(PEOPLE[n])), "director", "film") == PEOPLE


def test_a_higher_heading_ends_the_related_items():
    def body(n):
        facts = f'<p>Director: <a href="/who">{PEOPLE[n]}</a></p>'
        return f"<><h3>Related</h3>{teasers(n, 3)}<h2>Details</h2>{facts}"

    assert column(site(body), "director") == PEOPLE


def test_recognised_facts_outrank_a_long_list_below_them():
    pages = site(lambda n: f"<><p>by {PEOPLE[n]}</p><p>March {n + 1}, 2015</p>{teasers(n, 30)}")
    assert column(pages, "author", "book", kind="auto") == PEOPLE


def test_a_lone_pages_form_is_no_part_of_its_record():
    form = '<p><label for="d">Date:</label><input id="d"> mm/dd/yyyy</p>'
    lone = page("Salt Road", f"<h1>Salt Road</h1><p>Dress Code: Casual</p><p>Chef: Ann Lee</p>{form}")
    [record] = xqmid.learn([lone], kind="detail").extract(lone).records
    assert record == {"title": "Salt Road", "dress-code": "Casual", "chef": "Ann Lee"}


def test_records_that_start_like_labels_stay_a_list():
    topics = [
        f"{kind} {thing}"
        for kind in ("Town", "School", "County")
        for thing in ("Sales", "Votes", "Roads", "Fees")
    ]

    def listing(n, title):
        item = (
            '<li><b>{0}:</b> whether the council may act in case {1}. <a href="/o/{1}">Opinion {1}</a></li>'
        )
        items = (item.format(topic, 100 * n + k) for k, topic in enumerate(topics) if k % 3 != n)
        return page(title, f"<h1>{title}</h1><ul>{''.join(items)}</ul>")

    assert xqmid.learn([listing(*each) for each in enumerate(TITLES[:3])]).pattern.kind == "list"
