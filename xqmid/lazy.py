"""Names that a module offers, but imports only when they are first used, to keep a cold command quick."""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any


def import_on_use(module: str, homes: Mapping[str, str]) -> Callable[[str], Any]:
    """The `__getattr__` of `module`. `homes` gives each name's module, such as `xqmid.page`."""

    def get(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        return getattr(import_module(homes[name]), name)

    return get
