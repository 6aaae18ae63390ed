"""Runs the demonstration or the tests in an environment of their own, which it makes in .venv.

python3 tasks.py demo
python3 tasks.py test [PYTEST ARGUMENTS]
"""

import hashlib
import os
import shlex
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
DEMO = [
    ["learn", "shop", "samples/shop/page1.html", "samples/shop/page2.html"],
    ["learn", "library", "samples/library/index.html"],
    ["query", 'for $i in (doc("shop"), doc("library"))/*/*[price < 12] return $i/title/string()'],
]


def run(*arguments: str) -> None:
    if status := subprocess.call([PYTHON, "-m", *arguments], cwd=ROOT):
        sys.exit(status)


def install(target: str) -> None:
    """Installs the checkout with pinned dependencies, unless that has been done since they last changed."""
    pins = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    done = ENVIRONMENT / f"installed-{hashlib.sha256(target.encode() + pins).hexdigest()[:16]}"
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    if not done.exists():
        print(f"Installing xqmid in {ENVIRONMENT.name} ...", file=sys.stderr)
        run("pip", "install", "--quiet", "--disable-pip-version-check", "-c", "constraints.txt", "-e", target)
        done.touch()


def main(task: str = "", *arguments: str) -> None:
    if task == "demo":
        install(".")
        for command in DEMO:
            print(f"$ xqmid {shlex.join(command)}", file=sys.stderr)
            run("xqmid", *command)
    elif task == "test":
        install(".[test]")
        run("pytest", "--quiet", "--numprocesses", "auto", *arguments)
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036  This script runs before anything has checked the version.
        sys.exit("xqmid needs Python 3.11 or later")
    main(*sys.argv[1:])
