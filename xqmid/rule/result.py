"""What a rule or a query gives: XML, and the same records as Python values."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

from lxml import etree

from xqmid.errors import RuleError
from xqmid.pattern import Pattern
from xqmid.rule.exporting import Exportable
from xqmid.rule.records import Column, Reader, Record, Slot, as_records, slot_of


@dataclass(frozen=True, repr=False)
class Result(Exportable):
    """One XML document whose root's children are the records."""

    xml: str
    pattern: Pattern | None = None
    #: What XSDs say of the records, for want of a pattern.
    declared: Slot | None = None

    @classmethod
    def of(cls, root: etree._Element, declared: Slot | None = None) -> Self:
        """The result that has this tree."""
        result = cls(etree.tostring(root, encoding="unicode"), declared=declared)
        vars(result)["root"] = root
        return result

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
        # A user's schema has no room for the attribute, so it stands before the root.
        before = self.root.getprevious()
        return self.root.get("next") or (
            before.text if before is not None and getattr(before, "target", "") == "next" else None
        )

    @cached_property
    def records(self) -> list[Record]:
        """A dictionary of typed values for each record, as docs/output.md describes."""
        return as_records(self.columns(Reader()), len(self))

    @property
    def result(self) -> "Result":
        return self

    @property
    def slot(self) -> Slot:
        """What is known of the records beforehand."""
        return slot_of(self.pattern) if self.pattern else self.declared or Slot()

    def columns(self, reader: Reader) -> dict[str, Column]:
        """The records' values, by key."""
        return reader.columns(self.root, self.slot)

    def __len__(self) -> int:
        return int(self.root.xpath("count(*)"))

    def __reduce__(self) -> tuple[type["Result"], tuple[object, ...]]:
        # A parsed tree cannot go to another process.
        return Result, (self.xml, self.pattern, self.declared)

    def __repr__(self) -> str:
        return f"<Result of {len(self)} records>"
