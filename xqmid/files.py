"""Writing files so that a crash leaves the old content or the new, never a part."""

import os
import re
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path


def write_atomically(
    path: Path, content: str | bytes, *, private: bool = False, like: Path | None = None
) -> None:
    """Replaces `path` in one step, making its folder if need be. Text is written as UTF-8.

    Only its owner may read a `private` file. Any other keeps the mode that it, or the file `like`, has.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        with open(draft, "xb", opener=partial(os.open, mode=0o600 if private else 0o666)) as file:
            if not private and (like or path).exists():
                shutil.copymode(like or path, draft)
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_together(contents: Mapping[Path, str | bytes], *, private: bool = False) -> None:
    """Replaces several files as one, for readers that call `finish_writing` with the same paths first.

    Each is written beside its place. The change is made once the last is there, and then they are moved.
    """
    finish_writing(paths := list(contents))
    try:
        for path, content in contents.items():
            write_atomically(_pending(path), content, private=private, like=path)
    except OSError:
        for path in paths:
            _pending(path).unlink(missing_ok=True)
        raise
    finish_writing(paths)


def finish_writing(paths: Sequence[Path]) -> None:
    """Completes a `write_together` of these paths that was made, but interrupted."""
    if _pending(paths[-1]).exists():
        for path in paths:
            with suppress(FileNotFoundError):  # It was moved before the interruption, or by another reader.
                _pending(path).replace(path)


def _pending(path: Path) -> Path:
    return path.parent / f".{path.name}.new"


def relative_path(path: Path, start: Path) -> str:
    """The way from `start` to `path`; on Windows there is none to another drive, and so the whole path."""
    try:
        return os.path.relpath(path, start)
    except ValueError:
        return str(path)


def path_of(file_url: str) -> Path:
    """The file that a `file:` URL names."""
    from urllib.parse import urlsplit
    from urllib.request import url2pathname

    return Path(url2pathname(urlsplit(file_url).path))


def natural_order(name: str) -> tuple[str, str]:
    """A key that sorts page2 before page10."""
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(20), name), name
