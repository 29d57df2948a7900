"""Choosing a column for each role: the one that meets the best of the role's descriptions in `roles.toml`."""

from collections.abc import Collection
from functools import cached_property
from weakref import proxy

import polars as pl

from saywhy.data.cells import SETTINGS, Cells
from saywhy.data.ids import row_hashes
from saywhy.data.names import (
    ATTRIBUTES,
    AUTHORS,
    OPTIONAL,
    SHELF,
    Match,
    is_nested,
    is_plain,
    matches,
    meanings,
    roles_of,
    words_of,
)
from saywhy.data.times import are_same_times
from saywhy.errors import SaywhyError

MAIN_ROLES = ("item", "user", "text", "rating", "time")  # A tie for one of these stops the reading.
OUTER_ROLES = ("item", "user", "name", *ATTRIBUTES)  # What may stand outside a nested list of reviews
CODES = {"id", "asin", "sku", "handle", "url"}
# A column could name items if its name has one of the first meanings, and none of the second.
LABELS = {"?", "id", "name", "url", "item", "sku", "address"}
FACTS = {"user", "email", "review", "count", "rating", "score", "time", "period", "type"}


class RoleDetector:
    """Assigns roles to the columns of one batch. `roles` holds those settled, and gains those found."""

    def __init__(self, source: str, batch: pl.DataFrame, roles: dict[str, str]) -> None:
        self.source, self.batch, self.roles = source, batch, roles
        # By proxy, so that the batch is freed at once, and not by the cycle collector.
        self.columns = {column.name: Column(column, proxy(self)) for column in batch}
        inner = list(filter(is_nested, self.columns))
        self.is_nested = any(roles_of(name) & {"text", "rating"} for name in inner)
        # Unless the reviews name their items, what stands around them is the item: its `id` is an `item id`.
        self.outer_is_item = not any(is_plain(name, "item") for name in inner)

    def detect(self, role: str, names: Collection[str]) -> None:
        """Give the role to the best of these columns that is free, if any suits it."""
        free = (self.columns[name] for name in names if name not in self.roles.values())
        named = [column for column in free if column.matches(role)]
        if ranks := {column: rank for column in named if (rank := column.rank(role, len(named) == 1))}:
            best, *tied = [column for column, rank in ranks.items() if rank == min(ranks.values())]
            if role in MAIN_ROLES and (rivals := [c.name for c in tied if not best.agrees_with(c, role)]):
                raise SaywhyError(
                    f"{self.source}: {best.name!r} and {rivals[0]!r} are equally likely to be the {role}; "
                    f"say which with --column {role}=NAME, or --column {role}= for neither"
                )
            self.roles[role] = best.name

    def lists_items(self) -> bool:
        """Whether the rows are items: none repeats, none has a reviewer, and a column gives items' facts."""
        item, user, text, rating = (self.roles.get(role, "") for role in MAIN_ROLES[:4])
        said = [meanings(name) for name in self.columns if "user" not in meanings(name)]
        has_facts = (
            any("count" in words and words & {"review", "reviews", "rating"} for words in said)
            or any(words - {"item", "country"} and words <= {"item", *ATTRIBUTES} for words in said)
            or (meanings(text) == {"description"} and not rating)
        )
        has_reviewer = is_plain(user, "user") and not (words_of(user)[0] in AUTHORS and not rating)
        has_review = meanings(text) - {"?", "description", "item"} or self.roles.keys() & {"pros", "cons"}
        repeats = item in self.columns and self.items.drop_nulls().is_duplicated().any()
        return has_facts and not (has_reviewer or has_review or repeats or "my" in meanings(rating))

    @cached_property
    def items(self) -> pl.Series:
        """Each row's item, but null for a copy of a row, which shows nothing."""
        item, count = self.columns.get(self.roles.get("item", "")), len(self.batch)
        items = item.text if item else pl.Series([""] * count)
        return items.set(~pl.Series(row_hashes(self.batch, count)).is_first_distinct(), None)


class Column(Cells):
    """A column with the checks that need the other columns of its batch. `roles.toml` names them."""

    def __init__(self, column: pl.Series, table: RoleDetector) -> None:
        super().__init__(column)
        self.name, self.said, self.table = column.name, meanings(column.name), table

    def matches(self, role: str) -> tuple[Match, ...]:
        if not self.outer():
            return matches(self.name, role)
        is_items = self.table.outer_is_item and role != "user" and len(words_of(self.name)) == 1
        name = f"item {self.name}" if is_items and not self.qualified() else self.name
        return matches(name, role) if role in OUTER_ROLES else ()

    def rank(self, role: str, is_alone: bool) -> tuple[object, ...] | None:
        """The place of the best description that the column meets. A plain name with no rival is enough."""
        ranks = [
            (not fits, match.description, not is_alone and self.sparse(), match.place, self.outer())
            for match in self.matches(role)
            if ((fits := (is_alone and match.plain) or self.shows(match.cells)) or match.plain)
            and not (match.unless and self.shows(match.unless))
        ]
        return min(ranks, default=None)

    def shows(self, conditions: str) -> bool:
        return all(getattr(self, word.lstrip("!"))() != word.startswith("!") for word in conditions.split())

    def agrees_with(self, other: "Column", role: str) -> bool:
        """Whether the choice between two columns would change nothing."""
        if role in ("item", "user"):
            pairs = pl.DataFrame([self.text, other.text])
            return pairs.n_unique() == self.text.n_unique() == other.text.n_unique()
        return are_same_times(self.text, other.text) if role == "time" else self.text.equals(other.text)

    def could_name_items(self) -> bool:
        """Whether a column that is not the item's might yet tell items apart."""
        values = self.text.drop_nulls().n_unique()
        if self.name in self.table.roles.values():
            return self.said in ({"name"}, {"title"}, {"id"}) and 1 < values <= self.count / 2
        is_other = "other" in self.said and not (
            "id" in self.said and self.repeats()
        )  # But `video_id` could.
        if is_other or self.said & FACTS or not self.said & LABELS:
            return False
        is_constant = values < min(len(self.column), 2)
        is_own_link = "url" in self.said and values == self.count
        is_row_number = self.name == "column 1" and self.numbers()
        is_measure = "id" not in self.said and self.like(r"^(-?\d|10)$")
        return self.shows("labels !dates") and not (is_constant or is_own_link or is_row_number or is_measure)

    def lumps_items(self) -> bool:
        """Whether it has one value, as a shop's own id has, while another column could tell items apart."""
        others = (column for column in self.table.columns.values() if column is not self)
        return self.text.n_unique() == 1 and any(c.repeats() and c.could_name_items() for c in others)

    @cached_property
    def _agreement(self) -> pl.Series:
        """For each item with several rows, whether they have one value."""
        pairs = pl.DataFrame({"item": self.table.items, "value": self.text}).drop_nulls()
        several = pairs.filter(pl.col("item").is_duplicated())
        return several.group_by("item").agg(pl.n_unique("value"))["value"] == 1

    def varies(self) -> bool:
        """Whether the reviews of an item differ in this column."""
        return self._agreement.sum() < SETTINGS.constant * len(self._agreement)

    def shared(self) -> bool:
        """Whether an item's reviews agree on it. If no item has two, it neither varies nor is shared."""
        return len(self._agreement) > 0 and not self.varies()

    def averages(self) -> bool:
        return any(value % 0.5 for value, _ in self.parsed_ratings) and self.shared()

    def outer(self) -> bool:
        """Whether the column stands outside a nested list of reviews."""
        return self.table.is_nested and not is_nested(self.name)

    def qualified(self) -> bool:
        """Whether its name says that it is of something else, as `review_id` and `id.label` do."""
        return bool(self.said & OPTIONAL) or (len(words_of(self.name)) > 1 and "?" not in self.said)

    def on_shelf(self) -> bool:
        """Whether the rows are books or one person's list."""
        return any(SHELF.intersection(words_of(name)) and roles_of(name) for name in self.table.columns)

    def beside_users(self) -> bool:
        return any("user" in column.said for column in self.table.columns.values())

    def review_ids(self) -> bool:
        """Whether a column named `review` holds ids, as it does beside a `text` or a takedown's `status`."""
        return self.said == {"review"} and (
            not self.prose()
            if "text" in self.table.columns
            else "status" in self.table.columns and self.like(r"^[!-~]+$")
        )

    def item_titles(self) -> bool:
        """Whether it names the items that another column gives as codes."""
        if self.varies() or not meanings(self.table.roles.get("item", "")) & CODES:
            return False
        # Two reviews may share a title by chance, and many items may have reviews with one title.
        items = self.table.items.drop_nulls()
        is_clear = len(items) > items.n_unique() + 1 and 2 * self.text.n_unique() > items.n_unique()
        return self.on_shelf() or (self.shared() and is_clear)

    def item_authors(self) -> bool:
        is_author = words_of(self.name)[0] in AUTHORS and "id" not in self.said
        return is_author and self.shows("on_shelf !varies")

    def guest_ids(self) -> bool:
        """Whether the id 0 goes with several names or addresses, as where guests have no account."""
        guests = (self.text == "0").fill_null(False)
        users = (column for name, column in self.table.columns.items() if is_plain(name, "user"))
        return guests.any() and any(column.text.filter(guests).n_unique() > 1 for column in users)
