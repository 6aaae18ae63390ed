"""How much speaks for a new value being an old field. The order of the fields is never a reason."""

import re
from dataclasses import dataclass

from rapidfuzz.distance import Indel

from xqmid.learning.repairing.candidates import Candidate
from xqmid.learning.repairing.labels import are_opposed, label_likeness
from xqmid.pattern import Field
from xqmid.rule.drift.profile import FEW, FieldProfile
from xqmid.rule.drift.setting import nearness
from xqmid.rule.drift.sketch import Sketch
from xqmid.values import infer_type
from xqmid.values.shapes import has_digit

# What each clue is worth at its strongest. Values that recur are near proof, and a label is the site's own
# word; names in the markup often outlive a redesign, but may be used again for something else.
_VALUES, _LABEL, _LOOK, _WORDS, _MARKUP, _ROLE, _FILL = 1.2, 0.9, 1.0, 0.4, 0.4, 0.2, 0.2
_SETTING = 1.0
#: Two fields of one look share so much by chance.
_CHANCE_WORDS, _CHANCE_VALUES = 0.4, 0.25
#: A class that gives more values than this for each record is not that of a single field.
_ONE_EACH = 1.5
_SPARE = 0.1
#: A pair below the first score is no match. From the second up, it is conceivable.
LEAST, CONCEIVABLE = 0.8, 0.55
_RARE = 0.5
#: A detail page has few main texts of this length.
_PROSE = 40
_FACT_LOOK, _SAME_FORM = 0.5, 0.8
#: File names that look so alike are of one series.
_SAME_FILES = 0.85
_KINDS = {"money": {"money", "number"}, "date": {"date"}, "dateTime": {"date"}}
_FAMILIES = {"money": ("money",), "date": ("date", "dateTime"), "dateTime": ("date", "dateTime")}
#: What a label is worth against a name that came from a class or a unit.
_BY_NAME = 0.6
#: What it costs if two labels name different things.
_OPPOSED = 0.8
#: The longest unit beside a number.
_UNIT = 10
_FIGURE = re.compile(r"\d+(?:[ .,']\d{3})*")
_COUNTED = re.compile(r"\[\d+\]")
#: The number of `price-2` tells only of order.
_NUMBERED = re.compile(r"-\d+$")
_NAMED = re.compile(r'"[^"]+"')
#: Names that mining gives for want of a better one.
_VAGUE = re.compile(r"(?:field|details|number|name|code|date)[-\d]*")


@dataclass(frozen=True)
class Pair:
    """An old field and a candidate for it."""

    path: str
    candidate: Candidate
    score: float
    #: The score less what the look of the values adds, which between two look-alikes is only chance.
    firm: float
    #: The strongest clues, in words.
    reason: str

    @property
    def is_named(self) -> bool:
        """Whether more than its look speaks for it."""
        return self.reason != "its look"


def paired(
    path: str, field: Field, old: FieldProfile, shares: tuple[float, float], new: Candidate
) -> Pair | None:
    """The pair, unless the two cannot be one. `shares` tells how many of their records have each."""
    ours, theirs = old.values, new.profile.values
    if field.read != new.field.read:
        return None
    if new.spare and not field.repeated and theirs.count > _ONE_EACH * new.profile.filled:
        return None
    label = label_likeness(old.label or field.label, new.profile.label)
    if not (ours.count and theirs.count):
        is_named = label == 1 or (
            not old.filled and new.field.name == field.name and not _VAGUE.match(field.name)
        )
        return Pair(path, new, _LABEL, _LABEL, "its label") if is_named else None
    if is_by_name := bool(old.label) != bool(new.profile.label):
        label = _BY_NAME * label_likeness(
            old.label or _plain_name(field), new.profile.label or _plain_name(new.field)
        )
    look = _look(field, ours, theirs)
    if look is None or (label < 1 and field.read == "text" and _is_beyond(ours, theirs)):
        return None
    words = ours.shares_words(theirs) if field.type.name == "text" else 0
    # A redesign may give an old place in the markup to something else.
    credit = min(1, 2 * look)
    clues = {
        "its values": _VALUES * ours.shares_values(theirs) * _distinctness(ours, new),
        "its name" if is_by_name else "its label": _LABEL * label,
        "its look": _LOOK * look + _WORDS * words,
        "its markup": _MARKUP * _markup_likeness(path, field, old, new) * credit,
    }
    near = nearness(frozenset(old.setting.split()), new.traits) if old.setting else 0
    clues["its surroundings"] = _SETTING * near**2 * credit
    is_named = max(clues["its values"], _LABEL * label, clues["its markup"]) >= _ROLE
    if new.is_of_page and not (label or near > 0.5 or _stands_out(field, old, new, look)):
        is_stray = new.spare and old.tags != new.profile.tags
        is_loose = not is_named and (is_stray or (old.label and field.type.name == "text"))
        if is_loose or not _is_tied(field, old, new):
            # Too little to take it for the field, and too much to take the field for gone.
            is_conceivable = not new.spare and look >= _FACT_LOOK
            return Pair(path, new, CONCEIVABLE, 0, "its look") if is_conceivable else None
    is_typed = theirs.kinds.keys() <= {"money", "date"} and field.read == "text"
    if not is_named and is_typed and field.type.name == "text" and not ours.shares_kind(theirs):
        return None
    # Any text is a little like the few values of a rare field.
    if not is_named and new.spare and shares[0] < _RARE and field.type.name == "text":
        return None
    score = sum(clues.values()) + _FILL * (1 - 2 * abs(shares[0] - shares[1]))
    score += (
        credit * _ROLE * ((old.headline and new.profile.headline) + (field.linked == new.field.linked) / 2)
    )
    score -= _ROLE * (ours.is_varied != theirs.is_varied and min(ours.count, theirs.count) >= FEW)
    score -= _SPARE * new.spare
    if are_opposed(old.label or _plain_name(field), new.profile.label or _plain_name(new.field)):
        # Senses are guessed, so they never prove that a value of just the same look is another.
        score = max(score - max(0, _OPPOSED - clues["its values"]), CONCEIVABLE * (look >= _SAME_FORM))
    elif not is_named and not words and _is_closed(field, ours) and not _is_closed(field, theirs):
        score -= _OPPOSED
    elif old.label and new.profile.label and not label:
        score -= _ROLE * (field.type.name == "text")
    best = [clue for clue, worth in clues.items() if worth >= _ROLE]
    chance = (
        _LOOK * look + _WORDS * min(words, _CHANCE_WORDS) + min(clues["its values"], _VALUES * _CHANCE_VALUES)
    )
    return Pair(path, new, score, score - chance, ", ".join(best) or "its look")


def _stands_out(field: Field, old: FieldProfile, new: Candidate, look: float) -> bool:
    """Whether a text of a detail page is one of the few that could be the field: a stated fact of its look,
    or a value with figures in just its form.
    """
    if field.read != "text":
        return False
    if getattr(new.field.evidence, "fact", False):
        return look >= _FACT_LOOK
    return (
        look >= _SAME_FORM
        and (not new.spare or len(new.values) == 1)
        and all(map(has_digit, old.values.examples))
        and "number" not in old.values.kinds
    )


def _is_tied(field: Field, old: FieldProfile, new: Candidate) -> bool:
    """Whether more than its look picks an unlabelled text or image from the very many of a detail page."""
    now = new.profile
    if old.tags == now.tags or old.itemprop == now.itemprop != "" or (old.headline and now.headline):
        return True
    if not set(old.classes.split()).isdisjoint(now.classes.split()):
        return True
    if field.read != "text":
        return not new.spare and old.values.looks_like(now.values) >= _SAME_FILES
    # One page cannot show which of its texts are the record's, so that all seem spare.
    is_main = not new.spare or len(new.values) == 1
    is_prose = is_main and min(old.values.lengths[1], now.values.lengths[1]) >= _PROSE
    return field.type.name != "text" or is_prose or old.values.shares_values(now.values) >= 0.5


def _is_beyond(ours: Sketch, theirs: Sketch) -> bool:
    """Whether no redesign would make the one of the other: a paragraph of a name, or a caption of a title."""
    if ours.shares_values(theirs) >= 0.5:
        return False
    if "date" in ours.kinds or "money" in ours.kinds:
        return False
    is_caption = len(ours.known) > 1 == len(theirs.known) and min(ours.count, theirs.count) >= FEW
    is_caption = is_caption and ours.known.isdisjoint(theirs.known)
    was_caption = len(ours.known) == 1 and ours.count >= FEW and theirs.is_varied and theirs.count >= FEW
    is_cut_short = ours.lengths[0] > 3 * theirs.lengths[2] + 20
    return is_caption or was_caption or is_cut_short or theirs.lengths[1] > 3 * ours.lengths[2] + 20


def _is_closed(field: Field, values: Sketch) -> bool:
    """Whether a few words come again and again, as those of a status do. They outlast new content."""
    return (
        field.read == "text" and field.type.name == "text" and len(values.known) <= min(FEW, values.count / 3)
    )


def _look(field: Field, ours: Sketch, theirs: Sketch) -> float | None:
    """For a typed field, being of its type counts as much as being spelt as before."""
    look = ours.looks_like(theirs)
    if field.read != "text":
        return (1 + look) / 2
    if spelt := max(min(ours.kinds.get(kind, 0), theirs.kinds.get(kind, 0)) for kind in ("date", "money")):
        look = max(look, (3 * spelt + look) / 4)
    if field.type.name in ("text", "uri"):
        short, long = sorted((ours.lengths[1], theirs.lengths[1]))
        return 0.8 * look + 0.2 * (short + 2) / (long + 2)
    if not any(map(has_digit, theirs.examples)):
        return None
    if field.type.name not in _KINDS and not theirs.kinds.keys() & {"date", "money"}:
        # A count or a measure may gain or lose its unit, but keeps its size.
        is_one = all(len(_FIGURE.findall(each)) == 1 for each in theirs.examples)
        if is_one and theirs.lengths[1] <= ours.lengths[1] + _UNIT:
            size = 1 - abs(_digits(ours) - _digits(theirs)) / 2
            return (look + size) / 2 if size > 0 or look > 0.5 else None
        return look if look > 0.5 else None
    kinds = _KINDS.get(field.type.name, {"number"}) | (ours.kinds.keys() - {"text"})
    if sum(theirs.kinds.get(kind, 0) for kind in kinds) >= 0.4:
        return (look + max(ours.shares_kind(theirs), 0.3)) / 2
    # Spellings that `kind_of` does not know.
    is_typed = infer_type(list(theirs.examples)).name in _FAMILIES.get(field.type.name, ())
    return max(look, 0.6) if is_typed else look if ours.shares_kind(theirs) >= 0.4 else None


def _digits(values: Sketch) -> float:
    """How many digits the values' first figures have."""
    figures = [found[0] for each in values.examples if (found := _FIGURE.search(each))]
    return sum(each.isdigit() for figure in figures for each in figure) / (len(figures) or 1)


def _plain_name(field: Field) -> str:
    """The field's name, if that tells what it holds."""
    return "" if _VAGUE.fullmatch(field.name) else _NUMBERED.sub("", field.name)


def _distinctness(values: Sketch, new: Candidate) -> float:
    """Small numbers recur by chance, and the margins of a detail page show the values of other records."""
    if new.is_of_page and new.spare and len(new.values) > 1:
        return 0.1
    return 0.5 if values.lengths[1] <= 2 else 1


def _markup_likeness(path: str, field: Field, old: FieldProfile, new: Candidate) -> float:
    known = new.profile
    if new.kept == path:
        return 0 if _COUNTED.search(field.select) else 1 if _NAMED.search(field.select) else 0.3
    if old.itemprop and old.itemprop == known.itemprop:
        return 1.5
    ours, theirs = set(old.classes.split()), set(known.classes.split())
    classes = len(ours & theirs) / (len(ours | theirs) or 1)
    # Labels and the headline's role count on their own, and names come from them.
    is_counted = old.label or known.label or (old.headline and known.headline and not new.is_of_page)
    name = 0 if is_counted else label_likeness(_plain_name(field), _plain_name(new.field))
    tags = Indel.normalized_similarity(old.tags.split(), known.tags.split()) if old.tags else 0
    return 0.7 * max(classes, name) + 0.4 * tags
