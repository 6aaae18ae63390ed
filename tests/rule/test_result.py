import pickle
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest

from xqmid.errors import RuleError
from xqmid.pattern import Field, Pattern, ValueType
from xqmid.rule.result import Result

XSI = 'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"'
PATTERN = Pattern(
    ".",
    (
        Field(".", "title", linked=True),
        Field(".", "author", repeated=True, linked=True),
        Field(".", "price", type=ValueType("money")),
        Field(".", "byline", parts=(Field(".", "date", type=ValueType("date")),)),
        Field(".", "seen", type=ValueType("dateTime")),
        Field(".", "votes", type=ValueType("integer")),
    ),
)
ITEMS = """
  <item group="new"><title href="u">00501</title><author>Ann</author><author href="b">Bo</author>
    <price currency="USD" text="$5">5</price>
    <byline text="on 4 May 2015"><date text="4 May 2015">2015-05-04</date></byline>
    <seen text="then">2015-05-04T10:00:00Z</seen><votes text="12">12</votes></item>
  <item><author>Cy</author><price xsi:nil="true" text="Sold out"/></item>"""
RECORDS = [
    {
        "title": "00501",
        "title_href": "u",
        "author": ["Ann", "Bo"],
        "author_href": [None, "b"],
        "price": Decimal(5),
        "price_currency": "USD",
        "byline": {"text": "on 4 May 2015", "date": date(2015, 5, 4)},
        "seen": datetime(2015, 5, 4, 10, tzinfo=UTC),
        "votes": 12,
        "group": "new",
    },
    {"author": ["Cy"], "price": None, "price_text": "Sold out"},
]


@pytest.mark.parametrize("pattern", [PATTERN, None])
@pytest.mark.parametrize("namespace", ["", 'xmlns="urn:example"'])
def test_records_are_typed_values(pattern, namespace):
    result = Result(f'<shop {XSI} {namespace} next="p2">{ITEMS}<!-- no record --></shop>', pattern)
    assert (result.records, len(result), result.next) == (RECORDS, 2, "p2")
    assert type(result.records[0]["price"]) is Decimal


def test_the_pattern_makes_a_list_of_a_single_value():
    assert Result("<r><i><author>Ann</author></i></r>", PATTERN).records == [{"author": ["Ann"]}]


def test_colliding_keys_lose_nothing():
    xml = """<r><i a="1"><a href="2">3</a><a_href>4</a_href><w text="5"><text>6</text></w></i></r>"""
    expected = {"@a": "1", "a@href": "2", "a": "3", "a_href": "4", "w": {"@text": "5", "text": "6"}}
    assert Result(xml).records == [expected]


def test_a_query_may_give_bare_values_and_mixed_content():
    result = Result('<r><title href="u">A</title><p>a <b>bold</b> word</p></r>')
    assert result.records == [{"title": "A", "title_href": "u"}, {"b": "bold", "text": "a bold word"}]


def test_a_value_that_belies_its_type_is_kept_as_text():
    xml = '<r><i><votes text="x">many</votes><seen>2015-02-31T00:00:00</seen></i></r>'
    assert Result(xml, PATTERN).records == [
        {"votes": "many", "votes_text": "x", "seen": "2015-02-31T00:00:00"}
    ]


def test_a_result_that_was_read_can_go_to_another_process():
    result = Result('<?xml version="1.0" encoding="UTF-8"?><r><i><a>é</a></i></r>')
    assert result.records == pickle.loads(pickle.dumps(result)).records == [{"a": "é"}]


def test_what_is_not_one_element_is_refused():
    with pytest.raises(RuleError, match="root element"):
        len(Result("<a/><b/>"))


def test_a_number_keeps_its_text_only_where_that_has_a_unit():
    result = Result(
        '<r><item><area text="127 km²">127</area><people text="1,200">1200</people></item></r>', None
    )
    assert result.records == [{"area": 127, "area_text": "127 km²", "people": 1200}]
