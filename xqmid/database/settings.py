"""What xqmid.toml says. Each key is a field below, with `-` for `_`, and its check reads its value."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import MISSING, dataclass, field, fields
from itertools import product
from typing import Any, TypeVar

from xqmid.database.errors import suggest_name
from xqmid.errors import UsageError, WorkspaceError

VERSION = 1
NAME_LENGTH = 60
PARAMETER = re.compile(r"(?<!\$)\{([^\W\d][\w-]*)\}")
#: `{1..}`, `{1..20}` or `{0....25}`: the first number, the last if there is one, and the step.
COUNTER = re.compile(r"\{([0-9]{1,9})\.\.([0-9]{0,9})(?:\.\.([1-9][0-9]{0,8}))?\}")
#: The kinds of `paging`, each with the keys that it needs beside `by`.
PAGING_KINDS = {
    **dict.fromkeys(("form", "postback", "script", "fragment", "link-header"), ()),
    **dict.fromkeys(("field", "parameter"), ("name",)),
    **dict.fromkeys(("number", "offset"), ("name", "first")),
    "url": ("path",),
    "cursor": ("path", "name"),
}
_URL = re.compile(r"https?://([^/?#]*)", re.IGNORECASE)
_SECONDS_IN = {"s": 1, "m": 60, "h": 3600, "d": 86400}
_Check = Callable[[Any, str], Any]
_Table = TypeVar("_Table")


def is_url(page: str) -> bool:
    """Whether an entry of `pages` is a URL, not a file or a glob."""
    return bool(_URL.match(page))


def check_name(name: str, where: str = "name") -> str:
    """`name`, if it can be both an XML element's name and a file's. Raises `WorkspaceError`."""
    kinds = "".join(_kind_of(character) for character in name)
    if not re.fullmatch(f"L[LMN]{{0,{NAME_LENGTH - 1}}}", kinds):
        raise WorkspaceError(
            f"{where}: {name!r} cannot be a name; use up to {NAME_LENGTH} letters, digits, - and _, "
            "starting with a letter"
        )
    return name


def _kind_of(character: str) -> str:
    # XML allows none of the letters and numbers of these blocks in a name.
    if "\x80" <= character < "\xc0" or "\u2000" <= character <= "\u3000" or character >= "\uf900":
        return "?"
    return {"_": "L", "-": "N"}.get(character) or unicodedata.category(character)[0]


def _expecting(expected: str, accepts: Callable[[Any], object]) -> _Check:
    def check(value: Any, where: str) -> Any:
        if not accepts(value):
            # Only a value that cannot be a secret is shown.
            shown = "" if re.search(r"\.(headers|proxy|form)\b", where) else f", not {value!r}"
            raise WorkspaceError(f"{where} must be {expected}{shown}")
        return value

    return check


_text = _expecting("text in quotes", lambda value: isinstance(value, str))
_flag = _expecting("true or false", lambda value: isinstance(value, bool))
_index = _expecting("a whole number", lambda value: type(value) is int and value >= 0)
_count = _expecting("a whole number above 0", lambda value: type(value) is int and value > 0)
_region = _expecting("a number, XPath or CSS selector", lambda value: type(value) in (int, str))
_table = _expecting("a table", lambda value: isinstance(value, dict))
_list = _expecting('a list such as ["a", "b"]', lambda value: isinstance(value, list | str))
_number = _expecting(
    'seconds, or a time such as "30s", "10m", "2h" or "7d"',
    lambda value: type(value) in (int, float) and value >= 0,
)


def read_duration(value: Any, where: str) -> float:
    """Seconds, from a number or a text such as "7d". Raises `WorkspaceError`."""
    if isinstance(value, str) and (match := re.fullmatch(r"(\d+(?:\.\d+)?) ?([smhd])", value)):
        return float(match[1]) * _SECONDS_IN[match[2]]
    return float(_number(value, where))


def _one_of(*choices: str) -> _Check:
    return _expecting(" or ".join(f'"{choice}"' for choice in choices), lambda value: value in choices)


def _texts(value: Any, where: str) -> tuple[str, ...]:
    return (value,) if isinstance(_list(value, where), str) else tuple(_text(each, where) for each in value)


def _table_of(check: _Check) -> _Check:
    return lambda table, where: {
        key: check(value, f"{where}.{key}") for key, value in _table(table, where).items()
    }


def _name(value: Any, where: str) -> str:
    return check_name(_text(value, where), where)


def _declarations(value: Any, where: str) -> tuple[str, ...]:
    from xqmid.declaration import parse_fields

    with _in_key(where):
        return tuple(map(str, parse_fields(value if isinstance(value, dict) else _texts(value, where))))


def _pins(value: Any, where: str) -> tuple[str, ...]:
    from xqmid.declaration import parse_pin

    with _in_key(where):
        return tuple(str(parse_pin(each)) for each in _texts(value, where))


@contextmanager
def _in_key(where: str) -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        raise WorkspaceError(f"{where}: {error}") from error


def _example(value: Any, where: str) -> str | tuple[str, ...]:
    return _texts(value, where) if isinstance(value, list) else _text(value, where)


def _pages(value: Any, where: str) -> tuple[str, ...]:
    pages = _texts(value, where)
    if not pages or not all(page.strip() and page.isprintable() for page in pages):
        raise WorkspaceError(f"{where} must name at least one URL, file or glob, each on one line")
    for page in pages:
        if match := _URL.match(page):
            if not match[1] or PARAMETER.search(match[1]) or COUNTER.search(match[1]):
                raise WorkspaceError(f"{where}: a URL needs a fixed host; parameters may only follow it")
        elif scheme := re.match(r"\w\w+://", page):
            raise WorkspaceError(f"{where}: {scheme[0]} is not read; give an http or https URL, or a path")
    return pages


def _paging(value: Any, where: str) -> dict[str, str]:
    way: dict[str, str] = _table_of(_text)(value, where)
    keys = {"by", *PAGING_KINDS[_one_of(*PAGING_KINDS)(way.get("by"), f"{where}.by")]}
    if way.keys() != keys or not way.get("first", "1").isdecimal():
        raise WorkspaceError(
            f"{where} needs just the keys {', '.join(sorted(keys))}; xqmid learn writes them"
        )
    return way


def _key(check: _Check, default: Any = MISSING) -> Any:
    if default == {}:
        return field(default_factory=dict, metadata={"check": check}, repr=False)
    return field(default=default, metadata={"check": check})


@dataclass(frozen=True)
class Source:
    """Pages plus a rule, under a name."""

    name: str
    pages: tuple[str, ...] = _key(_pages)
    parameters: Mapping[str, str] = _key(_table_of(_text), {})
    form: Mapping[str, str] = _key(_table_of(_text), {})
    max_pages: int | None = _key(_count, None)
    paging: Mapping[str, str] = _key(_paging, {})
    follow: str | None = _key(_text, None)
    auto_repair: bool = _key(_flag, False)
    key: tuple[str, ...] = _key(_texts, ())
    keywords: tuple[str, ...] = _key(_texts, ())

    # How its pages are fetched and read.
    lifetime: float | None = _key(read_duration, None)
    timeout: float | None = _key(read_duration, None)
    delay: float | None = _key(read_duration, None)
    robots: bool = _key(_flag, True)
    render: bool = _key(_flag, False)
    headers: Mapping[str, str] = _key(_table_of(_text), {})
    cookies: str | None = _key(_text, None)
    proxy: str | None = _key(_text, None)
    encoding: str | None = _key(_text, None)
    parameter_encoding: str | None = _key(_text, None)
    url: str | None = _key(_text, None)
    tidier: str | None = _key(_one_of("html5", "tidy"), None)

    # How learning was steered.
    #: Values of the parameters that find records, for when no query gives any.
    samples: Mapping[str, str] = _key(_table_of(_text), {})
    region: int | str | None = _key(_region, None)
    fields: tuple[str, ...] = _key(_declarations, ())
    schema: str | None = _key(_text, None)
    pins: tuple[str, ...] = _key(_pins, ())
    examples: Mapping[str, str | tuple[str, ...]] = _key(_table_of(_example), {})
    rename: Mapping[str, str] = _key(_table_of(_text), {})
    drop: tuple[str, ...] = _key(_texts, ())
    table: int | None = _key(_index, None)
    totals: bool | None = _key(_flag, None)
    kind: str | None = _key(_one_of("auto", "list", "table", "detail"), None)
    domain: str | None = _key(_text, None)
    namespace: str | None = _key(_text, None)

    #: The values of those `${NAME}`s that do not come from the environment. No key of the file.
    secrets: Mapping[str, str] = field(default_factory=dict, repr=False)

    @property
    def sends_in(self) -> str:
        """The encoding in which its parameters and form are sent."""
        return self.parameter_encoding or self.encoding or "utf-8"

    @property
    def takes(self) -> tuple[str, ...]:
        """The names of its parameters."""
        templates = [*filter(is_url, self.pages), *self.form.values()]
        return tuple(dict.fromkeys(name for each in templates for name in PARAMETER.findall(each)))

    def sample_values(self, given: Mapping[str, str]) -> dict[str, str]:
        """A value for each parameter: as given, or else its sample or default. Raises `UsageError`."""
        values = {**self.parameters, **self.samples, **given}
        if missing := [name for name in self.takes if name not in values]:
            raise UsageError(
                f"{self.name} has the parameter {missing[0]}; "
                f"give a value that finds records: --param {missing[0]}=VALUE"
            )
        return {name: values[name] for name in self.takes}


@dataclass(frozen=True)
class View:
    """Sources under one name and one schema."""

    name: str
    sources: tuple[str, ...] = _key(_texts)
    key: tuple[str, ...] = _key(_texts, ())
    domain: str | None = _key(_text, None)
    #: The fields that it has and no others, if they are declared here or by an XSD.
    declared: tuple[str, ...] = _key(_declarations, ())
    schema: str | None = _key(_text, None)
    #: For each source, the view's name for each of that source's fields.
    fields: Mapping[str, Mapping[str, str]] = _key(_table_of(_table_of(_name)), {})


@dataclass(frozen=True)
class Limits:
    """What one query may cost."""

    #: Running time of a query, or of a rule on one page. Waiting for pages does not count.
    time: float = _key(read_duration, 60.0)
    #: Megabytes that a worker process may hold.
    memory: int = _key(_count, 4096)
    #: Pages that paging may lead to from one start, unless the source has `max-pages`.
    pages: int = _key(_count, 1000)
    #: URLs that one query may ask for.
    fetches: int = _key(_count, 10_000)
    #: Queries that may wait for a worker.
    queue: int = _key(_index, 256)


@dataclass(frozen=True)
class Settings:
    """The whole of xqmid.toml."""

    sources: Mapping[str, Source] = field(default_factory=dict)
    views: Mapping[str, View] = field(default_factory=dict)
    limits: Limits = field(default_factory=Limits)
    #: The sources and views that were taken out, since they are behind a login that is not the asker's.
    locked: frozenset[str] = frozenset()


def read_settings(content: Mapping[str, Any]) -> Settings:
    """Checks parsed TOML. Raises `WorkspaceError`, naming the key at fault."""
    version = content.get("version", VERSION)
    if type(version) is not int or version != VERSION:
        raise WorkspaceError(f"version is {version!r}, but this xqmid reads version = {VERSION}")
    _refuse_unknown(content, ["version", "sources", "views", "limits"], "")
    settings = Settings(
        _read_named(Source, content, "sources"),
        _read_named(View, content, "views"),
        _read(Limits, content.get("limits", {}), "limits"),
    )
    _check_names_differ(settings)
    for source in settings.sources.values():
        _check_source(source)
    for view in settings.views.values():
        _check_view(view, settings)
    return settings


def _read_named(kind: type[_Table], content: Mapping[str, Any], key: str) -> dict[str, _Table]:
    tables = _table(content.get(key, {}), key)
    return {name: _read(kind, tables[name], f"{key}.{name}", check_name(name, key)) for name in tables}


def _read(kind: Any, table: Any, where: str, *name: str) -> Any:
    keys = {each.name.replace("_", "-"): each for each in fields(kind) if each.metadata}
    _refuse_unknown(_table(table, where), list(keys), f"{where}.")
    for key, each in keys.items():
        if key not in table and each.default is each.default_factory is MISSING:
            raise WorkspaceError(f'{where} needs {key} = ["..."]')
    values = {keys[key].name: keys[key].metadata["check"](table[key], f"{where}.{key}") for key in table}
    return kind(*name, **values)


def _refuse_unknown(table: Mapping[str, Any], keys: list[str], prefix: str) -> None:
    for key in table:
        if key not in keys:
            raise WorkspaceError(f"unknown key {prefix}{key}; {suggest_name(key, keys, 'keys')}")


def _check_names_differ(settings: Settings) -> None:
    # Names become file names, and many file systems ignore case.
    seen: dict[str, str] = {}
    for kind, name in [*product(["source"], settings.sources), *product(["view"], settings.views)]:
        if (folded := unicodedata.normalize("NFC", name).casefold()) in seen:
            raise WorkspaceError(f"{seen[folded]} and {kind} {name} cannot share a name; choose another")
        seen[folded] = f"{kind} {name}"


def _check_source(source: Source) -> None:
    where = f"sources.{source.name}"
    for key, values in (("parameters", source.parameters), ("samples", source.samples)):
        for name in values.keys() - set(source.takes):
            raise WorkspaceError(
                f"{where}.{key}.{name}: no page or form field holds {{{name}}}; "
                + suggest_name(name, source.takes, "parameters")
            )
    if source.form and not all(map(is_url, source.pages)):
        raise WorkspaceError(f"{where}.form is posted to the pages, so they must all be URLs")


def _check_view(view: View, settings: Settings) -> None:
    where = f"views.{view.name}"
    if not view.sources or len(set(view.sources)) < len(view.sources):
        raise WorkspaceError(f"{where}.sources must name at least one source, and none twice")
    if view.declared and view.schema:
        raise WorkspaceError(f"{where} has both declared fields and a schema; keep one of them")
    for name in view.sources:
        if name not in settings.sources:
            hint = suggest_name(name, settings.sources, "sources")
            raise WorkspaceError(f"{where}.sources: there is no source {name}; {hint}")
    for name in view.fields:
        if name not in view.sources:
            hint = suggest_name(name, view.sources, "view's sources")
            raise WorkspaceError(f"{where}.fields.{name}: the view has no such source; {hint}")
