"""Made-up tables with known answers, for what the corpus lacks: small, clean tables styled by CSS alone."""

from collections.abc import Callable, Iterator
from random import Random
from typing import Any

Truth = dict[str, Any]
Cell = Callable[[Random], str]


def _one_of(choices: str) -> Cell:
    return lambda random: random.choice(choices.split(", "))


PEOPLE = _one_of(
    "Ann, Bo Lind, Carla Ruiz, Dev, Emeka Obi, Fay, Gus Olsen, Hana, Ivo Petrov, June, 김하늘, Lea"
)
THINGS = _one_of(
    "Lamp, Oak desk, Kettle, Bolt M8, Pear, Blue mug, Tent, Rye bread, Cable, Atlas, Stool, 공책"
)
PLACES = _one_of(
    "Oslo, Lima, Busan, New Delhi, Accra, Perth, Lyon, North, South, Peru, Kenya, San Jose, Graz"
)
_STATES = _one_of("Yes, No, Open, Closed, Red, Green, Steel, In stock, Sold out, Engineer, Editor, Large")
SENTENCES = _one_of(
    "Sets how long to wait for an answer, Folds flat for storage, The name shown to other members, "
    "Comes with a spare lid and two filters for hard water, Not used any more, Turns logging on or off"
)
LINKS = _one_of("Home, About us, News, Products, Contact, Help, Log in, Site map, Jobs, Privacy, Blog, Next")
_NAMING: dict[str, Cell] = {
    **dict.fromkeys(("Name", "Player", "Author", "Owner", "Speaker", "이름"), PEOPLE),
    **dict.fromkeys(("Product", "Item", "Model", "Part", "Fruit", "Artikel"), THINGS),
    **dict.fromkeys(("City", "Region", "Country", "Station", "Branch"), PLACES),
}
_DESCRIBING: dict[str, Cell] = {
    **dict.fromkeys(("Qty", "Age", "Score", "Stock", "Wins", "Pages"), lambda r: str(r.randint(1, 99))),
    **dict.fromkeys(
        ("Price", "Cost", "Fee", "Salary"), lambda r: f"${r.randint(1, 900)}.{r.randint(10, 99)}"
    ),
    **dict.fromkeys(("Population", "Visitors", "Sales"), lambda r: f"{r.randint(900, 9_000_000):,}"),
    **dict.fromkeys(("Date", "Joined", "Released"), lambda r: f"20{r.randint(10, 29)}-0{r.randint(1, 9)}-14"),
    **dict.fromkeys(("Weight", "Net weight", "Load"), lambda r: f"{r.randint(1, 80) / 10} kg"),
    **dict.fromkeys(("Code", "SKU", "Room"), lambda r: f"{r.choice('ABKX')}-{r.randint(100, 999)}"),
    **dict.fromkeys(("Status", "Colour", "Role", "Material", "Available"), _STATES),
    **dict.fromkeys(("Description", "Notes", "Purpose"), SENTENCES),
    **dict.fromkeys(("Origin", "Capital", "Office"), PLACES),
}


def examples(count: int) -> Iterator[tuple[str, Truth]]:
    """Each table's HTML, with its answer in the corpus's terms. They are the same at every call."""
    random = Random(0)
    makers = (_listing, _listing, _listing, _key_value, _matrix, _menu, _shell, _form)
    for at in range(count):
        rows, truth = makers[at % len(makers)](random)
        yield f"<table{random.choice(('', '', ' border=1', ' width=100%'))}>{rows}</table>", truth


def row(cells: list[str], style: str = "td") -> str:
    opening, closing = {"td": ("<td>", "</td>"), "th": ("<th>", "</th>"), "b": ("<td><b>", "</b></td>")}[
        style
    ]
    return "".join(opening + cell + closing for cell in cells)


def link(text: str) -> str:
    return f'<a href="/{len(text)}">{text}</a>'


def _listing(random: Random) -> tuple[str, Truth]:
    naming = random.choice(list(_NAMING))
    heads = random.sample(list(_DESCRIBING), random.choice((1, 1, 2, 2, 3, 5)))
    style = random.choice(("th", "th", "b", "td", "td", ""))
    name = link if random.random() < 0.25 else str
    other = name if style == "th" and random.random() < 0.5 else str
    body = [
        row([name(_NAMING[naming](random)), *(other(_DESCRIBING[each](random)) for each in heads)])
        for _ in range(random.choice((2, 2, 3, 3, 4, 8)) + 2 * (not style))
    ]
    if not style:
        return "<tr>" + "<tr>".join(body), {"head_rows": 0} | ({"meaningful": True} if heads[1:] else {})
    top = f"<tr>{row([naming, *heads], style)}"
    if style == "th" and random.random() < 0.5:
        top = f"<thead>{top}</thead>"
    return top + "<tr>" + "<tr>".join(body), {"meaningful": True, "head_rows": 1, "head_cols": 0}


def _key_value(random: Random) -> tuple[str, Truth]:
    columns = _NAMING | _DESCRIBING
    labels = [random.choice(list(_NAMING)), *random.sample(list(_DESCRIBING), random.randint(1, 6))]
    style, colon = random.choice(("th", "b", "td")), random.choice(("", ":"))
    rows = (f"<tr>{row([label + colon], style)}{row([columns[label](random)])}" for label in labels)
    return "".join(rows), {"meaningful": True, "head_rows": 0, "head_cols": 1}


def _matrix(random: Random) -> tuple[str, Truth]:
    heads = random.choice(("Q1 Q2 Q3 Q4", "2021 2022 2023 2024", "Mon Tue Wed Thu", "Basic Plus Pro Team"))
    across = heads.split()[: random.randint(2, 4)]
    value = _DESCRIBING[random.choice(("Qty", "Price", "Sales", "Status"))]
    style = random.choice(("th", "b", "td"))
    side = random.choice((style, "td"))
    body = (
        f"<tr>{row([PLACES(random)], side)}{row([value(random) for _ in across])}"
        for _ in range(random.randint(2, 5))
    )
    return f"<tr>{row(['', *across], style)}{''.join(body)}", {
        "meaningful": True,
        "head_rows": 1,
        "head_cols": 1,
    }


def _menu(random: Random) -> tuple[str, Truth]:
    width, style = random.randint(2, 4), random.choice(("th", "b"))
    rows = (row([link(LINKS(random)) for _ in range(width)]) for _ in range(random.randint(2, 4)))
    top = random.choice(("", "", f"<tr>{row([LINKS(random) for _ in range(width)], style)}"))
    return top + "<tr>" + "<tr>".join(rows), {"meaningful": False}


def _shell(random: Random) -> tuple[str, Truth]:
    menu = random.choice(("<br>", "<li>", " | ")).join(
        link(LINKS(random)) for _ in range(random.randint(2, 6))
    )
    menu = random.choice((menu, menu, LINKS(random)))
    text = "".join(f"<p>{SENTENCES(random)}. {SENTENCES(random)}.</p>" for _ in range(random.randint(1, 3)))
    inner = f"<table>{_listing(random)[0]}</table>"
    main = random.choice((text, f"<h2>{THINGS(random)}</h2>{text}", inner, text + inner))
    banner = random.choice(
        (
            "<td colspan=2><h1>Our shop</h1>",
            f"<td><img src=a.png><td>{menu}",
            "<td colspan=2>Welcome",
            "<td>Our shop<td>Hello",
        )
    )
    foot = random.choice(
        ("", "<tr><td colspan=2>© 2020 Our shop", f"<tr><td>© Our shop<td>{link('Contact')}")
    )
    return f"<tr>{banner}<tr><td>{menu}<td>{main}{foot}", {"meaningful": False}


def _form(random: Random) -> tuple[str, Truth]:
    labels = random.sample(list(_NAMING | _DESCRIBING), random.randint(2, 5))
    style, colon = random.choice(("th", "td", "td")), random.choice(("", ":"))
    hints = ("", "", "", " (required)", " as on your card")
    rows = (f"<tr>{row([label + colon], style)}<td><input>{random.choice(hints)}" for label in labels)
    return "".join(rows) + random.choice(("", "<tr><td><td><button>Send</button>")), {"meaningful": False}
