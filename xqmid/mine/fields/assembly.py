"""From the chosen columns to a record's fields, with their roles, links and images."""

from collections.abc import Sequence

from xqmid.mine.fields import attributes, media
from xqmid.mine.fields.column_evidence import read_column
from xqmid.mine.fields.columns import Column
from xqmid.mine.fields.cover import choose_columns
from xqmid.mine.fields.prices import settle_prices
from xqmid.mine.fields.selection import Candidates, sample_records
from xqmid.mine.fields.variants import Reading, drop_copies, merge_variants
from xqmid.mine.fields.wholes import nest
from xqmid.page import Node
from xqmid.pattern import Field
from xqmid.roles.assignment import with_roles
from xqmid.roles.role_model import predict_roles
from xqmid.roles.vocabulary import CLUTTER, match_names
from xqmid.values.shapes import has_digit

#: Repair and declared fields are offered every column that is this likely.
_PLAUSIBLE = 0.003
#: Below these probabilities a column is left to `other`, or, if its words are fixed, is a caption.
_SCRAP, _CAPTION = 0.08, 0.12


def fields_of(records: Sequence[Node]) -> tuple[Field, ...]:
    """The records' fields, with evidence and roles but as yet no names or types."""
    candidates = Candidates(sample_records(records), records).score()
    readings = read_fields(candidates, records)
    fields = with_roles([each.field for each in readings], [each.roles for each in readings])
    for reading, field in zip(readings, fields, strict=True):
        reading.field = field
    readings = _drop_scraps(settle_prices(readings))
    pictures, links = media.find_images(records), media.link_records(readings, records)
    stated = attributes.find_stated(readings, records)
    return (*pictures, *nest(readings, candidates, records), *stated, *links)


def read_fields(candidates: Candidates, records: Sequence[Node | None]) -> list[Reading]:
    """The chosen columns, each with its plausible roles, less copies and captions."""
    readings = drop_copies(_read(choose_columns(candidates), candidates, records))
    for reading, roles in zip(readings, predict_roles([each.field for each in readings]), strict=True):
        reading.roles = roles
    captions = {words for each in readings for words in (each.field.label, each.field.evidence.beside)}
    kept = [each for each in readings if not _is_caption(each, candidates, captions)]
    return merge_variants(kept, candidates)


def _is_caption(reading: Reading, candidates: Candidates, captions: set[str]) -> bool:
    """Whether a column is the template's own words: it hardly varies, has no role, and is none too likely.

    `captions` are the words that stand beside the other columns.
    """
    field, column = reading.field, reading.column
    texts = field.evidence.texts
    stems = {text.removesuffix("s") for text in texts}
    if len(texts) < max(3, 2 * len(stems)) or any(map(has_digit, stems)) or len(candidates.columns) == 1:
        return False
    if column.probability < 0.5 and all(any(stem in each for each in captions) for stem in stems):
        is_own = (not column.cut or stems <= captions) and max(reading.roles.values(), default=0) > 0.3
        if not (is_own or field.label):
            return True
    if len(stems) > 1:
        return False
    if field.label:
        return CLUTTER in match_names(field.label)
    is_control = any(candidates.feature(column, name) > 0.5 for name in ("named_clutter", "caption_words"))
    return column.probability + max(reading.roles.values(), default=0) < (0.5 if is_control else _CAPTION)


def _drop_scraps(readings: list[Reading]) -> list[Reading]:
    """The readings, less unlikely ones that nothing names, if there are several. They become `other`."""

    def is_scrap(reading: Reading) -> bool:
        field, texts = reading.field, reading.field.evidence.texts
        is_unnamed = len(reading.column.records) == 1 or not (field.role or field.label)
        return reading.column.probability < _SCRAP and is_unnamed and 2 * len(set(texts)) > len(texts)

    kept = [each for each in readings if not is_scrap(each)]
    return kept if 0 < len(kept) < len(readings) - 1 else readings


def _read(columns: list[Column], candidates: Candidates, records: Sequence[Node | None]) -> list[Reading]:
    fields = (read_column(each, candidates.text, records, each.group.path, each.cut) for each in columns)
    return [
        Reading(column, field)
        for column, field in zip(columns, fields, strict=True)
        if any(field.evidence.values)
    ]


def candidate_fields(records: Sequence[Node], most: int = 120) -> list[Field]:
    """Every plausible way of reading one field from the records, the likeliest first. They overlap."""
    candidates = Candidates(sample_records(records), records).score()
    likeliest = sorted(candidates.columns, key=lambda each: (-each.probability, each.cost))[:most]
    fields = [
        each.field
        for each in _read([each for each in likeliest if each.probability > _PLAUSIBLE], candidates, records)
    ]
    return [*fields, *media.find_images(records)]
