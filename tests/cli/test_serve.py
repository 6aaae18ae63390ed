import re
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from click.testing import CliRunner

from tests.servers import Served
from tests.workspaces import listing
from xqmid.cli import main


@pytest.fixture
def process(desk):
    command = [sys.executable, "-m", "xqmid", "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as started:
        try:
            with Served(re.search(r"http://[^/]+", started.stderr.readline())[0]) as started.client:
                yield started
        finally:
            started.kill()


@pytest.fixture
def held(desk, serve, process):
    """A request under way, whose worker waits for a site until `go_on` is set."""
    arrived, go_on = threading.Event(), threading.Event()
    desk.source(
        "slow", serve({"/": lambda visit: (arrived.set(), go_on.wait(30), listing("A"))[-1]}).url + "/"
    )
    with ThreadPoolExecutor() as threads:
        reply = threads.submit(process.client.get, "/query?query=doc('sl' || 'ow')//title")
        assert arrived.wait(30)
        reply.go_on = go_on
        yield reply
        go_on.set()


@pytest.mark.parametrize(("sign", "ends_in_time"), [(signal.SIGINT, True), (signal.SIGTERM, False)])
def test_stopping_answers_every_request_and_leaves_no_worker(process, held, sign, ends_in_time):
    workers = psutil.Process(process.pid).children()
    process.send_signal(sign)
    if ends_in_time:
        held.go_on.set()
    assert (held.result().status_code == 200) == ends_in_time
    assert (process.wait(30), process.stderr.read()) == (0, "")
    assert workers
    assert not any(each.is_running() for each in workers)


def test_a_killed_worker_loses_only_its_own_request(process, held):
    [busy] = [each for each in psutil.Process(process.pid).children() if "evaluation" in each.cmdline()[-1]]
    busy.kill()
    assert process.client.get("/query?query=1").text == "1"
    held.go_on.set()
    assert held.result().json()["error"]["kind"] == "WorkerError"
    assert process.client.get("/query?query=doc('slow')//title").text == "<title>A</title>"


def test_a_port_in_use_is_one_message(desk):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = CliRunner().invoke(main, ["serve", "--port", str(taken.getsockname()[1])])
    assert (result.exit_code, "try another --port" in result.stderr) == (1, True)
