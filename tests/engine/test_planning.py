from contextlib import suppress

import pytest
import saxonche
from hypothesis import given, settings
from hypothesis import strategies as st

from xqmid.engine.planner import check, plan
from xqmid.engine.saxon import closed_processor
from xqmid.errors import QueryError, UsageError

FN = "http://www.w3.org/2005/xpath-functions"
VALID = [
    'xquery version "3.1" encoding "UTF-8"; declare boundary-space strip; declare ordering ordered; 1',
    'declare decimal-format f NaN = "-" digit = "!"; declare copy-namespaces preserve, inherit; 1',
    "declare %private variable $x as xs:integer+ external := 1; declare context item as item() := 1; $x, .",
    "declare %local:a('b', 1) function local:f($f as function(item()*) as map(*)?) as item()* { }; 1",
    "(: a (: nested ' :) \" :) 'it''s', \"(: no :)\", 1.5e-3, .5, 1., - - 1 + 2 * 3 idiv 4 to 9",
    "<a b='{ 1 }{{}}''' c = \"{ \"}\" }\">it's {{ (: text <![CDATA[{ < ]]><!-- { --><?p { ?>{ }<b/></a >",
    "``[a ' `{ ``[`{ 1 }`]`` }` ] `{}`]``, (# local:p ' #) (# local:q #) { 1 }",
    "<for/>/(for, let, if/then, return | element, text, declare, map, * * *, div div div, a-b, a.b, é·)",
    "<a/>/(*:a, local:*, Q{}a, Q{urn:a}*, @*, @*:a, ../., child::text(), self::element(*, xs:anyType?))",
    "document { <a/> }/(/, /a, //a, /*, a[(/) < '5'], a[a <a], processing-instruction('p'), @node())",
    "map { 'a': 1, 2 : [3, 4] }?a, map { }?*, array { 1 }?1, [ ]?(), [[1]]?*[?1 = 1], [1](1)",
    "'a' => upper-case() => (string#1)(), concat(?, 'b')('a'), function($a) as item() { $a }(1)",
    "1 instance of xs:integer* and '1' cast as xs:integer? castable as xs:int, () treat as empty-sequence()",
    "element a { }, element { 'a' } { attribute b { 1 } }, text { 1 }, comment { }, namespace p { 'u' }",
    "for $a allowing empty at $i in 1, $b in 2 let $c := 3, $d as item() := 4 count $n where $a return $b",
    "for $a in 1 group by $a, $k := 2 stable order by $a descending empty least, $k return unordered { $a }",
    "for sliding window $w in 1 start $s at $i previous $p when $s only end next $n when 1 return $w",
    "switch (1) case 1 case 2 return 3 default return if (every $a in 1, $b in 2 satisfies $a) then 1 else 2",
    "typeswitch (1) case $a as xs:string | (node())+ return $a case map(*) return 1 default $d return $d",
    "try { 1 } catch err:FOAR0001 | *:a { $err:code } catch * { }",
]


def run(text):
    runner = closed_processor().new_xquery_processor()
    runner.set_property("!method", "adaptive")
    runner.set_query_content(text)
    return runner.run_query_to_string(encoding="UTF-8")


@pytest.mark.parametrize("query", VALID)
def test_valid_queries_pass_unchanged(query):
    run(query)
    assert plan(query).text == query


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ('doc("a?b=1&amp;c=2&d=3")', "line 1, column 19: in a string, write & as &amp;"),
        ("1\xa0+ 2", "a no-break space"),
        ("1 +\r\n  ]", "line 2, column 3: expected an expression, but found `]`"),
        ("for $a in 1 retrun $a", "column 13: expected `return`"),
        ("count(1 2)", "column 9: expected `,` or `\\)`"),
        ("1, 'a", "column 4: this string is never closed"),
        ("1 (: (: :)", "column 3: this comment is never closed"),
        ("<a>\n<b></a>", "line 2, column 4: expected `</b>`"),
        ("<a>}</a>", "written `}}`"),
        ("", "expected an expression, but found the end"),
        ("1\0, 2", "NUL"),
        ("declare variable $a := 1 $a", "expected `;`"),
        ('xquery version "3.1"; module namespace a = "a";', "library module"),
        pytest.param("(" * 5000, "nested too deeply", id="deep"),
    ],
)
def test_a_syntax_error_is_placed_and_explained(query, message):
    with pytest.raises(QueryError, match=message):
        plan(query)


@pytest.mark.parametrize(
    "query",
    [
        "transform(map { })",
        "fn:transform (: :) # 1",
        "map { } => transform()",
        "function-lookup(?, 1)",
        f"Q{{ {FN} }}transform#1",
        f"Q{{{FN[:-1]}&#115;}}function-lookup#2",
        f"declare namespace f = '{FN[:-1]}&#x73;'; f:transform#1",
        f"<a b='{{ f:transform#1 }}' xmlns:f='{FN}'/>",
        f"declare function local:transform($a) {{ 1 }}; <a xmlns:local='{FN}'>{{ local:transform(1) }}</a>",
        f"declare default function namespace '{FN}'; declare function local:transform() {{ 1 }}; transform#1",
        "<a>it's { transform#1 } isn't</a>",
        "<a>(: { transform#1 } :)</a>",
        "``[' `{ transform#1 }` ']``",
        "(# local:p ' #) { transform#1 } (: ' :)",
        "<a/>/(a <b, transform#1, b> a)",
        "map { map { }?a:transform#1 }",
        "declare variable $f := transform#1; 1",
        "saxon:doc#2",
    ],
)
def test_functions_that_could_read_files_are_refused_however_spelled(query):
    with pytest.raises(QueryError, match="is not allowed"):
        check(query)


@pytest.mark.parametrize(
    "query",
    [
        "<transform a='transform(1)'>transform(1)</transform>/(transform, @function-lookup)",
        "'transform(1)', ``[transform#1]`` (: transform(1) :), element transform { }, map { }?transform",
        "let $transform := string#1 return $transform(1)",
        "declare function local:transform($a) { $a }; local:transform(1)",
        "declare default function namespace 'urn:f'; declare function transform($a) { $a }; transform(1)",
    ],
)
def test_other_things_of_those_names_are_not(query):
    check(query)
    run(query)


def test_every_way_to_name_a_document_is_redirected():
    query = f"doc('a'), 'b' => fn:collection(), Q{{{FN}}}doc-available#1, <doc>doc('c')</doc>/doc, 'doc(1)'"
    assert plan(query).text.rpartition("\n")[2] == (
        "Q{urn:xqmid}doc('a'), 'b' => Q{urn:xqmid}collection(), Q{urn:xqmid}doc-available#1, "
        "<doc>doc('c')</doc>/doc, 'doc(1)'"
    )


@pytest.mark.parametrize(
    ("query", "sources"),
    [
        ("doc('a?x=1&amp;y=''2'''), collection(('b')), doc('a' || 'c'), doc('b')", ("a?x=1&y='2'", "b")),
        ("if (doc-available('a')) then doc('b') else doc('c')", ("a",)),
        (
            "declare variable $u := doc('a'); declare function local:f() { doc('b'), local:f() }; local:f()",
            ("b",),
        ),
        ("for $name in ('a', 'b') return doc($name), ('c', 'd') ! doc(.)", ("a", "b", "c", "d")),
        ("for $name in ('a', 'b') where $name = 'a' return doc($name)", ()),
        ("let $name := 'a' return function($name) { doc($name) }", ()),
    ],
)
def test_sources_are_those_sure_to_be_reached(query, sources):
    assert plan(query).sources == sources


def test_the_prolog_is_completed():
    query = (
        '\ufeffxquery version "3.1"; declare variable $a external; declare option output:indent "no"; $a, $b'
    )
    planned = plan(query, ["a", "b"])
    assert planned.text.startswith('xquery version "3.1";')
    assert (planned.text.count("$a external"), planned.text.count("$b external")) == (1, 1)
    assert planned.serialises
    assert not plan("declare option local:a 'b'; 1").serialises
    assert plan("import module namespace x = 'urn:xqmid'; 1").text.count("import") == 1
    with pytest.raises(UsageError, match="variable's name"):
        plan("1", ["a := 1; declare variable $b"])


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_positions_lead_back_to_the_users_text(line_end):
    lines = [
        "for $a in doc('a')/HERE,",
        "  $b in doc('😀')/HERE where $a/k = $b/HERE",
        "return doc('c')/HERE",
    ]
    planned = plan(line_end.join(lines))
    assert planned.rewrites
    found = {
        planned.position(number, len(line[:at].encode("utf-16-le")) // 2 + 1)
        for number, line in enumerate(planned.text.splitlines(), 1)
        for at in range(len(line))
        if line.startswith("HERE", at)
    }
    assert found == {(1, 20), (2, 18), (2, 39), (3, 17)}


@pytest.mark.parametrize(
    "query",
    ["for $x in 1 " + "let $a := $b where $a = $x " * 2000 + "return 1", "1" + " = 1" * 10_000],
    ids=["clauses", "comparisons"],
)
def test_a_long_query_is_planned(query):
    assert plan(query).text.endswith(query)


@st.composite
def damaged(draw):
    query, other = draw(st.sampled_from(VALID)), draw(st.sampled_from(VALID))
    start, source = draw(st.integers(0, len(query))), draw(st.integers(0, len(other)))
    return (
        query[:start]
        + other[source : source + draw(st.integers(0, 6))]
        + query[start + draw(st.integers(0, 6)) :]
    )


@settings(max_examples=300)
@given(damaged())
def test_nothing_that_saxon_runs_is_refused(query):
    try:
        plan(query)
    except QueryError:
        with pytest.raises(saxonche.PySaxonApiError):
            run(query)


@given(st.text("<>{}()[]:#`'\"$/*?!=,;%@ aQ1.\n"))
def test_any_text_is_planned_or_refused(query):
    with suppress(QueryError):
        assert plan(query).position(1, 1) == (1, 1)
