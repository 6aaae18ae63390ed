"""What the labels, class names and URLs of paging controls say, in the web's main languages."""

import re
from enum import Enum
from functools import lru_cache

from xqmid import lazy


class Says(Enum):
    """What a label or a class name says of where its link leads."""

    NEXT_PAGE = "the next page, in so many words"
    NEXT = "next"
    OLDER = "older entries"
    MORE = "more of the same, or the next of something unknown"
    ARROW = "onward, by an arrow"
    FAR_ARROW = "onward, by an arrow that may mean the last page"
    ELSEWHERE = "back, the last page, or the next of something that is no page"


_NEXT = (
    r"next|forward|weiter|vorwärts|vor|nächste[rs]?|naechste|suivante?s?|suiv|siguientes?|sig|seguintes?|"
    r"pr[óo]xim[oa]s?|avançar|següent|successiv[aoie]|avanti|prossim[ao]|seguente|volgende|verder|nästa|"
    r"næste|neste|næsta|seuraavat?|järgmine|nākamā|kitas|toliau|następn[aey]|dalej|další|následující|ďalšia|"
    r"ďalej|nasledujúca|következő|tovább|următo\w+|urmato\w+|înainte|sl[ij]*edeć[ai]|naslednja|naprej|"
    r"sonraki|[iİ]̇?leri|berikutnya|selanjutnya|seterusnya|lanjut|tiếp(?: theo)?|sau|kế tiếp|susunod|"
    r"следующ\w+|след|далее|дальше|впер[её]д|наступн\w+|далі|следващ\w*|напред|следећа|επόμεν\w+|"
    r"التالي[ةه]?|بعدی?|הבא|اگلا|अगला|अगले|आगे|পরবর্তী|ถัดไป|ต่อไป|다음|次へ?|つぎへ?|下一?[页頁]|后一?页|後一?頁"
)
_PAGE = (
    r"pages?|seite|p[áàa]gina|sida|side|sivu|stron[aęy]|str[aá]n\w*|oldal|sayfa|halaman|trang|страниц\w+|"
    r"сторінк\w+|σελίδα|الصفحة|صفحه|עמוד|העמוד|पृष्ठ|หน้า|페이지로?|の?ページへ?|の?頁"
)
#: Words that may stand beside "next" without changing its sense.
_FILLER = (
    r"go|goto|to|the|of|view|show|see|set|results?|items|entries|posts|articles|products|records|listings|"
    r"jobs|stories|button|link|icon|arrow|zur|nächsten|ergebnisse|einträge|beiträge|aller|à|a|la|ir|para|"
    r"vai|alla|résultats|resultados|entradas|naar|de|ga|на|к|перейти|이동|보기|목록|の|件|件へ|を|表示|"
    r"を表示|を見る|へ|進む|へ進む|개"
)
_OLDER = (
    r"(?:older|earlier)(?: \w+)?|previous (?:entries|posts|articles)|ältere(?: \w+)?|"
    r"(?:\w+ )?(?:plus anciens|(?:más |mais )?antig[ou]+[ao]s|(?:più vecchi|meno recenti))|"
    r"(?:entradas|artículos|posts|articles|articoli) (?:anteriores|précédents|precedenti)|oudere \w+|"
    r"äldre \w+|starsze \w+|starší \w+|(?:более )?(?:старые|ранние) \w+|предыдущие записи|"
    r"(?:過去|以前|古い)の?(?:投稿|記事)へ?|较早的?文章|較舊的?文章"
)
_MORE = (
    r"(?:(?:load|show|view|see) )?more(?: \w+)?|mehr(?: \w+)?|weitere(?: \w+){0,2}|(?:voir|afficher|charger) "
    r"plus(?: \w+){0,2}|(?:ver|cargar|mostrar|carregar) m(?:ás|ais)(?: \w+)?|(?:carica|mostra) altr\w+|"
    r"(?:показать |загрузить )?ещ[её](?: \w+)?|더 ?보기|もっと見る|さらに表示|(?:加载|查看|載入)?更多"
)
_ELSEWHERE = (
    r"\b(?:prev|previous|back|first|last|end|newer|zurück|vorherige|letzte|ende|précédente?|derni[eè]re?|fin|"
    r"anterior|[úu]ltim[oa]|precedente|vorige|laatste|назад|предыдущ\w+|последн\w+|конец)\b|"
    r"이전|처음|마지막|맨 ?[끝뒤]|前へ|最後|上一?[页頁]|[末尾][页頁]|最后|"
    r"\bnext (?:article|post|story|thread|topic|month|week|day|year|slide|image|photo|product|video|event)\b|"
    r"다음 ?[글달]|下一[篇个個张]|次の(?:記事|月)"
)
LONGEST_LABEL = 80
_SAYS_NEXT = lazy.regex(rf"(?:(?:{_PAGE}|{_FILLER}) ?)*(?:{_NEXT}|nächsten)(?: ?(?:{_PAGE}|{_FILLER}))*")
_STARTS_NEXT_PAGE = lazy.regex(r"next page|nächste seite|page suivante|下一[页頁]|다음 ?페이지|次のページ")
_SAYS_PAGE = lazy.regex(_PAGE)
_SAYS_OLDER = lazy.regex(_OLDER)
_SAYS_MORE = lazy.regex(rf"{_MORE}|(?:{_NEXT})(?: \w+){{1,2}}|\w+ (?:{_NEXT})")
_SAYS_ELSEWHERE = lazy.regex(_ELSEWHERE)
_NO_WORD = lazy.regex(r"[\s\d!-/:-@\[-`{-¿\u2000-\u2bff\u3000-\u303f\ue000-\uf8ff\uff00-\uff20]+")
_ARROW = lazy.regex(r"[\[(]?(?:[-=]*>|[›→⟩〉〉❯▶►▸▷＞⇒➔➜⟶])[\])]?")
_FAR_ARROW = lazy.regex(r"[\[(]?(?:[>›▶►＞]{2}|[»≫》])[\])]?")
#: The names by which icon fonts draw an arrow.
_LIGATURES = frozenset({"chevron_right", "navigate_next", "arrow_forward", "keyboard_arrow_right"})

_HUMP = lazy.regex(r"(?<=[a-z])(?=[A-Z])")
_NAMES_NEXT = lazy.regex(
    r"next(?!js|gen|cloud)|(?<![a-z])(?:nxt|forward|fwd|older|weiter|suivant|proxim[ao])\b"
)
_NAMES_ARROW = lazy.regex(r"(?:chevron|angle|arrow|caret|arr)-?(?:right|r\b)|right-?arrow")
_NAMES_ELSEWHERE = lazy.regex(r"prev(?!iew|ent)|newer")

PAGER = lazy.regex(
    r"pagin|pager|page-?_?(?:nav|num|link|list|bar|btn)|(?<![a-z])(?:pages|pgn|pagi)(?![a-z])", re.I
)
#: Widgets that have a "next" of their own.
WIDGET = lazy.regex(
    r"embla|splide|flickity|calculator|wizard|quiz|"
    r"carousel|slider|slideshow|swiper|slick|(?<![a-z])owl-|lightbox|datepicker|(?:mini|wp)-?_?calendar|"
    r"calendar[-_]?(?:nav|head|wrap|widget|table)|(?:^|\s)calendar(?:\s|$)|(?:^|\s)post-navigation",
    re.I,
)
PAGE_NUMBER = lazy.regex(
    r"(?:(?<![a-z])(?:p|pg|pn|pi|pag|seite|strona|sayfa|sida|trang)|(?<!per)(?<!per[_-])pag(?:e|ed|ina|en_\d)"
    r"[_-]?(?:no|nr|num|number|id|index)?)[=/_.:,-]?([0-9]{1,4})(?![0-9a-z])",
    re.I,
)
#: The name of a parameter or field that holds a page's number.
PAGE_PARAMETER = lazy.regex(
    r"p|pg|pn|seite|(?:.*[$.\[])?_?(?:c|cur+(?:ent)?|now|go(?:to)?|h(?:d|id)n?|[nim])?_?"
    r"page(?:[_\[-]?(?:no|nr|num|number|index|idx))?\]?",
    re.I,
)
OFFSET = lazy.regex(
    r"(?:start|offset|skip|from|first|begin|index)\w*[=/][0-9]|(?:cursor|after|before|token|-max)=|index_?[0-9]",
    re.I,
)
#: A URL that spells out a headline is an article's.
HEADLINE = lazy.regex(r"/(?:[^\W_]+-){4,}(?![0-9]{1,3}\b)[^\W_]+(?:\.\w+|/)?$")
SMALL_NUMBER = lazy.regex(r"[=/_-][0-9]{1,3}(?:\.\w+|/)?(?:$|[&#])")
DATED = lazy.regex(
    r"(?:month|week|date|day|year|cal\w*)=\d|(?:19|20)\d\d[/-][01]?\d(?:[/-][0-3]?\d)?/?$", re.I
)


@lru_cache(maxsize=4096)
def label_says(label: str) -> Says | None:
    """The sense of a link's text, title or image description."""
    if len(label) > LONGEST_LABEL:
        return None
    words = _NO_WORD.sub(" ", label.lower()).strip()
    if not words or label in _LIGATURES:
        signs = "".join(label.split())
        if words or _ARROW.fullmatch(signs):
            return Says.ARROW
        return Says.FAR_ARROW if _FAR_ARROW.fullmatch(signs) else None
    # A label is often given twice, once for screen readers.
    words = " ".join(dict.fromkeys(words.split()))
    if _STARTS_NEXT_PAGE.match(words):
        return Says.NEXT_PAGE
    if _SAYS_NEXT.fullmatch(words):
        return Says.NEXT_PAGE if _SAYS_PAGE.search(words) else Says.NEXT
    if _SAYS_OLDER.fullmatch(words):
        return Says.OLDER
    if _SAYS_ELSEWHERE.search(words):
        return Says.ELSEWHERE
    return Says.MORE if _SAYS_MORE.fullmatch(words) else None


@lru_cache(maxsize=4096)
def name_says(name: str) -> Says | None:
    """The sense of a class list, an id or an image's file name."""
    name = _HUMP.sub("-", name).lower().replace("_", "-")
    onward, back = _NAMES_NEXT.search(name), _NAMES_ELSEWHERE.search(name)
    if onward or back:
        return None if onward and back else Says.NEXT if onward else Says.ELSEWHERE
    return Says.ARROW if _NAMES_ARROW.search(name) else None
