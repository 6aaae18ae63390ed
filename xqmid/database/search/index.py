"""The full-text index of one document's records: an SQLite FTS5 file, named after the document's version."""

import hashlib
import math
import re
import sqlite3
import unicodedata
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from functools import lru_cache
from pathlib import Path
from typing import Protocol

from xqmid.database.workspace import Stamp, stamp
from xqmid.files import write_atomically

#: Part of every index's file name. Raise it when the tables or `spell_out` change.
_FORMAT = 1
_TABLES = """
    CREATE TABLE records (xml TEXT);
    CREATE VIRTUAL TABLE words USING fts5 (
        title, rest, content = '', tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'"
    );
"""
#: A word in one of these fields counts three times.
_TITLES = frozenset(("title", "name", "headline"))
_RANKED = """
    SELECT -score, xml FROM records JOIN (
        SELECT rowid AS place, bm25(words, 3, 1) AS score FROM words WHERE words MATCH ?
        ORDER BY score, place LIMIT ?
    ) ON records.rowid = place ORDER BY score, place
"""
#: What FTS5 takes for the rarity of a word that half the records or more have.
_LEAST_RARITY = 1e-6

#: Scripts in which spaces do not delimit words: Thai, Lao, Burmese, Khmer, kana, Han and Hangul.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3"
    "\U00020000-\U0003134f"
)
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")
#: A private-use character: a token that keeps 학교 from matching across the space in 대학 교수.
_GAP = "\ue000"
_BETWEEN_RUNS = re.compile(rf"(?<=[{_UNSPACED}])[^\w{_UNSPACED}]+(?=[{_UNSPACED}])")
#: The signs that tell C++ and C# from C.
_NAMED_SIGNS = re.compile(r"(?<=[a-z])(?:\+\+|#(?!\w))")


class Searchable(Protocol):
    """An XML document whose root's children are records. `version` changes whenever `xml` does."""

    @property
    def name(self) -> str: ...
    @property
    def version(self) -> str: ...
    @property
    def xml(self) -> str: ...


def spell_out(text: str) -> str:
    """`text` as the index's tokenizer must see it, for records and search words alike.

    Each character of an unspaced script becomes a token, so that a phrase finds any part of a word.
    """
    text = unicodedata.normalize("NFKC", text).casefold()
    if "#" in text or "++" in text:
        text = _NAMED_SIGNS.sub(lambda sign: "sharp" if sign[0] == "#" else "plusplus", text)
    if text.isascii():
        return text
    return _UNSPACED_RUN.sub(lambda run: f" {' '.join(run[0])} ", _BETWEEN_RUNS.sub(f" {_GAP} ", text))


def find_matches(
    folder: Path, document: Searchable, words: Sequence[str], top: int | None
) -> list[tuple[float, str]]:
    """The score and XML of the records that have all of `words`, which are spelt out already; best first."""
    phrases = ['"' + word.replace('"', " ") + '"' for word in words]
    family = _digest(document.name)
    stem = f"{family}-{_digest(f'{_FORMAT} {document.version}')}"
    # An index that is missing or damaged is made again.
    for path in folder.glob(f"{stem}-*.sqlite"):
        with suppress(sqlite3.DatabaseError, OSError):
            if _is_sound(path, stamp(path)):
                address = f"{path.absolute().as_uri()}?mode=ro&immutable=1"
                with closing(sqlite3.connect(address, uri=True)) as index:
                    return _ranked(index, phrases, top)
    with closing(sqlite3.connect(":memory:")) as index:
        _fill(index, document.xml)
        # A cache that cannot be written costs time, not the answer.
        with suppress(OSError):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            folder.chmod(0o700)
            for outdated in folder.glob(f"{family}-*.sqlite"):
                outdated.unlink(missing_ok=True)
            data = index.serialize()
            write_atomically(folder / f"{stem}-{zlib.crc32(data)}.sqlite", data, private=True)
        return _ranked(index, phrases, top)


@lru_cache(maxsize=1024)
def _is_sound(path: Path, state: Stamp) -> bool:
    """Whether the file, in this state, has the checksum that ends its name. SQLite misses much damage."""
    return path.stem.endswith(f"-{zlib.crc32(path.read_bytes())}")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:24]


def _ranked(index: sqlite3.Connection, phrases: list[str], top: int | None) -> list[tuple[float, str]]:
    """BM25 divided by the words' rarity in this document, so that scores from two documents compare."""
    found = index.execute(_RANKED, (" AND ".join(phrases), -1 if top is None else top)).fetchall()
    if not found:
        return []
    (total,) = index.execute("SELECT max(rowid) FROM records").fetchone()
    rarity = 0.0
    for phrase in phrases:
        (count,) = index.execute("SELECT count(*) FROM words WHERE words MATCH ?", (phrase,)).fetchone()
        rarity += max(math.log((total - count + 0.5) / (count + 0.5)), _LEAST_RARITY)
    return [(score / rarity, xml) for score, xml in found]


def _fill(index: sqlite3.Connection, xml: str) -> None:
    index.executescript(_TABLES)
    for place, (record, title, rest) in enumerate(_records(xml), 1):
        index.execute("INSERT INTO records (rowid, xml) VALUES (?, ?)", (place, record))
        index.execute("INSERT INTO words (rowid, title, rest) VALUES (?, ?, ?)", (place, title, rest))
    index.commit()


def _records(xml: str) -> Iterator[tuple[str, str, str]]:
    """Each record's XML, the text of its title, and its other text with what converted values showed."""
    from lxml import etree

    from xqmid.database.sources.source_xml import field_name

    parser = etree.XMLParser(huge_tree=True, encoding="utf-8", remove_comments=True, remove_pis=True)
    for record in etree.fromstring(xml.encode(), parser):
        title: list[str] = []
        rest = [record.text or ""]
        for field in record:
            texts = title if field_name(field) in _TITLES else rest
            for part in field.iter():
                texts += [part.text or "", part.get("text", ""), part.tail or ""]
        written = etree.tostring(record, encoding="unicode", with_tail=False)
        yield written, spell_out(" ".join(title)), spell_out(" ".join(rest))
