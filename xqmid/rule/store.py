"""Saving a rule without ever overwriting what a person wrote."""

import difflib
from dataclasses import dataclass
from pathlib import Path

from xqmid.errors import RuleError
from xqmid.files import write_atomically
from xqmid.rule.rule import Rule, schema_path, sidecar_path
from xqmid.rule.schema import print_schema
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


def save(rule: Rule, path: Path) -> Saved:
    """Writes the rule, its sidecar and its schema; as NAME.proposed.xq if the user has edited those at `path`."""
    if rule.pattern is None:
        raise RuleError(f"rule {rule.name} was not learnt, so there is nothing to save beside its text")
    old = Rule.load(path) if path.exists() else None
    proposed = old is not None and _is_users(old)
    target = path.with_suffix(".proposed.xq") if proposed else path
    # The rule goes last: until then, readers take the old one for edited and neither trust nor replace it.
    write_atomically(schema_path(target), rule.xsd)
    write_atomically(sidecar_path(target), Sidecar(rule.pattern, rule.profile, digest(rule.xquery)).dumps())
    write_atomically(target, rule.xquery)
    difference = ""
    if old:
        difference = _difference(old.xquery, rule.xquery, path, target)
        difference += _difference(old.xsd, rule.xsd, schema_path(path), schema_path(target))
    return Saved(target, schema_path(target), proposed, difference)


def _is_users(rule: Rule) -> bool:
    return rule.edited or rule.pattern is None or rule.xsd not in ("", print_schema(rule.pattern))


def _difference(old: str, new: str, old_path: Path, new_path: Path) -> str:
    lines = old.splitlines(keepends=True), new.splitlines(keepends=True)
    return "".join(difflib.unified_diff(*lines, old_path.name, new_path.name))
