"""The account of a page's values: each must be in its own field, or be like no field and stay unread.

A field that the page does not show is no fault. One is lost if it is missing while text like its values is
unread, and misread if its values are not like its own, or more like another field's.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

from xqmid.mine.sampling import spread
from xqmid.page.outline import BLOCKS
from xqmid.pattern import Field
from xqmid.roles.vocabulary import match_names, roles
from xqmid.rule.drift.exchanges import find_exchanges
from xqmid.rule.drift.observation import MarkedText, Observation
from xqmid.rule.drift.profile import FEW, Profile, hash_markup, strip_positions
from xqmid.rule.drift.similarity import judge_values
from xqmid.rule.drift.sketch import Sketch, read_figure, sketch
from xqmid.rule.result import Result
from xqmid.selector import parse
from xqmid.values.shapes import has_digit, kind_of

#: Log odds of the model. From the first, values are taken for a field's; from the second, even a single one
#: is; and below the third, a field's values are no longer its own.
_LIKE, _VERY_LIKE, _UNLIKE = -2.5, -1.5, -4.2
#: By so much values must be more like another field's than their own.
_MARGIN = 1.5
#: So many values are looked at first. If they are familiar, the rest are not.
_SAMPLE = 4
#: Roles whose values may be the words of badges.
_STATES = ("badge", "status", "availability", "tags", "condition")
_PROSE = ("", "description", "text", "note")
_LABEL = re.compile(r"[^\W\d][^\d:：]{1,30}[:：](?!//)")
#: Markup that sets a text apart, and does not just stress or highlight it.
_BOX = re.compile(
    r"(?:span|small|div|p) (?!.*(?:high|hl|match|mark|search|term|keyword|title))", re.IGNORECASE
)
_SHOWN = 40
#: Longer values may be prose, whose paragraphs and headings vary.
_LONGEST_LINE = 100


class Symptom(NamedTuple):
    """One sign of drift."""

    #: Such as `lost`, `type` or `swapped`.
    kind: str
    #: The field that it concerns, if any.
    path: str
    words: str
    #: For a badge, the texts and markup by which `local:unbadged` would leave it out.
    marks: tuple[str, ...] = ()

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
            if (
                self._may_trade(one, other)
                and self._seem_traded(one, other)
                and self._have_traded(one, other)
            ):
                text = self._seen.columns[one].texts[0]
                yield Symptom("swapped", one, f"{one} holds what {other} held: {self._contrast(one, text)}")
        plain = {
            path: self._learnt[path].values
            for path, each in self._fields.items()
            if each.read == "text" and not (each.parts or each.repeated or each.label)
        }
        for path, other, text in find_exchanges(plain, self._seen.columns):
            yield Symptom("misplaced", other, f'a record has its {path}, "{text[:_SHOWN]}", as {other}')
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
        if "=" in each.pin and is_steady and count >= FEW and not column.texts:
            return "you pinned it"
        if each.read != "text":
            things = "images" if each.read == "image" else "links"
            is_lost = is_steady and not column.texts and self._still_has(things, path)
            return f"the records have as many {things}" * is_lost
        share, filled = learnt.filled / self._profile.records, len(column.records) - len(column.nils)
        missing = count * share - filled
        # How many records have an optional field varies by chance.
        is_gone = missing > filled and (not filled or missing**2 > 4 * count * share * (1 - share))
        if is_gone and is_steady and (text := self._find_uncut(path)):
            return f'it seems to be in "{text[:_SHOWN]}"'
        if is_gone and is_steady and "last() =" in each.select and self._has_more:
            return "the records have more values in its place"
        # A part that is missing stays in the text of its whole, and a few texts stay in `other`.
        is_needed = share == 1 or (each.type.name == "money" and share > 0.5)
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

    def _find_uncut(self, path: str) -> str:
        """A value of the part's whole, if those are as long as when they had the part."""
        whole = path.rpartition("/")[0]
        if whole not in self._learnt or not (texts := self._seen.columns[whole].texts):
            return ""
        was, part = (self._learnt[each].values.lengths[1] for each in (whole, path))
        return texts[0] if part > 2 * FEW and self._sketch(whole).lengths[1] > was - part / 3 else ""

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
            found += sorted(options, key=lambda text: (values.knows(text), values.cover([text])))[-1:]
        return found

    def _is_own_value(self, path: str, text: str) -> bool:
        return len(text) > 2 and self._learnt[path].values.knows(text)

    def _still_has(self, things: str, path: str) -> bool:
        """Whether the records have about as many `images` or `links` as when they had the field's."""
        census, share = self._seen.census, self._learnt[path].filled / self._profile.records
        least = max(getattr(self._profile, things) - share / 2, share / 2)
        return bool(getattr(census, things) > least * len(census.pieces))

    def _check_column(self, path: str, each: Field) -> Iterator[Symptom]:
        """Values that are, taken together, no longer the field's."""
        learnt, column = self._learnt[path].values, self._seen.columns[path]
        is_pushed = self._has_more and _is_loose(each)
        if not is_pushed and (each.type.name != "text" and not column.nils):
            return
        sample = spread(column.texts, _SAMPLE)
        found = _LABEL.match(sample[0])
        label = found[0] if found and "has :" not in learnt.traits else each.label
        if label and len(sample) == _SAMPLE and all(text.startswith(label) for text in sample):
            yield Symptom("caption", path, f'every {path} now begins with "{label}"')
        if not is_pushed and learnt.is_familiar(sample):
            return
        own, contrast = judge_values(learnt, self._sketch(path)), self._contrast(path, column.texts[0])
        if other := next((other for other in self._fields if self._have_traded(path, other)), ""):
            yield Symptom("swapped", path, f"{path} holds what {other} held: {contrast}")
        elif is_pushed and self._is_shifted(path, own):
            yield Symptom("shifted", path, f"{path} has shifted to a new neighbour: {contrast}")
        elif own < _UNLIKE - 3 * learnt.repetition and self._has_enough(path, each):
            yield Symptom("shape", path, f"{path} now looks different: {contrast}")

    def _has_enough(self, path: str, each: Field) -> bool:
        """Whether there are enough values to tell their look by. Linked headlines vary the most."""
        learnt, column = self._learnt[path], self._seen.columns[path]
        is_headline = learnt.headline and column.links and not _is_loose(each)
        return min(learnt.values.count, len(set(column.texts))) >= (2 * FEW if is_headline else FEW - 1)

    def _is_shifted(self, path: str, own: float) -> bool:
        """Whether the field's like is now unread, or in a later field, in most records."""
        learnt, column = self._learnt[path], self._seen.columns[path]
        alike = self._find_alike(path, [*self._seen.unread])
        enough = len(column.records) * (0.5 + learnt.decoys / self._profile.records)
        rivals = [sketch(alike)] if len(alike) > enough else []
        # A position cannot tell a field from a new neighbour that looks the same.
        lead = -_MARGIN if _is_positional(self._fields[path].select) else _MARGIN
        return any(judge_values(learnt.values, each) > max(own + lead / 2, _LIKE) for each in rivals)

    def _check_values(self, path: str, each: Field) -> Iterator[Symptom]:
        """Single values that have got into the field: a badge, or the value of a missing neighbour."""
        learnt, column = self._learnt[path], self._seen.columns[path]
        if each.type.name == "money" and (text := self._find_lower_price(path)):
            yield Symptom("undercut", path, f'{path} may be wrong: a record also shows "{text[:_SHOWN]}"')
        if each.parts or each.repeated:
            return
        if each.type.name == "text" and (marks := self._find_badge(path, each)):
            words = f'{path} has taken in "{marks[0]}", which seems to be a badge'
            yield Symptom("badge", path, words, marks)
        if learnt.values.count < FEW or not (_is_positional(each.select) or each.cut):
            return
        # A figure in a field of words may be a neighbour's value, read twice.
        figures = learnt.values.magnitude < 0 and has_digit("".join(column.texts))
        for at in column.records if figures else self._gaps.keys() & column.records:
            text = column.rows[at][0]
            if at in column.nils or not learnt.values.admits(text):
                value = sketch([text])
                least = max(_LIKE, judge_values(learnt.values, value) + _MARGIN)
                twice = (each for each in self._fields if self._seen.columns[each].rows.get(at) == [text])
                for other in (*self._gaps.get(at, ()), *twice):
                    if judge_values(self._learnt[other].values, value) > least:
                        words = f'a record has its {other}, "{text[:_SHOWN]}", as {path}'
                        yield Symptom("misplaced", path, words)
                        return

    def _find_lower_price(self, path: str) -> str:
        """An amount in new markup that could be a sale price, and not a fee or an instalment."""
        values, column = self._learnt[path].values, self._seen.columns[path]
        is_price = self._profile.is_steady(path) and self._fields[path].role in ("", "price")
        for text, *_ in self._fresh_like(values) if is_price else ():
            prices = [read_figure(row[0]) for at, row in column.rows.items() if text in self._unread_in(at)]
            if values.is_familiar([text]) and any(each / 3 <= read_figure(text) < each for each in prices):
                return text
        return ""

    def _unread_in(self, at: int) -> list[str]:
        return self._seen.unread.get(at, [])

    def _find_badge(self, path: str, each: Field) -> tuple[str, ...]:
        """The text of a badge that has joined a value or taken its place, and its markup if that tells it."""
        learnt, texts = self._learnt[path], self._seen.columns[path].texts
        if learnt.role in _STATES or (learnt.senses.get("badge") and not learnt.headline):
            return ()
        is_varied = self._profile.is_steady(path) and learnt.values.repetition <= 0.7
        is_line = learnt.values.lengths[2] < _LONGEST_LINE and learnt.role not in _PROSE
        for text, markup, is_linked in (each for each in self._fresh if len(each.text) <= _SHOWN):
            is_named, is_worded = match_names(markup).get("badge", 0) > 0.5, _is_badge(text)
            is_beside_link = not is_linked and learnt.links == learnt.values.count > 1
            is_boxed = learnt.headline and bool(_BOX.match(markup))
            is_apart = (is_beside_link or is_boxed) and not has_digit(text)
            # A second line may well be a second value, as where a cell has two case numbers.
            is_second = has_digit(text) and learnt.values.is_familiar([text])
            is_block = is_line and markup.partition(" ")[0] in BLOCKS and not is_second
            is_marked = is_named or ((is_apart or is_block) and len(text) > 1 and not self._is_restyled)
            # A search highlights words such as "new" too, but wherever they stand.
            if is_marked or (is_worded and not text.islower()):
                has_joined = any(
                    value.startswith(text) or value.endswith(text) for value in texts if value != text
                )
                stands_in = text in texts and is_named + is_worded + is_varied > 1
                if has_joined or (stands_in and not self._is_own_value(path, text)):
                    return (text, markup) if is_marked or has_joined else (text,)
        badges = filter(_is_badge, texts) if is_varied and _is_positional(each.select) else ()
        return (*(text for text in badges if not self._is_own_value(path, text)),)

    def _may_trade(self, one: str, other: str) -> bool:
        """Whether both are on the page, with no label to tell which is which."""
        return all(
            path in self._fields and not self._fields[path].label and self._seen.columns[path].texts
            for path in (one, other)
        )

    def _seem_traded(self, one: str, other: str) -> bool:
        """A quick look: whether some values of each have more in common with the other's than their own."""
        ours, theirs = (self._learnt[path].values for path in (one, other))
        first, second = (spread(self._seen.columns[path].texts, _SAMPLE) for path in (one, other))
        return theirs.measure_lead(ours, first) + ours.measure_lead(theirs, second) > 0

    def _have_traded(self, one: str, other: str) -> bool:
        """Whether the values of the first are the second's, and the second's are no longer its own."""
        is_nested = f"{one}/".startswith(f"{other}/") or other.startswith(f"{one}/")
        is_usual = 2 * max(self._learnt[one].filled, self._learnt[other].filled) > self._profile.records
        if is_nested or not is_usual or self._fields[other].read != "text":
            return False
        now, was, theirs = self._sketch(one), self._learnt[one].values, self._learnt[other].values
        margin = _MARGIN * (1 if min(now.count, was.count, theirs.count) >= FEW else 2)
        moved, own = judge_values(theirs, now), judge_values(was, now)
        if moved <= own:
            return False
        # An optional field that is absent has not been displaced.
        if not self._seen.columns[other].texts:
            is_missed = self._profile.is_steady(other) or len(now.known & theirs.known) > len(now.known) / 2
            return is_missed and _is_positional(self._fields[one].select) and moved > max(_LIKE, own + margin)
        kept, back = (judge_values(each, self._sketch(other)) for each in (theirs, was))
        is_mutual = back > kept and moved - own + back - kept > margin - _MARGIN / 3
        # Sites write older dates otherwise than recent ones, and two of them then often look the same.
        are_dates = all(self._learnt[path].role.endswith("date") for path in (one, other))
        if are_dates or min(was.kinds.get("date", 0), now.kinds.get("date", 0)) > 0.5:
            return is_mutual and 2 * len(now.known & self._sketch(other).known) <= len(now.known)
        is_plain = moved > 0 and own < _LIKE
        return is_mutual or is_plain or moved > max(_LIKE, own + margin, kept + margin / 2)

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
        """Some texts for each markup that no learnt record had."""
        return [
            each for each in self._seen.census.texts if each.text and not self._profile.knows(each.markup)
        ]

    @cached_property
    def _is_restyled(self) -> bool:
        """Whether so much of the learnt markup is gone that new markup sets no text apart."""
        learnt = {*self._profile.markup.split()}
        kept = learnt & {mark for each in self._seen.census.texts for mark in hash_markup(each.markup)}
        return len({each.markup for each in self._fresh}) > 1 and 2 * len(kept) <= len(learnt)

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
        """Whether most records have unread text, or more pieces of text than the learnt ones."""
        pieces = self._seen.census.pieces
        if self._keeps_other and 2 * len(self._seen.unread) > self._seen.count:
            return True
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


@lru_cache(maxsize=4096)
def _is_positional(select: str) -> bool:
    return parse(select).is_positional


def _is_loose(field: Field) -> bool:
    """Whether a new neighbour could come first for the field's selector."""
    return _is_positional(field.select) or not (field.selector.names or field.label)


def _is_badge(text: str) -> bool:
    return len(text) <= _SHOWN and bool(_compile_badges().fullmatch(text))


@cache
def _compile_badges() -> re.Pattern[str]:
    """Matches a text of nothing but the words of badges."""
    words = "|".join(re.escape(each).replace(r"\-", r"\W{0,2}") for each in roles()["badge"].values)
    return re.compile(rf"\W*(?:(?:{words})\b\W*){{1,3}}", re.IGNORECASE)
