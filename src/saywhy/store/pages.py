"""Reading one review's text straight from the Parquet files of `source/`, so that a model holds it once.

A file of reviews starts with its `text` column, in small pages. Each is a Zstandard frame behind a Thrift
header, and ends with its texts, each after its length. See https://parquet.apache.org/docs/file-format/.
"""

import threading
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from io import BytesIO
from typing import NamedTuple, Self

import numpy as np
import polars as pl
from zstandard import ZstdDecompressor, ZstdError

from saywhy.arrays import Array, Stored, Strings, bounds_of
from saywhy.errors import StorageError
from saywhy.spool import Column

PAGE_BYTES = 14_000  # Larger pages compress better, and a quote takes longer to read.
CHUNK = 1 << 17  # Rows' places are kept in chunks, since those of a file that is written again all move.
EMPTY, COPIED, ERASED = range(3)  # In place of a page's offset
_LENGTH_BYTES = 4
_threads = threading.local()


class Located(NamedTuple):
    """Where the texts of one file are."""

    places: Array  # uint32, per row: its page's offset in the file, and its offset in the page or the copy
    copy: Strings | None = None  # The texts themselves, if the file does not have them in small, plain pages


@dataclass(frozen=True)
class PagedTexts(Stored):
    """An archive's texts, within those of all the files. There, an erased review keeps its row."""

    bounds: Array  # The rows from bounds[f] to bounds[f + 1] are in file f.
    places: tuple[Array, ...]  # As in `Located`
    copies: dict[str, Strings]  # By the file's number
    rows: Array  # For each of the archive's, or -1
    files: tuple[Array, ...] = field(default=(), metadata={"stored": False})  # Mapped

    @classmethod
    def of(cls, files: Iterable[Located]) -> Self:
        """For an archive that is still to be given its `rows`."""
        copies: dict[str, Strings] = {}
        column, sizes = Column(np.uint32), []
        for file, (places, copy) in enumerate(files):
            column.add(places.ravel())
            sizes.append(len(places))
            copies |= {str(file): copy} if copy else {}
        places = column.finish().reshape(-1, 2)
        chunks = tuple(places[start : start + CHUNK] for start in range(0, len(places), CHUNK))
        return cls(bounds_of(sizes), chunks, copies, np.zeros(0, np.int32))

    @cached_property
    def _bounds(self) -> list[int]:
        return self.bounds.tolist()

    def __getitem__(self, row: int) -> str:
        return self.cut(row, 0, 1 << 32)

    def cut(self, row: int, start: int, end: int) -> str:
        """Part of one text, by byte offsets within it."""
        if (row := self.rows.item(row)) < 0:
            return ""
        page, offset = self.places[row // CHUNK][row % CHUNK].tolist()
        file = bisect_right(self._bounds, row) - 1
        if page <= ERASED:
            return self.copies[str(file)][offset].encode()[start:end].decode() if page == COPIED else ""
        try:
            return _text(self.files[file], page, offset)[start:end].decode()
        except (ZstdError, ValueError) as error:
            raise StorageError(f"the model is damaged ({error}); restore it from a backup") from error

    def tolist(self) -> list[str]:
        return [self[row] for row in range(len(self.rows))]

    def files_of(self, rows: Array) -> list[int]:
        return np.unique(self.bounds.searchsorted(rows, "right") - 1).tolist()

    def without(self, erased: Array, rewritten: dict[int, Located]) -> Self:
        """A copy for files that have been written again without some rows."""
        chunks, copies = [*self.places], dict(self.copies)
        for file, (places, copy) in rewritten.items():
            start, end = self._bounds[file : file + 2]
            span = slice(start // CHUNK, -(-end // CHUNK))
            joined = np.concatenate(chunks[span])
            own = joined[start % CHUNK :][: end - start]
            own[erased[(start <= erased) & (erased < end)] - start] = ERASED, 0
            own[own[:, 0] != ERASED] = places
            chunks[span] = np.split(joined, range(CHUNK, len(joined), CHUNK))
            copies.pop(str(file), None)
            copies |= {str(file): copy} if copy else {}
        return replace(self, places=tuple(chunks), copies=copies)


def write(reviews: pl.DataFrame) -> tuple[bytes, Located]:
    """A Parquet file of reviews, and where its texts are."""
    table = reviews.select("text", pl.exclude("text")).rechunk()
    table.write_parquet(
        content := BytesIO(),
        compression="zstd",
        compression_level=1,
        statistics=False,
        row_group_size=len(table) or None,
        data_page_size=PAGE_BYTES,
    )
    return content.getvalue(), locate(content.getvalue(), table["text"])


def locate(content: bytes, texts: pl.Series) -> Located:
    """The places of a file's texts. Polars writes many equal texts as a dictionary, and those are copied."""
    sizes = (texts.str.len_bytes() + _LENGTH_BYTES).fill_null(0).to_numpy().astype(np.int64)
    places, filled = np.zeros((len(texts), 2), np.uint32), np.flatnonzero(sizes)
    if not len(filled):
        return Located(places)
    try:
        pages, lengths, counts = np.array([*_pages(content, len(texts))]).T
        starts = bounds_of(sizes)
        places[:, 0] = pages.repeat(counts) * (sizes > 0)
        places[:, 1] = (lengths - starts[counts.cumsum()]).repeat(counts) + starts[:-1]
        is_small = np.median(lengths) < 4 * PAGE_BYTES or np.median(counts) < 4
        ends = filled[[0, -1]].tolist()
        if is_small and all(_text(content, *places[row].tolist()) == texts[row].encode() for row in ends):
            return Located(places)
    except (ZstdError, ValueError, LookupError):
        pass
    places[:, 0], places[:, 1] = COPIED, np.arange(len(texts))
    return Located(places, Strings.of(texts))


def _text(file: Array | bytes, page: int, offset: int) -> bytes:
    try:
        decompress = _threads.decompress
    except AttributeError:
        decompress = _threads.decompress = ZstdDecompressor().decompress
    content = decompress(memoryview(file)[page:])  # type: ignore[arg-type]
    start = offset + _LENGTH_BYTES
    return content[start : start + int.from_bytes(content[offset:start], "little")]


def _pages(content: bytes, rows: int) -> Iterator[tuple[int, int, int]]:
    """For each page of the first column: its offset, its length when decompressed, and its count of rows."""
    at = len(b"PAR1")
    while rows > 0:
        header, at = _thrift_struct(content, at)
        _, length, compressed, data = (header[field] for field in (1, 2, 3, 5))
        count, encoding = data[1], data[2]
        if encoding or count <= 0:
            raise ValueError("not a page of plain values")
        yield at, length, count
        at, rows = at + compressed, rows - count


def _thrift_struct(content: bytes, at: int) -> tuple[dict, int]:
    """A struct of whole numbers and other such structs in Thrift's compact protocol, and where it ends."""
    found: dict = {}
    field = 0
    while byte := content[at]:
        field, at = field + (byte >> 4), at + 1
        if byte & 15 == 12:
            found[field], at = _thrift_struct(content, at)
        elif byte & 15 == 5:
            number = shift = 0
            while content[at] & 128:
                number, shift, at = number | (content[at] & 127) << shift, shift + 7, at + 1
            found[field], at = (number | content[at] << shift) >> 1, at + 1
        else:
            raise ValueError("not a header of plain values")
    return found, at + 1
