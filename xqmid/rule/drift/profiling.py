"""Takes the profile of a rule that was just learnt, when it is first needed, which may be never."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from itertools import islice
from typing import Any

from xqmid.errors import DriftError
from xqmid.mine.sampling import spread
from xqmid.page import Page, visible_text
from xqmid.pattern import Field, Pattern
from xqmid.rule.drift.account import count_ranks
from xqmid.rule.drift.detection import find_symptoms
from xqmid.rule.drift.observation import Observation, list_texts, strip_urls
from xqmid.rule.drift.profile import FEW, Profile, hash_address, hash_markup
from xqmid.rule.drift.similarity import FieldProfile
from xqmid.rule.drift.sketch import Sketch, hash_all, sketch

_MOST_HASHES = 300
#: Fields are compared with so many of their neighbours, so that wide records cost no more than they are wide.
_NEIGHBOURS = 6
_ONE_LOOK = 0.6
#: So many records must show one field below another, and none the opposite, for that to be no chance.
_CONVINCING = 5
_RANKED = ("money", "date", "dateTime", "integer", "decimal")


class PendingProfile(Mapping[str, Any]):
    """A profile's JSON values. It holds on to the pages until they have been read."""

    def __init__(
        self, pattern: Pattern, pages: Sequence[Page], observe: Callable[[Page], Observation]
    ) -> None:
        self._pattern, self._pages, self._observe = pattern, tuple(pages), observe
        self._plain: dict[str, Any] = {}

    def is_of(self, page: Page) -> bool:
        """Whether the profile is yet to be taken from this very page, which thus cannot differ from it."""
        return page in self._pages

    def __getitem__(self, key: str) -> Any:
        return self._take()[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._take())

    def __len__(self) -> int:
        return len(self._take())

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (self._take(),)

    def _take(self) -> dict[str, Any]:
        if pages := self._pages:
            seen = []
            for page in pages:
                # Where the rule stops itself, it will say so when it is given the page.
                with suppress(DriftError):
                    seen.append(self._observe(page))
            self._plain, self._pages = take_profile(self._pattern, seen).plain(), ()
        return self._plain


def take_profile(pattern: Pattern, seen: Sequence[Observation]) -> Profile:
    """The profile of what the pattern's rule gave for some pages."""
    if not (seen := [each for each in seen if each.count]):
        return Profile()
    unread = [texts for each in seen for texts in each.unread.values()]
    common = Counter(text for texts in unread for text in dict.fromkeys(texts))
    fields = {path: _profile_field(path, each, seen, unread) for path, each in pattern.walk()}
    pieces = [count for each in seen for count in each.census.pieces]
    markup = {mark for each in seen for text in each.census.texts for mark in hash_markup(text.markup)}
    texts = {path: fields[path].values for path, each in pattern.walk() if each.read == "text"}
    profile = Profile(
        records=sum(each.count for each in seen),
        fields=fields,
        pieces=round(sum(pieces) / (len(pieces) or 1), 2),
        images=round(sum(each.census.images for each in seen) / (len(pieces) or 1), 2),
        links=round(sum(each.census.links for each in seen) / (len(pieces) or 1), 2),
        passed_over=sorted({name for each in seen for name in each.census.missed}),
        unread=hash_all(text for text, _ in common.most_common(_MOST_HASHES)),
        markup=" ".join(sorted(markup)),
        twins=find_twins(texts),
        ranks=[*_find_ranks(pattern, seen)],
        paged=any(each.result.next for each in seen),
    )
    if pattern.kind != "json":
        profile = _add_layout(profile, max(seen, key=lambda each: each.count), [*texts], pattern)
    own = {symptom.key for each in seen for symptom in find_symptoms(each, profile)}
    return replace(profile, excused=sorted(own))


def find_twins(values: Mapping[str, Sketch]) -> list[list[str]]:
    """The paths of each two neighbouring fields of one look, of which neither is a part of the other."""
    return [
        [one, other]
        for one, other in _pair_neighbours([*values])
        if not other.startswith(f"{one}/") and values[one].compare_look(values[other]) >= _ONE_LOOK
    ]


def _pair_neighbours(paths: list[str]) -> Iterator[tuple[str, str]]:
    return ((one, other) for at, one in enumerate(paths, 1) for other in paths[at : at + _NEIGHBOURS])


def _profile_field(
    path: str, each: Field, seen: Sequence[Observation], unread: list[list[str]]
) -> FieldProfile:
    columns = [one.columns[path] for one in seen]
    values = sketch(strip_urls(each, [text for column in columns for text in column.texts]))
    return replace(
        FieldProfile.of(each, values, sum(len(one.records) for one in columns)),
        nils=sum(len(column.nils) for column in columns),
        links=sum(column.links for column in columns),
        decoys=sum(any(map(values.admits, texts)) for texts in unread),
    )


def _find_ranks(pattern: Pattern, seen: Sequence[Observation]) -> Iterator[list[str]]:
    """The first two values of a repeated field may each have a meaning of their own."""
    types = {
        path + step: each.type.name
        for path, each in pattern.walk()
        for step in (("[1]", "[2]") if each.repeated else ("",))
        if each.type.name in _RANKED
    }
    # Many columns of numbers are in some order by chance, and their heads tell them apart.
    for one, other in _pair_neighbours([*types][: 4 * _NEIGHBOURS]):
        if types[one] == types[other]:
            below, above = count_ranks(one, other, [each.result for each in seen])
            if max(below, above) >= _CONVINCING and not min(below, above):
                yield [one, other] if below else [other, one]


def _add_layout(profile: Profile, seen: Observation, paths: list[str], pattern: Pattern) -> Profile:
    """The profile with the page's block graph, its other lists and the texts around the records."""
    from xqmid.mine.blocks import build_graph, segment_page
    from xqmid.mine.regions import regions

    values = {text: None for path in paths for text in seen.columns[path].texts}
    held = spread([text for text in values if len(text) >= FEW], 30)
    profile = replace(profile, blocks=[*map(asdict, build_graph(segment_page(seen.page.body), held))])
    if pattern.kind == "detail":
        return profile
    lists: dict[bool, set[str]] = {True: set(), False: set()}
    for region in regions([seen.page]):
        shown = " ".join(map(visible_text, region.found[0]))
        lists[2 * sum(each in shown for each in held) > len(held)].add(hash_address(region.found[0][0]))
    read = "\n".join(spread([*values], 10 * _MOST_HASHES))
    texts = list_texts(seen.page.body)
    inside = [at for at, text in enumerate(texts) if text in values and len(text) > FEW] or [0]
    first, last = inside[len(inside) // 10], inside[-1 - len(inside) // 10]
    nearest = sorted(range(len(texts)), key=lambda at: min(abs(at - first), abs(at - last)))
    frame = (
        text for text in dict.fromkeys(texts[at] for at in nearest) if not (text in values or text in read)
    )
    others = " ".join(sorted(lists[False] - lists[True]))
    return replace(profile, other_lists=others, frame=hash_all(islice(frame, _MOST_HASHES)))
