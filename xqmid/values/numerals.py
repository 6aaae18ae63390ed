"""Works out which marks a field's numbers are grouped and divided by."""

import re
from collections.abc import Iterable
from functools import lru_cache

from xqmid.values import locales
from xqmid.values.vocabulary import words

#: A grouping mark and a decimal mark.
Marks = tuple[str, str]

ENGLISH: Marks = (",", ".")
CONTINENTAL: Marks = (".", ",")
#: Every XML Schema processor must take this many digits; `local:numeral` has the same bound.
MOST_DIGITS = 18
#: A run of digits with the marks that may stand inside a number.
DIGITS = r"[0-9](?:[0-9.,'’ ]*[0-9])?"

_ALL_MARKS = (ENGLISH, CONTINENTAL, (" ", ","), (" ", "."), ("'", "."), ("'", ","))
_NUMERALS = {
    (group, mark): re.compile(
        rf"(0|[1-9][0-9]*|[1-9][0-9]?([0-9]?([{group}][0-9]{{3}})*|([{group}][0-9]{{2}})+)[{group}][0-9]{{3}})?"
        rf"([{mark}][0-9]+)?"
    )
    for group, mark in _ALL_MARKS
}
#: Words that scale the number before them, in the languages most often met on pages that declare none.
_MULTIPLIERS = words(
    "k m b t g mm mn bn tn mil mill mio mia mrd md mds mln mld tsd tys tis cr l lac lacs lakh lakhs crore "
    "crores hundred thousand thousands dozen grand mille mila tausend rb ribu jt juta bin w тыс млн млрд "
    "к"
)
_MULTIPLIER_STEM = re.compile("[mb]il+[ijhlóo][oaõõóni]|trillion|тысяч|милли|[십백천만억조十百千万萬亿億兆]")
_FIRST_WORD = re.compile(r"[^\W\d_]+")


@lru_cache(maxsize=4096)
def readings(digits: str) -> frozenset[Marks]:
    """The marks under which the unsigned `digits` are a well-formed number."""
    if sum(map(str.isdigit, digits)) > MOST_DIGITS:
        return frozenset()
    digits = digits.replace("’", "'")
    return frozenset(marks for marks, numeral in _NUMERALS.items() if numeral.fullmatch(digits))


def candidates(numbers: Iterable[str]) -> list[Marks]:
    """The marks under which all the numbers are well-formed, the commonest first."""
    fitting = frozenset(_ALL_MARKS).intersection(*map(readings, numbers))
    return [marks for marks in _ALL_MARKS if marks in fitting]


def doubtful_mark(numbers: Iterable[str], possible: list[Marks]) -> str:
    """The mark that could group as well as divide, as in `1.234`; empty if the numbers have one reading."""
    used = "".join(numbers)
    for mark in ",.":
        if mark in used and any(g == mark for g, _ in possible) and any(m == mark for _, m in possible):
            return mark
    return ""


def grouped_by(mark: str) -> Marks:
    """The marks of a site that groups with a comma, or with a point."""
    return ENGLISH if mark == "," else CONTINENTAL


def likeliest(possible: list[Marks], usual: Marks | None) -> Marks:
    """Of marks that read the known numbers alike, those that later pages most likely have."""
    return usual if usual is not None and usual in possible else possible[0]


def is_scaled(after: str, language: str) -> bool:
    """Whether the text after a number multiplies it, as the k of `1.2k` does."""
    after = after.lower().lstrip()
    word = _FIRST_WORD.match(after)
    if word is None:
        return False
    if word[0] in _MULTIPLIERS or (_MULTIPLIER_STEM.match(after) and not after.startswith("조회")):
        return True
    return after.split()[0].rstrip(".") in locales.multipliers(language)
