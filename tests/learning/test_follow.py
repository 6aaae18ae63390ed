"""Choosing the link that leads to the records' own pages."""

import pytest

import xqmid
from xqmid.errors import FetchError, LearnError
from xqmid.learning.follow import follow

TITLES = ["Salt", "Undertow", "Paper Moons", "Winter Light", "Iron Garden", "The Last Harbour"]
PEOPLE = ["Ann Lee", "Bo Chan", "Cy Okafor", "Di Ray", "Ed Novak", "Flo Marsh"]


class Site:
    """Each film links to its own page, to its director's, which has more labels, and to a shared one."""

    def __init__(self, broken=()):
        self.broken, self.asked = broken, []
        card = "<li><a href=/person/{0}>{2}</a><h3><a href=/film/{0}>{1}</a></h3><a href=/help>Help</a></li>"
        cards = "".join(card.format(n, *each) for n, each in enumerate(zip(TITLES, PEOPLE, strict=True)))
        listing = xqmid.load(f"<ul>{cards}</ul>".encode(), url="https://reels.example/")
        self.rule = xqmid.learn([listing], "films", kind="list")
        self.result = self.rule.extract(listing)

    def load(self, url):
        self.asked.append(url)
        *_, kind, number = url.split("/")
        if any(each in url for each in self.broken):
            raise FetchError(f"{url} answered 404")
        n = int(number)
        title, facts = TITLES[n], {"Running time": f"{90 + n} min", "Music": PEOPLE[-n]}
        if kind == "person":
            title, facts = PEOPLE[n], {"Born": 1950 + n, "Films": n, "Prizes": 2 * n, "Agent": PEOPLE[-n]}
        body = "".join(f"<p><b>{label}:</b> {value}</p>" for label, value in facts.items())
        return xqmid.load(f"<title>{title}</title><h1>{title}</h1>{body}".encode(), url=url)


@pytest.mark.parametrize(("domain", "name"), [(None, "running-time"), ("film", "runtime")])
def test_the_records_own_page_wins_and_none_is_loaded_twice(domain, name):
    site = Site()
    followed = follow(site.rule, site.result, site.load, domain and xqmid.Domain.load(domain))
    assert followed.path == "title"
    assert len(site.asked) == len(set(site.asked))
    assert sum("person" in url for url in site.asked) == 3
    assert followed.rule.extract(site.load("https://reels.example/film/2")).records[0][name] == 92


def test_one_failed_page_does_not_stop_learning():
    site = Site(broken=["film/0"])
    assert follow(site.rule, site.result, site.load).path == "title"


def test_no_link_works():
    site = Site(broken=["film", "person"])
    with pytest.raises(LearnError, match=r"title: https://reels.example/film/0 answered 404"):
        follow(site.rule, site.result, site.load)
