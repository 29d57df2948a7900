"""Results as Polars tables."""

import datetime
from collections.abc import Iterable, Sequence
from dataclasses import is_dataclass
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

import polars as pl

SCALARS = {str: pl.String, int: pl.Int64, float: pl.Float64, bool: pl.Boolean, datetime.date: pl.Date}


def picks_frame(picks: Sequence[Any], kind: type, offset: int) -> pl.DataFrame:
    """An attribute that has the name of another column is called `attributes.NAME`."""
    hints = {name: hint for name, hint in get_type_hints(kind).items() if name != "attributes"}
    columns = [pl.Series("rank", range(offset + 1, offset + len(picks) + 1), pl.Int64)]
    columns += [column(name, (getattr(pick, name) for pick in picks), hint) for name, hint in hints.items()]
    for name in dict.fromkeys(name for pick in picks for name in pick.attributes):
        label = f"attributes.{name}" if name in ("rank", *hints) else name
        columns.append(pl.Series(label, [pick.attributes.get(name) for pick in picks]))
    return pl.DataFrame(columns)


def column(name: str, values: Iterable[Any], hint: Any) -> pl.Series:
    """Values of an annotated type as a column, whose type is the same whichever values there are."""
    from pydantic_core import to_json

    # Polars builds nested columns far sooner from JSON than from objects.
    encoded = pl.Series(name, [to_json(value).decode() for value in values], pl.String)
    return encoded.str.json_decode(_dtype(hint))


def _dtype(hint: Any) -> Any:
    if is_dataclass(hint):
        return pl.Struct({name: _dtype(field) for name, field in get_type_hints(hint).items()})
    if get_origin(hint) is UnionType:  # X | None
        return _dtype(get_args(hint)[0])
    if get_origin(hint) in (list, tuple):
        return pl.List(_dtype(get_args(hint)[0]))
    return SCALARS[hint]
