"""A rule worker's side of a draft: what its pages offer, and what one choice of the user's would give."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from xqmid.learning import learn
from xqmid.learning.highlight import colour, framed_view
from xqmid.learning.overview import DETAIL, overview
from xqmid.meaning.domain import Domain
from xqmid.page import Page
from xqmid.pattern import Pattern
from xqmid.rule import Result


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
    choices: tuple[Offer, ...]
    #: Why `learn`, left to itself, would write no rule.
    refusal: str


@dataclass(frozen=True)
class Trial:
    """A rule that is not saved, and what it gives on each page."""

    pattern: Pattern
    xquery: str
    results: tuple[Result, ...]


def offers(pages: Sequence[Page], domain: str | None, folder: Path) -> Offers:
    """The pages' regions, with a highlighted view. Raises `LearnError` if there are none."""
    found = overview(pages, _loaded(domain, folder), elsewhere=True)
    choices = []
    for rank, choice in enumerate(found.choices):
        steering: dict[str, Any] = (
            {"kind": "detail"} if choice.number == DETAIL else {"region": choice.number}
        )
        if rank == 0 and not found.refusal:
            steering = {}
        sample = "".join(choice.samples(1))
        choices.append(
            Offer(choice.number, choice.title, choice.count, sample, colour(rank), choice.apart, steering)
        )
    return Offers(framed_view(found), tuple(choices), found.refusal)


def trial(pages: Sequence[Page], domain: str | None, folder: Path, steering: Mapping[str, Any]) -> Trial:
    """Learns a rule with this steering, and runs it on each page. Raises as `learn` does."""
    rule = learn(pages, domain=_loaded(domain, folder), **steering)
    assert rule.pattern
    return Trial(rule.pattern, rule.xquery, tuple(map(rule.extract, pages)))


def _loaded(domain: str | None, folder: Path) -> Domain | None:
    return Domain.load(domain, folder) if domain else None
