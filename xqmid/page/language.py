"""The language of a page."""

import re

from lxml import etree

from xqmid.page.outline import XHTML, Node, visible_text

_TAG = re.compile(r"\s*([a-z]{2,3})(?![a-z])(?:[-_]([a-z]{4})\b)?(?:[-_]([a-z]{2}|[0-9]{3})\b)?")
#: Country codes that pages give in place of their language's.
_MISTAKEN = {"kr": "ko", "jp": "ja", "cn": "zh", "cz": "cs", "ua": "uk", "dk": "da", "gr": "el"}
#: Text is sampled from the middle of a page, away from its menus.
_SAMPLE = 4000
#: The detector claims to be sure of a few words in Latin letters, and is often wrong.
_FEWEST_LETTERS = 200


def page_language(root: etree._Element, body: Node) -> str:
    """The declared language, unless it is `en`, which templates leave behind, over text of another script."""
    declared = _declared(root)
    if declared and not declared.startswith("en"):
        return declared
    from turbohtml.detect import detect_language

    text = visible_text(body)
    start = max(0, len(text) - _SAMPLE) // 2
    sample = text[start : start + _SAMPLE]
    found = detect_language(sample)
    is_doubtful = found.script == "Latin" and (declared or sum(map(str.isalpha, sample)) < _FEWEST_LETTERS)
    if not found.language or found.confidence < 1 or is_doubtful:
        return declared
    from babel.core import get_global

    return str(get_global("language_aliases").get(found.language, found.language))


def _declared(root: etree._Element) -> str:
    claims = [root.get("lang"), root.get("{http://www.w3.org/XML/1998/namespace}lang")]
    for meta in root.iter(f"{{{XHTML}}}meta"):
        if (meta.get("http-equiv") or meta.get("property") or "").lower() in (
            "content-language",
            "og:locale",
        ):
            claims.append(meta.get("content"))
    for claim in claims:
        if (tag := _TAG.match((claim or "").lower())) and tag[1] not in ("utf", "euc", "iso", "und"):
            language, script, region = tag.groups("")
            return "-".join(filter(None, [_MISTAKEN.get(language, language), script.title(), region.upper()]))
    return ""
