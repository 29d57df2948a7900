"""Durable writes, permissions and quick checksums."""

import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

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


def link(existing: Path, new: Path) -> None:
    """Give a file that never changes a second name, or copy it where the file system cannot."""
    try:
        os.link(existing, new)
    except OSError:
        with open(existing, "rb") as original, created(new) as copy:
            shutil.copyfileobj(original, copy)


def fingerprint(path: str | Path) -> list[int]:
    """A file's size, and a CRC-32 of its two ends."""
    with open(path, "rb", buffering=0) as file:
        size = os.fstat(file.fileno()).st_size
        checksum = zlib.crc32(file.read(min(size, CHECKED_BYTES)))
        if size > CHECKED_BYTES:
            file.seek(max(size - CHECKED_BYTES, CHECKED_BYTES))
            checksum = zlib.crc32(file.read(), checksum)
        return [size, checksum]
