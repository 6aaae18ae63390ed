"""Saving a rule without ever overwriting what a person wrote."""

import difflib
from dataclasses import dataclass, replace
from pathlib import Path

from xqmid.errors import RuleError
from xqmid.files import finish_writing, write_atomically, write_together
from xqmid.rule.printer import with_samples
from xqmid.rule.rule import Rule, files_of, read_profile, schema_path, sidecar_path
from xqmid.rule.sidecar import Sidecar, digest


@dataclass(frozen=True)
class Saved:
    """Where a rule went."""

    rule: Path
    schema: Path
    #: Whether it lies beside the user's own rule, as a proposal.
    proposed: bool
    #: A unified diff from the rule and schema that were there, if any were.
    difference: str


def save(rule: Rule, path: Path, *, private: bool = False) -> Saved:
    """Writes the rule, its sidecar and its schema; as NAME.proposed.xq if the user edited those there.

    They quote the pages, so those of pages behind a login are `private` to their owner.
    """
    if rule.pattern is None:
        raise RuleError(f"rule {rule.name} was not learnt, so there is nothing to save beside its text")
    finish_writing(files_of(path))
    old = Rule.load(path) if path.exists() else None
    proposed = old is not None and is_users(old)
    target = path.with_suffix(".proposed.xq") if proposed else path
    sidecar = Sidecar(rule.pattern, rule.profile, digest(rule.xquery), digest(rule.xsd)).dumps()
    write_together(
        dict(zip(files_of(target), (rule.xsd, sidecar, rule.xquery), strict=True)), private=private
    )
    return Saved(target, schema_path(target), proposed, difference(old, rule, path, target) if old else "")


def reprint(rule: Rule) -> Rule:
    """A learnt rule as this version prints it. A field with no sample value takes one from the profile."""
    if not (pattern := rule.pattern):
        return rule
    known = read_profile(rule).fields
    values = {path: each.values.example for path, each in known.items()}
    values |= {path: each.sample for path, each in pattern.walk() if each.sample}
    printed = Rule.from_pattern(replace(pattern, fields=with_samples(pattern.fields, values)))
    return replace(rule, xquery=printed.xquery, xsd=printed.xsd, pattern=printed.pattern)


def keep_previous(path: Path, *, private: bool = False) -> Path:
    """Copies the rule at `path`, with its sidecar and schema, to NAME.previous.xq."""
    kept = path.with_suffix(".previous.xq")
    for place in (schema_path, sidecar_path, Path):
        if place(path).exists():
            write_atomically(place(kept), place(path).read_bytes(), private=private, like=place(path))
    return kept


def difference(old: Rule, new: Rule, old_path: Path, new_path: Path) -> str:
    """A unified diff of two rules and their schemas."""
    schemas = _difference(old.xsd, new.xsd, schema_path(old_path), schema_path(new_path))
    return _difference(old.xquery, new.xquery, old_path, new_path) + schemas


def is_users(rule: Rule) -> bool:
    """Whether a person wrote or changed the rule or its schema."""
    return rule.edited or rule.pattern is None or rule.schema_edited


def _difference(old: str, new: str, old_path: Path, new_path: Path) -> str:
    lines = old.splitlines(keepends=True), new.splitlines(keepends=True)
    return "".join(difflib.unified_diff(*lines, old_path.name, new_path.name))
