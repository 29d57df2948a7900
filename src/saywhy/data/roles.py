"""Choosing a column for each role, by the words in its name and by what its cells hold."""

from collections.abc import Collection
from functools import cached_property

import polars as pl

from saywhy.data.cells import Cells
from saywhy.data.ids import row_hashes
from saywhy.data.names import ATTRIBUTES, OPTIONAL, Match, is_nested, match, meanings, roles_of, words_of
from saywhy.data.rows import PUBLISHED, UNPUBLISHED
from saywhy.data.values import NO, YES
from saywhy.data.vocabulary import BOOKS
from saywhy.errors import SaywhyError

STATUS = f"{PUBLISHED}|{UNPUBLISHED}"
MAIN_ROLES = ("item", "user", "text", "rating", "time")  # A tie for one of these stops the reading.
OUTER_ROLES = ("item", "user", "name", *ATTRIBUTES)  # What may stand outside a nested list of reviews


class RoleDetector:
    """Looks at one batch. `columns` holds the roles that are settled, and gains those that are found."""

    def __init__(self, source: str, batch: pl.DataFrame, columns: dict[str, str]) -> None:
        self.source, self.batch, self.columns = source, batch, columns
        self._cells: dict[str, Cells] = {}
        inner = [name for name in batch.columns if is_nested(name)]
        inner_roles = {role for name in inner for role in roles_of(name)}
        self.outer = set(batch.columns) - set(inner) if inner_roles & {"text", "rating"} else set()
        # Unless the reviews name their items, what stands around them is the item: its `id` is an `item id`.
        self.outer_is_item = not any((found := match(name, "item")) and not found.weak for name in inner)

    def cells(self, name: str) -> Cells:
        if name not in self._cells:
            self._cells[name] = Cells(self.batch[name])
        return self._cells[name]

    def detect(self, role: str, names: Collection[str]) -> None:
        """Give the role to the best of these columns that is free, if any suits it."""
        free = [name for name in names if name not in self.columns.values()]
        matches = {name: found for name in free if (found := self._match(name, role))}
        if role == "user":
            matches = {name: found for name, found in matches.items() if not self._is_items_author(name)}
        ranked = []
        for name, found in matches.items():
            # A plain name stands even if its cells are odd, so that reading them says what is wrong.
            fits = (len(matches) == 1 and not found.weak) or self._fits(role, name, found.pattern)
            if (fits or not found.weak) and not (role == "time" and self.cells(name).is_relative_dates):
                sparse = len(matches) > 1 and self.cells(name).is_sparse
                ranked.append(((not fits, found.weak, sparse, found.rank, name in self.outer), name))
        if ranked:
            best, *tied = [name for rank, name in ranked if rank == min(ranked)[0]]
            if role in MAIN_ROLES and (
                rivals := [name for name in tied if not self._agree(role, best, name)]
            ):
                raise SaywhyError(
                    f"{self.source}: {best!r} and {rivals[0]!r} are equally likely to be the {role}; "
                    f"say which with --column {role}=NAME, or --column {role}= for neither"
                )
            self.columns[role] = best

    def could_name_items(self, name: str) -> bool:
        """Whether a column that is not the item's might yet tell items apart."""
        cells, said = self.cells(name), meanings(name)
        if name in self.columns.values():
            return said in ({"name"}, {"title"}, {"id"}) and 1 < cells.text.n_unique() <= cells.count / 2
        if not said & {"?", "id", "name", "url", "item", "sku"} or said & {
            "other",
            "user",
            "review",
            "count",
        }:
            return False
        is_constant = len(self.batch) > 1 and cells.text.drop_nulls().n_unique() < 2
        is_own_link = "url" in said and cells.distinct_share == 1
        is_row_number = name == "column 1" and cells.like(r"^\d+$")
        is_measure = "id" not in said and cells.like(r"^(-?\d|10)$")
        others = (
            is_constant
            or is_own_link
            or is_row_number
            or is_measure
            or said & {"rating", "score", "time", "type"}
        )
        return bool(cells.count) and cells.is_labels and not (others or cells.is_dates)

    def _match(self, name: str, role: str) -> Match | None:
        if name not in self.outer:
            return match(name, role)
        as_items = (
            self.outer_is_item
            and role != "user"
            and len(words_of(name)) == 1
            and not meanings(name) <= OPTIONAL
        )
        return match(f"item {name}" if as_items else name, role) if role in OUTER_ROLES else None

    def _fits(self, role: str, name: str, pattern: str) -> bool:
        """Whether a column's cells are what the role needs. The vaguer its name, the more they must show."""
        cells = self.cells(name)
        match role, pattern:
            case "item", "order id":  # With reviewers in it, the file may well be one product's.
                return not any("user" in meanings(other) for other in self.batch.columns)
            case "item", "title" if self._is_shelf:
                return True
            case "item", "id" | "title" | "name" | "url":
                return len(words_of(name)) == 1 and cells.repeats
            case "item", "? id" | "? name":
                return "review" not in meanings(name) and cells.repeats
            case "item", _:
                return cells.is_labels
            case "text", "review" if "text" in self.batch.columns:  # Beside it, `review` is the id.
                return cells.is_prose
            case "text", "review" if "status" in self.batch.columns:  # A takedown needs only an id.
                return not cells.like(r"^[!-~]+$")
            case "text", "description":
                return cells.is_prose and not self._describes_item(name)
            case "text", _ if "?" in pattern or pattern.startswith(("user", "item")):
                return cells.is_prose and not cells.is_dates
            case "text" | "pros" | "cons" | "title", _:
                return cells.is_words and not cells.ratings
            case "rating", "?":
                return {top for _, top in cells.ratings} in ({5}, {10})
            case "rating", "review":  # Such as a `recommendation` of "Not Recommended"
                return {top for _, top in cells.ratings} in ({1}, {5}, {10})
            case "rating", _:
                is_average = any(value % 0.5 for value, _ in cells.ratings) and self._describes_item(name)
                return bool(cells.ratings) and not is_average
            case "time", _:
                return cells.is_dates and not (pattern == "?" and cells.like(r"^\d+(\.\d+)?$"))
            case "name", "name":
                return self._describes_item(name) or False
            case "name", "title":
                is_code = meanings(self.columns.get("item", "")) & {"id", "asin", "sku", "handle", "url"}
                return bool(is_code) and self._is_items_title(name)
            case "user", "name":
                return self._describes_item(name) is False and name not in self.outer
            case "user", "user id":
                return not self._is_zero_for_guests(name)
            case "user", _:
                return cells.is_labels and not cells.is_prose
            case "review", "id":
                return cells.count < 10 or cells.distinct_share >= 0.5
            case "status", _:
                return cells.sample.str.contains(STATUS).any()
            case "published" | "hidden", _:
                return (cells.sample.is_in(YES + NO) | cells.sample.str.contains(STATUS)).any()
        return True

    def _agree(self, role: str, name: str, other: str) -> bool:
        """Whether the choice between two columns would change nothing."""
        pairs = pl.DataFrame({"a": self.cells(name).text, "b": self.cells(other).text})
        if role in ("item", "user"):
            return pairs.n_unique() == pairs["a"].n_unique() == pairs["b"].n_unique()
        if role == "time":
            return self.cells(name).has_times_of(self.cells(other))
        return pairs["a"].equals(pairs["b"])

    @cached_property
    def _items(self) -> pl.Series:
        """Each row's item, but null for a copy of a row, which shows nothing."""
        name = self.columns.get("item", "")
        items = self.cells(name).text if name in self.batch else pl.Series([""] * len(self.batch))
        return items.set(~pl.Series(row_hashes(self.batch, len(self.batch))).is_first_distinct(), None)

    def _describes_item(self, name: str) -> bool | None:
        return self.cells(name).is_constant_within(self._items)

    @cached_property
    def _is_shelf(self) -> bool:
        """Whether the rows are books or one person's list, where `title` and `author` may be the item's."""
        is_book = set(words_of(self.columns.get("item", ""))) & set(BOOKS.split())
        return bool(is_book) or any("my" in meanings(name) and roles_of(name) for name in self.batch.columns)

    def _is_items_title(self, name: str) -> bool:
        constant = self._describes_item(name)
        if self._is_shelf or constant is False:
            return constant is not False
        # Two reviews may share a title by chance, and many items may have reviews with one title.
        items = self._items.drop_nulls()
        titles = self.cells(name).text.n_unique()
        return bool(constant) and len(items) > items.n_unique() + 1 and 2 * titles > items.n_unique()

    def _is_items_author(self, name: str) -> bool:
        is_author = words_of(name)[0] in ("author", "auteur", "autor", "autore") and "id" not in meanings(
            name
        )
        return is_author and self._is_shelf and self._describes_item(name) is not False

    def _is_zero_for_guests(self, name: str) -> bool:
        """Whether the id 0 goes with several names or addresses, as it does where guests have no account."""
        guests = (self.cells(name).text == "0").fill_null(False)
        others = (other for other in self.batch.columns if (m := match(other, "user")) and not m.weak)
        return guests.any() and any(self.cells(other).text.filter(guests).n_unique() > 1 for other in others)
