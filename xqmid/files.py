"""Writing files so that a crash leaves the old content or the new, never a part."""

import os
import re
import shutil
from pathlib import Path


def write_atomically(path: Path, content: str | bytes) -> None:
    """Replaces `path` in one step, making its folder if need be. Text is written as UTF-8."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def natural_order(name: str) -> tuple[str, str]:
    """A key that sorts page2 before page10."""
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(20), name), name
