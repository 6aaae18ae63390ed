from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from xqmid.engine.errors import EvaluationError, QuerySyntaxError
from xqmid.engine.variables import Typed
from xqmid.errors import QueryError, UsageError


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("()", ""),
        ('1, "a &amp; 가", true()', "1\na & 가\ntrue"),
        ('<a b="c">&lt;</a> ! (., @b, text())', '<a b="c">&lt;</a>\nb="c"\n<'),
        ('map { "a": [1, "b"] }', '{"a":[1,"b"]}'),
        ('declare option output:method "json"; [1]', "[1]"),
        ("\ufeff1 +\r\n1", "2"),
    ],
)
def test_how_results_are_written(desk, text, written):
    assert desk.query(text) == written


def test_serialisation_options(desk):
    assert desk.query("<a><b/></a>, 1", serialization={"indent": "yes"}) == "<a>\n   <b/>\n</a>\n1"
    assert desk.query("<a>x</a>, <a>y</a>", serialization={"method": "text"}) == "x\ny"
    for faulty in ({"parameter-document": "a.xml"}, {"method": "java.lang.Object"}):
        with pytest.raises(UsageError):
            desk.query("1", serialization=faulty)


def test_items_have_their_types(desk):
    items = desk.query('1, 1.5, "a\nb", <a/>', itemized=True).items
    assert items == (("xs:integer", "1"), ("xs:decimal", "1.5"), ("xs:string", "a\nb"), ("element()", "<a/>"))


def test_an_xml_source_keeps_what_stands_outside_its_root(desk):
    desk.xml("a", '<?xml version="1.0"?>\n<?p 1?><!DOCTYPE a [<!-- dtd -->]><!--<b>--><a/>\n<!--z--><?q?>')
    assert desk.query('doc("a")/node()') == "<?p 1?>\n<!--<b>-->\n<a/>\n<!--z-->\n<?q?>"


def test_a_source_as_the_context_item(desk):
    desk.xml("a", "<a><b>1</b></a>")
    assert (
        desk.query('/a/b, . is doc("a"), . is doc("" || $a)', {"a": "a"}, context="a")
        == "<b>1</b>\ntrue\ntrue"
    )


@pytest.mark.parametrize(
    ("value", "items"),
    [
        (10**30, [("xs:integer", str(10**30))]),
        (Decimal("1E-7"), [("xs:decimal", "0.0000001")]),
        (float("-inf"), [("xs:double", "-INF")]),
        ([True, date(2020, 1, 2)], [("xs:boolean", "true"), ("xs:date", "2020-01-02")]),
        (None, []),
        (Typed("xs:float", "2"), [("xs:float", "2")]),
        ({"a": "가"}, [("map(*)", '{"a":"가"}')]),
    ],
)
def test_variables_keep_their_types(desk, value, items):
    assert list(desk.query("declare variable $값 external; $값", {"값": value}, itemized=True).items) == items


@given(text=st.text(st.characters(min_codepoint=32, max_codepoint=0x1FFFF, categories=["L", "P", "S", "Z"])))
def test_text_in_a_variable_stays_text(desk, text):
    assert desk.query("declare variable $a external; $a", {"a": text}) == text


def test_text_that_is_a_number_compares_as_one(desk):
    assert desk.query("declare variable $most external; <p>100</p> < $most", {"most": "20"}) == "false"
    assert desk.query("declare variable $n as xs:integer external; $n + 1", {"n": "20"}) == "21"
    assert desk.query('declare variable $q external; contains("in 1984", $q)', {"q": "1984"}) == "true"


@pytest.mark.parametrize(
    "variables",
    [{"$most": 1}, {"most": "a\0b"}, {"most": object()}, {"most": Typed("date", "x")}, {"mots": 1}],
)
def test_faulty_variables(desk, variables):
    with pytest.raises(UsageError, match="most"):
        desk.query("declare variable $most external := 1; $most", variables)


@pytest.mark.parametrize(
    ("text", "kind", "code", "line", "at"),
    [
        ('for $x in doc("a") retrun $x', QuerySyntaxError, "XPST0003", 1, "retrun"),
        ('1,\n\n  doc("a")/a[$nobody]', QuerySyntaxError, "XPST0008", 3, "$nobody"),
        ("1,\n  lenght(.)", QuerySyntaxError, "XPST0017", 2, "lenght"),
        ('1,\n doc("a") ! xs:integer(a)', EvaluationError, "FORG0001", 2, "xs:integer(a)"),
    ],
)
def test_errors_point_into_the_users_text(desk, text, kind, code, line, at):
    desk.xml("a", "<a>x</a>")
    with pytest.raises(QueryError) as raised:
        desk.query(text)
    error, written = raised.value, text.split("\n")[line - 1]
    assert (type(error), error.code, error.line) == (kind, code, line)
    assert written.index(at) <= error.column <= written.index(at) + len(at) + 1
    assert written in str(error)


@pytest.mark.parametrize(
    "text",
    [
        "unparsed-text($file)",
        "unparsed-text($url)",
        "json-doc($file)",
        "parse-xml('<!DOCTYPE a [<!ENTITY e SYSTEM \"' || $file || '\">]><a>&amp;e;</a>')",
        'import module namespace m = "urn:m" at "{file}"; $m:a',
        'import module namespace m = "urn:m" at "{url}"; $m:a',
        'declare option output:parameter-document "{url}"; 1',
        'function-lookup(xs:QName("fn:count"), 1)(1)',
        'transform(map { "stylesheet-location": $file })',
    ],
)
def test_a_query_reads_nothing_but_sources(desk, serve, text):
    module = 'module namespace m = "urn:m"; declare variable $m:a := "mine";'
    site = serve({"/": module})
    places = {"file": desk.write("own.xq", module).as_uri(), "url": site.url}
    with pytest.raises(QueryError) as raised:
        desk.query(text.replace("{file}", places["file"]).replace("{url}", site.url), places)
    assert "XPST0008" not in str(raised.value)
    assert not site.visits


def test_a_query_sees_no_environment(desk):
    assert desk.query('environment-variable("PATH"), available-environment-variables()') == ""
