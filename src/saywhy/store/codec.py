"""`Stored` values as a JSON tree, with their arrays and tables in files beside it. Nothing is pickled."""

import json
import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from saywhy.arrays import Array, Stored, load_array
from saywhy.spool import chunks, mapped
from saywhy.store.files import created, fingerprint


def write(value: Any, folder: Path) -> dict[str, Any]:
    """Write a value's files durably, and give what `read` needs."""
    files: dict[object, tuple[str, Array | pl.DataFrame]] = {}  # A shared array is written once.

    def encode(value: Any, name: str) -> Any:
        match value:
            case np.ndarray():
                memory = value.ctypes.data, value.shape, value.strides, value.dtype
                return {"file": files.setdefault(memory, (f"{name}.npy", value))[0]}
            case pl.DataFrame():
                return {"file": files.setdefault(id(value), (f"{name}.parquet", value))[0]}
            case csr_array():
                return {"csr": encode((value.data, value.indices, value.indptr, *value.shape), name)}
            case Stored():
                members = {field.name: getattr(value, field.name) for field in fields(value)}  # type: ignore[arg-type]
                return {"class": type(value).__name__} | {
                    "fields": {key: encode(member, f"{name}.{key}") for key, member in members.items()}
                }
            case dict():
                return {
                    "dict": {
                        key: encode(v, f"{name}.{place}") for place, (key, v) in enumerate(value.items())
                    }
                }
            case tuple():
                return [encode(member, f"{name}.{place}") for place, member in enumerate(value)]
            case np.generic():
                return value.item()
            case str() | int() | float() | None:
                return value
        raise TypeError(f"cannot store {name}, a {type(value).__name__}")

    def save(name: str, content: Array | pl.DataFrame) -> tuple[str, list[int]]:
        with created(folder / name) as file:
            if isinstance(content, np.ndarray):
                _write_array(file, content)
            else:
                # Not Arrow, whose buffers keep the bytes of strings that have been erased.
                content.write_parquet(file, compression="uncompressed")
        return name, fingerprint(folder / name)

    tree = encode(value, "model")
    with ThreadPoolExecutor(4) as pool:
        written = {"files": dict(pool.map(lambda file: save(*file), files.values())), "tree": tree}
    return written | {"checksum": _checksum(written)}


def read(written: dict[str, Any], folder: Path) -> Any:
    """The value, with its arrays memory-mapped. Only `Stored` classes are ever made."""

    def load(name: str) -> Array | pl.DataFrame:
        path = folder / Path(name).name
        if fingerprint(path) != written["files"][name]:
            raise ValueError(f"{name} has changed since it was written")
        if path.suffix == ".parquet":
            return pl.read_parquet(path.read_bytes())
        return mapped(load_array(path))

    if written["checksum"] != _checksum(written):
        raise ValueError("its manifest has changed since it was written")
    return _decode(written["tree"], {name: load(name) for name in written["files"]})


def _decode(node: Any, files: dict[str, Any]) -> Any:
    # Not nested in `read`: a recursive closure is a reference cycle, which would keep every file mapped.
    match node:
        case list():
            return tuple(_decode(member, files) for member in node)
        case {"file": name}:
            return files[name]
        case {"csr": members}:
            data, indices, indptr, *shape = _decode(members, files)
            return csr_array((data, indices, indptr), shape=tuple(shape))
        case {"dict": members}:
            return {key: _decode(member, files) for key, member in members.items()}
        case {"class": name, "fields": members}:
            return Stored.classes[name](**_decode({"dict": members}, files))
    return node


def _write_array(file: BinaryIO, array: Array) -> None:
    """As `np.save` does, but without drawing a mapped array into memory whole."""
    if array.dtype.hasobject:
        raise TypeError("cannot store an array of objects")
    np.lib.format.write_array_header_1_0(file, np.lib.format.header_data_from_array_1_0(array))
    data = array.ravel("A").view(np.uint8)
    for chunk in chunks(len(data), 1 << 25):
        file.write(data[chunk].data)


def _checksum(written: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps([written["files"], written["tree"]]).encode())
