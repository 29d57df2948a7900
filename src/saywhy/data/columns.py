"""Which of a source's columns plays which role."""

from collections.abc import Mapping
from functools import lru_cache

import polars as pl

from saywhy.data.formats.records import NESTED
from saywhy.data.formats.table import ROW, as_text
from saywhy.data.names import DISPLAY_NAMES, OUTER, RANKS, ROLES, key, keys
from saywhy.errors import SaywhyError


class Layout:
    """The roles of one source's columns. A role that has a column keeps it for all later batches."""

    def __init__(self, source: str, chosen: Mapping[str, str]) -> None:
        self.source, self.chosen = source, chosen
        self.columns: dict[str, str] = {}
        self.seen: dict[str, None] = {}

    def select(self, batch: pl.DataFrame) -> dict[str, pl.Series]:
        """The batch's columns by role."""
        names = [name for name in batch.columns if name != ROW]
        self.seen |= dict.fromkeys(names)
        for role, wanted in self.chosen.items():
            alike = [name for name in names if wanted and key(name) == key(wanted)]
            if alike:
                self.columns.setdefault(role, wanted if wanted in alike else alike[0])
        for role, candidates in _candidates(tuple(names)).items():
            if (
                role in self.columns
                or role in self.chosen
                or (role in ("pros", "cons") and "text" in self.chosen)
            ):
                continue
            if free := [n for n in candidates if n not in self.columns.values() and _can_be(role, n, batch)]:
                # Exports keep columns that the shop never filled, such as an SKU beside a handle.
                usable = (name for name in free if role in ("text", name) or as_text(batch[name]).count())
                self.columns[role] = next(usable, free[0]) if free[1:] else free[0]
        return {role: batch[name] for role, name in self.columns.items() if name in batch}

    def has(self, role: str) -> bool:
        """Whether the source has the role's column, or the user said that it has none."""
        return role in self.columns or self.chosen.get(role) == ""

    def is_bare(self, role: str) -> bool:
        """Whether the role's column was found by a name that does not say whose it is."""
        prefix = NESTED if any(map(is_nested, self.seen)) else ""
        return role not in self.chosen and key(self.columns.get(role, "")) == prefix + role

    def missing(self, role: str) -> SaywhyError:
        found = f"Its columns are {listed(list(self.seen))}"
        if name := self.chosen.get(role):
            return SaywhyError(f"{self.source} has no column {name!r} for the {role}. {found}")
        return SaywhyError(f"{self.source} has no {role} column; name it with --column {role}=NAME. {found}")

    def describe(self) -> str:
        pairs = ((role, self.columns[role]) for role in ROLES if role in self.columns)
        named = ", ".join(role if role == name else f"{role}={name}" for role, name in pairs)
        shared = key(self.columns.get("user", "").rpartition(".")[2]) in keys(DISPLAY_NAMES)
        absent = [role for role in ("user", "rating", "time") if role not in self.columns]
        named += f"; no {' or '.join(absent)}" if absent and named else ""
        return named + ("; users are told apart by name alone" if shared else "")


def check_roles(chosen: Mapping[str, str | None] | None) -> dict[str, str]:
    for role in chosen or ():
        if role not in ROLES:
            raise SaywhyError(f"unknown column role {role!r}; the roles are {', '.join(ROLES)}")
    return {role: (name or "").strip() for role, name in (chosen or {}).items()}


def is_nested(name: str) -> bool:
    """Whether a column is a field of the reviews that an item holds, as `reviews.text` is."""
    return name.lower().startswith(f"{NESTED}.")


def listed(names: list[str]) -> str:
    return ", ".join(repr(name[:40]) for name in names[:30]) + (", ..." if names[30:] else "")


@lru_cache(64)
def _candidates(names: tuple[str, ...]) -> dict[str, list[str]]:
    """For each role that some of these columns could play, those columns, best first."""
    inner = {name: key(name.partition(".")[2]) for name in names if is_nested(name)}
    outer = {name: key(name.rpartition(".")[2]) for name in names if inner and name not in inner}
    spelled = inner or {name: key(name) for name in names}
    found = {}
    for role, ranks in RANKS.items():
        own = _best_first({name: ranks.get(spelling) for name, spelling in spelled.items()})
        if outer and role in OUTER:
            ranks = {OUTER[role]: len(ranks)} | ranks
            around = _best_first(
                {name: ranks.get(key(name), ranks.get(last)) for name, last in outer.items()}
            )
            # Within a review, "name" and "city" are more likely the reviewer's.
            own = own + around if role in ("item", "user") else around + own
        if own:
            found[role] = own
    return found


def _best_first(ranks: dict[str, int | None]) -> list[str]:
    return [name for _, name in sorted((rank, name) for name, rank in ranks.items() if rank is not None)]


def _can_be(role: str, name: str, batch: pl.DataFrame) -> bool:
    """Two names mean different things in different files, and their values say which."""
    if key(name) in ("review", "reviews"):  # Here, a review's id; elsewhere, its text.
        is_prose = (
            "text" not in map(key, batch.columns) and as_text(batch[name]).str.contains(r"\S\s+\S").any()
        )
        return role == ("text" if is_prose else "review")
    if role == "review" and key(name) == "id":  # It may be the item's.
        ids = as_text(batch[name]).drop_nulls()
        return len(ids) < 10 or 2 * ids.n_unique() >= len(ids)
    return True
