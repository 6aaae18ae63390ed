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
from xqmid.page import parse
from xqmid.page.outline import squeeze
from xqmid.pattern import Evidence, Field, Pattern, ValueType
from xqmid.rule.conversions import print_readers
from xqmid.rule.printer import print_query
from xqmid.rule.schema import print_schema
from xqmid.values import fit_type, infer_type, type_pattern
from xqmid.xquery import literal

LANGUAGES = "en en-GB en-IN de de-CH fr es pt-BR it nl ru pl cs sv fi tr hu el uk id vi hi ko ja zh"

# The language, the values learnt from, what they become, and what later values become. A dash is nil.
CASES = [
    (
        "",
        "$1,250.00|$5|Sold out",
        "1250.00 USD|5 USD|-",
        {"€5": "5 EUR", "-$5": "-5 USD", "$9.99 -20%": "9.99 USD", "$1.2k": "1200 USD ~", "$5 each": "5 USD"},
    ),
    (
        "",
        "$5.00",
        "5.00 USD",
        dict.fromkeys(["1.250 €", "$1.250,00", "$5 - $10", "$9 $5", "$5 CAD", "$5 off", "$1,234¹"], "-"),
    ),
    ("", "$12⁹⁹|$1,299⁰⁰|$12.⁹⁹", "12.99 USD|1299.00 USD|12.99 USD", {"$12⁹": "-", "$12.99¹²": "-"}),
    ("", "1.250,00 €|12,- €|12⁹⁹ €|12€99", "1250.00 EUR|12 EUR|12.99 EUR|12.99 EUR", {"5,-10 €": "-"}),
    ("", "1.250 €|990 €", "1250 EUR|990 EUR", {"−9,50 €": "-9.50 EUR", "1,250 €": "-"}),
    ("", "₹1,25,000|Rs.1,200.50", "125000 INR|1200.50 INR", {}),
    ("", "CHF 1'250.50|CHF 12.–|CHF 1’000.00", "1250.50 CHF|12 CHF|1000.00 CHF", {}),
    ("", "12,000원|5,000원~|3만원", "12000 KRW|5000 KRW|30000 KRW ~", {}),
    ("", "¥1,200|300円", "1200 JPY|300 JPY", {}),
    ("", "¥12.50", "12.50 CNY", {}),
    ("de", "397.000 € VB|250.000 €", "397000 EUR|250000 EUR", {"1.200,- €": "1200 EUR"}),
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
        {"1.5": "1.5", "2.5K": "2500 ~", "99+": "99 ~"}
        | dict.fromkeys(["007", "1,234¹", "1-2", "9" * 19], "-"),
    ),
    ("", "1,5|2,25|1.000,5", "1.5|2.25|1000.5", {"1.5": "-", "1,000.5": "-"}),
    ("", ".300|-.5", "0.300|-0.5", {}),
    (
        "",
        "12 replies|1,234 replies",
        "12|1234",
        {"1 reply": "1", "12 views": "-", "1.2k replies": "1200 ~", "1.5 replies": "-"},
    ),
    ("", "조회 34|조회 1,234", "34|1234", {"추천 3": "-"}),
    ("", "12%|-5.5%", "12 %|-5.5 %", {}),
    ("", "١٢٣|４５", "123|45", {}),
    (
        "",
        "Mar 5th, 2016",
        "2016-03-05",
        {"May 1st, 2016": "2016-05-01", "31 February 2015": "-"},
    ),
    (
        "",
        "4 March 2015",
        "2015-03-04",
        dict.fromkeys(["March 4-6, 2015", "Before 4 May 2015", "3/4/2015"], "-"),
    ),
    ("", "24.12.2015|03.04.2015", "2015-12-24|2015-04-03", {"03/04/2015": "-", "12.24.2015": "-"}),
    ("en", "12/25/15|01/02/16", "2015-12-25|2016-01-02", {"01/02/68": "-"}),
    ("ko", "15.03.04|15.12.24|14:30", "2015-03-04|2015-12-24|2027-01-04", {}),
    ("de", "4. April 2015", "2015-04-04", {"2. März 2015": "2015-03-02", "4. Dez. 2015": "2015-12-04"}),
    ("fi", "4 Mar 2015", "2015-03-04", {"4. marraskuuta 2015": "2015-11-04"}),
    ("", "Posted on May 5, 2016", "2016-05-05", {"Deleted on May 5, 2016": "-"}),
    ("", "通過日期：2020-11-20", "2020-11-20", {}),
    (
        "",
        "mar. 4 avril 2015 à 14h30",
        "2015-04-04T14:30:00",
        {"dim. 1er mars 2015 à 9h05": "2015-03-01T09:05:00"},
    ),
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
        dict.fromkeys(["4 Mar 2015 25:00", "4 Mar 2015 13am", "4 Mar 2015 10:00 +99"], "-"),
    ),
    (
        "",
        "https://a.example/ü?q=1|ftp://b.example",
        "https://a.example/ü?q=1|ftp://b.example",
        {"http://a/%": "-"},
    ),
    ("en", "50¢|$1.49|5¢|Free", "0.50 USD|1.49 USD|0.05 USD|0 USD", {}),
    ("en", "¥900|$11.50", "900 JPY|11.50 USD", {}),
    ("ar", "1,499.00 ر.س.|٣٨٩ ر.س.", "1499.00 SAR|389 SAR", {}),
    (
        "de",
        "397.000 €|1.600 €",
        "397000 EUR|1600 EUR",
        {"397.000 € VB": "397000 EUR", "ab 9,50 €": "9.50 EUR"},
    ),
    (
        "en",
        "$5 - $10|$90-110k|$500-2k|$7",
        "5 USD ..10|90000 USD ..110000 ~|500 USD ..2000 ~|7 USD",
        {"$9 - $5": "-"},
    ),
    ("ko", "1억 2,000만원|8,500만원", "120000000 KRW ~|85000000 KRW ~", {}),
    ("en", "500 g|750g|1.5 kg", "500 g|750 g|1500 g", {"2 l": "-", "12": "-", "250 mg": "0.25 g"}),
    ("en", "80 m²|95 m²|1,000 sq ft", "80 m²|95 m²|92.90304 m²", {}),
    ("en", "2 h|3 h|90 min", "2 h|3 h|1.5 h", {}),
    ("en", "2h 8m|1h 5m|46m", "128 min|65 min|46 min", {"3h": "180 min"}),
    ("de", "2 Zi.|3 Zi.", "2|3", {"2,5 Zi.": "2.5", "3.5 Zi.": "3.5"}),
    ("en", "4.5 out of 5|5 out of 5", "4.5|5", {"9 out of 10": "-"}),
    ("th", "18 มิถุนายน 2567|29 ก.พ. 2567", "2024-06-18|2024-02-29", {}),
    (
        "ja",
        "令和7年3月4日|令和元年5月1日|平成31年4月30日",
        "2025-03-04|2019-05-01|2019-04-30",
        {"昭和64年1月7日": "1989-01-07", "大正7年3月4日": "-"},
    ),
    (
        "fa",
        "۱۴۰۳/۰۵/۱۲|۱۴۰۳/۱۲/۳۰|۱۴۰۴/۰۱/۰۱",
        "2024-08-02|2025-03-20|2025-03-21",
        {"۱۴۰۲/۱۲/۳۰": "-", "۱۴۰۳/۰۷/۳۱": "-", "1357/11/22": "1979-02-11", "2024/08/02": "2024-08-02"},
    ),
    ("fa", "۱۲ مرداد ۱۴۰۳|۱ فروردین ۱۴۰۰", "2024-08-02|2021-03-21", {}),
    (
        "en",
        "July 13–17, 2026|February 21, 2026",
        "2026-07-13 ..2026-07-17|2026-02-21",
        {"July 27 - August 2, 2026": "2026-07-27 ..2026-08-02", "December 27–January 2, 2026": "-"},
    ),
    ("en", "13–17 July 2026|27 July – 2 Aug 2026", "2026-07-13 ..2026-07-17|2026-07-27 ..2026-08-02", {}),
    ("de", "12.03.2026 - 14.03.2026|20.–22.04.2026", "2026-03-12 ..2026-03-14|2026-04-20 ..2026-04-22", {}),
    ("ko", "2025-04-23~2025-04-30", "2025-04-23 ..2025-04-30", {"2025-04-23~미정": "-"}),
    ("ko", "상품 2종|상품 13종", "2|13", {}),
    ("de", "2 Mitbewohner(innen)|4 Mitbewohner(innen)", "2|4", {}),
    ("zh-TW", "109-10-26|110-01-05", "2020-10-26|2021-01-05", {}),
    ("en-GB", "01/12/2020|02/11/2021", "2020-12-01|2021-11-02", {}),
    (
        "en",
        "01/02/2020|01/05/2020|02/01/2020|02/03/2020|03/01/2020",
        "2020-01-02|2020-01-05|2020-02-01|2020-02-03|2020-03-01",
        {},
    ),
    ("de", "Sa, 18. Juli 2026 20:00", "2026-07-18T20:00:00", {"So, 19. Juli 2026": "2026-07-19T00:00:00 ~"}),
    (
        "en",
        "4 May 2026 6:00 pm - 9:00 pm|4 May 2026 7-9pm",
        "2026-05-04T18:00:00|2026-05-04T19:00:00",
        {
            "4 May 2026 6:30 - 9:00 pm": "2026-05-04T18:30:00",
            "4 May 2026 11:00 - 1:00 pm": "2026-05-04T11:00:00",
            "4 May 2026 9:00 - 12:00 pm": "2026-05-04T09:00:00",
            "4 May 2026 12:15 to 2 pm": "2026-05-04T12:15:00",
            "4 May 2026 10 - 2 am": "2026-05-04T22:00:00",
        },
    ),
    ("ko", "2026년 3월 6일 저녁 8시|2026년 3월 7일 낮 2시", "2026-03-06T20:00:00|2026-03-07T14:00:00", {}),
    ("ja", "2026年3月5日(木) 午後7時", "2026-03-05T19:00:00", {"2026年3月7日(土) 7時半": "-"}),
    ("ko", "2026.03.05 ~ 03.12", "2026-03-05 ..2026-03-12", {"2026.12.28 ~ 01.03": "-"}),
    ("ja", "2026年3月4日(水)～3月8日(日)", "2026-03-04 ..2026-03-08", {}),
    ("ru", "39 руб. 90 коп.|120 руб. 5 коп.|45 руб.", "39.90 RUB|120.05 RUB|45 RUB", {}),
    ("ru", "от 80 000 ₽|от 60 000 до 90 000 ₽", "80000 RUB|60000 RUB ..90000", {}),
    ("ru", "15 т.р.|350 р.", "15000 RUB ~|350 RUB", {}),
    ("de", "250 T€|1.200 TEUR", "250000 EUR ~|1200000 EUR ~", {}),
    ("de-CH", "Fr. 12.50|Fr. –.95", "12.50 CHF|0.95 CHF", {}),
    ("en-IN", "₹45 L|₹1.25 Cr", "4500000 INR ~|12500000 INR ~", {}),
    ("de", "45 Tkm|120.000 km", "45000 km ~|120000 km", {}),
    ("ru", "45 тыс. км|120 000 км", "45000 km ~|120000 km", {}),
    ("ko", "2026.03.04 PM 7:30|2026.03.05 AM 12:10", "2026-03-04T19:30:00|2026-03-05T00:10:00", {}),
    (
        "ru",
        "4 марта 2026, 7:30 вечера|5 марта 2026, 9:00 утра",
        "2026-03-04T19:30:00|2026-03-05T09:00:00",
        {},
    ),
    ("en", "March 4, 2026 noon|March 6, 2026 7 p.m.", "2026-03-04T12:00:00|2026-03-06T19:00:00", {}),
    ("en", "▲ 1.25%|▼ 0.40%", "1.25 %|-0.40 %", {}),
]
#: The same for fields with a role, on a page fetched at noon on Monday, 4 January 2027.
ROLE_CASES = [
    ("price", "ko", "13,980|1,172,680", "13980|1172680", {}),
    ("price", "en", "Starting at $434|$12|Call us", "434 USD|12 USD|-", {"Save $5": "-"}),
    ("price", "ko", "3억 5,000|12억|9,500|1억 2천", "350000000 ~|1200000000 ~|95000000 ~|120000000 ~", {}),
    ("price", "en", "Free shipping|$12|Free|$9", "-|12 USD|0 USD|9 USD", {}),
    ("price", "en", "£1,500 pcm|£400 pw|£1,800/month|£900/mo", "1500 GBP|-|1800 GBP|900 GBP", {}),
    ("salary", "ja", "時給1,200円|月給25万円|時給1,100円", "1200 JPY|-|1100 JPY", {}),
    ("rooms", "ja", "3LDK|2LDK|1K", "3|2|-", {}),
    ("price", "en", "KD 12.500|KD 3.250", "12.500 KWD|3.250 KWD", {}),
    ("reviews", "en", "Number of reviews:116|No reviews", "116|0", {}),
    ("views", "en", "13.9m|47K|12", "13900000 ~|47000 ~|12", {}),
    ("rooms", "en", "4 Beds|1 Bed", "4|1", {"2 Baths": "-"}),
    ("rating", "en", "Three|One", "3|1", {"Five": "5"}),
    ("rating", "en", "★★★★☆|★★★★★", "4|5", {}),
    (
        "date",
        "en",
        "2 days ago|a month ago|Yesterday",
        "2027-01-02 ~|2026-12-04 ~|2027-01-03",
        {"1 year ago": "2026-01-04 ~", "in 2 days": "-"},
    ),
    ("date", "en", "3 hours ago|5 minutes ago", "2027-01-04T09:00:00 ~|2027-01-04T11:55:00 ~", {}),
    (
        "date",
        "en",
        "Yesterday at 5:20 PM|Mar 4, 2026 at 9:00 AM",
        "2027-01-03T17:20:00|2026-03-04T09:00:00",
        {},
    ),
    (
        "date",
        "de",
        "vor 2 Tagen|vor einem Jahr",
        "2027-01-02 ~|2026-01-04 ~",
        {"vor 1 Woche": "2026-12-28 ~"},
    ),
    ("date", "zh", "17 小時前|3 天前|2 天前", "2027-01-03 ~|2027-01-01 ~|2027-01-02 ~", {}),
    (
        "date",
        "ko",
        "11:10|09:05",
        "2027-01-04T11:10:00|2027-01-04T09:05:00",
        {"2026.12.30": "2026-12-30T00:00:00 ~"},
    ),
    ("date", "en", "4 March|1 March", "2026-03-04|2026-03-01", {"3 January": "2027-01-03"}),
    ("date", "de", "Sa 09.01.|Mo 15.02.", "2027-01-09|2027-02-15", {"Do 31.12.": "2026-12-31"}),
]
#: Spellings as the first version of the sidecar stored them.
FIRST_VERSION = [
    (
        "integer",
        {"group": ",", "forms": ["# replies", "# reply"]},
        {"1,234 replies": "1234", "١ reply": "1", "3 views": "-"},
    ),
    ("decimal", {"group": ".", "mark": ",", "forms": ["# m²"]}, {"1.000,5 m²": "1000.5", "1.5 m²": "-"}),
    (
        "money",
        {
            "group": ",",
            "mark": ".",
            "mills": False,
            "signs": {"$": "CAD", "$USD": "USD"},
            "forms": ["#", "From #"],
        },
        {
            "From $1,250.00": "1250.00 CAD",
            "$7 USD": "7 USD",
            "$12⁹⁹": "12.99 CAD",
            "5 €": "5 EUR",
            "$1.250": "-",
        },
    ),
    (
        "date",
        {"order": "d/m/yyyy", "forms": ["Posted #", "#"]},
        {"Posted 03/04/2015": "2015-04-03", "Mar 5th, 2016 10:00": "2016-03-05"},
    ),
    (
        "dateTime",
        {"order": "", "months": "janv | févr | mars | avril | | | | | | | | ", "words": "à", "forms": ["#"]},
        {
            "mar. 4 avril 2015 à 14h30": "2015-04-04T14:30:00",
            "10:00 PST April 4, 2015": "2015-04-04T10:00:00-08:00",
        },
    ),
]
FETCHED = "2027-01-04T12:00:00+09:00"


def listed(texts):
    return ", ".join(map(literal, texts))


def query(columns, namespace=""):
    """A record for each (type, texts), with an element for each text, and the pattern of that output."""
    fields = tuple(Field(".", f"v{n}", repeated=True, type=kind) for n, (kind, _) in enumerate(columns))
    pattern = Pattern(".", fields, namespace=namespace)
    calls = print_readers(pattern).calls
    records = [
        f"<item>{{ ({listed(texts)}) ! <{each.name}>{{ {calls[each.name]} }}</{each.name}> }}</item>"
        for each, (_, texts) in zip(fields, columns, strict=True)
    ]
    return print_query(pattern, f"<records>{''.join(records)}</records>"), pattern


def convert(columns, root=f'<a data-xqmid-fetched="{FETCHED}"/>'):
    return etree.fromstring(run_rule(query(columns)[0], root))


def shown(record):
    def describe(each):
        marks = [each.get("currency"), each.get("unit"), each.get("max") and f"..{each.get('max')}"]
        return " ".join(filter(None, [each.text or "-", *marks, each.get("approximate") and "~"]))

    return [describe(each) for each in record]


def page(language="en", body="Text", url=None, fetched=FETCHED):
    seconds = fetched and datetime.fromisoformat(fetched).timestamp()
    return parse(f"<html lang='{language}'><p>{body}".encode(), url=url, fetched=seconds)


def field(texts, select=".", **settings):
    return Field(select, "value", evidence=Evidence(tuple((text,) for text in texts)), **settings)


def type_of(each, on):
    return type_pattern(Pattern(".", (each,)), [on]).fields[0].type


def values_of(each, on):
    return shown(convert([(type_of(each, on), each.evidence.texts)])[0])


@pytest.mark.parametrize(("language", "texts", "values", "later"), CASES, ids=[case[1] for case in CASES])
def test_values(language, texts, values, later):
    texts = texts.split("|")
    [record] = convert([(infer_type(texts, language=language), [*texts, *later])])
    assert shown(record) == [*values.split("|"), *later.values()]
    assert [each.get("text") for each in record] == [*texts, *later]


@pytest.mark.parametrize(
    ("role", "language", "texts", "values", "later"), ROLE_CASES, ids=[case[2] for case in ROLE_CASES]
)
def test_values_of_a_role(role, language, texts, values, later):
    texts = texts.split("|")
    [record] = convert([(type_of(field(texts, role=role), page(language)), [*texts, *later])])
    assert shown(record) == [*values.split("|"), *later.values()]


@pytest.mark.parametrize(
    ("name", "spelling", "values"), FIRST_VERSION, ids=[case[0] for case in FIRST_VERSION]
)
def test_types_of_the_first_version_still_print(name, spelling, values):
    assert shown(convert([(ValueType(name, spelling), list(values))])[0]) == list(values.values())


@pytest.mark.parametrize(
    ("language", "texts", "later"),
    [
        ("ko", ["2026.12.01", "2026.12.30"], {"11:10": "2027-01-04", "3일 전": "2027-01-01 ~"}),
        ("en", ["4 March 2021"], {"Yesterday": "2027-01-03", "1st June 2021": "2021-06-01"}),
        ("en", ["2 days ago"], {"Mar 4, 2021": "2021-03-04"}),
    ],
)
def test_a_board_reads_newer_and_older_dates_than_it_was_learnt_from(language, texts, later):
    fields = field(texts, role="date"), field(["Ann"], role="author")
    dated = type_pattern(Pattern(".", fields), [page(language)]).fields[0].type
    assert shown(convert([(dated, later)])[0]) == [*later.values()]


def test_without_the_time_of_the_fetch_relative_dates_stay_as_they_are():
    dates = field(["2 days ago", "4 March"], role="date")
    assert type_of(dates, page(fetched=None)) == ValueType()
    assert shown(convert([(type_of(dates, page()), dates.evidence.texts)], "<a/>")[0]) == ["-", "-"]


@pytest.mark.parametrize(
    ("on", "value"),
    [
        (page(body="<meta itemprop=priceCurrency content=NZD>"), "24 NZD"),
        (page(body='<script type=application/ld+json>{"priceCurrency": "CAD"}</script>'), "24 CAD"),
        (page(body="All prices are in AUD."), "24 AUD"),
        (page(body="<meta itemprop=priceCurrency content=EUR>"), "24 USD"),
        (page("en-US", url="https://shop.example.com.au/"), "24 AUD"),
    ],
)
def test_a_dollar_is_the_one_that_the_page_states(on, value):
    assert values_of(field(["$24"]), on) == [value]


def test_a_label_gives_bare_numbers_their_currency_or_unit():
    assert values_of(field(["5.50"], label="Price (€)", role="price"), page()) == ["5.50 EUR"]
    assert values_of(field(["5.5"], label="Weight (kg)"), page()) == ["5.5 kg"]


def test_a_rating_is_read_from_its_class():
    assert values_of(field(["4-5", "45", "5", "05"], "h:i/@class", role="rating"), page()) == [
        "4.5",
        "4.5",
        "5",
        "0.5",
    ]


@pytest.mark.parametrize(
    ("texts", "name", "options", "values"),
    [
        ("500 g|2 lb", "decimal", {"unit": "kg"}, "0.5 kg|0.907185 kg"),
        ("89|Price on request", "money", {}, "89|-"),
        ("3 rooms|2.5 rooms", "integer", {}, "3|-"),
        ("03/04/2015", "date", {"order": "mdy"}, "2015-03-04"),
        ("4 May 2015 10:00", "date", {}, "2015-05-04"),
        ("500 g", "decimal", {"unit": "km"}, None),
        ("25/12/2015", "date", {"order": "mdy"}, None),
        ("Red|Blue", "integer", {}, None),
        ("$5|$6", "date", {}, None),
    ],
)
def test_a_requested_type_is_fitted_or_refused(texts, name, options, values):
    fit = fit_type(field(texts.split("|")), name, [page()], **options)
    assert (fit and "|".join(shown(convert([(fit.type, texts.split("|"))])[0]))) == values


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
    for role, language, texts, _, later in ROLE_CASES:
        yield (
            type_of(field(texts.split("|"), role=role), page(language)),
            [*texts.split("|"), *later, "7", "x"],
        )
    yield from ((ValueType(name, spelling), list(values)) for name, spelling, values in FIRST_VERSION)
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
    (tmp_path / "page.xml").write_text(f'<a data-xqmid-fetched="{FETCHED}"/>', encoding="utf-8")
    subprocess.run(
        ["basex", "-i", "page.xml", "-o", "out.xml", "rule.xq"], cwd=tmp_path, check=True, capture_output=True
    )
    theirs = etree.parse(tmp_path / "out.xml").getroot()
    assert [shown(record) for record in theirs] == [shown(record) for record in convert(columns)]
