import pytest

import xqmid
from tests.pages import cards, each, extracted, site


def names(root):
    return [root.getroottree().getelementpath(each).partition("/")[2] for each in root[0].iterdescendants()]


@pytest.mark.parametrize(
    ("inside", "name"),
    [
        ("<p>Cited by {n}7</p>", "cited-by"),
        ("<p>From {n}1 stores</p>", "stores"),
        ("<p>vor {n}1 Tagen</p>", "date"),
        ("<p>books{n}.test</p>", "site"),
        ("<p>{n}.5 MB</p>", "size"),
        ("<p>{author} v. The Crown</p>", "case"),
        ("<p>[Room {n}]</p>", "category"),
        ("<p>2{n} AB 40{n}</p>", "code"),
        ('<p><a href="/find?genre={n}">x{n}y</a></p>', "genre"),
        ('<p class="sub-title">x{n}y</p>', "subtitle"),
    ],
)
def test_values_name_a_field_that_the_page_does_not(inside, name):
    assert names(extracted(cards(inside))) == ["title", name]


def test_a_vague_name_is_given_once():
    assert names(extracted(cards("<p>2{n} AB 40{n}</p><div>3{n} CD 50{n}</div>"))) == [
        "title",
        "code",
        "field3",
    ]


def test_a_label_with_slashes_names_the_parts():
    rows = each("<tr><td>{title}<td><div>{author}</div><div>x{n}y</div></tr>")
    found = names(extracted(site("<table><tr><th>Title<th>Writer / Shelf</tr>", *rows, "</table>")))
    assert found == ["title", "writer-shelf", "writer-shelf/writer", "writer-shelf/shelf"]


def test_a_part_is_not_named_as_its_whole():
    page = cards(
        '<p class="description">{date} - All that there is to know of {title}, told by {author} at length</p>'
    )
    assert names(extracted(page)) == ["title", "description", "description/date", "description/text"]
    assert "told by Ann Example" in str(xqmid.learn([page]).extract(page).records[0]["description"])


@pytest.mark.parametrize(
    "furniture",
    [
        '<div><h4>Share this:</h4><a class="share" href="https://social.example/">Tweet</a></div>',
        '<div><span class="hint-a">Rating:</span></div>',
        '<p><img src="/full.gif"><img src="/full.gif"><img src="/empty.gif"></p>',
    ],
)
def test_furniture_is_no_field(furniture):
    assert names(extracted(cards(f"<b>${{price}}</b>{furniture}"))) == ["title", "price"]
