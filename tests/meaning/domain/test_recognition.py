"""Naming fields by a domain, suggesting one, and learning from a source."""

from hypothesis import given
from hypothesis import strategies as st

from xqmid import Domain
from xqmid.meaning.domain import add_statistics, recognise, suggest
from xqmid.pattern import Evidence, Field

FILM = Domain.load("film")
GENRES = ["Drama", "Comedy, Romance", "Horror"]
PEOPLE = ["Ann Lee", "Bo Chan", "Cy Okafor"]


def field(values, label="", **more):
    return Field(
        repr((values, label)), label=label, evidence=Evidence(tuple((each,) for each in values)), **more
    )


def named(*fields, domain=FILM):
    return [each.name for each in recognise(fields, domain)]


def test_unlabelled_fields_are_known_by_their_values():
    fields = (
        field(["98 min", "121 min"]),
        field(GENRES),
        field(["15세 관람가", "전체 관람가"]),
        field(["x7#", "k2#"]),
    )
    assert named(*fields) == ["runtime", "genre", "rating", ""]


def test_a_label_comes_first_and_an_entity_is_given_once():
    assert named(field(GENRES), field(["Noir", "Giallo"], "장르")) == ["", "genre"]


def test_priors_are_renewed_as_entities_are_taken():
    def probability(*others):
        return recognise([field(GENRES), *others], FILM)[0].evidence.reason[-5:-1]

    assert (
        probability(field(PEOPLE, "Director"), field(PEOPLE, "Cast"), field(["PG"], "Rated")) > probability()
    )


def test_values_that_contradict_a_label_keep_the_plain_name():
    assert named(field(["Soon", "Never"], "Release date")) == [""]


def test_an_entity_that_needs_a_label_is_never_guessed():
    assert named(field(PEOPLE, "Director"), field(PEOPLE, "Cast"), field(PEOPLE[::-1])) == [
        "director",
        "cast",
        "",
    ]


def test_parts_are_named_with_a_reason_and_given_names_stay():
    whole = field(["Drama, 98 min"], name="genre", parts=(field(["98 min"], "Length"), field(GENRES)))
    [found] = recognise([whole], FILM)
    assert [found.name, *(part.name for part in found.parts)] == ["genre", "runtime", ""]
    assert "film domain, by its values, its label 'Length'" in found.parts[0].evidence.reason


def test_only_a_clear_fit_is_suggested():
    assert (
        suggest([field(PEOPLE, "Director"), field(PEOPLE, "Starring"), field(GENRES, "Genre")]).name == "film"
    )
    assert suggest([field(PEOPLE, "Name"), field(["2020-01-02"], "Date"), field(["$3.00"], "Price")]) is None


def test_knowledge_grows_from_a_labelled_source(tmp_path):
    finnish = ["draama", "komedia", "kauhu", "draama", "komedia", "kauhu"]
    assert named(field(finnish)) == [""]
    add_statistics(FILM, "kino", recognise([field(finnish, "Genre")], FILM)).save(tmp_path)
    assert named(field(finnish[:3]), domain=Domain.load("film", tmp_path)) == ["genre"]


@given(
    st.lists(
        st.tuples(st.lists(st.text() | st.sampled_from(GENRES), max_size=3), st.sampled_from(["", "Genre"]))
    )
)
def test_no_entity_is_given_twice(columns):
    names = [name for name in named(*(field(*each) for each in columns)) if name]
    assert len(names) == len(set(names))


def test_site_keywords_tip_a_suggestion_and_make_none_alone():
    fields = [field(GENRES, "Genre")]
    assert suggest(fields) is None
    assert suggest(fields, keywords=["Films", "cinema", "Drama"]).name == "film"
    assert suggest([], keywords=["Films", "cinema", "movie", "trailer"]) is None


def test_a_badge_is_no_language():
    assert recognise([field(["Sale", "Sale"])], Domain.load("book"))[0].name != "language"
