"""Waiting for many things at once."""

import threading
from collections.abc import Callable, Sequence
from queue import SimpleQueue
from typing import TypeVar

_In = TypeVar("_In")
_Out = TypeVar("_Out")


def map_in_parallel(function: Callable[[_In], _Out], items: Sequence[_In], width: int) -> list[_Out]:
    """`function` of each item, in order, on up to `width` threads.

    The first error is raised at once, as is Ctrl-C, and no further item is started. Calls under way are
    left to finish by themselves, which is why the threads are daemons and not an executor's.
    """
    if len(items) < 2:
        return [function(item) for item in items]
    todo = list(enumerate(items))[::-1]
    taking = threading.Lock()
    results: dict[int, _Out] = {}
    ended: SimpleQueue[BaseException | None] = SimpleQueue()

    def work() -> None:
        try:
            while True:
                with taking:
                    if not todo:
                        break
                    index, item = todo.pop()
                results[index] = function(item)
        except BaseException as error:
            ended.put(error)
        else:
            ended.put(None)

    threads = min(width, len(items))
    try:
        for _ in range(threads):
            threading.Thread(target=work, daemon=True).start()
        for _ in range(threads):
            if error := ended.get():
                raise error
    finally:
        with taking:
            todo.clear()
    return [results[index] for index in range(len(items))]
