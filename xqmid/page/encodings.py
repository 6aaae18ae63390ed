"""Encoding labels. Browsers know a fixed list of them, which is not Python's."""

import codecs

import webencodings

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
    alike = [name for name in webencodings.LABELS if codec and _codec(name) == codec]
    alike += [name for name in webencodings.LABELS.values() if codec and _decoder(name) == codec]
    advice = (
        f"write {known_encoding(alike[0])}" if alike else "use a label such as utf-8, euc-kr or shift_jis"
    )
    raise UsageError(f"{label!r} is not an encoding label that browsers know; {advice}")


def _decoder(name: str) -> str:
    return str(webencodings.lookup(name).codec_info.name)


def _codec(label: str) -> str | None:
    try:
        return codecs.lookup(label).name.removesuffix("-sig")
    except (LookupError, ValueError):
        return None
