"""Rewritten queries against the same queries as Saxon runs them by itself."""

import random
import re

import pytest
import saxonche
from hypothesis import given, settings
from hypothesis import strategies as st

from xqmid.engine.planner import plan
from xqmid.engine.saxon import closed_processor

PROCESSOR = closed_processor()
PROLOG = """
declare variable $left external;
declare variable $right external;
declare variable $A := $left//i;
declare variable $B := $right//i;
declare function local:key($item) { lower-case($item/t) };
"""
WORDS = ["1", "1", "2", "01", "1.0", "-0", "0", "0.1", " 1", "NaN", "1e0", "a", "A", "", "9007199254740993"]


def document(chance, numeric=False, most=3):
    words = WORDS[:11] if numeric else WORDS
    numbers = iter(range(99))

    def item():
        keys = "".join(f"<k>{chance.choice(words)}</k>" for _ in range(chance.choice([0, 1, 1, 1, most])))
        return (
            f'<i n="{next(numbers)}" id="{chance.choice(words[:5])}">{keys}<t>{chance.choice("aAb")}</t></i>'
        )

    return (
        "<r>"
        + "".join(f"<g>{''.join(item() for _ in range(chance.randrange(5)))}</g>" for _ in "ab")
        + "</r>"
    )


def run(text, left, right):
    """The result, or None for an error. doc("b") is $right."""
    runner = PROCESSOR.new_xquery_processor()
    runner.set_property("!method", "adaptive")
    for name, xml in (("left", left), ("right", right)):
        runner.set_parameter(name, PROCESSOR.parse_xml(xml_text=xml))
    text = re.sub(r'(?<!function )(Q{urn:xqmid})?doc\("b"\)', "$right", text)
    runner.set_query_content(text)
    try:
        return runner.run_query_to_string(encoding="UTF-8") or ""
    except saxonche.PySaxonApiError:
        return None


def compare(query, left, right):
    """Whether the query ran. An index may skip an item on which the loop fails, as XQuery allows."""
    expected = run(query, left, right)
    assert expected is None or run(plan(query).text, left, right) == expected, (query, left, right)
    return expected is not None


PAIR = "$a/@n || '-' || $b/@n"
REWRITTEN = [
    f"for $a in $A, $b in $B where $a/k = $b/k return {PAIR}",
    f'for $a in $A for $b in doc("b")//i where $b/@id eq $a/@id and $a/@n < $b/@n return {PAIR}',
    f"for $a in $A, $b in $B where ($a/t = $b/t) and ($b/k = $a/k and true()) return {PAIR}",
    f"for $a in $A, $b in $B let $x := $a/t, $y := local:key($b) where $x = $y return {PAIR}",
    "for $a in $A, $b in $B where $a/@n > 0 where $a/@id = $b/@id order by $b/t count $c return ($c, $b)",
    f"for $a in $A, $b in $B, $c in $A where $a/k = $b/k and $c/t = $b/t return {PAIR} || $c/@n",
    f"for $g in $right//g, $a in $A, $b in $g/i where $a/k = $b/k return {PAIR}",
    f"let $all := $B, $z := 1 for $a in $A, $b in reverse(($all, $all)) where $a/k = $b/k return {PAIR}",
    f"for $b in $B group by $t := $b/t for $a in $A, $b in $b where $a/k = $b/k return {PAIR}",
    "for tumbling window $w in $B start at $s when $s mod 3 = 1 for $a in $A return $w[k = $a/k]",
    "for $a in $A let $found := for $b in $B where $a/k = $b/k return $b return count($found)",
    "for $a in $A, $b in $B where $a/k = $b/k group by $t := $a/t order by $t return count($b)",
    "for $a in $A where some $b in $B satisfies $b/k = $a/k return $a/@n",
    "for $g in $right//g return some $a in $A, $b in $g/i satisfies $b/k = $a/k",
    "let $a := $A[1] where (some $b in $B[k = $a/k], $c in $A satisfies $b/t = $c/t) return $a",
    "for $a in $A return $B[k = $a/k][1]/@n",
    "for $a in $A return $right//i[k = $a/k][1]/@n",
    "for $a in $A return $right/r/g/i[t][k = $a/k][last()][t = 'a']/@n",
    "for $a in $A return $right//i[position() > 1][@n > $a/@n][k = $a/k]/@n",
    "for $a in $A return $right//@id[. = $a/@id]/../@n",
    "for $a in $A return $right//g[i/t = $a/t]/i[k = $a/k]/@n",
    "$A ! (let $k := k return count($B[k = $k]))",
    "$A[let $b := . return exists(for $x in $B where $x/k = k return $x)]/@n",
    '$A[k = doc("b")//k]/@n',
    'let $keys := doc("b")//k for $a in $A where not($keys = $a/k) return $a/@n',
    "for $a in $A return <a n='{ $B[k = $a/k]/@n }'>{ ``[`{ $B[t = $a/t]/@n }`]`` }</a>",
    "<a xmlns:x='urn:x'><b>{ for $a in $A return count($B[(k, x:k) = $a/k]) }</b></a>",
    "declare function local:f($k) { $B[k = $k] }; $A ! count(local:f(k))",
    f"declare function local:f($x, $y) {{ for $a in $x, $b in $y[k = $a/k] return {PAIR} }}; local:f($A, $B)",
    "typeswitch ($B) case $s as node()+ return (for $a in $A return count($s[k = $a/k])) default return 0",
    "for $a in $A return try { count(($B ! xs:integer(t))[. = $a/@n]) } catch * { 'caught' }",
    "for $a in $A return $B[t = 'none'][xs:integer(t) = $a/@n]",
    "for $a in $A return ($B ! map { 'k': k, 'n': @n })[?k = $a/k]?n",
    "for $a in $A return ($B ! [data(k)])[. = $a/k]",
    "for $a in $A, $b in (for $c in $A, $d in $B where $c/t = $d/t return $d) where $a/k = $b/k return $b",
    f"for $a in $A, $b in $B where $a/k = $b/k or $a/t = $b/t return {PAIR}",
    f"for $a in $A, $b in $B where ($a/k = $b/k and $a/t) or $b/t = 'a' or $a/@n + 0 = $b/@n return {PAIR}",
    f"for $a in $A, $b in $B where ($a/k = $b/k or $a/@id = $b/@id) and $a/t = $b/t return {PAIR}",
    "for $a in $A return $right//i[k = $a/k or @id eq $a/@id][1]/@n",
    "$A[t = 'a' or k = doc(\"b\")//k]/@n",
    "$right//i[@n = max(../*/@n)]/@n",
    "$B[@n = max(//i/@n)]/@n",
    "$B[t = 'a'][@n > avg(../i/@n) or count(../i/k) = 2][1]/@n",
    "$B/preceding::i[@n = min(../i/@n)][1]/@n",
    "$B[if (t = 'none') then max(../i/t) else true()]/@n",
    "for $b in $B where $b/@n = max($b/../*/@n) return ($b/@n, sum($b/../i/@n))",
]
UNTOUCHED = [
    "for $a in $A, $b in $B where $a/k = $b/k or $a/t < $b/t return 1",
    "for $a in $A, $b in $B where $a/k = $b/k or $a/t = 'a' return 1",
    "$B[@n = max(../*/@n | @id)]",
    "for $a in $A return $B[@n = max(../*[t != $a/t]/@n)]",
    "for $b in $B return count(($b/../i, $b/k))",
    "for $b in $B let $b := $b/.. return count($b/../i)",
    "for $a in $A, $b in $B where $a/k != $b/k return 1",
    "for $a in $A, $b at $place in $B where $a/k = $b/k return $place",
    "for $a in $A, $b allowing empty in $B where $a/k = string($b/t) return 1",
    "for $a in $A, $b in $B count $c where $a/k = $b/k return $c",
    "for $a in $A, $b in $B let $b := $a where $a/k = $b/k return 1",
    "for $a in $A, $b in $B where $b/k = ($a/k, $b/t) return 1",
    "for $a in $A, $b in $a/k where $b = $a/t return 1",
    "for $a in $A, $b in <i><k>1</k></i> where $a/k = $b/k return $b",
    "for $a in $A, $b in $B where $b/t = 'a' return 1",
    "for $a in $A return $B[position() = $a/@n]",
    "for $a in $A return $B[k = $a/k and position() = 2]",
    "for $a in $A return $B[k = t]",
    "for $a in $A return $B/preceding::i[k = $a/k][1]",
    "for $a in $A return every $b in $B satisfies $a/k = $b/k",
    "for $a in $A return $right//g/(for $b in i where $b/k = $a/k return $b)",
    "declare function local:new() { <i/> }; for $a in $A return local:new()[k = $a/k]",
    "declare function local:f($k) { if ($k) then local:f(())[k = $k] else $B }; local:f($A[1]/t)",
    "for $a in $A, $b in $B where xs:time($a/k) = xs:time($b/k) return 1",
    "let $k := 1 return $B[k = $k]",
    "<a xmlns:array='urn:y'>{ for $a in $A return $B[k = $a/k] }</a>",
]


@pytest.mark.parametrize("query", REWRITTEN)
def test_a_join_is_rewritten_and_gives_the_same_result(query):
    assert plan(PROLOG + query).rewrites
    for chance in map(random.Random, range(4)):
        assert compare(PROLOG + query, document(chance), document(chance))


@pytest.mark.parametrize("query", UNTOUCHED)
def test_other_shapes_are_left_alone(query):
    assert plan(PROLOG + query).text.endswith(query)


@pytest.mark.parametrize(
    "setting",
    ['default collation "urn:any"', 'default function namespace "urn:f"', 'namespace map = "urn:m"'],
)
def test_a_prolog_that_changes_the_rules_prevents_rewriting(setting):
    assert not plan(f"declare {setting}; {PROLOG} {REWRITTEN[0]}").rewrites


KEYS = st.sampled_from(
    [
        *("#/k", "#/k[1]", "#/@id", "#/k ! string()", "lower-case(#/t)", "number(#/k[1])", "#/@id * 1"),
        *(
            "#/k ! number()",
            "#/k[. castable as xs:decimal] ! xs:decimal(.)",
            "#/k ! xs:float(.)",
            "#/@id = 1",
        ),
        *("#/k ! xs:anyURI(.)", "(#/@id, number(#/k[1]))", "(#/k, string(#/t))", "#/k ! xs:token(.)"),
    ]
)
SHAPES = st.sampled_from(
    [
        "for $a in $A, $b in $B where TEST return PAIR",
        "for $a in $A, $b in $B where TEST and $a/t = $b/t return PAIR",
        "for $a in $A, $b in $right//i[TEST] return PAIR",
        "for $a in $A, $b in $right//i[TEST][2] return PAIR",
        "for $a in $A return some $b in $B satisfies TEST",
    ]
)


@settings(max_examples=200)
@given(SHAPES, KEYS, KEYS, st.sampled_from(["=", "eq"]), st.booleans(), st.integers())
def test_keys_of_any_type_and_number_compare_as_they_would(shape, probe, key, operator, turned, seed):
    sides = [f"({probe.replace('#', '$a')})", f"({key.replace('#', '.' if '[TEST' in shape else '$b')})"]
    test = f" {operator} ".join(reversed(sides) if turned else sides)
    query = PROLOG + shape.replace("TEST", test).replace("PAIR", PAIR)
    assert plan(query).rewrites
    chance = random.Random(seed)
    numeric, most = chance.random() < 0.7, 1 if operator == "eq" else 3
    compare(query, document(chance, numeric, most), document(chance, numeric, most))


@pytest.mark.parametrize(
    "test", ["$a/k eq $b/k", "$a/@n + 0 = $b/t", "$a/@n + 0 eq $b/@n", "$a/@n + 0 = string($b/@n)"]
)
def test_keys_that_cannot_be_compared_remain_an_error(test):
    xml = "<r><i n='1'><k>1</k><k>2</k><t>a</t></i></r>"
    query = f"{PROLOG} for $a in $A, $b in $B where {test} return 1"
    assert plan(query).rewrites
    assert run(query, xml, xml) is run(plan(query).text, xml, xml) is None


@pytest.mark.parametrize("test", ["$a/@n = $b/@n", "$a/@n + 0 = $b/@n", "$a/t = $b/t and $a/@n eq $b/@n"])
def test_only_the_matching_pairs_are_tried(test):
    xml = "<r>" + "".join(f"<i n='{n}'><t>a</t></i>" for n in range(20)) + "</r>"
    tripwire = "(if ($a/@n != $b/@n) then error() else true())"
    query = (
        f"{PROLOG} count(for $a in $A, $b in $B where if ({tripwire}) then 1 else 0 where {test} return 1)"
    )
    assert run(plan(query).text, xml, xml) == "20"


def test_a_rewrite_is_described():
    [rewrite] = plan('for $a in doc("a")//i, $b in doc("b")//i\nwhere $a/k =\n $b/k return 1').rewrites
    assert rewrite == 'line 2: the join on `$a/k = $b/k` looks up `doc("b")//i` in a map'


@pytest.mark.parametrize(
    "test", ["xs:date($a/k) = xs:date($b/k)", "$a/k = xs:date($b/k)", "xs:date($a/k) = $b/k"]
)
def test_dates_are_looked_up_too(test):
    days = ["2015-03-04", "2015-03-05Z", "2015-03-05+12:00", "2015-03-04-12:00", "1999-01-01"]
    xml = "<r>" + "".join(f"<i n='{n}'><k>{day}</k></i>" for n, day in enumerate(days)) + "</r>"
    assert compare(f"{PROLOG} for $a in $A, $b in $B where {test} return {PAIR}", xml, xml)
    tripwire = "if (xs:date($a/k) != xs:date($b/k)) then error() else true()"
    query = f"{PROLOG} count(for $a in $A, $b in $B where {tripwire} where {test} return 1)"
    assert run(plan(query).text, xml, xml) == "7"
    unlike = f"{PROLOG} for $a in $A, $b in $B where $a/@n + 0 = xs:date($b/k) return 1"
    assert run(plan(unlike).text, xml, xml) is None
