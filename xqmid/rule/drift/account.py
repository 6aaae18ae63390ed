"""The account of a page's values: each must be in its own field, or be like no field and stay unread.

A field that the page does not show is no fault. One is lost if it is missing while text like its values is
unread, and misread if its values are not like its own, or more like another field's.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property
from itertools import pairwise
from typing import NamedTuple

from xqmid.mine.sampling import spread
from xqmid.pattern import Field
from xqmid.roles.vocabulary import match_names, match_values, roles
from xqmid.rule.drift.observation import MarkedText, Observation
from xqmid.rule.drift.profile import FEW, Profile, strip_positions
from xqmid.rule.drift.similarity import judge_values
from xqmid.rule.drift.sketch import Sketch, hash_text, read_figure, sketch
from xqmid.rule.result import Result
from xqmid.values.shapes import has_digit, kind_of

#: Log odds of the model. From the first, values are taken for a field's; from the second, even a single one
#: is; and below the third, a field's values are no longer its own.
_LIKE, _VERY_LIKE, _UNLIKE = -2.5, -1.5, -4.2
#: By so much values must be more like another field's than their own.
_MARGIN = 1.5
#: So many values are looked at first. If this share of their traits is known, the rest are not.
_SAMPLE, _FAMILIAR = 4, 0.8
_LABEL = re.compile(r"[^\W\d][^\d:：]{1,30}[:：](?!//)")
_SHOWN = 40


class Symptom(NamedTuple):
    """One sign of drift."""

    #: Such as `lost`, `type` or `swapped`.
    kind: str
    #: The field that it concerns, if any.
    path: str
    words: str

    @property
    def key(self) -> str:
        """How a profile names it."""
        return f"{self.kind} {self.path}".strip()


class Account:
    """One page's values, held against the profile. `fields` are those to be looked at, by path."""

    def __init__(self, profile: Profile, fields: Mapping[str, Field], seen: Observation) -> None:
        self._profile, self._seen = profile, seen
        self._learnt = {path: each for path, each in profile.fields.items() if path in fields and each.filled}
        self._fields = {path: fields[path] for path in self._learnt}
        self._sketches: dict[str, Sketch] = {}

    def find_losses(self) -> Iterator[Symptom]:
        """The fields that the page still shows, and that the rule no longer reads."""
        for path, each in self._fields.items():
            column, learnt = self._seen.columns[path], self._learnt[path]
            if column.nils and (text := self._find_respelt(path)):
                words = f"{path} no longer reads as {each.type.name}: {self._contrast(path, text)}"
                yield Symptom("type", path, words)
            elif (filled := len(column.records) - len(column.nils)) < self._seen.count and (
                evidence := self._find_evidence(path, each)
            ):
                where = f"{filled} of {self._seen.count} records" if filled else "no record"
                before = f"{learnt.filled} of {self._profile.records}"
                yield Symptom("lost", path, f"{path} is in {where} (it was in {before}), though {evidence}")
            elif column.texts and not column.links and self._was_linked(path):
                yield Symptom("lost", path, f"{path} has lost its links, though the records have as many")

    def _was_linked(self, path: str) -> bool:
        learnt = self._learnt[path]
        return learnt.links >= max(FEW, learnt.values.count) and self._still_has("links", path)

    def find_misreadings(self) -> Iterator[Symptom]:
        """The fields that hold something else than they did."""
        for path, each in self._fields.items():
            if each.read == "text" and self._seen.columns[path].texts:
                yield from self._check_column(path, each)
                yield from self._check_values(path, each)
        for one, other in self._profile.twins:
            if self._may_trade(one, other) and self._have_traded(one, other):
                text = self._seen.columns[one].texts[0]
                yield Symptom("swapped", one, f"{one} holds what {other} held: {self._contrast(one, text)}")
        for low, high in self._profile.ranks:
            if self._may_trade(strip_positions(low), strip_positions(high)):
                below, above = count_ranks(low, high, [self._seen.result], most=4 * _SAMPLE)
                if above >= FEW and not below:
                    yield Symptom("inverted", low, f"{low} was always below {high}, and is now above it")

    def _find_respelt(self, path: str) -> str:
        """A value that misses its type, if most do. Phrases such as "Sold out" are content."""
        learnt, column = self._learnt[path], self._seen.columns[path]
        usual = learnt.nils / learnt.values.count
        numeric = [text for text in column.nils.values() if has_digit(text)]
        if len(numeric) < min(2, self._seen.count) or 2 * len(column.records) < self._seen.count:
            return ""
        # A day and a month that have traded places spoil only some dates.
        dates = [text for text in numeric if "date" in learnt.values.kinds and kind_of(text) == "date"]
        if len(dates) > (0.2 + 2 * usual) * len(column.texts):
            return dates[0]
        return numeric[0] if len(numeric) > (0.6 + 2 * usual) * len(column.texts) else ""

    def _find_evidence(self, path: str, each: Field) -> str:
        """What shows that a field which some records lack is still on the page, in words."""
        learnt, column, count = self._learnt[path], self._seen.columns[path], self._seen.count
        is_steady = self._profile.is_steady(path)
        if each.read != "text":
            things = "images" if each.read == "image" else "links"
            is_lost = is_steady and not column.texts and self._still_has(things, path)
            return f"the records have as many {things}" * is_lost
        missing = count * learnt.filled / self._profile.records - len(column.records) + len(column.nils)
        is_gone = 2 * missing > count * learnt.filled / self._profile.records
        # A part that is missing stays in the text of its whole, and a few texts stay in `other`.
        is_needed = learnt.filled == self._profile.records or each.type.name == "money"
        if not (is_gone or (is_needed and learnt.filled >= FEW and "/" not in path)):
            return ""
        if not (self._keeps_other or (is_gone and is_steady) or self._fresh_like(learnt.values)):
            return ""
        lacking = [at for at in self._seen.unread if at in column.nils or at not in column.records]
        alike = self._find_alike(path, lacking)
        if not alike or len(alike) - len(lacking) * learnt.decoys / self._profile.records < missing / 3:
            alike = [text for text in alike if self._is_own_value(path, text)]
        is_like = alike and judge_values(learnt.values, sketch(alike)) >= (_LIKE if is_gone else _VERY_LIKE)
        return f'the page shows "{alike[0][:_SHOWN]}"' if is_like else ""

    def _find_alike(self, path: str, records: Sequence[int]) -> list[str]:
        """From each record, the unread text that is most like the field, if any is a little like it."""
        values, label, found = self._learnt[path].values, self._learnt[path].label.casefold(), []
        for at in records:
            texts = self._seen.unread[at]
            if label and self._seen.pattern and self._seen.pattern.kind == "detail":
                # Among a whole page's texts, only those near its label can be a labelled field.
                places = [n for n, text in enumerate(texts) if text.casefold().strip(" :：") == label]
                texts = [text for n in places for text in texts[n + 1 : n + 2]]
            texts = [text for text in texts if not self._profile.left_unread(text)]
            texts = [text for text in texts if self._is_own_value(path, text) or not _is_badge(text)]
            # Markup may have split it.
            options = [*filter(values.admits, [*texts, *map(" ".join, pairwise(texts))])]
            found += sorted(
                options, key=lambda text: (hash_text(text) in values.known, values.cover([text]))
            )[-1:]
        return found

    def _is_own_value(self, path: str, text: str) -> bool:
        return len(text) > 2 and hash_text(text) in self._learnt[path].values.known

    def _still_has(self, things: str, path: str) -> bool:
        """Whether the records have about as many `images` or `links` as when they had the field's."""
        census, share = self._seen.census, self._learnt[path].filled / self._profile.records
        least = max(getattr(self._profile, things) - share / 2, share / 2)
        return bool(getattr(census, things) > least * len(census.pieces))

    def _check_column(self, path: str, each: Field) -> Iterator[Symptom]:
        """Values that are, taken together, no longer the field's."""
        learnt, column = self._learnt[path].values, self._seen.columns[path]
        is_pushed = each.selector.is_positional and self._has_more
        if not is_pushed and (each.type.name != "text" and not column.nils):
            return
        sample = spread(column.texts, _SAMPLE)
        labels = {found[0] if (found := _LABEL.match(text)) else "" for text in sample}
        if len(sample) == _SAMPLE and len(labels) == 1 and "" not in labels and "has :" not in learnt.traits:
            yield Symptom("caption", path, f'every {path} now begins with "{labels.pop()}"')
        if not is_pushed and learnt.cover(sample) >= _FAMILIAR:
            return
        own, contrast = judge_values(learnt, self._sketch(path)), self._contrast(path, column.texts[0])
        if other := next((other for other in self._fields if self._have_traded(path, other)), ""):
            yield Symptom("swapped", path, f"{path} holds what {other} held: {contrast}")
        elif is_pushed and self._is_shifted(path, own):
            yield Symptom("shifted", path, f"{path} has shifted to a new neighbour: {contrast}")
        elif (
            own < _UNLIKE and min(learnt.count, len(set(column.texts))) >= FEW - 1 and learnt.repetition < 0.5
        ):
            yield Symptom("shape", path, f"{path} now looks different: {contrast}")

    def _is_shifted(self, path: str, own: float) -> bool:
        """Whether the field's like is now unread, or in a later field, in most records."""
        learnt, column = self._learnt[path], self._seen.columns[path]
        alike = self._find_alike(path, [*self._seen.unread])
        enough = len(column.records) * (0.5 + learnt.decoys / self._profile.records)
        rivals = [sketch(alike)] if len(alike) > enough else []
        return any(judge_values(learnt.values, each) > max(own + _MARGIN / 2, _LIKE) for each in rivals)

    def _check_values(self, path: str, each: Field) -> Iterator[Symptom]:
        """Single values that have got into the field: a badge, or the value of a missing neighbour."""
        learnt, column = self._learnt[path], self._seen.columns[path]
        if each.type.name == "money" and (text := self._find_lower_price(path)):
            yield Symptom("undercut", path, f'{path} may be wrong: a record also shows "{text[:_SHOWN]}"')
        if each.parts or each.repeated or learnt.values.count < FEW:
            return
        if each.type.name == "text" and (text := self._find_badge(path, each)):
            yield Symptom("badge", path, f'{path} has taken in "{text[:_SHOWN]}", which seems to be a badge')
        if not (each.selector.is_positional or each.cut):
            return
        for at in self._gaps.keys() & column.records:
            text = column.rows[at][0]
            if at in column.nils or not learnt.values.admits(text):
                value = sketch([text])
                least = max(_LIKE, judge_values(learnt.values, value) + _MARGIN)
                for other in self._gaps[at]:
                    if judge_values(self._learnt[other].values, value) > least:
                        yield Symptom(
                            "misplaced", path, f'a record has its {other}, "{text[:_SHOWN]}", as {path}'
                        )
                        return

    def _find_lower_price(self, path: str) -> str:
        """An amount in new markup that could be a sale price, and not a fee or an instalment."""
        rows = self._seen.columns[path].rows if self._fresh else {}
        for marked in self._fresh_like(self._learnt[path].values) if self._profile.is_steady(path) else ():
            if self._learnt[path].values.cover([marked.text]) >= _FAMILIAR and self._fields[path].role in (
                "",
                "price",
            ):
                for at in (
                    at for at, texts in self._seen.unread.items() if marked.text in texts and at in rows
                ):
                    if read_figure(rows[at][0]) / 3 <= read_figure(marked.text) < read_figure(rows[at][0]):
                        return marked.text
        return ""

    def _find_badge(self, path: str, each: Field) -> str:
        """A badge that has joined a value in markup of its own, or stands in the place of one."""
        learnt, texts = self._learnt[path], self._seen.columns[path].texts
        if not self._profile.is_steady(path) or "badge" in learnt.senses or learnt.values.repetition > 0.7:
            return ""
        is_positional = each.selector.is_positional or not each.selector.names
        for text, markup, is_linked in self._fresh:
            is_named = match_names(markup).get("badge", 0) > 0.5 or _is_badge(text)
            is_beside_link = not is_linked and learnt.links == learnt.values.count
            if len(text) <= _SHOWN and (
                is_named or (is_beside_link and len(text) > 1 and not has_digit(text))
            ):
                if any(value.startswith(text) or value.endswith(text) for value in texts if value != text):
                    return text
                if is_positional and text in texts and (is_named or "badge" in match_values(text)):
                    return text
        badges = filter(_is_badge, texts) if is_positional else ()
        return next((text for text in badges if not self._is_own_value(path, text)), "")

    def _may_trade(self, one: str, other: str) -> bool:
        """Whether both are on the page, with no label to tell which is which."""
        return all(
            path in self._fields and not self._fields[path].label and self._seen.columns[path].texts
            for path in (one, other)
        )

    def _have_traded(self, one: str, other: str) -> bool:
        """Whether the values of the first are the second's, and the second's are no longer its own."""
        if (
            f"{one}/".startswith(f"{other}/")
            or other.startswith(f"{one}/")
            or self._fields[other].read != "text"
        ):
            return False
        now, was, theirs = self._sketch(one), self._learnt[one].values, self._learnt[other].values
        margin = _MARGIN * (1 if min(now.count, was.count, theirs.count) >= FEW else 2)
        if (moved := judge_values(theirs, now)) < max(_LIKE, judge_values(was, now) + margin):
            return False
        # An optional field that is absent has not been displaced.
        if not self._seen.columns[other].texts:
            return self._profile.is_steady(other) and self._fields[one].selector.is_positional
        return moved > judge_values(theirs, self._sketch(other)) + margin / 2

    def _sketch(self, path: str) -> Sketch:
        if path not in self._sketches:
            self._sketches[path] = sketch(spread(self._seen.columns[path].texts, 3 * _SAMPLE))
        return self._sketches[path]

    def _contrast(self, path: str, text: str) -> str:
        example = self._learnt[path].values.example
        return f'"{text[:_SHOWN]}"' + f' (it was like "{example}")' * bool(example)

    def _fresh_like(self, values: Sketch) -> list[MarkedText]:
        return [each for each in self._fresh if values.admits(each.text)]

    @cached_property
    def _fresh(self) -> list[MarkedText]:
        """A text for each markup that no learnt record had."""
        return [
            each for each in self._seen.census.texts if each.text and not self._profile.knows(each.markup)
        ]

    @cached_property
    def _gaps(self) -> dict[int, list[str]]:
        """By record, the fields that nearly all learnt records had, and that it lacks or holds as nil."""
        gaps: dict[int, list[str]] = {}
        for path in filter(self._profile.is_steady, self._fields):
            column = self._seen.columns[path]
            if self._fields[path].read == "text" and (column.nils or len(column.records) < self._seen.count):
                for at in {*range(self._seen.count)} - column.records | column.nils.keys():
                    gaps.setdefault(at, []).append(path)
        return gaps

    @cached_property
    def _keeps_other(self) -> bool:
        return bool(self._seen.pattern and self._seen.pattern.other)

    @cached_property
    def _has_more(self) -> bool:
        """Whether the records have more pieces of text than the learnt ones."""
        pieces = self._seen.census.pieces
        return sum(pieces) > (self._profile.pieces + 0.5) * len(pieces)


def count_ranks(one: str, other: str, results: Sequence[Result], most: int = 500) -> tuple[int, int]:
    """In how many of each result's first records the one field is below the other, and in how many above."""
    below = above = 0
    steps = ["{*}" + path.replace("/", "/{*}") for path in (one, other)]
    for record in (record for result in results for record in result.root[:most]):
        if (ours := record.findtext(steps[0])) and (theirs := record.findtext(steps[1])):
            order = (ours > theirs) - (ours < theirs)  # Dates sort as text.
            with suppress(ValueError):
                order = (float(ours) > float(theirs)) - (float(ours) < float(theirs))
            below, above = below + (order < 0), above + (order > 0)
    return below, above


def _is_badge(text: str) -> bool:
    return len(text) <= _SHOWN and bool(_compile_badges().fullmatch(text))


@cache
def _compile_badges() -> re.Pattern[str]:
    """Matches a text of nothing but the words of badges."""
    words = "|".join(re.escape(each).replace(r"\-", r"\W{0,2}") for each in roles()["badge"].values)
    return re.compile(rf"\W*(?:(?:{words})\b\W*){{1,3}}", re.IGNORECASE)
