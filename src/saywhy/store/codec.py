"""`Stored` values in a file: a JSON tree, and then its arrays. Nothing is pickled.

A large array has a file of its own, so that a changed value can keep it and overwrite a few rows.
"""

import json
import os
import struct
import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from saywhy.arrays import Array, Stored, load_arrays
from saywhy.mapping import map_file, origin_of, typed
from saywhy.spool import chunks
from saywhy.store import files

PATCHES = "patches.npz"  # Bytes that are still to be written over the large arrays' files
LARGE = 1 << 15  # bytes
_PREFIX = struct.Struct("<II")  # The header's length and CRC-32
_ALIGNMENT = 64
_CHECKED_WHOLE = 1 << 20  # bytes


def write(value: Any, path: Path, *, whole: bool = False, in_place: bool = False) -> None:
    """Write a value durably; if `whole`, in one file. The file appears last, and at once.

    With `in_place`, the value is a changed copy of one that was read, and takes over that one's large files.
    `read` shows the changes, and `apply_patches` writes them, which spoils the older value.
    """
    arrays: dict[object, tuple[int, str, Array]] = {}
    tree = _encode(value, path.stem, arrays)
    entries: list[dict[str, Any]] = []
    patches: dict[str, Any] = {}
    packed, unwritten = bytearray(), []
    for _, name, array in arrays.values():
        content = array.ravel(order := "F" if np.isfortran(array) else "C").view(np.uint8)
        entry: dict[str, Any] = {"type": array.dtype.str, "shape": array.shape, "order": order}
        entries.append(entry)
        if not (content[:4096].any() or content.any()):
            continue
        if whole or len(content) < LARGE:
            entry["span"] = len(packed), len(packed) + len(content)
            packed += content.data
            packed += bytes(-len(packed) % _ALIGNMENT)
            continue
        entry |= {"file": f"{name}.array", "fingerprint": _fingerprint(content, LARGE)}
        # A file with a second name is a backup's too, or has just been taken by another array.
        if in_place and (origin := origin_of(content)) and os.stat(origin.path).st_nlink == 1:
            files.link(origin.path, path.with_name(entry["file"]))
            if len(origin.changed):
                patches[f"{entry['file']} rows"] = origin.changed
                patches[entry["file"]] = content.reshape(len(array), -1)[origin.changed]
        else:
            unwritten.append((path.with_name(entry["file"]), content))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda file: _write_array(*file), unwritten))
    if patches:
        with files.created(path.with_name(PATCHES)) as file:
            np.savez(file, **patches)
    header = json.dumps(
        {"tree": tree, "arrays": entries, "fingerprint": _fingerprint(packed, _CHECKED_WHOLE)}
    ).encode()
    header += b" " * (-(_PREFIX.size + len(header)) % _ALIGNMENT)
    with files.created(draft := path.with_suffix(".draft")) as file:
        file.writelines([_PREFIX.pack(len(header), zlib.crc32(header)), header, packed])
    os.replace(draft, path)


def read(path: Path) -> Any:
    """The value, with its arrays memory-mapped. Only `Stored` classes are ever made."""
    patches, content = _patches(path.parent), map_file(path)
    length, checksum = _PREFIX.unpack(content[: _PREFIX.size].tobytes().ljust(_PREFIX.size))
    text, packed = content[_PREFIX.size :][:length].tobytes(), content[_PREFIX.size + length :]
    if zlib.crc32(text) != checksum:
        raise ValueError(f"{path.name} has changed since it was written")
    header, folder = json.loads(text), str(path.parent)

    def check(content: Array, entry: dict[str, Any], whole_up_to: int) -> None:
        if _fingerprint(content, whole_up_to) != entry["fingerprint"]:
            raise ValueError(f"{entry.get('file', path.name)} has changed since it was written")

    def load(entry: dict[str, Any]) -> Array:
        shape, dtype, order = entry["shape"], entry["type"], entry["order"]
        if "span" in entry:
            return typed(packed[slice(*entry["span"])], dtype).reshape(shape, order=order)
        if name := entry.get("file"):
            rows, values = patches.get(name, (None, None))
            content = map_file(f"{folder}/{os.path.basename(name)}", rows)
            if values is not None:
                content.reshape(-1, values.shape[1])[rows] = values
            check(content, entry, LARGE)
            array = typed(content, dtype).reshape(shape, order=order)
        else:
            array = np.zeros(shape, dtype)
        array.flags.writeable = False
        return array

    check(packed, header, _CHECKED_WHOLE)
    return _decode(header["tree"], [*map(load, header["arrays"])])


def apply_patches(folder: Path) -> None:
    """Finish a write in place. It can be stopped at any point, and run again."""

    def apply(name: str, rows: Array, values: Array) -> None:
        content = np.memmap(folder / Path(name).name, np.uint8, "r+")
        content.reshape(-1, values.shape[1])[rows] = values
        content.flush()

    with ThreadPoolExecutor(8) as pool:  # Each waits for the disk.
        list(pool.map(lambda patch: apply(patch[0], *patch[1]), _patches(folder).items()))
    (folder / PATCHES).unlink(missing_ok=True)
    files.sync(folder)


def _fingerprint(content: Array | bytearray, whole_up_to: int) -> list[int]:
    """Of longer content only the ends are checked, so that opening stays quick."""
    return files.fingerprint_of(content, whole_up_to if len(content) <= whole_up_to else LARGE)


def _patches(folder: Path) -> dict[str, tuple[Array, Array]]:
    """By file: the rows that change, and their new bytes."""
    try:
        held = load_arrays(folder / PATCHES)
    except FileNotFoundError:
        return {}
    return {name: (held[f"{name} rows"], values) for name, values in held.items() if name.endswith(".array")}


def _encode(value: Any, name: str, arrays: dict[object, tuple[int, str, Array]]) -> Any:
    """The value as JSON. Each array is added to `arrays` with a number and a name; a shared one, once."""
    match value:
        case np.generic():
            return value.item()
        case str() | int() | float() | None:
            return value
        case tuple() if all(type(member) is str for member in value):
            return {"words": value}
        case np.ndarray() if not value.dtype.hasobject:
            memory = value.ctypes.data, value.shape, value.strides, value.dtype
            return {"array": arrays.setdefault(memory, (len(arrays), name, value))[0]}
        case pl.DataFrame():
            # Not Arrow, whose buffers keep the bytes of strings that have been erased.
            value.write_parquet(content := BytesIO(), compression="uncompressed")
            return {"table": _encode(np.frombuffer(content.getvalue(), np.uint8), name, arrays)}
        case csr_array():
            return {"csr": _encode((value.data, value.indices, value.indptr, *value.shape), name, arrays)}
        case Stored():
            names = [field.name for field in fields(value) if field.metadata.get("stored", True)]  # type: ignore[arg-type]
            members = {key: _encode(getattr(value, key), f"{name}.{key}", arrays) for key in names}
            return {"class": type(value).__name__, "fields": members}
        case dict():
            places = enumerate(value.items())
            return {"dict": {key: _encode(member, f"{name}.{n}", arrays) for n, (key, member) in places}}
        case tuple():
            return [_encode(member, f"{name}.{place}", arrays) for place, member in enumerate(value)]
    raise TypeError(f"cannot store {name}, a {type(value).__name__}")


def _decode(node: Any, arrays: list[Array]) -> Any:
    # Not nested in `read`: a recursive closure is a reference cycle, which would keep every file mapped.
    match node:
        case {"words": words}:  # There are thousands, which need no call each.
            return tuple(words)
        case list():
            return tuple([_decode(member, arrays) for member in node])
        case {"array": number}:
            return arrays[number]
        case {"table": content}:
            return pl.read_parquet(_decode(content, arrays).tobytes())
        case {"csr": members}:
            data, indices, indptr, *shape = _decode(members, arrays)
            return csr_array((data, indices, indptr), shape=tuple(shape))
        case {"dict": members}:
            return {key: _decode(member, arrays) for key, member in members.items()}
        case {"class": name, "fields": members}:
            if name not in Stored.classes:
                import saywhy.methods.named  # noqa: F401 (it defines the other methods' scorers)
            return Stored.classes[name](**_decode({"dict": members}, arrays))
    return node


def _write_array(path: Path, content: Array) -> None:
    """In chunks, so that a mapped array is not drawn into memory whole."""
    with files.created(path) as file:
        for chunk in chunks(len(content), 1 << 25):
            file.write(content[chunk].data)
