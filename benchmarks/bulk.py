"""`xqmid extract --rule` over many pages: on two cores, at ten times the size, and in how much memory."""

import io
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import psutil
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

import xqmid
from benchmarks.harness import ROOT, Figure, seconds, show
from xqmid.rule.store import save

#: The larger job is sized to take about so long on one core, whatever the machine.
SECONDS = 15
_TRIAL_PAGES = 30
_LOOK_SECONDS = 0.25


@dataclass(frozen=True)
class Cost:
    """Of one command, its start included."""

    seconds: float
    cpu_seconds: float
    #: The most that the command's own process, and its largest worker, held.
    megabytes: float
    worker_megabytes: float


def run() -> Iterator[Figure]:
    samples = [(ROOT / f"samples/shop/page{number}.html").read_bytes() for number in (1, 2)]
    rule = xqmid.learn([xqmid.load(sample) for sample in samples], "shop")
    trial = seconds(lambda: [rule.extract(xqmid.load(samples[n % 2])) for n in range(_TRIAL_PAGES)])
    tenth = round(SECONDS / 10 * _TRIAL_PAGES / trial)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        save(rule, folder / "shop.xq")
        for kind, make in (("a folder", _folder), ("a .warc.gz", _archive)):
            small, large = (make(folder / f"{kind} {count}", samples, count) for count in (tenth, 10 * tenth))
            few, one, two = _cost(small, 1), _cost(large, 1), _cost(large, 2)
            job = f"bulk, {kind} of {10 * tenth:,} sample pages"
            gain, growth = one.seconds / two.seconds, one.cpu_seconds / few.cpu_seconds
            rates = f"{10 * tenth / two.seconds:,.0f} against {10 * tenth / one.seconds:,.0f} pages/s"
            yield Figure(f"{job}: two workers against one", f"{gain:.2f}x ({rates})", "1.8x", gain >= 1.8)
            yield Figure(
                f"{job}: CPU time against a tenth of it", f"{growth:.1f}x", "at most 12x", growth <= 12
            )
            yield Figure(
                f"{job}: memory against a tenth of it",
                f"{one.megabytes:.0f} against {few.megabytes:.0f} MB; "
                f"a worker {one.worker_megabytes:.0f} against {few.worker_megabytes:.0f} MB",
            )


def _folder(path: Path, samples: list[bytes], count: int) -> Path:
    path.mkdir()
    for number in range(count):
        (path / f"{number}.html").write_bytes(samples[number % 2])
    return path


def _archive(path: Path, samples: list[bytes], count: int) -> Path:
    headers = StatusAndHeaders("200 OK", [("Content-Type", "text/html; charset=utf-8")], "HTTP/1.1")
    with path.open("wb") as file:
        writer = WARCWriter(file)
        for number in range(count):
            url, body = f"https://shop.example/{number}", samples[number % 2]
            writer.write_record(
                writer.create_warc_record(url, "response", io.BytesIO(body), len(body), http_headers=headers)
            )
    return path


def _cost(pages: Path, jobs: int) -> Cost:
    command = [sys.executable, "-m", "xqmid", "extract", pages, "--rule", "shop.xq", "--jobs", str(jobs)]
    own = worker = 0
    start, used = time.perf_counter(), _children_seconds()
    with psutil.Popen([*command, "--output", "out.xml"], cwd=pages.parent, stderr=subprocess.PIPE) as process:
        while True:
            try:
                errors = process.communicate(timeout=_LOOK_SECONDS)[1]
                break
            except subprocess.TimeoutExpired:
                own = max(own, _held(process))
                worker = max([worker, *map(_held, process.children())])
    if process.returncode:
        raise RuntimeError(os.fsdecode(errors))
    return Cost(time.perf_counter() - start, _children_seconds() - used, own / 2**20, worker / 2**20)


def _children_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def _held(process: psutil.Process) -> int:
    try:
        return int(process.memory_info().rss)
    except psutil.NoSuchProcess:
        return 0


if __name__ == "__main__":
    show(run())
