"""Work that is put off: imports and regular expressions until their first use, and collecting garbage."""

import gc
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from typing import Any, cast


def import_on_use(module: str, homes: Mapping[str, str]) -> Callable[[str], Any]:
    """The `__getattr__` of `module`. `homes` gives each name's module, such as `xqmid.page`."""

    def get(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        return getattr(import_module(homes[name]), name)

    return get


def regex(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """What `re.compile` gives, but compiled when one of its methods is first used."""
    return cast(re.Pattern[str], _LazyPattern(pattern, flags))


@contextmanager
def pause_collector() -> Iterator[None]:
    """Holds the cycle collector off, which would walk a large tree over and over and find nothing to free."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


class _LazyPattern:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        setattr(self, name, found := getattr(re.compile(self.pattern, self._flags), name))
        return found
