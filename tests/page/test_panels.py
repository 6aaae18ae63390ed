"""What a reader can open is read; what is hidden for good is not."""

import pytest

from xqmid.page import parse, visible_text

NONE = "style='display: none'"
COPY = "A sentence that is long enough to be a copy when it stands twice."


def text_of(html):
    return visible_text(parse(f"<!doctype html><body><p>{COPY} {COPY}</p><main>{html}".encode()).body)


@pytest.mark.parametrize(
    "html",
    [
        "<details><summary>Size</summary>WANTED</details>",
        "<div role=tabpanel hidden>WANTED</div>",
        f"<div class=tab-content><div class=pane {NONE}>WANTED</div></div>",
        "<button aria-expanded=false aria-controls=x1>Care</button><hr><div id=x1 hidden>WANTED</div>",
        f"<p>It starts<span {NONE}> WANTED</span> <a href=#>Read more</a></p>",
        f"<ul><li>One<li {NONE}>Two<li {NONE}>WANTED</ul><div><button>Show more</button></div>",
        "<table><tr><td>Eins<tr hidden><td>WANTED</table><button>Mehr anzeigen</button>",
        "<x-a><template shadowrootmode=open><style>main { display: none }</style><b>WANTED</b></template></x-a>",
    ],
)
def test_what_can_be_opened_is_read(html):
    assert "WANTED" in text_of(html)


@pytest.mark.parametrize(
    "html",
    [
        "<template><b>SECRET</b></template>",
        f"<ul><li>One<li {NONE}>SECRET</ul>",
        f"<ul><li>One<li {NONE}>SECRET<li>Two</ul><button>Show more</button>",
        f"<ul><li>One<li {NONE}>{{{{ SECRET }}}}</ul><button>Show more</button>",
        f"<p>It starts<span {NONE}>SECRET</span> <a href=/story/1>Read more</a></p>",
        "<div class='modal collapse' hidden>SECRET</div>",
        "<nav><div class=collapse hidden>SECRET</div></nav>",
        "<div class=tabs><div class=mobile-only hidden>SECRET</div></div>",
        "<div role=tabpanel hidden>Shown <i hidden>SECRET</i></div>",
        "<x-a><template shadowrootmode=open><b>No slot</b></template>SECRET</x-a>",
    ],
)
def test_what_is_hidden_for_good_stays_out(html):
    assert "SECRET" not in text_of(html)


def test_a_panel_that_repeats_what_is_shown_stays_out():
    assert text_of(f"<div class=accordion hidden>{COPY}</div>").count(COPY) == 2


def test_a_host_s_children_stand_in_its_slots():
    inner = "<x-b><template shadowrootmode=open>(<slot></slot>)</template><slot name=n>none</slot></x-b>"
    html = f"<x-a><template shadowrootmode=open><slot></slot>: {inner}</template><b slot=n>5</b>Pan</x-a>"
    assert text_of(html).endswith("Pan: (5)")
