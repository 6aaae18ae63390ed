"""Of all the pairs of an old field and a candidate, those that can hold together."""

from collections.abc import Mapping

from xqmid.learning.repairing.labels import label_likeness
from xqmid.learning.repairing.likeness import CONCEIVABLE, LEAST, Pair
from xqmid.pattern import Field
from xqmid.rule.drift.profile import FEW, FieldProfile

#: Candidates that agree in this share of the records are one value, read in two ways.
SAME = 0.8


class Choice:
    """`fields` and `known` are the old fields and their profiles, by path."""

    def __init__(
        self, options: list[Pair], fields: Mapping[str, Field], known: Mapping[str, FieldProfile]
    ) -> None:
        self._fields, self._known = fields, known
        self._ranked = sorted((pair for pair in options if pair.score >= LEAST), key=lambda pair: -pair.score)

    def best(self) -> dict[str, Pair]:
        """Each whole is tried both as one value and as parts that now stand apart."""
        wholes = [path for path, each in self._fields.items() if each.parts]
        apart: set[str] = set()
        best = self._taken(apart)
        for path in wholes:
            if _worth(other := self._taken(apart | {path})) > _worth(best):
                best, apart = other, apart | {path}
        return self._disjoint(best)

    def _taken(self, apart: set[str]) -> dict[str, Pair]:
        """The best pairs, each in turn. Parts wait for their whole, unless it is one of `apart`."""

        pairs: dict[str, Pair] = {}
        todo = [pair for pair in self._ranked if pair.path not in apart]
        while todo:
            # Parts whose whole was not found come last.
            ready = [each for each in todo if self._is_ready(each.path, pairs, apart)] or todo
            for pair in ready:
                if pair.path not in pairs and self._is_free(pair, pairs) and not self._is_scrap(pair, pairs):
                    pairs[pair.path] = pair
            paths = {pair.path for pair in ready}
            todo = [pair for pair in todo if pair.path not in paths]
        return pairs

    def _is_scrap(self, pair: Pair, pairs: Mapping[str, Pair]) -> bool:
        """Whether a part with no whole would be a mere piece of some text. A date or a price may be."""
        whole, found = pair.path.rpartition("/")[0], pair.candidate
        is_plain = self._fields[pair.path].type.name not in ("date", "dateTime", "money")
        return bool(whole and whole not in pairs and found.spare and found.whole and is_plain)

    def _is_ready(self, path: str, pairs: Mapping[str, Pair], apart: set[str]) -> bool:
        whole = path.rpartition("/")[0]
        return not whole or whole in pairs or (whole in apart and self._is_ready(whole, pairs, apart))

    def _disjoint(self, pairs: dict[str, Pair]) -> dict[str, Pair]:
        """A field that would hold another is narrowed to a part of its own, or the weaker gives way."""
        for path, pair in list(pairs.items()):
            if path not in pairs or not (held := self.held(pair, pairs)):
                continue
            others = {at: each for at, each in pairs.items() if at != path}
            narrower = (
                each
                for each in self._ranked
                if each.path == path
                and pair.candidate.shows(each.candidate) > SAME
                and not self.held(each, others)
                and self._is_free(each, others)
            )
            if found := next(narrower, None):
                pairs[path] = found
            elif not pair.is_named and pair.score < max(each.score for each in held):
                del pairs[path]
            else:
                for each in held:
                    if not each.is_named and self._fields[each.path].type.name == "text":
                        del pairs[each.path]
        return pairs

    def held(self, pair: Pair, pairs: Mapping[str, Pair]) -> list[Pair]:
        """The other fields whose values would lie within this one's, though they did not before."""
        ours, before = pair.candidate, " ".join(self._known[pair.path].values.examples)
        is_composite = ours.spare or ours.kept or ours.field.parts
        return [
            other
            for path, other in pairs.items()
            if not (f"{path}/".startswith(f"{pair.path}/") or pair.path.startswith(f"{path}/"))
            and ours.field.read == "text"
            and not ours.is_of_page
            and (
                other.candidate.is_within(ours)
                or (
                    is_composite
                    and other.candidate.profile.values.lengths[1] > FEW
                    and ours.shows(other.candidate) > SAME > ours.agreement(other.candidate)
                )
            )
            and not any(text in before for text in self._known[path].values.examples)
        ]

    def _is_free(self, pair: Pair, pairs: Mapping[str, Pair]) -> bool:
        """Whether the candidate is not yet another field's, and lies where the field's whole or parts do."""
        for other in pairs.values():
            is_part, is_whole = pair.path.startswith(f"{other.path}/"), other.path.startswith(f"{pair.path}/")
            if is_part or is_whole:
                part, whole = (pair, other) if is_part else (other, pair)
                if part.candidate.values == whole.candidate.values:
                    if self._known[part.path].values.known.isdisjoint(self._known[whole.path].values.known):
                        return False
                    continue
                is_inside = part.candidate.is_within(whole.candidate)
                if not is_inside and (
                    self._fields[whole.path].repeated or whole.candidate.shows(part.candidate) < SAME
                ):
                    return False
            elif self._clash(pair, other):
                return False
        return True

    def _clash(self, pair: Pair, other: Pair) -> bool:
        """Whether two fields would read one value. They may if they did before, or have their own labels."""
        ours, theirs = pair.candidate, other.candidate
        one, two = self._known[pair.path].values, self._known[other.path].values
        if ours is theirs:
            return one.hashes != two.hashes or not ours.profile.filled
        is_nested = ours.is_within(theirs) or theirs.is_within(ours)
        labels = ours.profile.label, theirs.profile.label
        if all(labels) and label_likeness(*labels) < 1 and not is_nested:
            return False
        return ours.agreement(theirs) >= SAME and one.shares_values(two) < 0.5


def _worth(pairs: Mapping[str, Pair]) -> float:
    return sum(pair.score - CONCEIVABLE for pair in pairs.values())
