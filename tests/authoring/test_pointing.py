"""From points on a page to pins, and from a draft's edits to steering."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from xqmid import Rule
from xqmid.authoring.field_edits import Edit, Wishes, key_fields, steer
from xqmid.authoring.given_source import add_scheme
from xqmid.authoring.pointing import Point, find_pin
from xqmid.declaration import parse_pin
from xqmid.errors import UsageError
from xqmid.learning.pins import pin_field
from xqmid.learning.steering import edit_fields
from xqmid.page import parse, visible_text
from xqmid.pattern import Field, Pattern

LIST = Pattern("//h:li", (Field("h:h3", "title"),))


def page_of(*records):
    rows = "".join(f"<li><h3>Flat {at}</h3>{each}</li>" for at, each in enumerate(records))
    return parse(f"<h1>Flats</h1><ul>{rows}</ul>".encode())


def point_at(page, text, part=""):
    """A click on the innermost element with this text, or a selection of a part of it."""
    node = [each for each in page.body.walk() if visible_text(each) == text][-1]
    return Point(node.index, part, text.partition(part)[0] if part else "")


def read_pinned(page, *points):
    pin = parse_pin(find_pin(page, LIST, points))
    return ["".join(each) for each in pin_field(pin, pin.declared, LIST, [page], None).evidence.values]


def test_a_labelled_value_is_found_by_its_label_wherever_it_stands():
    page = page_of(
        "<dl><dt>Floor<dd>3<dt>Rooms<dd>2</dl>", "<dl><dt>Rooms<dd>5</dl>", "<dl><dt>Floor<dd>7</dl>"
    )
    assert read_pinned(page, point_at(page, "2")) == ["2", "5", ""]


def test_a_second_point_widens_the_pin():
    page = page_of('<b class="rent">900</b>', '<i class="sale">700</i>', '<b class="rent">800</b>')
    assert read_pinned(page, point_at(page, "900")) == ["900", "", "800"]
    assert read_pinned(page, point_at(page, "900"), point_at(page, "700")) == ["900", "700", "800"]


def test_a_point_outside_the_records_is_refused():
    page = page_of("<b>1</b>", "<b>2</b>")
    for point in (point_at(page, "Flats"), Point(999)):
        with pytest.raises(UsageError, match="point at a value"):
            find_pin(page, LIST, [point])


@settings(max_examples=12)
@given(
    st.lists(st.integers(10, 9999), min_size=6, max_size=6, unique=True),
    st.sampled_from([" (", " | ", " [+] ", " $", " * ", " \\ ", ' "', " ~ ", "? "]),
    st.sampled_from([0, 1]),
)
def test_a_selected_number_is_cut_from_every_record(numbers, between, which):
    pairs = list(zip(numbers[::2], numbers[1::2], strict=True))
    lines = [f"Size {first} m{between}{second} views" for first, second in pairs]
    page = page_of(*(f"<p>{each}</p>" for each in lines))
    before = f"Size {pairs[0][0]} m{between}" if which else "Size "
    point = replace(point_at(page, lines[0]), text=str(pairs[0][which]), before=before)
    assert read_pinned(page, point) == [str(pair[which]) for pair in pairs]


def test_the_parts_of_a_dropped_whole_stay():
    parts = (Field("h:b", "name"), Field("h:i", "town"), Field("h:u", "phone"))
    pattern = replace(LIST, fields=(*LIST.fields, Field("h:p", "agent", parts=parts)))
    keys = {path: key for key, (path, _) in key_fields(pattern, {}).items()}
    edits = {"agent": Edit(drop=True), "agent/name": Edit(name="agent"), "agent/phone": Edit(drop=True)}
    steering, paths = steer(pattern, Wishes(edits={keys[path]: each for path, each in edits.items()}))
    rule = Rule.from_pattern(
        replace(pattern, fields=edit_fields(pattern.fields, steering["rename"], steering["drop"]))
    )
    (record,) = rule.run(page_of("<p><b>Ann</b> <i>Leeds</i> <u>555</u></p>")).root
    assert {each.tag: each.text for each in record} == {"title": "Flat 0", "agent": "Ann", "town": "Leeds"}
    assert list(paths.values()) == ["title", "agent", "town"]


def test_an_address_gets_a_scheme_only_if_it_names_a_host(tmp_path):
    (tmp_path / "saved.example").mkdir()
    assert add_scheme("shop.example/list?q=a", tmp_path) == "https://shop.example/list?q=a"
    assert add_scheme("localhost:8000", tmp_path) == "http://localhost:8000"
    for address in ("page.html", "saved.example/1.html", "pages/*.html", "http://shop.example"):
        assert add_scheme(address, tmp_path) == address
