"""Time and memory for a large JSON reply: `python -m benchmarks.json_records [COUNT]`."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil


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
    """Seconds, and the most megabytes that the command and its workers held together."""
    start, most = time.perf_counter(), 0
    with output.open("wb") as file:
        process = psutil.Popen([sys.executable, "-m", "xqmid", *arguments], stdout=file, cwd=output.parent)
        while process.poll() is None:
            try:
                most = max(most, sum(each.memory_info().rss for each in (process, *process.children(True))))
            except psutil.Error:
                continue
            time.sleep(0.02)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, arguments)
    return time.perf_counter() - start, most / 2**20


def main(largest: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        reply, output = Path(folder, "books.json"), Path(folder, "output")
        for count in (largest // 10, largest):
            write_reply(reply, count)
            seconds, memory = measure("extract", str(reply), "--format", "jsonl", output=output)
            assert output.read_bytes().count(b"\n") == count
            size = reply.stat().st_size / 2**20
            print(f"{count:,} records ({size:.0f} MB): extract {seconds:.1f} s, {memory:.0f} MB", flush=True)
        seconds, memory = measure("learn", "books", str(reply), output=output)
        print(f"learn {seconds:.1f} s, {memory:.0f} MB", flush=True)
        seconds, memory = measure("query", 'count(doc("books")/*/*)', output=output)
        assert int(output.read_text()) == largest
        print(f"query {seconds:.1f} s, {memory:.0f} MB")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
