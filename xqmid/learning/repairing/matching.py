"""Which of an offer's values is which old field, and whether that is beyond doubt."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from xqmid.learning.repairing.likeness import Pair, paired
from xqmid.learning.repairing.offers import Candidate, Offer
from xqmid.pattern import Field, Pattern
from xqmid.rule.drift.profile import FieldProfile, Profile, described

#: A pair below this score is no match; from the second up it is certain enough to count in full.
_LEAST, _AMPLE = 0.8, 1.8
#: Another way of pairing must be worse by this much.
_MARGIN = 0.08
#: Candidates that agree in this share of the records are one value, read in two ways.
_SAME = 0.8
#: The share of the old fields, by weight, that must be found again.
_ENOUGH = 0.5
#: The pairs must be this strong on average: any list has some text that is a little like any other.
_CONVINCING = 1.05


@dataclass(frozen=True)
class Matching:
    """An offer, with the old fields found in it."""

    offer: Offer
    pairs: Mapping[str, Pair]
    #: How well the offer stands for the old records, for comparing offers.
    fit: float
    #: Why it cannot be trusted, in words; empty if it can.
    doubt: str

    def unused(self) -> tuple[str, ...]:
        """The offer's fields of which no old field reads anything."""
        used = [pair.candidate for pair in self.pairs.values()]
        return tuple(
            f"{each.field.label or each.field.name}: {each.profile.values.examples[0]}"
            for each in self.offer.candidates
            if not (each.whole or each.kept)
            and each.profile.filled
            and getattr(each.field.evidence, "wanted", True)
            and not any(
                other is each or other.is_within(each) or other.agreement(each) >= _SAME for other in used
            )
        )

    def remembered(self, fresh: Profile, old: Profile) -> Profile:
        """The fresh profile, with what the page now calls each field, and what a missing one looked like."""
        fields = {}
        for path, each in fresh.fields.items():
            if path in self.pairs:
                label = self.pairs[path].candidate.profile.label
                each = replace(each, label=label or old.fields.get(path, each).label)
            elif not each.filled and path in old.fields:
                each = replace(old.fields[path], filled=0)
            fields[path] = each
        return replace(fresh, fields=fields)


def match(old: Pattern, profile: Profile, offer: Offer) -> Matching:
    """The best pairs, each taken in turn."""
    fields = dict(old.walk())
    known = {
        path: profile.fields.get(path) or described(each, FieldProfile().values, 0)
        for path, each in fields.items()
    }
    shares = {path: each.filled / (profile.records or 1) for path, each in known.items()}
    options = [
        pair
        for path, field in fields.items()
        for each in offer.candidates
        if (
            pair := paired(
                path, field, known[path], (shares[path], each.profile.filled / (offer.count or 1)), each
            )
        )
    ]
    options = _pooled(options, offer)
    pairs: dict[str, Pair] = {}
    for pair in sorted(options, key=lambda pair: -pair.score):
        if pair.score >= _LEAST and pair.path not in pairs and _is_free(pair, pairs, fields, known):
            pairs[pair.path] = pair
    weights = {
        path: _weight(each, known[path], shares[path], bool(profile.records)) for path, each in fields.items()
    }
    weights = {
        path: weight
        for path, weight in weights.items()
        if "/" not in path or path.rpartition("/")[0] not in pairs
    }
    total = sum(weights.values()) or 1
    found = sum(weight for path, weight in weights.items() if path in pairs)
    strength = sum(
        weight * min(pairs[path].score, _AMPLE) for path, weight in weights.items() if path in pairs
    )
    if found < _ENOUGH * total or (profile.records and strength < _CONVINCING * found):
        doubt = "nothing on it is like the records that were learnt"
    else:
        doubt = next(filter(None, (_doubt(path, pairs, options, known, shares[path]) for path in fields)), "")
    return Matching(offer, pairs, strength / total * (1 + offer.standing) / 2, doubt)


def _weight(field: Field, known: FieldProfile, share: float, is_profiled: bool) -> float:
    """Links, images and constant captions say little of which list it is."""
    if not is_profiled:
        return 1
    is_telling = field.read == "text" and (len(known.values.known) > 1 or known.values.count == 1)
    return share * (1 if is_telling else 0.25) * (1.5 if known.headline else 1)


def _pooled(options: list[Pair], offer: Offer) -> list[Pair]:
    """Where the old selector gives the very same as a newly mined one, the new one is the sturdier."""
    twins = {
        old: new
        for old in offer.candidates
        if old.kept
        for new in reversed(offer.candidates)
        if not new.kept and new.field.evidence.values == old.field.evidence.values
    }
    best: dict[tuple[str, Candidate], Pair] = {}
    for pair in sorted(options, key=lambda pair: pair.score):
        if pair.candidate.kept in ("", pair.path):
            candidate = twins.get(pair.candidate, pair.candidate)
            best[pair.path, candidate] = replace(pair, candidate=candidate)
    return list(best.values())


def _is_free(
    pair: Pair, pairs: Mapping[str, Pair], fields: Mapping[str, Field], known: Mapping[str, FieldProfile]
) -> bool:
    """Whether the candidate is not yet another field's, and lies where the field's whole or parts do."""
    for other in pairs.values():
        is_part, is_whole = pair.path.startswith(f"{other.path}/"), other.path.startswith(f"{pair.path}/")
        if is_part or is_whole:
            part, whole = (pair, other) if is_part else (other, pair)
            is_inside = part.candidate.is_within(whole.candidate) or part.candidate is whole.candidate
            if not is_inside and (
                fields[whole.path].repeated or not _is_shown_in(part.candidate, whole.candidate)
            ):
                return False
        elif _clash(pair, other, known):
            return False
    return True


def _clash(pair: Pair, other: Pair, known: Mapping[str, FieldProfile]) -> bool:
    """Whether two fields would read one value. They may if they did so before, or have their own labels."""
    ours, theirs = pair.candidate, other.candidate
    if ours is theirs:
        return known[pair.path].values.hashes != known[other.path].values.hashes or not ours.profile.filled
    if ours.profile.label and theirs.profile.label and ours.profile.label != theirs.profile.label:
        return False
    were_alike = known[pair.path].values.shares_values(known[other.path].values) >= 0.5
    return ours.agreement(theirs) >= _SAME and not were_alike


def _is_shown_in(part: Candidate, whole: Candidate) -> bool:
    rows = zip(part.field.evidence.values, whole.field.evidence.values, strict=False)
    shown = [ours[0] in "".join(theirs) for ours, theirs in rows if ours]
    return sum(shown) >= _SAME * len(shown)


def _doubt(
    path: str, pairs: Mapping[str, Pair], options: list[Pair], known: Mapping[str, FieldProfile], share: float
) -> str:
    """Why the field's pairing, or its lack of one, is unsure."""
    name = known[path].label or path
    own = [each for each in options if each.path == path]
    if path not in pairs:
        if known[path].headline and not any(each.startswith(f"{path}/") for each in pairs):
            return f"nothing in its records is like {path}"
        free = [
            each
            for each in own
            if not any(_overlap(each.candidate, other.candidate) for other in pairs.values())
        ]
        near = [
            each
            for each in free
            if each.score >= _LEAST - 2 * _MARGIN and each.candidate.field.read == "text"
        ]
        is_covered = "/" in path or any(each.startswith(f"{path}/") for each in pairs)
        return f"{path} may be {_shown(near[0])}, or gone" if near and share > 0.5 and not is_covered else ""
    pair = pairs[path]
    scores = {(each.path, each.candidate): each.score for each in options}
    for rival in own:
        if _overlap(rival.candidate, pair.candidate) or pair.candidate.field.read != "text":
            continue
        holders = [other for other in pairs.values() if _overlap(other.candidate, rival.candidate)]
        # Against a candidate that another field holds, the two fields would have to trade.
        loss = min((each.score - scores.get((each.path, pair.candidate), 0) for each in holders), default=0)
        if pair.score - rival.score + loss < _MARGIN and share > 0.5 and known[path].values.count:
            return f"{name} could be {_shown(pair)} or {_shown(rival)}"
    return ""


def _overlap(one: Candidate, other: Candidate) -> bool:
    return one is other or one.is_within(other) or other.is_within(one) or one.agreement(other) >= _SAME


def _shown(pair: Pair) -> str:
    profile = pair.candidate.profile
    return f'"{next(iter(profile.values.examples), "")}"' + f" ({profile.label})" * bool(profile.label)
