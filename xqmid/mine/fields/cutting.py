"""Values within one text: a label before it, or several things that the template joins."""

import re
from collections import Counter
from dataclasses import dataclass, replace

from xqmid.mine.regions.survey import spread
from xqmid.mine.shapes import AGO, DAY, MONEY, TIME, has_content, has_digit, kind_of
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
_WHEN = rf"(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? )?(?:{DAY}|{AGO})(?:(?:\([^()]{{1,3}}\))?(?:,| at| -)? ?{TIME})?"
_TYPED = [(expression, re.compile(expression)) for expression in (_WHEN, f"(?:{MONEY})")]
_OPENING = r"(?:[,;:|·•»)\]]|[–—/-] | )"
_CLOSING = r"(?:[,;|·•(\[]| [–—/-]| )"
_OPENS, _CLOSES = re.compile(f"{_OPENING}+"), re.compile(f"{_CLOSING}+$")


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


def trimmed(texts: list[str], *, loose: bool, headline: bool) -> Cut:
    """The cut that takes a constant label off the texts and, off `loose` ones, stray punctuation."""
    texts = spread(texts, 200)
    before = after = ""
    if loose and any(_OPENS.match(text) for text in texts):
        before, texts = (
            f"{_OPENING}*",
            [text[found.end() :] if (found := _OPENS.match(text)) else text for text in texts],
        )
    if loose and any(_CLOSES.search(text[-4:]) for text in texts):
        after = f"{_CLOSING}*"
    lead = _lead(texts, headline=headline)
    if not (before or after or lead):
        return Cut("")
    value = "(.+?)" if after else "(.+)"
    if not lead:
        return Cut(f"^{before}{value}{after}$")
    return Cut(f"^{before}(?:{lead.expression})?{value}{after}$", lead.label, lead.beside)


def parts(texts: list[str]) -> list[Cut]:
    """A cut for each of the values that the texts join; none if they hold one value."""
    texts = spread(texts, 200)
    if len(set(texts)) < 2:
        return []
    pieces = _pieces(texts, 0)
    values = [at for at, piece in enumerate(pieces) if piece.is_value]
    if len(values) < 2:
        return []
    cuts = []
    for at in values:
        body = "".join(
            f"({each.expression})" if number == at else each.expression for number, each in enumerate(pieces)
        )
        cuts.append(Cut(f"^{body}$", pieces[at].label, pieces[at].beside))
    return cuts


def _lead(texts: list[str], *, headline: bool) -> _Piece | None:
    for expression in (_LABEL, _BYLINE):
        starts = Counter(
            found[0] for text in texts if (found := expression.match(text)) and found.end() < len(text)
        )
        for start, count in starts.most_common(1):
            if count >= (len(texts) if headline else _MOST * len(texts)) and count > (2 if headline else 1):
                if expression is _LABEL:
                    return _Piece(regex(start.strip()), label=start.strip(" :："))
                return _Piece(regex(start), beside=start.strip())
    return None


def _pieces(texts: list[str], depth: int) -> list[_Piece]:
    """The template of some texts, as values and the constant text between them."""
    if lead := _lead(texts, headline=False):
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
    for expression, compiled in _TYPED:
        if pieces := _around(texts, expression, compiled, depth, at_start=long):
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
    if separator in (" - ", " – ", " / ") and not any(
        kind_of(each) != kind_of(rows[0][0]) or has_content(each) and not has_digit(each) for each in rows[0]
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


def _around(
    texts: list[str], expression: str, compiled: re.Pattern[str], depth: int, *, at_start: bool
) -> list[_Piece]:
    """The template of texts that each hold one date or price among other things."""
    sides = []
    for text in texts:
        if not has_digit(text):
            continue
        found = compiled.match(text) if at_start else compiled.search(text)
        if found and (at_start or not compiled.search(text, found.end())):
            sides.append((text[: found.start()], text[found.end() :]))
    if len(sides) < max(2, _MOST * len(texts)):
        return []
    pieces = []
    for at, side in enumerate(zip(*sides, strict=True)):
        kept = [
            text
            for text in (
                _CLOSES.sub("", _OPENS.sub("", each, 1) if _OPENS.match(each) else each) for each in side
            )
            if has_content(text)
        ]
        varies = len(set(kept)) > 1 and max(map(len, kept)) > 3
        if at:
            pieces.append(
                _Piece(
                    expression, is_value=True, beside=sides[0][0].strip()[-20:] if len(pieces) == 1 else ""
                )
            )
        if not varies:
            pieces.append(_Piece(".*" if at else (r".*?[^\d]" if all(side) else r"[^\d]*?")))
        elif len(kept) == len(side):
            inner = _pieces(kept, depth + 1)
            tail = Counter(text.rpartition(" ")[2] for text in kept).most_common(1)[0]
            joint = f"(?: {regex(tail[0])})?" if not at and tail[1] == len(kept) and " " in kept[0] else ""
            pieces += [_Piece(f"{_OPENING}*"), *inner, _Piece(f"{joint}{_CLOSING}*")]
        else:
            pieces += [_Piece(f"{_OPENING}*"), _Piece(".*?", is_value=True), _Piece(f"{_CLOSING}*")]
    return pieces if sum(piece.is_value for piece in pieces) > 1 else []
