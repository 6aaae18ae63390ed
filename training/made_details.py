"""Small sites of detail pages made at random, in the layouts and languages that the pool has few of.

Each true value is marked with `data-truth`, which no feature reads.
"""

import json
import random
import re

from training.made_pages import Maker
from xqmid.mine.detail.amounts import read_numbers
from xqmid.roles.vocabulary import roles

_MONEY = (
    "${}.{}",
    "£{}.{}",
    "€{}.{}",
    "{},{} €",
    "{},{} zł",
    "{},{} kr",
    "R$ {},{}",
    "{}{} руб.",
    "{},{}0원",
    "CHF {}.{}",
    *("R {}.{}", "{},{} kn", "KSh {},{}0", "{}.{}0đ", "{},{} RSD", "{}.{} ر.س", "{},{}0 تومان", "{},{} сом"),
    *(
        "{}<sup>{}</sup> €",
        "<i>$</i><i>{}.</i><i>{}</i>",
        "<i>{},{}</i> <i>lei</i>",
        "<b>{}</b> <i>,{}</i> <i>€</i>",
        "<i>$</i> <b>{}</b> <sup>{}</sup>",
        "<b>{}</b><sup>€{}</sup>",
        "Rs. {}.{}",
        "{},{} € *",
    ),
)
#: Amounts that a product page shows beside its price, and how they compare with it.
_OFFERS = (
    ("Free delivery on orders over {}", 0),
    ("Orders over {} ship free.", 0),
    ("Versandkostenfrei ab {}", 0),
    ("Livraison offerte dès {} d'achat", 0),
    ("Бесплатная доставка от {}", 0),
    ("Earn rewards for every {} that you spend with our card", 0),
    ("Add a two-year protection plan for {}", 0.1),
    ("Save {} instantly!", 0.2),
    ("Sie sparen {}", 0.2),
    ("or 4 interest-free payments of {} with Paylater", 0.25),
    ("ou 10x de {} sem juros", 0.1),
    ("From {} per month", 0.08),
    ("10 or more {}", 0.9),
    ("({} / kg)", 2.5),
    *((form, 0.8) for form in ("Ex Tax: {}", "{} ex VAT", "{} netto", "{} bez DPH", "{} HT", "{} excl. btw")),
)
_TAXED = ("inc VAT", "inkl. MwSt.", "TTC", "brutto", "s DPH", "(税込)", "each", "/ шт", "IVA incluido")
_DATES = ("{d} March {y}", "May {d}, {y}", "{y}-04-{d}", "{d}.06.{y}", "{y}年3月{d}日", "07/{d}/{y}")
_BUY = ("Add to cart", "In den Warenkorb", "Ajouter au panier", "В корзину", "장바구니", "Comprar", "Order")
_STOCK = ("In stock", "Out of stock", "Auf Lager", "В наличии", "Only 3 left", "Sold out", "Available")
_FACTS = (
    ("<p>{}</p>", "<b>{}:</b> {}<br>"),
    ("<ul>{}</ul>", "<li>{}: {}</li>"),
    ("<div>{}</div>", "<p>{}: {}</p>"),
    ("<div>{}</div>", "<div><strong>{}:</strong> {}</div>"),
    ("<p>{}</p>", "{}: {} &nbsp; "),
    ("<dl>{}</dl>", "<dt>{}</dt><dd>{}</dd>"),
    ("<table>{}</table>", "<tr><th>{}</th><td>{}</td></tr>"),
    ("<table>{}</table>", "<tr><td>{}</td><td>{}</td></tr>"),
    ("<div>{}</div>", '<div><span class="label">{}</span> <span class="value">{}</span></div>'),
)
#: For each subject: what a page may show by itself, and what under a label.
_SUBJECTS = {
    "product": ("price brand availability rating sku", "sku sku brand weight color gtin model availability"),
    "article": ("author date category", ""),
    "thing": (
        "date subtitle other",
        "director genre country year duration publisher author date price other",
    ),
    "bare": ("other other company author date", ""),
    "work": ("author date", ""),
    "sheet": ("", "brand weight color model other other size"),
    "job": ("company location date phone", "company location salary job-type deadline phone other"),
}


class SiteMaker(Maker):
    """Makes the pages of the site that its seed stands for. `style` decides what all of them share."""

    def __init__(self, seed: int, number: int) -> None:
        super().__init__(1000 * seed + number)
        self.style, self._seed = random.Random(seed), seed
        self._fixed = Maker(seed)
        self._money, self._date = self.style.choice(_MONEY), self.style.choice(_DATES)
        self._cents, self.price, self.former = self.chance.choice(["00", "99", "50"]), "", ""
        self._has_classes = self.style.random() < 0.6

    def amount(self, whole: int = 0) -> str:
        return self._money.format(whole or self.chance.randint(3, 400), self._cents)

    def value(self, role: str) -> str:
        pick = self.chance
        digits = str(pick.randint(1000, 10 ** pick.randint(4, 9)))
        spelt = (
            f"AB {digits}",
            self.words(2, 2).replace(" ", "-").upper(),
            f"00-{digits}",
            f"{pick.choice(['USB', 'USD', 'RM'])}{digits[:4]}",
        )
        special = {
            "sku": pick.choice(
                [digits, f"KT-{digits[:3]}", f"B{digits}X", f"{digits[:3]}.{digits[1:]}", *spelt]
            ),
            "model": f"XR{digits[:3]}",
            "gtin": str(pick.randint(10**12, 10**13)),
            "availability": pick.choice(_STOCK),
            "rating": f"{pick.randint(2, 4)}.{pick.randint(0, 9)} / 5",
            "weight": f"{pick.randint(2, 900)} g",
            "year": str(pick.randint(1950, 2024)),
            "duration": f"{pick.randint(20, 200)} min",
            "phone": f"(212) 555-{digits[:4]}",
        }
        kind = roles()[role].kind if role in roles() else "text"
        day = self._date.format(d=pick.randint(10, 28), y=pick.randint(2001, 2025))
        usual = {"money": self.amount(), "date": day}.get(kind) or self.words(1, 2).title()
        return special.get(role, usual)

    def mark(self, role: str, text: str, tag: str = "span") -> str:
        name = f' class="{role}"' if self._has_classes and role != "other" else ""
        return f'<{tag}{name} data-truth="{role}">{text}</{tag}>'

    def label(self, role: str) -> str:
        name = self.style.choice(roles()[role].names) if role in roles() else self._fixed.words(1, 2)
        return name.replace("-", " ").capitalize()

    def prices(self) -> str:
        """A price, perhaps beside a former one, a saving, an instalment or the cost of shipping."""
        style, whole = self.style, self.chance.randint(20, 400)
        self.price = self.amount(whole)
        now = self.mark("price", self.price, style.choice(["span", "b", "div", "strong"]))
        now += f" <small>{style.choice(_TAXED)}</small>" * (style.random() < 0.2)
        cut = int(whole * self.chance.uniform(0.1, style.choice([0.5, 0.5, 1, 1, 8])))
        former = self.former = self.amount(whole + cut)
        percent = style.choice(["", "", f"<span>-{round(100 * cut / (whole + cut))}%</span>"])
        old = self.mark("old-price", former, style.choice(["del", "s", "span", "span"]))
        if self._has_classes and style.random() < 0.4:
            name, old = style.choice(["old", "was", "regular"]), old.replace("old-", "", 1)
            old = f'<span class="{name}-price">{old}</span>'
        label = self.label("old-price")
        parts = style.choice(
            [
                *[[now]] * 4,
                [f"<p>{self.label('price')}: {now}</p>"],
                [f"<p>{self._fixed.words(1, 1)}: {now}</p>"],
                [f"<p>{label}: {old}</p>", now],
                [f"<p>{self._fixed.words(1, 1)}: {old}</p>", f"<p>{self._fixed.words(1, 1)}: {now}</p>"],
                *[[style.choice(["", label]), old, now, percent]] * 2,
                [f"{style.choice([label, self._fixed.words(1, 1)])}:", old, "<br>Now:", now],
                [now, style.choice(["", label]), old, percent],
                [now, "-", self.mark("other", former)],
            ]
        )
        more = (
            f"({self.amount(int(whole * style.choice([0.8, 0.13, 1.15, 7.5])))})",
            f"<small>Save {self.mark('saving', self.amount(cut))}</small>",
            f"<p>or 12 x {self.mark('monthly-payment', self.amount(whole // 12))}</p>",
            f"<p>{self.label('shipping')} {self.mark('shipping', self.amount(4))}</p>",
        )
        shown = f"<div>{' '.join([*parts, *(each for each in more if style.random() < 0.15)])}</div>"
        return self.offers(whole, 0.3) + shown * (style.random() < 0.92) + self.offers(whole, 0.6)

    def offers(self, whole: int, chance: float) -> str:
        """Perhaps a line with an amount that is not the price."""
        form, share = self.style.choice(_OFFERS)
        amount = self.amount(max(1, int(whole * share)) if share else 50)
        amount = self.style.choice(["{}", "{}", "<span>{}</span>"]).format(amount)
        return f"<p>{form.format(amount)}</p>" * (self.style.random() < chance)

    def others(self, priced: bool) -> str:
        """Related records or comments."""
        style = self.style
        heading = style.choice(
            ["Related", "You may also like", "Comments", "Ähnliche Artikel", self._fixed.words(1, 2)]
        )
        item = style.choice(
            [
                '<li><a href="/o/{0}">{1}</a> {2}</li>',
                '<div class="card"><h3><a href="/o/{0}">{1}</a></h3>{2}</div>',
                '<div><a href="/o/{0}">{1}</a> {2}</div>',
            ]
        )
        name = "price" if priced else "date"
        lead = style.choice(["", "", f"{name.title()}: "])
        items = (
            item.format(at, self.words(2, 5), f'{lead}<span class="{name}">{self.value(name)}</span>')
            for at in range(style.choice([2, 3, 4, 4, 6, 8, 12, 20, 30]))
        )
        heading = f"<h2>{heading}</h2>" * (style.random() < 0.7)
        return f"<section>{heading}<div>{''.join(items)}</div></section>"

    def detail_page(self) -> bytes:
        style, title = self.style, self.words(1, 6)
        subject = style.choice([*_SUBJECTS, "product", "product", "thing"])
        bare, labelled = (each.split() for each in _SUBJECTS[subject])
        facts = list(
            dict.fromkeys(
                style.sample(labelled, style.randint(subject != "product" and 2, 5)) if labelled else ()
            )
        )
        bare = [
            role
            for role in bare
            if role not in facts and (role in ("price", "other") or subject == "work" or style.random() < 0.5)
        ]
        stated = {"@type": "Product", "name": title}
        lines = [self._show(role) for role in bare]
        around, row = style.choice(_FACTS)
        rows = "".join(row.format(self.label(role), self.mark(role, self.value(role))) for role in facts)
        table = around.format(
            rows.replace(' class="', ' title="') if style.random() < 0.5 and "label" not in row else rows
        )
        if subject == "article":
            body = self.mark("text", self.prose(3, 10), "div")
        else:
            body = style.choice(
                [
                    "",
                    self.mark("description", self.words(8, 60) + ".", "p"),
                    self.mark("description", self.prose(1, 3), "div"),
                ]
            )
        button = f"<button>{style.choice(_BUY)}</button>" * (subject == "product" and style.random() < 0.6)
        heading = f'<{(tag := style.choice(["h1"] * 6 + ["h2"]))} data-truth="title">{title}</{tag}>'
        parts = style.choice(
            [[*lines, button, body, table], [*lines, table, button, body], [table, *lines, body, button]]
        )
        priced = style.random() < (0.9 if subject == "product" else 0.3)
        early = parts.pop(0) if subject == "product" and style.random() < 0.08 else ""
        content = (
            early
            + heading
            + "".join(parts)
            + self.others(priced) * (style.random() < 0.6 or subject == "work")
        )
        call = f"<p>{self.label('phone')}: 800-555-0199</p>" * (style.random() < 0.2)
        form = f"<p><label>{self.label('date')}:</label><input> {self._fixed.words(1, 2)}</p>"
        content += form * (style.random() < 0.2)
        content = style.choice([call + content, content + call])
        head = ""
        if subject == "product" and 'truth="price"' in content and style.random() < 0.4:
            # Structured data may be stale.
            shown = self.former if re.search("<(del|s) ", content) else self.price
            price = read_numbers(re.sub("<[^>]*>", "", shown.replace("<sup>€", ".").replace("<sup>", ".")))[0]
            stated |= {"offers": {"price": price * style.choice([1, 1, 1, 1.3])}, "sku": self.value("sku")}
            stated |= {
                role: self.value(role) for role in ("color", "brand", "weight") if role not in bare + facts
            }
            head = f'<script type="application/ld+json">{json.dumps(stated)}</script>'
        frame = Maker(self._seed).page("<hr>").decode().split("<body>")[1]
        start, _, end = frame.partition("<h1>")
        frame = (start + end.partition("</h1>")[2]).replace("<hr>", content)
        frame = style.choice([frame, frame, content])
        masthead = f'<div>{self.label("phone")}: 555 0199 <a href="/cart">{self.amount(50)}</a></div>'
        frame = masthead * (style.random() < 0.3) + frame
        name = style.choice(["{}", "{} | Sitely", "{} - Sitely", "Sitely: {}", "Sitely"]).format(title)
        return f"<!doctype html><meta charset=utf-8><title>{name}</title>{head}<body>{frame}".encode()

    def _show(self, role: str) -> str:
        if role == "price":
            return self.prices()
        numbered = self.style.choice([self.label("sku"), f"{self._fixed.words(1, 1)} #"])
        lead = {"author": self.style.choice(["By ", "by ", ""]), "sku": f"{numbered} "}.get(role, "")
        return f"<div>{lead}{self.mark(role, self.value(role))}</div>"

    def pairs(self) -> str:
        """A table of things with one value each, which is built as a table of facts is."""
        style, role = self.style, self.style.choice(["price", "price", "date", "other", "weight", "phone"])
        head = f"<tr><th>{self._fixed.words(1, 1)}</th><th>{self.label(role)}</th></tr>" * (
            style.random() < 0.6
        )
        row = style.choice([each for _, each in _FACTS if each.startswith("<tr")])
        rows = (row.format(self.words(1, 2), self.value(role)) for _ in range(style.randint(4, 14)))
        return f"<table>{head}{''.join(rows)}</table>"

    def figures(self) -> str:
        """A table of named rows with several values each, under one or two rows of heads, and in sections."""
        style, pick, width = self.style, self.chance, self.style.randint(2, 5)
        kinds = style.choice([[""] * width, style.choices(["", "price", "date", "other", "weight"], k=width)])
        tag = style.choice(["th", "td"])
        heads = ([str(2020 + at) for at in range(width)], [self._fixed.words(1, 1) for _ in range(width)])
        rows = [["", *each] for each in heads[: style.randint(1, 2)]]
        lines = ["".join(f"<{tag}>{text}</{tag}>" for text in row) for row in rows]
        sections = style.choice([0, 0.3])
        for _ in range(style.randint(3, 16)):
            lines += [f"<{tag} colspan={width + 1}><b>{self.words(1, 2)}</b>"] * (pick.random() < sections)
            values = (self.value(kind) if kind else f"{pick.randint(1, 30000) / 10:,}" for kind in kinds)
            cells = "".join(f"<td>{value}</td>" for value in values)
            lines.append(f"<{tag}>{self.words(1, 3)}</{tag}>{cells}")
        return f"<table><tr>{'</tr><tr>'.join(lines)}</tr></table>"

    def notices(self) -> str:
        """Linked records that each open with a word in bold, as facts do."""
        roles_of = self.chance.choices(
            ["location", "category", "price", "other"], k=self.style.randint(5, 14)
        )
        item = '<li><b>{} {}:</b> {}. <a href="/n/{}">{}</a></li>'
        items = (
            item.format(self.label(role), self.words(1, 1), self.words(5, 12), at, self.words(1, 2))
            for at, role in enumerate(roles_of)
        )
        return f"<ul>{''.join(items)}</ul>"

    def tables(self) -> str:
        """Several tables, each under its heading."""
        kinds = [self.figures, *self.style.choices([self.figures, self.pairs], k=self.style.randint(1, 3))]
        return "".join(f"<h2>{self.words(1, 2)}</h2>{make()}" for make in kinds)

    def titled_list_page(self, title: str) -> bytes:
        """A list under a headline that the page's title repeats, perhaps with a few facts about the list."""
        maker = Maker(self._seed)
        maker.values = self.values
        table = self.style.choice([self.pairs, self.figures, self.tables])
        table = self.notices if self._seed % 7 == 0 else table
        html = (maker.page(table()) if self.style.random() < 0.35 else maker.list_page()[0]).decode()
        facts = (
            self.prose(1, 1),
            f"<p>{self.value('date')}</p>",
            f"{self.style.choice(['<p>Sort by: name</p>', ''])}<p>{self.chance.randint(5, 900)} results</p>",
        )
        intro = "".join(each for each in facts if self.style.random() < 0.3)
        if "results" in intro:
            intro += self.style.choice(["", "<h2>Most popular</h2>", "<h2>Best sellers</h2>"])
        start, found, end = html.partition("<h1>")
        html = f"{start}<h1>{title}</h1>{intro}{end.partition('</h1>')[2]}" if found else html
        return html.replace("<title>Page", f"<meta charset=utf-8><title>{title}").encode()


def make_detail_site(seed: int, count: int) -> list[bytes]:
    """So many detail pages of one site."""
    return [SiteMaker(seed, number).detail_page() for number in range(count)]


def make_list_site(seed: int, count: int) -> list[bytes]:
    """So many list pages of one site."""
    makers = [SiteMaker(seed, number) for number in range(count)]
    return [maker.titled_list_page(maker.words(1, 4)) for maker in makers]
