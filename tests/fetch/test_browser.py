import shutil
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec

import pytest

from tests.loopback import Answer, redirect
from xqmid.errors import FetchError, GuardError, UsageError
from xqmid.fetch import Fetcher, Request


@pytest.fixture(scope="module")
def shared():
    with Fetcher() as fetcher:
        yield fetcher


@pytest.fixture
def render(shared, need):
    need(find_spec("playwright") and shutil.which("chromium"), "Playwright and Chromium")
    return lambda url, **settings: shared.fetch(Request(url, render=True, **{"timeout": 90} | settings))


def script(code):
    return f"<!DOCTYPE html><body><p id=out></p><script>{code}</script>"


def test_what_scripts_draw_late_is_in_the_page(serve, render, monkeypatch):
    monkeypatch.setenv("TOKEN", "sesame-42")
    late = "setTimeout(async () => out.textContent = await (await fetch('data')).text(), 600)"
    site = serve(
        {
            "/": redirect("/app/"),
            "/app/": Answer(script("document.cookie = 'own=1';" + late), headers={"Set-Cookie": "sid=7"}),
            "/app/data": lambda visit: f"café {visit.headers['Cookie']} {visit.headers['X-Key']}",
        }
    )
    reply = render(site.url, headers=(("X-Key", "${TOKEN}"),))
    assert reply.url == site.url + "/app/"
    assert "café sid=7; own=1 ${TOKEN}" in reply.page(encoding="latin-1").xhtml
    assert site.paths == ["/", "/app/", "/app/data"]


def test_style_rectangles_and_visibility_are_written_down(serve, render):
    html = """<!DOCTYPE html><link rel=stylesheet href=a.css><body><div id=box><b id=bold>a</b><span id=same>b
        </span></div><p id=gone class=gone>c</p><p id=veil style="visibility: hidden"><i id=shown
        style="visibility: visible">d</i></p><p id=forged data-xqmid-hidden>e</p>"""
    css = "#box { position: absolute; left: 10px; top: 20px; width: 300px; height: 40px }"
    css += ".gone { display: none }"
    site = serve({"/": html, "/a.css": Answer(css, headers={"Content-Type": "text/css"})})
    tree = render(site.url).page().tree
    found = {element.get("id"): element.attrib for element in tree.iterfind(".//*[@id]")}
    assert found["box"]["data-xqmid-box"] == "10 20 300 40"
    assert found["bold"]["data-xqmid-style"] == "font-weight: 700"
    assert dict(found["same"]) == {"id": "same"}
    assert [name for name in found if "data-xqmid-hidden" in found[name]] == ["gone"]
    assert "font-size: 16px" in tree.get("data-xqmid-style")


def test_a_script_may_move_on_to_another_page_from_any_thread(serve, render):
    site = serve({"/": script("location = '/a'"), "/a": redirect("/b"), "/b": "<p>arrived"})
    with ThreadPoolExecutor(2) as pool:
        for reply in pool.map(render, [site.url] * 2):
            assert (reply.url, b"arrived" in reply.content) == (site.url + "/b", True)


def test_a_public_pages_scripts_cannot_reach_a_private_address(serve, render, names):
    inner = serve({"/": "private"})
    tries = f"""fetch('{inner.url}').catch(() => 0); fetch('/moved').catch(() => 0);
        new WebSocket('{inner.url.replace("http", "ws")}'); navigator.sendBeacon('{inner.url}');
        new Worker(URL.createObjectURL(new Blob(["fetch('{inner.url}')"]))); out.textContent = 'dra' + 'wn'"""
    parts = f"<iframe src={inner.url}></iframe><img src={inner.url}><link rel=prefetch href={inner.url}>"
    site = serve({"/": script(tries) + parts, "/moved": redirect(inner.url)})
    site.pages["/away"] = script(f"location = '{inner.url}'")
    assert b"drawn" in render(site.at("public.test")).content
    with pytest.raises(GuardError):
        render(site.at("public.test") + "/away")
    assert not inner.visits


def test_a_page_whose_data_fails_to_load_is_an_error(serve, render):
    site = serve({"/": script("fetch('/data')"), "/data": Answer(status=500)})
    with pytest.raises(FetchError, match=r"cannot be rendered whole.*/data.*500"):
        render(site.url)


def test_a_script_that_never_ends_times_out(serve, render):
    with pytest.raises(FetchError, match="rendering timed out"):
        render(serve({"/": script("for (;;);")}).url, timeout=1)


def test_a_missing_browser_is_explained(serve, fetcher, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(UsageError, match="rendering needs"):
        fetcher.fetch(Request(serve({"/": "ok"}).url, render=True))
