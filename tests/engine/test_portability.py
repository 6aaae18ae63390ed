"""The commands, in processes from which the names that only POSIX has are removed."""

import os
import subprocess
import sys

from tests.workspaces import listing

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
        done = subprocess.run([sys.executable, *arguments], env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout + done.stderr

    folder = desk.write("site/sitecustomize.py", WITHOUT_POSIX).parent
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join([str(folder), *filter(None, sys.path)])}
    assert run("-c", "import select; print(hasattr(select, 'poll'))") == "False\n"
    desk.saved("shop", ("Moths", 5), ("Bees", 30))
    desk.write("more.html", listing(("Ants", 7)))
    assert run("-m", "xqmid", "query", "sum(doc($name)//price)", "--var", "name=shop") == "35\n"
    assert "shop" in run("-m", "xqmid", "check")
    assert "Moths" in run("-m", "xqmid", "search", "moths")
    run("-m", "xqmid", "extract", "shop.html", "more.html", "--rule", "rules/shop.xq", "--output", "out.xml")
    assert [each.name for each in desk.folder.glob("out.*")] == ["out.xml"]
    assert "Ants" in (desk.folder / "out.xml").read_text("utf-8")
