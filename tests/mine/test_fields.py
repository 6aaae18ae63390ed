import pytest

import xqmid
from tests.pages import AUTHORS, PRICES, TITLES, cards, column, each, extracted, names, site


def alternate(values):
    return [value if at % 2 == 0 else None for at, value in enumerate(values[:6])]


@pytest.mark.parametrize(
    ("author", "price"),
    [
        ('<span class="author">{author}</span>', '<span class="price">${price}</span>'),
        ("<p>Author: {author}</p>", "<p>Price: ${price}</p>"),
        ("<b>Author:</b> {author} ", "<b>Price:</b> ${price}"),
        ("<b>Author</b>: {author}<br>", "<b>Price</b>: ${price}"),
        ("Author: {author}<br>", "Price: ${price}"),
        ("<dt>Author</dt><dd>{author}</dd>", "<dt>Price</dt><dd>${price}</dd>"),
        (
            "<div><span>Author</span><span>{author}</span></div>",
            "<div><span>Price</span><span>${price}</span></div>",
        ),
        ('<span itemprop="author">{author}</span>', '<span itemprop="price">${price}</span>'),
        ("<span>by {author}</span>", "<span>${price}</span>"),
    ],
)
def test_a_missing_field_shifts_nothing(author, price):
    root = extracted(cards(author + price, price))
    assert column(root, ".//author") == alternate(AUTHORS)
    assert column(root, ".//price") == PRICES[:6]
    later = extracted(cards(author + price, price), xqmid.learn([cards(author + price)]))
    assert column(later, ".//author") == alternate(AUTHORS)
    assert column(later, ".//price") == PRICES[:6]


def test_labels_hold_in_any_order():
    author, publisher = "<p>Author: {author}</p>", "<p>Publisher: House {n}</p>"
    root = extracted(cards(author + publisher, publisher + author))
    assert column(root, "author") == AUTHORS[:6]
    assert column(root, "publisher") == [f"House {n}" for n in range(6)]


@pytest.mark.parametrize("title", ['<a href="/b/{n}">Book {n}</a>', "<h3>Item {n}</h3>"])
def test_a_title_keeps_the_word_before_its_number(title):
    records = "".join(
        f'<li>{title} <span class="price">${{n}}.50</span></li>'.format(n=n) for n in range(1, 11)
    )
    page = xqmid.load(f"<h1>List</h1><ul>{records}</ul>".encode(), url="https://shop.example/")
    assert xqmid.learn(page).extract(page).records[1]["title"] in ("Book 2", "Item 2")


def test_repeated_values():
    one = '<p>by <a href="/a/{n}">{author}</a></p>'
    root = extracted(cards(one, one.replace("</a>", '</a>, <a href="/a/x">Ivy Second</a>')))
    assert [[each.text for each in record.iter("author")] for record in root[:2]] == [
        AUTHORS[:1],
        [AUTHORS[1], "Ivy Second"],
    ]


def test_a_value_that_repeats_only_on_a_later_page_is_not_lost():
    one = '<span class="author">{author}</span><b class="price">${price}</b>'
    root = extracted(cards('<span class="author">Ivy Second</span>' + one, one), xqmid.learn([cards(one)]))
    assert "Ivy Second" in "".join(root[0].itertext())
    assert AUTHORS[0] in "".join(root[0].itertext())


def test_several_images():
    root = extracted(cards('<img src="/i/{n}a.jpg"><img src="/i/{n}b.jpg">', '<img src="/i/{n}a.jpg">'))
    assert [each.text for each in root[0].iter("image")] == [
        f"https://shop.example/i/0{end}.jpg" for end in "ab"
    ]


def test_nested_records():
    offer = '<li><span class="seller">{author} %s</span> <span class="price">$%s</span></li>'
    two = f'<ul class="offers">{offer % ("Books", "{price}")}{offer % ("Ltd", "1.{n}0")}</ul>'
    root = extracted(cards(two, f'<ul class="offers">{offer % ("Books", "{price}")}</ul>'))
    offers = [(each.findtext("seller"), each.findtext("price")) for each in root[0] if len(each)]
    assert offers == [("Ann Example Books", PRICES[0]), ("Ann Example Ltd", "1.00")]


@pytest.mark.parametrize(
    "image",
    [
        '<img src="covers/{n}.jpg">',
        '<img src="data:image/gif;base64,R0lGOD" data-src="covers/{n}.jpg">',
        '<img src="/blank.gif" data-original=" covers/{n}.jpg ">',
        '<img srcset="covers/{n}.jpg 1x, covers/{n}-large.jpg 2x">',
        "<div style=\"background-image: url('covers/{n}.jpg')\"></div>",
    ],
)
def test_images_are_absolute(image):
    assert column(extracted(cards(image)), "image") == [
        f"https://shop.example/books/covers/{n}.jpg" for n in range(6)
    ]


def test_hidden_text_is_left_out_and_the_text_after_it_kept():
    price = '<p class="price"><span hidden>1</span>$<i style="display: none">2</i><b class="decoy">3</b>{price}</p>'
    root = extracted(
        cards(price + "<script>var x{n};</script>", head="<style>.decoy { display: none }</style>")
    )
    assert column(root, "price") == PRICES[:6]
    assert names(root) == {"title", "price"}


def test_highlighting_does_not_split_a_value():
    titles = [
        "<em>Salt</em> and Stone",
        "The <em>salt</em> road",
        "Worth its <em>salt</em>",
        "No match here",
        "Un<em>salt</em>ed",
    ]
    for tag in ("em", "b", "mark", 'span class="hl"'):
        marked = [
            title.replace("<em>", f"<{tag}>").replace("</em>", f"</{tag.split()[0]}>") for title in titles
        ]
        items = [
            f'<li><a href="/b/{n}">{title}</a><p>{AUTHORS[n]}</p></li>' for n, title in enumerate(marked)
        ]
        root = extracted(site("<ol>", *items, "</ol>"))
        assert column(root, "title") == [title.replace("<em>", "").replace("</em>", "") for title in titles]
        assert [len(record) for record in root] == [2] * 5


def test_a_line_break_does_not_split_a_value():
    root = extracted(cards('<p class="address">{n} Mill Street<br>{author} Town</p>'))
    assert "1 Mill Street Bo Sample Town" in [each.get("text", each.text) for each in root[1]]


@pytest.mark.parametrize(
    "price",
    [
        "${n}2<sup>99</sup>",
        "<span>$</span><span>{n}2</span><span>99</span>",
        "<sup>$</sup>{n}2<sup>.99</sup>",
    ],
)
def test_raised_cents(price):
    assert (
        column(extracted(cards(f'<p class="price">{price.replace("{n}", "1{n}")}</p>')), "price")[0]
        == "102.99"
    )


def test_a_bylines_parts_nest_in_the_whole():
    byline = extracted(cards('<p class="byline">By <a href="/a/{n}">{author}</a> on {date}</p>'))[0].find(
        "byline"
    )
    assert byline.get("text") == "By Ann Example on 2024-03-13"
    assert [(part.tag, part.text) for part in byline] == [("author", "Ann Example"), ("date", "2024-03-13")]


def test_a_plain_text_is_cut_at_its_separators():
    root = extracted(cards("<p>{author} | {date} | 1{n}7 comments</p>"))
    assert [part.text for part in root[1][1]] == ["Bo Sample", "2024-03-14", "117"]


def test_a_sale_price_is_the_price():
    for sale in (
        '<p class="price"><del>$99.00</del> <ins>${price}</ins></p>',
        '<p class="price"><s>$99.00</s> ${price}</p>',
        '<p class="old-price">$99.00</p><p class="special-price">${price}</p>',
    ):
        root = extracted(cards(sale, '<p class="price">${price}</p>'))
        assert column(root, "price") == PRICES[:6]
        assert column(root, "old-price") == alternate(["99.00"] * 6)


def test_the_lower_of_two_unmarked_amounts_is_the_price():
    for sale in (
        '<p><span class="price">$99.00</span> <span class="price">${price}</span></p>',
        '<p><span class="price">${price}</span> <span class="price">$99.00</span></p>',
    ):
        root = extracted(
            cards(sale.replace("99.00", "4{n}.90"), '<p><span class="price">${price}</span></p>')
        )
        assert column(root, "price") == PRICES[:6]
        assert column(root, "old-price") == ["40.90", None, "42.90", None, "44.90", None]


def test_a_price_for_members_is_not_the_price():
    root = extracted(cards("<p><b>$9{n}.00</b></p><p><b>${price}</b> <span>Members</span></p>"))
    assert column(root, "price") == [f"9{n}.00" for n in range(6)]


def test_a_lead_record_in_other_markup_keeps_its_fields():
    lead = '<li class="book lead"><div><h2><a href="/b/0">{title}</a></h2><div><b class="price">${price}</b></div></div></li>'
    usual = '<li class="book"><h3><a href="/b/{n}">{title}</a></h3><b class="price">${price}</b></li>'
    root = extracted(site("<ul>", *each(lead, 1), *each(usual, 5, 1), "</ul>"))
    assert (column(root, "title"), column(root, "price")) == (TITLES[:6], PRICES[:6])


def test_captions_icons_and_repeats_are_not_fields():
    noise = (
        '<a href="/b/{n}"><img src="/icons/star.png"></a><div><div><span class="name">{title}</span></div></div>'
        '<button>Add to cart</button><a href="/b/{n}">Read more</a><a class="btn" href="/cart?add={n}">Buy now</a>'
        '<a href="https://social.example/share?u={n}"><i class="icon"></i></a>'
    )
    assert names(extracted(cards(noise + '<b class="price">${price}</b>'))) == {"title", "price"}


def test_a_value_that_happens_not_to_vary_is_kept():
    root = extracted(
        cards('<p class="availability">In stock</p><a class="author" href="/ann">Ann Example</a>')
    )
    assert (root[0].findtext("availability"), root[0].findtext("author")) == ("In stock", "Ann Example")


def test_values_on_the_records_own_element():
    root = extracted(site(*each('<a class="book" href="/b/{n}" data-sku="K{n}">{title} <b>${price}</b></a>')))
    assert column(root, "title") == TITLES[:6]
    assert (root[2].get("sku"), root[2].find("title").get("href")) == ("K2", "https://shop.example/b/2")


def test_paragraphs_of_one_text_stay_together():
    one = "<p>It starts with {title}, which is longer than it needs to be and none the worse for it.</p>"
    two = "<p>Then {author} has more to say, and says it at some length over the following pages.</p>"
    root = extracted(
        cards(f'<div class="message">{one}</div>', f'<div class="message">{one}{two}{two}</div>')
    )
    assert names(root) == {"title", "description"}
    assert root[1].findtext("description").count("Bo Sample") == 2


@pytest.mark.parametrize(
    ("inside", "name"),
    [
        ("<p><b>감독:</b> {author}</p>", "감독"),
        ("<p>発行 年月日： {date}</p>", "発行-年月日"),
        ("<p>Автор книги: {author}</p>", "автор-книги"),
        ("<p>Case No.: X{n}</p>", "case-no"),
        ('<p itemprop="datePublished">{date}</p>', "date"),
        ('<p class="card__publisher-name col-6">{author}</p>', "publisher"),
        ("<p>{date}</p>", "date"),
        ("<p>{n}2 reviews</p>", "reviews"),
    ],
)
def test_names(inside, name):
    assert names(extracted(cards(inside))) == {"title", name}


def test_a_value_that_all_records_share_is_kept_whatever_its_class():
    root = extracted(cards('<h6 class="item-header">Springfield</h6><b class="price">${price}</b>'))
    assert "Springfield" in "".join(root[0].itertext())


@pytest.mark.parametrize("line", ["<p><b>{}:</b> {}</p>", "<dt>{}</dt><dd>{}</dd>"])
def test_a_wide_record_is_read_through_an_index_of_its_labels(line):
    labels = [first + second for first in ("ba", "co", "du", "fe", "gi", "ho") for second in "klmnprx"]
    lines = [line.format(label, f"{at}{{n}}") for at, label in enumerate(labels, 1)]
    rule = xqmid.learn([cards("".join(lines))])
    root = extracted(cards("".join(lines), "".join(lines[:0:-1])), rule)
    assert "$labels" in rule.xquery
    assert (column(root, "bak")[:2], column(root, "hox")[:2]) == (["10", None], ["420", "421"])
