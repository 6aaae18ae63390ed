import logging
import traceback
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.loopback import Answer, redirect
from xqmid.errors import FetchError, GuardError
from xqmid.fetch import Request, escape_references
from xqmid.fetch.secrets import Secrets

TOKEN = "sesame/42&open"
HEADERS = (("X-Key", "Bearer ${TOKEN}"), ("Accept-Language", "de"))


@pytest.fixture(autouse=True)
def token(monkeypatch):
    monkeypatch.setenv("TOKEN", TOKEN)


def cookie_file(tmp_path, value="abc", host="127.0.0.1"):
    path = tmp_path / "cookies.txt"
    path.write_text(f"# Netscape HTTP Cookie File\n#HttpOnly_{host}\tFALSE\t/\tFALSE\t0\tsid\t{value}\n")
    return path


def test_secrets_reach_the_site(serve, fetcher):
    site = serve({"/": "ok"})
    url = site.url.replace("//", "//ann:${TOKEN}@") + "/?key=${TOKEN}"
    reply = fetcher.fetch(Request(url, "POST", (("word", "${TOKEN}"),), HEADERS))
    [visit] = site.visits
    assert visit.parameters == {"key": TOKEN, "word": TOKEN}
    assert visit.headers["X-Key"] == f"Bearer {TOKEN}"
    assert visit.headers["Authorization"] == "Basic YW5uOnNlc2FtZS80MiZvcGVu"
    assert reply.url == site.url + "/?key=${TOKEN}"


def test_an_echoed_secret_reaches_no_output_cache_or_log_yet_links_work(serve, fetcher, cache, caplog):
    caplog.set_level(logging.DEBUG)
    echo = f"/b?key={quote(TOKEN, safe='')}"
    site = serve(
        {"/a": redirect(echo), "/b": f"<a href='{echo}&amp;page=2'>{TOKEN.replace('&', '&amp;')}</a>"}
    )
    reply = fetcher.fetch(Request(site.url + "/a?key=${TOKEN}"))
    fetcher.fetch(reply.follow("/b?key=$%7BTOKEN%7D&page=2"))
    assert site.visits[-1].parameters == {"key": TOKEN, "page": "2"}
    stored = [path.read_text() for path in cache.glob("*/*")]
    assert len(stored) == 2
    assert "sesame" not in "".join([reply.page().xhtml, repr(reply), caplog.text, *stored])


def test_errors_name_no_secret(serve, fetcher, monkeypatch):
    site = serve({"/a": redirect(f"/gone?key={quote(TOKEN)}")})
    monkeypatch.setenv("BROKEN", "sesame\nopen")
    for request in (
        Request(site.url.replace("//", "//ann:sesame@") + "/a?key=${TOKEN}"),
        Request(site.url, headers=(("X-Key", "${BROKEN}"),)),
        Request(site.url, proxy="socks5://ann:sesame@127.0.0.1"),
    ):
        with pytest.raises(FetchError) as raised:
            fetcher.fetch(request)
        assert "sesame" not in "".join(traceback.format_exception(raised.value)) + repr(request)


def test_an_unset_secret_is_named(serve, fetcher):
    with pytest.raises(FetchError, match="NO_SUCH_SECRET is not set"):
        fetcher.fetch(Request(serve().url, headers=(("X-Key", "${NO_SUCH_SECRET}"),)))


def test_another_origin_gets_no_secret_header_or_cookie(serve, fetcher, tmp_path):
    other = serve({"/": "ok"})
    site = serve({"/": "ok", "/moved": redirect(f"{other.url}/?key={quote(TOKEN)}")})
    settings = {"headers": HEADERS, "cookies": cookie_file(tmp_path, "sesame")}
    fetcher.fetch(Request(site.url + "/moved?key=${TOKEN}", **settings))
    fetcher.fetch(
        fetcher.fetch(Request(site.url + "?key=${TOKEN}", **settings)).follow(other.url + "?${TOKEN}")
    )
    assert [visit.headers["Accept-Language"] for visit in other.visits] == ["de", "de"]
    assert not any("sesame" in f"{visit.path}{visit.headers}" for visit in other.visits)


def test_a_form_is_not_posted_on_to_another_origin(serve, fetcher):
    other = serve({"/": "ok"})
    with pytest.raises(GuardError, match="form"):
        fetcher.fetch(Request(serve({"/": redirect(other.url, 307)}).url, "POST", (("word", "mine"),)))
    assert not other.visits


def test_neither_a_link_nor_a_parameter_can_read_the_environment(serve, fetcher):
    site = serve({"/": "ok"})
    reply = fetcher.fetch(Request(site.url, "POST", (("q", escape_references("${TOKEN} $5")),), HEADERS))
    fetcher.fetch(reply.follow("/?a=${PATH}", (("b", "${TOKEN}"),)))
    assert [visit.parameters for visit in site.visits] == [
        {"q": "${TOKEN} $5"},
        {"a": "${PATH}", "b": "${TOKEN}"},
    ]


@given(st.text("${}TOKEN"))
def test_verbatim_text_survives(text):
    assert Secrets(["TOKEN"], "", {}).reveal(escape_references(text)) == text


def test_a_short_secret_is_hidden_in_urls_but_not_in_words(monkeypatch):
    monkeypatch.setenv("TOKEN", "ann")
    assert (
        Secrets(["TOKEN"], "", {}).hide(b'ann <a href="?u=ann&v=anna">')
        == b'ann <a href="?u=${TOKEN}&v=anna">'
    )


def test_one_logins_pages_never_serve_another(serve, fetcher, monkeypatch, tmp_path):
    site = serve({"/": lambda visit: f"{visit.headers['X-Key']} {visit.headers['Cookie']}"})
    seen = []
    for key, cookie in [("ann", "a"), ("bo", "a"), ("ann", "b"), ("ann", "a")]:
        monkeypatch.setenv("TOKEN", key)
        reply = fetcher.fetch(Request(site.url, headers=HEADERS, cookies=cookie_file(tmp_path, cookie)))
        assert reply.content.decode() == f"Bearer {key} sid={cookie}"
        seen.append(reply.cached)
    assert seen == [False, False, False, True]


def test_a_session_lasts_along_links_and_stays_its_own(serve, fetcher):
    site = serve(
        {
            "/": lambda visit: Answer(headers={"Set-Cookie": f"user={visit.parameters['user']}"}),
            "/next": lambda visit: visit.headers["Cookie"],
        }
    )
    firsts = [fetcher.fetch(Request(site.url, "POST", (("user", user),))) for user in ("ann", "bo")]
    assert [fetcher.fetch(first.follow("/next")).content for first in firsts] == [b"user=ann", b"user=bo"]


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_cookie_files_are_read_as_people_save_them(serve, fetcher, tmp_path, host):
    lines = [
        f"#HttpOnly_{host}\tFALSE\t/\tFALSE\t0\tsession \ta b",
        "",
        f"{host}  FALSE  /  FALSE  99999999999.5  spaced  1",
        f"{host}\tFALSE\t/\tFALSE\t0\tempty",
        f"{host}\tFALSE\t/\tFALSE\t1\texpired\t1",
        f"{host}\tFALSE\t/\tTRUE\t0\tsecure\t1",
        f"{host}\tFALSE\t/admin\tFALSE\t0\telsewhere\t1",
        ".other.test\tTRUE\t/\tFALSE\t0\tforeign\t1",
    ]
    (path := tmp_path / "cookies.txt").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    site = serve({"/": lambda visit: visit.headers["Cookie"]})
    sent = fetcher.fetch(Request(site.at(host), cookies=path)).content.decode()
    assert sorted(sent.split("; ")) == ["empty=", "session=a b", "spaced=1"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"#\nsid=sesame", "line 2"),
        ("#".encode("utf-16"), "UTF-8"),
        (None, "cannot read"),
        (b"# Netscape\n\n", "no cookie"),
    ],
)
def test_a_faulty_cookie_file_is_named_but_not_quoted(serve, fetcher, tmp_path, content, message):
    if content:
        (tmp_path / "cookies.txt").write_bytes(content)
    with pytest.raises(FetchError, match=f"cookies.txt.*{message}") as raised:
        fetcher.fetch(Request(serve().url, cookies=tmp_path / "cookies.txt"))
    assert "sesame" not in str(raised.value)
