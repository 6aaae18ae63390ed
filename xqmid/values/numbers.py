"""Integers and decimals, bare or with a constant unit word."""

import re
from collections import Counter
from os.path import commonprefix

from xqmid.pattern import ValueType
from xqmid.values import locales, numerals, vocabulary
from xqmid.values.column import Column, has_word
from xqmid.values.layouts import is_month
from xqmid.values.numerals import Marks

#: Among bare numbers, more odd values with digits than this share suggest codes or sizes.
_MOST_MISFITS = 0.25
#: Stand-ins for a number are few ("Free", "Sold out"); more different words than this are names.
_MOST_WORDINGS = 4
#: Ungrouped numbers are codes if all have the same length and it is at least this,
_EVEN_CODE_DIGITS = 8
#: or if each is at least this long.
_CODE_DIGITS = 10

_NUMBER = re.compile(rf"((?:[^0-9]*?[ (:：]|[^\x00-\u2e7f]+)??)[-+−–]?(\.?{numerals.DIGITS})([^0-9]*)")
_UNIT = re.compile(r" ?(%|°[CF]?)| [^\W\d_][^\s\d!-\-:-@€]*|[\u3040-\u9fff가-힣]{1,4}")
_COUNT_PHRASE = re.compile(r"( [^\W\d_]+){1,3}")
_EAST_ASIAN = re.compile("[\u3040-\u9fff가-힣]")
_VERSION_LIKE = re.compile(r"\.[0-9]+0$")


def infer_number(column: Column) -> ValueType | None:
    """The integer or decimal type of the column, if it has one."""
    coded = column.hints_at(vocabulary.CODES) and not column.hints_at(vocabulary.QUANTITIES)
    if coded or column.wordings > _MOST_WORDINGS:
        return None
    found = [(match, count) for shape, count in column.counts.items() if (match := _NUMBER.fullmatch(shape))]
    seen: Counter[str] = Counter()
    for match, count in found:
        seen[f"{match[1]}#{match[3]}"] += count
    forms = _forms(seen, column)
    fitting = sum(seen[form] for form in forms)
    if not column.is_most(fitting) or fitting < (1 - _MOST_MISFITS) * len(column.texts):
        return None
    numbers = {match[2] for match, _ in found if f"{match[1]}#{match[3]}" in forms}
    counted = column.hints_at(vocabulary.COUNTS) or has_word(forms[0], vocabulary.COUNTS)
    usual = locales.number_marks(column.language)
    if usual is None and _EAST_ASIAN.search(forms[0] + column.hint):
        usual = numerals.ENGLISH
    marks = _marks(numbers, usual, counted)
    if marks is None or (not counted and _are_codes(numbers, column)):
        return None
    group, mark = marks
    if not any(mark in number for number in numbers):
        return ValueType("integer", {"group": group, "forms": forms})
    # A bracketed fraction may be an accountant's loss, and 10.30 a time.
    if forms == ["(#)"] or (forms == ["#"] and column.hints_at(vocabulary.TIMES)):
        return None
    return ValueType("decimal", {"group": group, "mark": mark, "forms": forms})


def _forms(seen: Counter[str], column: Column) -> list[str]:
    """The commonest form with its singular and plurals, if its words leave the number a quantity."""
    if not seen:
        return []
    main = min(seen, key=lambda form: (-seen[form], form))
    if main == "#":
        # Among bare numbers, brackets are an accountant's minus.
        return [] if "(#)" in seen else ["#"]
    if main == "(#)":
        return [] if "#" in seen else [main]
    if (
        not column.is_most(sum(seen.values()))
        or column.hints_at(vocabulary.NAMES)
        or not _is_unit(main, column)
    ):
        return []
    forms = {form for form in seen if _is_inflection(form, main) and _is_unit(form, column)}
    # Several units in one field, such as hours and days, make the bare number meaningless.
    if any(form not in forms and form != "#" and not _is_scaled(form, column) for form in seen):
        return []
    return [main, *sorted((forms | _english_inflections(main)) - {main})]


def _is_scaled(form: str, column: Column) -> bool:
    return numerals.is_scaled(form.partition("#")[2], column.language)


def _is_unit(form: str, column: Column) -> bool:
    if form.startswith("(") and form.endswith(")"):
        form = form[1:-1]
    before, _, after = form.partition("#")
    if "#" in after or _is_scaled(form, column) or has_word(form, vocabulary.CODES):
        return False
    if vocabulary.NOT_A_UNIT.search(after.lower()) or is_month(after.strip(" .").lower(), column.language):
        return False
    if before.endswith("(") and after == ")":
        after = ""
    # "Chapter 5" is a name, so a leading word must be a label or known to count something.
    labelled = before.rstrip().endswith((":", "：")) and len(before.split()) <= 2
    if before and not labelled and before.strip(" (").lower() not in vocabulary.COUNTS:
        return False
    if not after or (_COUNT_PHRASE.fullmatch(after) and after.split()[-1].lower() in vocabulary.COUNTS):
        return True
    # "5 Broadway" is a name; but German gives every noun a capital.
    named = after.istitle() and column.language[:2] != "de"
    return _UNIT.fullmatch(after) is not None and not named


def _is_inflection(form: str, main: str) -> bool:
    """Whether two forms differ only in a short ending, as "# reply" and "# replies" do."""
    stem = commonprefix([form.lower(), main.lower()])  # noqa: RUF071
    return form == main or (sum(map(str.isalpha, stem)) >= 3 and max(len(form), len(main)) - len(stem) <= 3)


def _english_inflections(form: str) -> set[str]:
    """A later page may be the first to show "1 reply"."""
    word = form.rpartition(" ")[2]
    if not word.isascii() or word.lower() not in vocabulary.COUNTS:
        return set()
    others = [form + "s", form.removesuffix("s"), form[:-1] + "ies", form[:-3] + "y"]
    return {other for other in others if other.rpartition(" ")[2].lower() in vocabulary.COUNTS}


def _marks(numbers: set[str], usual: Marks | None, counted: bool) -> Marks | None:
    possible = numerals.candidates(numbers)
    if not possible:
        return None
    doubtful = numerals.doubtful_mark(numbers, possible)
    if not doubtful:
        return numerals.likeliest(possible, usual)
    # Three decimals on the small values and none on the large is not how fractions are shown.
    bare = [len(number) for number in numbers if number.isdigit()]
    if usual is not None and usual[1] == doubtful:
        dividing = [marks for marks in possible if marks[1] == doubtful]
        return None if counted or 3 in bare else numerals.likeliest(dividing, usual)
    if usual is not None or counted or (bare and doubtful == ","):
        return numerals.grouped_by(doubtful)
    return None


def _are_codes(numbers: set[str], column: Column) -> bool:
    """Whether the numbers are rather phone numbers, ISBNs, versions or the like."""
    plain = [number.replace(" ", "") for number in numbers]
    lengths = {len(number) for number in plain}
    if all(map(str.isdigit, plain)):
        spaced = any(" " in number for number in numbers)
        even = len(lengths) == 1 and min(lengths) >= _EVEN_CODE_DIGITS + spaced
        return even or (not spaced and min(lengths) >= _CODE_DIGITS)
    # 1.10 beside 1.9: a number would have dropped its last zero, or the other would have one too.
    places = {len(number.partition(".")[2]) for number in numbers}
    uneven = {1, 2} <= places and not column.hints_at(vocabulary.PRICES)
    signed = any(shape[0] in "+-−–" for shape in column.counts)
    return uneven and not signed and any(map(_VERSION_LIKE.search, column.texts))
