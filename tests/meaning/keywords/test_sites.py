import pytest

import xqmid
from xqmid.errors import UsageError
from xqmid.meaning.keywords import domain_keywords, site_keywords


def site(*bodies):
    return [xqmid.load(f"<html lang=en><p>{body}".encode()) for body in bodies]


def texts(found):
    return [keyword.text for keyword in found]


def test_a_sites_subject_beats_one_pages_and_its_template_counts_once():
    template = "<p>It is from acme, as acme is acme."
    pages = site(
        *(f"The coffee is {word}, and coffee is {word}.{template}" for word in ("dark", "hot", "sweet"))
    )
    found = site_keywords(pages)
    assert texts(found)[0] == "coffee"
    assert (found[0].count, found[0].reasons) == (6, ("on 3 of 3 pages",))
    assert texts(found).index("dark") < texts(found).index("acme")


def test_of_two_words_as_frequent_the_one_on_fewer_pages_leads():
    pages = site("otter, heron, heron, pike", "otter, trout, trout, perch")
    found = texts(site_keywords(pages))
    assert found.index("heron") < found.index("otter")
    assert texts(site_keywords(pages, support=1)) == ["otter"]


def test_a_domains_keywords_are_those_that_enough_sites_share():
    sites = [site("films, actors, otters"), site("film, actor, herons"), site("film, pike")]
    weights = [{each.text.rstrip("s"): each.weight for each in site_keywords(pages)} for pages in sites]
    film, actor = domain_keywords(sites)
    assert (film.text, actor.reasons) == ("film", ("on 2 of 3 sites",))
    assert actor.weight == pytest.approx((weights[0]["actor"] + weights[1]["actor"]) / 3)
    assert texts(domain_keywords(sites, support=1)) == ["film"]


def test_nothing_in_gives_nothing_out():
    assert site_keywords([]) == site_keywords(site("", "")) == domain_keywords([]) == []


def test_support_is_a_share():
    with pytest.raises(UsageError, match="from 0 to 1"):
        site_keywords([], support=60)
