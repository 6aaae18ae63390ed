"""A made-up book shop whose pages can be written in many ways, for tests of drift and repair."""

import random
from datetime import date, timedelta

import xqmid

_WORDS = [
    "river",
    "garden",
    "winter",
    "stone",
    "letter",
    "harbour",
    "shadow",
    "orchard",
    "lantern",
    "voyage",
    "meadow",
    "signal",
    "island",
    "clock",
]
_FIRST = [
    "Ann",
    "Bo",
    "Cleo",
    "Dev",
    "Edda",
    "Finn",
    "Gita",
    "Hugo",
    "Ines",
    "Jon",
    "Kira",
    "Lars",
    "Mina",
    "Noor",
]
_LAST = [
    "Example",
    "Sample",
    "Madeup",
    "Notreal",
    "Fictive",
    "Standin",
    "Dummy",
    "Nobody",
    "Invented",
    "Pretend",
    "Mock",
]
CARD = (
    '<li class="book"><h3 class="title"><a href="/b/{id}">{title}</a></h3>'
    '<span class="author">{author}</span> '
    '<span class="price">${price}</span> <span class="published">{day:%d %B %Y}</span></li>'
)
PLAIN_CARD = (
    '<li class="book"><h3><a href="/b/{id}">{title}</a></h3><p>{author}</p><p>{blurb}</p><p>${price}</p></li>'
)
COLUMNS = {
    "Title": "{title}",
    "Author": "{author}",
    "Ordered": "{day:%Y-%m-%d}",
    "Due": "{due:%Y-%m-%d}",
    "Price": "${price}",
}
DETAIL = (
    '<div class="product"><h1>{title}</h1><p class="price">${price}</p><dl><dt>Author:</dt><dd>{author}</dd>'
    "<dt>Published:</dt><dd>{day:%d %B %Y}</dd><dt>Pages:</dt><dd>{pages}</dd></dl>"
    '<p class="blurb">{blurb}</p></div>'
)


def books(seed, count=10):
    chance = random.Random(seed)

    def book(number):
        one, two, three = chance.sample(_WORDS, 3)
        title = chance.choice(
            [f"The {one} of the {two}", f"A {one} in {two} and {three}", f"Notes on a {one} {two}"]
        )
        day = date(2015, 1, 1) + timedelta(chance.randrange(3000))
        return {
            "id": seed * 100 + number,
            "title": title,
            "author": f"{chance.choice(_FIRST)} {chance.choice(_LAST)}",
            "price": f"{chance.randrange(5, 90)}.{chance.randrange(100):02}",
            "day": day,
            "due": day + timedelta(chance.randrange(5, 60)),
            "pages": chance.randrange(100, 900),
            "blurb": f"It tells of a {one} and a {two}, and of the {three} after {number + 2} years.",
        }

    return [book(number) for number in range(count)]


def framed(content, heading="<h1>Our books</h1>"):
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8"><title>Paper Moon Books</title><body>'
        '<header><a href="/">Paper Moon Books</a> <span class="cart">0 items</span>'
        '<nav><a href="/new">New</a> '
        f'<a href="/help">Help</a></nav></header><main>{heading}{content}</main>'
        "<footer><p>Paper Moon Books, 1 Nowhere Lane. All rights reserved.</p></footer></body></html>"
    )


def cards(records, card=CARD, holder='<ul id="books">{}</ul>'):
    return holder.format(entries(records, card))


def entries(records, card=CARD):
    return "".join(card.format(**each) for each in records)


def table(records, columns=COLUMNS):
    heads = "".join(f"<th>{head}</th>" for head in columns)
    row = "<tr>" + "".join(f"<td>{cell}</td>" for cell in columns.values()) + "</tr>"
    return f"<table><thead><tr>{heads}</tr></thead><tbody>{entries(records, row)}</tbody></table>"


def page(content, **frame):
    return xqmid.load(framed(content, **frame).encode(), url="https://shop.example/books")


def detail(book, template=DETAIL):
    return page(template.format(**book), heading="")


OBSTACLES = {
    "login page": '<title>Sign in</title><h1>Sign in</h1><form><input type="password"></form>',
    "error page": "<title>404 Not Found</title><h1>Not Found</h1>",
    "maintenance": '<title>Shop</title><ul id="books"><li class="book"><h3 class="title">'
    "We are down for maintenance</h3></li></ul>",
    "captcha": "<title>Just a moment...</title><p>Checking your browser before you go on.</p>",
    "consent": "<title>Before you continue</title><h1>We use cookies</h1><button>Accept all</button>",
}
