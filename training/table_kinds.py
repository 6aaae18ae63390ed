"""Made-up tables of the kinds that today's sites have."""

from collections.abc import Iterator
from random import Random

from training.table_examples import LINKS, PEOPLE, PLACES, SENTENCES, THINGS, Truth, link, row

_DATA: Truth = {"meaningful": True}
_LAYOUT: Truth = {"meaningful": False}
_PICTURE = "<img src=a.png>"


def kinds(count: int) -> Iterator[tuple[str, Truth]]:
    """Each table's HTML, with its answer in the corpus's terms. They are the same at every call."""
    random = Random(2)
    makers = (_credits, _cast, _threads, _plans, _statement, _abbreviations, _unfilled, _profile, _timeline)
    others = (_clauses, _wrapped, _mail, _post, _toolbar, _masthead)
    for at in range(count):
        rows, truth = (*makers, *others)[at % (len(makers) + len(others))](random)
        yield f"<table>{''.join(f'<tr>{each}' for each in rows)}</table>", truth


def _some(random: Random, least: int = 2) -> range:
    return range(random.choice((least, least, least + 1, least + 2, least + 5)))


def _credits(random: Random) -> tuple[list[str], Truth]:
    """The facts of a film or a firm, where many values are links and some are missing."""
    labels = ["Director", "Starring", "Country", "Studio", "Genre", "Founder", "Regie", "жанр", "감독"]
    style, colon = random.choice((("td", ":"), ("b", ":"), ("b", ""), ("th", "")))
    rows = []
    for label in random.sample(labels, len(_some(random, 3))):
        names = ", ".join(link(random.choice((PEOPLE, PLACES))(random)) for _ in range(random.randint(1, 3)))
        value = random.choice((names, names, THINGS(random), str(random.randint(1950, 2030))))
        rows.append(row([label + colon], style) + row([value]))
    rows.insert(1, row([f"Fax{colon}"], style) + row([""]))
    return rows[:: random.choice((1, 1, -1))], _DATA | {"head_rows": 0, "head_cols": 1}


def _profile(random: Random) -> tuple[list[str], Truth]:
    """Bare labels in words that are not known as heads, beside values of all sorts."""
    labels = random.choice(
        (
            "商号 代表者 創業 従業員数 事業内容 電話",
            "상호 대표 설립일 직원수 주소 전화",
            "Firma Inhaber Gründung Beschäftigte Anschrift Telefon",
            "Владелец Основана Штат Адрес Телефон Отрасль",
        )
    ).split()
    values = [
        PEOPLE(random),
        "2004年6月",
        f"{random.randint(5, 900)}名",
        f"{PLACES(random)} 4-1",
        "03-5550-0100",
    ]
    values = [THINGS(random), *random.sample(values, random.randint(2, 5))]
    return [row(list(pair)) for pair in zip(labels, values, strict=False)], _DATA | {
        "head_rows": 0,
        "head_cols": 1,
    }


def _timeline(random: Random) -> tuple[list[str], Truth]:
    when, first = random.choice(("{}", "May {}", "3 June {}")), random.randint(1850, 1980)
    texts = (". ".join(SENTENCES(random) for _ in range(random.randint(1, 3))) for _ in _some(random, 3))
    return [row([when.format(first + 7 * at), text]) for at, text in enumerate(texts)], _DATA | {
        "head_rows": 0
    }


def _cast(random: Random) -> tuple[list[str], Truth]:
    between, role = random.choice(([], ["..."], ["as"])), random.choice((str, str, link))
    rows = [row([_PICTURE, link(PEOPLE(random)), *between, role(PEOPLE(random))]) for _ in _some(random, 5)]
    title = ["<td colspan=4>Cast"] * random.randint(0, 1)
    return title + rows, _DATA if between or role is str else {}


def _threads(random: Random) -> tuple[list[str], Truth]:
    """A forum's topics, where nearly all is a link."""
    count, head = random.choice((str, link)), random.choice((str, link))
    heads = row([head(each) for each in ("Topic", "Replies", "Last post")], random.choice(("td", "b", "th")))
    rows = [
        row(
            [
                link(SENTENCES(random)),
                count(str(random.randint(0, 900))),
                f"{link(f'10/{random.randint(10, 28)} 14:30')}<br>{link(PEOPLE(random))}",
            ]
        )
        for _ in _some(random, 4)
    ]
    return [heads, *rows], _DATA | {"head_rows": 1, "head_cols": 0}


def _plans(random: Random) -> tuple[list[str], Truth]:
    """What each plan includes, in ticks."""
    plans = ["Free", "Plus", "Team", "Business"][: random.randint(2, 4)]
    marks = random.choice((("✓", "✓", "–"), ("Yes", "No"), ("X", "X", ""), ("●", "●", "○", "10 GB")))
    style = random.choice(("td", "b", "th"))
    rows = [row([THINGS(random), *(random.choice(marks) for _ in plans)]) for _ in _some(random, 3)]
    buttons = [row(["", *(link("Sign up") for _ in plans)])] * random.randint(0, 1)
    return [row([random.choice(("", "Feature")), *plans], style), *rows, *buttons], _DATA | {
        "head_rows": 1,
        "head_cols": 1,
    }


def _statement(random: Random) -> tuple[list[str], Truth]:
    """Figures under years or sizes, which are figures too."""
    first, step = random.choice(((2019, 1), (2024, -1), (1990, 10), (1, 1), (10, 10)))
    across = [str(first + step * at) for at in range(random.randint(2, 5))]
    corner, most = random.choice(("", "Year", "Item", "($ millions)")), random.choice((90, 9000))
    rows = [
        row([THINGS(random), *(f"{random.randint(1, most):,}" for _ in across)]) for _ in _some(random, 3)
    ]
    return [row([corner, *across], random.choice(("td", "b"))), *rows], _DATA | {
        "head_rows": 1,
        "head_cols": 1,
    }


def _abbreviations(random: Random) -> tuple[list[str], Truth]:
    between = random.choice(([], [], ["="], ["–"]))
    names = {PLACES(random) for _ in _some(random, 4)} | {"Quito", "Riga"}
    return [row([name[:3].upper(), *between, name]) for name in sorted(names)], _DATA | {"head_rows": 0}


def _unfilled(random: Random) -> tuple[list[str], Truth]:
    """Heads over a line that says there is nothing to show."""
    heads = random.sample(["Date", "Name", "Location", "Cost", "Status", "Type"], random.randint(3, 5))
    note = random.choice(("No results found", "Nothing is scheduled at this time", "No data"))
    rows = [row(heads, random.choice(("td", "b", "th"))), f"<td colspan={len(heads)}>{note}"]
    return rows, _DATA | {"head_rows": 1, "head_cols": 0}


def _clauses(random: Random) -> tuple[list[str], Truth]:
    """Paragraphs beside their numbers."""
    mark, order = random.choice(("{}.", "({})", "{}", "[{}]")), random.choice((1, 1, -1))
    marks = random.choice(("123456789", "abcdefghi"))
    texts = (". ".join(SENTENCES(random) for _ in _some(random, 3)) for _ in _some(random))
    return [row([mark.format(marks[at]), text][::order]) for at, text in enumerate(texts)], _LAYOUT


def _wrapped(random: Random) -> tuple[list[str], Truth]:
    """One list, set in columns."""
    item, across = random.choice((THINGS, PLACES)), range(random.randint(2, 4))
    bullet = random.choice(("", "", "• ", _PICTURE))
    return [row([bullet + item(random) for _ in across]) for _ in _some(random)], _LAYOUT


def _mail(random: Random) -> tuple[list[str], Truth]:
    """A newsletter's teasers."""
    rows = [
        row([f"<h3>{THINGS(random)}</h3><p>{SENTENCES(random)}.<p>{link('Read more')}" for _ in range(2)])
        for _ in range(random.randint(1, 3))
    ]
    top = row([random.choice((_PICTURE, THINGS(random))), link("View in browser")])
    return [top, *rows, f"<td colspan=2>Sent from {PLACES(random)}. {link('Unsubscribe')}"], _LAYOUT


def _post(random: Random) -> tuple[list[str], Truth]:
    """One post of a forum, beside its author."""
    author = f"<b>{PEOPLE(random)}</b><br>Member<br>Posts: {random.randint(1, 900)}"
    text = "<br>".join(f"{SENTENCES(random)}." for _ in _some(random))
    top = row([f"Posted {random.randint(1, 28)} May 2021, 10:15", f"#{random.randint(1, 40)}"])
    return [top, row([author, text]), row([link("Back to top"), link("Quote")])], _LAYOUT


def _masthead(random: Random) -> tuple[list[str], Truth]:
    extras = [f"Phone {random.randint(100, 999)} 0100", link(LINKS(random)), _PICTURE, link(LINKS(random))]
    first, second = random.sample(extras, 2)
    return [row([f"<h1>{PLACES(random)} Hotel</h1>", first]), row([SENTENCES(random), second])], _LAYOUT


def _toolbar(random: Random) -> tuple[list[str], Truth]:
    """A menu of which some items are out of use, and so no links."""
    across = range(random.randint(2, 4))
    return [row([random.choice((str, link))(LINKS(random)) for _ in across]) for _ in _some(random)], _LAYOUT
