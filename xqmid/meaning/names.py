"""Element names for fields, from what the page says of them and from what their values are."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from statistics import median
from xml.parsers import expat

from xqmid.meaning.guesses import BYLINE, UNIT, Guess, guesses
from xqmid.mine.sampling import spread
from xqmid.mine.selectors import is_generated, is_utility
from xqmid.pattern import Field
from xqmid.values.shapes import kind_of

_LONGEST = 40
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\dA-Za-z_]+")
#: Words of class names that say nothing of a value.
_EMPTY = frozenset(
    """
    item items product products post entry card list listing result results search wrap wrapper
    container inner outer box block cell col column row field fields views value val text txt content
    data info meta metadata detail details link label main top bottom left right center small big large bold
    light dark gray grey muted red blue green black white primary secondary default new area holder
    section div span icon ico fas far glyphicon clearfix module node type style font body head header
    footer inline element grid tile teaser line first second last base break words clear display theme
    middle sect overflow textoverflow the and for with has not btn button align nowrap truncate mobile
    desktop only view one two three img elementor widget normal
    """.split()
)
_SHORT_WORDS = frozenset("id no sku url age sex tag zip day fee bid qty tel job isbn tax pay".split())
_SPELT_OUT = {
    **dict.fromkeys(("desc", "descr", "dsc"), "description"),
    **dict.fromkeys(("tit", "ttl"), "title"),
    **dict.fromkeys(("cat", "cate", "categories"), "category"),
    "authors": "author",
    "tags": "tag",
    "qty": "quantity",
    "loc": "location",
    "cnt": "count",
    "num": "number",
    "addr": "address",
    "pub": "publisher",
    "tel": "phone",
}
#: Words that name a value well enough to be picked out of a longer class name.
_KNOWN = frozenset(
    """
    author date time price description summary excerpt snippet category tag location company brand sku
    rating score reviews comments replies views publisher source status address phone email salary year
    genre director duration subtitle availability stock discount shipping votes likes quantity city
    country venue isbn byline size color seller user username message answer question
    """.split()
)
_SUMS = frozenset("salary rent fee shipping discount total wage deposit".split())
_ICONS = {"calendar": "date", "clock": "time", "marker": "location", "eye": "views", "comment": "comments"}
_OCCASION = re.compile(
    r"date|publish|posted|creat|modif|releas|deadline|expir|start|end|clos|open|filed|due|updat"
)
_SUBTITLE = re.compile(r"sub[-_]?(?:title|head(?:line|ing)?)", re.IGNORECASE)
#: Guesses that say too little to be given twice.
_VAGUE = ("tag", "code")
_LAST_RESORT = 9


def name_fields(fields: Iterable[Field]) -> tuple[Field, ...]:
    """The fields, parts included, with a name for each that has none. Siblings never share one."""
    fields = list(fields)
    taken = {field.name for field in fields}
    options = [
        [] if field.name else sorted(_options(field), key=lambda option: option[0]) for field in fields
    ]
    # The fields with the best claims choose first.
    order = sorted(
        (at for at in range(len(fields)) if options[at]),
        key=lambda at: (options[at][0][0], -sum(map(bool, fields[at].evidence.values))),
    )
    for at in order:
        rank, name, reason = options[at][0]
        free = (
            option for option in options[at] if option[1] not in taken and option[0] < max(_LAST_RESORT, rank)
        )
        _, name, reason = next(free, options[at][0])
        if rank == _LAST_RESORT or (name in taken and name in _VAGUE and rank > 6):
            name, reason = f"field{at + 1}", options[at][-1][2]
        name = next(each for each in _numbered(name) if each not in taken)
        taken.add(name)
        fields[at] = replace(fields[at], name=name, evidence=replace(fields[at].evidence, reason=reason))
    return tuple(replace(field, parts=_named_parts(field)) if field.parts else field for field in fields)


def _named_parts(whole: Field) -> tuple[Field, ...]:
    """A label such as "Title / Author" names the parts in turn. A lone part with no name is `text`."""
    parts, words = whole.parts, whole.label.split("/")
    if len(words) == len(parts) and all(part.read == "text" and all(part.evidence.values) for part in parts):
        parts = tuple(
            replace(part, label=part.label or word.strip()) for part, word in zip(parts, words, strict=True)
        )
    named = list(name_fields(parts))
    plain = [
        at
        for at, (part, given) in enumerate(zip(named, parts, strict=True))
        if not (given.name or given.label or given.parts or given.repeated)
        and part.name in (whole.name, f"field{at + 1}")
        and not all(text[:1].isdigit() for text in part.evidence.texts[:3])
    ]
    if len(plain) == 1 and all(part.name not in ("text", f"{whole.name}-2") for part in named):
        main = named[plain[0]]
        named[plain[0]] = replace(
            main, name="text", evidence=replace(main.evidence, reason="the rest of its whole")
        )
    return tuple(named)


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


def _options(field: Field) -> Iterator[tuple[int, str, str]]:
    """(rank, name, reason) for each name that the field might have, best first."""
    evidence = field.evidence
    if field.role and (field.role in ("title", "price", "sku") or not field.label):
        yield -1, field.role, "its role"
    if label := element_name(field.label):
        yield 0, label, f'labelled "{field.label}"'
        yield 0, f"{label}-2", f'labelled "{field.label}"'
    if evidence.headline:
        yield 1, "title", "the record's headline"
    if field.read != "text":
        yield (
            2,
            "image" if field.read == "image" else "url",
            "an image" if field.read == "image" else "a link",
        )
        if name := element_name(evidence.beside or next(_class_names(evidence.classes[:2]), "")):
            yield 3, f"{name.removesuffix(f'-{field.read}')}-{field.read}", "its caption or class"
        yield _LAST_RESORT - 1, "image" if field.read == "image" else "url", "an image or link"
        return
    texts = spread(evidence.texts, 20)
    kind = Counter(map(kind_of, texts)).most_common(1)[0][0] if texts and not field.parts else "text"
    if "old-price" in evidence.classes[:1]:
        yield 2, "old-price", "a price that is struck out or named as former"
    if stated := element_name(" ".join(_WORD.findall(evidence.itemprop.rpartition("/")[2]))):
        yield 2, stated, f"its markup says {evidence.itemprop}"
    leads = {text.partition(" ")[0].lower() for text in texts}
    if kind == "date" and len(leads) == 1 and _OCCASION.match(lead := element_name(leads.pop())):
        yield 3, lead, "the word before its dates"
    if kind == "money":
        named = (name for name in _class_names(evidence.classes) if name in _SUMS)
        yield 3, next(named, "price"), "its values are amounts of money"
    if BYLINE.search(evidence.beside) and kind == "text" and not field.parts:
        yield 4, "author", f'it follows "{evidence.beside}"'
    for name in _class_names(evidence.classes):
        if kind == "date" and _OCCASION.search(name):
            yield 4, name, "its class"
        elif name != "title" and not (field.parts and name in ("price", "date", "author")) and kind != "date":
            yield 4 if name in _KNOWN else 6, name, "its class"
    for name, reason in _from_values(field, texts, kind):
        # A class that is no known word names a field better than a guess from its values does.
        is_sure = name in ("date", "description", "byline") or (reason == UNIT and len(name) > 3)
        yield 5 if is_sure else 7, name, reason
    yield _LAST_RESORT, "field", "nothing on the page names it"


def _class_names(classes: tuple[str, ...]) -> Iterator[str]:
    """Names within class tokens: the known words first, then each token's telling words."""
    rest = []
    for token in classes[:6]:
        words = [
            _SPELT_OUT.get(word.lower(), word.lower())
            for word in _WORD.findall(_SUBTITLE.sub("subtitle", token.rpartition("__")[2] or token))
        ]
        if words and words[0] in ("fa", "icon", "ico", "glyphicon", "bi"):
            yield from (_ICONS.get(word, word) for word in words if word in _ICONS or word in _KNOWN)
            rest += [
                word for word in words[1:2] if word not in _EMPTY and word not in ("solid", "regular", "fw")
            ]
        elif not is_utility(token) and not is_generated(token):
            words = [
                word
                for word in words
                if word not in _EMPTY and (len(word) > 3 or word in _SHORT_WORDS or not word.isascii())
            ]
            if words and words[-1] in _KNOWN:
                yield words[-1]
            if name := element_name(" ".join(dict.fromkeys(words[-2:]))):
                rest.append(name)
    yield from rest


def _from_values(field: Field, texts: list[str], kind: str) -> Iterator[Guess]:
    evidence = field.evidence
    if field.parts:
        bylined = any(BYLINE.search(part.evidence.beside) for part in field.parts)
        if texts and median(map(len, texts)) > 120:
            yield "description", "it is running text"
        yield "byline" if bylined else "details", "it holds several values"
    elif texts:
        named = ((element_name(words), reason) for words, reason in guesses(texts, kind, evidence))
        yield from (guess for guess in named if guess[0])
