"""What the field and role models know of a candidate: its value, its markup and its place on the page."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from math import log1p

from xqmid.mine.detail.amounts import BRIEF, classify_value, find_money, read_numbers, relate, value_key
from xqmid.mine.detail.field_candidate import FieldCandidate, Occurrence, find_itemprop, list_surrounding
from xqmid.mine.detail.page_context import HEADINGS, PageContext, leads_elsewhere, log_scale
from xqmid.mine.detail.page_text import find_block, fold, has_control, is_struck, link_around, marks
from xqmid.mine.detail.structured_data import read_address
from xqmid.mine.labels import leading_label
from xqmid.page import Node
from xqmid.roles.vocabulary import CLUTTER, match_names, match_values, roles
from xqmid.values.shapes import has_content, has_digit, is_dated

#: The roles with examples enough for the model to tell them apart. It judges the others by their clues alone.
COMMON_ROLES = (
    *("title", "description", "text", "price", "old-price", "sku", "brand", "availability"),
    *("author", "date", "rating", "reviews", "model", "gtin"),
)
#: Where a role may be spoken of. Those that start with `class` or `stated` are hidden in some training.
CLUES = (
    *("label", "before", "after", "words", "line", "link", "section"),
    *("class", "class_around", "stated_as", "stated_alike"),
)
_KINDS = ("money", "date", "number", "code", "percent", "quantity", "url")
#: The roles that a value's shape speaks for.
_SHAPED = {"phone": ["phone"], "street": ["address"], "email": ["email"]}
_SEPARATED = re.compile(r"\D*\d{1,3}(?:[ .,]\d{3})*[.,]\d\d\d?\D*")
_LARGE = re.compile(r"(text|font|fs)-?(\d?xl|lg|large|bold|semibold)|^h[1-4]$|heading|large|big")
#: How the words before an identifier end, and those before the upper end of a range.
_NUMBERED = re.compile(r"(#|№|\b(no|nr|n°|id|number|code)|nummer|番号|번호|编号)[ .:：]*$", re.IGNORECASE)
_UP_TO = re.compile(r"\d\D{0,4}(?:[–—~-]| to | bis )[^\w]{0,4}$")
_UNTAXED = re.compile(
    r"\b(ex|excl|excluding|exkl|zzgl|plus|without|hors|sin|sem|fără|bez|без|ohne|uten|utan)\W+"
    r"(vat|tax|gst|mwst|btw|moms|mva|iva|tva|dph|pdv|ндс)|\bnetto\b|\bHT\b|\+ ?(vat|iva)|税抜|税別",
    re.IGNORECASE,
)
#: Words that name a role only as the label of an amount.
_BEFORE_AMOUNTS = {**dict.fromkeys("now jetzt ahora por nu".split(), "price"), "de": "old-price"}
#: Amounts within so many texts of each other are shown together.
_TOGETHER = 5
#: A former price is seldom more than so many times the present one.
_DEEPEST_CUT = 3.5
_PERCENT = re.compile(r"(?<![\d.,])(\d\d?) ?%")

Clues = dict[str, Mapping[str, float]]


@dataclass
class Description:
    """One candidate on one page."""

    features: dict[str, float]
    #: For each of `CLUES`, the roles that it speaks for, and how firmly.
    clues: Clues
    #: The roles that are worth judging.
    roles: list[str]
    key: str

    def for_role(self, role: str, page: "Describer") -> list[float]:
        """The further features for one role, or with an empty one for being any field."""
        known, row = roles().get(role), []
        for clue in CLUES:
            said = self.clues.get(clue, {})
            own = (
                said.get(role, 0.0)
                if role
                else max((n for each, n in said.items() if each != CLUTTER), default=0)
            )
            row += [own, max((n for each, n in said.items() if each != role and n > own), default=0.0)]
        kind = known.kind if known else ""
        row += [role in page.stated and role not in self.clues["stated_alike"], self.features.get(kind, -1)]
        row += [self.key in page.labelled[role] if role in page.labelled else 0.5]
        row += [self.key in page.struck and role == each for each in ("old-price", "price")]
        return [*row, *(kind == each for each in _KINDS[:3]), *(role == each for each in COMMON_ROLES)]


ROLE_FEATURES = (
    *(name for clue in CLUES for name in (f"{clue}_agrees", f"{clue}_differs")),
    *("stated_otherwise", "kind_fits", "labelled_value_agrees", "struck_agrees", "struck_differs"),
    *(f"role_of_{kind}" for kind in _KINDS[:3]),
    *(f"is_{role}" for role in COMMON_ROLES),
)


class Describer:
    """Describes the candidates of one page, each with its values there."""

    def __init__(
        self, context: PageContext, shown: Sequence[tuple[FieldCandidate, Sequence[Occurrence]]]
    ) -> None:
        self._context, self._layout = context, context.layout
        leaves = self._layout.leaves
        self._characters = [0, *accumulate(len(leaf.text) for leaf in leaves)]
        self._linked = [0, *accumulate(len(leaf.text) * bool(link_around(leaf.parent)) for leaf in leaves)]
        self._prose = [0, *accumulate(len(leaf.text) * (len(leaf.text) > BRIEF) for leaf in leaves)]
        self._address = fold(read_address(self._layout.page, context.meta))
        self._peers = Counter((node.tag, node.classes) for node in self._layout.nodes)
        #: The roles under which the page states each value for machines.
        self._stated: dict[str, dict[str, float]] = defaultdict(dict)
        places: dict[str, set[int]] = defaultdict(set)
        amounts: dict[tuple[int, float], bool] = {}
        #: The values that the page shows under a label of each role.
        self.labelled: dict[str, set[str]] = {}
        for candidate, (hit, *_) in shown:
            for role, firm in _match_label(candidate.field.label, hit.text).items():
                if firm > 0.7 and candidate.sole:
                    self.labelled.setdefault(role, set()).add(value_key(hit.text))
            if hit.node is None:
                self._stated[value_key(hit.text)] |= _match_all([candidate.itemprop])
                continue
            places[value_key(hit.text)].add(hit.span[1])
            if (
                classify_value(hit.text) == "money"
                and len(numbers := read_numbers(hit.text)) == 1
                and numbers[0]
            ):
                place = hit.span[1], numbers[0]
                amounts[place] = amounts.get(place, False) or self._is_struck(hit)
        #: The roles that it states at all.
        self.stated = {role for said in self._stated.values() for role, firm in said.items() if firm > 0.7}
        self._showings = {key: len(ends) for key, ends in places.items()}
        self._amounts = sorted((*place, struck) for place, struck in amounts.items())
        nearest = sorted(self._amounts, key=lambda each: -abs(each[0] - context.start))
        #: The amounts that are struck out where they stand nearest to the headline.
        self.struck = {f"{a:.2f}" for a, struck in {a: struck for _, a, struck in nearest}.items() if struck}
        following = (at - context.start for at, *_ in self._amounts if at > context.start)
        self._subject = {
            "page_buys": bool(context.buy_buttons),
            "page_price_distance": log1p(next(following, 5000)),
            "stated_offer": "price" in self.stated,
            "stated_article": context.meta.get("og:type") == "article",
        }

    def describe(self, candidate: FieldCandidate, hits: Sequence[Occurrence]) -> Description:
        """The features and clues of a candidate with these values."""
        hit, field = hits[0], candidate.field
        text = hit.text
        words, kind, numbers = text.split(), classify_value(text), read_numbers(text)
        in_title, covered = self._context.compare_with_title(text)
        brief = text[: 2 * BRIEF]
        features: dict[str, float] = {
            **self._subject,
            **{each: kind == each for each in _KINDS},
            "characters": log1p(sum(len(each.text) for each in hits)),
            "words": len(words),
            "values": len(hits),
            "numbers": len(numbers),
            "magnitude": log1p(numbers[0]) if numbers else -1,
            "digit_share": sum(map(str.isdigit, brief)) / len(brief),
            "upper_share": sum(map(str.isupper, brief)) / len(brief),
            "capitalised": sum(word[0].isupper() for word in words[:12]) / len(words[:12]),
            "priced": bool(find_money(brief)),
            "dated": bool(has_digit(brief) and is_dated(brief)),
            "ends_label": text.endswith((":", "：", "?")),
            "has_colon": ": " in brief,
            "ends_sentence": text.endswith((".", "!", "。")),
            "is_role_name": max(match_names(text).values(), default=0) if len(words) < 4 else 0,
            "in_title": in_title,
            "covers_title": covered,
            "showings": self._showings.get(value_key(text), 0),
            "in_address": len(words) == 1 and len(fold(brief)) > 3 and fold(brief) in self._address,
            "unshown": hit.node is None,
            "json": field.select.startswith("local:stated"),
            "keys": candidate.itemprop.count(" "),
            "cut": bool(field.cut),
            "has_label": bool(field.label),
            "label_elsewhere": leads_elsewhere(field.label),
            **{name: getattr(candidate, name) for name in ("labelled", "sole", "spare", "loose", "piece")},
            "column": candidate.column,
            "positions": candidate.positions,
        }
        spoken = (*match_values(text), *_SHAPED.get(kind, ())) if len(text) <= BRIEF else ()
        clues: Clues = {
            "label": _match_label(field.label or leading_label(brief), text),
            "words": dict.fromkeys(spoken, 1.0),
            "stated_as": _match_all([candidate.itemprop]),
            "stated_alike": self._stated.get(value_key(text), {}),
        }
        if hit.node:
            wrappers = list_surrounding(self._layout, hits)
            features |= self._describe_place(hit.node, hits, wrappers) | self._compare_amounts(hit, numbers)
            clues |= self._find_clues(hit.node, hits, wrappers)
        return Description(features, clues, _propose_roles(features, clues, text), value_key(text))

    def _describe_place(
        self, node: Node, hits: Sequence[Occurrence], wrappers: Sequence[Node]
    ) -> dict[str, float]:
        context, layout = self._context, self._layout
        start, end = hits[0].span[0], hits[-1].span[1]
        tags = {each.tag for each in (*wrappers[:3], *list(node.ancestors())[:2])}
        buy = next(iter(context.buy_buttons), None)
        sections, heading = context.find_section(node)
        headline = layout.spans[context.headline]
        characters = max(1, self._characters[end] - self._characters[start])
        prose = self._prose[end] - self._prose[start]
        line = " ".join(leaf.text for leaf in layout.leaves[max(0, start - 3) : end][:6])
        opening = hits[0].text.split()[0][:3]
        before = (line.rpartition(hits[0].text)[0] or line.rpartition(opening)[0])[-BRIEF:]
        rest = self._read_line(hits[0])
        return {
            "line_words": len(rest.split()),
            "line_numbers": len(read_numbers(rest)),
            "line_priced": bool(find_money(f"{hits[0].text} {rest}"[:BRIEF])),
            "untaxed": bool(_UNTAXED.search(f"{rest} {hits[0].text[:BRIEF]}")),
            "in_masthead": context.is_in_masthead(start),
            "numbered": bool(_NUMBERED.search(before)) or any(each in hits[0].text[:20] for each in "#№"),
            "ends_range": bool(_UP_TO.search(before)),
            "texts": end - start,
            "fragment": self._is_fragment(hits[0], wrappers),
            "heading": max(HEADINGS.get(tag, 0) for tag in tags),
            **{f"tag_{tag}": tag in tags for tag in ("p", "li", "td", "time", "button", "label", "ins")},
            "is_label": not {"th", "dt", "legend"}.isdisjoint(each.tag for each in wrappers[:2]),
            "beside_control": has_control(node.element.iterchildren()),
            "struck": self._is_struck(hits[0]),
            "stacked": node in layout.stacked,
            "paragraphs": sum(each.tag == "p" for each in node.elements),
            "link_share": (self._linked[end] - self._linked[start]) / characters,
            "prose_share": prose / characters,
            "share_of_prose": prose / (1 + self._prose[-1]),
            "prose_before": log1p(max(0, self._prose[start] - self._prose[headline[0]])),
            "peers": self._peers[node.tag, node.classes] if node.classes else 0,
            "listed": context.is_listed(node),
            "is_headline": (start, end) == headline,
            "in_headline": start < headline[1] and headline[0] < end,
            "distance": log_scale(start - context.start),
            "remoteness": log1p(abs(start - context.start)),
            "kinship": context.measure_kinship(node, context.headline),
            "buy_distance": log_scale(layout.spans[buy][0] - start) if buy else 9,
            "buy_kinship": context.measure_kinship(node, buy) if buy else 9,
            "sections": sections,
            "elsewhere": leads_elsewhere(heading),
            "to_end": log1p(len(layout.leaves) - end),
            "class_large": any(_LARGE.search(name) for each in wrappers[:2] for name in each.classes),
            **context.describe_zones(node),
        }

    def _read_line(self, hit: Occurrence) -> str:
        """The rest of the line that a brief value stands in."""
        if len(hit.text) > BRIEF or not self._layout.leaves[slice(*hit.span)]:
            return ""
        block = find_block(self._layout.leaves[hit.span[0]])
        if block in self._layout.stacked or self._layout.size(block) > 2 * _TOGETHER:
            line = " ".join(leaf.text for leaf in self._layout.leaves[slice(*hit.span)])
        else:
            line = self._layout.text(block)
        return line.replace(hit.text, " ", 1)[: 2 * BRIEF].strip()

    def _is_fragment(self, hit: Occurrence, wrappers: Sequence[Node]) -> bool:
        """Whether the value is a part of a number, as cents in an element of their own are."""
        if not (own := read_numbers(hit.text)) or hit.span[1] - hit.span[0] > 2:
            return False
        wholes = (read_numbers(self._layout.text(each)) for each in wrappers if self._layout.size(each) < 6)
        return any(len(whole) == 1 and whole != own for whole in wholes) and not re.search(
            r"\d[.,]\d\d\b", hit.text
        )

    def _is_struck(self, hit: Occurrence) -> bool:
        leaves = [
            leaf
            for leaf in self._layout.leaves[slice(*hit.span)][:4]
            if leaf.text in hit.text or hit.text in leaf.text
        ]
        return any(has_digit(leaf.text) and is_struck(leaf.parent) for leaf in leaves)

    def _compare_amounts(self, hit: Occurrence, numbers: Sequence[float]) -> dict[str, float]:
        """How an amount stands among those shown with it, and how many others come first."""
        if not numbers:
            return {}
        first, own, low, high = (
            bisect_left(self._amounts, (at,))
            for at in (self._context.start, hit.span[1], hit.span[0] - _TOGETHER, hit.span[1] + _TOGETHER)
        )
        others = [each for each in self._amounts[low:high] if each[1] != numbers[0]]
        buy = next((self._layout.spans[each][0] for each in self._context.buy_buttons), 0)
        following = [each for each in others if each[0] >= hit.span[1] and not each[2]][:1]
        earlier = self._amounts[first:own][:20] if own >= first else self._amounts[own + 1 : first][-20:]
        value = max(numbers[0], 0.01)
        dearer = [each for each in others if 1 < each[1] / value < _DEEPEST_CUT]
        cheaper = [each for each in others if 1 < value / each[1] < _DEEPEST_CUT and not each[2]]
        around = self._layout.leaves[max(0, hit.span[0] - _TOGETHER) : hit.span[1] + _TOGETHER][:20]
        percents = [float(each) for leaf in around for each in _PERCENT.findall(leaf.text[:BRIEF])]
        # An amount that is cut from a text comes after those that the same text opens with.
        opening = self._layout.text(hit.node).partition(hit.text)[0] if hit.node and others else ""
        earlier += [each for each in others if each[0] == hit.span[1] and each[1] in read_numbers(opening)]
        return {
            **relate(value, [amount for _, amount, _ in others[:8]], percents),
            "amounts_first": len({each[1] for each in earlier if not (each[2] or each in dearer)} - {value}),
            "amounts_beside": len(others),
            "amounts_before_buying": sum(hit.span[1] < at <= buy for at, *_ in self._amounts[own:][:20]),
            "dearer_beside": bool(dearer),
            "dearer_before": any(at <= hit.span[1] for at, *_ in dearer),
            "cheaper_beside": bool(cheaper),
            "far_dearer_beside": any(amount > _DEEPEST_CUT * value for _, amount, _ in others),
            "cheaper_next": any(each in cheaper for each in following),
            "struck_beside": any(struck for *_, struck in others),
        }

    def _find_clues(self, node: Node, hits: Sequence[Occurrence], wrappers: Sequence[Node]) -> Clues:
        leaves, (start, end) = self._layout.leaves, hits[0].span
        own = [each for each in wrappers if self._layout.size(each) <= hits[-1].span[1] - start] or wrappers[
            :1
        ]
        line = " ".join(leaf.text for leaf in leaves[start:end][:6])
        head, found, tail = line.partition(hits[0].text)
        before = [head] * bool(found) + [leaf.text for leaf in reversed(leaves[max(0, start - 2) : start])]
        after = [tail] + [leaf.text for leaf in leaves[end : end + 2]]
        before, after = ([text for text in each if has_content(text)][:1] for each in (before, after))
        # Neither the headline nor another amount is the value's caption.
        headline = self._layout.text(self._context.headline) if self._context.headline.parent else ""
        before = [text for text in before if text != headline and not find_money(text[:BRIEF])]
        link = link_around(leaves[min(start, len(leaves) - 1)].parent) if leaves else None
        inner = [mark for each in node.elements[:3] for mark in marks(each)] if end - start < 4 else []
        return {
            "before": _match_label(
                next((text for text in before if len(text) < BRIEF / 2), ""), hits[0].text
            ),
            "after": {role: 1.0 for text in after for role in match_values(text[:20])},
            "line": dict.fromkeys(match_values(self._read_line(hits[0])), 1.0),
            "link": _match_all(link.attrs["href"].split("/")[-3:-1] if link else ()),
            "section": _match_all([self._context.find_section(node)[1]]),
            "class": _match_all(mark for each in own for mark in marks(each)),
            "class_around": _match_all(
                [*inner, *(mark for each in wrappers[len(own) :] for mark in marks(each))]
            ),
            "stated_as": _match_all([find_itemprop(wrappers[: len(own) + 1])]),
        }


def _match_all(names: Iterable[str]) -> dict[str, float]:
    found: dict[str, float] = {}
    for name in names:
        found |= {role: firm for role, firm in match_names(name).items() if firm > found.get(role, 0)}
    # On a product's page, a plain "Code" or "ID" is usually its number.
    return {"sku": 0.7, **found} if found.get("code") == 1 else found


def _match_label(label: str, text: str) -> dict[str, float]:
    role = _BEFORE_AMOUNTS.get(fold(label))
    return {role: 1.0} if role and find_money(text[:BRIEF]) else _match_all([label])


def _propose_roles(features: Mapping[str, float], clues: Clues, text: str) -> list[str]:
    """The roles that a clue speaks for, and those that a value of this kind in this place often has."""
    firm = ("label", "before", "words", "class", "stated_as", "stated_alike", "link")
    proposed = [role for clue in firm for role, firmness in clues.get(clue, {}).items() if firmness > 0.34]
    if features["words"] > 2:  # One word among several says little of a rare role.
        proposed = [
            each
            for each in proposed
            if each in COMMON_ROLES or proposed.count(each) > (each in clues["words"])
        ]
    near = features.get("remoteness", 9) < 3.5
    is_identifier = features.get("numbered") or (features["digit_share"] > 0.3 and len(text) > 4)
    usual = {
        "title": features.get("in_headline")
        or features["covers_title"] > 0.3
        or features.get("heading") == 1,
        "price old-price": features["priced"]
        or "price" in clues.get("class_around", ())
        or (near and features["words"] < 3 and _SEPARATED.fullmatch(text)),
        "date": features["dated"],
        "description text": features["characters"] > 4,
        "features": features["values"] > 1 and features["characters"] > 4,
        "sku": features["code"] or (features["words"] == 1 and is_identifier),
        "rating reviews": features["numbers"] and (near or "reviews" in clues.get("after", ())),
        "brand author": near and not features["numbers"] and features["words"] < 6,
    }
    proposed += [role for names, holds in usual.items() if holds for role in names.split()]
    is_figure = len(text) <= BRIEF and features["numbers"] > 0 and features.get("fragment") != 1
    fits = {"number": is_figure, "date": is_figure, "money": is_figure and features["magnitude"] > 0}
    is_code = has_digit(text) or (len(text) > 3 and " " not in text and (text.isupper() or "-" in text))
    barred = (CLUTTER,) if is_code and len(text) > 1 and not features["url"] else (CLUTTER, "sku", "gtin")
    named = {role for clue in ("label", "class") for role in clues.get(clue, ())}
    if text.isalnum() and text.isascii() and "sku" in named and "price" not in named:
        fits["money"] = False  # Such as USD1026.
    return [
        role for role in dict.fromkeys(proposed) if role not in barred and fits.get(roles()[role].kind, True)
    ]
