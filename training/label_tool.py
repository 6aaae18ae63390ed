"""Shows pool pages to a labeller, and stores the labels. It runs none of xqmid's learning.

python -m training.label_tool view PAGE... [--at SELECTOR] [--start TEXT] [--size CHARACTERS]
python -m training.label_tool add < LABELS
"""

import argparse
import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from training.labelled import LABELS, Labelled, load_page, pool, select, without_namespace
from xqmid.page.outline import Node, outline, squeeze, visible_text

_PLAIN = re.compile(r"[A-Za-z_][\w-]{0,45}")
_STYLE = re.compile(
    r"-?(?:[mp][trblxyse]?|[wh]|gap|flex|items|justify|bg|border|rounded|leading|min|max|col|d)(?:-|$)"
)
_CHROME = re.compile(
    r"(?i)(?:^|[ _-])(?:mega-?menu|navbar|cookie|consent|site-?footer|site-?header|drawer|gnb)"
)
_FACETS = re.compile(r"(?i)facet|filter|refine|sidebar|aside")
_SHOWN_ATTRIBUTES = ("itemprop", "data-testid", "data-test", "data-cy", "data-qa", "data-hook")
_FIELD = re.compile(
    r"([\w-]+)(?:=([\w-]+))?(?::(number|money|date))?(\*)?\s+(.+?)(?: ~ (.+?))?(?: \|\| (.+))?"
)


def _step(node: Node) -> str:
    classes = [each for each in node.classes if _PLAIN.fullmatch(each)]
    classes = sorted(classes, key=lambda each: bool(_STYLE.match(each)))[:3]
    own = node.attrs.get("id", "")
    step = node.tag + (f"#{own}" if _PLAIN.fullmatch(own) and not re.search(r"\d{3}", own) else "")
    step += "".join(f".{each}" for each in classes)
    return step + "".join(f"[{key}={node.attrs[key][:30]}]" for key in _SHOWN_ATTRIBUTES if key in node.attrs)


def _clip(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 22]}…{text[-18:]}"


def _shape(node: Node) -> frozenset[tuple[str, tuple[str, ...]]]:
    texts = (each for each in node.walk() if any(isinstance(c, str) and c.strip() for c in each.children))
    return frozenset((each.tag, tuple(re.sub(r"\d+", "", c) for c in each.classes[:1])) for each in texts)


def _lines(node: Node, depth: int, brief: bool) -> Iterator[str]:
    """An outline in which wrappers share a line, and a repeat is shown only if it brings something new."""
    steps = [_step(node)]
    while len(shown := _shown_children(node)) == 1 and isinstance(shown[0], Node):
        node = shown[0]
        steps.append(_step(node))
    text, indent = visible_text(node), " " * depth
    head = ">".join(steps) if len(steps) < 4 else f"{steps[0]} {'>'.join(steps[-2:])}"
    links = [visible_text(each) for each in node.walk() if each.tag == "a"]
    is_menu = len(links) > 5 and sum(map(len, links)) > 0.8 * len(text) and len(text) < 24 * len(links)
    is_chrome = re.search(r"(?:^| )(?:nav|footer)\b", " ".join(steps)) and len(links) > 3
    is_facets = (
        _FACETS.search(head)
        and 60 < len(text) < 4000
        and not any(n.tag in ("img", "h1") for n in node.walk())
    )
    is_chrome = is_chrome or is_facets
    if not any(isinstance(child, Node) for child in shown) or (node.tag == "p" and len(text) > 250):
        yield f'{indent}{head} "{_clip(text, 80)}"'
    elif brief and depth and (is_menu or is_chrome or _CHROME.search(" ".join(steps))) and len(text) < 9000:
        yield f"{indent}{head} ({len(links)} links folded: {text[:50]})"
    else:
        yield indent + head
        yield from _child_lines(shown, depth + 1, brief)


def _shown_children(node: Node) -> list[Node | str]:
    return [
        each for each in node.children if (squeeze(each) if isinstance(each, str) else visible_text(each))
    ]


def _child_lines(children: list[Node | str], depth: int, brief: bool) -> Iterator[str]:
    seen: dict[tuple[str, str], list[frozenset[Any]]] = defaultdict(list)
    skipped: dict[tuple[str, str], int] = defaultdict(int)
    for at, child in enumerate(children):
        if isinstance(child, str):
            if at < 30:
                yield f'{" " * depth}"{_clip(squeeze(child), 80)}"'
            continue
        key, shape = (child.tag, re.sub(r"\d+", "", "".join(child.classes[:1]))), _shape(child)
        is_new = not shape <= frozenset().union(*seen[key]) and (len(shape) < 8 or len(seen[key]) < 4)
        if len(seen[key]) < (2 if len(shape) > 2 or len(children) > 14 else 9) or is_new:
            seen[key].append(shape)
            yield from _lines(child, depth, brief)
        else:
            skipped[key] += 1
    for (tag, name), count in skipped.items():
        yield f"{' ' * depth}(+{count} more {tag}{'.' if name else ''}{name})"


def view(page_id: str, at: str | None, start: str | None, size: int) -> None:
    page, entry = load_page(page_id), pool()[page_id]
    print(f"\n=== {page_id} {entry['type']} {(entry['url'] or entry['site'])[:100]} | {page.title[:80]}")
    root = without_namespace(page)
    for script in (
        root.xpath("//script[@type='application/ld+json']")[:9] if entry["type"] == "product" else ()
    ):
        stated = re.findall(r'"(sku|mpn|productID|price|lowPrice)"\s*:\s*"?([^",}]+)', script.text or "")
        if stated:
            print("JSON-LD:", *(f"{key}={value.strip()[:30]}" for key, value in stated[:7]))
    for meta in root.xpath("//*[@content]")[:150] if entry["type"] == "product" else ():
        key = "itemprop" if "itemprop" in meta.attrib else "property"
        if re.search(r"(?i)sku|price(?::amount)?$|item_id|productid", meta.get(key, "")):
            print(f"{meta.tag}[{key}={meta.get(key)}] @content", meta.get("content")[:30])
    nodes = [outline(each) for each in select(at, root)[:3]] if at else [page.body]
    lines = [line for node in nodes for line in _lines(node, 0, brief=not at)]
    marks = [re.escape(start)] if start else [r"(?:^|[ >])h1\b", r"(?:^|[ >])main\b"]
    if start or (not at and sum(map(len, lines)) > size):
        first = next((n for mark in marks for n, line in enumerate(lines) if re.search(mark, line)), 0)
        if start or sum(map(len, lines[:first])) > size / 8:
            print("EARLIER:", *_before_repeats(lines[:first]), sep="\n  ")
            lines = lines[max(first - 8, 0) :]
    text = "\n".join(lines)
    print(text[:size])
    if len(text) > size:
        print("CUT; FURTHER ON:", *_before_repeats(text[size:].splitlines()[1:]), sep="\n  ")


def _before_repeats(lines: list[str]) -> list[str]:
    return [line.strip()[:70] for line in lines if re.search(r"\(\+(?:[3-9]|\d\d+) more", line)][:10]


def parse_labels(text: str) -> Iterator[Labelled]:
    """Labels from the short form that `training/labels/README.md` describes."""
    for block in re.split(r"(?m)^# ", text)[1:]:
        head, *lines = filter(None, map(str.strip, block.splitlines()))
        page_id, kind = head.split()[:2]
        label: dict[str, Any] = {"kind": kind, "labelled_by": "model", "fields": []}
        for line in lines:
            if line.startswith("@ "):
                label["records"] = line[2:]
            elif found := _FIELD.fullmatch(line):
                role, name, type_, repeated, selector, cut, names = found.groups()
                field = {"name": name or role, "role": role, "select": selector, "cut": cut, "type": type_}
                field |= {"repeated": bool(repeated), "names": names and re.split(r", *", names)}
                label["fields"].append({key: value for key, value in field.items() if value})
            else:
                raise ValueError(f"{page_id}: cannot read {line!r}")
        yield Labelled(page_id, label)


def report(each: Labelled) -> None:
    """What the label selects, and the text of a list's records that it leaves over."""
    print(f"\n=== {each.id}: {len(each.elements)} records, {len(each.records)} with values")
    for field in each.fields:
        held = [" ¦ ".join(row[field["name"]]) for row in each.values if field["name"] in row]
        samples = dict.fromkeys(_clip(held[at], 45) for at in (0, len(held) // 2, -1) if held)
        print(f"  {field['name']} {len(held) or 'EMPTY!'}:", " | ".join(samples))
    left: dict[str, list[str]] = defaultdict(list)
    for element, row in zip(each.elements if each.kind == "list" else (), each.values, strict=False):
        values = [value for values in row.values() for value in values]
        for node in outline(element).walk():
            own = squeeze(" ".join(child for child in node.children if isinstance(child, str)))
            words = set(re.findall(r"\w+", own))
            if words and not any(value in own or words <= set(re.findall(r"\w+", value)) for value in values):
                left[_step(node)].append(own)
    for step, texts in sorted(left.items(), key=lambda item: -len(item[1]))[:8]:
        if 8 * len(texts) >= len(each.elements):
            print(
                f"  left over {step} {len(texts)}:",
                " | ".join(_clip(t, 30) for t in [*dict.fromkeys(texts)][:3]),
            )


def add(text: str) -> None:
    for each in parse_labels(text):
        try:
            if len({field["name"] for field in each.fields}) < len(each.fields):
                raise ValueError("two fields share a name; write ROLE=NAME")
            if each.kind != "none":
                report(each)
        except Exception as error:  # One faulty selector must not lose the other labels.
            print(f"\n=== {each.id} NOT SAVED: {type(error).__name__}: {error}")
            continue
        fields = ",\n".join(f" {json.dumps(field, ensure_ascii=False)}" for field in each.fields)
        head = json.dumps(
            {key: value for key, value in each.label.items() if key != "fields"}, ensure_ascii=False
        )
        (LABELS / f"{each.id}.json").write_text(
            f'{head[:-1]}, "fields": [\n{fields}\n]}}\n', encoding="utf-8"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=("view", "add"))
    parser.add_argument("pages", nargs="*")
    parser.add_argument("--at", help="show these elements alone, with nothing folded")
    parser.add_argument("--start", help="begin at the first line that has this text")
    parser.add_argument("--size", type=int, default=6500)
    options = parser.parse_args()
    if options.command == "add":
        add(sys.stdin.read())
    for page_id in options.pages:
        try:
            view(page_id, options.at, options.start, options.size)
        except Exception as error:
            print(f"\n=== {page_id}: {type(error).__name__}: {error}")


if __name__ == "__main__":
    main()
