"""The highlighted view: one for the workbench to frame, and one that stands alone with its own legend.

Each record carries the numbers of its regions. The root's `data-xqmid-chosen`, or in a file the URL's
fragment, says which region stands out.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path

from xqmid.learning.highlight.sanitizer import Marks, Place, own_styles, print_attributes, sanitize_body
from xqmid.learning.overview import DETAIL, Choice, Overview
from xqmid.mine.mirror.runs import RUN
from xqmid.page import Node
from xqmid.page.outline import has_text

#: The view's Content-Security-Policy.
POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'"
#: In the order of the choices. Each shows on white and on black.
_COLOURS = (
    *("#0d9480", "#d9730d", "#8455e8", "#db2f80", "#2f74ea", "#6f8f13"),
    *("#d23c2c", "#0e93b5", "#a97c12", "#b03fc4", "#2f9e44", "#6b7a99"),
)


def colour(rank: int) -> str:
    """The colour of the choice at this place in an overview."""
    return _COLOURS[rank % len(_COLOURS)]


def render_framed(overview: Overview) -> str:
    """The view for a frame whose parent sets `data-xqmid-chosen` on the root."""
    css = _sheet("framed.css") + _highlights(overview.choices, ':root[data-xqmid-chosen="{}"]')
    return _document(overview, css, "")


def render_standalone(overview: Overview) -> str:
    """The view with a legend, whose links choose a region without any script."""
    choices = overview.choices
    chosen = ":root:has(#xqmid-{}:target)"
    unchosen = ":root:not(:has([id^=xqmid-]:target))"
    css = _sheet("beside.css") + _highlights(choices, chosen) + _standing_out(choices[0], unchosen)
    entries = "".join(_entry(choice, colour(rank)) for rank, choice in enumerate(choices))
    refusal = f"<p>{escape(overview.refusal)}</p>" if overview.refusal else ""
    # The shadow root keeps the page's styles away from the legend.
    legend = (
        f'<xqmid-legend><template shadowrootmode="open"><style>{_sheet("legend.css")}</style>'
        f'<nav aria-label="Candidate regions"><h1>xqmid inspect</h1>{refusal}{entries}</nav>'
        "</template></xqmid-legend>"
    )
    return _document(overview, css, legend)


def shown_page(overview: Overview) -> int:
    """The place of the page that the view shows: the one with the most records."""
    results = overview.choices[0].results
    return max(range(len(results)), key=lambda index: len(results[index]))


def _document(overview: Overview, css: str, legend: str) -> str:
    shown = shown_page(overview)
    page = overview.pages[shown]
    root = print_attributes({name: page.tree.get(name, "") for name in ("class", "dir", "lang")})
    # A page written for quirks mode falls apart in standards mode.
    doctype = "<!doctype html>" * (b"<!doctype" in page.data[:2048].lower())
    body = sanitize_body(page, *_marks(overview.choices, shown), numbered=not legend)
    opening, _, rest = body.partition(">")
    return (
        f"{doctype}<html{root}>"
        f'<head><meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="{POLICY}">'
        f"<title>{escape(page.title or 'Candidate regions')}</title>"
        # What is important in the first layer wins over anything that the page says.
        f"<style>@layer xqmid {{{_sheet('page.css')}{css}}}</style>{own_styles(page)}</head>"
        f"{opening}>{legend}{rest}</html>\n"
    )


def _marks(choices: Sequence[Choice], page: int) -> tuple[Marks, Marks]:
    """The regions that each place is a record of, and those that it is the first record of."""
    regions: defaultdict[Place, list[int]] = defaultdict(list)
    firsts: defaultdict[Place, list[int]] = defaultdict(list)
    for choice in choices:
        places = list(_places(choice.nodes[page]))
        for place in places:
            regions[place].append(choice.number)
        for place in places[:1]:
            firsts[place].append(choice.number)
    return regions, firsts


def _places(records: Sequence[Node]) -> Iterator[Place]:
    """The records' nodes. A run has none of its own, so its elements and texts stand for it."""
    texts: dict[Node, set[str]] = {}
    for record in records:
        if record.tag != RUN or record.parent is None:
            yield record
            continue
        if any(child.parent is record for child in record.elements):
            yield record.parent  # It is the copy of a post, less its replies.
            continue
        yield from filter(has_text, record.elements)
        own = (child for child in record.children if isinstance(child, str) and child.strip())
        texts.setdefault(record.parent, set()).update(own)
    for parent, wanted in texts.items():
        yield from ((parent, place) for place, child in enumerate(parent.children) if child in wanted)


def _highlights(choices: Sequence[Choice], chosen: str) -> str:
    """CSS that outlines every region, and fills the one for which the selector `chosen` holds."""
    # A record of several regions takes the colour of the best.
    outlines = [
        f"{_records(choice)} {{ --xqmid-colour: {colour(rank)} }}" for rank, choice in enumerate(choices)
    ]
    fills = [
        f"{chosen.format(choice.number)} {_records(choice)} {{ --xqmid-colour: {colour(rank)} }}"
        + _standing_out(choice, chosen.format(choice.number))
        for rank, choice in enumerate(choices)
    ]
    return "".join([*reversed(outlines), *fills])


def _standing_out(choice: Choice, root: str) -> str:
    records, tint = _records(choice), "color-mix(in srgb, var(--xqmid-colour) 12%, transparent)"
    return (
        f"{root} {{ --xqmid-{choice.number}: 1 }}"
        f"{root} {records} {{ outline: 2px solid var(--xqmid-colour) !important;"
        f" box-shadow: inset 0 0 0 100vmax {tint} !important }}"
        f"{root} {records} [data-xqmid-regions]:not({records}) {{ outline: none !important }}"
    )


def _records(choice: Choice) -> str:
    return f'[data-xqmid-regions~="{choice.number}"]'


def _entry(choice: Choice, colour: str) -> str:
    number = choice.number
    flag = "--kind detail" if number == DETAIL else f"--region {number}"
    fields = "".join(
        f"<li><b>{escape(path)}</b> ({field.type.name}): {escape(field.evidence.reason)}"
        for path, field in choice.pattern.walk()
    )
    return (
        f'<section style="--colour: {colour}; --chosen: var(--xqmid-{number}, 0)">'
        f'<a href="#xqmid-{number}"><b>{choice.title}</b> {choice.summary}'
        f"<q>{escape(''.join(choice.samples(1)))}</q></a>"
        f"<details><summary>Fields with <code>{flag}</code></summary><ul>{fields}</ul></details></section>"
    )


def _sheet(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")
