"""Items' names and attributes, from a table of their own or from the rows of their reviews."""

import re
from typing import Any

import polars as pl

from saywhy.data.catalog import Catalog
from saywhy.data.columns import ATTRIBUTES, NAMES, Layout, key, keys
from saywhy.data.formats import tables
from saywhy.data.formats.records import NESTED
from saywhy.data.formats.table import ROW, Table, as_text, series_of
from saywhy.data.ids import id_column
from saywhy.data.reviews import Reviews
from saywhy.data.values import BadValue, amounts, flags, refuse, words
from saywhy.errors import SaywhyError
from saywhy.progress import log

ITEM_NAMES = keys(f"name {NAMES['name']} title")
ID_NAMES = [*(name for name in keys(NAMES["item"]) if name not in ITEM_NAMES), "id", *ITEM_NAMES]
PLAIN_NAMES = {*ATTRIBUTES, "available"}  # Spelled one way, whatever the file's letter case.
LIST_NAMES = keys("categories tags genres amenities cuisines")
CODE = re.compile(r"(id|sku|isbn|ean|upc|zip|code|phone)$")
PERSONAL = re.compile(r"email|^ip$|ipaddress")
TEXTS = pl.List(pl.String)
STEADY = 0.9  # The share of items whose reviews must agree on a value, for it to be the item's.


def read_catalog(items: Any | None, reviews: Reviews) -> Catalog:
    """The listed items and the reviewed ones, in order of id."""
    reviewed = reviews.table["item"].unique()
    parts = [reviewed.to_frame().with_columns(name=pl.lit(None, pl.String))]
    if reviews.items is not None:
        parts.insert(0, reviews.items)
    if items is not None:
        listed = read_items(items, reviewed)
        found = int(reviewed.is_in(listed["item"].implode()).sum())
        if 2 * found < min(len(reviewed), len(listed)):
            log.info(
                f"Only {found:,} of the {len(reviewed):,} reviewed items are among the listed items: reviews have "
                f"ids such as {reviewed.min()!r}, and the list such as {listed['item'][0]!r}"
            )
        parts.insert(0, listed)
    return Catalog(_merged(_stacked(parts)).sort("item"))


def read_items(source: Any, reviewed: pl.Series | None = None) -> pl.DataFrame:
    """A row for each item. Of the columns that could be its id, the one with most `reviewed` ids is."""
    wanted = {*ID_NAMES, *PLAIN_NAMES}
    found = tables(source, lambda name: key(name) in wanted, "SELECT * FROM items")
    parts = [part for table in found if (part := _read(table, reviewed)) is not None]
    if not parts and source not in ([], ()):
        raise SaywhyError("the table of items has no rows")
    return _typed(_merged(_stacked([pl.DataFrame(schema={"item": pl.String, "name": pl.String}), *parts])))


def carried_items(counts: list[pl.DataFrame], kept: pl.Series, layouts: list[Layout]) -> pl.DataFrame | None:
    """What review rows say of their items. A column that varies within items is about reviewers, and is dropped."""
    if not counts:
        return None
    said = pl.concat(counts, how="diagonal").filter(pl.col("item").is_in(kept.unique().implode()))
    for role in said.drop("item", "len").columns:
        items = said.drop_nulls(role).group_by("item").agg(pl.sum("len"), pl.n_unique(role))
        agreed = items.filter(pl.col("len") > 1)[role] == 1
        # With a review apiece nothing shows whose a bare "name" is, and reviewers' names are never shown.
        doubtful = role == "name" and any(layout.is_bare(role) for layout in layouts)
        if agreed.sum() < STEADY * len(agreed) or (doubtful and not len(agreed)):
            said = said.drop(role)
            for layout in layouts:
                layout.columns.pop(role, None)
    said = said.drop("len")
    return _typed(_merged(said)) if said.width > 1 else None


def _read(table: Table, reviewed: pl.Series | None) -> pl.DataFrame | None:
    batches = [pl.DataFrame([_plain(column) for column in batch]) for batch in table.batches]
    if not batches:
        return None
    frame = _stacked(batches)
    names = [name for name in frame.columns if name != ROW and not name.lower().startswith(f"{NESTED}.")]
    ids = _named(names, ID_NAMES)
    if reviewed is not None and ids[:1] != ["item"]:
        shared = {name: reviewed.is_in(as_text(frame[name]).implode()).sum() for name in ids or names}
        best = max(shared, key=shared.__getitem__, default="")
        ids = [best] if shared.get(best) else ids
    if not ids:
        found = ", ".join(repr(name[:40]) for name in names[:30])
        raise SaywhyError(
            f"{table.name} has no item column; call the column of ids `item`. Its columns are {found}"
        )

    renamed = {ids[0]: "item"}
    for role, candidates in {"name": ITEM_NAMES, **{name: [name] for name in PLAIN_NAMES}}.items():
        renamed |= dict.fromkeys([name for name in _named(names, candidates) if name != ids[0]][:1], role)
    columns = {}
    for name in names:
        if name in renamed or not (name in renamed.values() or PERSONAL.search(key(name))):
            columns[renamed.get(name, name)] = frame[name]
    try:
        columns["item"] = id_column(columns["item"], "item")
        if "available" in columns:
            said = words(as_text(columns["available"]))
            columns["available"] = flags(said)
            refuse(said.is_not_null() & flags(said).is_null(), said, "available is true or false, not {}")
    except BadValue as error:
        raise SaywhyError(f"{table.place(int(frame[ROW][error.position]))}: {error}") from None
    if (missing := columns["item"].is_null()).any():
        place = table.place(int(frame[ROW].filter(missing)[0]))
        log.info(f"Items left out, with no id: {missing.sum():,}, such as {place}")
    return pl.DataFrame(columns).drop_nulls("item")


def _named(names: list[str], candidates: list[str]) -> list[str]:
    """The columns with these names, best first. A nested field counts by its last part, after the others."""
    ranked = [(name.count("."), key(name.rpartition(".")[2]), name) for name in names]
    return [
        name
        for *_, name in sorted((d, candidates.index(k), name) for d, k, name in ranked if k in candidates)
    ]


def _plain(column: pl.Series) -> pl.Series:
    """As text, Float64, Boolean or a list of text. Integers go through text, since they may be codes."""
    if column.dtype in (pl.List, pl.Array):
        return series_of(column.to_list()).alias(column.name).cast(TEXTS)
    if column.dtype.is_float() or column.dtype == pl.Boolean:
        return column.cast(pl.Float64).fill_nan(None) if column.dtype.is_float() else column
    return as_text(as_text(column).str.strip_chars())


def _stacked(frames: list[pl.DataFrame]) -> pl.DataFrame:
    """One under another. A column whose type differs between them becomes text, or lists if some are."""
    dtypes: dict[str, set[pl.DataType]] = {}
    for frame in frames:
        for column in frame:
            dtypes.setdefault(column.name, set()).update([column.dtype] if column.count() else [])

    def common(column: pl.Series) -> pl.Series:
        kinds = dtypes[column.name]
        if len(kinds) < 2 or column.dtype == TEXTS:
            dtype = next(iter(kinds), pl.String()) if len(kinds) < 2 else TEXTS
            return column if column.dtype == dtype else pl.Series(column.name, dtype=dtype).clear(len(column))
        return as_text(column).str.split("\0") if TEXTS in kinds else as_text(column)

    return pl.concat([pl.DataFrame([common(column) for column in frame]) for frame in frames], how="diagonal")


def _merged(frame: pl.DataFrame) -> pl.DataFrame:
    """A row for each item, with the first value given in each column."""
    if frame["item"].is_duplicated().any():
        frame = frame.group_by("item", maintain_order=True).first(ignore_nulls=True)
    name = as_text(frame["name"]) if "name" in frame else pl.Series("name", dtype=pl.String).clear(len(frame))
    return pl.DataFrame([frame["item"], name, *(c for c in frame if c.name not in ("item", "name"))])


def _typed(frame: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame([*frame[:, :2], *(_inferred(column) for column in frame[:, 2:])])


def _inferred(column: pl.Series) -> pl.Series:
    """Text as the numbers, Booleans or lists that it spells. Codes such as 007 stay text."""
    if column.dtype != pl.String or CODE.search(key(column.name)):
        return column
    if key(column.name) in LIST_NAMES:
        return column.str.extract_all(r"[^,;|\s]([^,;|]*[^,;|\s])?")
    if (column.str.len_bytes() > 40).any() or not (said := words(column)).count():
        return column
    if said.is_in(["true", "false"]).all():
        return flags(said)
    numbers = amounts(said)
    return column if numbers is None else numbers
