"""Full-text search: the records of some documents that have all the given words, best first."""

import re
from collections.abc import Sequence
from pathlib import Path

from lxml import etree

from xqmid.database.search.index import Searchable, find_matches, spell_out
from xqmid.database.sources.source_xml import parse_xml
from xqmid.errors import LimitError, UsageError, WorkspaceError

#: Past this many characters of search words, `LimitError` is raised.
LONGEST_SEARCH = 2000

#: Korean particles that seldom end a noun. 이 and 가 often do (고양이, 전문가), so they stay.
_PARTICLE = re.compile(r"(?<=[가-힣]{2})(?:에서는?|에게|으로|부터|까지|[은는을를의에])(?!\w)")
_UNPRINTABLE = re.compile("[\x00-\x1f\ud800-\udfff]")
_LETTER = re.compile(r"[^\W_]")


def search(folder: Path, documents: Sequence[Searchable], words: str, top: int | None = None) -> str:
    """`<results>` with copies of the matching records, each with `@source` and `@score`.

    `words` is plain text: no character of it has a meaning to the index. Without letters or digits it
    matches nothing. Equal scores keep the order of `documents` and their records. Indexes go in `folder`.
    """
    if len(words) > LONGEST_SEARCH:
        raise LimitError(f"search: {len(words):,} characters of words; give at most {LONGEST_SEARCH:,}")
    if top is not None and top < 0:
        raise UsageError(f"search: cannot give the top {top} records; ask for 0 or more")
    if not documents:
        raise WorkspaceError(
            "search: no source to search; run `xqmid learn NAME PAGE`, or name one with its parameters"
        )
    wanted = _search_words(words)
    found = [
        (round(score, 4), document.name, xml)
        for document in (documents if wanted else ())
        for score, xml in find_matches(folder, document, wanted, top)
    ]
    found = sorted(found, key=lambda match: -match[0])[:top]
    copies = "".join(xml for _, _, xml in found)
    results = parse_xml(f"<results>{copies}</results>")
    for record, (score, name, _) in zip(results, found, strict=True):
        # A view's record already names the sources that it came from.
        record.set("source", record.get("source", name))
        record.set("score", f"{score:.4f}")
    return etree.tostring(results, encoding="unicode")


def _search_words(words: str) -> list[str]:
    spelt = (spell_out(_PARTICLE.sub("", word)) for word in _UNPRINTABLE.sub(" ", words).split())
    return [word for word in dict.fromkeys(spelt) if _LETTER.search(word)]
