"""`xqmid serve` under wrk, on loopback. `--soak [SECONDS]` runs the long test of 64 clients instead."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from urllib.parse import quote

import httpx
import psutil

import xqmid
from benchmarks.harness import ROOT, Figure, show
from xqmid.database.workspace import Workspace
from xqmid.rule.store import save

CLIENTS, SECONDS, KILLS = 64, 4, 5
SOAK_SECONDS, LONGEST_SOAK = 300, 1800
TARGET_RATE = 300
#: Memory is flat if the last quarter's median is at most this share above the second's.
FLAT = 0.05
QUERY = quote('doc("shop")/*/*[price < 30]/title')
ROUTES = {
    "an empty route (/health)": "/health",
    "a small query over a cached source (/query)": f"/query?query={QUERY}",
    "the same in BaseX's dialect": f"/rest?query={QUERY}",
    "the same in eXist-db's dialect": f"/exist/rest/db?_query={QUERY}",
    "the source as XML": "/sources/shop.xml",
}
#: In the soak, no two queries of these have the same text or session, so that every cache is filled.
VARYING = [f"/rest/shop?query={quote('count(//item) + ')}", "/exist/rest/db/shop?_cache=yes&_query=//title,"]
SCRIPT = """
local fixed, varying, n = {%s}, {%s}, 0
function request()
  n = n + 1
  local at = n %% (#fixed + #varying) + 1
  return wrk.format("GET", fixed[at] or varying[at - #fixed] .. n)
end
function done(summary, latency)
  local e = summary.errors
  io.write(string.format("RESULT %%d %%d %%d %%d\\n", summary.requests, summary.duration,
    e.connect + e.read + e.write + e.status + e.timeout, latency:percentile(99)))
end
"""


@dataclass(frozen=True)
class Load:
    """What one run of wrk saw."""

    requests: int
    seconds: float
    errors: int
    slowest_percent: float
    #: Of the server and its workers together.
    cpu: float


class Served:
    """A running `xqmid serve`."""

    def __init__(self, process: psutil.Process, url: str, folder: Path) -> None:
        self.process, self.url, self.folder = process, url, folder

    def megabytes(self) -> float:
        total = 0
        for each in (self.process, *self.process.children()):
            with suppress(psutil.NoSuchProcess):
                total += each.memory_info().rss
        return total / 2**20

    def cpu(self) -> float:
        return sum(sum(each.cpu_times()[:4]) for each in (self.process, *self.process.children()))

    def load(self, fixed, seconds, varying=(), meanwhile=lambda: None) -> Load:
        """Runs wrk over the paths in turn, and calls `meanwhile` each second."""
        script = self.folder / "load.lua"
        script.write_text(SCRIPT % tuple(", ".join(map(json.dumps, each)) for each in (fixed, varying)))
        command = ["wrk", "-t1", f"-c{CLIENTS}", f"-d{seconds}s", "--timeout=30s", "-s", script, self.url]
        before = self.cpu()
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as wrk:
            for _ in range(seconds - 1):
                time.sleep(1)
                meanwhile()
            requests, microseconds, errors, slowest = map(int, wrk.stdout.read().split("RESULT")[1].split())
        return Load(requests, microseconds / 1e6, errors, slowest / 1e3, self.cpu() - before)


@contextmanager
def served() -> Iterator[Served]:
    """A server over the sample shop, with its workers started."""
    with tempfile.TemporaryDirectory() as name:
        workspace, page = Workspace(name), ROOT / "samples" / "shop" / "page1.html"
        save(xqmid.learn([xqmid.load(page)], name="shop"), workspace.rule_path("shop"))
        workspace.put_source("shop", pages=[page])
        environment = {**os.environ, "XQMID_CACHE": f"{name}/cache", "XQMID_TOKEN": ""}
        command = [sys.executable, "-m", "xqmid", "serve", "--port", "0"]
        with subprocess.Popen(command, cwd=name, env=environment, stderr=subprocess.PIPE, text=True) as child:
            try:
                url = re.search(r"http://127\.0\.0\.1:\d+", child.stderr.readline())[0]
                for path in list(ROUTES.values())[1:]:
                    assert "<title" in httpx.get(url + path, trust_env=False, timeout=30).text, path
                server = Served(psutil.Process(child.pid), url, Path(name))
                server.load(ROUTES.values(), 3)
                yield server
            finally:
                child.terminate()


def run() -> Iterator[Figure]:
    with served() as server:
        for job, path in ROUTES.items():
            load = server.load([path], SECONDS)
            rate, is_query = load.requests / load.cpu, "query" in path
            yield Figure(
                f"Server, {CLIENTS} clients: {job}",
                f"{rate:,.0f} requests a second per core ({load.requests / load.seconds:,.0f} in all, "
                f"99% within {load.slowest_percent:.0f} ms, {load.errors} errors)",
                f"{TARGET_RATE} per core" * is_query,
                rate >= TARGET_RATE and not load.errors if is_query else None,
            )
        yield _killing(server)


def _killing(server: Served) -> Figure:
    killed = []

    def kill() -> None:
        workers = [each for each in server.process.children() if "evaluation" in "".join(each.cmdline())]
        killed.append(min(workers, key=psutil.Process.create_time))
        killed[-1].kill()

    load = server.load([f"/query?query={QUERY}"], KILLS + 1, meanwhile=kill)
    return Figure(
        f"Server, {CLIENTS} clients: a worker is killed each second",
        f"{load.errors} of {load.requests:,} requests lost to {len(killed)} kills",
        "one a kill at most",
        load.errors <= len(killed),
    )


def soak(seconds: int) -> Iterator[Figure]:
    with served() as server:
        sizes: list[float] = []
        paths = [*ROUTES.values(), "/sources/shop.json"]
        load = server.load(paths, seconds, VARYING, lambda: sizes.append(server.megabytes()))
    quarters = [median(sizes[len(sizes) * at // 4 : len(sizes) * (at + 1) // 4]) for at in range(4)]
    yield Figure(
        f"Server, {CLIENTS} clients on all routes for {seconds} s",
        f"{load.errors} errors in {load.requests:,} requests; memory with workers, by quarter: "
        f"{', '.join(f'{each:.0f}' for each in quarters)} MB",
        f"no error; last quarter within {FLAT:.0%} of the second",
        not load.errors and quarters[3] <= quarters[1] * (1 + FLAT),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--soak", nargs="?", const=SOAK_SECONDS, type=int, metavar="SECONDS")
    length = parser.parse_args().soak
    if length is not None and not 5 <= length <= LONGEST_SOAK:
        parser.error(f"a soak takes from 5 to {LONGEST_SOAK} seconds")
    show(run() if length is None else soak(length))
