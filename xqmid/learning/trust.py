"""Whether a list's rule can be trusted unread, by the regression that `training/trust.py` fits."""

import json
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache
from math import exp
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from xqmid.learning.columns import Reading, measure_raggedness
from xqmid.mine.sampling import spread
from xqmid.page import Node, visible_text
from xqmid.pattern import Field, Pattern
from xqmid.roles.assignment import QUERIED

MODEL = Path(__file__).with_name("trust.json")
#: A rule that is this likely to be right has no doubt.
SURE = 0.75
#: Only a weakness that costs this much in log odds is worth a sentence, and only so many are named.
_TELLING, _MOST_NAMED = 0.15, 2
_WORD = re.compile(r"\w+")


class Weakness(NamedTuple):
    #: From 0 to 1.
    size: float
    #: The worst case of it, with the option that settles it.
    doubt: str = ""


@cache
def load_model() -> dict[str, float]:
    """The log odds of a rule without weaknesses, as `bias`, and what each weakness takes from them."""
    return dict(json.loads(MODEL.read_bytes()))


def with_weakest(pattern: Pattern, reading: Reading, settled: Collection[str]) -> Pattern:
    """The pattern with doubts that name its weakest points, unless it is likely to be right.

    `settled` holds the names of the fields that the user has vouched for.
    """
    if not reading.region:
        return pattern
    weights, found = load_model(), find_weaknesses(pattern, reading, settled)
    costs = {name: weights[name] * each.size for name, each in found.items()}
    if 1 / (1 + exp(sum(costs.values()) - weights["bias"])) >= SURE:
        return pattern
    worst, *others = sorted(costs, key=lambda name: -costs[name])
    named = dict.fromkeys(
        found[name].doubt for name in (worst, *others) if name == worst or costs[name] > _TELLING
    )
    return replace(pattern, doubts=(*pattern.doubts, *[*named][:_MOST_NAMED]))


def find_weaknesses(pattern: Pattern, reading: Reading, settled: Collection[str]) -> dict[str, Weakness]:
    """How far a pattern that was made from `reading` is from beyond doubt, in each respect."""
    assert reading.region
    leaves = _list_leaves(pattern)
    fills = {path: fmean(map(bool, field.evidence.values)) for path, field in leaves.items()}
    guessed = {path: each for path, each in leaves.items() if not (each.pin or each.name in settled)}

    def weigh(sizes: dict[str, float], fault: str, advice: str, *, is_shared: bool = True) -> Weakness:
        """The fields' mean fault, or their greatest; each counts as often as it is filled."""
        sizes = {path: size * fills[path] for path, size in sizes.items()}
        if not any(sizes.values()):
            return Weakness(0)
        path = max(sizes, key=sizes.__getitem__)
        field = leaves[path]
        return Weakness(
            sum(sizes.values()) / sum(fills.values()) if is_shared else sizes[path],
            f'The field {path} {fault}: it holds such as "{field.evidence.texts[0][:40]}"; if so, '
            + advice.format(path=path, name=field.name),
        )

    cutting = "may not be one whole value", "correct it with --field '{name}=SELECTOR', or use --drop {path}."
    naming = "may be misnamed", "use --rename {path}=NAME."
    soundness = {path: each.evidence.soundness for path, each in guessed.items()}
    # A name that the page gives needs no role.
    unlabelled = {path: each for path, each in guessed.items() if not each.label or each.name in QUERIED}
    rival = 1 - reading.region.score
    return {
        "unsound": weigh({path: 1 - each for path, each in soundness.items()}, *cutting),
        "undecided": weigh({path: 4 * each * (1 - each) for path, each in soundness.items()}, *cutting),
        "ragged": weigh(
            {path: measure_raggedness(each) for path, each in guessed.items()}, *cutting, is_shared=False
        ),
        "role": weigh({path: 1 - each.evidence.certainty for path, each in unlabelled.items()}, *naming),
        "patchy": weigh(
            {path: 1 - fills[path] for path in guessed},
            "may be missed in some records",
            "correct it with --field '{name}=SELECTOR'.",
        ),
        "unread": _measure_unread(
            reading.region.records, [*leaves.values(), *_list_leaves(reading.pattern).values()]
        ),
        "region": Weakness(
            rival * (not reading.is_chosen),
            "The records may start or end elsewhere; xqmid inspect shows others, and --region picks one.",
        ),
    }


def _list_leaves(pattern: Pattern) -> dict[str, Field]:
    return {
        path: each
        for path, each in pattern.walk()
        if each.read == "text" and not each.parts and any(each.evidence.values)
    }


def _measure_unread(records: Sequence[Sequence[Node]], fields: Sequence[Field]) -> Weakness:
    """The share of the records' different words that no field has."""
    texts = [visible_text(each) for each in spread([each for own in records for each in own], 40)]
    read = {word for each in fields for word in _WORD.findall(" ".join([each.label, *each.evidence.texts]))}
    words = dict.fromkeys(_WORD.findall(" ".join(texts)))
    unread = [word for word in words if word not in read]
    return Weakness(
        len(unread) / max(len(words), 1),
        f'The records show words that no field holds, such as "{" ".join(unread[:4])[:60]}"; '
        "if you want them, add a field with --field 'NAME=SELECTOR'.",
    )
