"""The samples as people save them: each form gives the same records, or a message that names the cause."""

import codecs
import gzip
import re
from datetime import date
from email.message import EmailMessage
from functools import cache
from pathlib import Path

import pytest
from click.testing import CliRunner

import xqmid
from xqmid.cli import main
from xqmid.database.workspace import Workspace

SAMPLES = Path(__file__).parent.parent / "samples"
URL = "https://site.example/"
#: Each sample's page and its encoding.
SITES = {
    "shop": ("shop/page1.html", "utf-8"),
    "library": ("library/index.html", "utf-8"),
    "news": ("news/index.html", "utf-8"),
    "hanbit": ("hanbit/index.html", "cp949"),
}
BLOCK_TAG = r"</?(?:div|p|dl|dt|dd|ul|ol|li|h\d|article|table|tr|td|th|br)\b[^>]*>"


def text_of(site):
    path, encoding = SITES[site]
    return (SAMPLES / path).read_text(encoding=encoding)


def load(html, encoding="utf-8"):
    return xqmid.load(html if isinstance(html, bytes) else html.encode(encoding), url=URL)


def records(page):
    return xqmid.learn([page]).extract(page).records


@cache
def original(site):
    """The sample's rule and records."""
    page = load(text_of(site), SITES[site][1])
    rule = xqmid.learn([page])
    return rule, rule.extract(page).records


def assert_same(site, page):
    rule, expected = original(site)
    assert records(page) == expected
    assert rule.extract(page).records == expected


def in_tags(change):
    return lambda html: re.sub(r"</?[A-Za-z][^<>]*>", lambda tag: change(tag[0]), html)


def upper_case(tag):
    return re.sub(r'"[^"]*"|(^</?\w+|\s[\w-]+(?==))', lambda hit: hit[0].upper() if hit[1] else hit[0], tag)


def minified(html):
    return re.sub(rf"\s*({BLOCK_TAG})\s*", r"\1", re.sub(r"\s+", " ", html), flags=re.I)


def as_references(html):
    return html.encode("ascii", "xmlcharrefreplace").decode()


def as_mhtml(html):
    message = EmailMessage()
    message.add_related(html, subtype="html", cte="quoted-printable", headers=[f"Content-Location: {URL}"])
    return message.as_bytes()


def undeclared(html):
    return re.sub(r"<meta[^>]*charset[^>]*>", "", html, flags=re.I)


MARKUP = {
    "crlf": lambda html: html.replace("\n", "\r\n"),
    "cr": lambda html: html.replace("\n", "\r"),
    "upper-case tags": in_tags(upper_case),
    "unquoted attributes": in_tags(lambda tag: re.sub(r'="([\w-]+)"(?=[ >])', r"=\1", tag)),
    "an attribute to a line": in_tags(lambda tag: tag.replace('" ', '"\n\t')),
    "minified": minified,
    "indented": lambda html: re.sub(f"({BLOCK_TAG})", r"\n\t\t\1\n\t\t\t", html, flags=re.I),
    "no optional end tags": lambda html: re.sub(r"</(li|dt|dd|td|th|tr|body|html)>", "", html, flags=re.I),
    "comments": lambda html: re.sub(f"({BLOCK_TAG})", r"\1<!-- -->", html, flags=re.I),
    "character references": as_references,
    "saved from": lambda html: f"<!-- saved from url=({len(URL):04}){URL} -->\r\n{html}",
    "blank lines first": lambda html: f"\n\n  {html}",
}
BYTES = {
    "utf-8 with a mark": lambda html: html.encode("utf-8-sig"),
    "utf-16": lambda html: html.encode("utf-16"),
    "utf-16 big-endian": lambda html: codecs.BOM_UTF16_BE + html.encode("utf-16-be"),
    "undeclared utf-8": lambda html: undeclared(html).encode(),
    "gzip": lambda html: gzip.compress(html.encode("utf-8-sig")),
    "mhtml": as_mhtml,
}


@pytest.mark.parametrize("site", SITES)
@pytest.mark.parametrize("form", MARKUP)
def test_other_markup_gives_the_same_records(site, form):
    changed = MARKUP[form](text_of(site))
    assert_same(site, load(changed, SITES[site][1]))


@pytest.mark.parametrize("site", ["news", "hanbit"])
@pytest.mark.parametrize("form", BYTES)
def test_other_bytes_give_the_same_records(site, form):
    assert_same(site, load(BYTES[form](text_of(site))))


@pytest.mark.parametrize(("site", "encoding"), [("news", "cp1252"), ("hanbit", "cp949")])
def test_an_undeclared_windows_encoding_is_read(site, encoding):
    assert_same(site, load(undeclared(text_of(site)).encode(encoding, "xmlcharrefreplace")))


def test_utf_16_without_a_mark_is_named():
    with pytest.raises(xqmid.XqmidError, match=r"(?i)utf-16"):
        records(load(text_of("news"), "utf-16-le"))


def test_a_complete_page_differs_only_in_its_images():
    """A browser makes links absolute, and points images at the folder that it saves beside the page."""
    html = MARKUP["saved from"](text_of("shop")).replace('href="/', f'href="{URL}')
    html = re.sub(
        r'class="lazyload" src="[^"]*" data-src="[^"]*/([^"]*)"',
        r'class="lazyloaded" src="./Staff picks_files/\1"',
        html,
    )
    expected = [
        {**each, "image": f"{URL}Staff%20picks_files/{each['sku']}.jpg"} for each in original("shop")[1]
    ]
    assert records(load(html)) == expected


def dates(spelling):
    def respelt(hit):
        day = date(int(hit[3]), MONTHS.index(hit[2]) + 1, int(hit[1]))
        return spelling.format(day, month=hit[2], short=hit[2][:3], capitals=hit[2].upper())

    return lambda html: re.sub(rf"(\d+) ({'|'.join(MONTHS)}) (\d{{4}})", respelt, html)


def prices(spelling, group=","):
    def respelt(hit):
        return spelling.format(hit[1].replace(",", group), hit[2])

    return lambda html: re.sub(r"\$([\d,]+)\.(\d\d)", respelt, html)


MONTHS = "January February March April May June July August September October November December".split()
SPELLINGS = {
    "2021-03-04": dates("{0:%Y-%m-%d}"),
    "04.03.2021": dates("{0:%d.%m.%Y}"),
    "3/4/2021": dates("{0.month}/{0.day}/{0.year}"),
    "March 4, 2021": dates("{month} {0.day}, {0.year}"),
    "04-Mar-2021": dates("{0:%d}-{short}-{0.year}"),
    "4 MARCH 2021": dates("{0.day}&nbsp;{capitals}&nbsp;{0.year}"),
    "2021년 3월 4일": dates("{0.year}년 {0.month}월 {0.day}일"),
    "1.250,00 $": prices("{},{}&nbsp;$", group="."),
    "USD 1250.00": prices("USD {}.{}", group=""),
    "US$ 1'250.00": prices("US$ {}.{}", group="'"),
    "raised cents": prices("${}<sup>{}</sup>"),
    "1 043": lambda html: re.sub(r"(\d),(\d{3} reviews)", r"\1&#8239;\2", html),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_other_spellings_give_the_same_values(spelling):
    html = SPELLINGS[spelling](text_of("shop"))
    assert html != text_of("shop")
    assert records(load(html)) == original("shop")[1]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_rule_never_misreads_a_spelling_that_it_did_not_learn(spelling):
    rule, expected = original("shop")
    found = rule.run(load(SPELLINGS[spelling](text_of("shop")))).records
    for record, right in zip(found, expected, strict=True):
        for name in ("published", "price", "reviews"):
            assert record.get(name) == right.get(name) or (record[name] is None and record[f"{name}_text"])


def test_a_count_has_no_fraction_whatever_its_mark():
    found = records(load(text_of("shop").replace("(1,043 reviews)", "(1.043 reviews)")))
    assert found[2]["reviews"] == 1043


TEXT = {
    "mark": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "no last line end": lambda text: text.rstrip("\n").encode(),
}
OTHER_ENCODINGS = ["utf-16", "cp1252"]
SETTINGS = 'version = 1\n\n[sources.news]\npages = ["café.html"]\n'
QUERY = '(: A greeting :)\n"café" ||\n  "!"\n'
RULE = 'xquery version "3.1";\n<news>\n  <item><title>café</title></item>\n</news>\n'


def read_settings(folder, data):
    (folder / "xqmid.toml").write_bytes(data)
    return Workspace(folder).settings.sources["news"].pages[0]


def read_query(folder, data):
    (folder / "xqmid.toml").write_text("version = 1\n")
    (folder / "query.xq").write_bytes(data)
    result = CliRunner().invoke(main, ["query", "-f", str(folder / "query.xq")])
    if result.exit_code:
        raise xqmid.XqmidError(result.stderr)
    return result.stdout.strip()


def read_rule(folder, data):
    (folder / "news.xq").write_bytes(data)
    return xqmid.Rule.load(folder / "news.xq").extract(load(text_of("news"))).records[0]["title"]


FILES = [(read_settings, SETTINGS, "café.html"), (read_query, QUERY, "café!"), (read_rule, RULE, "café")]
NAMES = ["settings", "query", "rule"]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XQMID_CACHE", str(tmp_path / "cache"))
    return tmp_path


@pytest.mark.parametrize(("read", "text", "expected"), FILES, ids=NAMES)
@pytest.mark.parametrize("form", TEXT)
def test_a_file_from_another_editor_is_read(folder, read, text, expected, form):
    assert read(folder, TEXT[form](text)) == expected


@pytest.mark.parametrize(("read", "text", "expected"), FILES, ids=NAMES)
@pytest.mark.parametrize("encoding", OTHER_ENCODINGS)
def test_a_file_in_another_encoding_is_named_as_such(folder, read, text, expected, encoding):
    with pytest.raises(xqmid.XqmidError, match="UTF-8"):
        read(folder, text.encode(encoding))
