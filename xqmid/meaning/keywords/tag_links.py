"""The links with which a page names its own subjects: tags, topics and sections."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from xqmid.meaning.keywords.east_asian import LETTERS
from xqmid.meaning.keywords.main_content import BOILERPLATE, BREAK, MAIN
from xqmid.meaning.keywords.styled_words import Key, PageWords
from xqmid.page import Node
from xqmid.page.boilerplate import spell_names

_MOST_WORDS = 6
#: In letters, a Korean, Japanese or Chinese character counting as four.
_LONGEST = 40
_EAST_ASIAN = re.compile(f"[{LETTERS}]")
#: A longer row of links is a menu or a tag cloud, and each of them says less.
_USUAL_ROW = 10
_TAG_WORDS = (
    "tags?|keywords?|topics?|subjects?|them(?:a|en)|temas?|etiquetas?|argomenti|schlagw[oe]+rte?r?|"
    "stichwort|sujets?|mots?-cles?|onderwerp|tagi|temat|etiket"
)
_TAG_PATH = re.compile(rf"[/?&](?:{_TAG_WORDS})[/=]", re.IGNORECASE)
_TAG_NAME = re.compile(rf"(?<![a-z])(?:post|article|entry|hash)?(?:{_TAG_WORDS})(?:list)?(?![a-z])")
_AUTHOR = re.compile(r"(?<![a-z])(?:authors?|users?|username|members?|profile)(?![a-z])")
#: Links with these are titles or sentences.
_NO_LABEL = re.compile(rf"[{BREAK}\[\]:?!…，。：？！]")
_SECTION_NAME = re.compile("crumb|categor|kicker|rubri")


class Label(NamedTuple):
    """A short link. What is known of it goes from 0 to 1."""

    key: Key
    #: The number of its first word.
    first: int
    text: str
    #: Its markup calls it a tag, and it stands among others and in no menu.
    tag: float
    #: The same, but it stands alone, as in a sentence or above a teaser.
    lone_tag: float
    #: Its markup calls it a section or a step of a breadcrumb trail.
    section: float
    #: The share of its row of links that the main content mentions, as it does an article's own tags.
    mentioned: float


def find_labels(page_words: PageWords) -> Iterator[Label]:
    """The short links that stand in rows or are marked as tags or sections, in order."""
    in_links = {
        number for start, end, _ in page_words.layout.links for number in page_words.between(start, end)
    }
    prose = {
        stem
        for number, stem in enumerate(page_words.stems)
        if page_words.places[number] == MAIN and number not in in_links
    }
    for row in _rows(page_words):
        subjects = [
            [page_words.stems[n] for n in words if page_words.words[n].is_content] for words, _, _ in row
        ]
        mentioned = max(sum(map(prose.issuperset, subjects)) - 1, 0) / len(row)
        strength = min(1, _USUAL_ROW / len(row))
        for words, text, link in row:
            in_menu = page_words.places[words[0]] == BOILERPLATE
            around = " ".join(map(spell_names, [link, *islice(link.ancestors(), 3)]))
            is_tag = _is_tag(link, around)
            is_section = not is_tag and bool(_SECTION_NAME.search(around))
            if is_section or (is_tag and mentioned) or (not in_menu and (is_tag or mentioned)):
                key = tuple(page_words.stems[words[0] : words[-1] + 1])
                tag = strength * (is_tag and not in_menu)
                tags = (tag, 0.0) if len(row) > 1 else (0.0, tag)
                yield Label(key, words[0], text, *tags, strength * is_section, strength * mentioned)


def _rows(page_words: PageWords) -> list[list[tuple[range, str, Node]]]:
    """Short links of one kind with no word between them."""
    rows: list[list[tuple[range, str, Node]]] = []
    previous = None
    for start, end, link in page_words.layout.links:
        words = page_words.between(start, end)
        if len(words) > _MOST_WORDS:
            continue
        text = " ".join(page_words.text[start:end].split()).strip(f"{BREAK} #,;|·•>/")
        is_short = len(_EAST_ASIAN.sub("four", text)) <= _LONGEST and not _NO_LABEL.search(text)
        if not (is_short and any(page_words.words[n].is_content for n in words)) or _is_author(link):
            continue
        holder = _holder(link)
        if previous != (words.start, holder):
            rows.append([])
        rows[-1].append((words, text, link))
        previous = (words.stop, holder)
    return rows


def _holder(link: Node) -> Node:
    """The nearest element around a link that holds anything else."""
    return next((node for node in link.ancestors() if node.element[0].getnext() is not None), link)


def _is_author(link: Node) -> bool:
    return bool(
        _AUTHOR.search(f"{spell_names(link)} {link.attrs.get('rel', '')} {link.attrs.get('href', '')}")
    )


def _is_tag(link: Node, around: str) -> bool:
    return bool(
        "tag" in link.attrs.get("rel", "").split()
        or _TAG_PATH.search(link.attrs.get("href", ""))
        or _TAG_NAME.search(around)
    )
