"""The words of a text: where each stands, its stem, and whether it carries a subject."""

import re
import unicodedata
from collections import Counter
from functools import cache
from typing import NamedTuple

import Stemmer
import stopwordsiso

from xqmid.meaning.keywords.east_asian import LETTERS, east_asian_language, nouns

#: `\w` lacks the combining marks of Latin, Hebrew, Arabic and the Indic scripts.
_MARKS = "\u0300-\u036f\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff\u200c"
_LETTERS = rf"[^\W_{LETTERS}]++(?:[{_MARKS}]++[^\W_{LETTERS}]*+)*+"
#: What joins the parts of one word. A hyphen before a noun (Nashorn-Pagode) joins two words instead.
_JOINT = r"(?:[-‑](?!(?<=\w{3}.)[A-ZÄÖÜ]\w\w)|[&@.]|['’](?![sS]\b))"
#: An elided article (l'eau) and a possessive ending are left outside the word.
_WORD = re.compile(
    rf"(?:(?i:[cdjlmnst]|qu|un|(?:d[ae]|ne|su|a)ll)['’](?=[a-zà-ÿA-Z]{{2}}))?"
    rf"({_LETTERS}(?:{_JOINT}{_LETTERS})*+(?:\+\+|(?<=\b[CF])#)?)(?:['’][sS]\b)?"
)
#: Addresses, and figures with at most a short unit.
_NO_SUBJECT = re.compile(r".*@|www\.|https?$|.*\.(?:com|org|net|html?|php)$|[\d.-]+(?:[a-z]{1,2})?$")
_LONGEST_WORD = 40
_ACRONYM = re.compile("[A-Z]{2,4}")
#: The English stop list was drawn up for search engines and holds these subjects.
_SUBJECTS = frozenset(
    "bill computer face faces fire home index information interest invention keys microsoft mill mine "
    "netscape novel research ring room rooms shell state states system test text web website work world".split()
)
#: English names and quotations bring these into pages of every language.
_BORROWED = frozenset("the of and for with to in on at by from is are this that you your".split())
_ANALYSED = ("ko", "ja", "zh")
#: Text in which stop words are rarer than this is in no language that they can tell.
_LEAST_STOP_SHARE = 0.15


class Word(NamedTuple):
    """One word of a text."""

    start: int
    end: int
    #: The same for all its inflected forms.
    stem: str
    #: False for stop words, numbers and addresses.
    is_content: bool


def find_words(text: str, declared: str = "") -> list[Word]:
    """The words in order; of Korean, Japanese and Chinese, only the nouns.

    The language is the one whose stop words the text uses, and else the one declared, or English.
    """
    found = list(_WORD.finditer(text))
    forms = Counter(each[1] for each in found)
    language = _language(forms, declared)
    read = _read(list(forms), language)
    if not text.isupper():
        # US, WHO and AI are not us, who and ai; but THE is the.
        read |= {form: (form, True) for form in _acronyms(text, found, read)}
    words = [Word(*each.span(1), *read[each[1]]) for each in found]
    if analysed := east_asian_language(text):
        stop = _stop_words(analysed)
        for start, end in nouns(text, analysed):
            noun = unicodedata.normalize("NFKC", text[start:end])
            words.append(Word(start, end, noun, noun not in stop and len(noun) <= _LONGEST_WORD))
        words.sort()
    return words


def stems(text: str, language: str = "en") -> list[str]:
    """The stems of the words that can be keywords, for comparing texts whatever their inflection."""
    return [word.stem for word in find_words(text, language) if word.is_content]


def _language(forms: Counter[str], declared: str) -> str:
    counts: Counter[str] = Counter()
    for form, count in forms.items():
        counts[form.lower()] += count
    votes: Counter[str] = Counter()
    for form, count in counts.items():
        for language in _languages_by_stop_word().get(form, ()):
            votes[language] += count
    declared = declared.partition("-")[0]
    expected = declared if stopwordsiso.has_lang(declared) and declared not in _ANALYSED else "en"
    best = max(sorted(votes), key=votes.__getitem__, default=expected)
    clear = votes[best] > max(1.2 * votes[expected], _LEAST_STOP_SHARE * counts.total(), 2)
    return best if clear else expected


def _read(forms: list[str], language: str) -> dict[str, tuple[str, bool]]:
    """The stem of each form, and whether it is a content word."""
    stop = _stop_words(language) | _BORROWED
    plain = [unicodedata.normalize("NFKC", form).lower().replace("’", "'") for form in forms]
    try:
        stemmed = Stemmer.Stemmer(language, 0).stemWords(plain)
    except KeyError:
        stemmed = plain
    return {
        form: (stem, 1 < len(word) <= _LONGEST_WORD and word not in stop and not _NO_SUBJECT.match(word))
        for form, word, stem in zip(forms, plain, stemmed, strict=True)
    }


def _acronyms(text: str, found: list[re.Match[str]], read: dict[str, tuple[str, bool]]) -> set[str]:
    """The stop words that stand in capitals between words in small letters."""
    doubtful = {form for form, (_, is_content) in read.items() if not is_content and _ACRONYM.fullmatch(form)}
    return {
        each[1]
        for each in found
        if each[1] in doubtful
        and text[max(each.start() - 3, 0) : each.start()].islower()
        and not text[each.end() : each.end() + 3].isupper()
        and not text[each.start() - 2].isdigit()
    }


@cache
def _stop_words(language: str) -> frozenset[str]:
    words = frozenset(stopwordsiso.stopwords(language))
    return words - _SUBJECTS if language == "en" else words


@cache
def _languages_by_stop_word() -> dict[str, list[str]]:
    languages: dict[str, list[str]] = {}
    for language in stopwordsiso.langs().difference(_ANALYSED):
        for word in _stop_words(language):
            if len(word) > 1 and word.isalpha():
                languages.setdefault(word, []).append(language)
    return languages
