"""Why a page holds no content: it stands in the way of the page that was wanted."""

import re
from collections.abc import Callable
from functools import cached_property

from xqmid.page import notices
from xqmid.page.boilerplate import FRAME, FRAME_TAGS, find_kinds, find_kinds_in, spell_names
from xqmid.page.document import Page
from xqmid.page.outline import XHTML, Node, squeeze, visible_text

#: A page with more text of its own than this has content, whatever its title says.
_ANNOUNCED_NOTICE = 1200
#: So has one with more than this in all, its menus and banners included.
_LONG_PAGE = 6000
#: With no more than this, a phrase anywhere in the text tells what the page is.
_SHORT_NOTICE = 400
#: With no more than this, it says next to nothing.
_BARE = 80
#: Links outside a page's frame that make it a page of links, not a notice.
_MANY_LINKS = 60
_FEW_LINKS = 8

_MOUNTS = re.compile(r"root|app|__next|__nuxt|___gatsby|svelte|q-app|(?:react|app)-(?:root|app)")
_CHALLENGES = re.compile(
    r"captcha-delivery|px-captcha|_Incapsula_Resource|cf[_-]chl|challenge-form|validateCaptcha|"
    r"g-recaptcha|h-captcha|cf-turnstile|anubis_challenge|awswaf"
)


class _OwnText:
    """A page's text, apart from the menus and banners that frame every page of its site."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.nodes: list[Node] = []
        self.banners: list[Node] = []
        pieces = []
        todo: list[Node | str] = [page.body]
        while todo:
            node = todo.pop()
            if isinstance(node, str):
                pieces.append(node)
                continue
            if node is not page.body and "consent" in find_kinds(node) and not _holds_main(node):
                self.banners.append(node)
            elif node is page.body or not _is_frame(node) or _holds_main(node):
                self.nodes.append(node)
                todo += node.children[::-1] if node.tag != "a" else ()
        #: What it says itself, outside links.
        self.text = squeeze(" ".join(pieces))
        self.links = sum(node.tag == "a" for node in self.nodes)
        self.is_short = len(self.text) <= _SHORT_NOTICE and self.links <= 2 * _FEW_LINKS
        self.main_heading = next((visible_text(node) for node in self.nodes if node.tag == "h1"), "")

    @cached_property
    def headings(self) -> list[str]:
        """The parts of its title, and its first headings."""
        heads = [visible_text(node) for node in self.nodes if node.tag in ("h1", "h2")][:2]
        return [*re.split(r"\s+[|–—·»-]\s+|\s*::\s*", self.page.title), *heads]

    def announces(self, phrases: re.Pattern[str]) -> bool:
        """Whether its title or a heading has one of the phrases, or its text does and is short."""
        return any(map(phrases.search, [*self.headings, self.text] if self.is_short else self.headings))

    def has(self, tag: str) -> bool:
        return next(self.page.tree.iter(f"{{{XHTML}}}{tag}"), None) is not None


def detect_block_page(page: Page) -> str | None:
    """Why the page holds no content, as a clause for a message ("it is a login page; ..."), or `None`.

    A page that says it has no results is a real page, as is one with a login box or a cookie banner.
    """
    if page.is_data:
        return None
    own = _OwnText(page)
    if own.has("rss") or own.has("feed"):
        return "it is an RSS or Atom feed, not HTML; add it as it is with: xqmid sources add NAME PAGE"
    if (
        len(visible_text(page.body)) > _LONG_PAGE
        or len(own.text) > _ANNOUNCED_NOTICE
        or own.links > _MANY_LINKS
    ):
        return None
    if notices.NO_RESULTS.search(own.text) and not any(map(notices.NOT_FOUND.search, own.headings)):
        return None
    return next((reason for applies, reason in _CAUSES if applies(own)), None)


def _is_frame(node: Node) -> bool:
    """Whether a name ends in a word for a frame, as `site-nav` does and `nav-content` does not."""
    last_words = re.findall(r"[a-z]+(?<!banner)(?!\S)", spell_names(node))
    return node.tag in FRAME_TAGS or not FRAME.isdisjoint(find_kinds_in(" ".join(last_words)))


def _holds_main(node: Node) -> bool:
    """Whether a node named like a frame or a banner is a wrapper of the content, as `has-sidebar` is."""
    if node.tag in FRAME_TAGS:
        return False
    return next(node.element.iter(f"{{{XHTML}}}main", f"{{{XHTML}}}article"), None) is not None


def _is_bare(own: _OwnText) -> bool:
    return len(own.text) <= _BARE and own.links <= 2


def _blocks_robots(own: _OwnText) -> bool:
    is_challenge = _is_bare(own) and not _has_password(own) and _CHALLENGES.search(own.page.xhtml)
    return bool(is_challenge) or own.announces(notices.BOT_BLOCK)


def _has_password(own: _OwnText) -> bool:
    return any(node.attrs.get("type", "").lower() == "password" for node in own.nodes)


def _asks_for_login(own: _OwnText) -> bool:
    if own.announces(notices.LOGIN_REQUIRED):
        return True
    if notices.LOGIN.match(own.page.title) and any(node.tag == "input" for node in own.nodes):
        return True
    if not (_has_password(own) and own.is_short):
        return False
    # A login box beside the content has a heading too, but not the page's main one.
    if own.main_heading:
        return bool(notices.LOGIN.match(own.main_heading)) or _only_form(own)
    return any(map(notices.LOGIN.match, own.headings)) or _only_form(own)


def _only_form(own: _OwnText) -> bool:
    """Whether all that the page says, but for its main heading, is in forms."""
    in_forms = sum(len(visible_text(node)) for node in own.nodes if node.tag == "form")
    return len(own.text) - len(own.main_heading) - in_forms <= _BARE // 4 and own.links <= _FEW_LINKS


def _asks_for_consent(own: _OwnText) -> bool:
    buttons = [node.attrs.get("value", "") for node in own.page.body.walk() if node.tag == "input"]
    if not notices.ACCEPT.search(" ".join([visible_text(own.page.body), *buttons])):
        return False
    if own.banners:
        return _is_bare(own) and not own.main_heading and not _is_shell(own)
    if notices.CONSENT.search(own.main_heading or own.page.title):
        return own.links <= 2 * _FEW_LINKS
    sentences = re.split(r"(?<=[.!?。])\s*", own.text)
    about = sum(len(sentence) for sentence in sentences if notices.CONSENT.search(sentence))
    return len(own.text) - about <= _BARE < about and own.links <= _FEW_LINKS


def _is_shell(own: _OwnText) -> bool:
    if own.is_short and notices.NEEDS_SCRIPT.search(own.main_heading or own.text):
        return True
    if not own.has("script") or len(own.text) > _SHORT_NOTICE:
        return False
    for node in own.nodes:
        is_mount = _MOUNTS.fullmatch(node.attrs.get("id", node.tag)) or "ng-view" in node.attrs
        if is_mount and len(visible_text(node)) <= _BARE // 4:
            return True
    if "{{" in own.text or not _is_bare(own):
        return "{{" in own.text
    unscripted = " ".join("".join(each.itertext()) for each in own.page.tree.iter(f"{{{XHTML}}}noscript"))
    is_blank = not (own.text or own.links or own.banners)
    return is_blank or bool(notices.LOADING.search(own.text)) or "javascript" in unscripted.lower()


def _redirects(own: _OwnText) -> bool:
    metas = own.page.tree.iter(f"{{{XHTML}}}meta")
    targets = [meta.get("content", "") for meta in metas if meta.get("http-equiv", "").lower() == "refresh"]
    return len(own.text) <= _SHORT_NOTICE and own.links <= 2 and "url" in "".join(targets).lower()


def _is_framed(own: _OwnText) -> bool:
    only_iframe = own.has("iframe") and not (own.text or own.links or own.has("script"))
    return only_iframe or own.has("frameset")


#: In order: the first that applies is the verdict.
_CAUSES: list[tuple[Callable[[_OwnText], bool], str]] = [
    (
        _blocks_robots,
        "it is a bot check or captcha that blocks access; try later, or save the page from a browser",
    ),
    (lambda own: own.announces(notices.NOT_FOUND), "it is an error page (not found); check the URL"),
    (
        lambda own: own.announces(notices.MAINTENANCE),
        "it is a maintenance notice: the site is unavailable; try again later",
    ),
    (_asks_for_login, "it is a login page; give the source your cookies, or save the page while signed in"),
    (
        lambda own: own.announces(notices.ERROR),
        "it is an error page; check the URL, or try again later",
    ),
    (
        _asks_for_consent,
        "it is a cookie consent wall; accept it in a browser and give the source your cookies",
    ),
    (_is_framed, "its content is in frames; give the URL of the frame that holds the records"),
    (_redirects, "it only redirects to another page; give that page's URL"),
    (_is_shell, "it is a JavaScript shell that a script fills in; give its URL with --render"),
    (
        lambda own: not visible_text(own.page.body),
        "it shows no text at all; check that it was saved in full",
    ),
]
