"""Which of an offer's columns is which old field. The model scores each pair, and a tie is refused."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from xqmid.learning.repairing.new_columns import Candidate
from xqmid.learning.repairing.offers import MARGINAL, Offer
from xqmid.pattern import Pattern
from xqmid.rule.drift.profile import FEW, Profile
from xqmid.rule.drift.similarity import (
    Clue,
    FieldProfile,
    compare_fields,
    compare_values,
    find_clues,
    judge_values,
    weigh,
)
from xqmid.rule.drift.sketch import Sketch, sketch

#: Log odds of the model: a pair is conceivable, is taken, and counts in full.
_CONCEIVABLE, _LEAST, _AMPLE = -3.5, -2.0, 3.0
#: Another way of pairing must be worse by this much.
_MARGIN = 1.0
#: Between columns that look so alike, a difference in look is chance.
_LOOK_ALIKE = 0.88
_BY_LOOK = ("look", "unlike few", "unlike typed", "kind", "typed", "length", "repetition")
#: The share of the old fields, by weight, that must be found again.
_ENOUGH = 0.5
#: With this share of their values in common, a column is the old field on a page of the same records.
_SAME_VALUES = 0.9
_NUMERIC = ("integer", "decimal", "money", "date", "dateTime")
_FIGURE = re.compile(r"\d[\d.,]*")
_MEASURE = re.compile(rf"{_FIGURE.pattern}(\D*)")


@dataclass(frozen=True)
class Pair:
    """An old field and a candidate for it."""

    path: str
    candidate: Candidate
    features: dict[str, float]
    score: float
    clues: tuple[Clue, ...]
    #: Candidates that hold the field, in other markup, in records where the first has nothing.
    fallbacks: tuple[Candidate, ...] = ()

    @property
    def is_labelled(self) -> bool:
        """Whether the site gives both the very same label, which settles it."""
        return self.features["label"] == 1 and not self.candidate.spare

    @property
    def firm_score(self) -> float:
        """The score without what the look of the values adds, or a role that was guessed from it."""
        new = self.candidate.profile
        is_told = self.candidate.field.evidence.struck or new.role in replace(new, role="").senses
        unsure = _BY_LOOK if is_told else (*_BY_LOOK, "sense", "other sense")
        return weigh({name: value for name, value in self.features.items() if name not in unsure})


def score_pairs(old: Pattern, profile: Profile, candidates: Sequence[Candidate]) -> Iterator[Pair]:
    """Each old field with each candidate that could hold its type."""
    for path, field in old.walk():
        known = profile.fields.get(path) or FieldProfile.of(field, Sketch(), 0)
        is_named = bool(field.selector.names) or not field.selector.is_positional
        for each in candidates:
            new = each.profile
            if field.read != each.field.read or not new.filled:
                continue
            if field.type.name in _NUMERIC and known.values.magnitude >= 0 > new.values.magnitude:
                continue
            is_crowded = not field.repeated and new.values.count > 1.5 * new.filled
            if each.spare and is_crowded:
                continue
            fill = known.filled / (profile.records or 1) - new.filled / len(each.values)
            features = compare_fields(known, new, fill, selected=each.kept == path and is_named)
            features["spare"] = each.spare or (is_crowded and known.values.count == known.filled)
            if field.type.name in ("integer", "decimal") and new.label:
                features |= _compare_measures(known.values, each)
            if known.values.count:
                yield Pair(path, each, features, weigh(features), find_clues(features))
            elif features["label"] == 1 or each.kept == path:
                # A field that had no values can be known only by its label or its selector.
                yield Pair(path, each, features, _AMPLE, (Clue.LABEL if features["label"] else Clue.MARKUP,))


def _compare_measures(old: Sketch, candidate: Candidate) -> dict[str, float]:
    """The features of bare figures under a label, had they the old values' unit, which may be that label."""
    found, texts = _MEASURE.fullmatch(old.example), candidate.field.evidence.texts
    if not (found and found[1] and all(map(_FIGURE.fullmatch, texts))):
        return {}
    is_label = found[1].strip().casefold() == candidate.profile.label.casefold()
    features = compare_values(old, sketch([text + found[1] for text in texts]))
    return features | ({"label": 1, "other label": 0} if is_label else {"words": 0})


class Matching:
    """An offer, with the old fields found in it."""

    def __init__(self, old: Pattern, profile: Profile, offer: Offer, candidates: Sequence[Candidate]) -> None:
        self.offer, self.candidates = offer, candidates
        self._fields, self._profile = dict(old.walk()), profile
        options = [*filter(self._is_conceivable, score_pairs(old, profile, candidates))]
        self._options = self._rank(options)
        self.pairs: dict[str, Pair] = {}
        # A whole is matched after its parts, and must then hold them.
        ranked = sorted(
            self._options, key=lambda each: (bool(self._fields[each.path].parts), not each.is_labelled)
        )
        for pair in ranked:
            if (
                (pair.score >= _LEAST or pair.is_labelled)
                and pair.path not in self.pairs
                and self._is_free(pair)
            ):
                self.pairs[pair.path] = pair
        for path in [path for path in self.pairs if self._fields[path].parts]:
            self._pair_last_part(path)
        for path, pair in self.pairs.items():
            self.pairs[path] = replace(pair, fallbacks=(*self._find_fallbacks(pair),))

    @cached_property
    def fit(self) -> float:
        """From 0 to 1, how well the offer stands for the old records."""
        strength = sum(
            weight * (min(self.pairs[path].score, _AMPLE) - _CONCEIVABLE) / (_AMPLE - _CONCEIVABLE)
            for path, weight in self._weights.items()
            if path in self.pairs
        )
        return strength * (2 + self.offer.prominence) / 3 / (1 + self._is_crowded)

    @cached_property
    def doubt(self) -> str:
        """Why the matching cannot be trusted, in words; empty if it can."""
        found = [self.pairs[path] for path in self._weights if path in self.pairs]
        clues = {clue for pair in found if pair.candidate.field.read == "text" for clue in pair.clues}
        # Any list has some text that is a little like any other.
        is_vouched = bool(clues & {Clue.VALUES, Clue.LABEL}) or (
            self.offer.prominence >= MARGINAL and sum(pair.score - _LEAST for pair in found) >= 2 * _AMPLE
        )
        if sum(self._weights[pair.path] for pair in found) < _ENOUGH or not is_vouched:
            return "nothing on it is like the records that were learnt"
        if self._is_crowded:
            return "several records would be read as one"
        doubts = (
            self._find_rival(self.pairs[path]) if path in self.pairs else self._doubt_absence(path)
            for path, weight in self._weights.items()
            if self._is_telling(path) and 2 * self._profile.fields[path].filled > self._profile.records
        )
        return next(filter(None, doubts), "")

    @property
    def unused(self) -> list[Candidate]:
        """The fields that learning would give the records, and of which no old field reads anything."""
        used = [each for pair in self.pairs.values() for each in (pair.candidate, *pair.fallbacks)]
        return [
            each
            for each in self.candidates
            if not (each.whole or each.spare or any(map(each.overlaps, used))) and each.profile.filled
        ]

    def outdoes(self, other: "Matching") -> bool:
        """Whether it reads the other's list nearly as well and finds more whole records in it."""
        if self.fit < 0.8 * other.fit or self.offer.is_apart_from(other.offer) or self.doubt:
            return False
        count = other.offer.count
        common = [path for path, pair in other.pairs.items() if pair.candidate.profile.filled == count]
        return bool(common) and all(
            path in self.pairs and _count_filled(self.pairs[path]) > count for path in common
        )

    def trade(self, one: str, other: str) -> bool:
        """Exchanges the values of two fields because of their sizes, unless anything else ties them."""
        pairs = [self.pairs.get(one), self.pairs.get(other)]
        if not (pairs[0] and pairs[1]) or {*pairs[0].clues, *pairs[1].clues} & {Clue.LABEL, Clue.MARKUP}:
            return False
        self.pairs[one] = replace(pairs[1], path=one, clues=(Clue.SIZE,))
        self.pairs[other] = replace(pairs[0], path=other, clues=(Clue.SIZE,))
        return True

    def _rank(self, options: Sequence[Pair]) -> list[Pair]:
        """The best first. Where a column has just a field's old values, one that has only some is out."""
        agreements = [self._measure_agreement(each) for each in options]
        best: dict[str, float] = {}
        for each, agreement in zip(options, agreements, strict=True):
            best[each.path] = max(agreement, best.get(each.path, 0))
        left = [
            (each.score + agreement, each)
            for each, agreement in zip(options, agreements, strict=True)
            if each.is_labelled or best[each.path] < _SAME_VALUES or agreement >= 0.85 * best[each.path]
        ]
        return [each for _, each in sorted(left, key=lambda ranked: -ranked[0])]

    def _measure_agreement(self, pair: Pair) -> float:
        """The share of all the values that are both the old field's and the candidate's, if no chance."""
        old = self._profile.fields.get(pair.path, FieldProfile()).values
        new = pair.candidate.profile.values
        is_telling = len(old.known) >= 2 * FEW and old.lengths[1] > 2
        return len(old.known & new.known) / len(old.known | new.known) if is_telling else 0

    def _is_conceivable(self, pair: Pair) -> bool:
        """A role or a heading does not make a field of text that is nothing like its values."""
        field, known = self._fields[pair.path], self._profile.fields.get(pair.path, FieldProfile())
        is_words = field.read == field.type.name == "text" and known.values.count >= FEW
        is_named = pair.features["selector"] and field.selector.names
        if is_words and not (is_named or {Clue.LABEL, Clue.VALUES} & {*pair.clues}):
            return min(pair.score, judge_values(known.values, pair.candidate.profile.values)) >= _CONCEIVABLE
        return pair.score >= _CONCEIVABLE

    def _pair_last_part(self, whole: str) -> None:
        """Where a whole keeps its label and all its parts but one are found, pairs the two that are left."""
        holder, taken = self.pairs[whole], [each.candidate for each in self.pairs.values()]
        paths = {f"{whole}/{each.name}" for each in self._fields[whole].parts} - self.pairs.keys()
        left = [each for each in self.candidates if each.whole is holder.candidate and not each.spare]
        left = [each for each in left if not any(each is other or each.shows(other) for other in taken)]
        if holder.is_labelled and len(paths) == len(left) == 1:
            path = paths.pop()
            if self._fields[path].read == left[0].field.read:
                self.pairs[path] = replace(holder, path=path, candidate=left[0], score=_LEAST, clues=())

    def _is_telling(self, path: str) -> bool:
        """Links, images and constant captions say little of which list it is."""
        known = self._profile.fields.get(path, FieldProfile())
        is_caption = len(known.values.known) == 1 < known.filled and not known.label
        return self._fields[path].read == "text" and known.filled > 0 and not is_caption

    @cached_property
    def _weights(self) -> Mapping[str, float]:
        """Each field's share in the record. A whole counts where it is found, and otherwise its parts do."""
        weights = {}
        for path, field in self._fields.items():
            known, above = self._profile.fields.get(path, FieldProfile()), path.rpartition("/")[0]
            is_leaf = not field.parts or (path in self.pairs and not self._has_parts(path))
            if is_leaf and (above not in self.pairs or self._has_parts(above)):
                share = known.filled / self._profile.records if self._profile.records else 1
                weights[path] = share * (1 if self._is_telling(path) else 0.25) * (1 + known.headline / 2)
        total = sum(weights.values()) or 1
        return {path: weight / total for path, weight in weights.items()}

    def _has_parts(self, path: str) -> bool:
        return any(each.startswith(f"{path}/") for each in self.pairs)

    @cached_property
    def _is_crowded(self) -> bool:
        """Whether some record has several values for most single fields, as a day's group does."""
        single = [
            pair.candidate.values
            for path, pair in self.pairs.items()
            if self._fields[path].read == "text"
            and not (self._fields[path].repeated or self._fields[path.partition("/")[0]].repeated)
        ]
        crowds = Counter(at for rows in single for at, row in enumerate(rows) if len(set(row)) > 1)
        return self.offer.pattern.kind != "detail" and max(crowds.values(), default=0) >= max(
            2, len(single) / 2
        )

    def _is_free(self, pair: Pair) -> bool:
        """Whether the candidate is not yet another field's, and holds the field's parts if it has any."""
        ours = pair.candidate
        for path, other in self.pairs.items():
            theirs = other.candidate
            if path.startswith(f"{pair.path}/"):
                is_holder = theirs.is_within(ours) or (
                    ours.shows(theirs) and not self._fields[pair.path].repeated
                )
                if not (is_holder or ours is theirs):
                    return False
            elif ours.overlaps(theirs) and not self._may_overlap(pair, other):
                return False
        return True

    def _may_overlap(self, pair: Pair, other: Pair) -> bool:
        """A brand may lie within its title, and two fields may always have been equal, if both are sure."""
        if pair.candidate.values == other.candidate.values:
            one, two = (self._profile.fields.get(each.path, FieldProfile()).values for each in (pair, other))
            return one.hashes == two.hashes
        is_apart = not (
            pair.candidate.is_within(other.candidate) or other.candidate.is_within(pair.candidate)
        )
        return min(pair.score, other.score) >= 1 and (is_apart or bool(pair.clues))

    def _find_fallbacks(self, pair: Pair) -> Iterator[Candidate]:
        known, filled = self._profile.fields.get(pair.path), [*map(bool, pair.candidate.values)]
        if not known or "/" in pair.path or pair.candidate.field.parts or pair.candidate.field.cut:
            return
        taken = [other.candidate for other in self.pairs.values()]
        for each in self.candidates:
            # Only as many records are filled up as used to have the field.
            if sum(filled) >= len(filled) * known.filled / (self._profile.records or 1):
                return
            rows = [*map(bool, each.values)]
            if each.field.read != pair.candidate.field.read or each.field.cut or len(rows) != len(filled):
                continue
            is_apart = any(rows) and not any(map(min, zip(rows, filled, strict=True)))
            is_like = is_apart and judge_values(known.values, each.profile.values) >= _LEAST
            if is_like and each.profile.label in ("", known.label) and not any(map(each.overlaps, taken)):
                filled = [*map(max, zip(rows, filled, strict=True))]
                yield each

    def _find_rival(self, pair: Pair) -> str:
        """Why the pairing is unsure: another candidate would do as well, or two fields could trade theirs."""
        ours = pair.candidate
        instead = {each.path: each for each in self._options if each.candidate is ours}
        for rival in (each for each in self._options if each.path == pair.path):
            theirs = rival.candidate
            if rival.score < pair.score - _AMPLE or theirs in pair.fallbacks or theirs.overlaps(ours):
                continue
            if ours.profile.values.hashes == theirs.profile.values.hashes:
                continue
            are_alike = ours.profile.values.compare_look(theirs.profile.values) >= _LOOK_ALIKE
            lead = _compare(pair, rival, are_alike)
            holder = next((each for each in self.pairs.values() if theirs.overlaps(each.candidate)), None)
            if holder and not pair.path.startswith(f"{holder.path}/"):
                # Their sizes will tell ranked fields apart.
                if holder.path not in instead or {pair.path, holder.path} in map(set, self._profile.ranks):
                    continue
                lead += _compare(holder, instead[holder.path], are_alike)
            if lead < _MARGIN:
                return f"{pair.path} could be {_show(ours)} or {_show(theirs)}"
        return ""

    def _doubt_absence(self, path: str) -> str:
        """Why a field that was not found cannot be taken for gone."""
        known = self._profile.fields[path]
        for pair in (each for each in self._options if each.path == path):
            holders = [each for each in self.pairs.values() if each.candidate.overlaps(pair.candidate)]
            if not holders:
                return f"{path} may be {_show(pair.candidate)}, or gone"
            for other in holders:
                theirs = self._profile.fields.get(other.path, known).values
                lead = _compare(other, pair, known.values.compare_look(theirs) >= _LOOK_ALIKE)
                is_shared = other.candidate is pair.candidate and not path.startswith(f"{other.path}/")
                if is_shared and lead < _MARGIN:
                    return f"{_show(pair.candidate)} could be {path} or {other.path}"
        sure = (each for each, pair in self.pairs.items() if pair.score > _LEAST + 1 or pair.is_labelled)
        others = sum(map(self._is_telling, sure))
        return f"nothing in its records is like {path}" if known.headline and others < FEW - 1 else ""


def _compare(pair: Pair, other: Pair, are_alike: bool) -> float:
    """By how much the first pair is the likelier."""
    if (
        lead := (pair.features["label"] > 0.1) - (other.features["label"] > 0.1)
        or pair.is_labelled - other.is_labelled
    ):
        return max(lead * _AMPLE, pair.score - other.score)
    return pair.firm_score - other.firm_score if are_alike else pair.score - other.score


def _count_filled(pair: Pair) -> int:
    return sum(each.profile.filled for each in (pair.candidate, *pair.fallbacks))


def _show(candidate: Candidate) -> str:
    profile = candidate.profile
    return f'"{profile.values.example}"' + f" ({profile.label})" * bool(profile.label)
