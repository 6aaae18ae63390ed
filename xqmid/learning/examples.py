"""Finding a region and its fields by values that the user gives as examples."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product

from xqmid.declaration import check_field_name
from xqmid.errors import LearnError, UsageError
from xqmid.learning.columns import Column, agree, cut_field, lift
from xqmid.mine.fields.cuts import apply_cut
from xqmid.mine.regions import Region
from xqmid.page import visible_text
from xqmid.page.outline import squeeze
from xqmid.pattern import Field
from xqmid.values.inference import infer_type
from xqmid.xquery import regex

#: For each field's name, the values that it must have.
Examples = Mapping[str, Sequence[str]]

_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")
#: A number with no more than a sign, a unit or a word or two beside it.
_LONE_NUMBER = re.compile(r"[^\d]{0,16}(\d(?:[\d.,]*\d)?)(?:[^\d]|(?<=m)[23]){0,16}")
#: A column that mining passed over is a rival of the best one from this share of its soundness.
_RIVAL = 0.2


def read_examples(examples: Mapping[str, object]) -> dict[str, list[str]]:
    """The examples, each as a list of texts. Raises `UsageError`."""
    found = {}
    for name, given in examples.items():
        values = [squeeze(str(each)) for each in (given if isinstance(given, list | tuple) else [given])]
        if not (values and all(values)):
            raise UsageError(f"the example for {name} is empty")
        found[check_field_name(name)] = values
    return found


def with_examples(found: list[Region], examples: Examples) -> Region | None:
    """The best region whose records show every example."""
    wanted = [_plain(value) for values in examples.values() for value in values]
    for region in found:
        texts = [_plain(visible_text(record)) for records in region.records for record in records]
        if all(any(value in text for text in texts) for value in wanted):
            return region
    return None


def _plain(text: str) -> str:
    return "".join(squeeze(text).translate(_RAISED).split()).casefold()


def name_by_examples(
    fields: tuple[Field, ...], columns: Sequence[Column], examples: Examples
) -> tuple[Field, ...]:
    """The fields, with each example's name on the one column that has all its values.

    Raises `LearnError` if there is no such column, or if there are two.
    """
    for name, values in examples.items():
        field = _find(name, values, columns)
        columns = [each for each in columns if each.field is not field]
        evidence = replace(field.evidence, reason=f'it shows the example "{values[0]}"', certainty=1)
        fields = tuple(replace(each, name="") if each.name == name else each for each in fields)
        named = replace(field, name=name, evidence=evidence)
        placed = _put(fields, named)
        fields = placed if any(each is named for each in placed) else (*placed, named)
    return fields


def _put(fields: tuple[Field, ...], named: Field) -> tuple[Field, ...]:
    """The fields with `named` in place of its column. The whole that held it gives way to its parts."""
    found: list[Field] = []
    for field in fields:
        if field.evidence.values is named.evidence.values:
            found.append(named)
        elif not field.repeated and any(
            each.evidence.values is named.evidence.values for each in field.parts
        ):
            found += _put(tuple(replace(lift(part, field), name="") for part in field.parts), named)
        else:
            found.append(field)
    return tuple(found)


def _find(name: str, values: Sequence[str], columns: Sequence[Column]) -> Field:
    fitting = [each for each in columns if all(_has(each.field, value) for value in values)]
    fitting.sort(key=lambda each: (each.origin not in ("field", "part"), -_weigh(each.field)))
    if not fitting:
        return _cut_out(name, values, columns)
    best = fitting[0].field
    texts = best.evidence.texts
    if _plain(values[0]) not in map(_plain, texts) and infer_type(texts, role=best.role).name == "text":
        # No type will take the number out of the words beside it.
        with suppress(LearnError):
            return _cut_out(name, values, fitting)
    for rival, origin in fitting[1:]:
        is_sound = origin in ("field", "part") or _weigh(rival) > _RIVAL * _weigh(best)
        if is_sound and not agree(_numbers(best), _numbers(rival)):
            raise LearnError(
                f"the example {name}={values[0]} fits two columns:\n{_show(best)}\n{_show(rival)}\n"
                f"add a value that only one of them has, as in --example {name}=VALUE, "
                f"or point at it with --field {name}=SELECTOR"
            )
    # A column that agrees with the best one and is filled more often is the whole of it.
    alike = (
        each.field for each in fitting if agree(each.field, best) and each.field.evidence.soundness > _RIVAL
    )
    return max([best, *alike], key=lambda each: sum(map(bool, each.evidence.values)))


def _weigh(field: Field) -> float:
    return field.evidence.soundness * sum(map(bool, field.evidence.values))


def _has(field: Field, value: str) -> bool:
    """Whether a value is one of the field's, or the number of one."""
    return any(_plain(value) in (_plain(text), _number(text)) for text in field.evidence.texts)


def _number(text: str) -> str:
    return found[1] if (found := _LONE_NUMBER.fullmatch(text)) else text


def _numbers(field: Field) -> Field:
    values = tuple(tuple(map(_number, row)) for row in field.evidence.values)
    return replace(field, evidence=replace(field.evidence, values=values))


def _show(field: Field) -> str:
    rows = field.evidence.values
    samples = " | ".join(text[:30] for text in list(dict.fromkeys(field.evidence.texts))[:5])
    return f"  {field.name or 'one'}, in {sum(map(bool, rows))} of {len(rows)} records: {samples}"


def _cut_out(name: str, values: Sequence[str], columns: Sequence[Column]) -> Field:
    """A field for examples that are parts of texts, known by the words or marks on each side of them."""
    bounded = re.compile(
        rf"(?<![\d.,]){re.escape(values[0])}(?![.,]?\d)" if values[0][0].isdigit() else re.escape(values[0])
    )
    for field in (each.field for each in columns if not each.field.cut and each.field.read == "text"):
        texts = field.evidence.texts
        for text in list(filter(bounded.search, texts))[:3]:
            for cut in propose_cuts_around(text, values[0]):
                found = [value for each in texts if (value := apply_cut(cut, each))]
                if 2 * len(found) > len(texts) and set(values) <= set(found):
                    return cut_field(field, cut)
    raise LearnError(
        f"no column shows {' and '.join(map(repr, values))}, the example for {name}; give it as the page "
        f"shows it, or point at it with --field {name}=SELECTOR"
    )


def propose_cuts_around(text: str, value: str) -> Iterator[str]:
    """Expressions for the value within the text, those with the most of its surroundings first."""
    before, _, after = (re.findall(r"\w+|\W", part) for part in text.partition(value))
    inner = r"\d[\d.,]*\d|\d" if re.fullmatch(r"[\d.,]+", value) else ".+?"
    for leading, trailing in product((3, 2, 1), repeat=2):
        start = ".*?" + regex("".join(before[-leading:])) if before else ""
        end = regex("".join(after[:trailing])) + ".*" if after else ""
        yield f"^{start}({inner}){end}$"
