"""Made-up tables that mislead: data that looks like layout, and page furniture that looks like data."""

from collections.abc import Iterator
from random import Random

from training.table_examples import LINKS, PEOPLE, PLACES, SENTENCES, THINGS, Truth, link, row

_SETTINGS = (
    "Name",
    "Provider",
    "Purpose",
    "Default",
    "Context",
    "Status",
    "Zweck",
    "Anbieter",
    "기본값",
    "모듈",
)
_SIGNS = ("%a", "%h", "-v", "--all", "X", "+", "Ctrl+C", "AVE", "404", "max_age", "id", "timeout")


def lookalikes(count: int) -> Iterator[tuple[str, Truth]]:
    """Each table's HTML, with its answer in the corpus's terms. They are the same at every call."""
    random = Random(1)
    makers = (
        _settings,
        _legend,
        _stacked,
        _directory,
        _two_sides,
        _navbox,
        _listing,
        _gallery,
        _sign_up,
        _byline,
        _pager,
    )
    for at in range(count):
        rows, truth = makers[at % len(makers)](random)
        yield f"<table>{''.join(f'<tr>{each}' for each in rows)}</table>", truth


def _some(random: Random, least: int = 2) -> range:
    return range(random.choice((least, least, least + 1, least + 2, least + 5)))


def _settings(random: Random) -> tuple[list[str], Truth]:
    """The card of a directive, a cookie or a product, whose labels or values may be links."""
    style, colon = random.choice(("th", "th", "b", "td")), random.choice(("", ":"))
    label = link if style == "th" and random.random() < 0.5 else str
    values = (SENTENCES, SENTENCES, THINGS, PLACES, lambda r: link(THINGS(r)))
    names = random.sample(_SETTINGS, len(_some(random)))
    rows = [row([label(name + colon)], style) + row([random.choice(values)(random)]) for name in names]
    return rows, {"meaningful": True, "head_rows": 0, "head_cols": 1}


def _legend(random: Random) -> tuple[list[str], Truth]:
    code = random.choice(("<code>{}</code>", "<code>{}</code>", "{}", "<b>{}</b>"))
    return [
        row([code.format(sign), SENTENCES(random)]) for sign in random.sample(_SIGNS, len(_some(random, 3)))
    ], {"meaningful": True, "head_rows": 0, "head_cols": 1}


def _stacked(random: Random) -> tuple[list[str], Truth]:
    """Heads of plain cells that run over two rows, perhaps under a title."""
    style, across = random.choice(("td", "td", "b")), range(random.randint(2, 5))
    words = (
        ("Initial", "Average", "Net", "Last", "Total", ""),
        ("Price", "Weight", "(kg)", "Change", "Count"),
    )
    title = [f"<td colspan={len(across) + 1}><b>{THINGS(random)}</b>"] * random.randint(0, 1)
    heads = [
        row([corner, *(random.choice(level) for _ in across)], style)
        for corner, level in zip(("", "Name"), words, strict=True)
    ]
    body = [
        row([PEOPLE(random), *(str(random.randint(1, 900) / 10) for _ in across)]) for _ in _some(random, 3)
    ]
    return title + heads + body, {"meaningful": True, "head_rows": len(title) + 2}


def _directory(random: Random) -> tuple[list[str], Truth]:
    icon = random.choice(([], ["<img src=a.png>"]))
    rows = [
        row([*icon, f"{PLACES(random)} {THINGS(random)} Society", link(f"www.{PEOPLE(random)}.example")])
        for _ in _some(random, 3)
    ]
    return rows, {"meaningful": True, "head_rows": 0}


def _two_sides(random: Random) -> tuple[list[str], Truth]:
    heads = random.choice((["Pros", "Cons"], ["Before", "After"], ["Question", "Answer"], ["Do", "Avoid"]))
    rows = [row([SENTENCES(random), SENTENCES(random)]) for _ in _some(random)]
    return [row(heads, random.choice(("th", "b"))), *rows], {
        "meaningful": True,
        "head_rows": 1,
        "head_cols": 0,
    }


def _navbox(random: Random) -> tuple[list[str], Truth]:
    between, style = random.choice((" · ", "<li>", " | ")), random.choice(("th", "b"))
    rows = [
        row([PLACES(random)], style) + row([between.join(link(THINGS(random)) for _ in _some(random, 3))])
        for _ in _some(random)
    ]
    return [f"<th colspan=2>{link('v')} {link('t')} {link(LINKS(random))}", *rows], {"meaningful": False}


def _listing(random: Random) -> tuple[list[str], Truth]:
    """Source code beside its line numbers."""
    lines = ("import os", "x = load(path)", "for each in items:", "}", "return total / n;", "if (a) {", "end")
    code = random.choice(("<code>{}</code>", "<pre>{}</pre>", "<span class=line>{}</span>"))
    first, numbers = random.choice((1, 1, 40, 215)), random.choice((1, 1, 2))
    rows = [row([str(first + at)] * numbers + [code.format(random.choice(lines))]) for at in _some(random, 3)]
    return rows, {"meaningful": False}


def _gallery(random: Random) -> tuple[list[str], Truth]:
    across = range(random.randint(2, 4))
    caption = random.choice((THINGS, SENTENCES))
    rows = [row([f"<img src=a.png><br>{caption(random)}" for _ in across]) for _ in _some(random)]
    return rows, {"meaningful": False}


def _sign_up(random: Random) -> tuple[list[str], Truth]:
    style = random.choice(("th", "td"))
    names = random.sample(_SETTINGS, len(_some(random, 3)))
    return [row([name], style) + row([f"<input> {SENTENCES(random)}"]) for name in names], {
        "meaningful": False
    }


def _byline(random: Random) -> tuple[list[str], Truth]:
    top = row([f"{random.randint(1, 28)} May 2021", f"{link(LINKS(random))} | {link(LINKS(random))}"])
    return [top, row([f"By {PEOPLE(random)}", f"<img src=a.png> {random.randint(1, 400)}"])], {
        "meaningful": False
    }


def _pager(random: Random) -> tuple[list[str], Truth]:
    """The head or foot of a page of a manual."""
    steps = row([link("Prev"), random.choice(("", link("Up"))), link("Next")])
    titles = row(
        [f"{random.randint(1, 9)}.2. {THINGS(random)}", link("Home"), f"Chapter 4. {THINGS(random)}"]
    )
    return random.choice(([steps, titles], [f"<th colspan=3>{THINGS(random)}", steps])), {"meaningful": False}
