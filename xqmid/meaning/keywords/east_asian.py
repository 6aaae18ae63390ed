"""The nouns of Korean, Japanese and Chinese text, which spaces do not mark off."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from xqmid.errors import AnalyserError

_HANGUL = "\uac00-\ud7a3"
_JAMO = "\u3131-\u318e"
_HIRAGANA = "\u3041-\u309f"
_KATAKANA = "\u30a1-\u30fa\u30fc\uff66-\uff9f"
_HAN = "\u3005\u3400-\u9fff\U00020000-\U0003134f"
#: All their letters, for use in a character class.
LETTERS = _HANGUL + _JAMO + _HIRAGANA + _KATAKANA + _HAN

#: A script is the page's from this share of its characters up. Fewer are names or a language menu.
_LEAST_SHARE = 0.08
#: A lone kanji is a noun before a particle; before other hiragana it is the stem of a verb.
_JAPANESE_NOUN = re.compile(
    f"[{_KATAKANA}]{{2,}}(?:・[{_KATAKANA}]{{2,}})?|[{_HAN}]{{2,}}|(?<![0-9０-９])[{_HAN}](?=[はがをの])"
)
_KOREAN_RUN = re.compile(f"[{_HANGUL}][^¶]*")
_KOREAN_NOUN_PARTS = ("NNG", "NNP", "XPN", "XSN")
#: The plural and honorific suffixes are inflections, not parts.
_KOREAN_PART = re.compile(f"(?![들님]$)[{_HANGUL}][{_HANGUL} ]*")
_CHINESE_RUN = re.compile(f"[{_HAN}]+")

Span = tuple[int, int]


def detect_language(text: str) -> str:
    """`ko`, `ja` or `zh` if a fair part of `text` is in that language; otherwise empty."""
    if not re.search(f"[{LETTERS}]", text):
        return ""
    hangul, kana, han = (
        sum(map(len, re.findall(f"[{letters}]+", text))) for letters in (_HANGUL, _HIRAGANA + _KATAKANA, _HAN)
    )
    if hangul + kana + han < _LEAST_SHARE * sum(map(str.isalpha, text)):
        return ""
    if hangul > kana + han:
        return "ko"
    return "ja" if kana > _LEAST_SHARE * han else "zh"


def find_nouns(text: str, language: str) -> Iterator[Span]:
    """Where the nouns of that language stand. Raises `AnalyserError` for Korean without its extra."""
    if language == "ko":
        return _korean(text)
    if language == "zh":
        return _chinese(text)
    return (noun.span() for noun in _JAPANESE_NOUN.finditer(text))


def _korean(text: str) -> Iterator[Span]:
    """A compound written without spaces is one noun, with its affixes: 최 + 고위, 투표 + 제."""
    analyser = _korean_analyser()
    for run in _KOREAN_RUN.finditer(text):
        compounds: list[list[Any]] = []
        for token in analyser.tokenize(run[0]):
            if token.tag in _KOREAN_NOUN_PARTS and _KOREAN_PART.fullmatch(run[0], token.start, token.end):
                if not (compounds and compounds[-1][-1].end == token.start):
                    compounds.append([])
                compounds[-1].append(token)
        for parts in compounds:
            if any(part.tag in ("NNG", "NNP") for part in parts):
                yield run.start() + parts[0].start, run.start() + parts[-1].end


@cache
def _korean_analyser() -> Any:
    try:
        from kiwipiepy import Kiwi
    except ImportError as error:
        raise AnalyserError(
            "keywords of Korean text need a morphological analyser; run: pip install 'xqmid[korean]'"
        ) from error
    return Kiwi(num_workers=1, load_multi_dict=False, load_typo_dict=False)


def _chinese(text: str) -> Iterator[Span]:
    import rjieba

    for run in _CHINESE_RUN.finditer(text):
        start = run.start()
        for word, tag in rjieba.tag(run[0]):
            # Nouns, verbal nouns, abbreviations, set phrases, and longer words that the dictionary lacks.
            if tag[0] == "n" or tag in ("vn", "j", "l") or (tag == "x" and len(word) > 1):
                yield start, start + len(word)
            start += len(word)
