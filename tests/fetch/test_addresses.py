import pytest

from tests.loopback import redirect
from xqmid.errors import GuardError
from xqmid.fetch import Request, addresses

PRIVATE = """127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 224.0.0.1 ::1 :: fe80::1
fc00::1 fec0::1 ff0e::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 2002:a00:1::"""


def test_addresses_are_told_apart():
    assert [address for address in PRIVATE.split() if addresses.is_public(address)] == []
    assert all(map(addresses.is_public, ["11.0.0.1", "::ffff:11.0.0.1", "2a00::1"]))


@pytest.mark.parametrize("host", ["127.1", "2130706433", "0x7f.0.0.1"])
def test_odd_spellings_of_loopback_are_seen_through(host):
    assert addresses.resolve(host) == ["127.0.0.1"]


@pytest.mark.parametrize("host", ["inner.test", "127.0.0.1", "mixed.test"])
def test_a_public_site_cannot_lead_to_a_private_address(serve, fetcher, names, host):
    names["mixed.test"] = ["127.1", "127.0.0.1"]
    asked = []
    inner = serve({"/": "private", "/robots.txt": asked.append})
    site = serve({"/": "ok", "/moved": redirect(inner.at(host)), "/robots.txt": redirect(inner.at(host))})
    fetcher.fetch(start := Request(site.at("public.test")))
    for request in (Request(start.url + "/moved"), fetcher.fetch(start).follow(inner.at(host))):
        with pytest.raises(GuardError, match="private address"):
            fetcher.fetch(request)
    assert inner.visits == asked == []


def test_a_name_that_turns_private_is_refused(serve, fetcher, names):
    site = serve({"/": "ok", "/next": "private"})
    reply = fetcher.fetch(Request(site.at("public.test")))
    names["public.test"] = ["127.0.0.1"]
    with pytest.raises(GuardError):
        fetcher.fetch(reply.follow("/next"))
    assert site.paths == ["/"]


def test_the_guard_holds_behind_a_proxy(serve, fetcher, names):
    proxy = serve({"http://public.test/": redirect("http://inner.test/")})
    with pytest.raises(GuardError):
        fetcher.fetch(Request("http://public.test/", proxy=proxy.url))
    assert proxy.paths == ["http://public.test/"]


def test_a_private_site_may_lead_anywhere_until_it_passes_a_public_one(serve, fetcher, names):
    site = serve({"/": "ok"})
    reply = fetcher.fetch(Request(site.url))
    for host in ("inner.test", "public.test"):
        reply = fetcher.fetch(reply.follow(site.at(host)))
    with pytest.raises(GuardError):
        fetcher.fetch(reply.follow(site.url))


def test_no_page_leads_to_a_file(serve, fetcher, tmp_path):
    (file := tmp_path / "mine.html").write_text("mine")
    site = serve({"/": "ok", "/moved": redirect(file.as_uri())})
    for request in (Request(site.url + "/moved"), fetcher.fetch(Request(site.url)).follow(file.as_uri())):
        with pytest.raises(GuardError, match="http"):
            fetcher.fetch(request)
