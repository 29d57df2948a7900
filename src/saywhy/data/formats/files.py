"""Bytes and lines from files, pipes and gzip, within limits."""

import gzip
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TextIO

from saywhy import limits
from saywhy.errors import SaywhyError

BLOCK = 1 << 20
FREE_BYTES = 20_000_000  # Up to this size, a file may expand by any factor.
# What Windows and spreadsheets save. With more to choose from, one accent is too little to go on.
ENCODINGS = [
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "mac-roman", "cp932", "gb18030", "big5hkscs", "cp949"),
]


@contextmanager
def plain_file(path: Path, name: str) -> Iterator[Path]:
    """An uncompressed file that can be read twice: the file itself, or a temporary copy."""
    with ExitStack() as stack:

        def scratch() -> Path:
            return Path(stack.enter_context(TemporaryDirectory(prefix="saywhy-")), "input")

        if str(path) == "-" or not path.is_file():
            pipe = sys.stdin.buffer if str(path) == "-" else stack.enter_context(path.open("rb"))
            with (path := scratch()).open("wb") as copy:
                shutil.copyfileobj(pipe, copy)
        if first_bytes(path).startswith(b"\x1f\x8b"):
            with path.open("rb") as packed, (path := scratch()).open("wb") as copy:
                for block in iter(partial(gzip.GzipFile(fileobj=packed).read, BLOCK), b""):
                    copy.write(block)
                    check_expansion(name, packed.tell(), copy.tell())
        yield path


def first_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(4_096)


def check_expansion(name: str, packed: int, unpacked: int) -> None:
    if unpacked > FREE_BYTES + limits.EXPANSION * packed:
        raise SaywhyError(
            f"{name} expands past the limit of {limits.EXPANSION} times its size; unpack it first"
        )


def open_text(path: Path, name: str) -> TextIO:
    """The file in the encoding that chardet finds, with its line ends unchanged."""
    import chardet

    # English reviews are mostly ASCII, which says nothing of the encoding: show chardet the other lines.
    with path.open("rb") as file:
        blocks = iter(lambda: file.read(BLOCK) + file.readline(BLOCK), b"")
        block = next((block for block in blocks if not block.isascii() or b"\0" in block), b"")
    lines = (line for line in block.splitlines(keepends=True) if b"\0" in block[:99] or not line.isascii())
    encoding = chardet.detect(b"".join(lines), prefer_superset=True, include_encodings=ENCODINGS)["encoding"]
    if encoding is None:
        raise SaywhyError(f"{name} is not CSV, TSV, JSON, Parquet, Excel or SQLite")
    if "’".encode() in block and not encoding.lower().startswith("utf"):
        raise SaywhyError(f"{name} mixes UTF-8 with another encoding; save it again as UTF-8")
    return path.open(encoding=encoding, newline="")


def lines_of(stream: TextIO, name: str) -> Iterator[str]:
    """The lines, from the start."""
    stream.seek(0)
    for number, line in enumerate(iter(partial(stream.readline, limits.LINE_CHARACTERS + 1), ""), 1):
        if len(line) > limits.LINE_CHARACTERS:
            raise SaywhyError(
                f"{name}, line {number}: longer than the limit of {limits.LINE_CHARACTERS:,} characters"
            )
        yield line
