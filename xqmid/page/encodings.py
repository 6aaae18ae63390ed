"""Encoding labels. Browsers know a fixed list of them, which is not Python's."""

import codecs
import re
from urllib.parse import quote

import turbohtml
import webencodings
from webencodings.labels import LABELS

from xqmid.errors import UsageError

_QUERY = re.compile(r"\A([^?#]*\?)([^#]*)")
_OTHER_CHARSET = re.compile(rb"""(?i)<meta[^<>]*charset\s*=\s*["']?\s*(?!utf-?8)\w""")
#: How far into a page its encoding is looked for.
_HEAD = 4096
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")


def find_encoding(label: str | None) -> str | None:
    """The label's encoding. For a label that browsers do not know, which counts as none, `None`."""
    found = webencodings.lookup(label) if label and label.isascii() else None
    return found.name if found else None


def require_encoding(label: str) -> str:
    """The encoding that a user names. Raises `UsageError` with the accepted spelling, where there is one."""
    if found := find_encoding(label):
        return found
    codec = _codec(label)
    # Python knows cp949 as what decodes euc-kr, and latin-1 as another spelling of a label.
    alike = [name for each, name in LABELS.items() if codec and codec in (_codec(each), _decoder(name))]
    advice = f"write {alike[0]}" if alike else "use a label such as utf-8, euc-kr or shift_jis"
    raise UsageError(f"{label!r} is not an encoding label that browsers know; {advice}")


def is_resaved(data: bytes) -> bool:
    """Whether a page is UTF-8 under a `<meta>` that names another encoding, as editors leave it."""
    if not _OTHER_CHARSET.search(data, 0, _HEAD) or data.isascii():
        return False
    try:
        return bool(data.decode())
    except UnicodeDecodeError:
        return False


def encode_queries(root: turbohtml.Element, label: str | None) -> None:
    """Spells the query of each link in the page's encoding, as a browser sends it. Paths stay UTF-8."""
    encoding = webencodings.lookup(label or "utf-8")
    if encoding is None or encoding.name.startswith("utf-"):
        return

    def escape(character: re.Match[str]) -> str:
        try:
            return quote(encoding.codec_info.encode(character[0])[0])
        except UnicodeError:
            return f"%26%23{ord(character[0])}%3B"

    for name in ("href", "src"):
        for element in root.select(f"[{name}*='?']"):
            if not (link := element.attr(name) or "").isascii() and not link.startswith(
                ("javascript:", "mailto:")
            ):
                element.attrs[name] = _QUERY.sub(lambda url: url[1] + _NOT_ASCII.sub(escape, url[2]), link)


def _decoder(name: str) -> str | None:
    found = webencodings.lookup(name)
    return found.codec_info.name if found else None


def _codec(label: str) -> str | None:
    try:
        return codecs.lookup(label).name.removesuffix("-sig")
    except (LookupError, ValueError):
        return None
