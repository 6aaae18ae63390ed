from lxml import etree

from xqmid.database.views.mapping import map_fields
from xqmid.meaning.domain import Domain

FILMS = [
    ("The Glass Lighthouse", "Ada Placeholder", "Finn Nobody", "118"),
    ("Turnip Patrol", "Bo Example", "Gus Pretend", "84"),
    ("Paper Submarine", "Cleo Specimen", "Ada Placeholder", "97"),
    ("Moss", "Dov Standin", "Bo Example", "76"),
]


def records(names, rows=FILMS):
    """A record for each row. A field named `-` is left out."""
    found = []
    for row in rows:
        found.append(item := etree.Element("item"))
        for name, text in zip(names.split(), row, strict=False):
            if name != "-":
                etree.SubElement(item, name).text = text
    return found


def test_fields_that_agree_on_shared_records_get_one_name():
    shouted = [tuple(text.upper() for text in film) for film in FILMS[:0:-1]]
    sources = {"a": records("title director writer runtime"), "b": records("name maker pen minutes", shouted)}
    assert map_fields(sources, {})["b"] == {
        "name": "title",
        "maker": "director",
        "pen": "writer",
        "minutes": "runtime",
    }


def test_the_key_names_its_field_whichever_source_has_it():
    mapping = map_fields({"a": records("name"), "b": records("title")}, {}, key=["title"])
    assert mapping == {"a": {"name": "title"}, "b": {"title": "title"}}


def test_a_domain_maps_synonyms_with_no_record_in_common():
    sources = {"a": records("title director", FILMS[:1]), "b": records("제목 감독", FILMS[1:2])}
    assert map_fields(sources, {}, domain=Domain.load("film"))["b"] == {"제목": "title", "감독": "director"}
    assert map_fields(sources, {}, key=["제목"], domain=Domain.load("film"))["a"]["title"] == "제목"
    assert map_fields(sources, {})["b"] == {"제목": "제목", "감독": "감독"}


def test_plain_names_go_by_their_values_alone():
    sources = {"a": records("title text"), "b": records("text - text-2"), "c": records("title - text")}
    assert map_fields(sources, {}) == {
        "a": {"title": "title", "text": "text"},
        "b": {"text": "title", "text-2": "text-2"},
        "c": {"title": "title", "text": "text-2"},
    }


def test_two_unlike_fields_of_one_plain_name_are_kept_apart():
    mapping = map_fields({"a": records("title text"), "b": records("title - text")}, {})
    assert (mapping["a"]["text"], mapping["b"]["text"]) == ("text", "b-text")


def test_a_shared_vocabulary_maps_fields_but_shared_numbers_do_not():
    ours = [(f"Film {n}", genre, str(n)) for n, genre in enumerate(["Drama", "Comedy", "Horror"] * 2)]
    theirs = [(f"Other {title}", genre, number) for title, genre, number in ours]
    mapping = map_fields(
        {"a": records("title genre rank", ours), "b": records("title kind stock", theirs)}, {}
    )
    assert mapping["b"] == {"title": "title", "kind": "genre", "stock": "stock"}


def test_what_is_written_stays_and_draws_others_to_it():
    sources = {"a": records("title director"), "b": records("name maker"), "c": records("film by")}
    written = {"a": {"title": "title", "director": "director"}, "b": {"maker": "producer", "gone": "year"}}
    mapping = map_fields(sources, written)
    assert mapping["b"] == {"name": "title", "maker": "producer", "gone": "year"}
    assert mapping["c"] == {"film": "title", "by": "director"}
    assert map_fields(sources, mapping) == mapping


def test_a_source_without_records_maps_nothing():
    assert map_fields({"a": records("title"), "b": []}, {}) == {"a": {"title": "title"}, "b": {}}
