"""Views whose fields are declared, or joined by role; and pins that a source keeps."""

from decimal import Decimal

import pytest
from lxml import etree

from tests.workspaces import TITLE, list_rule, listing
from xqmid.authoring.register import learn_source
from xqmid.authoring.views import declare_view
from xqmid.database.health import repair_source
from xqmid.database.views.supply import list_supplies
from xqmid.errors import XqmidError
from xqmid.pattern import Field, ValueType
from xqmid.rule import Rule

SITES = ("heimwerk", "keyhole", "toitdoux")
FIELDS = "title, price:money, area:decimal m², rooms:integer"


@pytest.fixture
def learnt(desk, samples):
    def learn(name, **keys):
        page = desk.write(f"{name}.html", (samples / f"flats/{name}.html").read_bytes())
        return learn_source(desk.workspace, name, [str(page)], **keys)

    return learn


def view(desk, name="flats"):
    """The view's root, which meets its schema."""
    root = etree.fromstring(desk.database.document(name).xml.encode())
    schema = desk.database.schema(name)
    etree.XMLSchema(etree.fromstring(schema.encode())).assertValid(root)
    assert "anyType" not in schema + desk.database.document("xqmid:catalogue").xml
    return root


def files(desk):
    return {
        path: path.read_bytes() for path in desk.folder.rglob("*") if path.suffix in (".toml", ".xq", ".xsd")
    }


def test_one_declaration_gives_every_site_the_same_typed_fields(desk, learnt):
    for name in SITES:
        learnt(name)
    notes = declare_view(desk.workspace, "flats", SITES, FIELDS)
    root = view(desk)
    assert {tuple(each.tag for each in record) for record in root} == {
        ("title", "price", "area", "rooms"),
        ("title", "price", "area"),
    }
    assert {each.get("unit") for each in root.iter("area")} == {"m²"}
    assert desk.query('round(doc("flats")/*/*[@source = "keyhole"][1]/(price div area), 2)') == "21.68"
    assert [each for each in notes if "not found" in each] == [
        "toitdoux: rooms was not found; if it is there: xqmid learn toitdoux --field 'rooms=SELECTOR'"
    ]
    rooms = list_supplies(desk.workspace, desk.workspace.settings.views["flats"])[-1]
    assert (rooms.type, list(rooms.fields)) == ("integer", ["heimwerk", "keyhole"])
    before = files(desk)
    declare_view(desk.workspace, "flats", SITES)
    assert files(desk) == before


def test_a_field_that_a_rule_lacks_is_added_and_survives_learning(desk, learnt):
    learnt("heimwerk", fields=["title"])
    declare_view(desk.workspace, "flats", ["heimwerk"], "title, rooms:integer")
    assert desk.workspace.source("heimwerk").pins == ("rooms:integer",)
    learn_source(desk.workspace, "heimwerk")
    assert [each.text for each in view(desk).iter("rooms")][:3] == ["3", "2", "4"]


def test_a_pin_overrules_the_mapping(desk, learnt):
    learnt("heimwerk")
    declare_view(desk.workspace, "flats", ["heimwerk"], "title, rooms:integer")
    learn_source(desk.workspace, "heimwerk", pins=["rooms=.zaehler"])
    assert [each.text for each in view(desk)[0].iter("rooms")] == ["12"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"fields": "title, price:mony"}, "no type 'mony'"),
        ({"fields": "title, rooms:integer required"}, "rooms is required, but toitdoux lacks it"),
        ({"fields": "title", "key": ["price"]}, "the key price is not one"),
        ({"schema": "none.xsd"}, "none.xsd"),
    ],
)
def test_a_faulty_declaration_changes_nothing(desk, learnt, keys, message):
    learnt("heimwerk", fields=["title"])
    learnt("toitdoux")
    before = files(desk)
    with pytest.raises(XqmidError, match=message):
        declare_view(desk.workspace, "flats", ["heimwerk", "toitdoux"], **keys)
    assert files(desk) == before


def test_a_view_meets_the_users_schema(desk, learnt, samples):
    for name in SITES:
        learnt(name)
    declare_view(desk.workspace, "flats", SITES, schema=samples / "flats/flats.xsd")
    root = view(desk)
    etree.XMLSchema(etree.parse(samples / "flats/flats.xsd")).assertValid(root)
    assert [each.get("source") for each in root][7:9] == ["heimwerk", "keyhole"]
    assert desk.query('max(doc("flats")/*/*/*:size/*:area)') == "137.496499"


def test_a_source_with_the_users_schema_is_queried_and_learnt_again(desk, learnt, samples, monkeypatch):
    learnt("keyhole", schema=str(desk.write("own/flats.xsd", (samples / "flats/flats.xsd").read_bytes())))
    monkeypatch.chdir(desk.folder / "own")
    learn_source(desk.workspace, "keyhole")
    assert desk.query('sum(doc("keyhole")/*/*/*:size/*:rooms)') == "17"
    with pytest.raises(XqmidError, match=r"xqmid writes schemas/heimwerk\.xsd itself"):
        learnt("heimwerk", schema=str(desk.write("schemas/heimwerk.xsd", "<mine/>")))


def test_a_feed_is_converted_too(desk):
    item = "<item><title>Fair</title><pubDate>{}</pubDate><guid>1</guid></item>"
    feed = (
        f"<rss><channel>{item.format('Tue, 04 Mar 2025 10:00:00 GMT')}{item.format('soon')}</channel></rss>"
    )
    desk.workspace.put_source("feed", pages=[desk.write("feed.rss", feed)])
    declare_view(desk.workspace, "events", ["feed"], "name, date:date")
    assert [
        (each.findtext("name"), each.findtext("date"), each[1].get("text")[:4])
        for each in view(desk, "events")
    ] == [("Fair", "2025-03-04", "Tue,"), ("Fair", "", "soon")]


def test_without_a_declaration_fields_join_by_role_and_have_a_type(desk):
    count = Field("h:b", "anzahl", type=ValueType("integer"), role="rooms")
    whole = Field(".", "start", parts=(Field("h:b", "n", type=count.type), Field("h:a", "word")))
    rules = {
        "a": (TITLE, count, whole),
        "b": (
            TITLE,
            Field("h:b", "pieces", type=count.type, role="rooms"),
            Field("h:b", "start", type=count.type),
        ),
    }
    for number, (name, fields) in enumerate(rules.items(), 2):
        desk.source(
            name, desk.write(f"{name}.html", listing((name * 5, number))), rule=list_rule(name, fields)
        )
    declare_view(desk.workspace, "flats", ["a", "b"])
    assert [(each.findtext("rooms"), each.findtext("start")) for each in view(desk)] == [
        ("2", "2"),
        ("3", "3"),
    ]


@pytest.mark.parametrize("other_parts", [(), (Field("h:a", "word"),)])
def test_without_a_declaration_a_part_joins_the_field_that_has_its_role(desk, other_parts):
    rooms = Field("h:b", "anzahl", type=ValueType("integer"), role="rooms")
    rules = {"a": (TITLE, rooms), "b": (TITLE, Field(".", "line", parts=(rooms, *other_parts)))}
    for number, (name, fields) in enumerate(rules.items(), 2):
        desk.source(
            name, desk.write(f"{name}.html", listing((name * 5, number))), rule=list_rule(name, fields)
        )
    declare_view(desk.workspace, "flats", ["a", "b"])
    records = view(desk)
    assert [[each.text for each in record.iter("anzahl")] for record in records] == [["2"], ["3"]]
    assert "bbbbb" in "".join(records[1].find("line").itertext())
    assert desk.query('sum(doc("flats")/*/*/anzahl)') == "5"
    with pytest.raises(XqmidError, match="anzahl"):
        desk.query('doc("flats")/*/*/line/anzahl')


@pytest.mark.parametrize("mend", ["repair", "learn"])
def test_a_pin_is_anchored_anew_when_the_site_changes(desk, learnt, mend):
    learnt("heimwerk", fields=["title, price:money, phone"], pins=["photos:integer=.zaehler"])
    page = desk.folder / "heimwerk.html"
    page.write_text(page.read_text("utf-8").replace("zaehler", "anzahl"), "utf-8")
    if mend == "repair":
        repair_source(desk.workspace, "heimwerk")
    learn_source(desk.workspace, "heimwerk")
    rule = Rule.load(desk.workspace.rule_path("heimwerk"))
    first = rule.extract(page).records[0]
    assert (first["photos"], first["price"], rule.edited) == (12, Decimal(980), False)


def test_pins_add_up_and_can_be_taken_back(desk, learnt):
    learnt("heimwerk", pins=["a=.zaehler"])
    learn_source(desk.workspace, "heimwerk", pins=["b=.lage", "a:text"])
    assert desk.workspace.source("heimwerk").pins == ("a:text=.zaehler", "b=.lage")
    assert learn_source(desk.workspace, "heimwerk", pins=["a="]).source.pins == ("b=.lage",)


def test_a_whole_quantity_is_rounded_when_its_unit_is_converted(desk, learnt):
    learnt("keyhole")
    declare_view(desk.workspace, "flats", ["keyhole"], "title, area:integer m²")
    areas = list(view(desk).iter("area"))
    assert areas
    assert all(each.text.isdigit() and each.get("approximate") for each in areas)


def test_a_view_says_where_fractions_are_lost(desk, learnt):
    learnt("heimwerk", fields=["title, rooms:decimal"], pins=["rooms:decimal=. =~ (\\d+,\\d+)"])
    notes = declare_view(desk.workspace, "flats", ["heimwerk"], "title, rooms:integer")
    assert notes == ["heimwerk: fractions of rooms are nil; declare it as decimal."]
