"""Pages for tests: a site's furniture around some content, and the records that xqmid finds there."""

from lxml import etree

import xqmid

URL = "https://shop.example/books/list.php?q=xml"
TITLES = [
    "The Salt Road",
    "Winter in Glass",
    "A Map of Small Rivers",
    "Nine Lanterns",
    "Letters to a Lighthouse",
    "The Quiet Engine",
    "Orchards of the North",
    "What the Tide Keeps",
]
AUTHORS = [
    "Ann Example",
    "Bo Sample",
    "Cy Mockup",
    "Dee Fictional",
    "Eli Standin",
    "Fay Nobody",
    "Gus Madeup",
    "Hal Unreal",
]
PRICES = ["12.50", "8.99", "31.00", "19.95", "5.25", "44.10", "27.40", "16.75"]
_MENU = "Home Books Music Films Toys Garden Offers Gifts Stores Contact Help".split()


def each(template, count=6, start=0):
    """The template filled in for each of some books, by {n}, {title}, {author}, {price} and {date}."""
    return [
        template.format(n=n, title=TITLES[n], author=AUTHORS[n], price=PRICES[n], date=f"2024-03-{n + 13}")
        for n in range(start, start + count)
    ]


def site(*content, head=""):
    """A page with a menu that is longer than its list, a sidebar and a footer."""
    links = "".join(f'<li><a href="/{word.lower()}">{word}</a></li>' for word in _MENU)
    html = (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>Books</title>{head}'
        f"<header><nav><ul>{links}</ul></nav></header><main><h1>Books</h1>{''.join(content)}</main>"
        f"<aside><h2>Departments</h2><ul>{links}</ul></aside><footer><p>Shop Example, all rights reserved</p></footer>"
    )
    return xqmid.load(html.encode(), url=URL)


def cards(*insides, count=6, head=""):
    """A list whose records take turns at holding `insides` below their headline."""
    items = [
        each(
            f'<li class="book"><h3><a href="/b/{{n}}">{{title}}</a></h3>{insides[n % len(insides)]}</li>',
            1,
            n,
        )[0]
        for n in range(count)
    ]
    return site("<ul>", *items, "</ul>", head=head)


def extracted(page, rule=None):
    """The root of a rule's output, which must be valid. Without a rule, one is learnt from the page."""
    rule = rule or xqmid.learn([page])
    root = rule.extract(page).root
    etree.XMLSchema(etree.fromstring(rule.xsd.encode())).assertValid(root)
    return root


def column(root, path):
    """Each record's first value at `path`; None where it has none."""
    return [record.findtext(path) for record in root]


def names(root):
    return {element.tag for record in root for element in record.iterdescendants()}
