"""The block model: segmenting, clustering, the hot block, and the pruned graph."""

import xqmid
from tests.shops import CARD, books, cards, entries, page
from xqmid.mine.blocks import build_graph, changes, find_hot_block, measure_distance, segment_page

NOTE = '<div id="note"><h2>Opening hours</h2><p>We are open on weekdays from nine to five.</p></div>'


def graph(content):
    return build_graph(segment_page(page(content).body))


def test_like_neighbours_cluster_into_the_hot_block_past_an_advertisement():
    content = f'<ul>{entries(books(1, 5))}<li><img src="ad.png" alt=""></li>{entries(books(2, 5))}</ul>'
    hot = max(segment_page(page(content).body), key=lambda block: block.points)
    assert len(hot.nodes) == 11
    assert graph(content)[0].name == "li.book"


def test_measured_rectangles_decide_the_neighbours_and_cycles_are_pruned():
    boxes = {
        "top": "0 0 1000 100",
        "side": "0 100 200 800",
        "hot": "200 100 800 800",
        "far": "0 2000 1000 100",
    }
    tags = {"top": "header", "side": "aside", "hot": "p", "far": "footer"}
    html = "".join(
        f'<{tags[name]} id="{name}" data-xqmid-box="{boxes[name]}">'
        f"{'word ' * (90 if name == 'hot' else 3)}</{tags[name]}>"
        for name in ("far", "hot", "side", "top")
    )
    hot, far, side, top = build_graph(segment_page(xqmid.load(html.encode()).body))
    assert (hot.name, hot.neighbours) == ("p#hot", [2, 3])
    assert (far.side, side.side, top.side) == ("below", "left of", "above")
    assert (far.neighbours, side.neighbours, top.neighbours) == ([], [0], [0])


def test_other_content_moves_nothing_and_a_moved_block_is_told():
    before = graph(NOTE + cards(books(1)))
    assert measure_distance(before, graph(NOTE + cards(books(2, 20)))) == 0
    after = graph(cards(books(2)) + NOTE)
    assert 0 < measure_distance(before, after) < 1
    assert [
        each
        for each in changes(before, after)
        if "div#note" in each and "above the main block to below" in each
    ]


def test_the_hot_block_is_found_again_beside_a_larger_one():
    before = graph(cards(books(1)))
    essay = "<article><p>" + "Long words about nothing much. " * 30 + "</p></article>"
    found = find_hot_block(
        before, segment_page(page(cards(books(2), CARD.replace("book", "tile")) + essay).body)
    )
    assert {node.classes for node in found.nodes} == {("tile",)}


def test_a_blank_page_has_no_blocks():
    assert build_graph(segment_page(xqmid.load(b"<p></p>").body)) == []
