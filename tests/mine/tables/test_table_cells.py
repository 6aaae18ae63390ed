"""Tables as sites really mark them up, through `xqmid.learn`."""

import re

import pytest

import xqmid
from tests.pages import each
from xqmid.errors import DriftError

STAFF = [
    "Airi Satou|Accountant|33",
    "Angelica Ramos|Director|47",
    "Ashton Cox|Author|66",
    "Bo Lind|Engineer|41",
]
HEADS = "*Name|*Position|*Age"


def table(*rows):
    """Rows are written "a|b", and a cell "*a" is a th. One that starts with a table's tag is as it is."""

    def cell(text):
        return (
            f"<th>{text[1:]}" if text.startswith("*") else text if text.startswith("<td") else f"<td>{text}"
        )

    lines = (
        row if row in ("<thead>", "<tbody>", "<tfoot>") else "<tr>" + "".join(map(cell, row.split("|")))
        for row in rows
    )
    return f"<table>{''.join(lines)}</table>"


def page(html):
    return xqmid.load(html.encode(), url="https://site.example/", encoding="utf-8")


def read(html, later=None, index=0):
    """Each record as the text of its elements, by their paths."""
    root = xqmid.learn([page(html)], table=index).extract(page(later or html)).root
    return [
        {
            root.getroottree().getpath(leaf).split("/", 3)[3]: leaf.text
            for leaf in item.iter()
            if not len(leaf)
        }
        for item in root
    ]


AIRI = {"name": "Airi Satou", "position": "Accountant", "age": "33"}


@pytest.mark.parametrize(
    "head",
    [
        "<a href=?s>Sort by Age</a>",
        "<button>Age <span>Sort descending</span></button>",
        "Age <a href=?s>sort by age</a>",
        "Age<span class=sr-only>, activate to sort column ascending</span>",
        "Age <i class=material-icons>arrow_upward</i>",
        "Age<sup><a href=#n>[12]</a></sup>",
        "Age ⬆️",
    ],
)
def test_a_head_is_its_plain_words(head):
    plain, dressed = table(HEADS, *STAFF), table(f"*Name|*Position|*{head}", *STAFF)
    assert read(dressed, plain)[0] == read(plain, dressed)[0] == AIRI


def test_filters_and_pagers_are_neither_heads_nor_records():
    filters, pager = (
        "*<input>|*<select><option>All</select>|*<button>Go</button>",
        "<td colspan=2>4 of 57|<td colspan=2><a href=?p=2>Next</a>",
    )
    records = read(table("<thead>", HEADS, filters, "<tbody>", *STAFF, "<tfoot>", pager))
    assert (len(records), records[0]) == (4, AIRI)


@pytest.mark.parametrize(
    ("cell", "word"),
    [
        ("<img src=y.png alt=Yes>", "Yes"),
        ("<i class='fa fa-check-circle'></i>", "check"),
        ("<span aria-label=Included></span>", "Included"),
        ("<input type=checkbox checked>", "checked"),
        ("<input value=Soon>", "Soon"),
        ("<select><option>Open<option selected>Shut</select>", "Shut"),
        ("<input type=checkbox value=7>", None),
        ("<input type=password value=secret>", None),
    ],
)
def test_a_cell_without_text_gives_what_it_shows(cell, word):
    records = read(table("*Feature|*Plan|*Since", f"Export|{cell}|2019", "Seats|Ten|2020", "Help|Mail|2021"))
    assert records[0].get("plan") == word


def test_marks_of_footnotes_leave_a_number_a_number():
    rows = (
        "China|1,411,750,000<sup><a href=#n>[7]</a></sup>",
        "India<sup>[a]</sup>|1,392,329,000",
        "Fiji|893,468",
    )
    assert read(table("*Country|*Population", *rows))[:2] == [
        {"country": "China", "population": "1411750000"},
        {"country": "India", "population": "1392329000"},
    ]


def test_a_head_copied_into_its_cells_is_left_out():
    rows = (
        "|".join(
            f"<b>{head}:</b> {value}"
            for head, value in zip(("Name", "Position", "Age"), row.split("|"), strict=True)
        )
        for row in STAFF
    )
    assert read(table(HEADS, *rows))[0] == AIRI


def test_a_cell_offers_its_text_and_its_links():
    rows = (
        f"S27594{n} <br><a href=/{n}.pdf>[PDF]</a> <a href=/{n}.doc>[DOC]</a>|{row}"
        for n, row in enumerate(STAFF)
    )
    html = page(table(f"*File|{HEADS}", *rows))
    item = xqmid.learn([html], table=0).extract(html).root[1]
    assert [item.findtext(name) for name in ("file", "pdf-url", "doc-url")] == [
        "S275941",
        "https://site.example/1.pdf",
        "https://site.example/1.doc",
    ]


def test_each_link_of_a_cell_is_an_entry():
    names = ("Notice", "Agenda", "Minutes")
    cells = (", ".join(f"<a href=/{n}-{name}.pdf>{name}</a>" for name in names[:n]) for n in range(4))
    html = page(table(f"{HEADS}|*Papers", *map("|".join, zip(STAFF, cells, strict=True))))
    root = xqmid.learn([html], table=0).extract(html).root
    assert [len(item.xpath(".//@href")) for item in root] == [0, 1, 2, 3]
    assert root[3].xpath("papers/entry/text()") == list(names)


def test_a_former_price_that_a_later_page_adds_is_not_the_price():
    learnt, later = prices("$5.00", "$70.00", "$3.00"), prices("<del>$30.00</del> <ins>$19.99</ins>", "$4.00")
    assert [record["price"] for record in read(learnt, later)] == ["19.99", "4.00"]


def test_a_price_stays_simple_beside_a_former_one():
    learnt = table(
        "*Name|*Price", "Lamp|<b>$5.00</b>", "Desk|<s>$90.00</s> <b>$70.00</b>", "Mug|<b>$3.00</b>"
    )
    assert read(learnt)[1] == {"name": "Desk", "price": "70.00", "old-price": "90.00"}
    assert read(learnt, table("*Name|*Price", "Tent|$8.00")) == [{"name": "Tent", "price": "8.00"}]


def test_signs_and_brackets_in_cells_of_their_own_join_their_figure():
    rows = ("*Line|<td colspan=3><b>Amount</b>", "Sales|$|298|", "Other||(565|)", "Fees||12|")
    assert [record["amount"] for record in read(table("<thead>", rows[0], "<tbody>", *rows[1:]))] == [
        "$298",
        "(565)",
        "12",
    ]


def test_a_column_of_losses_does_not_turn_into_gains():
    assert read(table("*Firm|*Tax", "Acme|(700)", "Bolt|(650)", "Cord|(12)"))[0]["tax"] == "(700)"


@pytest.mark.parametrize("index", [1, None])
def test_heads_in_a_table_of_their_own(index):
    learnt = table(HEADS) + table(*STAFF)
    assert read(learnt, index=index)[0] == AIRI
    assert read(learnt, table("*Age|*Name|*Position|*") + table("33|Airi Satou|Accountant"), index) == [AIRI]
    assert read(learnt, table(HEADS) + table(), index) == []
    with pytest.raises(DriftError):
        read(learnt, table(HEADS) + "<p>Back soon</p>" + table("Home|About|Jobs"), index)


def test_tables_with_the_same_heads_make_one_list_and_each_keeps_its_own_order():
    others = (row.replace("A", "O") for row in STAFF)
    learnt = f"<h2>Sales</h2>{table(HEADS, *STAFF)}<h2>Legal</h2>{table(HEADS, *others)}"
    later = learnt + "<h2>Board</h2>" + table("*Age|*Name|*Position", "33|Airi Satou|Accountant")
    records = read(learnt, later, None)
    assert (len(records), records[0], records[-1]) == (
        9,
        AIRI | {"section": "Sales"},
        AIRI | {"section": "Board"},
    )


def shown(html, later):
    """Each record as what the page showed of its fields."""
    root = xqmid.learn([page(html)], table=0).extract(page(later)).root
    return [{field.tag: field.get("text", field.text) for field in item} for item in root]


def prices(*cells):
    return table("*Name|*Price", *(f"Item {at}|{cell}" for at, cell in enumerate(cells)))


def test_words_that_a_later_page_sets_beside_a_price_are_kept():
    usual = ("<b>$5.00</b>", "<s>$90.00</s> <b>$70.00</b>", "<b>$3.00</b>")
    records = shown(prices(*usual), prices("from <b>$8.00</b> a night", *usual))
    assert [record["price"] for record in records] == ["from $8.00 a night", "$5.00", "$70.00", "$3.00"]


def test_words_beside_every_price_are_its_note():
    usual = ("<b>$5.00</b> /mo", "<s>$90.00</s> <b>$70.00</b> /mo", "<b>$3.00</b> /mo", "<b>$4.00</b> /mo")
    first = read(prices(*usual), prices("<b>$8.00</b> /yr", *usual))[0]
    assert (first["price"], first["price-note"]) == ("8.00", "/yr")


MIXED = ("Sales|CHF|298|", "Other|-|565|", "Fees||12|million", "Rent|n/a||", "Tax|$|(5|)")


@pytest.mark.parametrize("learnt", [MIXED, ("Sales|$|298|", "Other||(565|)", "Fees||12|")])
def test_whatever_stands_in_the_cells_of_signs_joins_the_figure(learnt):
    top = ("<thead>", "*Line|<td colspan=3><b>Amount</b>", "<tbody>")
    amounts = [record["amount"] for record in shown(table(*top, *learnt), table(*top, *MIXED))]
    assert amounts == ["CHF 298", "-565", "12 million", "n/a", "$(5)"]


def test_units_under_a_head_of_their_own_stay_apart():
    records = read(table("*Part|*Amount|*Unit", "Fat|12|%", "Salt|3|g", "Iron|8|mg"))
    assert records[0] == {"part": "Fat", "amount": "12", "unit": "%"}


def test_a_label_with_a_colon_and_no_figures_titles_a_section():
    rows = ("Revenue:||", "Goods|5|6", "Services|7|8", "Costs:||", "Wages|3|4", "Rent|1|2")
    records = read(table("*Line|*Plan|*Actual", *rows))
    assert [record["section"] for record in records] == ["Revenue:"] * 2 + ["Costs:"] * 2


def test_an_arrow_beside_a_figure_is_a_field():
    rows = ("Acme|<img src=d alt=Down> 1.20", "Bolt|<img src=u alt=Up> 0.30", "Cord|0.00")
    records = read(table("*Stock|*Change", *rows))
    assert [record.get("change-icon") for record in records] == ["Down", "Up", None]
    assert records[0]["change"] == "1.20"


def test_a_picture_names_the_column_that_it_heads():
    heads = "*Team|*<img src=g alt=Gold>|*<img src=s alt=Silver>"
    assert read(table(heads, "Peru|3|2", "Chad|1|0"))[0] == {"team": "Peru", "gold": "3", "silver": "2"}


def test_the_items_of_a_list_stay_apart():
    records = read(table("*Firm|*Offices", "Acme|<ul><li>New York<li>San Jose</ul>", "Bolt|Oslo", "Cord|"))
    assert [list(record.values())[1:] for record in records] == [["New York", "San Jose"], ["Oslo"], []]


def test_a_label_that_recurs_is_named_with_its_section():
    rows = ("*Mayor|Ann Lee", "<td colspan=2>Area", "*Urban|127", "<td colspan=2>People", "*Urban|298")
    [record] = read(table("*Country|Peru", "*Region|North", *rows))
    assert (record["area-urban"], record["people-urban"]) == ("127", "298")


def test_heads_repeated_under_another_title_open_a_section():
    rows = ("*Group A|*Won|*Lost", "Peru|3|0", "Chad|0|3", "*Group B|*Won|*Lost", "Fiji|2|1", "Oman|1|2")
    assert [(record["section"], record["won"]) for record in read(table(*rows))] == [
        ("Group A", "3"),
        ("Group A", "0"),
        ("Group B", "2"),
        ("Group B", "1"),
    ]


def test_values_that_equal_their_heads_are_kept():
    assert len(read(table("*×|*1|*2|*3", "*1|1|2|3", "*2|2|4|6", "*3|3|6|9"))) == 9


def notices(heads, row):
    """The rule of a table of books, and the second record as its elements' texts and links."""
    html = page(table(heads, *each(row)))
    rule = xqmid.learn([html], table=0)
    item = rule.extract(html).root[1]
    found = {leaf.tag: leaf.text for leaf in item.iter() if not len(leaf)}
    found |= {f"{leaf.tag}@": leaf.get("href") for leaf in item.iter() if leaf.get("href")}
    return rule, {name: text.removeprefix("https://site.example") for name, text in found.items()}


BOOK = {"title": "Winter in Glass", "date": "2024-03-14"}


@pytest.mark.parametrize(
    ("row", "more"),
    [
        ("{title} <a href=/d/{n}>Details</a>|{date}", {"title@": "/d/1"}),
        ("{title}|{date} [<a href=/{n}.pdf>PDF</a>]", {"date@": "/1.pdf"}),
        ("{title} <a href=/{n}.pdf><img src=/i.png alt=PDF></a>|{date}", {"title@": "/1.pdf"}),
        (
            "<a href=/b/{n}>{title}</a> <a href=/{n}.pdf><img src=/i.png alt=PDF></a>|{date}",
            {"title@": "/b/1", "pdf-url": "/1.pdf"},
        ),
        ("{title} <button>Save</button>|{date}", {}),
        ("<img src=/{n}.jpg> {title}|{date}", {"image": "/1.jpg"}),
        ("Title: {title}|Date: {date}", {}),
        ("<div><i>TITLE</i> {title}</div>|<p><b>Date</b>{date}</p>", {}),
        ("<a href=/b/{n}>{title}</a><ul class=narrow><li>{date}</ul>|{date}", {"title@": "/b/1"}),
        (
            "<a href=/b/{n}>{title}</a><br>by <a href=/u/{n} class=author>{author}</a>|{date}",
            {"title@": "/b/1", "author": "Bo Sample", "author@": "/u/1"},
        ),
    ],
)
def test_a_head_names_one_value_and_all_else_in_its_cell_stands_beside_it(row, more):
    assert notices("*Title|*Date", row)[1] == BOOK | more


@pytest.mark.parametrize(
    ("head", "cell", "more"),
    [
        ("Minutes", "<a href=/{n}.pdf>Download</a>", {"minutes": "/1.pdf"}),
        ("", "<a href=/e/{n}>Edit</a>", {"edit-url": "/e/1"}),
        ("", "<a href=#>Save</a> <button>Share</button>", {}),
        ("State", "<a href=/s/{n}>Open</a>", {"state": "Open", "state@": "/s/1"}),
        ("Replies / Views", "{n} / 4{n}", {"replies": "1", "views": "41"}),
        ("Period", "{date} ~ 2025-01-2{n}", {"start-date": "2024-03-14", "end-date": "2025-01-21"}),
    ],
)
def test_a_column_of_captions_or_of_pairs(head, cell, more):
    assert notices(f"*Title|*Date|*{head}", "{title}|{date}|" + cell)[1] == BOOK | more


def test_links_of_two_sorts_are_two_fields():
    _, item = notices("*Title|*Last post", "{title}|<a href=/u/{n}>{author}</a><br><a href=/p/{n}>{date}</a>")
    assert "entry" not in item
    assert {"Bo Sample", "/u/1", "2024-03-14", "/p/1"} < set(item.values())


def test_words_around_a_link_are_not_lost():
    html = page(
        table("*Title|*Date", *each("In the matter of <a href=/u/{n}>{author}</a> and {title}|{date}"))
    )
    title = xqmid.learn([html], table=0).extract(html).root[1].find("title")
    assert title.get("text", title.text) == "In the matter of Bo Sample and Winter in Glass"


def test_a_column_keeps_its_head_for_a_name_and_has_its_role_beside_it():
    rule, _ = notices("*제목|*작성자|*조회", "{title}|{author}|{n}7")
    assert [(field.name, field.role) for field in rule.pattern.fields] == [
        ("제목", "title"),
        ("작성자", "author"),
        ("조회", "views"),
    ]


def test_of_two_columns_under_one_head_the_one_that_it_names_takes_it():
    row = "<span class=category>Fiction</span>|<a href=/b/{n}>{title}</a>|{date}"
    assert notices("*Title|*Title|*Date", row)[1]["title"] == "Winter in Glass"


FIGURES = [f"{row.partition('|')[0]}|{at + 1}.5|{at * 11 + 20}" for at, row in enumerate(STAFF)]


@pytest.mark.parametrize(
    ("heads", "names"),
    [
        (("*Name|*Height|*Weight", "|m|kg"), ["name", "height-m", "weight-kg"]),
        (("*Name|*Height|*Weight", "(full)|(m)|(kg)"), ["name-full", "height-m", "weight-kg"]),
        (("*Who|*Size|*Size", "Name|Height|Weight"), ["who-name", "size-height", "size-weight"]),
        (("*Name|*Score|*Score", "|2023|2024"), ["name", "score-2023", "score-2024"]),
    ],
)
def test_an_unmarked_second_row_of_heads_is_no_record(heads, names):
    html = re.sub(r"<th>(\w+)<th>\1", r"<th colspan=2>\1", table(*heads, *FIGURES))
    assert [list(record) for record in read(html)] == [names] * 4


def test_a_first_record_without_figures_stays_a_record():
    assert len(read(table("*Name|*Height|*Weight", "Cy Mockup|unknown|secret", *FIGURES))) == 5


@pytest.mark.parametrize(
    ("row", "count"),
    [("<tr><td>Seniors", 4), ("<tr class=group><td>Seniors<td><td>", 4), ("<tr><td>Cy Mockup<td><td>", 5)],
)
def test_a_lone_cell_titles_a_section_where_its_row_is_built_apart(row, count):
    records = read(table("*Name|*Height|*Weight", *FIGURES[:2], "@", *FIGURES[2:]).replace("<tr><td>@", row))
    assert (len(records), records[-1].get("section")) == (count, "Seniors" if count == 4 else None)
