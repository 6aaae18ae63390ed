import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from xqmid.page import parse
from xqmid.pattern import Evidence, Field, Pattern, ValueType
from xqmid.values import infer_type, type_pattern


def field(name, *texts, **settings):
    return Field(".", name, evidence=Evidence(tuple((text,) for text in texts)), **settings)


def typed(fields, language=""):
    return type_pattern(Pattern(".", tuple(fields)), [parse(f"<html lang='{language}'><p>Text".encode())])


@pytest.mark.parametrize(
    "texts",
    [
        "00501|10001|94103",
        "1.234|2.345",
        "1,234|2,345",
        "1,234.50|1.234,50",
        "03/04/2015|05/06/2015",
        "03.04.2015|05.06.2015",
        "25/12/2015|12/25/2015",
        "03/04/15|05/06/15",
        "12/25/68|11/30/71",
        "2015-45-67|2016-33-90",
        "1402/05/12|1402/06/13",
        "March 2015|April 2015",
        "4 listopada 2015",
        "555-1234|555-9876",
        "+15551234567|+442071234567",
        "612 345 678|698 765 432",
        "9780306406157|0306406152",
        "20150304|20160506",
        "2603.04900|2603.04871",
        "5 in stock|3 to go",
        "1.9|1.10|2.0",
        "1.2.10|1.3.11|1.13.12",
        "24-1227|23-999",
        "10-20|30-40",
        "$10 $8|$12 $9",
        "$5/month|$50/year",
        "$3.499|$3.599",
        "KWD 1.250|KWD 12.500",
        "($5.00)|($6.00)",
        "12|(5)|13|14|15",
        "5,00 € -|6,00 € -",
        "(0.4)|(1.3)",
        "PHP 7|PHP 8",
        "Product 1|Product 2",
        "1 Broadway|2 Broadway",
        "3 days ago|4 days ago",
        "3일전|4일전",
        "4 March|5 March",
        "1st|2nd|3rd",
        "1080p|720p",
        "10²|10³",
        "1234567890123456789|12",
        "1984|Dune|Emma",
        "https://a.example/a/lo...|https://a.example/b",
        "",
    ],
)
def test_what_is_in_doubt_stays_text(texts):
    assert infer_type(texts.split("|")) == ValueType()


@pytest.mark.parametrize(
    ("texts", "hint"),
    [
        ("10001|94103", "zipCode"),
        ("1.2|2.0", "Version"),
        ("5551234|555123", "전화"),
        ("2 Cats|3 cats|4 cats", "title"),
    ],
)
def test_a_name_can_keep_digits_text(texts, hint):
    assert infer_type(texts.split("|"), hint=hint).name == "text"


@pytest.mark.parametrize(
    ("role", "texts", "name"),
    [
        ("price", "4 March 2021|5 April 2021", "date"),
        ("price", "3 reviews|12 reviews", "integer"),
        ("date", "$5.00|$6.00", "money"),
        ("description", "$5.00|$6.00", "money"),
        ("description", "5|6", "text"),
        ("sku", "4 March 2021|5 April 2021", "text"),
        ("number", "22-3306|17-1428", "text"),
        ("shipping", "Free shipping over $50|Free shipping over $35", "text"),
        ("", "1 Color|3 Colors", "integer"),
        ("", "100% polyester", "text"),
    ],
)
def test_plain_values_outweigh_a_role(role, texts, name):
    assert infer_type(texts.split("|"), language="en", role=role).name == name


def test_a_language_settles_a_number_and_its_region_a_date():
    assert infer_type(["1.234"], language="de-DE").name == "integer"
    assert infer_type(["1.234"], language="en").name == "decimal"
    assert infer_type(["1.234"], language="no such thing").name == "text"
    assert infer_type(["03/04/2015"], language="en").name == "text"
    assert infer_type(["03/04/2015"], language="en-US").name == "date"


def test_a_column_head_settles_the_order_of_a_date():
    assert infer_type(["03/04/2015"], hint="Date (DD/MM/YYYY)").name == "date"


def test_a_language_is_not_believed_against_the_values():
    assert infer_type(["15.03.04", "15.03.05", "15.03.21"], language="en").name == "text"
    price, size = typed([field("price", "1.250,00 €"), field("size", "1.234", "2.345")], "en").fields
    assert (price.type.name, size.type.name) == ("money", "text")


def test_one_value_among_many_can_keep_a_field_text():
    codes = [str(number) for number in range(10_000, 30_000)]
    assert infer_type(codes).name == "integer"
    assert infer_type([*codes[:12_345], "00501", *codes[12_345:]]).name == "text"


def test_stand_ins_and_padding_do_not_stop_a_type():
    assert infer_type(["\n\n  $5\xa0\n", "Sold out", "$6", "-", "N/A", "—", ""]).name == "money"


def test_fields_are_typed_each_alone_and_through_their_parts():
    given_type = ValueType("decimal")
    fields = typed(
        [
            field("sales", "1.234.567", "890"),
            field("day", "24.12.2015", "01.02.2016"),
            field("photo", "a.png", read="image"),
            field("stars", "4", type=given_type),
            field("byline", "12", parts=(field("votes", "12"),)),
        ]
    ).fields
    assert [each.type.name for each in fields] == ["integer", "date", "uri", "decimal", "text"]
    assert fields[4].parts[0].type.name == "integer"


def test_an_english_page_does_not_load_the_locale_data():
    columns = [["$1,250.00"], ["4 March 2015"], ["12 replies"], ["Room 101 and 7 more"], ["Up 2 (2009)"]]
    script = (
        "import sys; from xqmid.values import infer_type\n"
        f"for texts in {columns}: infer_type(texts, language='en')\n"
        "sys.exit('babel' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


@given(st.lists(st.text("0123456789 .,:/-$€#⁹kMarch年") | st.text(), max_size=6), st.text(max_size=8))
def test_any_text_in_any_language_gets_an_answer_whatever_its_order(texts, language):
    assert infer_type(texts, language=language).name == infer_type(texts[::-1], language=language).name


@pytest.mark.parametrize("role", ["sku", "model", "code", "phone", "version", "title"])
def test_a_role_can_keep_digits_text(role):
    assert infer_type(["4711", "815"], role=role) == ValueType()


@pytest.mark.parametrize(
    ("texts", "role", "words"),
    [
        (["03/04/2015", "05/06/2015"], "date", "month; give it with --field 'odd:date dmy'"),
        (["500 g", "1 kg", "750 g", "2 l"], "weight", "mixes g with l"),
        (["$5/month", "$6/month", "$50/year"], "price", "different periods"),
        (["$3.499", "$3.599"], "price", "thousands or fractions"),
        (["KÃ¶ln", "Bonn"], "city", "garbled"),
    ],
)
def test_what_a_person_should_look_at_is_a_doubt(texts, role, words):
    [doubt] = typed([field("odd", *texts, role=role), field("sound", "$5", "$6")], "en").doubts
    assert doubt.startswith("The field odd ")
    assert words in doubt
