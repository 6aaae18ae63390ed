from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from xqmid.database.views.deduplication import merge_records
from xqmid.errors import WorkspaceError


def record(source, fields):
    return etree.fromstring(f'<item source="{source}" url="https://{source}.example/">{fields}</item>')


def merged(*records, key=("title",)):
    return merge_records([record(*each) for each in records], key)


def values(item, name):
    return [(element.text, element.get("source")) for element in item.iterfind(name)]


def test_equal_values_collapse_and_differing_ones_keep_their_source():
    (item,) = merged(
        ("a", "<title>Moss</title><runtime>76</runtime><cast>Ann</cast><cast>Bo</cast>"),
        ("b", "<cast>Bo</cast><title>MOSS</title><runtime>79</runtime>"),
        ("c", '<title>Moss</title><runtime text="76 min">76</runtime><genre>Drama</genre>'),
    )
    assert item.get("source") == "a b c"
    assert item.get("url") == "https://a.example/ https://b.example/ https://c.example/"
    assert values(item, "title") == [("Moss", "a c"), ("MOSS", "b")]
    assert values(item, "runtime") == [("76", "a c"), ("79", "b")]
    assert values(item, "cast") == [("Ann", "a"), ("Bo", "a b")]
    assert [each.tag for each in item] == ["title", "title", "runtime", "runtime", "cast", "cast", "genre"]


def test_amounts_in_two_currencies_and_two_unfit_values_all_differ():
    nil = 'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:nil="true"'
    (item,) = merged(
        ("a", '<title>Moss</title><price currency="USD">5</price>'),
        ("b", '<title>Moss</title><price currency="EUR">5</price>'),
        ("c", f'<title>Moss</title><price {nil} text="Sold out"/>'),
        ("d", f'<title>Moss</title><price {nil} text="Ask"/>'),
    )
    assert [each.get("source") for each in item.iterfind("price")] == ["a", "b", "c", "d"]


def test_no_link_is_lost_when_a_value_collapses():
    (item,) = merged(
        ("a", "<title>Moss</title>"),
        ("b", '<title href="https://b.example/1">Moss</title>'),
        ("c", '<title href="https://c.example/9">Moss</title>'),
    )
    (title,) = item
    assert title.get("href") == "https://b.example/1"
    assert title.get("links") == "https://b.example/1 https://c.example/9"


def test_records_keep_their_order_and_those_of_one_source_stay_apart():
    titles = [("a", "Up"), ("a", "Moss"), ("a", "Up"), ("b", "Rocky II"), ("b", "Moss"), ("c", "Rocky III")]
    items = merged(*((source, f"<title>{title}</title>") for source, title in titles))
    found = [(item.get("source"), item.findtext("title")) for item in items]
    assert found == [("a", "Up"), ("a b", "Moss"), ("a", "Up"), ("b", "Rocky II"), ("c", "Rocky III")]


@pytest.mark.parametrize("order", ["abc", "bac", "acb", "cba"])
def test_a_record_without_a_year_does_not_join_a_film_to_its_remake(order):
    years = {"a": "<year>1984</year>", "b": "", "c": "<year>2021</year>"}
    items = merged(
        *((source, f"<title>Dune</title>{years[source]}") for source in order), key=["title", "year"]
    )
    assert sorted(each.text for item in items for each in item.iterfind("year")) == ["1984", "2021"]
    assert all(len(item.findall("year")) <= 1 for item in items)


def test_a_key_field_may_be_a_part_of_another():
    whole = '<title>Moss</title><byline text="by {0}"><author>{0}</author></byline>'
    items = merged(
        ("a", whole.format("Ann Example")),
        ("a", whole.format("Bo Specimen")),
        ("b", "<title>Moss</title><author>Bo Specimen</author>"),
        key=["title", "author"],
    )
    assert [item.get("source") for item in items] == ["a", "a b"]


def test_records_without_the_key_are_kept_unmerged():
    items = merged(("a", "<title>Up</title>"), ("b", "<genre>Drama</genre>"), ("c", "<genre>Drama</genre>"))
    assert [item.get("source") for item in items] == ["a", "b", "c"]
    assert merged() == []


def test_a_misspelt_key_is_named():
    with pytest.raises(WorkspaceError, match="'titel'; did you mean title"):
        merged(("a", "<title>Up</title>"), key=["titel"])


FIELDS = st.lists(
    st.tuples(st.sampled_from(["title", "year"]), st.sampled_from(["Up", "UP", "Moss", "1999", ""]))
)


@given(st.lists(st.tuples(st.sampled_from("abcde"), FIELDS), max_size=12))
def test_no_record_or_value_is_lost_or_invented(given_records):
    given_records = [(source, [("title", ""), *fields]) for source, fields in given_records]
    items = merged(
        *((source, "".join(f"<{n}>{v}</{n}>" for n, v in fields)) for source, fields in given_records)
    )
    assert Counter(s for item in items for s in item.get("source").split()) == Counter(
        s for s, _ in given_records
    )
    found = Counter((s, e.tag, e.text or "") for item in items for e in item for s in e.get("source").split())
    assert found == Counter((source, *field) for source, fields in given_records for field in fields)
