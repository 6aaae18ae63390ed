"""The two files of a domain: `NAME.toml`, which people write, and `NAME.learnt.json`, which xqmid does."""

import json
import re
import tomllib
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any, get_args

from xqmid.errors import DomainError
from xqmid.meaning.domain.entity import Entity, Sighting
from xqmid.pattern import TypeName
from xqmid.roles.vocabulary import roles
from xqmid.values.shapes import SHAPES

VERSION = 1
#: Statistics of version 1 counted finer kinds of value than `values.shapes` has, and had two more keys.
_LEARNT_VERSION = 2
_FORMER_KINDS = {"year": "number", "measure": "quantity", "isbn": "code"}
_FORMER_KEYS = {"marks": list, "repeated": bool}
SHIPPED = Path(__file__).with_name("shipped")
#: Source name -> entity name -> what was seen.
Learnt = Mapping[str, Mapping[str, Sighting]]

_NAME = re.compile(r"[^\W\d][\w.-]*")
_FILE_KEYS = {"version": int, "aliases": list, "keywords": list, "entities": dict}
_ENTITY_KEYS = {
    "role": str,
    "labels": list,
    "properties": list,
    "examples": list,
    "type": str,
    "key": bool,
    "headline": bool,
    "needs_label": bool,
}
_SIGHTING_KEYS = {"values": int, "counts": dict, "label": str, "headline": bool}
_KINDS = {int: "a number", list: "a list of strings", dict: "a table", str: "a string", bool: "true or false"}


@dataclass(frozen=True)
class Definition:
    """What a domain's TOML file says."""

    entities: tuple[Entity, ...] = ()
    aliases: tuple[str, ...] = ()
    #: Words that sites on the subject use, besides its name and aliases.
    keywords: tuple[str, ...] = ()


def check_name(name: object, where: str) -> None:
    """Raises `DomainError` unless `name` can name an XML element and a file."""
    if not (isinstance(name, str) and _NAME.fullmatch(name)):
        raise DomainError(
            f"{where}: {name!r} cannot be a name; start with a letter and use letters, digits, _, - and ."
        )


def hint(name: str, known: list[str]) -> str:
    """The end of a message about an unknown name."""
    close = get_close_matches(name, known, n=1)
    return f"did you mean {close[0]!r}?" if close else f"use one of {', '.join(known)}"


def read_definition(path: Path) -> Definition:
    """Reads a domain's TOML file. A fault raises `DomainError`, naming the entry and the cause."""
    document = _read(path, tomllib.loads, VERSION)
    _check_table(document, _FILE_KEYS, f"{path}: ")
    if not document.get("entities"):
        raise DomainError(f"{path}: there are no entities; add a table such as [entities.title]")
    entities = []
    for name, entry in document["entities"].items():
        check_name(name, f"{path}: entities")
        _check_table(entry, _ENTITY_KEYS, f"{path}: entities.{name}.")
        for key, known in (("type", list(get_args(TypeName))), ("role", list(roles()))):
            if (given := entry.get(key, known[0])) not in known:
                raise DomainError(
                    f"{path}: entities.{name}.{key}: there is no {key} {given!r}; {hint(given, known)}"
                )
        frozen: dict[str, Any] = {key: tuple(v) if isinstance(v, list) else v for key, v in entry.items()}
        entities.append(Entity(name, **frozen))
    return Definition(
        tuple(entities), tuple(document.get("aliases", ())), tuple(document.get("keywords", ()))
    )


@cache
def list_shipped() -> Mapping[str, Definition]:
    """The domains that come with xqmid."""
    return {path.stem: read_definition(path) for path in sorted(SHIPPED.glob("[!_]*.toml"))}


@cache
def common_entities() -> tuple[Entity, ...]:
    """The entities of no one subject, then those of every shipped domain."""
    definitions = (read_definition(SHIPPED / "_common.toml"), *list_shipped().values())
    return tuple(entity for definition in definitions for entity in definition.entities)


def print_definition(definition: Definition) -> str:
    """The text of a domain's TOML file."""
    import tomlkit

    def stated(value: Definition | Entity, keys: Mapping[str, type]) -> dict[str, Any]:
        return {key: getattr(value, key) for key in keys if getattr(value, key, None)}

    entities = {entity.name: stated(entity, _ENTITY_KEYS) for entity in definition.entities}
    return tomlkit.dumps({"version": VERSION} | stated(definition, _FILE_KEYS) | {"entities": entities})


def read_learnt(path: Path) -> Learnt:
    """Reads a domain's statistics; there are none if the file is missing."""
    if not path.exists():
        return {}
    document = _read(path, json.loads, _LEARNT_VERSION)
    _check_table(document, {"version": int, "sources": dict}, f"{path}: ")
    learnt: dict[str, dict[str, Sighting]] = {}
    for source, entries in document.get("sources", {}).items():
        if not isinstance(entries, dict):
            raise DomainError(f"{path}: sources.{source} must be a table")
        for name, entry in entries.items():
            where = f"{path}: sources.{source}.{name}"
            check_name(name, where)
            _check_table(entry, _SIGHTING_KEYS | _FORMER_KEYS, f"{where}.")
            total, counts = entry.get("values", -1), entry.get("counts", {"": None}).values()
            if total < 0 or not all(isinstance(each, int) and 0 < each <= total for each in counts):
                raise DomainError(
                    f"{where}: each of counts must be a number from 1 to values; train it again"
                )
            if document["version"] == 1:
                entry["counts"] = _merge_kinds(entry["counts"])
            learnt.setdefault(source, {})[name] = Sighting(
                **{key: entry[key] for key in entry.keys() & _SIGHTING_KEYS}
            )
    return learnt


def _merge_kinds(counts: Mapping[str, int]) -> dict[str, int]:
    merged: Counter[str] = Counter()
    for feature, found in counts.items():
        prefix, _, kind = feature.partition(":")
        is_former = prefix == "kind" and kind not in (*SHAPES, "name")
        merged[f"kind:{_FORMER_KINDS.get(kind, 'text')}" if is_former else feature] += found
    return dict(merged)


def print_learnt(learnt: Learnt) -> str:
    """The text of a domain's statistics file."""
    sources = {source: {name: asdict(each) for name, each in seen.items()} for source, seen in learnt.items()}
    return json.dumps({"version": _LEARNT_VERSION, "sources": sources}, ensure_ascii=False, indent=1) + "\n"


def read_examples(path: Path) -> dict[str, dict[str, Any]]:
    """Each page with its known values. A page is a URL, or a file named from the folder that `path` is in."""
    examples = _read_document(path, json.loads)
    if not (
        isinstance(examples, dict) and examples and all(isinstance(each, dict) for each in examples.values())
    ):
        raise DomainError(f'{path}: give each page its values, as in {{"page.html": {{"title": "Salt"}}}}')
    return {page if "://" in page else str(path.parent / page): values for page, values in examples.items()}


def _read_document(path: Path, parse: Callable[[str], Any]) -> Any:
    """What `parse` makes of a UTF-8 file."""
    try:
        return parse(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        raise DomainError(f"{path}: the file is not UTF-8; save it in that encoding") from error
    except OSError as error:
        raise DomainError(f"{path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise DomainError(f"{path}: {error}") from error


def _read(path: Path, parse: Callable[[str], Any], version: int) -> dict[str, Any]:
    document = _read_document(path, parse)
    if not isinstance(document, dict) or "version" not in document:
        raise DomainError(f"{path}: version is missing; this xqmid reads version = {version}")
    if document["version"] not in range(1, version + 1):
        raise DomainError(f"{path}: version is {document['version']!r}; this xqmid reads version = {version}")
    return document


def _check_table(table: object, keys: Mapping[str, type], where: str) -> None:
    if not isinstance(table, dict):
        raise DomainError(f"{where.rstrip('.')} must be a table")
    for key, value in table.items():
        if key not in keys:
            raise DomainError(f"{where}{key} is not a setting; {hint(key, list(keys))}")
        mixed = isinstance(value, list) and not all(isinstance(each, str) for each in value)
        if mixed or not isinstance(value, keys[key]):
            raise DomainError(f"{where}{key} must be {_KINDS[keys[key]]}, not {value!r:.60}")
