"""Rules and schemas stand alone: in BaseX, libxml2, xmlschema and a code generator."""

import os
import re
import shutil
import subprocess
import sys
from html import escape
from urllib.parse import unquote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

import xqmid
from tests.pages import TITLES, URL, each, extracted, site
from xqmid.page import visible_text
from xqmid.pattern import Field, Pattern, ValueType
from xqmid.rule import Rule
from xqmid.rule.prolog import load_library
from xqmid.values.shapes import KINDS

SAMPLES = ["shop/page1", "hanbit/index", "library/index", "news/index"]
TEXT = st.text(
    st.characters(exclude_categories=["Cs"]) | st.sampled_from("\"'{}&<>():$\\[]^|%# "), max_size=12
)


def content(root):
    return [(each.tag, (each.text or "").strip(), dict(each.attrib)) for each in root.iter()]


@pytest.mark.parametrize("sample", SAMPLES)
def test_basex_gives_the_same_records(sample, samples, tmp_path, need):
    need(shutil.which("basex"), "BaseX")
    page = xqmid.load(samples / f"{sample}.html")
    rule = xqmid.learn([page])
    (tmp_path / "page.xml").write_bytes(page.xhtml.encode())
    (tmp_path / "rule.xq").write_bytes(rule.xquery.encode())
    command = ["basex", "-i", "page.xml", "-o", "out.xml", "rule.xq"]
    subprocess.run(
        command, cwd=tmp_path, env={**os.environ, "HOME": str(tmp_path)}, check=True, capture_output=True
    )
    assert content(etree.parse(tmp_path / "out.xml").getroot()) == content(extracted(page, rule))


@pytest.mark.parametrize("sample", SAMPLES)
def test_the_schema_takes_the_output_and_no_other_field(sample, samples):
    page = xqmid.load(samples / f"{sample}.html")
    rule = xqmid.learn([page])
    result = rule.extract(page)
    rule.validate(result)
    with pytest.raises(xqmid.XqmidError, match="does not meet the schema"):
        rule.validate(xqmid.Result(result.xml.replace("</item>", "<stranger/></item>")))


def test_xsdata_makes_classes_that_read_the_output(samples, tmp_path):
    page = xqmid.load(samples / "shop/page1.html")
    rule = xqmid.learn([page], name="shop", namespace="urn:example:shop")
    (tmp_path / "shop.xsd").write_bytes(rule.xsd.encode())
    (tmp_path / "shop.xml").write_bytes(rule.extract(page).xml.encode())
    reading = (
        "from xsdata.formats.dataclass.parsers import XmlParser; from made import Shop;"
        "print(repr(XmlParser().parse('shop.xml', Shop).item[0].price.value))"
    )
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])  # noqa: PTH120
    run = {
        "cwd": tmp_path,
        "env": {**os.environ, "PATH": path},
        "check": True,
        "capture_output": True,
        "text": True,
    }
    subprocess.run([sys.executable, "-m", "xsdata", "generate", "shop.xsd", "--package", "made"], **run)
    assert subprocess.run([sys.executable, "-c", reading], **run).stdout == "Decimal('14.99')\n"


def test_the_same_pages_give_the_same_bytes_in_any_process(samples):
    code = "import sys, xqmid\nfor f in sys.argv[1:]: r = xqmid.learn([xqmid.load(f)]); print(ascii(r.xquery + r.xsd))"
    command = [sys.executable, "-c", code, *(samples / f"{sample}.html" for sample in SAMPLES)]
    outputs = {subprocess.check_output(command, env={**os.environ, "PYTHONHASHSEED": seed}) for seed in "12"}
    assert len(outputs) == 1


LINKS = Rule.from_pattern(Pattern("//h:a", (Field(".", "text", linked=True),)))


def resolved(link, base=URL):
    page = xqmid.load(f'<meta charset=utf-8><a href="{escape(link)}">x</a>'.encode(), url=base)
    return extracted(page, LINKS)[0][0].get("href")


@pytest.mark.parametrize(
    ("link", "url"),
    [
        ("?page=2", "https://shop.example/books/list.php?page=2"),
        ("a|b", "https://shop.example/books/a|b"),
        (" \n/a b ", "https://shop.example/a%20b"),
        ("../../x/./y/..", "https://shop.example/x/"),
        ("//cdn.example/x", "https://cdn.example/x"),
        ("..\\x?a\\b", "https://shop.example/x?a\\b"),
        ("#top", URL + "#top"),
        ("x?a[]=100%#b#c", "https://shop.example/books/x?a%5B%5D=100%25#b%23c"),
        ("x?to=http://other.example/../y", "https://shop.example/books/x?to=http://other.example/../y"),
        ("mailto:ann@shop.example", "mailto:ann@shop.example"),
        ("JavaScript:go()", None),
        ("#", None),
    ],
)
def test_links_resolve_as_in_a_browser(link, url):
    assert resolved(link) == url


def test_a_link_stays_relative_without_a_base():
    assert unquote(resolved("b/한 글", base=None)) == "b/한 글"


@settings(max_examples=150)
@given(
    st.sampled_from(["", "http://", "//", "/", "a:"]),
    st.text("a1:/?#[]@%. \\|é\t", max_size=9),
    st.sampled_from([URL, None]),
)
def test_any_link_is_valid_or_absent(start, rest, base):
    assert resolved(start + rest, base) != ""


@given(TEXT, TEXT)
def test_any_label_class_or_value_leaves_the_rule_sound(label, value):
    label, value = (escape(text).replace("{", "{{").replace("}", "}}") for text in (label, value))
    card = f'<li class="b {label}"><h3>{{title}}</h3><p>{label}: {value}{{n}}</p><p><b>x{label}:</b> {{author}}{value}</p></li>'
    assert [record.findtext("title") for record in extracted(site("<ul>", *each(card), "</ul>"))] == TITLES[
        :6
    ]


PIECES = [
    "<b>",
    "</b>",
    "<p>",
    "<br>",
    "<sup>",
    "</sup>",
    "<span>",
    "</span>",
    "<i hidden>",
    "</i>",
    "12",
    "a",
    " ",
]
WHOLE = Rule.from_pattern(Pattern("//h:div", (Field(".", "text"),)))


@settings(max_examples=150)
@given(
    st.lists(st.sampled_from([*PIECES, "&nbsp;", "&#x200b;", "&#x3000;", "&#xe001;", "<script>s</script>"]))
)
def test_learning_and_rules_read_the_same_text(pieces):
    page = xqmid.load(
        f"<p>Enough other text to be most of the page: {'word ' * 40}<div>x{''.join(pieces)}</div>".encode()
    )
    [div] = [node for node in page.body.walk() if node.tag == "div"]
    assert WHOLE.run(page).root[0].findtext("text") == visible_text(div)


def test_a_value_that_does_not_fit_its_type_is_nil_with_its_text():
    card = '<li class="book"><h3>{title}</h3><p class="price">${price}</p></li>'
    rule = xqmid.learn([site("<ul>", *each(card), "</ul>")])
    later = site("<ul>", *each(card, 5), *each(card.replace("${price}", "Sold out"), 1, 5), "</ul>")
    assert dict(extracted(later, rule)[5].find("price").attrib) == {
        "{http://www.w3.org/2001/XMLSchema-instance}nil": "true",
        "text": "Sold out",
    }


def test_a_rule_carries_only_the_functions_it_calls():
    assert (
        "local:url"
        in Rule.from_pattern(Pattern("//h:a", (Field(".", "x", "url", type=ValueType("uri")),))).xquery
    )
    assert "local:url" not in WHOLE.xquery


def test_the_site_comes_first_with_a_line_and_a_sample_for_each_field(samples):
    rule = xqmid.learn(samples / "shop/page1.html", name="shop")
    lines = rule.xquery.partition("(: Helpers. :)")[0].splitlines()
    assert any("<item>" in line for line in lines[:25])
    [title] = [line for line in lines if "<title>" in line]
    assert "$record" in title and title.endswith("(: The Lighthouse Keeper's Ledger :)")


def test_a_rule_of_a_thousand_fields_runs():
    fields = (Field(f'h:a[contains-token(@class, "c{n}")]', f"f{n}", linked=True) for n in range(1000))
    rule = Rule.from_pattern(Pattern("//h:p", tuple(fields)))
    assert rule.run(b"<p><a class=c999 href=x>One</a>").records == [{"f999": "One", "f999_href": "x"}]


@pytest.mark.parametrize("kind", KINDS)
def test_a_rule_tells_kinds_of_text_as_learning_does(kind):
    texts = ["4 March 2021", "Posted 3/4/21", "12.03.21", "2021年3月", "a day ago", "3일 전", "Best of 2021"]
    texts += ["$12.50", "from 1.250,00 €", "Volume 12", "(1,234)", "Moss"]
    page = xqmid.load(f"<meta charset=utf-8><p>{'<p>'.join(texts)}".encode())
    rule = Rule.from_pattern(Pattern(f"//h:p[local:is-{kind}(.)]", (Field(".", "text"),)))
    expected = [text for text in texts if re.search(KINDS[kind], text)]
    assert expected and [record["text"] for record in rule.run(page).records] == expected


def test_a_hyphen_that_ends_a_class_is_escaped_for_basex():
    rule = Rule.from_pattern(Pattern("//h:p[local:is-date(.)]", (Field(".", "day", cut=r"^(\d+)[/\\-].*$"),)))
    assert rule.run(b"<p>04-03-2021").records == [{"day": "04"}]
    assert r"[/\\\-]" in rule.xquery
    assert not re.search(r"[^\\]-\]", "".join(source for source, _ in load_library().values()))
