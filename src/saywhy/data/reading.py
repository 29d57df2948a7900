"""Sources as `Reviews`: ratings and dates settled, unusable rows left out, and a report of both."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from saywhy.arrays import Array
from saywhy.data.columns import key, keys
from saywhy.data.copies import copies, fingerprints, superseded, unique_ids
from saywhy.data.ids import hexadecimal
from saywhy.data.intake import Intake
from saywhy.data.items import carried_items
from saywhy.data.ratings import STARS, THUMBS, Ratings, Scale, parse_scale
from saywhy.data.reviews import SCHEMA, TEXT_SCHEMA, Reviews
from saywhy.data.spill import Texts
from saywhy.data.times import check_order, parse_times
from saywhy.errors import SaywhyError

THUMB_NAMES = keys("voted_up thumbs thumbs_up recommended recommend is_recommended liked")
TOTAL = r"(?i)^((grand |sub)?totals?|sum|average):?$"
ENOUGH_RATINGS = 20


def read_reviews(
    sources: Any,
    columns: Mapping[str, str] | None = None,
    scale: Scale | str | None = None,
    query: str | None = None,
    dates: str | None = None,
    on_disk: bool = False,
) -> Reviews:
    """Reviews from a path, a folder, "-", a database URL, a table, a list of dicts, or a list of those.

    `columns` names the column of a role, or "" for none. `dates` is "day-first" or "month-first".
    `on_disk` keeps all text in temporary files, which other processes can read.
    """
    given = parse_scale(scale)
    check_order(dates)
    intake = Intake(texts=Texts(on_disk))
    intake.read(sources, columns, query, text_only=False)
    if not intake.batches:
        return Reviews.of(pl.Schema(SCHEMA | TEXT_SCHEMA).to_frame())
    sieve = _Sieve(intake)
    sieve.drop_unusable()
    found = sieve.settle(given, dates)
    ids = sieve.drop_repeats()
    if not len(sieve.rows):
        raise SaywhyError(f"no usable reviews: {'; '.join(sieve.report)}")

    table = sieve.rows.with_columns(review=ids).select(SCHEMA.names()).cast(SCHEMA)  # type: ignore[arg-type]
    items = carried_items(intake.carried, table["item"], [layout for _, layout in intake.sources])
    report = (*_describe(intake), *sieve.report, f"Kept {len(table):,} of {len(sieve.keep):,} rows")
    return Reviews(table, *intake.texts.partitions(sieve.keep), found, items, report)


def read_texts(sources: Any, columns: Mapping[str, str] | None = None, query: str | None = None) -> Reviews:
    """Every row's text and context, in order, copies and empty rows too. Ids, ratings and times are not read."""
    intake = Intake()
    intake.read(sources, columns, query, text_only=True)
    if not intake.batches:
        return read_reviews([])
    rows = pl.concat(intake.batches, rechunk=True)
    rows = rows.with_columns(review=hexadecimal(rows["hash"].to_numpy()), item=pl.lit(""))
    table = rows.select(SCHEMA.names()).cast(SCHEMA)  # type: ignore[arg-type]
    return Reviews(table, *intake.texts.partitions(np.ones(len(rows), bool)), report=tuple(_describe(intake)))


class _Sieve:
    """The rows that are still in, and the report on the others."""

    def __init__(self, intake: Intake) -> None:
        self.intake = intake
        self.rows = pl.concat(intake.batches, rechunk=True)
        intake.batches.clear()
        self.keep = np.ones(len(self.rows), bool)
        self.report: list[str] = []

    def note(self, which: Array, label: str) -> bool:
        if count := np.count_nonzero(which):
            self.report.append(
                f"{label}: {count:,}, such as {self.intake.place(self.rows, int(which.argmax()))}"
            )
        return bool(count)

    def drop(self, which: Array | pl.Series, reason: str) -> Array:
        """Leave rows out, and give the mask of those that stay."""
        which = np.asarray(which)
        if self.note(which, f"Left out, {reason}"):
            self.keep[np.flatnonzero(self.keep)[which]] = False
            self.rows = self.rows.filter(~which)
        return ~which

    def drop_unusable(self) -> None:
        def silent() -> pl.Series:
            return self.rows["user"].is_null() & ~self.rows["wordy"]

        self.drop(silent() & self.rows["rating"].is_null(), "with no user, rating or text")
        self.drop(self.rows["item"].is_null(), "with no item")
        self.drop(silent() & self.rows["item"].str.contains(TOTAL), "as a row of totals")
        self.drop(self.rows["unpublished"], "as rejected, spam or unpublished")
        self.note(self.rows["nameless"].to_numpy(), 'Kept with no user, for a name such as "Anonymous"')

    def settle(self, scale: Scale | None, order: str | None) -> Scale:
        """Ratings as stars and dates as times. Sources with the same columns are settled together."""
        groups = defaultdict(list)
        for number, (_, layout) in enumerate(self.intake.sources):
            groups[tuple(key(layout.columns.get(role, "")) for role in ("rating", "item", "time"))].append(
                number
            )
        stars, written = np.full((2, len(self.rows)), np.nan)
        times, scales = self.rows["time"].clone(), []
        for (rating, _, _), numbers in groups.items():
            members = np.flatnonzero(np.isin(self.rows["source"].to_numpy(), numbers))
            rows = self.rows if len(groups) == 1 else self.rows[members]
            with self.intake.located(rows):
                if rows["rating"].null_count() < len(rows):
                    ratings = Ratings.parse(rows["rating"])
                    scales.append(scale or self._guess(ratings, rows, rating in THUMB_NAMES))
                    # Sites that count from one star write 0 where the reviewer gave none.
                    stars[members] = ratings.stars(scales[-1], zero_is_none=not scale and scales[-1][1] == 5)
                    written[members] = ratings.values
                if rows["date"].null_count() < len(rows):
                    times.scatter(members, parse_times(rows["date"], order).fill_null(rows["time"]))
        for low, high in dict.fromkeys(scales):
            how = "are thumbs, 0 or 1" if (low, high) == THUMBS else f"run from {low:g} to {high:g}"
            self.report.append(f"Ratings {how}" + ("" if scale else "; --scale sets another scale"))
        self.note(np.isnan(stars) & (written == 0), "Kept with no rating, for a rating of 0")
        self.rows = self.rows.drop("date").with_columns(
            rating=pl.Series(stars, nan_to_null=True),
            written=pl.Series(written, nan_to_null=True),
            time=times,
        )
        return scale or (scales[0] if scales else STARS)

    def _guess(self, ratings: Ratings, rows: pl.DataFrame, thumbs: bool) -> Scale:
        scale = ratings.guess(thumbs)
        if len(self.intake.sources) > 1:
            bare = pl.Series(np.where(np.isnan(ratings.tops), ratings.values, np.nan), nan_to_null=True)
            files = rows.select("source", bare=bare).drop_nulls().group_by("source")
            for source, count, best in files.agg(pl.len(), pl.max("bare")).sort("source").iter_rows():
                if count >= ENOUGH_RATINGS and best <= scale[1] / 2:
                    raise SaywhyError(
                        f"ratings in {self.intake.sources[source][0].name} stop at {best:g}, but the other "
                        f"files' run to {scale[1]:g}; if they share that scale, set it with --scale"
                    )
        return scale

    def drop_repeats(self) -> pl.Series:
        """Leave out copies and old versions, and give the ids of the rest."""
        hashes = fingerprints(self.rows)
        hashes = hashes[self.drop(copies(self.rows, hashes), "as exact copies")]
        hashes = hashes[self.drop(superseded(self.rows), "as earlier versions of a review with the same id")]
        ids, taken = unique_ids(self.rows["review"], hashes)
        self.note(taken, "Kept under a longer id, since another review has theirs")
        return ids


def _describe(intake: Intake) -> list[str]:
    """A line for each set of sources that were read alike."""
    names = defaultdict(list)
    for table, layout in intake.sources:
        names["; ".join(filter(None, [layout.describe(), *table.notes]))].append(table.name)
    return [
        f"Read {files[0]}{f' and {len(files) - 1:,} more' if files[1:] else ''}: {how}"
        for how, files in names.items()
    ]
