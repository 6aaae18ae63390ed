import pytest

from xqmid.engine.errors import EvaluationError


@pytest.fixture
def shop(desk):
    desk.saved("shop", ("a", 5), ("b", "Sold out"), ("c", 30))
    return desk


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("//item[price < 20]/title/text()", "a"),
        ("for $i in //item let $p := $i/price where 20 <= $p return $i/title/text()", "c"),
        ("sum(//price), avg(//item/price), //price => max(), count(//price)", "35\n17.5\n30\n3"),
        ('//item ! <t n="{ price * 2 }"/>', '<t n="10"/>\n<t n=""/>\n<t n="60"/>'),
        ("for $i in //item order by xs:decimal($i/price) descending return $i/title/text()", "c\na\nb"),
        ("//price[. != 5]/text(), //item[not(price > 0)]/price/@text/string()", "30\nSold out"),
        ('//item[price = ""]/title/text(), sum(//price)', "b\n35"),
    ],
)
def test_a_value_that_did_not_fit_its_type_is_no_value(shop, text, written):
    answer = shop.query(text, context="shop")
    assert answer == written
    assert "nil values are passed over" in str(answer.explanation)


def test_other_text_still_fails_and_in_its_own_place(shop):
    with pytest.raises(EvaluationError, match='"a"') as raised:
        shop.query("sum(//price), sum(//price),\nsum(//price) + xs:integer((//title)[1])", context="shop")
    assert raised.value.line == 2
    assert 15 <= raised.value.column <= 40
