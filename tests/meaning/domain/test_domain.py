"""Domain files, training and saving."""

import pytest

import xqmid
from xqmid import Domain
from xqmid.errors import DomainError
from xqmid.meaning.domain import names

WINE = 'version = 1\n[entities.grape]\nlabels = ["품종"]\nkey = true\n'
PAPER = "title genre director cast rating producer writer cinematographer music runtime opens closes"


def test_the_shipped_domains_have_keys_and_labels_in_english_and_korean():
    assert names() == ["article", "book", "film", "job", "product"]
    assert [entity.name for entity in Domain.load("movie").entities][:12] == PAPER.split()
    for domain in map(Domain.load, names()):
        assert domain.key
        for entity in (each for each in domain.entities if each.name != "isbn10"):
            assert any(label.isascii() for label in entity.labels)
            assert any("가" <= label[0] <= "힣" for label in entity.labels), entity.name


@pytest.mark.parametrize("text", [WINE, "\ufeff" + WINE.replace("\n", "\r\n")])
def test_a_users_own_domain(tmp_path, text):
    (tmp_path / "domains").mkdir()
    (tmp_path / "domains/wine.toml").write_bytes(text.encode())
    domain = Domain.load("wine", tmp_path)
    assert (domain.key, domain.entity_for("품종 :").name) == (("grape",), "grape")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (WINE.replace("labels", "lables"), "entities.grape.lables is not a setting; did you mean 'labels'"),
        (WINE + 'type = "datum"', "entities.grape.type: there is no type 'datum'"),
        (WINE.replace('["품종"]', '"품종"'), "entities.grape.labels must be a list of strings"),
        (WINE.replace("grape", '"a b"'), "'a b' cannot be a name"),
        (WINE.replace("1", "2"), "version is 2"),
        ("version = 1", "no entities"),
        (WINE + "oops", "wine.toml: Expected"),
        (WINE.encode("cp949"), "not UTF-8"),
    ],
)
def test_a_faulty_file_names_the_entry_and_the_cause(tmp_path, content, message):
    path = tmp_path / "wine.toml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(DomainError, match=message):
        Domain.load(path)


@pytest.mark.parametrize(
    ("name", "message"), [("flim", "did you mean 'film'"), ("../film", "cannot be a name")]
)
def test_an_unknown_domain(name, message):
    with pytest.raises(DomainError, match=message):
        Domain.load(name)


WINES = [("Old Mill", "Merlot", "13.5%"), ("Red Hill", "Syrah", "14%"), ("Low Field", "Merlot", "12.5%")]


def wine(template, name, *facts):
    return xqmid.load((f"<title>{name}</title>" + template.format(name, *facts)).encode())


def trained(workspace=None):
    template = "<h1>{}</h1><p><b>Variety:</b> {}</p><p><b>Strength:</b> {}</p>"
    examples = [
        (wine(template, *each), dict(zip(["Wine_Name", "grape", "abv"], each, strict=True))) for each in WINES
    ]
    return Domain.train("wine", examples, workspace)


def test_training_names_the_unlabelled_fields_of_another_site():
    template = "<h2>{0}</h2><i class=a>{2}</i><i class=b>Shelf {2} of {0}</i><i class=c>{1}</i>"
    others = [("Sea View", "Syrah", "13%"), ("Two Oaks", "Merlot", "14.5%"), ("High Moor", "Malbec", "12%")]
    pages = [wine(template, *each) for each in others]
    record = xqmid.learn(pages, domain=trained(), kind="detail").extract(pages[2]).records[0]
    assert (record["Wine_Name"], record["grape"]) == ("High Moor", "Malbec")
    assert str(record["abv"]).startswith("12")


def test_what_is_saved_is_loaded_and_counted_once(tmp_path):
    trained().save(tmp_path)
    definition = (tmp_path / "domains/wine.toml").read_text() + "# mine\n"
    (tmp_path / "domains/wine.toml").write_text(definition)
    trained(tmp_path).save(tmp_path)
    assert Domain.load("wine", tmp_path).learnt == trained().learnt
    assert (tmp_path / "domains/wine.toml").read_text() == definition


def test_faulty_statistics_are_named(tmp_path):
    path = trained().save(tmp_path)
    path.write_text(path.read_text().replace('"values": 3', '"values": 0'))
    with pytest.raises(DomainError, match=r"wine.learnt.json: sources\..*Wine_Name"):
        Domain.load("wine", tmp_path)


def test_training_adds_to_a_shipped_domain_under_the_trained_names():
    domain = Domain.train(
        "movie", [(wine("<h1>{}</h1>", "Salt"), {"mpaa_rating": ["PG"], "release_date": []})]
    )
    assert domain.entity_for("등급").name == "mpaa_rating"
    assert domain.entity_for("개봉일").name == "release_date"
    assert domain.entity_for("감독").name == "director"
    assert Domain.load("movie").entity_for("등급").name == "rating"


@pytest.mark.parametrize("values", [{"a b": ["x"]}, {"year": 1999}, ["x"]])
def test_faulty_examples(values):
    with pytest.raises(DomainError, match="example"):
        Domain.train("wine", [(wine("<h1>{}</h1>", "Salt"), values)])
