"""Which of a source's columns plays which role, as the user says or as is detected."""

from collections.abc import Mapping
from pathlib import Path

import polars as pl

from saywhy.data.cells import Cells
from saywhy.data.formats import RECORDS
from saywhy.data.formats.table import ROW, Table, stacked
from saywhy.data.names import DESCRIPTIONS, NESTED, ROLES, is_plain, key, listed, matches, meanings, roles_of
from saywhy.data.roles import RoleDetector
from saywhy.errors import SaywhyError

MOVIELENS = {"user": "1", "item": "2", "rating": "3", "time": "4"}


class ColumnMapping:
    """The roles of one source's columns. A column is judged by the first batch in which it has a value."""

    def __init__(self, table: Table, chosen: Mapping[str, str]) -> None:
        self.table, self.chosen = table, chosen
        self.columns: dict[str, str] = {}
        self.filled: dict[str, bool] = {}  # Each column so far, and whether it has had a value
        self.only_item: str | None = None  # The item of every row, in a file with no item column
        self._first_rows: pl.DataFrame | None = None

    def select(self, batch: pl.DataFrame) -> dict[str, pl.Series]:
        """The batch's columns by role."""
        batch, is_first = batch.drop(ROW), not self.filled
        fresh = [c.name for c in batch if not self.filled.get(c.name) and Cells(c).count]
        self.filled = dict.fromkeys(batch.columns, False) | self.filled | dict.fromkeys(fresh, True)
        for role, wanted in self.chosen.items():
            alike = [
                name for name in batch.columns if wanted and key(name) in (key(wanted), key(NESTED + wanted))
            ]
            if alike:
                self.columns.setdefault(role, wanted if wanted in alike else alike[0])
        if fresh:
            detector = RoleDetector(self.table.name, batch, self.columns)
            if self.table.headerless and not self.chosen and _is_movielens(detector):
                self.columns |= MOVIELENS
            skipped = {*self.columns, *self.chosen, *(("pros", "cons") if "text" in self.chosen else ())}
            for role in DESCRIPTIONS:
                if role not in skipped:
                    detector.detect(role, fresh)
            if (
                is_first
                and self.table.name != RECORDS
                and "text" not in self.chosen
                and detector.lists_items()
            ):
                raise SaywhyError(
                    f"{self.table.name} is a list of items, not of reviews; give it with --items, "
                    "or say where its reviews are with --column text=NAME"
                )
        return {role: batch[name] for role, name in self.columns.items() if name in batch}

    def assume_one_item(self, batch: pl.DataFrame, taken: dict[str, Path]) -> str:
        """The file's name as the item of all its rows, unless some column could tell items apart.

        `taken` has the folder of each name given so far, so that `a/reviews.csv` and `b/reviews.csv` differ.
        """
        path = self.table.path
        if self.chosen.get("item") != "":
            if path is None or self.table.headerless:
                raise self.missing("item")
            # In a file sorted by item, the second item may come many batches later.
            rows = stacked([batch] if self._first_rows is None else [self._first_rows, batch]).drop(ROW)
            self._first_rows = rows.head(1).with_columns(pl.lit(0, pl.Int64).alias(ROW))
            detector = RoleDetector(self.table.name, rows, self.columns)
            item = self.columns.get("item")
            if names := [n for n, c in detector.columns.items() if n == item or c.could_name_items()]:
                raise SaywhyError(
                    f"{self.table.name} has no item column, but {listed(names)} could name items; "
                    "say which with --column item=NAME, or pass --column item= if all rows are about one item"
                )
        if self.only_item is None:
            path = path.absolute() if path else Path(self.table.name)
            name = item_name(path)
            self.only_item = (
                name if taken.setdefault(name, path.parent) == path.parent else f"{path.parent.name}/{name}"
            )
        return self.only_item

    def has_empty(self, role: str) -> bool:
        """Whether a column that is plainly named for the role has had no value so far."""
        empty = (name for name, filled in self.filled.items() if not filled)
        return role not in self.chosen and any(is_plain(name, role) for name in empty)

    @property
    def unused(self) -> list[str]:
        return [name for name, filled in self.filled.items() if filled and name not in self.columns.values()]

    @property
    def is_understood(self) -> bool:
        return all(map(roles_of, self.filled))

    def missing(self, role: str) -> SaywhyError:
        source, found = self.table.name, f"Its columns are {listed(list(self.filled))}"
        if name := self.chosen.get(role):
            return SaywhyError(f"{source} has no column {name!r} for the {role}. {found}")
        if self.table.headerless:
            return SaywhyError(
                f"{source} has no header; give columns by number, as in --column user=1 --column item=2"
            )
        return SaywhyError(f"{source} has no {role} column; name it with --column {role}=NAME. {found}")

    def describe(self) -> str:
        pairs = ((role, self.columns[role]) for role in ROLES if role in self.columns)
        parts = [", ".join(role if role == name else f"{role}={name}" for role, name in pairs)]
        if absent := [role for role in ("user", "rating", "time") if role not in self.columns]:
            parts.append(f"no {' or '.join(absent)}")
        if textless := self.columns.keys().isdisjoint(("text", "pros", "cons", "title")):
            parts.append("no text, so there will be no quotes")
        if (absent or textless) and self.unused:
            parts.append(f"not used: {listed(self.unused)}")
        user = self.columns.get("user", "user")
        if key(user) != "user" and matches(user, "user") and not meanings(user) & {"id", "email", "url"}:
            parts.append("users are told apart by name alone")
        if "order" in meanings(self.columns.get("item", "")) and "item" not in self.chosen:
            parts.append(
                "no column names a product, so each order is an item: join the orders' products first"
            )
        if self.only_item:
            parts.append("all rows are about one item, named after the file")
        return "; ".join(parts) if self.columns else ""


def item_name(path: Path) -> str:
    """What the one item of a file is called."""
    return Path(path.name.removesuffix(".gz")).stem


def check_roles(chosen: Mapping[str, str | None] | None) -> dict[str, str]:
    for role in chosen or ():
        if role not in ROLES:
            raise SaywhyError(f"unknown column role {role!r}; the roles are {', '.join(ROLES)}")
    return {role: str(name or "").strip() for role, name in (chosen or {}).items()}


def _is_movielens(detector: RoleDetector) -> bool:
    """Whether four unnamed columns hold two numeric ids, a rating and a Unix time."""
    shapes = r"^\d{1,7}$", r"^\d{1,7}$", r"^[0-5](\.[05])?$", r"^\d{9,10}$"
    return len(detector.columns) == 4 and all(map(Cells.like, detector.columns.values(), shapes))
