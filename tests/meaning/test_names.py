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
        ("<p>books{n}.test</p>", "website"),
        ("<p>{n}.5 MB</p>", "file-size"),
        ('<p class="sub-title">A novel of {n}0 days</p>', "subtitle"),
    ],
)
def test_values_name_a_field_that_the_page_does_not(inside, name):
    assert names(extracted(cards(inside))) == ["title", name]


def test_a_class_names_no_field_that_it_does_not_describe():
    found = names(extracted(cards('<p class="hide-on-phone">{author} approves</p>')))
    assert len(found) == 2
    assert "phone" not in found


def test_a_label_with_slashes_names_the_parts():
    rows = each("<tr><td>{title}<td><div>{author}</div><div>x{n}y</div></tr>")
    found = names(extracted(site("<table><tr><th>Title<th>Writer / Shelf</tr>", *rows, "</table>")))
    assert found == ["title", "writer-shelf", "writer-shelf/writer", "writer-shelf/shelf"]


def test_a_description_that_opens_with_a_date_is_kept():
    page = cards(
        '<p class="description">{date} - All that there is to know of {title}, told by {author} at length</p>'
    )
    assert "2024-03-13" in "".join(extracted(page)[0].itertext())
    assert "told by Ann Example" in str(xqmid.learn([page]).extract(page).records[0]["description"])


@pytest.mark.parametrize(
    "clutter",
    [
        '<div><h4>Share this:</h4><a class="share" href="https://social.example/">Tweet</a></div>',
        '<div><span class="hint-a">Rating:</span></div>',
        '<p><img src="/full.gif"><img src="/full.gif"><img src="/empty.gif"></p>',
    ],
)
def test_clutter_is_no_field(clutter):
    assert names(extracted(cards(f"<b>${{price}}</b>{clutter}"))) == ["title", "price"]
