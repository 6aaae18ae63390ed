"""JSON and CSV as records, from bytes to a rule that stands alone."""

import json
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

import xqmid
from xqmid.engine.saxon import run_rule
from xqmid.errors import DriftError, LearnError, LimitError, PageError, UsageError
from xqmid.learning.overview import overview
from xqmid.mine import json_fields, json_records

TITLES = ["Salt and Sea", "If x<y & y>z", "겨울 정원", "The Long Way", "Maps of Ash", "Nine Rivers"]
BOOKS = [{"name": title, "url": f"/b/{at}", "price": 10.5 + at} for at, title in enumerate(TITLES)]
FRAME = "<!doctype html><title>Books</title><nav><a href=/>Home</a> <a href=/a>About</a> <a href=/h>Help</a></nav>"


def load(content):
    text = content if isinstance(content, str) else json.dumps(content)
    return xqmid.load(text.encode(), url="https://shop.example/api/books")


def records(content, **steering):
    """What the rule gives, which is valid and the same in a plain Saxon."""
    page = load(content)
    rule = xqmid.learn(page, **steering)
    result = rule.extract(load(content))
    etree.XMLSchema(etree.fromstring(rule.xsd.encode())).assertValid(result.root)
    assert etree.tostring(etree.fromstring(run_rule(rule.xquery, page.xhtml))) == etree.tostring(result.root)
    return result.records


def titles(content, **steering):
    return [each["title"] for each in records(content, **steering)]


def test_keys_give_names_and_roles_and_nesting_and_types_carry_over():
    book = """{"id": 12345678901234567890123, "name": "x<y or y>z", "url": "/b/1", "inStock": true, "mass": 1.5e-3,
        "price": {"amount": 1250.10, "currency": "EUR"}, "created_at": 1700000000, "day": "2024-03-04", "tags": ["a", "b"],
        "author": {"name": "Ann", "born": 1950}, "editions": [{"isbn": "0-1"}, {"isbn": "0-2"}], "body_html": "<p>A &amp; <b>B</b></p>"}"""
    first = records(f'{{"total": 2, "items": [{book}, {book.replace("x<y", "w")}]}}')[0]
    wanted = {
        "id": 12345678901234567890123,
        "title": "x<y or y>z",
        "title_href": "https://shop.example/b/1",
        "url": "https://shop.example/b/1",
        "in-stock": True,
        "mass": Decimal("0.0015"),
        "price": Decimal("1250.10"),
        "price_currency": "EUR",
        "created-at": datetime(2023, 11, 14, 22, 13, 20, tzinfo=UTC),
        "day": date(2024, 3, 4),
        "tags": ["a", "b"],
        "author": {"name": "Ann", "born": 1950},
        "editions": [{"isbn": "0-1"}, {"isbn": "0-2"}],
        "body-html": "A & B",
    }
    assert {key: first.get(key) for key in wanted} == wanted


FACETS = [{"name": f"Facet {at}", "count": at, "value": f"v{at}"} for at in range(30)]


@pytest.mark.parametrize(
    "content",
    [
        BOOKS,
        [None, *BOOKS],
        {"values": [["title", "price"], *([each["name"], str(each["price"])] for each in BOOKS)]},
        {"facets": FACETS, "data": {"found": BOOKS}},
        {"data": {"books": {"edges": [{"cursor": f"c{at}", "node": each} for at, each in enumerate(BOOKS)]}}},
        {"results": [each | {"reviews": FACETS} for each in BOOKS]},
        {"shelves": [{"label": "A", "items": BOOKS[:4]}, {"label": "B", "items": BOOKS[4:]}]},
        {f"b{at}": each for at, each in enumerate(BOOKS)},
        {"columns": ["title", "price"], "data": [[each["name"], each["price"]] for each in BOOKS]},
        "\n".join(map(json.dumps, BOOKS)) + "\n",
        f"jQuery17({json.dumps(BOOKS)});",
        f"\ufeff)]}}'\n{json.dumps(BOOKS)}",
    ],
)
def test_the_main_list_of_a_reply_is_found(content):
    assert titles(content) == TITLES


def test_an_array_in_a_json_lines_file_is_the_list(tmp_path):
    (file := tmp_path / "books.jsonl").write_text(json.dumps(BOOKS))
    assert [each["title"] for each in xqmid.learn(file).extract(file).records] == TITLES


def test_a_reply_about_one_thing_is_one_record():
    assert titles(BOOKS[0] | {"sku": "A-1", "photos": [{"src": "/1.jpg"}, {"src": "/2.jpg"}]}) == TITLES[:1]


def test_another_list_is_picked_by_its_path_or_an_example():
    reply = {"facets": FACETS, "items": BOOKS}
    assert len(records(reply, region="facets")) == len(records(reply, examples={"label": "Facet 3"})) == 30
    with pytest.raises(UsageError, match="items, facets"):
        records(reply, region="books")


def nuxt_table():
    table = [["Reactive", 1], {"data": 2}, {"books": 3}, []]
    for book in BOOKS:
        table[3].append(len(table))
        table += [dict(zip(book, range(len(table) + 1, len(table) + 4), strict=True)), *book.values()]
    return json.dumps(table)


STATE = json.dumps({"props": {"menu": FACETS, "books": BOOKS}})
ROWS = json.dumps(
    '1:I[7,[]]\n2:T3,a\nb3:["$","div",null,{"children":["$","$L1",null,'
    + json.dumps({"books": BOOKS})
    + "]}]\n"
)
LISTED = [{"@type": "ListItem", "position": at, "item": each} for at, each in enumerate(BOOKS)]
LITERALS = ",".join(
    f"{{name:'{each['name']}',url:'{each['url']}',price:a,old:void 0,new:!0,}}" for each in BOOKS
)


@pytest.mark.parametrize(
    "holder",
    [
        f'<script id="__NEXT_DATA__" type="application/json">{STATE}</script>',
        f'<script id="__NUXT_DATA__" type="application/json">{nuxt_table()}</script>',
        f"<script>window.__NUXT__=(function(a,b){{return {{data:[{{books:[{LITERALS}]}}]}}}}(9.5,null));</script>",
        f"<script>window.ga = []; window['__INITIAL_STATE__'] = {STATE}; start();</script>",
        f'<script>(window[Symbol.for("ApolloSSRDataTransport")] ??= []).push({STATE})</script>',
        f"<script>window.__STATE__ = JSON.parse({json.dumps(STATE)})</script>",
        f'<script>self.__next_f.push([1,{ROWS[:40]}"])</script><script>self.__next_f.push([1,"{ROWS[40:]}])</script>',
        f"<script>__sveltekit_x = {{}}; kit.start(app, {{data: [null, {{books: [{LITERALS.replace(':a', ':2')}]}}]}})</script>",
        f"<div data-page='{STATE.replace('&', '&amp;')}'></div>",
        f'<script type="application/ld+json">{json.dumps({"@graph": [{"@type": "ItemList", "itemListElement": LISTED}]})}</script>',
        "".join(
            f'<script type="application/ld+json">{json.dumps(each | {"@type": "Event"})}</script>'
            for each in BOOKS
        ),
    ],
    ids=lambda holder: holder[:40],
)
def test_a_page_that_shows_no_list_is_read_from_its_state(holder):
    assert titles(f"{FRAME}<div id=app></div>{holder}") == TITLES


def showing(state):
    cards = "".join(
        f"<li class=book><h2><a href=/b/{at}>{title.replace('<', '&lt;')}</a></h2> <b>${at}.50</b>"
        for at, title in enumerate(TITLES[:5])
    )
    return f'{FRAME}<ul>{cards}</ul><script id="__NEXT_DATA__" type="application/json">{state}</script>'


def test_what_a_page_shows_leads_and_inspect_offers_its_state():
    assert titles(showing(STATE)) == TITLES[:5]
    choice = next(each for each in overview([load(showing(STATE))]).choices if each.place)
    assert choice.place == "in JSON at __NEXT_DATA__.props.books"
    assert titles(showing(STATE), region=choice.number) == TITLES


def test_the_links_of_a_pages_head_are_not_its_list():
    links = [
        {"rel": "alternate", "title": f"Edition {n}", "href": f"/e/{n}", "date": f"202{n % 5}-01-{n + 1:02}"}
        for n in range(25)
    ]
    state = json.dumps({"head": {"link": links}, "props": {"books": BOOKS}})
    assert titles(f'{FRAME}<script id="__NEXT_DATA__" type="application/json">{state}</script>') == TITLES


@pytest.mark.parametrize(
    "state", [STATE[:-9], "[" * 100_000, "[" * 400 + "]" * 400, '{"a": [1e999999, "\\ud800"]}'], ids=len
)
def test_a_broken_state_does_not_fail_a_page_that_shows_its_records(state):
    assert titles(showing(state) + f"<script>window.__STATE__ = {state}</script>") == TITLES[:5]


@pytest.mark.parametrize(
    ("content", "error", "cause"),
    [
        (json.dumps(BOOKS)[:-20], PageError, "breaks off"),
        ('{"a": 1}\n{"a": 2,}\n{"a": 3}', PageError, "line 2"),
        ("[" * 201 + "]" * 201, LimitError, "200 levels"),
        ('{"a":' * 100_000, LimitError, "200 levels"),
        ('{"items": [], "total": 0}', LearnError, "no records"),
        ('{"error": {"code": 429, "message": "slow down"}}', LearnError, "slow down"),
        ("title,price\nSalt,1\nAsh,2,3\nSea,4\n", PageError, "line 3"),
        ('title,price\nSalt,1\nSea,4\n"Ash,2\n', PageError, "line 4"),
    ],
    ids=lambda each: str(each)[:20],
)
def test_bad_input_is_refused_with_its_cause(content, error, cause):
    with pytest.raises(error, match=cause):
        xqmid.learn(load(content))


@pytest.fixture(scope="module")
def rule():
    return xqmid.learn(load({"total": 6, "items": BOOKS}))


@pytest.mark.parametrize("reply", [{"total": 0, "items": []}, {"total": 0}, {"items": None}])
def test_an_empty_reply_has_no_records(rule, reply):
    assert rule.extract(load(reply)).records == []


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ({"error": "slow down", "items": []}, "slow down"),
        ({"total": 6, "data": BOOKS}, "no list"),
        ("<p>Sign in", "JSON|login"),
    ],
)
def test_a_reply_without_the_list_is_an_error(rule, reply, cause):
    with pytest.raises(DriftError, match=cause):
        rule.extract(load(reply))


def test_a_lone_record_in_place_of_the_list_is_read(rule):
    assert [each["title"] for each in rule.extract(load({"items": BOOKS[0]})).records] == TITLES[:1]


def test_a_new_key_is_kept_as_other(rule):
    found = rule.extract(load({"items": [BOOKS[0] | {"offer": {"until": "May"}}, *BOOKS[1:]]})).records
    assert found[0]["other"] == ["offer.until: May"]


@pytest.mark.parametrize("key", ["items", "data"])
def test_renamed_keys_are_drift_and_are_repaired(rule, key):
    later = [
        {"headline": f"{each['name']} 2", "url": each["url"], "cost": each["price"] + 1} for each in BOOKS
    ]
    page = load({key: later})
    with pytest.raises(DriftError):
        rule.extract(page)
    found = xqmid.repair(rule, page).extract(page).records
    assert [(each["title"], each["price"]) for each in found] == [
        (each["headline"], each["cost"]) for each in later
    ]


def test_numbers_that_gain_a_currency_are_repaired_under_the_same_schema(rule):
    page = load({"items": [each | {"price": f"${each['price']}0"} for each in BOOKS]})
    repaired = xqmid.repair(rule, page)
    assert repaired.xsd == rule.xsd
    assert [each["price"] for each in repaired.extract(page).records] == [each["price"] for each in BOOKS]


def test_money_that_is_declared_as_a_decimal_meets_its_schema():
    found = records([each | {"price": f"${each['price']}0"} for each in BOOKS], fields={"price": "decimal"})
    assert found[0] == {"price": Decimal("10.50"), "price_currency": "USD"}


def test_the_entries_of_an_unexpected_array_do_not_run_together(rule):
    reply = {"items": [BOOKS[0] | {"name": ["a", "b"], "price": [1, 2]}, *BOOKS[1:]]}
    first = rule.run(load(reply)).records[0]
    assert (first["title"], first["price"]) == ("a b", None)


def test_reading_one_of_several_arrays_of_plain_values_is_doubted():
    rule = xqmid.learn(
        load({"hourly": {"time": ["2024-01-01", "2024-01-02", "2024-01-03"], "temp": [1, 2, 3]}})
    )
    assert "hourly.time" in rule.doubts[0]


def test_a_key_that_only_one_of_many_records_has_is_a_field(monkeypatch):
    monkeypatch.setattr(json_records, "_LEARNT", 1)
    assert records([*BOOKS[:2], BOOKS[2] | {"tags": ["a"]}, *BOOKS[3:]])[2]["tags"] == ["a"]


def test_records_by_id_keep_their_ids():
    found = records({f"b{at}": each for at, each in enumerate(BOOKS)})
    assert [each["key"] for each in found] == [f"b{at}" for at in range(len(BOOKS))]


def test_keys_past_the_limit_are_kept_as_other(monkeypatch):
    monkeypatch.setattr(json_fields, "MOST_KEYS", 3)
    assert records([{"rare": 1} | BOOKS[0], *BOOKS[1:]])[0]["other"] == ["rare: 1"]


WORDS = st.text(st.sampled_from("ab<>&\"'\\/{}[],;é한"), min_size=1, max_size=8).map("x{}".format)


@given(st.lists(st.tuples(WORDS, st.integers(-(10**30), 10**30)), min_size=1, max_size=4))
def test_any_text_and_number_come_out_as_they_went_in(rule, rows):
    page = load({"items": [{"name": text, "url": "/b", "price": number} for text, number in rows]})
    assert [(each["title"], each["price"]) for each in rule.run(page).records] == rows


CSV = 'Name,Price,Added\n"Salt, Sea",12.50,2024-03-04\nCafé,1200.00,2024-03-15\nAsh,3.00,2024-04-01\n'


@pytest.mark.parametrize(
    "data",
    [
        CSV.encode(),
        f"```csv\n{CSV}```\n".encode(),
        CSV.replace("\n", "\r\n").encode("utf-16"),
        CSV.replace("\n", "\r").encode("cp1252"),
        f"My list,,\n,,\n{CSV},,\nTotal,1215.50,\n".encode("utf-8-sig"),
        "sep=;\nName;Price;Added\nSalt, Sea;12,50;04.03.2024\nCafé;1.200,00;15.03.2024\nAsh;3,00;01.04.2024".encode(),
    ],
)
def test_a_csv_file_reads_the_same_however_it_was_saved(data, tmp_path):
    (file := tmp_path / "list.csv").write_bytes(data)
    assert [
        (each["name"], each["price"], each["added"]) for each in xqmid.learn(file).extract(file).records
    ] == [
        ("Salt, Sea", Decimal("12.5"), date(2024, 3, 4)),
        ("Café", 1200, date(2024, 3, 15)),
        ("Ash", 3, date(2024, 4, 1)),
    ]


def test_markup_with_no_text_is_an_absent_value():
    rows = [{"title": f"Post {n}", "body": f"<p>{'Some words' * (n % 2)}</p>"} for n in range(4)]
    page = xqmid.load(json.dumps(rows).encode())
    assert [each.get("body") for each in xqmid.learn(page).extract(page).records] == [None, "Some words"] * 2


def learn_csv(text):
    page = xqmid.load(text.encode())
    rule = xqmid.learn(page)
    return rule, rule.extract(page)


def test_numbers_with_exponents_in_csv_are_numbers_unless_they_name_something():
    _, result = learn_csv("name,dose,sku\nSalt,1e-05,9.7E+12\nAsh,0.25,9.8E+12\nMoss,1.25E+03,9.9E+12\n")
    assert [each["dose"] for each in result.records] == [Decimal("0.00001"), Decimal("0.25"), 1250]
    assert result.records[0]["sku"] == "9.7E+12"


def test_one_column_of_a_csv_file_settles_the_decimal_mark_of_another():
    rule, result = learn_csv("name;price;copies\nSalt;12,50;3\nAsh;7,25;1.400\nMoss;3,10;12\n")
    assert ([each["copies"] for each in result.records], rule.doubts) == ([3, 1400, 12], ())


def test_a_decimal_mark_that_nothing_settles_is_a_doubt():
    rule, result = learn_csv("name;copies\nSalt;3\nAsh;1.400\nMoss;12\n")
    assert result.records[1]["copies"] == "1.400"
    assert "copies stays text" in rule.doubts[0]


def test_prices_with_no_currency_have_no_column_for_it(tmp_path):
    _, result = learn_csv("title,price\nSalt,12.50\nAsh,7.25\nMoss,3.10\n")
    result.save(tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text("utf-8-sig").splitlines()[:2] == ["title,price", "Salt,12.50"]


def test_visible_records_lead_over_their_variants_in_the_state():
    variants = [book | {"colour": f"Shade {n}"} for book in BOOKS for n in range(8)]
    assert titles(showing(json.dumps({"props": {"products": variants}}))) == TITLES[:5]
