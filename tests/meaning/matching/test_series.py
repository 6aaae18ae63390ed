"""Records that are alike in nearly everything and still are two."""

from itertools import combinations

import pytest

import xqmid

WORDS = ["Harbour", "Winter", "Garden", "Shadow", "River", "Empire", "Falcon", "Orchid", "Thunder", "Island"]


def test_sequels_by_the_same_director_stay_apart_however_many_there_are():
    names = [" ".join(pair) for pair in combinations(WORDS, 2)]
    films = [{"title": name, "director": f"Maker {n}", "year": 1960 + n} for n, name in enumerate(names)]
    sequels = [{**film, "title": f"{film['title']} Returns", "year": film["year"] + 2} for film in films]
    assert xqmid.match(films, films[:10] + sequels[10:], key=["title"]) == [(n, n) for n in range(10)]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"title": "USB-C to HDMI cable"}, {"title": "HDMI to USB-C cable"}),
        ({"title": "김민수"}, {"title": "김민주"}),
        ({"title": "Phone X", "storage": "64 GB"}, {"title": "Phone X", "storage": "128 GB"}),
        ({"title": "Keynote", "author": "Ann Lee"}, {"title": "Keynote", "author": "Bo Chan"}),
    ],
)
def test_near_namesakes_are_two(one, other):
    assert xqmid.match([one], [other], key=["title"]) == []


def test_a_year_in_the_key_does_not_excuse_another_author():
    one, other = ({"title": "Keynote", "year": 1995, "author": name} for name in ("Ann Lee", "Bo Chan"))
    assert xqmid.match([one], [other], key=["title", "year"]) == []
