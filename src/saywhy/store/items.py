"""Laying changes over a catalogue."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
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
    catalog = extended(catalog, added, unlisted)
    if not by_field:
        return catalog
    by_field.pop("item", None)
    columns = [_changed(catalog, field, values) for field, values in by_field.items()]
    table = pl.DataFrame({column.name: column for column in [*catalog.table, *columns]})
    new = Catalog(table, tuple(item for item in catalog.unlisted if item not in listed))
    # Making these again would cost the most. A query under way may as well show a new name.
    vars(new).update(ids=catalog.ids, code=catalog.code)
    if "names" in vars(catalog):
        vars(new)["names"] = catalog.names
        for item in by_field.get("name", ()):
            new.names[new.code[item]] = table["name"][new.code[item]]
    return new


def has_new_text(before: Catalog, after: Catalog, changes: list[Change]) -> bool:
    """Whether the changes brought an item, or touched a field of text."""
    fields = {field for _, field, _ in changes} - {"item"}
    kinds = {
        table[field].dtype for table in (before.table, after.table) for field in fields if field in table
    }
    return len(before) != len(after) or not kinds <= {pl.Float64(), pl.Boolean()}


def extended(catalog: Catalog, added: Sequence[str | None], unlisted: bool) -> Catalog:
    """The catalogue with rows for new items at its end. None stands for one that has been taken out."""
    if not added:
        return catalog
    table = pl.concat([catalog.table, pl.DataFrame({"item": added}, {"item": pl.String})], how="diagonal")
    new = Catalog(table.rechunk(), (*catalog.unlisted, *filter(None, added if unlisted else ())))
    if "code" in vars(catalog):
        codes = dict(zip(added, range(len(catalog), len(table)), strict=True))
        vars(new).update(ids=[*catalog.ids, *added], code=catalog.code | codes)
    return new


def without(catalog: Catalog, codes: list[int]) -> Catalog:
    """The catalogue without these items. Their rows stay, empty, since arrays are indexed by them."""
    if max(codes, default=-1) < 0:
        return catalog
    table = catalog.table.select(pl.when(~pl.int_range(pl.len()).is_in(codes)).then(pl.all()))
    gone = {catalog.ids[code] for code in codes if code >= 0}
    return Catalog(table, tuple(item for item in catalog.unlisted if item not in gone))


def _changed(catalog: Catalog, field: str, values: dict[str, Any]) -> pl.Series:
    table, new = catalog.table, _column(field, [*values.values()])
    if table.schema.get(field) == new.dtype and not new.dtype.is_nested():
        codes = pl.Series([catalog.code[item] for item in values], dtype=pl.UInt32)
        return table[field].clone().scatter(codes, new)
    held = table[field].to_list() if field in table.columns else [None] * len(table)
    return _column(field, [values.get(item, old) for item, old in zip(catalog.ids, held, strict=True)])


def _column(field: str, values: list[Any]) -> pl.Series:
    """Values of mixed kinds become lists if any is one, and otherwise text."""
    kinds = {type(value) for value in values if value is not None}
    if list in kinds:
        values = [value if value is None or isinstance(value, list) else [as_id(value)] for value in values]
        return pl.Series(field, values, pl.List(pl.String))
    if len(kinds) > 1:
        values = [None if value is None else as_id(value) for value in values]
    return pl.Series(field, values)
