import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec

import pytest

from tests.loopback import Answer, redirect
from xqmid.errors import FetchError, GuardError, LimitError, UsageError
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


def test_a_redirected_module_imports_from_where_it_ended(serve, render):
    code = {"Content-Type": "text/javascript"}
    site = serve(
        {
            "/": "<!DOCTYPE html><p id=out></p><script type=module src=main.js></script>",
            "/main.js": redirect("/v2/main.js"),
            "/v2/main.js": Answer("import {word} from './word.js'; out.textContent = word", headers=code),
            "/v2/word.js": Answer("export const word = 'imported'", headers=code),
        }
    )
    assert ">imported<" in render(site.url).page().xhtml
    assert site.paths == ["/", "/main.js", "/v2/main.js", "/v2/word.js"]


def test_scripts_see_the_cookies_of_the_file_and_of_redirects(serve, render, tmp_path):
    jar = tmp_path / "cookies.txt"
    jar.write_text(
        "127.0.0.1\tFALSE\t/\tFALSE\t0\tfile\t1\n#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t0\tkept\t2\n"
    )
    moved = Answer(status=302, headers={"Location": "/app", "Set-Cookie": "moved=3"})
    site = serve({"/": moved, "/app": script("out.textContent = document.cookie.split('; ').sort()")})
    assert ">file=1,moved=3<" in render(site.url, cookies=jar).page().xhtml


def test_what_a_script_posts_is_sent_once(serve, render):
    site = serve({"/": script("fetch('/order', {method: 'POST', body: 'x'})"), "/order": Answer(status=503)})
    with pytest.raises(FetchError, match="503"):
        render(site.url)
    assert site.paths.count("/order") == 1


def test_a_rendered_links_query_is_in_the_pages_encoding(serve, render):
    html = "<meta charset=euc-kr><a href='/찾기?q=책&p=2'>다음</a>".encode("euc-kr")
    assert 'href="/찾기?q=%C3%A5&amp;p=2"' in render(serve({"/": html}).url).page().xhtml


@pytest.mark.parametrize(
    "program",
    ["Applications/Google Chrome.app/Contents/MacOS/Google Chrome", "Google/Chrome/Application/chrome.exe"],
)
def test_a_browser_is_found_where_macos_and_windows_put_it(program, tmp_path, monkeypatch, need):
    need(find_spec("playwright"), "Playwright")
    from xqmid.fetch import browser

    (tmp_path / program).parent.mkdir(parents=True)
    (tmp_path / program).touch(0o755)
    for name in ("PATH", "HOME", "PROGRAMFILES"):
        monkeypatch.setenv(name, str(tmp_path))
    assert browser.find_browser() == str(tmp_path / program)


ROW = """const row = n => `<li class=card style="height:60px"><a href="/b/${n}">Book number ${n}</a> <b>$${n}.50</b></li>`;
const rows = (from, to) => Array.from({length: to - from}, (_, at) => row(from + at)).join('');"""
LISTS = {
    "button": """list.innerHTML = rows(0, 10); list.insertAdjacentHTML('afterend', '<button id=next>Load more</button>');
        next.onclick = async () => { const n = +await (await fetch('/count?' + list.children.length)).text();
        list.insertAdjacentHTML('beforeend', rows(n, n + 10)); if (n + 10 == TOTAL) next.remove() }""",
    "dead button": """list.innerHTML = rows(0, 10); list.insertAdjacentHTML('afterend', '<a href=# id=next>더보기 +</a>');
        next.onclick = () => setTimeout(() => list.innerHTML = rows(0, Math.min(TOTAL, list.children.length + 10)), 100)""",
    "scroll": """list.innerHTML = rows(0, 20); onscroll = () => { const n = list.children.length;
        if (n < TOTAL && innerHeight + scrollY > document.body.offsetHeight - 50) list.insertAdjacentHTML('beforeend', rows(n, n + 20)) }""",
    "window": """(onscroll = () => { const n = Math.floor(scrollY / 60); list.innerHTML = rows(n, Math.min(TOTAL, n + 14));
        list.style = `box-sizing:border-box;height:${TOTAL * 60}px;padding-top:${n * 60}px` })()""",
    "recycled": """box.style = 'height:300px;overflow:auto'; list.style = `position:relative;height:${TOTAL * 60}px`;
        list.innerHTML = rows(0, 8); (box.onscroll = () => { const from = Math.min(TOTAL - 8, Math.floor(box.scrollTop / 60));
        for (let n = from; n < from + 8; n++) { const li = list.children[n % 8]; li.style = `position:absolute;top:${n * 60}px;height:60px`;
        li.innerHTML = `<a href="/b/${n}">Book number ${n}</a> <b>$${n}.50</b>` } })()""",
}


def growing(kind, total):
    others = "<button onclick=\"fetch('/buy')\">Buy more</button><aside><button onclick=\"fetch('/filter')\">Show more</button></aside>"
    html = f"<!DOCTYPE html><h1>Books</h1><div id=box><ul id=list></ul></div>{others}<script>const TOTAL = {total};{ROW}{LISTS[kind]}</script>"
    return {"/": html, "/count": lambda visit: visit.path.partition("?")[2]}


def numbers(reply):
    return [int(each) for each in re.findall(r"Book number (\d+)<", reply.content.decode())]


@pytest.mark.parametrize("kind", LISTS)
def test_a_list_is_loaded_to_its_end(serve, render, kind):
    site = serve(growing(kind, 60))
    assert numbers(render(site.url)) == [*range(60)]
    assert not {"/buy", "/filter"} & {*site.paths}


@pytest.mark.parametrize("kind", ["button", "scroll"])
def test_a_list_with_no_end_stops_at_the_limit(serve, render, kind):
    site = serve(growing(kind, 10**6))
    with pytest.raises(LimitError, match="limit of 4 loads"):
        render(site.url, load_limit=4)
    assert len(numbers(render(site.url, max_loads=3))) == {"button": 30, "scroll": 60}[kind]


def test_each_records_own_button_and_a_clock_are_left_alone(serve, render):
    card = "<li><b>Book</b> <i>0</i> <button onclick=\"fetch('/own')\">Show more</button></li>"
    clock = "<script>let n = 0; onscroll = () => document.querySelector('i').textContent = ++n</script>"
    site = serve({"/": f"<!DOCTYPE html><ul>{card * 80}</ul>{clock}"})
    assert render(site.url).content.count(b"<li") == 80
    assert site.paths == ["/"]
