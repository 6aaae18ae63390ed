"""The words of a text: where each stands, its stem, and whether it carries a subject."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import Stemmer
import stopwordsiso
from babel import Locale, localedata

from xqmid.meaning.keywords.east_asian import LETTERS, detect_language, find_nouns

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
_SUBJECTS = """
    bill computer face faces fire home index information interest invention keys microsoft mill mine netscape
    novel research ring room rooms shell state states system test text web website work world"""
#: English names and quotations bring these into pages of every language.
_BORROWED = "the of and for with to in on at by from is are this that you your"
_ANALYSED = ("ko", "ja", "zh")
#: To overrule the expected language, another's stop words must be this many, make this share of the text,
#: and be this much commoner.
_LEAST_STOP_WORDS = 3
_LEAST_STOP_SHARE = 0.15
_CLEAR_LEAD = 1.2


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
    # US, WHO and AI are not us, who and ai, and New York is not new.
    for form in _names_among_stop_words(text, found, forms, language):
        read[form] = (form if form.isupper() else read[form][0], True)
    words = [Word(*each.span(1), *read[each[1]]) for each in found]
    if analysed := detect_language(text):
        stop = _stop_words(analysed)
        for start, end in find_nouns(text, analysed):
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
    used: dict[str, list[int]] = defaultdict(list)
    for form, count in counts.items():
        for language in _languages_by_stop_word().get(form, ()):
            used[language].append(count)
    votes = {language: sum(each) for language, each in sorted(used.items()) if len(each) >= _LEAST_STOP_WORDS}
    declared = declared.partition("-")[0]
    expected = declared if stopwordsiso.has_lang(declared) and declared not in _ANALYSED else "en"
    needed = max(_CLEAR_LEAD * sum(used[expected]), _LEAST_STOP_SHARE * counts.total())
    return max(votes, key=votes.__getitem__) if votes and max(votes.values()) > needed else expected


def _read(forms: list[str], language: str) -> dict[str, tuple[str, bool]]:
    """The stem of each form, and whether it is a content word."""
    stop = _never_keywords(language)
    plain = [unicodedata.normalize("NFKC", form).lower().replace("’", "'") for form in forms]
    try:
        stemmed = Stemmer.Stemmer(language, 0).stemWords(plain)
    except KeyError:
        stemmed = plain
    return {
        form: (stem, 1 < len(word) <= _LONGEST_WORD and word not in stop and not _NO_SUBJECT.match(word))
        for form, word, stem in zip(forms, plain, stemmed, strict=True)
    }


def _names_among_stop_words(
    text: str, found: list[re.Match[str]], forms: Iterable[str], language: str
) -> set[str]:
    """The forms that somewhere stand in a sentence as only an acronym or a part of a name does."""
    stop_words = _stop_words(language)
    doubtful = {form for form in forms if form[0].isupper() and form.lower() in stop_words}
    doubtful.difference_update(_BORROWED.title().split(), _BORROWED.upper().split())
    return {
        word[1]
        for number, word in enumerate(found)
        if word[1] in doubtful
        # Other languages capitalise pronouns, and their lists hold few parts of names.
        and (_is_acronym(text, word) or (language == "en" and _ends_a_name(text, found, number)))
    }


def _is_acronym(text: str, word: re.Match[str]) -> bool:
    """Whether a few capitals stand among letters that are not, and after no number as AM does."""
    before, after = text[max(word.start() - 3, 0) : word.start()], text[word.end() : word.end() + 3]
    return (
        bool(_ACRONYM.fullmatch(word[1]))
        and any(map(str.isalpha, before + after))
        and not any(map(str.isupper, before + after))
        and not any(map(str.isdigit, before))
    )


def _ends_a_name(text: str, found: list[re.Match[str]], number: int) -> bool:
    """Whether a capitalised word stands between one in small letters and one that is not."""
    if not 0 < number < len(found) - 1:
        return False
    before, word, after = found[number - 1 : number + 2]
    return (
        word[1].istitle()
        and word[1][1:].isalpha()
        and text[before.end() : word.start()].isspace()
        and text[word.end() : after.start()].isspace()
        and (before[1].islower() or before[1] == "The") != after[1].islower()
    )


@cache
def _stop_words(language: str) -> frozenset[str]:
    words = frozenset(stopwordsiso.stopwords(language))
    return words.difference(_SUBJECTS.split()) if language == "en" else words


@cache
def _never_keywords(language: str) -> frozenset[str]:
    """The stop words, and the names of months and days, which datelines repeat."""
    dates: list[str] = []
    if localedata.exists(language):
        locale = Locale(language)
        for names in (locale.months["format"], locale.months["stand-alone"], locale.days["format"]):
            dates += names["wide"].values()
        if language == "en":
            # Elsewhere the short names are words too, as mar is in Spanish.
            dates += locale.months["format"]["abbreviated"].values()
    return _stop_words(language).union(_BORROWED.split(), (name.lower().rstrip(".") for name in dates))


@cache
def _languages_by_stop_word() -> dict[str, list[str]]:
    languages: dict[str, list[str]] = {}
    for language in stopwordsiso.langs().difference(_ANALYSED):
        for word in _stop_words(language):
            if len(word) > 1 and word.isalpha():
                languages.setdefault(word, []).append(language)
    return languages
