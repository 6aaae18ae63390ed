"""The main program of a worker process: it calls the functions that its parent names, one at a time."""

import fcntl
import os
import pickle
import select
import signal
import sys
from importlib import import_module
from typing import Any

from xqmid.errors import XqmidError


def main(lifeline: int, *modules: str) -> None:
    """Imports `modules`, says that it is ready, and answers until its input ends."""
    _die_with_parent(lifeline)
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    for module in modules:
        import_module(module)
    reply: tuple[Any, Exception | None] = None, None
    while True:
        pickle.dump(reply, replies)
        replies.flush()
        try:
            request = pickle.load(sys.stdin.buffer)
        except (EOFError, pickle.UnpicklingError):
            return
        reply = _call(*request)


def _call(name: str, arguments: tuple[Any, ...]) -> tuple[Any, Exception | None]:
    module, _, function = name.rpartition(".")
    try:
        return getattr(import_module(module), function)(*arguments), None
    except XqmidError as error:
        return None, error


def _die_with_parent(lifeline: int) -> None:
    # Saxon holds the GIL, so no thread here could watch the parent. The kernel does it instead: when the
    # parent's end of this pipe closes, even by `kill -9`, it sends SIGIO, which ends the process.
    signal.signal(signal.SIGIO, signal.SIG_DFL)
    fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
    watch = select.poll()
    watch.register(lifeline, select.POLLIN)
    if watch.poll(0):
        sys.exit()


if __name__ == "__main__":
    main(int(sys.argv[1]), *sys.argv[2:])
