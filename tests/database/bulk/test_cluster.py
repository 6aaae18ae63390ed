"""A real Dask scheduler and its workers, on loopback."""

import io
import json
import socket
import subprocess
import sys
from contextlib import ExitStack
from importlib.util import find_spec

import pytest

from tests.crawls import RULE, archive, extract, folder_of, numbered, rule_in, texts, wait_until
from xqmid.database.bulk import Settings, Sharing, cluster, extract_all, inputs
from xqmid.rule import Rule


@pytest.fixture
def dask(need, tmp_path):
    """dask(module, *arguments) starts one of Dask's programs, in a folder of its own."""
    need(find_spec("distributed"), "the extra dask")
    (home := tmp_path / "dask").mkdir()

    def start(name, *arguments):
        command = [sys.executable, "-m", f"distributed.cli.dask_{name}", "--host", "127.0.0.1", *arguments]
        command += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        process = processes.enter_context(subprocess.Popen(command, cwd=home, stderr=subprocess.DEVNULL))
        processes.callback(process.kill)
        return process

    with ExitStack() as processes:
        yield start


def test_no_record_is_lost_or_doubled_when_a_worker_is_killed(dask, tmp_path, monkeypatch):
    from distributed import Client

    file = tmp_path / "scheduler.json"
    dask("scheduler", "--port", "0", "--scheduler-file", file)
    workers = [dask("worker", "--scheduler-file", file, "--no-nanny", "--nthreads", "1") for _ in range(2)]
    wait_until(lambda: file.exists() and file.read_text().endswith("}"))
    address = json.loads(file.read_text())["address"]
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(inputs, "SLICE_BYTES", 1000)
    (folder_of(tmp_path / "a", range(100)) / "page99.html").write_bytes(b"")
    archive(tmp_path / "b.warc.gz", numbered(300))
    out, said, held = io.BytesIO(), [], {}
    with Client(address, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=60)

        def progress(tally, total):
            if tally.pieces == 20:
                processing = client.processing()
                held.update({name: [*keys, *processing[name]] for name, keys in client.has_what().items()})
                workers[0].kill()

        rule, options = (
            Rule(RULE, edited=True),
            {"report": said.append, "sharing": Sharing(scheduler=address)},
        )
        extract_all(["a", "b.warc.gz"], rule, out, settings=Settings("jsonl"), progress=progress, **options)
        assert [bool(keys) for keys in held.values()] == [True, True]
        assert len(client.nthreads()) == 1
    assert texts(out.getvalue()) == [*map(str, [*range(99), *range(300)])]
    assert "a/page99.html is empty" in said[0]

    workers[1].kill()
    monkeypatch.setattr(cluster, "DESERTED_SECONDS", 0.1)
    result = extract("a", "--rule", rule_in(tmp_path), "--scheduler", address, "--output", "out")
    assert (result.exit_code, list(tmp_path.glob("out*"))) == (1, [])
    assert "no worker" in result.stderr


def test_a_scheduler_that_does_not_answer_gets_one_message(dask, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        result = extract(folder_of(tmp_path / "a", [1]), "--rule", rule_in(tmp_path), "--scheduler", address)
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert f"no Dask scheduler answers at {address}" in result.stderr


def test_without_dask_the_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    result = extract(folder_of(tmp_path / "a", [1]), "--rule", rule_in(tmp_path), "--scheduler", "unused")
    assert "xqmid[dask]" in result.stderr
