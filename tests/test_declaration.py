import random

import pytest

from xqmid.declaration import TYPES, Declared, Pin, parse_fields, parse_pin
from xqmid.errors import UsageError

WANTED = (
    Declared("title", required=True),
    Declared("area", "decimal", unit="ft²"),
    Declared("start", "dateTime", order="dmy"),
    Declared("태그", "text", repeated=True),
)


@pytest.mark.parametrize(
    "fields",
    [
        "title required, area:decimal sq ft, start:dateTime dmy, 태그:text repeated",
        " title  required\r\narea : Decimal ft²,\nstart: datetime dmy,태그:text\u00a0repeated, ",
        "title required\rarea:decimal ft²，start:dateTime dmy\r태그:text repeated",
        ["title required", "area:decimal sqft, start:dateTime dmy", WANTED[3]],
        {"title": "required", "area": "decimal ft²", "start": "dateTime dmy", "태그": "text repeated"},
    ],
)
def test_each_way_of_writing_gives_the_same_fields(fields):
    assert parse_fields(fields) == WANTED


def test_what_is_printed_is_read_back():
    rng = random.Random(1)
    for _ in range(200):
        kind = rng.choice([*TYPES, ""])
        unit = rng.choice(["", "kg", "fl oz"]) if kind == "decimal" else ""
        declared = Declared("a-b", kind, rng.random() < 0.5, rng.random() < 0.5, unit)
        pin = Pin(declared, rng.choice(["a[rel~=tag] ~ b", "@id"]), rng.choice(["", r"a=(\d+), b"]))
        assert (parse_fields(str(declared)), parse_pin(str(pin))) == ((declared,), pin)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ("title, price:mony", "'price:mony', there is no type 'mony'; did you mean money"),
        ("title:xs:string", "did you mean text"),
        ("title price", "'price' is out of place"),
        ("area:decimal furlongs", "'furlongs' is not understood; decimal may be followed by a unit"),
        ("title:text dmy", "'dmy' is not understood"),
        ("title, title:text", "title is declared twice"),
        ("2nd", "'2nd' cannot name a field"),
        ({"old price": "money"}, "'old price' cannot name a field"),
        ([3], "not as 3"),
        (" , ", "declare from 1"),
    ],
)
def test_a_fault_is_named(fields, message):
    with pytest.raises(UsageError, match=message):
        parse_fields(fields)
