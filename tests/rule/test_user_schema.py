"""A user's own XSD, which libxml2 judges."""

import pytest
from lxml import etree

import xqmid
from tests.pages import AUTHORS, PRICES, TITLES, cards, each, site
from xqmid.engine.saxon import run_rule
from xqmid.errors import DriftError, LearnError, UsageError

INSIDE = '<p class="by">by <a class="author">{author}</a></p><b class="price">${price}</b><p class="date">{date}</p>'
PAGE = cards(INSIDE + '<i class="status">In stock</i>', INSIDE + '<i class="status">Sold out</i>')
TITLE = '<xs:element name="title" type="xs:string"/>'


def schema(*fields, attributes="", head="", more="", occurs='maxOccurs="unbounded"'):
    return (
        f'<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema" {head}>{more}<xs:element name="catalogue">'
        f'<xs:complexType><xs:sequence><xs:element name="book" {occurs}><xs:complexType>'
        f"<xs:sequence>{''.join(fields)}</xs:sequence>{attributes}</xs:complexType></xs:element></xs:sequence>"
        '<xs:attribute name="version" fixed="2" use="required"/></xs:complexType></xs:element></xs:schema>'
    )


def restricted(name, base, facets, more='minOccurs="0"'):
    return f'<xs:element name="{name}" {more}><xs:simpleType><xs:restriction base="xs:{base}">{facets}</xs:restriction></xs:simpleType></xs:element>'


@pytest.fixture
def learn(tmp_path):
    def learnt(text, page=PAGE, **more):
        """The rule, and its output, which meets the user's file and is the same outside xqmid."""
        (path := tmp_path / "own.xsd").write_bytes(text if isinstance(text, bytes) else text.encode())
        rule = xqmid.learn([page], schema=path, **more)
        result = rule.extract(page)
        etree.XMLSchema(etree.parse(path)).assertValid(result.root)
        etree.XMLSchema(etree.fromstring(rule.xsd.encode())).assertValid(result.root)
        assert etree.tostring(etree.fromstring(run_rule(rule.xquery, page.xhtml))) == etree.tostring(
            result.root
        )
        return rule, result.root

    return learnt


def test_namespace_nesting_attributes_order_and_enumerations(learn):
    money = (
        '<xs:complexType name="Money"><xs:simpleContent><xs:extension base="xs:decimal">'
        '<xs:attribute name="currency" use="required"/></xs:extension></xs:simpleContent></xs:complexType>'
    )
    status = restricted(
        "status", "string", '<xs:enumeration value="inStock"/><xs:enumeration value="sold-out"/>', ""
    )
    text = schema(
        f'<xs:element name="offer"><xs:complexType><xs:all><xs:element name="price" type="Money"/>{status}</xs:all></xs:complexType></xs:element>',
        TITLE,
        '<xs:element name="author" maxOccurs="3"><xs:complexType><xs:sequence><xs:element name="name"/></xs:sequence></xs:complexType></xs:element>',
        '<xs:element name="phone" type="xs:string" minOccurs="0"/>',
        attributes='<xs:attribute name="published" type="xs:date" use="required"/><xs:attribute name="url" type="xs:anyURI"/>',
        head='targetNamespace="urn:c" xmlns="urn:c" elementFormDefault="qualified"',
        more=money,
    )
    rule, root = learn(text)
    assert etree.tostring(root[1], encoding="unicode") == (
        '<book xmlns="urn:c" published="2024-03-14" url="https://shop.example/b/1"><offer>'
        f'<price currency="USD">{PRICES[1]}</price><status>sold-out</status></offer><title>{TITLES[1]}</title>'
        f"<author><name>{AUTHORS[1]}</name></author></book>"
    )
    assert any("phone was not found" in each for each in rule.doubts)


def test_a_currency_that_stands_apart_is_the_amounts(learn):
    amount, currency = '<xs:element name="price" type="xs:decimal"/>', '<xs:element name="currency"/>'
    assert [each.text for each in learn(schema(currency, amount))[1][0]] == ["USD", PRICES[0]]
    root = learn(schema(amount, attributes='<xs:attribute name="priceCurrency" use="required"/>'))[1]
    assert root[0].attrib == {"priceCurrency": "USD"}


def test_what_the_schema_does_not_allow_is_nil_or_kept_in_a_comment(learn):
    cheap = '<xs:maxInclusive value="20"/>'
    rule, root = learn(schema(TITLE, restricted("price", "decimal", cheap)))
    assert [each.text for each in root.iter(etree.Comment)] == [" price: $31.00 ", " price: $44.10 "]
    assert any("does not allow" in each for each in rule.doubts)
    _, root = learn(schema(TITLE, restricted("price", "decimal", cheap, 'nillable="true"')))
    assert [each.findtext("price") for each in root][1:3] == ["8.99", ""]


def test_no_more_values_than_may_occur(learn):
    page = cards('<a class="tag">a{n}</a> <a class="tag">b{n}</a> <a class="tag">c{n}</a>')
    _, root = learn(schema(TITLE, '<xs:element name="tag" maxOccurs="2"/>'), page, pins=["tag=.tag"])
    assert [each.text for each in root[0]][1:] == ["a0", "b0", " tag: c0 "]


def test_a_later_page_that_cannot_meet_it_is_an_error(learn):
    rule, _ = learn(schema(TITLE, '<xs:element name="price" type="xs:decimal"/>'), cards(INSIDE))
    with pytest.raises(DriftError, match="required price"):
        rule.extract(cards(*[INSIDE] * 5, INSIDE.replace("${price}", "Ask us")))


def test_the_next_page_is_still_known_and_the_rule_is_stored_whole(learn, tmp_path):
    books = each('<li class="book"><h3><a href="/b/{n}">{title}</a></h3><b>${price}</b></li>')
    page = site("<ul>", *books, '</ul><a rel="next" href="?page=2">Next</a>')
    rule, root = learn(schema(TITLE), page)
    result = xqmid.Rule.load(rule.save(tmp_path / "shop.xq")).extract(page)
    assert (result.next, len(result), result.root.tag) == (
        "https://shop.example/books/list.php?page=2",
        6,
        root.tag,
    )


def test_repair_keeps_the_shape(learn):
    rule, root = learn(schema(TITLE, '<xs:element name="price" type="xs:decimal"/>'), cards(INSIDE))
    changed = cards(INSIDE.replace('<b class="price">${price}</b>', '<em class="now">${price}</em>'))
    assert etree.tostring(xqmid.repair(rule, changed).extract(changed).root) == etree.tostring(root)


def test_imports_come_from_its_own_folder(learn, tmp_path):
    other = '<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema" targetNamespace="urn:d"><xs:element name="title" type="xs:string"/></xs:schema>'
    (tmp_path / "d.xsd").write_text(other)
    text = schema(
        '<xs:element ref="d:title"/>',
        head='xmlns:d="urn:d"',
        more='<xs:import namespace="urn:d" schemaLocation="d.xsd"/>',
    )
    assert learn(text)[1].findtext("book/{urn:d}title") == TITLES[0]
    (tmp_path / "inner").mkdir()
    (path := tmp_path / "inner/own.xsd").write_text(text.replace("d.xsd", "../d.xsd"))
    with pytest.raises(UsageError, match="own folder only"):
        xqmid.learn([PAGE], schema=path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_an_editor_saves_it(learn, encoding):
    assert (
        learn(schema(TITLE).replace("><", ">\r\n<!-- é -->\r\n<").encode(encoding))[1].findtext("book/title")
        == TITLES[0]
    )


@pytest.mark.parametrize(
    ("text", "error", "message"),
    [
        (schema(TITLE, '<xs:element name="isbn"/>'), LearnError, "isbn is required, but cannot be filled"),
        (schema(TITLE, occurs='maxOccurs="3"'), LearnError, "number of book elements"),
        (
            schema(f'<xs:choice>{TITLE}<xs:element name="b"/></xs:choice>'),
            UsageError,
            "catalogue/book, xs:choice is not",
        ),
        (schema(TITLE, "<xs:any/>"), UsageError, "a required xs:any"),
        (schema('<xs:element name="a" type="xs:NMTOKENS"/>'), UsageError, "book/a, xs:list"),
        (schema(TITLE, '<xs:element ref="catalogue" minOccurs="0"/>'), UsageError, "recursion"),
        (schema(TITLE, occurs=""), UsageError, "one root element is needed"),
        (schema(TITLE).replace('fixed="2"', ""), UsageError, "catalogue/version is required"),
        (
            schema('<xs:element name="a" type="xs:mony"/>'),
            UsageError,
            "own.xsd is no usable XSD 1.0, at .*mony",
        ),
        (schema(TITLE)[:-5], UsageError, "not well-formed XML: .*line 1"),
        ("<catalogue/>", UsageError, "no usable XSD"),
    ],
    ids=lambda each: each[:20] if isinstance(each, str) and "<" not in each else "",
)
def test_what_cannot_be_done_is_named(learn, text, error, message):
    with pytest.raises(error, match=message):
        learn(text)
