"""The items that can be recommended."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import polars as pl

from saywhy.arrays import Array, Stored

CACHED_ROWS = 4_096


@dataclass(frozen=True)
class Catalog(Stored):
    """A row per item; an item's row number is its code in every array.

    `item` is text, `name` is text or null, and each other column is text, Float64, Boolean or a list of text.
    """

    table: pl.DataFrame
    unlisted: tuple[str, ...] = ()  # Items that only a received review names. They are not recommended.

    def __len__(self) -> int:
        return len(self.table)

    @cached_property
    def ids(self) -> list[str]:
        return self.table["item"].to_list()

    @cached_property
    def names(self) -> list[str]:
        """What to show for each item: its name, or else its id."""
        return self.table["name"].fill_null(self.table["item"]).to_list()

    @cached_property
    def code(self) -> dict[str, int]:
        return {item: code for code, item in enumerate(self.ids)}

    @cached_property
    def listed(self) -> Array:
        """A mask of the items that are neither unlisted nor erased."""
        listed = self.table["item"].is_not_null().to_numpy(writable=True)
        listed[[self.code[item] for item in self.unlisted]] = False
        return listed

    def attributes(self, code: int) -> dict[str, Any]:
        """The fields that an item has a value for, besides its id and name."""
        cells, lists = self._fields(code)
        return cells | {field: [*cells[field]] for field in lists} if lists else cells.copy()

    @cached_property
    def _fields(self) -> Callable[[int], tuple[dict[str, Any], list[str]]]:
        """An item's fields, and the names of those that are lists."""
        # Polars is slow to give one row, and the same few items are shown again and again.
        table = self.table.drop("item", "name")
        names = table.columns

        def fields(code: int) -> tuple[dict[str, Any], list[str]]:
            row = zip(names, table.row(code) if names else (), strict=True)
            cells = {field: cell for field, cell in row if cell is not None}
            return cells, [field for field, cell in cells.items() if type(cell) is list]

        return lru_cache(CACHED_ROWS)(fields)

    def codes(self, items: pl.Series) -> Array:
        """The code of each id, or -1."""
        if len(items) < len(self):  # Polars would first copy the whole mapping.
            return np.array([self.code.get(item, -1) for item in items.to_list()], np.int32)
        return items.replace_strict(self.code, default=-1, return_dtype=pl.Int32).fill_null(-1).to_numpy()
