"""The profile of a rule that was just learnt. It is taken when first needed, which is often never."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from xqmid.errors import DriftError
from xqmid.page import Page
from xqmid.pattern import Pattern
from xqmid.rule.drift.detection import symptoms
from xqmid.rule.drift.observation import Observation
from xqmid.rule.drift.profile import Profile, profile_of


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
        return self._taken()[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._taken())

    def __len__(self) -> int:
        return len(self._taken())

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (self._taken(),)

    def _taken(self) -> dict[str, Any]:
        if pages := self._pages:
            self._plain = self._profile(pages).plain()
            self._pages = ()
        return self._plain

    def _profile(self, pages: Sequence[Page]) -> Profile:
        seen: dict[Page, Observation] = {}
        for page in pages:
            try:
                seen[page.retidied(self._pattern.tidier)] = self._observe(page)
            except DriftError:
                continue  # The rule itself stops on this page, and will say so when it is given it.
        if not seen:
            return Profile()
        profile = profile_of(self._pattern, list(seen), list(seen.values()))
        own = {
            symptom.key
            for page, each in seen.items()
            if each.count
            for symptom in symptoms(page, each, self._pattern, profile)
        }
        return replace(profile, excused=sorted(own))
