from types import SimpleNamespace
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from xqmid.database.search.fulltext import LONGEST_SEARCH, search
from xqmid.errors import LimitError, UsageError, WorkspaceError


def document(name, *titles):
    records = "".join(f"<item><title>{escape(title)}</title></item>" for title in titles)
    return written(name, records)


def written(name, records):
    return SimpleNamespace(name=name, version=records, xml=f"<records>{records}</records>")


def titles(folder, documents, words, top=None):
    return etree.fromstring(search(folder, documents, words, top)).xpath("*/title/text()")


def test_every_word_must_match_and_the_closest_record_comes_first(tmp_path):
    shop = document("shop", "Bread and what to drink with rye", "Rye bread", "White bread", "Soup")
    assert titles(tmp_path, [shop], "bread rye") == ["Rye bread", "Bread and what to drink with rye"]
    assert titles(tmp_path, [shop], "bread rye", top=1) == ["Rye bread"]


def test_a_title_outweighs_other_fields_and_shown_values_are_found(tmp_path):
    shop = written(
        "shop",
        "<item><title>Soup</title><note>Leek</note><sold text='4 March 2015'>2015-03-04</sold></item>"
        "<item><title href='/march'>Leek</title><note>Soup</note><sold>2016-01-01</sold></item>",
    )
    assert titles(tmp_path, [shop], "leek") == ["Leek", "Soup"]
    assert titles(tmp_path, [shop], "march") == titles(tmp_path, [shop], "2015-03-04") == ["Soup"]


def test_scores_compare_across_sources(tmp_path):
    teas = document("teas", "Green tea", "Black tea")
    shop = document("shop", "Mug", "Pan", "Pot", "A towel to dry cups after tea")
    results = etree.fromstring(search(tmp_path, [shop, teas], "tea"))
    assert [record.get("source") for record in results] == ["teas", "teas", "shop"]
    scores = [float(record.get("score")) for record in results]
    assert scores[0] == scores[1] > scores[2] > 0


@pytest.mark.parametrize(
    ("words", "found", "passed_over"),
    [
        ("CAFE", "Le Café", "Cafeteria"),
        ("book", "Old books", "Notebook"),
        ("strasse", "Lange Straße", "Gasse"),
        ("c++", "Learning C++", "Learning C#"),
        ("xml", "ＸＭＬ入門", "HTML入門"),
        ("학교", "학교에서 배운 것", "대학 교수, 대학·교수"),
        ("서울의 맛집을", "서울 맛집", "부산 맛집"),
        ("책", "헌책방", "공원"),
        ("고양이", "고양이를 부탁해", "고양시"),
        ("東京", "東京都の地図", "京都の東"),
        ("数据库", "关系数据库原理", "数据结构"),
        ("किताब", "नई किताब", "कातिब"),
        ("OR", "Now or never", "Now and then"),
        ('title:"soup* -(NEAR', "Title soup, near", "Soups"),
    ],
)
def test_what_a_word_finds(tmp_path, words, found, passed_over):
    assert titles(tmp_path, [document("shop", passed_over, found)], words) == [found]


def test_no_text_is_read_as_syntax(tmp_path):
    shop = document("shop", "zebrafish", "quagga")

    @given(st.text("\"'*^:+-(){}, \0\ud800\\_") | st.text())
    def check(noise):
        assert titles(tmp_path, [shop], noise) == []
        found = titles(tmp_path, [shop], f"quagga {noise}")
        assert found == ([] if any(letter.isalnum() for letter in noise) else ["quagga"])

    check()


def test_the_index_follows_its_source_and_leaves_no_old_file(tmp_path):
    assert titles(tmp_path, [document("shop", "Old lamp")], "lamp") == ["Old lamp"]
    assert titles(tmp_path, [document("shop", "New lamp")], "lamp") == ["New lamp"]
    assert titles(tmp_path, [document("shop")], "lamp") == []
    assert len(list(tmp_path.iterdir())) == 1


def test_an_unchanged_document_is_not_read_again(tmp_path):
    shop = document("shop", "Lamp")
    search(tmp_path, [shop], "lamp")
    del shop.xml
    assert titles(tmp_path, [shop], "lamp") == ["Lamp"]


def test_a_damaged_or_unwritable_index_still_answers(tmp_path):
    shop = document("shop", "Lamp")
    search(tmp_path, [shop], "lamp")
    (index,) = tmp_path.iterdir()
    index.write_bytes(index.read_bytes()[:5000])
    assert titles(tmp_path, [shop], "lamp") == ["Lamp"]
    assert titles(index / "not-a-folder", [shop], "lamp") == ["Lamp"]


def test_limits(tmp_path):
    with pytest.raises(LimitError, match="at most 2,000"):
        search(tmp_path, [], "a" * (LONGEST_SEARCH + 1))
    with pytest.raises(UsageError, match="0 or more"):
        search(tmp_path, [], "lamp", -1)
    with pytest.raises(WorkspaceError, match="no source"):
        search(tmp_path, [], "lamp")
