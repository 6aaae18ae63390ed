"""The workbench as a person uses it, in one headless Chromium."""

import re
import shutil
import threading
from importlib.util import find_spec

import pytest
from click.testing import CliRunner

from tests.workspaces import listing
from xqmid.authoring.register import learn_source
from xqmid.cli import main

#: Chromium can reach loopback and nothing else.
OFFLINE = [
    "--disable-background-networking",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
#: Milliseconds. A fault in learning makes each test wait this long.
PATIENCE = 30_000
#: It has no brackets or figures, at which learning might cut a field out of it.
MARKUP = "<img src=x onerror=alert`x`>"
RUNAWAY = "declare function local:f($n) { if ($n < 0) then 0 else local:f($n + 1) }; local:f(1)"
PLACES = "Harbour Orchard Meadow Lantern Island Signal Garden Winter River Stone Voyage Shadow".split()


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
        f'<li onclick="alert(2)"><a href="{url}/link">{PLACES[at]} otter {text} by the {PLACES[-at]}</a> <b>{at}.50</b>'
        f'<img src="{url}/image" srcset="{url}/set 2x" onerror="alert(3)">'
        for at in range(8)
    )
    return f"""<!doctype html><meta http-equiv="refresh" content="0; url={url}/away"><base href="{url}/">
        <link rel="stylesheet" href="sheet"><link rel="prefetch" href="early"><script src="code"></script>
        <style>@import "{url}/import"; li {{ background: url({url}/paper) }}
        b {{ color: rgb(1, 2, 3) }}</style>
        <body onload="alert(4)" background="wall"><script>alert(5)</script><iframe src="frame"></iframe>
        <video poster="poster"></video><form action="form"><button>Send</button></form><ul>{rows}</ul>"""


def flats(first=0, count=6, following="", more=""):
    """A list of flats beside a list of towns. The second and fifth flats show a reduced rent."""
    cards = "".join(
        f'<li class="flat"><h3><a href="/flat/{at}">Bright flat on {PLACES[at]} Lane</a></h3>'
        f'<p class="about">Ask {PLACES[-at]} Lettings about its {at + 2} windows {"and the view " * (at % 3)}today</p>'
        f'<span class="{"reduced" if at % 3 == 1 else "rent"}">${900 + at * 35}.00</span></li>'
        for at in range(first, first + count)
    )
    towns = "".join(f'<li><a href="/town/{each}">{each}ton</a>' for each in PLACES[:4])
    pager = f'<a rel="next" href="{following}">Next</a>' if following else ""
    return (
        f'<!doctype html><meta charset="utf-8"><title>Flats</title>{more}<aside><ol class="towns">{towns}</ol></aside>'
        f'<main><h1>Flats to let</h1><ul class="flats">{cards}</ul>{pager}</main>'
    )


def button(holder, name):
    return holder.get_by_role("button", name=name, exact=True)


def field(page, sample):
    """The row of the field that shows a sample, whatever it is called."""
    return page.locator("#fields li").filter(has=page.locator(".samples", has_text=sample)).last


def name_of(row):
    return row.get_by_role("textbox")


def column(page, holder, name):
    """A column's cells, once the table has it."""
    heads = page.locator(f"{holder} th")
    expect(heads.get_by_text(name, exact=True)).to_be_visible()
    return page.locator(f"{holder} td:nth-child({heads.all_text_contents().index(name) + 1})")


def load(page, address):
    page.locator("#address").fill(address)
    page.keyboard.press("Enter")


def save(page, name):
    page.locator("#name").fill(name)
    button(page, "Save").click()
    expect(page.locator("#saved")).to_contain_text(f"Saved {name}")


def choose(page, menu, item):
    page.get_by_label(menu, exact=True).click()
    page.locator(".menu[open]").get_by_text(item, exact=True).click()


def select_text(page, locator, text):
    """Drags the mouse over a stretch of an element's text in the frame."""
    locator.scroll_into_view_if_needed()
    left, right = locator.evaluate(
        """(element, text) => {
          const range = new Range(), at = element.firstChild.data.indexOf(text);
          range.setStart(element.firstChild, at);
          range.setEnd(element.firstChild, at + text.length);
          const own = range.getBoundingClientRect(), whole = element.getBoundingClientRect();
          return [own.left, own.right].map((x) => (x - whole.left) / whole.width);
        }""",
        text,
    )
    box = locator.bounding_box()
    # Playwright's own drag waits for a timer in each frame, and this frame runs none.
    devtools, y = page.context.new_cdp_session(page), box["y"] + box["height"] / 2
    for step, at in (("mousePressed", left), ("mouseMoved", right), ("mouseReleased", right)):
        event = {"type": step, "x": box["x"] + at * box["width"], "y": y, "button": "left", "clickCount": 1}
        devtools.send("Input.dispatchMouseEvent", event)


def highlighted(page):
    return (
        page.frame_locator("#view")
        .locator("html")
        .evaluate("() => [...CSS.highlights.get('active')].map(String)")
    )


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
    expect(page.locator("#preview th").first).to_have_text("title")
    titles = [each for each in page.locator(".choice b").all_text_contents() if each.startswith("Region")]
    assert titles == [f"Region {at + 1}" for at in range(len(titles))]
    press(page, field(page, "covers/101").get_by_role("checkbox"), "Space")
    retype(page, name_of(field(page, "$14.99")), "title")
    expect(field(page, "$14.99").get_by_role("alert")).to_contain_text("two fields would be called title")
    retype(page, name_of(field(page, "$14.99")), "cost\n")
    expect(column(page, "#preview", "cost").first).to_have_text("14.99 USD")
    expect(page.locator("#preview")).not_to_contain_text("covers/101")
    retype(page, page.locator("#name"), "shop\n")

    expect(page.locator("#saved")).to_contain_text("Saved shop: 10 records")
    source = desk.workspace.source("shop")
    assert ([*source.rename.values()], len(source.drop), source.region) == (["cost"], 1, None)
    expect(page.get_by_role("article", name="shop")).to_contain_text("cost decimal")
    press(page, button(page, "Query shop"))
    expect(page.locator("#answer tbody tr")).to_have_count(10)
    press(page, page.get_by_role("tab", name="Table"), "ArrowRight")
    expect(page.locator("#answer pre")).to_contain_text(">14.99</cost>")
    expect(page.locator("#answer pre")).not_to_contain_text("file:")
    assert all(url.startswith((server.url, "data:")) for url in asked)


def test_a_draft_and_its_edits_outlast_every_slip(page, served, desk, serve):
    desk.write("flats.html", flats())
    page.goto(served().address + "#add")
    load(page, "flats.html")
    name_of(field(page, "Bright flat")).fill("offer")
    field(page, "$900").get_by_role("checkbox").uncheck()
    page.locator("#name").fill("mine")

    def stays():
        expect(page.locator("#fields-card")).to_have_attribute("aria-busy", "false")
        expect(column(page, "#preview", "offer")).to_have_count(6)
        expect(page.locator("#preview")).not_to_contain_text("900")
        expect(name_of(field(page, "Bright flat"))).to_have_value("offer")
        expect(page.locator("#name")).to_have_value("mine")

    stays()
    page.frame_locator("#view").get_by_text("Meadow Lane").click()
    stays()
    page.locator("#selector").fill(".falts")
    page.keyboard.press("Tab")
    expect(page.locator("#selector-problem")).to_contain_text(".falts selects no visible text")
    expect(page.locator("#selector-problem")).not_to_contain_text("xqmid")
    button(page, "Save").click()
    expect(page.locator("#save-problem")).to_contain_text("Nothing was saved")
    page.locator(".choice").first.click()
    stays()
    page.get_by_label("Domain").select_option("product")
    stays()
    load(page, serve({}).url + "/gone")
    expect(page.locator("#load-problem")).to_contain_text("404")
    page.locator("#files").set_input_files(
        {"name": "a.pdf", "mimeType": "application/pdf", "buffer": b"%PDF-1.7"}
    )
    expect(page.locator("#load-problem")).to_contain_text("a.pdf is a PDF")
    stays()
    button(page, "Discard").click()
    button(page, "Bring the draft back").click()
    page.reload()
    stays()
    name_of(field(page, "Bright flat")).fill("no name")
    page.reload()
    name_of(field(page, "Bright flat")).fill("offer")
    stays()
    # As after a restart of the server.
    page.route("**/trial", lambda route: route.fulfill(status=410, json={"error": {"status": 410}}), times=1)
    with page.expect_response("**/drafts"):
        page.reload()
    stays()
    save(page, "mine")
    assert desk.query('count(doc("mine")/*/*/offer)') == "6"


def test_regions_are_picked_through_an_overlay_and_by_a_selector(page, served, desk):
    # As a consent dialog leaves a page: covered, and unable to scroll.
    overlay = '<style>body { position: fixed !important; padding-top: 3000px }</style><div style="position: fixed; inset: 0; z-index: 9"><div style="position: absolute; inset: 0"></div></div>'
    page.set_viewport_size({"width": 800, "height": 800})
    page.goto(served().address + "#add")
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Upload").click()
    chooser.value.set_files(desk.write("../flats.html", flats(more=overlay)))
    expect(page.locator("#uploads")).to_have_text("Uploaded 1 file: flats.html")
    expect(page.locator("#preview tbody tr")).to_have_count(6)
    page.frame_locator("#view").get_by_text("Meadowton").click()
    expect(page.locator("#preview tbody tr")).to_have_count(4)
    page.locator("#selector").fill("li.flat")
    page.keyboard.press("Tab")
    expect(page.frame_locator("#view").locator("li.flat").last).to_have_css("outline-style", "solid")
    page.set_viewport_size({"width": 360, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    page.locator("#selector").fill(".towns li")
    save(page, "towns")
    assert desk.query('doc("towns")/*/*/*[1]/string()').split() == [f"{each}ton" for each in PLACES[:4]]


def test_fields_are_made_and_refined_by_pointing_and_stay_when_the_source_is_edited(page, served, desk):
    desk.write("flats.html", flats())
    page.goto(served().address + "#add")
    load(page, "flats.html")
    page.locator("#declared").fill("title")
    page.keyboard.press("Enter")
    expect(page.locator("#preview th")).to_have_text(["title"])
    view = page.frame_locator("#view")
    view.get_by_text("$900.00").click()
    expect(name_of(field(page, "$900"))).to_be_focused()
    page.keyboard.type("cost")
    expect(column(page, "#preview", "cost")).to_have_count(6)
    assert highlighted(page) == ["$900.00", "$970.00", "$1005.00", "$1075.00"]
    view.get_by_text("$935.00").click()
    expect(field(page, "$900").locator(".fill")).to_have_text("6/6")
    button(page, "Done").click()
    select_text(page, view.locator(".about").nth(1), "3")
    expect(name_of(field(page, "2 · 3 · 4"))).to_be_focused()
    page.keyboard.type("windows")
    field(page, "2 · 3 · 4").get_by_role("combobox").select_option("decimal")
    expect(column(page, "#preview", "windows")).to_have_text(list("234567"))
    assert highlighted(page) == list("234567")
    save(page, "flats")
    assert desk.query('sum(doc("flats")//windows), sum(doc("flats")//cost)').split() == ["27", "5925"]
    expect(page.get_by_role("article", name="flats")).to_contain_text("windows decimal")

    pins = desk.workspace.source("flats").pins
    button(page, "Edit flats").click()
    page.get_by_label("Name of cost").fill("rent")
    expect(page.locator("#doubts")).to_contain_text("Queries that use cost")
    button(page, "Save").click()
    expect(page.get_by_role("article", name="flats")).to_contain_text("rent decimal")
    assert desk.workspace.source("flats").pins == tuple(each.replace("cost", "rent", 1) for each in pins)

    desk.write("flats.html", flats().replace("about", "blurb"))
    button(page, "Edit flats").click()
    page.get_by_role("button", name="Take back windows").click()
    expect(page.locator("#preview th")).to_have_text(["title", "rent"])


def test_a_declared_field_that_was_not_found_is_pointed_at(page, served, desk):
    desk.write("flats.html", flats())
    page.goto(served().address + "#add")
    load(page, "flats.html")
    page.locator("#declared").fill("title, isbn")
    page.keyboard.press("Enter")
    expect(field(page, "not on this site")).to_contain_text("press Point")
    button(page, "Point at isbn").click()
    select_text(page, page.frame_locator("#view").locator(".about").first, "Harbour")
    expect(column(page, "#preview", "isbn")).to_have_text([PLACES[-at] for at in range(6)])
    expect(page.locator("#preview th")).to_have_text(["title", "isbn"])


def test_live_paging_is_shown_and_its_failure_is_told_before_saving(page, served, desk, serve):
    pages = {f"/?page={at + 1}": flats(at * 3, 3, f"/?page={at + 2}" * (at < 3)) for at in range(4)}
    details = {
        f"/flat/{at}": f"<h1>Bright flat on {each} Lane</h1><dl><dt>Floor<dd>{at + 1}<dt>Built<dd>19{50 + at}<dt>Agent<dd>Ann {each}</dl>"
        for at, each in enumerate(PLACES)
    }
    site = serve(pages | details | {"/short": flats(following="/absent")})
    page.goto(served().address + "#add")
    load(page, site.url.removeprefix("http://") + "/?page=1")
    expect(page.locator("#reach")).to_contain_text("Paging found: 9 records on 3 pages, and more follow")
    button(page, "Count them all").click()
    expect(page.locator("#reach")).to_have_text("Paging found: 12 records on 4 pages.")
    page.get_by_label("Add each record's own page").check()
    expect(page.locator("#reach")).to_contain_text("floor")
    save(page, "flats")
    assert desk.query('sum(doc("flats")//floor)') == "78"

    page.get_by_role("navigation").get_by_text("Add a source").click()
    load(page, site.url + "/short")
    page.locator("#name").fill("short")
    button(page, "Save").click()
    expect(page.locator("#save-problem")).to_contain_text("Queries would fail")
    expect(page.locator("#paging-problem")).to_contain_text("404")
    assert "short" not in desk.workspace.settings.sources
    page.locator("#pages").select_option(label="This page only")
    save(page, "short")
    assert desk.query('count(doc("short")/*/*)') == "6"


def test_a_page_is_rendered_on_request_and_save_waits_for_it(page, served, desk, serve):
    free = threading.Event()
    shell = '<!doctype html><div id="app"></div><script>fetch("/list").then((r) => r.text()).then((t) => app.innerHTML = t)</script>'
    site = serve({"/": shell, "/list": lambda visit: free.wait(30) and flats(6, 5)})
    desk.write("flats.html", flats())
    page.goto(served().address + "#add")
    load(page, "flats.html")
    expect(page.locator("#preview tbody tr")).to_have_count(6)
    load(page, site.url + "/")
    expect(page.locator("#load-problem")).to_contain_text("Run a URL's JavaScript first")
    page.locator("#load-form").get_by_text("More", exact=True).click()
    page.get_by_label("Run a URL's JavaScript first").check()
    page.locator("#save-form .primary").click(force=True)
    free.set()
    expect(page.locator("#preview tbody tr")).to_have_count(5)
    assert not desk.workspace.settings.sources
    save(page, "flats")
    assert desk.workspace.source("flats").render
    assert desk.query('count(doc("flats")/*/*)') == "5"


def test_a_table_is_filtered_sorted_stored_and_downloaded(page, served, desk):
    desk.saved("shop", ('Otters "&" eels', 7), ("Voles", 30), ("More otters", 100), ("Owls", 9))
    page.goto(served().address)
    button(page, "Query shop").click()
    titles = page.locator("#answer td:first-child")
    page.get_by_label("Filter price").fill("> 8")
    page.keyboard.press("Enter")
    expect(titles).to_have_text(["Voles", "More otters", "Owls"])
    expect(page.get_by_label("Filter price")).to_be_focused()
    page.get_by_label("Sort by price").click()
    expect(titles).to_have_text(["Owls", "Voles", "More otters"])
    page.get_by_label("Sort by price").click()
    expect(titles).to_have_text(["More otters", "Voles", "Owls"])
    with page.expect_download() as download:
        choose(page, "Download the whole answer", "CSV")
    assert download.value.suggested_filename == "shop.csv"
    assert [line[:4] for line in download.value.path().read_text("utf-8-sig").splitlines()[1:]] == [
        "More",
        "Vole",
        "Owls",
    ]
    page.get_by_label("Filter title").fill('S "&')
    page.keyboard.press("Enter")
    expect(page.locator("#answer")).to_contain_text("No records")
    page.get_by_label("Filter price").fill("")
    page.keyboard.press("Enter")
    expect(titles).to_have_text(['Otters "&" eels'])
    button(page, "Save…").click()
    page.keyboard.type("eels\n")
    expect(button(page, "eels")).to_be_visible()
    assert desk.query(desk.workspace.stored_query("eels")).records[0]["price"] == 7


def test_a_feed_is_added_and_its_numbers_sort_as_numbers(page, served, desk):
    items = "".join(f"<item><n>{each}</n></item>" for each in (9, 100, 20))
    desk.write("scores.xml", f"<rss><channel><title>Scores</title>{items}</channel></rss>")
    page.goto(served().address + "#add")
    page.locator("#address").fill("scores.xml")
    page.locator("#load-form").get_by_text("More", exact=True).click()
    page.get_by_role("button", name="Add XML").click()
    button(page.get_by_role("dialog"), "Add").click()
    button(page, "Query scores").click()
    page.get_by_label("Sort by n").click()
    expect(page.locator("#answer td")).to_have_text(["9", "20", "100"])


def test_names_are_completed_and_a_query_outlasts_its_tab(page, served, desk):
    desk.saved("shop", ("Otters", 7), ("Voles", 30))
    desk.write("queries/cheap.xq", 'for $each in doc("shop")/*/*[price < $most] return $each/title')
    page.goto(served().address + "#query")
    editor = page.get_by_label("XQuery")
    editor.fill("")
    page.keyboard.type('doc("s\n")/*/*/')
    expect(page.get_by_role("option")).to_have_text(["titlestring", "priceinteger"])
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(editor).to_have_value('doc("shop")/*/*/price')
    page.keyboard.press("Control+Enter")
    expect(page.locator("#answer td")).to_have_text(["7", "30"])
    button(page, "cheap").click()
    expect(page.get_by_label("$most")).to_be_focused()
    expect(page.locator("#answer td")).to_have_count(0)
    page.keyboard.type("10\n")
    expect(page.locator("#answer td")).to_have_text(["Otters"])
    other = page.context.new_page()
    other.goto(page.url)
    expect(other.get_by_label("XQuery")).to_have_value(editor.input_value())
    expect(other.get_by_label("$most")).to_have_value("10")
    button(other, 'doc("shop")/*/*/price').click()
    expect(other.locator("#answer td")).to_have_text(["7", "30"])


def test_queries_that_are_stopped_or_left_give_their_workers_back(page, served, desk):
    desk.configure("[limits]\ntime = 3600")
    page.goto(served().address + "#query")

    def run(query):
        page.get_by_label("XQuery").fill(query)
        with page.expect_request("**/workbench/query"):
            page.keyboard.press("Control+Enter")

    run("6 * 7")
    expect(page.locator("#answer td")).to_have_text(["42"])
    for leave in (button(page, "Stop").click, page.reload) * 2:
        run(RUNAWAY)
        expect(page.locator("#answer [role=tabpanel]")).to_have_text("Running…")
        leave()
    run("1 + 1")
    expect(page.locator("#answer td")).to_have_text(["2"])
    assert not desk.database._resources.queries._busy


def test_each_source_is_checked_by_itself_and_only_when_asked_for(page, served, desk, serve):
    free = threading.Event()
    hanging, site = (
        serve({"/": lambda visit: free.wait(60) and listing("Eels")}),
        serve({"/": listing("Otters", "Voles")}),
    )
    desk.source("hanging", hanging.url + "/")
    desk.source("live", site.url + "/")
    page.goto(served().url)
    expect(page.locator(".health")).to_have_text(["Not checked"] * 2)
    assert not site.paths
    button(page, "Check all").click()
    expect(page.locator(".health")).to_have_text(["Checking…", re.compile(r"OK: 2 records · \d+:\d\d")])
    free.set()
    expect(page.locator(".health.good")).to_have_count(2)
    page.reload()
    expect(page.locator(".health.good")).to_have_count(2)


def test_a_source_drifts_is_repaired_shows_its_changes_and_is_renamed_and_removed(page, served, desk):
    learn_source(desk.workspace, "flats", [str(desk.write("flats.html", flats()))])
    page.goto(served().address)
    dialog, card = page.get_by_role("dialog"), page.get_by_role("article")
    choose(page, "More for flats", "Changes")
    expect(dialog).to_contain_text("first reading")
    button(dialog, "Close").click()
    desk.write(
        "flats.html",
        flats(0, 7)
        .replace('ul class="flats"', 'div id="hits"')
        .replace("</ul", "</div")
        .replace('li class="flat"', "article")
        .replace("</li", "</article"),
    )
    choose(page, "Download flats", "JSON")
    expect(card.get_by_role("alert")).to_contain_text("press Repair")
    expect(card.locator(".health")).to_contain_text("Drifted")
    button(card, "Repair flats").click()
    expect(dialog.get_by_role("row", name="title")).to_contain_text("Bright flat")
    button(dialog, "Apply").click()
    expect(card.locator(".health")).to_contain_text("OK: 7 records")
    expect(card.get_by_role("alert")).to_be_empty()

    choose(page, "More for flats", "Rename")
    page.keyboard.type("to let\n")
    expect(dialog.get_by_role("alert")).to_contain_text("cannot be a name")
    retype(page, dialog.get_by_label("New name"), "homes\n")
    choose(page, "More for homes", "Changes")
    expect(dialog.locator("tbody tr")).to_have_text([re.compile("added.*Garden Lane")])
    button(dialog, "Close").click()
    choose(page, "More for homes", "Remove")
    button(dialog, "Remove").click()
    expect(page.get_by_text("no sources yet")).to_be_visible()


def test_a_view_is_built_and_shows_what_each_site_supplies(page, served, desk):
    desk.saved("shop", ("The Glass Harbour", 7), ("Soup Weather", 30))
    desk.saved("library", ("The Glass Harbour", 9))
    page.goto(served().address)
    button(page, "New view").click()
    dialog = page.get_by_role("dialog")
    page.keyboard.type("books")
    for name in ("shop", "library"):
        dialog.get_by_label(name, exact=True).check()
    dialog.get_by_label("Merge records").fill("title")
    button(dialog, "Save").click()
    expect(dialog.get_by_role("row", name="price")).to_have_text("priceintegerpriceprice")
    button(dialog, "Close").click()
    button(page, "Query books").click()
    expect(column(page, "#answer", "price").first.locator("div")).to_have_text(["7shop", "9library"])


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


def test_a_previewed_page_runs_nothing_loads_nothing_and_stays_text(page, served, serve):
    site = serve({})
    site.pages["/"] = lively(site.url)
    page.goto(served().address + "#add")
    page.locator("#address").fill(site.url + "/")
    page.keyboard.press("Enter")
    expect(page.locator("#preview tbody tr").first).to_contain_text(MARKUP)
    expect(page.locator(".choice").first).to_contain_text(MARKUP)
    view = page.frame_locator("#view")
    view.get_by_text("Lantern otter").click()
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
