"""The tables and figures that a report is made of. All their strings are plain text."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]
    note: str = ""
    numeric: bool = True  # Whether the columns after the first hold numbers.


@dataclass(frozen=True)
class Figure:
    title: str
    draw: Callable[[Any], None]  # Given an empty Matplotlib figure.
    note: str = ""
    height: float = 4.0  # In inches; the width is 10.


Exhibit = Table | Figure
