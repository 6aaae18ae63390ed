"""Whether a field that records lack is lost, or only missing from these records."""

import re
from functools import cached_property
from itertools import pairwise
from math import exp, lgamma

from xqmid.pattern import Field, Pattern
from xqmid.rule.drift.observation import Observation
from xqmid.rule.drift.profile import FEW, Profile
from xqmid.rule.drift.sketch import Sketch, glimpse, hashed, sketch

#: A field has thinned out when it keeps less than this share of its fill.
_THINNED = 0.8
#: What chance would give less often than this is not chance; with the field's like in sight, than the second.
_UNLIKELY, _SUSPECT = 0.004, 0.05
#: Any words are a little like any others. Those of an optional field must look this much like it.
_ALIKE = 0.8
#: One text alone must look this much like a field's values.
_RESEMBLING = 0.7
#: Markup whose text is struck out, not shown, or a badge.
_UNMEANT = re.compile(r"^(?:del|s|strike|script|style|title|option) |badge|ribbon|flag|sr-only")


class Absence:
    """The surest sign of a lost field is that the page still shows it. So that is looked for first."""

    def __init__(self, profile: Profile, pattern: Pattern, seen: Observation) -> None:
        self._profile, self._pattern, self._seen = profile, pattern, seen

    def loss(self, path: str, each: Field) -> str:
        """How the field is lost, in words; empty if it is not."""
        learnt, column, count = self._profile.fields[path], self._seen.columns[path], self._seen.count
        filled, expected = len(column.records), count * learnt.filled / self._profile.records
        if text := self.stray(path):
            entries = max(count, self._seen.census.selected)
            return f'{path} is in {filled} of {entries} records, though another shows "{text[:40]}"'
        if text := self.second(path):
            return f'{path} may be wrong or incomplete: a record also shows "{text[:40]}", in new markup'
        if filled >= _THINNED * expected:
            is_unlinked = not column.links and learnt.links == learnt.values.count and learnt.headline
            return f"{path} has lost its links" if is_unlinked and self._chance(path) < _UNLIKELY else ""
        where = f"{filled} of {count} records" if filled else "no record"
        words = f"{path} is in {where} (it was in {learnt.filled} of {self._profile.records})"
        if each.read == "text" and (text := self.still_shown(path)):
            return f'{words}, though the page shows "{text[:40]}"'
        return words if not filled and self._is_expected(path, each) else ""

    def novel(self, pieces: list[str]) -> list[str]:
        """Those of the unread texts that the learnt records did not leave unread too."""
        return [piece for piece in pieces if hashed(piece) not in self._captions]

    @cached_property
    def _captions(self) -> frozenset[str]:
        return frozenset(self._profile.unread.split())

    @cached_property
    def _fresh(self) -> dict[str, str]:
        """Some texts in markup that no learnt record had, and that no field holds; each with its markup."""
        texts = {
            text: markup
            for text, markup in self._seen.census.texts
            if not (self._profile.knows(markup) or _UNMEANT.search(markup))
        }
        if not texts:
            return {}
        read = "\n".join(text for column in self._seen.columns.values() for text in column.texts)
        return {text: texts[text] for text in self.novel(list(texts)) if text not in read}

    def _fresh_like(self, path: str) -> list[str]:
        values = self._profile.fields[path].values
        return [text for text in self._fresh if _resembles(values, text)]

    def stray(self, path: str) -> str:
        """An unread text that is very like the field, such as a sale price, in a record that lacks it."""
        learnt, seen = self._profile.fields[path], self._seen
        values, filled = learnt.values, len(seen.columns[path].records)
        if not 0 < filled < max(seen.count, seen.census.selected) or "/" in path or learnt.filled < FEW - 1:
            return ""
        is_sure = learnt.filled == self._profile.records >= FEW
        if is_typed := values.kinds.keys() in ({"money"}, {"date"}):
            if is_sure and not learnt.decoys:
                lacking = [self.novel(pieces) for columns, pieces in seen.unread if path not in columns]
                return next(iter(alike_in(values, lacking)), "")
        elif not (is_sure and values.is_varied):
            return ""
        fresh = self._fresh_like(path)
        found = [
            text
            for columns, pieces in (seen.unread if fresh else ())
            for text in pieces
            if text in fresh and path not in columns and (columns or is_typed)
        ]
        # The same words in several records are a caption.
        return next((text for text in found if is_typed or found.count(text) == 1), "")

    def second(self, path: str) -> str:
        """An unread text that is a further value of the field: a co-author, or a lower price."""
        learnt = self._profile.fields[path]
        if not (self._fresh and self._profile.is_steady(path)):
            return ""
        fresh = self._fresh_like(path)
        if not (is_amount := learnt.values.kinds.keys() == {"money"}):
            names = [
                name for name in (path.rpartition("/")[2], *learnt.classes.split()[:1]) if len(name) > FEW
            ]
            fresh = [
                text
                for text in fresh
                if learnt.values.is_varied
                and learnt.values.kinds.keys() == {"text"}
                and not learnt.headline
                and (hashed(text) in learnt.values.known or any(name in self._fresh[text] for name in names))
            ]
        for columns, pieces in self._seen.unread if fresh else ():
            for text in pieces if path in columns else ():
                if text in fresh and (not is_amount or _undercuts(text, columns[path].texts[0])):
                    return text
        return ""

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
            # A label is the field's own, unless its column still gives another field.
            shared = (at for at, other in self._profile.fields.items() if other.label == learnt.label)
            is_labelled = bool(learnt.label) and not any(self._seen.columns[at].texts for at in shared)
            return len(learnt.values.known) > 1 or is_labelled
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
        # Looking costs another run of the rule, so a field that chance may have left out needs a cause.
        if not (
            is_steady or (is_gone and (self._chance(path) < _SUSPECT or any(map(values.admits, self._fresh))))
        ):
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
        if values.count < FEW and values.lengths[2] <= 2:
            return ""  # Any count is like a few small numbers.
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


def _resembles(values: Sketch, text: str) -> bool:
    return values.admits(text) and values.looks_like(glimpse([text], 1)) >= _RESEMBLING


def _undercuts(amount: str, price: str) -> bool:
    """Whether it could be the price in a sale, and not a fee or an instalment. Both are spelt alike."""
    low, high = (int("0" + "".join(re.findall("[0-9]", text))[:18]) for text in (amount, price))
    return high / 3 <= low < high


def alike_in(values: Sketch, records: list[list[str]]) -> list[str]:
    """From each record that has one, a text that could be one of the values. Markup may have split it."""
    texts = ([*pieces, " ".join(pieces), *map("".join, pairwise(pieces))] for pieces in records if pieces)
    return [text for each in texts if (text := next(filter(values.admits, each), ""))]
