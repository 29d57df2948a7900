"""Streaming JSON and JSON Lines, a value at a time.

The standard library's decoder is used, not ijson. That is hardly faster, refuses the NaN that Python writes
and raw control characters, gives no line number for an error, and cannot limit the size of a value.
"""

import ast
import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from saywhy import limits
from saywhy.data.formats.files import BLOCK, line_too_long, lines_of
from saywhy.data.formats.records import read_records
from saywhy.data.formats.table import SETTINGS, Table, Wanted
from saywhy.errors import SaywhyError

JSON = re.compile(r"""\s*(\{\s*["'}]|\[\s*[\[{\]])""")
PYTHON = re.compile(r"\s*\{'")  # Amazon's 2014 metadata is a Python dictionary on each line.
LINES = re.compile(r"\s*\{[^\r\n]*\}[ \t]*[\r\n]\s*\{")
GAP = re.compile(r"[\s,]*")
DECODER = json.JSONDecoder(strict=False)


def read_json(stream: TextIO, name: str, wanted: Wanted, is_lines: bool, preview: bool) -> Table:
    """`is_lines` says whether the file's name calls it JSON Lines."""
    stream.seek(0)
    head = stream.read(BLOCK)
    if (python := bool(PYTHON.match(head))) or LINES.match(head):
        return read_records(name, "line", _lines(stream, name, python), wanted)
    # The first line is longer than `head`, or values span lines.
    if is_lines or head.lstrip().startswith("{"):
        stream.seek(0)
        first = stream.readline(limits.LINE_CHARACTERS + 2).strip()
        if is_lines and len(first) > limits.LINE_CHARACTERS:
            raise line_too_long(name, 1)
        if LINES.match(f"{first}\n{stream.read(BLOCK)}"):
            return read_records(name, "line", _lines(stream, name, python), wanted)
    return read_records(name, "record", _values(stream, name, preview), wanted)


def _lines(stream: TextIO, name: str, python: bool) -> Iterator[tuple[int, Any, int]]:
    parse = ast.literal_eval if python else DECODER.decode
    for number, line in enumerate(lines_of(stream, name), 1):
        if line := line.strip():
            try:
                value = parse(line)
            except (ValueError, SyntaxError, TypeError, MemoryError) as error:
                raise _invalid(name, number, error) from None
            yield number, value, len(line)


def _values(stream: TextIO, name: str, preview: bool) -> Iterator[tuple[int, Any, int]]:
    """Top-level values and the elements of top-level arrays, so that a long array is never held whole."""
    stream.seek(0)
    buffer, start, line, in_array = "", 0, 1, False
    while True:
        start = GAP.match(buffer, start).end()  # type: ignore[union-attr]
        if buffer[start : start + 1] == ("]" if in_array else "["):
            start, in_array = start + 1, not in_array
            continue
        try:
            value, end = DECODER.raw_decode(buffer, start)
        except json.JSONDecodeError as error:
            # A value that is merely cut off by the buffer's end fails there, or within a string.
            cut = error.pos > len(buffer) - 16 or error.msg.startswith("Unterminated")
            held = len(buffer) - start
            if preview and cut and held > SETTINGS.first_batch * SETTINGS.batch_characters / 4:
                yield 0, _start_of(buffer[start:], name), held
                return
            if held > limits.JSON_CHARACTERS:
                raise SaywhyError(
                    f"{name}: one JSON value is longer than the limit of {limits.JSON_CHARACTERS:,} "
                    "characters; write a review on each line"
                ) from None
            more = stream.read(min(BLOCK + 3 * held, limits.JSON_CHARACTERS + 1 - held)) if cut else ""
            if more:
                buffer, start, line = buffer[start:] + more, 0, line + buffer.count("\n", 0, start)
                continue
            if held or in_array:
                raise _invalid(name, line + error.lineno - 1, error) from None
            return
        except ValueError as error:  # A number of thousands of digits
            raise _invalid(name, line + buffer.count("\n", 0, start), error) from None
        yield 0, value, end - start
        start = end


def _start_of(value: str, name: str) -> Any:
    """A long value that is cut off, up to the last whole object in it."""
    from pydantic_core import from_json

    try:
        return from_json(value[: value.rfind("}") + 1], allow_partial=True)
    except ValueError as error:
        raise SaywhyError(f"cannot preview {name}: {error}") from None


def _invalid(name: str, line: int, error: Exception) -> SaywhyError:
    cause = (
        f" ({error.msg.lower()} at column {error.colno})" if isinstance(error, json.JSONDecodeError) else ""
    )
    return SaywhyError(f"{name}, line {line}: not valid JSON{cause.replace(' at at ', ' at ')}")
