"""Which version of a review stands: the later review time, and then the later arrival."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Self

import polars as pl

from saywhy.data.reviews import SCHEMA, TEXT_SCHEMA

LIVE, DOWN, REPLACED = "live", "down", "replaced"
COLUMNS = pl.Schema({**SCHEMA, **TEXT_SCHEMA, "status": pl.String(), "digest": pl.String()})
MADE_ID = "^[0-9a-f]{16}$"  # What a review with no id is given: a hash of its content
DAY = 86_400_000  # milliseconds
SHARED_WORDS = 0.5  # The share of their words that two texts have in common, if one is an edit of the other


class Outcome(Enum):
    ADDED = auto()
    EDITED = auto()
    TAKEN_DOWN = auto()
    UNCHANGED = auto()
    STALE = auto()  # A later version stands.
    STAYS_DOWN = auto()


@dataclass(frozen=True, slots=True)
class Version:
    """One version of a review. In one that has just arrived, `status` is None unless it was stated."""

    review: str
    user: str | None
    item: str
    rating: float | None = None
    time: int | None = None  # Milliseconds since 1970
    context: str | None = None
    title: str | None = None
    text: str | None = None
    status: str | None = None
    digest: str | None = None  # Of the content. It is all that a replaced version keeps of it.

    @property
    def is_blank(self) -> bool:
        return self.rating is None and not self.title and not self.text

    @property
    def has_made_id(self) -> bool:
        return len(self.review) == 16 and not self.review.strip("0123456789abcdef")

    @property
    def row(self) -> tuple:
        return tuple(getattr(self, name) for name in COLUMNS)

    def replaced(self) -> Self:
        return replace(self, rating=None, context=None, title=None, text=None, status=REPLACED)

    def conflicts_with(self, other: "Version") -> bool:
        """Whether it names another item or user. A blank user is not another."""
        return self.item != other.item or bool(self.user and other.user and self.user != other.user)


def content_digest(rating: float | None, context: str | None, title: str | None, text: str | None) -> str:
    content = [None if rating is None else f"{rating:.3f}", context or None, title or None, text or None]
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]


def versions_of(frame: pl.DataFrame, status: str | None = None) -> list[Version]:
    """A frame's rows. It may lack columns; `status` is for a frame without that one."""
    if frame.is_empty():
        return []
    missing = {name: pl.lit(status if name == "status" else None) for name in COLUMNS if name not in frame}
    frame = frame.with_columns(**missing).select(COLUMNS.names()).cast({"time": pl.Int64})
    return [Version(*row[:-1], row[-1] or content_digest(row[3], *row[5:8])) for row in frame.iter_rows()]  # type: ignore[call-arg]


def frame_of(versions: Iterable[Version]) -> pl.DataFrame:
    return pl.DataFrame([version.row for version in versions], COLUMNS, orient="row")


class Ledger:
    """The standing version of some reviews, and the versions that each has had."""

    def __init__(self, history: Iterable[Version]) -> None:
        """From versions in order of arrival."""
        self.latest: dict[str, Version] = {}
        self.replaced: dict[tuple[str, str | None], Version] = {}
        self.changes: list[Version] = []  # What `settle` has recorded, in order
        for version in history:
            self._record(version)

    def settle(self, new: Version) -> Outcome:
        """Take in a version that has just arrived."""
        held = self.latest.get(new.review)
        if held is None or new.conflicts_with(held):
            is_known = new.has_made_id and (new.review, new.digest) in self.replaced
            if held is None and new.status != DOWN and is_known:
                return Outcome.STALE  # It has another id now.
            if new.status == LIVE and new.is_blank and not new.user:
                return Outcome.UNCHANGED  # A status, and no review for it to apply to
            self._change(replace(new, status=new.status or LIVE))
            return Outcome.TAKEN_DOWN if new.status == DOWN else Outcome.ADDED
        later_by = 0 if new.time is None or held.time is None else new.time - held.time
        if later_by < 0:
            return Outcome.STALE
        # Edits often keep their review's time, so a version that was replaced once is known by its content.
        is_old = not later_by and new.digest != held.digest and (new.review, new.digest) in self.replaced
        if is_old or new.is_blank or new.status == DOWN:
            result = replace(held, status=new.status or held.status)
        else:
            time = held.time if new.time is None else new.time
            result = replace(new, user=new.user or held.user, time=time, status=new.status or held.status)
        if result.status == LIVE and result.is_blank and held.status == DOWN:
            result = held  # Only its id was ever known.
        changed = (result.digest, result.time, result.user, result.status) != (
            held.digest,
            held.time,
            held.user,
            held.status,
        )
        if changed:
            self._change(result)
        if result.status == DOWN and new.status != DOWN:
            return Outcome.STAYS_DOWN
        if not changed:
            return Outcome.STALE if is_old and new.status != DOWN else Outcome.UNCHANGED
        if result.status == DOWN:
            return Outcome.TAKEN_DOWN
        return Outcome.ADDED if held.status == DOWN else Outcome.EDITED

    def identify(self, batch: list[Version], loosely: Iterable[str] = ()) -> list[Version]:
        """The batch, with the held review's id on each version that is one of those under another id.

        Where either lacks an id of its own, a review is known by its user, item and time. A held review
        whose id is in `loosely` is also known by its day, or by its words, or if a time is missing.
        """
        claimed, loose, held = {new.review for new in batch}, set(loosely), defaultdict(list)
        known = {*self.latest, *(review for review, _ in self.replaced)}
        for version in self.latest.values():
            held[version.user, version.item].append(version)

        def candidates(new: Version) -> Iterator[Version]:
            others = [old for old in held.get((new.user, new.item), ()) if old.has_made_id or new.has_made_id]
            free = [old for old in others if old.review not in claimed]
            for old in others if new.user and new.has_made_id else free:
                if old.digest == new.digest and _same_time(old, new, old.review in loose) is not False:
                    yield old
            for old in free if new.user else ():
                same_time = _same_time(old, new, old.review in loose)
                if same_time or (old.review in loose and (same_time is None or _similar(old, new))):
                    yield old

        identified = []
        for new in batch:
            if new.review not in known and (old := next(candidates(new), None)):
                claimed.add(old.review)
                if new.has_made_id:
                    new = replace(new, review=old.review)
                else:  # The site's own id is the one that later changes will name.
                    self._change(old.replaced())
                    self._change(replace(old, review=new.review))
            identified.append(new)
        return identified

    def _change(self, version: Version) -> None:
        self.changes.append(version)
        self._record(version)

    def _record(self, version: Version) -> None:
        for old in self.latest.pop(version.review, None), version if version.status == REPLACED else None:
            if old:
                self.replaced[old.review, old.digest] = old.replaced()
        if version.status != REPLACED:
            self.latest[version.review] = version


def _same_time(one: Version, other: Version, to_the_day: bool) -> bool | None:
    """None if either has no time."""
    if one.time is None or other.time is None:
        return None
    return one.time // DAY == other.time // DAY if to_the_day else one.time == other.time


def _similar(one: Version, other: Version) -> bool:
    first, second = (set((version.text or "").casefold().split()) for version in (one, other))
    return len(first & second) > SHARED_WORDS * len(first | second)
