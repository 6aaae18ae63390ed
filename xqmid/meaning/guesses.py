"""Names that a field's values suggest, for where the page gives it none."""

import re
from collections import Counter
from collections.abc import Iterator
from statistics import median

from xqmid.mine.mirror.runs import RUN
from xqmid.pattern import Evidence
from xqmid.values.shapes import TIME, has_colon, has_digit, is_priced

#: Words for a name, and the reason for them.
Guess = tuple[str, str]

BYLINE = re.compile(r"(?:^|\W)(?:by|von|par|por|door)\W*$", re.IGNORECASE)
UNIT = "the words beside its numbers"
#: A look names a field if this share of its values have it.
_MOST = 0.8
_SINCE = (
    r"(?i:\d.{3,30} (?:ago|siden|sedan|geleden|temu|fa|назад|lalu|önce)|(?:vor|il y a|hace|há) \d.{3,20})"
)
_LOOKS = {
    "time": rf"@?{TIME}(?: ?[–-] ?{TIME})?",
    "year": r"\(?(?:1[89]|20)\d\d\)?",
    "email": r"[^@\s]+@[^@\s]+\.\w+",
    "url": r"(?:https?://|www\.)\S+(?: › .*)?",
    "site": r"\(?(?:[a-z0-9-]+\.)+[a-z]{2,6}\)?",
    "percent": r"-?\d+(?:[.,]\d+)? ?%",
    "phone": r"\+?\(?\d{2,4}\)?[ .-]\d{3,4}[ .-]\d{4}",
    "code": r"#?[A-Z]{0,5}[- ]?\d[\dA-Z/-]{3,}",
    "size": r"\(?\d[\d.,]* ?[KkMG]i?[Bb]\)?",
    "date": rf"{_SINCE}|(?=[^:]*\d\D+\d)[^:]{{3,20}} {TIME}(?: [A-Z]{{3}}|\))?",
    "duration": r"(?:\d+ ?(?:h|hrs?|hours?|m|mins?|minutes)\b ?){1,2}",
    "address": r"\d+ .{2,40} (?:St|Street|Rd|Road|Ave|Avenue|Blvd|Lane|Drive)\b.{0,40}",
    "location": r"[^\d,]{2,30}, [A-Z]{2}(?: \d{5})?",
    "author": r"(?:(?:Posted|Written) )?[Bb]y .{3,40}",
    "case": r"\S.* (?:[Vv][Ss]?\.|[Vv]s) \S.*|In [Rr]e:? .*",
    "category": r"[\[【](?!\d)[^\]】]{1,20}[\]】]",
}
_PROPER_NAME = re.compile(r"[A-ZÀ-Þ][^\W\d]*\.?(?:[ '’-][A-ZÀ-Þ][^\W\d]*\.?){1,3}")
_COUNT = re.compile(r"\d[\d.,]*[kKmM]?")
_NUMBER = re.compile(r"\d(?:[\d.,/-]*\d)?")
_WORD = re.compile(
    r"(?<![^\W_])[^\W\d_]{2,15}(?![^\W_])|(?<=\d)(?:[^\W\d_\x00-\x7f]{1,4}|[A-Za-z]{2,4})$|^[^\W\d_]{2,15}(?=\d)"
)
_SMALL_WORDS = frozenset("all from in of to at on and the".split())
_LINK_PART = re.compile(
    r"[/?&_](author|user|member|profile|tag|categor(?=y|ies)|brand|genre|publisher|compan(?=y|ies))[a-z]{0,3}[/.?=]"
)
_LINKED = {"categor": "category", "compan": "company", "profile": "user"}


def guesses(texts: list[str], kind: str, evidence: Evidence) -> Iterator[Guess]:
    """Best first, for some of a plain field's values, whose commonest kind is `kind`."""
    if kind == "date" or "time" in evidence.tags[:1]:
        yield "date", "its values are dates"
    looks = [name for name, look in _LOOKS.items() if kind != "date" and _mostly(re.compile(look), texts)]
    yield from ((name, "the look of its values") for name in looks if (name, kind) != ("code", "number"))
    if unit := (kind == "number" and evidence.beside) or ("" if looks else _beside_numbers(texts)):
        yield unit, UNIT
    parts = {found[1] if (found := _LINK_PART.search(link)) else "" for link in evidence.links}
    if len(parts) == 1 and (part := parts.pop()):
        yield _LINKED.get(part, part), "where it links to"
    ends = {link.rpartition("/")[2] for link in evidence.links}
    if kind == "number" and len(evidence.links) > len(ends) == 1 and (end := ends.pop()).isalpha():
        yield end, "where it links to"
    yield from _by_sort(texts, kind, evidence)


def _by_sort(texts: list[str], kind: str, evidence: Evidence) -> Iterator[Guess]:
    """What sort of value they are, which says little but more than a position does."""
    size, is_varied = median(map(len, texts)), 2 * len(set(texts)) > len(texts)
    if kind == "number" or _mostly(_COUNT, texts):
        yield "number", "its values are numbers"
    elif kind == "text":
        if len(set(texts)) > 1 and all(map(_PROPER_NAME.fullmatch, texts)):
            yield "name", "its values are proper names"
        if size > (25 if evidence.tags[:1] in (("dd",), ("p",)) else 45):
            yield "description", "it is running text"
        elif is_varied and all(map(_is_coded, texts)):
            yield "code", "its values are largely digits"
        elif not is_varied and size < 20 and evidence.tags[:1] != (RUN,) and not any(map(has_digit, texts)):
            yield "tag", "it holds one of a few words"


def _is_coded(text: str) -> bool:
    return sum(map(str.isdigit, text)) > max(3, len(text) / 4) and not (has_colon(text) or is_priced(text))


def _mostly(look: re.Pattern[str], texts: list[str]) -> bool:
    return sum(bool(look.fullmatch(text)) for text in texts) >= _MOST * len(texts)


def _beside_numbers(texts: list[str]) -> str:
    """The few words that most of the texts have around their one number, as in "Cited by 12"."""
    counted = [text for text in texts if len(_NUMBER.findall(text)) == 1]
    phrases = [" ".join(_WORD.findall(text)).lower() for text in counted]
    worded = Counter(f"{each}s" if f"{each}s" in phrases else each for each in phrases)
    for words, count in worded.most_common(1):
        if 2 * count > len(texts) and len(words.split()) <= (3 if len(set(counted)) > 2 else 1):
            return " ".join(word for word in words.split() if word not in _SMALL_WORDS)
    return ""
