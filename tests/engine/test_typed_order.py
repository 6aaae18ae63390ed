import pytest
import xmlschema

from tests.workspaces import TITLE, list_rule, listing
from xqmid.engine.errors import EvaluationError
from xqmid.pattern import Field

ITEMS = 'for $i in doc("shop")/*/*'


@pytest.fixture
def shop(desk):
    desk.saved("shop", ("a", 100), ("b", "Sold out"), ("c", 9), ("d", 20), ("e", 9))
    desk.xml("plain", "<plain><item><price>9</price></item><item><price>100</price></item></plain>")
    return desk


@pytest.mark.parametrize(
    ("clauses", "titles"),
    [
        ("order by $i/price", "bceda"),
        ("order by $i/price descending", "adceb"),
        ("order by($i/price)empty greatest (: , :), $i/title descending", "ecdab"),
        ("let $p := $i/price stable order by $i/title = 'a', $p[1] descending", "dceba"),
        ("order by if ($i/title) then $i/price else 0", "bceda"),
        ("order by zero-or-one($i/price)", "bceda"),
        ("order by ($i/price | $i/price)", "bceda"),
        ("order by $i/*[2]", "bceda"),
        ("order by function($x) { $x/price }($i)", "bceda"),
        ("order by <copy>{ $i/price }</copy>/price", "bceda"),
        ("order by map { 'p': $i/price }?p descending empty greatest", "badce"),
        ("order by ($i/price[text()], 'none')[1]", "bceda"),
        ("order by data($i/price)", "bceda"),
        ("order by $i/price/text()", "bceda"),
        ("where $i/price lt 20", "ce"),
        ("let $most := xs:untypedAtomic('20') where $i/price < $most", "ce"),
        ("order by string($i/price)", "badce"),
        ("where $i/price < doc('shop')//item[4]/price", "ce"),
        ("where $i/price ge doc('shop')//item[4]/price order by $i/price", "da"),
        ("where $i/price > 9 order by $i/price", "da"),
        ("order by $i/price[. > ../../item[3]/price] descending", "adbce"),
    ],
)
def test_a_field_that_the_schema_calls_a_number_is_ordered_as_one(shop, clauses, titles):
    assert shop.query(f"string-join({ITEMS} {clauses} return $i/title)") == titles


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("sort(ALL, (), function($i) { $i/price })", "bceda"),
        ("ALL => sort((), function($i as item()) { data($i/price) }) => reverse()", "adecb"),
        ("sort(reverse(ALL), (), function($i) { $i/price, $i/title })", "bceda"),
        ("sort(ALL, (), function($i) { $i/title = 'b', $i/price/data() })", "cedab"),
        ("sort(ALL, (), function($i) as xs:string { $i/price })", "badce"),
        ("sort(ALL/price) ! ..", "bceda"),
        ("sort(ALL/price, ()) ! ..", "bceda"),
        ("(ALL/price => sort()) ! ..", "bceda"),
        ("(ALL/price => sort(())) ! ..", "bceda"),
        ("sort(ALL/price, (), function($p) { $p }) ! ..", "bceda"),
        ("sort(for $i in ALL return $i/price) ! ..", "bceda"),
        ("array:sort(array { ALL/price })?* ! ..", "bceda"),
        ("for $i in ALL group by $p := $i/price order by $p return $i", "bceda"),
        ("for $i in ALL let $p := $i/price group by $p order by $p descending return $i", "adceb"),
        ("for $p in distinct-values(ALL/price) order by $p return ALL[price = $p]", "ceda"),
        ("for $p in sort(distinct-values(ALL/price)) return ALL[price = $p]", "ceda"),
    ],
)
def test_so_it_is_by_sort_and_as_a_group_or_a_distinct_value(shop, query, expected):
    assert shop.query(f"string-join(({query}) ! title)".replace("ALL", 'doc("shop")/*/*')) == expected


@pytest.mark.parametrize(
    ("query", "value", "expected"),
    [
        ("ALL[price = $p]", "9.00", "ce"),
        ("ALL[$p = price]", ["20.0", "100"], "ad"),
        ("ALL[price = $p]", "nine", ""),
        ("ALL[price = $p or title = $p]", "20", "d"),
        ("for $p in ALL/title return ALL[price = $p]", "9", ""),
    ],
)
def test_a_variable_equals_a_number_however_it_is_spelt(shop, query, value, expected):
    query = f"string-join(({query}) ! title)".replace("ALL", 'doc("shop")/*/*')
    assert shop.query(query, {"p": value}) == expected


def test_a_variables_default_may_be_a_field(shop):
    query = 'declare variable $p external := doc("shop")//price[. = "20"]; count(doc("shop")/*/*[price = $p])'
    assert [shop.query(query, each) for each in ({}, {"p": "9.0"})] == ["1", "2"]


def test_a_variable_declared_as_text_is_read_as_the_fields_type(shop):
    query = 'declare variable $p as xs:string external; count(doc("shop")/*/*[price = $p])'
    assert [shop.query(query, {"p": each}) for each in ("9", "9.0")] == ["2", "2"]


def test_a_view_orders_as_its_sources_do(shop):
    shop.workspace.put_view("all", sources=["shop"])
    answer = shop.query('string-join(for $i in doc("all")/*/* order by $i/price return $i/title)')
    assert answer == "bceda"
    assert "all/price is read as xs:integer" in str(answer.explanation)


@pytest.mark.parametrize("has_schema", [True, False])
def test_so_does_a_view_of_which_one_member_has_text(shop, has_schema):
    if has_schema:
        page = shop.write("other.html", listing(("f", 50), ("g", "Ask")))
        shop.source("other", page, rule=list_rule("other", (TITLE, Field("h:b", "price"))))
    else:
        records = "".join(
            f"<i><title>{t}</title><price>{p}</price></i>" for t, p in (("f", 50), ("g", "Ask"))
        )
        shop.xml("other", f"<r>{records}</r>")
    shop.workspace.put_view("all", sources=["shop", "other"])
    assert shop.query('string-join(for $i in doc("all")/*/* order by $i/price return $i/title)') == "bgcedfa"
    xmlschema.XMLSchema(shop.database.schema("all")).validate(shop.database.document("all").xml)


def test_what_has_no_schema_is_ordered_as_xquery_says(shop):
    assert shop.query('for $p in doc("plain")//price order by $p return string($p)') == "100\n9"
    both = 'for $p in (doc("plain"), doc("shop"))//price[text()] order by $p return string($p)'
    assert shop.query(both).split() == ["100", "9", "9", "9", "20", "100"]


def test_an_error_after_a_sort_key_keeps_its_place(shop):
    with pytest.raises(EvaluationError) as raised:
        shop.query(f"{ITEMS} order by $i/price\ndescending return $nothing")
    assert raised.value.line == 2
