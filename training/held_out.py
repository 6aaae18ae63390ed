"""Each labelled list as `learn` reads it with field and role models that never saw its site."""

import json
import sys
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from typing import Any
from unittest.mock import patch

from lxml import etree

from training import fields as field_training
from training.blind import MOST_RECORDS, truth_of
from training.labelled import CORPUS, labelled
from training.list_examples import scorer
from xqmid.errors import XqmidError
from xqmid.learning.columns import Reading
from xqmid.learning.pipeline import find_readings
from xqmid.mine.fields import selection
from xqmid.page import Page
from xqmid.pattern import Field
from xqmid.roles import role_model

FOLDS = field_training.FOLDS


@dataclass
class HeldOut:
    """One page's likeliest reading, beside its labels."""

    id: str
    fold: int
    page: Page
    reading: Reading
    #: As the corpus's `truth.json`.
    truth: dict[str, Any]
    #: The records that the reading gives.
    root: etree._Element
    #: For each of them, the accepted spellings of its true fields; none if it is no true record.
    wanted: list[dict[str, set[str]]]

    def count_hits(self, field: Field) -> Counter[str]:
        """For each true field, in how many records `field` has exactly its value."""
        fold = scorer().fold
        return Counter(
            name
            for row, want in zip(field.evidence.values, self.wanted, strict=False)
            if row and (text := fold("".join(row)))
            for name, forms in want.items()
            if text in forms
        )


def read_held_out() -> Iterator[HeldOut]:
    """The corpus's `recent` pages and the pool's lists that are not blind.

    A page's models stay in place of the shipped ones until the next page is asked for.
    """
    for name, page, truth in _list_pages():
        fold = zlib.crc32(truth["site"].removeprefix("www.").encode()) % FOLDS
        with _use_models(fold), suppress(XqmidError):
            reading = next(find_readings([page]))
            if reading.pattern.kind == "detail":
                continue
            root = etree.Element("records")
            for at in range(max(len(each.evidence.values) for _, each in reading.pattern.walk())):
                _fill(etree.SubElement(root, "item"), reading.pattern.fields, at)
            rows = scorer().rows_of(root)
            pairs = scorer().paired(rows, scorer().spellings(truth["records"]), truth["records"])[0]
            wanted = {id(row): want for want, row in pairs}
            yield HeldOut(name, fold, page, reading, truth, root, [wanted.get(id(row), {}) for row in rows])


def _list_pages() -> Iterator[tuple[str, Page, dict[str, Any]]]:
    for file in sorted(CORPUS.glob("recent/*/truth.json")):
        truth = json.loads(file.read_bytes())
        yield file.parent.name, scorer().load(file.with_name("page.html"), truth), truth
    for each in labelled(blind=False, kind="list"):
        if 1 < len(each.records) <= MOST_RECORDS:
            yield each.id, each.page, truth_of(each)


def _fill(parent: etree._Element, fields: Sequence[Field], at: int) -> None:
    """Adds what a rule would give for one record, which spares running it."""
    for field in fields:
        for row in field.evidence.values[at : at + 1]:
            for number, text in enumerate(row if field.repeated else row[:1]):
                element = etree.SubElement(parent, field.name, text=text)
                _fill(element, () if number else field.parts, at)


@contextmanager
def _use_models(fold: int) -> Iterator[None]:
    columns, roles = _load_models()[fold]
    with (
        patch.object(selection, "shipped", lambda: columns),
        patch.object(role_model, "shipped", lambda: roles),
    ):
        yield


@cache
def _load_models() -> list[tuple[selection.ColumnModel, role_model.RoleModel]]:
    if not field_training.FOLD_MODELS.exists():
        sys.exit("the models that never saw a site are missing; run python -m training.fields first")
    return [
        (selection.ColumnModel(columns), role_model.RoleModel(roles))
        for columns, roles in json.loads(field_training.FOLD_MODELS.read_bytes())
    ]
