"""A buffer for reviews' text, in memory while it is small and in temporary Parquet files after that."""

import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from weakref import WeakValueDictionary

import numpy as np
import polars as pl

from saywhy.arrays import Array, bounds_of
from saywhy.data.reviews import TEXTS, Partition, in_memory, joined, partition_bounds
from saywhy.spool import no_room


@dataclass
class BufferSettings:
    memory_bytes: int = 256_000_000  # Text past this much goes to temporary files.


SETTINGS = BufferSettings()


_folders: WeakValueDictionary[str, "_Folder"] = WeakValueDictionary()


class _Folder:
    """A temporary folder, which the process that made it removes when the last of its files is let go."""

    def __init__(self, path: str = "") -> None:
        self._owned = None if path else TemporaryDirectory(prefix="saywhy-")
        self.path = self._owned.name if self._owned else path
        _folders[self.path] = self

    def __reduce__(self) -> tuple[Callable[[str], "_Folder"], tuple[str]]:
        return _borrowed, (self.path,)


def _borrowed(path: str) -> _Folder:
    return _folders.get(path) or _Folder(path)


@dataclass(frozen=True)
class _Spilled:
    path: Path
    folder: _Folder

    def take(self, rows: Array, columns: Sequence[str] = TEXTS) -> pl.DataFrame:
        first, last = int(rows[0]), int(rows[-1])
        return (
            pl.scan_parquet(self.path, glob=False)
            .select(columns)
            .slice(first, last + 1 - first)
            .collect()[rows - first]
        )


@dataclass
class TextBuffer:
    """Batches of text, which are cut into partitions once it is known which rows stay."""

    folder: _Folder | None = None  # Once there is one, all further text goes there.
    batches: list[pl.DataFrame | _Spilled] = field(default_factory=list)
    lengths: list[int] = field(default_factory=list)
    size: int = 0

    def add(self, batch: pl.DataFrame) -> None:
        self.size += int(batch.estimated_size())
        self.lengths.append(len(batch))
        self.batches.append(self._spill(batch) if self.folder or self.size > SETTINGS.memory_bytes else batch)

    def sibling(self) -> "TextBuffer":
        """An empty buffer that writes all its text to this one's folder, from whichever process."""
        try:
            self.folder = self.folder or _Folder()
        except OSError as error:
            raise no_room(error) from None
        return TextBuffer(self.folder)

    def extend(self, later: "TextBuffer") -> None:
        self.batches += later.batches
        self.lengths += later.lengths

    def partitions(self, keep: Array) -> tuple[tuple[Partition, ...], Array]:
        """Partitions of the kept rows, all but the last of PARTITION_REVIEWS, and their bounds."""
        kept, starts = np.flatnonzero(keep), bounds_of(self.lengths)
        bounds = partition_bounds(len(kept))
        partitions = []
        for start, end in pairwise(bounds):
            rows = kept[start:end]
            homes = np.searchsorted(starts, rows, side="right") - 1
            pieces = [_piece(self.batches[b], rows[homes == b] - starts[b]) for b in np.unique(homes)]
            partitions.append(partial(joined, pieces))
        return tuple(partitions), bounds

    def _spill(self, batch: pl.DataFrame) -> _Spilled:
        try:
            self.folder = self.folder or _Folder()
            path = Path(self.folder.path, f"{uuid.uuid4().hex}.parquet")
            # Compressing it would cost half as much again as all the rest of reading.
            batch.write_parquet(path, compression="uncompressed", statistics=False, row_group_size=2_048)
        except (OSError, pl.exceptions.PolarsError) as error:
            raise no_room(error) from None
        return _Spilled(path, self.folder)


def _piece(batch: pl.DataFrame | _Spilled, rows: Array) -> Partition:
    return (
        partial(batch.take, rows.astype(np.int32)) if isinstance(batch, _Spilled) else in_memory(batch[rows])
    )
