"""The last stage of learning: from a named, typed pattern to its rule."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from lxml import etree

from xqmid.errors import DriftError, LearnError, LimitError
from xqmid.page import Page
from xqmid.page.outline import local_name
from xqmid.pattern import Pattern
from xqmid.roles.vocabulary import CLUTTER, match_names, match_values, measure_values
from xqmid.rule import Result, Rule
from xqmid.rule.completeness import learn_ending
from xqmid.rule.drift.notice import print_notice
from xqmid.rule.printer import UNREAD, print_rule, with_samples
from xqmid.rule.rule import with_profile, with_shape
from xqmid.rule.runtime import apply_shape, evaluate, remember
from xqmid.values.shapes import COLONS, has_digit, is_dated

if TYPE_CHECKING:
    from xqmid.rule.user_schema import UserSchema

#: Unread texts in one place are captions if they are this short, and are labels, usual or this few.
_MOST_CAPTIONS = 6
_LONGEST_CAPTION = 40
#: A control, a label, or the rest of a text that fields take part of.
_CAPTION_PLACE = re.compile(r"^<(?:a|button|label|dt|th)\.|\+>$")
_STATES = ("availability", "badge", "status", "condition")
_CODE = re.compile("[A-Z]{2,3}")
_NOTE_MARKS = re.compile(r"(?:\[[^]]{1,8}\] ?)+")
_REPORT = re.compile(rf"<{UNREAD} [^>]*/>")


def rule_for(pattern: Pattern, pages: Sequence[Page], *, has_drops: bool = False) -> Rule:
    """The rule of a pattern that was learnt from `pages`, with their profile.

    A trial on the pages gives the fields' sample values, and the captions. Other unread text stays `other`,
    unless the user has dropped fields: then its places become known too.
    """
    has_drops |= any(each.startswith("<") for each in pattern.known or ())
    if pattern.kind not in ("detail", "json"):
        pattern = replace(pattern, notice=print_notice(pages[0].language), known=())
    trial, outputs = print_rule(pattern, trial=True), {}
    for page in pages:
        # Where the rule stops itself, it will say so when it is given the page.
        with suppress(DriftError, LimitError):
            outputs[page] = evaluate(trial, page.retidied(pattern.tidier), pattern)
    roots = [Result(output).root for output in outputs.values()]
    known = tuple(dict.fromkeys(_find_known(roots, has_drops))) if pattern.other else None
    known = pattern.known if pattern.kind == "json" else known
    fields = with_samples(pattern.fields, _find_samples(roots))
    rule = Rule.from_pattern(replace(pattern, fields=fields, known=known, ending=tuple(learn_ending(pages))))
    for (page, output), root in zip(outputs.items(), roots, strict=True):
        reports = root.iterchildren(f"{{*}}{UNREAD}")
        if all(each.get("rest") in (known or ()) or each.get("place") in (known or ()) for each in reports):
            remember(rule.xquery, page, _REPORT.sub("", output))
    return with_profile(rule, pages)


def with_user_schema(rule: Rule, schema: "UserSchema", pages: Sequence[Page]) -> Rule:
    """The rule whose output meets a user's XSD. Raises `LearnError` if that of the pages would not."""
    from xqmid.rule.shaping import print_shape, print_shape_schema

    assert rule.pattern
    shape, doubts = print_shape(schema.root), {}
    for page in pages:
        try:
            root = Result(apply_shape(shape, rule.run(page).xml)).root
        except DriftError as error:
            raise LearnError(f"{page.name} cannot meet {schema.path}: {error}") from error
        for fault in schema.list_faults(root):
            raise LearnError(f"{page.name} cannot meet {schema.path}: {fault}")
        for name, _, value in (
            (each.text or "").strip().partition(": ") for each in root.iter(etree.Comment)
        ):
            doubts[name] = (
                f'The schema does not allow "{value[:40]}" as {name}, so it is kept only in a comment; '
                f"widen the schema, or correct the field with --field."
            )
    pattern = replace(rule.pattern, doubts=(*rule.pattern.doubts, *doubts.values()))
    return with_shape(replace(rule, pattern=pattern), shape, print_shape_schema(schema.root))


def _find_known(roots: Sequence[etree._Element], has_drops: bool) -> Iterator[str]:
    texts: dict[str, Counter[str]] = defaultdict(Counter)
    for root in roots:
        for report in root.iterchildren(f"{{*}}{UNREAD}"):
            texts[report.attrib["place"]][report.attrib["rest"]] += 1
    records = sum(map(len, roots)) - sum(counts.total() for counts in texts.values())
    for place, counts in texts.items():
        are_few = len(counts) <= _MOST_CAPTIONS and counts.total() >= 2 * len(counts)
        captions = []
        for text, count in counts.items():
            is_usual = 2 * count > records
            if len(text) > _LONGEST_CAPTION or (not has_drops and _is_data(text, place, is_usual=is_usual)):
                continue
            is_repeated = are_few and (has_drops or is_usual or _is_rare_caption(text, place))
            if is_repeated or text.endswith(COLONS) or (is_usual and records > 2):
                captions.append(text)
        is_hidden = len(captions) < len(counts) and (has_drops or all(map(_NOTE_MARKS.fullmatch, counts)))
        yield from [place] if is_hidden else captions


def _is_data(text: str, place: str, *, is_usual: bool) -> bool:
    """Whether a text is data however many records repeat it: a state, a day or a code."""
    if _CAPTION_PLACE.search(place):
        return place.endswith("+>") and bool(is_dated(text) if is_usual else has_digit(text))
    if text.endswith(COLONS) or CLUTTER in match_values(text):
        return False
    is_label = is_usual and " " not in text and match_names(text)
    is_state = any(measure_values(text).get(role, 0) >= 0.5 for role in _STATES)
    return not is_label and bool(is_state or _CODE.fullmatch(text) or is_dated(text))


def _is_rare_caption(text: str, place: str) -> bool:
    """Whether a text of few records is a label or a control's. Others, such as "Offline", are data."""
    is_worded = CLUTTER in match_values(text) or 1 in match_names(text).values()
    return is_worded or len(text) == 1 or bool(_CAPTION_PLACE.search(place))


def _find_samples(roots: Sequence[etree._Element]) -> Mapping[str, str]:
    """Each field's first value, by its path."""
    samples: dict[str, str] = {}

    def gather(holder: etree._Element, above: str) -> None:
        for element in holder:
            path = above + local_name(str(element.tag))
            if path not in samples:
                samples[path] = element.get("text") or element.text or ""
            if len(element):
                gather(element, f"{path}/")

    for root in roots:
        for record in root:
            gather(record, "")
    return samples
