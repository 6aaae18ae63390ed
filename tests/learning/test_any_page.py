"""Whatever a page holds, learning gives a rule whose output is valid, or a clear error."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import xqmid
from tests.pages import URL, extracted
from xqmid.errors import LearnError

PIECES = [
    *(f"<{tag}>" for tag in "p b i br hr dt dd li ul span div h3 table tr td th sup del".split()),
    *(f"</{tag}>" for tag in "p b a span div h3 table del".split()),
    "<span class=price>",
    '<div class="a b">',
    "<a href=/x/{n}>",
    "<img src={n}.png>",
    "<span hidden>",
    "<time datetime=2024-01-1{n}>",
    *"Name{n}|Label: |by |, | - |${n}.50|2024-03-1{n}|{n}2 views|&#x200b;|A longer run of words, number {n}. ".split(
        "|"
    ),
]


@settings(max_examples=120)
@given(
    st.lists(st.sampled_from(PIECES), min_size=4, max_size=16),
    st.sampled_from(["div", "li", "x"]),
    st.randoms(),
)
def test_records_of_any_markup(pieces, tag, chance):
    records = (
        f"<{tag}>" * (tag != "x")
        + f"<a href=/{n}>Title {n}</a>"
        + "".join(piece.format(n=n) for piece in pieces if chance.random() < 0.85)
        + f"</{tag}>"
        for n in range(7)
    )
    page = xqmid.load(f"<h1>List</h1>{''.join(records)}".encode(), url=URL)
    try:
        rule = xqmid.learn([page], kind="list")
    except LearnError as error:
        assert "records" in str(error)
    else:
        assert len(extracted(page, rule)) > 0


def test_a_feed_is_refused_since_an_html_parser_would_lose_its_titles():
    items = (f"<item><title>Story {n}</title><link>https://news.example/{n}</link></item>" for n in range(9))
    feed = xqmid.load(f'<?xml version="1.0"?><rss><channel>{"".join(items)}</channel></rss>'.encode())
    with pytest.raises(xqmid.XqmidError, match=r"RSS or Atom feed.*xqmid sources add"):
        xqmid.learn([feed])
