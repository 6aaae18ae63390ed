"""The three sample film sites answer as one view, by the commands that docs/merging.md shows."""

import re
import shlex
import shutil
import tomllib

import pytest
from click.testing import CliRunner
from lxml import etree

from xqmid.cli import main


def run(*arguments):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def values(film, name):
    return {element.text: element.get("source") for element in film.iterfind(name)}


@pytest.fixture
def answer(desk, samples):
    """What the manual's query gives, after its other commands."""
    shutil.copytree(samples / "films", desk.folder / "samples" / "films")
    manual = (samples.parent / "docs" / "merging.md").read_text("utf-8")
    outputs = [run(*shlex.split(line)) for line in re.findall(r"^xqmid (.+)$", manual, re.MULTILINE)]
    return etree.fromstring(outputs[-1].encode())


def test_three_unlike_sites_answer_as_one_view(answer, desk):
    assert answer.get("source") == "dalbit reelbin marquee"
    assert [url.split("/")[-2] for url in answer.get("url").split()] == ["dalbit", "reelbin", "marquee"]
    assert values(answer, "runtime") == {"142": "dalbit marquee", "145": "reelbin"}
    assert values(answer, "opens") == {"2024-02-09": "dalbit reelbin marquee"}
    assert values(answer, "director") == {
        "에이다 플레이스홀더": "dalbit",
        "Ada Placeholder": "reelbin marquee",
    }

    films = etree.fromstring(run("query", 'doc("films")').encode())
    etree.XMLSchema(file=str(desk.folder / "schemas" / "films.xsd")).assertValid(films)
    assert {(film.findtext("opens"), film.get("source")) for film in films} == {
        ("2021-03-12", "dalbit reelbin marquee"),  # "Glass Lighthouse, The"
        ("2023-11-03", "dalbit reelbin marquee"),  # "Observatry"
        ("2018-12-07", "dalbit reelbin marquee"),
        ("2024-02-09", "dalbit reelbin marquee"),
        ("2019-07-05", "dalbit reelbin marquee"),  # Turnip Patrol and its two sequels
        ("2022-07-08", "dalbit marquee"),
        ("2024-07-19", "reelbin"),
        ("1987-05-22", "reelbin marquee"),  # Paper Submarine and its remake
        ("2020-10-16", "dalbit reelbin"),
        ("2022-04-29", "reelbin marquee"),
        ("2017-09-15", "dalbit marquee"),
        ("2016-10-28", "dalbit reelbin"),
        ("2015-06-19", "marquee"),
        ("2020-01-24", "dalbit"),
    }
    assert [len(film.findall("opens")) for film in films] == [1] * 14

    written = tomllib.loads((desk.folder / "xqmid.toml").read_text("utf-8"))["views"]["films"]["fields"]
    assert set(written["reelbin"].values()) == {"title", "director", "genre", "runtime", "rating", "opens"}


@pytest.mark.parametrize(
    ("site", "domain"),
    [("films/reelbin", "film"), ("films/marquee", "film"), ("library", "book"), ("news", "article")],
)
def test_each_site_is_suggested_its_domain(desk, samples, site, domain):
    result = CliRunner().invoke(main, ["learn", "site", str(samples / site / "index.html")])
    assert f"--domain {domain}" in result.stderr


def test_a_detail_page_does_not_repeat_its_record(answer, desk):
    assert desk.query('count(doc("marquee")//detail-title)') == "0"
    assert desk.query('count(doc("marquee")/*/*[not(title and runtime)])') == "0"
