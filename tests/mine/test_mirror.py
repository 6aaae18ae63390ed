"""The Python twins in `mine/mirror` give what the XQuery helpers give."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import xqmid
from xqmid.engine.saxon import run_rule
from xqmid.mine.mirror import grid, page_numbers, runs
from xqmid.page import XHTML, parse, visible_text
from xqmid.pattern import Pattern
from xqmid.rule.printer import print_query

PROSE = st.lists(
    st.sampled_from(["a", "b c", " ", "<br>", "<hr>", "<b>d</b>", "<h4>e</h4>", "<i hidden>f</i>"]),
    max_size=12,
)
CELLS = st.lists(
    st.sampled_from(["", "colspan=2", "rowspan=2", "rowspan=0", "colspan=x", "colspan=2 rowspan=3"]),
    min_size=1,
    max_size=4,
)


def page_of(html, tag):
    page = parse(f"<p>{'word ' * 40}</p>{html}".encode(), url="https://site.example/")
    return page, next(node for node in page.body.walk() if node.tag == tag)


def in_saxon(page, strings):
    return run_rule(print_query(Pattern("", ()), f'string-join(({strings}) ! (. || "|"))'), page.xhtml).split(
        "|"
    )[:-1]


@given(PROSE, st.sampled_from(runs.SEPARATORS))
def test_text_is_divided_alike(pieces, separator):
    page, div = page_of(f"<div>{''.join(pieces)}</div>", "div")
    ours = [visible_text(run) for run in runs.divided(div, separator)]
    assert in_saxon(page, f'local:divided(//h:div, "{separator}") ! local:text(.)') == ours


@given(PROSE)
def test_runs_start_alike(pieces):
    page, div = page_of(f"<div>{''.join(pieces)}</div>", "div")
    found = runs.starting_at(
        [each for each in div.elements if each.tag == "h4"], lambda node: node.tag == "hr"
    )
    assert in_saxon(page, "local:runs(//h:h4, //h:hr) ! local:text(.)") == [*map(visible_text, found)]


@given(st.lists(CELLS, min_size=1, max_size=4))
def test_cells_are_placed_alike(rows):
    html = "".join(
        "<tr>" + "".join(f"<td {spans}>{y}.{x}" for x, spans in enumerate(row)) for y, row in enumerate(rows)
    )
    page, table = page_of(f"<table>{html}</table>", "table")
    lines = grid.lay_out(grid.rows_of(table))
    ours = [" ".join(visible_text(cell) if cell else "" for cell in line) for line in lines]
    assert (
        in_saxon(page, 'let $grid := local:grid(//h:table) return //h:tr ! string-join($grid(.), " ")')
        == ours
    )


@given(
    st.lists(
        st.sampled_from(
            [
                "<a href=?p={0}>{0}</a>",
                "<b>{0}</b>",
                "<a class=active href=?p={0}>{0}</a>",
                "<a href=#>{0}</a>",
            ]
        ),
        max_size=5,
    )
)
def test_the_next_number_is_found_alike(forms):
    page, _ = page_of(f"<nav>{' '.join(form.format(n) for n, form in enumerate(forms, 1))}</nav>", "nav")
    row = page_numbers.numbers(
        page.tree.find(f".//{{{XHTML}}}nav"), lambda link: page_numbers.onward(link, page.base)
    )
    link = page_numbers.after_current(row)
    assert in_saxon(page, "local:pager-next(//h:nav)") == ([] if link is None else [link.text])


@pytest.mark.parametrize(
    "sample", ["shop/page1", "hanbit/index", "library/index", "news/index", "films/marquee/film/moss"]
)
def test_a_rule_reads_the_values_that_learning_saw(samples, sample):
    page = xqmid.load(samples / f"{sample}.html")
    rule = xqmid.learn(page)
    root = rule.run(page).root
    fields = [each for each in rule.pattern.fields if each.read == "text"]
    read = {
        each.name: [value.get("text", value.text) for value in root.iterfind(f"*/{each.name}")]
        for each in fields
    }
    assert read and read == {each.name: each.evidence.texts for each in fields}
