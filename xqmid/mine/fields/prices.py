"""Making `price` what a thing costs now, however a page marks up reduced and usual prices."""

from dataclasses import replace
from statistics import fmean

from xqmid.mine.fields import steps
from xqmid.mine.fields.variants import Reading, shared_cut, with_values
from xqmid.roles.field_features import compare_numbers
from xqmid.values.shapes import is_priced


def settle_prices(readings: list[Reading]) -> list[Reading]:
    """The readings, with a column of reduced prices made a part of `price`."""
    by_role = {each.field.role: each for each in readings}
    price, former = by_role.get("price"), by_role.get("old-price")
    if not price or price.field.repeated:
        return readings
    _leave_out_struck(price)
    for other in [each for each in readings if _may_be_price(each) and shared_cut(price, each) is not None]:
        both = sum(bool(own and theirs) for own, theirs in _rows(price, other))
        if not both:
            _fall_back(price, other)
            readings = [each for each in readings if each is not other]
        elif not former and _is_reduced(other, price):
            price.field, other.field = (
                replace(other.field, role="price"),
                replace(price.field, role="old-price"),
            )
            former = other
    if (
        former
        and shared_cut(price, former) is not None
        and any(old and not new for new, old in _rows(price, former))
    ):
        now, before = price.field, former.field
        reduced = [old if new else () for new, old in _rows(price, former)]
        _fall_back(price, former)
        former.field = with_values(before, f".[{now.select}] ! {before.select}", reduced)
        former.is_joined = True
    return [each for each in readings if any(each.field.evidence.values)]


def _rows(one: Reading, other: Reading) -> list[tuple[tuple[str, ...], tuple[str, ...]]]:
    return list(zip(one.field.evidence.values, other.field.evidence.values, strict=True))


def _may_be_price(reading: Reading) -> bool:
    """Whether a column of amounts has no role, and would have had that of `price` if it had been free."""
    field, roles = reading.field, reading.roles
    is_likeliest = max(roles, key=roles.__getitem__, default="") in ("price", "old-price")
    is_money = fmean(bool(is_priced(text)) for text in field.evidence.texts) > 0.5
    return is_likeliest and is_money and not (field.role or field.repeated or field.evidence.struck)


def _is_reduced(other: Reading, price: Reading) -> bool:
    """Whether some records show a lower price, with no label of its own, beside the usual one."""
    shown = [bool(lower) for _, lower in _rows(price, other)]
    return not (all(shown) or other.field.label) and compare_numbers(other.field, price.field) < -0.9


def _fall_back(price: Reading, other: Reading) -> None:
    values = [own or theirs for own, theirs in _rows(price, other)]
    field = replace(price.field, cut=shared_cut(price, other) or "")
    price.field = with_values(field, f"({field.select}, {other.field.select})", values)
    price.is_joined = True


def _leave_out_struck(price: Reading) -> None:
    """A later page may show a former price in the same element."""
    nodes = [cell.node for cell in price.column.cells]
    is_plain = not any(
        steps.is_struck(each) for node in nodes for each in [*node.walk(), node.parent or node]
    )
    if is_plain and "local:" not in price.field.select and price.field.select != ".":
        price.field = replace(price.field, select=f"local:unstruck({price.field.select})")
