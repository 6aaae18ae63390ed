import os
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from xqmid import Database
from xqmid.engine import workers
from xqmid.engine.errors import MemoryLimitError, QueueLimitError, TimeLimitError, WorkerError
from xqmid.engine.resolver import Resolver
from xqmid.engine.runner import QueryWorker

FOREVER = "declare function local:f($n) { local:f($n + 1) }; local:f(1)"


def until(condition):
    for _ in range(2000):
        if found := condition():
            return found
        time.sleep(0.01)
    raise AssertionError("it never happened")


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_limit_costs_one_query(desk):
    with pytest.raises(TimeLimitError, match=r"after 0\.2 s"):
        desk.query(FOREVER, timeout=0.2)
    desk.configure("[limits]\nmemory = 200")
    with pytest.raises(MemoryLimitError, match="200 MB"):
        desk.query('string-length(string-join((1 to 1000000) ! string-join((1 to 900) ! "abcdefghij")))')
    assert desk.query("1") == "1"


def test_waiting_for_a_site_is_not_running_time(desk, serve):
    site = serve({"/": lambda _: time.sleep(1.2) or '<?xml version="1.0"?><a/>'})
    desk.workspace.put_source("slow", pages=[site.url])
    assert desk.query("declare variable $name external; doc($name)", {"name": "slow"}, timeout=1) == "<a/>"


def test_a_busy_or_killed_worker_costs_others_nothing(tmp_path):
    (tmp_path / "xqmid.toml").write_text("[limits]\nqueue = 0")
    with ThreadPoolExecutor(2) as threads, Database(tmp_path, workers=2) as database:
        pool = database._resources.queries
        first = threads.submit(database.query, FOREVER)
        [worker] = until(lambda: list(pool._busy))
        assert database.query("1") == "1"
        second = threads.submit(database.query, FOREVER)
        until(lambda: len(pool._busy) == 2)
        with pytest.raises(QueueLimitError):
            database.query("1")
        worker.process.kill()
        with pytest.raises(WorkerError, match="died"):
            first.result()
        assert not second.done()
        database.close()
        with pytest.raises(WorkerError, match="closed"):
            second.result()
        with pytest.raises(WorkerError, match="closed"):
            database.query("1")
        assert not pool.workers


def test_a_rewritten_join_that_crashes_saxon_runs_as_it_was_written(desk, monkeypatch):
    def run(worker, query, *arguments):
        if query.plan.rewrites:
            crashes.append(query)
            worker.process.kill()
        return real(worker, query, *arguments)

    crashes, real = [], QueryWorker.run
    monkeypatch.setattr(QueryWorker, "run", run)
    desk.xml("a", "<a><i><k>1</k></i><i><k>2</k></i></a>")
    answer = desk.query('count(for $a in doc("a")/a/i, $b in doc("a")/a/i where $a/k = $b/k return $b)')
    assert (answer, answer.explanation.rewrites, len(crashes)) == ("2", (), 1)


def test_a_worker_that_died_idle_is_replaced(desk):
    desk.query("1")
    for worker in desk.database._resources.queries.workers:
        worker.process.kill()
        worker.process.wait()
    assert desk.query("2") == "2"


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_a_busy_worker_ends_with_an_unguarded_script(tmp_path, ending):
    script = tmp_path / "script.py"
    script.write_text(
        "import signal, xqmid\nsignal.signal(signal.SIGINT, signal.default_int_handler)\n"
        f"d = xqmid.Database('.')\nprint(d.query('1 + 1'), flush=True)\nd.query({FOREVER!r})"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, script], cwd=tmp_path, **pipes) as parent:
        assert parent.stdout.readline() == b"2\n"
        children = psutil.Process(parent.pid).children()
        [worker] = [each for each in children if "xqmid.engine.child" in each.cmdline()]
        idle = worker.cpu_times().user
        until(lambda: worker.cpu_times().user > idle + 0.05)
        os.kill(parent.pid, ending)
    until(lambda: all(map(has_ended, children)))


def test_the_resolver_answers_only_the_ticket_of_the_running_query():
    resolver, asked = Resolver(lambda chore: chore()), []
    earlier, host = resolver.ticket, resolver.url.split("/")[2]
    resolver.serve(lambda uri: asked.append(uri) or "<a/>")
    for ticket, status in ((resolver.ticket, b"200"), (earlier, b"404"), ("", b"404")):
        with socket.create_connection(("127.0.0.1", int(host.split(":")[1]))) as client:
            client.sendall(f"GET /{ticket}a%20b HTTP/1.1\r\n\r\n".encode())
            assert client.recv(12).endswith(status)
    resolver.close()
    assert asked == ["a b"]


def test_a_worker_is_replaced_after_many_jobs(monkeypatch):
    monkeypatch.setattr(workers, "RETIRING_JOBS", 3)
    pool, served_by = workers.Pool(workers.Worker, 1), []
    for _ in range(6):
        with pool.borrow() as worker:
            served_by.append(worker.call("os.getpid", budget=workers.Budget(None, 4096)))
    pool.close()
    assert [served_by.count(each) for each in dict.fromkeys(served_by)] == [3, 3]
