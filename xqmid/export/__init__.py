"""A workspace as files that any XML toolchain can use, with no Python."""

from pathlib import Path

from xqmid.database.database import Database
from xqmid.export.archive import check_target, pack
from xqmid.export.contents import SERVER, Contents

__all__ = ["SERVER", "export"]


def export(database: Database, target: str | Path, *, data: bool = False, server: str = SERVER) -> list[str]:
    """Writes a folder, a .zip or a .tar.gz, and returns notes for the user. Raises `XqmidError`.

    With `data`, sources are read and their XML is included. Otherwise their names lead to `server`.
    Nothing is replaced but an earlier export that nobody has changed.
    """
    check_target(Path(target))
    contents = Contents(database, server, data=data)
    pack(contents.files, Path(target))
    return contents.notes
