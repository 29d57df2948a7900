"""A buffer for reviews' text, in memory while it is small and in temporary Parquet files after that."""

from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from saywhy.arrays import Array, bounds_of
from saywhy.data.reviews import Partition, partition_bounds
from saywhy.errors import SaywhyError


@dataclass
class BufferSettings:
    memory_bytes: int = 32_000_000  # Text past this much goes to temporary files.


SETTINGS = BufferSettings()


@dataclass(frozen=True)
class _Spilled:
    path: Path
    folder: TemporaryDirectory[str] | None = None  # Removed when the last of its files is let go.

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        # Another process borrows the file, and must not remove it.
        return _Spilled, (self.path,)

    def take(self, rows: Array) -> pl.DataFrame:
        first, last = int(rows[0]), int(rows[-1])
        return pl.scan_parquet(self.path, glob=False).slice(first, last + 1 - first).collect()[rows - first]


@dataclass
class TextBuffer:
    """Batches of text, which are cut into partitions once it is known which rows stay."""

    on_disk: bool = False  # Even while it is small
    batches: list[pl.DataFrame | _Spilled] = field(default_factory=list)
    lengths: list[int] = field(default_factory=list)
    size: int = 0
    folder: TemporaryDirectory[str] | None = None

    def add(self, batch: pl.DataFrame) -> None:
        self.size += int(batch.estimated_size())
        self.lengths.append(len(batch))
        self.batches.append(
            self._spill(batch) if self.on_disk or self.size > SETTINGS.memory_bytes else batch
        )

    def partitions(self, keep: Array) -> tuple[tuple[Partition, ...], Array]:
        """Partitions of the kept rows, all but the last of PARTITION_REVIEWS, and their bounds."""
        kept, starts = np.flatnonzero(keep), bounds_of(self.lengths)
        bounds = partition_bounds(len(kept))
        partitions = []
        for start, end in pairwise(bounds):
            rows = kept[start:end]
            homes = np.searchsorted(starts, rows, side="right") - 1
            pieces = [_piece(self.batches[b], rows[homes == b] - starts[b]) for b in np.unique(homes)]
            partitions.append(partial(_joined, pieces))
        return tuple(partitions), bounds

    def _spill(self, batch: pl.DataFrame) -> _Spilled:
        try:
            self.folder = self.folder or TemporaryDirectory(prefix="saywhy-")
            path = Path(self.folder.name, f"{len(self.batches)}.parquet")
            # Compressing it would cost half as much again as all the rest of reading.
            batch.write_parquet(path, compression="uncompressed", statistics=False, row_group_size=2_048)
        except (OSError, pl.exceptions.PolarsError) as error:
            raise SaywhyError(
                f"cannot write a temporary file ({error}); set TMPDIR to a disk with room"
            ) from None
        return _Spilled(path, self.folder)


def _piece(batch: pl.DataFrame | _Spilled, rows: Array) -> Partition:
    return partial(batch.take, rows.astype(np.int32)) if isinstance(batch, _Spilled) else batch[rows].clone


def _joined(pieces: list[Partition]) -> pl.DataFrame:
    return pl.concat([piece() for piece in pieces], rechunk=True)
