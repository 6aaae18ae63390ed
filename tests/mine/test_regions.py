from dataclasses import replace

import pytest

import xqmid
from tests.pages import AUTHORS, PRICES, TITLES, column, each, extracted, site
from xqmid.mine.regions import find_doubts, kwak_bae, regions
from xqmid.page import visible_text
from xqmid.pattern import Field, Pattern
from xqmid.rule import Rule

CARD = '<div class="book"><h3><a href="/b/{n}">{title}</a></h3><span class="price">${price}</span></div>'
ROW = '<tr><td><a href="/b/{n}">{title}</a></td><td>${price}</td></tr>'


def joined(template, count=6, start=0):
    return "".join(each(template, count, start))


SHAPES = {
    "cards": joined(CARD),
    "list items": f"<ul>{joined('<li><a href=/b/{n}>{title}</a> <span>${price}</span></li>')}</ul>",
    "rows": f"<table>{joined(ROW)}</table>",
    "dt and dd": f"<dl>{joined('<dt>{title}</dt><dd>${price}</dd>')}</dl>",
    "heading and paragraph": joined("<h3>{title}</h3><p>${price}</p>"),
    "two rows": "<table>"
    + joined("<tr><td><a href=/b/{n}>{title}</a><td>{date}</tr><tr><td colspan=2>${price}</tr>")
    + "</table>",
    "five siblings": joined(
        "<h3>{title}</h3><p class=by>{author}</p><time>{date}</time><div>${price}</div><hr>"
    ),
    "seven siblings": joined(
        "<h3>{title}</h3><p class=by>{author}</p><p class=no>No. {n}</p><time>{date}</time>"
        "<p class=cost>${price}</p><blockquote>All about {title}</blockquote><a href=/b/{n}>Read more</a>"
    ),
    "grid": "".join(f'<div class="row">{joined(CARD, 2, start)}</div>' for start in (0, 2, 4)),
    "grid with a short last row": "".join(
        f'<div class="row">{joined(CARD, count, start)}</div>' for start, count in ((0, 5), (5, 1))
    ),
    "table as a grid": "<table>"
    + "".join(f"<tr>{joined('<td><a href=/b/{n}>{title}</a><br>${price}</td>', 3, at)}</tr>" for at in (0, 3))
    + "</table>",
    "sections": "".join(
        f"<h2>Shelf {start}</h2><ul>{joined('<li><a href=/b/{n}>{title}</a> <i>${price}</i></li>', count, start)}</ul>"
        for start, count in ((0, 2), (2, 4))
    ),
    "lines": f"<p>{joined('<a href=/b/{n}>{title}</a> ${price}<br>')}</p>",
    "style tags": joined("<b>{title}</b> <font color=red>${price}</font> "),
    "empty lines": joined("<font size=4><b>{title}</b></font><br>{author}<br>${price}<br><br>"),
    "rules": f"<div>{joined('<b>{title}</b><br>${price}<hr>')}</div>",
    "links as cards": joined('<a class="tile" href="/b/{n}"><h3>{title}</h3><p>${price}</p></a>'),
    "custom elements": joined("<book-card><h3>{title}</h3><book-price>${price}</book-price></book-card>"),
    "unclosed tags": f"<ul>{joined('<li><h3><a href=/b/{n}>{title}</a></h3><p>${price}')}</ul>",
    "adverts": joined(CARD, 2)
    + '<div class="book ad"><h3><a href="/ad">Buy a sofa</a></h3><span class="price">$1.00</span></div>'
    + joined(CARD, 2, 2)
    + '<div class="promo">Advertisement</div><div class="separator"><hr></div>'
    + joined(CARD, 2, 4),
    "adverts between rows": f"<table>{joined(ROW, 3)}<tr><td colspan=2>Try our sofas today</tr>{joined(ROW, 3, 3)}</table>",
    "hidden template": '<div class="book" hidden><h3><a href="#">TITLE</a></h3><span class="price">$0</span></div>'
    + joined(CARD),
    "head row of divs": '<div class="line"><span>Title</span><span>Price</span></div>'
    + joined('<div class="line"><span><a href=/b/{n}>{title}</a></span><span>${price}</span></div>'),
    "pager among the records": joined(CARD) + '<div class="pager"><b>1</b> <a href="?p=2">2</a></div>',
}


@pytest.mark.parametrize("shape", SHAPES)
def test_finds_the_records(shape):
    root = extracted(site(SHAPES[shape]))
    assert column(root, "title") == TITLES[:6]
    assert column(root, ".//price") == PRICES[:6]


@pytest.mark.parametrize("count", [2, 3])
def test_a_short_list_beats_a_long_menu(count):
    assert column(extracted(site(joined(CARD, count))), "title") == TITLES[:count]


def test_a_page_that_is_only_a_list():
    page = xqmid.load(f"<ul>{joined('<li>{title}</li>', 4)}</ul>".encode())
    assert column(extracted(page), "title") == TITLES[:4]


def test_a_head_that_stands_before_each_body_stays_with_it():
    post = '<div class="head">{date}</div><div class="post"><b class="author">{author}</b><p>On {title}, I think so.</p></div>'
    root = extracted(site(joined(post)))
    assert column(root, "date") == [f"2024-03-{day}" for day in range(13, 19)]
    assert [record.findtext("author") or record.findtext("title") for record in root] == AUTHORS[:6]


def test_a_sections_heading_is_carried_to_its_records():
    assert column(extracted(site(SHAPES["sections"])), "section") == ["Shelf 0"] * 2 + ["Shelf 2"] * 4


def test_a_record_that_lacks_most_fields_is_still_one():
    full = '<li class="book"><h3><a href=/b/{n}>{title}</a></h3><p class=by>{author}</p><b class=price>${price}</b><time>{date}</time></li>'
    bare = '<li class="book"><h3><a href=/b/{n}>{title}</a></h3></li>'
    assert (
        column(extracted(site("<ul>", joined(full, 4), joined(bare, 2, 4), "</ul>")), "title") == TITLES[:6]
    )


def test_what_changes_between_pages_beats_what_does_not():
    staff = "".join(
        f'<div class="pick"><h3><a href="/p/{n}">Our staff pick number {n}</a></h3><p>We loved it, {n} times over.</p>'
        f'<span class="price">${n}.50</span></div>'
        for n in range(9)
    )
    pages = [site(f"<div>{staff}</div><div id=hits>{joined(CARD, 4, start)}</div>") for start in (0, 4)]
    rule = xqmid.learn(pages)
    assert [column(extracted(page, rule), "title") for page in pages] == [TITLES[:4], TITLES[4:]]


def test_a_page_with_one_record_is_learnt_with_the_others():
    pages = [site(f"<div id=hits>{joined(CARD, count, start)}</div>") for count, start in ((1, 7), (6, 0))]
    assert column(extracted(pages[0], xqmid.learn(pages)), "title") == TITLES[7:]


def test_paths_avoid_generated_names():
    card = '<div class="css-1x9k2f4 book" id="b{n}9876"><h3 class="sc-bdVaJa">{title}</h3><p class="Card_price__a1B2c">${price}</p></div>'
    rule = xqmid.learn([site(f'<div id="list-48213">{joined(card)}</div>')])
    assert not [name for name in ("1x9k2f4", "9876", "bdVaJa", "a1B2c", "48213") if name in rule.xquery]


def test_scores_are_shares_and_fall():
    scores = [region.score for region in regions([site(joined(CARD))])]
    assert len(scores) > 1
    assert scores == sorted(scores, reverse=True)
    assert sum(scores) == pytest.approx(1)


def test_the_papers_example():
    assert kwak_bae.union(0.41, 0.15, 0.5) == pytest.approx(0.74925)
    assert kwak_bae.scores([(41, 15, 50), (59, 85, 50)])[0] == pytest.approx(0.74925)


PROSE = "<p>We opened our doors on a wet morning, with more shelves than books and more hope than either.</p>"


@pytest.mark.parametrize(
    "content",
    [
        "",
        PROSE,
        PROSE
        + PROSE.replace("wet", "cold and rather windy")
        + "<p>Today the shelves are full, and we still have the hope.</p>",
        "<form><p><label>Name</label><input></p><p><label>Street</label><input></p><p><label>Town</label><input></p></form>",
    ],
    ids=["menus alone", "a paragraph", "an essay", "a form"],
)
def test_a_page_with_no_list_is_refused(content):
    with pytest.raises(xqmid.XqmidError, match=r"no (list of )?records"):
        xqmid.learn([site(content)])


def test_a_javascript_shell_is_named():
    shell = b'<title>App</title><div id="root"></div><script src="/app.js"></script>'
    with pytest.raises(xqmid.XqmidError, match="JavaScript"):
        xqmid.learn([xqmid.load(shell)])


def test_wrappers_do_not_crowd_a_short_list_out():
    html = "<p>" + "Words about the shop and its long history. " * 40 + "</p>" + joined(CARD, 4)
    for depth in range(40):
        html = f'<div class="layer-{"ab"[depth % 2]}">{html}</div><div>{depth}</div>'
    assert starts(site(html)) == OPENINGS[:4]


def test_tables_of_equal_length_under_the_same_heads_are_one_list():
    table = "<div><h2>Shelf {}</h2><table><tr><th>Title<th>Price</tr>{}</table></div>"
    page = site(*(table.format(start, joined(ROW, 2, start)) for start in (0, 2, 4, 6)))
    assert column(extracted(page), "title") == TITLES


def test_the_first_record_counts_where_p_only_parts_them():
    record = '<font><b><a href="/b/{n}">{title}</a></b></font><br><font>{author}, ${price}</font><p>'
    assert column(extracted(site(f"<div><h2>Stock</h2>{joined(record)}</div>")), "title") == TITLES[:6]


def test_paragraphs_under_headings_are_the_records():
    event = '<p><b>7:{n}0 pm</b> <a href="/b/{n}">{title}</a><br>{author}</p>'
    days = (
        f"<h2>{day} March 2025</h2>{joined(event, count, day)}"
        for day, count in ((0, 3), (3, 1), (4, 2), (6, 2))
    )
    assert column(extracted(site(*days)), "title") == TITLES


def test_an_item_without_a_link_is_a_record_too():
    linked, plain = '<li><a href="/b/{n}">{title}</a> – {date}</li>', "<li>{title} – {date}</li>"
    root = extracted(site("<ul>", joined(linked, 3), joined(plain, 2, 3), joined(linked, 3, 5), "</ul>"))
    assert [title in "".join(record.itertext()) for title, record in zip(TITLES, root, strict=True)] == [
        True
    ] * 8


def test_cards_may_be_links_or_not():
    card = '<{0} class="tile" href="/b/{{n}}"><h3>{{title}}</h3><span class="price">${{price}}</span></{0}>'
    page = site("<div>", *(joined(card.format("a" if n % 4 else "div"), 1, n) for n in range(8)), "</div>")
    assert column(extracted(page), "title") == TITLES


@pytest.mark.parametrize("tag", ["font", "div"])
def test_records_whose_end_tag_is_missing(tag):
    root = extracted(
        site(joined(f'<{tag}><a href="/b/{{n}}">{{title}}</a> <i>${{price}}</i> {{author}}<br>'))
    )
    assert (column(root, "title"), column(root, "price")) == (TITLES[:6], PRICES[:6])
    assert AUTHORS[1] not in "".join(root[0].itertext())


def test_lines_under_bold_headings_are_the_records():
    line = '<a href="/b/{n}">No. 1{n}47</a> {title}<br>'
    days = (
        f"<b>{day + 1} March 2025</b><br>{joined(line, count, day)}"
        for day, count in ((0, 4), (4, 1), (5, 3))
    )
    assert column(extracted(site("<div>", *days, "</div>")), "title") == TITLES


def test_the_footer_is_not_the_list_of_a_page_that_has_none():
    links = "".join(f'<li><a href="/{word}">{word}</a></li>' for word in ("About", "Press", "Jobs", "Help"))
    columns = "".join(
        f"<div><h4>{title}</h4><ul>{links.replace('</a>', f' {title[:3]}</a>')}</ul></div>"
        for title in TITLES[:4]
    )
    with pytest.raises(xqmid.XqmidError, match="no list"):
        xqmid.learn(
            [xqmid.load(f"<h1>Gallery</h1><img src=/a.jpg><footer>{columns}</footer>".encode())], kind="list"
        )


@pytest.mark.parametrize(
    ("around", "record"),
    [
        (
            "<table>{}</table>",
            '<tr class="row-X"><td class="cell-X"><a href="/b/{n}">{title}</a><td>{author}<td>{date}',
        ),
        (
            "<div>{}</div>",
            '<div class="box-X"><div class="top-X"><a href="/b/{n}">{title}</a></div><p class="by-X">{author}</p><p class="on-X">{date}</p></div>',
        ),
    ],
)
def test_stripes_of_any_name_are_one_list(around, record):
    striped = "".join(joined(record.replace("X", ("pale", "shaded")[n % 2]), 1, n) for n in range(8))
    assert column(extracted(site(around.format(striped))), "title") == TITLES


@pytest.mark.parametrize(
    ("around", "line"),
    [
        ("<div>{}</div>", "<p><b>{}:</b> {}</p>"),
        ("<table>{}</table>", "<tr><td>{}<td>{}"),
        ("<dl>{}</dl>", "<dt>{}</dt><dd>{}</dd>"),
    ],
)
def test_a_record_is_one_round_of_the_labels(around, line):
    record = (
        line.format("Book", "{title}") + line.format("Writer", "{author}") + line.format("Cost", "${price}")
    )
    root = extracted(site(around.format(joined(record))))
    assert (column(root, "title"), column(root, "writer")) == (TITLES[:6], AUTHORS[:6])


def test_the_copies_that_a_carousel_keeps_are_no_records():
    copies = joined(CARD.replace('"book"', '"book slick-cloned"'), 2)
    assert column(extracted(site("<div>", copies, joined(CARD), copies, "</div>")), "title") == TITLES[:6]


@pytest.mark.parametrize("counts", [(4, 4), (1, 1, 3, 1, 2)])
@pytest.mark.parametrize(
    ("around", "record"),
    [
        ("<ul>{}</ul>", '<li><a href="/b/{n}">{title}</a>, No. 1{n}47</li>'),
        ("<table>{}</table>", "<tr><td>1{n}47<td>{title}"),
        ("{}", '<div class="row"><span class="no">1{n}47</span> <a href="/b/{n}">{title}</a></div>'),
    ],
)
def test_entries_under_dates_are_the_records_however_many_a_day_has(around, record, counts):
    starts = [sum(counts[:day]) for day in range(len(counts))]
    days = (
        f"<h3>{start + 1} March 2025</h3>{around.format(joined(record, count, start))}"
        for start, count in zip(starts, counts, strict=True)
    )
    root = extracted(site(*days))
    assert [title in "".join(record.itertext()) for title, record in zip(TITLES, root, strict=True)] == [
        True
    ] * 8
    assert root[0].findtext("section") == "2025-03-01"


def test_the_cells_of_a_data_table_are_not_its_records():
    row = (
        '<tr><td>{date}<td>S1{n}47 [<a href="/{n}.pdf">PDF</a>]<td>{title} <a href="/b/{n}">Case Details</a>'
    )
    page = site("<table><tr><th>Date<th>Docket<th>Case</tr>", joined(row, 8), "</table>")
    cells = [each for each in regions([page]) if each.records[0][0].tag == "td"]
    assert cells and all(each.score < 0.01 for each in cells)


def test_a_name_above_the_labels_starts_its_record():
    root = extracted(
        site(
            "<div>",
            joined("<p>{title}</p><p><b>Writer:</b> {author}</p><p><b>Cost:</b> ${price}</p>"),
            "</div>",
        )
    )
    assert (column(root, "title"), column(root, "writer")) == (TITLES[:6], AUTHORS[:6])


def test_a_first_column_that_repeats_is_no_round_of_labels():
    rows = (f"<tr><td>{('Lions', 'Hawks')[n % 2]}<td>{name}" for n, name in enumerate(AUTHORS))
    assert (
        column(extracted(site("<table><tr><th>Team<th>Player</tr>", *rows, "</table>")), "player") == AUTHORS
    )


def test_too_many_unclosed_records_are_refused():
    with pytest.raises(xqmid.XqmidError, match="want of </font>"):
        xqmid.learn([site(joined('<font><a href="/b/{n}">{title}</a> <i>${price}</i> {author}<br>', 8) * 60)])


def starts(page, length=12):
    """The start of each record's text, as learning and the rule both find them."""
    region = regions([page])[0]
    return read(region, page, length)


def read(region, page, length=12):
    rule = Rule.from_pattern(Pattern(region.location.records, (Field(".", name="all"),)))
    texts = [record.findtext("all") for record in rule.run(page).root]
    assert texts == [visible_text(node) for node in region.location.select(page.body)]
    return [text[:length] for text in texts]


OPENINGS = [title[:12] for title in TITLES]


def test_two_rows_that_look_alike_make_one_record():
    story = (
        "<tr class=story><td>{n}.<td class=title><a href=/s/{n}>{title}</a>"
        "<tr><td><td class=sub>9{n} points | <a href=/c/{n}>1{n} comments</a>"
    )
    page = site(f"<table>{joined(story, 8)}<tr><td><td class=title><a href=?p=2>More</a></table>")
    assert starts(page, 2) == [f"{n}." for n in range(8)]


def test_a_featured_item_in_other_markup_is_a_record():
    featured = (
        '<section class="featured"><h2><a href="/b/7">{title}</a></h2><p>Only <b>${price}</b></p></section>'
    )
    banner = '<div class="hero"><h2><a href="/offers">Spring offers</a></h2><p>From $1.00</p></div>'
    page = site(banner, joined(featured, 1, 7), f'<div class="list">{joined(CARD)}</div>')
    assert starts(page) == [OPENINGS[7], *OPENINGS[:6]]


@pytest.mark.parametrize(
    "paid", [CARD.replace("book", "book sponsored"), CARD.replace("</div>", "<small>Sponsored</small></div>")]
)
def test_a_sponsored_record_is_marked(paid):
    root = extracted(site(joined(CARD, 2), joined(paid, 1, 2), joined(CARD, 3, 3)))
    assert [record.get("sponsored") for record in root] == [None, None, "true", None, None, None]


@pytest.mark.parametrize(
    "day",
    [
        "<h2>{}</h2><ul>{}</ul>",
        "<section><h2>{}</h2><ul>{}</ul></section>",
        '<div class="day"><h3>{}</h3><ol>{}</ol></div>',
    ],
)
@pytest.mark.parametrize("counts", [(2, 2, 2, 2), (1, 3, 2, 2)])
def test_a_list_under_dates_gives_its_entries(day, counts):
    entry = "<li><a href=/e/{n}>{title}</a> <span>{author}</span></li>"
    days = (
        day.format(f"{at + 3} March 2024", joined(entry, count, sum(counts[:at])))
        for at, count in enumerate(counts)
    )
    assert starts(site(*days)) == OPENINGS


def test_the_two_teams_of_a_match_under_a_date_are_one_record():
    match = '<div class="match"><h3>{date}</h3><p class="team"><b>{author}</b> <i>{n}</i></p><p class="team"><b>{title}</b> <i>1</i></p></div>'
    assert starts(site(joined(match)), 10) == [f"2024-03-{day}" for day in range(13, 19)]


def test_a_page_whose_only_list_is_in_an_aside():
    page = xqmid.load(f"<h1>Books</h1><p>Our stock:</p><aside>{joined(CARD)}</aside>".encode())
    assert column(extracted(page), "title") == TITLES[:6]


def test_the_heads_of_a_directory_listing_are_no_records():
    heads = '<a href="?C=N">Name</a> <a href="?C=M">Last modified</a> <a href="?C=S">Size</a><hr><a href="/">Parent Directory</a> -\n'
    files = joined('<a href="f{n}.zip">f{n}.zip</a>  {date} 10:15  {n}2K\n')
    page = xqmid.load(f"<h1>Index of /files</h1><pre>{heads}{files}<hr></pre>".encode())
    assert starts(page, 6) == [f"f{n}.zip" for n in range(6)]


@pytest.mark.parametrize(
    ("first", "rest"),
    [
        ("<p><b>Title:</b> {title}</p>", "<p><b>Writer:</b> {author}</p><p><b>Price:</b> ${price}</p>"),
        ("<h3>{title}</h3>", "<p class=by>Writer: {author}</p><p>${price}</p>"),
    ],
)
def test_a_record_that_lacks_its_first_line_stays_apart(first, rest):
    region = regions([site(joined(first + rest))])[0]
    later = site(joined(first + rest, 2), joined(rest, 1, 2), joined(first + rest, 2, 3))
    assert [text.startswith("Writer") for text in read(region, later)] == [False, False, True, False, False]
    assert len(starts(site(joined(rest, 1), joined(first + rest, 5, 1)))) == 6


def test_a_path_is_short_and_names_no_data():
    rows = "".join(
        f'<ul class="days {"alt" * (n % 2)}"><li>{title}</li><li>{n} May</li></ul>'
        for n, title in enumerate(TITLES)
    )
    wrappers = "".join(f'<div class="wrapper-of-the-{word}">' for word in ("page", "column", "box", "list"))
    path = regions([site(f"{wrappers}{rows}", "</div>" * 4, f"{wrappers}<p>Soon</p>")])[0].location.records
    assert len(path) <= 200
    assert not [title for title in TITLES if title[:8] in path]


def test_only_a_close_second_region_is_a_doubt():
    assert not [doubt for doubt in xqmid.learn([site(joined(CARD))]).doubts if "--region" in doubt]
    found = regions(
        [
            site(
                f"<ul>{joined('<li><a href=/b/{n}>{title}</a> {date}</li>', 8)}</ul>",
                f"<div>{joined(CARD)}</div>",
            )
        ]
    )
    first, second = (replace(region, score=0.5) for region in found[:2])
    [doubt] = find_doubts(first, [first, second])
    assert "--region 2" in doubt
    assert not find_doubts(replace(first, score=0.9), [first, replace(second, score=0.1)])


def test_a_deep_thread_gives_each_post():
    posts = (
        f'<div class="post"><b class="author">{AUTHORS[n % 8]}</b><p>Reply number {n}.</p>'
        for n in range(400)
    )
    root = extracted(site(*posts, "</div>" * 400))
    assert [[field.text for field in post][:1] for post in root] == [[AUTHORS[n % 8]] for n in range(400)]
    assert {len(post) for post in root} == {2}


@pytest.mark.parametrize(
    ("around", "line"),
    [("<dl>{}</dl>", "<dt>{}<dd>{}"), ("{}", "<p><b>{}:</b> {}</p>"), ("<ul>{}</ul>", "<li>{}: {}")],
)
def test_records_of_very_many_labelled_fields_are_the_records(around, line):
    labels = [f"Mark {first}{second}" for first in "abcdefghij" for second in "klmnopqrst"]
    lines = ("".join(line.format(label, n * at) for at, label in enumerate(labels)) for n in range(20))
    page = site(*(f"<div><h3>Probe {n}</h3>{around.format(own)}</div>" for n, own in enumerate(lines)))
    assert len(regions([page])[0].records[0]) == 20


def test_a_tooltip_leaves_records_titles_and_prices_as_they_are():
    tip = '<span class="tooltip">Prices include tax</span></div>'
    root = extracted(site(joined(CARD.replace("</div>", tip))))
    assert (column(root, "title"), column(root, "price")) == (TITLES[:6], PRICES[:6])


def test_a_threads_first_post_stands_apart_and_is_a_record():
    post = '<div class="post"><b class="author">{author}</b><time>{date}</time><p>On {title}, I think so.</p></div>'
    replies = joined(f"<article>{post}</article>", 4, 1)
    page = site(f'<div class="thread">{joined(post, 1)}<div class="replies"><div>{replies}</div></div></div>')
    assert column(extracted(page), "author") == AUTHORS[:5]


def test_an_articles_references_are_not_its_list():
    row = '<tr><td>19{n}0<td><a href="/w/{n}">{title}</a><td><a href="/w/a{n}">{author}</a>'
    note = '<li><a href="#c{n}">^</a> {author}, <a href="/r/{n}">On {title}</a>. Retrieved {date}.</li>'
    table = f'<table class="sticky-header"><tr><th>Year<th>Book<th>Writer</tr>{joined(row, 8)}</table>'
    page = site(table, f'<h2>References</h2><ol class="references">{joined(note, 8)}</ol>')
    assert [node.tag for node in regions([page])[0].records[0]] == ["tr"] * 8
