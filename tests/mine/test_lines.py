"""Values that share a line, and siblings that have no class to tell them apart."""

import pytest

import xqmid
from tests.pages import AUTHORS, TITLES, cards, column, each, extracted, names, site


def texts(record, path):
    return [each.text for each in record.iterfind(path)]


def test_an_isbn_holds_no_date():
    root = extracted(cards("<p>Author: {author}<br>ISBN: 978-0-4{n}-35920{n}-1</p>"))
    assert column(root, "isbn") == [f"978-0-4{n}-35920{n}-1" for n in range(6)]


def test_a_label_leads_all_the_values_of_a_series():
    tags = '<div>Tags: <a href="/t/{n}">{author}</a>{more}</div>'
    root = extracted(
        cards(tags.replace("{more}", ""), tags.replace("{more}", ' <a href="/t/y">Ivy Second</a>'))
    )
    assert [texts(record, "tags") for record in root[:2]] == [AUTHORS[:1], [AUTHORS[1], "Ivy Second"]]


def test_and_joins_values_of_one_field():
    one = '<p>by <a href="/a/{n}">{author}</a> | {date}</p>'
    root = extracted(cards(one, one.replace(" |", ' and <a href="/a/9">Ivy Second</a> |')))
    assert [texts(record, ".//author") for record in root[:2]] == [AUTHORS[:1], [AUTHORS[1], "Ivy Second"]]
    assert column(root, ".//date")[:2] == ["2024-03-13", "2024-03-14"]


def test_a_label_in_the_plural_is_the_same_label():
    line = '<p>Director: <a href="/p/{n}">{author}</a> <span>|</span> Year: <i>199{n}</i></p>'
    root = extracted(cards(line, line.replace("Director", "Directors")))
    assert column(root, ".//directors") == AUTHORS[:6]


def test_a_date_is_one_field_whatever_stands_before_it():
    line = '<p>In <a class="shelf" href="/c">x{n}</a> {tags} on {date}</p>'
    tagged = 'and tagged <a class="tag" href="/t">y{n}</a>'
    root = extracted(cards(line.replace("{tags}", ""), line.replace("{tags}", tagged)))
    assert column(root, ".//date") == [f"2024-03-{day}" for day in range(13, 19)]


def test_icons_and_tooltips_tell_counts_apart():
    for spelt in (
        '<span><svg><use href="#{}"/></svg> {}</span>',
        '<span><img src="/i.png" alt="{}"> {}</span>',
        '<span title="{}">{}</span>',
    ):
        beds, baths, cars = (
            spelt.format(name, f"{at}{{n}}") for at, name in enumerate(("beds", "baths", "cars"), 1)
        )
        root = extracted(cards(f"<p>{beds}{baths}{cars}</p>", f"<p>{beds}{cars}</p>"))
        assert column(root, ".//baths")[:3] == ["20", None, "22"]
        assert column(root, ".//cars")[:3] == ["30", "31", "32"]


def test_a_count_is_known_by_its_icon_and_not_by_its_place():
    beds, cars = (
        f'<span><svg><use href="#{name}"/></svg> {at}{{n}}</span>' for at, name in ((1, "beds"), (3, "cars"))
    )
    rule = xqmid.learn([cards(f"<p>{beds}{cars}</p>", f"<p>{beds}</p>")])
    assert column(extracted(cards(f"<p>{beds}{cars}</p>", f"<p>{cars}</p>"), rule), "beds")[:2] == [
        "10",
        None,
    ]


def test_a_minus_after_a_label_stays():
    root = extracted(
        cards("<p>Change: -{n}.5% | Owner: - {author}</p>", "<p>Change: {n}.5% | Owner: {author}</p>")
    )
    assert column(root, ".//change")[:2] == ["-0.5", "1.5"]
    assert column(root, ".//owner") == AUTHORS[:6]


def test_the_end_of_a_link_tells_counts_apart():
    stars, forks = '<a href="/r/{n}/stars">1{n}</a> ', '<a href="/r/{n}/forks">2{n}</a>'
    root = extracted(
        cards(
            f"<p>{stars}{forks}</p>", f"<p>{stars}{forks}</p>", f"<p>{stars}</p>", f"<p>{forks}</p>", count=8
        )
    )
    assert column(root, ".//forks")[:4] == ["20", "21", None, "23"]


def test_a_caption_under_a_figure_names_it():
    tile = '<div class="fact"><div class="v">{}</div><div class="k">{}</div></div>'
    root = extracted(cards(tile.format("5{n} m²", "Fläche") + tile.format("{n}", "Zimmer")))
    assert names(root) == {"title", "fläche", "zimmer"}
    assert column(root, "zimmer") == list("012345")


def test_a_currency_outside_the_number_makes_it_a_price():
    root = extracted(cards("<p><del>2{n},000원</del> → <strong>1{n},500</strong>원</p>"))
    assert column(root, "price")[:2] == ["10500", "11500"]
    assert root[0].find("price").get("currency") == "KRW"


def test_an_optional_range_of_prices_shifts_nothing():
    chips = "<span>{author}</span><span>Room {n}</span>"
    root = extracted(cards(f"<p><span>$6{{n}}k – $9{{n}}k</span>{chips}</p>", f"<p>{chips}</p>"))
    assert column(root, "*[@max]")[:2] == ["60000", None]
    assert root[0].find("*[@max]").get("max") == "90000"
    assert column(root, "author") == AUTHORS[:6]


def test_words_in_only_some_values_do_not_split_their_field():
    leg = "<div>{author}</div><div>{stops}</div><div>${price}</div>"
    root = extracted(cards(*(leg.replace("{stops}", each) for each in ("1 stop", "Nonstop", "2 stops"))))
    assert [each.get("text") for each in root.iterfind("*/stops")][:3] == ["1 stop", "Nonstop", "2 stops"]


def test_the_title_within_a_citation_is_a_field():
    root = extracted(cards("<p>Smith, {n}. <i>On the Life of {author}</i>. Journal of Studies, {date}.</p>"))
    assert [each.text for each in root.iter() if each.text and each.text.startswith("On ")] == [
        f"On the Life of {author}" for author in AUTHORS[:6]
    ]


def test_a_link_that_opens_a_line_is_a_field_of_its_own():
    root = extracted(site("<pre>", *each('<a href="/b/{n}">23-1{n}47</a> {title}\n'), "</pre>"))
    assert (column(root, "number")[0], column(root, "title")) == ("23-1047", TITLES[:6])


def test_a_span_of_days_is_not_read_as_its_last_day():
    root = extracted(cards("<p>Apr 1{n} - Apr 2{n}, 2025</p>"))
    assert (root[0].findtext("date"), root[0].find("date").get("max")) == ("2025-04-10", "2025-04-20")


def test_an_image_gives_the_title_where_no_text_does():
    tile = '<div class="tile"><a href="/b/{n}"><img src="/{n}.jpg" alt="{title}"></a><b>${price}</b></div>'
    assert column(extracted(site(*each(tile))), "title") == TITLES[:6]


def test_the_rows_of_a_table_within_a_record_keep_their_cells_together():
    rows = [
        f"<tr><td>{{author}} {kind}<td>${at + 1}{{price}}"
        for at, kind in enumerate(("Books", "Ltd", "Store"))
    ]
    root = extracted(cards(*(f"<table>{''.join(own)}</table>" for own in (rows[:1], rows, rows[1:]))))
    assert [len(record.findall("*/price")) for record in root[:3]] == [1, 3, 2]


def test_the_word_before_a_date_names_it():
    root = extracted(cards("<p>Posted 1{n} March 2025 · Closes 2{n} April 2025</p>"))
    assert (column(root, "posted")[0], column(root, "closes")[0]) == ("2025-03-10", "2025-04-20")


def test_fields_between_commas_stay_apart():
    root = extracted(cards("<p><b>{author}</b>, <i>Vol. {n}</i>, {date}</p>"))
    assert column(root, ".//author") == AUTHORS[:6]
    assert column(root, ".//date")[:2] == ["2024-03-13", "2024-03-14"]


def test_a_code_is_not_cut_into_numbers():
    assert [each.text for each in extracted(cards("<p>2{n}-CVS-18{n}0</p>"))[0]] == [TITLES[0], "20-CVS-1800"]


def test_two_values_that_every_record_has_are_no_series():
    root = extracted(cards("<p><span>Court of {author}</span> <span>Opinion on {price}</span></p>"))
    assert len({each.tag for each in root[0].iter() if each.text}) == 3


def test_a_unit_of_two_words_stays_whole():
    area = extracted(cards("<p>{n} rooms · 72{n} sq ft</p>"))[0].find(".//area")
    assert (area.text, area.get("unit")) == ("720", "ft²")


def test_a_figure_in_brackets_is_a_value_of_its_own():
    root = extracted(cards("<p>4023{n} {author} Town (1{n} km)</p>"))
    assert column(root, ".//*[@unit='km']")[:2] == ["10", "11"]


def test_a_date_is_read_where_some_records_add_a_remark():
    root = extracted(
        cards("<p>{date}</p>", "<p>{date}</p>", "<p>{date} (changed 1{n} times by {author})</p>")
    )
    assert column(root, ".//date") == [f"2024-03-{day}" for day in range(13, 19)]
    assert "Cy Mockup" in "".join(root[2].itertext())


def test_no_number_is_cut_out_of_a_date():
    root = extracted(cards("<p>1{n} March 12:46 PM EST - {author}</p>", "<p>{n} Hours Ago - {author}</p>"))
    assert any(
        "10 March" in (each.get("text") or each.text or "") for each in root[0].iter() if not len(each)
    )


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("Low -1{n} °C · dry at {author}", "-10"),
        ("아파트 · 3억 5,{n}00만원 · {author}", "350000000"),
        ('<span class="rating">4.{n} out of 5</span>', "4.0"),
    ],
)
def test_a_figure_is_whole_or_not_cut_at_all(line, value):
    record = extracted(cards(f"<p>{line}</p>"))[0]
    assert {each.text for each in record.iter() if each.get("text") and not len(each)} <= {value}
    assert not any(each.get("text", "").endswith(" out") for each in record.iter())


def test_an_amount_before_tax_is_no_reduction():
    root = extracted(cards('<div class="price">1,29{n} 円 (本体 1,17{n}円)</div>'))
    assert column(root, "price")[:2] == ["1290", "1291"]


def test_the_items_of_a_list_are_values_of_their_own():
    lists = ("<li>garden<li>wood", "<li>wood", "<li>glass<li>garden<li>tools")
    root = extracted(cards(*(f'<ul class="tags">{items}</ul>' for items in lists)))
    assert texts(root[2], "tags") == ["glass", "garden", "tools"]
