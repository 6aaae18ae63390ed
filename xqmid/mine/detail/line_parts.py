"""Values that share a text with the template's words or with each other: "Posted by Ann on 4 March 2015"."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import takewhile

from xqmid.mine.detail.amounts import find_money, read_numbers
from xqmid.mine.detail.field_candidate import FieldCandidate
from xqmid.roles.vocabulary import match_names, match_values
from xqmid.values.shapes import AGO, DAY, PHONE, PLACE, TIME, URL, has_digit
from xqmid.xquery import regex

DATE = f"(?:{DAY}|{AGO})(?:,?(?: at| um| à| @)? (?:{TIME}|\\d\\d?h\\d\\d)(?: [A-Z]{{2,4}})?)?"
#: What may stand between the values of one line, with a space on each side.
BETWEEN = r"|·•/–—\-"
#: Up to three words, and a code that follows them: "Item no. A-1203".
_CODED = re.compile(r"((?:[^\W\d][^ \d:：#|,(]* ?){1,3}?)[ :：#№.]+(?=[^ ,;|)]*\d)[^\W_][^ ,;|)]{2,}")
_COUNTED = re.compile(r"\d ?([^\W\d]+)")
_RATING = r"^[^\d]*(\d(?:[.,]\d\d?)?)(?: ?/ ?| out of | von | sur | de | из )(?:5|10)(?:[^\d].*)?$"
_MARKS = "[ |·•,;:–—]*"
_LEAD = re.compile(
    rf"{_MARKS}((?:(?:posted|published|written|updated|added|reviewed)(?: by| on| in)?"
    r"|[a-z]+ed by|starring|by|on|von|par|por) )",
    re.IGNORECASE,
)
_TRAIL = re.compile(rf"( (?:by|on|at)|(?<![ .]\d)(?<![ .]\d\d)(?<!^\d)(?<!^\d\d) in){_MARKS}$")
_EDGE = re.compile("^[|·•,;:–—]|[|·•,;–—]$")
#: A longer text is prose that mentions a date.
_LINE_CHARACTERS = 120
#: A further label within a label's value.
_NEXT_LABEL = re.compile(
    r"[ |·•,;]+((?:[A-Z][a-z]+ ){0,2}[A-ZÀ-ÞА-Я가-힣一-鿿][^\W\d_]{1,19}(?:\.|-1[03]| ?#)?) ?[:：](?!/)"
)
#: What parts the values of a line, each with an expression for one of those values.
_SEPARATORS = {f" [{BETWEEN}] ": f"(?:[^ ]| [^{BETWEEN}])+", ", ": "(?:[^,]|,[^ ])+", "/": "[^/]+"}
#: The name after "by", less any title or further words.
_BYLINE = r"([^ ,|·•(]+(?: (?:and|&|[A-Z][a-z]?\.|[A-ZÀ-Þ][^ ,|.]*)){0,6})(?:[ ,.|·•(].*)?$"
_WEEKDAY = r"(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*\.?,? "
#: A date, with any time and day of the week before it.
_DATED = f"(?:{TIME}(?: [A-Z]{{2,4}}| on)?,? )?(?:{_WEEKDAY})?{DATE}"
#: Cuts out a value that is no part of a longer number. Saxon gets an optional group wrong here.
_WITHIN = r"^(?:|.*?[^\d\-]-?)({})(?:-?[^\d\-].*)?$"
_WORD, _DIGITS = re.compile(r"[^\W\d]+"), re.compile(r"\d+")
_MOST_PIECES = 6
#: An opening of more words than this is no label.
_LABEL_WORDS = 3
#: A longer text is a sentence, whose opening belongs to it.
_PHRASE_WORDS = 7


def with_cuts(found: FieldCandidate) -> Iterator[FieldCandidate]:
    """The candidate less the template's words, then as spares the values that may be in it."""
    texts = [text for values in found.values for text in values]
    is_line = max(map(len, texts)) <= _LINE_CHARACTERS and (found.field.read, found.field.cut) == ("text", "")
    if not is_line or found.itemprop:
        yield found
        return
    if has_digit(texts[0]):
        yield from (
            replace(each, spare=True) for each in _figures(found, texts[0]) if each.values != found.values
        )
    # Without a label of its own, a text must start with a value: "Dress Code: Casual" has one label.
    opens = len({text.split()[0] for text in texts}) > 2 and not any(":" in text.split()[0] for text in texts)
    if (found.labelled or opens) and (labels := _further_labels(texts)):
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
    if told := _sentence(found, start, label):
        yield from (replace(whole, spare=True), *told)
        return
    yield whole
    for part in _parts(found, start, label):
        if part.pages == found.pages and part.values != whole.values:
            yield replace(part, spare=True)
    yield from _pieces(found, texts, start, label)
    if not label and (opening := _opening(texts)) and not opening.endswith(":"):
        yield replace(_cut(found, f"^{regex(opening)} (.+)$", opening), spare=True)


def _figures(found: FieldCandidate, text: str) -> Iterator[FieldCandidate]:
    """The amounts, counts, ratings and codes that the words beside them set off within a text."""
    if money := find_money(text):
        rest = ".*" if read_numbers(text)[1:] else "[^\\d]*"
        yield (first := _cut(found, f"^[^\\d]*?({money}){rest}$", found.field.label))
        last = _cut(found, f"^[^\\d]*\\d.*?[^\\d.,]({money})[^\\d]*$", found.field.label)
        if len(re.findall(money, text)) == 2 and last.values != first.values:
            yield last
        return
    if re.match(_RATING, text):
        yield _cut(found, _RATING, found.field.label)
    for word in _COUNTED.findall(text):
        if "reviews" in match_values(word):
            yield _cut(found, f"^(?:|.*?[^\\d.,])(\\d[\\d.,]*) ?{regex(word.removesuffix('s'))}.*$", "")
    if "#" in text:
        yield _cut(found, "^[^#]*# ?([^ ,;|)]+).*$", "")
    for words in _CODED.findall(text):
        ends = (" ".join(words.split()[at:]).strip(" .") for at in range(3))
        names = (
            end
            for end in ends
            if any(match_names(end).get(role, 0) == 1 for role in ("sku", "model", "gtin"))
        )
        if label := next(names, ""):
            coded = _cut(found, f"^.*?{regex(label)}[ :：#№.]+([^ ,;|)]+).*$", label)
            yield replace(coded, labelled=True, sole=True)


def _sentence(found: FieldCandidate, start: str, label: str) -> list[FieldCandidate]:
    """The name and the date of "Published by Ann on 4 March 2015", in either order."""
    verb = label.removesuffix("by").removesuffix("By").removesuffix(" on").strip()
    by = f"{verb} by".strip()
    orders = (
        (f"{start}(.+?) (?:on|at) {_DATED}.*$", f"^.+? (?:on|at) ({_DATED}).*$"),
        (f"^.+ by {_BYLINE}", f"{start}({_DATED}),? by .+$"),
    )
    name, date = orders[not label.lower().endswith("by")]
    told = [replace(_cut(found, name, by), piece=1), replace(_cut(found, date, verb), piece=2)]
    return told if all(each.pages == found.pages for each in told) else []


def _parts(found: FieldCandidate, start: str, label: str) -> Iterator[FieldCandidate]:
    """The values that their form or a "by" sets off within a text."""
    yield (dated := _cut(found, _WITHIN.format(_DATED), ""))
    if dated.pages == found.pages:
        yield _cut(found, f"^.+ by {_BYLINE}", "by")
        if label:
            yield _cut(found, f"{start}(.+?)[ |·•,;:–—(\\-]+{_DATED}.*$", label)
    yield _cut(found, _WITHIN.format(PHONE), label)
    yield _cut(found, f"^(?:.* )?({URL})(?: .*)?$", "")
    if label.lower().split()[-1:] == ["by"]:
        yield _cut(found, f"{start}{_BYLINE}", label)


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


def _labelled_pieces(found: FieldCandidate, labels: list[str]) -> Iterator[FieldCandidate]:
    rest = f"(?:{_MARKS}(?:{'|'.join(map(regex, labels))}) ?[:：].*)?$"
    yield replace(_cut(found, f"^(.+?){rest}", found.field.label), piece=1)
    for piece, label in enumerate(labels, 2):
        yield replace(_cut(found, f"^.*?{regex(label)} ?[:：] ?(.*?){rest}", label), piece=piece)


def _pieces(found: FieldCandidate, texts: list[str], start: str, label: str) -> Iterator[FieldCandidate]:
    """As spares, the values of a line such as "PG · 95 min · Drama". A line with more or fewer has none."""
    for separator, value in _SEPARATORS.items():
        pieces = [re.split(separator, text.strip(" |·•,;")) for text in texts]
        count = len(pieces[0])
        if any(len(each) != count for each in pieces) or not 1 < count <= _MOST_PIECES:
            continue
        # "Ht./Wt." labels two values, as "City/Hwy" does the two parts of one.
        labels = re.split(" ?[/,] ?", label)
        labels = labels if len(labels) == count else [label, *[""] * count]
        shapes = [{_WORD.sub("a", _DIGITS.sub("9", piece)) for piece in each} for each in pieces]
        # Pieces that look alike, as in "27 mpg city / 36 mpg hwy", are one value.
        if all(len(each) == 1 for each in shapes) or _is_one_value(texts, separator, labels):
            continue
        for place in range(count):
            values = (f"({value})" if each == place else value for each in range(count))
            cut = _cut(found, f"{start}{separator.join(values)}{_MARKS}$", labels[place])
            if cut.pages:
                yield replace(cut, spare=True, piece=place + 1, sole=cut.sole and bool(labels[place]))
        return


def _is_one_value(texts: list[str], separator: str, labels: list[str]) -> bool:
    """Whether the separator belongs to the value, as the commas of a labelled one or of an address do."""
    if separator != ", ":
        return separator == "/" and not labels[1]
    return bool(labels[0] and not labels[1]) or any(re.search(f"{DATE}|{PLACE}$", text) for text in texts)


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


def _cut(found: FieldCandidate, cut: str, label: str) -> FieldCandidate:
    expression = re.compile(cut)
    hits = tuple(
        tuple(
            replace(hit, text=match[1].strip())
            for hit in hits
            if (match := expression.match(hit.text)) and match[1].strip()
        )
        for hits in found.hits
    )
    return replace(found, field=replace(found.field, cut=cut, label=label), hits=hits)
