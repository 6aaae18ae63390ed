"""However little Saxon is given, the output is that of the standalone rule on the whole page."""

import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import xqmid
from xqmid.engine.saxon import run_rule
from xqmid.errors import DriftError, LimitError, RuleError
from xqmid.page import parse
from xqmid.pattern import Field, Pattern
from xqmid.rule import Rule
from xqmid.rule.drift.observation import print_census
from xqmid.rule.printer import print_rule
from xqmid.rule.projection import find_projection
from xqmid.rule.runtime import evaluate
from xqmid.rule.sidecar import Sidecar, digest
from xqmid.xquery import literal

BOOKS = '//h:ul[contains-token(@class, "books")]'
LIST = Pattern(f"{BOOKS}/h:li", (Field(".", "title", linked=True),), BOOKS)


def same_output(pattern, page):
    query = print_rule(pattern) + print_census(pattern)
    output = evaluate(query, page, pattern)
    assert output == run_rule(query, page.xhtml)
    return output


@pytest.mark.parametrize("sample", ["shop/page1", "hanbit/index", "library/index", "news/index"])
def test_learnt_rules_give_the_same_on_every_page_of_their_site(sample, samples):
    first = samples / f"{sample}.html"
    pattern = xqmid.learn([xqmid.load(first)]).pattern
    assert "/html" not in find_projection(pattern).keep
    assert "<item" in same_output(pattern, parse(xqmid.load(first).xhtml.encode()))
    for file in first.parent.glob("*.html"):
        same_output(pattern, xqmid.load(file, url=f"https://site.example/{file.stem}/"))


PATTERNS = [
    LIST,
    replace(LIST, next="local:usual-next(.)[local:shown(.)]/@href"),
    replace(LIST, fields=(Field("../preceding-sibling::h:h2[local:shown(.)][1]", "section"),)),
    replace(LIST, fields=(Field("../following-sibling::h:p", "note"), Field("//h:h2", "heading"))),
    replace(LIST, fields=(Field("//h:script/string()", "code"),)),
    replace(LIST, records="/h:html/h:body/h:div[2]/h:ul/h:li", container="/h:html/h:body/h:div[2]/h:ul"),
    replace(LIST, records="//h:div[h:p]/h:ul/h:li", container="//h:div[h:p]/h:ul"),
    Pattern("//h:table/*/h:tr", (Field("local:caption(local:row(h:td))", "caption"),), kind="table"),
    Pattern("//h:table ! local:table-below(.)", (Field(".", "text"),), kind="table"),
]
PARTS = [
    "<ul class='books x'><li><a href=b><i>One</i>\n   <b>book</b></a><li hidden>Old</ul>",
    "<ul><li><a href=c><i>Other</i> <b>book</b></a></ul>",
    "<table><tr><td>Cell</table>",
    "<h2>Heading</h2>",
    "<p>A note</p>",
    "<a rel=next href=?page=2>Next</a>",
    "<script>var items = [{a: 1}, {a: 2}]</script>",
    "<div>",
    "<div hidden>",
    "</div>",
]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(PARTS), min_size=3, max_size=10))
def test_any_arrangement_of_a_page_gives_the_same(parts):
    page = parse("".join(parts).encode(), url="https://site.example/a/")
    for pattern in PATTERNS:
        same_output(pattern, page)


def test_a_rule_with_another_library_runs_as_it_is_written():
    older = print_rule(LIST).replace("return normalize-space(", "return upper-case(")
    assert ">ONE<" in evaluate(older, parse(b"<ul class=books><li>One"), LIST)


def test_text_that_looks_like_a_call_stays_text():
    words = "local:url(:x) local:text#1"
    pattern = replace(LIST, fields=(Field(literal(words), "words"),))
    assert words in same_output(pattern, parse(b"<ul class=books><li>One"))


def test_a_link_field_reads_where_its_element_leads():
    pattern = replace(LIST, fields=(Field("h:a", "url", "url"), Field("h:a/@title", "other", "url")))
    page = parse(b"<ul class=books><li><a href=/1.pdf title=2.pdf>[PDF]</a>", url="https://site.example/a/")
    assert Rule.from_pattern(pattern).run(page).records == [
        {"url": "https://site.example/1.pdf", "other": "https://site.example/a/2.pdf"}
    ]


@pytest.mark.parametrize(
    ("query", "kind", "message"),
    [
        ("1 +", RuleError, "line 1, column 4: Unexpected token <eof> (XPST0003)"),
        ('*[0], xs:integer("a")', RuleError, 'Cannot convert string "a" to an integer (FORG0001)'),
        (
            'declare variable $x := error(QName("u", "drift"), "drift: " || name(*)); $x',
            DriftError,
            "a",
        ),
        ('error(QName("u", "limit"), "limit: too wide")', LimitError, "too wide"),
    ],
)
def test_an_error_is_one_clean_message(query, kind, message, capfd):
    with pytest.raises(kind) as raised:
        run_rule(query, "<a/>")
    assert str(raised.value).endswith(message)
    assert not re.search("file:|xqmid:|Warning|invoked", str(raised.value))
    assert capfd.readouterr() == ("", "")


def test_an_editor_that_only_changes_line_ends_leaves_the_rule_unedited(tmp_path):
    rule, path = Rule.from_pattern(LIST), tmp_path / "records.xq"
    path.with_suffix(".json").write_text(Sidecar(LIST, {}, digest(rule.xquery)).dumps())
    path.write_bytes(rule.xquery.rstrip().replace("\n", " \r\n").encode())
    assert not Rule.load(path).edited
    assert len(Rule.load(path).extract(parse(b'<ul class="books"><li>One<li>Two</ul>'))) == 2
    path.write_text(rule.xquery + "(: mine :)")
    assert Rule.load(path).edited


def test_each_cut_keeps_its_own_expression_in_a_linked_rule():
    cuts = {"size": r'^.*?(\d+)".*$', "make": r"^.* by (.*)$"}
    pattern = Pattern("//h:li", tuple(Field("h:b", name, cut=cut) for name, cut in cuts.items()))
    rule, page = (
        xqmid.Rule.from_pattern(pattern),
        xqmid.load(b'<ul><li><b>A 15" tablet by Ash &amp; Co</b></ul>'),
    )
    assert rule.run(page).records == [{"size": "15", "make": "Ash & Co"}]
    assert rule.run(page).xml == run_rule(rule.xquery, page.xhtml)
