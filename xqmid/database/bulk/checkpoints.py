"""Output to a file, by a run that may be ended at any moment and then goes on where it was.

The document grows in FILE.part, which becomes FILE when it is whole. FILE.resume is a journal in JSON
Lines: what the run is of, and then checkpoints, each written once the bytes that it counts are on disk.
"""

import hashlib
import io
import json
import math
import os
import shutil
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock, Timeout

from xqmid.database.bulk.inputs import File, Input, Inputs
from xqmid.database.bulk.job import Outcome, Output, Settings, Tally
from xqmid.errors import ResumeError, UsageError
from xqmid.page import Page
from xqmid.rule import Rule
from xqmid.rule.records import Slot
from xqmid.rule.writer import Writer, Written

VERSION = 1
#: The most work that a crash can cost, beside what was under way.
CHECKPOINT_SECONDS = 0.25
_BLOCK = 1024 * 1024


def identify_run(rule: Rule, inputs: Inputs, settings: Settings) -> dict[str, str]:
    """What must be the same for a run to resume, by what a message calls it."""
    return {
        "the inputs": _digest(map(_described, inputs.items)),
        "the options": _digest([repr(settings)]),
        "the rule": _digest([rule.xquery, json.dumps([rule.edited, dict(rule.profile)], sort_keys=True)]),
    }


def check_target(path: Path, inputs: Inputs) -> None:
    """Raises `UsageError` unless the output may take the place of whatever is at `path`."""
    if not path.exists():
        if not path.parent.is_dir():
            raise UsageError(f"--output {path}: there is no folder {path.parent}; make it first")
    elif not path.is_file():
        raise UsageError(f"--output {path} is no plain file; name one, or leave the option out and use >")
    elif any(isinstance(item, File) and path.samefile(item.path) for item in inputs.items):
        raise UsageError(f"--output {path} is also an input; name another file")


class Resumable(Output):
    """The output file of one run. `open_resumable` opens it."""

    def __init__(self, path: Path, part: BinaryIO, journal: BinaryIO, writer: Writer) -> None:
        self._path, self._part, self._journal = path, part, journal
        super().__init__(writer)
        self._size = self._checksum = 0
        self._failures: list[str] = []
        self._saved_at = -math.inf

    def take_up(self, run: dict[str, str], report: Callable[[str], None]) -> None:
        """Goes back to the last checkpoint, and reports the failures until then. Raises `ResumeError`."""
        length = 0
        if os.fstat(self._part.fileno()).st_size:
            for length, last in self._checkpoints(run):  # noqa: B007
                self.tally, self.writer.written = Tally(**last["tally"]), Written(**last["written"])
                self._size, self._checksum = last["size"], last["checksum"]
            if self._summed(0, self._size, 0) != self._checksum:
                raise self._refusal(f"{self._path.name}.part has been changed or cut short")
        if length:
            report(f"resuming after {self.tally}")
            for _, checkpoint in self._checkpoints(run):
                for failure in checkpoint["failures"]:
                    report(failure)
        self._part.truncate(self._size)
        self._journal.truncate(length)
        if not length:
            self._note({"version": VERSION, "run": run})

    def add(self, outcome: Outcome) -> None:
        super().add(outcome)
        self._failures += outcome.failures
        if time.monotonic() - self._saved_at > CHECKPOINT_SECONDS:
            self._checkpoint()

    def finish(self) -> Path | None:
        """Ends the document, and returns the file that holds it; None if no page could be read."""
        whole = _beside(self._path, ".part")
        if self.tally.pages:
            self.writer.end()
            os.fsync(self._part.fileno())
            if self.writer.is_draft:
                whole = _beside(self._path, ".part2")
                with whole.open("wb") as out:
                    shutil.copymode(self._part.name, whole)
                    self.writer.redraft(self._part, out)
                    out.flush()
                    os.fsync(out.fileno())
            self._part.close()  # Windows moves no open file.
        return whole if self.tally.pages else None

    def _checkpoint(self) -> None:
        os.fsync(self._part.fileno())
        size = self._part.seek(0, io.SEEK_END)
        self._size, self._checksum = size, self._summed(self._size, size, self._checksum)
        state = {"tally": asdict(self.tally), "written": asdict(self.writer.written)}
        self._note({"size": size, "checksum": self._checksum, **state, "failures": self._failures})
        self._failures, self._saved_at = [], time.monotonic()

    def _note(self, line: dict[str, Any]) -> None:
        self._journal.write(json.dumps(line).encode() + b"\n")
        self._journal.flush()

    def _summed(self, start: int, stop: int, checksum: int) -> int:
        self._part.seek(start)
        for offset in range(start, stop, _BLOCK):
            checksum = zlib.crc32(self._part.read(min(_BLOCK, stop - offset)), checksum)
        self._part.seek(0, io.SEEK_END)
        return checksum

    def _checkpoints(self, run: dict[str, str]) -> Iterator[tuple[int, dict[str, Any]]]:
        """Each with the journal's length up to its end. A crash may have cut the last line short."""
        self._journal.seek(0)
        try:
            first = json.loads(self._journal.readline())
            if first["version"] != VERSION:
                raise self._refusal("it was begun by another version of xqmid")
            if changed := [what for what in run if first["run"][what] != run[what]]:
                raise self._refusal(f"{' and '.join(changed)} changed since it was interrupted")
            while (line := self._journal.readline()).endswith(b"\n"):
                yield self._journal.tell(), json.loads(line)
        except (ValueError, KeyError, TypeError) as error:
            raise self._refusal(f"{self._path.name}.resume is missing or damaged") from error

    def _refusal(self, cause: str) -> ResumeError:
        return ResumeError(
            f"cannot resume {self._path}: {cause}; to start again, delete {_beside(self._path, '.part')}"
        )


@contextmanager
def open_resumable(
    path: Path, format: str, slot: Slot | None, report: Callable[[str], None], *, single: bool
) -> Iterator[Resumable]:
    """The output at `path`, which no other run may write meanwhile.

    A file that is there stays if any page fails. What could be read then goes to FILE.partial.
    """
    path = path.resolve() if path.is_symlink() else path
    spent = False
    with _locked(path):
        try:
            with _beside(path, ".resume").open("a+b") as journal, _beside(path, ".part").open("a+b") as part:
                if path.exists():
                    shutil.copymode(path, part.name)
                output = Resumable(
                    path, part, journal, Writer(format, part, slot, single=single, is_file=True)
                )
                try:
                    yield output
                except BaseException:
                    spent = not os.fstat(part.fileno()).st_size
                    raise
                whole = output.finish()
                if whole and output.tally.failed and path.exists() and path.stat().st_size:
                    whole.replace(_beside(path, ".partial"))
                    report(f"{path} is left as it was, since pages failed; the others are in {path}.partial")
                elif whole:
                    whole.replace(path)
                spent = True
        finally:
            for suffix in (".part2", ".part", ".resume") if spent else (".part2",):
                _beside(path, suffix).unlink(missing_ok=True)


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    path.parent.stat()  # filelock would make a folder that was mistyped.
    try:
        lock = FileLock(_beside(path, ".lock")).acquire(blocking=False)
    except Timeout as error:
        raise ResumeError(f"another run is writing {path}; wait for it, or name another file") from error
    with lock:
        try:
            yield
        finally:
            with suppress(OSError):
                _beside(path, ".lock").unlink()


def _beside(path: Path, suffix: str) -> Path:
    return path.with_name(path.name + suffix)


def _described(item: Input) -> str:
    if isinstance(item, Page):
        return f"{item.url} {hashlib.sha256(item.data).hexdigest()}"
    return f"{item.name} {item.path} {item.size} {item.modified}" if isinstance(item, File) else repr(item)


def _digest(texts: Iterable[str]) -> str:
    digest = hashlib.sha256()
    for text in texts:
        digest.update(text.encode(errors="surrogatepass") + b"\0")
    return digest.hexdigest()
