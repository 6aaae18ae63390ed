"""Runs every benchmark beside its peers, and prints the figures that docs/figures.md draws on.

python -m benchmarks [NAME...]
"""

import subprocess
import sys

from benchmarks.harness import ROOT

ALL = """
    learning applying shapes pages tables drift later_pages completeness fetching queries server matching
    keywords bulk json_records changes frames scaling
""".split()

print("| Job | Measured | Target | |\n| --- | --- | --- | --- |", flush=True)
failed = [
    name
    for name in sys.argv[1:] or ALL
    if subprocess.call([sys.executable, "-m", f"benchmarks.{name}"], cwd=ROOT)
]
sys.exit(f"failed: {', '.join(failed)}" if failed else 0)
