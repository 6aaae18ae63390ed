"""The commands, in processes from which the names that only POSIX has are removed."""

import ntpath
import os
import subprocess
import sys
from pathlib import PureWindowsPath

from tests.workspaces import listing
from xqmid import files
from xqmid.database.sources.locations import public_url

# Every process, workers too, imports this first. The standard library and the packages that have a way of
# their own on Windows are loaded before the names go.
WITHOUT_POSIX = """
import os, select, selectors, signal, subprocess, sys
import filelock, psutil

for name in ("fcntl", "resource", "termios"):
    sys.modules[name] = None
for module, names in {
    os: "fork O_ASYNC killpg setsid getuid mkfifo",
    select: "poll epoll",
    signal: "SIGIO SIGKILL SIGALRM SIGHUP SIGPIPE alarm",
}.items():
    for name in names.split():
        vars(module).pop(name, None)
selectors.DefaultSelector = subprocess._PopenSelector = selectors.SelectSelector
start = subprocess.Popen.__init__

def start_plainly(self, *arguments, **terms):
    assert not terms.keys() & {"pass_fds", "preexec_fn"}
    start(self, *arguments, **terms)

def refuse_descriptor_paths(event, arguments):
    assert not (event == "open" and str(arguments[0]).startswith(("/dev/fd", "/proc/self/fd")))

subprocess.Popen.__init__ = start_plainly
subprocess.Popen.kill = lambda self: self.send_signal(9)
sys.addaudithook(refuse_descriptor_paths)
"""


def test_the_commands_need_no_posix_names(desk):
    def run(*arguments):
        done = subprocess.run([sys.executable, *arguments], env=environment, capture_output=True)
        assert done.returncode == 0, done.stderr
        return (done.stdout + done.stderr).decode()

    folder = desk.write("site/sitecustomize.py", WITHOUT_POSIX).parent
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join([str(folder), *filter(None, sys.path)])}
    # Text files and pipes are not UTF-8 there unless that is asked for.
    environment |= {
        "LC_ALL": "C",
        "PYTHONUTF8": "0",
        "PYTHONCOERCECLOCALE": "0",
        "PYTHONIOENCODING": "cp1252",
    }
    assert run("-c", "import select; print(hasattr(select, 'poll'))") == "False\n"
    desk.saved("shop", ("Moths 나방", 5), ("Bees", 30))
    desk.write("more.html", listing(("Ants", 7)))
    assert run("-m", "xqmid", "query", "sum(doc($name)//price)", "--var", "name=shop") == "35\n"
    assert "shop" in run("-m", "xqmid", "check")
    assert "Moths 나방" in run("-m", "xqmid", "search", "moths")
    assert "baseline" in run("-m", "xqmid", "changes", "shop")
    run("-m", "xqmid", "extract", "shop.html", "more.html", "--rule", "rules/shop.xq", "--output", "out.xml")
    assert [each.name for each in desk.folder.glob("out.*")] == ["out.xml"]
    assert "Ants" in (desk.folder / "out.xml").read_text("utf-8")


def test_paths_may_have_drives(monkeypatch):
    folder, inside, outside = map(PureWindowsPath, ("C:/desk", "C:/desk/saved/a b.html", "D:/pages/a.html"))
    assert public_url(inside, folder) == "file:///workspace/saved/a%20b.html"
    assert public_url(outside, folder).startswith("file:///elsewhere/")
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "relpath", ntpath.relpath)
        found = [files.relative_path(each, folder) for each in (inside, outside)]
    assert found == [r"saved\a b.html", r"D:\pages\a.html"]
