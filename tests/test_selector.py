"""Selectors as trees, and as a rule prints them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from xqmid.engine.saxon import run_rule
from xqmid.page import parse as parse_page
from xqmid.pattern import Pattern
from xqmid.rule.printer import print_query
from xqmid.rule.selector_printer import WIDTH, print_selector, share_steps
from xqmid.selector import parse
from xqmid.xquery import literal

PRICE = 'h:b[contains-token(@class, "price")]'
PAGE = parse_page(
    b"<ul><li class=a><b class='price x'>1</b><i><b class=price>2</b><b>3</b></i>t<b class=price>4</b><li><b>5</b></ul>"
)


@given(st.text("ah:/.[]()\"' ,$@*!|1-", max_size=20))
def test_a_tree_prints_as_its_text(text):
    assert str(parse(text)) == text


def test_a_path_has_steps_with_predicates():
    first, second = parse('.//h:a[@title = "x/y]"][1]/@href').path[1:]
    assert (first.slash, first.head, [*map(str, first.predicates)]) == ("//", "h:a", ['@title = "x/y]"', "1"])
    assert second.head == "@href"


def test_a_tree_tells_its_names_and_positions():
    named = parse(f'h:p[@id = "main"][. = "[2]"]/{PRICE}')
    assert named.names == ("main", "price") and not named.is_positional
    assert parse("h:td[2]").is_positional and not parse("h:td[2]").names


@pytest.mark.parametrize(
    ("selector", "printed"),
    [
        (".", "$record"),
        (f".//{PRICE}", '$record//h:b[local:class(., "price")]'),
        ("local:without(., h:i)", "local:without($record, $record/h:i)"),
        ("h:b, h:i", "($record/h:b, $record/h:i)"),
        ("normalize-space()", "$record ! normalize-space()"),
    ],
)
def test_a_selector_is_printed_short(selector, printed):
    assert print_selector(selector, "$record") == printed


PATHS = st.sampled_from(
    [
        ".",
        "h:b",
        f".//{PRICE}",
        PRICE,
        f"{PRICE}[2]",
        f".//{PRICE}[1]",
        "text()",
        "@class",
        "..",
        "//h:i",
        "h:i/h:b[last()]",
        "*",
        "following-sibling::*",
    ]
)
FORMS = [
    "({} | {})",
    "({}, {})[1]",
    "({}) ! self::*/({})",
    "({} except {})",
    "local:as-one(({}, {}))",
    "(if ({}) then {} else ())",
    "(let $x := {} return ($x, {}))",
    "{}, {}",
]
SELECTORS = PATHS | st.builds(lambda form, *paths: form.format(*paths), st.sampled_from(FORMS), PATHS, PATHS)


def values(expression, lets=""):
    body = f'string-join(for $record in //h:li {lets} return ({expression}) ! (name() || string()), "|")'
    return run_rule(print_query(Pattern("", ()), body), PAGE.xhtml)


@given(SELECTORS, st.sampled_from([1, 40]))
def test_printing_changes_no_value(selector, fields):
    variables, [shared, *_] = share_steps([selector] * fields)
    lets = " ".join(f"let {name} := {value}" for name, value in variables.items())
    assert values(print_selector(shared, "$record"), lets) == values(f"$record ! ({selector})")


@given(st.lists(st.text('ab ,|"&[]/(:)\n', max_size=40), min_size=6, max_size=12))
def test_wrapping_changes_no_value(texts):
    selector = "." + "".join(f"/self::*[. != {literal(text)}][1]" for text in texts)
    assert values(print_selector(selector, "$record")) == values("$record")


def test_long_selectors_are_wrapped():
    printed = print_selector("/".join([f'{PRICE}[not(@id = "other")]'] * 9), "$record")
    assert max(map(len, printed.splitlines())) <= WIDTH
