"""Writing an export as a folder or an archive, over nothing but an earlier export."""

import gzip
import hashlib
import io
import tarfile
import zipfile
from collections.abc import Mapping
from pathlib import Path

from lxml import etree

from xqmid.errors import UsageError
from xqmid.files import write_atomically

MANIFEST, VERSION = "manifest.xml", "1"
_ZIP, _TAR = (".zip",), (".tar.gz", ".tgz")
_OTHER_ARCHIVES = (".tar", ".gz", ".bz2", ".xz", ".zst", ".7z", ".xar", ".jar")
_MODE = 0o644


def check_target(target: Path) -> None:
    """Raises `UsageError` unless writing there loses nothing."""
    if not _is_archive(target) and target.name.lower().endswith(_OTHER_ARCHIVES):
        raise UsageError(f"{target}: an archive's name must end in .zip, .tar.gz or .tgz")
    _earlier_files(target)


def pack(texts: Mapping[str, str], target: Path) -> None:
    """Writes the files as a folder or an archive. The same files always give the same bytes."""
    files = {name: text.encode() for name, text in sorted(texts.items())}
    files[MANIFEST] = _manifest(files)
    if _is_archive(target):
        write_atomically(target, _zipped(files) if _is_zip(target) else _tarred(files))
        return
    earlier = _earlier_files(target)
    for name in files.keys() - earlier:
        if (target / name).exists():
            raise UsageError(f"{target / name} is in the way; move it, or export to another folder")
    for name in earlier - files.keys():
        (target / name).unlink()
    for name, content in files.items():
        write_atomically(target / name, content)


def _is_zip(target: Path) -> bool:
    return target.name.lower().endswith(_ZIP)


def _is_archive(target: Path) -> bool:
    return target.name.lower().endswith(_ZIP + _TAR)


def _earlier_files(target: Path) -> set[str]:
    """The files of the export that is there. Raises `UsageError` if it is none, or has been changed."""
    if not target.exists() or (target.is_dir() and not _is_archive(target) and not any(target.iterdir())):
        return set()
    try:
        present = _archived(target) if _is_archive(target) else _listed(target)
        hashes = _hashes(present[MANIFEST])
    except (
        OSError,
        EOFError,
        KeyError,
        ValueError,
        etree.XMLSyntaxError,
        tarfile.TarError,
        zipfile.BadZipFile,
    ):
        raise UsageError(
            f"{target} holds something that is not an export; name a new folder or file"
        ) from None
    for name, content in present.items():
        if name != MANIFEST and hashes.get(name) != _hash(content):
            raise UsageError(f"{target}: {name} has been changed since the export; export to another place")
    return set(present)


def _listed(folder: Path) -> dict[str, bytes]:
    paths = {name: folder / name for name in (MANIFEST, *_hashes((folder / MANIFEST).read_bytes()))}
    if not all(path.resolve().is_relative_to(folder.resolve()) for path in paths.values()):
        raise ValueError("a file outside the folder")
    return {name: path.read_bytes() for name, path in paths.items() if path.exists()}


def _archived(target: Path) -> dict[str, bytes]:
    if _is_zip(target):
        with zipfile.ZipFile(target) as archive:
            return {name: archive.read(name) for name in archive.namelist()}
    with tarfile.open(target) as tar:
        return {each.name: file.read() for each in tar if (file := tar.extractfile(each))}


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _hashes(manifest: bytes) -> dict[str, str]:
    root = etree.fromstring(manifest, etree.XMLParser(resolve_entities=False))
    if (root.tag, root.get("version")) != ("xqmid-export", VERSION):
        raise ValueError("another manifest")
    return {each.attrib["name"]: each.attrib["sha256"] for each in root.iterchildren("file")}


def _manifest(files: Mapping[str, bytes]) -> bytes:
    root = etree.Element("xqmid-export", version=VERSION)
    for name, content in files.items():
        etree.SubElement(root, "file", name=name, sha256=_hash(content))
    return etree.tostring(root, encoding="utf-8", pretty_print=True)


def _zipped(files: Mapping[str, bytes]) -> bytes:
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = _MODE << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return out.getvalue()


def _tarred(files: Mapping[str, bytes]) -> bytes:
    with tarfile.open(fileobj=(out := io.BytesIO()), mode="w") as tar:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode = len(content), _MODE
            tar.addfile(entry, io.BytesIO(content))
    return gzip.compress(out.getvalue(), mtime=0)
