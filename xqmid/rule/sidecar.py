"""The file beside a rule that holds its pattern, its profile and the hashes of its text and schema."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from xqmid.errors import RuleError
from xqmid.pattern import Field, Pattern, ValueType
from xqmid.rule.drift.profile import Profile
from xqmid.rule.migration import print_first_schema, upgrade_pattern

VERSION = 2
#: What learning saw is not kept.
_UNSTORED = ("evidence", "doubts")


@dataclass(frozen=True)
class Sidecar:
    """What was known of a rule when it was written."""

    pattern: Pattern
    profile: Mapping[str, Any]
    sha256: str
    schema_sha256: str = ""

    def dumps(self) -> str:
        content = {
            "version": VERSION,
            "sha256": self.sha256,
            "schema-sha256": self.schema_sha256,
            "pattern": _plain(self.pattern),
            "profile": dict(self.profile),
        }
        return json.dumps(content, ensure_ascii=False, indent=2) + "\n"

    @classmethod
    def read(cls, path: Path) -> "Sidecar":
        """Raises `RuleError` for a damaged file, or one from a later xqmid."""
        try:
            content = json.loads(path.read_bytes())
            if content["version"] not in (1, VERSION):
                raise RuleError(
                    f"{path}: format version {content['version']!r} is not one that this xqmid reads; "
                    "upgrade xqmid"
                )
            Profile.read(content["profile"])
            pattern = _pattern(**content["pattern"])
            if content["version"] == 1:
                content["schema-sha256"] = digest(print_first_schema(pattern))
                pattern = upgrade_pattern(pattern)
            return cls(pattern, dict(content["profile"]), content["sha256"], content["schema-sha256"])
        except (ValueError, KeyError, TypeError, AttributeError, IndexError) as error:
            raise RuleError(
                f"{path}: the sidecar is damaged ({type(error).__name__}: {error}); "
                "restore it, or delete it to run the rule unchecked"
            ) from error


def digest(xquery: str) -> str:
    """The hash by which an edit to a rule is noticed. White space at the ends of lines is no edit."""
    lines = [line.rstrip() for line in xquery.rstrip().split("\n")]
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()


def _plain(value: Any) -> Any:
    """A pattern as JSON values, without what is at its default."""
    if isinstance(value, Pattern | Field | ValueType):
        return {
            each.name: _plain(getattr(value, each.name))
            for each in fields(value)
            if each.name not in _UNSTORED and getattr(value, each.name) not in (each.default, {})
        }
    return [_plain(each) for each in value] if isinstance(value, tuple) else value


def _pattern(
    fields: list[Any], variables: Any = (), marks: Any = (), known: Any = None, ending: Any = (), **rest: Any
) -> Pattern:
    return Pattern(
        fields=tuple(_field(**each) for each in fields),
        variables=tuple((name, expression) for name, expression in variables),
        marks=tuple((name, expression) for name, expression in marks),
        ending=tuple(map(str, ending)),
        known=None if known is None else tuple(known),
        **rest,
    )


def _field(parts: Any = (), type: Any = None, **rest: Any) -> Field:
    return Field(parts=tuple(_field(**each) for each in parts), type=ValueType(**(type or {})), **rest)
