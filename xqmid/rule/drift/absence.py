"""Whether a field that records lack is lost, or only missing from these records."""

from functools import cached_property
from itertools import pairwise
from math import exp, lgamma

from xqmid.pattern import Field, Pattern
from xqmid.rule.drift.observation import Observation
from xqmid.rule.drift.profile import FEW, Profile
from xqmid.rule.drift.sketch import Sketch, hashed, sketch

#: A field has thinned out when it keeps less than this share of its fill.
_THINNED = 0.8
#: What chance would give less often than this is not chance; with the field's like in sight, than the second.
_UNLIKELY, _SUSPECT = 0.004, 0.05
#: Any words are a little like any others. Those of an optional field must look this much like it.
_ALIKE = 0.8


class Absence:
    """The surest sign of a lost field is that the page still shows it. So that is looked for first."""

    def __init__(self, profile: Profile, pattern: Pattern, seen: Observation) -> None:
        self._profile, self._pattern, self._seen = profile, pattern, seen

    def loss(self, path: str, each: Field) -> str:
        """How the field is lost, in words; empty if it is not."""
        learnt, column, count = self._profile.fields[path], self._seen.columns[path], self._seen.count
        filled, expected = len(column.records), count * learnt.filled / self._profile.records
        if filled >= _THINNED * expected:
            if filled < count and (text := self.stray_amount(path)):
                return f'{path} is in {filled} of {count} records, though another shows "{text[:40]}"'
            is_unlinked = not column.links and learnt.links == learnt.values.count and learnt.headline
            return f"{path} has lost its links" if is_unlinked and self._chance(path) < _UNLIKELY else ""
        where = f"{filled} of {count} records" if filled else "no record"
        words = f"{path} is in {where} (it was in {learnt.filled} of {self._profile.records})"
        if each.read == "text" and (text := self.still_shown(path)):
            return f'{words}, though the page shows "{text[:40]}"'
        return words if self.stray_amount(path) or (not filled and self._is_expected(path, each)) else ""

    def novel(self, pieces: list[str]) -> list[str]:
        """Those of the unread texts that the learnt records did not leave unread too."""
        return [piece for piece in pieces if hashed(piece) not in self._captions]

    @cached_property
    def _captions(self) -> frozenset[str]:
        return frozenset(self._profile.unread.split())

    def stray_amount(self, path: str) -> str:
        """An unread amount, such as a sale price, in a record that lacks one which all learnt ones had."""
        learnt = self._profile.fields[path]
        is_sure = learnt.filled == self._profile.records >= FEW and not learnt.decoys
        if not (is_sure and learnt.values.kinds.keys() == {"money"}) or "/" in path:
            return ""
        lacking = [self.novel(pieces) for paths, pieces in self._seen.unread if path not in paths]
        return next(iter(alike_in(learnt.values, lacking)), "")

    def _is_expected(self, path: str, each: Field) -> bool:
        """Whether every page should have the field somewhere. Captions and second images come and go."""
        learnt = self._profile.fields[path]
        if learnt.headline and learnt.filled == self._profile.records:
            return True
        if (
            not self._profile.is_steady(path)
            or self._profile.records < FEW
            or self._chance(path) >= _UNLIKELY
        ):
            return False
        if each.read == "text":
            return len(learnt.values.known) > 1 or bool(learnt.label)
        return not any(
            self._seen.columns[at].texts for at, other in self._pattern.walk() if other.read == each.read
        )

    def _chance(self, path: str) -> float:
        """How likely it is that no record of the page has the field: beta-binomial, under Jeffreys' prior."""
        records, count = self._profile.records + 1, self._seen.count
        without = self._profile.records - self._profile.fields[path].filled + 0.5
        return exp(lgamma(without + count) - lgamma(without) + lgamma(records) - lgamma(records + count))

    def still_shown(self, path: str, *, by_values: bool = False) -> str:
        """A text that no field read and that seems to be this one's, if the records without it show such.

        With `by_values`, only one that the field once had will do.
        """
        learnt, count = self._profile.fields[path], self._seen.count
        values, is_steady = learnt.values, self._profile.is_steady(path)
        filled = len(self._seen.columns[path].records)
        is_gone, missing = not filled, count * learnt.filled / self._profile.records - filled
        if not (is_steady or is_gone):
            return ""
        lacking = [self.novel(pieces) for paths, pieces in self._seen.unread if path not in paths]
        known = [
            text for pieces in lacking for text in pieces if len(text) > 2 and hashed(text) in values.known
        ]
        # One page cannot show that a value is its record's own, and not the site's.
        is_own = values.is_varied and (values.count > 1 or not learnt.label)
        if len(known) >= max(missing / 2, 1 if is_own else 2):
            return known[0]
        if by_values:
            return ""
        if self._pattern.kind == "detail":
            if label := self._stated_label(path):
                return label
            if not is_steady or not values.kinds.keys() <= {"money", "date"}:
                return ""
        # A whole keeps the text of a part that is missing, so nothing is lost yet.
        if not (is_gone or "/" not in path) or not (is_steady or self._chance(path) < _SUSPECT):
            return ""
        alike = alike_in(values, lacking)
        if not is_steady and "text" in values.kinds and values.looks_like(sketch(alike)) < _ALIKE:
            return ""
        beyond_decoys = len(alike) - len(lacking) * learnt.decoys / self._profile.records
        is_caption = values.is_varied and len(alike) > 1 and len(set(alike)) == 1
        enough = max(missing / 2, min(2, count) if is_gone else max(FEW - 1, (1 - _THINNED) * count))
        return alike[0] if beyond_decoys >= enough and not is_caption else ""

    def _stated_label(self, path: str) -> str:
        """A detail page's label for the field, if something new stands after it."""
        label = self._profile.fields[path].label.casefold()
        for _, pieces in self._seen.unread:
            for piece, following in pairwise(pieces):
                is_label = label and piece.casefold().strip(" :：") == label
                if (
                    is_label
                    and self.novel([following])
                    and self._profile.fields[path].values.admits(following)
                ):
                    return f"{piece} {following}"
        return ""


def alike_in(values: Sketch, records: list[list[str]]) -> list[str]:
    """From each record that has one, a text that could be one of the values. Markup may have split it."""
    texts = ([*pieces, " ".join(pieces), *map("".join, pairwise(pieces))] for pieces in records if pieces)
    return [text for each in texts if (text := next(filter(values.admits, each), ""))]
