"""Proposes cuts: regular expressions that take one value out of a text that holds several.

Each expression means the same in Python and in XQuery.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from xqmid.mine.labels import leading_label
from xqmid.roles.vocabulary import match_names
from xqmid.values.shapes import COLONS, MONTH, classify, has_digit, is_dated
from xqmid.values.units import find_scale, find_unit
from xqmid.xquery import regex

#: A text that is longer than this is prose, and only a date that opens it is set apart.
LONGEST_LINE = 200

_NUMBER = r"\d(?:[\d.,]*\d)?"
_FIGURE = r"\d(?:[.,]?\d| \d{3})*"
_AMOUNT = rf"{_FIGURE}[⁰¹²³⁴-⁹]*[kKM만万]?"
_WORD = r"[^ \d,;:|·•()]"
#: Stands for a month's name in `_DAYS`. A cut spells it so, while tokens are found by the names themselves.
_MONTH = r"[JFMASOND][a-zäA-Z]{2,8}\.?"
#: A town after its postal code, which may look like a count and its caption.
_TOWN = re.compile(r"\b\d{4,5} [A-ZÀ-Þ]\D+$")
_POSTAL_TOWN = re.compile(r"\d{5}(?: /)? ([A-ZÀ-Þ][^\d,(|·]+)")
_DAYS = (
    r"\d{4}[./\-] ?\d\d?[./\-] ?\d\d?",
    r"\d\d?[./\-]\d\d?[./\-]\d\d(?:\d\d)?",
    r"(?:\d{4} ?[年년] ?)?\d\d? ?[月월] ?\d\d? ?[日일]",
    rf"\d\d?(?:st|nd|rd|th|\.| de)? ?{_MONTH}(?:,? \d{{4}})?",
    rf"{_MONTH} ?\d\d?(?:st|nd|rd|th)?(?:[–\-]\d\d?)?(?:,? \d{{4}})?",
    r"\d\d?(?:\.| de)? [^ \d]{3,10}(?: de)? (?:19|20)\d\d",
    r"(?:\d+|an?) ?[A-Za-z]+ [Aa]go",
    r"vor \d+ [A-Z][a-z]+",
    r"\d+ ?[^ \d]{1,2} ?[전前]",
    r"\d\d?\.\d\d\.",
    r"(?:19|20)\d\d[./]\d\d",
    r"(?:0\d|1[0-2])/[0-3]\d",
)
_CLOCK = r"\d\d?(?:(?::\d\d){1,2}(?: ?[AaPp]\.?[Mm]\.?)?| ?[ap]m| ?[AP]M)"
_TIME = rf"{_CLOCK}(?: ?[–~\-] ?{_CLOCK})?"
_AT_TIME = rf"(?:(?:,| at| um| [@|\-])? ?{_TIME})?"
_MOMENT = re.compile(rf"(?<!\d)(?:{'|'.join(_DAYS).replace(_MONTH, MONTH)}|{_TIME})(?!\d)")
_DAY = "|".join(_DAYS[:6]).replace(_MONTH, MONTH)
#: A span of days, a negative number, and an amount in several orders of magnitude.
_COMPOUND = re.compile(
    rf"(?:{_DAY})(?: ?[–~\-] ?| to | bis )(?:{_DAY})(?!\d)|(?<![^ (])[−\-]\d|\d[억億] ?\d[\d,]*[만万]?"
)
_ENTITY = re.compile(
    "|".join(f"(?P<day{at}>{day.replace(_MONTH, MONTH)})(?!\\d)" for at, day in enumerate(_DAYS))
    + rf"|(?P<time>{_TIME})"
    + r"|(?P<sign>(?:[A-Z]{1,2}\$|[$€£¥￥₩₹₽₺฿]|\b(?:USD|EUR|CHF|Rs\.?)) ?)?"
    + rf"(?P<number>{_AMOUNT}(?<![kKM](?=[a-zB])))"
    + r"(?:(?: ?[–~\-] ?| to )[$€£]?\d[\d.,]*[kK]?)?\+?(?: ?(?P<unit>[%€$£₽㎡°]|m²|[^\W\d_]{1,3}))?"
)
_SEPARATOR = re.compile(
    r"[|·•»›→;()（）\[\]@]|, | [—–/-] |(?<=[^\x00-\x7f])/"
    r"|(?<![^ ])(?:[Bb]y|on|in|at|[Vv]on|am|par|por|with|from)(?= )"
    r"|(?P<label>(?:(?<![^ ])[A-ZА-Я][^\W\d]+ )?[^\W\d]+\.? ?[:：])(?!//)|(?P<word>[^\W\d]{2,})(?= ?\d)"
)
_BYLINE = re.compile(r"(?:[A-Za-z]+(?:ed|en) )?(?:[Bb]y|[Vv]on|[Pp]ar|[Pp]or) ")
_LEAD = re.compile(r"((?:[^\W\d]{2,} ){1,3}?)([$€£¥]? ?\d.*|(?:[A-Z][a-z]+,? ){1,2}\d\d?[a-z]*,? \d{4}.*)")
_TAIL = re.compile(r"\d[\d.,:]*[kKM%]? ([^\W\d]{3,}(?: [^\W\d]{3,})?)")
_FIGURES = ("money", "date", "number", "time", "percent")
_STRAY = re.compile(r"^(?:[,:;|·•)]|[–—/.-] )|(?:[,;|·•(]| [–—/-])$")
#: Punctuation that a template leaves around a value. A dash that no space follows is a minus.
_LEADING, _TRAILING = r"[ ,:;|·•—/)]*(?:[–.\-] )?", r"[ ,:;|·•–—/(\-]*"
#: What each kind of cut costs, beyond the cost of cutting. Those that rest on no word or sign cost most.
_COSTS = {"labelled": 0.0, "quantity": 0.1, "money": 0.2, "date": 0.2, "time": 0.2, "number": 0.5, "gap": 1.0}


class Cut(NamedTuple):
    #: As `Field.cut`.
    expression: str
    #: What it finds: date, time, money, quantity, number, labelled, or a gap between such things.
    kind: str
    #: The words before the value, if they are its label.
    label: str = ""

    @property
    def cost(self) -> float:
        return _COSTS[self.kind] + len(self.expression) / 1000


@lru_cache(maxsize=4096)
def _compiled(expression: str) -> re.Pattern[str]:
    return re.compile(expression)


@lru_cache(maxsize=65536)
def find_cut(expression: str, text: str) -> tuple[int, str]:
    """Where the cut's value starts in the text, and the value; empty where there is none."""
    found = _compiled(expression).match(text)
    return (found.start(1), found[1].strip()) if found and found[1] else (0, "")


def apply_cut(expression: str, text: str) -> str:
    return find_cut(expression, text)[1] if expression else text


class _Token(NamedTuple):
    #: One of `Cut.kind`, or "mark" for a separator.
    kind: str
    expression: str
    label: str = ""


#: What lies after the nth such token, or the start, and before another token, or the end.
_Gap = tuple[_Token | None, int, _Token | None]


@lru_cache(maxsize=16384)
def _tokenize(text: str) -> tuple[_Token, ...]:
    """The dates, amounts, labels and separators of a text, in order."""
    if text.startswith(("Re: ", "RE: ", "AW: ")):
        return ()
    text = text if len(text) <= LONGEST_LINE else text[:30]
    found = (
        [(each.start(), each.end(), _entity(each)) for each in _ENTITY.finditer(text)]
        if has_digit(text)
        else []
    )
    for each in _SEPARATOR.finditer(text):
        is_word = each["word"] and max(match_names(each[0]).values(), default=0) < 1
        if not is_word and not any(start < each.end() and each.start() < end for start, end, _ in found):
            label = each["label"] or each["word"]
            mark = f" {each[0]} " if each[0].isalpha() and not label and each.start() else each[0]
            found.append(
                (each.start(), each.start(), _Token("labelled" if label else "mark", regex(mark), label))
            )
    return tuple(token for _, _, token in sorted(found))


def find_entities(text: str) -> list[str]:
    """The kind of each date, time, amount and number in a text."""
    return [token.kind for token in _tokenize(text) if token.kind not in ("mark", "labelled")]


def find_extents(text: str) -> list[tuple[int, int]]:
    """Where each date and time starts and ends in a text."""
    return [each.span() for each in _MOMENT.finditer(text)]


@lru_cache(maxsize=16384)
def find_inseparable(text: str) -> list[tuple[int, int]]:
    """Where each date, time and compound figure starts and ends in a line."""
    line = text[:LONGEST_LINE]
    return [*find_extents(line), *(each.span() for each in _COMPOUND.finditer(line))]


def _entity(found: re.Match[str]) -> _Token:
    name = str(found.lastgroup)
    if name.startswith("day"):
        return _Token("date", _DAYS[int(name[3:])])
    if name == "time":
        return _Token("time", _TIME)
    if sign := (found["sign"] or "").strip():
        return _Token("money", rf"{regex(sign)} ?{_AMOUNT}(?: ?[–~\-] ?{regex(sign)}{_AMOUNT})?")
    if (unit := found["unit"]) and unit != "out":
        if unit in "€$£₽원円元":
            return _Token("money", rf"{_AMOUNT}(?: ?[–~\-] ?{_AMOUNT})?\+? ?{regex(unit)}")
        if unit in "%°":
            return _Token("quantity", rf"[+−\-]?{_FIGURE}(?: ?[–~\-] ?\d[\d.,]*)? ?{unit}[CF]?")
        ending = rf"{_WORD}*" if unit.isalpha() else ""
        ending += rf"(?: {_WORD}+)?" if unit.lower() in ("sq", "squ", "cu", "cub", "fl") else ""
        return _Token("quantity", rf"{_FIGURE}(?: ?[–~\-] ?\d[\d.,]*)?[kKM만]?\+? ?{regex(unit)}{ending}")
    return _Token("number", f"{_NUMBER}[kKM]?")


def propose_cuts(texts: list[str], records: int, *, gaps: bool) -> Iterator[Cut]:
    """The cuts that enough of the texts call for; with `gaps`, also those for what lies between tokens."""
    lines = [_tokenize(text) for text in texts]
    counts = Counter(token for line in lines for token in set(line))
    least = max(min(2, records), 0.1 * records)
    if days := [day for day in _DAYS if counts[_Token("date", day)]]:
        date = _Token("date", f"(?:{'|'.join(days)})" if days[1:] else days[0])
        lines = [tuple(date if token.kind == "date" else token for token in line) for line in lines]
        counts = Counter(token for line in lines for token in set(line))
    common = [token for token, count in counts.items() if count >= least]
    for token in sorted(common, key=lambda token: (-counts[token], token))[:10]:
        yield from _entity_cuts(token, lines, least)
    marks = {token for token in common if token.kind == "labelled" or counts[token] > 0.4 * records}
    if (
        gaps
        and marks
        and any(line[1:] or not _is_whole(line, text) for line, text in zip(lines, texts, strict=True))
    ):
        plain = {token for token in marks if token.kind in ("mark", "labelled")}
        bars = {token for token in plain if token.expression.strip("\\") in "|·•"}
        for kept in dict.fromkeys(map(frozenset, (bars, plain, marks))):
            yield from _gap_cuts([[each for each in line if each in kept] for line in lines], least)


def _is_whole(line: tuple[_Token, ...], text: str) -> bool:
    """Whether a text with one token or none has nothing else."""
    return not line or bool(_compiled(line[0].expression).fullmatch(text))


def _entity_cuts(token: _Token, lines: list[tuple[_Token, ...]], least: float) -> Iterator[Cut]:
    kind, value = token.kind, token.expression
    if kind == "mark":
        return
    if kind == "labelled":
        after = Counter(second for line in lines for first, second in pairwise(line) if first == token)
        for following, count in after.most_common(1):
            if count >= least and following.kind not in ("mark", "labelled"):
                yield Cut(f"^.*?{value} ?({following.expression}).*$", kind, token.label)
        return
    yield Cut(f"^.*?({value}).*$", kind)
    if kind == "date" and any(line.count(token) > 1 for line in lines):
        yield Cut(rf"^.*?({value}(?:(?: ?[–~\-] ?| to | bis ){value})?).*$", kind)
    if kind == "date" and any(each.kind == "time" for line in lines for each in line):
        yield Cut(f"^.*?({value}{_AT_TIME}).*$", kind)
        yield Cut(f"^.*?({_CLOCK},? {value}).*$", kind)
    if kind != "quantity" and sum(line.count(token) > 1 for line in lines) >= least:
        yield Cut(
            rf"^.*?{value}[^\d.,⁰¹²³⁴-⁹]+?({value}).*$"
            if kind == "number"
            # Saxon does not backtrack into a group that is reluctantly optional.
            else rf"^.*?{value}(?:|[^\d].*?)({value}).*$",
            kind,
        )


def _gap_cuts(lines: list[list[_Token]], least: float) -> Iterator[Cut]:
    """Cuts from the start or from one token, to the next token or to the end."""
    gaps: Counter[_Gap] = Counter()
    lasts: Counter[_Token] = Counter()
    for line in lines:
        seen: Counter[_Token] = Counter()
        own: set[_Gap] = {(None, 0, token) for token in line[:3]}
        for left, right in pairwise([*line[:6], None]):
            if left:
                seen[left] += 1
                own |= {(left, seen[left], right), (left, seen[left], None)}
                lasts[left] += seen[left] == 2
        gaps.update(own)
    for (left, nth, right), count in sorted(gaps.items(), key=lambda gap: (-gap[1], str(gap[0])))[:12]:
        if count >= least:
            start = (
                ""
                if not left
                else f".*?{left.expression}"
                if nth == 1
                else f"(?:.*?{left.expression}){{{nth}}}"
            )
            # Without a space after it, a figure would give up its last characters to make a match.
            start += "[ ,;|·•/)]" if left and left.kind not in ("mark", "labelled") else ""
            end = f"{right.expression}.*" if right else ""
            is_figure = bool(right and right.kind not in ("mark", "labelled"))
            yield _gap(start, end, left.label if left else "", may_lack=is_figure)
    for token, count in sorted(lasts.items()):
        if count >= least and token.kind == "mark":
            yield _gap(f".*{token.expression}", "")
            yield Cut(f"^(.*){token.expression}.*$", "gap")
    for token in sorted({token for line in lines for token in line if token.kind == "mark"}):
        if len(mark := token.expression.strip("\\")) == 1 and mark in "|·•":
            # The first part that has no digits, wherever it stands.
            yield Cut(rf"^(?:[^{mark}]*\d[^{mark}]*[{mark}])*([^{mark}\d]+)(?:[{mark}].*)?$", "gap")


def trim(texts: list[str], *, labelled: bool) -> Cut | None:
    """The cut that takes stray punctuation off the texts and, if `labelled`, the template's words too."""
    lead, tail = (
        (_recurring(texts, _find_lead, 0.85), _recurring(texts, _find_tail, 1)) if labelled else ("", "")
    )
    if all(map(_TOWN.search, texts)) and not match_names(tail):
        tail = ""
    if lead or tail:
        end = tail and f" {regex(tail.removesuffix('s'))}s?"
        return _gap(lead and f"(?:{regex(lead)})?", end, lead if lead.endswith(COLONS) else "")
    return _gap("", "") if 2 * sum(bool(_STRAY.search(text)) for text in texts) >= len(texts) else None


def is_town(text: str) -> bool:
    """Whether a text is a postal code of five digits with its town, and so one value."""
    found = _POSTAL_TOWN.fullmatch(text)
    return bool(found and not match_names(found[1]))


def _recurring(texts: list[str], find: Callable[[str], str], share: float) -> str:
    words, count = Counter(map(find, texts)).most_common(1)[0]
    return words if count >= max(2, share * len(texts)) and words not in texts else ""


def _find_lead(text: str) -> str:
    """A label, a "by", or the words before a date, an amount or a count."""
    if label := leading_label(text):
        return label
    if byline := _BYLINE.match(text):
        return byline[0]
    found = _LEAD.fullmatch(text)
    is_caption = found and not found[1].isupper() and not _ENTITY.match(text)
    return found[1] if found and is_caption and classify(found[2]) in _FIGURES else ""


def _find_tail(text: str) -> str:
    """The words after a count or a time, unless they are its unit."""
    found = _TAIL.fullmatch(text)
    is_caption = found and not (
        find_unit(found[1]) or find_scale(found[1].split()[0], "") or is_dated(found[1])
    )
    return found[1] if found and is_caption and classify(text) not in ("money", "date") else ""


def _gap(start: str, end: str, label: str = "", *, may_lack: bool = False) -> Cut:
    """The cut of what follows `start`, up to `end` if that comes. With `may_lack`, `end` may come at once."""
    # Reluctant quantifiers are many times slower in Saxon.
    value = f"(.+?){_TRAILING}(?:{end})?" if end else f"(.*[^{_TRAILING[1:-1]}){_TRAILING}"
    value = f"(?:{end}|{value})" if may_lack else value
    return Cut(f"^{start}{_LEADING}{value}$", "labelled" if label else "gap", label or "")
