"""Laying changes over a catalogue."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import polars as pl

from saywhy.data import Catalog, as_id
from saywhy.errors import SaywhyError

Change = tuple[str, str, Any]  # An item, a field and its value


def cells(table: pl.DataFrame) -> Iterator[Change]:
    """What a table of items says. An empty cell says nothing."""
    for row in table.iter_rows(named=True):
        yield from ((row["item"], field, value) for field, value in row.items() if value is not None)


def conform(table: pl.DataFrame, catalog: Catalog) -> pl.DataFrame:
    """The table, with the catalogue's spelling of each field. A value of another kind is refused."""
    spelling = {field.casefold(): field for field in catalog.table.columns}
    table = table.rename({field: spelling.get(field.casefold(), field) for field in table.columns})
    for column in table:
        held = catalog.table.schema.get(column.name, column.dtype)
        if held in (pl.Float64, pl.Boolean) and column.dtype != held and column.count():
            kind = "numbers" if held == pl.Float64 else "true or false"
            raise SaywhyError(
                f"{column.name} holds {kind}, and {column.drop_nulls().to_list()[0]!r} does not fit"
            )
    return table


def changed(
    catalog: Catalog, changes: Iterable[Change], reviewed: Iterable[str], unlisted: bool = False
) -> Catalog:
    """The catalogue with the changes made. Items that it lacks go at its end, so that no code moves.

    With `unlisted`, a `reviewed` item that it lacks is unlisted, until a change names it.
    """
    by_field: dict[str, dict[str, Any]] = defaultdict(dict)
    for item, field, value in changes:
        by_field[field][item] = value
    listed = dict.fromkeys(item for values in by_field.values() for item in values)
    added = [item for item in dict.fromkeys([*reviewed, *listed]) if item not in catalog.code]
    if not added and not by_field:
        return catalog
    table = pl.concat([catalog.table, pl.DataFrame({"item": added}, {"item": pl.String})], how="diagonal")
    items = table["item"].to_list()
    for field, values in by_field.items():
        held = table[field].to_list() if field in table.columns else [None] * len(table)
        table = table.with_columns(
            _column(field, [values.get(i, old) for i, old in zip(items, held, strict=True)])
        )
    return Catalog(
        table, tuple(item for item in (*catalog.unlisted, *added * unlisted) if item not in listed)
    )


def _column(field: str, values: list[Any]) -> pl.Series:
    """Values of mixed kinds become lists if any is one, and otherwise text."""
    kinds = {type(value) for value in values if value is not None}
    if list in kinds:
        values = [value if value is None or isinstance(value, list) else [as_id(value)] for value in values]
        return pl.Series(field, values, pl.List(pl.String))
    if len(kinds) > 1:
        values = [None if value is None else as_id(value) for value in values]
    return pl.Series(field, values)
