"""Time and memory for a large JSON reply: `python -m benchmarks.json_records [COUNT]`."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from benchmarks.harness import Figure, show


def write_reply(path: Path, count: int) -> None:
    records = (
        {
            "id": 10**17 + at,
            "title": f"Book {at} of x<y",
            "url": f"/books/{at}",
            "price": at % 9000 / 100,
            "published": f"20{at % 24:02}-03-{at % 28 + 1:02}",
            "author": {"name": f"Author {at % 977}"},
            "tags": ["paper", f"shelf {at % 31}"],
            "inStock": at % 3 > 0,
        }
        for at in range(count)
    )
    path.write_text(json.dumps({"total": count, "items": [*records]}))


def measure(*arguments: str, output: Path) -> tuple[float, float]:
    """CPU seconds, and the most megabytes that the command and its workers held together."""
    start, most = sum(os.times()[2:4]), 0
    with output.open("wb") as file:
        command = [sys.executable, "-m", "xqmid", *arguments]
        environment = {**os.environ, "XQMID_CACHE": str(output.with_name("cache"))}
        process = psutil.Popen(command, stdout=file, cwd=output.parent, env=environment)
        while process.poll() is None:
            try:
                most = max(most, sum(each.memory_info().rss for each in (process, *process.children(True))))
            except psutil.Error:
                continue
            time.sleep(0.02)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, arguments)
    return sum(os.times()[2:4]) - start, most / 2**20


def run(largest: int = 100_000) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        reply, output, times = Path(folder, "books.json"), Path(folder, "output"), []
        for count in (largest // 10, largest):
            write_reply(reply, count)
            seconds, memory = measure("extract", str(reply), "--format", "jsonl", output=output)
            assert output.read_bytes().count(b"\n") == count
            times.append(seconds)
        job, growth = f"{largest:,} JSON records ({reply.stat().st_size / 2**20:.0f} MB)", times[1] / times[0]
        yield Figure(f"`extract` of {job} against a tenth", f"{growth:.1f}x", "at most 11x", growth <= 11)
        figures = {
            "extract": (seconds, memory),
            "learn": measure("learn", "books", str(reply), output=output),
        }
        figures["query"] = measure("query", 'count(doc("books")/*/*)', output=output)
        assert int(output.read_text()) == largest
    for command, (seconds, memory) in figures.items():
        yield Figure(
            f"`{command}` of {job}", f"{seconds:.1f} s, {memory:.0f} MB", "under 1 GB", memory < 1024
        )


if __name__ == "__main__":
    show(run(*map(int, sys.argv[1:])))
