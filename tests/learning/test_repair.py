"""Repairs keep names, types and schema, and are right or refused."""

from dataclasses import replace

import pytest

import xqmid
from benchmarks.mutations import MUTATIONS, Draft
from tests.shops import CARD, COLUMNS, DETAIL, OBSTACLES, books, cards, detail, page, table
from xqmid import DriftError, Rule
from xqmid.errors import RepairError
from xqmid.learning.finishing import rule_for
from xqmid.learning.repair import plan_repair

OLD, NEW = books(1), books(2, 12)
TILE = (
    '<div class="x1"><div class="x2"><b>${price}</b></div><div class="x3"><i>{day:%Y-%m-%d}</i></div>'
    '<div class="x4"><em>{author}</em></div><h2><a href="/b/{id}">{title}</a></h2></div>'
)


def tiles(records, tile=TILE):
    return page(cards(records, tile, '<section class="grid">{}</section>'))


@pytest.fixture(scope="module")
def rule():
    return xqmid.learn(page(cards(OLD)), "shop")


def test_a_redesign_with_new_records_tags_order_and_formats(rule):
    repaired = xqmid.repair(rule, tiles(NEW))
    assert repaired.xsd == rule.xsd
    assert repaired.extract(tiles(NEW)).records == rule.extract(page(cards(NEW))).records
    assert len(repaired.extract(tiles(books(3, 4)))) == 4
    with pytest.raises(DriftError):
        repaired.extract(page(cards(OLD)))


def test_a_rule_that_works_is_its_own_repair(rule):
    assert xqmid.repair(rule, page(cards(NEW))) is rule
    assert xqmid.repair(rule, page(cards([]))) is rule


def test_cards_become_a_table_and_back(rule):
    columns = {"Cost": "${price}", "Written by": "{author}", "Book": "{title}", "Out": "{day:%d %B %Y}"}
    changed = page(table(NEW, columns))
    tabled = xqmid.repair(rule, changed)
    assert [(each["title"], each["author"]) for each in tabled.extract(changed).records] == [
        (each["title"], each["author"]) for each in NEW
    ]
    again = xqmid.repair(tabled, tiles(OLD))
    assert again.xsd == rule.xsd
    assert again.extract(tiles(OLD)).records == rule.extract(page(cards(OLD))).records


@pytest.mark.parametrize(("records", "added"), [(OLD, "{pages} pages"), (NEW, "In Stock")])
def test_a_gone_field_stays_declared_and_a_new_one_is_reported(rule, records, added):
    changed = tiles(records, TILE.replace("{author}", added))
    repair = plan_repair(rule, [changed])
    assert repair.gone == repair.lost == ("author",)
    assert [each for each in repair.new if added.format(**records[0]) in each]
    assert repair.rule.xsd == rule.xsd
    assert not any("author" in each for each in repair.rule.extract(changed).records)


def test_columns_of_one_look_are_told_by_their_heads_or_their_values():
    rule = xqmid.learn(page(table(OLD)))
    by_heads = {
        "Due date": COLUMNS["Due"],
        "Book": "{title}",
        "Date ordered": COLUMNS["Ordered"],
        "By": "{author}",
        "Cost": "${price}",
    }
    unnamed = dict(zip("ABCDE", by_heads.values(), strict=True))
    for records, columns in ((NEW, by_heads), (OLD, unnamed), (NEW, unnamed)):
        changed = page(table(records, columns))
        assert (
            xqmid.repair(rule, changed).extract(changed).records == rule.extract(page(table(records))).records
        )
    unranked = [each | {"due": other["due"]} for each, other in zip(OLD, books(3), strict=True)]
    with pytest.raises(RepairError, match="could be"):
        xqmid.repair(xqmid.learn(page(table(unranked))), page(table(NEW, unnamed)))


def test_a_whole_keeps_its_parts_when_they_move_apart():
    card = '<li class="book"><h3><a href="/b/{id}">{title}</a></h3>'
    card += '<p class="by">by {author} | {day:%d %B %Y}</p><b>${price}</b></li>'
    rule = xqmid.learn(page(cards(OLD, card)))
    [(whole, parts)] = [(each.name, each.parts) for each in rule.pattern.fields if each.parts]
    repaired = xqmid.repair(rule, tiles(NEW))
    result = repaired.extract(tiles(NEW))
    repaired.validate(result)
    assert [[each[whole][part.name] for part in parts] for each in result.records] == [
        [each["author"], each["day"]] for each in NEW
    ]


@pytest.mark.parametrize("pages", [1, 3])
def test_a_detail_rule_repairs(pages):
    rule = xqmid.learn([detail(each) for each in OLD[:3]], kind="detail")
    template = (
        '<article><h1 class="n">{title}</h1><div class="about">{blurb}</div>'
        "<table><tr><th>Pages</th><td>{pages}</td></tr>"
        "<tr><th>Published</th><td>{day:%Y-%m-%d}</td></tr><tr><th>Author</th><td>{author}</td></tr></table>"
        '<strong class="cost">${price}</strong></article>'
    )
    repaired = xqmid.repair(rule, [detail(each, template) for each in NEW[:pages]])
    assert repaired.xsd == rule.xsd
    assert repaired.extract(detail(NEW[5], template)).records == rule.extract(detail(NEW[5], DETAIL)).records


def test_a_namespace_and_a_chosen_region_are_kept():
    def both(main, side, name):
        return page(
            cards(main)
            + "<h2>Staff picks</h2>"
            + cards(
                side,
                f'<li class="{name}"><a href="/b/{{id}}">{{title}}</a> <b>{{pages}} pages</b></li>',
                f'<ol class="{name}s">{{}}</ol>',
            )
        )

    rule = xqmid.learn(both(OLD, books(7, 4), "pick"), region="li.pick", namespace="urn:example:shop")
    changed = both(NEW, books(8, 4), "tip")
    repaired = xqmid.repair(rule, changed)
    assert repaired.xsd == rule.xsd
    assert [each["title"] for each in repaired.extract(changed).records] == [
        each["title"] for each in books(8, 4)
    ]


@pytest.mark.parametrize("cause", OBSTACLES)
def test_a_page_in_the_way_is_refused_with_its_cause(rule, cause):
    with pytest.raises(RepairError, match=cause):
        xqmid.repair(rule, xqmid.load(OBSTACLES[cause].encode()))


@pytest.mark.parametrize(
    "content",
    [
        "<p>We have moved to the market square. " + "Come and see us there. " * 60 + "</p>",
        cards(NEW, '<li><a href="/staff/{id}">{author}</a> <span>ext. {pages}</span></li>', "<ol>{}</ol>"),
        cards(NEW, '<li><a href="/news/{id}">{title}</a></li>', "<ol>{}</ol>"),
    ],
    ids=["prose", "staff", "links"],
)
def test_a_page_with_nothing_like_the_records_is_refused(rule, content):
    with pytest.raises(RepairError, match="The old rule stands"):
        xqmid.repair(rule, page(content))


def test_a_hand_written_rule_is_refused():
    with pytest.raises(RepairError, match="by hand"):
        xqmid.repair(Rule("<r/>", edited=True), page(cards(NEW)))


@pytest.mark.parametrize("mutation", MUTATIONS)
@pytest.mark.parametrize(
    "write", [cards, table, lambda records: cards(records, CARD.replace(' class="author"', ""))]
)
def test_every_mutation_is_survived_or_repaired(write, mutation):
    rule, later = xqmid.learn(page(write(OLD))), page(write(NEW))
    changed = Draft.of(later).changed(mutation, seed=1).page()
    records = xqmid.repair(rule, changed).extract(changed).records
    wanted = rule.extract(later).records
    assert [{key: each.get(key) for key in wanted[0]} for each in records] == wanted


def read(rule, changed, *paths):
    """What the repaired rule shows for each record, at the paths."""
    root = xqmid.repair(rule, changed).extract(changed).root
    found = [[record.find(path) for path in paths] for record in root]
    return [[None if each is None else each.get("text", each.text) for each in row] for row in found]


def filled(records, *templates):
    return [[each and each.format(**record) for each in templates] for record in records]


@pytest.mark.parametrize("spelling", ["%A, %B %d, %Y", "%b %d, %Y", "%m/%d/%y"])
def test_a_date_is_found_under_another_head_and_spelling(spelling):
    rule = xqmid.learn(page(table(OLD, {"Title": "{title}", "Out": "{day:%Y-%m-%d}", "Price": "${price}"})))
    day = f"{{day:{spelling}}}"
    changed = page(table(NEW, {"When": day, "Title": "{title}", "Price": "${price}"}))
    assert read(rule, changed, "out") == filled(NEW, day)


def test_a_date_is_cut_out_of_a_longer_text():
    rule = xqmid.learn(page(table(OLD, {"Title": "{title}", "Out": "{day:%Y-%m-%d}", "Price": "${price}"})))
    changed = page(
        table(NEW, {"Title": "{title}", "Price": "${price}", "Out": "{author} {day:%Y-%m-%d} {blurb}"})
    )
    assert read(rule, changed, "out") == filled(NEW, "{day:%Y-%m-%d}")


def test_columns_that_merge_and_split():
    apart = {"Title": "{title}", "Code": "BK-{id}-{pages}", "Price": "${price}"}
    merged = {"Price": "${price}", "Title / Code": '<a href="/b/{id}">{title}</a><br>BK-{id}-{pages}'}
    wanted = filled(NEW, "{title}", "BK-{id}-{pages}")
    assert read(xqmid.learn(page(table(OLD, apart))), page(table(NEW, merged)), "title", "code") == wanted
    rule = xqmid.learn(page(table(OLD, merged)))
    assert (
        read(rule, page(table(NEW, apart)), *(path for path, _ in rule.pattern.walk() if "/" in path))
        == wanted
    )


def test_records_grouped_under_their_dates_stay_apart(rule):
    groups = [NEW[:1], NEW[1:3], *([each] for each in NEW[3:8])]
    entry = '<li><a href="/b/{id}">{title}</a> <i>{author}</i> <b>${price}</b></li>'
    content = "".join(f"<h3>{each[0]['day']}</h3>{cards(each, entry, '<ul>{}</ul>')}" for each in groups)
    assert read(rule, page(f"<div>{content}</div>"), "title", "price") == filled(
        NEW[:8], "{title}", "${price}"
    )


def test_a_head_of_another_sense_is_another_field():
    def listed(records, head, words):
        rows = [each | {"word": words[at % len(words)]} for at, each in enumerate(records)]
        return page(
            table(rows, {"Title": "{title}", "Price": "${price}", head: "{word}", "Pages": "{pages}"})
        )

    rule = xqmid.learn(listed(OLD, "Judge", ["Example", "Sample", "Madeup", "Nobody", "Dummy"]))
    with pytest.raises(RepairError, match="or gone"):
        xqmid.repair(rule, listed(NEW, "Status", ["Pending", "Settled"]))


def test_a_gone_text_is_not_filled_with_the_whole_record():
    rule = xqmid.learn(page(cards(OLD, CARD.replace("</li>", '<p class="blurb">{blurb}</p></li>'))))
    wrapped = TILE.replace('"x1">', '"x1"><div class="body">') + "</div>"
    assert read(rule, tiles(NEW, wrapped), "title", "blurb") == filled(NEW, "{title}", None)


def test_one_date_where_there_were_two_is_unsure():
    rule = xqmid.learn(page(table(OLD)))
    with pytest.raises(RepairError, match="could be"):
        xqmid.repair(rule, tiles(NEW))


def test_measures_are_found_by_their_units_when_the_headline_is_gone():
    def flats(seed):
        return [
            each | {"rooms": 1 + at % 5, "area": 40 + 7 * at + seed} for at, each in enumerate(books(seed))
        ]

    card = '<li><h3><a href="/{id}">{title}</a></h3><p class="agent">{author}</p><b>{pages}.000 €</b>'
    rule = xqmid.learn(page(cards(flats(1), card + "<p>{rooms} Zimmer | {area} m²</p></li>")))
    card = "<div><i>{author}</i><dl><dt>Wohnfläche</dt><dd>{area}</dd><dt>Zimmer</dt><dd>{rooms}</dd></dl>"
    changed = tiles(flats(2), card + "<h2>{pages}.000 €</h2></div>")
    assert read(rule, changed, "title", "*/rooms", "*/area") == filled(flats(2), None, "{rooms}", "{area}")


def test_a_detail_page_renames_its_labels():
    facts = "<h1>{{title}}</h1><dl><dt>{}</dt><dd>BK-{{id}}-{{pages}}</dd><dt>{}</dt><dd>{{day:{}}}</dd></dl>"
    before, after = facts.format("Code", "Out", "%d %B %Y"), facts.format("Reference", "When", "%m/%d/%Y")
    rule = xqmid.learn([detail(each, before) for each in OLD[:3]], kind="detail")
    repaired = xqmid.repair(rule, [detail(each, after) for each in NEW[:3]])
    assert repaired.extract(detail(NEW[5], after)).records == rule.extract(detail(NEW[5], before)).records


def test_a_detail_page_tells_look_alikes_by_what_surrounds_them():
    def written(book, one, two, three):
        related = cards(OLD[:3], '<li><a href="/b/{id}">{title}</a></li>', "<h4>More</h4><ul>{}</ul>")
        offers = (
            f'<section><button>Buy</button><p class="{two}">${{price}}</p><a href="/t">Terms</a></section>'
            f'<div><img src="/i.png"><div><p class="{three}">${{pages}}.00</p><a href="/s">Shops</a></div></div>'
        )
        return detail(book, f'<p class="{one}">{{author}}</p><h1>{{title}}</h1>{offers}{related}')

    old, new = ("author", "price", "total"), ("kuna", "bolo", "tira")
    rule = xqmid.learn([written(each, *old) for each in OLD[:3]], kind="detail")
    repaired = xqmid.repair(rule, [written(each, *new) for each in NEW[:3]])
    assert repaired.extract(written(NEW[5], *new)).records == rule.extract(written(NEW[5], *old)).records


def test_a_number_is_found_under_a_head_that_seems_to_name_a_date():
    columns = {"Title": "{title}", "Author": "{author}", "Pages": "{pages}"}
    rule = xqmid.learn(page(table(OLD, columns | {"File No.": "34-8{id}"})))
    changed = page(table(NEW, columns | {"Fine": "${pages},500", "Release No.": "34-8{id}"}))
    assert read(rule, changed, "file-no") == filled(NEW, "34-8{id}")


def test_other_text_becomes_a_field_and_the_old_ones_stay(rule):
    changed = page(cards(NEW, CARD.replace("</li>", '<p>Pages: <span class="pages">{pages}</span></p></li>')))
    assert rule.extract(changed).root.find("*/other") is not None
    widened = xqmid.repair(rule, changed)
    widened.validate(result := widened.extract(changed))
    plain = rule.extract(page(cards(NEW))).records
    assert result.records == [each | {"pages": book["pages"]} for each, book in zip(plain, NEW, strict=True)]
    assert widened.extract(page(cards(NEW))).records == plain


def test_a_new_field_makes_no_record_of_a_banner(rule):
    listed = cards(NEW, CARD.replace("</li>", '<p class="code">X-{id}</p></li>'))
    changed = page(listed.replace("</li>", '</li><li class="book"><p class="code">Sign up</p></li>', 1))
    assert len(rule.extract(changed)) == len(xqmid.repair(rule, changed).extract(changed)) == len(NEW)


def test_a_badge_in_one_record_becomes_a_field(rule):
    changed = page(cards(NEW).replace("</h3>", '</h3><b class="badge">Signed</b>', 1))
    assert xqmid.repair(rule, changed).extract(changed).records[0]["badge"] == "Signed"


def test_new_values_in_a_redesign_are_kept_as_other(rule):
    changed = tiles(NEW, TILE.replace("</h2>", "</h2><p>{blurb}</p>"))
    assert xqmid.repair(rule, changed).extract(changed).root[0].findtext("other") == NEW[0]["blurb"]


def test_a_list_that_stood_beside_the_records_does_not_replace_them():
    beside = "<h2>Staff picks</h2>" + cards(books(7, 5), TILE, "<aside>{}</aside>")
    rule = xqmid.learn(page(cards(OLD) + beside))
    for picks in (beside, "<h2>Staff picks</h2>" + cards(books(8, 5), TILE, "<aside>{}</aside>")):
        with pytest.raises(RepairError):
            xqmid.repair(rule, page("<p>We have moved.</p>" + picks))


def test_a_repair_keeps_all_that_is_no_selector(rule):
    fields = tuple(replace(each, role=f"role-{at}") for at, each in enumerate(rule.pattern.fields))
    marked = rule_for(replace(rule.pattern, fields=fields, record="book", closed=True), [page(cards(OLD))])
    repaired = xqmid.repair(marked, tiles(NEW))
    assert (repaired.xsd, repaired.pattern.closed) == (marked.xsd, True)
    assert [each.role for each in repaired.pattern.fields] == [each.role for each in fields]


@pytest.mark.parametrize("renamed", [["book"], ["book", "title"], ["book", "author", "editor"]])
def test_a_proposal_does_not_bring_back_the_fault_that_was_corrected(renamed, tmp_path):
    edited = [
        each | {"editor": f"Dr. {other['author'].upper()}"} for each, other in zip(OLD, books(2), strict=True)
    ]
    card = CARD.replace("</li>", '<span class="editor">{editor}</span></li>')
    first = page(cards(edited, card))
    editor = next(each.name for each in xqmid.learn(first).pattern.fields if "editor" in each.select)
    path = xqmid.learn(first, drop=[editor]).save(tmp_path / "shop.xq")
    path.write_text(path.read_text("utf-8").replace('"author"', '"editor"'), "utf-8")
    for at, name in enumerate(renamed):
        card = card.replace(f'"{name}"', f'"part-{"xyz"[at]}"')
    changed = page(cards(edited, card, "<ol>{}</ol>"))
    records = xqmid.repair(Rule.load(path), changed).extract(changed).records
    assert [(each["title"], each["author"]) for each in records] == [
        (each["title"], each["editor"]) for each in edited
    ]


@pytest.mark.parametrize("badge", ["<em>Bestseller</em>", '<span class="ribbon">Signed</span>'])
def test_a_badge_that_has_joined_a_title_becomes_other_and_then_a_field(badge):
    columns = {"Title": "{title} {badge}", "Price": "${price}"}
    rule = xqmid.learn(page(table([each | {"badge": ""} for each in OLD], columns)))
    changed = page(table([each | {"badge": badge * (at == 3)} for at, each in enumerate(NEW)], columns))
    repaired = xqmid.repair(rule, changed)
    records = repaired.extract(changed).records
    assert [each["title"] for each in records] == [each["title"] for each in NEW]
    assert [at for at, each in enumerate(records) if each.get("other")] == [3]
    assert len(xqmid.repair(repaired, changed).pattern.fields) == 3


@pytest.mark.parametrize(
    "columns",
    [
        {"Title": "{title}", "Price": "${price}", "File": '<a href="/files/{id}.pdf">Download</a>'},
        {"Title": "{title}", "Price": "${price}", "": '<a href="/files/{id}.pdf"><img src="/i.png"></a>'},
        {"Title": '<a href="/files/{id}.pdf">{title}</a>', "Price": "${price}"},
    ],
    ids=["word", "icon", "title"],
)
def test_a_column_of_links_is_not_gone(columns):
    before = {"Title": "{title}", "Price": "${price}", "PDF": '<a href="/p/{id}.pdf"><img src="/p.png"></a>'}
    rule, changed = xqmid.learn(page(table(OLD, before))), page(table(NEW, columns))
    name = next(each.name for each in rule.pattern.fields if each.read == "url")
    assert read(rule, changed, name) == filled(NEW, "https://shop.example/files/{id}.pdf")


def test_declared_and_pinned_fields_are_found_again():
    card = CARD.replace("</li>", '<i class="counter">{pages} pages</i></li>')
    declared = "title required, cost:money, phone"
    rule = xqmid.learn(page(cards(OLD, card)), fields=declared, pins=[r"size:integer=.counter =~ (\d+)"])
    changed = tiles(NEW, TILE.replace("</h2>", "</h2><p>{pages} pages</p>"))
    repaired = xqmid.repair(rule, changed)
    assert repaired.xsd == rule.xsd
    assert repaired.extract(changed).records == rule.extract(page(cards(NEW, card))).records
    assert [(each.pin, each.required) for each in repaired.pattern.fields] == [
        (each.pin, each.required) for each in rule.pattern.fields
    ]


def test_a_table_that_was_learnt_with_its_total_keeps_it():
    def summed(records, head):
        rows = "".join(
            f"<tr><td>{each['title']}<td>{each['author']}<td>${at}.00" for at, each in enumerate(records)
        )
        total = f"<tr><td>Total<td><td>${sum(range(len(records)))}.00"
        return page(f"<table><tr><th>Title<th>Author<th>{head}{rows}{total}</table>")

    for totals in (False, True):
        rule, changed = xqmid.learn(summed(OLD, "Price"), totals=totals), summed(NEW, "Cost")
        assert len(xqmid.repair(rule, changed).extract(changed)) == len(NEW) + totals


def test_where_all_markup_is_new_it_marks_no_badge():
    def shop(title, author, series):
        card = f'<li><h3 class="{title}"><a href="/b/{{id}}">{{title}}</a></h3>'
        card += f'<p class="{author}">{{author}}</p><p class="{series}">{{series}}</p></li>'
        return page(cards([each | {"series": each["title"].split()[-1]} for each in NEW], card))

    rule, changed = xqmid.learn(before := shop("title", "author", "series")), shop("xa", "xb", "xc")
    assert xqmid.repair(rule, changed).extract(changed).records == rule.extract(before).records
