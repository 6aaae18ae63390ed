"""What a rule or a query gives: XML, and the same records as Python values."""

from dataclasses import dataclass
from functools import cached_property

from lxml import etree

from xqmid.errors import RuleError
from xqmid.pattern import Pattern
from xqmid.rule.records import Record, read_records, survey


@dataclass(frozen=True, repr=False)
class Result:
    """One XML document whose root's children are the records."""

    xml: str
    pattern: Pattern | None = None

    @cached_property
    def root(self) -> etree._Element:
        """The parsed document. Raises `RuleError` if `xml` is not one element."""
        parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, huge_tree=True)
        try:
            return etree.fromstring(self.xml.encode(), parser)
        except etree.XMLSyntaxError as error:
            raise RuleError(
                f"the result is not one XML element ({error.msg}); wrap the records in a root element"
            ) from error

    @property
    def next(self) -> str | None:
        """The next page's URL, if the page has one."""
        return self.root.get("next")

    @cached_property
    def records(self) -> list[Record]:
        """A dictionary of typed values for each record, as docs/output.md describes."""
        return list(read_records(self.root, survey(self.root, self.pattern)))

    def __len__(self) -> int:
        return sum(1 for _ in self.root.iterchildren("*"))

    def __reduce__(self) -> tuple[type["Result"], tuple[str, Pattern | None]]:
        # A parsed tree cannot go to another process.
        return Result, (self.xml, self.pattern)

    def __repr__(self) -> str:
        return f"<Result of {len(self)} records>"
