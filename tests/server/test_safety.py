"""What a query can reach, the limits, and bad input: on every route."""

import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.workspaces import listing
from xqmid.server import exchange

RUNAWAY = "declare function local:f($n) { if ($n < 0) then 0 else local:f($n + 1) }; local:f(1)"
#: Each route that takes a query, with the name of its parameter.
ROUTES = {"/query": "query", "/rest": "query", "/exist/rest/db": "_query"}
EXIST = "http://exist.sourceforge.net/NS/exist"
WAYS_OUT = [
    "doc('{url}')",
    "doc('xqmid:/../secret.xml')",
    "doc('/db/../secret.xml')",
    "db:get('{url}')",
    "doc(string-join(('{url}', '')))",
    "collection('{url}')",
    "unparsed-text('{url}')",
    "json-doc('{url}')",
    "environment-variable('SECRET')",
    """parse-xml('<!DOCTYPE a [<!ENTITY e SYSTEM "{url}">]><a>&amp;e;</a>')""",
    "transform(map {{ 'stylesheet-location': '{url}' }})",
    "function-lookup(xs:QName('fn:doc'), 1)('{url}')",
    "import module namespace m = 'urn:m' at '{url}'; 1",
    "declare option output:parameter-document '{url}'; 1",
]


def ask(server, query):
    return [server.get(path, params={name: query}) for path, name in ROUTES.items()]


def test_a_query_reaches_only_its_sources(desk, shop, serve, monkeypatch):
    monkeypatch.setenv("SECRET", "s3cret")
    site = serve({"/secret.xml": "<a>s3cret</a>"})
    for url in (desk.write("secret.xml", "<a>s3cret</a>").as_uri(), f"{site.url}/secret.xml"):
        for way in WAYS_OUT:
            for reply in ask(shop, way.format(url=url)):
                assert "s3cret" not in reply.text, way
                assert "its log" not in reply.text, way
    assert site.visits == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_dtd_is_refused_unread(shop, serve, encoding):
    site = serve()
    for path, namespace in (("/rest", ""), ("/exist/rest/db", EXIST)):
        doctype = f'<!DOCTYPE query SYSTEM "{site.url}/dtd" [<!ENTITY e SYSTEM "{site.url}/e">]>'
        body = f'{doctype}<query xmlns="{namespace}"><text>"&e;"</text></query>'
        reply = shop.post(path, content=body.encode(encoding))
        assert (reply.status_code, "has a DTD" in reply.text) == (400, True)
    assert "has a DTD" in shop.get("/rest?query=.&context=<!DOCTYPE a><a/>").text
    assert site.visits == []


def test_no_message_names_a_server_path(desk, shop, tmp_path):
    outside = tmp_path / "elsewhere" / "gone.html"
    desk.source("outside", outside)
    desk.saved("unruly", "A")
    desk.write("rules/unruly.xq", "error(xs:QName('e'), string(/*/@xml:base))")
    (desk.folder / "shop.html").unlink()
    for name in ("shop", "outside", "unruly"):
        partial = shop.post("/query", json={"query": f"doc('{name}')", "partial": True})
        replies = [*ask(shop, f"doc('{name}')"), shop.get(f"/sources/{name}"), partial]
        assert [reply.status_code for reply in replies] == [502, 502, 502, 502, 200]
        for reply in replies:
            assert ".html" in reply.text
            assert tmp_path.name not in reply.text


def test_a_fault_of_ours_goes_to_the_log_only(desk, shop, monkeypatch, caplog):
    monkeypatch.setattr(desk.database, "query", lambda *_, **__: {}["/private/path"])
    assert [(reply.status_code, "private" in reply.text) for reply in ask(shop, "1")] == [(500, False)] * 3
    assert "private" in caplog.text


def test_a_long_body_is_refused_with_or_without_a_length(shop):
    for path in ROUTES:
        assert shop.post(path, content=b" " * (exchange.BODY_BYTES + 1)).status_code == 413
        assert shop.post(path, content=iter([b" " * 2**16] * 17)).status_code == 413


def test_a_runaway_query_is_stopped_while_others_are_answered(desk, shop, serve):
    arrived = threading.Event()
    desk.source("gate", serve({"/": lambda _: arrived.set() or listing("A")}).url)
    desk.configure("[limits]\ntime = 3600")
    # Reading a source by a computed name shows that the query has begun.
    query = RUNAWAY.replace("local:f(1)", "local:f(count(doc($name)/*))")
    with ThreadPoolExecutor() as threads:
        runaway = threads.submit(shop.get, "/rest", params={"query": query, "name": "gate"})
        assert arrived.wait(30)
        [worker] = desk.database._resources.queries._busy
        try:
            assert (shop.get("/query?query=1").text, runaway.done()) == ("1", False)
        finally:
            worker.process.kill()
    desk.write("xqmid.toml", "[limits]\ntime = 0.2")
    stopped = shop.get("/rest", params={"query": RUNAWAY})
    assert (stopped.status_code, "stopped after 0.2 s" in stopped.text) == (504, True)


def test_queries_whose_clients_hang_up_give_their_workers_back(desk, shop):
    desk.configure("[limits]\ntime = 3600")
    for _ in range(4):
        with pytest.raises(httpx.ReadTimeout):
            shop.get("/rest", params={"query": RUNAWAY}, timeout=0.2)
    assert shop.get("/query?query=1").text == "1"


def test_a_query_whose_client_hangs_up_reads_no_further_page(desk, served, serve):
    asked, gone = threading.Event(), threading.Event()

    def page(visit):
        asked.set()
        gone.wait()
        return listing(visit.path, next=f"/?page={len(site.visits) + 1}" if len(site.visits) < 5 else None)

    site = serve({"/": page})
    desk.source("slow", site.url + "/", delay=0)
    server = served()
    with socket.create_connection(("127.0.0.1", server.base_url.port)) as client:
        client.sendall(b"GET /query?query=doc('slow') HTTP/1.1\r\nHost: localhost\r\n\r\n")
        assert asked.wait(30)
    assert server.get("/query?query=1").text == "1"
    gone.set()
    with desk.database._resources.reader_lock("slow"):
        assert site.paths == ["/"]


def test_the_memory_limit(desk, shop):
    desk.configure("[limits]\nmemory = 250")
    reply = shop.get(
        "/query", params={"query": "count(reverse((1 to 100000000) ! <a>{ . }</a>[. != 'x'])[. = 'y'])"}
    )
    assert (reply.status_code, reply.json()["error"]["kind"]) == (507, "MemoryLimitError")


def test_the_fetch_limit(desk, shop, finder):
    desk.configure("[limits]\nfetches = 2")
    assert shop.get("/query", params={"query": "(1 to 5) ! doc('find?q=' || .)"}).status_code == 429
    assert len(finder.visits) == 2


def test_the_queue_limit(desk, shop, serve):
    arrived, go_on = threading.Semaphore(0), threading.Event()
    site = serve({"/": lambda visit: (arrived.release(), go_on.wait(30), listing("A"))[-1]})
    sites = [site, *(serve(site.pages) for _ in range(3))]
    for number, each in enumerate(sites):
        desk.source(f"slow{number}", each.url + "/")
    desk.configure("[limits]\nqueue = 0")
    with ThreadPoolExecutor() as threads:
        # A query that computes a source's name holds its worker while the site answers.
        held = [
            threads.submit(shop.get, f"/query?query=doc('slow' || {number})//title") for number in range(4)
        ]
        assert all(arrived.acquire(timeout=30) for _ in held)
        refused = ask(shop, "1")
        go_on.set()
    assert [(reply.status_code, reply.headers["retry-after"]) for reply in refused] == [(503, "1")] * 3
    assert [each.result().text for each in held] == ["<title>A</title>"] * 4


NAMES = "query run context method indent encoding media-type version doctype-system format $a a _query _start"
NAMES += " _howmany _wrap _session _cache _variables _encoding _typed _indent item-separator standalone"
VALUES = st.sampled_from(
    ["1", "yes", "no", "json", "text", "<a/>", "/", "//title", "$a", "cheap", "hex"]
) | st.text(max_size=6)


@given(
    st.sampled_from(
        [*ROUTES, "/rest/shop", "/rest/shop.xml", "/exist/rest/db/shop", "/sources/shop", "/queries/cheap"]
    ),
    st.dictionaries(st.sampled_from(NAMES.split()), VALUES, max_size=3),
    st.none()
    | st.binary(max_size=9)
    | st.dictionaries(st.sampled_from(NAMES.split()), VALUES).map(json.dumps),
)
def test_no_request_is_a_fault_of_ours(shop, path, parameters, body):
    headers = {"Content-Type": "application/json"}
    reply = shop.request(
        "GET" if body is None else "POST", path, params=parameters, content=body, headers=headers
    )
    assert "its log" not in reply.text


def test_a_caught_error_gives_away_no_folder(shop):
    query = 'try { doc("no" || "ne") } catch * { $err:module, $err:description }, base-uri(doc("sh" || "op"))'
    reply = shop.get("/query", params={"query": query})
    assert reply.text.endswith("xqmid:/shop")
    assert "engine" not in reply.text or not Path("/proc/self/fd").is_dir()


def test_saved_pages_give_away_no_folder(desk, served, tmp_path):
    desk.write("saved/2.html", listing(("b", 2, "../../up.html")))
    desk.source("shop", desk.write("saved/1.html", listing(("a", 1, "a.html"), next="2.html")))
    desk.source("far", desk.write("../far/1.html", listing(("c", 3, "c.html"))))
    desk.workspace.put_view("all", sources=["shop", "far"])
    assert tmp_path.name in desk.query('doc("all")')
    server = served()
    replies = [server.get(path) for path in ("/sources/all.xml", "/rest/shop?query=/", "/sources/far.json")]
    replies.append(server.get("/exist/rest/db/all", params={"_query": "//@* ! translate(., '/', ' ')"}))
    assert all(each.is_success and tmp_path.name not in each.text for each in replies)
    assert desk.titles("all") == ["a", "b", "c"]
    assert 'href="file:///workspace/saved/a.html"' in replies[0].text
