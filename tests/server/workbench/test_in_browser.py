"""The workbench as a person uses it, in one headless Chromium."""

import shutil
from importlib.util import find_spec

import pytest
from click.testing import CliRunner

from tests.workspaces import listing
from xqmid.cli import main

#: Chromium can reach loopback and nothing else.
OFFLINE = [
    "--disable-background-networking",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
#: Milliseconds. A fault in learning makes each test wait this long.
PATIENCE = 30_000
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def browser():
    if not (find_spec("playwright") and shutil.which("chromium")):
        yield None
        return
    from playwright import sync_api

    sync_api.expect.set_options(timeout=PATIENCE)
    with sync_api.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)


@pytest.fixture
def page(browser, need):
    """A tab in which no script may fail, open a dialog, or break the Content-Security-Policy."""
    need(browser, "Playwright and Chromium")
    faults = []
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        tab = context.new_page()
        tab.set_default_timeout(PATIENCE)
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        tab.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        yield tab
    assert not faults


def expect(locator):
    from playwright import sync_api

    return sync_api.expect(locator)


def tab_to(page, locator):
    """Presses Tab until the control has the focus."""
    locator.wait_for()
    for _ in range(60):
        if locator.evaluate("control => control === document.activeElement"):
            return
        page.keyboard.press("Tab")
    pytest.fail(f"Tab never reaches {locator}")


def press(page, locator, key="Enter"):
    tab_to(page, locator)
    page.keyboard.press(key)


def retype(page, locator, text):
    press(page, locator, "Control+a")
    page.keyboard.type(text)


def lively(url):
    """A list page that tries every ordinary way to run a script, load something or leave."""
    text = MARKUP.replace("<", "&lt;")
    rows = "".join(
        f'<li onclick="alert(2)"><a href="{url}/link">Otter {at} {text}</a> <b>{at}.50</b>'
        f'<img src="{url}/image" srcset="{url}/set 2x" onerror="alert(3)">'
        for at in range(8)
    )
    return f"""<!doctype html><meta http-equiv="refresh" content="0; url={url}/away"><base href="{url}/">
        <link rel="stylesheet" href="sheet"><link rel="prefetch" href="early"><script src="code"></script>
        <style>@import "{url}/import"; li {{ background: url({url}/paper) }}
        b {{ color: rgb(1, 2, 3) }}</style>
        <body onload="alert(4)" background="wall"><script>alert(5)</script><iframe src="frame"></iframe>
        <video poster="poster"></video><form action="form"><button>Send</button></form><ul>{rows}</ul>"""


def test_a_source_is_added_and_queried_by_keyboard_alone(page, served, desk, samples):
    shutil.copy(samples / "shop/page1.html", desk.folder / "saved.html")
    server, asked = served(), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(server.address)
    expect(page.get_by_text("no sources yet")).to_be_visible()
    press(page, page.get_by_role("navigation").get_by_text("Add a source"))
    expect(page.locator("#address")).to_be_focused()
    page.keyboard.type("saved.html\n")

    root = page.frame_locator("#view").locator("html")
    expect(root).to_have_attribute("data-xqmid-chosen", "1")
    page.keyboard.press("ArrowDown")
    expect(root).to_have_attribute("data-xqmid-chosen", "2")
    page.keyboard.press("ArrowUp")
    expect(page.locator("#save-form")).to_have_attribute("aria-busy", "false")
    press(page, page.get_by_label("Keep image"), "Space")
    retype(page, page.get_by_label("Name of price"), "title")
    expect(page.locator("#trial-problem")).to_contain_text("two fields would be called title")
    retype(page, page.get_by_label("Name of price"), "cost\n")
    expect(page.get_by_role("columnheader", name="cost")).to_be_visible()
    expect(page.get_by_role("columnheader", name="image")).to_have_count(0)
    retype(page, page.locator("#name"), "shop\n")

    expect(page.locator("#saved")).to_contain_text("Saved shop: 10 records")
    source = desk.workspace.source("shop")
    assert (source.rename, source.drop, source.region) == ({"price": "cost"}, ("image",), None)
    expect(page.get_by_role("article", name="shop")).to_contain_text("cost decimal")
    press(page, page.get_by_role("button", name="Query shop"))
    expect(page.locator("#answer tbody tr")).to_have_count(10)
    press(page, page.get_by_role("tab", name="Table"), "ArrowRight")
    expect(page.locator("#answer pre")).to_contain_text(">14.99</cost>")
    assert all(url.startswith((server.url, "data:")) for url in asked)


def test_a_region_is_picked_by_a_click_on_an_uploaded_page(page, served, desk, samples):
    page.set_viewport_size({"width": 800, "height": 800})
    page.goto(served().address + "#add")
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Upload").click()
    chooser.value.set_files(samples / "shop/page1.html")
    expect(page.locator("#preview tbody tr")).to_have_count(10)
    page.frame_locator("#view").get_by_text("Soup Weather").click()
    wished = ["The Glass Harbour", "Soup Weather", "Owls at Noon"]
    expect(page.locator("#preview tbody tr")).to_have_text(wished)
    page.set_viewport_size({"width": 360, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    page.locator("#name").fill("wished")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#saved")).to_contain_text("Saved wished")
    assert desk.titles("wished") == wished


def test_with_a_token_an_error_is_shown_at_its_line_and_variables_get_inputs(page, served, desk):
    desk.saved("shop", ("Otters", 7), ("Voles", 30))
    page.goto(served(token="sesame").url.replace("//", "//anyone:sesame@") + "/#query")
    query = 'declare variable $most external;\ndoc("shop")/*/*\n  [price < number($mots)]'
    page.get_by_label("XQuery").fill(query)
    page.keyboard.press("Control+Enter")
    expect(page.locator("#query-problem")).to_contain_text("line 3")
    expect(page.locator("#query-lines > :nth-child(3) mark")).to_contain_text("mots")
    assert query[page.get_by_label("XQuery").evaluate("editor => editor.selectionStart") :].endswith("mots)]")
    page.get_by_label("XQuery").fill(query.replace("mots", "most"))
    retype(page, page.get_by_label("$most"), "10\n")
    expect(page.locator("#answer td")).to_have_text(["Otters", "7"])
    expect(page.locator("#query-problem")).to_be_empty()


def test_health_is_checked_only_when_asked_for(page, served, desk, serve):
    site = serve({"/": listing("Otters", "Voles")})
    desk.source("live", site.url + "/")
    desk.source("moved", desk.write("moved.html", "<h1>Our shop</h1><div>has a new look</div>"))
    page.goto(served().url)
    expect(page.locator(".health")).to_have_text(["Not checked"] * 2)
    assert not site.paths
    page.get_by_role("button", name="Check all").click()
    expect(page.get_by_role("article", name="live").locator(".health.good")).to_contain_text("2 records")
    expect(page.get_by_role("article", name="moved").locator(".problem")).to_contain_text("moved.html")
    expect(page.locator(".health.bad")).to_have_text("Drifted")


def test_a_previewed_page_runs_nothing_loads_nothing_and_stays_text(page, served, serve):
    site = serve({})
    site.pages["/"] = lively(site.url)
    page.goto(served().address + "#add")
    page.locator("#address").fill(site.url + "/")
    page.keyboard.press("Enter")
    expect(page.locator("#preview tbody tr").first).to_contain_text(MARKUP)
    expect(page.locator(".choice").first).to_contain_text(MARKUP)
    view = page.frame_locator("#view")
    view.get_by_text("Otter 3").click()
    view.get_by_text("Send").click(force=True)
    expect(view.locator("li b").first).to_have_css("color", "rgb(1, 2, 3)")
    page.get_by_role("tab", name="XML").click()
    expect(page.locator("#preview pre")).to_contain_text("&lt;img")
    assert page.locator("main img").count() == 0
    assert set(site.paths) <= {"/", "/robots.txt"}


def test_the_file_of_inspect_needs_no_server_and_no_script(page, serve, samples, tmp_path):
    site = serve({})
    aside = "<aside>" + "".join(f"<p><i>Tag {each}</i></p>" for each in "abcd") + "</aside>"
    (saved := tmp_path / "saved.html").write_text(lively(site.url) + aside)
    CliRunner().invoke(main, ["inspect", str(saved), "--html", str(tmp_path / "view.html")])
    page.goto((tmp_path / "view.html").as_uri())
    otter, tag = page.locator("body > ul > li").first, page.locator("aside [data-xqmid-regions]").first
    expect(otter).to_have_css("outline-style", "solid")
    expect(tag).to_have_css("outline-style", "dashed")
    otter.locator("a").click()
    page.get_by_role("link", name="4 records").first.press("Enter")
    expect(otter).to_have_css("outline-style", "dashed")
    expect(tag).to_have_css("outline-style", "solid")
    assert not site.paths
