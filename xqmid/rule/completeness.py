"""Whether a page is whole: not cut off, and not a notice in place of its records."""

import codecs
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice

from xqmid.errors import IncompleteError
from xqmid.mine.paging.totals import own_texts
from xqmid.page import Page, notices
from xqmid.page.outline import local_name, squeeze
from xqmid.rule.result import Result

_CLOSED, _BALANCED, _FATAL = "</html>", "</div>", "Fatal error</b>"
_CLOSING = re.compile(rb"</(?:html|body)\s*>", re.IGNORECASE)
#: A minifier leaves these out too.
_OPTIONAL_END = re.compile(rb"</(?:li|td)>", re.IGNORECASE)
_OPENING = re.compile(rb"<(?:html|body)[\s>]", re.IGNORECASE)
_FOOTER = re.compile(
    rb"""<(?:footer\b[ -=?-~]{0,60}|\w+ [ -=?-~]{0,60}?(?:id|class)=["']?[\w -]{0,40}(?:foot|copyright))""",
    re.IGNORECASE,
)
_NAMED_TAG = re.compile(rb"""<(?:div|p|ul|section|aside|nav) (?:id|class)=["'][A-Za-z _-]{1,40}["']""")
_WRAPPERS = (b"div", b"ul", b"table", b"form", b"section", b"main")
#: In a page of so many bytes counting takes time, and its list surely stands in a `div`.
_LARGE = 50_000
#: Bytes at the end of a page in which its closing tags usually stand.
_TAIL = 512
#: Bytes in which a start tag near the end is looked for.
_FOOTER_BYTES = 20_000
#: Elements that whole pages leave open, by the standard or by habit.
_LEFT_OPEN = frozenset("html body p li dd dt font center b i".split())
_LONGEST_NOTICE = 300
_RETRY = re.compile(
    r"try again (?:later|in |shortly)|rate.?limit|slow down|timed out|session\b.{0,30}(?:expired|invalid)|"
    r"(?:currently|is) unavailable|failed to load|(?:could not|couldn.t|unable to) (?:be )?load|잠시 후|"
    r"세션.{0,12}만료|später (?:erneut|noch)|réessayer plus tard|más tarde|しばらく|稍后",
    re.IGNORECASE,
)
_TROUBLES = (notices.MAINTENANCE, notices.ERROR, notices.BOT_BLOCK, notices.LOGIN_REQUIRED, _RETRY)
_STACK_TRACE = re.compile(r"fatal error|parse error|traceback|exception|on line\b", re.IGNORECASE)


def learn_ending(pages: Sequence[Page]) -> list[str]:
    """What shows all these pages to be whole: closing tags, balance, and a start tag near their end."""
    if pages[0].is_data:
        return []
    pages = list(map(_without_utf16, pages))
    data = pages[0].data
    named = _FOOTER.findall(data, max(0, data.rfind(b"foot") - _FOOTER_BYTES))[::-1]
    named += (_NAMED_TAG.findall(data, max(0, len(data) - _FOOTER_BYTES)) or _NAMED_TAG.findall(data))[::-1]
    once = (tag for tag in named if all(page.data.count(tag) == 1 for page in pages))
    return [
        *[_CLOSED] * all(_is_closed(page.data) for page in pages),
        *[_BALANCED] * all(map(_ends_properly, pages)),
        *[_FATAL] * any(_FATAL.encode() in page.data for page in pages),
        *(tag.decode() for tag in islice(once, 1)),
    ]


def check_closed(page: Page, result: Result, ending: Sequence[str]) -> None:
    """Raises `IncompleteError` if the markup breaks off. `ending` is what `learn_ending` gave, if known."""
    page = _without_utf16(page)
    data = page.data
    if ending and _FATAL not in ending and _FATAL.encode() in data:
        raise _cut_off(page, "the server's script ended in a fatal error")
    if (
        page.is_data
        or _is_closed(data)
        or not _OPENING.search(data)
        or any(_FOOTER.match(tag) and tag in data for tag in _last_tags(ending))
    ):
        return
    is_open = ends_open(page)
    is_missed = _CLOSED in ending and (is_open or _OPTIONAL_END.search(data))
    if is_missed or (is_open and _ends_in_list(page, result)):
        raise _cut_off(page, "it ends before its closing tags")


def check_footer(page: Page, result: Result, ending: Sequence[str]) -> None:
    """Raises `IncompleteError` if the page lacks what followed the list on the learnt pages."""
    page = _without_utf16(page)
    tags, is_balanced = _last_tags(ending), _BALANCED in ending
    is_missing = bool(tags) and page.data.rfind(tags[0]) < 0
    # Any other tag than a footer's may stand before the list, so that to find it proves nothing.
    has_footer = any(map(_FOOTER.match, tags))
    if not is_missing and (has_footer or not is_balanced or _is_balanced(page.data)):
        return
    in_list = _ends_in_list(page, result)
    if (in_list and has_footer) or ((in_list or (is_missing and is_balanced)) and _closes_early(page)):
        raise _cut_off(page, "what followed its records when they were learnt is missing")


def check_notice(page: Page, is_usual: Callable[[str], bool]) -> None:
    """Raises `IncompleteError` if a page with no records says that something went wrong."""
    for text in () if page.is_data else own_texts(page):
        if (
            len(text) <= _LONGEST_NOTICE
            and any(each.search(text) for each in _TROUBLES)
            and not is_usual(text)
        ):
            raise IncompleteError(f'{page.name} has no records, and says "{text[:100]}"; try again later')


def ends_open(page: Page) -> bool:
    """Whether the markup ends inside a tag, or inside an element that needs an end tag."""
    marked = replace(page, data=page.data + b'<script id="xqmid-end"></script>')
    ends = marked.tree.xpath("//*[@id = 'xqmid-end'][local-name() = 'script']")
    return not ends or any(local_name(each.tag) not in _LEFT_OPEN for each in ends[0].iterancestors())


def _without_utf16(page: Page) -> Page:
    """The page in an encoding that spells tags in ASCII, as all but UTF-16 do."""
    is_marked = page.data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if not (is_marked or (page.encoding or "").startswith("utf-16")):
        return page
    text = page.data.decode("utf-16" if is_marked else page.encoding or "", "replace")
    return replace(page, data=text.encode(), encoding="utf-8")


def _ends_properly(page: Page) -> bool:
    return (_is_closed(page.data) and _is_balanced(page.data)) or not _closes_early(page)


def _closes_early(page: Page) -> bool:
    return ends_open(replace(page, data=_CLOSING.sub(b"", page.data)))


def _cut_off(page: Page, cause: str) -> IncompleteError:
    return IncompleteError(f"{page.name} is cut off: {cause}; fetch or save it again")


def _last_tags(ending: Sequence[str]) -> list[bytes]:
    return [each.encode() for each in ending if each not in (_CLOSED, _BALANCED, _FATAL)]


def _is_balanced(data: bytes) -> bool:
    wrappers = _WRAPPERS[:1] if len(data) > _LARGE else _WRAPPERS
    return all(data.count(b"<" + tag) <= data.count(b"</" + tag) for tag in wrappers)


def _is_closed(data: bytes) -> bool:
    return bool(_CLOSING.search(data, max(0, len(data) - _TAIL)) or _CLOSING.search(data))


def _ends_in_list(page: Page, result: Result) -> bool:
    """Whether the last text on the page is its last record's, or a server's error."""
    texts = own_texts(page, frame=True)
    if not (texts and len(result)):
        return False
    record = result.root[-1]
    read = squeeze(" ".join([*record.itertext(), *record.xpath(".//@text")]))
    is_caption = texts.count(texts[-1]) >= max(2, len(result) - 1)
    return texts[-1] in read or is_caption or any(map(_STACK_TRACE.search, texts[-3:]))
