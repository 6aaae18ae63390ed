"""The main program of a worker process: it calls the functions that its parent names, one at a time."""

import os
import pickle
import sys
from importlib import import_module
from typing import Any

from xqmid.errors import XqmidError


def main(*modules: str) -> None:
    """Imports `modules`, says that it is ready, and answers until its input ends."""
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


if __name__ == "__main__":
    main(*sys.argv[1:])
