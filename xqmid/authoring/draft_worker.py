"""A rule worker's side of a draft: what its pages offer, and what one choice of the user's would give."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

from xqmid.authoring.pointing import Point, find_pin
from xqmid.learning import learn
from xqmid.learning.highlight import colour, render_framed, shown_page
from xqmid.learning.highlight.places import Located, flatten, locate
from xqmid.learning.overview import DETAIL, FieldSummary, overview, summarize_fields
from xqmid.meaning.domain import Domain
from xqmid.page import Page
from xqmid.pattern import Pattern
from xqmid.rule import Result, Rule
from xqmid.rule.rule import without_shape


@dataclass(frozen=True)
class Offer:
    """One of the choices that the highlighted view shows."""

    number: int
    title: str
    count: int
    #: Its first record, on one line.
    sample: str
    colour: str
    #: Whether it is the best choice for its part of the page.
    apart: bool
    #: What makes `learn` take it; nothing for the one that it takes by itself.
    steering: Mapping[str, Any]


@dataclass(frozen=True)
class Offers:
    """The highlighted view, and its choices."""

    view: str = field(repr=False)
    #: Which of the pages it shows.
    shown: int
    choices: tuple[Offer, ...]
    #: Why `learn`, left to itself, would write no rule.
    refusal: str


@dataclass(frozen=True)
class Trial:
    """A rule that is not saved, and what it gives on each page."""

    pattern: Pattern
    xquery: str
    results: tuple[Result, ...]
    #: By path.
    summaries: Mapping[str, FieldSummary]


def list_offers(pages: Sequence[Page]) -> Offers:
    """The pages' regions, with a highlighted view. Raises `LearnError` if there are none."""
    found, numbers = overview(pages, elsewhere=True), count(1)
    choices = []
    for rank, choice in enumerate(found.choices):
        is_detail = choice.number == DETAIL
        steering: dict[str, Any] = {"kind": "detail"} if is_detail else {"region": choice.number}
        if rank == 0 and not found.refusal:
            steering = {}
        title = choice.title if is_detail else f"Region {next(numbers)}"
        sample = "".join(choice.samples(1))
        choices.append(
            Offer(choice.number, title, choice.count, sample, colour(rank), choice.apart, steering)
        )
    return Offers(render_framed(found), shown_page(found), tuple(choices), found.refusal)


def run_trial(pages: Sequence[Page], terms: Mapping[str, Any]) -> Trial:
    """Learns a rule with these terms, and runs it on each page. Raises as `learn` does."""
    learnt = _learn(pages, terms)
    assert learnt.pattern
    results = tuple(map(without_shape(learnt).extract, pages))
    summaries = {each.path: each for each in summarize_fields(learnt.pattern, results)}
    return Trial(learnt.pattern, learnt.xquery, results, summaries)


def match_names(pages: Sequence[Page], saved: Pattern, learnt: Pattern) -> dict[str, str]:
    """By path, the `saved` name of each `learnt` field that gives the same values as a saved one."""
    old, new = ({values: path for path, values in _read_columns(each, pages)} for each in (saved, learnt))
    return {path: old[values].rpartition("/")[2] for values, path in new.items() if values in old}


def learn_rule(pages: Sequence[Page], terms: Mapping[str, Any]) -> Rule:
    """The rule with its profile."""
    learnt = _learn(pages, terms)
    return replace(learnt, profile=dict(learnt.profile))


def locate_fields(pages: Sequence[Page], shown: int, pattern: Pattern) -> list[Located]:
    """Where the shown page has each of the pattern's fields."""
    return locate(pages[shown], pattern, flatten(pattern.fields))


def find_shown_pin(
    pages: Sequence[Page], shown: int, pattern: Pattern, points: Sequence[Point], name: str
) -> str:
    """As `find_pin`, on the shown page."""
    return find_pin(pages[shown], pattern, points, name)


def _learn(pages: Sequence[Page], terms: Mapping[str, Any]) -> Rule:
    domain = {"domain": Domain.load(*terms["domain"])} if "domain" in terms else {}
    return learn(pages, **{**terms, **domain})


def _read_columns(pattern: Pattern, pages: Sequence[Page]) -> Iterator[tuple[str, tuple[object, ...]]]:
    """Each path that has values, with those of each record."""
    rule = Rule.from_pattern(replace(pattern, shape=""))
    records = [record for page in pages for record in rule.run(page).root]
    for path, _ in pattern.walk():
        steps = "{*}" + path.replace("/", "/{*}")
        values = tuple(
            tuple("".join(each.itertext()) for each in record.iterfind(steps)) for record in records
        )
        if any(values):
            yield path, values
