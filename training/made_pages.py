"""Small pages made at random, for the kinds of list that the corpus has few of, and for pages with no list.

Each true record holds a word of its own, by which a candidate's records are checked.
"""

import random
from collections.abc import Callable

_SYLLABLES = "ba co di fen gar hol is jun ka lem mor nes ot pra quil ros sta tem ur vin wal yor".split()
Values = dict[str, str]


class Maker:
    """Makes the page that its seed stands for."""

    def __init__(self, seed: int) -> None:
        self.chance = random.Random(seed)

    def words(self, least: int, most: int) -> str:
        pick = self.chance
        count = pick.randint(least, most)
        return " ".join(
            "".join(pick.choices(_SYLLABLES, k=pick.randint(1, 3))) for _ in range(count)
        ).capitalize()

    def maybe(self, markup: str, odds: float = 0.5) -> str:
        return markup if self.chance.random() < odds else ""

    def links(self, least: int, most: int, length: int = 2, form: str = "<li>{}</li>") -> str:
        count = self.chance.randint(least, most)
        return "".join(form.format(f'<a href="/{at}">{self.words(1, length)}</a>') for at in range(count))

    def prose(self, least: int, most: int) -> str:
        count = self.chance.randint(least, most)
        longest = self.chance.choice([20, 60])
        return "".join(f"<p>{self.words(6, longest)}.</p>" for _ in range(count))

    def comments(self) -> str:
        """A few signed remarks, or none."""
        remarks = (
            '<li class="comment"><span>{text}</span> <a {link}>{name}</a> <i>{date}</i></li>'.format(**row)
            for row in map(self.values, range(self.chance.choice([0, 1, 2, 3, 5, 8])))
        )
        return f'<ul class="comments">{"".join(remarks)}</ul>'

    def references(self) -> str:
        """The notes that end an article."""
        notes = (
            "<li><a href=#n{count}>^</a> {name}, <a {link}>{text}</a> Retrieved {date}.".format(**row)
            for row in map(self.values, range(self.chance.randint(3, 25)))
        )
        return f'<h2>Notes</h2><ol class="references">{"".join(notes)}</ol>'

    def page(self, content: str) -> bytes:
        """`content` with a menu, a sidebar and a footer, or with some or none of them."""
        pick = self.chance
        menu = pick.choice(
            ["<nav><ul>{}</ul></nav>", '<ul class="menu">{}</ul>', "<header><ul>{}</ul></header>"]
        )
        head = pick.choice([menu.format(self.links(3, 14)), f"<div>{self.links(3, 7, form='{} | ')}</div>"])
        side = pick.choice(["<aside>{}</aside>", '<div class="sidebar">{}</div>', '<div id="right">{}</div>'])
        side = side.format(f"<h3>{self.words(1, 2)}</h3><ul>{self.links(3, 20, pick.choice([2, 6]))}</ul>")
        foot = pick.choice(["<footer>{}</footer>", '<div class="footer">{}</div>'])
        columns = "".join(
            f"<div><h4>{self.words(1, 3)}</h4><ul>{self.links(3, 5)}</ul></div>" for _ in range(4)
        )
        foot = foot.format(
            pick.choice(
                [columns, f"<ul>{self.links(2, 9)}</ul>", self.prose(1, 2), self.links(2, 5, form="{} ")]
            )
        )
        main = pick.choice(["<main>{}</main>", '<div id="content">{}</div>', "<div>{}</div>", "{}"])
        main = main.format(self.maybe(f"<h1>{self.words(1, 4)}</h1>", 0.7) + content)
        body = self.maybe(head, 0.7) + main + self.maybe(side, 0.4) + self.maybe(foot, 0.7)
        return f"<!doctype html><title>Page</title><body>{body}".encode()

    def values(self, at: int) -> Values:
        pick = self.chance
        return {
            "title": f"{self.words(1, 5)} x{'abcdefghij'[at // 10]}{'abcdefghij'[at % 10]}z",
            "name": self.words(2, 2).title(),
            "price": f"${pick.randint(3, 300)}.{pick.randint(10, 99)}",
            "date": f"{pick.randint(2001, 2025)}-0{pick.randint(1, 9)}-{pick.randint(10, 28)}",
            "text": self.words(5, 25) + ".",
            "count": str(pick.randint(1, 5000)),
            "link": f'href="/item/{at}"',
        }

    def list_page(self) -> tuple[bytes, list[list[str]]]:
        """A page, and the values of each of its records."""
        pick = self.chance
        outer, record = pick.choice(_LISTS)
        if pick.random() < 0.1:
            outer, record = "<div>{}</div>", self._labelled_record()
        count = pick.choice([2, 3, 3, 4, 4, 5, 6, 8, 10, 12, 20, 30])
        extras = pick.sample(["name", "price", "date", "text", "count"], 3)
        rows = [self.values(at) for at in range(count)]
        rows = [row | dict(zip("abc", (row[extra] for extra in extras), strict=True)) for row in rows]
        stripes = (record, record.replace("=odd", "=even"))
        parts = [stripes[at % 2].format(**row) for at, row in enumerate(rows)]
        arrange: Callable[[], str] = pick.choice(
            [lambda: outer.format("".join(parts))] * 2
            + [lambda: self._in_sections(outer, parts)] * 2 * (count > 5)
            + [lambda: self._in_grid(parts)]
            * 2
            * (count > 3 and record.startswith(("<div", "<article", "<p><a")))
        )
        pager = self.maybe(
            '<div class="pager"><b>1</b> <a href="?p=2">2</a> <a href="?p=2">Next</a></div>', 0.3
        )
        truth = [
            [row[key] for key in ("title", "a", "b", "c", "text") if f"{{{key}}}" in record] for row in rows
        ]
        end = self.references() if count > 5 and pick.random() < 0.15 else pager
        return self.page(self.maybe(self.prose(1, 2), 0.3) + arrange() + end), truth

    def _labelled_record(self) -> str:
        """A record of a few labelled lines, or of very many."""
        pick = self.chance
        around, line = pick.choice(_LABELLED)
        values = ["{a}", "{b}", "{c}", *["{count}"] * pick.choice([0, 2, 8, 30, 100])]
        lines = "".join(
            line.format(f"{self.words(1, 2)}", f"{value} {at}") for at, value in enumerate(values)
        )
        title = pick.choice(["<h3>{title}</h3>", "<h2><a {link}>{title}</a></h2>", ""])
        lines = lines if title else line.format("Name", "{title}") + lines
        return f"<div class=entry>{title}{around.format(lines)}</div>"

    def _in_grid(self, parts: list[str]) -> str:
        around, row, cell = self.chance.choice(
            [("<table>{}</table>", "<tr>{}", "<td>{}"), ("{}", "<div class=row>{}</div>", "{}")]
        )
        if "<td>" in cell:
            parts = [part[5:-6] if part.startswith("<div>") else part for part in parts]
        cells, width = list(map(cell.format, parts)), self.chance.randint(2, 4)
        rows = (row.format("".join(cells[at : at + width])) for at in range(0, len(cells), width))
        return around.format("".join(rows))

    def _in_sections(self, outer: str, parts: list[str]) -> str:
        uneven = sorted(self.chance.sample(range(1, len(parts)), self.chance.randint(1, len(parts) // 2)))
        step = self.chance.randint(2, 4)
        cuts = self.chance.choice([uneven, uneven, range(step, len(parts), step)])
        section = self.chance.choice(
            [
                '<div class="day"><div class="date">{}</div>{}</div>',
                "<section><h2>{}</h2>{}</section>",
                "<h2>{}</h2>{}",
                "<div><!--{}-->{}</div>",
                "<b>{}</b><br>{}",
            ]
        )
        spans = zip([0, *cuts], [*cuts, len(parts)], strict=True)
        dated = self.chance.random() < 0.6
        headings = (f"{day + 1} March 2024" if dated else self.words(1, 2) for day in range(len(parts)))
        return "".join(section.format(next(headings), outer.format("".join(parts[a:b]))) for a, b in spans)

    def listless_page(self) -> bytes:
        """An essay, a notice or a form."""
        form = "".join(
            f"<p><label>{self.words(1, 2)}</label><input></p>" for _ in range(self.chance.randint(2, 5))
        )
        essay = self.prose(2, 12)
        letter = "<br><br>".join(self.words(10, 60) for _ in range(self.chance.randint(2, 6)))
        return self.page(
            self.chance.choice(
                [essay, f"<article>{essay}</article>", self.prose(1, 2), f"<form>{form}</form>", letter]
            )
        )


_LABELLED = [
    ("{}", "<p><b>{}:</b> {}</p>"),
    ("{}", "<div class=line><span class=key>{}</span><span class=value>{}</span></div>"),
    ("<dl>{}</dl>", "<dt>{}</dt><dd>{}</dd>"),
    ("<ul>{}</ul>", "<li>{}: {}</li>"),
    ("<table>{}</table>", "<tr><th>{}<td>{}"),
]
_LISTS = [
    ("<ul>{}</ul>", "<li><a {link}>{title}</a></li>"),
    ("<ol>{}</ol>", "<li>{title}</li>"),
    ("<ul>{}</ul>", "<li>{title} - {a}</li>"),
    ("<ul>{}</ul>", "<li><a {link}>{title}</a> <span>{a}</span></li>"),
    ("<ul>{}</ul>", "<li><b>{title}</b> {a} <i>{b}</i></li>"),
    (
        '<ul class="results">{}</ul>',
        '<li class="hit"><h3><a {link}>{title}</a></h3><p>{a}</p><span class="k">{b}</span></li>',
    ),
    (
        "<div>{}</div>",
        '<div class="card"><h2>{title}</h2><span class="one">{a}</span><span class="two">{b}</span></div>',
    ),
    ("{}", '<div class="entry"><span class="name">{title}</span> <span class="k">{a}</span></div>'),
    (
        "{}",
        '<article><img src="/i{count}"><h2><a {link}>{title}</a></h2><p>{a}</p>'
        "<p>{b}</p><button>Add</button></article>",
    ),
    ("<div>{}</div>", '<a class="tile" {link}><div>{title}</div><div>{a}</div></a>'),
    (
        "<div>{}</div>",
        "<div><h3>{title}</h3><dl><dt>One</dt><dd>{a}</dd><dt>Two</dt><dd>{b}</dd><dt>Six</dt><dd>{c}</dd></dl></div>",
    ),
    (
        "<div>{}</div>",
        "<div><h3>{title}</h3><ul><li>One: {a}</li><li>Two: {b}</li><li>Six: {c}</li></ul></div>",
    ),
    (
        "<div>{}</div>",
        "<div><h3>{title}</h3><table><tr><th>One<td>{a}<tr><th>Two<td>{b}<tr><th>Six<td>{c}</table></div>",
    ),
    (
        "<div>{}</div>",
        "<div><h3>{title}</h3><p>{a}</p><ul><li><a href=/t>{name}</a>"
        "<li><a href=/u>Tag {count}</a></ul></div>",
    ),
    (
        "<div>{}</div>",
        "<div class=match><h3>{date}</h3><p class=team><b>{title}</b> <i>{count}</i></p>"
        "<p class=team><b>{a}</b> <i>1</i></p></div>",
    ),
    ("<dl>{}</dl>", "<dt>{title}</dt><dd>{a}</dd>"),
    ("<dl>{}</dl>", "<dt><a {link}>{title}</a></dt><dd>{a}</dd><dd>{b}</dd>"),
    ("<div>{}</div>", "<h3><a {link}>{title}</a></h3><p>{text}</p>"),
    ("{}", "<h3>{title}</h3><p class=k>{a}</p><p>{b}</p>"),
    (
        "<div>{}</div>",
        "<h4>{title}</h4><div class=p>{a}</div><div class=q>{b}</div><span>{c}</span><p>{text}</p><hr>",
    ),
    ("<table><tr><th>One<th>Two<th>Six</tr>{}</table>", "<tr><td>{title}<td>{a}<td>{b}</tr>"),
    ("<table>{}</table>", "<tr><td><a {link}>{title}</a><td>{a}</tr>"),
    (
        "<table><tr><th>One<th>Two<th>Six</tr>{}</table>",
        "<tr><td>{count}<td><a {link}>{title}</a><td><a href=/w/{count}>{name}</a></tr>",
    ),
    ("<table>{}</table>", "<tr><td><a {link}>{title}</a><td>{a}</tr><tr><td colspan=2>{text}</tr>"),
    ("<table>{}</table>", "<tr class=top><td>{title}<td>{a}</tr><tr class=sub><td>{b}<td>{c}</tr>"),
    (
        "<table>{}<tr><td><td><a href=?p=2>More</a></table>",
        "<tr class=top><td>{count}.<td class=k><a {link}>{title}</a>"
        "<tr><td><td class=sub>{a} | <a href=/c{count}>{b}</a>",
    ),
    (
        "<table>{}</table>",
        "<tr><td>{count}<td><a {link}>{title}</a><tr><td><td><small>{a}</small> {b}<tr class=gap>",
    ),
    ("<table>{}</table>", "<tr class=odd><td>{count}<td><a {link}>{title}</a><td>{a}</tr>"),
    ("<div>{}</div>", "<h2>{title}</h2><div class=body><span>{a}</span><p>{text}</p></div>"),
    (
        "<pre><a href=?N>Name</a> <a href=?M>Changed</a> <a href=?S>Size</a>"
        "<hr><a href=../>Up</a>  -\n{}</pre>",
        "<a {link}>{title}</a>  {date} 10:15  {count}K\n",
    ),
    ("<div>{}</div>", "<b>{title}</b> {a}<br>"),
    ("<p>{}</p>", "<a {link}>{title}</a> - {a} <i>{b}</i><br>"),
    ("<div>{}</div>", "{date} <a {link}>{title}</a><br>"),
    ("<div>{}</div>", "{title} | {price} | {a}<br>"),
    ("<div>{}</div>", "<font size=4><b>{title}</b></font><br><font color=gray>{a}</font><br>{b}<br><br>"),
    ("<div>{}</div>", "{title}<br>{date}<br>{a}<hr>"),
    ("<div>{}</div>", "<b>{title}</b> <i>{a}</i> <font color=red>{b}</font> "),
    ("{}", "<p><a {link}>{title}</a><br>{a}<br>{b}</p>"),
    ("{}", "<p><b>{title}</b>, {a}</p>"),
    ("{}", "<div><a {link}>{title}</a><br>{a}</div>"),
    (
        "<table><tr><th>One<th>Two<th>Six</tr>{}</table>",
        "<tr><td>{a}<td>{b} [<a href=/f{count}>PDF</a>]<td>{title} <a {link}>Details</a></tr>",
    ),
    ("{}", "<p><b>One:</b> {title}</p><p><b>Two:</b> {a}</p><p><b>Six:</b> {b}</p>"),
    ("<table>{}</table>", "<tr><td>One<td><a {link}>{title}</a><tr><td>Two<td>{a}<tr><td>Six<td>{b}"),
    ("<div>{}</div>", "<a {link}>{count}</a> {title}<br>"),
    ("<div>{}</div>", "<font face=arial><a {link}>{title}</a> ({a})<br>{text}<br><br>"),
]
