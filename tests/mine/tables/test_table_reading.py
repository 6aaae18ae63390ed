"""Tables as rules: what Saxon gives for each kind, on the page learnt from and on later ones."""

import shutil
import subprocess
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

import xqmid
from tests.pages import AUTHORS, column, each, extracted, names, site
from xqmid.errors import DriftError, LearnError, LimitError, XqmidError
from xqmid.mine.mirror import grid
from xqmid.mine.tables import read_table, table_at, with_totals
from xqmid.page import parse, visible_text
from xqmid.rule import Rule


def page_of(html):
    return parse(html.encode(), url="https://site.example/", encoding="utf-8")


def table(*rows, attributes=""):
    """Rows are written "a|b"; a cell "*a" is a th, and "a@colspan=2" has attributes."""

    def cell(text):
        text, _, attrs = text.partition("@")
        return f"<th {attrs}>{text[1:]}</th>" if text.startswith("*") else f"<td {attrs}>{text}</td>"

    body = "".join(
        row if row.startswith("<") else f"<tr>{''.join(map(cell, row.split('|')))}" for row in rows
    )
    return f"<table {attributes}>{body}</table>"


class Learnt:
    """A table's rule, whose records are read back by their fields' labels."""

    def __init__(self, html, index=0, kind=None, totals=False):
        self.page = page_of(html)
        self.reading = read_table(self.page, table_at(self.page, index), kind)
        pattern = with_totals(self.reading.pattern) if totals else self.reading.pattern
        fields = tuple(replace(field, name=f"f{at}") for at, field in enumerate(pattern.fields))
        self.labels = [field.label for field in fields]
        self.rule = Rule.from_pattern(replace(pattern, fields=fields))

    def rows(self, html=None):
        root = self.rule.extract(page_of(html) if html else self.page).root
        return [
            "|".join(item.findtext(f"f{at}", "") for at in range(len(self.labels)))
            + (f" ({item.get('role')})" if item.get("role") else "")
            for item in root
        ]


STOCK = table("*Name|*Price|*Qty", "Lamp|$5|1", "Desk|$70|2")
STACKED = table(
    "*City@rowspan=2|*Summer@colspan=2|*Note@rowspan=2", "*Low|*High", "Oslo|12|22|mild", "Lima|19|27|dry"
)
SECTIONS = table(
    "*Name|*Qty",
    "*Fruit@colspan=2",
    "Pear|1",
    "Plum|2",
    "*Name|*Qty",
    "|",
    "Nuts@colspan=2",
    "Pecan|3",
    "Total|6",
)
MATRIX = table("|*Q1|*Q2", "*North|1|2", "*South|3|", "*Total|4|2")
COMPARISON = table("|*Basic|*Pro", "*Price|$5|$9", "*Storage|1 GB|50 GB", "*Support|Mail|Phone")
FACTS = table("*Kettle@colspan=2", "*Maker|Acme", "*Weight:|2 kg", "*Colour|Red")
CARRIED = table(
    "*Team|*Name|*Age", "Red@rowspan=2|Ann|31", "Bo|27", "Blue@rowspan=0|Cy|40", "unknown@colspan=2"
)
BOLD = table("*Name|*Qty", "<tr><td><b>Fruit</b><td>", "Pear|1", "Plum|", "*Nuts|", "Pecan|3")
ARIA = """<div role=grid><div role=rowgroup><div role=row><b role=columnheader>Name</b>
<b role=columnheader>Qty</b></div></div>
<div><p role=row><span><i role=gridcell>Lamp</i></span>
<i role=gridcell>1</i></p>
<p role=row><i role=gridcell>Desk</i><i role=gridcell>2</i></p></div></div>"""
CASES = [
    (STOCK, "rows", ["Name", "Price", "Qty"], ["Lamp|$5|1", "Desk|$70|2"]),
    (STACKED, "rows", ["City", "Summer Low", "Summer High", "Note"], ["Oslo|12|22|mild", "Lima|19|27|dry"]),
    (
        SECTIONS,
        "rows",
        ["Section", "Name", "Qty"],
        ["Fruit|Pear|1", "Fruit|Plum|2", "Nuts|Pecan|3", "|Total|6 (total)"],
    ),
    (
        MATRIX,
        "matrix",
        ["Row", "Column", "Value"],
        ["North|Q1|1", "North|Q2|2", "South|Q1|3", "Total|Q1|4 (total)", "Total|Q2|2 (total)"],
    ),
    (
        COMPARISON,
        "columns",
        ["Name", "Price", "Storage", "Support"],
        ["Basic|$5|1 GB|Mail", "Pro|$9|50 GB|Phone"],
    ),
    (FACTS, "key-value", ["Maker", "Weight", "Colour"], ["Acme|2 kg|Red"]),
    (
        CARRIED,
        "rows",
        ["Team", "Name", "Age"],
        ["Red|Ann|31", "Red|Bo|27", "Blue|Cy|40", "Blue|unknown|unknown"],
    ),
    (
        table(
            "*A|*B|*Qty",
            "*X@colspan=3",
            "a|b|1",
            "Subtotal@colspan=2|1",
            "*Y@colspan=3",
            "c|d|2",
            "Subtotal@colspan=2|2",
            "Total@colspan=2|3",
        ),
        "rows",
        ["Section", "A", "B", "Qty"],
        ["X|a|b|1", "X|Subtotal||1 (total)", "Y|c|d|2", "Y|Subtotal||2 (total)", "|Total||3 (total)"],
    ),
    (BOLD, "rows", ["Section", "Name", "Qty"], ["Fruit|Pear|1", "Fruit|Plum|", "Nuts|Pecan|3"]),
    (
        table("*Name|*Qty", "*Pear|1", "*Plum|", "*Fig|2"),
        "rows",
        ["Name", "Qty"],
        ["Pear|1", "Plum|", "Fig|2"],
    ),
    (
        table("<thead>", "*Rain|*Snow", "*Depth@colspan=2", "*mm|*cm", "<tbody>", "80|2", "61|1"),
        "rows",
        ["Rain Depth mm", "Snow Depth cm"],
        ["80|2", "61|1"],
    ),
    (
        table("*Name|*Qty|*Shelf", "Fruit||", "Pear|1|a", "Plum|2|b", "Nuts", "Pecan|3|c"),
        "rows",
        ["Section", "Name", "Qty", "Shelf"],
        ["Fruit|Pear|1|a", "Fruit|Plum|2|b", "Nuts|Pecan|3|c"],
    ),
    (
        table("*Name|*Weight|*Length", "|kg|cm", "Lamp|2|40", "Desk|31|120", "Rug|4|200"),
        "rows",
        ["Name", "Weight kg", "Length cm"],
        ["Lamp|2|40", "Desk|31|120", "Rug|4|200"],
    ),
    (table("*Name", "Ann", "Bo"), "rows", ["Name"], ["Ann", "Bo"]),
    (table("*Name|Ann"), "key-value", ["Name"], ["Ann"]),
    (ARIA, "rows", ["Name", "Qty"], ["Lamp|1", "Desk|2"]),
    (
        table("*Maker|Acme|*Weight|2 kg", "*Colour|Red|*Made|2020"),
        "key-value",
        ["Maker", "Weight", "Colour", "Made"],
        ["Acme|2 kg|Red|2020"],
    ),
    (
        table("*Name|Ann|Bo|Cy", "*Age|31|27|40", "*City|Oslo|Lima|Graz"),
        "columns",
        ["Name", "Age", "City"],
        ["Ann|31|Oslo", "Bo|27|Lima", "Cy|40|Graz"],
    ),
    (
        table(
            "*Stock in May@colspan=3", "*Name||*Qty", "||", "Lamp||1", "Desk", "Prices may change@colspan=3"
        ),
        "rows",
        ["Name", "Qty"],
        ["Lamp|1", "Desk|"],
    ),
    (
        table("*Name|*Qty", "Lamp|1", "Brass, tall@colspan=2", "Desk|2", "Oak@colspan=2"),
        "rows",
        ["Name", "Qty", "Note"],
        ["Lamp|1|Brass, tall", "Desk|2|Oak"],
    ),
    (
        table("<thead>", "*Film|*Qty", "<tfoot>", "All|3", "<tbody>", "Total Recall|1", "Up|2"),
        "rows",
        ["Film", "Qty"],
        ["Total Recall|1", "Up|2", "All|3 (total)"],
    ),
    (
        table("<thead>", "*Name@rowspan=3|*Qty", "<tbody>", "Lamp|1", "Desk|2"),
        "rows",
        ["Name", "Qty"],
        ["Lamp|1", "Desk|2"],
    ),
    (
        table("*Name|*Id@hidden|*Qty", "Lamp|7@hidden|1", "<tr hidden><td>Old<td>8<td>0", "Desk|9@hidden|2"),
        "rows",
        ["Name", "Qty"],
        ["Lamp|1", "Desk|2"],
    ),
    (
        table("Oslo|12|22", "Lima|19|27", "Graz|9|25"),
        "rows",
        ["", "", ""],
        ["Oslo|12|22", "Lima|19|27", "Graz|9|25"],
    ),
]


@pytest.mark.parametrize(("html", "kind", "labels", "rows"), CASES)
def test_each_kind_of_table_gives_its_records(html, kind, labels, rows):
    learnt = Learnt(html, totals=True)
    assert (learnt.reading.kind, learnt.labels, learnt.rows()) == (kind, labels, rows)
    assert Learnt(html).rows() == [row for row in rows if not row.endswith("(total)")]


@pytest.mark.parametrize("html", [STOCK, SECTIONS, MATRIX, COMPARISON, FACTS, CARRIED, ARIA, BOLD])
def test_basex_gives_what_saxon_gives(html, need, tmp_path):
    need(shutil.which("basex"), "BaseX")
    learnt = Learnt(html)
    (tmp_path / "rule.xq").write_text(learnt.rule.xquery, encoding="utf-8")
    (tmp_path / "page.xml").write_text(learnt.page.xhtml, encoding="utf-8")
    done = subprocess.run(
        ["basex", "-sindent=no", "-i", "page.xml", "rule.xq"], cwd=tmp_path, capture_output=True, check=True
    )
    assert etree.canonicalize(done.stdout.decode()) == etree.canonicalize(learnt.rule.run(learnt.page).xml)


def test_moved_and_inserted_columns_change_nothing():
    later = table("Sale@colspan=4", "*Qty ▲|*Colour|*Name|*Price", "3|Red|Mug|$2")
    assert Learnt(STOCK).rows("<table><tr><td>menu<td>x</table>" + later) == ["Mug|$2|3"]


def test_a_missing_head_gives_an_absent_field():
    assert Learnt(STOCK).rows(table("*Name|*Qty", "Mug|3")) == ["Mug||3"]


def test_equal_heads_are_not_confused_when_their_number_changes():
    learnt = Learnt(table("*Name|*Town|*Score|*Score", "Ann|Oslo|1|2", "Bo|Lima|3|4"))
    assert learnt.rows() == ["Ann|Oslo|1|2", "Bo|Lima|3|4"]
    assert learnt.rows(table("*Name|*Town|*Score|*Score|*Score", "Cy|Graz|0|5|6")) == ["Cy|Graz||"]


def test_moved_rows_change_nothing_where_the_heads_are_on_the_left():
    assert Learnt(FACTS).rows(table("*Colour|Blue", "*Size|L", "*Maker|Zed")) == ["Zed||Blue"]
    later = table("|*Team", "*Support|Chat", "*Seats|9", "*Price|$20")
    assert Learnt(COMPARISON).rows(later) == ["Team|$20||Chat"]


def test_a_plain_rule_has_no_span_machinery_and_stops_at_a_span():
    learnt = Learnt(STOCK)
    assert "fold-left($cells" not in learnt.rule.xquery
    with pytest.raises(DriftError, match="span"):
        learnt.rows(table("*Name|*Price|*Qty", "Mug@rowspan=2|$2|3", "$4|5"))


def test_a_plain_rule_reads_rows_that_it_has_not_seen():
    later = table(
        "*Name|*Price|*Qty",
        "Sale ends today@colspan=3",
        "Mug|On request@colspan=2",
        "Name|Price|Qty",
        "Jug|$4|5",
        "*Name ▲|*Price|*Qty",
        "Total@colspan=2|5",
        "<tfoot>",
        "Mean|$4|5",
    )
    learnt = Learnt(STOCK)
    assert "local:rows-under" in learnt.rule.xquery
    assert learnt.rows(later) == ["Mug|On request|On request", "Jug|$4|5"]


def test_a_row_that_only_may_be_a_total_stays_a_record():
    rows = ("Total fat|8", "Sugar|3", "<tr><td><a href=/t>Total</a><td>5", "Salt|1", "Total weight|17")
    learnt = Learnt(table("*Nutrient|*Grams", *rows), kind="rows")
    assert learnt.rows() == ["Total fat|8 (total)", "Sugar|3", "Total|5 (total)", "Salt|1"]


def test_a_firm_called_total_stays_a_record():
    rows = ("Shell|Britain|8", "Total|France|7", "Eni|Italy|5", "Total||20")
    assert Learnt(table("*Firm|*Country|*Sales", *rows), kind="rows").rows() == [
        "Shell|Britain|8",
        "Total|France|7 (total)",
        "Eni|Italy|5",
    ]


def test_plain_cells_with_other_heads_are_no_record():
    with pytest.raises(LearnError, match='second row of heads, "Country Price"'):
        Learnt(table("*Name|*Qty", *["Lamp|1"] * 6, "Country|Price", "Peru|$3", "Chile|$4"))


@pytest.mark.parametrize("rest", [(), ("Nothing found@colspan=3",)])
def test_a_table_without_rows_is_an_empty_answer(rest):
    assert Learnt(STOCK).rows(table("*Name|*Price|*Qty", *rest)) == []


@pytest.mark.parametrize("later", ["<p>Gone", table("*Day|*Opens", "Mon|9"), STOCK + STOCK])
def test_a_missing_or_doubled_table_is_drift(later):
    with pytest.raises(DriftError):
        Learnt(STOCK).rows(later)


def test_a_table_without_heads_is_lost_when_its_width_changes():
    learnt = Learnt(table("Oslo|12|22", "Lima|19|27", "Graz|9|25", attributes="id=weather"))
    assert learnt.rows("<table id=weather></table>") == []
    with pytest.raises(DriftError):
        learnt.rows(table("1|Oslo|12|22", attributes="id=weather"))


@pytest.mark.parametrize(
    "marked",
    ["<table id={}>", "<table class='list {}'>", "<h2>{}</h2><table>", "<table><caption>{}</caption>"],
)
def test_twin_tables_are_told_apart_without_positions(marked):
    new, used = (
        table("*Name|*Qty", f"{name}|1", "Mug|2").replace("<table >", marked.format(name))
        for name in ("new", "used")
    )
    assert Learnt(new + used, 1).rows(used + new) == ["used|1", "Mug|2"]


def test_a_position_holds_only_while_the_twins_are_as_many():
    learnt = Learnt(STOCK + STOCK.replace("Lamp", "Mug"), 1)
    assert learnt.rows()[0] == "Mug|$5|1"
    with pytest.raises(DriftError):
        learnt.rows(STOCK * 3)


def test_heads_stay_text_in_the_rule():
    learnt = Learnt(table('*a"b &amp; {c}|*(: d :) local:grid', "x|1", "y|2"))
    assert learnt.rows() == ["x|1", "y|2"]


def test_a_kind_can_be_asked_for():
    assert Learnt(MATRIX, kind="rows", totals=True).rows() == ["North|1|2", "South|3|", "Total|4|2 (total)"]
    with pytest.raises(LearnError, match="key-value"):
        Learnt(STOCK, kind="key-value")


@pytest.mark.parametrize(
    ("html", "cause"), [(f"<p>{'text ' * 20}<div hidden>{STOCK}", "hidden"), ("<table>", "no")]
)
def test_what_cannot_be_read_is_refused(html, cause):
    with pytest.raises(LearnError, match=cause):
        Learnt(html)


def test_absurd_spans_are_clamped():
    learnt = Learnt(table("*Name|*Qty", "Lamp@rowspan=99999999999|1@colspan=-3", "2@colspan=99999999999"))
    assert learnt.rows() == ["Lamp|1", "Lamp|2"]


def test_a_grid_past_the_limit_is_refused():
    wide = table("*Name|*Qty", "|".join(["x@colspan=1000 rowspan=0"] * 3000), *["y"] * 3000)
    with pytest.raises(LimitError, match=f"{grid.SPANNED_SLOTS:,}"):
        Learnt(wide)
    with pytest.raises(XqmidError, match=f"{grid.SPANNED_SLOTS:,}"):
        Learnt(CARRIED).rows(table("*Team|*Name|*Age", "|".join(["x@colspan=1000"] * 6000)))


SPANS = st.sampled_from(["", "", "", "colspan=2", "rowspan=2", "rowspan=0", "colspan=3 rowspan=2", "hidden"])
ROWS = st.lists(st.lists(st.tuples(st.booleans(), SPANS), min_size=1, max_size=4), min_size=1, max_size=5)


@given(
    ROWS,
    st.sampled_from(["rows", "rows", "columns", "key-value", "matrix"]),
    st.sampled_from(["*A|*B@colspan=2", "*A|*B|*C|*D|*E|*F"]),
)
def test_the_rule_selects_the_cells_that_mining_saw(rows, kind, heads):
    body = [
        "|".join(f"{f'r{r}c{c}' * filled}@{span}" for c, (filled, span) in enumerate(row))
        for r, row in enumerate(rows)
    ]
    try:
        learnt = Learnt(table("<thead>", heads, "<tbody>", "a|b", *body), kind=kind)
    except LearnError:
        assert kind in ("key-value", "matrix")
        return
    seen = zip(*(column.cells for column in learnt.reading.columns), strict=True)
    assert learnt.rows() == ["|".join(visible_text(cell) if cell else "" for cell in cells) for cells in seen]


def test_rows_are_never_read_under_heads_that_are_not_theirs():
    books = "<table><tr><th>Title<th>Writer</tr>" + "".join(each("<tr><td>{title}<td>{author}"))
    both = site(books, "<tr><th>Shelf<th>Cost</tr>", *each("<tr><td>Row {n}<td>${price}"), "</table>")
    with pytest.raises(xqmid.XqmidError, match='second row of heads, "Shelf Cost"'):
        xqmid.learn([both], table=0)
    with pytest.raises(xqmid.XqmidError, match="second row of heads"):
        xqmid.learn([site(books, "</table>")]).extract(both)
    assert "writer" not in names(extracted(both))


def test_a_comparison_gives_a_record_for_each_column():
    lines = {
        "": "<th>{title}",
        "Price": "<td>${price}",
        "Writer": "<td>{author}",
        "Issued": "<td>{date}",
        "Pages": "<td>{n}20",
    }
    rows = (f"<tr><th>{label}{''.join(each(cell, 4))}" for label, cell in lines.items())
    assert column(extracted(site("<table>", *rows, "</table>")), "writer") == AUTHORS[:4]
