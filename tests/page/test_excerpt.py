"""An excerpt is smaller than its page, and gives a rule the same answer."""

import pytest

from xqmid.engine.saxon import run_rule
from xqmid.page import parse
from xqmid.page.excerpt import excerpt
from xqmid.pattern import Field, Pattern
from xqmid.rule.printing import print_rule


def same_output(page, smaller, records, *selects):
    fields = tuple(Field(select, f"field{place}", linked=True) for place, select in enumerate(selects))
    rule = print_rule(Pattern(records, fields))
    output = run_rule(rule, page.xhtml)
    assert run_rule(rule, smaller) == output
    return output


@pytest.mark.parametrize("keep", ["div.product-grid", "//div[@class = 'product-grid']"])
def test_only_what_is_kept_is_left(samples, keep):
    page = parse((samples / "shop/page1.html").read_bytes(), url="https://shop.example/")
    smaller = excerpt(page, [keep])
    assert not any(gone in smaller for gone in ("Gift cards", "Loading preview", "font:", "kept"))
    assert same_output(page, smaller, "//h:article", "h:h3", ".").count("<item>") == 10


def test_positions_and_cents_survive_the_emptying_of_hidden_elements():
    page = parse(b"<ul><li><b hidden>unseen</b><b>A title</b><i hidden>old 12</i><span>99</span></ul>")
    smaller = excerpt(page)
    assert "unseen" not in smaller
    assert "<field0>A title</field0>" in same_output(page, smaller, "//h:li", "h:b[2]", ".")


def test_a_hidden_ancestor_still_hides():
    page = parse(b"<p>The page's own long text</p><div hidden><ul><li>old</ul></div><ul><li>new</ul>")
    assert same_output(page, excerpt(page, ["ul"]), "//h:li", ".").count("<item>") == 1


def test_what_is_intact_keeps_its_hidden_content():
    page = parse(b"<p>The page's own long text</p><div hidden><a href=2><i hidden>Next</i></a></div>")
    assert "Next" in excerpt(page, [], intact=["a"])
    assert "Next" not in excerpt(page, ["a"])


def test_a_renamed_element_is_kept_by_its_new_name():
    assert "text" in excerpt(parse(b"<o:p>text</o:p>"), ["body > o_p"])
