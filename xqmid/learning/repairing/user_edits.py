"""A rule's pattern and profile as a person's edits have left them, so that a repair starts from those."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from xqmid.errors import RepairError, XqmidError
from xqmid.learning.repairing.matching import Matching, Pair
from xqmid.page import Page
from xqmid.pattern import Field, Pattern
from xqmid.rule import Rule
from xqmid.rule.drift.observation import read_columns, strip_urls
from xqmid.rule.drift.profile import Profile
from xqmid.rule.drift.similarity import Clue, FieldProfile, compare_fields, find_clues
from xqmid.rule.drift.sketch import sketch
from xqmid.rule.printer import print_rule
from xqmid.rule.rule import read_profile
from xqmid.rule.selector_printer import print_selector

_NOT_NEXT = r"(?:(?!local:(?:texts|linked|links|images|cuts)\(|for \$).)"
#: A field as it is printed today, and as release 0.1.0 printed it.
_FIELDS = (
    re.compile(
        rf"local:(?P<read>texts|linked|links|images|cuts)\((?P<select>{_NOT_NEXT}+?)"
        r'(?:, "(?P<cut>\^(?:[^"]|"")*)")?\)(?P<first>\[1\])? ! <(?P<name>[^\s<>]+)>'
    ),
    re.compile(
        r"for \$node in (?P<select>(?:(?!for \$).)+?) let \$text := local:(?P<read>\w+)\((?:(?!for \$).)*?"
        r"where \$text return (?:<|local:[\w-]+\(xs:QName\(\")(?P<name>[^\s<>\"]+)"
    ),
)
_RECORDS = re.compile(
    r"for \$record in local:unless-notice\((.+?), (?:local:no-results\(\)|\$nothing-found)\)"
)
_READS = {"links": "url", "link": "url", "images": "image", "image": "image"}


class Edits(NamedTuple):
    pattern: Pattern
    profile: Profile
    #: For each corrected field of which no value is known, the profile of what it wrongly read.
    unknown: Mapping[str, FieldProfile] = {}
    #: The predicates that were added to the selector of records.
    condition: str = ""
    #: Whether the pattern has all of the edits.
    is_complete: bool = True


def read_edits(rule: Rule, learnt: Pattern, pages: Sequence[Page]) -> Edits:
    """Corrected and added fields are profiled on the first of `pages` where the person's rule gives them."""
    profile, text = read_profile(rule), _squeeze(rule.xquery)
    old = {each.name: each for each in learnt.fields}
    built = set(re.findall(r"<([^\s<>/]+)", text))
    fields = {name: each for name, each in old.items() if name in built}
    parts = {path.rpartition("/")[2] for path, _ in learnt.walk() if "/" in path}
    known, changed = dict(profile.fields), []
    for line in (line for form in _FIELDS for line in form.finditer(text)):
        name, found = line["name"], line.groupdict()
        field = old.get(name) or Field(
            "", name, linked=line["read"] == "linked", repeated=not found.get("first", 1)
        )
        cut = (found.get("cut") or "").replace('""', '"') if "cut" in found else field.cut
        if name in parts or field.parts or (_is_printed(field, line["select"]) and cut == field.cut):
            continue
        read = _READS.get(line["read"], "text")
        fields[name] = replace(field, select=line["select"], cut=cut, read=read)  # type: ignore[arg-type]
        # A selector that was another field's reads what that one read.
        source = next((each for each in old.values() if _is_printed(each, line["select"])), None)
        if source and source.cut == cut and source.name in profile.fields:
            known[name] = profile.fields[source.name]
            fields[name] = fields[name] if name in old else replace(source, name=name)
        else:
            changed.append(name)
    unknown = {name: profile.fields.get(name, FieldProfile()) for name in changed}
    for name in changed:
        known[name] = FieldProfile(role=fields[name].role, classes=" ".join(fields[name].selector.names))
    for page in pages if changed else ():
        with suppress(XqmidError):
            columns = read_columns(result := rule.run(page))
            for name in [name for name in unknown if columns[name].texts]:
                filled = round(profile.records * len(columns[name].records) / len(result)) or 1
                values = sketch(strip_urls(fields[name], columns[name].texts))
                known[name] = replace(known[name], values=values, filled=filled)
                del unknown[name]
    records, was = _RECORDS.search(text), _squeeze(print_selector(learnt.records, "$page"))
    starts = [each for each in (was, _squeeze(learnt.records)) if records and records[1].startswith(each)]
    condition = records[1][len(starts[0]) :].strip() if records and starts else ""
    condition *= condition.startswith("[")
    pattern = replace(learnt, fields=(*fields.values(),))
    printed = print_rule(replace(pattern, records=learnt.records + condition))
    ranks = [
        each for each in profile.ranks if all(known.get(path) is profile.fields.get(path) for path in each)
    ]
    profile = replace(profile, fields=known, ranks=ranks)
    return Edits(
        pattern, profile, unknown, condition, sorted(_squeeze(printed).split()) == sorted(text.split())
    )


def place_corrections(edits: Edits, matching: Matching) -> None:
    """Finds each corrected field whose selector gives nothing now. It is never what it wrongly was."""
    for path, wrong in edits.unknown.items():
        if path in matching.pairs:
            continue
        field, known = (
            next(each for each in edits.pattern.fields if each.name == path),
            edits.profile.fields[path],
        )
        options = [
            Pair(
                path,
                each,
                features := compare_fields(known, each.profile, 0, selected=False),
                0,
                find_clues(features),
            )
            for each in matching.unused
            if each.field.read == field.read
            and (field.type.name in ("text", each.field.type.name))
            and not {Clue.VALUES, Clue.MARKUP}
            & {*find_clues(compare_fields(wrong, each.profile, 0, selected=False))}
        ]
        options = [each for each in options if each.clues] or options
        if len(options) != 1:
            raise RepairError(
                f"you corrected {path}, and nothing shows which value it is now; correct it again"
            )
        matching.pairs[path] = options[0]


def _is_printed(field: Field, select: str) -> bool:
    forms = [print_selector(field.select, "$record"), f"$record/{field.select}".replace("/.//", "//")]
    forms += [f"$record ! {field.select}", f"($record ! ({field.select}))"]
    return bool(field.select) and select.replace(" ", "") in ("".join(each.split()) for each in forms)


def _squeeze(xquery: str) -> str:
    """On one line, without comments."""
    return " ".join(re.sub(r'("[^"\n]*")|\(:.*?:\)', r"\1", xquery, flags=re.DOTALL).split())
