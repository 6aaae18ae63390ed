"""Values that share a text with the template's words or with each other: "Posted by Ann on 4 March 2015"."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from xqmid.mine.detail.finding import Finding
from xqmid.xquery import regex

_MARKS = "[ |·•,;:–—]*"
_LEAD = re.compile(
    rf"{_MARKS}((?:(?:posted|published|written|updated|added|reviewed)(?: by| on| in)?|by|on|von|par|por) )",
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


def with_cuts(found: Finding) -> Iterator[Finding]:
    """The finding less the template's words, then as spares the date in it and what stands before that."""
    texts = [text for values in found.values for text in values]
    if found.field.cut or found.field.read != "text" or not 0 < max(map(len, texts)) <= _LINE_CHARACTERS:
        yield found
        return
    lead, trail = _shared(_LEAD.match, texts), _shared(_TRAIL.search, texts)
    if len(set(texts)) == 1 and not (lead.islower() or lead.lower().startswith(("by", "posted"))):
        lead = ""
    start = f"^{_MARKS}" + (f"(?:{regex(lead)})?" if lead else "")
    label = found.field.label or lead.strip()
    whole = found
    if lead or trail or any(map(_EDGE.search, texts)):
        whole = _cut(found, f"{start}(.+?){f'(?:{regex(trail)})?' if trail else ''}{_MARKS}$", label)
    yield whole
    dated = _cut(found, f"^.*?({_DATE}).*$", "")
    if dated.pages == found.pages and dated.values != whole.values:
        yield replace(dated, spare=True)
        before = _cut(found, f"{start}(.+?)(?: on)?[ |·•,;:–—(\\-]+(?:[A-Z][a-z]+day,? )?{_DATE}.*$", label)
        if before.pages == found.pages and lead:
            yield replace(before, spare=True)


def _shared(find: Callable[[str], re.Match[str] | None], texts: list[str]) -> str:
    found = {match[1] if (match := find(text)) else "" for text in texts}
    return found.pop() if len(found) == 1 else ""


def _cut(found: Finding, cut: str, label: str) -> Finding:
    expression = re.compile(cut)
    spots = tuple(
        tuple(
            replace(spot, text=match[1].strip()) for spot in spots if (match := expression.match(spot.text))
        )
        for spots in found.spots
    )
    return replace(found, field=replace(found.field, cut=cut, label=label), spots=spots)
