"""A rule: XQuery and XSD, with what is known of the pages that they were learnt from."""

import html
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from os import PathLike
from pathlib import Path
from typing import Any

from xqmid.errors import DriftError, LimitError, RuleError
from xqmid.fetch.loading import PageSource, as_page
from xqmid.files import finish_writing
from xqmid.page import Page
from xqmid.pattern import Pattern
from xqmid.rule.completeness import check_closed, check_footer, check_notice
from xqmid.rule.drift.detection import find_symptoms
from xqmid.rule.drift.notice import is_only_suggestions
from xqmid.rule.drift.observation import Census, Observation, print_census, split_census
from xqmid.rule.drift.profile import Profile
from xqmid.rule.drift.profiling import PendingProfile
from xqmid.rule.printer import print_rule
from xqmid.rule.result import Result
from xqmid.rule.runtime import apply_shape, evaluate
from xqmid.rule.schema import print_schema
from xqmid.rule.sidecar import Sidecar, digest

_SIGNS_TOLD = 4
#: Parsing a rule takes longer than running it, so only one with such a word is parsed.
_SUSPECT = re.compile("transform|function-lookup|load-xquery-module|saxon")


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
    #: The same for the schema.
    schema_edited: bool = field(default=False, repr=False)
    #: The file that it was loaded from. Anyone may have written that, and the sidecar too.
    path: Path | None = field(default=None, repr=False, compare=False)

    @classmethod
    def from_pattern(cls, pattern: Pattern) -> "Rule":
        """The rule and schema that a named, typed pattern prints as."""
        return cls(print_rule(pattern), print_schema(pattern), pattern.name, pattern)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Rule":
        """Reads a rule with its sidecar and schema, where it has them. Raises `RuleError`."""
        path = Path(path)
        finish_writing(files_of(path))
        xquery = _read(path)
        schema = schema_path(path)
        xsd = _read(schema) if schema.exists() else ""
        if not sidecar_path(path).exists():
            return cls(xquery, xsd, path.stem, edited=True, path=path)
        sidecar = Sidecar.read(sidecar_path(path))
        edited = digest(xquery) != sidecar.sha256
        schema_edited = bool(xsd) and digest(xsd) != sidecar.schema_sha256
        return cls(xquery, xsd, path.stem, sidecar.pattern, sidecar.profile, edited, schema_edited, path)

    def save(self, path: str | PathLike[str]) -> Path:
        """Writes the rule, its sidecar and its schema, and returns where the rule went.

        That is NAME.proposed.xq if a person has edited the rule at `path`. Raises `RuleError`.
        """
        from xqmid.rule.store import save

        return save(self, Path(path)).rule

    @property
    def doubts(self) -> tuple[str, ...]:
        """What learning was unsure of, in plain sentences; empty when the rule can be trusted unread."""
        return tuple(dict.fromkeys(self.pattern.doubts)) if self.pattern else ()

    def extract(self, page: PageSource) -> Result:
        """The page's records. Raises `DriftError` if the page is no longer what the rule was written for.

        Raises `IncompleteError` if it is cut off, or has a notice of trouble in place of its records.
        """
        page = as_page(page)
        if self.pattern and self.pattern.shape:
            plain = self._unshaped.extract(page)
            try:
                return plain if self.edited else Result(apply_shape(self.pattern.shape, plain.xml))
            except DriftError as error:
                raise self._drifted(page, [str(error)], has_records=True) from error
        is_learnt = isinstance(self.profile, PendingProfile) and self.profile.is_of(page)
        if is_learnt and len(result := self.run(page)):
            check_closed(page, result, ())
            return result
        seen = observe(self, page)
        page, ending = seen.page, self.pattern.ending if self.pattern else ()
        check_closed(page, seen.result, ending)
        if not self.edited and is_only_suggestions(seen, self._usual):
            return seen.clear_records()
        if found := find_symptoms(seen, self._usual, self.xquery if self.edited else ""):
            raise self._drifted(page, [each.words for each in found], has_records=seen.count > 0)
        if not seen.count:
            check_notice(page, self._usual.showed)
        check_footer(page, seen.result, ending)
        return seen.result

    def run(self, page: PageSource) -> Result:
        """The rule's output for the page, with no check for drift."""
        page = as_page(page)
        return self._result(self._evaluate(self._tidied(page), self.xquery), page)

    def validate(self, result: Result) -> None:
        """Raises `RuleError` unless the result meets the rule's schema."""
        for error in self._schema.iter_errors(result.root):
            raise RuleError(f"rule {self.name}: {error.path} does not meet the schema: {error.reason}")

    @cached_property
    def _unshaped(self) -> "Rule":
        if not (self.pattern and self.pattern.shape):
            return self
        if self.edited:
            return replace(self, pattern=None, profile={})
        plain = Rule.from_pattern(replace(self.pattern, shape="", schema=""))
        return replace(self, xquery=plain.xquery, xsd=plain.xsd, pattern=plain.pattern)

    @cached_property
    def _usual(self) -> Profile:
        return Profile.read(self.profile)

    @cached_property
    def _schema(self) -> Any:
        import xmlschema

        return xmlschema.XMLSchema10(self.xsd, allow="none")

    @cached_property
    def _counting(self) -> str:
        census = print_census(self.pattern) if self.pattern and not self.edited else ""
        return census and self.xquery + census

    def _tidied(self, page: Page) -> Page:
        return page.retidied(self.pattern.tidier) if self.pattern else page

    def _evaluate(self, page: Page, xquery: str) -> str:
        """The one place where Saxon is given a page: for the rule, and for questions about its drift."""
        try:
            if self.path:
                _vet(xquery, self.path)
            return evaluate(xquery, page, None if self.edited else self.pattern)
        except LimitError as error:
            raise LimitError(f"rule {self.name} on {page.name}: {error}") from error
        except DriftError as error:
            raise self._drifted(page, [str(error)], has_records=False) from error
        except RuleError as error:
            raise self._failed(page, error) from error

    def _result(self, output: str, page: Page) -> Result:
        result = Result(output, None if self.edited or self._unshaped is not self else self.pattern)
        try:
            if self.edited:
                _ = result.root
        except RuleError as error:
            raise self._failed(page, error) from error
        return result

    def _failed(self, page: Page, error: RuleError) -> RuleError:
        where = f" ({self.path})" if self.path else ""
        return RuleError(f"rule {self.name}{where} failed on {page.name}: {error}")

    def _drifted(self, page: Page, signs: list[str], *, has_records: bool) -> DriftError:
        """A page that only stands in the way of the wanted one calls for no repair."""
        from xqmid.page.block_page import detect_block_page

        cause = detect_block_page(page)
        if cause and (has_records or cause in signs):
            return DriftError(f"{self.name} on {page.name}: {cause}")
        more = [f"and {len(signs) - _SIGNS_TOLD} more"] if len(signs) > _SIGNS_TOLD else []
        advice = f"if the site has changed, try: xqmid repair {source_name(self)}"
        error = DriftError(f"{self.name} on {page.name}: {'; '.join([*signs[:_SIGNS_TOLD], *more, advice])}")
        error.signs = (*signs[:_SIGNS_TOLD], *more)
        return error


def observe(rule: Rule, page: Page) -> Observation:
    """The rule's output, with what the same run of Saxon tells of the records' surroundings."""
    rule = rule._unshaped
    run = partial(rule._evaluate, page := rule._tidied(page))
    output, census = split_census(run(rule._counting)) if rule._counting else (run(rule.xquery), Census())
    return Observation(page, rule.pattern, rule._result(output, page), census, run)


def with_shape(rule: Rule, shape: str, schema: str) -> Rule:
    """The rule whose output has the shape of a user's schema, as `Pattern.shape` gives it."""
    if not (rule.pattern and shape):
        return rule
    shaped = Rule.from_pattern(replace(rule.pattern, shape=shape, schema=schema))
    return replace(rule, xquery=shaped.xquery, xsd=shaped.xsd, pattern=shaped.pattern)


def without_shape(rule: Rule) -> Rule:
    """The rule as it is before a user's schema shapes its output. Drift and repair go by that."""
    return rule._unshaped


def source_name(rule: Rule) -> str:
    """The name of the rule's source, as `shop` for the rule `shop.detail`."""
    return rule.name.partition(".")[0]


def read_profile(rule: Rule) -> Profile:
    """The rule's profile, as typed values."""
    return rule._usual


def with_profile(rule: Rule, pages: Sequence[Page]) -> Rule:
    """The same rule, taking what it gives for `pages` as what is usual."""
    if rule.pattern is None:
        return rule
    return replace(rule, profile=PendingProfile(rule.pattern, pages, partial(observe, rule)))


def sidecar_path(rule: Path) -> Path:
    """Where the sidecar of the rule at `rule` lies."""
    return rule.with_suffix(".json")


def schema_path(rule: Path) -> Path:
    """Where its schema lies: in `schemas/` for a rule in `rules/`, otherwise beside it."""
    folder = rule.absolute().parent
    return (folder.with_name("schemas") if folder.name == "rules" else folder) / f"{rule.stem}.xsd"


def files_of(rule: Path) -> list[Path]:
    """The schema, the sidecar and the rule at `rule`, which change as one."""
    return [schema_path(rule), sidecar_path(rule), rule]


@lru_cache(maxsize=256)
def _vet(xquery: str, path: Path) -> None:
    """Refuses the functions that could read files in spite of a closed Saxon."""
    if _SUSPECT.search(html.unescape(xquery)):
        from xqmid.engine.planner import check_rule

        check_rule(xquery, path)


def _read(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise RuleError(f"{path}: {error.strerror}; xqmid learn writes rules") from error
    except UnicodeDecodeError as error:
        raise RuleError(f"{path}: not UTF-8 text; save it as UTF-8") from error
