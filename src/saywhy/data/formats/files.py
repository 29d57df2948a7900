"""Bytes and lines from files, pipes and gzip, within limits."""

import gzip
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO, TextIO

from saywhy import limits
from saywhy.data.formats.table import SETTINGS
from saywhy.errors import SaywhyError

BLOCK = 1 << 20
PARQUET, WORKBOOKS, SQLITE = b"PAR1", (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"), b"SQLite format 3"  # First bytes
STRAY_BYTE = re.compile("[\udc80-\udcff]")  # As `surrogateescape` decodes it
FREE_BYTES = 20_000_000  # Up to this size, a file may expand by any factor.
# What Windows and spreadsheets save. With more to choose from, one accent is too little to go on.
ENCODINGS = [
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "mac-roman", "cp932", "gb18030", "big5hkscs", "cp949"),
]


@contextmanager
def plain_file(path: Path, name: str, preview: bool) -> Iterator[Path]:
    """An uncompressed file that can be read twice: the file itself, or a temporary copy.

    For a preview, only the start of a text file is copied.
    """
    with ExitStack() as stack:

        def scratch() -> Path:
            return Path(stack.enter_context(TemporaryDirectory(prefix="saywhy-")), "input")

        if str(path) == "-" or not path.is_file():
            pipe = sys.stdin.buffer if str(path) == "-" else stack.enter_context(path.open("rb"))
            with (path := scratch()).open("wb") as copy:
                copy.writelines(_blocks(pipe, preview))
        if first_bytes(path).startswith(b"\x1f\x8b"):
            with path.open("rb") as packed, (path := scratch()).open("wb") as copy:
                for block in _blocks(gzip.GzipFile(fileobj=packed), preview):
                    copy.write(block)
                    check_expansion(name, packed.tell(), copy.tell())
        yield path


def _blocks(stream: BinaryIO | gzip.GzipFile, preview: bool) -> Iterator[bytes]:
    yield (start := stream.read(BLOCK))
    is_cut = preview and not start.startswith((PARQUET, *WORKBOOKS, SQLITE))
    yield from islice(
        iter(partial(stream.read, BLOCK), b""), SETTINGS.preview_bytes // BLOCK if is_cut else None
    )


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

    with path.open("rb") as file:
        head = file.read(SETTINGS.encoding_bytes)
    encoding = chardet.detect(head, max_bytes=SETTINGS.encoding_bytes, include_encodings=ENCODINGS)[
        "encoding"
    ]
    if encoding is None:
        raise SaywhyError(f"{name} is not CSV, TSV, JSON, Parquet, Excel or SQLite")
    if encoding == "ascii" or _garbles_utf8(head, encoding):
        encoding = "utf-8"
    return path.open(encoding=encoding, newline="")


def _garbles_utf8(head: bytes, encoding: str) -> bool:
    """Whether ftfy sees mojibake. One stray byte makes chardet take a UTF-8 file for a code page."""
    if encoding.lower().startswith("utf"):
        return False
    from ftfy.badness import is_bad

    lines = [line for line in head.splitlines() if not line.isascii()]
    bad = [is_bad(line.decode(encoding, "ignore")) for line in lines[:: len(lines) // 500 + 1]]
    return sum(bad) > SETTINGS.mojibake * len(bad)


def not_utf8(path: Path, name: str) -> SaywhyError:
    """The error for a file that is read as UTF-8, with its first line that is not."""
    with path.open(encoding="utf-8", errors="surrogateescape", newline="") as stream:
        strays = (STRAY_BYTE.search(line) for line in lines_of(stream, name))
        number, stray = next(((n, found) for n, found in enumerate(strays, 1) if found), (0, None))
    if stray is None:
        return SaywhyError(f"{name} is not all in UTF-8; save it again as UTF-8")
    before = stray.string[max(stray.start() - 20, 0) : stray.start()]
    return SaywhyError(
        f"{name}, line {number}: the character after {before!r} is not UTF-8, though other text is; "
        "type it again, or save the parts of the file in one encoding"
    )


def lines_of(stream: TextIO, name: str) -> Iterator[str]:
    """A file's lines from its start, refusing any past the limit."""
    stream.seek(0)
    for number, line in enumerate(iter(partial(stream.readline, limits.LINE_CHARACTERS + 2), ""), 1):
        if len(line) > limits.LINE_CHARACTERS and len(line.rstrip("\r\n")) > limits.LINE_CHARACTERS:
            raise line_too_long(name, number)
        yield line


def line_too_long(name: str, number: int) -> SaywhyError:
    return SaywhyError(
        f"{name}, line {number}: longer than the limit of {limits.LINE_CHARACTERS:,} characters"
    )
