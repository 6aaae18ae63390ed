"""Works out which marks a field's numbers are grouped and divided by."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from functools import lru_cache

#: A grouping mark and a decimal mark.
Marks = tuple[str, str]

ENGLISH: Marks = (",", ".")
CONTINENTAL: Marks = (".", ",")
#: Every XML Schema processor must take this many digits.
MOST_DIGITS = 18
#: Ungrouped numbers are codes if all have the same length and it is at least this,
_EVEN_CODE_DIGITS = 8
#: or if each is at least this long.
_CODE_DIGITS = 10

_ALL_MARKS = (ENGLISH, CONTINENTAL, (" ", ","), (" ", "."), ("'", "."), ("'", ","))
_NUMERALS = {
    (group, mark): re.compile(
        rf"(0|[1-9][0-9]*|[1-9][0-9]?([0-9]?([{group}][0-9]{{3}})*|"
        rf"([{group}][0-9]{{2}})+)[{group}][0-9]{{3}})?"
        rf"([{mark}][0-9]+)?"
    )
    for group, mark in _ALL_MARKS
}


@lru_cache(maxsize=4096)
def list_readings(digits: str) -> frozenset[Marks]:
    """The marks under which the unsigned `digits` are a well-formed number."""
    if sum(map(str.isdigit, digits)) > MOST_DIGITS:
        return frozenset()
    digits = digits.replace("’", "'")
    return frozenset(marks for marks, numeral in _NUMERALS.items() if numeral.fullmatch(digits))


def choose_marks(
    numbers: Collection[str], usual: Marks | None, *, whole: bool, is_sure: bool
) -> Marks | None:
    """The marks of a field's numbers, unless they are in doubt. `whole` says that fractions are unlikely."""
    possible = _list_possible(numbers, is_sure)
    doubtful = _find_doubtful_mark(numbers, possible)
    if not doubtful:
        return _prefer(usual, possible)
    # Three decimals on the small values and none on the large is not how fractions are shown.
    bare = [len(number) for number in numbers if number.isdigit()]
    if whole and is_sure:
        return _grouped_by(doubtful)
    if usual is not None and usual[1] == doubtful:
        return (
            None if whole or 3 in bare else _prefer(usual, [each for each in possible if each[1] == doubtful])
        )
    return _grouped_by(doubtful) if usual is not None or whole or (bare and doubtful == ",") else None


def choose_price_marks(
    numbers: Collection[str], wholes: str, usual: Marks | None, decimals: int, *, is_sure: bool
) -> Marks | None:
    """The same for amounts in a currency of so many `decimals`. `wholes` are those before raised cents."""
    possible = [marks for marks in _list_possible(numbers, is_sure) if marks[1] not in wholes]
    doubtful = _find_doubtful_mark(numbers, possible)
    if not doubtful:
        return _prefer(usual, possible)
    divides = usual is not None and usual[1] == doubtful
    if decimals >= 3:
        usual = usual or (ENGLISH if is_sure else None)
        return usual if usual in possible and usual[1] == doubtful else None
    # Fuel is priced to a tenth of a cent, so where the custom is against it `$3.499` stays in doubt.
    is_cheap = all(len(number.partition(doubtful)[0]) == 1 for number in numbers)
    return None if divides and decimals > 0 and is_cheap else _grouped_by(doubtful)


def are_codes(numbers: Collection[str], *, may_be_versions: bool) -> bool:
    """Whether bare numbers are rather phone numbers, ISBNs, papers' numbers, versions or the like."""
    plain = [number.replace(" ", "") for number in numbers]
    lengths = {len(number) for number in plain}
    if plain and all(map(str.isdigit, plain)):
        spaced = any(" " in number for number in numbers)
        even = len(lengths) == 1 and min(lengths) >= _EVEN_CODE_DIGITS + spaced
        return even or (not spaced and min(lengths) >= _CODE_DIGITS)
    if plain and all(re.fullmatch(r"[0-9]{2}(0[1-9]|1[0-2])\.[0-9]{4,5}", number) for number in numbers):
        return True
    # 1.10 beside 1.9: a number would have dropped its last zero, or the other would have one too.
    uneven = {1, 2} <= {len(number.partition(".")[2]) for number in numbers}
    return may_be_versions and uneven and any(re.search(r"\.[0-9]+0$", number) for number in numbers)


def _list_possible(numbers: Iterable[str], is_sure: bool) -> list[Marks]:
    """The marks under which all the numbers are well-formed; or four in five, if they surely are numbers."""
    found = [list_readings(number) for number in numbers]
    counts = Counter(marks for each in found for marks in each)
    most = max(counts.values(), default=0)
    is_enough = most >= len(found) * (0.8 if is_sure else 1)
    return [marks for marks in _ALL_MARKS if counts[marks] == most and is_enough]


def _find_doubtful_mark(numbers: Iterable[str], possible: list[Marks]) -> str:
    """The mark that could group as well as divide, as in `1.234`; empty if the numbers have one reading."""
    used = "".join(numbers)
    for mark in ",.":
        if mark in used and any(g == mark for g, _ in possible) and any(m == mark for _, m in possible):
            return mark
    return ""


def _grouped_by(mark: str) -> Marks:
    return ENGLISH if mark == "," else CONTINENTAL


def _prefer(usual: Marks | None, possible: list[Marks]) -> Marks | None:
    """Of marks that read the known numbers alike, those that later pages most likely have."""
    return usual if usual in possible else next(iter(possible), None)
