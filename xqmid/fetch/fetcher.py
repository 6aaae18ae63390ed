"""Signatures only, for the next few minutes."""

from pathlib import Path
from typing import Self

from xqmid.fetch.request import Reply, Request


class Fetcher:
    def __init__(self, cache: Path | None = None) -> None: ...

    def fetch(self, request: Request, *, refresh: bool = False, offline: bool = False, keep: bool = True) -> Reply:
        raise NotImplementedError

    def keep(self, reply: Reply) -> None: ...

    def forget(self, request: Request) -> None: ...

    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
