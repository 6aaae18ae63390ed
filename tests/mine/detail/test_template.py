"""Rules for detail pages, run in Saxon on pages that they were not learnt from."""

import json
from dataclasses import replace
from html import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import xqmid
from xqmid.errors import LearnError
from xqmid.mine.detail import Template
from xqmid.pattern import Pattern

FILMS = [
    ("Salt", {"Director": "Ann Lee", "Country": "France", "Colour": "Sepia"}),
    ("Undertow", {"Director": "Bo Chan", "Country": "Chile", "Colour": "Full"}),
    ("Paper Moons", {"Director": "Cy Okafor", "Country": "Ghana", "Colour": "None"}),
]
LAYOUTS = {
    "bold": ("<p>{}</p>", "<b>{}:</b> {}<br>"),
    "inline": ("<ul>{}</ul>", "<li>{}: {}</li>"),
    "colon outside": ("<ul>{}</ul>", "<li><b>{}</b>: {}</li>"),
    "definitions": ("<dl>{}</dl>", "<dt>{}</dt><dd>{}</dd>"),
    "row heads": ("<table>{}</table>", "<tr><th>{}</th><td>{}</td></tr>"),
    "cells": ("<table>{}</table>", "<tr><td>{}</td><td>{}</td></tr>"),
    "spans": ("<div>{}</div>", '<span class="label">{}</span><span class="value">{}</span>'),
}


def page(title, body, head=""):
    html = f"<meta charset=utf-8><title>{title} | Reels</title>{head}<nav>Home</nav><h1>{title}</h1>"
    return xqmid.load((html + body).encode(), url="https://reels.example/film/")


def film(title, facts, layout="bold", more=""):
    around, row = LAYOUTS[layout]
    return page(title, around.format("".join(row.format(*fact) for fact in facts.items())) + more)


def read(rule, loaded):
    result = rule.run(loaded)
    rule.validate(result)
    [record] = result.records
    return record


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("learnt", [1, 3])
def test_a_missing_value_is_absent_and_never_a_neighbours(layout, learnt):
    rule = xqmid.learn([film(*each, layout) for each in FILMS[:learnt]], kind="detail")
    wanted = {"title": "New", "country": "Peru", "colour": "Grey"}
    assert read(rule, film("New", {"Colour": "Grey", "Country": "Peru"}, layout)) == wanted
    assert read(rule, film("New", {"Director": "", "Country": "Peru", "Colour": "Grey"}, layout)) == wanted


def test_values_under_column_heads_follow_their_heads():
    def table(title, facts):
        heads, cells = (
            "".join(f"<{tag}>{text}</{tag}>" for text in row)
            for tag, row in [("th", facts), ("td", facts.values())]
        )
        return page(title, f"<table><tr>{heads}</tr><tr>{cells}</tr></table>")

    rule = xqmid.learn([table(*each) for each in FILMS], kind="detail")
    record = read(rule, table("New", {"Colour": "Grey", "Director": "Di Ray"}))
    assert record == {"title": "New", "director": "Di Ray", "colour": "Grey"}


def test_a_plural_label_gives_each_value_and_no_link_to_more():
    rule = xqmid.learn(
        [film(t, facts | {"Director": f"<a href='/{t}'>{t} Jr</a>"}) for t, facts in FILMS], kind="detail"
    )
    both = "<a href='/a'>Ann</a> (story), Bo, <a href='/all'>See more »</a>".replace(
        " (story), Bo,", ", <i>Bo</i>,"
    )
    assert read(rule, film("New", {"Directors": both, "Country": "Peru"}))["director"] == ["Ann", "Bo"]


def test_a_value_that_starts_in_the_labels_text_comes_first():
    def cast(title, lead):
        return film(
            title, {"Cast": f"{lead}, <a href='/{title}'>{title} Jr</a>", "Country": title[::-1]}, "inline"
        )

    rule = xqmid.learn([cast(title, facts["Director"]) for title, facts in FILMS], kind="detail")
    assert read(rule, cast("New", "Di Ray"))["cast"] == ["Di Ray", "New Jr"]


def test_an_unlabelled_value_does_not_shift_into_a_missing_ones_place():
    def bare(title, values):
        return page(
            title, "<p class=about>About " + title + "</p><div>" + "".join(f"<div>{v}</div>" for v in values)
        )

    rule = xqmid.learn([bare(title, facts.values()) for title, facts in FILMS], kind="detail")
    [name] = [
        key for key, value in read(rule, bare("New", ["Di Ray", "Peru", "Grey"])).items() if value == "Di Ray"
    ]
    assert name not in read(rule, bare("New", ["Peru", "Grey"]))


def test_related_items_give_no_fields_and_no_missing_price():
    def product(title, price):
        others = "".join(
            f"<li><a href='/{n}'>Other {title} {n}</a> <b>Price:</b> ${n}.{len(title)}0</li>"
            for n in (1, 2, 3)
        )
        own = f"<p><b>Price:</b> {price}</p>" if price else ""
        return page(
            title,
            f"<div class=facts>{own}<p><b>Maker:</b> {title} Ltd</p></div><h2>Others</h2><ul>{others}</ul>",
        )

    rule = xqmid.learn([product(title, f"${len(title)}.99") for title, _ in FILMS], kind="detail")
    assert read(rule, product("New", "")) == {"title": "New", "maker": "New Ltd"}


def test_hidden_text_is_neither_label_nor_value():
    rule = xqmid.learn([film(*each) for each in FILMS], kind="detail")
    hidden = film(
        "New", {"Country": "<i hidden>Atlantis</i> Peru"}, more="<p hidden><b>Director:</b> Nobody</p>"
    )
    assert read(rule, hidden) == {"title": "New", "country": "Peru"}


def test_a_byline_loses_the_templates_words():
    def post(title, author, day):
        return page(title, f"<p class=byline>Posted by {author} on {day} March 2015</p>")

    rule = xqmid.learn(
        [post(t, f["Director"], 20 + len(t)) for t, f in FILMS], domain="article", kind="detail"
    )
    record = read(rule, post("New", "Di Ray", 4))
    assert (record["author"], str(record["date"])) == ("Di Ray", "2015-03-04")


def stated(title, *scripts):
    return page(title, "", "".join(f'<script type="application/ld+json">{each}</script>' for each in scripts))


def described(title, **more):
    product = {"@type": "Product", "name": title, "brand": {"@type": "Brand", "name": f"{title} Ltd"}} | more
    return json.dumps({"@graph": [{"@type": "WebSite", "name": "Reels"}, product]})


def test_json_ld_is_read_by_the_rule():
    rule = xqmid.learn([stated("Salt", described("Salt", offers=[{"price": 19.9}], color=["red", "blue"]))])
    record = read(rule, stated("New", described("New", offers={"price": 1250000.5}, color="grey")))
    assert (record["brand"], str(record["price"]), record["color"]) == ("New Ltd", "1250000.5", ["grey"])


@pytest.mark.parametrize("bad", ["{oops", "", "[1, null]", '{"@type": {"a": 1}}', '{"a": NaN}', "[" * 2000])
def test_bad_json_ld_never_fails_a_page(bad):
    rule = xqmid.learn([stated("Salt", bad, described("Salt", sku="A-1"))], kind="detail")
    assert read(rule, stated("New", bad, described("New", sku="B-2")))["sku"] == "B-2"
    assert read(rule, stated("New", bad, described("New")[:-1])) == {"title": "New"}


def test_microdata_names_the_fields_of_a_lone_page():
    def marked(title, director, code):
        person = f"<p itemprop=director itemscope><span itemprop=name>{director}</span></p>"
        return page(title, f"<div itemscope>{person}<meta itemprop=sku content={code}></div>")

    rule = xqmid.learn([marked("Salt", "Ann Lee", "A-1")], kind="detail")
    assert read(rule, marked("New", "Di Ray", "B-2")) == {"title": "New", "director": "Di Ray", "sku": "B-2"}


def test_a_page_of_another_template_is_drift():
    rule = xqmid.learn([film(*each) for each in FILMS], kind="detail")
    with pytest.raises(xqmid.DriftError):
        rule.extract(page("Not found", "<p>Sorry, there is no such film.</p>"))


def test_plain_prose_is_refused():
    with pytest.raises(LearnError, match="no labels, microdata or JSON-LD"):
        xqmid.learn(
            [page("Notes", "<p>It rained all week, and we stayed in.</p><p>Then it cleared.</p>")],
            kind="detail",
        )


TEXTS = st.sampled_from(
    ["Cast:", "Cast", "Year: 1999", "Ann", ", ", ":", " ", "(voice)", 'a "b" & c', "\xa0", "12"]
)
TAGS = st.sampled_from(
    ["b", "p", "span", "span class=label", "dt", "dd", "a href=/x", "sup", "i hidden", "select"]
)
MARKUP = st.recursive(
    TEXTS.map(escape) | st.just("<br>"),
    lambda inner: st.builds(
        lambda tag, parts: f"<{tag}>{''.join(parts)}</{tag.split()[0]}>", TAGS, st.lists(inner, max_size=4)
    ),
    max_leaves=10,
)


@settings(max_examples=40)
@given(st.lists(st.lists(MARKUP, min_size=2, max_size=6).map("".join), min_size=1, max_size=2))
def test_saxon_reads_what_the_miner_saw(bodies):
    pages = [page(f"Film {number}", body) for number, body in enumerate(bodies)]
    fields = tuple(replace(field, name=f"f{n}") for n, field in enumerate(Template(pages).candidates))
    rule = xqmid.Rule.from_pattern(Pattern("h:html", fields))
    for number, each in enumerate(pages):
        root = rule.run(each).root
        for field in fields:
            assert tuple(e.text for e in root.iterfind(f"*/{field.name}")) == field.evidence.values[number], (
                field.select
            )
