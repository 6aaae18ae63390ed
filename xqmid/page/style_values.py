"""CSS values as written, resolved to those that text is drawn with."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from tinycss2.color4 import parse_color


class Style(NamedTuple):
    """How text is drawn. The defaults are a browser's."""

    #: The first choice of font, in lower case.
    font_family: str = "serif"
    #: In CSS pixels.
    font_size: float = 16.0
    font_style: str = "normal"
    #: 400 is normal and 700 is bold.
    font_weight: float = 400.0
    text_align: str = "left"
    #: `#rrggbb`, without transparency.
    color: str = "#000000"
    #: `none`, or the lines in alphabetical order, the ancestors' among them.
    text_decoration: str = "none"


_INITIAL = Style()
_SIZES = {
    "xx-small": 9.0,
    "x-small": 10.0,
    "small": 13.0,
    "medium": 16.0,
    "large": 18.0,
    "x-large": 24.0,
    "xx-large": 32.0,
    "xxx-large": 48.0,
}
_RELATIVE_SIZES = {"larger": "120%", "smaller": "83.33%"}
#: Pixels to the unit. A bare number is pixels on the old pages that have one.
_UNITS = {"": 1, "px": 1, "pt": 4 / 3, "pc": 16, "in": 96, "cm": 37.8, "mm": 3.78, "vw": 12.8, "vh": 8}
_PARENT_UNITS = {"em": 1, "%": 0.01, "ex": 0.5, "ch": 0.5}
#: Browsers draw nothing larger.
_LARGEST_SIZE = 10_000.0
_ALIGNMENTS = {"start": "left", "end": "right"} | {
    each: each for each in ("left", "right", "center", "justify")
}
_SLANTS = ("normal", "italic", "oblique")
_LINES = frozenset(("underline", "overline", "line-through", "blink"))

_LENGTH = re.compile(r"([0-9]{1,9}(?:\.[0-9]+)?|\.[0-9]+)([a-z%]*)")
_FUNCTION = re.compile(r"(calc|clamp|min|max)\((.*)\)", re.DOTALL)
_WEIGHT = re.compile(r"bold(?:er)?|lighter|[1-9]00")
_FONT = re.compile(
    r"((?:(?:normal|italic|oblique|small-caps|bold(?:er)?|lighter|[1-9]00|[a-z-]*(?:condensed|expanded))\s++)*+)"
    r"([^\s/]++)(?:\s*+/\s*+\S++)?\s++(.+)",
    re.DOTALL,
)
_VARIABLE = re.compile(r"var\(\s*+(--[\w-]++)\s*+(?:,((?:[^()]|\([^()]*+\))*+))?\)")
#: Custom properties can refer to each other in a circle, or double in length at each step.
_MOST_SUBSTITUTIONS = 8
_LONGEST_VALUE = 1000


def resolve(
    name: str, value: str, parent: Style, root_size: float, variables: Mapping[str, str]
) -> Iterator[tuple[str, Any]]:
    """The fields of `Style` that a declaration sets, and their values. None if it is not understood."""
    value = _substituted(value, variables).strip().lower()
    for field, written in _longhands(name, value):
        if written in ("inherit", "unset", "currentcolor"):
            yield field, getattr(parent, field)
        elif written == "initial":
            yield field, getattr(parent if field == "text_decoration" else _INITIAL, field)
        elif written and (resolved := _resolved(field, written, parent, root_size)) is not None:
            yield field, resolved


def _substituted(value: str, variables: Mapping[str, str]) -> str:
    for _ in range(_MOST_SUBSTITUTIONS):
        if len(value) > _LONGEST_VALUE:
            break
        if "var(" not in value:
            return value
        value = _VARIABLE.sub(lambda use: variables.get(use[1], use[2] or "inherit")[:_LONGEST_VALUE], value)
    return ""


def _longhands(name: str, value: str) -> list[tuple[str, str]]:
    if name != "font":
        return [(name.removesuffix("-line").replace("-", "_"), value)]
    fields = ("font_style", "font_weight", "font_size", "font_family")
    if value in ("inherit", "unset", "initial"):
        return [(field, value) for field in fields]
    if not (parts := _FONT.fullmatch(value)):
        return []
    slant = next((word for word in parts[1].split() if word in _SLANTS[1:]), "normal")
    weight = _WEIGHT.search(parts[1])
    return list(zip(fields, (slant, weight[0] if weight else "normal", parts[2], parts[3]), strict=True))


def _resolved(field: str, value: str, parent: Style, root_size: float) -> str | float | None:
    match field:
        case "font_family":
            return value.partition(",")[0].strip("\"' \t\n") or None
        case "font_size":
            size = _size(value, parent.font_size, root_size)
            return None if size is None else round(min(size, _LARGEST_SIZE), 2)
        case "font_style":
            return next((slant for slant in _SLANTS if value.startswith(slant)), None)
        case "font_weight":
            return _weight(value, parent.font_weight)
        case "text_align":
            return _ALIGNMENTS.get(value.rpartition("-")[2])
        case "color":
            return _color(value)
        case _:
            # An element cannot take away a line that an ancestor draws.
            return (
                " ".join(sorted(_LINES.intersection(f"{value} {parent.text_decoration}".split()))) or "none"
            )


def _size(value: str, parent_size: float, root_size: float) -> float | None:
    if value in _SIZES:
        return _SIZES[value]
    function = _FUNCTION.fullmatch(value)
    name, arguments = function.groups() if function else ("calc", _RELATIVE_SIZES.get(value, value))
    units = {**_UNITS, "rem": root_size, **{unit: parent_size * part for unit, part in _PARENT_UNITS.items()}}
    sums = []
    for argument in arguments.split(","):
        total = 0.0
        for term in argument.split("+"):
            length = _LENGTH.fullmatch(term.strip())
            if not length or length[2] not in units:
                return None
            total += float(length[1]) * units[length[2]]
        sums.append(total)
    return sorted(sums)[{"min": 0, "max": -1}.get(name, len(sums) // 2)]


def _weight(value: str, inherited: float) -> float | None:
    if re.fullmatch("[0-9]{1,3}|1000", value):
        return float(value)
    bolder = 400.0 if inherited < 350 else 700.0 if inherited < 550 else 900.0
    lighter = 100.0 if inherited < 550 else 400.0 if inherited < 750 else 700.0
    return {"normal": 400.0, "bold": 700.0, "bolder": bolder, "lighter": lighter}.get(value)


@lru_cache(maxsize=1024)
def _color(value: str) -> str | None:
    try:
        color = parse_color(value)
        if color is None or isinstance(color, str):
            return None
        parts = color.to("srgb").coordinates
        return "#" + "".join(f"{round(255 * min(max(part or 0, 0), 1)):02x}" for part in parts)
    except NotImplementedError:
        # A wide-gamut colour has no such form, but still differs from the others.
        return value
    except (ValueError, ArithmeticError, RecursionError):
        return None
