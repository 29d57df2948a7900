"""Durable writes, permissions and quick checksums."""

import os
import shutil
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from saywhy.arrays import Array
from saywhy.mapping import map_file

# A checksum covers a small file whole, and both ends of a large one, so that opening stays quick.
CHECKED_BYTES = 1 << 19


@contextmanager
def created(path: Path) -> Iterator[BinaryIO]:
    """Open a new file, which is on the disk when the block ends."""
    with open(path, "wb") as file:
        _inherit_mode(path, 0o666)
        yield file
        file.flush()
        os.fsync(file.fileno())


def create_empty(path: Path) -> None:
    """Make a file that does not exist yet, for a library to fill."""
    path.touch(exist_ok=False)
    _inherit_mode(path, 0o666)


def make_folder(path: Path) -> None:
    if not path.is_dir():
        path.mkdir()
        _inherit_mode(path, 0o2777)


def _inherit_mode(path: Path, bits: int) -> None:
    """Whoever may use a folder may use what is made in it, whatever the umask, and nobody else."""
    with suppress(PermissionError):  # Some file systems have no modes.
        path.chmod(path.parent.stat().st_mode & bits)


def write_text(path: Path, text: str) -> None:
    with created(path) as file:
        file.write(text.encode())


def sync(folder: Path) -> None:
    """Make a folder's entries durable. Windows cannot open a folder."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def modified(folder: str) -> int:
    """When a folder's entries last changed, in nanoseconds. NFS answers from a cache unless it is opened."""
    if os.name != "posix":
        return os.stat(folder).st_mtime_ns
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        return os.fstat(descriptor).st_mtime_ns
    finally:
        os.close(descriptor)


def link(existing: str, new: Path) -> None:
    """Give a file a second name, or copy it where the file system cannot."""
    try:
        os.link(existing, new)
    except OSError:
        with open(existing, "rb") as original, created(new) as copy:
            shutil.copyfileobj(original, copy)


def remove(paths: Iterable[Path]) -> bool:
    """Remove files and folders. Whether all went: Windows and NFS keep a file that a program has mapped."""
    is_gone = True
    for path in paths:
        with suppress(OSError):
            shutil.rmtree(path, ignore_errors=True) if path.is_dir() else path.unlink()
        is_gone &= not path.exists()
    return is_gone


def fingerprint(path: str | Path) -> list[int]:
    return fingerprint_of(map_file(path), CHECKED_BYTES)


def fingerprint_of(content: Array | bytearray, ends: int) -> list[int]:
    """The count of some bytes, and a CRC-32 of so many at each end."""
    view = memoryview(content)  # type: ignore[arg-type]
    start = zlib.crc32(view[:ends])
    return [len(view), zlib.crc32(view[max(len(view) - ends, ends) :], start)]
