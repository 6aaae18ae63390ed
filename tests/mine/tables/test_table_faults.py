"""Faults that users have reported against `pandas.read_html`, each through the public surface."""

from lxml import etree

import xqmid


def extract(*rows):
    html = f"<html lang=en><table>{''.join(f'<tr>{row}' for row in rows)}</table>"
    page = xqmid.load(html.encode(), url="https://site.example/a/", encoding="utf-8")
    rule = xqmid.learn([page], table=0)
    root = rule.extract(page).root
    etree.XMLSchema(etree.fromstring(rule.xsd.encode())).assertValid(root)
    return root


def texts(root, path):
    return [element.text for element in root.iterfind(f"*/{path}")]


def test_leading_zeros_stay():
    assert texts(extract("<th>Town<th>Zip", "<td>Agawam<td>01001", "<td>Albany<td>12201"), "zip") == [
        "01001",
        "12201",
    ]


def test_a_decimal_comma_is_not_a_thousands_mark():
    root = extract("<th>Name<th>Mass<th>Count", "<td>A<td>1,5<td>1,200,000", "<td>B<td>12,25<td>3,400")
    assert (texts(root, "mass"), texts(root, "count")) == (["1.5", "12.25"], ["1200000", "3400"])


def test_dotted_dates_survive_dotted_thousands():
    root = extract("<th>Date<th>Count", "<td>24.12.2020<td>1.200.000", "<td>31.01.2021<td>3.400")
    assert (texts(root, "date"), root[0][0].get("text")) == (["2020-12-24", "2021-01-31"], "24.12.2020")


def test_a_colspan_does_not_shift_later_cells():
    assert texts(extract("<th>A<th>B<th>C", "<td colspan=2>x<td>y", "<td>p<td>q<td>r"), "c") == ["y", "r"]


def test_a_rowspan_from_the_head_row_is_placed_as_in_a_browser():
    root = extract("<th rowspan=2>Group<th>Name<th>Town", "<td>Ann<td>Oslo", "<td>B<td>Bo<td>Lima")
    assert (texts(root, "name"), texts(root, "town")) == (["Ann", "Bo"], ["Oslo", "Lima"])


def test_stacked_heads_give_one_unique_name_each():
    root = extract(
        "<th rowspan=2>Team<th colspan=2>Home<th colspan=2>Away",
        "<th>Won<th>Lost<th>Won<th>Lost",
        "<td>Reds<td>1<td>2<td>3<td>4",
    )
    assert [field.tag for field in root[0]] == ["team", "home-won", "home-lost", "away-won", "away-lost"]


def test_a_hidden_span_leaves_the_text_after_it():
    root = extract(
        "<th>Name<th>Town", "<td>Ann<td><span style='display:none'>key</span>Oslo", "<td>Bo<td>Lima"
    )
    assert texts(root, "town") == ["Oslo", "Lima"]


def test_unseen_text_does_not_double_a_name():
    root = extract("<th>Name<th>Age", "<td><span hidden>Lind, Bo</span><b>Bo Lind</b><td>27", "<td>Ann<td>31")
    assert texts(root, "name") == ["Bo Lind", "Ann"]


def test_an_inner_table_nests_under_its_record():
    def inner(*rows):
        return f"<table>{''.join(f'<tr><td>{name}<td>{count}' for name, count in rows)}</table>"

    root = extract(
        "<th>Order<th>Lines",
        f"<td>A1<td>{inner(('Lamp', 1), ('Desk', 2))}",
        f"<td>B2<td>{inner(('Mug', 3), ('Tent', 4), ('Rope', 5))}",
    )
    assert texts(root, "order") == ["A1", "B2"]
    leaves = [[each.text for each in record.find("lines").iter() if not len(each)] for record in root]
    assert leaves == [["Lamp", "1", "Desk", "2"], ["Mug", "3", "Tent", "4", "Rope", "5"]]


def test_an_inner_table_is_read_by_its_heads():
    inner = "<table><tr><th>Part<th>Qty<tr><td>{}<td>{}</table>".format
    root = extract("<th>Order<th>Lines", f"<td>A1<td>{inner('Lamp', 1)}", f"<td>B2<td>{inner('Mug', 3)}")
    assert (texts(root, "lines/row/part"), texts(root, "lines/row/qty")) == (["Lamp", "Mug"], ["1", "3"])


def test_a_link_gives_its_text_and_absolute_url():
    root = extract("<th>Name<th>Age", "<td><a href='../ann'>Ann</a><td>31", "<td>Bo<td>27")
    assert [(name.text, name.get("href")) for name in root.iterfind("*/name")] == [
        ("Ann", "https://site.example/ann"),
        ("Bo", None),
    ]
