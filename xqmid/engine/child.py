"""The main program of a worker process: it calls the functions that its parent names, one at a time."""

import os
import pickle
import signal
import sys
from importlib import import_module
from typing import Any

from xqmid.errors import XqmidError


def main(*modules: str) -> None:
    """Imports `modules`, says that it is ready by its process id, and answers until its input ends."""
    # On Windows, Ctrl-C reaches every process of the console. The parent ends this one.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    for module in modules:
        import_module(module)
    reply: tuple[Any, Exception | None] = os.getpid(), None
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


if __name__ == "__main__":
    main(*sys.argv[1:])
