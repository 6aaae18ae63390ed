"""Making `price` what a thing costs now, however a page marks up reduced and usual prices."""

from dataclasses import replace
from statistics import fmean, median

from xqmid.mine.fields import steps
from xqmid.mine.fields.variants import Reading, shared_cut, with_values
from xqmid.roles.field_features import read_number
from xqmid.roles.vocabulary import match_names
from xqmid.values.shapes import is_priced

_PLAUSIBLE = 0.15
#: An amount under this share of another is a saving or an instalment, and no reduced price.
_DEEPEST = 0.25
_OTHER_PRICES = frozenset(("member-price", "unit-price", "monthly-payment", "saving", "price-without-tax"))


def settle_prices(readings: list[Reading]) -> list[Reading]:
    """The readings, with a column of reduced prices made a part of `price`."""
    by_role = {each.field.role: each for each in readings}
    price, former = by_role.get("price"), by_role.get("old-price")
    if price and price.field.repeated and not former and (former := _part_pairs(price)):
        readings = [
            each for reading in readings for each in ((price, former) if reading is price else (reading,))
        ]
    if not price or price.field.repeated:
        return readings
    if role := _name_other_price(price):
        rivals = (each for each in readings if each is former or _may_be_price(each))
        if other := next(
            (each for each in rivals if not (_caption(each) or each.field.evidence.struck)), None
        ):
            other.field, price.field = replace(other.field, role="price"), replace(price.field, role=role)
            price, former = other, None if other is former else former
    _leave_out_struck(price)
    amounts = [each for each in readings if _may_be_price(each, former)]
    for other in [each for each in amounts if shared_cut(price, each) is not None]:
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
        elif not former and not _caption(other) and _is_lower(price, other):
            other.field, former = replace(other.field, role="old-price"), other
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


def _may_be_price(reading: Reading, former: Reading | None = None) -> bool:
    """Whether a column of amounts has no role, and would have had that of `price` if it had been free."""
    field, roles = reading.field, reading.roles
    likeliest = max(roles, key=roles.__getitem__, default="")
    is_reduced = former is not None and _is_lower(reading, former)
    is_likeliest = likeliest in ("price", "old-price") and (is_reduced or roles[likeliest] > _PLAUSIBLE)
    is_money = fmean(bool(is_priced(text + field.evidence.beside)) for text in field.evidence.texts) > 0.5
    return is_likeliest and is_money and not (field.role or field.repeated or field.evidence.struck)


def _caption(reading: Reading) -> str:
    words = reading.field.label or reading.field.evidence.beside
    return "" if is_priced(f"1{words[:4]}1") else words


def _name_other_price(reading: Reading) -> str:
    """The role of an amount whose caption says that it is not the plain price."""
    named = {role for role, weight in match_names(_caption(reading)).items() if weight == 1}
    return min(named & _OTHER_PRICES, default="")


def _is_reduced(other: Reading, price: Reading) -> bool:
    """Whether records show a lower price, with no label of its own, beside the usual one."""
    is_everywhere = all(lower for _, lower in _rows(price, other))
    is_rival = not is_everywhere or not (_caption(other) or all(price.field.evidence.values))
    return (
        is_rival
        and not (other.field.label or _name_other_price(other))
        and (_is_lower(other, price) or _is_named_old(price, other))
    )


def _is_named_old(price: Reading, other: Reading) -> bool:
    """Whether the price's class calls it the former one wherever a record has the other amount."""
    beside = [cell.node for cell in price.column.cells if cell.record in other.column.records]
    return bool(beside) and all(match_names(" ".join(node.classes)).get("old-price") for node in beside)


def _is_lower(one: Reading, other: Reading) -> bool:
    """Whether one column's amounts are nearly always less than the other's, as in a sale."""
    return _are_reductions([(own[0], theirs[0]) for own, theirs in _rows(one, other) if own and theirs])


def _are_reductions(pairs: list[tuple[str, str]]) -> bool:
    ratios = [(read_number(now) or 0) / (read_number(before) or 1) for now, before in pairs]
    return bool(ratios) and fmean(each < 1 for each in ratios) > 0.9 and median(ratios) > _DEEPEST


def _part_pairs(price: Reading) -> Reading | None:
    """Leaves a column of one or two amounts with the lower, and gives a column for the higher."""
    field = price.field
    rows = field.evidence.values
    pairs = [row for row in rows if row[1:]]
    if field.cut or any(row[2:] for row in rows):
        return None
    for lower, higher, order in (("1", "2", 1), ("last()", "last() - 1", -1)):
        if _are_reductions([(pair[::order][0], pair[::order][1]) for pair in pairs]):
            shown, single = f"({field.select})[local:text(.)]", replace(field, repeated=False)
            price.field = with_values(single, f"{shown}[{lower}]", [row[::order][:1] for row in rows])
            price.is_joined = True
            former = with_values(single, f"{shown}[{higher}]", [row[::order][1:] for row in rows])
            return replace(price, field=replace(former, role="old-price"))
    return None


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
