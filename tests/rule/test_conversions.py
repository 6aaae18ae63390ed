"""Types are inferred in Python and values are converted in XQuery: these tests hold the two together."""

import random
import shutil
import subprocess
from datetime import date, datetime, timedelta
from decimal import Decimal

import pytest
import xmlschema
from babel import dates, numbers
from lxml import etree

from xqmid.engine.saxon import run_rule
from xqmid.page.outline import squeeze
from xqmid.pattern import Field, Pattern, ValueType
from xqmid.rule.conversions import element
from xqmid.rule.printer import print_query
from xqmid.rule.schema import print_schema
from xqmid.values import infer_type
from xqmid.xquery import literal

LANGUAGES = "en en-GB en-IN de de-CH fr es pt-BR it nl ru pl cs sv fi tr hu el uk id vi hi ko ja zh"

# The language, the values learnt from, what they become, and what later values become. A dash is nil.
CASES = [
    (
        "",
        "$1,250.00|$5|Sold out",
        "1250.00 USD|5 USD|-",
        {"€5": "5 EUR", "-$5": "-5 USD", "$12⁹⁹": "12.99 USD"},
    ),
    (
        "",
        "$5.00",
        "5.00 USD",
        dict.fromkeys(["1.250 €", "$1.250,00", "$5 - $10", "$9 $5", "$1.2k", "$1,234¹"], "-"),
    ),
    ("", "$12⁹⁹|$1,299⁰⁰|$12.⁹⁹", "12.99 USD|1299.00 USD|12.99 USD", {"$12⁹": "-", "$12.99¹²": "-"}),
    ("", "1.250,00 €|12,- €|12⁹⁹ €|12€99", "1250.00 EUR|12 EUR|12.99 EUR|12.99 EUR", {"5,-10 €": "-"}),
    ("", "1.250 €|990 €", "1250 EUR|990 EUR", {"−9,50 €": "-9.50 EUR", "1,250 €": "-"}),
    ("", "₹1,25,000|Rs.1,200.50", "125000 INR|1200.50 INR", {}),
    ("", "CHF 1'250.50|CHF 12.–|CHF 1’000.00", "1250.50 CHF|12 CHF|1000.00 CHF", {}),
    ("", "12,000원|5,000원~|3만원", "12000 KRW|5000 KRW|-", {}),
    ("", "¥1,200|300円", "1200 JPY|300 JPY", {}),
    ("", "¥12.50", "12.50 CNY", {}),
    ("zh-TW", "1,300元", "1300 TWD", {}),
    ("en-CA", "$5|US$6|$7.00 USD", "5 CAD|6 USD|7.00 USD", {}),
    ("sv", "1 299 kr|499:-", "1299 SEK|499 SEK", {}),
    ("", "49,50 kr", "49.50", {}),
    ("", "From $5|$7|$8|Save $2", "5 USD|7 USD|8 USD|-", {}),
    ("", "$0.125|$12.50", "0.125 USD|12.50 USD", {}),
    (
        "",
        "-5|−6|+7|1,000",
        "-5|-6|7|1000",
        dict.fromkeys(["007", "1.5", "1,23", "1,234¹", "1-2", "9" * 19], "-"),
    ),
    ("", "1,5|2,25|1.000,5", "1.5|2.25|1000.5", {"1.5": "-", "1,000.5": "-"}),
    ("", ".300|-.5", "0.300|-0.5", {}),
    ("", "12 replies|1,234 replies", "12|1234", {"1 reply": "1", "12 views": "-", "1.2k replies": "-"}),
    ("", "조회 34|조회 1,234", "34|1234", {"추천 3": "-"}),
    ("", "12%|-5.5%", "12|-5.5", {}),
    ("", "١٢٣|４５", "123|45", {}),
    (
        "",
        "Mar 5th, 2016",
        "2016-03-05",
        {"Sunday, the 1st of May 2016": "2016-05-01", "31 February 2015": "-"},
    ),
    (
        "",
        "4 March 2015",
        "2015-03-04",
        dict.fromkeys(["March 4-6, 2015", "Before 4 May 2015", "3/4/2015"], "-"),
    ),
    ("", "24.12.2015|03.04.2015", "2015-12-24|2015-04-03", {"03/04/2015": "-", "12.24.2015": "-"}),
    ("en", "12/25/15|01/02/16", "2015-12-25|2016-01-02", {"01/02/68": "-"}),
    ("ko", "15.03.04|15.12.24|14:30", "2015-03-04|2015-12-24|-", {}),
    ("de", "4. April 2015", "2015-04-04", {"Mo., 2. März 2015": "2015-03-02", "4. Dez. 2015": "2015-12-04"}),
    ("fi", "4 Mar 2015", "2015-03-04", {"4. marraskuuta 2015": "2015-11-04"}),
    ("", "Posted on May 5, 2016", "2016-05-05", {"Deleted on May 5, 2016": "-"}),
    ("", "通過日期：2020-11-20", "2020-11-20", {}),
    ("", "mar. 4 avril 2015 à 14h30", "2015-04-04T14:30:00", {"1er mars 2015 à 9h05": "2015-03-01T09:05:00"}),
    (
        "",
        "2015년 3월 4일 (수) 오후 3:05",
        "2015-03-04T15:05:00",
        {"2015년 3월 5일 (목) 오전 12:05": "2015-03-05T00:05:00"},
    ),
    (
        "",
        "2015-03-04T10:00:00Z|Wed, 04 Mar 2015 10:00:00 -0500|10:00 PST April 4, 2015|4 Mar 2015 12am GMT+9",
        "2015-03-04T10:00:00Z|2015-03-04T10:00:00-05:00|2015-04-04T10:00:00-08:00|2015-03-04T00:00:00+09:00",
        dict.fromkeys(
            ["4 Mar 2015 10:00-12:00", "4 Mar 2015 25:00", "4 Mar 2015", "4 Mar 2015 10:00 +99"], "-"
        ),
    ),
    (
        "",
        "https://a.example/ü?q=1|ftp://b.example",
        "https://a.example/ü?q=1|ftp://b.example",
        {"http://a/%": "-"},
    ),
]


def listed(texts):
    return ", ".join(map(literal, texts))


def query(columns, namespace=""):
    """A record for each (type, texts), with an element for each text, and the pattern of that output."""
    fields = tuple(Field(".", f"v{n}", repeated=True, type=kind) for n, (kind, _) in enumerate(columns))
    records = [
        f"<item>{{ for $text in ({listed(texts)}) return {element(each.name, each.type)} }}</item>"
        for each, (_, texts) in zip(fields, columns, strict=True)
    ]
    pattern = Pattern(".", fields, namespace=namespace)
    return print_query(pattern, f"<records>{''.join(records)}</records>"), pattern


def convert(columns):
    return etree.fromstring(run_rule(query(columns)[0], "<a/>"))


def shown(record):
    return [" ".join(filter(None, [each.text or "-", each.get("currency")])) for each in record]


@pytest.mark.parametrize(("language", "texts", "values", "later"), CASES, ids=[case[1] for case in CASES])
def test_values(language, texts, values, later):
    texts = texts.split("|")
    [record] = convert([(infer_type(texts, language=language), [*texts, *later])])
    assert shown(record) == [*values.split("|"), *later.values()]
    assert [each.get("text") for each in record] == [*texts, *later]


def test_further_attributes_come_along():
    body = f"""let $text := "$5" return {element("price", infer_type(["$5"]), 'attribute href { "x" }')}"""
    xml = run_rule(print_query(Pattern(".", ()), body), "<a/>")
    assert xml == '<price href="x" currency="USD" text="$5">5</price>'


def spelt_columns(language, rng):
    """(reader of XML's spelling, values, their texts as the language's standard spells them)."""
    locale = language.replace("-", "_")
    for count in (1, 12):
        wholes = [rng.randrange(-50, 10 ** rng.randint(2, 7)) for _ in range(count)]
        amounts = [Decimal(whole).scaleb(-2) for whole in wholes]
        moments = [datetime(1990, 1, 1) + timedelta(minutes=rng.randrange(20_000_000)) for _ in range(count)]
        days = [moment.date() for moment in moments]
        yield int, wholes, [numbers.format_decimal(each, locale=locale) for each in wholes]
        yield Decimal, amounts, [numbers.format_decimal(each, "#,##0.00", locale=locale) for each in amounts]
        for code, values in (("EUR", amounts), ("GBP", amounts), ("KRW", wholes)):
            yield Decimal, values, [numbers.format_currency(each, code, locale=locale) for each in values]
        for width in ("medium", "long", "full"):
            yield date.fromisoformat, days, [dates.format_date(day, width, locale) for day in days]
        clocks = [f"{dates.format_date(each, 'long', locale)} {each:%H:%M}" for each in moments]
        yield datetime.fromisoformat, moments, clocks


@pytest.mark.parametrize("language", LANGUAGES.split())
def test_whatever_inference_accepts_is_converted_to_the_right_value(language):
    columns = [
        (read, values, [squeeze(text) for text in texts])
        for read, values, texts in spelt_columns(language, random.Random(language))
    ]
    typed = [(infer_type(column[2], language=language), *column) for column in columns]
    typed = [column for column in typed if column[0].name != "text"]
    assert sum(len(texts) > 1 for *_, texts in typed) == len(columns) / 2, "only a lone value may be in doubt"
    records = convert([(kind, texts) for kind, _, _, texts in typed])
    for record, (_, read, values, texts) in zip(records, typed, strict=True):
        assert [each.text and read(each.text) for each in record] == values, texts


def damaged_columns():
    rng = random.Random(7)
    pieces = [*"0123456789 .,:-−+/#%[]$€⁹'’tz\t😀\\", "9" * 25, "pm", "00", "://"]
    for language, texts, _, later in CASES:
        damaged = []
        for text in rng.choices([*texts.split("|"), *later], k=40):
            place = rng.randrange(len(text) + 1)
            damaged.append(text[:place] + rng.choice(pieces) + text[place + rng.randrange(2) :])
        yield infer_type(texts.split("|"), language=language), [*texts.split("|"), *later, *damaged]
    yield ValueType("money"), ["$" + "1" * 5000, "x" * 5000]


@pytest.mark.parametrize("namespace", ["", "urn:example"])
def test_damaged_text_never_raises_and_is_always_valid(namespace):
    source, pattern = query(list(damaged_columns()), namespace)
    root, schema = etree.fromstring(run_rule(source, "<a/>")), print_schema(pattern)
    etree.XMLSchema(etree.fromstring(schema.encode())).assertValid(root)
    xmlschema.XMLSchema(schema).validate(root)


def test_basex_gives_the_same_values(need, tmp_path):
    need(shutil.which("basex"), "BaseX")
    columns = list(damaged_columns())
    (tmp_path / "rule.xq").write_text(query(columns)[0], encoding="utf-8")
    subprocess.run(["basex", "-o", "out.xml", "rule.xq"], cwd=tmp_path, check=True, capture_output=True)
    theirs = etree.parse(tmp_path / "out.xml").getroot()
    assert [shown(record) for record in theirs] == [shown(record) for record in convert(columns)]
