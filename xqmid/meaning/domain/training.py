"""Statistics from pages whose values are known."""

from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256
from statistics import fmean
from unicodedata import normalize

from xqmid.errors import DomainError
from xqmid.fetch.loading import PageSource, as_page
from xqmid.meaning.domain import storage
from xqmid.meaning.domain.entity import Sighting, count
from xqmid.meaning.domain.likelihood import Observed
from xqmid.mine.detail.page_text import fold
from xqmid.mine.detail.page_type import same_template
from xqmid.mine.detail.template import Template, gather_evidence
from xqmid.page import Page
from xqmid.pattern import Field

Known = Mapping[str, Sequence[str]]


def sightings_by_site(
    examples: Iterable[tuple[PageSource, Mapping[str, str | Sequence[str]]]],
) -> storage.Learnt:
    """What each site among the examples shows of each field. Pages of one template are one site."""
    sites: list[list[tuple[Page, Known]]] = []
    for source, values in examples:
        page = as_page(source)
        site = next((site for site in sites if same_template(site[0][0], page)), None)
        if site is None:
            sites.append(site := [])
        site.append((page, _checked(page, values)))
    return {_source_name(site): _sightings(site) for site in sites}


def _checked(page: Page, values: Mapping[str, str | Sequence[str]]) -> Known:
    if not isinstance(values, Mapping):
        raise DomainError('each example must be a page with its values: (page, {"title": ["..."]})')
    known = {}
    for name, given in values.items():
        storage.check_name(name, f"the example for {page.name}")
        texts = [given] if isinstance(given, str) else given
        if not (isinstance(texts, list | tuple) and all(isinstance(text, str) for text in texts)):
            raise DomainError(f"the example for {page.name}: {name} must be a string or a list of strings")
        known[name] = [" ".join(normalize("NFC", text).split()).lstrip(": ") for text in texts if fold(text)]
    return known


def _source_name(site: Sequence[tuple[Page, Known]]) -> str:
    """The same for the same examples, so that training on them again counts nothing twice."""
    told = sorted(repr(sorted(known.items())) for _, known in site)
    return f"examples {sha256(ascii(told).encode()).hexdigest()[:12]}"


def _sightings(site: Sequence[tuple[Page, Known]]) -> dict[str, Sighting]:
    candidates = Template([page for page, _ in site]).candidates
    sightings = {}
    for name in dict.fromkeys(name for _, known in site for name in known):
        wanted = [known.get(name, ()) for _, known in site]
        if texts := [text for values in wanted for text in values]:
            shown = _showing(candidates, wanted)
            sightings[name] = Observed(shown).sighting() if shown else Sighting(len(texts), count(texts))
        else:
            sightings[name] = Sighting(0, {})
    return sightings


def _showing(candidates: Sequence[Field], wanted: Sequence[Sequence[str]]) -> Field | None:
    """The field that shows the wanted values on at least half of the pages that have them."""
    folded = [[fold(text) for text in values] for values in wanted]

    def agreement(field: Field) -> float:
        return sum(map(_agreement, field.evidence.values, folded)) / sum(map(bool, folded))

    def merit(field: Field) -> float:
        seen = gather_evidence(field)
        return 10 * agreement(field) + 3 * seen.roles.get("title", 0) + 2 * bool(field.label) + seen.soundness

    return max((field for field in candidates if agreement(field) >= 0.5), key=merit, default=None)


def _agreement(shown: Sequence[str], wanted: Sequence[str]) -> float:
    """The share of the values shown that are wanted."""
    texts = [fold(text) for text in shown]
    return (
        fmean(max((_likeness(text, each) for each in wanted), default=0.0) for text in texts)
        if texts
        else 0.0
    )


def _likeness(one: str, other: str) -> float:
    """1 for the same text, less if one merely holds the other."""
    short, long = sorted((one, other), key=len)
    return 1.0 if one == other else 0.4 + 0.4 * len(short) / len(long) if short and short in long else 0.0
