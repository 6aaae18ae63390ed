import sys
from importlib.util import find_spec

import pytest
from hypothesis import given
from hypothesis import strategies as st

import xqmid
from xqmid.errors import UsageError
from xqmid.meaning.keywords import AnalyserError, east_asian, stems, styled_words
from xqmid.meaning.keywords.main_content import lay_out
from xqmid.meaning.keywords.phrases import find_candidates
from xqmid.meaning.keywords.ranking import read_words

FILLER = "<p>" + "It was there, and then it was not, as they had said that it would be. " * 4 + "</p>"


def page(html):
    return xqmid.load(f"<!doctype html><meta charset=utf-8>{html}".encode())


def texts(html, **options):
    return [keyword.text for keyword in xqmid.keywords(page(html), **options)]


def test_equation_4_sums_the_weights_of_a_words_occurrences():
    # Of ten words one is large, so it weighs 1 + 3 and each other one 1 - 1/3.
    found = page("<p>otter, otter, it is so and so it is, <span style='font-size: 26px'>otter</span>")
    otter = find_candidates(read_words(found, lay_out(found.body), style=True))["otter",]
    assert (otter.count, otter.frequency) == pytest.approx((3, 4 + 2 * 2 / 3))


@pytest.mark.parametrize(
    ("css", "explained"),
    [
        ("font-family: Impact", "font-family: impact"),
        ("font-size: 2em", "font-size: 32px"),
        ("font-style: italic", "font-style: italic"),
        ("font-weight: bold", "font-weight: 700"),
        ("text-align: center", "text-align: center"),
        ("color: red", "color: #ff0000"),
        ("text-decoration: underline", "text-decoration: underline"),
    ],
)
def test_each_property_lifts_a_word_above_a_commoner_one(css, explained):
    html = f"<style>.x {{ {css} }}</style><p>An otter, and an otter.</p>{FILLER}<p class=x>heron</p>{FILLER}"
    heron, otter = xqmid.keywords(page(html))
    assert (heron.text, otter.text) == ("heron", "otter")
    assert [style for style, _ in heron.styles] == [explained]
    assert (otter.styles, otter.count) == ((), 2)
    assert texts(html, style=False) == ["otter", "heron"]


def test_the_rare_style_lifts_whichever_it_is():
    html = f"<body text=red><p>An otter, and a <font color=black>heron</font>.</p>{FILLER}"
    assert texts(html) == ["heron", "otter"]


def test_phrases_and_inflected_forms_count_together():
    html = (
        "<p>The tidal flats are wide, and a tidal flat is rich. Birds like tidal flats. "
        "We asked Ann Example about the <em>salt marsh</em> too.</p>"
    )
    found = texts(html + FILLER)
    assert set(found[:3]) == {"tidal flats", "Ann Example", "salt marsh"}
    assert "tidal flat" not in found


@pytest.mark.parametrize(
    "around",
    [
        "<nav><b>Coupons</b> <b>Coupons</b> <b>Coupons</b></nav>",
        "<div id=siteFooter><h2>Coupons</h2> Coupons, coupons</div>",
        f"<div class=comments><p>Coupons, coupons and coupons!</p>{FILLER * 3}</div>",
        "<div><a href=a>Coupons</a> | <a href=b>Deals</a> | <a href=c>Gifts</a></div>",
    ],
)
def test_main_content_outranks_what_surrounds_it(around):
    content = f"<div class='post has-sidebar comments-open'><p>An otter, and an otter.</p>{FILLER}</div>"
    assert texts(around + content)[0] == "otter"


def test_a_word_said_over_and_over_is_no_phrase():
    assert texts("<p>otter otter otter otter") == ["otter"]


def test_only_what_is_shown_counts():
    html = (
        "<title>Coupons</title><meta name=keywords content=coupons><style>.x { display: none }</style>"
        "<p class=x>coupons</p><script>coupons</script><p title=coupons>An <b>ot</b>t\xader.</p>"
    )
    assert texts(html + FILLER) == ["otter"]


def test_an_articles_tags_lead_but_not_the_sites_cloud_or_its_author():
    html = (
        f"<article><p>A heron, a heron and an otter.</p>{FILLER}<footer class=tags>"
        "<a href=/1>Otter</a>, <a href=/2>Rivers &amp; Lakes</a> <a rel=author href=/3>ann</a>"
        "</footer></article><aside><a href=/tag/1>Tax</a> <a href=/tag/2>Cars</a></aside>"
    )
    assert texts(html)[:3] == ["Otter", "Rivers & Lakes", "heron"]


def test_field_names_and_dates_of_records_are_not_their_subject():
    records = [f"<li><p>{kind} tea<p><b>Price:</b> {n}.50<p>{n} March 2020" for n, kind in enumerate("ABCD")]
    found = texts("<html lang=en>" + "".join(records))
    assert found[0] == "tea"
    assert "March" not in found


@pytest.mark.parametrize(
    ("html", "best", "never"),
    [
        (
            "<html lang=en>Die Häuser sind alt, und das Haus ist nicht mehr da, weil es zu alt war.",
            "Haus",
            "und",
        ),
        ("L'eau est dans la rivière, mais il n'y a pas d'eau pour nous.", "eau", "dans"),
        ("Это река, и в реке было много воды, но у реки уже никого нет.", "река", "было"),
        ("यह किताब है और वह भी किताब है।", "किताब", "है"),
        ("They told us that AI is here, and AI is on Microsoft's computer.", "AI", "us"),
        ("He came to New York, as they like New York.", "New York", "like"),
        ("東京の図書館は新しい。図書館でデータベースを使って、図書館の本を探します。", "図書館", "します"),
        ("数据库是很重要的。我们在北京研究数据库，也喜欢数据库。", "数据库", "我们"),
    ],
)
def test_languages(html, best, never):
    found = texts(html)
    assert found[0] == best
    assert never not in found


KOREAN = "<p>도서관에서 책을 읽었다. 도서관은 조용하고, 학생들이 도서관을 좋아한다."


def test_korean_nouns_lose_their_particles(need):
    need(find_spec("kiwipiepy"), "the korean extra")
    found = texts(KOREAN)
    assert found[0] == "도서관"
    assert set(found) == {"도서관", "책", "학생"}


def test_korean_without_the_analyser_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "kiwipiepy", None)
    monkeypatch.setattr(east_asian, "_korean_analyser", east_asian._korean_analyser.__wrapped__)
    with pytest.raises(AnalyserError, match=r"xqmid\[korean\]"):
        texts(KOREAN)
    assert texts(f"<nav>한국어</nav><p>An otter.</p>{FILLER}") == ["otter"]


def test_stems_ignore_inflection():
    assert stems("The Directors of films") == stems("film director")[::-1] == ["director", "film"]


@pytest.mark.parametrize("html", ["<p>", "<img src=a.png alt=otter>", "<p>12, 13 … and the", "<frameset>"])
def test_a_page_without_words_has_no_keywords(html):
    assert texts(html) == []


def test_the_end_of_a_very_long_page_is_not_read(monkeypatch):
    monkeypatch.setattr(styled_words, "MOST_TEXT", len(FILLER))
    assert texts(f"<p>otter{FILLER * 2}<h1>Heron</h1><a rel=tag href=/>heron</a>") == ["otter"]


def test_bad_arguments():
    with pytest.raises(UsageError):
        xqmid.keywords(7)
    with pytest.raises(UsageError, match="0 or more"):
        texts("<p>otter", top=-1)


PIECES = "<p> <h1> </h1> <b> </b> <nav> </nav> </a> <th> <title> otter Heron Grey the , - : ¶ 猫の é ’s 12"


@given(st.lists(st.sampled_from([*PIECES.split(), " ", " ", "<a href=/tag/x>", "<a href=y>"]), max_size=40))
def test_keywords_are_shown_ordered_and_the_same_whatever_the_top(pieces):
    found_in = page("".join(pieces))
    found = xqmid.keywords(found_in, top=20)
    weights = [keyword.weight for keyword in found]
    assert weights == sorted(weights, reverse=True)
    assert all(0 <= weight <= 1 for weight in weights)
    shown = xqmid.page.visible_text(found_in.body).replace(" ", "")
    assert all(keyword.text.replace(" ", "") in shown for keyword in found)
    assert xqmid.keywords(found_in, top=2) == found[:2]
