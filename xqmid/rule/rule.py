"""A rule: XQuery and XSD, with what is known of the pages that they were learnt from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

from xqmid.engine.saxon import run_rule
from xqmid.errors import DriftError, RuleError
from xqmid.page import Page
from xqmid.pattern import Pattern
from xqmid.rule.printing import print_query, print_rule
from xqmid.rule.result import Result
from xqmid.rule.schema import print_schema
from xqmid.rule.sidecar import Sidecar, digest


@dataclass(frozen=True)
class Rule:
    """Reads the records of one site's pages."""

    xquery: str = field(repr=False)
    #: Empty for a rule written by hand with no schema beside it.
    xsd: str = field(default="", repr=False)
    name: str = "records"
    pattern: Pattern | None = field(default=None, repr=False)
    #: What its output looked like when it was learnt. Plain JSON values.
    profile: Mapping[str, Any] = field(default_factory=dict, repr=False, compare=False)
    #: Whether a person wrote or changed the XQuery.
    edited: bool = False

    @classmethod
    def from_pattern(cls, pattern: Pattern) -> "Rule":
        """The rule and schema that a named, typed pattern prints as."""
        return cls(print_rule(pattern), print_schema(pattern), pattern.name, pattern)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Rule":
        """Reads a rule with its sidecar and schema, where it has them. Raises `RuleError`."""
        path = Path(path)
        xquery = _read(path)
        schema = schema_path(path)
        xsd = _read(schema) if schema.exists() else ""
        if not sidecar_path(path).exists():
            return cls(xquery, xsd, path.stem, edited=True)
        sidecar = Sidecar.read(sidecar_path(path))
        return cls(xquery, xsd, path.stem, sidecar.pattern, sidecar.profile, digest(xquery) != sidecar.sha256)

    def extract(self, page: Page) -> Result:
        """The page's records. Raises `DriftError` if the page is no longer what the rule was written for."""
        result = self.run(page)
        if not len(result) and not self._stands(page):
            raise DriftError(f"{self.name}: the records' region is not on {page.name}; try xqmid repair")
        return result

    def run(self, page: Page) -> Result:
        """The rule's output for the page, with no check for drift."""
        if self.pattern:
            page = page.retidied(self.pattern.tidier)
        try:
            result = Result(run_rule(self.xquery, page.xhtml), None if self.edited else self.pattern)
            if self.edited:
                _ = result.root
        except RuleError as error:
            if cause := str(error).partition("drift: ")[2]:
                raise DriftError(f"{self.name} on {page.name}: {cause}") from error
            raise RuleError(f"rule {self.name} failed on {page.name}: {error}") from error
        return result

    def validate(self, result: Result) -> None:
        """Raises `RuleError` unless the result meets the rule's schema."""
        for error in self._schema.iter_errors(result.root):
            raise RuleError(f"rule {self.name}: {error.path} does not meet the schema: {error.reason}")

    @cached_property
    def _schema(self) -> Any:
        import xmlschema

        return xmlschema.XMLSchema10(self.xsd, allow="none")

    def _stands(self, page: Page) -> bool:
        if not (self.pattern and self.pattern.container):
            return False
        return run_rule(print_query(self.pattern, f"exists({self.pattern.container})"), page.xhtml) == "true"


def sidecar_path(rule: Path) -> Path:
    """Where the sidecar of the rule at `rule` lies."""
    return rule.with_suffix(".json")


def schema_path(rule: Path) -> Path:
    """Where its schema lies: in `schemas/` for a rule in `rules/`, otherwise beside it."""
    folder = rule.absolute().parent
    return (folder.with_name("schemas") if folder.name == "rules" else folder) / f"{rule.stem}.xsd"


def _read(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise RuleError(f"{path}: {error.strerror}; xqmid learn writes rules") from error
    except UnicodeDecodeError as error:
        raise RuleError(f"{path}: not UTF-8 text; save it as UTF-8") from error
