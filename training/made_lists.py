"""Invented lists in the plain layouts that few labelled pages have: labelled lines, bylines and series.

They weigh less than real pages in training, and count in no figure.
"""

import re
from collections.abc import Callable, Iterator
from random import Random

import xqmid
from training.list_examples import MADE, ListExample, scorer

_WORDS = """amber autumn bridge candle copper desert echo field garden glass harbour island journey
lantern letter meadow mirror night orchard paper quiet river salt shadow silver stone storm tide valley window
winter""".split()
_FIRST = "Ada Ben Cora Dev Eva Finn Gia Hugo Ines Jon Kira Leo Mina Nils Omar Pia".split()
_LAST = "Abel Brandt Costa Duval Evans Fischer Gray Holm Ito Jensen Kim Lopez Moreau Novak".split()
_TOWNS = "Leeds Lyon Porto Graz Austin Perth Malmö Turin Ghent Dayton Halifax".split()
_MONTHS = "January February March April May June July August September October November December".split()
_CLUTTER = (
    *('<a href="/b/{n}">Read more</a>', "<button>Add to cart</button>", '<a href="/c?add={n}">Buy now</a>'),
    *('<div><h4>Share:</h4><a href="/share/{n}">Tweet</a></div>', "<div><span>Rating:</span></div>"),
    *('<div><span class="name">{title}</span></div>', '<a href="/b/{n}">Details</a>'),
)
#: A record's markup and true values, given a source of values.
_Part = Callable[[Random], tuple[str, dict[str, str]]]


def _phrase(chance: Random, least: int, most: int) -> str:
    return " ".join(chance.sample(_WORDS, chance.randint(least, most)))


def _date(chance: Random, style: int) -> str:
    year, month, day = chance.randint(2022, 2025), chance.randint(1, 12), chance.randint(1, 28)
    name = _MONTHS[month - 1]
    return (f"{year}-{month:02}-{day:02}", f"{day} {name} {year}", f"{name[:3]} {day}, {year}")[style % 3]


def _money(chance: Random, style: int) -> str:
    whole, cents = chance.randint(2, 90), chance.randint(0, 99)
    return (f"${whole}.{cents:02}", f"{whole},{cents:02} €", f"{whole},500원", f"£{whole}")[style % 4]


#: For each role: its labels, and how to make a value in one of a site's styles.
_VALUES: dict[str, tuple[str, Callable[[Random, int], str]]] = {
    "author": ("Author Writer By", lambda chance, _: f"{chance.choice(_FIRST)} {chance.choice(_LAST)}"),
    "date": ("Date Posted Published", _date),
    "deadline": ("Closes Deadline", _date),
    "price": ("Price Cost", _money),
    "location": ("Location Place", lambda chance, _: chance.choice(_TOWNS)),
    "publisher": ("Publisher", lambda chance, _: f"{chance.choice(_WORDS).title()} Press"),
    "category": ("Category Section", lambda chance, _: chance.choice(_WORDS[:6]).title()),
    "gtin": (
        "ISBN",
        lambda chance, _: f"978-0-{chance.randint(10, 99)}-{chance.randint(10**5, 10**6 - 1)}-1",
    ),
    "sku": ("SKU Code", lambda chance, _: f"{chance.choice('ABKX')}-{chance.randint(1000, 9999)}"),
    "comments": ("Comments", lambda chance, _: f"{chance.randint(2, 300)} comments"),
    "reviews": ("Reviews", lambda chance, _: f"{chance.randint(2, 900)} reviews"),
    "area": ("Area", lambda chance, _: f"{chance.randint(20, 190)} m²"),
    "rooms": ("Rooms", lambda chance, _: f"{chance.randint(2, 7)} rooms"),
    "file-size": ("Size", lambda chance, _: f"{chance.randint(1, 40)}.{chance.randint(0, 9)} MB"),
    "description": ("Summary", lambda chance, _: f"The {_phrase(chance, 8, 18)}."),
}
#: The roles that a value shows by itself.
_EVIDENT = ("author", "date", "price", "comments", "reviews", "area", "rooms", "file-size", "location")
#: A wrapper for all the values, and the markup of each.
_LABELLED = (
    *(
        ("{}", "<p>{label}: {value}</p>"),
        ("{}", "<b>{label}:</b> {value} "),
        ("{}", "<b>{label}</b>: {value}<br>"),
    ),
    *(("<p>{}</p>", "{label}: {value}<br>"), ("<dl>{}</dl>", "<dt>{label}</dt><dd>{value}</dd>")),
    *(("{}", "<div><span>{label}</span> <span>{value}</span></div>"), ("<p>{}</p>", "{label}: {value} | ")),
    *(
        ("<p>{}</p>", '{label}: <a href="/x">{value}</a> <span>|</span> '),
        ("<p>{}</p>", "<i>{label}:</i> {value}, "),
    ),
    *(("{}", '<div class="fact"><div class="v">{value}</div><div class="k">{label}</div></div>'),),
    *(("<p>{}</p>", '<span title="{label}">{value}</span> '), ("{}", '<span class="{role}">{value}</span> ')),
)
_SIGNED = (
    *(
        '<span><svg><use href="#{role}"/></svg> {value}</span>',
        '<span><img src="/i.png" alt="{role}"> {value}</span>',
    ),
    *(
        '<span title="{role}">{value}</span>',
        '<a href="/r/{value}/{role}">{value}</a>',
        '<span><i class="icon-{role}"></i>{value}</span>',
    ),
)
_NESTED = (
    ("<ul>{}</ul>", '<li><span class="seller">{}</span> <span class="price">{}</span></li>'),
    ("<table>{}</table>", "<tr><td>{}</td><td>{}</td></tr>"),
    ("<div>{}</div>", "<p><i>{}</i> <b>{}</b></p>"),
)


def _side_by_side(roles: list[str], site: Random) -> _Part:
    """Values one after another, with labels, or else in their own elements or between marks."""
    wrapper, markup = site.choice(_LABELLED)
    mark = ""
    if set(roles) <= set(_EVIDENT) and site.random() < 0.7:
        wrapper, markup, mark = site.choice(
            [("<p>{}</p>", "{value}", each) for each in (" | ", " · ", " - ", ", ")]
        )
        if site.random() < 0.4:
            wrapper, markup, mark = "{}", site.choice(("<p>{value}</p>", "<span>{value}</span>")), " "
    labels = {role: site.choice(_VALUES[role][0].split()) for role in roles}
    style, optional = site.randrange(12), site.choice([*roles, "", ""]) * (not mark or "<" in markup)

    def make(chance: Random) -> tuple[str, dict[str, str]]:
        kept = [role for role in roles if role != optional or chance.random() < 0.6]
        values = {role: _VALUES[role][1](chance, style) for role in kept}
        parts = [markup.format(label=labels[role], value=values[role], role=role) for role in kept]
        return wrapper.format(mark.join(parts).removesuffix(" | ").removesuffix(", ")), values

    return make


def _byline(site: Random) -> _Part:
    opening, joint = site.choice(("by", "By", "Posted by")), site.choice((", ", " and "))
    ending, style, most = (
        site.choice(("", " on {}", " | {}", ", {}")),
        site.randrange(3),
        site.choice((1, 2, 3)),
    )
    markup = site.choice(('<a href="/people">{}</a>', "<span>{}</span>", *["{}"] * (most == 1)))

    def make(chance: Random) -> tuple[str, dict[str, str]]:
        people = [_VALUES["author"][1](chance, 0) for _ in range(chance.randint(1, most))]
        date = _date(chance, style)
        html = f"<p>{opening} {joint.join(map(markup.format, people))}{ending.format(date)}</p>"
        return html, {"author": " ".join(people), **({"date": date} if ending else {})}

    return make


def _tags(site: Random) -> _Part:
    opening, joint = site.choice(("Tags: ", "Tagged ", "")), site.choice((" ", ", "))

    def make(chance: Random) -> tuple[str, dict[str, str]]:
        tags = _phrase(chance, 1, 3).split()
        links = joint.join(f'<a href="/tag/{tag}">{tag}</a>' for tag in tags)
        return f"<div>{opening}{links}</div>", {"tags": " ".join(tags)}

    return make


def _sale(site: Random) -> _Part:
    style = site.randrange(4)
    sale = site.choice(("<del>{}</del> <ins>{}</ins>", "<s>{}</s> {}", "<del>{}</del> → <strong>{}</strong>"))

    def make(chance: Random) -> tuple[str, dict[str, str]]:
        now, before = sorted(
            (_money(chance, style), _money(chance, style)), key=lambda each: (len(each), each)
        )
        if chance.random() < 0.5:
            return f"<p>{now}</p>", {"price": now}
        return f"<p>{sale.format(before, now)}</p>", {"price": now, "old-price": before}

    return make


def _counts(site: Random) -> _Part:
    """Bare numbers that icons, tooltips or links tell apart. Any of them may be missing."""
    roles = site.choice(
        (("rooms", "bathrooms", "floor"), ("votes", "comments", "views"), ("likes", "replies"))
    )
    markup = site.choice(_SIGNED)

    def make(chance: Random) -> tuple[str, dict[str, str]]:
        values = {
            role: str(chance.randint(1, 9 if "rooms" in roles else 300))
            for role in roles
            if chance.random() < 0.75
        }
        return (
            f"<p>{' '.join(markup.format(role=role, value=value) for role, value in values.items())}</p>",
            values,
        )

    return make


def _offers(site: Random) -> _Part:
    """Records within the record."""
    whole, row = site.choice(_NESTED)
    style = site.randrange(4)

    def make(chance: Random) -> tuple[str, dict[str, str]]:
        offers = [
            (f"{chance.choice(_WORDS).title()} Store", _money(chance, style))
            for _ in range(chance.randint(1, 3))
        ]
        sellers, prices = zip(*offers, strict=True)
        return whole.format("".join(row.format(*each) for each in offers)), {
            "seller": " ".join(sellers),
            "price": " ".join(prices),
        }

    return make


def _highlight(text: str, word: str, tag: str) -> str:
    """A search's word, marked wherever it stands."""
    return re.sub(f"(?i){word}", rf"<{tag}>\g<0></{tag}>", text) if tag else text


def _layout(site: Random) -> list[_Part]:
    parts, roles = [], site.sample(sorted(_VALUES), site.randint(1, 6))
    if site.random() < 0.3:
        parts.append(_byline(site))
        roles = [role for role in roles if role not in ("author", "date")]
    if site.random() < 0.2:
        parts.append(_sale(site))
        roles = [role for role in roles if role != "price"]
    elif site.random() < 0.1:
        parts.append(_offers(site))
        roles = [role for role in roles if role != "price"]
    if site.random() < 0.15:
        parts.append(_counts(site))
        roles = [role for role in roles if role not in ("rooms", "comments")]
    groups = [role for role in roles if role in _EVIDENT], [role for role in roles if role not in _EVIDENT]
    parts += [_side_by_side(each, site) for each in (groups if site.random() < 0.5 else [roles]) if each]
    parts += [_tags(site)] * (site.random() < 0.2)
    site.shuffle(parts)
    return parts


def made_examples(count: int = 200) -> Iterator[ListExample]:
    for number in range(count):
        site = Random(number)
        parts, clutter = _layout(site), site.choice([*_CLUTTER, *[""] * 5])
        heading = site.choice(('<h3><a href="/b/{n}">{title}</a></h3>', '<a href="/b/{n}">{title}</a><br>'))
        items, truth = [], []
        tag = site.choice(("em", "b", "mark", *[""] * 20))
        for n in range(site.randint(4, 12)):
            title, made = _phrase(site, 2, 5).title(), [part(site) for part in parts]
            inside = "".join(html for html, _ in made)
            shown = _highlight(title, title.split()[n % 2], tag) if n % 4 else title
            items.append(f"<li>{(heading + inside + clutter).format(n=n, title=shown)}</li>")
            truth.append(
                {"title": title} | {role: value for _, values in made for role, value in values.items()}
            )
        page = xqmid.load(
            f"<ul>{''.join(items)}</ul>".encode(), url="https://made.example/", encoding="utf-8"
        )
        roles = {role: role for record in truth for role in record}
        records = page.body.elements[0].elements
        yield ListExample(f"made-{number}", MADE, page, records, scorer().spellings(truth), roles, True)
