"""JSON and JSON Lines, a value at a time."""

import ast
import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from saywhy import limits
from saywhy.data.formats.files import BLOCK, lines_of
from saywhy.data.formats.records import read_records
from saywhy.data.formats.table import Table
from saywhy.errors import SaywhyError

JSON = re.compile(r"""\s*(\{\s*["'}]|\[\s*[\[{\]])""")
PYTHON = re.compile(r"\s*\{'")  # Amazon's 2014 metadata is a Python dictionary on each line.
LINES = re.compile(r"\s*\{[^\r\n]*\}[ \t]*[\r\n]\s*\{")
GAP = re.compile(r"[\s,]*")
DECODER = json.JSONDecoder(strict=False)


def read_json(stream: TextIO, name: str) -> Table:
    stream.seek(0)
    head = stream.read(BLOCK)
    if (python := bool(PYTHON.match(head))) or LINES.match(head):
        return read_records(name, "line", _lines(stream, name, python))
    return read_records(name, "record", _values(stream, name))


def _lines(stream: TextIO, name: str, python: bool) -> Iterator[tuple[int, Any, int]]:
    parse = ast.literal_eval if python else DECODER.decode
    for number, line in enumerate(lines_of(stream, name), 1):
        if line := line.strip():
            try:
                value = parse(line)
            except (ValueError, SyntaxError, TypeError, MemoryError) as error:
                raise _invalid(name, number, error) from None
            yield number, value, len(line)


def _values(stream: TextIO, name: str) -> Iterator[tuple[int, Any, int]]:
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


def _invalid(name: str, line: int, error: Exception) -> SaywhyError:
    cause = (
        f" ({error.msg.lower()} at column {error.colno})" if isinstance(error, json.JSONDecodeError) else ""
    )
    return SaywhyError(f"{name}, line {line}: not valid JSON{cause.replace(' at at ', ' at ')}")
