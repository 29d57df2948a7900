"""The array types that every layer shares."""

import sys
from bisect import bisect_left
from contextlib import AbstractContextManager
from dataclasses import dataclass, fields
from functools import cached_property, lru_cache
from itertools import pairwise
from os import PathLike
from threading import Lock
from typing import Any, ClassVar, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from saywhy.spool import Column, chunks, spooled

Array = NDArray[Any]
MOST_IN_32_BITS = 2**31 - 1
SIGNPOSTS = 1 << 12
_PARSING = Lock()
_BITS = 1 << np.arange(32, dtype=np.uint32)


class Stored:
    """A dataclass that a model folder can hold, under its class name.

    Its fields are numeric arrays, `csr_array`s, Polars frames, other `Stored` values, JSON scalars, and
    tuples or string-keyed dicts of those. Loaded arrays are read-only memory maps.
    """

    classes: ClassVar[dict[str, type["Stored"]]] = {}

    def __init_subclass__(cls) -> None:
        if Stored.classes.setdefault(cls.__name__, cls).__module__ != cls.__module__:
            raise TypeError(f"two stored classes are named {cls.__name__}")
        Stored.classes[cls.__name__] = cls  # A notebook may define a class again.

    def __getstate__(self) -> dict[str, Any]:
        """Its fields, without what it has cached."""
        return {field.name: getattr(self, field.name) for field in fields(self)}  # type: ignore[arg-type]


@dataclass(frozen=True)
class Strings(Stored):
    """Many strings as one run of UTF-8 bytes, which a kernel can scan and a file can map."""

    data: Array  # uint8
    bounds: Array  # String i is data[bounds[i]:bounds[i + 1]]

    @classmethod
    def of(cls, strings: pl.Series | list[str] | list[str | None]) -> Self:
        """None becomes the empty string."""
        series = pl.Series(strings, dtype=pl.String).fill_null("")
        data = series.cast(pl.Binary).cast(pl.List(pl.UInt8)).explode(empty_as_null=False).to_numpy()
        return cls(data, bounds_of(series.str.len_bytes().to_numpy()))

    @cached_property
    def _views(self) -> tuple[memoryview, memoryview]:
        # Slicing a memoryview costs a fraction of slicing an array.
        return self.data.data, self.bounds.data

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __getitem__(self, index: int) -> str:
        data, bounds = self._views
        return str(data[bounds[index] : bounds[index + 1]], "utf-8")

    def cut(self, index: int, start: int, end: int) -> str:
        """Part of one string, by byte offsets within it."""
        data, bounds = self._views
        return str(data[bounds[index] + start : bounds[index] + end], "utf-8")

    def narrowed(self) -> Self:
        """To be stored: with its bounds `spooled`, in 32 bits where those are enough."""
        return type(self)(self.data, spooled(self.bounds.astype(index_type(len(self.data)))))

    def tolist(self) -> list[str]:
        return [self[index] for index in range(len(self))]

    def blank(self, rows: Array) -> Self:
        """A copy in which these strings, given in order, are empty."""
        lengths = np.diff(self.bounds)
        lengths[rows] = 0
        data = Column()
        for start, end in zip([0, *self.bounds[rows + 1]], [*self.bounds[rows], len(self.data)], strict=True):
            for chunk in chunks(end - start):
                data.add(self.data[start:end][chunk])
        return type(self)(data.finish(), bounds_of(lengths))

    def find(self, string: str) -> int:
        """The position of a string among sorted strings, or -1."""
        step, signposts = self._signposts
        place = bisect_left(signposts, string)
        end = min(place * step, len(self))
        index = bisect_left(self, string, max((place - 1) * step + 1, 0), end)
        return index if index < len(self) and self[index] == string else -1

    @cached_property
    def _signposts(self) -> tuple[int, list[str]]:
        """One string in so many, ready decoded, which spares a search most of its slow steps."""
        step = len(self) // SIGNPOSTS + 1
        return step, [self[index] for index in range(0, len(self), step)]


def load_array(path: PathLike[str]) -> np.memmap:
    """A .npy file, mapped. Its header goes through Python's parser, which two threads at once can crash."""
    with _PARSING:
        return np.load(path, mmap_mode="r", allow_pickle=False)


def load_arrays(path: PathLike[str]) -> dict[str, Array]:
    """The arrays of a .npz file."""
    with _PARSING, np.load(path) as arrays:
        return dict(arrays)


def one_blas_thread() -> AbstractContextManager[object]:
    """On more threads, BLAS rounds differently, and slows tenfold when the cores are busy.

    It holds from the call on, for the libraries that are loaded already.
    """
    return _thread_pools(len(sys.modules)).limit(limits=1)


@lru_cache(1)
def _thread_pools(modules: int) -> Any:
    """Finding them takes milliseconds, and so is done again only after an import."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def index_type(count: int) -> type[np.signedinteger]:
    """The type for numbers up to `count`: 32 bits where those are enough."""
    return np.int32 if count <= MOST_IN_32_BITS else np.int64


def bounds_of(lengths: Array | list[int]) -> Array:
    """Where consecutive runs of these lengths start, and where the last one ends."""
    bounds = np.zeros(len(lengths) + 1, np.int64)
    np.add.accumulate(lengths, dtype=np.int64, out=bounds[1:])
    return bounds


def owners(bounds: Array) -> Array:
    """The run that each position belongs to."""
    if len(bounds) == 2:  # As for one query, where each call of NumPy counts
        return np.zeros(bounds.item(1) - bounds.item(0), np.int32)
    return np.arange(len(bounds) - 1, dtype=index_type(len(bounds))).repeat(bounds[1:] - bounds[:-1])


def stable_order(keys: Array) -> Array:
    """The positions that sort whole numbers from 0 up. Equal keys keep their order."""
    shift, position = len(keys).bit_length(), index_type(len(keys))
    if int(keys.max(initial=0)).bit_length() + shift > 63:
        return keys.argsort(kind="stable").astype(position)
    # A plain sort is vectorised, and ten times as quick, so each key carries its position.
    packed = np.left_shift(keys, shift, dtype=np.int64)
    packed |= np.arange(len(keys), dtype=position)
    packed.sort()
    packed &= (1 << shift) - 1
    return packed.astype(position)


def turns(keys: Array) -> Array:
    """Each position's place among those with its key, from 0. The keys come sorted."""
    return np.arange(len(keys)) - keys.searchsorted(keys)


def gather(bounds: Array, runs: Array) -> tuple[Array, Array]:
    """The positions in the chosen runs, end to end, and their new bounds."""
    if len(runs) == 1:
        start, end = bounds.item(runs.item()), bounds.item(runs.item() + 1)
        return np.arange(start, end), np.array([0, end - start])
    return ranges(bounds.take(runs), bounds[1:].take(runs))


def ranges(starts: Array, ends: Array) -> tuple[Array, Array]:
    """The numbers from each start up to its end, end to end, and their bounds."""
    lengths = ends - starts
    bounds = bounds_of(lengths)
    numbers = (ends - bounds[1:]).repeat(lengths)
    numbers += np.arange(len(numbers))
    return numbers, bounds


def runs(sizes: Array, size: int) -> list[Array]:
    """The positions of these sizes, in runs whose sizes add up to about `size`."""
    starts = np.unique(bounds_of(sizes)[:-1] // size, return_index=True)[1]
    return [np.arange(start, end) for start, end in pairwise([*starts, len(sizes)])]


def unit(rows: Array) -> Array:
    """Rows of length 1; a row of zeros stays as it is."""
    return rows / np.sqrt(np.vecdot(rows, rows) + 1e-20)[:, None]


def unpack_bits(sets: Array, count: int) -> Array:
    """Sets × count: whether each set, a uint32, has each of its lowest bits."""
    return (sets[:, None] & _BITS[:count]).astype(bool)


def column_counts(matrix: Any) -> Array:
    """How many sparse rows have each column. In chunks, since `bincount` makes a wider copy of its input."""
    counts = np.zeros(matrix.shape[1], np.int64)
    for cells in chunks(len(matrix.indices)):
        counts += np.bincount(matrix.indices[cells], minlength=len(counts))
    return counts


@dataclass(frozen=True)
class Groups(Stored):
    """Rows grouped by an integer key, in their first order within a group."""

    rows: Array
    bounds: Array

    @classmethod
    def by(cls, keys: Array, count: int) -> Self:
        """Group by keys in range(count). Rows with key -1 join no group, and group -1 is empty."""
        rows = np.flatnonzero(keys >= 0).astype(index_type(len(keys)))
        kept = keys[rows]
        bounds = bounds_of(np.bincount(kept + 1, minlength=count + 1)).astype(rows.dtype)
        return cls(rows[stable_order(kept)], bounds)

    def __getitem__(self, key: int) -> Array:
        return self.rows[self.bounds[key + 1] : self.bounds[key + 2]]

    def take(self, keys: Array) -> tuple[Array, Array]:
        """The rows of these groups, end to end, and their bounds."""
        positions, bounds = gather(self.bounds, keys + 1)
        return self.rows.take(positions), bounds
