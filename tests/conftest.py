"""Settings and fixtures for all tests."""

import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

pytest_plugins = ["tests.loopback", "tests.workspaces", "tests.servers"]

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=50,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def samples():
    return Path(__file__).parent.parent / "samples"


def pytest_itemcollected(item):
    if "need" in item.fixturenames:
        item.add_marker("optional")


@pytest.fixture
def need():
    """need(present, what) skips a test that lacks a system package or an extra; XQMID_TEST_ALL fails it."""

    def check(present, what):
        if not present:
            (pytest.fail if os.environ.get("XQMID_TEST_ALL") else pytest.skip)(f"needs {what}")

    return check


@pytest.fixture(autouse=True)
def no_pauses_between_retries(monkeypatch):
    monkeypatch.setattr("xqmid.database.sources.page_reader.RETRY_PAUSES", (0, 0))
