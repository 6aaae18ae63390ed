"""An excerpt holds what was asked for, in its place."""

import pytest

from xqmid.page import parse
from xqmid.page.excerpt import excerpt


def body(html, *arguments):
    return excerpt(parse(html.encode()), *arguments).partition("<body>")[2].removesuffix("</body></html>")


@pytest.mark.parametrize("keep", ["ul.books", "//ul[@class = 'books']"])
def test_only_what_is_kept_is_left(keep):
    html = "<p>Menu</p><div id=a>Intro<ul class=books><li>One</ul></div><ul><li>Other</ul>"
    assert body(html, [keep]) == '<div id="a"><ul class="books"><li>One</li></ul></div>'


def test_a_hidden_ancestor_still_hides():
    html = "<p>The page's own long text</p><div hidden><ul><li>old</ul></div>"
    assert body(html, ["ul"]).startswith('<div hidden="" data-xqmid-hidden="">')


def test_neighbours_keep_their_places_and_those_of_the_same_tag_their_content():
    html = "<p>Far</p><ul id=a><li>1</ul><h2>More</h2><ul><li>2</ul><ul><li>3</ul>"
    assert body(html, ["#a"], "#a") == '<p/><ul id="a"><li>1</li></ul><h2/><ul><li>2</li></ul>'


def test_the_whole_page_comes_without_its_code():
    html = '<p>Text</p><script>go()</script><script type="application/ld+json">{}</script>'
    assert body(html, ["/html"]) == '<p>Text</p><script/><script type="application/ld+json">{}</script>'
