"""Values within one text: a label before it, or several things that the template joins."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from xqmid.mine.sampling import spread
from xqmid.values.shapes import A_PRICE, AGO, DAY, MONTH, TIME, has_content, has_digit, kind_of
from xqmid.xquery import regex

# A template holds when this share of the texts follows it.
_MOST = 0.85
# Past this median length a text is prose, and only a date that opens it is set apart.
_LINE = 120
_SEPARATORS = (" | ", "|", " · ", "·", " • ", "•", " — ", " – ", " - ", " / ", " » ", " → ", "; ")
_JOINING_WORDS = (" by ", " on ", " in ", " von ", " par ", " por ", " at ")
_LABEL = re.compile(r"[^\d:：]{1,30}?[:：](?!//) ?")
_INNER_LABEL = re.compile(r" [^\W\d]{2,20} ?[:：] ?")
_BYLINE = re.compile(r"(?:(?:[Pp]osted|[Ww]ritten|[Ss]tarted|[Pp]ublished) )?(?:[Bb]y|[Vv]on|[Pp]ar|[Pp]or) ")
_WEEKDAY = "(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? "
_WHEN = rf"(?:{_WEEKDAY})?(?:{DAY}|{AGO})(?:(?:\([^()]{{1,3}}\))?(?:,| at| -)? ?{TIME})?"
#: A date is no stretch of a longer number, such as an ISBN.
_TYPED = (re.compile(rf"(?<![\da-z])(?<!\d[-/.])(?:{_WHEN})(?!\d|[-/.]\d)"), A_PRICE)
#: Punctuation that a template leaves at the start and at the end of a value.
_OPENS = re.compile(r"(?:[,;:|·•»→)\] ]|[–—/.-] )+")
_CLOSES = re.compile(r"(?:[,;|·•(\[ ]| [–—/»›→-])+$")
#: A span of days is one value, and its end no date of its own.
_SPAN = re.compile(rf"{MONTH} \d\d? ?[–-] ?(?:{MONTH} )?\d\d?,|\b\d\d?(?: {MONTH})? ?[–-] ?\d\d? {MONTH}")
_TOKEN = re.compile(r"\d+|[^\W\d년월일年月日전前]+|.")
_AMOUNT = re.compile(r"\d.*\d[⁰¹²³⁴-⁹]*|\d[⁰¹²³⁴-⁹]*")


@dataclass(frozen=True)
class Cut:
    """One value within a text."""

    #: As `Field.cut`.
    expression: str
    label: str = ""
    beside: str = ""

    def apply(self, texts: list[str]) -> list[str]:
        """The value within each text; empty where there is none."""
        if not self.expression:
            return texts
        match = re.compile(self.expression).match
        return [found[1].strip() if (found := match(text)) else "" for text in texts]


@dataclass(frozen=True)
class _Piece:
    expression: str
    is_value: bool = False
    label: str = ""
    beside: str = ""


def trimmed(texts: list[str], *, loose: bool, labelled: bool) -> Cut:
    """The cut that takes a constant label off `labelled` texts, and stray punctuation off `loose` ones."""
    texts = spread(texts, 200)
    is_marked = (
        labelled and len(texts) > 2 and all(_CLOSES.search(text[-3:]) and has_content(text) for text in texts)
    )
    before, after, texts = _edges(texts) if loose or is_marked else ("", "", texts)
    lead = (_lead(texts) if labelled else None) or _Piece("")
    if not (before or after or lead.expression):
        return Cut("")
    start = (f"[{before}]*" if before else "") + (f"(?:{lead.expression})?" if lead.expression else "")
    # Reluctant quantifiers are many times slower in Saxon.
    return Cut(f"^{start}(.*[^{after}])[{after}]*$" if after else f"^{start}(.+)$", lead.label, lead.beside)


def _edges(texts: Sequence[str]) -> tuple[str, str, list[str]]:
    """The marks that the texts start and end with, each for a character class, and the bare texts."""
    starts: set[str] = set()
    ends: set[str] = set()
    bare = []
    for text in texts:
        start, end = _OPENS.match(text), _CLOSES.search(text, max(0, len(text) - 8))
        starts.update(start[0] if start else "")
        ends.update(end[0] if end else "")
        bare.append(text[start.end() if start else 0 : end.start() if end else None])
    return regex("".join(sorted(starts))), regex("".join(sorted(ends))), bare


def parts(texts: list[str]) -> list[Cut]:
    """A cut for each of the values that the texts join; none if they hold one value."""
    texts = spread(texts, 30)
    if len(set(texts)) < 2:
        return []
    pieces = _pieces(texts, 0)
    values = [at for at, piece in enumerate(pieces) if piece.is_value]
    if len(values) < 2:
        return []
    pieces[-1] = replace(pieces[-1], expression=pieces[-1].expression.replace("+?", "+").replace("*?", "*"))
    cuts = []
    for at in values:
        body = "".join(
            f"({each.expression})" if number == at else each.expression for number, each in enumerate(pieces)
        )
        cuts.append(Cut(f"^{body}$", pieces[at].label, pieces[at].beside))
    return cuts


def _lead(texts: list[str]) -> _Piece | None:
    for expression in (_LABEL, _BYLINE):
        starts = Counter(
            found[0] for text in texts if (found := expression.match(text)) and found.end() < len(text)
        )
        for start, count in starts.most_common(1):
            if count >= _MOST * len(texts) and count > 1:
                if expression is _LABEL:
                    return _Piece(regex(start.strip()), label=start.strip(" :："))
                return _Piece(regex(start), beside=start.strip())
    return None


def _pieces(texts: list[str], depth: int) -> list[_Piece]:
    """The template of some texts, as values and the constant text between them."""
    if lead := _lead(texts):
        strip = re.compile(rf"^{lead.expression} ?").sub
        first, *rest = (
            _pieces([strip("", text) for text in texts], depth + 1) if depth < 4 else [_Piece(".+?", True)]
        )
        return [_Piece(lead.expression), replace(first, label=lead.label, beside=lead.beside), *rest]
    whole = [_Piece(".+?", is_value=True)]
    sizes = sorted(map(len, texts))
    long = sizes[len(sizes) // 2] > _LINE
    if depth > 3 or not any(has_digit(text) or "|" in text or not text.isascii() for text in texts):
        return whole
    if not long:
        inner = Counter(label for text in texts for label in set(_INNER_LABEL.findall(text)))
        labels = [label for label, count in inner.most_common(3) if count >= _MOST * len(texts)]
        for separator in (*_SEPARATORS, *sorted(labels)):
            if pieces := _joined(texts, separator, depth):
                return pieces
    for typed in _TYPED:
        if pieces := _around(texts, typed, depth, at_start=long):
            return pieces
    for separator in () if long else _JOINING_WORDS:
        if (
            len(texts) > 3
            and all(separator in text for text in texts)
            and (pieces := _joined(texts, separator, depth))
        ):
            return pieces
    return whole


def _joined(texts: list[str], separator: str, depth: int) -> list[_Piece]:
    count, often = Counter(text.count(separator) for text in texts).most_common(1)[0]
    if not 0 < count < 6 or often < max(2, _MOST * len(texts)):
        return []
    rows = [
        [part.strip() for part in text.split(separator)] for text in texts if text.count(separator) == count
    ]
    if any(part.count("(") != part.count(")") for part in rows[0]):
        return []
    if separator.strip() in "–-" and any(map(_SPAN.search, texts)):
        return []
    if separator in _JOINING_WORDS and any(len(set(column)) == 1 for column in zip(*rows, strict=True)):
        return []
    if separator in (" - ", " – ", " / ") and not any(
        kind_of(each) != kind_of(rows[0][0]) or (has_content(each) and not has_digit(each))
        for each in rows[0]
    ):
        return []  # a range or a fraction
    pieces: list[_Piece] = []
    for at, column in enumerate(zip(*rows, strict=True)):
        own = _pieces(list(column), depth + 1) if any(map(has_content, column)) else [_Piece(".*?")]
        if at:
            pieces.append(_Piece(f" ?{regex(separator)} ?"))
            if separator[-2:].strip()[-1:] in ":：":
                own[0] = replace(own[0], label=separator.strip(" :："))
            elif separator in _JOINING_WORDS:
                own[0] = replace(own[0], beside=separator.strip())
        if len(separator.strip()) == 1 and separator.strip() in "|·•":
            # One part more on a later page then leaves them all out, rather than shifting them.
            own = [
                replace(each, expression=each.expression.replace(".+?", f"[^{separator.strip()}]+?"))
                for each in own
            ]
        pieces += own
    return pieces


def _around(texts: list[str], typed: re.Pattern[str], depth: int, *, at_start: bool) -> list[_Piece]:
    """The template of texts that each hold one date or price among other things."""
    hits = []
    for text in filter(has_digit, texts):
        found = typed.match(text) if at_start else typed.search(text)
        if found and (at_start or not typed.search(text, found.end())):
            hits.append(found)
    if len(hits) < max(2, _MOST * len(texts)) or any(map(_SPAN.search, texts)):
        return []
    forms = sorted({_form(hit[0], typed) for hit in hits}, key=lambda form: (-len(form), form))
    before = _side([hit.string[: hit.start()] for hit in hits], depth, leads=True)
    after = _side([hit.string[hit.end() :] for hit in hits], depth, leads=False)
    if len(forms) > 4 or not any(piece.is_value for piece in (*before, *after)):
        return []
    return [*before, _Piece(f"(?:{'|'.join(forms)})" if forms[1:] else forms[0], is_value=True), *after]


def _form(text: str, typed: re.Pattern[str]) -> str:
    """An expression for any date or price that is spelt as this one is."""
    if typed is A_PRICE:
        return r"\d(?:[\d., ]*\d)?[⁰¹²³⁴-⁹]*".join(map(regex, _AMOUNT.split(text)))
    form = ""
    for token in _TOKEN.findall(text):
        if token.isdigit():
            form += r"\d{4}" if len(token) == 4 else r"\d\d?"
        else:
            constant = token in ("ago", "at", "de") or not token.isalpha() or token in "년월일年月日전前"
            form += regex(token) if constant else "" if form.endswith(r"[^\d ]+") else r"[^\d ]+"
    return form


def _side(texts: list[str], depth: int, *, leads: bool) -> list[_Piece]:
    """The template of what stands before a date or price, if it `leads`, or after it."""
    if not any(texts):
        return []
    start, end, bare = _edges(texts)
    kept = [text for text in bare if has_content(text)]
    if len(set(kept)) < 2 or max(map(len, kept)) < 4:
        return [_Piece(r"[^\d]*?" if leads and not any(map(has_digit, kept)) else ".*?" if leads else ".*")]
    joint = ""
    words = {text.rpartition(" ")[2] for text in kept}
    if leads and len(words) == 1 and all(" " in text for text in kept):
        joint, kept = f" {regex(words.pop())}", [text.rpartition(" ")[0] for text in kept]
    inner = _pieces(kept, depth + 1) if len(kept) == len(texts) else [_Piece(".*?", is_value=True)]
    closing = (f"(?:{joint})?" if joint else "") + (f"[{end}]*" if end else "")
    return [*[_Piece(f"[{start}]*")] * bool(start), *inner, *[_Piece(closing)] * bool(closing)]
