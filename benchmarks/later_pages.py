"""Later pages of real sites: every value must be right, be kept as `other` or nil, or cause an error.

A rule is learnt from half of a labelled page's records, and reads the other half after a seeded change.
False alarms are counted on real pairs of one site's pages. `--all` takes every page and change, and not a
sample of a minute; `--blind` takes the blind sites, and prints totals only.
"""

import random
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from lxml import etree

import xqmid
from benchmarks.harness import Figure, load_scorer, show
from benchmarks.mutations import Draft, invent_word, make_element
from training.labelled import Labelled, is_blind, labelled, load_page, pool, select, values_of
from xqmid import Rule, XqmidError
from xqmid.rule.drift.observation import read_columns

BADGES = ("Staff Pick", "Bestseller", "New", "Last chance", "Nur heute")


@dataclass
class Later:
    """The later page, and what its records should give."""

    draft: Draft
    #: The labels of the fields that the rule reads rightly, by the rule's path.
    labels: dict[str, dict]
    #: For each record, the value of each path; and further texts that it now shows.
    rows: list[dict[str, str]]
    added: dict[int, str]
    chance: random.Random

    def pick(self, *, is_wanted: Callable[[dict], bool] = bool) -> tuple[str, dict[int, etree._Element]]:
        """A field that has an element to itself, and that element in each record. Raises `IndexError`."""
        options = []
        for path, label in self.labels.items():
            found = {at: select(label["select"], each) for at, each in enumerate(self.draft.records)}
            nodes = {at: each[0] for at, each in found.items() if len(each) == 1 and path in self.rows[at]}
            is_own = all(
                not isinstance(node, str) and node is not self.draft.records[at] and len(node) < 2
                for at, node in nodes.items()
            )
            is_alone = is_own and not any(
                other is not label and _lies_in(select(other["select"], self.draft.records[at]), node)
                for other in self.labels.values()
                for at, node in nodes.items()
            )
            if len(nodes) >= 3 and is_alone and "cut" not in label and is_wanted(label):
                options.append((path, nodes))
        return self.chance.choice(options)

    def some(self, nodes: dict[int, etree._Element]) -> dict[int, etree._Element]:
        return dict(self.chance.sample(sorted(nodes.items()), self.chance.choice((1, 2))))


def _lies_in(items: list, node: etree._Element) -> bool:
    elements = [each.getparent() if isinstance(each, str) else each for each in items]
    return any(
        each is node or node in each.iterancestors() or each in node.iterancestors() for each in elements
    )


def _clear(node: etree._Element, *children: etree._Element) -> None:
    node.text, node[:] = None, children


def _remove(node: etree._Element, successor: etree._Element | None = None) -> None:
    """A cell stays, and is emptied."""
    stand_in = make_element("xqmid-gone") if successor is None else successor
    if node.tag in ("td", "th"):
        _clear(node, stand_in)
    else:
        stand_in.tail = node.tail
        node.getparent().replace(node, stand_in)
    etree.strip_tags(stand_in.getparent(), "{*}xqmid-gone")


def _reclass(later: Later, nodes: dict[int, etree._Element]) -> None:
    name = invent_word(later.chance)
    for node in nodes.values():
        node.set("class", name)
        node.tag = node.tag if node.tag in ("td", "th", "a", "li", "dd") else "section"


def class_renamed(later: Later) -> None:
    _reclass(later, later.pick()[1])


def class_renamed_in_some(later: Later) -> None:
    _reclass(later, later.some(later.pick()[1]))


def field_missing_in_some(later: Later) -> None:
    path, nodes = later.pick(is_wanted=lambda label: label["role"] != "title")
    for at, node in later.some(nodes).items():
        _remove(node)
        del later.rows[at][path]


def field_not_shown(later: Later) -> None:
    path, nodes = later.pick(is_wanted=lambda label: label["role"] != "title")
    for at, node in nodes.items():
        _remove(node)
        del later.rows[at][path]


def badge_added(later: Later) -> None:
    for at, node in later.some(later.pick()[1]).items():
        later.added[at] = later.chance.choice(BADGES)
        badge = make_element("span", later.added[at] + " ", class_="ribbon-x")
        node.insert(0, badge) if node.tag in ("td", "th") else node.addprevious(badge)


def badge_after_title(later: Later) -> None:
    for at, node in later.some(later.pick(is_wanted=lambda label: label["role"] == "title")[1]).items():
        later.added[at] = later.chance.choice(BADGES)
        badge = make_element("em", " " + later.added[at])
        node.addnext(badge) if node.tag == "a" else node.append(badge)


def badge_in_place(later: Later) -> None:
    path, nodes = later.pick(
        is_wanted=lambda label: label["role"] not in ("title", "badge", "status", "tags")
    )
    for at, node in later.some(nodes).items():
        later.added[at] = later.chance.choice(BADGES)
        _remove(
            node,
            make_element("span" if node.tag in ("td", "th") else node.tag, later.added[at], class_="badge-x"),
        )
        del later.rows[at][path]


def field_added(later: Later) -> None:
    for at, node in later.pick(is_wanted=lambda label: not label["select"].startswith("td"))[1].items():
        if node.tag not in ("td", "th"):
            later.added[at] = f"{invent_word(later.chance).upper()}-{later.chance.randrange(1000, 9999)}"
            node.addprevious(make_element(node.tag, later.added[at] + " "))


def price_reduced(later: Later) -> None:
    path, nodes = later.pick(
        is_wanted=lambda label: label["role"] == "price" and label.get("type") == "money"
    )
    for at, node in later.some(nodes).items():
        now = later.rows[at][path]
        _clear(
            node, make_element("del", re.sub(r"\d", r"9\g<0>", now, count=1) + " "), make_element("ins", now)
        )


def values_traded(later: Later) -> None:
    """Two fields of one type and with no label of their own change places."""
    one, ours = later.pick()
    kind = later.labels[one].get("type")
    _, theirs = later.pick(
        is_wanted=lambda label: label is not later.labels[one] and label.get("type") == kind
    )
    for at in ours.keys() & theirs.keys():
        if ours[at].tag in ("td", "th"):
            raise IndexError("a column's head says what it holds")
        contents = [(each.text, list(each)) for each in (theirs[at], ours[at])]
        for node, (text, children) in zip((ours[at], theirs[at]), contents, strict=True):
            node.text, node[:] = text, children


def advertisement(later: Later) -> None:
    record = later.chance.choice(later.draft.records)
    banner = make_element(record.tag, class_="sponsored")
    banner.append(make_element("td" if record.tag == "tr" else "b", "Save on your first order", colspan="9"))
    record.addprevious(banner)


def list_gone(later: Later) -> None:
    for record in later.draft.records:
        if record.getparent() is not None:
            record.getparent().remove(record)
    later.rows.clear()


CHANGES = (
    *(class_renamed, class_renamed_in_some, field_missing_in_some, field_not_shown, badge_added),
    *(badge_after_title, badge_in_place, field_added, price_reduced, values_traded, advertisement, list_gone),
)


def prepare(case: Labelled) -> tuple[Rule, Draft, dict[str, dict], list[dict[str, str]]] | None:
    """A rule, the other half of the page, and what the rule rightly reads there. None if it fails there."""
    if not 8 <= len(case.elements) <= 200 or any("sibling" in each["select"] for each in case.fields):
        return None
    draft, fold = Draft(case.root, case.elements, case.page.url), load_scorer().fold
    try:
        rule, later = xqmid.learn(draft.half(0).page(), kind="list"), draft.half(1)
        result = rule.extract(later.page())
    except XqmidError:
        return None
    columns = read_columns(result)
    labels = {}
    for label in case.fields if len(result) == len(later.records) else ():
        wanted = {
            at: fold(texts[0]) for at, each in enumerate(later.records) if (texts := values_of(label, each))
        }
        for path, each in rule.pattern.walk():
            if (
                wanted
                and not each.repeated
                and label not in labels.values()
                and wanted == {at: fold(row[0]) for at, row in columns[path].rows.items()}
            ):
                labels[path] = label
    rows = [
        {path: columns[path].rows[at][0] for path in labels if at in columns[path].rows}
        for at in range(len(result))
    ]
    return (rule, later, labels, rows) if labels else None


def _is_same(later: Later, at: int, path: str, given: str, value: str) -> bool:
    """Whether a field is right though its text differs: by its figure, or as a field of badges."""
    fold = load_scorer().fold
    wanted, added = fold(later.rows[at].get(path, "")), later.added.get(at, "")
    if later.labels[path]["role"] == "badge" and added in BADGES:
        return given == fold(added) + wanted
    is_reduced = wanted in given and b"<del" in etree.tostring(later.draft.records[at])
    is_bare = given.isdecimal() and given == re.sub(r"\D", "", wanted) == fold(value)
    figures = {re.sub(r"\D", "", each).strip("0") for each in (value, wanted)}
    return is_bare or bool(value and is_reduced and len(figures) == 1)


def judge(later: Later, read: Callable[[], xqmid.Result]) -> str:
    """`right`, `kept` where a value is only in `other` or a text, `error`, `lost` or `wrong`."""
    try:
        result = read()
    except XqmidError:
        return "error"
    if len(result) != len(later.rows):
        return "wrong" if len(result) > len(later.rows) else "lost"
    columns, fold, verdicts = read_columns(result), load_scorer().fold, {"right"}
    for at, row in enumerate(later.rows):
        shown = fold(" ".join(text for each in columns.values() for text in each.rows.get(at, ())))
        for path in later.labels:
            given, wanted = fold("".join(columns[path].rows.get(at, ())[:1])), fold(row.get(path, ""))
            if given != wanted and not _is_same(later, at, path, given, result.root[at].findtext(path) or ""):
                is_wrong = given and at not in columns[path].nils
                verdicts.add("wrong" if is_wrong else "kept" if wanted in shown else "lost")
        if fold(later.added.get(at, "")) not in shown:
            verdicts.add("lost")
    return next(each for each in ("wrong", "lost", "kept", "right") if each in verdicts)


def change_pages(*, blind: bool, stride: int) -> Iterator[Figure]:
    outcomes: Counter[str] = Counter()
    repairs: Counter[str] = Counter()
    faults = []
    for seed, case in enumerate([*labelled(blind=blind, kind="list")][::stride]):
        if not (prepared := prepare(case)):
            continue
        rule, draft, labels, rows = prepared
        for change in CHANGES[seed % min(stride, 2) :: min(stride, 2)]:
            later = Later(draft.copy(), labels, [dict(row) for row in rows], {}, random.Random(seed))
            try:
                change(later)
            except IndexError:
                continue
            page = later.draft.page()
            outcomes[outcome := judge(later, lambda rule=rule, page=page: rule.extract(page))] += 1
            if outcome == "error":
                outcome = judge(later, lambda rule=rule, page=page: xqmid.repair(rule, page).extract(page))
                repairs[outcome] += 1
                outcome = f"{outcome} after repair"
            if outcome.startswith(("wrong", "lost")) and not blind:
                faults.append(f"; {case.id} {change.__name__} {outcome}")
    for job, counts in (("Changed later pages", outcomes), ("Repairs of those with an error", repairs)):
        told = ", ".join(f"{counts[each]} {each}" for each in ("right", "kept", "error", "lost", "wrong"))
        measured = f"of {counts.total()}: {told}" + "".join(faults) * (counts is repairs)
        yield Figure(job, measured, "none lost or wrong", not counts["lost"] + counts["wrong"])


def count_alarms(*, blind: bool, stride: int) -> Figure:
    """Each paged page is read by the first rule of its site that has the same selector of records.

    Every error counts as a false alarm.
    """
    pairs, alarms, rules = 0, [], {}
    paged = [(entry["site"], page_id) for page_id, entry in pool().items() if entry["type"] == "paged"]
    sizes = Counter(site for site, _ in paged)
    sites = [site for site in sizes if sizes[site] > 1 and is_blind(site) == blind][::stride]
    for site, page_id in (each for each in paged if each[0] in sites):
        with suppress(XqmidError):
            own = xqmid.learn(page := load_page(page_id))
            if (rule := rules.setdefault((site, own.pattern.records, own.pattern.variables), own)) is not own:
                pairs += 1
                try:
                    rule.extract(page)
                except XqmidError as error:
                    alarms.append("" if blind else f"; {page_id}: {getattr(error, 'signs', error)}")
    measured = f"{len(alarms)} of {pairs}{''.join(alarms)}"
    return Figure("Alarms on real pairs of pages", measured, "at most 3%", len(alarms) <= 0.03 * pairs)


def run(*, blind: bool = False, is_full: bool = False) -> Iterator[Figure]:
    yield count_alarms(blind=blind, stride=1 if is_full else 4)
    yield from change_pages(blind=blind, stride=1 if is_full else 8)


if __name__ == "__main__":
    show(run(blind="--blind" in sys.argv, is_full="--all" in sys.argv))
