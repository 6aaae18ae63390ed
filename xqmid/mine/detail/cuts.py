"""Values that share a text with the template's words or with each other: "Posted by Ann on 4 March 2015"."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import takewhile

from xqmid.mine.detail.finding import Finding
from xqmid.xquery import regex

_MARKS = "[ |·•,;:–—]*"
_LEAD = re.compile(
    rf"{_MARKS}((?:(?:posted|published|written|updated|added|reviewed)(?: by| on| in)?"
    r"|[a-z]+ed by|starring|by|on|von|par|por) )",
    re.IGNORECASE,
)
_TRAIL = re.compile(rf"( (?:by|on|in|at)){_MARKS}$")
_EDGE = re.compile("^[|·•,;:–—]|[|·•,;–—]$")
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?"
_DAY = "[0-9]{1,2}(?:st|nd|rd|th)?"
_DATE = (
    f"(?:{_MONTH} {_DAY},? [0-9]{{4}}|{_DAY} {_MONTH},? [0-9]{{4}}"
    r"|[0-9]{4}[./\-][0-9]{1,2}[./\-][0-9]{1,2}|[0-9]{1,2}[./\-][0-9]{1,2}[./\-][0-9]{4})"
    "(?:,?(?: at)? [0-9]{1,2}:[0-9]{2}(?::[0-9]{2})?(?: ?[AaPp]\\.?[Mm]\\.?)?(?: [A-Z]{2,4})?)?"
)
#: A longer text is prose that mentions a date.
_LINE_CHARACTERS = 120
#: A further label within a label's value.
_NEXT_LABEL = re.compile(
    r"[ |·•,;]+((?:[A-Z][a-z]+ ){0,2}[A-ZÀ-ÞА-Я가-힣][^\W\d_]{1,19}(?:\.|-1[03]| #)?) ?[:：](?!/)"
)
_BETWEEN = r"|·•/–—\-"
_SEPARATOR = f" [{_BETWEEN}] "
_BY = r"^.+ by ([A-ZÀ-Þ][^ ,|]*(?: [A-ZÀ-Þ][^ ,|]*){0,3}).*$"
_WORD, _DIGITS = re.compile(r"[^\W\d]+"), re.compile(r"\d+")
_MOST_PIECES = 6
#: An opening of more words than this is no label.
_LABEL_WORDS = 3
#: A longer text is a sentence, whose opening belongs to it.
_PHRASE_WORDS = 7


def with_cuts(found: Finding) -> Iterator[Finding]:
    """The finding less the template's words, then as spares the values that may be in it."""
    texts = [text for values in found.values for text in values]
    if found.field.cut or found.field.read != "text" or not 0 < max(map(len, texts)) <= _LINE_CHARACTERS:
        yield found
        return
    if found.labelled and (labels := _further_labels(texts)):
        yield from _labelled_pieces(found, labels)
        return
    lead, trail = _shared(_LEAD.match, texts), _shared(_TRAIL.search, texts)
    if len(set(texts)) == 1 and not (
        lead.islower() or lead.lower().startswith(("by", "posted")) or lead.endswith(" by ")
    ):
        lead = ""
    start = f"^{_MARKS}" + (f"(?:{regex(lead)})?" if lead else "")
    label = found.field.label or lead.strip()
    whole = found
    if label.startswith("(") and all(text.endswith(")") for text in texts):
        whole = _cut(found, r"^(.+)\)$", label[1:])
    elif lead or trail or any(map(_EDGE.search, texts)):
        whole = _cut(found, f"{start}(.+?){f'(?:{regex(trail)})?' if trail else ''}{_MARKS}$", label)
    yield whole
    yield from _pieces(found, texts, start, label)
    if not label and (opening := _opening(texts)):
        yield replace(_cut(found, f"^{regex(opening)} (.+)$", opening), spare=True)
    dated = _cut(found, f"^.*?({_DATE}).*$", "")
    if dated.pages == found.pages and dated.values != whole.values:
        yield replace(dated, spare=True)
        before = _cut(found, f"{start}(.+?)(?: on)?[ |·•,;:–—(\\-]+(?:[A-Z][a-z]+day,? )?{_DATE}.*$", label)
        if before.pages == found.pages and lead:
            yield replace(before, spare=True)
        if (by := _cut(found, _BY, "by")).pages == found.pages:
            yield replace(by, spare=True)


def _further_labels(texts: list[str]) -> list[str]:
    """The labels in texts such as "6-5 Weight: 205 Born: 1975". Most of the texts must have each."""
    found: Counter[str] = Counter()
    for text in texts:
        for label in dict.fromkeys(_NEXT_LABEL.findall(text)):
            # The words before the last may still be the value's. Only other texts can tell.
            words = label.split()
            last = len(words) - 1 - (words[-1] == "#")
            found.update(" ".join(words[at:]) for at in range(last if len(set(texts)) == 1 else 0, last + 1))
    # One text alone may be a title with a subtitle.
    if len(set(texts)) == 1 and not (len(found) > 1 or texts[0][0].isdigit()):
        return []
    common = [
        label
        for label, count in found.items()
        if 2 * count > len(texts) and (count == len(texts) or " " not in label)
    ]
    whole = [label for label in common if not any(other.endswith(f" {label}") for other in common)]
    return sorted(whole, key=lambda label: (max(text.find(label) for text in texts), label))


def _labelled_pieces(found: Finding, labels: list[str]) -> Iterator[Finding]:
    rest = f"(?:{_MARKS}(?:{'|'.join(map(regex, labels))}) ?[:：].*)?$"
    yield replace(_cut(found, f"^(.+?){rest}", found.field.label), piece=1)
    for piece, label in enumerate(labels, 2):
        yield replace(_cut(found, f"^.*?{regex(label)} ?[:：] ?(.*?){rest}", label), piece=piece)


def _pieces(found: Finding, texts: list[str], start: str, label: str) -> Iterator[Finding]:
    """As spares, the values of a line such as "PG · 95 min · Drama". A line with more or fewer has none."""
    counts = {len(re.split(_SEPARATOR, text)) for text in texts}
    if len(counts) > 1 or not 1 < (count := counts.pop()) <= _MOST_PIECES:
        return
    # Pieces that look alike, as in "27 mpg city / 36 mpg hwy", are one value.
    shapes = (
        {_WORD.sub("a", _DIGITS.sub("9", each)) for each in re.split(_SEPARATOR, text)} for text in texts
    )
    if all(len(each) == 1 for each in shapes):
        return
    value = f"(?:[^ ]| [^{_BETWEEN}])+"
    for place in range(count):
        values = (f"({value})" if each == place else value for each in range(count))
        cut = _cut(found, f"{start}{_SEPARATOR.join(values)}$", "" if place else label)
        if cut.pages:
            yield replace(cut, spare=True, piece=place + 1)


def _opening(texts: list[str]) -> str:
    """The few words with which three or more different phrases all begin, as in "ISBN 13 978..."."""
    if len(set(texts)) < 3 or max(len(text.split()) for text in texts) > _PHRASE_WORDS:
        return ""
    columns = zip(*(text.split()[:-1] for text in texts), strict=False)
    words = [column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns)]
    return " ".join(words) if 0 < len(words) <= _LABEL_WORDS and words[0][0].isalpha() else ""


def _shared(find: Callable[[str], re.Match[str] | None], texts: list[str]) -> str:
    found = {match[1] if (match := find(text)) else "" for text in texts}
    return found.pop() if len(found) == 1 else ""


def _cut(found: Finding, cut: str, label: str) -> Finding:
    expression = re.compile(cut)
    spots = tuple(
        tuple(
            replace(spot, text=match[1].strip())
            for spot in spots
            if (match := expression.match(spot.text)) and match[1].strip()
        )
        for spots in found.spots
    )
    return replace(found, field=replace(found.field, cut=cut, label=label), spots=spots)
