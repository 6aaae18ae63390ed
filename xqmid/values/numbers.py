"""Decides whether a column holds integers, decimals or money, and how the site spells them."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from decimal import Decimal

from xqmid.pattern import ValueType
from xqmid.values import locales, numerals, vocabulary
from xqmid.values.column import Column, has_word
from xqmid.values.currencies import WORD_LIKE, find_currency, settle_currency
from xqmid.values.number_parts import NumberParts, Subject, read_scaled_unit, split_number
from xqmid.values.number_words import choose_leads, choose_trails, keep_one_period, read_words
from xqmid.values.spelling import (
    ARROWS,
    BARE_FRACTIONS,
    LOCAL_PRICES,
    PRICE_REWRITES,
    RAISED,
    SPACED_CENTS,
    UNSAID_MYRIADS,
    NumberSpelling,
    rewrite,
    to_type,
)
from xqmid.values.units import Unit, find_scale, find_unit, list_units

#: Among bare numbers, more odd values with digits than this share suggest codes or sizes.
_MOST_MISFITS = 0.25
#: Stand-ins for a number are few ("Free", "Sold out"); more different words than this are names.
_MOST_WORDINGS = 4
_MOST_SHAPES = 6
#: A minor unit's sign, with the replacement for an amount in it, less its cents.
_MINOR_UNITS = {"¢|￠|c": r"\$0.{}", "p": "£0.{}", "ct|Cent": "0,{}€"}
#: Ratings as class names spell them: 4-5 and 45.
_DRAWN_RATING = ("^[^0-9]*([0-5])[_\\-]?([0-9])$", "$1.$2")
#: Scaling words that a later page may be the first to show.
_USUAL_SCALES = {"ko": "천 만", "ja": "万", "zh": "万 萬", "de": "K Tsd. Mio.", "ru": "K тыс. млн"}
#: Those in which a litre of fuel costs under ten, with three decimals.
_FUEL_CURRENCIES = ("", "USD", "EUR", "GBP", "CAD", "AUD", "NZD", "CHF", "BRL")
_IN_LABEL = re.compile(r"[(\[,] ?(?:in )?([^(),\[\]]+)[)\]]?$| in (\S+)$")
_TO_ZERO = str.maketrans("123456789", "0" * 9)


def infer_number(column: Column) -> ValueType | None:
    """The integer, decimal or money type of the column, if it has one."""
    language, words = column.site.language, read_words(column)
    if not (column.is_most(len(column.numeric)) or (_is_sure(column) and (column.numeric or words))):
        return None
    rewrites = _choose_rewrites(column)
    texts = [rewrite(text, rewrites) for text in column.numeric] if rewrites else column.numeric
    subject = _find_subject(column, texts)
    split = ((text, split_number(text, language, subject)) for text in texts)
    found = {
        text: parts for text, parts in split if parts and all(map(numerals.list_readings, parts.numbers))
    }
    values = [found[text] for text in texts if text in found]
    is_money = _is_money(values, column, subject)
    if subject == "money" and not is_money and values:
        return None
    if is_money and subject != "money":
        values = [each for text in texts if (each := split_number(text, language, "money"))]
        subject = "money"
    if not is_money:
        values = [each for each in values if each.sign == "#"]
    elif not _is_sure(column):
        values = [each for each in values if each.sign != "#"]
    has_unit = any(
        (read := read_scaled_unit(word, language, subject)) and read[1]
        for each in values
        for word in each.factors
    )
    sure = _is_sure(column)
    if is_money and column.role != "unit-price":
        values = keep_one_period(values, column)
    leads, values = choose_leads(values, column, is_money=is_money, is_sure=sure)
    trails, values = choose_trails(values, column, is_money=is_money, is_sure=sure, has_unit=has_unit)
    if not (sure or is_money or has_unit) or column.role in ("number", "year"):
        values = [each for each in values if not each.ranged]
    counted = not is_money and not has_unit and _is_counted(values, column)
    marks = _choose_marks(values, column, is_money=is_money, counted=counted)
    if marks is None and (sure or (column.is_most(len(values)) and not _are_codes(values, column))):
        column.doubts.append(
            "stays text, since its points and commas may mark thousands or fractions; learn from more pages, "
            "or keep it so with --field NAME:text"
        )
    if (
        marks is None
        or not (values or words)
        or (not is_money and not has_unit and _are_codes(values, column))
    ):
        return None
    numbers = [number for each in values for number in each.numbers]
    spelling = NumberSpelling(
        *marks,
        indian=any(re.search(r"[, ][0-9]{2}[, ]", number) for number in numbers) or language.endswith("-in"),
        mills=not is_money or any(len(number.partition(marks[1])[2]) >= 3 for number in numbers),
        raised=any(each.raised for each in values),
        leads=leads,
        trails=trails,
        signs=_list_signs(values, column, marks[1]) if is_money else {},
        majors=sorted({each.factors[0] for each in values if each.factors[1:] and not each.ranged}),
        ranged=any(each.ranged for each in values),
        words=words,
        digits=column.digits,
        rewrites=rewrites,
    )
    measured = _add_factors(spelling, values, column, subject)
    return _finish(measured, values, texts, column, counted=counted) if measured else None


def _finish(
    spelling: NumberSpelling, values: list[NumberParts], texts: list[str], column: Column, *, counted: bool
) -> ValueType | None:
    """The type, if enough of the texts are read with this spelling."""
    plain = (
        [rewrite(text, [(f"[.,]? ?([{RAISED}]{{2}})", spelling.mark + "$1")]) for text in texts]
        if spelling.raised
        else texts
    )
    matches = [
        match
        for match in map(re.compile(spelling.expression).match, plain)
        if match and _is_known(match, spelling)
    ]
    count = len(matches) + sum(text.lower() in spelling.words for text in column.texts)
    if _is_sure(column):
        if len(matches) * 2 < len(texts) or count * 4 < len(column.texts):
            return None
    elif not column.is_most(count) or not (spelling.signs or _are_mostly_numbers(len(matches), column)):
        return None
    unscaled = [each for each in values if not set(each.factors) & set(spelling.rounded)]
    divided = any(spelling.mark in number for each in unscaled for number in each.numbers)
    converted = any(spelling.factors.get(word, "1") != "1" for each in unscaled for word in each.factors)
    divided |= any("." in value for value in spelling.words.values())
    name = (
        "money"
        if spelling.signs
        else "decimal"
        if divided or converted or column.role == "rating"
        else "integer"
    )
    if column.wanted == "integer" and divided and not spelling.unit:
        column.doubts.append("has fractions, which are nil in an integer; --field NAME:decimal keeps them")
    if (
        name == "decimal"
        and not _is_sure(column)
        and (spelling.leads == ["\\("] or column.hints_at(vocabulary.TIMES))
    ):
        return None  # A bracketed fraction may be an accountant's loss, and 10.30 a time.
    is_shown = any(mark in number for each in values for number in each.numbers for mark in ".,")
    if not (is_shown or counted) and (spelling.mark == "," or not (column.site.language or spelling.signs)):
        # Nothing has shown the decimal mark, and one or two decimals are safe with either.
        other = "[.]" if spelling.mark == "," else ","
        either_mark = (f"^([^0-9]*[0-9]+){other}([0-9]{{1,2}}([^0-9.,]|$))", f"$1{spelling.mark}$2")
        spelling = replace(spelling, rewrites=[*spelling.rewrites, either_mark])
    fractions = name == "integer" and not counted and not column.wanted
    if column.wanted == "integer":
        matches = [match for match in matches if spelling.mark not in match["number"]]
    shapes = [] if spelling.rewrites and plain != column.numeric else _list_shapes(matches, spelling)
    sample = matches[0].string if matches else column.values[0]
    return to_type(
        column.wanted or name, replace(spelling, fractions=fractions, shapes=shapes, sample=sample)
    )


def _is_known(match: re.Match[str], spelling: NumberSpelling) -> bool:
    part = match.groupdict("")
    sign = f"{part.get('before', '')}#{part.get('after') or part.get('maxafter', '')}"
    factor = part.get("factor") or part.get("maxfactor", "")
    return (not spelling.signs or sign in spelling.signs) and (
        not spelling.unit or factor in spelling.factors
    )


def _is_sure(column: Column) -> bool:
    """Whether the field's role, or the user, says that it holds numbers."""
    return bool(column.wanted) or column.role in vocabulary.NUMBER_ROLES


def _are_mostly_numbers(count: int, column: Column) -> bool:
    wordings = len(set(column.texts) - set(column.numeric))
    coded = column.hints_at(vocabulary.CODES) and not column.hints_at(vocabulary.QUANTITIES)
    return count >= (1 - _MOST_MISFITS) * len(column.numeric) and wordings <= _MOST_WORDINGS and not coded


def _choose_rewrites(column: Column) -> list[tuple[str, str]]:
    if column.drawn and column.role == "rating":
        return [_DRAWN_RATING]
    text = "\n".join(column.numeric)
    found = [each for each in (*PRICE_REWRITES, *LOCAL_PRICES) if re.search(each[0], text, re.MULTILINE)]
    found += ARROWS if all(re.search(each[0], text, re.MULTILINE) for each in ARROWS) else ()
    if column.wanted == "money" or column.role in vocabulary.MONEY_ROLES:
        is_spaced = any(re.search(each[0], value) for each in SPACED_CENTS for value in column.numeric)
        found += SPACED_CENTS if is_spaced else ()
        found += UNSAID_MYRIADS if re.search(UNSAID_MYRIADS[0][0], text, re.MULTILINE) else ()
    found += BARE_FRACTIONS if re.search(r"(?m)^[-+−]?\.[0-9]", text) else ()
    for signs, amount in _MINOR_UNITS.items():
        sign = re.search(rf"(?m)(?<![0-9.,])[0-9]{{1,2}} ?({signs})(?!\w)", text)
        if sign and (
            sign[1] in "¢￠" or column.role in vocabulary.MONEY_ROLES or re.sub(r"[^$£€]", "", amount) in text
        ):
            start, end = "^([^0-9]*)", f" ?{sign[1]}([ /].*)?$"
            found.append((f"{start}([0-9]{{2}}){end}", f"$1{amount.format('$2')}$3"))
            found.append((f"{start}([0-9]){end}", f"$1{amount.format('0$2')}$3"))
    return found


def _find_subject(column: Column, texts: list[str]) -> Subject:
    if column.wanted == "money" or (column.role in vocabulary.MONEY_ROLES and not column.unit):
        return "money"
    text = "\n".join(texts)
    if column.role == "duration" or re.search(r"[0-9] ?h(?:rs?)?\.? ?[0-9]+ ?m", text):
        return "time"
    is_count = column.role in vocabulary.COUNT_ROLES or (
        not column.role and column.hints_at(vocabulary.COUNTED)
    )
    return "count" if not column.unit and (is_count or re.search(r"[0-9][kK]\b(?!\w)", text)) else ""


def _is_money(values: list[NumberParts], column: Column, subject: Subject) -> bool:
    signs = [each.sign.replace("#", "") for each in values if each.sign != "#"]
    if subject == "money":
        # With no sign, "3 reviews" and "89 m²" are no amounts, whatever their field was taken for.
        others = [
            each
            for each in values
            if "%" in each.factors or (each.sign == "#" and _names_a_thing(each.trail) and not column.wanted)
        ]
        return len(others) * 2 <= len(values)
    # "PHP 8" and "TOP 10" are names.
    named = all(sign in WORD_LIKE for sign in signs) and all(len(each.numbers[0]) <= 4 for each in values)
    return len(signs) * 2 > len(values) and (not named or column.hints_at(vocabulary.PRICES))


def _names_a_thing(words: str) -> bool:
    return has_word(words, vocabulary.COUNTS) or find_unit(words.strip()) is not None


def _is_counted(values: list[NumberParts], column: Column) -> bool:
    """Whether the numbers can only be whole."""
    words = f"{column.hint} {values[0].lead} {values[0].trail}" if values else ""
    return column.role in vocabulary.COUNT_ROLES or has_word(words, vocabulary.COUNTED)


def _choose_marks(
    values: list[NumberParts], column: Column, *, is_money: bool, counted: bool
) -> numerals.Marks | None:
    language = column.site.language
    numbers = {number for each in values for number in each.numbers}
    proven = {".": numerals.ENGLISH, ",": numerals.CONTINENTAL}.get(column.site.mark)
    usual = locales.number_marks(language) or proven
    if is_money and values:
        codes = {find_currency(_bare(each.sign), language, True) or "" for each in values}
        codes = codes if any(codes) else {_list_signs(values, column, ".").get("#", "")}
        if codes == {"EUR"} and values[0].sign[0] == "#" and language[:2] in ("", "en"):
            usual = numerals.CONTINENTAL
        usual = usual or (numerals.ENGLISH if codes & {"USD", "GBP"} else None)
        wholes = "".join(each.numbers[0] for each in values if each.raised)
        decimals = max(map(locales.minor_digits, codes))
        decimals = 0 if decimals < 3 and codes.isdisjoint(_FUEL_CURRENCIES) else decimals
        return numerals.choose_price_marks(numbers, wholes, usual, decimals, is_sure=_is_sure(column))
    if (
        usual is None
        and values
        and re.search("[\u3040-\u9fff가-힣]", values[0].lead + values[0].trail + column.hint)
    ):
        usual = numerals.ENGLISH
    whole = counted or column.role in vocabulary.LARGE_ROLES or column.hints_at(vocabulary.COUNTS)
    return numerals.choose_marks(numbers, usual, whole=whole, is_sure=_is_sure(column))


def _are_codes(values: list[NumberParts], column: Column) -> bool:
    """Whether the numbers are rather postcodes, phone numbers, versions or the like."""
    if (
        column.wanted
        or (column.role in vocabulary.NUMBER_ROLES and column.role != "number")
        or column.hints_at(vocabulary.COUNTS)
    ):
        return False
    if any(re.fullmatch("0[0-9]+", text) for text in column.numeric):
        return True
    if any(each.trail or each.factors[0] for each in values):
        return False
    numbers = [each.numbers[0] for each in values]
    if column.role == "number" and not all(re.fullmatch("[0-9,]+", number) for number in numbers):
        return True
    is_plain = not column.hints_at(vocabulary.PRICES) and not any(
        text[0] in "+-−–" for text in column.numeric
    )
    return numerals.are_codes(numbers, may_be_versions=is_plain)


def _list_signs(values: list[NumberParts], column: Column, mark: str) -> dict[str, str]:
    """The signs that the values have, and those that later pages may well have."""
    site, signs = column.site, {}
    for sign, _ in Counter(each.sign for each in values if each.sign != "#").most_common():
        divided = any(
            each.raised or mark in each.numbers[0]
            for each in values
            if each.sign == sign and not each.factors[0]
        )
        signs[sign] = settle_currency(
            _bare(sign), site.language, site.locale, site.currencies, divided=divided
        )
    codes = set(signs.values())
    if not signs or any(each.sign == "#" for each in values):
        headed = [
            settle_currency(each, site.language, site.locale, site.currencies) for each in _in_label(column)
        ]
        stated = codes or set(filter(None, headed)) or site.currencies
        signs["#"] = next(iter(stated)) if len(stated) == 1 else ""
    main, code = next(iter(signs.items()))
    place = "#{}" if main[0] == "#" and main != "#" else "{}#"
    later = {place.format("€"): "EUR", place.format("£"): "GBP"}
    if code:
        later |= {f"{code[:2]}$#": code} if main == "$#" else {}
        later |= {f"{code}#": code, f"#{code}": code} | ({main + code: code} if main[-1] == "#" else {})
    return signs | {sign: code for sign, code in later.items() if sign not in signs}


def _add_factors(
    spelling: NumberSpelling, values: list[NumberParts], column: Column, subject: Subject
) -> NumberSpelling | None:
    """The spelling with its unit and scaling words. None if the unit that is asked for does not fit."""
    language = column.site.language
    seen = Counter(word for each in values for word in each.factors if word)
    read = {word: each for word in seen if (each := read_scaled_unit(word, language, subject))}
    units = Counter(unit for word in seen.elements() if word in read and (unit := read[word][1]))
    headed = next(filter(None, map(find_unit, _in_label(column))), None)
    own = min(units, key=lambda each: (-units[each], each.size)) if units else headed
    if spelling.majors and own:
        own = min((each for each in units if each.dimension == own.dimension), key=lambda each: each.size)
    unit = find_unit(column.unit) if column.unit else own
    if spelling.signs or unit is None:
        if column.unit and not spelling.signs:
            return None
        is_small = column.role in vocabulary.SMALL_ROLES or column.hints_at(vocabulary.SMALL_ROLES)
        usual = [] if is_small else _USUAL_SCALES.get(language[:2], "K k M").split()
        if any(trail.endswith("[^0-9]*") for trail in spelling.trails):
            usual += ["million", "billion", *locales.scales(language)]
        shown = () if column.role == "rooms" else read  # A Japanese "1K" is a room with a kitchen.
        scales = {word: str(scale) for word in (*shown, *usual) if (scale := find_scale(word, language))}
        scales |= (
            {"+": "1"}
            if not spelling.signs and (not is_small or any(each.trail == "+" for each in values))
            else {}
        )
        return replace(spelling, factors=scales, rounded=list(scales))
    if own is None:
        column.doubts.append(
            f"shows no unit and is taken to be in {unit.symbol}; if it is not, use --field NAME:decimal"
        )
    elif own.dimension != unit.dimension:
        return None
    if others := sorted(each.symbol for each in units if each.dimension != unit.dimension):
        column.doubts.append(
            f"mixes {unit.symbol} with {', '.join(others)}, which is nil; "
            f"--field 'NAME:decimal {others[0]}' takes that unit instead"
        )
    known = {symbol: (1, each) for symbol, each in list_units(own or unit).items()} | read
    if not all(any(each.factors) for each in values) and (headed or len(units) <= 1):
        known[""] = 1, headed or own or unit
    factors = {
        word: _ratio(scale, each, unit)
        for word, (scale, each) in known.items()
        if each and each.dimension == unit.dimension
    }
    rounded = [word for word in factors if known[word][0] > 1]
    return replace(spelling, unit=unit.symbol, factors=factors, rounded=rounded)


def _ratio(scale: int, unit: Unit, target: Unit) -> str:
    """What turns a number of one unit into one of another, as an exact XQuery expression."""
    size = scale * unit.size
    ratio: Decimal = size / target.size
    return f"{ratio.normalize():f}" if ratio == round(ratio, 12) else f"{size} div {target.size}"


def _list_shapes(matches: list[re.Match[str]], spelling: NumberSpelling) -> list[str]:
    """The shapes of the commonest plain texts, and of such texts with a digit more or fewer."""
    forms: dict[tuple[str, str], Counter[str]] = {}
    for match in matches:
        part, (start, end) = match.groupdict(""), match.span("number")
        around = match.string[:start], match.string[end:]
        factor = part.get("factor", "")
        is_scaled = factor in spelling.rounded or spelling.factors.get(factor, "1") != "1"
        is_signed = part["minus"] or part.get("minus2")
        if (
            not (is_scaled or is_signed or re.search(f"[0-9#{RAISED}]", "".join(around)))
            and part["number"].isascii()
        ):
            forms.setdefault(around, Counter())[part["number"].translate(_TO_ZERO)] += 1
    if not forms:
        return []
    (before, after), shapes = max(forms.items(), key=lambda form: form[1].total())
    fraction = "".join(shapes.most_common(1)[0][0].partition(spelling.mark)[1:])
    common = [shape for shape, _ in shapes.most_common()] + ["0" * count + fraction for count in (1, 2, 3)]
    return [before + shape + after for shape in sorted(list(dict.fromkeys(common))[:_MOST_SHAPES], key=len)]


def _in_label(column: Column) -> Iterable[str]:
    """What may be a unit or a currency in a label such as "Weight (kg)"."""
    found = _IN_LABEL.search(column.hint.strip())
    return filter(None, found.groups()) if found else ()


def _bare(sign: str) -> str:
    return re.sub("[#() ]", "", sign)
