"""Pickles whose large arrays and tables stay in a shared folder, where the receiver maps them."""

import io
import uuid
import weakref
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np
import polars as pl
import pyarrow as pa

from saywhy.arrays import Array
from saywhy.spool import chunks, mapped, release

ARRAY_BYTES, TABLE_BYTES = 1 << 10, 1 << 20  # A smaller one travels in the pickle.
_ALIGNMENT = 64

_open: weakref.WeakValueDictionary[str, np.memmap] = weakref.WeakValueDictionary()
_tables: dict[int, str] = {}  # The file of each table that was received, by its `id`


def dumps(value: Any, folder: Path, written: list[Path]) -> bytes:
    """What is mapped from the folder already is only named. New files are added to `written`."""
    pickler = _Pickler(content := io.BytesIO(), folder, written)
    try:
        pickler.dump(value)
    finally:
        if pickler.arrays:
            pickler.arrays.close()
    return content.getvalue()


class _Pickler(cloudpickle.Pickler):
    def __init__(self, file: io.BytesIO, folder: Path, written: list[Path]) -> None:
        super().__init__(file)
        self._folder, self._written = folder, written
        self._flushed: set[str] = set()
        self.arrays: io.BufferedWriter | None = None

    def reducer_override(self, value: Any) -> Any:
        if type(value) is np.ndarray and value.nbytes >= ARRAY_BYTES and not value.dtype.hasobject:
            return _array, self._mapped(value) or self._write(value)
        if isinstance(value, pl.DataFrame) and value.estimated_size() >= TABLE_BYTES:
            if Path(path := _tables.get(id(value), "")).parent != self._folder:
                value.write_ipc(path := str(self._new_file()), compression="uncompressed")
            return _table, (path,)
        if isinstance(value, pl.Series) and value.estimated_size() >= TABLE_BYTES:
            return pl.DataFrame.to_series, (value.to_frame(),)
        return super().reducer_override(value)

    def _mapped(self, array: Array) -> tuple[Any, ...] | None:
        whole = array
        while isinstance(whole.base, np.ndarray):
            whole = whole.base
        if isinstance(whole, np.memmap) and whole.filename and Path(whole.filename).parent == self._folder:
            if whole.filename not in _open and whole.filename not in self._flushed:
                whole.flush()  # It was made here, and another machine sees only what has reached the server.
                self._flushed.add(whole.filename)
            offset = array.ctypes.data - whole.ctypes.data
            return str(whole.filename), offset, array.shape, array.dtype, array.strides
        return None

    def _write(self, array: Array) -> tuple[Any, ...]:
        self.arrays = self.arrays or self._new_file().open("wb")
        offset = self.arrays.seek(-self.arrays.tell() % _ALIGNMENT, io.SEEK_CUR)
        order = "F" if np.isfortran(array) else "C"
        data = array.ravel(order).view(np.uint8)  # type: ignore[arg-type]
        for chunk in chunks(len(data), 1 << 25):
            self.arrays.write(data[chunk].data)
        return self.arrays.name, offset, array.shape, array.dtype, None, order

    def _new_file(self) -> Path:
        self._written.append(self._folder / uuid.uuid4().hex)
        return self._written[-1]


def _bytes(path: str) -> np.memmap:
    if (content := _open.get(path)) is None:
        # Writable, as a local fit's arrays are, so that Numba compiles each kernel once.
        content = _open[path] = np.memmap(path, np.uint8, "r+")
        mapped(content)
    return content


def _array(path: str, offset: int, shape: Any, dtype: np.dtype, strides: Any, order: Any = None) -> Array:
    return np.ndarray(shape, dtype, _bytes(path), offset, strides, order)


def _table(path: str) -> pl.DataFrame:
    # Polars' own reader would copy the file into memory.
    reader, batches = pa.ipc.open_file(pa.py_buffer(_bytes(path))), []
    for number in range(reader.num_record_batches):
        batches.append(pl.DataFrame(reader.get_batch(number)))
        release()  # It has read every string's length.
    table = pl.concat(batches, rechunk=False)
    _tables[id(table)] = path
    weakref.finalize(table, _tables.pop, id(table))
    return table
