"""Encoding labels. Browsers know a fixed list of them, which is not Python's."""

import codecs

import webencodings
from webencodings.labels import LABELS

from xqmid.errors import UsageError


def known_encoding(label: str | None) -> str | None:
    """The label's encoding. For a label that browsers do not know, which counts as none, `None`."""
    found = webencodings.lookup(label) if label and label.isascii() else None
    return found.name if found else None


def required_encoding(label: str) -> str:
    """The encoding that a user names. Raises `UsageError` with the accepted spelling, where there is one."""
    if found := known_encoding(label):
        return found
    codec = _codec(label)
    # Python knows cp949 as what decodes euc-kr, and latin-1 as another spelling of a label.
    alike = [name for each, name in LABELS.items() if codec and codec in (_codec(each), _decoder(name))]
    advice = f"write {alike[0]}" if alike else "use a label such as utf-8, euc-kr or shift_jis"
    raise UsageError(f"{label!r} is not an encoding label that browsers know; {advice}")


def _decoder(name: str) -> str | None:
    found = webencodings.lookup(name)
    return found.codec_info.name if found else None


def _codec(label: str) -> str | None:
    try:
        return codecs.lookup(label).name.removesuffix("-sig")
    except (LookupError, ValueError):
        return None
