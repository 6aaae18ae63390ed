"""Telling what a thing costs now from what it cost before."""

import re
from itertools import compress

from xqmid.mine.fields.contents import kind, surroundings
from xqmid.mine.fields.reader import Reader
from xqmid.mine.fields.slots import Slot
from xqmid.page import visible_text

_FORMER = re.compile(
    r"(?:^|[^a-z])(?:old|was|strike\w*|before|original|rrp|msrp|compare|list|through)(?:$|[^a-z])"
)
_FORMERLY = re.compile(r"(?:was|list price|rrp|msrp|de|antes|statt|uvp|정가|原价|原價|定価)\b", re.IGNORECASE)
_REDUCED = re.compile(
    r"(?:special|sale|final|offer|discounted|now|new)[-_]?price|price[-_]*(?:special|sale|final|now|new)"
)


def priced(slots: list[Slot], reader: Reader) -> list[Slot]:
    """The slots with former prices marked.

    A list price that is not struck out holds where there is no other.
    """
    prices = [
        slot for slot in slots if slot.read == "text" and not slot.parts and kind(slot, reader) == "money"
    ]
    marked = [is_former(slot, reader) for slot in prices]
    if len(prices) == 2 and not any(marked) and not any(slot.label for slot in prices):
        reduced = [bool(_REDUCED.search(_names(slot, reader))) for slot in prices]
        marked = reduced[::-1] if sum(reduced) == 1 else marked
    current = [slot for slot, former in zip(prices, marked, strict=True) if not former]
    for slot in compress(prices, marked):
        struck = _is_struck(slot, reader)
        slot.former = struck or bool(current)
        alone = (row and not any(each.rows[at] for each in current) for at, row in enumerate(slot.rows))
        if len(current) == 1 and not struck and any(alone):
            current[0].rows = [own or other for own, other in zip(current[0].rows, slot.rows, strict=True)]
            current[0].variants = [*current[0].variants, slot, *slot.variants]
    return slots


def is_former(slot: Slot, reader: Reader) -> bool:
    """Whether the slot is struck out, or named as a price that no longer holds."""
    words = slot.label or slot.beside or visible_text(slot.first)
    return _is_struck(slot, reader) or bool(_FORMER.search(_names(slot, reader)) or _FORMERLY.match(words))


def _names(slot: Slot, reader: Reader) -> str:
    chain = surroundings(slot, reader, sole=True)[:4]
    names = " ".join([*(name for node in chain for name in node.classes), chain[0].attrs.get("style", "")])
    return re.sub("(?<=[a-z])(?=[A-Z])", "-", names).lower()


def _is_struck(slot: Slot, reader: Reader) -> bool:
    return any(node.tag in ("del", "s", "strike") for node in surroundings(slot, reader)[:4])
