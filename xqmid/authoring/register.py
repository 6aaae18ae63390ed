"""Learning a source's rule into a workspace."""

from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lxml import etree

from xqmid.authoring.data_request import offer_data_request
from xqmid.database.credentials import anonymous_headers, is_logged_in, origins_of, with_secrets
from xqmid.database.session import Resources, Session
from xqmid.database.settings import COUNTER, Source
from xqmid.database.sources.locations import match_parameters
from xqmid.database.sources.page_loader import Sampler
from xqmid.database.workspace import Workspace
from xqmid.declaration import parse_fields, parse_pin
from xqmid.errors import UsageError, XqmidError
from xqmid.learning import learn
from xqmid.meaning.domain import Domain, add_statistics, suggest
from xqmid.meaning.keywords import AnalyserError, site_keywords
from xqmid.mine.paging.replay import Way, form_encoding
from xqmid.page import Page
from xqmid.rule import Result, Rule
from xqmid.rule.rule import without_shape
from xqmid.rule.store import Saved, is_users, keep_previous, save

if TYPE_CHECKING:
    from xqmid.learning.follow import Followed

#: A rule is learnt from no more than this many of a source's pages.
MOST_PAGES = 50
#: So many of a site's keywords are kept, and so many are looked at to suggest a domain.
_STORED_KEYWORDS, _SUGGESTING_KEYWORDS = 10, 40
_STEERING = (
    *("fields", "schema", "pins", "region", "table", "totals", "examples", "rename", "drop", "kind"),
    *("domain", "namespace"),
)


@dataclass(frozen=True)
class Learnt:
    """A rule, and where it was written."""

    rule: Rule
    saved: Saved
    #: What it gives for the pages that it was learnt from, before any schema of the user's shapes that.
    results: tuple[Result, ...] = ()


@dataclass(frozen=True)
class Registered:
    """The source that was learnt, with its rules and the notes for the user."""

    source: Source
    #: Its rule, and then that of the detail pages, if it follows links.
    rules: tuple[Learnt, ...]
    #: How many records the rule found on the pages it was learnt from.
    records: int
    #: Things that the user may want to know, in words.
    notes: tuple[str, ...] = ()


def learn_source(
    workspace: Workspace,
    name: str,
    pages: Sequence[str] = (),
    *,
    forget: bool = False,
    follow: bool | None = None,
    verify: Callable[[Rule], None] | None = None,
    **given: Any,
) -> Registered:
    """Learns the rule of source `name` from `pages`, or from the pages it has, and saves both.

    `given` holds keys of xqmid.toml. They add to those that the source remembers, unless it is told to
    `forget` its steering. With `follow`, the records' links are tried; by default, if they were before.
    Nothing is written unless the rule ran and its output is valid, and `verify` has not raised.
    """
    workspace.rule_path(name)
    old = workspace.settings.sources.get(name)
    if not (pages or old):
        raise UsageError(f"there is no source {name} yet; give its pages: xqmid learn {name} PAGE...")
    if (
        old
        and len(pages) == 1
        and (values := match_parameters(old, with_secrets(replace(old, pages=tuple(pages)), {}).pages[0]))
    ):
        # A page that fills the source's template is a sample of it, and does not replace it.
        pages, given["samples"] = (), values | given.get("samples", {})
    keys = given | _steering(given, None if forget else old) | _getting(given, pages, old)
    source = workspace.draft_source(name, **keys)
    check_schema_place(workspace, name, source.schema)
    domain = Domain.load(workspace.domain(source.domain), workspace.folder) if source.domain else None
    with closing(Resources(workspace)) as resources:
        sampler = Sampler(Session(resources, workspace.settings, refresh=True), source)
        loaded = sampler.pages({}, MOST_PAGES)
        steering: dict[str, Any] = read_steering(workspace, source) | {"domain": domain}
        path = workspace.rule_path(name)
        previous = _load_previous(path) if old and not forget else None
        rule = learn(loaded, name, **steering, previous=previous)
        results = _proven(rule, loaded)
        if verify:
            verify(rule)
        follows = bool(source.follow and not forget) if follow is None else follow
        if follows and source.schema:
            raise UsageError("a source with a schema of its own cannot follow links; use --fields instead")
        detail = previous and _load_previous(workspace.rule_path(name, detail=True))
        followed = find_followed(rule, loaded, sampler, domain, detail) if follows else None
        keys["paging"], notes = find_paging(source, rule, loaded, sampler)
        if source.render and rule.pattern and rule.pattern.kind != "detail":
            notes += offer_data_request(name, rule, loaded[0], sampler)
        sampler.keep()
    keys["follow"] = followed and followed.path
    keys["parameter_encoding"] = source.parameter_encoding or _parameter_encoding(source, loaded[0])
    subjects = [loaded[0].title]
    try:
        keywords = site_keywords(loaded, _SUGGESTING_KEYWORDS)
        subjects += (keyword.text for keyword in keywords if keyword.count > 1)
    except AnalyserError as error:
        keywords = []
        notes.append(f"The source has no keywords: {error}")
    patterns = [each for each in (rule.pattern, followed and followed.rule.pattern) if each]
    # Fields are judged against each other record by record, so each rule's are judged apart.
    fits = (suggest(pattern.fields, workspace.folder, subjects) for pattern in patterns)
    if not domain and (fitting := next(filter(None, fits), None)):
        notes.append(
            f"These records fit the domain {fitting.name}. To name their fields by it: "
            f"xqmid learn {name} --domain {fitting.name}"
        )
    with workspace.locked():
        notes += _keep_previous(workspace, source, rule)
        store = partial(save, private=is_logged_in(source))
        rules = [Learnt(rule, store(rule, workspace.rule_path(name)), results)]
        if followed:
            rules.append(Learnt(followed.rule, store(followed.rule, workspace.rule_path(name, detail=True))))
        source = workspace.put_source(name, **keys)
        workspace.put_keywords(name, [keyword.text for keyword in keywords[:_STORED_KEYWORDS]])
        if domain:
            fields = [field for pattern in patterns for field in pattern.fields]
            add_statistics(domain, name, fields).save(workspace.folder)
    return Registered(source, tuple(rules), sum(map(len, results)), tuple(notes))


def _load_previous(path: Path) -> Rule | None:
    """The rule that is about to be replaced. Learning again is the way out of a damaged one."""
    with suppress(XqmidError):
        return Rule.load(path) if path.exists() else None
    return None


def read_steering(workspace: Workspace, source: Source) -> dict[str, Any]:
    """The arguments of `learn` that a source remembers."""
    steering = {key: value for key in _STEERING if (value := getattr(source, key)) not in (None, ())}
    return steering | ({"schema": workspace.folder / source.schema} if source.schema else {})


def check_schema_place(workspace: Workspace, name: str, schema: str | None) -> None:
    """Refuses a user's XSD that lies where the one that is printed for `name` would overwrite it."""
    if schema and (workspace.folder / schema).resolve() == workspace.schema_path(name).resolve():
        raise UsageError(f"xqmid writes {schema} itself; move your schema, or give it another name")


def _keep_previous(workspace: Workspace, source: Source, rule: Rule) -> list[str]:
    """Keeps the rule and the settings that learning is about to change, and says what is no longer used."""
    old, path = workspace.settings.sources.get(source.name), workspace.rule_path(source.name)
    private = bool(old and is_logged_in(old))
    kept = [workspace.keep_entry(source.name)] if old and old != source else []
    if path.exists() and not is_users(before := Rule.load(path)) and (kept or before.xquery != rule.xquery):
        kept.insert(0, keep_previous(path, private=private))
        if (detail := workspace.rule_path(source.name, detail=True)).exists():
            keep_previous(detail, private=private)
    notes = [f"What the source was before is kept in {' and '.join(f'rules/{each.name}' for each in kept)}."]
    is_logged_out = old and is_logged_in(old) and not is_logged_in(source)
    return notes * bool(kept) + ["Its credentials were for other pages, and are no longer sent."] * bool(
        is_logged_out
    )


def _steering(given: dict[str, Any], old: Source | None) -> dict[str, Any]:
    """Every steering key: what was given now, on top of what the source remembers."""
    keys: dict[str, Any] = {key: getattr(old, key, None) for key in _STEERING}
    if "region" in given or "table" in given:
        keys["region"] = keys["table"] = None
    if "fields" in given or "schema" in given:
        keys["fields"] = keys["schema"] = None
    pins = {pin.declared.name: pin for pin in map(parse_pin, keys["pins"] or ())}
    # What is said of a field now replaces what was said of it before.
    examples = {name.partition(":")[0] for name in given.get("examples", {})}
    pins = {name: pin for name, pin in pins.items() if not (name in examples and pin.selector)}
    fresh = {text: parse_pin(text) for text in given.get("pins", ())}
    for text, pin in fresh.items():
        name = pin.declared.name
        if text.rstrip().endswith("=") and not pin.selector:
            if not pins.pop(name, None):
                raise UsageError(f"{name} is not pinned; to pin it, give a selector after the =")
        else:
            pins[name] = (
                replace(pins[name], declared=pin.declared) if name in pins and not pin.selector else pin
            )
    placed = examples | {pin.declared.name for pin in fresh.values() if pin.selector}
    keys["examples"] = {
        name: each for name, each in (keys["examples"] or {}).items() if name.partition(":")[0] not in placed
    }
    keys["drop"] = [name for name in keys["drop"] or () if name not in placed]
    renamed = dict(keys["rename"] or {})
    # A field that was renamed before is known to the user by its new name.
    originals = {second: first for first, second in renamed.items()}
    for before, after in given.get("rename", {}).items():
        renamed[originals.get(before, before)] = after
    added = {
        "pins": tuple(map(str, pins.values())),
        "examples": {**(keys["examples"] or {}), **given.get("examples", {})},
        "rename": renamed,
        "drop": tuple(dict.fromkeys([*(keys["drop"] or ()), *given.get("drop", ())])),
    }
    for key in ("domain", "schema"):
        # A remembered path starts from the workspace, and one that is given from the current folder.
        if keys[key] and key not in given:
            del keys[key]
    if given.get("fields"):
        added["fields"] = tuple(map(str, parse_fields(given["fields"])))
    return keys | {key: given[key] for key in _STEERING if key in given} | added


def _getting(given: dict[str, Any], pages: Sequence[str], old: Source | None) -> dict[str, Any]:
    """The keys that say how the pages are got, where tables given now add to those remembered."""
    keys: dict[str, Any] = {"pages": pages} if pages else {}
    if old:
        if not origins_of(pages) <= origins_of(old.pages):
            # Credentials and forms belong to the site that they were given for.
            keys |= {"cookies": given.get("cookies"), "paging": None}
            old = replace(old, headers=anonymous_headers(old), form={})
        keys |= {key: {**getattr(old, key), **given.get(key, {})} for key in ("headers", "form")}
        takes = replace(old, pages=tuple(pages) or old.pages, form=keys["form"]).takes
        for key in ("samples", "parameters"):
            kept = {name: value for name, value in getattr(old, key).items() if name in takes}
            keys[key] = kept | given.get(key, {})
    return keys


def _parameter_encoding(source: Source, page: Page) -> str | None:
    """The page's declared encoding, in which a browser sends forms, unless UTF-8 has just found records."""
    values = {**source.parameters, **source.samples}.values()
    if source.encoding or source.render or not source.takes or not all(map(str.isascii, values)):
        return None
    return None if (encoding := form_encoding(page)) == "utf-8" else encoding


def _proven(rule: Rule, pages: Sequence[Page]) -> tuple[Result, ...]:
    """What the rule gives for each page. Raises unless it runs and its output is valid."""
    plain = without_shape(rule)
    results, schema = tuple(map(plain.extract, pages)), etree.XMLSchema(etree.XML(plain.xsd.encode()))
    for result in results:
        # libxml2 is many times as quick, but refuses very long numbers, and words its faults less well.
        if not schema.validate(result.root):
            plain.validate(result)
    # The copies have no parsed tree, which takes ten times the memory of the text.
    return tuple(map(replace, results))


def find_followed(
    rule: Rule, pages: Sequence[Page], sampler: Sampler, domain: Domain | None, previous: Rule | None = None
) -> "Followed":
    """The link to follow from the records, and the rule for its pages. Raises `LearnError`."""
    from xqmid.learning.follow import follow

    page, result = max(((page, rule.extract(page)) for page in pages), key=lambda each: len(each[1]))
    return follow(rule, result, partial(sampler.linked, page), domain, previous)


def find_paging(source: Source, rule: Rule, pages: Sequence[Page], sampler: Sampler) -> tuple[Way, list[str]]:
    """How the source pages where it has no link, and what to tell the user of that."""
    origin = sampler.origins[pages[-1]]
    is_list = rule.pattern and rule.pattern.kind != "detail"
    if (
        not (origin.reply and is_list)
        or source.max_pages == 1
        or COUNTER.search(repr((source.pages, source.form)))
    ):
        return source.paging, []
    from xqmid.authoring.paging_discovery import discover_paging

    way, has_more = discover_paging(sampler.loader, rule, origin)
    if way:
        stored = ", ".join(f'{key} = "{value}"' for key, value in way.items())
        return way, [f"The second page was read with paging = {{ {stored} }}, which queries will use."]
    note = (
        "The list goes on, but no way to its second page was found, so queries will fail on it. "
        f"Give a URL with {{1..}} in place of the page's number, or do without them: "
        f"xqmid learn {source.name} --max-pages 1"
    )
    return source.paging, [note] * has_more
