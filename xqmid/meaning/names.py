"""Element names for fields: the page's label, or the role, or else a word that the page has for them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from enum import IntEnum
from functools import lru_cache
from xml.parsers import expat

from xqmid.mine.sampling import spread
from xqmid.pattern import Field
from xqmid.roles.assignment import QUERIED
from xqmid.roles.vocabulary import CLUTTER, is_utility, match_names, split_words
from xqmid.values.shapes import classify

_LONGEST = 40
#: Queries across sites rest on these roles, so they are the name whatever the label.
_ALWAYS = ("title", "price", "sku")
#: A second field of one role is named after it from this probability on.
_LIKELY = 0.3
#: A class names a field only if the role that it speaks of is this likely.
_PLAUSIBLE = 0.03
#: Words of the vocabulary that class names use for looks or layout more often than for values.
_LOOKS = frozenset(
    "text body content item label link tag name title pos position size color end start last area style"
    " type".split()
)
_KIND_NAMES = {
    "money": "other-price",
    "date": "other-date",
    "quantity": "number",
    "street": "address",
    "text": "note",
}
_AROUND_A_NUMBER = re.compile(r"\W*((?:[^\W\d]+ ){0,2})\W*\d[\d.,]*[kKmM]?\W*((?:[^\W\d]{2,} ?){0,2})\W*")


class _Claim(IntEnum):
    """Why a field might have a name, the best reason first."""

    QUERIED_ROLE = 0
    LABEL = 1
    ROLE = 2
    STATED = 3
    WORDS = 4
    LIKE = 5
    KIND = 6


def name_fields(fields: Iterable[Field], *, by_heads: bool = False) -> tuple[Field, ...]:
    """The fields, parts included, with a name for each that has none. Siblings never share one.

    `by_heads` is for a table's columns, whose heads name them whatever their roles.
    """
    fields = list(fields)
    taken = {field.name for field in fields}
    options = {at: list(_options(field, by_heads)) for at, field in enumerate(fields) if not field.name}

    def rank(at: int) -> tuple[int, bool, int]:
        field = fields[at]
        return (
            options[at][0][0],
            field.role not in match_names(field.label),
            -sum(map(bool, field.evidence.values)),
        )

    for at in sorted(options, key=rank):
        claim, name, reason = options[at][0]
        if claim > _Claim.LABEL or (by_heads and name in taken and fields[at].role):
            _, name, reason = next(
                (each for each in options[at][:-1] if each[1] not in taken), options[at][0]
            )
        name = next(each for each in _numbered(name) if each not in taken)
        taken.add(name)
        fields[at] = replace(fields[at], name=name, evidence=replace(fields[at].evidence, reason=reason))
    return tuple(replace(field, parts=_name_parts(field)) if field.parts else field for field in fields)


def _name_parts(whole: Field) -> tuple[Field, ...]:
    """A label such as "Title / Author" names the parts in turn."""
    parts, words = whole.parts, whole.label.split("/")
    if len(words) == len(parts) and all(part.read == "text" and all(part.evidence.values) for part in parts):
        parts = tuple(
            replace(part, label=part.label or word.strip()) for part, word in zip(parts, words, strict=True)
        )
    return name_fields(parts, by_heads=True)


def element_name(words: str) -> str:
    """Words of any script as an XML name, such as `case-no`; empty if they hold no letter or digit."""
    words = unicodedata.normalize("NFKC", words.replace("№", "no")).lower().replace("'", "").replace("’", "")
    words = {"#": "number", "%": "percent"}.get(words.strip(), words.replace("#", " no "))
    name = "-".join("".join(each if _in_names(each) else " " for each in words).split())
    if len(name) > _LONGEST:
        name = name[: _LONGEST + 1].rpartition("-")[0] or name[:_LONGEST]
    return name if not name or is_name(name) else f"_{name}"


def is_name(name: str) -> bool:
    """Whether every XML 1.0 parser takes this as an element's name.

    Expat has the strictest edition's rules.
    """
    if not name or any(each in ':/>="' or each.isspace() or not each.isprintable() for each in name):
        return False
    try:
        expat.ParserCreate().Parse(f"<{name}/>", True)
    except expat.ExpatError:
        return False
    return True


@lru_cache(maxsize=4096)
def _in_names(character: str) -> bool:
    return unicodedata.category(character)[0] in "LMN" and is_name(f"a{character}")


def _numbered(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name}-{number}" for number in range(2, 100_000))


def _options(field: Field, by_heads: bool) -> Iterator[tuple[_Claim, str, str]]:
    """Each name that the field might have, with the claim to it and the reason in words; the best first."""
    evidence, role = field.evidence, field.role or "title" * field.evidence.headline
    if role in _ALWAYS and not (by_heads and field.label):
        yield _Claim.QUERIED_ROLE, role, "its role"
    if label := element_name(field.label):
        yield _Claim.LABEL, label, f'labelled "{field.label}"'
    caption = match_names(evidence.beside) if evidence.beside and field.read == "text" else {}
    if caption.get(role, 0) == 1 and role not in QUERIED:
        yield _Claim.LABEL, element_name(evidence.beside), f'captioned "{evidence.beside}"'
    if role:
        yield _Claim.ROLE, role, "its role"
    if field.read != "text":
        kind = "image" if field.read == "image" else "url"
        if word := element_name(evidence.beside) or next(_class_words(evidence.classes[:2]), ""):
            yield _Claim.WORDS, f"{word.removesuffix(f'-{kind}')}-{kind}", "its caption or class"
        yield _Claim.KIND, kind, "an image" if kind == "image" else "a link"
        return
    if any(part.role == "author" for part in field.parts):
        yield _Claim.WORDS, "byline", "it holds the author"
    texts = spread(evidence.texts, 20)
    stated = element_name(" ".join(split_words(evidence.itemprop.rpartition("/")[2])))
    words = [(_unit_words(texts, evidence.beside), "the words beside its numbers")]
    words += [(element_name(evidence.beside), "its caption")] * (
        1 in caption.values() and CLUTTER not in caption
    )
    words += [
        (word, "its class or tooltip")
        for word in _class_words((*evidence.classes[:4], *evidence.hints, *evidence.around[:2]))
        if not evidence.roles or any(evidence.roles.get(role, 0) > _PLAUSIBLE for role in match_names(word))
    ]
    if stated and stated not in QUERIED:
        yield _Claim.STATED, stated, f"its markup says {evidence.itemprop}"
    yield from ((_Claim.WORDS, name, reason) for name, reason in words if name and name not in QUERIED)
    if field.parts:
        yield _Claim.LIKE, "details", "it holds several values"
    likeliest = max(evidence.roles, key=evidence.roles.__getitem__, default="")
    if evidence.roles.get(likeliest, 0) >= _LIKELY and likeliest not in QUERIED:
        yield _Claim.LIKE, likeliest, f"it is much like a field with the role {likeliest}"
    kind = Counter(map(classify, texts)).most_common(1)[0][0] if texts else "text"
    yield _Claim.KIND, _KIND_NAMES.get(kind, kind), "nothing on the page names it"


def _unit_words(texts: list[str], beside: str) -> str:
    """The few words that most of the texts have around their one number, as in "Cited by 12"."""
    found = [each for text in texts if (each := _AROUND_A_NUMBER.fullmatch(text))]
    phrases = [(each[2] or each[1]).strip().lower() or beside for each in found]
    worded = Counter(f"{each}s" if f"{each}s" in phrases else each for each in phrases)
    return next(
        (element_name(words) for words, n in worded.most_common(1) if 2 * n > len(texts) and len(words) > 2),
        "",
    )


def _class_words(names: Iterable[str]) -> Iterator[str]:
    """The words of class names that the vocabulary knows as names of values."""
    for name in names:
        for word in () if is_utility(name) else reversed(split_words(name.rpartition("__")[2] or name)[-2:]):
            roles = {role for role, weight in match_names(word).items() if weight == 1}
            if len(word) > 3 and word not in _LOOKS and roles and CLUTTER not in roles:
                yield element_name(word)
