"""Data or layout, and the heads, on small tables of the kinds that people write."""

import json

import numpy as np
import pytest

import xqmid
from xqmid.errors import UsageError
from xqmid.forest import Forest
from xqmid.mine.tables import judge_table, table_at
from xqmid.mine.tables.svm import Kernel
from xqmid.mine.tables.table import MODELS


def judged(rows, attributes=""):
    html = "".join(
        f"<tr>{row}" if row.startswith("<t") else "<tr><td>" + row.replace("|", "<td>") for row in rows
    )
    return xqmid.tables(xqmid.load(f"<table {attributes}>{html}</table>".encode(), encoding="utf-8"))[0]


def link(text):
    return f"<a href='/{text}'>{text}</a>"


@pytest.mark.parametrize(
    ("rows", "heads"),
    [
        (["<th>a<th>b", "1|2"], (1, 0)),
        (["<th>Breed<th>Temper", "Collie|Eager", "Pug|Calm"], (1, 0)),
        (["<th>Title<th>Year", f"{link('Dune')}|1965", f"{link('Emma')}|1815"], (1, 0)),
        (
            ["<th>Title<th>Writer", f"{link('Dune')}|{link('Herbert')}", f"{link('Emma')}|{link('Austen')}"],
            (1, 0),
        ),
        (["Planet|Moons|Discovered", "Mars|2|1877-08-12", "Uranus|28|1781-03-13"], (1, 0)),
        (["<b>Wine</b>|<b>Grape</b>|<b>Bottle</b>", "Barolo|Nebbiolo|€40", "Rioja|Tempranillo|€12"], (1, 0)),
        (["品名|数量|単価", "鉛筆|12|80円", "消しゴム|3|120円"], (1, 0)),
        (["<th>Born<td>1815", "<th>Field<td>Mathematics"], (0, 1)),
        (["ISBN:|978-0-00-000000-2", "Binding:|Paperback", "Language:|Welsh"], (0, 1)),
        (
            [f"Publisher:|{link('Quill')}", f"Series:|{link('Classics')}", f"Editor:|{link('Ann Lee')}"],
            (0, 1),
        ),
        (["Size|S|M|L|XL", "Chest|88|96|104|112", "Waist|72|80|88|96"], (1, 1)),
        (["|".join("<span></span> " * 9 + head for head in ("Tool", "Price")), "Saw|$9", "Awl|$2"], (1, 0)),
        (["<td><th>Tea<th>Milk", "<th>Small<td>2<td>1", "<th>Large<td>3<td>2"], (1, 1)),
        (["|Jan|Feb|Mar", "Rain|80|61|55", "Snow|20|14|3"], (1, 1)),
        (["<th colspan=2>Rivers", "<th>River<th>Mouth", "Nile|Egypt", "Po|Italy"], (2, 0)),
        (
            [
                "<th rowspan=2>Team<th colspan=2>Home",
                "<th>W<th>L",
                "<th>Reds<td>3<td>1",
                "<th>Blues<td>2<td>2",
            ],
            (2, 1),
        ),
        (["<th colspan=2>Ada", "<td colspan=2>A portrait", "<th>Born<td>1815", "<th>Died<td>1852"], (2, 1)),
        (["1|Kiel|12:40|on time", "2|Ulm|12:55|late", "3|Bonn|13:10|on time", "4|Jena|13:15|late"], (0, 0)),
    ],
)
def test_data_tables_and_their_heads(rows, heads):
    table = judged(rows)
    assert (table.meaningful, (table.head_rows, table.head_cols)) == (True, heads)


MONTH = ["<th>M<th>T<th>W<th>T<th>F<th>S<th>S"] + [
    "|".join(link(day) if day == 9 else str(day) for day in range(first, first + 7))
    for first in (1, 8, 15, 22)
]


@pytest.mark.parametrize(
    "rows",
    [
        [],
        ["one|row|alone"],
        ["one", "column", "alone"],
        [f"{link('Start')}|{link('Team')}", f"{link('Press')}|{link('Legal')}"],
        ["<th>Shop<th>Firm", f"{link('Sale')}|{link('Team')}", f"{link('Gifts')}|{link('Legal')}"],
        ["<a onclick=go(1)>Maps</a>|<a onclick=go(2)>1999</a>", "<a onclick=go(3)>Tides</a>|<a>2000</a>"],
        ["User:|<input>", "Password:|<input>", "|<input type=submit>"],
        ["<th>Country<td><select><option>Peru</select>", "<th>Remarks<td><textarea></textarea>"],
        ["<img src=a>|<img src=b>", "<img src=c>|<img src=d>"],
        ["<td colspan=2><h1>Club</h1>", f"{link('Start')}<br>{link('Team')}|<p>{'We row on Sundays. ' * 9}"],
        ["Logo|Welcome", "Menu|<table><tr><th>a<th>b<tr><td>1<td>2</table>"],
        MONTH,
    ],
)
def test_layout_tables(rows):
    assert not judged(rows).meaningful


def test_a_presentation_role_is_believed():
    assert not judged(["Name|Price", "Lamp|$5", "Desk|$70"], "role=presentation").meaningful


def test_every_table_is_counted_in_document_order():
    data = "<table><tr><th>a<th>b<tr><td>1<td>2</table>"
    page = xqmid.load(f"<p>{'text ' * 20}<div hidden>{data}</div><table><tr><td>{data}</table>".encode())
    found = [(table.index, table.meaningful, table.shown) for table in xqmid.tables(page)]
    assert found == [(0, True, False), (1, False, True), (2, True, True)]
    with pytest.raises(UsageError, match="0 to 2"):
        table_at(page, 3)


def test_a_node_of_the_outline_is_judged_alike(samples):
    page = xqmid.load(samples / "tables" / "index.html")
    nodes = [node for node in page.body.walk() if node.tag == "table"]
    assert [judge_table(node, index) for index, node in enumerate(nodes)] == xqmid.tables(page)


def test_absurd_spans_do_not_slow_the_verdict():
    assert judged(["<th>a<th>b", "<td colspan=1000 rowspan=0>1" * 2000, *["2"] * 2000]).head_rows == 1


def test_the_shipped_models_take_todays_features_and_export_is_exact():
    pytest.importorskip("sklearn")
    from training.export import expected, export
    from training.table_kernel import fit_kernel
    from training.tables import TREES, fit, made_up, training_sets

    sets = training_sets(list(made_up(40)))
    for name in TREES:
        rows, answers, weights = sets[name]
        shipped = json.loads((MODELS / f"{name}.json").read_bytes())
        assert len(shipped["features"]) == rows.shape[1]
        assert np.mean((Forest(shipped).predict(rows) > 0) == answers) > 0.95
        model = fit(name, rows, answers, weights)
        exported = Forest(export(model, shipped["features"]))
        np.testing.assert_allclose(exported.predict(rows), expected(model, rows), atol=1e-6)
    rows, answers, weights = sets["head_columns"]
    # Fitting fails unless the result agrees with scikit-learn.
    for kernel in Kernel.load(MODELS / "head_columns.json"), Kernel(fit_kernel(rows, answers, weights)):
        assert np.mean((kernel.predict(rows) > 0) == answers) > 0.9
