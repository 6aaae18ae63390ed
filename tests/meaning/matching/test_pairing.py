from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.matching import KEY, catalogues, unrelated_books
from xqmid import XqmidError, match
from xqmid.meaning.matching.blocking import find_candidates
from xqmid.meaning.matching.sides import Sides

ONE_THING = [
    ("The Third Man", "the  third MAN"),
    ("The Big Sleep", "Big Sleep, The"),
    ("Spider-Man: Homecoming", "Spiderman - Homecoming"),
    ("Amélie", "AMELIE"),
    ("Schindler’s List", "Schindlers List"),
    ("Salt & Semaphore", "Salt and Semaphore"),
    ("Cats &amp; Dogs", "Cats & Dogs"),
    ("Casablanca", "Casablanka"),
    ("The Shawshank Redemption", "Shawshank Redemtion"),
    ("Inception", "Incepiton"),
    ("Vertigo", "Vertgio"),
    ("The Matrix", "The Matrx"),
    ("The Lion King", "The Lion Kng"),
    ("Rocky II", "Rocky 2"),
    ("The Godfather Part II", "Godfather 2"),
    ("Twelve Angry Men", "12 Angry Men"),
    ("Dune (1984)", "Dune"),
    ("20,000 Leagues", "20000 leagues"),
    ("Pixel Phone 128GB Blue", "Blue Pixel Phone (128 GB)"),
    ("Acme Turntable - PSLX350H", "Acme PS-LX350H Belt-Drive Turntable"),
    ("Ann Example", "Example, Ann"),
    ("ＡＫＩＲＡ", "Akira"),
    ("화요일 없는 겨울", "화요일없는겨울"),
    ("국수 천문대의 자정", "국수 천문대의 자졍"),
    ("유리 등대 (The Glass Lighthouse)", "Glass Lighthouse, The"),
    ("千と千尋の神隠し", "千と千尋の 神隠し"),
    ("Война и мир", "ВОЙНА И МИР"),
    ("M", "m"),
    ("978-0-306-40615-7", "9780306406157"),
]
TWO_THINGS = [
    ("Rocky II", "Rocky III"),
    ("Creed", "Creed II"),
    ("Toy Story 2", "Toy Story 3"),
    ("Rambo", "Rambo 3: The Mountains"),
    ("Blade Runner", "Blade Runner 2049"),
    ("Super Bowl XXXVII", "Super Bowl XXXVIII"),
    ("Acme MX5000 Battery", "Acme MX5000 Camera"),
    ("Henry IV", "Henry V"),
    ("Kill Bill: Vol. 1", "Kill Bill: Vol. 2"),
    ("Harry Potter and the Deathly Hallows Part One", "Harry Potter and the Deathly Hallows Part Two"),
    ("Lost Season 1 Episode 2", "Lost Season 2 Episode 1"),
    ("Alien", "Aliens"),
    ("Predator", "Predators"),
    ("Heat", "Heal"),
    ("Batman", "Batman Returns"),
    ("Maria Garcia", "Mario Garcia"),
    ("Daniel Okafor", "Daniela Okafor"),
    ("The Matrix Reloaded", "The Matrix Revolutions"),
    ("The Lord of the Rings: The Two Towers", "The Lord of the Rings: The Return of the King"),
    ("Solaris (1972)", "Solaris (2002)"),
    ("Acme Phone 12 64 GB", "Acme Phone 12 128 GB"),
    ("Acme SM-G991B Phone, 64GB", "Acme SM-G991B 128GB unlocked"),
    ("Acme Drive 1TB", "Acme Drive 1GB"),
    ("Acme Tablet 15", "Acme Tablet 15 Pro"),
    ("Acme Galaxy S21", "Acme Galaxy S21+"),
    ("Acme WH-1000XM4 Black", "Acme WH-1000XM4 Silver"),
    ("Acme WH-1000XM4 Headphones", "Acme WH-1000XM5 Headphones"),
    ("Acme Case for DSC-T500B", "Acme DSC-T500B"),
    ("Cola 1.5 L", "Cola 15 L"),
    ("Learning C++", "Learning C#"),
    ("Vitamin A", "Vitamin D"),
    ("Men's Running Shoe", "Women's Running Shoe"),
    ("Introduction to Microeconomics", "Introduction to Macroeconomics"),
    ("Calculus, 2nd edition", "Calculus, 3rd edition"),
    ("순무 순찰대 2", "순무 순찰대 3"),
    ("9780306406164", "9780306406171"),
    ("https://shop.example/item/alpha", "https://shop.example/item/alpho"),
    ("", ""),
    ("  ", "  "),
    ("???", "---"),
    ("N/A", "N/A"),
    (None, None),
]


def titled(*titles, **fields):
    return [{"title": title, **fields} for title in titles]


@pytest.mark.parametrize(("one", "other"), ONE_THING)
def test_two_spellings_match_with_nothing_else_to_go_by(one, other):
    assert match(titled(one), titled(other), key=["title"]) == [(0, 0)]
    assert match(titled(other), titled(one), key=["title"]) == [(0, 0)]


@pytest.mark.parametrize(("one", "other"), TWO_THINGS)
@pytest.mark.parametrize("key", [["title"], ["title", "year"]])
def test_two_things_stay_apart_though_all_else_agrees(one, other, key):
    rest = {"year": 1999, "director": "Ann Example"}
    assert match(titled(one, **rest), titled(other, **rest), key=key) == []
    assert match(titled(other, **rest), titled(one, **rest), key=key) == []


@pytest.mark.parametrize("others", [0, 30, 500])
@pytest.mark.parametrize("fields", [("title",), ("title", "year", "director", "genre")])
def test_the_same_holds_among_records_that_are_spelt_alike(others, fields):
    films = [
        {name: film[name] for name in fields} for film in catalogues(len(ONE_THING + TWO_THINGS) + others)[0]
    ]
    left, right = list(films), list(films)
    for n, (one, other) in enumerate(ONE_THING + TWO_THINGS):
        left[n], right[n] = films[n] | {"title": one}, films[n] | {"title": other}
    found = {(left[i]["title"], right[j]["title"]) for i, j in match(left, right, key=["title"])}
    assert found & set(TWO_THINGS) == set()
    assert set(ONE_THING) - found == set()


def test_a_letter_that_may_make_another_word_needs_evidence():
    assert match(titled("Monster Squad"), titled("Mobster Squad"), key=["title"]) == []
    left, right = (titled(title, year=1987) for title in ("Monster Squad", "Monstar Squad"))
    assert match(left, right, key=["title", "year"]) == [(0, 0)]


def test_sequels_of_the_same_year_stay_apart_where_titles_are_often_reworded():
    films = catalogues(100)[0]
    left = [{**film, "title": f"Tale{chr(97 + n // 26)}{chr(97 + n % 26)}x"} for n, film in enumerate(films)]
    endings = [" Returns"] * 10 + [": A True Story"] * 20 + [""] * 70
    right = [{**film, "title": film["title"] + ending} for film, ending in zip(left, endings, strict=True)]
    assert match(left, right, key=["title"]) == [(n, n) for n in range(10, 100)]


def test_reworded_names_are_matched_where_that_is_the_rule():
    films = catalogues(100)[0]
    left = [{"name": f"{film['director']} {film['title']} Kit"} for film in films]
    right = [{"name": f"New {film['title']} by {film['director']}"} for film in films]
    assert match(left[:80], right[20:], key=["name"]) == [(n + 20, n) for n in range(60)]


def test_an_identifier_joins_names_that_only_resemble():
    left = [{"name": "Example Deli", "phone": "555/010-0199"}]
    assert match(left, [{"name": "Example Delicatessen", "phone": "555-010-0199"}], ["name"]) == [(0, 0)]
    assert match(left, [{"name": "Example Delicatessen", "phone": "555-010-0100"}], ["name"]) == []
    assert match(left, [{"name": "Specimen Grill", "phone": "555-010-0199"}], ["name"]) == []


def test_other_fields_choose_between_namesakes():
    left = [{"title": "Dune", "director": "Ann Example"}, {"title": "Dune", "director": "Bo Specimen"}]
    assert match(left, titled("DUNE", director="B. Specimen"), key=["title"]) == [(1, 0)]


def test_namesakes_with_nothing_to_choose_by_stay_apart():
    left = [{"title": "Dune", "year": 1984}, {"title": "Dune", "year": 2021}]
    assert match(left, titled("Dune"), key=["title"]) == []
    assert match(left, titled("Dune"), key=["title", "year"]) == []


@pytest.mark.parametrize(
    ("ours", "theirs", "key", "one"),
    [
        ({"year": 1984}, {"year": 2021}, ["title"], False),
        ({"year": 1984}, {"year": 1985}, ["title"], True),
        ({"year": 1984}, {"year": 1985}, ["title", "year"], False),
        ({"year": 1984}, {"year": "1984"}, ["year", "title"], True),
        ({"year": 1984.0}, {"year": date(1984, 12, 14)}, ["title", "year"], True),
        ({"year": 1984}, {"year": float("nan")}, ["title", "year"], True),
        ({"year": 1984}, {}, ["title", "year"], True),
        ({"price": Decimal(1500), "stock": "few"}, {"price": 1900, "stock": "many"}, ["title"], True),
        ({"author": "Ann Example"}, {"author": "Bo Specimen"}, ["title"], False),
        ({"author": "Ann Example"}, {"author": "Bo Example"}, ["title", "author"], False),
        ({"author": "Ann Example"}, {"author": "앤 이그잼플"}, ["title"], True),
        ({"author": "A. B. Example"}, {"author": "Example, Ann Bea"}, ["author", "title"], True),
        ({"author": ["Ann Example", "Bo Specimen"]}, {"author": "Bo Specimen"}, ["title", "author"], True),
    ],
)
def test_what_other_fields_say_of_one_title(ours, theirs, key, one):
    assert match(titled("Dune", **ours), titled("Dune", **theirs), key=key) == [(0, 0)] * one


@pytest.mark.parametrize("key", [["title"], ["title", "year"]])
def test_a_year_in_brackets_is_compared_with_a_year_field(key):
    assert match(titled("Dune (1984)"), titled("Dune", year=2021), key=key) == []
    assert match(titled("Dune (1984)", "Dune (2021)"), titled("Dune", year=2021), key=key) == [(1, 0)]


def test_a_remark_in_brackets_needs_evidence():
    assert match(titled("Dune (Paperback)"), titled("Dune"), key=["title"]) == []
    left, right = (titled(title, author="Ann Example") for title in ("Dune (Paperback)", "Dune"))
    assert match(left, right, key=["title", "author"]) == [(0, 0)]


def test_repeated_records_pair_off_one_to_one():
    assert match(titled("Dune", "Up", "Dune", "Dune"), titled("Dune", "Dune"), "title") == [(0, 0), (2, 1)]


def test_lists_with_nothing_in_common_give_no_pairs():
    left, right, true = catalogues(1000)
    left = [record for i, record in enumerate(left) if i % 10 >= 7]
    assert len(true) == 700
    assert match(left, right, key=KEY) == []


@pytest.mark.parametrize("key", [["title", "author"], ["title"]])
@pytest.mark.parametrize("shared", [0, 7])
def test_chance_likenesses_from_a_small_vocabulary_are_no_matches(key, shared):
    left, right = unrelated_books(1500)
    assert match(left, left[:shared] + right, key=key) == [(n, n) for n in range(shared)]


def test_a_key_field_that_disagrees_forbids_what_the_fit_would_take():
    films = catalogues(100)[0]
    left = [{"name": f"{film['title']} {film['director']} Kit", "by": "Dina Khan"} for film in films]
    right = [{"name": f"New {film['director']} {film['title']}", "by": "D. Khan"} for film in films]
    right[0]["by"] = "Gus Khan"
    assert match(left, right, key=["name", "by"]) == [(n, n) for n in range(1, 100)]


@pytest.mark.parametrize(("theirs", "one"), [("$25", False), ("$74", True)])
def test_a_field_that_clearly_differs_keeps_like_names_apart(theirs, one):
    home = {"address": "2 Pattern Close", "town": "Eastby"}
    left = [{"name": "Francis Placeholder", **home, "amount": "$75"}]
    right = [{"name": "Frances Placeholder", **home, "amount": theirs}]
    assert match(left, right, key=["name", "address"]) == [(0, 0)] * one


def test_large_lists_are_matched_from_a_few_pairs_a_record():
    left, right, true = catalogues(2000)
    found = set(match(left, right, key=KEY))
    assert found <= true
    assert len(found) > 0.99 * len(true)
    candidates = find_candidates(Sides(left, right, KEY))
    assert len(candidates.i) + len(candidates.beaten[0]) <= 16 * len(left)


def test_translated_titles_are_matched_on_fields_under_other_names():
    left, right, true = catalogues(200)
    translated = sorted(true)[::7]
    for n, (_, j) in enumerate(translated):
        right[j]["title"] = chr(0xAC00 + 97 * n) * 3
    right = [{"title": each["title"], "by": each["director"], "from": each["year"]} for each in right]
    assert set(match(left, right, key=["title"])) == true


@pytest.mark.parametrize(
    ("left", "key", "message"),
    [
        (titled("Up"), [], "the key is empty"),
        (titled("Up"), ["titel"], "'titel'; choose among title"),
        (["Up"], ["title"], r"left\[0\] is of type str"),
    ],
)
def test_bad_arguments_are_named(left, key, message):
    with pytest.raises(XqmidError, match=message):
        match(left, titled("Up"), key=key)


def test_an_empty_side_gives_no_pairs():
    assert match([], titled("Up"), key=["title"]) == match(titled("Up"), [], key=["title"]) == []


VALUES = st.none() | st.text(max_size=12) | st.text("ab1. ()", max_size=8) | st.integers() | st.floats()
RECORDS = st.lists(st.fixed_dictionaries({"title": VALUES, "year": VALUES, "note": VALUES}), max_size=40)


@given(RECORDS, RECORDS, st.sampled_from([["title"], ["title", "year"]]))
def test_any_records_give_ordered_pairs_that_share_no_record(left, right, key):
    right = right + left[::2] + left[::3]
    pairs = match(left, right, key=key)
    assert pairs == sorted(pairs)
    assert len({i for i, _ in pairs}) == len({j for _, j in pairs}) == len(pairs)
