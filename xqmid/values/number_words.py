"""Which words may stand around a column's numbers, or in the place of one."""

import re
from collections import Counter

from xqmid import lazy
from xqmid.values import vocabulary
from xqmid.values.column import Column, has_word
from xqmid.values.locales import month_numbers
from xqmid.values.number_parts import NumberParts
from xqmid.xquery import regex

#: With more words than this on one side, a number is part of a sentence.
_MOST_WORDS, _MOST_WORDS_OF_A_ROLE = 3, 6
#: More different wordings than this are data, and are not listed in the rule.
_MOST_WORDINGS = 4
_ANY_LEAD, _ANY_TRAIL = "[^0-9]*?[ :]", "[ ,(][^0-9][^0-9A-Z][^0-9]*"
#: What a later page may be the first to set beside a price.
_PRICE_LEADS = {"en": "[Ff]rom|[Nn]ow", "de": "[Aa]b", "fr": "[Dd]ès", "es": "[Dd]esde", "ru": "от"}
_PRICE_TRAILS = {"en": "each|ea|OBO|net|(?:inc|ex)l?c?l?\\.? .*", "de": "VB|(?:inkl|zzgl)\\. .*"}
_ABOUT = r"~|ca\.|approx\.|about"
_REDUCTION, _PER = r"\(?[\-−–][0-9]+ ?%\)?", "(?:/|per ).*"
#: A further number that belongs to the first: the best rating, or a measure in a price per 100 g.
_SCALE_OF_RATING = lazy.regex(
    r" ?(?:/|out of|of|von|sur|de|su|van|av|z|из) ?(?:5|10|100)(?:[.,]0)?(?![0-9])[^0-9]*"
)
_BRACKETED = lazy.regex(r" ?\([^()]*[0-9][^()]*\)")
_PERIOD = lazy.regex(r" ?\(?(?:/|per |pro |par |por |al? |an |в )[^0-9 ]*(?: ?[0-9]* ?[^0-9 ]+)?")
_UNIT_WORD = lazy.regex(r" [^\W\d_][^\s\d!-\-:-@€]*(?:\([a-z]{1,5})?| ?°|[\u3040-\u9fff가-힣]{1,4}")
#: Words that could change the currency or the sign: another sign or code, or a final minus.
_UNSAFE = lazy.regex(r"[$¢-¥₠-₿]|\b[A-Z]{3}\b(?<!VAT)(?<!TTC)(?<!OBO)(?<!ONO)|(?<!/)[-−–]$")
_BEFORE_SERIAL = lazy.regex(r"(?i)(?:[#№(제第]|n[or]\.?|.*:) ?")
_STEM = lazy.regex(r"([A-Za-zÀ-ɏЀ-ӿ]{3,})")
_ZERO = lazy.regex(
    r"free(?: (?:[\w-]+ )?(?:shipping|delivery|entry|admission))?[!*]?|gratis|gratuite?|grátis|kostenlos|"
    r"kostenfrei|(?:eintritt )?frei|zu verschenken|бесплатно|무료(?: ?배송)?|(?:送料)?無料|免费|免費"
)
_NONE = lazy.regex(r"(?:no|keine?|aucune?|sin|нет) (\w+)(?: yet)?")
_NUMBER_WORDS = {
    word: str(n) for n, word in enumerate("zero one two three four five six seven eight nine ten".split())
}

Chosen = tuple[list[str], list[NumberParts]]


def read_words(column: Column) -> dict[str, str]:
    """The numbers that the column's words stand for: "Free", "No reviews", "Three" or a row of stars."""
    found = {}
    for word in dict.fromkeys(text.lower() for text in column.texts if len(text) < 30):
        if column.role == "price" and re.search("shipping|delivery|배송|送料", word):
            continue
        if _ZERO.fullmatch(word) or ((none := _NONE.fullmatch(word)) and none[1] in vocabulary.COUNTED):
            found[word] = "0"
        elif word in _NUMBER_WORDS and (column.wanted or column.role in vocabulary.NUMBER_ROLES):
            found |= dict(list(_NUMBER_WORDS.items())[: 6 if column.role == "rating" else None])
        elif re.fullmatch("★+☆+", word) and len(word) == 5:
            found |= {"★" * count + "☆" * (5 - count): str(count) for count in range(6)}
    return found


def keep_one_period(values: list[NumberParts], column: Column) -> list[NumberParts]:
    """The amounts less those for another period or measure than the commonest, which do not compare."""
    periods = Counter(filter(None, map(_find_period, values)))
    if len(periods) < 2:
        return values
    column.doubts.append(
        "has amounts for different periods or measures, and all but the commonest are nil; "
        "--field NAME:text keeps them all as text"
    )
    kept = ("", periods.most_common(1)[0][0])
    return [each for each in values if _find_period(each) in kept]


def _find_period(value: NumberParts) -> str:
    """What an amount is paid for: a span of time, or else the first letter of a measure."""
    if named := vocabulary.PERIODS.search(f"{value.lead} {value.trail}".lower()):
        return str(named.lastgroup)
    return re.sub(r"^\W*(?:per|pro|an?\b)?\W*", "", value.trail)[:1] if _PERIOD.match(value.trail) else ""


def choose_leads(values: list[NumberParts], column: Column, *, is_money: bool, is_sure: bool) -> Chosen:
    """Expressions for the words before the numbers, and the values that have one of them."""
    seen = Counter(each.lead for each in values)
    most = _MOST_WORDS_OF_A_ROLE if is_sure else _MOST_WORDS

    def is_fit(lead: str) -> bool:
        word = "_".join(lead.lower().strip(" (:：").split())
        if not lead or word in vocabulary.BESIDE_NUMBERS or (is_money and word in vocabulary.BESIDE_PRICES):
            return True
        if len(lead.split()) > most:
            return False
        if is_money and (_UNSAFE.search(lead.replace("VAT", "")) or vocabulary.CONDITION.search(lead)):
            return False
        if is_sure:
            # A lead that few values have, such as "Save", makes them something else.
            is_code = column.role in ("number", "year") and not _BEFORE_SERIAL.fullmatch(lead)
            return seen[lead] * 3 >= seen[""] and not is_code
        if (
            column.hints_at(vocabulary.NAMES)
            or has_word(lead, vocabulary.CODES)
            or not column.is_most(seen[lead])
        ):
            return False
        if is_money:
            return lead[-1] in " :：" or not lead.isascii()
        # "Chapter 5" is a name, so a leading word must be a label or known to count something.
        if all(each.trail in vocabulary.COUNTERS for each in values):
            return lead.endswith(" ")
        return lead.rstrip().endswith((":", "：")) or word in vocabulary.COUNTS or lead in ("(", "( ", "[")

    fit = [lead for lead, _ in seen.most_common() if is_fit(lead)]
    if "(" in seen and "" in seen and column.role not in ("reviews", "rating"):
        return [], []  # Among bare numbers, brackets are an accountant's minus.
    leads = list(dict.fromkeys(regex(lead.strip()) for lead in fit))
    if len(leads) > _MOST_WORDINGS:
        leads = ["", *leads[:1], _ANY_LEAD]
    if is_money:
        leads += ["", _PRICE_LEADS.get(column.site.language[:2] or "en", "")]
    elif "" in leads and column.role in vocabulary.MEASURE_ROLES:
        leads.append(_ABOUT)
    return list(dict.fromkeys(leads)) or [""], [each for each in values if each.lead in fit]


def choose_trails(
    values: list[NumberParts], column: Column, *, is_money: bool, is_sure: bool, has_unit: bool
) -> Chosen:
    """Expressions for the words after the numbers, and the values that have one of them."""
    spelt = {
        trail: _spell_trail(trail, column, is_money, is_sure, has_unit)
        for trail in {each.trail for each in values}
    }
    seen = Counter(found for each in values if (found := spelt[each.trail]) is not None)
    trails = sorted(seen, key=lambda each: (-seen[each], each))
    worded = [each for each in trails if re.match(r"[^\W\d]", each)]
    if not (is_money or has_unit):
        # Numbers of different things, such as "12 views" and "3 replies", do not make one column.
        odd = [
            each for each in worded if each[:2].lower() != worded[0][:2].lower() or seen[each] * 4 < seen[""]
        ]
        if odd and not is_sure and odd != worded:
            return [], []
        trails = [each for each in trails if each not in odd]
    kept = [each for each in values if spelt[each.trail] in trails]
    if len(trails) > _MOST_WORDINGS and not is_sure:
        trails = trails[:_MOST_WORDINGS]
    elif len(worded) > _MOST_WORDINGS:
        trails = [each for each in trails if each not in worded[1:]] + [_ANY_TRAIL]
    if is_money:
        trails += ["", "[*+~]", _REDUCTION, _PRICE_TRAILS.get(column.site.language[:2] or "en", "")]
        trails += [] if any(map(_find_period, kept)) else [_PER]
    elif "" in trails:
        trails.append("[*†]")
    return list(dict.fromkeys(trails)) or [""], kept


def _spell_trail(trail: str, column: Column, is_money: bool, is_sure: bool, has_unit: bool) -> str | None:
    """An expression for the words after a number, and their inflections. None if they make it no quantity."""
    bare = trail.strip()
    if not bare or bare == "+":
        return ""
    if is_money and re.fullmatch(_REDUCTION, bare):
        return _REDUCTION
    if _BRACKETED.fullmatch(trail) and (is_sure or is_money or has_unit):
        return r"\(.*[0-9].*\)"
    if _SCALE_OF_RATING.fullmatch(trail) or (is_money and _PERIOD.fullmatch(trail)):
        return regex(bare)
    if column.hints_at(vocabulary.FLOORS) and re.fullmatch("/ ?[0-9]+[^0-9]*", bare):
        return "/ ?[0-9]+[^0-9]*"
    if is_money and is_sure and re.fullmatch(r"[^0-9$€£]*[0-9]+ ?%[^0-9]*", bare):
        return "[^0-9]*[0-9]+ ?%[^0-9]*"
    is_long = len(bare.split()) > (_MOST_WORDS_OF_A_ROLE if is_sure else _MOST_WORDS)
    if is_long or re.search(r"[\d⁰¹⁴-⁹]|^[²³]", bare) or vocabulary.NOT_A_UNIT.search(bare.lower()):
        return None
    if is_money:
        is_named = column.hints_at(vocabulary.NAMES) and not is_sure
        return None if is_named or _UNSAFE.search(bare) or re.match("[A-Za-z]", trail) else regex(bare)
    if column.role == "number" and re.search("[A-Za-z]", bare):
        return None
    if not (is_sure or _is_unit(trail, column, has_unit)):
        return None
    return _STEM.sub(lambda word: word[0][: max(3, len(word[0]) - 3)] + "[^ 0-9]*", regex(bare), count=2)


def _is_unit(trail: str, column: Column, has_unit: bool) -> bool:
    """Whether words leave a number a quantity, where no role says that it is one."""
    bare = trail.strip(" .)]").lower()
    if column.hints_at(vocabulary.NAMES) or has_word(trail, vocabulary.CODES):
        return False
    if not bare:
        return trail.strip() != "."
    if has_unit:
        return trail[0] == " " and (
            sum(text.endswith(trail) for text in column.numeric) * 2 > max(2, len(column.texts))
            and " " not in bare
        )
    if trail[0] == " " and bare.split()[-1] in vocabulary.COUNTS:
        return True
    # "5 Broadway" is a name, and "5 Beds" is not; German gives every noun a capital.
    is_plural = any(text.lower().endswith(f" {bare.removesuffix('s')}s") for text in column.numeric)
    named = trail.istitle() and not is_plural and column.site.language[:2] != "de"
    return (
        bool(_UNIT_WORD.fullmatch(trail.removesuffix(")")))
        and not named
        and bare not in month_numbers(column.site.language)
    )
