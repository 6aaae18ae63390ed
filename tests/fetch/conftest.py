import pytest

from xqmid.fetch import Fetcher, addresses, client


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(client, "BACKOFF", (0, 0))


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "cache"


@pytest.fixture
def fetcher(cache):
    with Fetcher(cache) as fetcher:
        yield fetcher


@pytest.fixture
def names(monkeypatch):
    """A stubbed resolver, as a dictionary. Every name leads to this machine, so nothing can leave it.

    "127.1" is another spelling of the loopback address, and here it alone counts as public.
    """
    known = {"public.test": ["127.1"], "other.test": ["127.1"], "inner.test": ["127.0.0.1"]}
    known["127.0.0.1"] = ["127.0.0.1"]
    monkeypatch.setattr(addresses, "resolve", lambda host: known.get(host, []))
    monkeypatch.setattr(addresses, "is_public", lambda address: address == "127.1")
    monkeypatch.setattr(client, "PUBLIC_DELAY", 0)
    return known
