import shutil
from importlib.util import find_spec

import pytest
from starlette.requests import Request

from xqmid.errors import RefusalError, UsageError
from xqmid.server.access import Access, is_local, require_local
from xqmid.server.serving import Server

ASKING = [
    "/query?query=doc('find?q=a')",
    "/rest/find?q=a&query=.",
    "/exist/rest/db/find.xml?q=a",
    "/sources/find?q=a",
]
BROWSER = {"User-Agent": "Mozilla/5.0", "Accept-Language": "en"}
BEARER = {"Authorization": "Bearer sesame"}


def request(peer, **headers):
    pairs = [(name.replace("_", "-").encode(), value.encode()) for name, value in headers.items()]
    return Request({"type": "http", "method": "GET", "path": "/query", "client": (peer, 1), "headers": pairs})


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "127.0.0.1.other.example"},
        {"Host": "localhost@other.example"},
        {"Host": "0.0.0.0"},
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"},
        {"Sec-Fetch-Site": "same-site"},
        {"X-Forwarded-For": "192.0.2.1"},
        BROWSER,
        BROWSER | {"Referer": "https://other.example/"},
    ],
    ids=str,
)
def test_another_site_runs_nothing(served, finder, headers):
    server = served()
    assert [server.get(path, headers=headers).status_code for path in ASKING] == [403] * 4
    assert server.post("/query", data={"query": "doc('find?q=a')"}, headers=headers).status_code == 403
    assert finder.visits == []


def test_another_sites_page_runs_nothing_in_chromium(served, finder, serve, need):
    need(find_spec("playwright") and shutil.which("chromium"), "Playwright and Chromium")
    from playwright.sync_api import sync_playwright

    url = f"{served().url}/rest/find?q=a&query=//title"
    site = serve(
        {
            "/": f"""<meta name="referrer" content="no-referrer">
            <img src="{url}"><iframe src="{url}"></iframe><script src="{url}"></script>
            <form action="{url}" method="post"><button>Post</button></form><a href="{url}">Link</a>"""
        }
    )
    offline = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"]
    with sync_playwright() as driver:
        tab = driver.chromium.launch(executable_path=shutil.which("chromium"), args=offline).new_page()
        for other, control in ((site.url, "button"), (site.at("localhost"), "a")):
            tab.goto(other)
            tab.evaluate("url => fetch(url, {mode: 'no-cors'}).catch(() => 0).then(() => 0)", url)
            with tab.expect_navigation() as left:
                tab.click(control)
            assert left.value.status == 403
        assert finder.visits == []
        assert tab.goto(url).text() == "<title>a</title>"


def test_tools_and_our_own_page_need_no_ceremony(served):
    server = served()
    for headers in (
        {},
        {"Host": "localhost:9"},
        {"Host": "[::1]"},
        {"User-Agent": "Mozilla/5.0 PowerShell/7"},
        BROWSER | {"Sec-Fetch-Site": "none"},
        BROWSER | {"Sec-Fetch-Site": "same-origin", "Origin": server.url},
        BROWSER | {"Referer": f"{server.url}/"},
    ):
        assert server.get("/query?query=1", headers=headers).text == "1"


def test_a_link_may_open_the_workbench_but_a_frame_may_not(served):
    server = served()
    for kind, status in (("document", 200), ("iframe", 403)):
        assert (
            server.get("/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": kind}).status_code
            == status
        )


def test_a_result_served_as_html_can_run_nothing(served):
    headers = served().get("/rest?query=<script>1</script>&method=html").headers
    assert headers["content-security-policy"].startswith("sandbox; default-src 'none'")
    assert not any(name.startswith("access-control") for name in headers)


def test_a_token_is_asked_of_everyone(served):
    server = served(token="sesame", hosts=["Books.example"])
    for path in ("/", "/health", "/sources", "/rest", "/exist/rest/db", "/nope"):
        assert server.get(path).headers["www-authenticate"].startswith("Basic ")
    for wrong in ("Bearer sesam", "Bearer", "Basic %%%", "Basic YQ", "Digest sesame", "Bearer é".encode()):
        assert server.get("/health", headers={"Authorization": wrong}).status_code == 401
    assert server.get("/health", auth=("anyone", "sesame")).status_code == 200
    for host, status in (("books.example", 200), ("192.0.2.1:80", 200), ("other.example", 403)):
        assert server.get("/health", headers=BEARER | {"Host": host}).status_code == status
    assert server.get("/health", headers=BEARER | {"Origin": "https://other.example"}).status_code == 403
    assert server.get("/health", auth=("", "sesame"), headers=BROWSER).status_code == 403


def test_only_this_machine_is_local():
    assert is_local(request("::ffff:127.0.0.1", host="localhost"))
    assert not is_local(request("127.0.0.1", host="books.example"))
    assert not is_local(request("127.0.0.1", host="localhost", forwarded="for=192.0.2.1"))
    remote = request("192.0.2.1", host="localhost", authorization="Bearer sesame")
    Access("sesame").check(remote)
    for check in (require_local, Access().check):
        with pytest.raises(RefusalError):
            check(remote)


@pytest.mark.parametrize(
    "terms", [{"host": "0.0.0.0"}, {"host": ""}, {"host": "::", "token": ""}, {"hosts": ["a"]}]
)
def test_nothing_but_loopback_without_a_token(desk, terms):
    with pytest.raises(UsageError, match="set a token"):
        Server(desk.database, **terms)
