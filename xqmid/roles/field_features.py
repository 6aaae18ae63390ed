"""What the role model sees of each field of a record: words, figures, and matches with the vocabulary."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from math import log1p
from statistics import fmean

import numpy as np

from xqmid.pattern import Field
from xqmid.roles.vocabulary import (
    is_utility,
    match_forms,
    match_names,
    match_values,
    measure_values,
    split_words,
)
from xqmid.values.shapes import SHAPES, classify, has_digit, is_dated, is_priced, text_shape

_SAMPLE = 12
_KINDS = (*SHAPES, "text")
_TAGS = ("a", "h1", "h2", "h3", "h4", "h5", "p", "li", "time", "b", "strong", "td", "button", "small", "run")
_NUMBER = re.compile(r"\d[\d.,]*\d|\d")
_WORD = re.compile(r"[^\W\d]{4}")
_DAY = re.compile(r"(?<![\d:])\d\d?(?![\d:])")
_SIGNS = re.compile(r" \S$")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
#: Words that end class names such as `like-count`, and say less than the word before them.
_GENERIC = frozenset("count num value text txt label name link info item wrapper container box".split())
_CLOCK = re.compile(r"\d:\d\d|\d ?[ap]m\b", re.IGNORECASE)

#: Where a word of the vocabulary may stand.
SOURCES = (
    "label",
    "stated",
    "class",
    "around",
    "hint",
    "beside",
    "link",
    "value",
    "value_name",
    "beside_value",
    "value_share",
    "shared_class",
    "form",
)
_VALUE_FIGURES = (
    *(
        "length",
        "words",
        "digit_share",
        "capitalised",
        "upper",
        "lower",
        "sentence",
        "commas",
        "numbers",
        "dated",
    ),
    *(
        "priced",
        "clock",
        "year",
        "fraction",
        "up_to_five",
        "magnitude",
        "bracketed",
        "percent",
        "wide",
        "is_day",
        "day_of_month",
    ),
    *(f"is_{kind}" for kind in _KINDS),
)
FIGURES = (
    *_VALUE_FIGURES,
    *("fill", "distinct", "length_spread", "per_record", "ordered", "steps_by_one", "struck", "linked"),
    *("own_links", "outward_links", "is_cut", "labelled", "typical", "worded", "soundness"),
    *(f"tag_{tag}" for tag in _TAGS),
    "heading",
    *("place", "is_first", "is_last", "length_rank", "longest", "link_rank", "heading_rank", "kind_rank"),
    *("kind_count", "greater", "lesser", "fullest_of_kind", "fields", "record_priced", "record_dated"),
    *("record_headed", "record_prose"),
)
_AT = {name: at for at, name in enumerate(FIGURES)}


@dataclass
class FieldFeatures:
    #: Words and shapes, each with its weight.
    words: dict[str, float]
    #: As `FIGURES`.
    figures: list[float]
    #: For each role that the vocabulary suggests, how firmly each of `SOURCES` does.
    matches: dict[str, list[float]]


@lru_cache(maxsize=16384)
def read_number(text: str) -> float | None:
    """The first number of a text, near enough to compare it with another of its page."""
    if not (found := _NUMBER.search(text[:60])):
        return None
    whole, fraction = re.fullmatch(r"(.*?)(?:[.,](\d\d?|\d{4,}))?", found[0]).groups()  # type: ignore[union-attr]
    return float(f"{re.sub('[.,]', '', whole)[:15] or 0}.{fraction or 0}")


@lru_cache(maxsize=16384)
def _value_row(text: str) -> tuple[float, ...]:
    start, number, kind = text[:150], read_number(text), classify(text)
    words = [word for word in start.split() if word[0].isalpha()]
    digits = number is not None and has_digit(start)
    return (
        log1p(len(text)),
        log1p(text.count(" ")),
        sum(map(str.isdigit, start)) / len(start) if digits else 0,
        sum(word[0].isupper() for word in words) / len(words) if words else 0,
        start.isupper(),
        start[0].islower(),
        text[-1] in ".!?…。",
        min(start.count(","), 3),
        min(len(_NUMBER.findall(start)), 4),
        bool(digits and len(text) < 60 and is_dated(start)),
        bool(digits and len(text) < 60 and is_priced(start)),
        bool(digits and _CLOCK.search(start)),
        bool(digits and _YEAR.search(start)),
        number is not None and number % 1 > 0,
        number is not None and number <= 5,
        log1p(number or 0),
        text[0] in "([" and text[-1] in ")]",
        "%" in start,
        max(start) > "\u2e80",
        number is not None and 0 < number < 32 and len(text) < 4,
        bool(digits and len(text) < 60 and is_dated(start) and _DAY.search(start)),
        *[kind == each for each in _KINDS],
    )


def describe_fields(fields: Sequence[Field]) -> list[FieldFeatures]:
    """The features of one record's fields, which have text and come in the order that it shows them."""
    samples = [_sample(field) for field in fields]
    own = np.array([_own_figures(field, texts) for field, texts in zip(fields, samples, strict=True)])
    kinds = [Counter(map(classify, texts)).most_common(1)[0][0] for texts in samples]
    stems = Counter(
        stem
        for field in fields
        for stem in {each for name in field.evidence.classes[:8] for each in _list_stems(name)}
    )
    described = []
    for at, (field, texts) in enumerate(zip(fields, samples, strict=True)):
        figures = [*own[at].tolist(), *_relative_figures(at, fields, own, kinds)]
        matches = _matches(field, texts, stems)
        words = _words(field, texts)
        words |= {
            f"{source}>{role}": weight
            for role, row in matches.items()
            for source, weight in zip(SOURCES, row, strict=True)
            if weight
        }
        words |= {f"before>{kinds[at - 1]}": 1} if at else {}
        words |= {f"after>{kinds[at + 1]}": 1} if kinds[at + 1 :] else {}
        described.append(FieldFeatures(words, figures, matches))
    return described


def _sample(field: Field) -> list[str]:
    texts = [text for row in field.evidence.values[:200] for text in row] or field.evidence.texts
    sign = field.evidence.beside if is_priced(f"1{field.evidence.beside[:4]}1") else ""
    texts = texts[:: len(texts) // _SAMPLE + 1]
    return [text if is_priced(text) else text + sign for text in texts]


def _own_figures(field: Field, texts: list[str]) -> list[float]:
    evidence = field.evidence
    rows = np.array([_value_row(text) for text in texts], dtype=float)
    held = [row for row in evidence.values[:200] if row] or [tuple(texts)]
    numbers = [number for row in held[:30] if (number := read_number(row[0])) is not None]
    gaps = [second - first for first, second in pairwise(numbers)] if len(numbers) > 3 else [1e3, -1e3]
    hosts = {link.split("/")[2] for link in evidence.links if link.startswith("http") and link.count("/") > 1}
    return [
        *rows.mean(axis=0),
        len(held) / len(evidence.values[:200]),
        len(set(texts)) / len(texts),
        rows[:, 0].std(),
        log1p(sum(map(len, held)) / len(held) - 1),
        max(sum(gap > 0 for gap in gaps), sum(gap < 0 for gap in gaps)) / len(gaps),
        sum(abs(gap) == 1 for gap in gaps) / len(gaps),
        evidence.struck,
        field.linked,
        len(set(evidence.links)) / len(evidence.links) if evidence.links else 0,
        len(hosts) > 1,
        bool(field.cut),
        bool(field.label),
        np.quantile(rows[:, _AT["magnitude"]], 0.75, method="lower"),
        fmean(bool(_WORD.search(f"{text} {evidence.beside} {field.label}")) for text in texts),
        evidence.soundness > 0.5,
        *[tag in evidence.tags for tag in _TAGS],
        next(
            (
                7 - int(tag[1])
                for tag in evidence.tags
                if len(tag) == 2 and tag[0] == "h" and tag[1].isdigit()
            ),
            0,
        ),
    ]


def _relative_figures(at: int, fields: Sequence[Field], own: np.ndarray, kinds: list[str]) -> list[float]:
    """How the field stands among the others."""
    steady = own[:, _AT["fill"]] > 0.5
    length, heading = own[:, _AT["length"]], own[:, _AT["heading"]]
    named = steady & (own[:, _AT["own_links"]] > 0.7) & (own[:, _AT["digit_share"]] < 0.4)
    alike = [other for other, kind in enumerate(kinds) if kind == kinds[at] and other != at]
    compared = [
        compare_numbers(fields[at], fields[other])
        for other in alike[:6]
        if kinds[at] in ("money", "number", "quantity")
    ]
    return [
        at / len(fields),
        not steady[:at].any(),
        not steady[at + 1 :].any(),
        min(int((steady & (length > length[at])).sum()), 4),
        length[at] - length[steady].max(initial=0),
        min(int(named[:at].sum()), 3) if named[at] else 4,
        min(int((steady & (heading > heading[at])).sum() + (heading[:at] == heading[at]).sum()), 2)
        if heading[at]
        else 3,
        min(sum(other < at for other in alike), 3),
        min(len(alike), 3),
        max(compared, default=0),
        -min(compared, default=0),
        all(own[at, _AT["fill"]] >= own[other, _AT["fill"]] for other in alike),
        log1p(len(fields)),
        own[:, _AT["priced"]].max(),
        own[:, _AT["dated"]].max(),
        bool((heading * steady).any()),
        length[steady].max(initial=0),
    ]


def compare_numbers(one: Field, other: Field) -> float:
    """From 1 where the first field's number is always the greater, to -1 where it is always the lesser."""
    rows = zip(one.evidence.values[:60], other.evidence.values, strict=False)
    pairs = [
        (read_number(own[0]) or 0, theirs)
        for own, row in rows
        if own and row and (theirs := read_number(row[0]))
    ]
    return sum((own > theirs) - (own < theirs) for own, theirs in pairs) / len(pairs) if pairs else 0


def _link_words(links: Sequence[str]) -> list[str]:
    """The words that all the links' paths have."""
    paths: list[set[str]] = [
        set(split_words(re.sub(r"^(?:https?:)?//[^/]*", "", link)[:80])) for link in links
    ]
    return sorted(set.intersection(*paths)) if len(paths) > 1 else []


def _words(field: Field, texts: list[str]) -> dict[str, float]:
    evidence = field.evidence
    groups = {
        "name": [field.label, evidence.itemprop, *evidence.classes[:6], *evidence.hints[:6]],
        "around": evidence.around[:5],
        "beside": [evidence.beside],
        "link": _link_words(evidence.links),
    }
    words = {
        f"{group}:{word}": 1.0
        for group, names in groups.items()
        for name in names
        for word in split_words(name)
    }
    counts: Counter[str] = Counter()
    for text in texts:
        counts[f"shape:{text_shape(text)}"] += 1
        counts.update({f"value:{word}" for word in split_words(text)} if len(text) < 50 else ())
    return words | {word: count / len(texts) for word, count in sorted(counts.items())}


def _list_stems(name: str) -> list[tuple[str, ...]]:
    words = split_words(name)
    return [words[:size] for size in range(1, len(words))]


def _part_class(name: str, stems: Counter[tuple[str, ...]]) -> tuple[str, str]:
    """A class name as the start that it shares with other fields' names, and its own telling end."""
    if is_utility(name) and not name.startswith(("js", "u-", "col")):
        return name, ""
    shared = max((stem for stem in _list_stems(name) if stems[stem] > 1), key=len, default=())
    own = split_words(name)[len(shared) :]
    if _GENERIC.issuperset(own):
        shared, own = shared[:-1], shared[-1:] + own
    while own and own[-1] in _GENERIC and match_names(" ".join(own[:-1])):
        own = own[:-1]
    return " ".join(shared), " ".join(own)


def _matches(field: Field, texts: list[str], stems: Counter[tuple[str, ...]]) -> dict[str, list[float]]:
    evidence = field.evidence
    classes = [_part_class(name, stems) for name in evidence.classes[:8]]
    shares: dict[str, float] = {}
    for text in texts:
        for role, share in measure_values(text).items() if len(text) < 60 else ():
            shares[role] = shares.get(role, 0) + share / len(texts)
    short = [text for text in texts if len(text) < 60]
    named = (
        _best([field.label]),
        _best([evidence.itemprop.rpartition("/")[2]]),
        _best((own for _, own in classes), decay=0.97),
        _best((name for name in evidence.around[:10] if not is_utility(name)), decay=0.93),
        _best(evidence.hints[:10]),
        _best([evidence.beside, _SIGNS.sub("", evidence.beside)]),
        _best(_link_words(evidence.links)),
        _shares(map(match_values, short), len(texts)),
        _shares((match_names(text) for text in short if len(text) < 30), len(texts)),
        dict.fromkeys(match_values(f"{evidence.beside} {field.label}"), 1.0),
        shares,
        _best(name for name, (shared, _) in zip(evidence.classes, classes, strict=False) if shared),
        _shares(map(match_forms, short), len(texts)),
    )
    return {
        role: [each.get(role, 0) for each in named]
        for role in sorted({role for each in named for role in each})
    }


def _best(names: Iterable[str], decay: float = 1.0) -> dict[str, float]:
    found: dict[str, float] = {}
    for at, name in enumerate(names):
        for role, weight in match_names(name).items():
            found[role] = max(found.get(role, 0), weight * decay**at)
    return found


def _shares(matches: Iterable[Iterable[str]], total: int) -> dict[str, float]:
    return {role: count / total for role, count in Counter(role for each in matches for role in each).items()}
