"""Items' names and attributes, from a table of their own or from the rows of their reviews."""

import re
from typing import Any

import polars as pl

from saywhy.data.attributes import availability, merged, plain, typed
from saywhy.data.catalog import Catalog
from saywhy.data.cells import SETTINGS
from saywhy.data.columns import ColumnMapping
from saywhy.data.formats import tables
from saywhy.data.formats.grid import without_footer
from saywhy.data.formats.table import ROW, Table, as_text, stacked
from saywhy.data.ids import id_column
from saywhy.data.names import ATTRIBUTES, is_nested, key, listed, matches, roles_of
from saywhy.data.reviews import Reviews
from saywhy.data.values import TOTAL, BadValue
from saywhy.errors import SaywhyError
from saywhy.progress import log

PLAIN_NAMES = [*ATTRIBUTES, "available"]  # Spelled one way, whatever the file's letter case.
PERSONAL = re.compile(r"email|^ip$|ipaddress")


def read_catalog(items: Any | None, reviews: Reviews, events: pl.DataFrame | None = None) -> Catalog:
    """The listed items and the reviewed ones, in order of id. With no list, those of the events too."""
    reviewed = reviews.item_ids
    given = None if items is None else read_items(items, reviewed)
    if given is not None:
        found = int(reviewed.is_in(given["item"].implode()).sum())
        if 2 * found < min(len(reviewed), len(given)):
            log.info(
                f"Only {found:,} of the {len(reviewed):,} reviewed items are among the listed items: "
                f"reviews have ids such as {reviewed.min()!r}, and the list such as {given['item'][0]!r}"
            )
    parts = [part for part in (given, reviews.items, reviewed.to_frame()) if part is not None]
    if given is not None and reviews.items is not None:
        # Where the two disagree on a column's type, the list's own column stands.
        clashes = [c.name for c in reviews.items if given.schema.get(c.name, c.dtype) != c.dtype]
        parts[1] = reviews.items.drop(clashes)
    if given is None and events is not None:
        parts.append(events.select("item").unique())
    return Catalog(merged(parts).sort("item"))


def read_items(source: Any, reviewed: pl.Series | None = None, preview: bool = False) -> pl.DataFrame:
    """A row for each item. Of the columns that could be its id, the one with most `reviewed` ids is."""
    found = tables(source, _is_wanted, "SELECT * FROM items", preview)
    parts = [(table.name, _read(table, reviewed)) for table in found]
    frames = [frame for _, frame in parts if frame is not None]
    if parts and not frames:
        raise SaywhyError(f"{parts[0][0]} has no rows")
    items = merged(frames or [pl.DataFrame(schema={"item": pl.String})])
    if repeats := sum(map(len, frames)) - len(items):
        log.info(f"Rows that repeat a listed item: {repeats:,}. The first value in each column stands")
    return typed(items)


def items_from_reviews(
    counts: list[pl.DataFrame], kept: pl.Series, sources: list[ColumnMapping]
) -> pl.DataFrame | None:
    """The items' fields that review rows repeat, without those that vary within items."""
    if not counts:
        return None
    said = pl.concat(counts, how="diagonal").filter(pl.col("item").is_in(kept.unique().implode()))
    for role in said.drop("item", "len").columns:
        items = said.drop_nulls(role).group_by("item").agg(pl.sum("len"), pl.n_unique(role))
        agreed = items.filter(pl.col("len") > 1)[role] == 1
        if agreed.sum() < SETTINGS.constant * len(agreed):
            said = said.drop(role)
            for source in sources:
                source.columns.pop(role, None)
    said = said.drop("len")
    return typed(merged([said])) if said.width > 1 else None


def _read(table: Table, reviewed: pl.Series | None) -> pl.DataFrame | None:
    batches = [pl.DataFrame([c if c.name == ROW else plain(c) for c in batch]) for batch in table.batches]
    if not batches:
        return None
    frame = stacked(batches)
    names = [name for name in frame.columns if name != ROW and not is_nested(name)]
    # A separator at the end of each line makes a column with no name and no value.
    names = [name for name in names if not re.fullmatch(r"column \d+", name) or frame[name].count()]
    identifier = _identifier(table, pl.DataFrame([frame[name] for name in names]), reviewed)
    frame = without_footer(table, frame, identifier)
    roles = {identifier: "item"}
    # With no header, as in MovieLens's lists of films, the name follows the id.
    titles = names[1:2] if table.headerless else _ranked(names, "name")
    for role, candidates in {"name": titles, **{role: _called(names, role) for role in PLAIN_NAMES}}.items():
        roles |= dict.fromkeys([name for name in candidates if name != identifier][:1], role)
    columns = {
        roles.get(name, name): frame[name]
        for name in names
        if name in roles or not (name in roles.values() or PERSONAL.search(key(name)))
    }
    try:
        columns["item"] = id_column(columns["item"], "item")
        if "available" in columns:
            columns["available"] = availability(columns["available"])
        elif is_open := _called(names, "isopen"):  # Yelp's mark for a business that has not closed for good
            columns["available"] = availability(frame[is_open[0]])
    except BadValue as error:
        raise SaywhyError(f"{table.place(frame[ROW][error.position])}: {error}") from None
    if (missing := columns["item"].is_null()).any():
        notice = f"with no id: {missing.sum():,}, such as {table.place(frame[ROW].filter(missing)[0])}"
        if missing.all():
            raise SaywhyError(f"every item is listed {notice}")
        log.info(f"Items left out, {notice}")
    items = pl.DataFrame(columns).drop_nulls("item")
    last = items.row(-1, named=True)
    if len(items) > 1 and re.match(TOTAL, last["item"]) and None in last.values() and not last.get("name"):
        log.info(f"Left out, as a row of totals: the last row of {table.name}")
        return items[:-1]
    return items


def _identifier(table: Table, frame: pl.DataFrame, reviewed: pl.Series | None) -> str:
    named = frame.columns[:1] if table.headerless else _ranked(frame.columns, "item")
    if reviewed is not None and named[:1] != ["item"]:
        # Reviews may know their items by name. A column of prices may match by chance, so it comes last.
        for names in named + _ranked(frame.columns, "name"), [] if named else frame.columns:
            shared = {name: reviewed.is_in(as_text(frame[name]).implode()).sum() for name in names}
            if any(shared.values()):
                return max(shared, key=shared.__getitem__)
    if not named:
        found = listed(frame.columns)
        raise SaywhyError(f"{table.name} has no item column; call its ids `item`. Its columns are {found}")
    return named[0]


def _is_wanted(name: str) -> bool:
    return key(name) in PLAIN_NAMES or bool(roles_of(name) & {"item", "name"})


def _ranked(names: list[str], role: str) -> list[str]:
    """The columns named as an item's id or its name, best first. Here a bare `id` is an `item id`."""
    ranked = []
    for name in names:
        last = name.rpartition(".")[2]  # A nested field counts by its last part, after the others.
        found = matches("item id" if key(last) == "id" else last, role)[:1]
        if found and (found[0].plain or role == "name"):
            is_name = role == "item" and key(last) != role and "name" in roles_of(last)
            ranked.append((name.count("."), is_name, key(last) == "id", key(last) != role, found, name))
    return [name for *_, name in sorted(ranked)]


def _called(names: list[str], wanted: str) -> list[str]:
    return sorted((n for n in names if key(n.rpartition(".")[2]) == wanted), key=lambda name: name.count("."))
