"""Learning a rule and extracting with it, bytes to XML: beside pydepta, and at size."""

import json
import subprocess
import sys
import venv
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median

import xqmid
from benchmarks.applying import EVERY
from benchmarks.harness import CORPUS, ROOT, Figure, seconds, show

# pydepta pins an old w3lib, so it gets an environment of its own.
PEER = ROOT / ".venv-pydepta"
PEER_LOOP = """
import json, sys, time, pydepta
for line in sys.stdin:
    html = open(line.strip(), "rb").read().decode(errors="replace")
    start = time.process_time()
    try:
        [region.as_plain_texts() for region in pydepta.Depta().extract(html=html)]
        print(time.process_time() - start, flush=True)
    except Exception:
        print("null", flush=True)
"""
SIZED = """
import resource, sys
from benchmarks.applying import listing
from benchmarks.harness import seconds
from benchmarks.learning import learn_and_extract
learn_and_extract(listing(20))
for count in (1_000, 10_000):
    data = listing(count)
    print(seconds(lambda: learn_and_extract(data), repeats=2))
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
"""


def learn_and_extract(data: bytes, url: str | None = None, encoding: str | None = None) -> str:
    page = xqmid.load(data, url, encoding)
    return xqmid.learn([page]).extract(page).xml


def run() -> Iterator[Figure]:
    yield _beside_pydepta()
    small, large, megabytes = map(
        float, subprocess.check_output([sys.executable, "-c", SIZED], cwd=ROOT).split()
    )
    measured = f"{large:.1f} s, {large / small:.1f}x the time of 1,000"
    yield Figure(
        "Learning from 10,000 records and extracting them", measured, "at most 12x", large <= 12 * small
    )
    yield Figure("Peak memory of that process", f"{megabytes:.0f} MB", "under 500 MB", megabytes < 500)


def _beside_pydepta() -> Figure:
    """Each page is timed once on each side, in turn, so that nothing cached for that page helps."""
    for sample in sorted((ROOT / "samples").glob("*/index.html")):
        learn_and_extract(sample.read_bytes())
    times = []
    with subprocess.Popen(
        [_peer(), "-c", PEER_LOOP], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as peer:
        for file in sorted(CORPUS.glob("recent/*/page.html"))[::EVERY]:
            truth = json.loads(file.with_name("truth.json").read_bytes())
            try:
                ours = seconds(
                    partial(learn_and_extract, file.read_bytes(), truth["url"], truth["encoding"]), 1
                )
            except xqmid.XqmidError:
                continue
            print(file, file=peer.stdin, flush=True)
            if theirs := json.loads(peer.stdout.readline()):
                times.append((ours, theirs))
    ratio = median(theirs / ours for ours, theirs in times)
    ours, theirs = (median(side) * 1000 for side in zip(*times, strict=True))
    measured = f"{ratio:.1f}x ({ours:.0f} ms against {theirs:.0f} ms, {len(times)} pages)"
    return Figure("Learning and extracting, against pydepta", measured, "4x", ratio >= 4)


def _peer() -> Path:
    python = PEER / "bin" / "python"
    if not any(PEER.glob("lib/*/site-packages/pydepta")):
        venv.create(PEER, with_pip=True)
        subprocess.check_call([python, "-m", "pip", "install", "--quiet", "sd-pydepta==0.3.1"])
    return python


if __name__ == "__main__":
    show(run())
