"""Which of an offer's values is which old field, and whether that is beyond doubt."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from xqmid.learning.repairing.candidates import Candidate
from xqmid.learning.repairing.choosing import SAME, Choice
from xqmid.learning.repairing.labels import part_labels
from xqmid.learning.repairing.likeness import CONCEIVABLE, Pair, paired
from xqmid.learning.repairing.offers import MARGINAL, Offer
from xqmid.pattern import Field, Pattern
from xqmid.rule.drift.profile import FieldProfile, Profile, described
from xqmid.rule.drift.sketch import Sketch

#: From this score up, a pair is certain enough to count in full.
_AMPLE = 1.8
#: Another way of pairing must be worse by this much.
_MARGIN, _TWINS_MARGIN = 0.08, 0.25
_LOOK_ALIKE, _TWINS_LOOK = 0.88, 0.5
#: A fuller reading of one list is preferred if it fits this nearly as well.
NEARLY = 0.8
#: From this share of headlines in common, the records are those that were learnt.
_RECURRING = 0.7
#: The share of the old fields, by weight, that must be found again.
_ENOUGH = 0.5
#: The pairs must be this strong on average: any list has some text that is a little like any other.
_CONVINCING = 1.05


@dataclass(frozen=True)
class Matching:
    """An offer, with the old fields found in it."""

    offer: Offer
    candidates: Sequence[Candidate]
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
            for each in self.candidates
            if not (each.whole or each.kept or each.spare)
            and each.profile.filled
            and not any(
                other is each or other.is_within(each) or other.agreement(each) >= SAME for other in used
            )
        )

    def outdoes(self, other: "Matching") -> bool:
        """Whether it reads the other's list nearly as well and finds more whole records in it."""
        if self.doubt or self.fit < NEARLY * other.fit or self.offer.is_apart_from(other.offer):
            return False
        common = [
            path for path, pair in other.pairs.items() if pair.candidate.profile.filled == other.offer.count
        ]
        return bool(common) and all(
            path in self.pairs and self.pairs[path].candidate.profile.filled > other.offer.count
            for path in common
        )

    def traded(self, one: str, other: str) -> "Matching":
        """With the values of two fields exchanged, because of their sizes."""
        exchanged = {
            path: replace(self.pairs[source], path=path, reason="its size")
            for path, source in ((one, other), (other, one))
        }
        return replace(self, pairs={**self.pairs, **exchanged})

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


def match(old: Pattern, profile: Profile, offer: Offer, candidates: Sequence[Candidate]) -> Matching:
    """The best pairs, each taken in turn."""
    fields = dict(old.walk())
    known = {path: profile.fields.get(path) or described(each, Sketch(), 0) for path, each in fields.items()}
    for path, whole in fields.items():
        for part, label in zip(whole.parts, part_labels(known[path].label, len(whole.parts)), strict=False):
            at = f"{path}/{part.name}"
            known[at] = replace(known[at], label=known[at].label or label)
    shares = {path: each.filled / (profile.records or 1) for path, each in known.items()}
    options = [
        pair
        for path, field in fields.items()
        for each in candidates
        if (
            pair := paired(
                path, field, known[path], (shares[path], each.profile.filled / (offer.count or 1)), each
            )
        )
    ]
    options = _against_recurring(_pooled(options, candidates), known)
    if old.kind == "detail":
        # Among so many values, those under the very same label are the only ones in question.
        same = [each for each in options if "" != known[each.path].label == each.candidate.profile.label]
        stated = {each.path for each in same}
        options = [*same, *(each for each in options if each.path not in stated)]
    choice = Choice(options, fields, known)
    pairs = choice.best()
    weights = {
        path: _weight(each, known[path], shares[path], bool(profile.records)) for path, each in fields.items()
    }
    # A whole counts where it was found as one, and otherwise its parts do.
    weights = {
        path: weight / (len(fields[above].parts) if above else 1)
        for path, weight in weights.items()
        for above in [path.rpartition("/")[0]]
        if above not in pairs and (path in pairs or not fields[path].parts)
    }
    total = sum(weights.values()) or 1
    found = sum(weight for path, weight in weights.items() if path in pairs)
    strength = sum(
        weight * min(pairs[path].score, _AMPLE) for path, weight in weights.items() if path in pairs
    )
    fit = strength / total / _AMPLE * best_fit(offer)
    is_vouched = any("values" in pair.reason or "label" in pair.reason for pair in pairs.values())
    if (
        found < _ENOUGH * total
        or (profile.records and strength < _CONVINCING * found)
        or (offer.standing < MARGINAL and not is_vouched)
    ):
        doubt = "nothing on it is like the records that were learnt"
    elif old.kind != "detail" and _is_crowded(pairs, fields):
        fit, doubt = fit / 2, "several records would be read as one"
    else:
        options = [
            each
            for each in _unranked(options, pairs, profile)
            if each in pairs.values() or not choice.held(each, pairs)
        ]
        doubts = (
            _rivalry(path, pairs, options)
            if path in pairs
            else _missing(path, pairs, options, known, candidates)
            for path in fields
            # A constant caption is no reason to refuse.
            if shares[path] > 0.5 and not _is_caption(known[path])
        )
        doubt = next(filter(None, doubts), "")
    return Matching(offer, candidates, pairs, fit, doubt)


def best_fit(offer: Offer) -> float:
    """The offer's fit if every field is found in it for certain."""
    return (2 + offer.standing) / 3


def _is_crowded(pairs: Mapping[str, Pair], fields: Mapping[str, Field]) -> bool:
    """Whether some record has several values for most of the fields that have one, as a day's group does."""
    single = [pair.candidate.rows for path, pair in pairs.items() if not _may_repeat(path, fields)]
    crowds = Counter(at for rows in single for at, row in enumerate(rows) if len(set(row)) > 1)
    return max(crowds.values(), default=0) >= max(2, len(single) / 2)


def _may_repeat(path: str, fields: Mapping[str, Field]) -> bool:
    each = fields[path]
    return (
        each.repeated or each.read != "text" or ("/" in path and _may_repeat(path.rpartition("/")[0], fields))
    )


def _weight(field: Field, known: FieldProfile, share: float, is_profiled: bool) -> float:
    """Links, images and constant captions say little of which list it is."""
    if not is_profiled:
        return 1
    is_telling = field.read == "text" and (len(known.values.known) > 1 or known.values.count == 1)
    return share * (1 if is_telling else 0.25) * (1.5 if known.headline else 1)


def _pooled(options: list[Pair], candidates: Sequence[Candidate]) -> list[Pair]:
    """Where the old selector gives the very same as a newly mined one, the new one is the sturdier."""
    twins = {
        old: new
        for old in candidates
        if old.kept
        for new in reversed(candidates)
        if not new.kept and new.values == old.values
    }
    best: dict[tuple[str, Candidate], Pair] = {}
    for pair in sorted(options, key=lambda pair: pair.score):
        if pair.candidate.kept in ("", pair.path):
            candidate = twins.get(pair.candidate, pair.candidate)
            best[pair.path, candidate] = replace(pair, candidate=candidate)
    return list(best.values())


def _against_recurring(options: list[Pair], known: Mapping[str, FieldProfile]) -> list[Pair]:
    """Where the learnt records are still on the page, words that none of them had are not theirs."""

    def is_wording(values: Sketch) -> bool:
        return values.is_varied and values.kinds.get("text", 0) > SAME

    def recurs(pair: Pair) -> bool:
        ours, theirs = known[pair.path].values, pair.candidate.profile.values
        return is_wording(ours) and ours.count > 2 and ours.shares_values(theirs) >= _RECURRING

    def is_foreign(pair: Pair) -> bool:
        ours, theirs = known[pair.path].values, pair.candidate.profile.values
        return is_wording(ours) and max(ours.shares_values(theirs), ours.shares_words(theirs)) < 1 - SAME

    if not any(known[pair.path].headline and recurs(pair) for pair in options):
        return options
    return [pair for pair in options if "label" in pair.reason or not is_foreign(pair)]


def _unranked(options: list[Pair], pairs: Mapping[str, Pair], profile: Profile) -> list[Pair]:
    """Without the trades between two fields whose sizes, once read, will tell which is which."""
    trades = {
        (one, pairs[other].candidate)
        for rank in profile.ranks
        if all(path in pairs for path in rank)
        for one, other in (rank, rank[::-1])
    }
    return [
        each
        for each in options
        if not any(each.path == path and _overlap(each.candidate, candidate) for path, candidate in trades)
    ]


def _is_caption(known: FieldProfile) -> bool:
    return len(known.values.known) == 1 < known.filled and not (known.headline or known.label)


def _rivalry(path: str, pairs: Mapping[str, Pair], options: list[Pair]) -> str:
    """Why the pairing of a field is unsure. A part has rivals only within its whole."""
    whole = pairs.get(path.rpartition("/")[0])
    own = (
        each
        for each in options
        if each.path == path
        and each.candidate.field.read == "text"
        and (not whole or whole.candidate.shows(each.candidate) >= SAME)
    )
    rival = next((each for each in own if _is_rival(each, pairs[path], pairs, options)), None)
    return f"{path} could be {_shown(pairs[path])} or {_shown(rival)}" if rival else ""


def _missing(
    path: str,
    pairs: Mapping[str, Pair],
    options: list[Pair],
    known: Mapping[str, FieldProfile],
    candidates: Sequence[Candidate],
) -> str:
    """Why a field that was not found cannot be taken for gone."""
    if any(each.startswith(f"{path}/") for each in pairs):
        return ""
    values, whole = known[path].values, pairs.get(path.rpartition("/")[0])

    def is_free(new: Candidate) -> bool:
        others = (other for other in pairs.values() if not path.startswith(f"{other.path}/"))
        is_placed = not whole or new.is_within(whole.candidate)
        return is_placed and not new.spare and not any(_overlap(new, other.candidate) for other in others)

    if known[path].headline:
        others = [each for each in pairs.values() if each.candidate.profile.values.is_varied]
        texts = (each for each in candidates if each.field.read == "text" and is_free(each))
        if sum(each.candidate.field.read == "text" and "/" not in each.path for each in others) < 2 or any(
            2 * each.profile.values.lengths[1] > values.lengths[1]
            and each.profile.values.is_varied
            and "text" in each.profile.values.kinds
            for each in texts
        ):
            return f"nothing in its records is like {path}"
    own = (each for each in options if each.path == path and each.candidate.field.read == "text")
    for each in sorted(own, key=lambda each: -each.score):
        new = each.candidate
        is_conceivable = each.score >= CONCEIVABLE and values.shares_kind(new.profile.values) >= 0.5
        if is_conceivable and is_free(new):
            return f"{path} may be {_shown(each)}, or gone"
        for other in pairs.values():
            are_alike = values.looks_like(known[other.path].values) >= _LOOK_ALIKE
            if other.candidate is new and are_alike and each.firm > other.firm - _MARGIN:
                return f"{_shown(each)} could be {path} or {other.path}"
    return ""


def _is_rival(rival: Pair, pair: Pair, pairs: Mapping[str, Pair], options: list[Pair]) -> bool:
    """Whether another candidate would do about as well. If another field holds it, the two would trade."""
    if rival.score < pair.score - _AMPLE / 2 or _overlap(rival.candidate, pair.candidate):
        return False
    ours, theirs = pair.candidate.profile.values, rival.candidate.profile.values
    is_runner_up = rival.candidate.spare and not pair.candidate.spare and rival.score < pair.score
    # A detail page gives so few values that their look cannot decide between two in the same tags.
    are_twins = pair.candidate.is_of_page and pair.candidate.profile.tags == rival.candidate.profile.tags
    are_twins = are_twins and ours.looks_like(theirs) >= _TWINS_LOOK
    if ours.hashes == theirs.hashes or (is_runner_up and not are_twins):
        return False
    are_alike = are_twins or ours.looks_like(theirs) >= _LOOK_ALIKE

    def worth(each: Pair) -> float:
        return each.firm if are_alike else each.score

    instead = {each.path: worth(each) for each in options if each.candidate is pair.candidate}
    holders = [other for other in pairs.values() if _overlap(other.candidate, rival.candidate)]
    holders = [other for other in holders if not f"{pair.path}/".startswith(f"{other.path}/")]
    loss = min((worth(each) - instead.get(each.path, 0) for each in holders), default=0)
    return worth(pair) - worth(rival) + loss < (_TWINS_MARGIN if are_twins else _MARGIN)


def _overlap(one: Candidate, other: Candidate) -> bool:
    """Whether they are, or are cut from, one text."""
    if one is other or one.is_within(other) or other.is_within(one) or one.agreement(other) >= SAME:
        return True
    return (one.spare or other.spare or one.is_of_page) and max(one.shows(other), other.shows(one)) >= SAME


def _shown(pair: Pair) -> str:
    profile = pair.candidate.profile
    return f'"{next(iter(profile.values.examples), "")}"' + f" ({profile.label})" * bool(profile.label)
