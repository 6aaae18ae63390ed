"""Queries on sources with XSDs: the right values, and that a query's parts do not affect each other."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.engine.test_joins import PROLOG, REWRITTEN
from tests.engine.test_planning import VALID
from xqmid.engine.errors import EvaluationError
from xqmid.errors import QueryError, UnknownSourceError

XSD = """<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema" {}>
  <xs:element name="books"><xs:complexType><xs:sequence>
    <xs:element name="item" maxOccurs="unbounded"><xs:complexType><xs:sequence>
      <xs:element name="title" type="xs:string"/>
      <xs:element name="price" nillable="true"><xs:complexType><xs:simpleContent>
        <xs:extension base="amount"><xs:attribute name="currency" type="xs:string"/></xs:extension>
      </xs:simpleContent></xs:complexType></xs:element>
      <xs:element ref="date"/>
    </xs:sequence><xs:attribute name="n" type="xs:int"/></xs:complexType></xs:element>
  </xs:sequence></xs:complexType></xs:element>
  <xs:element name="date" type="xs:date" nillable="true"/>
  <xs:simpleType name="amount"><xs:restriction base="xs:decimal"/></xs:simpleType>
</xs:schema>"""
NAMES = {"AS": 'doc("a")/*/*', "BS": 'doc("b")/*/*', "PLAIN": 'doc("plain")/*/*'}


def books(*rows):
    def field(name, value, more=""):
        return f"<{name}{more}>{value}</{name}>" if value else f'<{name} xsi:nil="true"/>'

    items = "".join(
        f"""<item n="{n}"><title>{title}</title>{field("price", price, f' currency="{currency}"')}"""
        f"{field('date', date)}</item>"
        for n, (title, price, currency, date) in enumerate(rows, 8)
    )
    return f'<books xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">{items}</books>'


@pytest.fixture
def ask(desk):
    a = books(
        ("p", "100", "USD", "2017-05-01"),
        ("q", None, "", "2021-03-04"),
        ("r", "5.00", "USD", None),
        ("s", "20.10", "USD", "2019-01-01"),
    )
    for name, xml in {"a": a, "b": books(("t", "5", "EUR", None), ("u", None, "", "2019-01-01"))}.items():
        desk.xml(name, xml)
        desk.write(f"schemas/{name}.xsd", XSD.format(""))
    desk.xml("plain", "<r><i><price>9</price></i><i><price>100</price></i><i><price>5.0</price></i></r>")

    def ask(text, variables=None, **terms):
        for short, long in NAMES.items():
            text = text.replace(short, long)
        return " ".join(desk.query(text, variables, **terms).split())

    return ask


CASES = {
    "sum(AS/xs:decimal(price)), sum(AS/price), avg(AS/price), AS/price => max()": "125.1 125.1 41.7 100",
    'let $m := avg(doc("a")//price) return AS[price > $m]/title/text()': "p",
    'count(AS[date >= xs:date("2019-01-01")]), max(AS/date), min(AS/title)': "2 2021-03-04 p",
    'AS[date < "2018-01-01"]/title/text(), AS[date ge "2021"]/title/text()': "p q",
    'AS[date != ""]/title/text(), AS[price = ""], AS[price = "5"]/title/text()': "p q s r",
    "for $i in AS order by $i/date empty greatest return $i/title/text()": "p s q r",
    "for $p in AS/price, $q in BS/price where $p = $q return $q/../title/text()": "t",
    "for $a in AS, $b in BS where $a/date eq $b/date return $a/title || $b/title": "su",
    "for $a in AS, $b in PLAIN where $a/price = $b/price return $b/price/text()": "100 5.0",
    "for $a in AS, $b in BS where $a/price = $b/price or $a/date = $b/date return $b/title/text()": "t u",
    "for $a in AS, $b in AS where $a/price = $b/title or $b/price = $a/@n * 10 - 95 return $a/title/text()": "r",
    "sort(AS/price) ! ../title/text()": ("q r s p"),
    "AS[price = max(../*/price)]/title/text(), AS[price != 5]/title/text()": "p p s",
    "count(AS[try { price < 20 } catch * { true() }]), AS[not(price > 0)]/title/text()": "1 q",
    "AS ! (price cast as xs:integer?), AS ! (price castable as xs:decimal)": "100 5 20 true false true true",
    "AS/(-price), AS ! (price * 0.1), AS[4] ! (date - xs:date('2018-12-31'))": "-100 -5 -20.1 10 0.5 2.01 P1D",
    "distinct-values((AS, BS)/price), index-of(AS/price, 5), string-join(AS/price, '+')": (
        "100 5 20.1 2 100+5+20.1"
    ),
    "for $i in (AS, BS) group by $p := $i/price order by $p return count($i)": "2 2 1 1",
    "for $i in (AS, BS) let $p := $i/price group by $p order by $p return count($i)": "2 2 1 1",
    "for $i in AS order by $i/@n descending return $i/title/text()": "s r q p",
    "AS ! year-from-date(date), AS[starts-with(date, '2019')]/substring(date, 6)": "2017 2021 2019 01-01",
    "AS[1] ! (data(price) instance of xs:decimal, title/data() instance of xs:string)": "true true",
    "AS ! nilled(price), AS[2]/price/nilled()": "false true false false true",
    "AS ! (switch (price) case 5 return 'five' case () return 'nil' default return ())": "nil five",
    "let $m := map:merge(AS[price/text()] ! map { price: title }) return $m(BS[1]/price)/text()": "r",
    "for-each(AS/price, function($p as xs:decimal?) { $p }), for-each(AS/price, xs:decimal#1)": (
        "100 5 20.1 100 5 20.1"
    ),
    "sum(for-each(AS, function($i) as xs:decimal? { $i/price }))": "125.1",
    "sum([AS/price]), (sort(AS, (), function($i) { $i/date }) ! title/text())": "125.1 r p s q",
    "<r>{ AS[3]/price }</r> ! (., price = 5.0, serialize(price), sort(in-scope-prefixes(price)))": (
        '<r><price xmlns:xsi="{0}" currency="USD">5.00</price></r> true '
        '<price xmlns:xsi="{0}" currency="USD">5.00</price> xml xsi'
    ).format("http://www.w3.org/2001/XMLSchema-instance"),
    "for $d in distinct-values(AS/date) where $d > '2019-06' return $d": "2021-03-04",
    "for $p in PLAIN/price order by $p return string($p)": "100 5.0 9",
    "try { <a>x</a> = 5 } catch err:FORG0001 { 'standard' }, PLAIN/price = '5'": "standard false",
}


@pytest.mark.parametrize("query", CASES)
def test_a_typed_field_is_its_value_and_a_nil_is_none(ask, query):
    assert ask(query) == CASES[query]


@pytest.mark.parametrize("query", CASES)
def test_so_it_is_where_the_source_is_known_only_as_the_query_runs(ask, query):
    text = query
    for short, long in NAMES.items():
        text = text.replace(short, long)
    assert ask(text.replace('doc("', 'doc($none || "'), {"none": ""}) == CASES[query]


@settings(max_examples=40)
@given(st.lists(st.sampled_from(list(CASES)), min_size=2, max_size=3), st.integers(0, 2))
def test_a_subquery_gives_the_same_answer_inside_a_larger_query(ask, queries, way):
    larger = (
        ", ".join(f"({each})" for each in queries),
        "declare function local:f() { " + ", ".join(f"({each})" for each in queries) + " }; local:f()",
        "(" + ", ".join(f"function() {{ {each} }}" for each in queries) + ") ! .()",
    )
    assert ask(larger[way]) == " ".join(CASES[each] for each in queries)


def outcome(ask, *arguments, **terms):
    try:
        return ask(*arguments, **terms)
    except EvaluationError as error:
        return error.code


def test_untyped_documents_answer_as_in_plain_saxon_whatever_else_is_read(desk, ask):
    items = "".join(f'<i n="{n}" id="{n % 2}"><k>{k}</k><t>a</t></i>' for n, k in enumerate((1, "01", 10, 9)))
    desk.xml("k", f"<r><g>{items}</g></r>")
    prolog = PROLOG.replace("external", ':= doc($none || "k")')
    for query in [*VALID, *(prolog + each.replace('"b"', '"k"').replace("'b'", "'k'") for each in REWRITTEN)]:
        # A computed name might be of a typed source, so every operand is guarded.
        query = query if query.startswith(prolog) else f'{query}, doc($none || "k")[0]'
        assert outcome(ask, query, {"none": ""}) == outcome(ask, query, {"none": ""}, strict=True), query


def test_text_beside_a_boolean_field_is_read_as_one(desk, ask):
    desk.write("schemas/b.xsd", XSD.format("").replace("xs:int", "xs:boolean"))
    desk.xml(
        "b", books(("t", "5", "", None), ("u", "5", "", None)).replace('"8"', '"1"').replace('"9"', '"0"')
    )
    assert ask('BS[@n = "true"]/title/text(), BS[@n != true()]/title/text()') == "t u"


def test_strict_leaves_every_field_untyped(ask):
    assert ask("for $p in AS/price order by $p return $p/text(), AS/prise", strict=True) == "100 20.10 5.00"
    with pytest.raises(EvaluationError, match="FORG0001"):
        ask("AS[price < 20]", strict=True)


def test_a_declared_function_gets_typed_arguments(ask):
    prolog = "declare function local:twice($p as xs:decimal?) { $p * 2 }; "
    assert ask(prolog + "AS ! local:twice(price), for-each(BS/price, local:twice#1)") == "200 10 40.2 10"


@pytest.mark.parametrize("source", ['"a"', '$none || "a"'])
def test_a_variable_is_read_as_the_field_beside_it(ask, source):
    query = f"doc({source})/*/* ! (.[date > $y], .[price < $y][starts-with(date, $y)], .[price = $p])/title/text()"
    assert ask(query, {"y": "2019", "p": "5.0", "none": ""}) == "q r s"
    with pytest.raises(EvaluationError, match="01/02/2020"):
        ask(f"doc({source})/*/*[date > $y]", {"y": "01/02/2020", "none": ""})


def test_a_searchs_results_are_typed(ask, desk):
    desk.saved("shop", ("red hen", 100), ("red fox", 20))
    query = "for $i in xqmid:search('red', 'shop') order by $i/price return $i/price/text()"
    assert ask(query) == "20 100"


def test_a_missing_xsd_is_made_from_the_sidecar(desk):
    desk.saved("shop", ("a", 100), ("b", 20))
    desk.workspace.schema_path("shop").unlink()
    assert desk.query('sort(doc("shop")//price) ! text()') == "20\n100"


@pytest.mark.parametrize(
    "amounts",
    [
        "(AS, BS)/data(price)",
        "for $i in (AS, BS) return data($i/price)",
        "for $i in (AS, BS) return $i/price[text()]/text()",
        "(AS, BS)/price",
        "data((AS, BS)/price)",
        "(AS, BS)/price/data()",
        "<r>{ AS, BS }</r>//price",
    ],
)
def test_different_currencies_are_not_added(ask, amounts):
    for function in ("sum", "avg"):
        with pytest.raises(EvaluationError, match=r"line 2.*different currencies: (USD, EUR|EUR, USD)"):
            ask(f"1,\n{function}({amounts})")
    assert ask("sum((AS, BS)/xs:decimal(price))") == "130.1"
    assert ask("sum(AS/data(price))") == ask("sum(AS/price)")
    assert ask("for $p in (AS, BS)/price[text()] group by $c := $p/@currency order by $c return sum($p)") == (
        "5 125.1"
    )


@pytest.mark.parametrize(
    ("query", "at", "hint"),
    [
        ('sum(doc("a")/*/*/prise)', "prise", r"did you mean price\?"),
        ('for $b in doc("a")//item order by $b/prise return $b', "prise", r"did you mean price\?"),
        ('doc("a")/item', "item", r'did you mean doc\("a"\)/books/item\?'),
        ('doc("a")//price/@curency', "@curency", r"did you mean @currency\?"),
        ('("a", "b") ! doc(.)//isbn', "isbn", "in a or b; there is only"),
        ('declare function local:f($i) { $i/titel }; local:f(doc("a")/*/*)', "titel", "title"),
        ('1, doc("aa")', '"aa"', "there is no source aa"),
        ('if (doc("a")) then doc("none") else 1', '"none"', "there is no source none"),
    ],
)
def test_a_name_that_matches_nothing_fails_in_its_place(ask, query, at, hint):
    with pytest.raises(QueryError, match=hint) as raised:
        ask(query)
    assert (raised.value.line, raised.value.column) == (1, query.index(at) + 1)
    assert isinstance(raised.value, UnknownSourceError) == at.startswith('"')


@pytest.mark.parametrize(
    "query",
    [
        "count((AS, PLAIN)/isbn)",
        "count(collection()//isbn)",
        "count(AS[exists(isbn)])",
        "count(AS ! (if (empty(isbn)) then () else isbn))",
        "count(AS/self::isbn | AS/title/@xsi:nil)",
    ],
)
def test_asking_for_what_may_be_absent_is_legal(ask, query):
    assert ask(query) == "0"


def test_a_field_that_an_outdated_xsd_lacks_can_be_read(desk, ask):
    desk.xml("a", "<books><item><isbn>1</isbn></item></books>")
    assert ask("AS/isbn/text()") == "1"


def test_a_source_in_a_namespace(desk, ask):
    desk.xml(
        "a", books(("p", "100", "", None), ("q", "20", "", None)).replace("<books", '<books xmlns="urn:a"')
    )
    desk.write(
        "schemas/a.xsd", XSD.format('targetNamespace="urn:a" xmlns="urn:a" elementFormDefault="qualified"')
    )
    assert ask("declare default element namespace 'urn:a'; sort(AS/price) ! text()") == "20 100"
    with pytest.raises(QueryError, match=r"write \*:price"):
        ask("AS/price")


def test_an_error_keeps_its_place_in_the_users_text(ask):
    for query in ("sum(AS/price),\nAS[price < date]", "1,\n<r>{ AS }</r>/*[price < title]"):
        with pytest.raises(EvaluationError, match=r"^query, line 2,") as raised:
            ask(query)
        assert "base64" not in str(raised.value)
